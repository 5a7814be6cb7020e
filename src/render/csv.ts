import { plainNumber } from "../model/labels.ts";
import { distinct } from "../model/lists.ts";
import { printable } from "./text.ts";

function cell(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") return plainNumber(value);
  // Archived rows hold their numbers as text, and a negative one must not be escaped as a formula.
  if (/^-\d+(\.\d+)?$/.test(String(value))) return String(value);
  // A spreadsheet runs text that starts like a formula.
  const text = printable(String(value)).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A nested object becomes columns such as `option_strike`. Lists are left out. */
function flatten(row: object, prefix = ""): [string, unknown][] {
  return Object.entries(row).flatMap(([key, value]): [string, unknown][] => {
    if (Array.isArray(value) || (key === "option" && value === null)) return [];
    return typeof value === "object" && value !== null ? flatten(value, `${prefix}${key}_`) : [[prefix + key, value]];
  });
}

/**
 * Adds the `shared` columns to each row that is missing them, so that a saved file still shows its date.
 * Spreadsheets refer to columns by position, so the `fixed` columns come first, and the `added` ones last, in their order.
 */
export function csv(rows: object[], shared: object, fixed?: string[], added: string[] = []): string {
  const records = rows.map((row) => new Map(flatten(row)));
  const common = new Map(flatten(shared));
  const keys = new Set<string>();
  for (const record of records) for (const key of record.keys()) keys.add(key);
  const present = distinct([...(fixed?.filter((key) => keys.has(key)) ?? keys), ...common.keys(), ...keys]);
  const columns = present.sort((a, b) => added.indexOf(a) - added.indexOf(b));
  const lines = [
    columns,
    ...records.map((record) => columns.map((key) => (record.has(key) ? record.get(key) : common.get(key)))),
  ];
  return lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}
