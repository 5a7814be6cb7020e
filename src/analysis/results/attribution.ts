import type { JournalAccount } from "../../journal/account.ts";
import type { Entry } from "../../journal/entry.ts";
import { isDeliveredShares, isFutureOrCfd } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { entriesOf, whyUnconverted } from "../../journal/journal.ts";
import type { Section } from "../../model/activity.ts";
import { addDays, type Day } from "../../model/dates.ts";
import { memoize } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { less, plus, toMicros } from "../../model/micros.ts";
import type { Period } from "../../model/period.ts";
import { atClose } from "../../model/rates.ts";
import { type Security, SHARES } from "../../model/security.ts";
import type { Unknown } from "../../model/unknown.ts";
import {
  closeOn,
  type PositionAtClose,
  positionsOn,
  pricedOn,
  pricesMissing,
  unaccounted,
} from "../performance/positions.ts";
import { givenUpBy, proceedsOf } from "./amounts.ts";

/* Splits one account's gain among its securities. A position's gain is its change in value plus the cash that it brought. */

/**
 * `options` is before `given_up`, and `shares` takes deliveries at the strike. `closed` is no part of the gain: it is what
 * one option that ended made over its whole life, in its own currency.
 */
export type Source = "shares" | "options" | "given_up" | "dividends" | "interest" | "fees" | "closed";

/** One amount of the gain, in the household's currency. */
export interface Contribution {
  account: JournalAccount;
  /** Null for interest and fees, and for an unknown amount that could belong to any security. */
  security: Security | null;
  source: Source;
  amount: Micros;
  /** Why the amount is null. */
  unknown?: Unknown;
}

/** An account and the days to split its gain over. It held nothing at an end where its value is 0. */
export interface AccountPeriod extends Period {
  account: JournalAccount;
  start_value?: number | null;
  end_value?: number | null;
}

type Part = Omit<Contribution, "account">;

const NEEDS: [Section, Source[]][] = [
  ["trades", ["shares", "options", "given_up", "fees", "closed"]],
  ["cash", ["dividends", "interest", "fees"]],
];

const sourceOf = ({ position }: { position: string }): Source => (position === SHARES ? "shares" : "options");

export const closesOf = ({ account, from, to }: AccountPeriod): [start: Day, end: Day] => [
  closeOn(account, addDays(from, -1)),
  closeOn(account, to),
];

export function entriesDuring(days: AccountPeriod): Entry[] {
  const [start, end] = closesOf(days);
  return entriesOf(days.account).filter(({ reportedOn }) => start < reportedOn && reportedOn <= end);
}

function fromGaps({ account, from, to }: AccountPeriod): Part[] {
  const { account_id } = account;
  return NEEDS.flatMap(([section, sources]) => {
    const [gap] = account.gaps(section, { from, to });
    if (!gap) return [];
    const unknown: Unknown = account.has(section)
      ? { code: "gap", account_id, ...gap, only: [section] }
      : { code: "section_missing", account_id, sections: [section] };
    return sources.map((source) => ({ security: null, source, amount: null, unknown }));
  });
}

/** The values at a close. Those at the start count against the gain. */
function fromValues(
  journal: Journal,
  account: JournalAccount,
  held: PositionAtClose[] | undefined,
  date: Day,
  end: Day,
) {
  const when = { account_id: account.account_id, date };
  const missing = { amount: null, unknown: pricesMissing(account, date) };
  if (!held) return (["shares", "options"] as const).map((source): Part => ({ security: null, source, ...missing }));
  return held.map(({ security, position, holding }): Part => {
    const source = sourceOf({ position });
    const value = holding ? toMicros(holding.notional ?? holding.market_value) : null;
    if (!holding || value === null) return { security, source, ...missing };
    // Nobody pays the price of a future or a CFD, so a change in the exchange rate is no gain on it.
    const priced = isFutureOrCfd(holding) ? atClose(holding.currency, end) : pricedOn(account, date, holding);
    const amount = journal.rates.convert(date === end ? value : -value, priced);
    const unknown = { code: "no_rate", ...when, from: holding.currency, to: journal.currency } as const;
    return { security, source, amount, unknown };
  });
}

function fromEntry(journal: Journal, entry: Entry, end: Day): Part[] {
  const { kind, security, account, date } = entry;
  const priced = isFutureOrCfd(entry.instrument) ? atClose(entry.currency, end) : entry;
  const part = (source: Source, own: Micros, currency = entry.currency, of = security): Part => {
    const amount = journal.rates.convert(own, priced, currency);
    const unknown =
      amount === null
        ? whyUnconverted(entry, { category: "trade", currency, amount: own }, journal.currency)
        : undefined;
    return { security: of, source, amount, unknown };
  };
  if (security && kind === "dividend") return [part("dividends", entry.netCash)];
  if (!security || entry.payment)
    return entry.cash.flatMap(({ category, amount, currency }) => {
      const isTradeCost = category === "commission" || category === "transaction_tax";
      if (security && isTradeCost) return part(sourceOf(entry), amount, currency);
      if (isTradeCost || category === "fee") return part("fees", amount, currency, null);
      return category === "interest" ? part("interest", amount, currency, null) : [];
    });

  const when = { account_id: account.account_id, date, symbol: security.symbol };
  if (entry.settlements?.length === 0)
    return [{ security, source: "options", amount: null, unknown: { code: "premium_unknown", ...when } }];
  const parts = [part(sourceOf(entry), proceedsOf(entry))];
  for (const leg of entry.cash)
    if (leg.currency !== entry.currency) parts.push(part(sourceOf(entry), leg.amount, leg.currency));
  if (isDeliveredShares(entry)) {
    const givenUp = givenUpBy(journal, entry);
    const unknown = { code: "close_missing", ...when } as const;
    parts.push({ ...part("given_up", givenUp), ...(givenUp === null && { unknown }) });
  }
  return parts;
}

/** A position that the entries do not account for would show as a gain or a loss of its whole value. */
function fromDifferences(opening: PositionAtClose[], entries: Entry[], closing: PositionAtClose[], end: Day): Part[] {
  const hasOptions = (security: Security) =>
    [...opening, ...entries, ...closing].some((one) => one.security === security && one.position !== SHARES);
  return (
    unaccounted(opening, entries, closing)
      // An option's expiry is reported a day or two apart from its leaving the positions, and moves no cash.
      .filter(({ instrument }) => (instrument.option?.expiry ?? "9") > end)
      .flatMap(({ security, position }) => {
        // Shares may have come or gone by an assignment.
        const sources = new Set([sourceOf({ position }), ...(hasOptions(security) ? (["options"] as const) : [])]);
        const unknown = { code: "positions_differ", symbol: security.symbol } as const;
        return [...sources].map((source) => ({ security, source, amount: null, unknown }));
      })
  );
}

/** Adds up the known amounts of each security and source, since a busy year has tens of thousands. */
function addedUp(account: JournalAccount, parts: Part[][]): Contribution[] {
  const all: Contribution[] = [];
  const runningTotal = memoize((source: Source) =>
    memoize((security: Security | null) => all[all.push({ account, security, source, amount: 0 }) - 1] as Contribution),
  );
  for (const some of parts)
    for (const { security, source, amount, unknown } of some) {
      const total = amount === null ? undefined : runningTotal(source)(security);
      if (total) total.amount = plus(total.amount, amount);
      else all.push({ account, security, source, amount, unknown });
    }
  return all;
}

/** The amounts of an account's gain that belong to a security, or are interest or fees. `entries` are those of its days. */
export function contributionsOf(journal: Journal, days: AccountPeriod, entries: Entry[]): Contribution[] {
  const { account } = days;
  const [start, end] = closesOf(days);
  if (start >= end) return [];
  const gaps = fromGaps(days);
  const opening = days.start_value === 0 ? [] : positionsOn(journal, account, start);
  const closing = days.end_value === 0 ? [] : positionsOn(journal, account, end);
  const hasTrades = !gaps.some(({ source }) => source === "shares");
  return addedUp(account, [
    gaps,
    hasTrades ? fromValues(journal, account, opening, start, end) : [],
    hasTrades ? fromValues(journal, account, closing, end, end) : [],
    hasTrades && opening && closing ? fromDifferences(opening, entries, closing, end) : [],
    ...entries.map((entry) => fromEntry(journal, entry, end)),
  ]);
}

/** What positions gained on their way from one of these accounts to another. It is in neither account's own gain. */
export function gainsInTransit(journal: Journal, entries: Entry[], accounts: JournalAccount[]): Contribution[] {
  const worthOf = (entry: Entry) => journal.rates.convert(toMicros(entry.transfer?.position_value ?? null), entry);
  return entries.flatMap((entry) => {
    const { kind, account, security, counterpart } = entry;
    if (kind !== "transfer_in" || !security || !counterpart || !accounts.includes(counterpart.account)) return [];
    const amount = less(worthOf(entry), less(0, worthOf(counterpart)));
    return amount ? { account, security, source: sourceOf(entry), amount } : [];
  });
}
