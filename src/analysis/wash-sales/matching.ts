import type { BookedEntry } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { deliveryKey, hasDelivered, isDeliveredShares, isGrant } from "../../journal/entry.ts";
import type { Day } from "../../model/dates.ts";
import { addDays, daysBetween } from "../../model/dates.ts";
import { compareText, concatenated, groupBy, memoize } from "../../model/lists.ts";
import { taxBasis } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { addQuantity, CENT, isNothing, less, partOf, plus, shareOut, totalOf } from "../../model/micros.ts";
import type { DollarRates } from "../dollars.ts";
import { atOtherRate } from "../dollars.ts";
import { brokerWashes, saleKey } from "./broker.ts";
import { doubtAbout, lookalikes } from "./doubts.ts";
import type { Loss, Match, SoldLot } from "./match.ts";
import { isDisposal, isIra, isPurchase, isSameOrder, sideClosed, sideOpened } from "./match.ts";
import type { Acquisition } from "./replacements.ts";
import { acquired, inherit, missingRateOf, onlyCertain, shareCounter, withAdjustments } from "./replacements.ts";
import { earliestOf, queueOf, windowAround } from "./window.ts";

const isOpening = (entry: BookedEntry): boolean => !!entry.fill && entry.opened > 0;
/** All of a day's deliveries in one direction are taken together, since an adjusted option does not deliver at its strike. */
const deliveryDay = (entry: Entry): string => deliveryKey(entry, null);

/**
 * Matches the losses in one stock and its options with what replaced them. `similar` are the entries of stocks much like it.
 *
 * A US return knows only dollars, so a foreign stock comes with `rates`. Its amounts stay in its own currency, but stand
 * for dollars: a loss at the rate of its sale, and what a lot takes over at the rate of that lot's cost.
 */
export function matchLosses(entries: BookedEntry[], similar: BookedEntry[], rates?: DollarRates) {
  function lossOn(sale: Entry, lot: SoldLot): Micros {
    if (!rates || lot.cost === null) return less(lot.washedLoss, lot.gain);
    const basis = atOtherRate(taxBasis(lot), rates.ofCost(lot.openedOn), rates.ofTrade(sale));
    return less(basis, plus(lot.cost, lot.gain));
  }
  function missingRateIn({ sale, lot }: Loss): Day | undefined {
    if (!rates) return undefined;
    if (!rates.ofCost(lot.openedOn)) return lot.openedOn ?? sale.date;
    return rates.ofTrade(sale) ? missingRateOf(lot) : sale.date;
  }
  const matches: Match[] = [];
  const losses: Loss[] = [];
  const soldLots = new Map<Entry, SoldLot[]>();
  const inShares = shareCounter(entries);
  const broker = brokerWashes(entries);
  const acquisitions = new Map<Entry | null, Acquisition>(
    entries.filter(isOpening).map((entry) => [entry, acquired(entry, inShares(entry, entry.opened))]),
  );
  const byContract = groupBy(acquisitions.values(), ({ entry }) => `${sideOpened(entry)} ${entry.position}`);
  const linesOf = memoize((contract: string) =>
    [true, false].map((inIra) =>
      queueOf(byContract.get(contract)?.filter(({ entry }) => isIra(entry) === inIra) ?? []),
    ),
  );
  const calls = queueOf([...acquisitions.values()].filter(({ entry }) => sideOpened(entry) === "long call"));
  const possible = lookalikes(
    acquisitions,
    similar.filter((entry) => isOpening(entry) && sideOpened(entry) === "long shares"),
    entries
      .filter((entry) => entry.fill && isDisposal(entry))
      .map((sale) => acquired(sale, inShares(sale, sale.closed))),
    entries
      .filter((entry) => entry.opened > 0 && isGrant(entry))
      .map((one) => acquired(one, inShares(one, one.opened))),
  );

  const delivering = groupBy(entries.filter(hasDelivered), deliveryDay);
  const delivered = groupBy(
    [...acquisitions.values()].filter(({ entry }) => isDeliveredShares(entry) && entry.quantity > 0),
    ({ entry }) => deliveryDay(entry),
  );
  const exercised = groupBy(
    entries
      .filter((entry) => hasDelivered(entry) && sideClosed(entry) === "long call")
      .flatMap((option) =>
        option.closedLots.map(({ opening, quantity }) => ({ opening, option, shares: inShares(option, quantity) })),
      ),
    ({ opening }) => opening,
  );
  /** A call and the shares that it delivers are one purchase, so they replace once between them. */
  function useUp(acquisition: Acquisition, shares: number): void {
    acquisition.free = addQuantity(acquisition.free, -shares);
    let left = shares;
    for (const exercise of exercised.get(acquisition.entry) ?? [])
      for (const bought of delivered.get(deliveryDay(exercise.option)) ?? []) {
        const some = Math.min(left, exercise.shares, bought.free);
        bought.free = addQuantity(bought.free, -some);
        exercise.shares -= some;
        left -= some;
      }
  }

  /** `notByBroker` gives the part of an amount that IBKR has not disallowed on its own match. */
  function replace(loss: Loss, notByBroker: (amount: number) => number): void {
    const { sale, lot } = loss;
    const days = windowAround(sale.date);
    const isOther = (entry: Entry) => !isSameOrder(entry, lot.opening);
    const same = linesOf(`${sideClosed(sale)} ${sale.position}`);
    const earliest = () => earliestOf(isDisposal(sale) ? [...same, calls] : same, days, isOther);
    if (loss.amount === null) {
      const first = earliest();
      if (!first) return;
      const shares = Math.min(loss.shares, first.free);
      matches.push({ loss, replacement: first.entry, shares, amount: null, flag: "unknown_cost", isCertain: false });
      return;
    }

    let left = loss.shares;
    const taken: [Acquisition, number][] = [];
    for (let next = earliest(); next && !isNothing(left); next = earliest()) {
      const shares = Math.min(left, next.free);
      taken.push([next, shares]);
      useUp(next, shares);
      left = addQuantity(left, -shares);
    }
    const lossFor = shareOut(loss.amount, loss.shares);
    const isCall = (entry: Entry) => entry.position !== sale.position;
    const isContested = taken.some(
      ([{ entry }]) => !isCall(entry) && earliestOf(same.slice(isIra(entry) ? 1 : 0).slice(0, 1), days, isOther),
    );

    for (const [{ entry, adjustments }, shares] of taken) {
      const amount = lossFor(shares) ?? 0;
      const doubt = doubtAbout(loss, entry);
      const flag = doubt ?? (isCall(entry) ? "call_bought" : isContested ? "competing_purchases" : null);
      const isCertain = !doubt;
      // IBKR washes the loss in the stock's own currency, so what the change in the rate adds or takes is left to us.
      const byBroker = broker.hasApplied(sale, entry);
      const inOwnCurrency = rates ? (partOf(less(lot.washedLoss, lot.gain), shares, loss.shares) ?? 0) : amount;
      const brokersPart = byBroker && rates ? Math.max(inOwnCurrency, 0) : 0;
      const ours = !byBroker ? notByBroker(amount) : rates ? amount - brokersPart : 0;
      const carriedOn =
        (atOtherRate(ours + brokersPart, rates?.ofTrade(sale), rates?.ofCost(entry.date)) ?? 0) - brokersPart;
      const heldSince = lot.heldSince && addDays(entry.date, -daysBetween(lot.heldSince, sale.date));
      const carried = isIra(entry) ? undefined : { heldSince };
      adjustments.push({
        shares,
        loss: carried ? carriedOn : 0,
        isBeyondBroker: byBroker,
        heldSince: carried ? heldSince : null,
        isDoubtful: !isCertain,
        rateMissingOn: missingRateIn(loss),
      });
      matches.push({ loss, replacement: entry, shares, amount, flag, isCertain, carried });
      if (!isCertain) continue;
      loss.unmatched = addQuantity(loss.unmatched, -shares);
      lot.disallowed = (lot.disallowed ?? 0) + ours;
      if (rates) lot.disallowedByRate = (lot.disallowedByRate ?? 0) + amount - inOwnCurrency;
    }
    if (isNothing(left)) return;
    const others = possible.match(loss, left);
    matches.push(...others);
    // Nothing but the same contract could do better than these, so an option's loss is not left open.
    if (!isDisposal(sale)) for (const { shares } of others) loss.unmatched = addQuantity(loss.unmatched, -shares);
  }

  /** Sales with no purchase between them on one day are one sale, in which no share replaces another. */
  let together: { sale: BookedEntry; lot: SoldLot }[] = [];
  function settle(): void {
    if (!together[0]) return;
    const { from } = windowAround(together[0].sale.date);
    const gone: Acquisition[] = [];
    const beyondBroker = new Map<string, number>();
    for (const { sale, lot } of together.filter(({ sale }) => broker.disallowedOf(sale) > 0)) {
      const before = beyondBroker.get(saleKey(sale)) ?? -broker.disallowedOf(sale);
      beyondBroker.set(saleKey(sale), before + Math.max(lossOn(sale, lot) ?? 0, 0));
    }
    const notByBroker = (sale: Entry) => (amount: number) => {
      const room = beyondBroker.size > 0 ? beyondBroker.get(saleKey(sale)) : undefined;
      if (room === undefined) return amount;
      beyondBroker.set(saleKey(sale), room - amount);
      return room < CENT ? 0 : Math.min(amount, room);
    };
    for (const { sale, lot } of together.sort((a, b) => compareText(a.lot.openedOn, b.lot.openedOn))) {
      const [shares, amount] = [inShares(sale, lot.quantity), lossOn(sale, lot)];
      const bought = acquisitions.get(lot.opening)?.entry;
      if (sale.fill && !isIra(sale) && (amount === null ? isDisposal(sale) : amount >= CENT / 2)) {
        const loss = { sale, lot, shares, amount, unmatched: shares };
        losses.push(loss);
        replace(loss, notByBroker(sale));
      } else if (bought && bought.date >= from && isPurchase(bought)) gone.push(acquired(bought, shares));
    }
    for (const acquisition of gone) possible.addSold(acquisition);
    together = [];
  }

  const close = (entry: BookedEntry): SoldLot[] =>
    concatenated(withAdjustments(entry.closedLots, acquisitions, inShares(entry, 1), !!entry.fill?.lots.length));

  /** A loss that was carried into an option goes on with its premium, into the shares that the option delivers. */
  const deliveredLoss = memoize((key: string) => {
    const options = delivering.get(key) ?? [];
    const shares = totalOf(options, (option) => inShares(option, option.closed)) ?? 0;
    const atDelivery = (lot: SoldLot) =>
      atOtherRate(onlyCertain(lot).washedLoss, rates?.ofCost(lot.openedOn), rates?.ofCost(options[0]?.date ?? null));
    return shareOut(totalOf(options.flatMap(close), atDelivery), shares);
  });

  // Shares that move between the household's accounts are still held, and keep what was carried into them.
  for (const entry of entries.filter((one) => one.quantity !== 0 && !one.counterpart && !hasDelivered(one))) {
    const opened = acquisitions.get(entry);
    if (
      entry.date !== together[0]?.sale.date ||
      (opened && together.some(({ sale }) => sale.position === entry.position))
    )
      settle();
    const lots = entry.closed > 0 ? close(entry) : [];
    if (isDeliveredShares(entry)) {
      const lossFor = deliveredLoss(deliveryDay(entry));
      for (const lot of lots) {
        const loss = lossFor(inShares(entry, lot.quantity));
        inherit(lot, atOtherRate(loss, rates?.ofCost(entry.date), rates?.ofCost(lot.openedOn)));
      }
      if (opened)
        opened.inherited = { shares: inShares(entry, entry.opened), loss: lossFor(inShares(entry, entry.opened)) };
    }
    if (lots.length > 0) soldLots.set(entry, lots);
    for (const lot of lots) together.push({ sale: entry, lot });
  }
  settle();
  return { matches, losses, soldLots, acquisitions, inShares, broker };
}

export type Matching = ReturnType<typeof matchLosses>;
