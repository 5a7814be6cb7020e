import type { Scope } from "../../journal/account.ts";
import { whyNoSum } from "../../journal/coverage.ts";
import type { CashLeg, Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { whyUnconverted } from "../../journal/journal.ts";
import { groupBy } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { toCents, totalOf } from "../../model/micros.ts";
import type { Unknown } from "../../model/unknown.ts";
import { explained } from "../../model/unknown.ts";
import { inDollars, USD } from "../dollars.ts";
import { isBill } from "../gains/bills.ts";
import { piecesOf, whyUnknown } from "../gains/realized.ts";
import type { InterestKind } from "../income/interest.ts";
import { interestKindOf, isTreasury } from "../income/interest.ts";
import { issuerOf } from "../income/issuers.ts";
import type { TaxIncome } from "./schema.ts";

type Field = Exclude<keyof TaxIncome, "reason" | "reason_code">;

const INTEREST: Record<InterestKind, Field> = {
  received: "interest",
  treasury: "treasury_interest",
  margin: "margin_interest",
  accrued: "accrued_interest_paid",
};

/** The short seller pays the dividend. That is an expense, and no less income. A reversal has the day of its original. */
export function paidInLieu(entries: Entry[]): Set<Entry> {
  const payments = groupBy(
    entries.filter(({ payment }) => payment?.type === "payment_in_lieu"),
    ({ account, security, date }) => `${account.account_id} ${security?.symbol} ${date}`,
  );
  return new Set([...payments.values()].filter((same) => (totalOf(same, (one) => one.netCash) ?? 0) < 0).flat());
}

function fieldOf(entry: Entry): Field | undefined {
  const { type, description } = entry.payment ?? {};
  if (type === "dividend") return "dividends";
  if (type === "payment_in_lieu") return "payments_in_lieu";
  if (type === "return_of_capital") return type;
  if (type === "withholding") return /\bUS TAX\b/i.test(description ?? "") ? "us_tax_withheld" : "foreign_tax";
  if (type !== "interest") return undefined;
  const field = INTEREST[interestKindOf(entry)];
  return field === "interest" && entry.instrument && issuerOf(entry) === "muni" ? "municipal_interest" : field;
}

/** `entries` are those of the scope's accounts that belong to its year, whenever IBKR reported them. */
export function taxIncomeOf(journal: Journal, scope: Scope, entries: Entry[], leftOut?: Unknown): TaxIncome {
  const items: { field: Field; amount: Micros; unknown?: Unknown }[] = [];
  function add(entry: Entry, field: Field, stated: Micros, why?: Unknown): void {
    const amount = inDollars(journal, stated, entry);
    const leg: CashLeg = { category: "other", currency: entry.currency, amount: stated };
    items.push({ field, amount, unknown: amount === null ? (why ?? whyUnconverted(entry, leg, USD)) : undefined });
  }
  const expenses = paidInLieu(entries);
  for (const entry of entries) {
    const field = fieldOf(entry);
    if (field && !expenses.has(entry)) add(entry, field, entry.netCash);
    for (const piece of isBill(entry) ? piecesOf(journal, entry) : [])
      add(
        entry,
        isTreasury(entry) ? "treasury_interest" : "interest",
        piece.discount ?? null,
        whyUnknown(entry, piece, USD),
      );
  }
  const lack = scope.accounts.length > 0 ? whyNoSum("cash", scope) : leftOut;
  const byField = groupBy(items, ({ field }) => field);
  const total = (field: Field) => (lack ? null : toCents(totalOf(byField.get(field) ?? [], ({ amount }) => amount)));
  return {
    dividends: total("dividends"),
    payments_in_lieu: total("payments_in_lieu"),
    return_of_capital: total("return_of_capital"),
    foreign_tax: total("foreign_tax"),
    us_tax_withheld: total("us_tax_withheld"),
    interest: total("interest"),
    treasury_interest: total("treasury_interest"),
    municipal_interest: total("municipal_interest"),
    accrued_interest_paid: total("accrued_interest_paid"),
    margin_interest: total("margin_interest"),
    ...explained(lack, items.find(({ unknown }) => unknown)?.unknown),
  };
}
