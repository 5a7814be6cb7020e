import type { Amount } from "./money.ts";

/**
 * An amount in the journal: a whole number of millionths of its currency, so that plain arithmetic is exact.
 * Null is unknown, and so is anything calculated from it.
 */
export type Micros = number | null;

export const CENT = 10_000;

export const toMicros = (amount: Amount): Micros => (amount === null ? null : Math.round(amount * 1e6) + 0);
export const fromMicros = (amount: Micros): Amount => (amount === null ? null : amount / 1e6);

/** Rounds half away from zero, to the amount that an answer gives. */
export const toCents = (amount: Micros): Amount =>
  amount === null ? null : (Math.sign(amount) * Math.round(Math.abs(amount) / CENT)) / 100 + 0;

export const plus = (a: Micros, b: Micros): Micros => (a === null || b === null ? null : a + b);
export const less = (a: Micros, b: Micros): Micros => (a === null || b === null ? null : a - b);

export function totalOf<Item>(items: Item[], amountOf: (item: Item) => Micros): Micros {
  let total: Micros = 0;
  for (let index = 0; index < items.length; index++) total = plus(total, amountOf(items[index] as Item));
  return total;
}

/** The part of an amount that belongs to `some` of `all` units. Subtract it from the amount, and nothing is lost. */
export const partOf = (amount: Micros, some: number, all: number): Micros =>
  some === 0 ? 0 : amount === null || some === all ? amount : Math.round((amount * some) / all) + 0;

/** Returns a function that shares an amount out among `all` units. The last units get the remainder. */
export function shareOut(amount: Micros, all: number): (some: number) => Micros {
  let amountLeft = amount;
  let unitsLeft = all;
  return (some) => {
    const part = partOf(amountLeft, some, unitsLeft);
    amountLeft = less(amountLeft, part);
    unitsLeft = addQuantity(unitsLeft, -some);
    return part;
  };
}

/** Quantities have at most eight decimals, so rounding there removes the error of floating point. */
export const addQuantity = (a: number, b: number): number => Math.round((a + b) * 1e8) / 1e8 + 0;

export const quantityOf = (items: { quantity: number }[]): number =>
  items.reduce((total, { quantity }) => addQuantity(total, quantity), 0);

/** IBKR rounds fractions of a share to four places, and differently from one section to the next. */
export const isNothing = (quantity: number): boolean => Math.abs(quantity) < 0.0005;
