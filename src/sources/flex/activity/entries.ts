import type { Section as SectionName } from "../../../model/activity.ts";
import type { Day } from "../../../model/dates.ts";
import { pick } from "../../../model/lists.ts";
import type { Amount } from "../../../model/money.ts";
import type { Lack } from "../../../model/observation.ts";
import { isWithin } from "../../../model/period.ts";
import { Failure } from "../../../platform/errors.ts";
import type { Context } from "../context.ts";
import { dateIfAny } from "../dates.ts";
import { INSTRUMENT, optional, type Section } from "../fields.ts";
import { lacking, lackOf, unticked } from "../lacks.ts";
import { DOWNLOAD_AGAIN, refusal } from "../refusals.ts";
import { amount, currencyOf, idOf, type Row, sectionRows, text } from "../rows.ts";

/* What the activity sections have in common. */

export const ENTRY = {
  ...optional("accountId", ...Object.keys(INSTRUMENT)),
  ...pick(INSTRUMENT, "conid", "symbol", "assetCategory", "currency"),
  fxRateToBase: "FX Rate To Base",
};
export const BOOKED = { transactionID: "Transaction ID", reportDate: "Report Date", levelOfDetail: "Level of Detail" };
export const NAMED = ["symbol", "conid", "description"];

export interface ActivitySection extends Section {
  /** The section of the ledger that its rows go to. */
  name: SectionName;
  /** Each row needs a value in at least one attribute of each group. If it has none, we ask the user for the first. */
  essential: string[][];
  /** Returns the labels of missing fields that only this kind of row requires. */
  alsoNeeds?: (row: Row) => string[];
}

export interface Found<Entry> {
  /** Null when the section is missing from the query or unreadable. An empty list means that nothing happened. */
  entries: Entry[] | null;
  lacks: Lack[];
}

/** Returns the labels of required fields that the query omits. An empty field throws, as no query edit would help. */
export function missingEssentials(section: Omit<ActivitySection, "name">, row: Row): string[] {
  const missing = section.essential.filter((group) => group.every((attribute) => text(row[attribute]) === null));
  const empty = missing.find(([attribute = ""]) => row[attribute] !== undefined);
  if (empty) throw refusal("malformed", `A row of ${section.label} has an empty ${empty[0]}.`, DOWNLOAD_AGAIN);
  return missing
    .map(([attribute = ""]) => section.fields[attribute] ?? attribute)
    .concat(section.alsoNeeds?.(row) ?? []);
}

export const unreadable = (section: Section, boxes: string[], rows: Row[]): Found<never> => ({
  entries: null,
  lacks: lackOf(section, [...new Set([...boxes, ...unticked(section.fields, rows)])]),
});

/** Drops summary rows, which repeat the others. Without the level and account fields, only a missing id marks them. */
function detailRows(rows: Row[]): Row[] {
  const hasIds = rows.some((row) => row.transactionID);
  return rows.filter(({ levelOfDetail, accountId, transactionID }) =>
    (levelOfDetail ?? accountId) === undefined
      ? transactionID || !hasIds
      : accountId !== "-" && !/SUMMARY|LOT/i.test(levelOfDetail ?? ""),
  );
}

/** Reads one row. A malformed one gives undefined and is noted, once for each day, so that it costs no other row. */
export function unlessMalformed<Result>(context: Context, section: SectionName | null, row: Row, read: () => Result) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const attribute = ["reportDate", "tradeDate", "date", "dateTime"].find((name) => row[name] !== undefined);
    const day = attribute ? dateIfAny(row, attribute, context.readDate) : null;
    // A daily value can be that of the day before the statement. Any other row was reported on one of its days.
    const date = day && (section === "values" || isWithin(context, day)) ? day : null;
    if (!context.unreadable.some((known) => known.section === section && known.date === date))
      context.unreadable.push({ section, date, cause: error.message });
    return undefined;
  }
}

export function readSection<Entry>(
  context: Context,
  section: ActivitySection,
  read: (row: Row) => Entry | Entry[],
  select = detailRows,
): Found<Entry> {
  const all = sectionRows(context.statement, section);
  if (all === null) return { entries: null, lacks: lacking(section, null) };
  const rows = select(all);
  if (select === detailRows && rows.length === 0 && all.length > 0) return unreadable(section, ["Detail"], all);
  const missing: string[] = [];
  const readRow = (row: Row) => (missing.push(...missingEssentials(section, row)) > 0 ? [] : read(row));
  const entries = rows.flatMap((row) => unlessMalformed(context, section.name, row, () => readRow(row)) ?? []);
  return missing.length > 0 ? unreadable(section, missing, rows) : { entries, lacks: lacking(section, rows) };
}

export const hasCode = (codes: string | undefined, code: string): boolean =>
  codes === code || (!!codes?.includes(code) && codes.split(/\s*;\s*/).includes(code));

export function rateOf(section: Section, row: Row): Amount {
  const rate = amount(section, row, "fxRateToBase");
  return rate !== null && rate > 0 ? rate : null;
}

/** Reads the fields that all entries share. If the event date or the report date is missing, the other is used. */
export function entryOf({ accountId, to, readDate }: Context, section: Section, row: Row, day: Day | null) {
  const reported = readDate(row, "reportDate") ?? day ?? to;
  return {
    account_id: accountId,
    id: idOf(row.transactionID),
    reported_on: reported,
    date: day ?? reported,
    currency: currencyOf(row.currency),
    rate: rateOf(section, row),
  };
}
