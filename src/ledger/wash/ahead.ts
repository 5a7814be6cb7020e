import { type Day, later } from "../../model/dates.ts";
import { instrumentLabel } from "../../model/labels.ts";
import { compareText, distinct, groupBy } from "../../model/lists.ts";
import { type Amount, cents, divide, minus, sum, times } from "../../model/money.ts";
import type { Position } from "../../portfolio/schema/position.ts";
import type { Stock } from "../tracks/stocks.ts";
import { type BrokerLot, DUST, heldOf, type Opening, takeLot } from "./lots.ts";
import { isSameOrder, type Loss } from "./matching.ts";
import { isPermanentIn, type Party } from "./parties.ts";
import { firstClearDay, queueOf, windowAround } from "./queue.ts";
import type { DoNotBuy, DoNotSell, PutAtRisk } from "./schema.ts";

/* What a trade or an assignment from today on would wash. */

export const tidyShares = (shares: number): number => Math.round(shares / DUST) / 1e6;
const totalShares = (parts: { shares: number }[]): number =>
  tidyShares(parts.reduce((total, { shares }) => total + shares, 0));
const totalLoss = (parts: { shares: number; each: Amount }[]): Amount =>
  cents(sum(parts.map(({ shares, each }) => times(each, shares))));

/** `open` are the losses that are still unmatched and within their window, oldest first. */
export function doNotBuy({ symbol, currency }: Stock, open: Loss[], dividendDays: Day[]): DoNotBuy[] {
  const sold_on = open.at(-1)?.sale.date;
  if (!sold_on) return [];
  const parts = open.map(({ each, unmatched }) => ({ each, shares: unmatched }));
  const buy_again_on = firstClearDay(sold_on);
  return [
    {
      symbol,
      buy_again_on,
      sold_on,
      account_ids: distinct(open.map(({ sale }) => sale.party.account_id)),
      shares: totalShares(parts),
      loss_at_risk: totalLoss(parts),
      currency,
      dividend_on: dividendDays.filter((day) => day < buy_again_on).sort()[0] ?? null,
    },
  ];
}

export function putsAtRisk(stock: Stock, party: Party, held: Position[], open: Loss[], today: Day): PutAtRisk[] {
  const latest = open.at(-1)?.sale.date;
  if (!latest) return [];
  return held.flatMap((put) => {
    if (put.option?.right !== "put" || put.quantity >= 0) return [];
    const { expiry, shares_per_contract } = put.option;
    const delivered = times(-put.quantity, shares_per_contract);
    const washes_until = windowAround(latest).to;
    const expires_in_window = expiry === null ? null : expiry <= washes_until;
    // At expiry it reaches only the losses whose window is still open then.
    const reached =
      expiry && expires_in_window ? open.filter(({ sale }) => sale.date >= windowAround(expiry).from) : open;
    let left = delivered ?? 0;
    const parts = reached.map(({ each, unmatched }) => {
      const shares = Math.min(left, unmatched);
      left -= shares;
      return { each, shares };
    });
    return {
      account_id: party.account_id,
      alias: party.alias,
      symbol: put.symbol,
      label: instrumentLabel(put, today, put.quantity),
      underlying: stock.symbol,
      expiry,
      sold_on: latest,
      washes_until,
      expires_in_window,
      shares: delivered === null ? null : totalShares(parts),
      loss_at_risk: delivered === null ? null : totalLoss(parts),
      currency: stock.currency,
      permanent: isPermanentIn(party),
    };
  });
}

type HeldLot = Omit<BrokerLot, "gain">;

/** Oldest first. Without Lot rows, they are the ledger's purchases and the rest of the position. */
function lotsOf({ tax_lots, quantity, cost_basis }: Position, own: Opening[]): HeldLot[] {
  const byDay = groupBy(own, ({ deal }): Day | null => deal.date);
  const lots = tax_lots.map((lot) => ({
    shares: lot.quantity,
    cost: divide(lot.cost_basis, lot.quantity),
    openedOn: lot.opened_on,
    heldSince: lot.held_since,
    among: byDay.get(lot.opened_on) ?? [],
  }));
  if (lots.length > 0) return lots;
  const bought = own.map((opening) => ({
    shares: heldOf(opening),
    cost: opening.deal.paid,
    openedOn: opening.deal.date,
    heldSince: null,
    among: [opening],
  }));
  const shares = quantity - totalShares(bought);
  const cost = divide(minus(cost_basis, sum(bought.map((lot) => times(lot.cost, lot.shares)))), shares);
  return shares > DUST ? [{ shares, cost, openedOn: null, heldSince: null, among: [] }, ...bought] : bought;
}

interface Outlet {
  call: string | null;
  price: Amount;
  shares: number;
}

/** Sells the losing lots one by one on a copy of the purchases, so that two recent lots do not each replace the other. */
function washedBy(outlets: Outlet[], position: Position, party: Party, purchases: Opening[], today: Day) {
  const copies = purchases.map((opening) => ({ ...opening, carried: opening.carried.map((part) => ({ ...part })) }));
  const days = { from: windowAround(today).from, to: "9999" };
  const recent = queueOf(copies);
  const lots = lotsOf(
    position,
    copies.filter(({ deal }) => deal.party === party),
  );
  const used = new Map<Opening, number>();
  let next = 0;
  return outlets.map(({ call, price, shares }) => {
    const parts: { shares: number; each: Amount; by: Opening; from: Opening | undefined }[] = [];
    for (let left = shares, lot = lots[next]; lot && left > DUST; lot = lots[next]) {
      const some = Math.min(left, lot.shares);
      left -= some;
      lot.shares -= some;
      if (lot.shares < DUST) next++;
      const gain = minus(price, lot.cost);
      const carriesLoss = lot.among.some(({ carried }) => carried.length > 0);
      if (call === null && gain !== null && gain >= 0 && !carriesLoss) continue;
      for (const piece of takeLot({ ...lot, shares: some, gain })) {
        let losing = (piece.gain ?? -1) < 0 ? piece.shares : 0;
        while (losing > DUST) {
          const by = recent.earliest(
            days,
            (opening) => !isSameOrder(opening.deal, piece.from?.deal) && opening.free - (used.get(opening) ?? 0) > DUST,
          );
          if (!by) break;
          const matched = Math.min(losing, by.free - (used.get(by) ?? 0));
          parts.push({ shares: matched, each: times(piece.gain, -1), by, from: piece.from });
          used.set(by, (used.get(by) ?? 0) + matched);
          losing -= matched;
        }
      }
    }
    return { call, parts };
  });
}

/** `purchases` are all accounts' purchases of the stock that are still held. */
export function doNotSell(stock: Stock, party: Party, held: Position[], purchases: Opening[], today: Day): DoNotSell[] {
  const position = held.find(({ option, quantity }) => !option && quantity > 0);
  const { from } = windowAround(today);
  const recent = purchases.filter(({ deal, free }) => deal.date >= from && free > DUST);
  if (!position || party.kind === "ira" || recent.length === 0) return [];
  const calls = held
    .toSorted((a, b) => compareText(a.option?.expiry ?? null, b.option?.expiry ?? null))
    .flatMap(({ symbol, option, quantity, multiplier }) => {
      if (!option?.covered_contracts || !option.shares_per_contract) return [];
      const proceeds = sum([times(option.strike, multiplier), divide(option.premium_received ?? 0, -quantity)]);
      const shares = option.covered_contracts * option.shares_per_contract;
      return { call: symbol, price: divide(proceeds, option.shares_per_contract), shares };
    });
  const atMarket = { call: null, price: position.price || null, shares: position.quantity };
  return [[atMarket], calls]
    .flatMap((outlets) => washedBy(outlets, position, party, purchases, today))
    .flatMap(({ call, parts }) => {
      const [first] = parts;
      // Any later purchase takes the place of one that drops out of the window.
      const latest = first && recent.findLast(({ deal }) => !isSameOrder(deal, first.from?.deal));
      if (!latest) return [];
      const bought_on = parts.reduce((day, { by }) => later(by.deal.date, day), latest.deal.date);
      return {
        account_id: party.account_id,
        alias: party.alias,
        symbol: stock.symbol,
        shares: totalShares(parts),
        clear_on: firstClearDay(bought_on),
        bought_on,
        replacement_account_ids: distinct(
          [...parts.map(({ by }) => by), latest].map(({ deal }) => deal.party.account_id),
        ),
        loss_at_risk: totalLoss(parts),
        permanent_loss: totalLoss(parts.filter(({ by }) => by.deal.party.kind === "ira")),
        currency: stock.currency,
        call,
      };
    });
}
