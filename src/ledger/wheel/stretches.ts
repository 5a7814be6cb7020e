import type { Day } from "../../model/dates.ts";
import type { Instrument } from "../../model/instrument.ts";
import { sum } from "../../model/money.ts";
import { legOf, type Move, SHARES } from "../tracks/move.ts";
import { isNothing } from "../tracks/unseen.ts";

export interface Leg {
  instrument: Instrument;
  quantity: number;
}

/** The days from a first share or option to the first close with neither. It is a campaign if an option was sold. */
export interface Stretch {
  from: Day;
  closedOn: Day | null;
  moves: Move[];
  /** What is still held. */
  legs: Map<string, Leg>;
  hadShares: boolean;
  soldOption: boolean;
}

export function stretchesOf(moves: Move[]): Stretch[] {
  const stretches: Stretch[] = [];
  let lastWithShares: Stretch | undefined;
  for (const move of moves) {
    let last = stretches.at(-1);
    const { instrument, date } = move;
    if (move.quantity === 0) {
      // Cash can come after the shares have gone, and even after the next put was sold.
      const owner = move.kind === "dividend" ? (lastWithShares ?? last) : last;
      if (move.kind !== "exchange" || owner?.closedOn === null) owner?.moves.push(move);
      continue;
    }
    if (!last || (last.closedOn !== null && last.closedOn < date)) {
      last = { from: date, closedOn: null, moves: [], legs: new Map(), hadShares: false, soldOption: false };
      stretches.push(last);
    }
    const leg = legOf(instrument);
    const quantity = sum([last.legs.get(leg)?.quantity ?? 0, move.quantity]) ?? 0;
    if (isNothing(quantity)) last.legs.delete(leg);
    else last.legs.set(leg, { instrument, quantity });
    last.moves.push(move);
    last.closedOn = last.legs.size === 0 ? date : null;
    if (leg === SHARES) {
      last.hadShares = true;
      lastWithShares = last;
    } else if (quantity < 0 && move.kind !== "reshaping") last.soldOption = true;
  }
  return stretches;
}
