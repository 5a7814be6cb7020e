import type { Trade } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { compareText } from "../../model/lists.ts";
import { type Amount, divide, minus, sum, times } from "../../model/money.ts";
import { inOrder, legOf, type Move, SHARES } from "../tracks/move.ts";
import type { Stock } from "../tracks/stocks.ts";
import type { Track } from "../tracks/tracks.ts";
import type { Party } from "./parties.ts";

/** A move as the wash-sale rule needs it. Its sizes are in today's shares, so that they compare across a split. */
export interface Deal extends Pick<Move, "kind" | "date" | "instrument" | "quantity" | "fill"> {
  party: Party;
  stock: Stock;
  opened: number;
  closed: number;
  /** Today's shares for one share of that day. */
  scale: number;
  /** What a purchase cost for one of today's shares, with the premium of the option that delivered it. */
  paid: Amount;
  /** IBKR adjusts this account's wash sales in this stock itself. */
  isAdjusted: boolean;
}

/** Nine places keep a million shares right to the cent. */
export const perShare = (amount: Amount, shares: Amount): Amount => divide(amount, shares, 9);

const deliveryKey = (date: Day, right: string | null, strike: Amount): string => `${date} ${right} ${strike}`;

/** The premium a share that each day's assigned puts took in, or exercised calls cost. IBKR folds it into the lots. */
function premiums(moves: Move[]): (purchase: Trade) => Amount {
  const totals = new Map<string, { premium: Amount; shares: Amount }>();
  for (const { fill, date, instrument } of moves) {
    if (!fill || !instrument.option || fill.kind === "trade" || fill.kind === "expiry") continue;
    const key = deliveryKey(date, instrument.option.right, instrument.option.strike);
    const { premium, shares } = totals.get(key) ?? { premium: 0, shares: 0 };
    const more = times(Math.abs(fill.quantity), instrument.multiplier);
    totals.set(key, { premium: sum([premium, fill.cost_basis]), shares: sum([shares, more]) });
  }
  return ({ kind, date, price }) => {
    const total =
      kind === "trade" ? undefined : totals.get(deliveryKey(date, kind === "assignment" ? "put" : "call", price));
    return total ? divide(total.premium, total.shares) : 0;
  };
}

/** All accounts' deals in one stock and its options, in order. */
export function dealsOf(tracks: Track[], parties: Map<string, Party>): Deal[] {
  const splits = new Map<Day, number>();
  const deals: Deal[] = [];
  for (const track of tracks) {
    const party = parties.get(track.account_id);
    if (!party) continue;
    const moves = track.story();
    const premiumOf = premiums(moves);
    const isAdjusted = moves.some(({ fill }) => fill?.washes.length);
    const held = new Map<string, number>();
    for (const move of moves) {
      const { kind, date, quantity, instrument, fill } = move;
      if (quantity === 0) continue;
      const leg = legOf(instrument);
      const before = held.get(leg) ?? 0;
      held.set(leg, sum([before, quantity]) ?? 0);
      if (kind === "reshaping") {
        const ratio = move.ratio ?? (before + quantity) / before;
        if (leg === SHARES && ratio > 0 && Number.isFinite(ratio)) splits.set(date, ratio);
        continue;
      }
      const size = leg === SHARES ? 1 : (instrument.multiplier ?? 100);
      const closed = before * quantity < 0 ? Math.min(Math.abs(before), Math.abs(quantity)) * size : 0;
      const paid =
        fill && leg === SHARES && quantity > 0
          ? perShare(minus(move.cash, times(premiumOf(fill), -quantity)), -quantity)
          : null;
      deals.push({
        kind,
        date,
        instrument,
        quantity,
        fill,
        party,
        stock: track.stock,
        opened: Math.abs(quantity) * size - closed,
        closed,
        scale: 1,
        paid,
        isAdjusted,
      });
    }
  }
  for (const [date, ratio] of splits) {
    for (const deal of deals.filter((earlier) => earlier.date <= date)) {
      deal.scale *= ratio;
      deal.opened *= ratio;
      deal.closed *= ratio;
      deal.paid = divide(deal.paid, ratio);
    }
  }
  return deals.sort(byTime);
}

export const byTime = (a: Deal, b: Deal): number =>
  inOrder(a, b) || compareText(a.fill?.time ?? null, b.fill?.time ?? null);
