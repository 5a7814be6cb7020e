import { memoize } from "../../model/lists.ts";
import { type Amount, parseAmount, sum } from "../../model/money.ts";
import { quoted } from "../../platform/errors.ts";
import type { Section } from "./fields.ts";
import { type Statement, tagAt } from "./outline.ts";
import { DOWNLOAD_AGAIN, refusal } from "./refusals.ts";
import { TRIMMED, trimmerOf } from "./trim.ts";
import { type Element, elementsIn, malformed, type Row } from "./xml.ts";

export type { Row };

/** The attributes of the tag that `bytes` starts with. */
export const attributesOf = (bytes: Buffer): Row => elementsIn(tagAt(bytes, 0).toString(), "reply")[0]?.row ?? {};

const fieldsByTag = memoize((section: Section) =>
  Object.entries({ [section.row]: section.fields, ...section.siblings }),
);
const attributesRead = memoize(
  (section: Section) =>
    new Map(fieldsByTag(section).flatMap(([, fields]) => Object.keys(fields).map((name) => [name, name]))),
);

/** The elements in a piece of a section, with only the attributes that are read. */
function trimmedElements(xml: string, section: Section, { firstRows }: Statement): Element[] {
  const wanted = attributesRead(section);
  const trimmed = fieldsByTag(section).reduce((rest, [tag, used]) => {
    const trimmer = firstRows.has(tag + TRIMMED) ? null : trimmerOf(rest, tag, used);
    if (trimmer) {
      const first = elementsIn(trimmer.first, `${section.label} section`, { wanted })[0]?.row ?? {};
      // An object that got its fields one by one is laid out as a hash table, which is several times slower to copy.
      firstRows.set(tag + TRIMMED, { tag, row: Object.fromEntries(Object.entries(first)), trim: trimmer.trim });
    }
    return firstRows.get(tag + TRIMMED)?.trim(rest) ?? rest;
  }, xml);
  function start(tag: string): Element {
    const first = firstRows.get(tag);
    return first ? { tag: first.tag, row: { ...first.row } } : { tag, row: {} };
  }
  return elementsIn(trimmed, `${section.label} section`, { start, wanted });
}

/** A section's rows with their tags, parsed a piece at a time so that they are never all in memory. */
export function* eachRow(statement: Statement, section: Section, allFields = false): Generator<Element> {
  const what = `${section.label} section`;
  const tags = fieldsByTag(section).map(([tag]) => tag);
  for (const { bytes, rows: expected } of statement.sections.get(section) ?? []) {
    const xml = bytes.toString();
    const elements = allFields ? elementsIn(xml, what) : trimmedElements(xml, section, statement);
    const rows = elements.filter(({ tag }) => tags.includes(tag));
    // After a lost bracket the parser swallows rows without complaint.
    if (rows.length !== expected) throw malformed(what);
    yield* rows;
  }
}

/** Returns null when the section is missing from the query, and an empty list when it has no rows. */
export const sectionRows = (statement: Statement, section: Section, allFields = false): Row[] | null =>
  statement.sections.has(section) ? Array.from(eachRow(statement, section, allFields), ({ row }) => row) : null;

const isBlank = (value: string): boolean => value === "" || value === "-" || value === "--" || value === "N/A";

export const text = (value: string | undefined): string | null =>
  value === undefined || isBlank(value) ? null : value;

/** IBKR writes 0 for an id that does not apply. */
export const idOf = (value: string | undefined): string | null => (value === "0" ? null : text(value));

export const currencyOf = (value: string | undefined): string | null => text(value)?.toUpperCase() ?? null;

export function amount(section: Section, row: Row, attribute: string): Amount {
  const value = text(row[attribute]);
  const parsed = value === null ? null : parseAmount(value);
  if (parsed === undefined) throw notANumber(section, row, attribute);
  return parsed;
}

/** Sums an attribute. Returns null if there are no rows, or if any row is missing the attribute. */
export const total = (section: Section, rows: Row[], attribute: string): Amount =>
  rows.length === 0 ? null : sum(rows.map((row) => amount(section, row, attribute)));

export function notANumber(section: Section, row: Row, attribute: string) {
  const which = quoted(row.symbol ?? row.currency ?? "");
  const message = `${section.row} ${which} has ${attribute}=${quoted(row[attribute] ?? "")}, which is not a number.`;
  return refusal("not_a_number", message, DOWNLOAD_AGAIN);
}

/** Drops the rows with account id "-", which are totals of the others, unless there are no others. */
export function withoutSummaries(rows: Row[]): Row[] {
  const own = rows.filter((row) => row.accountId !== "-");
  return own.length > 0 ? own : rows;
}

/** The model or segment of the account that a row belongs to. */
export const segmentOf = (row: Row): string => `${row.accountId}\n${row.model}`;

/** Rows for the same thing may be added up only if each belongs to another model or segment of the account. */
export function requireDistinctParts(rows: Row[], what: string): void {
  if (rows.length > 1 && new Set(rows.map(segmentOf)).size < rows.length) {
    const fix = "Tick Conid, Model and Level of Detail in that section of the query, or leave Models unset.";
    throw refusal("repeated_row", `${what} is listed more than once, and adding it up might double it.`, fix);
  }
}
