import type { Trade } from "../model/activity.ts";
import { instrumentKey } from "../model/instrument.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { sum } from "../model/money.ts";

const sizeKey = (trade: Trade, quantity: number): string =>
  `${trade.account_id} ${instrumentKey(trade.instrument)} ${quantity}`;

/** Each cancellation with the fill that it undoes. One whose fill is older than the ledger has none. */
export function cancellations(trades: Trade[]): Map<Trade, Trade | undefined> {
  const cancelling = trades.filter((trade) => trade.cancellation);
  if (cancelling.length === 0) return new Map();
  const standing = groupBy(
    trades.filter((trade) => !trade.cancellation),
    (trade) => sizeKey(trade, trade.quantity),
  );
  return new Map(
    cancelling.map((cancel) => {
      const candidates: Trade[] = standing.get(sizeKey(cancel, -cancel.quantity)) ?? [];
      const index = candidates.findIndex((fill) => undoes(cancel, fill));
      return [cancel, index < 0 ? undefined : candidates.splice(index, 1)[0]];
    }),
  );
}

function undoes(cancel: Trade, fill: Trade): boolean {
  if (cancel.cancels_id && fill.id) return cancel.cancels_id === fill.id;
  // A rebooking has its original's trade id and date, but neither its price nor an earlier report.
  const isAlike = fill.reported_on <= cancel.reported_on && (!cancel.price || fill.price === cancel.price);
  const isNamed = cancel.cancels_trade_id && fill.trade_id;
  return isAlike && (isNamed ? cancel.cancels_trade_id === fill.trade_id : fill.date === cancel.date);
}

/** What really changed hands, by trade date and time. */
export function fillsOf(trades: Trade[]): Trade[] {
  const pairs = cancellations(trades);
  const undone = new Set(pairs.values());
  // IBKR may leave the commission on the original, and then charges none on the rebooking.
  const unrefunded = new Map<string, number>();
  for (const [cancel, original] of pairs) {
    const left = original?.trade_id && sum([original.commission, cancel.commission]);
    if (left) unrefunded.set(`${original.account_id} ${original.trade_id}`, left);
  }
  const withCommission = (fill: Trade): Trade => {
    const left = unrefunded.size > 0 && unrefunded.get(`${fill.account_id} ${fill.trade_id}`);
    if (!left) return fill;
    const isInNet = (fill.commission_currency ?? fill.currency) === fill.currency;
    return { ...fill, commission: sum([fill.commission, left]), net_cash: sum([fill.net_cash, isInNet ? left : 0]) };
  };
  return trades
    .filter((trade) => !trade.cancellation && !undone.has(trade))
    .map(withCommission)
    .sort((a, b) => compareText(a.date, b.date) || compareText(a.time, b.time));
}
