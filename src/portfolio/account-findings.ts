import { money } from "../model/labels.ts";
import { groupBy } from "../model/lists.ts";
import { type Amount, minus, sum, times } from "../model/money.ts";
import { isIra } from "../model/preferences.ts";
import { cashIsHidden } from "./balances.ts";
import { howToEnd } from "./household.ts";
import { isOption, type OptionPosition } from "./option-figures.ts";
import type { Finding } from "./option-findings.ts";
import type { Converter } from "./rates.ts";
import type { Account, Balance } from "./schema/account.ts";

/** Fees and conversions leave small debits that are no one's decision to borrow. */
const LEAST_LOAN = 100;

/** What long puts take off the obligation of short ones with the same underlying and expiry. */
function hedged({ positions }: Account, currency: string): Amount {
  const puts = positions
    .filter(isOption)
    .filter((held) => held.option.right === "put" && held.asset_class === "option" && held.currency === currency);
  const value = (legs: OptionPosition[], side: number) =>
    sum(
      legs.map(({ option, multiplier, quantity }) =>
        times(times(option.strike, multiplier), Math.max(quantity * side, 0)),
      ),
    ) ?? 0;
  const spreads = groupBy(puts, ({ option }) => `${option.underlying}\n${option.expiry}`);
  return sum([...spreads.values()].map((legs) => Math.min(value(legs, 1), value(legs, -1))));
}

export function* cashFindings(account: Account, balance: Balance): Generator<Finding> {
  const { currency, cash, put_obligation, cash_after_puts } = balance;
  if (cash !== null && -cash >= LEAST_LOAN)
    yield ["margin_loan", `It has borrowed ${money(-cash)} ${currency}, on which IBKR charges interest.`, -cash];
  if (!put_obligation || cash_after_puts === null || cash_after_puts >= 0) return;
  const need = (owed: Amount) => `Short puts would take ${money(owed)} ${currency} against ${money(cash)} in cash.`;
  if (isIra(account.tax_type, account.broker.customer_type)) {
    yield ["puts_exceed_cash", `${need(put_obligation)} An IRA cannot borrow; spreads need less.`, -cash_after_puts];
    return;
  }
  const owed = minus(put_obligation, hedged(account, currency));
  const lacking = minus(owed, cash) ?? 0;
  if (owed && lacking > 0) yield ["puts_need_margin", `${need(owed)} The rest would be borrowed.`, lacking];
}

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

export function* accountFindings(account: Account, currency: string, rateOf: Converter): Generator<Finding> {
  const { broker, reconciliation } = account;
  if (account.carried_over)
    yield [
      "account_carried_over",
      `Its data is from ${account.as_of}. It is in the totals, but its lots are not offered. ${howToEnd(account.account_id, account.as_of)}`,
      account.net_liquidation,
    ];
  if (broker.profit_pending)
    yield [
      "profit_pending",
      "IBKR's profit figures were not ready, so its costs and gains are null. A later statement brings them.",
    ];
  if (reconciliation.status === "mismatch") {
    yield [
      "reconciliation_mismatch",
      `IBKR's total differs from positions, cash and accruals by ${reconciliation.difference} ${account.base_currency ?? ""}. A position may be missing or misvalued, or the accrual fields of NAV unticked.`,
      Math.abs(reconciliation.difference ?? 0),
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
