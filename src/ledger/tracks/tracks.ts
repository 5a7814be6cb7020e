import type { CashEntry, CorporateAction } from "../../model/activity.ts";
import { addDays } from "../../model/dates.ts";
import { groupBy, once, shared } from "../../model/lists.ts";
import { sum } from "../../model/money.ts";
import type { Account } from "../../portfolio/schema/account.ts";
import type { Position } from "../../portfolio/schema/position.ts";
import type { Books } from "../books.ts";
import { cashOf } from "../premium.ts";
import { inOrder, legOf, type Move } from "./move.ts";
import { type Sight, sightsOf } from "./sight.ts";
import { actionKey, isShares, type Stock, stockFinder } from "./stocks.ts";
import { wholeStory } from "./unseen.ts";

/** All that one account did in one stock and its options. */
export interface Track {
  account_id: string;
  stock: Stock;
  moves: Move[];
  /** In the account's newest snapshot. */
  held: Position[];
  sight: Sight;
  /** `moves`, with those that the ledger lacks. */
  story(): Move[];
}

export function statedRatio([leg, other]: CorporateAction[]): number | undefined {
  const [, fresh, old] = /SPLIT ([\d.]+) FOR ([\d.]+)/i.exec(leg?.description ?? "") ?? [];
  if (Number(fresh) > 0 && Number(old) > 0) return Number(fresh) / Number(old);
  if (!leg || !other || leg.instrument.conid === other.instrument.conid) return undefined;
  return leg.quantity < 0 ? other.quantity / -leg.quantity : leg.quantity / -other.quantity;
}

type Add = (accountId: string, stock: Stock | undefined, move: Move) => void;
type Stocks = ReturnType<typeof stockFinder>;

function addActions(actions: CorporateAction[], stocks: Stocks, add: Add): void {
  for (const legs of groupBy(actions, actionKey).values()) {
    const bringsShares = legs.some((leg) => leg.quantity > 0 && !leg.cancellation && isShares(leg.instrument));
    for (const rows of groupBy(legs, ({ instrument }) =>
      instrument.option ? legOf(instrument) : stocks.of(instrument),
    ).values()) {
      const { account_id, date, instrument, kind: type, description, currency } = rows[0];
      const quantity = sum(rows.map((row) => row.quantity)) ?? 0;
      const keepsStake = instrument.option || rows.length > 1 || ["split", "stock_dividend"].includes(type);
      const kind = keepsStake ? "reshaping" : bringsShares ? "exchange" : "payout";
      const cash = sum(rows.map((row) => row.proceeds ?? (keepsStake ? 0 : null)));
      const ratio = quantity === 0 ? 1 : statedRatio(rows);
      add(account_id, stocks.of(instrument), { kind, date, instrument, quantity, cash, rows, ratio });
      // A spin-off has no row for the parent, which only its description names.
      const parent = type === "spin_off" && stocks.named(description?.split("(")[0] ?? "", currency);
      if (parent) add(account_id, parent, { kind: "exchange", date, instrument, quantity: 0, cash: 0, rows });
    }
  }
}

function addCash(entries: CashEntry[], stocks: Stocks, add: Add): void {
  const exDates = new Map(
    entries.filter((row) => row.action_id && row.ex_date).map((row) => [row.action_id, row.ex_date]),
  );
  for (const row of entries) {
    const { instrument, type } = row;
    if (!instrument || type === "deposit") continue;
    const kind = type === "dividend" || type === "payment_in_lieu" || type === "withholding" ? "dividend" : "cost";
    // A dividend is earned by the shares held at the close before its ex-date, even if they are gone when it is paid.
    const exDate = row.ex_date ?? exDates.get(row.action_id);
    const date = exDate ? addDays(exDate, -1) : row.date;
    add(row.account_id, stocks.of(instrument), { kind, date, instrument, quantity: 0, cash: row.amount, rows: [row] });
  }
}

/** The rows of the books, and the positions of the snapshots, by account and stock. */
export const tracksOf = shared((books: Books, accounts: Account[]): Track[] => {
  const stocks = stockFinder(books, accounts);
  const sightOf = sightsOf(books, accounts);
  const all: Track[] = [];
  const tracks = new Map<Stock, Map<string, Track>>();
  function trackOf(account_id: string, stock: Stock | undefined): Track | undefined {
    if (!stock) return undefined;
    const ofStock = tracks.get(stock) ?? new Map<string, Track>();
    const known = ofStock.get(account_id);
    if (known) return known;
    const story = once(() => wholeStory(track.moves, track.held, track.sight));
    const track: Track = { account_id, stock, moves: [], held: [], sight: sightOf(account_id), story };
    tracks.set(stock, ofStock.set(account_id, track));
    all.push(track);
    return track;
  }
  const add: Add = (accountId, stock, move) => trackOf(accountId, stock)?.moves.push(move);

  for (const fill of books.fills) {
    const { account_id, date, instrument, quantity } = fill;
    add(account_id, stocks.of(instrument), {
      kind: "fill",
      date,
      instrument,
      quantity,
      cash: cashOf(fill),
      rows: [fill],
      fill,
    });
  }
  for (const row of books.transfers) {
    const { account_id, date, instrument, quantity, direction } = row;
    const kind = direction === "out" ? "departure" : "arrival";
    if (instrument) add(account_id, stocks.of(instrument), { kind, date, instrument, quantity, cash: 0, rows: [row] });
  }
  addActions(books.corporate_actions, stocks, add);
  addCash(books.cash, stocks, add);
  for (const { account_id, positions } of accounts)
    for (const position of positions) trackOf(account_id, stocks.of(position))?.held.push(position);

  for (const { moves } of all) moves.sort(inOrder);
  return all;
});
