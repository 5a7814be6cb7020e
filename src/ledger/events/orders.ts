import type { Trade } from "../../model/activity.ts";
import { instrumentKey } from "../../model/instrument.ts";
import { groupBy } from "../../model/lists.ts";
import { type Amount, divide, minus, sum, times } from "../../model/money.ts";

/** The fills of one order on one day, or the part of them that went into a roll or a delivery. */
export interface Order {
  /** All of the order's. The first has the account, the days and the instrument. */
  fills: [Trade, ...Trade[]];
  quantity: number;
  /** Effect on cash, after costs. */
  cash: Amount;
  realized_pnl: Amount;
}

const total = (fills: Trade[], field: "quantity" | "net_cash" | "realized_pnl"): Amount =>
  fills.length === 1 ? (fills[0]?.[field] ?? null) : sum(fills.map((fill) => fill[field]));

export const orderOf = (fills: Order["fills"]): Order => ({
  fills,
  quantity: total(fills, "quantity") ?? 0,
  cash: total(fills, "net_cash"),
  realized_pnl: total(fills, "realized_pnl"),
});

/** Where the indicator is not ticked, a close shows by its gain. */
export const effectOf = ({ effect, lots, realized_pnl }: Trade): Trade["effect"] =>
  effect ?? (lots.length > 0 || realized_pnl ? "close" : realized_pnl === 0 ? "open" : null);

/** IBKR books an assignment or an expiry in parts that share no order, so those go by their price. */
function orderKey(fill: Trade): string | Trade {
  const order = fill.kind === "trade" ? fill.order_id : `${fill.kind} ${fill.price}`;
  if (order === null) return fill;
  const { account_id, date, reported_on, instrument, quantity } = fill;
  return `${order} ${account_id} ${date} ${reported_on} ${instrumentKey(instrument)} ${quantity > 0}`;
}

export const ordersOf = (fills: Trade[]): Order[] => Array.from(groupBy(fills, orderKey).values(), orderOf);

/** Takes up to `size` units out of `rest`, with their share of the money. No cent is lost to rounding. */
export function takeFrom(rest: Order, size: number): Order {
  const whole = Math.abs(rest.quantity);
  const shareOf = (amount: Amount) => (size >= whole ? amount : divide(times(amount, size), whole, 2));
  const part = {
    fills: rest.fills,
    quantity: Math.sign(rest.quantity) * Math.min(size, whole),
    cash: shareOf(rest.cash),
    realized_pnl: shareOf(rest.realized_pnl),
  };
  rest.quantity = minus(rest.quantity, part.quantity) ?? 0;
  rest.cash = minus(rest.cash, part.cash);
  rest.realized_pnl = minus(rest.realized_pnl, part.realized_pnl);
  return part;
}

/** Of one unit, over all the fills. */
export function averagePrice({ fills }: Order): Amount {
  if (fills.every((fill) => fill.price === fills[0].price)) return fills[0].price;
  return divide(sum(fills.map((fill) => times(fill.price, fill.quantity))), total(fills, "quantity"), 4);
}
