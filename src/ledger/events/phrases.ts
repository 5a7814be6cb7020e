import type { Day } from "../../model/dates.ts";
import type { Instrument } from "../../model/instrument.ts";
import { counted, instrumentLabel, money, quantity } from "../../model/labels.ts";
import { unanimous } from "../../model/lists.ts";
import { type Amount, cents, sum } from "../../model/money.ts";
import { termOf } from "../realized.ts";
import type { Booked } from "./event.ts";
import { averagePrice, type Order } from "./orders.ts";

/* The parts of an event's sentence. */

/** "1,200" or "37.40 EUR", with no sign: the words around it say which way it went. */
export function sumOfMoney(amount: Amount, { currency }: Pick<Booked, "currency">, usual: string): string {
  if (amount === null) return "an unknown amount";
  const digits = money(cents(Math.abs(amount)));
  return (
    (digits.endsWith(".00") ? digits.slice(0, -3) : digits) + (currency && currency !== usual ? ` ${currency}` : "")
  );
}

/** "100 KO" or "2 KO Jan 15 70 calls". */
export const units = (instrument: Instrument, count: number, near: Day): string =>
  instrumentLabel(instrument, near, count);

/** "sold 100 shares". */
export function handedOver({ quantity: count, fills: [{ instrument, date }] }: Order): string {
  const what = instrument.asset_class === "stock" ? counted(Math.abs(count), "share") : units(instrument, count, date);
  return `${count < 0 ? "sold" : "bought"} ${what}`;
}

/** " at 1.20". */
export function atPrice(order: Order): string {
  const price = averagePrice(order);
  if (price === null) return "";
  return ` at ${/\.\d$/.test(String(price)) ? money(price) : quantity(price)}`;
}

export function gainOrLoss(realized: Amount, row: Booked, usual: string): string {
  return realized ? `, ${realized < 0 ? "loss" : "gain"} ${sumOfMoney(realized, row, usual)}` : "";
}

/** ", gain 10,419 long term". */
export function outcome(orders: [Order, ...Order[]], usual: string): string {
  const result = gainOrLoss(sum(orders.map((order) => order.realized_pnl)), orders[0].fills[0], usual);
  const fills = orders.flatMap((order) => (order.realized_pnl ? order.fills : []));
  const term = result && unanimous(fills.flatMap((fill) => fill.lots.map((lot) => termOf(lot, fill.date))));
  const isWashed = orders.some((order) => order.fills.some((fill) => fill.washes.length > 0));
  return result + (term ? ` ${term} term` : "") + (isWashed ? ", adjusted for a wash sale" : "");
}
