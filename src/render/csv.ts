import { plainNumber } from "../model/labels.ts";
import { distinct } from "../model/lists.ts";
import { printable } from "./text.ts";

function cell(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") return plainNumber(value);
  // The archive has its numbers as text.
  if (/^-\d+(\.\d+)?$/.test(String(value))) return String(value);
  // A spreadsheet runs text that starts like a formula.
  const text = printable(String(value)).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A nested object becomes columns such as `option_strike`. Lists have no place in a row. */
function flatten(row: object, prefix = ""): [string, unknown][] {
  return Object.entries(row).flatMap(([key, value]): [string, unknown][] => {
    if (Array.isArray(value) || (key === "option" && value === null)) return [];
    return typeof value === "object" && value !== null ? flatten(value, `${prefix}${key}_`) : [[prefix + key, value]];
  });
}

/**
 * Each row also gets the `shared` columns that it lacks, so that a saved file still says how old it is.
 * Spreadsheets refer to columns by place, so those in `fixed` keep theirs, and any others come last.
 */
export function csv(rows: object[], shared: object, fixed?: string[]): string {
  const records = rows.map((row) => new Map(flatten(row)));
  const common = new Map(flatten(shared));
  const keys = new Set<string>();
  for (const record of records) for (const key of record.keys()) keys.add(key);
  const columns = distinct([...(fixed?.filter((key) => keys.has(key)) ?? keys), ...common.keys(), ...keys]);
  const lines = [
    columns,
    ...records.map((record) => columns.map((key) => (record.has(key) ? record.get(key) : common.get(key)))),
  ];
  return lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}
