import type { Day } from "./dates.ts";
import { addDays, calendarDay, later } from "./dates.ts";
import { compareText, memoize, unanimous } from "./lists.ts";
import type { Micros } from "./micros.ts";
import { addQuantity, less, partOf, plus, quantityOf, toMicros } from "./micros.ts";
import type { Holding, StatedLot } from "./observation.ts";
import type { LotMethod } from "./preferences.ts";

/** Shares or contracts that were acquired together. */
export interface Lot {
  /** Positive, also for a short position. */
  quantity: number;
  /** IBKR's cost basis. It is negative for a short position. */
  cost: Micros;
  /** The loss that a wash sale carried into the lot, as far as `cost` does not have it already. */
  washedLoss: Micros;
  openedOn: Day | null;
  /** The start of the holding period, which a wash sale moves back. */
  heldSince: Day | null;
  /** `cost` is the average of several lots, since IBKR's own lots are not known. */
  isAverage: boolean;
  /** IBKR's row for the lot, while it is open. */
  row?: StatedLot;
  /** What covered calls and bought puts did to the holding period. It is worked out only when asked, since it reads stored prices. */
  stopped?: () => StoppedPeriod | undefined;
}

/** The start of a holding period that an option has paused or restarted, or may have. It lies between the two days. */
export interface StoppedPeriod {
  earliest: Day;
  latest: Day;
  reason: string;
}

export type Term = "short" | "long";

export const taxBasis = (lot: Lot): Micros => plus(lot.cost, lot.washedLoss);

/** The period starts the day after the purchase, and long term is more than a year. 29 February moves to 1 March. */
export const longTermOn = memoize((heldSince: Day): Day => {
  const [year = 0, month = 0, day = 0] = addDays(heldSince, 1).split("-").map(Number);
  return calendarDay(year + 1, month, day) ?? `${year + 1}-03-01`;
});

export const termOf = (heldSince: Day | null, soldOn: Day): Term | null =>
  heldSince === null ? null : soldOn >= longTermOn(heldSince) ? "long" : "short";

/** The term with the lot's covered calls counted. Null if the dates are unknown, or if the readings of a call differ. */
export function termOfLot(lot: Lot, soldOn: Day): Term | null {
  const byDates = termOf(lot.heldSince, soldOn);
  const stopped = byDates === "long" && lot.stopped?.();
  return stopped ? unanimous([termOf(stopped.earliest, soldOn), termOf(stopped.latest, soldOn)]) : byDates;
}

export function longTermDayOf(lot: Lot): Day | null {
  const { earliest = lot.heldSince, latest = lot.heldSince } = lot.stopped?.() ?? {};
  return earliest !== null && earliest === latest ? longTermOn(earliest) : null;
}

/** Whether options stopped the holding period of any of the lots. Null where that takes judgement or they are not known. */
export function isPeriodStopped(lots: Lot[]): boolean | null {
  if (lots.some(({ stopped, heldSince }) => (stopped?.()?.earliest ?? heldSince) !== heldSince)) return true;
  return lots.length > 0 && lots.every(({ stopped, heldSince }) => heldSince && stopped && !stopped()) ? false : null;
}

/** Says what an option did to the holding period, and between which days it turns long term if the readings differ. */
export function describeStop(lot: Lot): string | null {
  const stopped = lot.stopped?.();
  if (!stopped) return null;
  const { earliest, latest, reason } = stopped;
  return earliest === latest
    ? reason
    : `${reason} They are long term from ${longTermOn(earliest)} at the soonest, and from ${longTermOn(latest)} on any reading.`;
}

/** Says why shares that are over a year old are not long term, or are not known to be. */
export const whyNotLongTerm = (lot: Lot, soldOn: Day): string | undefined =>
  termOf(lot.heldSince, soldOn) === "long" && termOfLot(lot, soldOn) !== "long" ? lot.stopped?.()?.reason : undefined;

/** The amounts that go with the shares. The journal's lots also have `paid` and `gain`, and wash sales add the rest. */
type Amounts = Partial<Record<(typeof AMOUNTS)[number], Micros>>;
const AMOUNTS = [
  "cost",
  "washedLoss",
  "paid",
  "gain",
  "inherited",
  "disallowed",
  "disallowedByRate",
  "carriedIn",
] as const;

/** Takes some shares out of a lot, with their part of each amount. The remainder stays in the lot. */
export function splitLot<Some extends Lot & Amounts>(lot: Some, quantity: number): Some {
  const part = { ...lot, quantity };
  for (const name of AMOUNTS) {
    const amount = lot[name];
    if (amount === undefined) continue;
    const taken = partOf(amount, quantity, lot.quantity);
    (part as Amounts)[name] = taken;
    (lot as Amounts)[name] = less(amount, taken);
  }
  lot.quantity = addQuantity(lot.quantity, -quantity);
  return part;
}

const unitCost = ({ cost, quantity }: Lot): number => (cost ?? 0) / quantity;

const NEXT_LOT: Record<LotMethod, <Some extends Lot>(lots: Some[]) => Some | undefined> = {
  fifo: (lots) => lots[0],
  lifo: (lots) => lots.at(-1),
  highest_cost: (lots) => lots.reduce((best, lot) => (best && unitCost(best) >= unitCost(lot) ? best : lot), lots[0]),
};

/**
 * The one lot picker. It removes up to `quantity` from `lots`, which are oldest first, and returns what it took.
 * The order is the account's method, or a function that finds the next lot.
 */
export function takeLots<Some extends Lot>(
  lots: Some[],
  quantity: number,
  order: LotMethod | ((lots: Some[]) => Some | undefined),
): Some[] {
  const next = typeof order === "string" ? NEXT_LOT[order] : order;
  const taken: Some[] = [];
  for (let left = quantity; left > 0; ) {
    const lot = next(lots);
    if (!lot) break;
    const some = Math.min(left, lot.quantity);
    taken.push(splitLot(lot, some));
    if (lot.quantity === 0) lots.splice(lots.indexOf(lot), 1);
    left = addQuantity(left, -some);
  }
  return taken;
}

export const newLot = (quantity: number, cost: Micros, openedOn: Day | null, heldSince = openedOn): Lot => ({
  quantity: Math.abs(quantity),
  cost,
  washedLoss: 0,
  openedOn,
  heldSince,
  isAverage: false,
});

/** The holding period of granted shares starts when they vest (26 USC 83(f)). */
export const heldSinceOf = ({ held_since, vests_on }: StatedLot): Day | null =>
  held_since && vests_on ? later(held_since, vests_on) : held_since;

/** IBKR's lots of a holding, oldest first. Undefined unless they are the whole holding and show the method's order. */
export function statedLots({ tax_lots: rows, quantity }: Holding, method: LotMethod): Lot[] | undefined {
  const isWhole = rows.every((row) => row.quantity * quantity > 0) && quantityOf(rows) === quantity;
  const orderedBy = method === "highest_cost" ? "cost_basis" : "opened_on";
  if (!isWhole || (rows.length > 1 && rows.some((row) => row[orderedBy] === null))) return undefined;
  return rows
    .toSorted((a, b) => compareText(a.opened_on, b.opened_on))
    .map((row) =>
      Object.assign(newLot(row.quantity, toMicros(row.cost_basis), row.opened_on, heldSinceOf(row)), { row }),
    );
}

export const averageLot = ({ quantity, cost_basis }: Holding): Lot => ({
  ...newLot(quantity, toMicros(cost_basis), null),
  isAverage: true,
});
