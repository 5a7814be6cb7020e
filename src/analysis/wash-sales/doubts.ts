import type { BookedEntry } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { inOrder, isOptionEntry } from "../../journal/entry.ts";
import { groupBy, memoize } from "../../model/lists.ts";
import { isNothing, less, partOf, totalOf } from "../../model/micros.ts";
import type { Loss, Match, Side } from "./match.ts";
import { isIra, isSameOrder, sideClosed, sideOpened } from "./match.ts";
import type { Acquisition } from "./replacements.ts";
import { acquired } from "./replacements.ts";
import type { Flag } from "./schema.ts";
import type { Queue } from "./window.ts";
import { earliestOf, queueOf, windowAround } from "./window.ts";

/* The matches that take judgement. */

/** Says what makes a match with the same stock or contract a matter of judgement, if anything does. */
export function doubtAbout({ sale, lot, amount }: Loss, bought: BookedEntry): Flag | null {
  const [seller, buyer] = [sale.account, bought.account];
  if (seller.tax_class === "unknown" || buyer.tax_class === "unknown") return "unknown_tax_type";
  if (isIra(bought) && buyer.owner !== seller.owner) return "other_owners_ira";
  if (lot.opening?.fill ? inOrder(bought, lot.opening) < 0 : bought.date < (lot.openedOn ?? ""))
    return "bought_before_lot";
  if (sale.fill?.lots.length === 0 && buyer === seller && bought.position === sale.position) {
    const difference = less(
      totalOf(sale.closedLots, ({ cost }) => cost),
      partOf(bought.paid, sale.closed, bought.opened),
    );
    const costsTheSame = Math.abs(difference ?? 0) / sale.closed < (amount ?? 0) / lot.quantity / 100;
    if (costsTheSame && inOrder(bought, sale) < 0) return "lots_unknown";
  }
  return lot.replaced?.isDoubtful ? "follows_flagged" : null;
}

/** No statement has the stock's price of that moment, so the sale's price stands in, or a very large premium. */
function seemsInTheMoney({ instrument, fill }: BookedEntry, sale: Entry): boolean {
  const strike = instrument.option?.strike ?? 0;
  return strike > (sale.fill?.price ?? 0) || (fill?.price ?? 0) >= strike / 10;
}

/** What may stand in for an option or a short sale. A put never replaces a call, nor a written option a bought one. */
const RELATED: Record<Exclude<Side, "long shares">, Side[]> = {
  "long call": ["long call", "long shares"],
  "short put": ["short put", "long shares"],
  "short call": ["short call"],
  "long put": ["long put", "short shares"],
  "short shares": ["long put", "long shares"],
};

/**
 * Matches what is left of a loss with things that are only like what was sold. Such a match changes no basis, and uses
 * up nothing that a certain match could take. `sales` are those of shares that were held.
 */
export function lookalikes(
  acquisitions: ReadonlyMap<Entry | null, Acquisition>,
  similar: BookedEntry[],
  sales: Acquisition[],
  grants: Acquisition[],
) {
  const bySide = groupBy(acquisitions.values(), ({ entry }) => sideOpened(entry));
  const queueFor = memoize((side: Side) => queueOf(bySide.get(side)?.map((one) => ({ ...one })) ?? []));
  const alike = queueOf(similar.map((entry) => acquired(entry, entry.opened)));
  const [alreadySold, sold, granted] = [queueOf([]), queueOf(sales), queueOf(grants)];

  function match(loss: Loss, shares: number): Match[] {
    const { sale, lot } = loss;
    const [matches, days, side] = [[] as Match[], windowAround(sale.date), sideClosed(sale)];
    let left = shares;
    function take(flag: Flag, queues: Queue[], counts: (entry: BookedEntry) => boolean) {
      while (!isNothing(left)) {
        const next = earliestOf(queues, days, counts);
        if (!next) return;
        // What has been closed since, or has become a replacement for certain, is no longer there to take.
        if (flag !== "already_sold") next.free = Math.min(next.free, acquisitions.get(next.entry)?.free ?? next.free);
        if (isNothing(next.free)) continue;
        const some = Math.min(left, next.free);
        const amount = partOf(loss.amount, some, loss.shares);
        matches.push({ loss, replacement: next.entry, shares: some, amount, flag, isCertain: false });
        next.free -= some;
        left -= some;
      }
    }
    const isOther = (entry: Entry) => !isSameOrder(entry, lot.opening);
    if (side === "long shares") {
      take("put_sold", [queueFor("short put")], (put) => seemsInTheMoney(put, sale));
      take("stock_grant", [granted], isOther);
      take("similar_security", [alike], () => true);
      take("already_sold", [alreadySold], (one) => isOther(one) && (!!lot.opening?.fill || one.date !== lot.openedOn));
    } else {
      const [flag, queues] = [isOptionEntry(sale) ? "option_loss" : "short_sale", RELATED[side].map(queueFor)] as const;
      // The new leg of a roll is the nearest thing to the old one, whatever else was opened before it.
      take(
        flag,
        queues.slice(0, 1),
        (entry) => entry.date === sale.date && entry.account === sale.account && isOther(entry),
      );
      // By 26 USC 1091(e)(1) any sale of the stock counts against a short sale, but it leaves no position to take the loss.
      if (side === "short shares") take(flag, [sold], isOther);
      take(flag, queues, isOther);
    }
    return matches;
  }
  return { match, addSold: alreadySold.prepend };
}
