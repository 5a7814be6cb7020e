import * as z from "zod";
import type { BookedEntry } from "../../journal/book.ts";
import { realizedBy } from "../../journal/book.ts";
import type { Entry, Fill } from "../../journal/entry.ts";
import { hasDelivered, isFill } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { booked, whyUnconverted } from "../../journal/journal.ts";
import type { ClosedLot } from "../../journal/lots.ts";
import { ifCostKnown, statedTerm } from "../../journal/lots.ts";
import { closedLotSchema } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { amount, day, text } from "../../model/fields.ts";
import { instrumentLabel } from "../../model/labels.ts";
import { groupBy, unanimous } from "../../model/lists.ts";
import type { Term } from "../../model/lots.ts";
import { termOf } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { CENT, less, plus, quantityOf, toCents, toMicros, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import { isWithin } from "../../model/period.ts";
import { isSection1256 } from "../../model/section-1256.ts";
import type { Unknown } from "../../model/unknown.ts";
import type { SymbolScope } from "../breakdown.ts";
import { accountFields, symbolFilter } from "../breakdown.ts";
import { accruedDiscount, isBill } from "./bills.ts";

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
  realized: amount("IBKR's gain, less any accrued discount of a bill."),
  term: z
    .enum(["short", "long", "60/40"])
    .nullable()
    .describe("As IBKR marks it, or else by the holding period. A Section 1256 contract is `60/40`."),
});

/** One piece of a gain, in the currency of its entry. */
export interface Piece {
  kind: z.infer<typeof realizedSchema>["kind"];
  realized: Micros;
  closedOn?: Day;
  openedOn?: Day | null;
  heldSince?: Day | null;
  quantity?: Amount;
  cost?: Micros;
  term?: Term | null;
  /** Its trade came without closed lots, so no split by term is whole. */
  lacksLots?: boolean;
  /** The part of IBKR's gain on a bill that is interest. It is in `cost`, and not in `realized`. */
  discount?: Micros;
}

/** The same in the currency of the answer. */
export interface Realized extends Pick<Piece, "kind" | "realized" | "term" | "lacksLots"> {
  entry: Entry;
  closedOn: Day;
  cost: Micros;
  discount: Micros;
  /** As it was before it was converted. */
  piece: Piece;
  unknown?: Unknown;
}

const termOfLosses = (entries: Entry[]): Term | null =>
  unanimous(
    entries.flatMap(({ fill, date }) =>
      (fill?.lots ?? []).filter((lot) => (lot.realized_pnl ?? 0) < 0).map((lot) => statedTerm(lot, date)),
    ),
  );

/** A fill's closed lots, IBKR's wash-sale adjustments, and whatever else its gain holds. */
function statedPieces(journal: Journal, entry: Fill): Piece[] {
  const { fill, date, gain, effect, account, position, security } = entry;
  if (effect === "open" && !gain && fill.lots.length + fill.washes.length === 0) return [];
  const pieces = fill.lots.map(
    (lot): Piece => ({
      kind: "lot",
      openedOn: lot.opened_on,
      heldSince: lot.held_since,
      quantity: lot.quantity,
      cost: toMicros(lot.cost_basis),
      realized: toMicros(lot.realized_pnl),
      term: statedTerm(lot, date),
    }),
  );
  for (const { quantity, realized_pnl, realized_on } of fill.washes) {
    // A loss is disallowed in the year of its sale, though IBKR may book that on a purchase in January.
    const closedOn = (realized_pnl ?? 0) > 0 && realized_on ? realized_on : date;
    const isSale = (other: Entry) =>
      other.date === (realized_on ?? date) && other.account === account && other.position === position;
    const sales = () => (security && journal.securities().get(security)?.entries.filter(isSale)) || [];
    const term = termOfLosses([entry]) ?? termOfLosses(sales());
    pieces.push({ kind: "wash_sale", closedOn, quantity, realized: toMicros(realized_pnl), term });
  }
  const rest = less(
    gain,
    totalOf(pieces, ({ realized }) => realized),
  );
  if (fill.lots.length > 0 || effect === "open") {
    if (!toCents(rest)) return pieces;
    // Where Wash Sales is not ticked, a trade's gain is more than that of its lots by the loss that IBKR disallowed.
    const losses = totalOf(fill.lots, (lot) => Math.min(toMicros(lot.realized_pnl) ?? 0, 0)) ?? 0;
    const isWash = rest !== null && rest > 0 && rest + losses < CENT && fill.washes.length === 0;
    return [
      ...pieces,
      isWash ? { kind: "wash_sale", realized: rest, term: termOfLosses([entry]) } : { kind: "trade", realized: rest },
    ];
  }
  const isWhole = gain === null || effect === "close";
  if (!isWhole) return toCents(rest) ? [...pieces, { kind: "trade", realized: rest, lacksLots: true }] : pieces;
  const cost = gain === null ? null : less(0, toMicros(fill.cost_basis));
  // There, too, a loss that is wholly disallowed reads 0.
  const hidden = rest === 0 && entry.kind === "trade" && cost ? Math.max(less(cost, entry.proceeds) ?? 0, 0) : 0;
  const washed = toCents(hidden) ? hidden : 0;
  pieces.push({
    kind: "trade",
    realized: less(rest, washed),
    lacksLots: toCents(rest) !== 0,
    quantity: -entry.quantity,
    cost,
  });
  return washed ? [...pieces, { kind: "wash_sale", realized: washed }] : pieces;
}

/** Shares of unknown date that are older than the ledger were held at least since its first day. */
function bookedTerm({ heldSince, opening }: ClosedLot, { quantity, date, account }: BookedEntry): Term | null {
  if (quantity > 0) return "short";
  const isOlder = opening?.kind === "opening_balance" && opening.date < account.traded().from;
  return termOf(heldSince, date) ?? (isOlder && termOf(account.traded().from, date) === "long" ? "long" : null);
}

/** For a merger, a cash settlement or a trade that only Option Events has, the journal's lots give the dates and terms. */
function bookedPieces(entry: BookedEntry, kind: Piece["kind"]): Piece[] {
  const { closedLots, quantity } = entry;
  const whole = { kind, quantity: -quantity + 0, realized: realizedBy(entry) };
  const pieceOf = (lots: ClosedLot[]) => ({
    openedOn: unanimous(lots.map((lot) => lot.openedOn)),
    heldSince: unanimous(lots.map((lot) => lot.heldSince)),
    cost: lots.length > 0 ? totalOf(lots, (lot) => lot.cost) : null,
    term: unanimous(lots.map((lot) => entry.fill?.lots[0]?.term ?? bookedTerm(lot, entry))),
  });
  const byDate = [
    ...groupBy(closedLots, (lot) => `${lot.openedOn} ${lot.heldSince} ${bookedTerm(lot, entry)}`).values(),
  ];
  const addsUp = totalOf(closedLots, (lot) => lot.gain) === whole.realized && !closedLots.some((lot) => lot.isAverage);
  if (byDate.length < 2 || !addsUp) return [{ ...whole, ...pieceOf(closedLots) }];
  return byDate.map((lots) => ({
    kind,
    quantity: -Math.sign(quantity) * quantityOf(lots),
    realized: totalOf(lots, (lot) => lot.gain),
    ...pieceOf(lots),
  }));
}

function brokersPieces(journal: Journal, entry: Entry): Piece[] {
  const { actions, settlements, needsOwnGain, gain } = entry;
  // An option that delivered shares realizes nothing itself.
  if (hasDelivered(entry) && !gain) return [];
  if (isFill(entry) && !settlements && !needsOwnGain) return statedPieces(journal, entry);
  const withLots = (settlements || gain !== 0) && booked(journal, entry);
  if (!withLots || (!actions && withLots.closed === 0 && !settlements)) return [];
  return bookedPieces(withLots, actions ? "corporate_action" : settlements ? "cash_settlement" : "lot");
}

/** The pieces of an entry's capital gain, in its own currency. */
export function piecesOf(journal: Journal, entry: Entry): Piece[] {
  if (!entry.security || entry.cancellation) return [];
  const pieces = brokersPieces(journal, entry);
  for (const piece of pieces) {
    // An option can be written for no more than its commission, so only a long position's cost of 0 is suspect.
    if ((piece.kind === "lot" || piece.kind === "trade") && entry.quantity < 0)
      piece.realized = ifCostKnown(piece.realized, piece.cost ?? null);
    if (!isBill(entry)) continue;
    piece.discount = accruedDiscount(entry, piece);
    piece.realized = less(piece.realized, piece.discount);
    piece.cost = plus(piece.cost ?? null, piece.discount);
  }
  return pieces;
}

export function whyUnknown(entry: Entry, { kind, realized, cost }: Piece, currency: string): Unknown {
  if (realized !== null)
    return whyUnconverted(entry, { category: "trade", currency: entry.currency, amount: realized }, currency);
  const label = entry.instrument ? instrumentLabel(entry.instrument, entry.date) : "";
  const code = kind === "cash_settlement" ? "settlement_unknown" : cost === 0 ? "cost_unknown" : "gain_unknown";
  return { code, account_id: entry.account.account_id, date: entry.date, label };
}

/** All that was realized in a period, by trade date. Currency conversions are left out. */
export function realizedIn(journal: Journal, scope: SymbolScope, currency = journal.currency): Realized[] {
  const { period } = scope;
  const [chosen, isAsked] = [new Set(scope.accounts), symbolFilter(scope.symbol)];
  const rows: Realized[] = [];
  for (const entry of journal.entries()) {
    if (entry.date < period.from || !chosen.has(entry.account) || !isAsked(entry)) continue;
    const convert = (amount: Micros = null) => journal.rates.convert(amount, entry, entry.currency, currency);
    for (const piece of piecesOf(journal, entry)) {
      const { kind, term, lacksLots, closedOn = entry.date } = piece;
      if (!isWithin(period, closedOn)) continue;
      const realized = convert(piece.realized);
      const cost = convert(piece.cost);
      const discount = convert(piece.discount ?? 0);
      const unknown = realized === null ? whyUnknown(entry, piece, currency) : undefined;
      rows.push({ kind, term, lacksLots, entry, closedOn, realized, cost, discount, piece, unknown });
    }
  }
  return rows;
}

/** A bill that earned just its discount has no capital gain to list. */
export const isAllInterest = ({ discount, realized }: Realized): boolean => !!discount && realized === 0;

export const realizedRecord = ({
  entry,
  piece,
  closedOn,
  cost,
  realized,
  unknown,
}: Realized): z.infer<typeof realizedSchema> => ({
  account_id: entry.account.account_id,
  symbol: entry.instrument?.symbol ?? "",
  label: entry.instrument ? instrumentLabel(entry.instrument, entry.date) : "",
  kind: piece.kind,
  closed_on: closedOn,
  opened_on: piece.openedOn ?? null,
  quantity: piece.quantity ?? null,
  cost_basis: unknown?.code === "cost_unknown" ? null : toCents(cost),
  realized: toCents(realized),
  term: isSection1256(entry.instrument) ? "60/40" : (piece.term ?? null),
});
