import type { Day } from "../model/dates.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { type Amount, divide, minus, portion, sum, times } from "../model/money.ts";
import type { Holding, Lot } from "../model/observation.ts";
import type { LotMethod } from "../model/preferences.ts";
import type { Contract } from "./contracts.ts";
import type { Coverage } from "./coverage.ts";
import { longTermOn } from "./day-counts.ts";
import { isVested } from "./shares.ts";

/** The shares that one sale would take from a holding. */
export interface Delivery {
  cost: Amount;
  from: "lots" | "average";
  /** With the number of shares that each gives. Empty where the cost is the average. */
  lots: { lot: Lot; shares: number }[];
}

const costOf = ({ cost_basis, quantity }: Lot | Holding, shares: number): Amount =>
  portion(cost_basis, shares, quantity, 9);

/** Undefined unless the lots are the whole holding and show their order. */
function lotsInLine({ tax_lots: lots, quantity }: Holding, method: LotMethod, asOf: Day): Lot[] | undefined {
  const isWhole = lots.every((lot) => lot.quantity > 0) && sum(lots.map((lot) => lot.quantity)) === quantity;
  const isOrdered = method === "highest_cost" || lots.length === 1 || lots.every((lot) => lot.opened_on !== null);
  if (!isWhole || !isOrdered) return undefined;
  // The sort is stable, so the lots of one day keep the statement's order.
  const oldestFirst = lots.filter((lot) => isVested(lot, asOf)).sort((a, b) => compareText(a.opened_on, b.opened_on));
  if (method !== "highest_cost") return method === "fifo" ? oldestFirst : oldestFirst.reverse();
  // A lot of unknown cost could have any place in the line.
  if (oldestFirst.some((lot) => lot.cost_basis === null)) return undefined;
  const unitCost = (lot: Lot) => divide(lot.cost_basis, lot.quantity, 9) ?? 0;
  return oldestFirst.sort((a, b) => unitCost(b) - unitCost(a));
}

/** Gives a function that takes shares from the holding, each call going on where the last one stopped. */
export function deliverer(stock: Holding, method: LotMethod, asOf: Day): (shares: number) => Delivery {
  const line = lotsInLine(stock, method, asOf);
  if (!line) return (shares) => ({ cost: costOf(stock, shares), from: "average", lots: [] });
  let place = 0;
  let left = line[0]?.quantity ?? 0;
  return (wanted) => {
    const lots: Delivery["lots"] = [];
    let missing = wanted;
    for (let lot = line[place]; lot && missing > 0; lot = line[place]) {
      const shares = Math.min(left, missing);
      lots.push({ lot, shares });
      missing = minus(missing, shares) ?? 0;
      left = shares < left ? (minus(left, shares) ?? 0) : (line[++place]?.quantity ?? 0);
    }
    return { cost: missing > 0 ? null : sum(lots.map(({ lot, shares }) => costOf(lot, shares))), from: "lots", lots };
  };
}

export function longTermShares({ from, lots }: Delivery, soldOn: Day | null): Amount {
  if (from === "average" || soldOn === null) return null;
  return sum(
    lots.map(({ lot, shares }) => (lot.held_since === null ? null : longTermOn(lot.held_since) <= soldOn ? shares : 0)),
  );
}

/** Of two calls of one day, the lower strike is assigned whenever the higher one is. */
const soonestFirst = ({ terms: a }: Contract, { terms: b }: Contract): number =>
  compareText(a.expiry, b.expiry) || (a.strike ?? 0) - (b.strike ?? 0);

/** What each covered call of an account would deliver, if all were assigned as they expire. */
export function deliveriesOf(contracts: Contract[], coverage: Coverage, method: LotMethod, asOf: Day) {
  const covered = (call: Contract) => times(coverage.calls.get(call.holding)?.covered ?? null, call.deliverable) ?? 0;
  const deliveries = new Map<Holding, Delivery>();
  const calls = contracts.filter((call) => covered(call) > 0).sort(soonestFirst);
  for (const [stock, written] of groupBy(calls, (call) => call.underlying)) {
    if (!stock) continue;
    const take = deliverer(stock, method, asOf);
    for (const call of written) deliveries.set(call.holding, take(covered(call)));
  }
  return deliveries;
}
