import * as z from "zod";
import { amount, amountsBy, day, flag, instant, keyed, list, maybeDay, number, text } from "../../model/fields.ts";
import { accountSchema } from "./account.ts";
import { attentionSchema } from "./attention.ts";
import { candidateSchema } from "./candidate.ts";
import { positionSchema } from "./position.ts";

const account = accountSchema.shape;
const position = positionSchema.shape;
const weight = amount("Fraction of the total `net_liquidation`: 0.25 is a quarter.");

export const groupSchema = z.object({
  net_liquidation: amount("Value in the totals' currency."),
  cash: amount("Cash in the totals' currency."),
  weight,
});

const sliceSchema = z.object({ value: amount("Value in the totals' currency."), weight });

export const totalsSchema = z.object({
  currency: text("Currency of the totals: from the config, else the accounts' common base, else USD."),
  net_liquidation: amount("Value of all accounts."),
  cash: amount("Cash of all accounts, converted."),
  cash_by_currency: amountsBy("Cash in each currency, not converted."),
  covered_call_lots_available: number("Sum over the candidates."),
  holdings_with_unknown_lots: number("Count of stocks whose available lots are null."),
  carried_over_accounts: list(z.string(), "Accounts that are counted with older data."),
  by_tax_type: keyed(groupSchema, "By tax type."),
  by_account: keyed(groupSchema, "By account id."),
  by_currency: keyed(sliceSchema, "Positions and cash by the currency that they are in."),
  by_asset_class: keyed(sliceSchema, "By asset class, with `cash`. Accruals are in none."),
});

export const holdingSchema = z.object({
  symbol: position.symbol,
  asset_class: position.asset_class,
  currency: position.currency,
  quantity: number("Net quantity across accounts."),
  value: amount("Value in the totals' currency."),
  weight,
  account_ids: list(z.string(), "The accounts that hold it."),
});

export const snapshotSchema = z.object({
  source: account.source,
  origin: account.origin,
  as_of: day("Date of the newest account's data."),
  generated_at: instant("When this file was written."),
  reference_date: day("The date from which days are counted."),
  stale_after: instant("After this moment the data is out of date. Compare it with now before acting."),
  complete: flag("Every account of the household is here, with current data."),
  attention: list(attentionSchema, "What needs a look, worst first. Empty on an ordinary day."),
  totals: totalsSchema.describe("Across all accounts in this file."),
  covered_call_candidates: list(candidateSchema, "Where a covered call can be written, most lots first."),
  cannot_know: list(z.string(), "What this data does not show. Do not infer it."),
  option_directory_date: maybeDay("When the list of optionable stocks was downloaded."),
  accounts: list(accountSchema, "By account id.").min(1),
  holdings: list(holdingSchema, "Each instrument across accounts, largest first."),
});

export type Snapshot = z.infer<typeof snapshotSchema>;
export type { Attention } from "./attention.ts";
export type { Candidate } from "./candidate.ts";
export type Totals = z.infer<typeof totalsSchema>;
export type HouseholdHolding = z.infer<typeof holdingSchema>;
