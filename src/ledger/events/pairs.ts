import type { Trade } from "../../model/activity.ts";
import { instrumentKey } from "../../model/instrument.ts";
import { groupBy } from "../../model/lists.ts";
import { divide, times } from "../../model/money.ts";
import { plainTicker } from "../../model/option-symbol.ts";
import { effectOf, type Order, takeFrom } from "./orders.ts";

/* IBKR marks neither a roll nor which shares an assignment moved, so the legs are paired here. No total changes. */

export interface Roll {
  closed: Order;
  opened: Order;
  /** The legs were ordered apart, so only their day and time join them. */
  inferred: boolean;
}

/** An assignment or exercise. One that is settled in cash delivers nothing. */
export interface Delivery {
  option: Order;
  delivered?: Order;
}

/** No roll has more orders than this between its legs, and the limit keeps a busy day's work linear. */
const MOST_ORDERS_BETWEEN = 40;

const secondsOf = ({ time }: Trade): number => (time ? Date.parse(`${time}Z`) / 1000 : 0);

/** A short option is rolled by any two orders of a day; a long one only by a single order for both legs. */
function rollBetween(a: Order, b: Order): Roll | undefined {
  const [closed, opened] = effectOf(a.fills[0]) === "close" ? [a, b] : [b, a];
  const [closing, opening] = [closed.fills[0], opened.fills[0]];
  if (closed.quantity * opened.quantity >= 0 || effectOf(closing) !== "close" || effectOf(opening) !== "open") return;
  const inferred = closing.combo_id === null || closing.combo_id !== opening.combo_id;
  const isSame = instrumentKey(closing.instrument) === instrumentKey(opening.instrument);
  return isSame || (inferred && closed.quantity < 0) ? undefined : { closed, opened, inferred };
}

/** Takes the rolls out of `orders`: the legs of one order first, then those nearest in time. */
export function takeRolls(orders: Order[]): Roll[] {
  const options = orders.filter(({ fills: [{ kind, instrument }] }) => kind === "trade" && instrument.option?.right);
  const alike = groupBy(options, ({ fills: [{ account_id, date, reported_on, currency, instrument }] }) => {
    const { underlying, right } = instrument.option ?? {};
    return underlying ? `${account_id} ${date} ${reported_on} ${currency} ${underlying} ${right}` : instrument;
  });
  return [...alike.values()].flatMap((group) => {
    if (group.length === 1) return [];
    const times = group.map((order) => secondsOf(order.fills[0]));
    const candidates: { roll: Roll; apart: number }[] = [];
    for (const [index, order] of group.entries()) {
      for (let next = index + 1; next < group.length && next <= index + MOST_ORDERS_BETWEEN; next++) {
        const roll = rollBetween(order, group[next] as Order);
        if (roll) candidates.push({ roll, apart: roll.inferred ? (times[next] ?? 0) - (times[index] ?? 0) : -1 });
      }
    }
    return candidates
      .sort((a, b) => a.apart - b.apart)
      .flatMap(({ roll: { closed, opened, inferred } }) => {
        const size = Math.min(Math.abs(closed.quantity), Math.abs(opened.quantity));
        return size > 0 ? { closed: takeFrom(closed, size), opened: takeFrom(opened, size), inferred } : [];
      });
  });
}

function isUnderlying({ instrument: { option } }: Trade, { instrument }: Trade): boolean {
  if (option?.underlying_conid && instrument.conid) return option.underlying_conid === instrument.conid;
  return !option?.underlying || plainTicker(option.underlying) === plainTicker(instrument.symbol);
}

/** Takes each assigned or exercised option out of `orders`, with what changed hands at its strike. */
export function takeDeliveries(orders: Order[]): Delivery[] {
  const legs = orders.filter(({ fills: [{ kind }] }) => kind === "assignment" || kind === "exercise");
  const keyOf = ({ account_id, date, currency }: Trade, buys: boolean, price: number | null) =>
    `${account_id} ${date} ${currency} ${buys} ${price}`;
  const underlyings = groupBy(
    legs.filter(({ fills }) => !fills[0].instrument.option),
    ({ fills: [fill] }) => keyOf(fill, fill.quantity > 0, fill.price),
  );
  return legs
    .filter(({ fills, quantity }) => fills[0].instrument.option && quantity !== 0)
    .map((order) => {
      const option = takeFrom(order, Infinity);
      const [fill] = option.fills;
      const { right, strike = null } = fill.instrument.option ?? {};
      const buys = (right === "put") === option.quantity > 0;
      const atStrike = [strike, null].flatMap((price) => underlyings.get(keyOf(fill, buys, price)) ?? []);
      const leg = atStrike.find(({ quantity, fills }) => quantity !== 0 && isUnderlying(fill, fills[0]));
      if (!leg) return { option };
      const units = times(Math.abs(option.quantity), fill.instrument.multiplier);
      return { option, delivered: takeFrom(leg, divide(units, leg.fills[0].instrument.multiplier) ?? Infinity) };
    });
}
