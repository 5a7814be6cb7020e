import { addDays, calendarDay, type Day, daysBetween } from "../model/dates.ts";
import type { OptionTerms } from "../model/instrument.ts";
import { sum } from "../model/money.ts";
import type { Observation } from "../model/observation.ts";
import type { Account } from "./schema/account.ts";
import type { Position } from "./schema/position.ts";

/* Everything that changes with the calendar alone, so that a reader can count again from the day of its call. */

type Dated = Pick<Observation, "source" | "as_of">;

/** A statement is made after the close, so an option that expires on its date is already over. */
export const isExpired = (expiry: Day, { source, as_of }: Dated, today: Day): boolean =>
  expiry < today || (source === "flex_backup" && expiry <= as_of);

export const expiryCounts = ({ expiry }: OptionTerms, account: Dated, today: Day) => ({
  days_to_expiry: expiry === null ? null : daysBetween(today, expiry),
  expired_unsettled: expiry !== null && isExpired(expiry, account, today),
});

/** The period starts the day after the purchase, and long term is more than a year. 29 February moves to 1 March. */
export function longTermOn(heldSince: Day): Day {
  const [year = 0, month = 0, day = 0] = addDays(heldSince, 1).split("-").map(Number);
  return calendarDay(year + 1, month, day) ?? `${year + 1}-03-01`;
}

export function longTermCounts({ tax_lots: lots, quantity }: Position, account: Account, today: Day) {
  const shares = (included: (day: Day) => boolean) =>
    sum(lots.filter((lot) => lot.long_term_on !== null && included(lot.long_term_on)).map((lot) => lot.quantity));
  if (account.tax_type !== "taxable" || shares(() => true) !== quantity) {
    return { long_term_shares: null, next_long_term_on: null, next_long_term_shares: null };
  }
  const next =
    lots
      .flatMap((lot) => lot.long_term_on ?? [])
      .sort()
      .find((day) => day > today) ?? null;
  return {
    long_term_shares: shares((day) => day <= today),
    next_long_term_on: next,
    next_long_term_shares: next === null ? null : shares((day) => day === next),
  };
}

export const recounted = (account: Account, today: Day): Account => ({
  ...account,
  positions: account.positions.map((position) =>
    position.option
      ? { ...position, option: { ...position.option, ...expiryCounts(position.option, account, today) } }
      : position,
  ),
});
