import type { Trade } from "../../../model/activity.ts";
import type { Day } from "../../../model/dates.ts";
import { memoize } from "../../../model/lists.ts";
import { type Row, text } from "../rows.ts";

/**
 * Each leg of a roll has an order id of its own. Some of their fills share a brokerage order id and others the first
 * two parts of an execution id, even within one order, so one linking fill puts both whole orders in a combo.
 * Only orders of one day are joined, so that every statement with that day gives the same ids.
 */
export function comboFinder() {
  const firstWithLink = memoize((_: Day) => new Map<string, Trade>());
  const joinedTo = new Map<string, string>();
  const orderOf = (trade: Trade) => `${trade.date} ${trade.order_id ?? trade.id}`;

  function rootOf(order: string): string {
    let root = order;
    for (let next = joinedTo.get(root); next && next !== root; next = joinedTo.get(root)) {
      // Path compression keeps a long chain of orders from taking quadratic time.
      joinedTo.set(root, joinedTo.get(next) ?? next);
      root = next;
    }
    return root;
  }

  function link(trade: Trade, shared: string | null | undefined): void {
    if (!shared) return;
    if ((trade.order_id ?? trade.id) === null) trade.combo_id ??= shared;
    const other = firstWithLink(trade.date).get(shared);
    if (!other) firstWithLink(trade.date).set(shared, trade);
    else if (trade.combo_id === null && other.instrument.symbol !== trade.instrument.symbol) {
      const [root = "", leg = ""] = [rootOf(orderOf(other)), rootOf(orderOf(trade))].sort();
      joinedTo.set(root, root).set(leg, root);
    }
  }

  return {
    add(trade: Trade, row: Row): void {
      if (trade.instrument.asset_class === "forex") return;
      link(trade, text(row.brokerageOrderID));
      link(trade, /^[^.]+\.[^.]+(?=\.)/.exec(row.ibExecID ?? "")?.[0]);
    },
    mark(trades: Trade[]): void {
      if (joinedTo.size === 0) return;
      for (const trade of trades) {
        const order = orderOf(trade);
        if (joinedTo.has(order)) trade.combo_id = rootOf(order);
      }
    },
  };
}
