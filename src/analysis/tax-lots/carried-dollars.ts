import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { memoize } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { less, partOf, plus } from "../../model/micros.ts";
import { atClose } from "../../model/rates.ts";
import type { Security } from "../../model/security.ts";
import { onlyCertain } from "../wash-sales/replacements.ts";
import { washesByStock } from "../wash-sales/stocks.ts";
import { inDollars, USD } from "./dollars.ts";

type Carried = { opening?: Entry | null; washedLoss: Micros };

/**
 * Wash sales are matched in the currency of the trade, but a replacement takes over the dollars that were disallowed.
 * Returns the function that gives those for a lot. They are null where a rate is missing, or an option passed them on.
 */
export const carriedDollars = (journal: Journal) =>
  memoize((security: Security) => {
    const byOpening = new Map<Entry | null, { own: number; dollars: Micros }>();
    function dollarsIn({ opening = null, washedLoss }: Carried): Micros {
      const carried = byOpening.get(opening);
      return washedLoss && (carried ? partOf(carried.dollars, washedLoss, carried.own) : null);
    }
    for (const { loss, replacement, amount, isCertain, carried } of journal.cached(washesByStock)(security).matches) {
      if (!isCertain || !carried || !amount || !loss.amount) continue;
      const [{ currency }, { cost, gain, openedOn }] = [loss.sale, loss.lot];
      const paid = openedOn ? journal.rates.convert(cost, atClose(currency, openedOn), currency, USD) : null;
      const lost = less(plus(paid, dollarsIn(onlyCertain(loss.lot))), inDollars(journal, plus(cost, gain), loss.sale));
      const { own, dollars } = byOpening.get(replacement) ?? { own: 0, dollars: 0 };
      const more = partOf(lost && Math.max(lost, 0), amount, loss.amount);
      byOpening.set(replacement, { own: own + amount, dollars: plus(dollars, more) });
    }
    return dollarsIn;
  });
