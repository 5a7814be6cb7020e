import { EntityDecoder } from "@nodable/entities";
import { XMLParser } from "fast-xml-parser";
import { quoted } from "../../model/errors.ts";
import { type Amount, parseAmount } from "../../model/money.ts";
import type { Section } from "./fields.ts";
import { type Statement, tagAt } from "./outline.ts";
import { DOWNLOAD_AGAIN, refusal } from "./refusals.ts";

/** An element's attributes. An unticked field is absent. */
export type Row = Record<string, string | undefined>;

type XmlNode = { ":@"?: Row; "#text"?: string } & Record<string, unknown>;

const entityDecoder = new EntityDecoder();
const parsers = new Map<Section | undefined, XMLParser>();

/** Keeps only the attributes that `section` lists, or all without one. Values stay text: a ticker can be 0700. */
function parse(bytes: Buffer, section?: Section): XmlNode[] {
  let parser = parsers.get(section);
  if (!parser) {
    const wanted = section && new Set(Object.keys(section.fields));
    parser = new XMLParser({
      preserveOrder: true,
      attributeNamePrefix: "",
      ignoreAttributes: wanted ? (name) => !wanted.has(name) : false,
      // With preserveOrder this changes no output, but spares the parser a copy of every row.
      attributesGroupName: ":@",
      parseTagValue: false,
      jPath: false,
      entityDecoder,
    });
    parsers.set(section, parser);
  }
  try {
    return parser.parse(bytes.toString());
  } catch {
    // The parser's own message quotes the text around the fault, which may be the holder's address.
    throw malformed(section?.label ?? "reply");
  }
}

const malformed = (what: string) => refusal("malformed", `The XML of the ${what} is damaged.`, DOWNLOAD_AGAIN);
const childrenOf = (node: XmlNode | undefined, name: string) => (node?.[name] ?? []) as XmlNode[];

/** The attributes of the tag that `bytes` starts with. */
export const attributesOf = (bytes: Buffer): Row => parse(tagAt(bytes, 0))[0]?.[":@"] ?? {};

/** The text of each child of a small element, by name. */
export function childTexts(bytes: Buffer, name: string): Row {
  const entries = childrenOf(parse(bytes)[0], name).flatMap((child) =>
    Object.keys(child).map((tag) => [tag, childrenOf(child, tag)[0]?.["#text"]]),
  );
  return Object.fromEntries(entries);
}

/** Null when the section is not ticked, which differs from a section without rows. */
export function sectionRows(statement: Statement, section: Section, allFields = false): Row[] | null {
  const found = statement.sections.get(section);
  if (!found) return null;
  return found.flatMap(({ bytes, rows: expected }) => {
    const top = parse(bytes, allFields ? undefined : section);
    const nodes = section.row === section.element ? top : childrenOf(top[0], section.element);
    const rows = nodes.filter((node) => section.row in node).map((node) => node[":@"] ?? {});
    // After a lost quote or bracket the parser swallows rows without complaint.
    if (rows.length !== expected) throw malformed(`${section.label} section`);
    return rows;
  });
}

const isBlank = (value: string): boolean => value === "" || value === "-" || value === "--" || value === "N/A";

export const text = (value: string | undefined): string | null =>
  value === undefined || isBlank(value) ? null : value;

export const currencyOf = (value: string | undefined): string | null => text(value)?.toUpperCase() ?? null;

export function amount(section: Section, row: Row, attribute: string): Amount {
  const value = text(row[attribute]);
  const parsed = value === null ? null : parseAmount(value);
  if (parsed === undefined) throw notANumber(section, row, attribute);
  return parsed;
}

export function notANumber(section: Section, row: Row, attribute: string) {
  const which = quoted(row.symbol ?? row.currency ?? "");
  const message = `${section.row} ${which} has ${attribute}=${quoted(row[attribute] ?? "")}, which is not a number.`;
  return refusal("not_a_number", message, DOWNLOAD_AGAIN);
}

/** Rows under the account id "-" sum up the others. */
export function withoutSummaries(rows: Row[]): Row[] {
  const own = rows.filter((row) => row.accountId !== "-");
  return own.length > 0 ? own : rows;
}

/** Rows for the same thing may be added up only if each belongs to another model or segment of the account. */
export function requireDistinctParts(rows: Row[], what: string): void {
  if (rows.length > 1 && new Set(rows.map((row) => `${row.accountId}\n${row.model}`)).size < rows.length) {
    const fix = "Tick Conid, Model and Level of Detail in that section of the query, or leave Models unset.";
    throw refusal("repeated_row", `${what} is listed more than once, and adding it up might double it.`, fix);
  }
}
