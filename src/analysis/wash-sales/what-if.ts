import type { Entry } from "../../journal/entry.ts";
import type { Lot } from "../../model/lots.ts";
import { taxBasis } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { isNothing, less, quantityOf, shareOut } from "../../model/micros.ts";
import { isSameOrder } from "./match.ts";
import type { Purchase } from "./purchases.ts";
import type { Adjusted } from "./replacements.ts";

export type OpenLot = Adjusted<Lot> & { opening?: Entry | null };

/** Lots that would be closed together, at the market or by an assignment. `scale` is the shares in one of their units. */
export interface HypotheticalSale {
  lots: OpenLot[];
  proceeds: Micros;
  scale?: number;
  /** A foreign lot is judged in dollars, so its basis is restated at the rate of the sale. */
  basisOf?(lot: OpenLot): Micros;
}

/** The part of a loss that one purchase would wash. */
export interface WashedPart {
  shares: number;
  amount: Micros;
  by: Purchase;
  lot: OpenLot;
}

/** Makes the sales one after another on a copy of the purchases, so that two recent lots do not each replace the other. */
export function washedBy(sales: HypotheticalSale[], purchases: Purchase[]): WashedPart[][] {
  const line = new Map(purchases.map((by) => [by.entry ?? by, { by, free: by.shares ?? Infinity }]));
  return sales.map(({ lots, proceeds, scale = 1, basisOf = taxBasis }) => {
    const parts: WashedPart[] = [];
    const proceedsFor = shareOut(proceeds, quantityOf(lots));
    for (const { opening, quantity, replaced } of lots) {
      const own = opening && line.get(opening as NonNullable<Purchase["entry"]>);
      if (own && !replaced) own.free = Math.max(own.free - quantity * scale, 0);
    }
    for (const lot of lots) {
      const loss = less(basisOf(lot), proceedsFor(lot.quantity));
      let left = (loss ?? 1) > 0 ? lot.quantity * scale : 0;
      const lossFor = shareOut(loss, left);
      for (const [key, next] of line) {
        if (isNothing(left)) break;
        const { by, free } = next;
        if (isNothing(free)) line.delete(key);
        else if (!by.entry || !isSameOrder(by.entry, lot.opening ?? null)) {
          const shares = Math.min(left, free);
          parts.push({ shares, amount: by.shares === null ? null : lossFor(shares), by, lot });
          next.free -= shares;
          left -= shares;
        }
      }
    }
    return parts;
  });
}
