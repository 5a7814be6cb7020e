import type { Trade } from "../model/activity.ts";
import { daysBetween } from "../model/dates.ts";
import { instrumentKey } from "../model/instrument.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { sum } from "../model/money.ts";

const sizeKey = (trade: Trade, quantity: number): string =>
  `${trade.account_id} ${instrumentKey(trade.instrument)} ${quantity}`;

/** Each cancellation with the fill that it undoes. One whose fill is older than the ledger has none. */
function cancellations(trades: Trade[]): Map<Trade, Trade | undefined> {
  const cancelling = trades.filter((trade) => trade.cancellation);
  if (cancelling.length === 0) return new Map();
  const standing = groupBy(
    trades.filter((trade) => !trade.cancellation),
    (trade) => sizeKey(trade, trade.quantity),
  );
  return new Map(
    cancelling.map((cancel) => {
      const candidates: Trade[] = standing.get(sizeKey(cancel, -cancel.quantity)) ?? [];
      const sameDay = candidates.findIndex((fill) => fill.date === cancel.date && undoes(cancel, fill));
      const index = sameDay >= 0 ? sameDay : candidates.findLastIndex((fill) => undoes(cancel, fill));
      return [cancel, index < 0 ? undefined : candidates.splice(index, 1)[0]];
    }),
  );
}

function undoes(cancel: Trade, fill: Trade): boolean {
  if (cancel.cancels_id && fill.id) return cancel.cancels_id === fill.id;
  // A rebooking has its original's trade id and date, but neither its price nor an earlier report.
  const isAlike = fill.reported_on <= cancel.reported_on && (!cancel.price || fill.price === cancel.price);
  const isNamed = cancel.cancels_trade_id && fill.trade_id;
  if (isNamed) return isAlike && cancel.cancels_trade_id === fill.trade_id;
  // The cancellation of a fractional sale names nothing, and has a date of its own.
  return isAlike && Math.abs(daysBetween(fill.date, cancel.date)) <= 7;
}

/**
 * `fills` are what really changed hands, by trade date and time. `corrections` are the rows that moved cash besides:
 * a cancellation of a fill that is not among `trades`, or one with its fill where the commission was kept.
 */
export function corrected(trades: Trade[]): { fills: Trade[]; corrections: [Trade, ...Trade[]][] } {
  const pairs = cancellations(trades);
  const undone = new Set(pairs.values());
  const fills = trades
    .filter((trade) => !trade.cancellation && !undone.has(trade))
    .sort((a, b) => compareText(a.date, b.date) || compareText(a.time, b.time));
  const tradeKey = ({ account_id, trade_id }: Trade) => `${account_id} ${trade_id}`;
  const places = new Map(pairs.size > 0 ? fills.map((fill, index) => [tradeKey(fill), index]) : []);
  const corrections: [Trade, ...Trade[]][] = [];
  for (const [cancel, original] of pairs) {
    // IBKR may leave the commission on the original, and then charges none on the rebooking.
    const kept = original && sum([original.commission, cancel.commission]);
    const place = original?.trade_id ? (places.get(tradeKey(original)) ?? -1) : -1;
    const rebooking = fills[place];
    if (!original) corrections.push([cancel]);
    else if (kept && !rebooking) corrections.push([cancel, original]);
    else if (kept && rebooking) {
      const net_cash = sum([rebooking.net_cash, original.net_cash, cancel.net_cash]);
      fills[place] = { ...rebooking, commission: sum([rebooking.commission, kept]), net_cash };
    }
  }
  return { fills, corrections };
}
