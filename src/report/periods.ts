import { gainTotals } from "../analysis/gains/gains.ts";
import type { IncomeSums } from "../analysis/income/income.ts";
import type { Returns } from "../analysis/performance/returns.ts";
import type { Coverage } from "../journal/coverage.ts";
import { hasEvents } from "../model/activity.ts";
import { earlier, weekdayAfter } from "../model/dates.ts";
import { distinct, memoize } from "../model/lists.ts";
import type { Amount } from "../model/money.ts";
import type { Period } from "../model/period.ts";
import type { Dataset } from "../query/dataset.ts";
import { selectPast } from "../query/past.ts";
import { lines, table } from "../render/blocks.ts";
import { income } from "../views/income.ts";
import { performance } from "../views/performance.ts";
import { optionsSentence } from "../views/results.ts";
import { coverageLine } from "../views/shared/envelope.ts";
import { daysOf } from "../views/shared/figures.ts";
import { answerOf } from "./answer.ts";
import type { PageQuestion } from "./parts.ts";

/* The month and the year so far, and last year while its tax return is due. The brief and the page share this table. */

const LAST_MONTH_OF_TAX_SEASON = "04";

export const marked = (label: string, isCovered: boolean): string => (isCovered ? label : `${label} (partial)`);

interface Row {
  name: string;
  days: Period;
  returns: Pick<Returns, "gain" | "twr" | "reason">;
  earned?: IncomeSums;
  realized?: Amount;
  isPartial?: boolean;
  /** The sentence on what options added. */
  options?: string | false;
  notes?: (string | false)[];
}

/** The one figure of `gains` that a row needs. The view's lots and breakdowns would take most of the time. */
function realizedOver(data: Dataset, question: PageQuestion) {
  const { journal, scope } = selectPast(data, question);
  const accounts = scope.accounts.filter(({ tax_class }) => tax_class === "taxable");
  const { totals, ...coverage } = gainTotals(journal, accounts.length > 0 ? { ...scope, accounts } : scope);
  return { ...coverage, total: accounts.length > 0 ? totals.realized : undefined };
}

/** The figures of `performance` that a row needs. */
type Returned = Partial<Coverage> & { period: Period; totals: Row["returns"] };

function rowOf(data: Dataset, name: string, question: { account?: string; period: string }, returns: Returned): Row {
  const [earned, realized] = [answerOf(income, data, question).answer, realizedOver(data, question)];
  const days = returns.period;
  const differs = ({ from, to }: Period) => weekdayAfter(days.from) < from || from < days.from || to !== days.to;
  const [lacking] = [earned, realized, returns].flatMap((answer) => coverageLine(answer) ?? []);
  const isPartial = lacking !== undefined;
  return {
    name: marked(name, !isPartial),
    days,
    isPartial,
    returns: returns.totals,
    earned: earned.totals,
    realized: realized.total,
    notes: [
      isPartial && `${name}: ${lacking}`,
      differs(earned.period) && `${name}: premium and dividends are ${daysOf(earned.period)}.`,
      realized.total !== undefined &&
        differs(realized.period) &&
        `${name}: realized gains are ${daysOf(realized.period)}.`,
    ],
  };
}

/** The days from the first statement with activity to the newest. Undefined when no statement has any. */
export function ledgerDays(data: Dataset, account: string | undefined): Period | undefined {
  const { scope } = selectPast(data, { account });
  const starts = scope.accounts.flatMap(({ statements }) => statements.filter(hasEvents).map(({ from }) => from));
  return starts.length > 0 ? { from: starts.reduce(earlier), to: scope.asOf } : undefined;
}

/** Last year, from January to April, if the ledger reaches back to it. */
export function lastYearIn({ from, to }: Period): string[] {
  const year = String(Number(to.slice(0, 4)) - 1);
  return to.slice(5, 7) <= LAST_MONTH_OF_TAX_SEASON && from.slice(0, 4) <= year ? [year] : [];
}

function periodsOf(data: Dataset, account: string | undefined, ledger: Period) {
  const returnsOver = (period: string) => answerOf(performance, data, { account, period }).answer;
  const yearRow = (name: string, period: string): Row => ({
    ...rowOf(data, name, { account, period }, returnsOver(period)),
    options: optionsSentence(returnsOver(period)),
  });
  // The year's answer has the month's return, which saves reading the positions at the month's start.
  const { day, mtd } = returnsOver("ytd").periods;
  const month = { period: { from: mtd.from, to: ledger.to }, covered: mtd.covered, totals: mtd };
  const periods = [
    // In January the month is the year.
    ...(ledger.to.slice(5, 7) === "01" ? [] : [rowOf(data, "Month to date", { account, period: "mtd" }, month)]),
    yearRow("Year to date", "ytd"),
    ...lastYearIn(ledger).map((year) => yearRow(year, year)),
  ];
  const rows: Row[] = [
    { name: marked("Last day", day.covered), days: { from: day.from, to: day.from }, returns: day },
    ...periods,
  ];
  return {
    isPartial: periods.some(({ isPartial }) => isPartial),
    options: lines(
      "options_added",
      periods.map(({ name, options }) => options && `${name}: ${options}`),
    ),
    table: table("periods", rows, [
      ["Period", "text", (row) => row.name],
      ["From", "date", (row) => row.days.from],
      ["To", "date", (row) => row.days.to],
      ["Gain", "gain", (row) => row.returns.gain],
      ["Return", "return", (row) => row.returns.twr],
      ["Net premium", "money", (row) => row.earned?.premium_net],
      ["Dividends", "money", (row) => row.earned?.dividends],
      ["Realized, taxable", "gain", (row) => row.realized],
    ]),
    notes: lines("notes", [
      ...periods.flatMap(({ notes }) => notes ?? []),
      "Gain leaves out deposits and already includes premium and dividends. Realized gains are IBKR's and overlap with premium, so never add the two.",
      ...distinct(rows.flatMap(({ returns, earned }) => [returns.reason, earned?.reason])),
    ]),
  };
}

const periodsIn = (data: Dataset) =>
  memoize((account: string | undefined) => {
    const ledger = ledgerDays(data, account);
    return ledger && periodsOf(data, account, ledger);
  });

/** Undefined without a ledger. It is kept, since the page and the brief both show it. */
export const recentPeriods = (data: Dataset, account?: string) => data.cached(periodsIn)(account);
