import * as z from "zod";
import { amount, day, flag, list, maybeDay, maybeFlag, maybeText, number, text } from "./fields.ts";
import { instrumentSchema } from "./instrument.ts";
import { lackSchema } from "./observation.ts";
import { gapsIn, joined, type Period } from "./period.ts";
import { LOT_METHODS } from "./preferences.ts";
import { ACTION_KINDS, PAYMENT_TYPES } from "./row-types.ts";

/* What happened in an account, as a statement tells it. Amounts are in the row's currency, and cash received is positive. */

export const SECTIONS = [
  "trades",
  "cash",
  "option_events",
  "corporate_actions",
  "transfers",
  "values",
  "dividends_due",
] as const;

/** The name of each section in IBKR's portal. */
export const SECTION_LABELS: Record<Section, string> = {
  trades: "Trades",
  cash: "Cash Transactions",
  option_events: "Option Exercises, Assignments and Expirations",
  corporate_actions: "Corporate Actions",
  transfers: "Transfers",
  values: "Net Asset Value (NAV) in Base",
  dividends_due: "Open Dividend Accruals",
};

/** The sections whose rows are things that happened. */
export const EVENT_SECTIONS: Section[] = ["trades", "cash", "option_events", "corporate_actions", "transfers"];

export const hasEvents = ({ sections }: Statement): boolean => sections.some((name) => EVENT_SECTIONS.includes(name));

/** The days for which a statement has every row of a section: all of its own, less those of a malformed row. */
export function daysWith({ from, to, sections, unreadable }: Statement, section: Section): Period[] {
  if (!sections.includes(section)) return [];
  const faults = unreadable.filter((fault) => fault.section === section);
  if (faults.length === 0) return [{ from, to }];
  return gapsIn(joined(faults.map(({ date }) => ({ from: date ?? from, to: date ?? to }))), { from, to });
}

const row = z.object({
  account_id: text("IBKR's account id."),
  id: maybeText("IBKR's transaction id, which is the same in every download."),
  reported_on: day("The day whose statement has the row, and on which it moves the account's value."),
  date: day("The trading day, or the day that a payment belongs to. A correction keeps that of its original."),
  currency: maybeText("Currency of the amounts."),
  rate: amount("Units of the account's base currency for one unit of `currency`, on that day."),
});

export const closedLotSchema = z.object({
  quantity: number("Signed as it was held: negative for a short position."),
  opened_on: maybeDay("Trade date of the opening."),
  held_since: maybeDay("Start of the holding period, which a wash sale moves."),
  opening_id: maybeText("Transaction id of the trade that opened it."),
  cost_basis: amount("IBKR's cost, which may hold an assigned put's premium or a washed loss. Negative when short."),
  realized_pnl: amount("IBKR's gain on the lot, before a loss is disallowed."),
  term: z.enum(["short", "long"]).nullable().describe("As IBKR marks it."),
});

const washSchema = z.object({
  quantity: amount("Shares or contracts."),
  realized_pnl: amount("What IBKR adds to the trade's gain: positive where it disallows a loss."),
  realized_on: maybeDay("When the loss was realized."),
  reopened_on: maybeDay("When the replacement was bought."),
});

/** One fill. A currency conversion is a trade of a `forex` instrument such as EUR.USD: `quantity` is EUR, `proceeds` USD. */
const tradeSchema = row.extend({
  time: maybeText("`YYYY-MM-DDTHH:MM:SS` on the statement's clock. It only orders fills."),
  instrument: instrumentSchema,
  kind: z.enum(["trade", "assignment", "exercise", "expiry"]).describe("Both legs of an assignment have that kind."),
  effect: z.enum(["open", "close", "both"]).nullable().describe("`both` closes a position and opens the opposite."),
  quantity: number("Negative for a sale."),
  price: amount("Of one unit, before the multiplier."),
  close_price: amount("The instrument's closing price on that day."),
  proceeds: amount("Before costs. For a future this is its size."),
  commission: amount("Negative unless rebated."),
  commission_currency: maybeText("Differs from `currency` mostly on conversions."),
  taxes: amount("Transaction taxes, negative."),
  net_cash: amount("Effect on cash in `currency`, with the commission if that is in the same currency."),
  cost_basis: amount("IBKR's cost of what was opened, or the negative of that of what was closed."),
  realized_pnl: amount("IBKR's gain: that of `lots` plus `washes`. Null when not ticked or not ready."),
  reinvested: flag("Bought with a dividend."),
  trade_id: maybeText("Joins it to an option event. A rebooking uses its original's again."),
  order_id: maybeText("Shared by the fills of one order."),
  combo_id: maybeText("Shared by the legs of an order for several contracts, such as a roll."),
  cancellation: flag("Undoes an earlier fill, with opposite signs."),
  cancels_id: maybeText("Transaction id of the fill that it undoes."),
  cancels_trade_id: maybeText("Trade id of that fill."),
  lots: list(closedLotSchema, "The lots that it closed. Empty unless Closed Lots is ticked."),
  washes: list(washSchema, "IBKR's own wash-sale adjustments."),
});

const paymentSchema = row.extend({
  type: z.enum(PAYMENT_TYPES).describe("A withdrawal is a negative `deposit`. Only that type is money from outside."),
  broker_type: maybeText("IBKR's own word for it."),
  instrument: instrumentSchema.nullable(),
  amount: number("Dividends are gross. A reversal has the opposite sign."),
  action_id: maybeText("Shared by a dividend and its tax."),
  trade_id: maybeText("The trade that an adjustment or a transaction tax belongs to."),
  ex_date: maybeDay("Of a dividend."),
  description: maybeText("IBKR's text. Never kept where it could name a person."),
});

/** Nearly all of these repeat a trade. A cash settlement does not: its money is nowhere else. */
const optionEventSchema = row.extend({
  kind: z.enum(["assignment", "exercise", "expiry", "delivery", "cash_settlement", "other"]),
  instrument: instrumentSchema,
  quantity: amount("Change in the position."),
  price: amount("Of one unit."),
  proceeds: amount("Cash, before costs."),
  commission: amount("Commission and tax."),
  realized_pnl: amount("IBKR's gain, which can be 0 throughout."),
  trade_id: maybeText("The trade that it repeats."),
});

/** One leg of an action. A split with a new contract id has two: the old shares out, and the new ones in. */
const corporateActionSchema = row.extend({
  kind: z.enum(ACTION_KINDS),
  broker_type: maybeText("IBKR's own code for it."),
  instrument: instrumentSchema,
  quantity: number("Change in the position."),
  proceeds: amount("Effect on cash."),
  realized_pnl: amount("IBKR's gain."),
  action_id: maybeText("Shared by the legs."),
  cancellation: flag("Undoes an earlier row, with opposite signs."),
  description: maybeText("IBKR's text."),
});

/** The `broker_type` of a transfer that stands for a stock grant, or for granted shares that were withheld or taken back. */
export const GRANT = "GRANT";

const transferSchema = row.extend({
  broker_type: maybeText("IBKR's own word, such as INTERNAL or ACATS, or GRANT for a stock grant."),
  direction: z.enum(["in", "out"]).nullable(),
  other_account_id: maybeText("The account on the other side, for a transfer within IBKR."),
  instrument: instrumentSchema.nullable().describe("Null for cash."),
  quantity: number("Change in the position: negative when shares leave, or a short position arrives."),
  cash: number("Effect on cash."),
  position_value: amount("Market value that the position adds to the account. 0 for cash."),
  cost_basis: amount("The cost that the position carries with it, signed as `quantity`. Null where IBKR states none."),
});

const dailyValueSchema = z.object({
  account_id: row.shape.account_id,
  date: day("The day of the close."),
  currency: maybeText("The account's base currency."),
  net_liquidation: number("IBKR's total."),
  cash: amount("All cash."),
});

export const dividendDueSchema = z.object({
  instrument: instrumentSchema,
  ex_date: maybeDay("First day without the dividend."),
  pay_date: maybeDay("When it is paid."),
  quantity: amount("Shares that it is paid on."),
  per_share: amount("Gross."),
  gross_amount: amount("Before tax."),
  net_amount: amount("After tax and fees."),
  currency: row.shape.currency,
  rate: row.shape.rate,
});

const rateSchema = z.object({
  date: day("The day of the rate."),
  from: text("A currency."),
  to: text("The base currency of the statement."),
  rate: number("Units of `to` for one of `from`."),
});

/** IBKR's own figures for the period, in the base currency. */
const navChangeSchema = z.object({
  start_value: amount("At the close before the period."),
  end_value: amount("At the last close."),
  flows: amount("Deposits, withdrawals, transfers and stock grants."),
  grants: amount("The stock grants within `flows`."),
  unclear: amount("Parts that may or may not be flows, such as sweeps."),
  twr: amount("IBKR's time-weighted return, as a fraction."),
});

/** One account's statement for one period, with the figures that hold for the period as a whole. */
export const statementSchema = z.object({
  account_id: row.shape.account_id,
  from: day("First day."),
  to: day("Last day."),
  generated_at: maybeText("When IBKR made it, as `YYYY-MM-DDTHH:MM:SS` on its own clock."),
  profit_pending: flag("IBKR's profit figures were not ready, so costs and gains are null."),
  base_currency: maybeText("Base currency, stated or derived."),
  customer_type: maybeText("Legal form, in IBKR's words."),
  broker_entity: maybeText("The IBKR company that carries the account, such as IBLLC-US."),
  lot_method: z
    .enum([...LOT_METHODS, "other"])
    .nullable()
    .describe("How IBKR picks the lots that a sale closes."),
  reinvests_dividends: maybeFlag("Whether IBKR's dividend reinvestment is on."),
  opened_on: maybeDay("When the account was opened."),
  closed_on: maybeDay("When it was closed."),
  has_positions: flag("Open Positions is ticked, so it also gave a snapshot."),
  sections: list(z.enum(SECTIONS), "Those that are ticked, with or without rows."),
  query_lacks: list(lackSchema, "The activity sections, options and fields that are not."),
  unreadable: list(
    z.object({
      section: z.enum(SECTIONS).nullable().describe("Null for other parts."),
      date: maybeDay("The day of the row. Null if that cannot be told."),
      cause: text("In words."),
    }),
    "The malformed rows, which are left out. A section that could not be read at all is not in `sections`.",
  ),
  nav_change: navChangeSchema.nullable(),
  cash_report: list(
    z.object({ currency: text("Of this row."), opening: amount("Starting cash."), closing: amount("Ending cash.") }),
    "By currency.",
  ),
  dividends_due: list(dividendDueSchema, "At the end."),
});

/** What a pure reader makes of one file, all accounts together. The ledger is these, merged. */
export const activitySchema = z.object({
  statements: z.array(statementSchema),
  trades: z.array(tradeSchema),
  cash: z.array(paymentSchema),
  option_events: z.array(optionEventSchema),
  corporate_actions: z.array(corporateActionSchema),
  transfers: z.array(transferSchema),
  values: z.array(dailyValueSchema),
  rates: z.array(rateSchema),
});

/** The fields that a trade has only where it is a row of IBKR's Trades. */
export const BLANK_TRADE = {
  time: null,
  close_price: null,
  effect: null,
  taxes: null,
  cost_basis: null,
  realized_pnl: null,
  reinvested: false,
  trade_id: null,
  order_id: null,
  combo_id: null,
  cancellation: false,
  cancels_id: null,
  cancels_trade_id: null,
  lots: [],
  washes: [],
} satisfies Partial<Trade>;

export type Section = (typeof SECTIONS)[number];
export type Trade = z.infer<typeof tradeSchema>;
export type StatedClosedLot = z.infer<typeof closedLotSchema>;
export type Payment = z.infer<typeof paymentSchema>;
export type OptionEvent = z.infer<typeof optionEventSchema>;
export type CorporateAction = z.infer<typeof corporateActionSchema>;
export type Transfer = z.infer<typeof transferSchema>;
export type DailyValue = z.infer<typeof dailyValueSchema>;
export type DividendDue = z.infer<typeof dividendDueSchema>;
export type Rate = z.infer<typeof rateSchema>;
export type Statement = z.infer<typeof statementSchema>;
export type Activity = z.infer<typeof activitySchema>;
