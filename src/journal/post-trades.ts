import type { OptionEvent, Trade } from "../model/activity.ts";
import { BLANK_TRADE } from "../model/activity.ts";
import { instrumentKey } from "../model/instrument.ts";
import { groupBy } from "../model/lists.ts";
import { isNothing, less, plus, quantityOf, shareOut, toMicros, totalOf } from "../model/micros.ts";
import { sum } from "../model/money.ts";
import { pairCancelledTrades } from "./cancellations.ts";
import type { Entry, EntryOpener } from "./entry.ts";
import { addCash, gainBeforeWashes, inOrder, isOptionEntry } from "./entry.ts";

/* Posts the rows of Trades and of Option Events. */

/** Where the Open/Close Indicator is not ticked, a close shows by its lots or its gain, and an option's end is one. */
function effectOf(fill: Trade): Trade["effect"] {
  const { effect, kind, instrument, lots, quantity, realized_pnl } = fill;
  if (effect) return effect;
  if (lots.length > 0) return isNothing(quantity + quantityOf(lots)) ? "close" : "both";
  // IBKR can book a wash-sale adjustment as the gain of an opening trade.
  const gain = gainBeforeWashes(toMicros(realized_pnl), fill);
  return gain || (instrument.option && kind !== "trade") ? "close" : null;
}

function postFill(fill: Trade, open: EntryOpener): Entry {
  const { instrument, currency, quantity } = fill;
  const isConversion = instrument.asset_class === "forex";
  const entry = open(isConversion ? "conversion" : fill.kind, fill, instrument);
  const [commission, taxes] = [toMicros(fill.commission), toMicros(fill.taxes) ?? 0];
  const commissionCurrency = fill.commission_currency ?? currency;
  const costs = plus(commissionCurrency === currency ? commission : 0, taxes);
  entry.fill = fill;
  entry.quantity = quantity;
  entry.effect = effectOf(fill);
  entry.gain = toMicros(fill.realized_pnl);
  entry.netCash = toMicros(fill.net_cash);
  // The net cash of a future or a futures-style option is only the day's move, so the price comes first.
  entry.proceeds = plus(toMicros(fill.proceeds), costs) ?? entry.netCash;
  entry.cash = [
    { category: "trade", currency, amount: less(entry.netCash, costs ?? 0) },
    { category: "commission", currency: commissionCurrency, amount: commission },
  ];
  if (taxes) entry.cash.push({ category: "transaction_tax", currency, amount: taxes });
  // EUR.USD buys `quantity` euros, and pays for them in dollars.
  if (isConversion)
    entry.cash.push({ category: "trade", currency: instrument.symbol.slice(0, 3), amount: toMicros(quantity) });
  return entry;
}

function asTrade(event: OptionEvent): Trade {
  const { kind, quantity, proceeds } = event;
  const commission = event.commission ?? 0;
  return {
    ...BLANK_TRADE,
    ...event,
    kind: kind === "exercise" || kind === "expiry" ? kind : kind === "other" ? "trade" : "assignment",
    quantity: kind === "cash_settlement" ? 0 : (quantity ?? 0),
    commission,
    commission_currency: event.currency,
    net_cash: sum([proceeds, commission]),
    // This section gives 0 whatever the gain was.
    realized_pnl: null,
  };
}

/** An option event repeats a trade. These are the events whose trade the ledger lacks. */
function withoutTrade(events: OptionEvent[], trades: Trade[]): OptionEvent[] {
  const idOf = ({ account_id, trade_id }: Trade | OptionEvent) => trade_id && `${account_id} ${trade_id}`;
  const dayKeysOf = ({ account_id, date, instrument }: Trade | OptionEvent) =>
    [instrumentKey(instrument), instrument.symbol].map((key) => `${account_id} ${date} ${key}`);
  const [ids, days] = [new Set(events.map((event) => event.trade_id)), new Set(events.map((event) => event.date))];
  const tradedIds = new Set(trades.filter(({ trade_id }) => trade_id && ids.has(trade_id)).map(idOf));
  const sameDay = trades.filter(({ date }) => days.has(date));
  const traded = new Set(sameDay.flatMap(dayKeysOf));
  // Where both have ids and they differ, an ordinary trade of the same day is another trade.
  const booked = new Set(sameDay.filter(({ kind, trade_id }) => kind !== "trade" || !trade_id).flatMap(dayKeysOf));
  return events.filter(
    (event) =>
      !tradedIds.has(idOf(event)) && !dayKeysOf(event).some((key) => (event.trade_id ? booked : traded).has(key)),
  );
}

/**
 * An index option closes at 0, and the money that settles it is only in Option Events. That money goes onto the entries
 * that closed the option. Returns entries for the settlements that have no such entry.
 */
function settleInCash(entries: Entry[], settlements: OptionEvent[], open: EntryOpener): Entry[] {
  const paid = settlements.map((row) => ({ ...postFill(asTrade(row), open), settlements: [row] }));
  const ended = entries.filter(({ kind, cancellation }) => !cancellation && kind !== "trade" && kind !== "conversion");
  const apart: Entry[] = [];
  for (const ofSecurity of groupBy<Entry, unknown>([...ended, ...paid], (entry) => entry.security).values()) {
    const dayOf = ({ account, date }: Entry) => `${account.account_id} ${date}`;
    const deliveredOn = new Set(ofSecurity.filter((entry) => !isOptionEntry(entry)).map(dayOf));
    for (const same of groupBy(ofSecurity.filter(isOptionEntry), (entry) => dayOf(entry) + entry.position).values()) {
      const [money, closes] = [same.filter((one) => one.settlements), same.filter((one) => !one.settlements)];
      if (closes.length === 0) apart.push(...money);
      // An assignment that delivered nothing was settled in cash, even if that row is missing.
      if (money.length === 0 && (same[0].kind === "expiry" || deliveredOn.has(dayOf(same[0])))) continue;
      const amountFor = shareOut(
        totalOf(money, ({ netCash }) => netCash),
        quantityOf(closes),
      );
      for (const entry of closes) {
        entry.settlements = money.flatMap((one) => one.settlements ?? []);
        if (money.length > 0) addCash(entry, "trade", amountFor(entry.quantity));
        else entry.proceeds = null;
        // IBKR may book the gain on either row, but its cost and the cash are sure.
        entry.gain = plus(toMicros(entry.fill?.cost_basis || null), entry.proceeds);
        entry.needsOwnGain = entry.gain === null;
      }
    }
  }
  return apart;
}

/** Returns the entries by trade date and time. */
export function postTrades(trades: Trade[], optionEvents: OptionEvent[], open: EntryOpener): Entry[] {
  const events = groupBy(optionEvents, ({ kind }) => kind === "cash_settlement");
  const standIns = withoutTrade(events.get(false) ?? [], trades).map((event) => postFill(asTrade(event), open));
  for (const entry of standIns) entry.needsOwnGain = true;
  const entries = trades.map((fill) => postFill(fill, open)).concat(standIns);
  pairCancelledTrades(entries);
  return entries.concat(settleInCash(entries, events.get(true) ?? [], open)).sort(inOrder);
}
