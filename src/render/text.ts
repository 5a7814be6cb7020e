import { money } from "../model/labels.ts";

/** Control and direction characters from outside could move the cursor, recolour or reorder what is shown. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, " ");

export const signedMoney = (value: number | null): string => (value !== null && value > 0 ? "+" : "") + money(value);
export const percent = (value: number | null): string =>
  value === null ? "unknown" : `${(value * 100).toFixed(1).replace("-0.0", "0.0")}%`;

export const accountName = ({ account_id, alias }: { account_id: string; alias: string | null }): string =>
  alias ?? account_id;

export const candidateNote = (row: { below_cost: boolean | null; options_listed: boolean | null }): string =>
  [row.below_cost && "below cost", row.options_listed === null && "options unchecked"].filter(Boolean).join(", ");

/** Each account is compared with its own earlier date, and those can differ. */
export function since(compared: { from: string }[]): string {
  const dates = compared.map(({ from }) => from).sort();
  return dates[0] === dates.at(-1) ? `Since ${dates[0]}` : `Since ${dates[0]} to ${dates.at(-1)}, by account`;
}

const BARS = "▁▂▃▄▅▆▇█";
const SPARKLINE_WIDTH = 60;

/** A gap stands for a date without a total. */
export function sparkline(values: (number | null)[]): string {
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
