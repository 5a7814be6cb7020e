import { addDays, type Day, daysBetween } from "../../model/dates.ts";
import { compareText, groupBy } from "../../model/lists.ts";
import { type Amount, minus, times } from "../../model/money.ts";
import type { Period } from "../periods.ts";
import { byTime, type Deal, perShare } from "./deals.ts";
import { costOf, DUST, gainOf, inventory, type Opening, type Piece } from "./lots.ts";
import { type Queue, queueOf } from "./queue.ts";
import type { Flag } from "./schema.ts";

export interface Loss {
  sale: Deal;
  /** For one share, and positive. Null where the sale's result is unknown. */
  each: Amount;
  /** Shares that nothing has replaced for certain. */
  unmatched: number;
}

export interface Match {
  loss: Loss;
  replacement: Deal;
  shares: number;
  flag: Flag | null;
  /** Where the replacement takes over the loss: the start of its holding period. */
  carried?: { heldSince: Day | null };
}

const isShares = ({ instrument }: Deal): boolean => instrument.option === null;
const isPurchase = (deal: Deal): boolean => isShares(deal) && deal.quantity > 0 && deal.opened > DUST;
const isDisposal = (deal: Deal): boolean => isShares(deal) && deal.quantity < 0 && deal.closed > DUST;
const openingOf = (deal: Deal, free = deal.opened): Opening => ({ deal, free, carried: [] });

/** The rest of the purchase that is being sold replaces nothing, and nor do the other fills of its order. */
export const isSameOrder = (a: Deal, b: Deal | undefined): boolean =>
  a === b || (!!a.fill?.order_id && a.fill.order_id === b?.fill?.order_id && a.date === b.date && a.party === b.party);

function flagOf({ sale, each }: Loss, piece: Piece, bought: Deal): Flag | null {
  const [seller, buyer] = [sale.party, bought.party];
  if (seller.kind === "unknown" || buyer.kind === "unknown") return "unknown_tax_type";
  if (buyer.kind === "ira" && buyer.owner !== seller.owner) return "other_owners_ira";
  if (piece.from?.deal.fill ? byTime(bought, piece.from.deal) < 0 : bought.date < (piece.openedOn ?? ""))
    return "bought_before_lot";
  const cost = perShare(costOf(sale), sale.closed);
  const mayBeTheSold =
    buyer === seller && byTime(bought, sale) < 0 && Math.abs(minus(cost, bought.paid) ?? 0) < (each ?? 0) / 100;
  if (sale.fill?.lots.length === 0 && mayBeTheSold) return "lots_unknown";
  return piece.isFlagged ? "follows_flagged" : null;
}

/** No statement has the stock's price of that moment, so the sale's price stands in, or a very large premium. */
function seemsInTheMoney({ instrument, fill }: Deal, sale: Deal): boolean {
  const strike = instrument.option?.strike ?? 0;
  return strike > (sale.fill?.price ?? 0) || (fill?.price ?? 0) >= strike / 10;
}

/** Matches the losses in one stock with what replaced them. `similar` are the deals in stocks much like it. */
export function matchLosses(deals: Deal[], similar: Deal[], windowAround: (day: Day) => Period) {
  const matches: Match[] = [];
  const losses: Loss[] = [];
  const traded = deals.filter((deal) => deal.fill && deal.opened > DUST);
  const waiting = (among: Deal[]): Queue => queueOf(among.map((deal) => openingOf(deal)));
  const openings = new Map(deals.filter(isPurchase).map((deal) => [deal, openingOf(deal)]));
  const purchases = [...openings.values()].filter(({ deal }) => deal.fill);
  const inIras = queueOf(purchases.filter(({ deal }) => deal.party.kind === "ira"));
  const elsewhere = queueOf(purchases.filter(({ deal }) => deal.party.kind !== "ira"));
  const calls = waiting(traded.filter((deal) => deal.instrument.option?.right === "call" && deal.quantity > 0));
  const puts = waiting(traded.filter((deal) => deal.instrument.option?.right === "put" && deal.quantity < 0));
  const alike = waiting(similar.filter((deal) => deal.fill && isPurchase(deal)));
  const anything = waiting(traded);
  const gone = waiting([]);
  const inventories = new Map([...groupBy(deals, (deal) => deal.party).keys()].map((party) => [party, inventory()]));

  /** Gives the shares that are left. A flag changes no basis, and leaves the loss open to a later purchase. */
  function flagWith(
    queue: Queue,
    flag: Flag,
    loss: Loss,
    shares: number,
    days: Period,
    counts: (deal: Deal) => boolean,
  ): number {
    let left = shares;
    while (left > DUST) {
      const opening = queue.earliest(days, ({ deal }) => counts(deal));
      if (!opening) break;
      const some = Math.min(left, opening.free);
      matches.push({ loss, replacement: opening.deal, shares: some, flag });
      opening.free -= some;
      left -= some;
    }
    return left;
  }

  function replace(loss: Loss, piece: Piece, days: Period): void {
    const { sale, each } = loss;
    const isOther = (deal: Deal) => !isSameOrder(deal, piece.from?.deal);
    const next = (queue: Queue) => queue.earliest(days, ({ deal }) => isOther(deal));
    const earliest = () =>
      [next(inIras), next(elsewhere)].filter((found) => found !== undefined).sort((a, b) => byTime(a.deal, b.deal))[0];
    let left = piece.shares;
    if (each === null) {
      const opening = earliest();
      if (opening)
        matches.push({ loss, replacement: opening.deal, shares: Math.min(left, opening.free), flag: "unknown_cost" });
      return;
    }
    const taken: [Opening, number][] = [];
    for (let opening = earliest(); opening && left > DUST; opening = earliest()) {
      const shares = Math.min(left, opening.free);
      taken.push([opening, shares]);
      opening.free -= shares;
      left -= shares;
    }
    const wentTo = (isIra: boolean) => taken.some(([{ deal }]) => (deal.party.kind === "ira") === isIra);
    const isContested = (wentTo(true) && next(elsewhere)) || (wentTo(false) && next(inIras));
    for (const [opening, shares] of taken) {
      const { deal } = opening;
      const doubt = flagOf(loss, piece, deal);
      const flag = doubt ?? (isContested ? "competing_purchases" : null);
      const isLost = deal.party.kind === "ira";
      const heldSince = piece.heldSince && addDays(deal.date, -daysBetween(piece.heldSince, sale.date));
      const isOursToCarry = !isLost && !(deal.party === sale.party && deal.isAdjusted);
      opening.carried.push({ shares, loss: isOursToCarry ? each : 0, heldSince, isFlagged: flag !== null });
      matches.push({ loss, replacement: deal, shares, flag, carried: isLost ? undefined : { heldSince } });
      if (!doubt) loss.unmatched -= shares;
    }
    left = flagWith(calls, "call_bought", loss, left, days, () => true);
    left = flagWith(puts, "put_sold", loss, left, days, (put) => seemsInTheMoney(put, sale));
    left = flagWith(alike, "similar_security", loss, left, days, () => true);
    flagWith(
      gone,
      "already_sold",
      loss,
      left,
      days,
      (deal) => isOther(deal) && (!!piece.from?.deal.fill || deal.date !== piece.openedOn),
    );
  }

  /** Sales with no purchase between them on one day are one sale, in which no share replaces another. */
  let together: { sale: Deal; piece: Piece }[] = [];
  function settle(): void {
    const [first] = together;
    if (!first) return;
    const days = windowAround(first.sale.date);
    const spent: Opening[] = [];
    for (const { sale, piece } of together.sort((a, b) => compareText(a.piece.openedOn, b.piece.openedOn))) {
      const { shares, gain, from } = piece;
      if (sale.fill && sale.party.kind !== "ira" && (gain === null || gain * shares <= -0.005)) {
        const loss = { sale, each: times(gain, -1), unmatched: shares };
        losses.push(loss);
        replace(loss, piece, days);
      } else if (from?.deal.fill && from.deal.date >= days.from) spent.push(openingOf(from.deal, shares));
    }
    for (const opening of spent) gone.prepend(opening);
    together = [];
  }

  function flagOtherLoss(sale: Deal): void {
    const gain = sale.fill && sale.party.kind !== "ira" ? gainOf(sale.fill) : null;
    if (gain === null || gain >= 0) return;
    const loss = { sale, each: perShare(-gain, sale.closed), unmatched: 0 };
    // The new leg of a roll can be stamped before the old one.
    const isLater = (deal: Deal) => deal.instrument.symbol !== sale.instrument.symbol || byTime(deal, sale) >= 0;
    const days = { from: sale.date, to: windowAround(sale.date).to };
    loss.unmatched = flagWith(
      anything,
      isShares(sale) ? "short_sale" : "option_loss",
      loss,
      sale.closed,
      days,
      isLater,
    );
    losses.push(loss);
  }

  for (const deal of deals) {
    const opening = openings.get(deal);
    const held = inventories.get(deal.party);
    if (opening || deal.date !== together[0]?.sale.date) settle();
    if (opening) held?.add(opening);
    if (isDisposal(deal)) for (const piece of held?.remove(deal) ?? []) together.push({ sale: deal, piece });
    else if (deal.closed > DUST) flagOtherLoss(deal);
  }
  settle();
  return { matches, losses, purchases };
}

/** As against a loss on an option or a short sale, which is only ever flagged. */
export const isOnShares = ({ sale }: Loss): boolean => isDisposal(sale);
