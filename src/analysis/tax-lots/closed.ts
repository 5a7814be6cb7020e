import type { PositionHistory } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { groupBy } from "../../model/lists.ts";
import type { Lot, Term } from "../../model/lots.ts";
import { takeLots, termOf, termOfLot } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { quantityOf, totalOf } from "../../model/micros.ts";
import { sideClosed } from "../wash-sales/match.ts";
import { missingRateOf, onlyCertain } from "../wash-sales/replacements.ts";
import { mayBeWashed } from "../wash-sales/stocks.ts";
import { isLongTermLoss, taxLotsByHistory } from "./tax-lots.ts";

/** A closed lot as the return has it. Its gain there is `gain - carriedIn + disallowed`, beside IBKR's own wash-sale rows. */
export interface ClosedTaxLot extends Lot {
  gain: Micros;
  /** The loss that a wash sale carried into it, and that IBKR's cost lacks. */
  carriedIn: number;
  /** The part of its loss that a wash sale disallows, beyond what IBKR has disallowed. */
  disallowed: number;
  /** A day whose missing rate leaves `carriedIn` unknown in dollars. */
  rateMissingOn?: Day;
  brokerTerm: Term | null;
  term: Term | null;
}

/** Splits off the contracts whose loss is long term, because of the shares that they covered. */
function withLongTermLosses(journal: Journal, history: PositionHistory, entry: Entry, lots: ClosedTaxLot[]) {
  const losses = lots.filter(({ gain, carriedIn }) => gain !== null && gain < carriedIn);
  if (losses.length === 0) return lots;
  const long = journal
    .cached(taxLotsByHistory)(history)
    .behind(entry)
    .filter((pair) => isLongTermLoss(journal, history.security, pair))
    .flatMap(({ call, count }) => {
      const own = losses.filter(({ openedOn, quantity }) => openedOn === call.writtenOn && quantity > 0);
      return takeLots(own, (call.contracts * count) / call.shares, "fifo");
    });
  if (long.length === 0) return lots;
  // Several lots of shares can stand behind one contract.
  const joined = [...groupBy(long, ({ openedOn }) => openedOn).values()].map(
    (parts): ClosedTaxLot => ({
      ...parts[0],
      quantity: quantityOf(parts),
      cost: totalOf(parts, ({ cost }) => cost),
      gain: totalOf(parts, ({ gain }) => gain),
      carriedIn: totalOf(parts, ({ carriedIn }) => carriedIn) ?? 0,
      disallowed: totalOf(parts, ({ disallowed }) => disallowed) ?? 0,
      term: "long",
    }),
  );
  return [...lots.filter(({ quantity }) => quantity > 0), ...joined];
}

/** The lots that an entry closed, with what is certain applied. Undefined where IBKR's figures stand. */
export function closedTaxLots(journal: Journal, entry: Entry): ClosedTaxLot[] | undefined {
  const { security, account, date, fill } = entry;
  if (!security?.isWashable || account.tax_class === "ira") return undefined;
  const isShort = sideClosed(entry).startsWith("short");
  // Without a wash sale, only the term of held shares or of a loss on a written call can change.
  const hasLost = (entry.gain ?? -1) < 0 || !!fill?.lots.some(({ realized_pnl }) => (realized_pnl ?? 0) < 0);
  const mayChangeTerm = isOptionEntry(entry) ? sideClosed(entry) === "short call" && hasLost : !isShort;
  if (!mayChangeTerm && !journal.cached(mayBeWashed)(security)) return undefined;
  const history = journal.book(security).histories.find((own) => own.account === account);
  if (!history) return undefined;
  const { closed } = journal.cached(taxLotsByHistory)(history);
  const lots = closed(entry).map((sold): ClosedTaxLot => {
    const lot = onlyCertain(sold);
    const statedSince = sold.statedSince === undefined ? sold.heldSince : sold.statedSince;
    const row = fill?.lots.find(
      (one) => one.opened_on === lot.openedOn && (one.held_since ?? one.opened_on) === statedSince,
    );
    const byDates = isShort ? "short" : termOf(statedSince, date);
    const brokerTerm = row?.term ?? byDates;
    // Where a call leaves the term unknown, the dates decide and `lotReview` says so.
    const ours = isShort ? "short" : (termOfLot(lot, date) ?? termOf(lot.heldSince, date));
    const term = ours === byDates || ours === null ? brokerTerm : ours;
    const { quantity, cost, washedLoss, openedOn, heldSince, isAverage, gain } = lot;
    const [carriedIn, disallowed] = [washedLoss ?? 0, sold.disallowed ?? 0];
    return {
      quantity,
      cost,
      washedLoss,
      openedOn,
      heldSince,
      isAverage,
      gain,
      carriedIn,
      disallowed,
      rateMissingOn: missingRateOf(lot),
      brokerTerm,
      term,
    };
  });
  const all = sideClosed(entry) === "short call" ? withLongTermLosses(journal, history, entry, lots) : lots;
  return all.some((lot) => lot.carriedIn || lot.disallowed || lot.term !== lot.brokerTerm) ? all : undefined;
}
