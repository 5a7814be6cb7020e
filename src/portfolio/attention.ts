import { symbolKey } from "../model/instrument.ts";
import { money } from "../model/labels.ts";
import { compareText } from "../model/lists.ts";
import { type Amount, convert } from "../model/money.ts";
import { accountFindings, cashFindings } from "./account-findings.ts";
import { ATTENTION, type AttentionCode, SEVERITIES } from "./codes.ts";
import { listingOf } from "./listing.ts";
import { isOption } from "./option-figures.ts";
import { type Finding, optionFindings } from "./option-findings.ts";
import { type Converter, positionRate, rateToBase } from "./rates.ts";
import type { Account } from "./schema/account.ts";
import type { Attention } from "./schema/attention.ts";
import type { Position } from "./schema/position.ts";
import type { HouseholdHolding } from "./schema/snapshot.ts";
import { isFund } from "./shares.ts";

export { OPTION_CODES } from "./option-findings.ts";

const CONCENTRATED = { weight: 0.4, value: 25_000 };
const RANKS = new Map(Object.keys(ATTENTION).map((code, rank) => [code, rank]));

export function notice(
  code: AttentionCode,
  message: string,
  accountId: string | null = null,
  symbol: string | null = null,
): Attention {
  return { severity: ATTENTION[code][0], code, account_id: accountId, alias: null, symbol, amount: null, message };
}

export function withAliases(entries: Attention[], accounts: Pick<Account, "account_id" | "alias">[]): Attention[] {
  const aliases = new Map<string | null, string | null>(accounts.map(({ account_id, alias }) => [account_id, alias]));
  return entries.map((entry) => ({ ...entry, alias: aliases.get(entry.account_id) ?? entry.alias }));
}

export const worstFirst = (entries: Attention[]): Attention[] =>
  entries.toSorted(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      (b.amount ?? -1) - (a.amount ?? -1) ||
      (RANKS.get(a.code) ?? 0) - (RANKS.get(b.code) ?? 0) ||
      compareText(a.account_id, b.account_id),
  );

/** `toBase` is the rate of the findings' amounts to the account's base currency. */
function entriesOf(findings: Iterable<Finding>, account: Account, toBase: Amount, rateOf: Converter, symbol?: string) {
  return [...findings].map(
    ([code, message, amount = null]): Attention => ({
      ...notice(code, message, account.account_id, symbol),
      alias: account.alias,
      amount: convert(convert(amount && Math.abs(amount), toBase), rateOf(account)),
    }),
  );
}

export const optionAttention = (accounts: Account[], rateOf: Converter): Attention[] =>
  accounts.flatMap((account) =>
    account.positions.filter(isOption).flatMap((position) => {
      const toBase = positionRate(account, position);
      return entriesOf(optionFindings(position), account, toBase, rateOf, position.symbol);
    }),
  );

function concentration(accounts: Account[], holdings: HouseholdHolding[], currency: string): Attention[] {
  const large = holdings.filter(
    ({ asset_class, weight, value }) =>
      asset_class === "stock" && (weight ?? 0) > CONCENTRATED.weight && (value ?? 0) > CONCENTRATED.value,
  );
  if (large.length === 0) return [];
  const funds = new Set(accounts.flatMap(({ positions }) => positions.filter(isFund).map(symbolKey)));
  const entries = large
    .filter((holding) => !funds.has(symbolKey(holding)))
    .map(({ symbol, value, weight, account_ids: ids }) => {
      const message = `This one stock is ${Math.round((weight ?? 0) * 100)}% of the household's value, at ${money(value)} ${currency}.`;
      return { ...notice("concentration", message, ids.length === 1 ? ids[0] : null, symbol), amount: value };
    });
  return withAliases(entries, accounts);
}

export function attentionOf(
  accounts: Account[],
  holdings: HouseholdHolding[],
  currency: string,
  rateOf: Converter,
): Attention[] {
  const entries = accounts.flatMap((account) => [
    ...entriesOf(accountFindings(account, currency, rateOf), account, 1, rateOf),
    ...account.balances.flatMap((balance) =>
      entriesOf(cashFindings(account, balance), account, rateToBase(account, balance.currency), rateOf),
    ),
  ]);
  // Foreign listings are never in the US list, so saying so every day would be noise.
  const isUnchecked = (position: Position) =>
    position.covered_call_reason === "available_unverified" && listingOf(position) === "us";
  if (accounts.some(({ positions }) => positions.some(isUnchecked))) {
    entries.push(
      notice("options_unchecked", "OCC's list is not available, so some covered-call candidates may have no options."),
    );
  }
  return worstFirst([...optionAttention(accounts, rateOf), ...concentration(accounts, holdings, currency), ...entries]);
}
