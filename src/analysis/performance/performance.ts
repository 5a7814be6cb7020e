import * as z from "zod";
import type { Account } from "../../household/membership.ts";
import type { JournalAccount, Scope } from "../../journal/account.ts";
import { scopeOf } from "../../journal/account.ts";
import type { Coverage } from "../../journal/coverage.ts";
import { coverageOf } from "../../journal/coverage.ts";
import type { Journal } from "../../journal/journal.ts";
import { entriesOf } from "../../journal/journal.ts";
import { ledgerStart } from "../../journal/ledger-start.ts";
import type { Section, Statement } from "../../model/activity.ts";
import { addDays, type Day, earlier, later, weekdayAfter, weekdayBefore } from "../../model/dates.ts";
import { amount, flag, keyed, keysOf, list, maybeText, number, text } from "../../model/fields.ts";
import { isTradingDay, tradingDayBefore } from "../../model/holidays.ts";
import { memoize, pick } from "../../model/lists.ts";
import { type Amount, sum } from "../../model/money.ts";
import { END, monthsOf, overlap, type Period } from "../../model/period.ts";
import { TAX_TYPES } from "../../model/preferences.ts";
import { explain } from "../../model/unknown.ts";
import { accountFields, named } from "../breakdown.ts";
import type { AccountHistory } from "./account-history.ts";
import { accountHistory } from "./account-history.ts";
import { positionsOn } from "./positions.ts";
import { drawdown } from "./return-math.ts";
import { closesWithin, fraction, growthOf, returnsOf, returnsSchema, skipsDays } from "./returns.ts";
import { closesOf, unclearParts } from "./stated-flows.ts";
import { netFlow, subPeriodsBetween, type Valuation, valuationOf } from "./valuation.ts";

const GROUPS = [...TAX_TYPES, "iras"] as const;

const brief = returnsSchema.pick({ from: true, gain: true, twr: true, reason: true }).extend({
  covered: flag(
    "The ledger has every weekday of the period, and IBKR's balances agree. If not, the figures are null or of a part.",
  ),
});
const monthSchema = returnsSchema.omit({
  twr_annual: true,
  mwr_annual: true,
  drawdown_from: true,
  drawdown_to: true,
  recovered_on: true,
});

export const performanceHeadlineSchema = z.object({
  day: brief.describe(
    "The newest statement's day, or the trading day before if that is a US holiday on which nothing moved.",
  ),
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
  warnings: list(z.string(), "Amounts in the gain that may be flows: small differences from IBKR's total, and sweeps."),
});

export type Performance = z.infer<typeof performanceSchema>;

const SECTIONS: Section[] = ["values", "cash", "transfers"];

/**
 * A day that is fetched for its closing prices becomes the ledger's first, and would need the prices of the day before
 * in turn. So where a period is cut to such a day, that day's close opens it.
 */
function coverageOfReturns(journal: Journal, scope: Scope): Coverage {
  const coverage = coverageOf(scope, SECTIONS);
  const { from, to } = coverage.period;
  const isOpening = (account: JournalAccount) =>
    account.snapshotDays.includes(from) &&
    positionsOn(journal, account, weekdayBefore(from))?.some(({ holding }) => !holding);
  const isCut = scope.period.from <= tradingDayBefore(from) && weekdayAfter(from) <= to;
  return isCut && scope.accounts.some(isOpening) ? { ...coverage, period: { from: addDays(from, 1), to } } : coverage;
}

const historiesOf = (journal: Journal) =>
  memoize((currency: string) =>
    memoize((account: JournalAccount) => accountHistory(account, entriesOf(account), journal.rates, currency)),
  );

/** Returns the function that values some accounts together. No valuation depends on the period. */
function valuationsOf(journal: Journal) {
  const histories = journal.cached(historiesOf);
  const known = new Map<string, Valuation>();
  return (accounts: JournalAccount[], currency = journal.currency): Valuation => {
    const key = String([currency, accounts.map(({ account_id }) => account_id)]);
    const valuation = known.get(key) ?? valuationOf(accounts.map(histories(currency)), currency);
    known.set(key, valuation);
    return valuation;
  };
}

/** How an account's flows compare with IBKR's own totals. */
export function flowChecksOf(
  journal: Journal,
  account: JournalAccount,
): Pick<AccountHistory, "compared" | "mismatches"> {
  return journal.cached(historiesOf)(journal.currency)(account);
}

/** latest.json and every answer about returns have the same headline. There is one valuation for each set of accounts. */
const headlines = (_: Journal) => memoize((_: Valuation) => new Map<Day, Performance["periods"]>());

export function performanceHeadline(
  journal: Journal,
  { accounts, asOf }: Omit<Scope, "period">,
): Performance["periods"] {
  const valuation = journal.cached(valuationsOf)(accounts);
  const known = journal.cached(headlines)(valuation);
  const over = (name: string, end = asOf) => {
    const { period, covered } = coverageOfReturns(journal, scopeOf(accounts, { period: name }, end));
    return { ...pick(returnsOf(valuation, period), "from", "gain", "twr", "reason"), covered };
  };
  /** A holiday on which nothing moved says nothing of how the accounts did. */
  function lastDay() {
    const newest = over("day");
    const before = newest.gain === 0 && !isTradingDay(asOf) && over("day", tradingDayBefore(asOf));
    return before && before.gain !== null && before.from < asOf ? before : newest;
  }
  const headline = known.get(asOf) ?? {
    day: lastDay(),
    mtd: over("mtd"),
    ytd: over("ytd"),
    "1y": over("1y"),
    all: over("all"),
  };
  known.set(asOf, headline);
  return headline;
}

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

export const isInGroup = ({ tax_type, tax_class }: Account, group: string): boolean =>
  group === "iras" ? tax_class === "ira" : tax_type === group;

export function performanceOf(journal: Journal, scope: Scope) {
  const coverage = coverageOfReturns(journal, scope);
  const { period } = coverage;
  const valuationOf = journal.cached(valuationsOf);
  const together = valuationOf(scope.accounts);

  const members = together.histories.flatMap(({ account, mismatches }) => {
    const valuation = valuationOf([account]);
    if (!closesWithin(valuation, period)) return [];
    const returns = returnsOf(valuation, period);
    const inBase = valuationOf([account], account.base_currency ?? undefined);
    const row = {
      ...named(account),
      ...returns,
      base_currency: account.base_currency,
      base_twr: inBase === valuation ? returns.twr : returnsOf(inBase, period).twr,
      ibkr_twr: statedReturn(account.statements, returns),
    };
    const mismatch = mismatches.find((days) => !days.isLarge && overlap(days, period));
    const warnings = mismatch ? [`${explain(mismatch.unknown)} The gain may be off by the difference.`] : [];
    return { account, row, warnings: warnings.concat(unclearParts(account.statements, period)) };
  });

  const groups = GROUPS.flatMap((group) => {
    const own = members.map(({ account }) => account).filter((account) => isInGroup(account, group));
    return own.length > 0 ? [[group, { ...returnsOf(valuationOf(own), period), accounts: own.length }] as const] : [];
  });
  const start = ledgerStart(scope.accounts, SECTIONS) ?? END;
  const by_month = monthsOf({ from: later(period.from, start), to: earlier(period.to, scope.asOf) })
    .filter((month) => closesWithin(together, month))
    .map(({ month, ...days }) => ({ month, ...pick(returnsOf(together, days), ...keysOf(monthSchema.shape)) }));

  const performance: Performance = {
    totals: returnsOf(together, period),
    periods: performanceHeadline(journal, scope),
    by_tax_type: Object.fromEntries(groups),
    accounts: members.map(({ row }) => row),
    by_month,
    warnings: members.flatMap(({ warnings }) => warnings),
  };
  return { ...coverage, ...performance };
}

/** Each weekday's close from the one before the period, for charts. Null is a day that is not known. */
export function dailyPerformance(journal: Journal, scope: Scope) {
  const { period } = coverageOfReturns(journal, scope);
  const household = journal.cached(valuationsOf)(scope.accounts);
  const [start, end] = closesWithin(household, period) ?? [period.to, ""];
  const subPeriods = subPeriodsBetween(household, start, end);
  const netDeposits = new Map<Day, Amount>(subPeriods.slice(0, 1).map(({ opening }) => [opening.date, opening.amount]));
  for (const { opening, closing, flows } of subPeriods)
    netDeposits.set(closing.date, sum([netDeposits.get(opening.date) ?? null, netFlow(flows)]));
  const growth = growthOf(subPeriods);
  const { depths } = drawdown(growth);
  const dailyUntil = subPeriods.find(skipsDays)?.opening.date ?? END;
  const drawdowns = new Map(
    growth.map(({ date }, index) => [date, date > dailyUntil ? null : fraction(depths[index] ?? null)]),
  );
  const returns = new Map(growth.map(({ date, index }) => [date, fraction(index - 1)]));
  const days = [];
  for (let date = start; date <= earlier(end, scope.asOf); date = weekdayAfter(date))
    days.push({
      date,
      value: household.values.get(date) ?? null,
      net_deposits: netDeposits.get(date) ?? null,
      twr: returns.get(date) ?? null,
      drawdown: drawdowns.get(date) ?? null,
    });
  return days;
}
