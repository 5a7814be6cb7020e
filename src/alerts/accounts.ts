import { howToEnd } from "../household/membership.ts";
import { daysBetween } from "../model/dates.ts";
import { symbolKey } from "../model/instrument.ts";
import { counted, money } from "../model/labels.ts";
import { once } from "../model/lists.ts";
import { cashIsHidden } from "../positions/balances.ts";
import { listingOf } from "../positions/listing.ts";
import type { Converter } from "../positions/rates.ts";
import type { AccountSnapshot } from "../positions/schema/account.ts";
import type { Position } from "../positions/schema/position.ts";
import { isFund } from "../positions/shares.ts";
import type { Finder } from "./context.ts";
import { eachAccount } from "./context.ts";

const CONCENTRATED = { weight: 0.4, value: 25_000 };
const LIST_GOOD_FOR_DAYS = 30;

function whyNoTotal(account: AccountSnapshot, currency: string, rateOf: Converter): string | undefined {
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

export const unknownTotal = eachAccount((account, { currency, rateOf }) => {
  const cause = whyNoTotal(account, currency, rateOf);
  return cause && `Some totals that include this account are null. ${cause}`;
});

export const carriedOver = eachAccount(({ carried_over, account_id, as_of, net_liquidation }) => {
  const message = `Its data is from ${as_of}. It is in the totals, but its lots are not offered. ${howToEnd(account_id, as_of)}`;
  return carried_over && [message, net_liquidation];
});

export const profitPending = eachAccount(
  ({ broker }) =>
    broker.profit_pending &&
    "IBKR's profit figures were not ready, so its costs and gains are null. A later statement brings them.",
);

export const valueMismatch = eachAccount(({ reconciliation: { status, difference }, base_currency }) => {
  const message = `IBKR's total differs from positions, cash and accruals by ${difference} ${base_currency ?? ""}. A position may be missing or misvalued, or the accrual fields of NAV unticked.`;
  return status === "mismatch" && [message, difference];
});

export const unknownAssetClass = eachAccount(({ positions }) => {
  const count = positions.filter((position) => position.asset_class === "unknown").length;
  return (
    count > 0 &&
    `${counted(count, "position has", "positions have")} a missing or new asset class. Check that Asset Class is ticked.`
  );
});

export const severalModels = eachAccount(
  ({ broker }) =>
    broker.several_models && "Positions of several models were added up. Check them against IBKR's own view.",
);

export const missingSection = eachAccount(({ broker }) => {
  const sections = broker.query_lacks.filter(({ fields }) => fields.length === 0).map(({ section }) => section);
  return sections.length > 0 && `The Flex query lacks: ${sections.join(", ")}.`;
});

export const concentration: Finder<"positions"> = ({ accounts, holdings, currency }) => {
  const large = holdings.filter(
    ({ asset_class, weight, value }) =>
      asset_class === "stock" && (weight ?? 0) > CONCENTRATED.weight && (value ?? 0) > CONCENTRATED.value,
  );
  const funds = once(() => new Set(accounts.flatMap(({ positions }) => positions.filter(isFund).map(symbolKey))));
  return large
    .filter((holding) => !funds().has(symbolKey(holding)))
    .map(({ symbol, value, weight, account_ids: ids }) => ({
      message: `This one stock is ${Math.round((weight ?? 0) * 100)}% of the household's value, at ${money(value)} ${currency}.`,
      account_id: ids.length === 1 ? ids[0] : null,
      symbol,
      amount: value,
    }));
};

export const optionsUnchecked: Finder<"positions"> = ({ accounts, usesList, listedOn, today }) => {
  if (!usesList) return [];
  // Foreign listings are never in the US list, so saying so every day would be noise.
  const isUnchecked = (position: Position) =>
    position.covered_call_reason === "available_unverified" && listingOf(position) === "us";
  if (accounts.some(({ positions }) => positions.some(isUnchecked)))
    return [{ message: "OCC's list is not available, so some covered-call candidates may have no options." }];
  const isOld = listedOn && daysBetween(listedOn, today) > LIST_GOOD_FOR_DAYS;
  return isOld
    ? [{ message: `OCC's list was last downloaded on ${listedOn}, so options_listed may be out of date.` }]
    : [];
};
