import * as z from "zod";
import { splitRatioOf } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { addDays, type Day, weekdayBefore, weekdayOnOrBefore } from "../../model/dates.ts";
import { amount, text } from "../../model/fields.ts";
import { distinct, groupBy } from "../../model/lists.ts";
import { fromMicros, isNothing, quantityOf, toMicros, totalOf } from "../../model/micros.ts";
import { type Amount, minus, ratio, sum, times } from "../../model/money.ts";
import type { Period } from "../../model/period.ts";
import { atClose, type Priced } from "../../model/rates.ts";
import { isNamed, type Security, SHARES } from "../../model/security.ts";
import { explained, reasonFields, type Unknown } from "../../model/unknown.ts";
import {
  closeOn,
  type PositionAtClose,
  positionsOn,
  pricedOn,
  pricesMissing,
  storedPositions,
  unaccounted,
} from "../performance/positions.ts";
import { type AccountPeriod, closesOf, entriesDuring } from "./attribution.ts";
import { dividendsPerShare } from "./dividends-per-share.ts";

/* A benchmark's prices and dividends are those in the household's own statements, of whichever account held it. */

export const benchmarkSchema = z.object({
  symbol: text("The security."),
  return: amount(
    "Its change in price plus its dividends per share, over its first price, in the household's currency. It is of the days of `totals`, to compare with `twr`.",
  ),
  ...reasonFields,
});

export type Benchmark = z.infer<typeof benchmarkSchema>;

/** Reading a day's snapshot takes time in proportion to its accounts, so a large household gets fewer points. */
const MAX_SNAPSHOTS_READ = 1500;

/** The security that a symbol names. Today's tickers come before former ones, and the household's currency first. */
export function securitiesNamed(journal: Journal, symbol: string): Security[] {
  const rank = (security: Security) =>
    Number(security.symbol !== symbol.toUpperCase()) * 2 + Number(security.currency !== journal.currency);
  return [...journal.securities().keys()].filter((one) => isNamed(one, symbol)).sort((a, b) => rank(a) - rank(b));
}

/** New shares for one old share, on each day of a split. */
function splitsOf(journal: Journal, security: Security): Map<Day, Amount> {
  const splits = journal
    .book(security)
    .entries.filter((entry) => entry.kind === "split" && !isOptionEntry(entry) && entry.quantity !== 0);
  return new Map(splits.map((entry) => [entry.reportedOn, splitRatioOf(entry) ?? null]));
}

/** The first day after `start` on which no account had any shares, so that no statement told of a dividend or a split. */
function firstBreak(entries: Entry[], start: Day, end: Day): Day | undefined {
  let held = 0;
  const changes = entries.filter((entry) => !isOptionEntry(entry) && entry.quantity !== 0);
  for (const [day, same] of groupBy(changes, ({ effectiveOn }) => effectiveOn)) {
    held += quantityOf(same);
    if (start < day && day < end && isNothing(held)) return day;
  }
  return undefined;
}

function pricesOf(journal: Journal, security: Security) {
  const { entries = [], held = [] } = journal.securities().get(security) ?? {};
  const holders = distinct([...held, ...entries].map(({ account }) => account));
  const isIt = (position: PositionAtClose) => position.security === security && position.position === SHARES;
  const converted = (price: Amount, priced: Priced) => fromMicros(journal.rates.convert(toMicros(price), priced));
  return {
    holders,
    converted,
    priceOn(day: Day): Amount {
      for (const account of holders) {
        const holding = storedPositions(journal, account, closeOn(account, day))?.find(isIt)?.holding;
        if (holding?.price) return converted(holding.price, pricedOn(account, day, holding));
      }
      return null;
    },
    whyNoPrice(day: Day): Unknown {
      for (const account of holders) {
        const date = closeOn(account, day);
        const positions = positionsOn(journal, account, date);
        const { holding } = positions?.find(isIt) ?? {};
        const when = { account_id: account.account_id, date };
        if (holding?.price) return { code: "no_rate", ...when, from: holding.currency, to: journal.currency };
        if (!positions || positions.some(isIt)) return pricesMissing(account, date);
      }
      return { code: "not_held", symbol: security.symbol, date: day };
    },
  };
}

/** Returns the function that gives the return of one share from the close of `start` to that of a later day. */
function returnsFrom(journal: Journal, security: Security, start: Day) {
  const { priceOn, whyNoPrice, converted } = pricesOf(journal, security);
  const first = priceOn(start);
  const splits = [...splitsOf(journal, security)].filter(([day]) => day > start);
  const sharesOn = (day: Day) => splits.reduce((count: Amount, [on, by]) => times(count, on <= day ? by : 1), 1);
  const dividends = dividendsPerShare(journal, security)
    .filter(({ exDate }) => exDate > start)
    .map(({ exDate, perShare, currency }) => ({
      exDate,
      amount: converted(times(perShare, sharesOn(addDays(exDate, -1))), atClose(currency, exDate)),
    }));
  return (day: Day): { rate: Amount; unknown?: Unknown } => {
    const price = priceOn(day);
    if (first === null || price === null) return { rate: null, unknown: whyNoPrice(first === null ? start : day) };
    const paid = totalOf(dividends, ({ exDate, amount }) => (exDate <= day ? toMicros(amount) : 0));
    const rate = ratio(minus(sum([times(price, sharesOn(day)), fromMicros(paid)]), first), first);
    return { rate, unknown: rate === null ? { code: "positions_differ", symbol: security.symbol } : undefined };
  };
}

/** A split that the ledger lacks shows only as shares that an account's entries do not account for. */
function addsUp(journal: Journal, security: Security, days: AccountPeriod): boolean {
  const [opening, closing] = closesOf(days).map((day) => positionsOn(journal, days.account, day));
  const differing = opening && closing ? unaccounted(opening, entriesDuring(days), closing) : [];
  return !differing.some((held) => held.security === security && held.position === SHARES);
}

/** A dividend or a split is missed on days that no holder's statement has, and one of several companies has no one price. */
function whyNotWhole(journal: Journal, security: Security, days: Period): Unknown | undefined {
  const { entries, histories } = journal.book(security);
  const merger = entries.find(
    ({ kind, reportedOn }) => kind === "stock_merger" && days.from <= reportedOn && reportedOn <= days.to,
  );
  if (merger) return { code: "corporate_action", date: merger.date };
  const gaps = histories.map(({ account }) => {
    const { account_id } = account;
    const [gap] = account.gaps("cash", days);
    if (gap && !account.has("cash")) return { code: "section_missing", account_id, sections: ["cash"] } as Unknown;
    return gap && ({ code: "gap", account_id, ...gap, only: ["cash"] } as Unknown);
  });
  if (gaps.every(Boolean)) return gaps[0];
  const { symbol } = security;
  if (!histories.every(({ account }) => addsUp(journal, security, { account, from: days.from, to: days.to })))
    return { code: "positions_differ", symbol };
  const date = firstBreak(entries, weekdayBefore(days.from), weekdayOnOrBefore(days.to));
  return date ? { code: "held_with_a_break", symbol, date } : undefined;
}

export function benchmarkOf(journal: Journal, symbol: string, days: Period): Benchmark {
  const [start, end] = [weekdayBefore(days.from), weekdayOnOrBefore(days.to)];
  const [security] = securitiesNamed(journal, symbol);
  if (!security) return { symbol, return: null, ...explained({ code: "not_held", symbol, date: start }) };
  const { rate, unknown = whyNotWhole(journal, security, days) } = returnsFrom(journal, security, start)(end);
  return { symbol: security.symbol, return: unknown ? null : rate, ...explained(unknown) };
}

/** The return up to each close of the period that has a stored price. It is empty where the whole return is unknown. */
export function benchmarkSeries(journal: Journal, symbol: string, days: Period): { date: Day; return: number }[] {
  const [security] = securitiesNamed(journal, symbol);
  if (!security || benchmarkOf(journal, symbol, days).return === null) return [];
  const start = weekdayBefore(days.from);
  const stored = pricesOf(journal, security).holders.flatMap(({ snapshotDays }) => snapshotDays);
  const dates = distinct(stored.map(weekdayOnOrBefore))
    .filter((day) => start <= day && day <= days.to)
    .sort();
  const stride = Math.ceil((dates.length * journal.accounts.length) / MAX_SNAPSHOTS_READ);
  const returnOn = returnsFrom(journal, security, start);
  return dates
    .filter((_, index) => index % stride === 0 || index === dates.length - 1)
    .flatMap((date) => {
      const { rate } = returnOn(date);
      return rate === null ? [] : { date, return: rate };
    });
}
