import * as z from "zod";
import { ASSET_CLASSES } from "../../model/observation.ts";
import { REASONS } from "../codes.ts";
import { amount, flag, keysOf, list, maybeDay, maybeFlag, maybeText, number, text } from "./fields.ts";

const optionSchema = z.object({
  underlying: maybeText("Symbol of the underlying."),
  right: z.enum(["call", "put"]).nullable().describe("Call or put."),
  strike: amount("Strike price."),
  expiry: maybeDay("Last day of the contract."),
  days_to_expiry: amount("Calendar days from `reference_date` to expiry; negative once past."),
  in_the_money: maybeFlag("By the underlying's price in any account of the same date. Null when none holds it."),
  uncovered_contracts: amount("Short calls: contracts with neither shares nor a long call behind them."),
  expired_unsettled: flag("Expired but still listed. Its shares stay committed until it leaves the statement."),
  adjusted: flag("A corporate action changed what the contract delivers."),
  shares_per_contract: amount("Shares that one contract delivers."),
  covered_contracts: amount("Short calls: contracts backed by shares in this account."),
  premium_received: amount("Short options: the premium taken in, after commission."),
  premium_captured: amount("Short options: the fraction of that premium earned so far; negative at a loss."),
  strike_below_cost: maybeFlag("Covered calls: assignment would sell the shares below their average cost."),
  gain_if_assigned: amount("Covered calls: strike less average cost, times the covered shares. The premium is extra."),
  term_days_at_open: amount("Short options: days from opening to expiry, of the lot with the shortest term."),
  holding_period_may_be_affected: maybeFlag(
    "Covered calls in taxable accounts: true if in the money or written for 30 days or less. Never false.",
  ),
  root: maybeText("Root of a US option symbol."),
  underlying_conid: maybeText("IBKR's contract id of the underlying."),
});

export const lotSchema = z.object({
  quantity: number("Signed quantity of the lot."),
  opened_on: maybeDay("Trade date."),
  cost_basis: amount("Total cost of the lot."),
  long_term_on: maybeDay("First day on which a sale is long term in the US, ignoring options. Null in an IRA."),
  held_since: maybeDay("Start of the holding period, which a wash sale moves."),
});

export const positionSchema = z.object({
  symbol: text("IBKR's symbol. US options have the 21-character OCC form."),
  conid: maybeText("IBKR's contract id."),
  description: maybeText("Name of the instrument."),
  asset_class: z.enum(ASSET_CLASSES).describe("Kind of instrument. ETFs are stock."),
  currency: maybeText("Currency of the position's prices and amounts."),
  quantity: number("Shares, contracts or face value; negative when short."),
  multiplier: amount("Units that one contract's price applies to."),
  price: amount("Price of one unit, before the multiplier."),
  market_value: amount("What the position adds to net worth: 0 for a future, the open gain for a CFD."),
  market_value_base: amount("`market_value` in the account's base currency."),
  notional: amount("Size of a future, CFD or currency pair."),
  cost_basis: amount("Total cost; negative when short."),
  unrealized_pnl: amount("Open gain or loss."),
  covered_call_lots: amount("Whole lots held. 0 for short stock and other asset classes."),
  covered_call_lots_available: amount("Lots left after the shares behind calls already written."),
  covered_call_candidate: flag("A lot is available, `options_listed` is not false and the account is current."),
  covered_call_reason: z.enum(keysOf(REASONS)).describe("Why it is or is not a candidate."),
  options_listed: maybeFlag("The stock has standard listed options. Null when not checked, or not a stock."),
  shares_per_contract: amount("Stocks: the shares in one lot."),
  shares_to_next_lot: amount("Long stocks: the shares to buy for one more lot."),
  option: optionSchema.nullable().describe("Terms and decision fields of an option."),
  tax_lots: list(lotSchema, "Open lots, oldest first. Empty unless the query has the Lot option."),
  price_in_percent: flag("The price is a percentage of par, as for bonds."),
  fx_rate_to_base: amount("The rate that IBKR gave with this position."),
  listing_exchange: maybeText("IBKR's name of the listing exchange."),
  broker_asset_class: maybeText("IBKR's own code for the asset class."),
  broker_has_options: maybeFlag("The gateway's own word on whether the stock has options."),
});

export type Position = z.infer<typeof positionSchema>;
export type Option = z.infer<typeof optionSchema>;
