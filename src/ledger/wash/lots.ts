import type { Trade } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { compareText } from "../../model/lists.ts";
import { type Amount, minus, sum, times } from "../../model/money.ts";
import { type Deal, perShare } from "./deals.ts";

/** Counts of shares are scaled by splits, so they are not exact. */
export const DUST = 1e-6;

/** Replacement shares, with what they took over from those that were sold. */
export interface Carried {
  shares: number;
  /** For one share. 0 where IBKR's cost has it already, or where it is lost to an IRA. */
  loss: number;
  heldSince: Day | null;
  isFlagged: boolean;
}

/** Shares or options that were opened, and can replace something. */
export interface Opening {
  deal: Deal;
  /** Still held, and not yet a replacement. */
  free: number;
  carried: Carried[];
}

/** Shares of one origin that leave together. Amounts are for one share. */
export interface Piece {
  shares: number;
  gain: Amount;
  openedOn: Day | null;
  heldSince: Day | null;
  from: Opening | undefined;
  isFlagged: boolean;
}

/** Shares as IBKR has them, with the openings that they may come from. Amounts are for one share. */
export interface BrokerLot extends Pick<Piece, "shares" | "gain" | "openedOn" | "heldSince"> {
  cost: Amount;
  among: Opening[];
}

export const heldOf = ({ free, carried }: Opening): number =>
  carried.reduce((total, { shares }) => total + shares, free);

/** Takes a lot's shares out of its openings, and lowers its gain by the carried losses that IBKR's cost lacks. */
export function takeLot({ shares, gain, cost, openedOn, heldSince, among }: BrokerLot): Piece[] {
  const taken: (Carried & { from?: Opening })[] = [];
  let left = shares;
  for (const from of among) {
    if (left < DUST) break;
    for (const part of from.carried) {
      const some = Math.min(left, part.shares);
      if (some > DUST) taken.push({ ...part, shares: some, from });
      part.shares -= some;
      left -= some;
    }
    from.carried = from.carried.filter((part) => part.shares > DUST);
    const some = Math.min(left, from.free);
    if (some > DUST) taken.push({ shares: some, loss: 0, heldSince: null, isFlagged: false, from });
    from.free -= some;
    left -= some;
  }
  if (left > DUST) taken.push({ shares: left, loss: 0, heldSince: null, isFlagged: false });

  // Its cost shows how much IBKR has added, even where the Wash Sales option is not ticked. A cent is only rounding.
  const ours = taken.some(({ loss }) => loss) ? (sum(taken.map((part) => times(part.loss, part.shares))) ?? 0) : 0;
  const theirs = ours && (sum(taken.map((part) => times(minus(cost, part.from?.deal.paid ?? cost), part.shares))) ?? 0);
  const lacking = theirs < 0.01 ? 1 : ours - theirs < 0.01 ? 0 : 1 - theirs / ours;
  return taken.map(({ shares, loss, from, isFlagged, heldSince: carriedSince }) => {
    const opened = openedOn ?? from?.deal.fill?.date ?? null;
    const own = loss ? minus(gain, times(loss, lacking)) : gain;
    return { shares, gain: own, openedOn: opened, heldSince: carriedSince ?? heldSince ?? opened, from, isFlagged };
  });
}

/** A closing trade's gain before IBKR disallows any. A wholly disallowed loss reads 0 where Wash Sales is not ticked. */
export function gainOf(fill: Trade): Amount {
  const { realized_pnl, washes, lots, kind, effect, net_cash, cost_basis } = fill;
  if (lots.length > 0) return sum(lots.map((lot) => lot.realized_pnl));
  const gain = minus(realized_pnl, sum(washes.map((wash) => wash.realized_pnl)));
  return !gain && kind === "trade" && effect === "close" && cost_basis ? (sum([net_cash, cost_basis]) ?? gain) : gain;
}

/** What the shares of a sale had cost. Where Cost Basis is not ticked, an ordinary sale's gain shows it. */
export function costOf({ fill }: Deal): Amount {
  if (!fill) return null;
  return minus(0, fill.cost_basis) ?? (fill.kind === "trade" ? minus(fill.net_cash, gainOf(fill)) : null);
}

/** IBKR writes a cost of 0 when it has none, as after a transfer. */
const known = (gain: Amount, cost: Amount): Amount => (cost === 0 && (gain ?? 0) >= 0 ? null : gain);

/** One account's shares of one stock, oldest first. */
export function inventory() {
  const openings: Opening[] = [];
  const byId = new Map<string | null, Opening>();
  const byDay = new Map<Day | null, Opening[]>();
  const undated: Opening[] = [];
  let oldest = 0;

  function oldestOf(shares: number): { opening: Opening; shares: number }[] {
    const found = [];
    let left = shares;
    for (let index = oldest, opening = openings[index]; opening && left > DUST; opening = openings[++index]) {
      const some = Math.min(left, heldOf(opening));
      if (some > DUST) found.push({ opening, shares: some });
      else if (index === oldest) oldest++;
      left -= some;
    }
    return found;
  }

  /** Without Closed Lots: the oldest shares, each with its own gain if their costs add up to IBKR's. */
  function inferred(sale: Deal): BrokerLot[] {
    const { fill, closed } = sale;
    const total = costOf(sale);
    const parts = oldestOf(closed);
    const gain = fill ? perShare(known(gainOf(fill), total), closed) : null;
    const cost = perShare(total, closed);
    const paid = sum(parts.map(({ opening, shares }) => times(opening.deal.paid, shares)));
    const lot = {
      shares: closed,
      gain,
      cost,
      openedOn: null,
      heldSince: null,
      among: parts.map(({ opening }) => opening),
    };
    if (parts.length < 2 || Math.abs(minus(paid, total) ?? 1) > 0.02) return [lot];
    return parts.map(({ opening, shares }) => {
      const own = opening.deal.paid;
      return { ...lot, shares, gain: minus(sum([gain, cost]), own), cost: own, among: [opening] };
    });
  }

  function stated({ lots }: Trade, scale: number): BrokerLot[] {
    return lots
      .toSorted((a, b) => compareText(a.held_since ?? a.opened_on, b.held_since ?? b.opened_on))
      .map(({ quantity, realized_pnl, cost_basis, opening_id, opened_on, held_since }) => {
        const shares = Math.abs(quantity) * scale;
        const named = byId.get(opening_id);
        return {
          shares,
          gain: perShare(known(realized_pnl, cost_basis), shares),
          cost: perShare(cost_basis, shares),
          openedOn: opened_on,
          heldSince: held_since,
          among: named ? [named] : (byDay.get(opened_on) ?? undated),
        };
      });
  }

  return {
    openings,
    add(opening: Opening): void {
      const { fill, date } = opening.deal;
      openings.push(opening);
      if (fill?.id) byId.set(fill.id, opening);
      if (!fill) undated.push(opening);
      else if (!byDay.get(date)?.push(opening)) byDay.set(date, [opening]);
    },
    remove: (deal: Deal): Piece[] =>
      (deal.fill?.lots.length ? stated(deal.fill, deal.scale) : inferred(deal)).flatMap(takeLot),
  };
}
