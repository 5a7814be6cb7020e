import { printable } from "./text.ts";

/** A heading that ends in ">" is a column of numbers, aligned to the right. */
export type Columns<Row> = Record<string, (row: Row) => string>;

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;
const widthOf = (text: string): number => text.normalize().length + (text.match(WIDE)?.length ?? 0);

export function table<Row>(rows: Row[], columns: Columns<Row>): string[] {
  if (rows.length === 0) return [];
  const entries = Object.entries(columns);
  const lines = [
    entries.map(([heading]) => heading.replace(/>$/, "")),
    ...rows.map((row) => entries.map(([, cell]) => printable(cell(row)))),
  ];
  const widths = entries.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, widthOf(line[column] ?? "")), 0),
  );
  const pad = (cell: string, column: number) => {
    const padding = " ".repeat((widths[column] ?? 0) - widthOf(cell));
    return entries[column]?.[0].endsWith(">") ? padding + cell : cell + padding;
  };
  return lines.map((line) => line.map(pad).join("  ").trimEnd());
}
