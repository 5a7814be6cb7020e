import stringWidth from "fast-string-width";
import type { Block, Series, Table } from "./blocks.ts";
import { isNumeric, printable, tableText } from "./text.ts";

const BARS = "▁▂▃▄▅▆▇█";
const SPARKLINE_WIDTH = 60;

/** Nearly every cell is ASCII, and `stringWidth` takes ten times as long to measure those. */
const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : stringWidth(printable(text)));

function tableLines(table: Table): string[] {
  if (table.count === 0) return [];
  const { columns, rows } = tableText(table);
  const lines = [columns.map(({ heading }) => heading), ...rows];
  const widths = columns.map((_, index) =>
    lines.reduce((widest, line) => Math.max(widest, widthOf(line[index] ?? "")), 0),
  );
  const toTheRight = columns.map(isNumeric);
  const pad = (cell: string, index: number) => {
    const padding = " ".repeat((widths[index] ?? 0) - widthOf(cell));
    return toTheRight[index] ? padding + cell : cell + padding;
  };
  return lines.map((line) => line.map(pad).join("  ").trimEnd());
}

/** A gap stands for a date without a value. */
function sparkline(values: (number | null)[]): string {
  const width = Math.min(values.length, SPARKLINE_WIDTH);
  const sampled = Array.from(
    { length: width },
    (_, index) => values[Math.round((index * (values.length - 1)) / (width - 1 || 1))] ?? null,
  );
  const known = sampled.filter((value) => value !== null);
  const low = Math.min(...known);
  const range = Math.max(...known) - low || 1;
  return sampled
    .map((value) => (value === null ? " " : BARS[Math.round(((value - low) / range) * (BARS.length - 1))]))
    .join("");
}

const seriesLines = ({ lines, shape }: Series): string[] =>
  lines
    .filter(({ values }) => values.filter((value) => value !== null).length > 1)
    .filter(({ values }) => shape === "line" || values.some(Boolean))
    .map(({ label, values }) => sparkline(values) + (lines.length > 1 ? `  ${label}` : ""));

function linesOf(block: Block | string[]): string[] {
  if (Array.isArray(block)) return block;
  const body = block.kind === "table" ? tableLines(block) : block.kind === "series" ? seriesLines(block) : block.lines;
  return block.title && body.length > 0 ? [block.title, ...body] : body;
}

/** A block with nothing in it is left out, title and all. */
export const terminal = (blocks: (Block | string[])[]): string =>
  blocks
    .map(linesOf)
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join("\n"))
    .join("\n\n");
