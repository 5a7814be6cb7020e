import { compareText, unanimous } from "../model/lists.ts";
import { type Amount, divide } from "../model/money.ts";
import type { Account } from "./schema/account.ts";

export const currencyOfTotals = (accounts: Account[], configured: string | undefined): string =>
  configured ?? unanimous(accounts.flatMap((account) => account.base_currency ?? [])) ?? "USD";

/** By the account's own statement. */
export const rateToBase = (
  { base_currency, broker }: Pick<Account, "base_currency" | "broker">,
  currency: string | null,
): Amount => (currency === null ? null : currency === base_currency ? 1 : (broker.rates[currency] ?? null));

/** From an account's base currency to `currency`: by its own statement, else by the newest of the others that has both. */
export function rateTo(currency: string, account: Account, household: Account[]): Amount {
  const from = account.base_currency;
  if (from === null || from === currency) return from === null ? null : 1;
  const others = household.toSorted((a, b) => compareText(b.as_of, a.as_of));
  for (const witness of [account, ...others]) {
    const rate = divide(rateToBase(witness, from), rateToBase(witness, currency));
    if (rate) return rate;
  }
  return null;
}

export type Converter = (account: Account) => Amount;

export function converter(currency: string, household: Account[]): Converter {
  const rates = new Map(household.map((account) => [account.account_id, rateTo(currency, account, household)]));
  return (account) => rates.get(account.account_id) ?? null;
}
