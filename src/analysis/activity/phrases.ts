import type { Entry } from "../../journal/entry.ts";
import { statedTerm } from "../../journal/lots.ts";
import { counted, instrumentLabel, money, quantity } from "../../model/labels.ts";
import { unanimous } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { toCents, totalOf } from "../../model/micros.ts";
import { isSection1256 } from "../../model/section-1256.ts";
import { averagePrice, type Order } from "./orders.ts";

/* The parts of an event's sentence. `unnamed` is the currency that needs no naming. */

/** "1,200" or "37.40 EUR", with no sign: the words around it say which way it went. */
export function sumOfMoney(amount: Micros, { currency }: Pick<Entry, "currency">, unnamed: string): string {
  if (amount === null) return "an unknown amount";
  const digits = money(toCents(Math.abs(amount)));
  return (
    (digits.endsWith(".00") ? digits.slice(0, -3) : digits) + (currency && currency !== unnamed ? ` ${currency}` : "")
  );
}

/** "sold 100 shares". */
export function handedOver({ quantity: count, fills: [{ instrument, date }] }: Order): string {
  const what =
    instrument.asset_class === "stock" ? counted(Math.abs(count), "share") : instrumentLabel(instrument, date, count);
  return `${count < 0 ? "sold" : "bought"} ${what}`;
}

/** " at 1.20". */
export function atPrice(order: Order): string {
  const price = averagePrice(order);
  if (price === null) return "";
  return ` at ${/\.\d$/.test(String(price)) ? money(price) : quantity(price)}`;
}

export function gainOrLoss(realized: Micros, row: Entry, unnamed: string): string {
  return realized ? `, ${realized < 0 ? "loss" : "gain"} ${sumOfMoney(realized, row, unnamed)}` : "";
}

/** ", gain 10,419 long term". */
export function outcome(orders: [Order, ...Order[]], unnamed: string): string {
  const result = gainOrLoss(
    totalOf(orders, (order) => order.gain),
    orders[0].fills[0],
    unnamed,
  );
  const fills = orders.flatMap((order) => (order.gain ? order.fills : []));
  // IBKR gives the lots of a Section 1256 contract a term, though its gain is 60/40 however long it was held.
  const termed = fills.filter(({ instrument }) => !isSection1256(instrument));
  const term = result && unanimous(termed.flatMap(({ fill }) => fill.lots.map((lot) => statedTerm(lot, fill.date))));
  const isWashed = orders.some((order) => order.fills.some(({ fill }) => fill.washes.length > 0));
  return result + (term ? ` ${term} term` : "") + (isWashed ? ", adjusted for a wash sale" : "");
}
