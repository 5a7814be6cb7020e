import type { Day } from "../model/dates.ts";
import { addDays } from "../model/dates.ts";
import { tradingDayOnOrBefore } from "../model/holidays.ts";
import type { Instrument } from "../model/instrument.ts";
import { distinct } from "../model/lists.ts";
import type { Micros } from "../model/micros.ts";
import { isNothing, less, plus, quantityOf, toMicros, totalOf } from "../model/micros.ts";
import type { Period } from "../model/period.ts";
import { isWithin } from "../model/period.ts";
import type { FxRates } from "../model/rates.ts";
import type { Placement, Security } from "../model/security.ts";
import { byPosition } from "../model/security.ts";
import type { JournalAccount } from "./account.ts";
import type { Book } from "./book.ts";
import type { Entry } from "./entry.ts";
import { isFutureOrCfd } from "./entry.ts";

/* Futures, futures-style options and CFDs move cash with no row. The prices at two closes give what they moved between. */

/** What the cash check needs of the journal, which itself uses the check to judge restated rows. */
export interface Books {
  rates: FxRates;
  place(instrument: Instrument): Placement;
  book(security: Security): Book;
}

const mayBeSettled = (instrument: Instrument | null): boolean =>
  isFutureOrCfd(instrument) || instrument?.asset_class === "future_option";

/** The part of a fill's price that its row did not pay. */
const unpaid = ({ fill, cash }: Entry): Micros =>
  fill && (fill.proceeds || !fill.price) ? less(toMicros(fill.proceeds), cash[0]?.amount ?? null) : null;

/** Returns the function that gives an account's settlements in a currency, or undefined if it has none there. */
export function settlementsOf(journal: Books, account: JournalAccount, entries: Entry[]) {
  const traded = entries.filter(({ instrument }) => mayBeSettled(instrument)).map(({ security }) => security);
  const held = (account.snapshot?.positions ?? []).filter((one) => mayBeSettled(one) && one.notional !== null);
  const placed = held.map((holding) => journal.place(holding));
  // An option whose premium is paid at once is no different from one on shares.
  const isSettled = (entry: Entry) =>
    isFutureOrCfd(entry.instrument) || unpaid(entry) || placed.some(({ position }) => position === entry.position);
  const positions = distinct([...traded, ...placed.map(({ security }) => security)]).flatMap((security) => {
    const changes = (security ? journal.book(security).entries : []).filter(
      (entry) => entry.account === account && entry.quantity !== 0 && mayBeSettled(entry.instrument),
    );
    return byPosition(changes, (entry) => entry).filter((same) => same.some(isSettled));
  });

  return (currency: string) => {
    const own = positions.filter(([first]) => first.currency === currency);
    if (own.length === 0) return undefined;
    const isFlat = (day: Day) =>
      own.every((changes) => isNothing(quantityOf(changes.filter(({ reportedOn }) => reportedOn <= day))));
    const storedFor = (day: Day) => [day, tradingDayOnOrBefore(day)].find((one) => account.snapshotDays.includes(one));
    /** The part of their size at a close that is in cash already, and so not in their market value. */
    function settledBy(day: Day): Micros {
      if (isFlat(day)) return 0;
      const stored = account.snapshotOn(storedFor(day) ?? day)?.positions;
      const open = stored?.filter((one) => mayBeSettled(one) && one.currency === currency);
      if (!open) return null;
      return totalOf(open, ({ notional, market_value }) =>
        less(toMicros(notional ?? market_value), toMicros(market_value)),
      );
    }
    return {
      isFlat,
      isPriced: (day: Day): boolean => !!storedFor(day) || isFlat(day),
      during: (days: Period): Micros =>
        plus(
          less(settledBy(days.to), settledBy(addDays(days.from, -1))),
          totalOf(own.flat(), (entry) => (isWithin(days, entry.reportedOn) ? unpaid(entry) : 0)),
        ),
    };
  };
}

export type Settlements = NonNullable<ReturnType<ReturnType<typeof settlementsOf>>>;
