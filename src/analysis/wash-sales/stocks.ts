import type { BookedEntry, PositionHistory } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { inOrder, isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { BookedLot } from "../../journal/lots.ts";
import type { Day } from "../../model/dates.ts";
import { instrumentKey } from "../../model/instrument.ts";
import { compareText, concatenated, groupBy, memoize, once } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { quantityOf, totalOf } from "../../model/micros.ts";
import type { Holding } from "../../model/observation.ts";
import { BEGINNING, END } from "../../model/period.ts";
import { isSection1256 } from "../../model/section-1256.ts";
import type { Security } from "../../model/security.ts";
import { dollarRates, USD } from "../dollars.ts";
import { familyOf, usAccountsOf } from "./jurisdiction.ts";
import type { Matching } from "./matching.ts";
import { matchLosses } from "./matching.ts";
import type { Acquisition, Adjusted } from "./replacements.ts";
import { onlyCertain, withAdjustments } from "./replacements.ts";
import type { OptionEnds } from "./rolls.ts";
import { chainRolls } from "./rolls.ts";
import { windowAround } from "./window.ts";

/** One stock's wash sales across the accounts to which US rules apply. */
export interface StockWashes extends Matching, OptionEnds {
  security: Security;
  entries: BookedEntry[];
  /** The lots of a holding in the journal's snapshots, with what wash sales carried into them for certain. */
  openLots(holding: Holding): Adjusted<BookedLot>[];
}

function adjustedOpenLots(histories: PositionHistory[], { acquisitions, inShares }: Matching) {
  // Taking the open lots uses up their acquisitions, so it works on copies.
  const copies = new Map<Entry | null, Acquisition>();
  const lotsByHolding = histories.flatMap(({ account, held, lotsOf }) =>
    held.map((holding) => {
      const own = lotsOf(holding);
      for (const { opening } of own) {
        const one = !copies.has(opening) && acquisitions.get(opening);
        if (one) copies.set(opening, { ...one, adjustments: one.adjustments.map((part) => ({ ...part })) });
      }
      const scale = inShares({ date: END, instrument: holding }, 1);
      const parts = withAdjustments(own, copies, scale, holding.tax_lots.length > 0);
      // A sale takes the replacement shares of a lot before its others, so they come first in the method's order.
      return [
        holding,
        parts.flatMap((some) => (account.lot_method === "lifo" ? some.reverse() : some)).map(onlyCertain),
      ] as const;
    }),
  );
  return new Map(lotsByHolding);
}

function endFinder(entries: BookedEntry[]): StockWashes["endOf"] {
  const closings = once(() => {
    const lots = entries
      .filter(isOptionEntry)
      .map(({ date, closedLots }) => closedLots.map(({ opening, quantity }) => ({ opening, quantity, date })));
    return groupBy(concatenated(lots), ({ opening }) => opening);
  });
  return (opening) => {
    const closed = closings().get(opening) ?? [];
    const last = quantityOf(closed) >= opening.opened && closed.at(-1);
    return last ? last.date : (opening.instrument.option?.expiry ?? null);
  };
}

/** The stocks that were traded since a day. No other stock has a loss or a purchase that matters to those days. */
export const stocksTradedSince = (journal: Journal, since: Day): Security[] =>
  [...journal.securities()].flatMap(([security, { entries }]) =>
    security.isWashable && entries.some(({ fill, date }) => fill && date >= since) ? security : [],
  );

/** Returns the function that gives a stock's wash sales. Each stock is matched once, when it is first asked for. */
export function washesByStock(journal: Journal): (security: Security) => StockWashes {
  const { accounts } = journal.cached(usAccountsOf);
  const familyKey = ({ symbol, currency }: Security) => `${familyOf(symbol)} ${currency}`;
  const traded = [...journal.securities()].flatMap(([security, { entries }]) =>
    security.isWashable && entries.length > 0 ? security : [],
  );
  const families = groupBy(traded, familyKey);
  const entriesOf = (security: Security) =>
    journal
      .book(security)
      .entries.filter(({ account, instrument }) => accounts.has(account) && !isSection1256(instrument));
  return memoize((security) => {
    const entries = entriesOf(security);
    const similar =
      families.get(familyKey(security))?.flatMap((other) => (other === security ? [] : entriesOf(other))) ?? [];
    const matching = matchLosses(entries, similar.sort(inOrder), dollarRates(journal, security));
    const open = once(() => adjustedOpenLots(journal.book(security).histories, matching));
    const stock = { ...matching, security, entries, endOf: endFinder(entries) };
    chainRolls(stock);
    return { ...stock, openLots: (holding) => open().get(holding) ?? [] };
  });
}

/** Whether something was opened within 30 days of a close that may have lost. It reads the rows and books nothing. */
export const mayBeWashed = (journal: Journal) =>
  memoize((security: Security): boolean => {
    let [lostUntil, openedUntil] = [BEGINNING, BEGINNING];
    const { entries = [] } = journal.securities().get(security) ?? {};
    for (const { fill, date, currency } of entries.toSorted((a, b) => compareText(a.date, b.date))) {
      if (!fill) continue;
      const hasGained =
        currency === USD && fill.lots.length > 0 && fill.lots.every(({ realized_pnl }) => (realized_pnl ?? -1) >= 0);
      if (fill.effect !== "open" && !hasGained) lostUntil = windowAround(date).to;
      if (fill.effect !== "close") openedUntil = windowAround(date).to;
      if (date <= lostUntil && date <= openedUntil) return true;
    }
    return false;
  });

/** What the wash sales that are certain add to IBKR's gain on an entry: the losses disallowed, less those carried in. */
export function washedIn(journal: Journal, entry: Entry): Micros {
  const { security } = entry;
  if (!security?.isWashable || !journal.cached(mayBeWashed)(security)) return 0;
  const lots = journal.cached(washesByStock)(security).soldLots.get(entry) ?? [];
  return totalOf(
    lots,
    (lot) => (lot.disallowed ?? 0) - (lot.disallowedByRate ?? 0) - (onlyCertain(lot).washedLoss ?? 0),
  );
}

/** The journal's own record of a position that an account holds. */
export function heldIn(journal: Journal, accountId: string, position: Holding) {
  const { histories } = journal.book(journal.place(position).security);
  const history = histories.find(({ account }) => account.account_id === accountId);
  const holding = history?.held.find((held) => instrumentKey(held) === instrumentKey(position));
  return history && holding && { history, holding };
}
