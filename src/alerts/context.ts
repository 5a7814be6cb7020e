import type { Household } from "../household/membership.ts";
import type { Journal } from "../journal/journal.ts";
import type { Day } from "../model/dates.ts";
import type { Amount } from "../model/money.ts";
import type { Preferences } from "../model/preferences.ts";
import type { OptionPosition } from "../positions/options/figures.ts";
import type { Converter } from "../positions/rates.ts";
import { inTotals } from "../positions/rates.ts";
import type { AccountSnapshot, Balance } from "../positions/schema/account.ts";
import type { HouseholdHolding } from "../positions/schema/snapshot.ts";

/** What a rule found. `amount` is the money at stake, in the household's currency. */
export interface Finding {
  message: string;
  account_id?: string | null;
  /** The accounts on the other side of it, whose answers show it too. */
  other_account_ids?: string[];
  symbol?: string | null;
  amount?: Amount;
}

/** What each kind of rule may look at. */
export interface Contexts {
  /** One day's snapshot. These rules also run for a day's file and for a past date. */
  positions: {
    accounts: AccountSnapshot[];
    options: { account: AccountSnapshot; position: OptionPosition }[];
    holdings: HouseholdHolding[];
    currency: string;
    rateOf: Converter;
    today: Day;
    /** The day on which OCC's list was downloaded. */
    listedOn: Day | null;
    /** False if the config has turned that list off. */
    usesList: boolean;
  };
  household: {
    household: Household;
    /** The accounts that have a snapshot. */
    present: Set<string>;
    logins: NonNullable<Preferences["logins"]>;
    /** The dates after tomorrow that stored data has. */
    futureDays: Day[];
    calendarDay: Day;
  };
  journal: {
    journal: Journal;
    snapshots: AccountSnapshot[];
    today: Day;
    /** The date of the statement before the newest. What was reported after it is news. */
    since: Day | null | undefined;
  };
}

export type Finder<Kind extends keyof Contexts> = (context: Contexts[Kind]) => Finding[];

/** A message, perhaps with the money at stake in the currency of what it is about. Anything falsy is no finding. */
export type Found = string | [message: string, amount: Amount] | false | null | undefined | 0;

function findingOf(found: Found, account: AccountSnapshot, priced: Parameters<typeof inTotals>[2], rateOf: Converter) {
  if (!found) return [];
  const [message, amount = null] = typeof found === "string" ? [found] : found;
  return [
    { message, account_id: account.account_id, amount: inTotals(amount && Math.abs(amount), account, priced, rateOf) },
  ];
}

export const eachOption =
  (check: (position: OptionPosition, account: AccountSnapshot) => Found): Finder<"positions"> =>
  ({ options, rateOf }) =>
    options.flatMap(({ account, position }) =>
      findingOf(check(position, account), account, position, rateOf).map((finding) => ({
        ...finding,
        symbol: position.symbol,
      })),
    );

export const eachBalance =
  (check: (balance: Balance, account: AccountSnapshot) => Found): Finder<"positions"> =>
  ({ accounts, rateOf }) =>
    accounts.flatMap((account) =>
      account.balances.flatMap((row) => findingOf(check(row, account), account, row, rateOf)),
    );

export const eachAccount =
  (check: (account: AccountSnapshot, context: Contexts["positions"]) => Found): Finder<"positions"> =>
  (context) =>
    context.accounts.flatMap((account) =>
      findingOf(
        check(account, context),
        account,
        { currency: account.base_currency, fx_rate_to_base: 1 },
        context.rateOf,
      ),
    );
