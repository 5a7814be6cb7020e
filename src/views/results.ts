import type { Gain, HoldingMonth, Results } from "../analysis/results/schema.ts";
import { counted, money, signedMoney, signedPercent } from "../model/labels.ts";
import { minus, sum } from "../model/money.ts";
import { type Block, type Cell, type Format, lines, table } from "../render/blocks.ts";
import { daysOf, orBlank } from "./shared/figures.ts";

/* The part of the text of `show performance` that says where the gain came from. */

type Answer = Results & { currency: string };
type OptionFigures = Pick<Gain, "option_gain" | "given_up" | "options_closed" | "options_won">;

function optionsAdded({ option_gain, given_up, options_closed }: OptionFigures, currency: string): string | false {
  if (option_gain === null || given_up === null)
    return "What options added against holding the same shares is unknown.";
  if (!option_gain && !given_up && !options_closed) return false;
  const verdict = `Options ${option_gain < 0 ? "cost" : "added"} ${money(Math.abs(option_gain))} ${currency} against holding the same shares`;
  if (given_up === 0) return `${verdict}.`;
  const own = sum([option_gain, given_up]) ?? 0;
  const link = own < 0 === given_up > 0 ? "plus" : "less";
  const delivery = `${money(Math.abs(given_up))} ${given_up > 0 ? "given up" : "gained"} on assignment`;
  return `${verdict}: ${money(Math.abs(own))} of ${own < 0 ? "losses" : "gains"}, ${link} ${delivery}.`;
}

/** The sentence that the text and the brief lead with. It is false if there were no options. */
export const optionsSentence = ({ totals, currency }: Answer): string | false => optionsAdded(totals, currency);

const winsLine = ({ options_closed, options_won }: OptionFigures): string | false =>
  !!options_closed &&
  `Of ${counted(options_closed, "option")} closed, ${options_won ?? "an unknown number"} won. A roll chain counts once.`;

export function benchmarkLine({ benchmark, totals }: Answer): string | false {
  if (!benchmark) return false;
  const { symbol, return: rate, reason } = benchmark;
  if (rate === null) return `The return of the benchmark ${symbol} is unknown. ${reason}`;
  const lead = minus(totals.twr, rate);
  const against = lead
    ? ` The accounts are ${money(Math.abs(lead * 100))} points ${lead < 0 ? "behind" : "ahead"}.`
    : "";
  return `Benchmark: ${symbol} returned ${signedPercent(rate)} with its dividends.${against} ${reason ?? ""}`.trim();
}

const GAIN_COLUMNS: [string, Format, (row: Gain) => Cell, "minor"?][] = [
  ["Shares", "gain", (row) => orBlank(row.share_gain)],
  ["Options", "gain", (row) => orBlank(row.option_gain)],
  ["Dividends", "gain", (row) => orBlank(row.dividends)],
  ["Gain", "gain", (row) => row.gain],
  ["Options closed", "number", (row) => orBlank(row.options_closed), "minor"],
  ["Won", "number", (row) => (row.options_closed ? row.options_won : undefined), "minor"],
];

const nameOf = ({ label, includes }: { label: string; includes: string[] }) => [label, ...includes].join(" + ");

function restLine({ by_symbol, unattributed, results: { interest, fees, other } }: Answer): string | false {
  const unknown = by_symbol?.filter(({ gain }) => gain === null) ?? [];
  if (by_symbol && unknown.length > 0 && unknown.length < by_symbol.length) {
    const rest = sum(by_symbol.map(({ gain }) => gain ?? 0));
    return `Without ${unknown.map(nameOf).join(", ")}, the securities gained ${signedMoney(rest)}.`;
  }
  const parts = Object.entries({ interest, fees, "exchange rates on cash, accruals and the rest": other });
  const named = parts.flatMap(([name, amount]) => (amount === 0 ? [] : `${name} ${signedMoney(amount)}`));
  return !!unattributed && `Besides the securities: ${signedMoney(unattributed)} (${named.join("; ")}).`;
}

export function resultsBlocks(answer: Answer): Block[] {
  const { by_symbol, totals, results } = answer;
  const reason = [
    totals.option_gain === null && optionsSentence(answer),
    by_symbol === null && "The gain by security is unknown.",
    results.reason,
  ]
    .filter(Boolean)
    .join(" ");
  return [
    table("by_symbol", by_symbol ?? [], [["Security", "text", nameOf], ...GAIN_COLUMNS]),
    lines("results", [restLine(answer), winsLine(totals), reason]),
  ];
}

/** The whole text of an answer about one holding. */
export function holdingBlocks({ by_symbol, by_month, totals, results, currency }: Answer, symbol: string): Block[] {
  const days = daysOf(totals);
  const months = by_month.filter((row): row is HoldingMonth => "symbol" in row);
  const isUnknown = !by_symbol || [...by_symbol, ...months].some(({ reason }) => reason);
  const isSeveral = new Set(months.map((row) => row.symbol)).size > 1;
  const sentences = by_symbol?.flatMap((row) => [
    row.gain === null
      ? `The gain on ${nameOf(row)} ${days} is unknown.`
      : `${nameOf(row)} ${row.gain < 0 ? "lost" : "gained"} ${money(Math.abs(row.gain))} ${currency} ${days}: shares ${signedMoney(row.share_gain)}, options ${signedMoney(row.option_gain)}, dividends ${signedMoney(row.dividends)}.`,
    optionsAdded(row, currency),
    winsLine(row),
  ]) ?? [`The gain on ${symbol} ${days} is unknown.`];
  return [
    lines("totals", sentences.length > 0 ? sentences : [`Nothing of ${symbol} was held or traded ${days}.`]),
    table("by_month", months, [
      ["Month", "date", (row) => row.month],
      ["Security", "text", (row) => (isSeveral ? row.symbol : undefined)],
      ...GAIN_COLUMNS,
    ]),
    lines("notes", [isUnknown && results.reason]),
  ];
}
