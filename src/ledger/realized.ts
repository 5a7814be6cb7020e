import * as z from "zod";
import { type ClosedLot, type CorporateAction, closedLotSchema, type Trade } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import { amount, day, text } from "../model/fields.ts";
import { instrumentLabel } from "../model/labels.ts";
import { groupBy, unanimous } from "../model/lists.ts";
import { type Amount, cents, minus, sum, sumToCents } from "../model/money.ts";
import { longTermOn } from "../portfolio/day-counts.ts";
import type { Books } from "./books.ts";
import { isWithin, type Period } from "./periods.ts";
import { cashOf, cashSettlements, contractDayOf } from "./premium.ts";
import { accountFields, tickerOf } from "./tallies.ts";

export const realizedSchema = z.object({
  account_id: accountFields.account_id,
  symbol: text("IBKR's symbol."),
  label: text("The instrument as a person would say it."),
  kind: z
    .enum(["lot", "wash_sale", "trade", "cash_settlement", "corporate_action"])
    .describe("`wash_sale` is IBKR's adjustment. `trade` is a trade's gain that no closed lot explains."),
  closed_on: day("Trade date. For a disallowed loss, that of its sale."),
  opened_on: closedLotSchema.shape.opened_on,
  quantity: amount("Signed as it was held: negative for a short position."),
  cost_basis: closedLotSchema.shape.cost_basis,
  realized: amount("IBKR's gain."),
  term: closedLotSchema.shape.term.describe("As IBKR marks it, or else by the holding period."),
});

/** One piece of a gain, in the household's currency and not yet rounded. */
export interface Realized extends z.infer<typeof realizedSchema> {
  ticker: string;
  /** Its trade came without closed lots, so no split by term is whole. */
  lacksLots: boolean;
  /** IBKR's figure is there, but not its exchange rate. */
  lacksRate: boolean;
}

type Piece = Pick<Realized, "kind" | "realized"> & Partial<Realized>;
type Term = ClosedLot["term"];

const DISPOSALS = new Set<CorporateAction["kind"]>(["merger", "tender", "redemption", "delisting"]);

export function termOf(lot: ClosedLot, closedOn: Day): Term {
  const since = lot.held_since ?? lot.opened_on;
  if (lot.term || lot.quantity < 0) return lot.term ?? "short";
  return since === null ? null : closedOn >= longTermOn(since) ? "long" : "short";
}

const termOfLosses = (fills: Trade[]): Term =>
  unanimous(
    fills.flatMap(({ lots, date }) =>
      lots.filter((lot) => (lot.realized_pnl ?? 0) < 0).map((lot) => termOf(lot, date)),
    ),
  );

/** A fill's lots, IBKR's wash adjustments, and whatever else its gain holds. */
function piecesOf(fill: Trade, termOfWash: (realizedOn: Day | null) => Term): Piece[] {
  const pieces: Piece[] = fill.lots.map((lot) => {
    const { opened_on, quantity, cost_basis, realized_pnl } = lot;
    return { kind: "lot", opened_on, quantity, cost_basis, realized: realized_pnl, term: termOf(lot, fill.date) };
  });
  for (const { quantity, realized_pnl: realized, realized_on } of fill.washes) {
    // A loss is disallowed in the year of its sale, though IBKR may book that on a purchase in January.
    const closed_on = (realized ?? 0) > 0 && realized_on ? realized_on : fill.date;
    pieces.push({ kind: "wash_sale", closed_on, quantity, realized, term: termOfWash(realized_on) });
  }
  const lacksLots = fill.lots.length === 0 && fill.effect !== "open";
  if (fill.realized_pnl === null)
    return lacksLots ? [...pieces, { kind: "trade", quantity: -fill.quantity, realized: null, lacksLots }] : pieces;
  const parts = pieces.map(({ realized }) => realized && -realized).concat(fill.realized_pnl);
  if (!sumToCents(parts)) return pieces;
  const whole = lacksLots &&
    fill.effect === "close" && { quantity: -fill.quantity, cost_basis: minus(0, fill.cost_basis) };
  return [...pieces, { kind: "trade", realized: sum(parts), lacksLots, ...whole }];
}

/** IBKR closes the option at 0, and may book the settlement's gain on either row. Its cost and the cash are sure. */
function settledPiece(fill: Trade, settlement: Amount): Piece {
  const stated = { quantity: -fill.quantity, cost_basis: minus(0, fill.cost_basis) };
  return {
    kind: "cash_settlement",
    ...stated,
    opened_on: unanimous(fill.lots.map((lot) => lot.opened_on)),
    realized: sum([fill.cost_basis || null, cashOf(fill), settlement]),
    term: unanimous(fill.lots.map((lot) => termOf(lot, fill.date))),
  };
}

/** All that was realized in a period, by trade date. Currency conversions are left out. */
export function realizedIn(books: Books, period: Period): Realized[] {
  const settlements = cashSettlements(books);
  const hasWashes = books.fills.some(({ washes }) => washes.length > 0);
  const sales = groupBy(hasWashes ? books.fills : [], contractDayOf);
  const lossTerms = new Map([...sales].map(([key, fills]) => [key, termOfLosses(fills)]));
  const rows: Realized[] = [];
  function add(row: Trade | CorporateAction, { kind, realized: stated, closed_on = row.date, ...piece }: Piece) {
    if (!isWithin(period, closed_on)) return;
    const realized = books.converted(stated, row);
    rows.push({
      account_id: row.account_id,
      symbol: row.instrument.symbol,
      label: instrumentLabel(row.instrument, row.date),
      kind,
      closed_on,
      opened_on: piece.opened_on ?? null,
      quantity: piece.quantity ?? null,
      cost_basis: cents(books.converted(piece.cost_basis ?? null, row)),
      realized,
      term: piece.term ?? null,
      ticker: tickerOf(row.instrument),
      lacksLots: piece.lacksLots ?? false,
      lacksRate: stated !== null && realized === null,
    });
  }

  for (const fill of books.fills) {
    if (fill.date < period.from || fill.instrument.asset_class === "forex") continue;
    const settlement = settlements.get(fill);
    const termOfWash = (day: Day | null) =>
      termOfLosses([fill]) ?? lossTerms.get(contractDayOf({ ...fill, date: day ?? fill.date })) ?? null;
    // An option that delivered shares realizes nothing itself.
    const hasDelivered = fill.instrument.option && (fill.kind === "assignment" || fill.kind === "exercise");
    if (settlement !== undefined) add(fill, settledPiece(fill, settlement));
    else if (!hasDelivered || fill.realized_pnl) for (const piece of piecesOf(fill, termOfWash)) add(fill, piece);
  }
  for (const action of books.corporate_actions) {
    const mayRealize = action.realized_pnl === null ? DISPOSALS.has(action.kind) : action.realized_pnl !== 0;
    if (mayRealize)
      add(action, { kind: "corporate_action", quantity: minus(0, action.quantity), realized: action.realized_pnl });
  }
  return rows;
}
