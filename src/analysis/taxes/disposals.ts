import type { Entry } from "../../journal/entry.ts";
import { isFutureOrCfd } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { concatenated, groupBy } from "../../model/lists.ts";
import type { Term } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { less, partOf, plus, shareOut, toCents, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import { atClose } from "../../model/rates.ts";
import type { Unknown } from "../../model/unknown.ts";
import { inDollars, USD } from "../dollars.ts";
import type { Piece, Realized } from "../gains/realized.ts";
import { closedTaxLots } from "../tax-lots/closed.ts";

/** One closed lot, from the broker's gain to the return's. Amounts are in dollars. */
export interface Disposal {
  entry: Entry;
  soldOn: Day;
  heldSince: Day | null;
  /** Signed as it was held. Null for an amount of IBKR's that belongs to no lot. */
  quantity: Amount;
  /** What closing it brought in, or for a short position what opening it did. */
  proceeds: Micros;
  /** As `gains` has it, at the rate of the sale. */
  brokerGain: Micros;
  /** What converting the opening at its own day's rate adds. */
  currencyGain: Micros;
  disallowedByBroker: Micros;
  disallowed: Micros;
  carriedIn: Micros;
  term: Term | null;
  hasNewTerm: boolean;
  unknown?: Unknown;
}

/** The gain before any adjustment of Form 8949. */
export const reportedGain = ({ brokerGain, currencyGain }: Disposal): Micros => plus(brokerGain, currencyGain);

type Lot = Pick<Piece, "realized" | "cost" | "quantity" | "openedOn" | "heldSince" | "term"> &
  Partial<Pick<Disposal, "disallowed" | "carriedIn" | "hasNewTerm">> & { rateMissingOn?: Day };

function disposalOf(journal: Journal, { entry, closedOn, unknown }: Realized, lot: Lot): Disposal {
  const { realized, cost = null, quantity = null, openedOn = null, disallowed = 0 } = lot;
  const { currency, account } = entry;
  const atSale = (amount: Micros) => inDollars(journal, amount, entry);
  const isOneRate = currency === USD || quantity === null || isFutureOrCfd(entry.instrument);
  const atOpening = (amount: Micros) =>
    isOneRate
      ? atSale(amount)
      : openedOn
        ? journal.rates.convert(amount, atClose(currency, openedOn), currency, USD)
        : null;
  const brokerGain = atSale(realized);
  const currencyGain = isOneRate ? 0 : less(atSale(cost), atOpening(cost));
  const received =
    entry.kind === "trade" || entry.kind === "cash_merger"
      ? partOf(entry.proceeds, quantity ?? 0, -entry.quantity)
      : null;
  const proceeds = (quantity ?? 0) < 0 ? atOpening(less(0, cost)) : atSale(plus(cost, realized) ?? received);
  const carriedIn = lot.rateMissingOn ? null : lot.carriedIn ? atOpening(lot.carriedIn) : 0;
  const rateDay = lot.rateMissingOn ?? openedOn;
  const noRate = (): Unknown =>
    rateDay
      ? { code: "no_rate", account_id: account.account_id, date: rateDay, from: currency, to: USD }
      : { code: "lots_missing", account_id: account.account_id, date: closedOn };
  return {
    entry,
    soldOn: closedOn,
    heldSince: lot.heldSince ?? openedOn,
    quantity,
    proceeds,
    brokerGain,
    currencyGain,
    disallowedByBroker: 0,
    disallowed: disallowed && (currencyGain === null || carriedIn === null ? null : atSale(disallowed)),
    carriedIn,
    term: lot.term ?? null,
    hasNewTerm: lot.hasNewTerm ?? false,
    unknown: unknown ?? (currencyGain === null || carriedIn === null ? noRate() : undefined),
  };
}

/** One entry's lots. They are the pieces of `gains`, unless a wash sale or a covered call changes any of them. */
function disposalsOfEntry(journal: Journal, rows: [Realized, ...Realized[]]): Disposal[] {
  const [first] = rows;
  const lots = rows.every(({ realized }) => realized !== null) && closedTaxLots(journal, first.entry);
  if (!lots) return rows.map((row) => disposalOf(journal, row, row.piece));
  const adjusted = lots.map(
    ({ gain, quantity, cost, openedOn, heldSince, term, brokerTerm, disallowed, carriedIn, rateMissingOn }) =>
      disposalOf(journal, first, {
        realized: gain,
        quantity: -Math.sign(first.entry.quantity) * quantity,
        cost,
        openedOn,
        heldSince,
        term,
        disallowed,
        carriedIn,
        rateMissingOn,
        hasNewTerm: term !== brokerTerm,
      }),
  );
  const rest = less(
    totalOf(rows, ({ piece }) => piece.realized),
    totalOf(lots, ({ gain }) => gain),
  );
  return toCents(rest) ? [...adjusted, disposalOf(journal, first, { realized: rest })] : adjusted;
}

/** Puts one of IBKR's wash-sale rows on the lots that it concerns, and returns what found no lot. */
function placeBrokerWash({ entry, realized }: Realized, sameDay: Disposal[]): Micros {
  if (realized === null) return null;
  const own = sameDay.filter((one) => one.entry === entry);
  if (realized < 0) {
    // This is an earlier loss that IBKR releases. The 1099-B has it in the cost.
    const amountFor = shareOut(realized, totalOf(own, ({ quantity }) => Math.abs(quantity ?? 0)) ?? 0);
    for (const one of own) one.brokerGain = plus(one.brokerGain, amountFor(Math.abs(one.quantity ?? 0)));
    return own.length > 0 ? 0 : realized;
  }
  let left = realized;
  for (const one of [...own, ...sameDay]) {
    const gain = plus(one.brokerGain, Math.min(one.currencyGain ?? 0, 0));
    const loss = less(one.carriedIn, plus(gain, plus(one.disallowed, one.disallowedByBroker))) ?? 0;
    const part = Math.min(left, Math.max(loss, 0));
    one.disallowedByBroker = plus(one.disallowedByBroker, part);
    left -= part;
    if (left === 0) break;
  }
  return left;
}

/** `rows` are the pieces of `gains`, in dollars. Every amount in them ends up in one disposal. */
export function disposalsOf(journal: Journal, rows: Realized[]): Disposal[] {
  const washes = rows.filter(({ kind }) => kind === "wash_sale");
  const sales = groupBy(
    rows.filter(({ kind }) => kind !== "wash_sale"),
    ({ entry }) => entry,
  );
  const disposals = concatenated([...sales.values()].map((own) => disposalsOfEntry(journal, own)));
  const keyOf = ({ account, security, position }: Entry, day: Day) =>
    `${account.account_id} ${security?.symbol} ${position} ${day}`;
  const lots = washes.length > 0 ? disposals.filter(({ quantity }) => quantity) : [];
  const byDay = groupBy(lots, ({ entry, soldOn }) => keyOf(entry, soldOn));
  for (const wash of washes) {
    const left = placeBrokerWash(wash, byDay.get(keyOf(wash.entry, wash.closedOn)) ?? []);
    if (toCents(left) !== 0)
      disposals.push({ ...disposalOf(journal, wash, { realized: 0, term: wash.term }), disallowedByBroker: left });
  }
  return disposals;
}
