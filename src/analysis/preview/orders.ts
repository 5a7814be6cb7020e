import type { Journal } from "../../journal/journal.ts";
import { type Day, isWeekday } from "../../model/dates.ts";
import { toHolding } from "../../model/holding.ts";
import { isTradingDay, tradingDayBefore } from "../../model/holidays.ts";
import { type Instrument, isSameTicker, underlyingNames } from "../../model/instrument.ts";
import { accountName, counted, instrumentLabel, money, plainNumber, quantity } from "../../model/labels.ts";
import { memoize } from "../../model/lists.ts";
import { addQuantity } from "../../model/micros.ts";
import { type Amount, sum } from "../../model/money.ts";
import type { Holding } from "../../model/observation.ts";
import { formatOptionSymbol, plainTicker, tickerOfRoot } from "../../model/option-symbol.ts";
import { isShares } from "../../model/security.ts";
import { isExpired } from "../../positions/day-counts.ts";
import { listingOf } from "../../positions/listing.ts";
import { mayBeInPence } from "../../positions/options/figures.ts";
import type { AccountSnapshot } from "../../positions/schema/account.ts";
import { deliverableShares } from "../../positions/shares.ts";
import type { Order } from "./paper.ts";
import { refusal, type TypedLeg } from "./parse.ts";
import type { Household } from "./situation.ts";

/* Turns the legs as typed into orders for one account: which instrument, how many, and at what price. */

/** A stock that a trade names, as well as the household knows it. */
export interface Stock {
  holding: Holding;
  /** Its last price in any account, and the date of that. */
  price: Amount;
  pricedOn: Day | null;
  sharesPerContract: Amount;
  isKnown: boolean;
}

/** A cost of 0 would read as one that IBKR does not know. */
const SMALLEST_PRICE = 0.01;

const UNSTATED = { price: null, value: null, cost: null, unitCost: null, gain: null, rate: null, exchange: null };
const NO_TERMS = { underlying: null, underlyingConid: null, putOrCall: null, strike: null, expiry: null };

/** Describes what the account does not hold, as a statement would. */
function unheld({ symbol, conid, currency }: Pick<Instrument, "symbol" | "conid" | "currency">): Holding {
  const stated = { symbol, conid, currency, description: null, category: "STK", multiplier: 1 };
  return toHolding({ ...UNSTATED, ...NO_TERMS, ...stated, quantity: 0, hasOptions: null });
}

/** Every account that might be meant asks for the same ticker. */
const holdersOf = (_: Journal) =>
  memoize((snapshots: AccountSnapshot[]) =>
    memoize((ticker: string) =>
      snapshots.flatMap((account) =>
        account.positions
          .filter((held) => !held.option && isSameTicker(held.symbol, ticker))
          .map((held) => ({ held, account })),
      ),
    ),
  );

/** A ticker means what the account holds, else what the household holds or has traded, else a US stock. */
function stockNamed(ticker: string, { journal, snapshots, preferences }: Household, own: AccountSnapshot): Stock {
  const holders = journal.cached(holdersOf)(snapshots)(ticker);
  const [first, ...others] = [...holders.filter(({ account }) => account === own), ...holders];
  if (first) {
    const { held } = first;
    if (!isShares(held))
      throw refusal(`${held.symbol} is not a stock or a fund.`, "Preview shares, or options on them.");
    const priced = [first, ...others].filter((one) => one.held.price && one.held.currency === held.currency);
    const newest = priced.reduce((a, b) => (a && a.account.as_of >= b.account.as_of ? a : b), priced[0]);
    const [price, pricedOn] = [newest?.held.price ?? null, newest?.account.as_of ?? null];
    return { holding: { ...held, price }, price, pricedOn, sharesPerContract: held.shares_per_contract, isKnown: true };
  }
  const named = [...journal.securities()].filter(([one]) => one.isStock && isSameTicker(one.symbol, ticker));
  const [security, { entries = [], held = [] } = {}] =
    named.findLast(([one]) => one.currency === "USD") ?? named.at(-1) ?? [];
  const last = [...entries.flatMap(({ instrument }) => instrument ?? []), ...held.map(({ holding }) => holding)].at(-1);
  const conid = (last?.option ? last.option.underlying_conid : last?.conid) ?? null;
  const currency = security?.currency ?? "USD";
  const holding = unheld({ symbol: security?.symbol ?? ticker, conid, currency });
  return {
    holding,
    price: null,
    pricedOn: null,
    sharesPerContract:
      listingOf(holding) === "foreign" ? (preferences.shares_per_contract[plainTicker(ticker)] ?? null) : 100,
    isKnown: !!security,
  };
}

function optionNamed(leg: TypedLeg, stock: Stock, account: AccountSnapshot, today: Day): Holding {
  const { ticker, option: terms } = leg;
  if (!terms) return stock.holding;
  const same = account.positions.filter(
    ({ option }) => option?.right === terms.right && option.strike === terms.strike && option.expiry === terms.expiry,
  );
  const held =
    same.find(({ option }) => isSameTicker(option?.root ?? "", ticker)) ??
    same.find((one) => !one.option?.adjusted && underlyingNames(one).some((name) => isSameTicker(name, ticker)));
  if (isExpired(terms.expiry, account, today))
    throw refusal(`An option of ${terms.expiry} has expired.`, "Give an expiry that is still to come.");
  if (held) return held;
  if (!isWeekday(terms.expiry))
    throw refusal(`No option expires on ${terms.expiry}, which is on a weekend.`, "Give the expiry as YYYY-MM-DD.");
  const { symbol, conid, currency } = stock.holding;
  const isListedInUs = listingOf(stock.holding) === "us";
  if (!isSameTicker(symbol, ticker) || (isListedInUs && tickerOfRoot(ticker) !== ticker))
    throw refusal(
      `What a new ${ticker} contract delivers is not known.`,
      "An adjusted option can be previewed only if it is held.",
    );
  if (stock.sharesPerContract === null)
    throw refusal(
      `The size of a contract on ${symbol} is not known.`,
      "Set it under `shares_per_contract` in the config.",
    );
  return toHolding({
    ...UNSTATED,
    symbol: isListedInUs
      ? formatOptionSymbol({ root: plainTicker(symbol), ...terms })
      : `${symbol} ${terms.expiry} ${terms.strike} ${terms.right}`,
    conid: null,
    description: null,
    category: "OPT",
    currency,
    multiplier: stock.sharesPerContract,
    underlying: symbol,
    underlyingConid: conid,
    putOrCall: terms.right,
    strike: terms.strike,
    expiry: terms.expiry,
    quantity: 0,
    hasOptions: null,
  });
}

/** `held` is the position before this leg. A short sale of shares is far more often a slip than a plan, so it is refused. */
function quantityOf(leg: TypedLeg, held: number, previous: Order | undefined, holds: string): number {
  if (leg.side === "reopen") return -(previous?.quantity ?? 0);
  const side = leg.side === "close" ? -Math.sign(held) : leg.side;
  const closable = held * side < 0 ? Math.abs(held) : 0;
  const count = leg.count === "all" ? closable : leg.count;
  const mustClose = leg.effect === "close" || leg.count === "all" || (!leg.option && side < 0);
  if (mustClose && (count === 0 || count > closable))
    throw refusal(
      `${holds}, so it cannot ${side > 0 ? "buy back" : leg.option ? "close" : "sell"} ${count ? quantity(count) : "any"}.`,
      "Check the trade against `show positions`, or name another account.",
    );
  if (leg.effect === "open" && closable > 0)
    throw refusal(`${holds}, so this would close and not open.`, 'Write "buy" or "sell".');
  return side * count;
}

/** No option is worth more than what it delivers, so such a price was meant for the whole contract. */
function checkPrice({ holding, price }: Order, stock: Stock): void {
  const { option } = holding;
  if (holding.quantity === 0 && mayBeInPence(holding, stock.price))
    throw refusal(
      `A strike of ${option?.strike} may be in pence.`,
      stock.price
        ? "Give the strike and the price in pounds."
        : "A new GBP option can be previewed only on shares that you hold, since their price shows the unit.",
    );
  const most = option?.right === "put" ? option.strike : option && stock.price;
  if (most && price > most)
    throw refusal(
      `A price of ${plainNumber(price)} is more than the ${option?.right} can be worth.`,
      "Give the price for one share, such as 3.10 for 310 a contract.",
    );
  if (price < 0)
    throw refusal(
      "That net price is more than the old option's last price allows.",
      "Give each leg with its own price, with a comma between.",
    );
}

export interface Ticket {
  orders: Order[];
  stocks: Stock[];
  notes: string[];
}

export function ticketFor(legs: TypedLeg[], household: Household, account: AccountSnapshot): Ticket {
  const { journal, today } = household;
  const ticket: Ticket = { orders: [], stocks: [], notes: [] };
  const { orders, notes } = ticket;
  for (const [index, leg] of legs.entries()) {
    const named = stockNamed(leg.ticker, household, account);
    const stock = leg.option && !named.isKnown ? stockNamed(tickerOfRoot(leg.ticker), household, account) : named;
    const holding = optionNamed(leg, stock, account, today);
    const label = instrumentLabel(holding, today);
    const earlier = orders.filter((order) => order.holding.symbol === holding.symbol);
    if (leg.option && earlier.length > 0) throw refusal(`The ${label} is in two legs.`, "Give each option once.");

    const own = account.positions.find(
      ({ symbol, currency }) => symbol === holding.symbol && currency === holding.currency,
    );
    const vested =
      own?.asset_class === "stock" && own.quantity > 0 ? deliverableShares(own, account.as_of) : own?.quantity;
    const held = earlier.reduce((total, order) => addQuantity(total, order.quantity), vested ?? 0);
    const size = leg.option
      ? instrumentLabel(holding, today, held)
      : counted(Math.abs(held), `${label} ${vested === own?.quantity ? "" : "vested "}share`);
    const holds = `${accountName(account)} ${held === 0 ? `holds no ${label}` : `${held < 0 ? "is short" : "holds"} ${size}`}`;
    const previous = orders.at(-1);
    const count = quantityOf(leg, held, previous, holds);

    let price = leg.price;
    if (leg.netCredit !== null && previous) price = sum([previous.price, Math.sign(previous.quantity) * leg.netCredit]);
    else if ((legs[index + 1]?.netCredit ?? null) !== null) {
      price = own?.price ?? SMALLEST_PRICE;
      notes.push(
        `Only the net price was given, so the ${label} is taken at ${own ? "its last price of " : ""}${money(price)}, and the other leg makes up the rest.`,
      );
    } else if (price === null && !leg.option && stock.price) {
      price = stock.price;
      notes.push(`${label} is taken at its last price, of ${stock.pricedOn}.`);
    }
    if (price === null || (price === 0 && !leg.option))
      throw refusal(
        leg.option
          ? `The ${label} needs a price, since there are no quotes here.`
          : `${label} needs a price above 0, and no account has one.`,
        `Add one for a share, as in "at ${own?.price ? money(own.price) : "3.10"}".`,
      );
    const order = { holding, quantity: count, price, date: today };
    checkPrice(order, stock);
    orders.push(order);
    ticket.stocks.push(stock);
    const expiry = holding.option?.expiry;
    if (expiry && !own && holding.currency === "USD" && !isTradingDay(expiry))
      notes.push(`US markets are closed on ${expiry}, so that week's options expire on ${tradingDayBefore(expiry)}.`);
    if (!stock.isKnown)
      notes.push(`No account has held or traded ${stock.holding.symbol}, so it is taken to be listed in the US.`);
  }
  if (orders.some(({ holding }) => holding.currency !== orders[0]?.holding.currency))
    throw refusal("The legs are in different currencies.", "Preview them one at a time.");
  const written = new Set(
    orders.filter(({ holding }) => holding.option).map(({ holding }) => journal.place(holding).security),
  );
  if (written.size > 1) throw refusal("The options are on different stocks.", "Preview one stock's options at a time.");
  return ticket;
}
