import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Trade } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { signedMoney } from "../../model/labels.ts";
import { groupBy } from "../../model/lists.ts";
import type { Term } from "../../model/lots.ts";
import { taxBasis, termOfLot } from "../../model/lots.ts";
import { less, type Micros, plus, toCents, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import { sum } from "../../model/money.ts";
import { END } from "../../model/period.ts";
import { atClose } from "../../model/rates.ts";
import { isSection1256, sixtyForty } from "../../model/section-1256.ts";
import { realizedIn } from "../gains/realized.ts";
import type { TaxLot } from "../tax-lots/tax-lots.ts";
import { taxLotsByHistory } from "../tax-lots/tax-lots.ts";
import { onlyCertain } from "../wash-sales/replacements.ts";
import type { Preview } from "./schema.ts";
import type { Situation } from "./situation.ts";

export interface Closed {
  entry: Entry;
  quantity: Amount;
  openedOn: Day | null;
  cost: Micros;
  gain: Micros;
  term: Term | null;
  /** Where the account is taxed and US rules apply. */
  taxLot?: TaxLot;
}

/** A tax lot has its washed loss and its calls, so its cost and term are those of `show lots`. */
function taxLotsClosed(journal: Journal, entry: Entry): Closed[] {
  const { security, account, date, quantity } = entry;
  const history =
    security?.isStock &&
    account.tax_class !== "ira" &&
    journal.book(security).histories.find((one) => one.account === account);
  return (history ? journal.cached(taxLotsByHistory)(history).closed(entry) : []).map(onlyCertain).map((lot) => ({
    entry,
    quantity: -Math.sign(quantity) * lot.quantity,
    openedOn: lot.openedOn,
    cost: taxBasis(lot),
    gain: less(lot.gain, lot.washedLoss),
    term: quantity > 0 ? "short" : termOfLot(lot, date),
    taxLot: lot,
  }));
}

/** What some of the paper rows realize: their tax lots, or else the pieces that `gains` would show. */
export function closedBy(situation: Situation, rows: Trade[]): Closed[] {
  const closing = rows.filter(({ effect }) => effect !== "open");
  if (!closing[0]) return [];
  const journal = situation.journal();
  const from = closing.map(({ date }) => date).sort()[0] ?? END;
  const all = realizedIn(journal, { accounts: journal.accounts, period: { from, to: END }, asOf: from });
  const own = all.filter(({ entry }) => entry.fill && closing.includes(entry.fill));
  return [...groupBy(own, ({ entry }) => entry)].flatMap(([entry, pieces]) => {
    const lots = taxLotsClosed(journal, entry);
    return lots.length > 0
      ? lots
      : pieces.map(({ piece: { quantity = null, openedOn = null }, cost, realized: gain, term = null }) => ({
          entry,
          quantity,
          openedOn,
          cost,
          gain,
          term,
        }));
  });
}

export function gainByTerm(closed: Closed[]): Omit<Preview["realized"], "lots"> {
  const isSplit = closed.every(({ entry, term }) => term !== null || isSection1256(entry.instrument));
  const partIn =
    (wanted: Term) =>
    ({ entry, term, gain }: Closed) =>
      isSection1256(entry.instrument) ? sixtyForty(gain)[wanted] : term === wanted ? gain : 0;
  const ofTerm = (wanted: Term) => (isSplit ? toCents(totalOf(closed, partIn(wanted))) : null);
  return { gain: toCents(totalOf(closed, ({ gain }) => gain)), short_term: ofTerm("short"), long_term: ofTerm("long") };
}

/** The parts into which calls have cut one lot are given as one again. */
export const lotsOf = (closed: Closed[]): Preview["realized"]["lots"] =>
  [
    ...groupBy(closed, ({ entry, openedOn, term, cost, quantity }) =>
      [entry.fill?.id, openedOn, term, toCents(cost && cost / (quantity ?? 1))].join(),
    ).values(),
  ].map((same) => {
    const { entry, openedOn, term } = same[0];
    return {
      symbol: entry.instrument?.symbol ?? "",
      quantity: sum(same.map(({ quantity }) => quantity)),
      opened_on: openedOn,
      cost_basis: toCents(totalOf(same, ({ cost }) => cost)),
      gain: toCents(totalOf(same, ({ gain }) => gain)),
      term: isSection1256(entry.instrument) ? "60/40" : term,
    };
  });

/** A US return converts the cost at the rate of the purchase and the proceeds at that of the sale. `journal` is the real one. */
export function inDollarsNote({ rates }: Journal, closed: Closed[], ratedOn: Day): string[] {
  const currency = closed[0]?.entry.currency;
  if (!currency || currency === "USD" || !closed.every(({ taxLot }) => taxLot)) return [];
  const dollars = totalOf(closed, ({ cost, gain, openedOn, taxLot }) => {
    const bought = taxLot?.opening?.fill ? taxLot.opening : openedOn && atClose(currency, openedOn);
    const proceeds = rates.convert(plus(cost, gain), atClose(currency, ratedOn), currency, "USD");
    return less(proceeds, bought ? rates.convert(cost, bought, currency, "USD") : null);
  });
  const size =
    dollars === null
      ? "and a rate for that is not stored"
      : `which makes it about ${signedMoney(toCents(dollars))} USD`;
  return [`The gain is in ${currency}. A US return converts the cost at the rate of its own day, ${size}.`];
}
