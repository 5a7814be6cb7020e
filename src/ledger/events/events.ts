import type { OptionEvent, Trade } from "../../model/activity.ts";
import { instrumentKey } from "../../model/instrument.ts";
import { compareText } from "../../model/lists.ts";
import { sum } from "../../model/money.ts";
import type { Books } from "../books.ts";
import { isWithin, type Period } from "../periods.ts";
import { actionEvents, paymentEvents, transferEvent } from "./cash.ts";
import type { Booked, LedgerEvent } from "./event.ts";
import { tradeEvents } from "./trades.ts";

function asTrade(event: OptionEvent): Trade {
  const { kind, quantity, proceeds, commission } = event;
  return {
    ...event,
    kind: kind === "exercise" || kind === "expiry" ? kind : kind === "other" ? "trade" : "assignment",
    time: null,
    effect: null,
    quantity: quantity ?? 0,
    commission_currency: event.currency,
    taxes: null,
    net_cash: sum([proceeds, commission]),
    cost_basis: null,
    // The section gives 0 whatever the gain was.
    realized_pnl: event.realized_pnl || null,
    reinvested: false,
    order_id: null,
    combo_id: null,
    cancellation: false,
    cancels_id: null,
    cancels_trade_id: null,
    lots: [],
    washes: [],
  };
}

/** An option event repeats a trade, and stands in for it only where the books lack that trade. */
function withOptionEvents(trades: Trade[], option_events: OptionEvent[]): Trade[] {
  const events = option_events.filter(({ kind }) => kind !== "cash_settlement");
  if (events.length === 0) return trades;
  const keysOf = ({ account_id, date, instrument, trade_id }: Trade | OptionEvent) =>
    [`${date} ${instrumentKey(instrument)}`, `${date} ${instrument.symbol}`, trade_id].flatMap((key) =>
      key ? `${account_id} ${key}` : [],
    );
  const [ids, days] = [new Set(events.map((event) => event.trade_id)), new Set(events.map((event) => event.date))];
  const traded = new Set(trades.filter((trade) => days.has(trade.date) || ids.has(trade.trade_id)).flatMap(keysOf));
  return trades.concat(events.filter((event) => !keysOf(event).some((key) => traded.has(key))).map(asTrade));
}

/** The rows that moved cash or positions in a period, each movement once. */
export function movements(books: Books, period: Period, accountId?: string) {
  const own = <Item extends Booked>(rows: Item[]) =>
    accountId ? rows.filter((row) => row.account_id === accountId) : rows;
  const during = <Item extends Booked>(rows: Item[]) => own(rows).filter((row) => isWithin(period, row.reported_on));
  return {
    trades: during(withOptionEvents(own(books.trades), own(books.option_events))),
    settlements: during(books.option_events).filter(({ kind }) => kind === "cash_settlement"),
    cash: during(books.cash),
    actions: during(books.corporate_actions),
    transfers: during(books.transfers),
  };
}

export type Movements = ReturnType<typeof movements>;

/** What was reported in a period, newest first. */
export function eventsOf(books: Books, period: Period, accountId?: string): LedgerEvent[] {
  const { trades, settlements, cash, actions, transfers } = movements(books, period, accountId);
  return tradeEvents(trades, settlements)
    .concat(paymentEvents(cash), actionEvents(actions), transfers.map(transferEvent))
    .sort(
      ({ row: a }, { row: b }) =>
        compareText(b.reported_on, a.reported_on) ||
        compareText(b.date, a.date) ||
        compareText(b.time ?? null, a.time ?? null),
    );
}
