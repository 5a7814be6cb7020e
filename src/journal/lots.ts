import type { StatedClosedLot } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import { compareText, concatenated } from "../model/lists.ts";
import type { Lot, Term } from "../model/lots.ts";
import { averageLot, newLot, statedLots, takeLots, termOf } from "../model/lots.ts";
import type { Micros } from "../model/micros.ts";
import {
  addQuantity,
  CENT,
  isNothing,
  less,
  partOf,
  plus,
  quantityOf,
  shareOut,
  toMicros,
  totalOf,
} from "../model/micros.ts";
import type { Holding } from "../model/observation.ts";
import type { LotMethod } from "../model/preferences.ts";
import type { Entry } from "./entry.ts";
import { gainBeforeWashes } from "./entry.ts";

/* The journal keeps its own lots, to know which entry opened each. Wherever IBKR states a lot or a cost, that counts. */

export interface BookedLot extends Lot {
  /** The entry that opened it, perhaps in another account. Null where the journal cannot tell. */
  opening: Entry | null;
  /** The cost by the ledger's own rows, with any assigned option's premium. IBKR's `cost` may also hold a washed loss. */
  paid: Micros;
  /** How many of its shares each one that was opened has become. */
  splitRatio: number;
}

export interface ClosedLot extends BookedLot {
  /** The gain before any loss is disallowed. */
  gain: Micros;
}

/** Booking and wash sales fill these in. Every lot has them from the start, since lots with the same fields are read faster. */
const FILLED_IN_LATER = {
  row: undefined,
  gain: undefined,
  replaced: undefined,
  statedSince: undefined,
  disallowed: undefined,
  calls: undefined,
  stopped: undefined,
};

export const bookedLot = (quantity: number, opening: Entry | null, paid: Micros): BookedLot =>
  Object.assign(
    newLot(quantity, paid, opening?.fill ? opening.date : null),
    { opening, paid, splitRatio: 1 },
    FILLED_IN_LATER,
  );

/** Takes `quantity` from the lots, and adds one of unknown origin for what they lack. */
export function takeAll(lots: BookedLot[], quantity: number, order: Parameters<typeof takeLots<BookedLot>>[2]) {
  const taken = takeLots(lots, quantity, order);
  const lacking = addQuantity(quantity, -quantityOf(taken));
  return lacking > 0 && (taken.length === 0 || !isNothing(lacking))
    ? [...taken, bookedLot(lacking, null, null)]
    : taken;
}

/** Takes out the journal's lots that one of IBKR's stands for, and gives them IBKR's cost and dates. */
function takeStated(lots: BookedLot[], stated: Lot, openingId: string | null = null): BookedLot[] {
  const isOfDay = ({ openedOn }: Lot) => openedOn === stated.openedOn;
  const hasItsCost = ({ paid, quantity }: BookedLot) =>
    Math.abs((paid ?? 0) / quantity - (stated.cost ?? 0) / stated.quantity) < CENT / 2;
  const taken = takeAll(
    lots,
    stated.quantity,
    (open) =>
      (openingId ? open.find(({ opening }) => opening?.fill?.id === openingId) : undefined) ??
      open.find((lot) => isOfDay(lot) && hasItsCost(lot)) ??
      open.find(isOfDay) ??
      open.find(({ openedOn }) => openedOn === null),
  );
  const costFor = shareOut(stated.cost, quantityOf(taken));
  for (const lot of taken) {
    lot.cost = costFor(lot.quantity);
    lot.openedOn = stated.openedOn ?? lot.openedOn;
    lot.heldSince = stated.heldSince ?? lot.openedOn;
    lot.row = stated.row;
  }
  return taken;
}

/**
 * Makes the lots' costs add up to IBKR's total. Lots of unknown cost get the rest. If there are none, each share takes
 * an equal part of the difference, as it does of a return of capital.
 */
export function withTotalCost<Some extends BookedLot>(lots: Some[], total: Micros): Some[] {
  const unknown = lots.filter(({ cost }) => cost === null);
  const rest = less(
    total,
    totalOf(lots, ({ cost }) => cost ?? 0),
  );
  if (rest === null || (unknown.length === 0 && Math.abs(rest) <= 2 * CENT)) return lots;
  const adjusted = unknown.length > 0 ? unknown : lots;
  const size = quantityOf(adjusted);
  // A difference that outweighs a lot's whole cost shows that IBKR has other lots, so only the average is known.
  const isOutweighed = adjusted.some(({ cost, quantity }) => cost && (cost + (rest * quantity) / size) * cost < 0);
  const partFor = shareOut(isOutweighed ? total : rest, size);
  for (const lot of adjusted) {
    lot.cost = plus(isOutweighed ? 0 : (lot.cost ?? 0), partFor(lot.quantity));
    lot.isAverage = lots.length > 1 || lot.openedOn === null;
  }
  return lots;
}

/** IBKR writes a cost of 0 when it has none, as after a transfer. It then reports the proceeds as gain, so the gain is unknown. */
export const ifCostKnown = (gain: Micros, cost: Micros): Micros => (cost === 0 && (gain ?? 0) >= 0 ? null : gain);

/** A short position can truly cost nothing, as when an option is written for no more than its commission. */
const statedGain = ({ quantity }: Entry, gain: Micros, cost: Micros): Micros =>
  quantity < 0 ? ifCostKnown(gain, cost) : gain;

/** Gives each lot its share of the proceeds, less its cost. */
function withGains(lots: BookedLot[], proceeds: Micros): ClosedLot[] {
  const proceedsFor = shareOut(proceeds, quantityOf(lots));
  return lots.map((lot) => Object.assign(lot, { gain: less(proceedsFor(lot.quantity), lot.cost) }));
}

function withSharedGain(lots: BookedLot[], gain: Micros): ClosedLot[] {
  const gainFor = shareOut(gain, quantityOf(lots));
  return lots.map((lot) => Object.assign(lot, { gain: gainFor(lot.quantity) }));
}

/** IBKR's cost and gain for a close that came without its lots. The gain is the one before any loss is disallowed. */
function statedResult(entry: Entry, closed: number) {
  const { fill, kind, effect, quantity, netCash, proceeds } = entry;
  const gain = gainBeforeWashes(entry.gain, fill);
  const isPlain = kind === "trade" || kind === "cash_merger";
  // The cash and the cost of a fill that also opens the opposite position are those of both parts.
  const isTurn = closed < Math.abs(quantity);
  const received = partOf(fill ? netCash : proceeds, closed, Math.abs(quantity));
  const stated = isTurn && isPlain && gain !== null ? null : less(0, toMicros(fill?.cost_basis ?? null));
  const cost = stated ?? (isPlain ? less(received, gain) : null);
  // A loss that is wholly disallowed reads 0 where Wash Sales is not ticked.
  const isHidden = !gain && kind === "trade" && effect === "close" && !!fill?.cost_basis;
  return { cost, gain: statedGain(entry, (isHidden ? less(netCash, cost) : null) ?? gain, cost) };
}

/**
 * Takes the lots that an entry closes out of `lots`. They are IBKR's closed lots if it gives them, and otherwise those
 * next in line by the account's method. `proceeds` serve where IBKR states no gain.
 */
export function closeLots(lots: BookedLot[], entry: Entry, quantity: number, proceeds: Micros): ClosedLot[] {
  const rows = entry.fill?.lots ?? [];
  // The lots whose holding period a wash sale has moved back come first, as they do among the replacements.
  const inOrder = rows.toSorted((a, b) => compareText(a.held_since ?? a.opened_on, b.held_since ?? b.opened_on));
  if (rows.length > 0)
    return concatenated(
      inOrder.map((row) => {
        const stated = newLot(row.quantity, toMicros(row.cost_basis), row.opened_on, row.held_since);
        const gain = statedGain(entry, toMicros(row.realized_pnl), stated.cost);
        return withSharedGain(takeStated(lots, stated, row.opening_id), gain);
      }),
    );
  const taken = takeAll(lots, quantity, entry.account.lot_method);
  if (entry.transfer) return withSharedGain(withTotalCost(taken, less(0, toMicros(entry.transfer.cost_basis))), 0);
  if (entry.needsOwnGain) return withGains(taken, proceeds);
  const { cost, gain } = statedResult(entry, quantity);
  if (cost === null) return withSharedGain(taken, gain);
  return withGains(withTotalCost(taken, cost), plus(cost, gain));
}

/** The lots of a holding in a snapshot: IBKR's if the statement has them, else the journal's, else one at the average. */
export function lotsOfHolding(holding: Holding, own: BookedLot[], method: LotMethod): BookedLot[] {
  const copies = own.map((lot) => ({ ...lot }));
  const stated = statedLots(holding, method);
  if (stated) return stated.flatMap((lot) => takeStated(copies, lot));
  const isWhole = holding.cost_basis !== null && isNothing(quantityOf(own) - Math.abs(holding.quantity));
  return isWhole
    ? withTotalCost(copies, toMicros(holding.cost_basis))
    : [{ ...averageLot(holding), opening: null, paid: null, splitRatio: 1 }];
}

/** The term of one of IBKR's closed lots: as IBKR marks it, or else by its holding period. A short position is short term. */
export const statedTerm = (lot: StatedClosedLot, closedOn: Day): Term | null =>
  lot.term ?? (lot.quantity < 0 ? "short" : termOf(lot.held_since ?? lot.opened_on, closedOn));
