import { compareText, unanimous } from "../model/lists.ts";
import { type Amount, divide } from "../model/money.ts";
import type { Account } from "./schema/account.ts";

export const currencyOfTotals = (accounts: Pick<Account, "base_currency">[], configured: string | undefined): string =>
  configured ?? unanimous(accounts.flatMap((account) => account.base_currency ?? [])) ?? "USD";

/** By the account's own statement. */
export const rateToBase = (
  { base_currency, broker }: Pick<Account, "base_currency" | "broker">,
  currency: string | null,
): Amount => (currency === null ? null : currency === base_currency ? 1 : (broker.rates[currency] ?? null));

/** From an account's base currency to another: by its own statement, else by the newest of the others that has both. */
export function rateFinder(household: Account[]): (currency: string, account: Account) => Amount {
  const witnesses = household.toSorted((a, b) => compareText(b.as_of, a.as_of));
  const borrowed = new Map<string, Amount>();
  return (currency, account) => {
    const from = account.base_currency;
    if (from === null || from === currency) return from === null ? null : 1;
    const by = (witness: Account | undefined) =>
      (witness && divide(rateToBase(witness, from), rateToBase(witness, currency))) || null;
    const own = by(account);
    const pair = `${from} ${currency}`;
    if (!own && !borrowed.has(pair)) borrowed.set(pair, by(witnesses.find(by)));
    return own ?? borrowed.get(pair) ?? null;
  };
}

export type Converter = (account: Account) => Amount;

export function converter(currency: string, household: Account[]): Converter {
  const rateTo = rateFinder(household);
  const rates = new Map(household.map((account) => [account.account_id, rateTo(currency, account)]));
  return (account) => rates.get(account.account_id) ?? null;
}

/** IBKR's rate on the position itself comes first. */
export const positionRate = (account: Account, { fx_rate_to_base, currency }: Account["positions"][number]): Amount =>
  fx_rate_to_base ?? rateToBase(account, currency);
