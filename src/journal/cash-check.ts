import { compareStatements } from "../ledger/ledger.ts";
import type { DailyValue, Statement } from "../model/activity.ts";
import { hasEvents } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import { addDays, later, weekdayBefore } from "../model/dates.ts";
import { tradingDayOnOrBefore } from "../model/holidays.ts";
import { compareText, countWhile, groupBy } from "../model/lists.ts";
import type { Micros } from "../model/micros.ts";
import { CENT, less, plus, toMicros, totalOf } from "../model/micros.ts";
import type { Amount } from "../model/money.ts";
import type { Period } from "../model/period.ts";
import { isWithin } from "../model/period.ts";
import { atClose } from "../model/rates.ts";
import { explain } from "../model/unknown.ts";
import type { JournalAccount } from "./account.ts";
import type { Entry } from "./entry.ts";
import { commissionOf } from "./entry.ts";
import type { Books, Settlements } from "./futures.ts";
import { settlementsOf } from "./futures.ts";

/* Opening cash and the entries must give closing cash, for each account and currency. */

/** The days between two closes at which IBKR stated an account's cash in a currency. */
export interface BalanceInterval extends Period {
  currency: string;
  /** IBKR's closing cash, less its opening cash and the entries. Null where an entry lacks its amount. */
  difference: Micros;
  /** The commissions on conversions from or to the currency, in the household's currency. */
  commissions: Micros;
  /** The place of the older of the two statements that gave those closes, among the account's from worst to best. */
  oldestSource: number;
  /** Why the entries could not be expected to add up. */
  excuse?: string;
}

/** IBKR rounds its rows and its balances apart. */
const TOLERANCE = 5 * CENT;
const agrees = (difference: Micros): boolean => difference !== null && Math.abs(difference) < TOLERANCE - CENT / 2;

/**
 * Overlapping statements give many closes, which narrow a difference down to its days and report it once.
 * `statements` are ordered so that the best comes last.
 */
function intervalsOf(statements: Statement[]): Map<string | null, BalanceInterval[]> {
  const stated = new Map<string, Map<Day, { date: Day; cash: number; source: number }>>();
  function state(currency: string, date: Day, cash: Amount, source: number): void {
    if (cash !== null) stated.set(currency, (stated.get(currency) ?? new Map()).set(date, { date, cash, source }));
  }
  statements.forEach(({ from, to, cash_report }, source) => {
    for (const { currency, opening, closing } of cash_report) {
      state(currency, weekdayBefore(from), opening, source);
      state(currency, to, closing, source);
    }
  });
  return new Map(
    [...stated].map(([currency, closes]) => {
      const days = [...closes.values()].sort((a, b) => compareText(a.date, b.date));
      const intervals = days.slice(1).map((closing, index) => {
        const opening = days[index] ?? closing;
        const difference = less(toMicros(closing.cash), toMicros(opening.cash));
        const oldestSource = Math.min(opening.source, closing.source);
        return { currency, from: addDays(opening.date, 1), to: closing.date, difference, commissions: 0, oldestSource };
      });
      return [currency, intervals];
    }),
  );
}

/** Cuts the intervals at each close with no future open. Such a close needs no prices, so it is always checked. */
function betweenFlatCloses(own: BalanceInterval[], futures: Settlements): BalanceInterval[][] {
  const ends = own.flatMap(({ to }, index) => (futures.isFlat(to) ? index + 1 : []));
  return [0, ...ends].map((start, index) => own.slice(start, ends[index]));
}

/**
 * Checks consecutive intervals with their daily settlements. Each close's prices take a snapshot to read, so the
 * intervals are checked as one, and are halved only for as long as they do not add up.
 */
function withSettlements(own: BalanceInterval[], futures: Settlements, account_id: string): BalanceInterval[] {
  const [first, to] = [own[0], own.at(-1)?.to];
  if (!first || !to) return [];
  const stated = totalOf(own, ({ difference }) => difference);
  const difference = less(stated, futures.during({ from: first.from, to }));
  if (agrees(difference)) return [];
  const cuts = own.slice(0, -1).flatMap((interval, index) => (futures.isPriced(interval.to) ? index + 1 : []));
  const cut = cuts[cuts.length >> 1];
  if (cut) return [own.slice(0, cut), own.slice(cut)].flatMap((half) => withSettlements(half, futures, account_id));
  const unpriced = [addDays(first.from, -1), to].find((day) => !futures.isPriced(day));
  const date = unpriced && tradingDayOnOrBefore(unpriced);
  return [
    {
      ...first,
      to,
      difference: date ? stated : difference,
      commissions: totalOf(own, ({ commissions }) => commissions),
      excuse: date && `Futures are settled daily with no row. ${explain({ code: "prices_missing", account_id, date })}`,
    },
  ];
}

/**
 * When IBKR restates a row, the balances of older statements still count it as it was. They then give differences that
 * cancel each other within a newer statement, and are no fault of the ledger.
 */
function withoutOutdated(differing: BalanceInterval[], statements: Statement[]): BalanceInterval[] {
  const outdated = new Set<BalanceInterval>();
  for (const own of groupBy(differing, ({ currency }) => currency).values())
    for (const [source, statement] of own.length > 1 ? statements.entries() : []) {
      const inside = own.slice(
        countWhile(own, ({ to }) => to < statement.from),
        countWhile(own, ({ to }) => to <= statement.to),
      );
      const isOlder = inside.every(({ oldestSource }) => oldestSource < source);
      if (isOlder && agrees(totalOf(inside, ({ difference }) => difference)))
        for (const interval of inside) outdated.add(interval);
    }
  return differing.filter((interval) => !outdated.has(interval));
}

/**
 * The days from the first to the last on which the daily values' cash differs from the entries. That cash is of all
 * currencies together, so it serves only where it shows the very same difference.
 */
function narrowed(interval: BalanceInterval, { values }: JournalAccount, entries: Entry[]): Period {
  const { from, to, currency, difference } = interval;
  const closes = values.slice(
    countWhile(values, ({ date }) => date < weekdayBefore(from)),
    countWhile(values, ({ date }) => date <= to),
  );
  if (closes.length < 3 || difference === null || closes.some(({ cash }) => cash === null)) return { from, to };
  const own = entries.filter((entry) => entry.currency === currency && isWithin(interval, entry.reportedOn));
  const byClose = groupBy(own, (entry) => countWhile(closes, ({ date }) => date < entry.reportedOn));
  const steps = closes.slice(1).map(({ date, cash }, index) => {
    const before = closes[index] as DailyValue;
    const posted = totalOf(byClose.get(index + 1) ?? [], ({ netCash }) => netCash);
    return { from: addDays(before.date, 1), to: date, size: less(less(toMicros(cash), toMicros(before.cash)), posted) };
  });
  const differing = steps.filter(({ size }) => !agrees(size));
  const [first, last] = [differing[0], differing.at(-1)];
  const isSame = agrees(
    less(
      totalOf(differing, ({ size }) => size),
      difference,
    ),
  );
  return first && last && isSame ? { from: later(first.from, from), to: last.to } : { from, to };
}

/** The intervals in which an account's cash does not add up. `entries` are all of that account's. */
export function cashDifferences(journal: Books, account: JournalAccount, entries: Entry[]): BalanceInterval[] {
  const { rates } = journal;
  const statements = account.statements.filter(hasEvents).sort(compareStatements);
  const intervals = intervalsOf(statements);
  function subtract(entry: Entry, currency: string | null, amount: Micros): void {
    const own = intervals.get(currency ?? account.base_currency) ?? [];
    const interval = own[countWhile(own, ({ to }) => to < entry.reportedOn)];
    if (!interval || interval.from > entry.reportedOn) return;
    interval.difference = less(interval.difference, amount);
    if (entry.kind === "conversion") interval.commissions = plus(interval.commissions, commissionOf(entry, rates));
  }
  for (const entry of entries) {
    subtract(entry, entry.currency, entry.netCash);
    const elsewhere = entry.cash.filter(({ currency }) => currency !== entry.currency);
    if (elsewhere.length === 0) continue;
    for (const [currency, legs] of groupBy(elsewhere, (leg) => leg.currency))
      subtract(
        entry,
        currency,
        totalOf(legs, ({ amount }) => amount ?? 0),
      );
  }

  const differs = ({ difference }: BalanceInterval) => !agrees(difference);
  const isSound = ![...intervals.values()].some((own) => own.some(differs));
  if (isSound) return [];
  const settlementsIn = settlementsOf(journal, account, entries);
  const differing = [...intervals].flatMap(([currency, own]) => {
    const futures = currency && settlementsIn(currency);
    if (!futures) return own.filter(differs);
    return betweenFlatCloses(own, futures).flatMap((run) => withSettlements(run, futures, account.account_id));
  });
  const found = withoutOutdated(differing, statements);
  const signs = new Set(found.map(({ to, difference }) => `${to} ${Math.sign(difference ?? 0)}`));
  /** IBKR can state a conversion's commission in one currency and charge it in the other. */
  function isCommission({ currency, to, difference, commissions }: BalanceInterval): boolean {
    const size = rates.convert(difference, atClose(currency, to));
    return !!size && signs.has(`${to} ${-Math.sign(size)}`) && Math.abs(size) <= Math.abs(commissions ?? 0) + TOLERANCE;
  }
  const isNarrowable = ({ currency, excuse }: BalanceInterval) => !excuse && currency === account.base_currency;
  return found
    .filter((interval) => !isCommission(interval))
    .map((interval) => (isNarrowable(interval) ? { ...interval, ...narrowed(interval, account, entries) } : interval));
}
