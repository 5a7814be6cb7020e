import type { BookedEntry, PositionHistory } from "../../journal/book.ts";
import type { Journal } from "../../journal/journal.ts";
import type { BookedLot } from "../../journal/lots.ts";
import type { Day } from "../../model/dates.ts";
import { addDays, daysBetween, earlier, later } from "../../model/dates.ts";
import type { Instrument } from "../../model/instrument.ts";
import { compareText, concatenated, countWhile, groupBy, memoize, once } from "../../model/lists.ts";
import type { Lot, StoppedPeriod } from "../../model/lots.ts";
import { newLot, splitLot, takeLots, termOf } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { addQuantity, isNothing, quantityOf } from "../../model/micros.ts";
import type { Security } from "../../model/security.ts";
import type { Matching } from "../wash-sales/matching.ts";
import type { CallEffect, WrittenCall } from "./qualified-call.ts";
import { judgeCall } from "./qualified-call.ts";

/* Which shares each written call or bought put covered, and what that did to their holding period. */

/** A written call or a bought put. For a put, `writtenOn` is the day it was bought. */
export interface Cover extends WrittenCall {
  right: "call" | "put";
  /** An open option counts as running until it expires. */
  endedOn: Day;
  /** In today's shares. */
  shares: number;
  contracts: number;
  closed?: { entry: BookedEntry; gain: Micros };
  /**
   * Its effect on these shares takes judgement: they were bought while it was open, or it is a put that was bought with
   * them or that may protect other shares, which were long term.
   */
  isDoubtful?: boolean;
}

/** `calls` are those that were written on these shares, oldest first. */
export type Covered<Some> = Some & { calls?: Cover[] };

/** Shares that an account holds, or held until `soldOn`. `scale` is today's shares for one of the lot's. */
export interface HeldLot {
  lot: Lot;
  soldOn: Day;
  scale: number;
}

/** An account's options of one right, either written (-1) or bought (1). */
function optionsOf(
  { account, entries, held, lotsOf }: PositionHistory,
  inShares: Matching["inShares"],
  right: Cover["right"],
  side: -1 | 1,
): Cover[] {
  const coverOf = (instrument: Instrument, lot: BookedLot, endedOn: Day, closed?: Cover["closed"]): Cover => ({
    right,
    // An adjusted contract's strike is not a price of one share, and an undated call has no close to be judged by.
    strike: lot.openedOn && !/\d$/.test(instrument.option?.root ?? "") ? (instrument.option?.strike ?? null) : null,
    expiry: instrument.option?.expiry ?? null,
    writtenOn: lot.openedOn ?? lot.opening?.date ?? account.snapshot?.as_of ?? endedOn,
    endedOn,
    shares: inShares({ date: endedOn, instrument }, lot.quantity),
    contracts: lot.quantity,
    closed,
  });
  const closed = entries
    .filter(({ instrument, quantity }) => instrument.option?.right === right && quantity * side < 0)
    .map((entry) =>
      entry.closedLots.map((lot) => coverOf(entry.instrument, lot, entry.date, { entry, gain: lot.gain })),
    );
  const open = held.flatMap((holding) => {
    const { option, quantity } = holding;
    const endedOn = option?.right === right && quantity * side > 0 && option.expiry;
    return endedOn ? lotsOf(holding).map((lot) => coverOf(holding, lot, endedOn)) : [];
  });
  return concatenated([...closed, open]);
}

/** Oldest first. The bought leg of a credit spread protects the written put and not the shares. */
export function coversOf(history: PositionHistory, inShares: Matching["inShares"]): Cover[] {
  const dayAndExpiry = ({ writtenOn, expiry }: Cover) => `${writtenOn} ${expiry}`;
  const writtenPuts = once(() => groupBy(optionsOf(history, inShares, "put", -1), dayAndExpiry));
  const isLeg = (put: Cover) =>
    writtenPuts()
      .get(dayAndExpiry(put))
      ?.some(({ strike }) => (strike ?? Infinity) > (put.strike ?? 0));
  const puts = optionsOf(history, inShares, "put", 1).filter((put) => !isLeg(put));
  return [...optionsOf(history, inShares, "call", -1), ...puts].sort(
    (a, b) => compareText(a.writtenOn, b.writtenOn) || compareText(a.endedOn, b.endedOn),
  );
}

/** By 26 USC 1233(b) and (c), and as a straddle. */
function judgePut({ writtenOn, strike, isDoubtful }: Cover): { effect: CallEffect; text: string } {
  const effect = isDoubtful || strike === null ? "unknown" : "restarts";
  const verb = effect === "unknown" ? "may start" : "starts";
  return {
    effect,
    text: `A put was bought on ${writtenOn}, so the holding period of short-term shares ${verb} again when it ends.`,
  };
}

/** Where the holding period starts after the options, on the kindest and on the harshest reading. */
function stoppedPeriod(journal: Journal, security: Security, heldSince: Day, covers: Cover[]) {
  let period: StoppedPeriod | undefined;
  for (const cover of covers) {
    const { writtenOn, endedOn } = cover;
    const { earliest = heldSince, latest = heldSince } = period ?? {};
    // Shares that are long term stay so, whatever is written on them.
    if (termOf(latest, writtenOn) === "long") break;
    const { effect, text } = cover.right === "put" ? judgePut(cover) : judgeCall(journal, security, cover);
    if (effect === "runs") continue;
    const isSpared = effect === "unknown" || cover.isDoubtful || termOf(earliest, writtenOn) === "long";
    const paused = addDays(earliest, daysBetween(writtenOn, endedOn));
    period = {
      earliest: isSpared ? earliest : later(earliest, effect === "stops" ? earlier(paused, endedOn) : endedOn),
      latest: later(latest, endedOn),
      reason: isSpared && period && earliest !== heldSince ? period.reason : text,
    };
  }
  return period;
}

type Piece = Lot & { index: number; soldOn: Day; covers: Cover[] };

/**
 * A call covers the shares that the account's method would deliver, among those that no other call covers. A put
 * covers the oldest that are short term.
 */
function coveredPieces(lots: HeldLot[], covers: Cover[], { account }: PositionHistory): Piece[] {
  const all: Piece[] = lots
    .map(({ lot, soldOn, scale }, index) =>
      Object.assign(newLot(lot.quantity * scale, lot.cost, lot.openedOn, lot.heldSince), { index, soldOn, covers: [] }),
    )
    .sort((a, b) => compareText(a.openedOn, b.openedOn));
  const waiting = all.toReversed();
  const turn = account.lot_method === "lifo" ? -1 : 1;
  // Within a lot, the shares that were covered before are covered again.
  const inLine = (a: Piece, b: Piece) =>
    compareText(a.openedOn, b.openedOn) || a.index - b.index || turn * (b.covers.length - a.covers.length);
  let held: Piece[] = [];
  for (const cover of covers) {
    const { right, writtenOn, endedOn } = cover;
    const isPut = right === "put";
    const isLong = ({ heldSince }: Piece) => termOf(heldSince, writtenOn) === "long";
    while (waiting.length > 0 && (waiting.at(-1)?.openedOn ?? "") <= writtenOn) held.push(waiting.pop() as Piece);
    held = held.filter(({ soldOn, quantity }) => soldOn > writtenOn && quantity > 0).sort(inLine);
    const hasLong = isPut && held.some(isLong);
    const isUncoveredOn = (piece: Piece, day: Day | null) =>
      (piece.covers.findLast((one) => one.right === right)?.endedOn ?? "") <= (day ?? "");
    const free = held.filter((piece) => isUncoveredOn(piece, writtenOn) && !(isPut && isLong(piece)));
    let left = cover.shares;
    // Shares that were sold while the option was open were covered only if there were no others.
    for (const outlasts of [true, false]) {
      if (left <= 0) break;
      const line = free.filter(({ soldOn }) => soldOn >= endedOn === outlasts);
      const taken = takeLots(line, left, isPut ? "fifo" : account.lot_method);
      left = addQuantity(left, -quantityOf(taken));
      for (const piece of taken) {
        const own = isPut ? { ...cover, isDoubtful: hasLong || piece.openedOn === writtenOn } : cover;
        piece.covers = [...piece.covers, own];
      }
      held.push(...taken);
      all.push(...taken);
    }
    // What is left over covers shares that are bought while it is open. An undated option may be younger than they are.
    if (left <= 0 || cover.strike === null || (waiting.at(-1)?.openedOn ?? endedOn) >= endedOn) continue;
    const soon = waiting.splice(countWhile(waiting, ({ openedOn }) => (openedOn ?? "") >= endedOn)).reverse();
    const taken = takeLots(
      soon.filter((piece) => piece.quantity > 0 && isUncoveredOn(piece, piece.openedOn)),
      left,
      "fifo",
    );
    for (const piece of taken) piece.covers = [...piece.covers, { ...cover, isDoubtful: true }];
    all.push(...taken);
    waiting.push(...[...soon, ...taken].sort((a, b) => inLine(b, a)));
  }
  return all.filter(({ quantity }) => quantity > 0).sort(inLine);
}

/** Returns the function that splits one of the lots into its parts, which know their calls. It gives none if no option covered it. */
export function underCovers(journal: Journal, history: PositionHistory, lots: HeldLot[], covers: Cover[]) {
  const piecesOf = groupBy(coveredPieces(lots, covers, history), ({ index }) => lots[index]?.lot);
  return memoize((lot: Lot): Covered<Lot>[] | undefined => {
    const pieces = piecesOf.get(lot);
    if (!pieces?.some((piece) => piece.covers.length > 0)) return undefined;
    const { scale } = lots[pieces[0].index] as HeldLot;
    const [rest, { heldSince }]: [Covered<Lot>, Lot] = [{ ...lot }, lot];
    return pieces.map(({ quantity, covers }) => {
      const part = splitLot(rest, isNothing(rest.quantity - quantity / scale) ? rest.quantity : quantity / scale);
      part.calls = covers.filter(({ right }) => right === "call");
      part.stopped = once(() => (heldSince ? stoppedPeriod(journal, history.security, heldSince, covers) : undefined));
      return part;
    });
  });
}
