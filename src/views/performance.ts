import * as z from "zod";
import { dailyPerformance, performanceOf } from "../analysis/performance/performance.ts";
import type { Returns } from "../analysis/performance/returns.ts";
import { benchmarkSeries } from "../analysis/results/benchmark.ts";
import { resultsOf } from "../analysis/results/results.ts";
import { type Results, resultsSchema } from "../analysis/results/schema.ts";
import type { Journal } from "../journal/journal.ts";
import type { Day } from "../model/dates.ts";
import { keysOf, text } from "../model/fields.ts";
import { accountName, inWords, money, percent, signedMoney, signedPercent } from "../model/labels.ts";
import type { Amount } from "../model/money.ts";
import type { PeriodQuestion } from "../model/period.ts";
import type { Dataset } from "../query/dataset.ts";
import { selectPast } from "../query/past.ts";
import { periodInput, periodOutput } from "../query/period.ts";
import { lines, type Series, table } from "../render/blocks.ts";
import { benchmarkLine, holdingBlocks, optionsSentence, resultsBlocks } from "./results.ts";
import { daysOf, orBlank, reasonsOf } from "./shared/figures.ts";
import { gapsBlock, some } from "./shared/gaps.ts";
import { symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

export { optionsSentence };

const PERIOD_NAMES = { day: "Last day", mtd: "Month to date", ytd: "Year to date", "1y": "One year", all: "All" };

function headline(totals: Returns, currency: string): (string | false)[] {
  const { gain, twr, mwr, max_drawdown: fall } = totals;
  if (gain === null) return [`The gain ${daysOf(totals)} is unknown. ${totals.reason}`];
  const rate = (whole: number | null, yearly: number | null) =>
    signedPercent(whole) + (yearly === null || yearly === whole ? "" : ` (${signedPercent(yearly)} a year)`);
  const recovery = totals.recovered_on ? `recovered on ${totals.recovered_on}` : "not yet recovered";
  return [
    `${gain < 0 ? "Down" : "Up"} ${money(Math.abs(gain))} ${currency} ${daysOf(totals)}, leaving out deposits and withdrawals.`,
    `Return: ${rate(twr, totals.twr_annual)} time-weighted, ${rate(mwr, totals.mwr_annual)} money-weighted.`,
    !!fall && `Max drawdown ${percent(-fall, 2)} from ${totals.drawdown_from} to ${totals.drawdown_to}, ${recovery}.`,
  ];
}

function walkLine({ start_value, net_flows, joined_or_left, market, income, costs, gain, end_value }: Returns) {
  const members = joined_or_left ? ` (${signedMoney(joined_or_left)} of it accounts that joined or left)` : "";
  const parts = market === null ? { gain } : { market, income, costs };
  const gained = Object.entries(parts).map(([name, amount]) => `${name} ${signedMoney(amount)}`);
  return `Start ${money(start_value)}, net deposits ${signedMoney(net_flows)}${members}, ${gained.join(", ")}, end ${money(end_value)}.`;
}

/** Only the groups that no other row repeats. */
const groupRows = ({ accounts, by_tax_type }: Results) =>
  Object.entries(by_tax_type)
    .filter(([, group]) => group.accounts > 1 && group.accounts < accounts.length)
    .filter(([type, group]) => !type.endsWith("_ira") || group.accounts !== by_tax_type.iras?.accounts)
    .map(([type, group]) => ({ ...group, name: `All ${type === "iras" ? "IRAs" : inWords(type)}`, stated: undefined }));

export const performance = view({
  name: "performance",
  tool: "get_performance",
  summary: "gain and return, net of deposits",
  description:
    "How the accounts did, leaving out deposits and withdrawals: gain, time- and money-weighted return and drawdown, in all, by tax type (IRAs against taxable), account and month. `periods.day` is the gain since the day before. `by_symbol` has each holding's gain, and `option_gain` is what options added against just holding.",
  input: {
    ...periodInput("ytd"),
    symbol: symbol.describe("Tickers. Narrows `by_symbol` and `by_month` to them, and nothing else."),
    benchmark: z
      .string()
      .trim()
      .min(1)
      .max(60)
      .refine((name) => !name.includes(","), "Give one ticker.")
      .optional()
      .describe("A ticker that was held, to compare the return with."),
  },
  output: () => ({ ...periodOutput(), currency: text("Currency of all amounts."), ...resultsSchema.shape }),
  list: "by_month",
  answer(data, question) {
    const { head, journal, scope } = selectPast(data, question, "ytd");
    const asked = { symbol: question.symbol, benchmark: question.benchmark ?? data.preferences.benchmark };
    const returns = performanceOf(journal, scope);
    return { ...head, currency: journal.currency, ...returns, ...resultsOf(journal, scope, returns, asked) };
  },
  blocks(answer, question) {
    if (question.symbol) return [...holdingBlocks(answer, question.symbol), gapsBlock(answer)];
    const { totals, accounts, currency } = answer;
    const rows = accounts.map((row) => ({
      ...row,
      name: accountName(row),
      stated:
        row.ibkr_twr === null
          ? undefined
          : signedPercent(row.ibkr_twr) +
            (row.base_currency === currency ? "" : ` in ${row.base_currency} (ours ${signedPercent(row.base_twr)})`),
    }));
    const late = rows.filter(({ from, to }) => from !== totals.from || to !== totals.to);
    const periods = keysOf(PERIOD_NAMES).map((name) => {
      const period = answer.periods[name];
      return { ...period, name: PERIOD_NAMES[name] + (period.covered || period.gain === null ? "" : " (part)") };
    });
    const months = answer.by_month.filter((row) => "end_value" in row);
    const hasMonths = months.length > 1 && months.some(({ end_value }) => end_value !== null);
    const hasOptions = accounts.some(({ option_gain }) => option_gain);
    return [
      lines("options", [totals.option_gain !== null && optionsSentence(answer)]),
      lines("totals", [...headline(totals, currency), benchmarkLine(answer), totals.gain !== null && walkLine(totals)]),
      table("accounts", rows.some(({ end_value }) => end_value !== null) ? [...rows, ...groupRows(answer)] : [], [
        ["Account", "text", (row) => row.name],
        ["Start", "money", (row) => row.start_value, "minor"],
        ["Net deposits", "gain", (row) => row.net_flows, "minor"],
        ["Gain", "gain", (row) => row.gain],
        ["By options", "gain", (row) => (hasOptions ? row.option_gain : undefined), "minor"],
        ["End", "money", (row) => row.end_value],
        ["Return", "return", (row) => row.twr],
        ["IBKR's", "return", (row) => row.stated, "minor"],
        ["Money-weighted", "return", (row) => row.mwr, "minor"],
        ["Max drawdown", "return", (row) => row.max_drawdown, "minor"],
      ]),
      ...resultsBlocks(answer),
      table("by_month", hasMonths ? months : [], [
        ["Month", "date", (row) => row.month],
        ["Net deposits", "gain", (row) => orBlank(row.net_flows), "minor"],
        ["Gain", "gain", (row) => row.gain],
        ["End", "money", (row) => row.end_value],
        ["Return", "return", (row) => row.twr],
      ]),
      table("periods", periods.some(({ gain }) => gain !== null) ? periods : [], [
        ["Period", "text", (row) => row.name],
        ["From", "date", (row) => row.from, "minor"],
        ["Gain", "gain", (row) => row.gain],
        ["Return", "return", (row) => row.twr],
      ]),
      lines("notes", [
        ...some(
          late.map((row) => `The figures of ${row.name} are ${daysOf(row)}.`),
          "account",
        ),
        totals.estimated && "The return is estimated, since money moved on days without a value.",
        ...reasonsOf([totals, ...accounts]).filter((reason) => totals.gain !== null || reason !== totals.reason),
        ...some(answer.warnings, "warning"),
      ]),
      gapsBlock(answer),
    ];
  },
  csv: ({ by_month, currency }) => by_month.map((row) => ({ ...row, currency })),
  addedColumns: "reason_code",
});

/** The charts of the page. A value for each day would bloat the answer, so they are asked for apart. */
export function performanceSeries(data: Dataset, question: PeriodQuestion & { account?: string }): Series[] {
  const { journal, scope } = selectPast(data, question, "ytd");
  const days = dailyPerformance(journal, scope);
  const daily = { kind: "series", shape: "line", dates: days.map(({ date }) => date) } as const;
  const track = (label: string, field: "value" | "net_deposits" | "drawdown") => ({
    label,
    values: days.map((day) => day[field]),
  });
  const { benchmark } = data.preferences;
  return [
    {
      ...daily,
      name: "value",
      title: "Value",
      format: "money",
      lines: [track("Value", "value"), track("Opening value plus net deposits", "net_deposits")],
    },
    {
      ...daily,
      name: "drawdown",
      title: "Drawdown",
      format: "percent",
      lines: [track("Drawdown", "drawdown")],
    },
    ...(benchmark ? benchmarkChart(journal, benchmark, days) : []),
  ];
}

/** It takes a price between the ends to make a chart. */
function benchmarkChart(journal: Journal, symbol: string, days: { date: Day; twr: Amount }[]): Series[] {
  const [from, to] = [days[1]?.date, days.at(-1)?.date];
  const points = from && to ? benchmarkSeries(journal, symbol, { from, to }) : [];
  if (points.length < 3) return [];
  const own = new Map(days.map(({ date, twr }) => [date, twr]));
  const dates = points.map(({ date }) => date);
  const lines = [
    { label: "Time-weighted return", values: dates.map((date) => own.get(date) ?? null) },
    { label: symbol, values: points.map((point) => point.return) },
  ];
  return [
    {
      kind: "series",
      shape: "line",
      isSparse: true,
      name: "benchmark",
      title: `Return against ${symbol}`,
      format: "return",
      dates,
      lines,
    },
  ];
}
