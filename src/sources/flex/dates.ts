import { calendarDay, type Day, parseDay } from "../../model/dates.ts";
import { memoize } from "../../model/lists.ts";
import { parseOptionSymbol } from "../../model/option-symbol.ts";
import { Failure, quoted } from "../../platform/errors.ts";
import { EDIT_QUERY, refusal } from "./refusals.ts";
import { type Row, text } from "./rows.ts";

/** Reads the date in an attribute, whatever time follows it. Null when the attribute has no value. */
export type DateReader = (row: Row, attribute: string) => Day | null;

type Order = "month first" | "day first";

const FIX = `${EDIT_QUERY} and set Date Format to yyyyMMdd.`;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** The separator before the time can be empty, so only the time's pattern shows where the year ends. */
const TIME = String.raw`(?:[;,T ]*(\d\d):?(\d\d):?(\d\d)(?: ?[A-Za-z][\w+:/-]*)?)?$`;
const YEAR_FIRST = new RegExp(String.raw`^(\d{4}-\d\d-\d\d|\d{8})${TIME}`);
const SLASHES = new RegExp(String.raw`^(\d\d?)/(\d\d?)/(\d{4}|\d\d)${TIME}`);
const MONTH_NAME = new RegExp(String.raw`^(\d\d?)-([A-Za-z]{3})-(\d{4}|\d\d)${TIME}`);

const fullYear = (digits = ""): number =>
  Number(digits) + (digits.length === 4 ? 0 : Number(digits) < 70 ? 2000 : 1900);

/** Rows of one day then share one string, which compares and groups much faster than equal copies do. */
const dayNamed = memoize(parseDay);

function parseDate(value: string, order: () => Order): Day | null {
  const yearFirst = YEAR_FIRST.exec(value)?.[1];
  if (yearFirst) return dayNamed(yearFirst);
  const [, day, month, namedYear] = MONTH_NAME.exec(value) ?? [];
  if (month) return calendarDay(fullYear(namedYear), MONTHS.indexOf(month.toLowerCase()) + 1, Number(day));
  const [, first, second, year] = SLASHES.exec(value) ?? [];
  if (!year) return null;
  return first === second || order() === "month first"
    ? calendarDay(fullYear(year), Number(first), Number(second))
    : calendarDay(fullYear(year), Number(second), Number(first));
}

/** `HH:MM:SS` of a date with a time. */
export function timeOfDay(value = ""): string | null {
  const parts = YEAR_FIRST.exec(value) ?? MONTH_NAME.exec(value) ?? SLASHES.exec(value);
  return parts?.at(-1) ? `${parts.at(-3)}:${parts.at(-2)}:${parts.at(-1)}` : null;
}

/** Returns null for an invalid date. A date that no figure depends on is no reason to reject a statement. */
export function dateIfAny(row: Row, attribute: string, readDate: DateReader): Day | null {
  try {
    return readDate(row, attribute);
  } catch (error) {
    if (error instanceof Failure) return null;
    throw error;
  }
}

/** The date of birth is ignored, because it is removed from the archive, which must parse the same as the original. */
const DATED_ATTRIBUTE =
  /(?:[dD]ate(?!OfBirth)[A-Za-z]{0,20}|Time|Target|when[A-Z][a-z]+|expiry|maturity)\s*=\s*["'](\d\d?)\/(\d\d?)\/\d\d/g;
const CHUNK_BYTES = 1 << 24;

/** A date with a part above 12 rules out one order. Sections that we do not otherwise read are searched too. */
function ordersThatFit(document: Buffer): Order[] {
  const orders = new Set<Order>(["month first", "day first"]);
  for (let at = 0; at < document.length; at += CHUNK_BYTES) {
    for (const [, first, second] of document.toString("latin1", at, at + CHUNK_BYTES).matchAll(DATED_ATTRIBUTE)) {
      if (Number(first) > 12) orders.delete("month first");
      if (Number(second) > 12) orders.delete("day first");
    }
  }
  return [...orders];
}

/** Checks that a period starts, ends and is generated in that order, and that an option's expiry matches its symbol. */
function makesSense(row: Row, order: Order): boolean {
  const read = (attribute: string) => parseDate(row[attribute] ?? "", () => order);
  const sequence = ["fromDate", "toDate", "whenGenerated"].flatMap((attribute) => read(attribute) ?? []);
  const spelled = parseOptionSymbol(row.symbol ?? "")?.expiry;
  return String(sequence) === String(sequence.toSorted()) && (!spelled || spelled === (read("expiry") ?? spelled));
}

function settleOrder(document: Buffer, sampleRows: () => Row[], example: string): Order {
  let orders = ordersThatFit(document);
  if (orders.length > 1) {
    const rows = sampleRows();
    orders = orders.filter((order) => rows.every((row) => makesSense(row, order)));
  }
  if (orders[0] && orders.length === 1) return orders[0];
  const message = `The file's dates do not show whether ${quoted(example)} has the month or the day first.`;
  throw refusal("ambiguous_date", message, FIX);
}

/** `sampleRows` returns the headers and position rows. It is called only if the day and month order is ambiguous. */
export function dateReader(document: Buffer, sampleRows: () => Row[]): DateReader {
  let order: Order | undefined;
  const dayIn = memoize((value: string) =>
    parseDate(value, () => (order ??= settleOrder(document, sampleRows, value))),
  );
  return (row, attribute) => {
    const value = text(row[attribute]);
    if (value === null || value === "MULTI") return null;
    const day = dayIn(value);
    if (!day) throw refusal("not_a_date", `The statement has ${attribute}=${quoted(value)}, which is not a date.`, FIX);
    return day;
  };
}

/** Returns the rows of the latest day on or before `asOf`, and all rows that have no date. */
export function rowsOfLatestDay(rows: Row[], attribute: string, asOf: Day, readDate: DateReader): Row[] {
  const days = rows.map((row) => readDate(row, attribute));
  const latest = days.reduce((best, day) => (day && day <= asOf && day > (best ?? "") ? day : best), null);
  return rows.filter((_, index) => days[index] === null || days[index] === latest);
}
