import { addDays, type Day, daysBetween } from "../model/dates.ts";
import { monthName } from "../model/labels.ts";
import { formatOptionSymbol, plainTicker, type UsOption } from "../model/option-symbol.ts";
import { type Contract, toCents } from "./household.ts";
import type { Security } from "./script.ts";

/** A running sum of steps between -1 and 1, the same for the same seed. */
function walk(seed: number, length: number): number[] {
  let [state, total] = [seed * 7919 + 1, 0];
  return Array.from({ length }, () => {
    state = (state * 48271) % 2147483647;
    total += state / 1073741823.5 - 1;
    return total;
  });
}

/** Passes through each of `points`, oldest first, and between them wanders: partly with the whole market, partly alone. */
export function pricePath(seed: number, points: [Day, number][], step = 0.012): (day: Day) => number {
  const prices = new Map<Day, number>();
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) throw new Error("A price path needs a point");
  const length = daysBetween(first[0], last[0]) + 1;
  const [market, own] = [walk(1, length), walk(seed, length)];
  const noise = (index: number) => step * (0.7 * (market[index] ?? 0) + (own[index] ?? 0));
  points.slice(1).forEach(([to, end], leg) => {
    const [from, start] = points[leg] ?? first;
    const [offset, days] = [daysBetween(first[0], from), daysBetween(from, to)];
    const drift = Math.log(end / start) - noise(offset + days) + noise(offset);
    for (let index = 0; index < days; index++)
      prices.set(
        addDays(from, index),
        start * Math.exp((drift * index) / days + noise(offset + index) - noise(offset)),
      );
  });
  return (day) => prices.get(day) ?? (day < first[0] ? first : last)[1];
}

export const listedStock = (
  symbol: string,
  conid: number,
  path: (day: Day) => number,
  more?: Partial<Contract>,
): Security => ({
  category: "STK",
  symbol,
  name: symbol,
  conid,
  multiplier: 1,
  exchange: "NYSE",
  hasOptions: true,
  priceOn: (day) => toCents(path(day)),
  ...more,
});

/** Priced at what it is in the money, plus a time value that fades with time and with distance from the strike. */
export function listedOption(
  stock: Security,
  conid: number,
  terms: Omit<UsOption, "root">,
  volatility = 0.3,
): Security {
  const { right, strike, expiry } = terms;
  const option = { ...terms, root: plainTicker(stock.symbol), underlying: stock.symbol, underlyingConid: stock.conid };
  const date = `${expiry.slice(8)}${monthName(expiry)}${expiry.slice(2, 4)}`;
  return {
    category: "OPT",
    symbol: formatOptionSymbol(option),
    name: `${stock.symbol} ${date} ${strike} ${right.charAt(0)}`.toUpperCase(),
    conid,
    multiplier: 100,
    exchange: "CBOE",
    hasOptions: false,
    currency: stock.currency,
    option,
    delivers: stock,
    priceOn(day) {
      const price = stock.priceOn(day);
      const inTheMoney = right === "call" ? price - strike : strike - price;
      const spread = price * volatility * Math.sqrt(Math.max(daysBetween(day, expiry), 0) / 365);
      const timeValue = spread && 0.4 * spread * Math.exp((-1.4 * Math.abs(inTheMoney)) / spread);
      return Math.max(toCents(Math.max(inTheMoney, 0) + timeValue), 0.01);
    },
  };
}
