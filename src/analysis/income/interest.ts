import type { Entry } from "../../journal/entry.ts";
import { isBill } from "../gains/bills.ts";
import { issuerOf } from "./issuers.ts";

/** `accrued` is what the buyer of a bond pays its seller for the coupon that has accrued. */
export type InterestKind = "received" | "treasury" | "margin" | "accrued";

export const hasTickerT = ({ instrument }: Entry): boolean => /^T \d/.test(instrument?.symbol ?? "");

/** The ticker T is also AT&T's, so a bond counts only by its name, its CUSIP or its issuer. */
export function isTreasury(entry: Entry): boolean {
  const { instrument, payment, currency } = entry;
  if (!instrument || currency !== "USD") return false;
  const names = `${instrument.symbol} ${instrument.description} ${payment?.description}`;
  if (instrument.asset_class !== "bond") return isBill(entry);
  return /treasury|\b(US)?912[78]\w{5}/i.test(names) || (hasTickerT(entry) && issuerOf(entry) === "govt");
}

/** It goes by IBKR's type and not by the sign, so that a refund nets against what it refunds. */
export function interestKindOf(entry: Entry): InterestKind {
  const type = entry.payment?.broker_type ?? "";
  if (/^broker interest paid/i.test(type)) return "margin";
  if (/^bond interest paid/i.test(type)) return "accrued";
  if (/^broker interest$/i.test(type) && (entry.netCash ?? 0) < 0) return "margin";
  return isTreasury(entry) ? "treasury" : "received";
}
