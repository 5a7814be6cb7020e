import { compareText, unanimous } from "../model/lists.ts";
import { type Amount, divide } from "../model/money.ts";
import type { Account } from "./schema/account.ts";

export const currencyOfTotals = (accounts: Account[], configured: string | undefined): string =>
  configured ?? unanimous(accounts.flatMap((account) => account.base_currency ?? [])) ?? "USD";

function statedRate({ base_currency: base, broker }: Account, from: string, to: string): Amount {
  const inBase = (currency: string) => (currency === base ? 1 : (broker.rates[currency] ?? null));
  return divide(inBase(from), inBase(to));
}

/** From an account's base currency to `currency`: by its own statement, else by the newest of the others that has both. */
export function rateTo(currency: string, account: Account, household: Account[]): Amount {
  const from = account.base_currency;
  if (from === null || from === currency) return from === null ? null : 1;
  const others = household.toSorted((a, b) => compareText(b.as_of, a.as_of));
  for (const witness of [account, ...others]) {
    const rate = statedRate(witness, from, currency);
    if (rate) return rate;
  }
  return null;
}

export type Converter = (account: Account) => Amount;

export function converter(currency: string, household: Account[]): Converter {
  const rates = new Map(household.map((account) => [account.account_id, rateTo(currency, account, household)]));
  return (account) => rates.get(account.account_id) ?? null;
}
