import * as z from "zod";
import { amount, day, flag, keysOf, list, maybeDay, maybeFlag, maybeText, number, text } from "../../model/fields.ts";

/** Why a match is only flagged. */
export const FLAGS = {
  unknown_cost: "the sale's gain or loss is unknown",
  unknown_tax_type: "an account is not known to be taxable or an IRA",
  other_owners_ira: "the IRA has another owner",
  competing_purchases: "an IRA and a taxable account both bought, and date order decided",
  bought_before_lot: "the replacement was bought before the shares that were sold",
  lots_unknown: "without Closed Lots it is not known which shares were sold",
  follows_flagged: "the loss includes one carried over from a flagged match",
  already_sold: "the replacement had already left its account",
  similar_security: "it is another share class, or a fund on the same index",
  stock_grant: "shares were granted, which may count as a purchase",
  call_bought: "a call washes the loss on the shares that it covers, and is taken to carry it",
  put_sold: "the put was probably sold in the money",
  option_loss: "whether another series or the stock replaces an option is unsettled",
  short_sale: "the stock was sold or bought, or a put bought, and what that does to a short sale is unsettled",
} as const;

const accountId = text("IBKR's account id.");
const alias = maybeText("The name given in the config.");
const symbol = text("The stock's newest ticker.");
const currency = maybeText("Currency of the amounts.");
const permanent = maybeFlag(
  "The replacement is in an IRA, so the loss is permanently disallowed. Null for an unknown tax type.",
);

const washSaleSchema = z.object({
  account_id: text("The account that sold."),
  alias,
  symbol,
  sold: text("Symbol of what was closed at a loss: the stock, or an option on it."),
  sold_on: day("Trade date."),
  shares: number("Shares matched, as counted on the day of the sale. An option counts by its multiplier."),
  loss_disallowed: amount("Positive. For a flagged match, the most that it could be."),
  currency,
  permanent,
  replacement_account_id: text("The account that bought."),
  replacement_alias: alias,
  replacement: text("Symbol of what it bought or sold to open."),
  bought_on: day("Trade date of the replacement."),
  certainty: z
    .enum(["stated", "flagged"])
    .describe("`stated` where the rule is plain, `flagged` where it takes judgement."),
  flag: z.enum(keysOf(FLAGS)).nullable().describe("Why it is only flagged."),
  reason: maybeText("The same in words."),
  replacement_basis: amount("Cost of the replacement shares with the loss added. Null in an IRA."),
  replacement_held_since: maybeDay("Start of their holding period, with that of the sold shares added."),
  adjusted_by_broker: flag(
    "IBKR adjusts this stock's wash sales within this account, so do not add the loss to its cost again.",
  ),
  earlier_roll_losses: amount(
    "For a roll, the losses of the year's earlier rolls in its chain. They would move with it, and are in `rolls` too.",
  ).default(0),
});

export const brokerWashSchema = z.object({
  account_id: accountId,
  alias,
  symbol: text("IBKR's symbol."),
  date: day("Date of the trade that carries it."),
  quantity: amount("Shares or contracts."),
  amount: amount("What IBKR added to that trade's gain: positive where it disallowed a loss."),
  currency,
});

const doNotBuySchema = z.object({
  symbol,
  buy_again_on: day("First day on which buying it or its calls, in any account, washes none of these losses."),
  sold_on: day("The latest of the sales."),
  account_ids: list(z.string(), "The accounts that sold."),
  shares: number("Shares sold at a loss and not yet replaced."),
  loss_at_risk: amount("Their loss, positive."),
  currency,
  dividend_on: maybeDay("A dividend is due on this day. Reinvesting it would be a purchase."),
});

const doNotSellSchema = z.object({
  account_id: accountId,
  alias,
  symbol,
  shares: number("Losing shares that recent purchases would replace, unless those are sold with them."),
  clear_on: day("First day on which none of those purchases counts."),
  bought_on: day("The latest of those purchases."),
  replacement_account_ids: list(z.string(), "The accounts that made them."),
  loss_at_risk: amount("The loss on those shares, positive. Null when their cost or price is unknown."),
  permanent_loss: amount("The part that a purchase in an IRA would permanently disallow."),
  currency,
  call: maybeText("Null for a sale at the last price. Otherwise the covered call whose assignment would be the sale."),
});

const putAtRiskSchema = z.object({
  account_id: accountId,
  alias,
  symbol: text("The put's symbol."),
  label: text("The put as a person would say it."),
  underlying: symbol,
  expiry: maybeDay("Last day of the put."),
  sold_on: day("The latest sale whose loss it would wash."),
  loss_account_ids: list(z.string(), "The accounts that have those losses.").default([]),
  washes_until: day("Last day on which an assignment does so."),
  expires_in_window: maybeFlag("It expires by then. Otherwise only an early assignment does."),
  shares: amount("Loss shares that its assignment would replace."),
  loss_at_risk: amount("Their loss, positive."),
  currency,
  permanent,
});

export const pendingWashSchema = z.object({
  account_id: text("The account whose shares would be called away."),
  alias,
  symbol,
  call: text("The covered call, which is in the money."),
  sold_on: day("Its expiry."),
  replacement_account_id: text("The account that would buy."),
  replacement_alias: alias,
  put: maybeText("The short put that would buy, which is in the money. Null for a reinvested dividend."),
  bought_on: day("The put's expiry, or the dividend's pay date."),
  shares: number("Losing shares that it would replace."),
  loss_at_risk: amount("Their loss, positive."),
  currency,
  permanent,
});

export const rollsSchema = z.object({
  symbol,
  count: number("How many such options were closed."),
  loss: amount("Their losses, positive."),
  currency,
});

const washScopeSchema = z.object({
  account_ids: list(
    z.string(),
    "The accounts that were searched, up to 20. One that has stopped arriving is not among them.",
  ),
  left_out: list(
    z.object({ account_id: accountId, reason: text("Why.") }),
    "Accounts to which US rules do not seem to apply, up to 20.",
  ),
  from: maybeDay("First day from which all searched accounts have trades."),
  through: maybeDay("Last day up to which they all do."),
  window_open: flag("A purchase after `through` could still wash a loss."),
  predates_ledger: flag("The 30 days before a loss, or before today, start earlier than `from`."),
  notes: list(z.string(), "What was searched and what could not be seen, in words."),
});

export const orUnknown = <Item extends z.ZodType>(item: Item, description: string) =>
  z
    .array(item)
    .nullable()
    .describe(`${description} Null when none was found and data is missing; \`scope\` says which.`);

export const washListsSchema = z.object({
  found: orUnknown(washSaleSchema, "Losses matched with a purchase, newest sale first."),
  do_not_buy: orUnknown(doNotBuySchema, "Stocks with a loss that a purchase today would wash, largest first."),
  do_not_sell: orUnknown(doNotSellSchema, "Holdings whose loss a recent purchase would wash today, largest first."),
  puts_at_risk: orUnknown(putAtRiskSchema, "Short puts whose assignment would wash a loss, largest first."),
  scope: washScopeSchema.describe("The limits of the search. These are US rules, as data and not as advice."),
});

export const washSaleWatchSchema = washListsSchema.extend({
  left_off: number("Entries cut from these lists. `show wash-sales` has them all."),
});

export type Flag = keyof typeof FLAGS;
export type WashSale = z.infer<typeof washSaleSchema>;
export type BrokerWash = z.infer<typeof brokerWashSchema>;
export type DoNotBuy = z.infer<typeof doNotBuySchema>;
export type DoNotSell = z.infer<typeof doNotSellSchema>;
export type PutAtRisk = z.infer<typeof putAtRiskSchema>;
export type PendingWash = z.infer<typeof pendingWashSchema>;
export type Rolls = z.infer<typeof rollsSchema>;
export type WashScope = z.infer<typeof washScopeSchema>;
export type WashLists = z.infer<typeof washListsSchema>;
export type WashSaleWatch = z.infer<typeof washSaleWatchSchema>;
