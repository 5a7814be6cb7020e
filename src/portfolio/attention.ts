import { compareText } from "../model/lists.ts";
import { cashIsHidden } from "./balances.ts";
import { ATTENTION, type AttentionCode } from "./codes.ts";
import { listingOf } from "./listing.ts";
import type { Converter } from "./rates.ts";
import type { Account } from "./schema/account.ts";
import type { Position } from "./schema/position.ts";
import type { Attention } from "./schema/snapshot.ts";

const LAST_WEEK = 7;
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
    (a, b) => (RANKS.get(a.code) ?? 0) - (RANKS.get(b.code) ?? 0) || compareText(a.account_id, b.account_id),
  );

/** These depend on the day, so a reader drops the stored ones and works them out again. */
export const OPTION_CODES = new Set<AttentionCode>([
  "uncovered_short_call",
  "coverage_unknown",
  "short_option_in_the_money",
  "short_option_expiring",
  "moneyness_unknown",
  "expired_unsettled",
]);

function* optionFindings({ option, quantity, asset_class }: Position): Generator<[AttentionCode, string]> {
  if (!option) return;
  if (option.expired_unsettled) {
    yield ["expired_unsettled", `Expired on ${option.expiry} but still listed. An assignment or exercise may follow.`];
    return;
  }
  const lastWeek = option.days_to_expiry !== null && option.days_to_expiry <= LAST_WEEK;
  if (lastWeek && option.in_the_money === null) {
    yield [
      "moneyness_unknown",
      `Expires on ${option.expiry}, and this data does not show whether it is in the money. Get a quote.`,
    ];
  }
  if (quantity > 0) return;
  if (option.uncovered_contracts) {
    yield [
      "uncovered_short_call",
      `${option.uncovered_contracts} of ${-quantity} short calls have no shares or long call behind them in this account.`,
    ];
  }
  if (option.uncovered_contracts === null && option.right !== "put" && asset_class !== "future_option") {
    const cause = option.adjusted
      ? `This call is adjusted. If it delivers one stock only, put the number of shares in shares_per_contract, under "${option.root ?? option.underlying}".`
      : "The terms of this or another short option are not known. Run doctor to see which fields the query lacks.";
    yield ["coverage_unknown", `Cannot tell what covers it. ${cause}`];
  }
  if (option.in_the_money)
    yield [
      "short_option_in_the_money",
      `Short ${option.right} is in the money and may be assigned. It expires on ${option.expiry}.`,
    ];
  if (lastWeek) yield ["short_option_expiring", `Short ${option.right ?? "option"} expires on ${option.expiry}.`];
}

export const optionAttention = (accounts: Account[]): Attention[] =>
  accounts.flatMap(({ account_id, positions }) =>
    positions
      .filter((position) => position.option)
      .flatMap((position) =>
        [...optionFindings(position)].map(([code, message]) => notice(code, message, account_id, position.symbol)),
      ),
  );

function unknownTotal(account: Account, currency: string, rateOf: Converter): string | undefined {
  if (account.base_currency === null)
    return `Its base currency is not stated. Tick Currency in Account Information, or set accounts.${account.account_id}.base_currency.`;
  if (account.cash === null && account.broker.balances.length === 0)
    return "Its cash is not stated. Tick Cash Report and Ending Cash.";
  const gaps = Object.entries(account.value_by_currency).flatMap(([name, value]) => (value === null ? name : []));
  if (gaps.length > 0)
    return `It lacks a value or an exchange rate for ${gaps.slice(0, 5).join(", ")}. Set Include Currency Rates to Yes, and run doctor.`;
  if (rateOf(account) === null)
    return `No rate from ${account.base_currency} to ${currency}. Set Include Currency Rates to Yes.`;
  if (account.net_liquidation === null) return "Its value is not stated. Tick Net Asset Value (NAV) in Base.";
  return cashIsHidden(account)
    ? "Its cash is not broken out by currency. Tick Currency Breakout in Cash Report."
    : undefined;
}

function* accountFindings(account: Account, currency: string, rateOf: Converter): Generator<[AttentionCode, string]> {
  const { broker, reconciliation } = account;
  const isIra =
    account.tax_type.endsWith("_ira") || (account.tax_type === "other" && /\bira\b/i.test(broker.customer_type ?? ""));
  for (const balance of isIra ? account.balances : []) {
    if (!balance.put_obligation || (balance.cash_after_puts ?? 0) >= 0) continue;
    yield [
      "puts_exceed_cash",
      `Short puts would take ${balance.put_obligation} ${balance.currency} against ${balance.cash} in cash. An IRA cannot borrow; spreads need less.`,
    ];
  }
  if (account.carried_over)
    yield [
      "account_carried_over",
      `Its data is from ${account.as_of}. It is in the totals, but its lots are not offered.`,
    ];
  if (reconciliation.status === "mismatch") {
    yield [
      "reconciliation_mismatch",
      `IBKR's total differs from positions, cash and accruals by ${reconciliation.difference} ${account.base_currency ?? ""}. A position may be missing or misvalued, or the accrual fields of NAV unticked.`,
    ];
  }
  const gap = unknownTotal(account, currency, rateOf);
  if (gap) yield ["total_unknown", `Some totals that include this account are null. ${gap}`];
  const unclassed = account.positions.filter((position) => position.asset_class === "unknown").length;
  if (unclassed > 0)
    yield [
      "unknown_asset_class",
      `${unclassed} positions have a missing or new asset class. Check that Asset Class is ticked.`,
    ];
  if (broker.several_models)
    yield ["several_models", "Positions of several models were added up. Check them against IBKR's own view."];
  const sections = broker.query_lacks.filter(({ fields }) => fields.length === 0).map(({ section }) => section);
  if (sections.length > 0) yield ["section_missing", `The Flex query lacks: ${sections.join(", ")}.`];
}

export function attentionOf(accounts: Account[], currency: string, rateOf: Converter): Attention[] {
  const entries = accounts.flatMap((account) =>
    [...accountFindings(account, currency, rateOf)].map(([code, message]) => notice(code, message, account.account_id)),
  );
  // Foreign listings are never in the US list, so saying so every day would be noise.
  const isUnchecked = (position: Position) =>
    position.covered_call_reason === "available_unverified" && listingOf(position) === "us";
  if (accounts.some(({ positions }) => positions.some(isUnchecked))) {
    entries.push(
      notice(
        "options_unchecked",
        "OCC's list is not available, so candidates marked available_unverified may have no options.",
      ),
    );
  }
  return worstFirst([...optionAttention(accounts), ...entries]);
}
