import type { Coverage } from "../journal/coverage.ts";
import { type Day, weekdayAfter } from "../model/dates.ts";
import { counted, longDate, money, signedMoney } from "../model/labels.ts";
import { firstBy } from "../model/lists.ts";
import { askedPeriod } from "../model/period.ts";
import type { Dataset } from "../query/dataset.ts";
import { lines } from "../render/blocks.ts";
import type { Bars } from "../render/html/bars.ts";
import type { Figure } from "../render/html/blocks.ts";
import { activity } from "../views/activity.ts";
import { gains } from "../views/gains.ts";
import { history } from "../views/history.ts";
import { income } from "../views/income.ts";
import { performance, performanceSeries } from "../views/performance.ts";
import { coverageLine } from "../views/shared/envelope.ts";
import type { summary } from "../views/summary.ts";
import { answerOf } from "./answer.ts";
import type { PageQuestion } from "./parts.ts";
import { only, partsOf, type Section, withNotes } from "./parts.ts";
import { marked, recentPeriods } from "./periods.ts";

/* The sections about the period that was asked for. */

type Totals = ReturnType<typeof summary.answer>["totals"];

const MAX_BARS = 12;

const NO_LEDGER =
  "Returns, income, campaigns, wash sales and events are unknown, since no statement has the activity sections. `doctor` names the boxes to tick in the Flex query.";

/** Every section says which days its sums are of, and whether they are only a part of those asked for. */
function daysOf(coverage: Coverage) {
  const { from, to } = coverage.period;
  const days = from === to ? longDate(to) : `${longDate(from)} to ${longDate(to)}`;
  return { about: days, caveat: coverageLine(coverage) };
}

/** A past period has none of today's figures. */
export function returnsSection(data: Dataset, question: PageQuestion, isPast: boolean, now?: Totals): Section {
  const asked = answerOf(performance, data, { ...question });
  const { totals, periods, period, as_of } = asked.answer;
  // A ledger that starts late must not pass its few weeks off as the year's.
  const named = (label: string, start: Day, { from }: { from: Day }) =>
    from > weekdayAfter(start) ? `Since ${longDate(from)}` : label;
  const figure = (label: string, { twr, gain }: Pick<typeof totals, "twr" | "gain">): Figure => [
    label,
    twr,
    "return",
    gain === null ? undefined : signedMoney(gain),
  ];
  const recent = isPast ? undefined : recentPeriods(data, question.account);
  const today = [
    figure(marked("Last day", periods.day.covered), periods.day),
    figure(named(marked("Year to date", periods.ytd.covered), `${as_of.slice(0, 4)}-01-01`, periods.ytd), periods.ytd),
  ];
  return {
    title: "Value and return",
    ...daysOf(asked.answer),
    isPartial: recent?.isPartial,
    figures: [
      now && totals.to === as_of
        ? ["Value", now.net_liquidation, "money", `${money(now.cash)} of it cash`]
        : [`Value on ${longDate(totals.to)}`, totals.end_value, "money"],
      ...(isPast ? [] : today),
      figure(named("This period", period.from, totals), totals),
    ],
    parts: [
      ...partsOf(asked.name, ...performanceSeries(data, question)),
      ...withNotes(asked, { accounts: null }, "options", "results"),
      ...partsOf(asked.name, recent?.table, recent?.notes),
    ],
  };
}

/** The split takes prices at both ends, so it is of the first of `periods` that has them, or else of the last. */
export function resultsSection(data: Dataset, account: string | undefined, periods: string[]): Section {
  const over = (period: string | undefined) => answerOf(performance, data, { account, period });
  const asked = over(periods.find((period) => over(period).answer.by_symbol !== null) ?? periods.at(-1));
  // The benchmark takes prices too, so the page's own period may have had no chart of it.
  const isOtherPeriod = data.preferences.benchmark && asked !== over(periods[0]);
  const series = isOtherPeriod ? performanceSeries(data, asked.question) : [];
  const rows = asked.answer.by_symbol ?? [];
  // A holding whose gain is unknown could be the largest, so it comes first.
  const size = ({ gain }: (typeof rows)[number]) => (gain === null ? Number.MAX_VALUE : Math.abs(gain));
  const largest = new Set(firstBy(rows, MAX_BARS, (a, b) => size(b) - size(a)));
  const bars: Bars = {
    kind: "bars",
    name: "by_symbol",
    title:
      rows.length > MAX_BARS
        ? `The ${MAX_BARS} largest gains and losses of ${counted(rows.length, "holding")}`
        : "Gain by holding",
    // In this order dividends and options have the colours that they have in the chart of income.
    parts: ["Dividends", "Shares", "Options"],
    rows: rows
      .filter((row) => largest.has(row))
      .map((row) => ({ label: row.label, total: row.gain, values: [row.dividends, row.share_gain, row.option_gain] })),
  };
  return {
    title: "Results by holding",
    ...daysOf(asked.answer),
    parts: partsOf(
      asked.name,
      asked.blocks.options,
      bars,
      asked.blocks.results,
      series.find(({ name }) => name === "benchmark"),
    ),
  };
}

export function incomeSection(data: Dataset, question: PageQuestion, isPast: boolean): Section {
  const asked = answerOf(income, data, { ...question });
  const { totals } = asked.answer;
  return {
    title: "Income",
    ...daysOf(asked.answer),
    figures: [
      ["Total", totals.total, "money"],
      ["Net option premium", totals.premium_net, "money"],
      ["Dividends", totals.dividends, "money"],
      ["Interest", totals.interest, "money"],
    ],
    parts: withNotes(
      asked,
      { income: null, by_month: null, ...(!isPast && { dividends_due: null, maturing: null }) },
      "totals",
    ),
  };
}

export function gainsSection(data: Dataset, question: PageQuestion): Section {
  const asked = answerOf(gains, data, { ...question });
  const { totals, accounts } = asked.answer;
  const figures: Figure[] = [
    ["In taxable accounts", totals.realized, "gain"],
    ["Short term", totals.short_term, "gain"],
    ["Long term", totals.long_term, "gain"],
  ];
  const isTaxed = accounts.some(({ tax_type }) => tax_type === "taxable");
  return {
    title: "Realized gains",
    ...daysOf(asked.answer),
    figures: isTaxed ? figures : undefined,
    parts: withNotes(asked, isTaxed ? {} : { accounts: null }),
  };
}

/** What takes the place of returns where there is no ledger. */
export function valueSection(data: Dataset, question: PageQuestion, asOf: Day, totals: Totals | undefined): Section {
  const past = answerOf(history, data, { account: question.account, ...askedPeriod(question, asOf) });
  return {
    title: "Value",
    figures: totals && [
      ["Total", totals.net_liquidation, "money"],
      ["Cash", totals.cash, "money"],
      ["Lots free for a covered call", totals.covered_call_lots_available, "number"],
    ],
    parts: [
      ...only(past, { value: "Value, with deposits and withdrawals" }),
      ...partsOf(past.name, lines("lacking", [NO_LEDGER])),
    ],
  };
}

export function eventsSection(data: Dataset, { account, period }: PageQuestion): Section {
  const asked = answerOf(activity, data, { account, period });
  return { title: "Recent events", ...daysOf(asked.answer), parts: withNotes(asked, { events: "" }) };
}
