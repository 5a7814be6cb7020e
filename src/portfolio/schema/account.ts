import * as z from "zod";
import { ORIGINS, SOURCES, TAX_TYPES } from "../../model/observation.ts";
import { amount, amountsBy, day, flag, instant, keyed, list, maybeText, number, text } from "./fields.ts";
import { positionSchema } from "./position.ts";

const cashFields = {
  currency: text("Currency of this row."),
  cash: amount("Cash by trade date; negative when borrowed."),
  settled_cash: amount("Cash by settlement date."),
};

export const balanceSchema = z.object({
  ...cashFields,
  put_obligation: amount("Cash that assignment of all short puts would take. Spreads need less."),
  cash_after_puts: amount("`cash` less `put_obligation`. This is not buying power."),
  all_currencies: flag("The query has no currency breakout, so this row is all cash, converted."),
});

const brokerSchema = z.object({
  base_currency: maybeText("Base currency, stated or derived from the rates."),
  customer_type: maybeText("Legal form, in IBKR's words."),
  net_liquidation: amount("IBKR's own total."),
  cash: amount("All cash in the base currency."),
  settled_cash: amount("All settled cash in the base currency."),
  accruals: amount("Accrued interest and dividends, and net collateral for lent stock."),
  buying_power: amount("Buying power."),
  balances: list(z.object(cashFields), "Cash in each currency."),
  rates: keyed(z.number(), "Units of the base currency for one unit of each currency."),
  several_models: flag("The positions belong to more than one model portfolio."),
  query_lacks: list(
    z.object({
      section: text("Name of the section in the portal."),
      fields: list(z.string(), "Unticked fields. Empty when the whole section is unticked."),
    }),
    "What the Flex query does not deliver.",
  ),
});

export const accountSchema = z.object({
  account_id: text("IBKR's account id."),
  alias: maybeText("The name given in the config."),
  tax_type: z.enum(TAX_TYPES).describe("From the config, else from IBKR's customer type."),
  tax_type_source: z.enum(["config", "broker"]).describe("Where `tax_type` comes from."),
  base_currency: maybeText("Currency of the account's totals."),
  source: z
    .enum(SOURCES)
    .describe("`flex_backup` is the end-of-day statement, the normal source; `cpapi_live` is the gateway."),
  origin: z.enum(ORIGINS).describe("How the data arrived."),
  as_of: day("Date of the data."),
  fetched_at: instant("When the data was fetched or imported."),
  carried_over: flag("The data is older than both the snapshot and the expected date."),
  raw_files: list(z.string().regex(/^raw\/[\w.-]+\.gz$/), "IBKR's replies in the data folder."),
  net_liquidation: amount("Value of the account in its base currency."),
  net_liquidation_source: z.enum(["broker", "computed"]).describe("IBKR's own total, or positions plus cash."),
  cash: amount("All cash in the base currency."),
  buying_power: amount("Buying power in the base currency. Live data only."),
  unrealized_pnl: amount("Open gain or loss of all positions but futures, in the base currency."),
  covered_call_lots_available: number("Sum over the account's candidates."),
  holdings_with_unknown_lots: number("Count of stocks whose available lots are null."),
  reconciliation: z
    .object({
      status: z
        .enum(["ok", "mismatch", "not_checked"])
        .describe("`not_checked` when a part or IBKR's total is unknown."),
      difference: amount("IBKR's total less positions, cash and accruals."),
    })
    .describe("Positions, cash and accruals against IBKR's own total."),
  value_by_asset_class: amountsBy("Value of each asset class, and of `cash`, in the base currency."),
  value_by_currency: amountsBy("Value of the positions and cash in each currency, in the base currency."),
  balances: list(balanceSchema, "Cash and short puts in each currency."),
  broker: brokerSchema.describe("IBKR's own figures, unrounded and before any config."),
  positions: list(positionSchema, "One for each instrument, by symbol."),
});

export type Account = z.infer<typeof accountSchema>;
export type Balance = z.infer<typeof balanceSchema>;
