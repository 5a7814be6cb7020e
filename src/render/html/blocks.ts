import { h, type VNode } from "preact";
import { counted } from "../../model/labels.ts";
import type { Block, Cell, Column, Format, Lines, Table } from "../blocks.ts";
import { cellText, clipped, isNumeric, tableText } from "../text.ts";
import { chart } from "./chart.ts";

const LONGEST_TEXT = 500;

/** Preact escapes it. */
export const shown = (text: string): string => clipped(text, LONGEST_TEXT);

export const note = (text: string) => h("p", { class: "note" }, shown(text));

/** For text that has its sign already. */
const direction = (text: string, format: Format): string | false =>
  (format === "gain" || format === "return") && /^[+-].*[1-9]/.test(text) && (text.startsWith("+") ? "up" : "down");

const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(" ");
const columnClass = (column: Column) => classes(isNumeric(column) ? "number" : column.format, column.minor && "minor");

/** A hyphen is narrower than the plus above it. */
const typeset = (text: string): string => shown(text).replace(/^-(?=\d)/, "−");

function tableOf(table: Table, most: number) {
  const { columns, rows } = tableText(table, most);
  const cell = (text: string, column: Column) =>
    h(
      "td",
      { class: classes(columnClass(column), direction(text, column.format), text === "unknown" && text) },
      typeset(text),
    );
  return h(
    "div",
    { class: "scroll" },
    h(
      "table",
      null,
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          columns.map((column) => h("th", { class: columnClass(column) }, shown(column.heading))),
        ),
      ),
      h(
        "tbody",
        null,
        rows.map((row) =>
          h(
            "tr",
            null,
            columns.map((column, index) => cell(row[index] ?? "", column)),
          ),
        ),
      ),
    ),
  );
}

const linesOf = ({ lines }: Lines, most: number) => lines.slice(0, most).map(note);

/** The first `most` rows or lines, and where the rest is. Null for a block with nothing in it. */
export function htmlBlock(block: Block, most: number, rest: string): VNode | null {
  if (block.kind === "series") return chart(block);
  const count = block.kind === "table" ? block.count : block.lines.length;
  if (count === 0) return null;
  return h(
    "div",
    { class: `block ${block.name}` },
    block.title && h("h3", null, shown(block.title)),
    block.kind === "table" ? tableOf(block, most) : linesOf(block, most),
    count > most &&
      note(`${counted(count - most, block.kind === "table" ? "more row" : "more line")} left out: see ${rest}.`),
  ) as VNode;
}

export type Figure = [label: string, value: Cell, format: Format, beneath?: string];

/** A few large numbers. */
export const figures = (list: Figure[]) =>
  h(
    "dl",
    { class: "figures" },
    list.map(([label, value, format, beneath]) => {
      const text = cellText(value, format);
      return h(
        "div",
        null,
        h("dt", null, shown(label)),
        h(
          "dd",
          { class: direction(text, format) || undefined },
          typeset(text),
          beneath && h("small", null, typeset(beneath)),
        ),
      );
    }),
  );
