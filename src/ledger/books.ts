import type { Activity, Trade } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import type { Amount } from "../model/money.ts";
import type { TaxType } from "../model/preferences.ts";

export interface BookAccount {
  account_id: string;
  alias: string | null;
  tax_type: TaxType;
  customer_type: string | null;
  /** Null for the one owner that a household has by default. */
  owner: string | null;
  base_currency: string | null;
  /** Its last day, once it has ended or is no longer expected. The books hold nothing of it after that. */
  ended_on: Day | null;
}

/**
 * The ledger of some accounts, as every question about the past takes it. Each list is oldest first.
 * `values` also has the days that only a stored snapshot of a statement gives.
 */
export interface Books extends Omit<Activity, "rates"> {
  /** The household's. */
  currency: string;
  accounts: BookAccount[];
  /** `trades` less each cancellation and what it undoes, by trade date and time: what really changed hands. */
  fills: Trade[];
  /** Units of `currency` for one of `from` on that day, by any of the household's statements. */
  rateOn(from: string | null, day: Day): Amount;
  /** An amount of a row in the household's currency, at the row's own rate where it has one. It is not rounded. */
  converted(
    amount: Amount,
    row: { account_id: string; currency: string | null; rate: Amount; reported_on: Day },
  ): Amount;
}
