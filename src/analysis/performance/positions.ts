import type { JournalAccount } from "../../journal/account.ts";
import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { entriesOf } from "../../journal/journal.ts";
import { addDays, type Day, isWeekday, weekdayOnOrBefore } from "../../model/dates.ts";
import { tradingDayOnOrBefore } from "../../model/holidays.ts";
import type { Instrument } from "../../model/instrument.ts";
import { countWhile, memoize } from "../../model/lists.ts";
import { isNothing, quantityOf } from "../../model/micros.ts";
import type { Holding } from "../../model/observation.ts";
import type { Priced } from "../../model/rates.ts";
import { byPosition, type Placement } from "../../model/security.ts";
import type { Unknown } from "../../model/unknown.ts";

/** What an account held of one instrument at a close. */
export interface PositionAtClose extends Placement {
  instrument: Instrument;
  quantity: number;
  /** Undefined if no snapshot of that day is stored, so that it has no price. */
  holding?: Holding;
}

/** The day whose close stands for `day`. A weekend has Friday's, unless a statement ended on it. */
export const closeOn = (account: JournalAccount, day: Day): Day =>
  isWeekday(day) || account.snapshotDays.includes(day) ? day : closeOn(account, addDays(day, -1));

/** IBKR can refuse a statement that ends on a holiday, so the trading day before is the one to ask for. */
export function pricesMissing({ account_id, snapshotDays }: JournalAccount, day: Day): Unknown {
  const date = snapshotDays.includes(tradingDayOnOrBefore(day)) ? day : tradingDayOnOrBefore(day);
  return { code: "prices_missing", account_id, date };
}

export const pricedOn = (account: JournalAccount, day: Day, holding: Holding): Priced => ({
  currency: holding.currency,
  rate: holding.fx_rate_to_base,
  base: account.baseOn(day),
  reportedOn: day,
});

/** Whether the positions of one day are also those of another, with only a weekend or a US holiday between the two. */
function isSameClose(account: JournalAccount, [first, last]: [Day, Day], held: PositionAtClose[]): boolean {
  if (weekdayOnOrBefore(last) <= first) return true;
  if (entriesOf(account).some((one) => one.quantity !== 0 && first < one.reportedOn && one.reportedOn <= last))
    return false;
  // Other markets may have been open, which would show in the account's value.
  const [before, after] = [first, last].map((on) => account.values.find(({ date }) => date === on)?.net_liquidation);
  return held.every(({ instrument }) => instrument.currency === "USD") || (before !== undefined && before === after);
}

const snapshotPositions = (journal: Journal) =>
  memoize((account: JournalAccount) =>
    memoize((day: Day) =>
      account.snapshotOn(day)?.positions.flatMap((holding): PositionAtClose | [] => {
        if (holding.asset_class === "forex") return [];
        const { security, position } = journal.place(holding);
        return { security, position, instrument: holding, quantity: holding.quantity, holding };
      }),
    ),
  );

/** The positions in the snapshot of a close. Undefined if there is none. */
export function storedPositions(journal: Journal, account: JournalAccount, day: Day): PositionAtClose[] | undefined {
  const index = countWhile(account.snapshotDays, (other) => other < day);
  for (const stored of [account.snapshotDays[index], account.snapshotDays[index - 1]]) {
    if (!stored || (stored !== day && tradingDayOnOrBefore(stored) !== tradingDayOnOrBefore(day))) continue;
    const held = journal.cached(snapshotPositions)(account)(stored);
    if (held && isSameClose(account, stored < day ? [stored, day] : [day, stored], held)) return held;
  }
  return undefined;
}

/** The changes that some entries made to positions, with the opposite sign. */
const undone = (entries: Entry[]): PositionAtClose[] =>
  entries.flatMap(({ security, position, instrument, quantity }) =>
    security && instrument && quantity !== 0 ? { security, position, instrument, quantity: -quantity } : [],
  );

/** Adds up the quantities of each position, and drops those that come to nothing. */
const netted = (parts: PositionAtClose[]): PositionAtClose[] =>
  byPosition(parts, (part) => part)
    .map((same) => {
      const [{ security, position, instrument }] = same;
      return { security, position, instrument, quantity: quantityOf(same) };
    })
    .filter(({ quantity }) => !isNothing(quantity));

/** What is held at the end beyond the opening positions and the entries between. */
export const unaccounted = (
  opening: PositionAtClose[],
  entries: Entry[],
  closing: PositionAtClose[],
): PositionAtClose[] =>
  netted([...opening.map((held) => ({ ...held, quantity: -held.quantity })), ...undone(entries), ...closing]);

/**
 * What an account held at a close. Without a snapshot of that day it is worked back from the next one, which gives no
 * prices but shows which are needed. Undefined if even that cannot be done.
 */
export function positionsOn(journal: Journal, account: JournalAccount, day: Day): PositionAtClose[] | undefined {
  const stored = storedPositions(journal, account, day);
  if (stored) return stored;
  const next = account.snapshotDays.find((other) => other > day);
  if (!next || account.gaps("trades", { from: addDays(day, 1), to: next }).length > 0) return undefined;
  const since = entriesOf(account).filter(({ reportedOn }) => day < reportedOn && reportedOn <= next);
  return netted([...(storedPositions(journal, account, next) ?? []), ...undone(since)]);
}
