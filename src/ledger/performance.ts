import * as z from "zod";
import type { Statement } from "../model/activity.ts";
import { type Day, earlier, later, weekdayAfter } from "../model/dates.ts";
import { amount, flag, keyed, keysOf, list, maybeText, number, text } from "../model/fields.ts";
import { groupBy, pick, shared } from "../model/lists.ts";
import { type Amount, sum } from "../model/money.ts";
import { isIra, TAX_TYPES } from "../model/preferences.ts";
import { type AccountHistory, accountHistories } from "./account-history.ts";
import type { Books } from "./books.ts";
import { coverageOf, type LedgerCoverage } from "./coverage.ts";
import { inBaseCurrency } from "./moves.ts";
import { overlap, type Period, type PeriodQuestion } from "./periods.ts";
import { drawdown } from "./return-math.ts";
import { closesWithin, fraction, growthOf, returnsOf, returnsSchema } from "./returns.ts";
import { closesOf, unclearParts } from "./stated-flows.ts";
import { accountFields, monthsOf, named } from "./tallies.ts";
import { flowsIn, stepsBetween, type Valuation, valuationOf } from "./valuation.ts";

const GROUPS = [...TAX_TYPES, "iras"] as const;

const brief = returnsSchema.pick({ from: true, gain: true, twr: true, reason: true }).extend({
  covered: flag("The ledger has every weekday since. If not, the gain is null or lacks an account's first days."),
});
const monthSchema = returnsSchema.omit({
  twr_annual: true,
  mwr_annual: true,
  drawdown_from: true,
  drawdown_to: true,
  recovered_on: true,
});

export const performanceHeadlineSchema = z.object({
  day: brief.describe("The newest statement's day."),
  mtd: brief.describe("Its month so far."),
  ytd: brief.describe("Its year so far."),
  "1y": brief.describe("The year up to it."),
  all: brief.describe("The whole ledger."),
});

export const performanceSchema = z.object({
  totals: returnsSchema.describe("The accounts together. Money moved between them is no flow."),
  periods: performanceHeadlineSchema.describe("The accounts together, whatever the period asked for."),
  by_tax_type: keyed(
    returnsSchema.extend({ accounts: number("How many they are.") }),
    "The accounts of each tax type together. The key `iras` has the IRAs of all kinds.",
  ),
  accounts: list(
    z.object({
      ...accountFields,
      ...returnsSchema.shape,
      base_currency: maybeText("Currency of `base_twr` and `ibkr_twr`. All else is in the household's."),
      base_twr: amount("`twr` in the account's base currency."),
      ibkr_twr: amount("IBKR's own, to compare with `base_twr`. Null unless statements span exactly these days."),
    }),
    "Each account that was there in the period.",
  ),
  by_month: list(z.object({ month: text("`YYYY-MM`."), ...monthSchema.shape }), "The accounts together, oldest first."),
  warnings: list(
    z.string(),
    "Amounts in the gain that may be flows: small differences from IBKR's total, and stock grants.",
  ),
});

export type Performance = z.infer<typeof performanceSchema>;

const performanceCoverage = (books: Books): LedgerCoverage => coverageOf(books, ["values", "cash", "transfers"]);

/** Valuations of the accounts together, of any of them, and of one in its base currency. None depends on the period. */
const valuationsOf = shared((books: Books) => {
  const historyOf = accountHistories(books);
  const histories = books.accounts.map((account) => historyOf(account));
  const household = valuationOf(histories);
  const ofSome = shared((...some: AccountHistory[]) => valuationOf(some));
  const of = (some: AccountHistory[]) => (some.length === histories.length ? household : ofSome(...some));
  const inBase = shared((history: AccountHistory) => {
    const base = history.account.base_currency ?? books.currency;
    return base === books.currency ? of([history]) : valuationOf([historyOf(history.account, inBaseCurrency(base))]);
  });
  return { histories, household, of, inBase };
});

function headline(valuation: Valuation, coverage: LedgerCoverage, asOf: Day): Performance["periods"] {
  const over = (name: string) => {
    const { period, covered } = coverage.asked({ period: name }, asOf);
    return { ...pick(returnsOf(valuation, period), "from", "gain", "twr", "reason"), covered };
  };
  return { day: over("day"), mtd: over("mtd"), ytd: over("ytd"), "1y": over("1y"), all: over("all") };
}

export const performanceHeadline = (books: Books, asOf: Day): Performance["periods"] =>
  headline(valuationsOf(books).household, performanceCoverage(books), asOf);

/** IBKR's returns, linked over statements that follow each other from one close to the other. */
function statedReturn(statements: Statement[], period: Period): Amount {
  const [start, end] = closesOf(period);
  const growth = new Map([[start, 1]]);
  for (const statement of statements) {
    const twr = statement.nav_change?.twr ?? null;
    if (twr === null || statement.to < period.from) continue;
    const [from, to] = closesOf(statement);
    const before = growth.get(from);
    if (before !== undefined && to > from) growth.set(to, before * (1 + twr));
  }
  const index = growth.get(end);
  return index === undefined ? null : fraction(index - 1);
}

export function performanceOf(books: Books, question: PeriodQuestion, asOf: Day) {
  const coverage = performanceCoverage(books);
  const asked = coverage.asked(question, asOf);
  const { period } = asked;
  const { histories, household, ...valuations } = valuationsOf(books);
  const totals = returnsOf(household, period);

  const members = histories.flatMap((history) => {
    const valuation = valuations.of([history]);
    if (!closesWithin(valuation, period)) return [];
    const { account } = history;
    const returns = returnsOf(valuation, period);
    const inBase = valuations.inBase(history);
    const row = {
      ...named(account),
      ...returns,
      base_currency: account.base_currency,
      base_twr: inBase === valuation ? returns.twr : returnsOf(inBase, period).twr,
      ibkr_twr: statedReturn(history.statements, returns),
    };
    const mismatch = history.mismatches.find((days) => !days.isLarge && overlap(days, period));
    const warnings = mismatch ? [`${mismatch.text} The gain may be off by the difference.`] : [];
    return { history, row, warnings: warnings.concat(unclearParts(history.statements, period)) };
  });

  const byType = groupBy(members, ({ row }) => row.tax_type);
  const iras = members.filter(({ history: { account } }) => isIra(account.tax_type, account.customer_type));
  const groups = GROUPS.flatMap((tax_type) => {
    const own = (tax_type === "iras" ? iras : byType.get(tax_type))?.map(({ history }) => history) ?? [];
    return own.length > 0
      ? [[tax_type, { ...returnsOf(valuations.of(own), period), accounts: own.length }] as const]
      : [];
  });
  const by_month = monthsOf({ from: later(period.from, coverage.start ?? "9999"), to: earlier(period.to, asOf) })
    .filter((month) => closesWithin(household, month))
    .map(({ month, ...days }) => ({ month, ...pick(returnsOf(household, days), ...keysOf(monthSchema.shape)) }));

  const performance: Performance = {
    totals,
    periods: headline(household, coverage, asOf),
    by_tax_type: Object.fromEntries(groups),
    accounts: members.map(({ row }) => row),
    by_month,
    warnings: members.flatMap(({ warnings }) => warnings),
  };
  return { ...asked, ...performance };
}

/** Each weekday's close from the one before the period, for charts. Null is a day that is not known. */
export function dailyPerformance(books: Books, question: PeriodQuestion, asOf: Day) {
  const { period } = performanceCoverage(books).asked(question, asOf);
  const { household } = valuationsOf(books);
  const [start, end] = closesWithin(household, period) ?? [period.to, ""];
  const steps = stepsBetween(household, start, end);
  const putIn = new Map<Day, Amount>(steps.slice(0, 1).map(({ opening }) => [opening.date, opening.amount]));
  for (const { opening, closing, moves } of steps)
    putIn.set(closing.date, sum([putIn.get(opening.date) ?? null, flowsIn(moves)]));
  const growth = growthOf(steps);
  const { depths } = drawdown(growth);
  const falls = new Map(growth.map(({ date }, index) => [date, fraction(depths[index] ?? null)]));
  const days = [];
  for (let date = start; date <= earlier(end, asOf); date = weekdayAfter(date))
    days.push({
      date,
      value: household.values.get(date) ?? null,
      put_in: putIn.get(date) ?? null,
      drawdown: falls.get(date) ?? null,
    });
  return days;
}
