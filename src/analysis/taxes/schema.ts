import * as z from "zod";
import { amount, day, flag, keysOf, list, maybeDay, maybeText, text } from "../../model/fields.ts";
import { reasonFields } from "../../model/unknown.ts";
import { accountFields, knownPartSchema } from "../breakdown.ts";

/** What lies between the broker's figures and the return's. */
export const ADJUSTMENTS = {
  wash_sale: "Losses washed, beyond IBKR's own (W)",
  carried_loss: "Washed losses carried into a cost (B)",
  holding_period: "Gains moved to another term (T)",
  currency: "Cost and proceeds at their own days' rates",
  short_sale_year: "Losses on short sales, by the year of delivery",
  section_1256_mark: "Section 1256 contracts marked to market",
  rounding: "Rounding each row to the cent",
};

const termsSchema = z.object({
  short_term: amount("Null without closed lots."),
  long_term: amount("Null without closed lots."),
  term_unknown: amount("The part whose term is not known."),
  total: amount("The three together."),
});

const adjustmentSchema = z.object({
  code: z.enum(keysOf(ADJUSTMENTS)).describe("Its cause."),
  text: text("The same in words."),
  ...termsSchema.shape,
});

const formRowSchema = z.object({
  account_id: accountFields.account_id,
  description: text("Column (a): the quantity, and what was sold."),
  acquired_on: maybeDay("(b) The start of the holding period; for a short position, the day it was closed."),
  sold_on: day("(c) Trade date, or the day of delivery for a loss on a short sale that crosses the year's end."),
  proceeds: amount("(d) After commissions. For a written option, its net result."),
  cost_basis: amount("(e) The broker's. It is 0 for a written option."),
  code: text("(f) Any of B, T and W, or empty."),
  adjustment: amount("(g) A washed loss, less a loss that was carried into the cost."),
  gain: amount("(h) `proceeds` - `cost_basis` + `adjustment`."),
  term: z.enum(["short", "long"]).nullable().describe("Part I or Part II."),
});

const section1256Schema = z.object({
  realized: amount("On contracts closed in the year, from their original cost."),
  open_at_start: amount("The gain on those open at the end of the year before, which was taxed then."),
  open_at_end: amount("The gain on those open at the year's end, or at the newest statement before it."),
  marked: amount("`open_at_end` - `open_at_start`."),
  total: amount("`realized` + `marked`, for Form 6781. Schedule D has 40% of it short term and 60% long."),
  ...reasonFields,
});

const taxIncomeSchema = z.object({
  dividends: amount(
    "Gross, without payments in lieu. What a US fund or REIT pays in January for the quarter before is in the old year. Form 1099-DIV.",
  ),
  payments_in_lieu: amount("Received in place of dividends on lent shares. Form 1099-MISC."),
  return_of_capital: amount("As far as IBKR has marked it."),
  foreign_tax: amount("Withheld, less refunds; negative."),
  us_tax_withheld: amount("Withholding that IBKR describes as US tax; negative."),
  interest: amount("Received, without `treasury_interest` and `municipal_interest`. Form 1099-INT."),
  treasury_interest: amount("Coupons of US Treasury bonds, and the discount on bills."),
  municipal_interest: amount("Coupons of municipal bonds. Most are exempt from federal tax."),
  accrued_interest_paid: amount("Paid to the sellers of bonds; negative."),
  margin_interest: amount("Paid on borrowed money; negative."),
  ...reasonFields,
});

const iraSchema = z.object({
  ...accountFields,
  contributions: amount("Cash that came from outside, or from an account that is no IRA."),
  conversions: amount("Positive into the Roth IRA, and negative out of the other."),
  distributions: amount("What left for outside, or for an account that is no IRA; positive."),
  ...reasonFields,
});

const reviewSchema = z.object({
  code: text("The kind of question, such as `possible_wash_sale`."),
  symbol: maybeText("The security, if it is about one."),
  amount: amount("What is at stake."),
  text: text("The question, in a sentence."),
});

export const taxesSchema = z.object({
  applies: flag("US rules seem to apply to the household. If not, every figure is null."),
  final: flag("Every figure is known, and the ledger covers the year and the 30 days after it in every account."),
  final_reason: maybeText("Why it is not final, or does not apply."),
  broker: termsSchema.extend(reasonFields).nullable().describe("The taxable accounts' gains, as `gains` has them."),
  adjustments: list(adjustmentSchema, "Those that are not 0. With `broker` they add up to `schedule_d`.").nullable(),
  schedule_d: termsSchema
    .extend(reasonFields)
    .nullable()
    .describe("The return's figures: Form 8949 and Section 1256, before any loss carried over from earlier years."),
  known_part: knownPartSchema,
  form_8949: list(formRowSchema, "One row for each lot: short term first, and then by date.").nullable(),
  section_1256: section1256Schema.nullable().describe("Futures, their options and options on broad indexes."),
  income: taxIncomeSchema.nullable().describe("Of taxable accounts, by pay date. No figure is part of another."),
  iras: list(iraSchema, "Inferred from deposits and transfers. Forms 5498 and 1099-R decide.").nullable(),
  review: list(reviewSchema, "Matters of judgement. None is applied unless its text says so.").nullable(),
});

export type Taxes = z.infer<typeof taxesSchema>;
export type Terms = z.infer<typeof termsSchema>;
export type Adjustment = z.infer<typeof adjustmentSchema>;
export type FormRow = z.infer<typeof formRowSchema>;
export type TaxIncome = z.infer<typeof taxIncomeSchema>;
export type IraYear = z.infer<typeof iraSchema>;
export type ReviewItem = z.infer<typeof reviewSchema>;
