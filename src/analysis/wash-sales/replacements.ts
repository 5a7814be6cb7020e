import type { BookedEntry } from "../../journal/book.ts";
import { splitRatioOf } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { isOptionEntry } from "../../journal/entry.ts";
import type { BookedLot } from "../../journal/lots.ts";
import type { Day } from "../../model/dates.ts";
import { concatenated } from "../../model/lists.ts";
import type { Lot } from "../../model/lots.ts";
import { splitLot } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { addQuantity, CENT, isNothing, less, partOf, plus, shareOut, totalOf } from "../../model/micros.ts";

/* A wash sale carries a loss and a holding period into the replacement shares. This layer lies on top of IBKR's lots. */

/** What some replacement shares took over from the shares that were sold. */
export interface BasisAdjustment {
  shares: number;
  /** It is 0 where an IRA forfeits the loss. */
  loss: number;
  /** IBKR has adjusted the account itself, so `loss` is only what a change in the dollar rate adds, and may be negative. */
  isBeyondBroker: boolean;
  heldSince: Day | null;
  /** Whether the loss was washed at all takes judgement. */
  isDoubtful: boolean;
  /** A day whose exchange rate is not stored, so that the loss is not known in dollars. */
  rateMissingOn?: Day;
}

/** Shares or options that were opened, and so can replace something. Its sizes are in today's shares. */
export interface Acquisition {
  entry: BookedEntry;
  /** The shares that are still held and are not yet a replacement. */
  free: number;
  adjustments: BasisAdjustment[];
  /** The loss that had been carried into the option that delivered these shares. */
  inherited?: { shares: number; loss: Micros };
}

export const acquired = (entry: BookedEntry, free: number): Acquisition => ({ entry, free, adjustments: [] });

export type Adjusted<Some> = Some & {
  /** Set on a lot that is a replacement, with IBKR's own start of its holding period. */
  replaced?: BasisAdjustment;
  statedSince?: Day | null;
  /** The part of `washedLoss` that came through an option. */
  inherited?: Micros;
};

export function inherit(lot: Adjusted<Lot>, loss: Micros): void {
  if (!loss) return;
  lot.inherited = plus(lot.inherited ?? 0, loss);
  lot.washedLoss = plus(lot.washedLoss, loss);
}

/** The day whose missing rate leaves what was carried into a lot unknown in dollars. */
export const missingRateOf = ({ washedLoss, replaced }: Adjusted<Lot>): Day | undefined =>
  washedLoss ? replaced?.rateMissingOn : undefined;

/** The lot without what a doubtful match carried into it. */
export const onlyCertain = <Some extends Adjusted<Lot>>(lot: Some): Some =>
  lot.replaced?.isDoubtful ? { ...lot, washedLoss: lot.inherited ?? 0, heldSince: lot.statedSince ?? null } : lot;

/** Returns the function that counts a quantity of some day in today's shares, so that sizes compare across a split. */
export function shareCounter(entries: BookedEntry[]) {
  const splits = new Map<Day, number>();
  for (const entry of entries.filter((one) => one.kind === "split" && !isOptionEntry(one))) {
    const ratio = splitRatioOf(entry);
    if (ratio) splits.set(entry.date, ratio);
  }
  return ({ date, instrument }: Pick<BookedEntry, "date" | "instrument">, quantity: number): number => {
    let shares = instrument.option ? quantity * (instrument.multiplier ?? 100) : quantity;
    for (const [day, ratio] of splits) if (date <= day) shares *= ratio;
    return shares;
  };
}

/** IBKR's cost shows how much of a loss it has added itself, even where Wash Sales is not ticked. That is not added twice. */
function withoutBrokersPart(lots: Adjusted<BookedLot>[]): void {
  const carried = totalOf(lots, (lot) => lot.washedLoss) ?? 0;
  if (carried && lots.every((lot) => !lot.washedLoss || lot.replaced?.isBeyondBroker)) return;
  const added = carried && (totalOf(lots, (lot) => less(lot.cost, lot.paid) ?? 0) ?? 0);
  // A cent is only rounding.
  if (added < CENT) return;
  const lackingFor = shareOut(carried - added < CENT ? 0 : carried - added, carried / 1e6);
  for (const lot of lots) lot.washedLoss = lackingFor((lot.washedLoss ?? 0) / 1e6);
}

/**
 * Splits lots into the parts that are replacements, each with its loss and holding period, and the rest. The shares are
 * taken out of their acquisitions. `scale` is today's shares for one of the lots', and `isCostPerLot` says whether IBKR
 * gave each lot's cost or only their total.
 */
export function withAdjustments<Some extends BookedLot>(
  lots: Some[],
  acquisitions: ReadonlyMap<Entry | null, Acquisition>,
  scale: number,
  isCostPerLot: boolean,
): Adjusted<Some>[][] {
  const parts = lots.map((lot) => {
    const [rest, acquisition] = [{ ...lot }, acquisitions.get(lot.opening)];
    const own: Adjusted<Some>[] = [];
    for (const adjustment of acquisition?.adjustments ?? []) {
      const shares = Math.min(rest.quantity * scale, adjustment.shares);
      if (isNothing(shares)) continue;
      const part: Adjusted<Some> = splitLot(
        rest,
        isNothing(rest.quantity - shares / scale) ? rest.quantity : shares / scale,
      );
      part.washedLoss = partOf(adjustment.loss, shares, adjustment.shares);
      part.statedSince = part.heldSince;
      part.heldSince = adjustment.heldSince ?? part.heldSince;
      part.replaced = adjustment;
      adjustment.loss -= part.washedLoss ?? 0;
      adjustment.shares = addQuantity(adjustment.shares, -shares);
      own.push(part);
    }
    if (acquisition) acquisition.free = Math.max(addQuantity(acquisition.free, -rest.quantity * scale), 0);
    return rest.quantity > 0 ? [...own, rest] : own;
  });
  const all = concatenated(parts);
  for (const group of isCostPerLot ? parts : [all]) withoutBrokersPart(group);
  for (const lot of all) {
    const { shares = 0, loss = 0 } = acquisitions.get(lot.opening)?.inherited ?? {};
    if (loss) inherit(lot, partOf(loss, lot.quantity * scale, shares));
  }
  return parts;
}
