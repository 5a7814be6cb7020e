import type { OptionEvent, Trade } from "../../model/activity.ts";
import { instrumentLabel, plainNumber, quantity, shortDate } from "../../model/labels.ts";
import { groupBy } from "../../model/lists.ts";
import { sum } from "../../model/money.ts";
import { corrected } from "../fills.ts";
import { contractDayOf } from "../premium.ts";
import type { EventType, LedgerEvent } from "./event.ts";
import { effectOf, type Order, orderOf, ordersOf } from "./orders.ts";
import { type Delivery, type Roll, takeDeliveries, takeRolls } from "./pairs.ts";
import { atPrice, handedOver, outcome, sumOfMoney, units } from "./phrases.ts";

const commissionOf = ({ fills }: Order) => ({
  currency: fills[0].commission_currency,
  amount: sum(fills.map(({ commission }) => commission)),
});

function eventOf(type: EventType, orders: [Order, ...Order[]], text: LedgerEvent["text"]): LedgerEvent {
  const [first] = orders;
  return {
    type,
    row: first.fills[0],
    legs: orders.map(({ fills, quantity }) => ({ instrument: fills[0].instrument, quantity })),
    amount: orders.length === 1 ? first.cash : sum(orders.map((order) => order.cash)),
    commission: type === "fx" ? commissionOf(first) : undefined,
    realized_pnl: orders.length === 1 ? first.realized_pnl : sum(orders.map((order) => order.realized_pnl)),
    text,
  };
}

const named = ({ quantity, fills: [{ instrument, date }] }: Order): string => units(instrument, quantity, date);

function tradeText(order: Order, usual: string): string {
  const [fill] = order.fills;
  const [buys, effect] = [order.quantity > 0, effectOf(fill)];
  const isShortSale = !buys && effect === "open" && fill.instrument.asset_class === "stock";
  const verb = buys ? (effect === "close" ? "Bought back" : "Bought") : isShortSale ? "Sold short" : "Sold";
  // What a future moves in cash on its first day is no price.
  const isPaidFor = order.cash && fill.instrument.asset_class !== "future" && fill.instrument.asset_class !== "cfd";
  const cash = isPaidFor ? ` for ${sumOfMoney(order.cash, fill, usual)}` : "";
  const source = fill.reinvested ? " with a dividend" : "";
  return `${verb} ${named(order)}${atPrice(order)}${cash}${source}${outcome([order], usual)}`;
}

function conversionText(order: Order): string {
  const [fill] = order.fills;
  const first = sumOfMoney(order.quantity, { currency: fill.instrument.symbol.slice(0, 3) }, "");
  const second = sumOfMoney(sum(order.fills.map(({ proceeds }) => proceeds)), fill, "");
  const commission = commissionOf(order);
  const cost = commission.amount ? `, commission ${sumOfMoney(commission.amount, commission, "")}` : "";
  return `Converted ${order.quantity < 0 ? `${first} to ${second}` : `${second} to ${first}`}${atPrice(order)}${cost}`;
}

function orderEvent(order: Order): LedgerEvent {
  const { kind, instrument } = order.fills[0];
  if (instrument.asset_class === "forex") return eventOf("fx", [order], () => conversionText(order));
  if (kind === "trade")
    return eventOf(order.quantity > 0 ? "buy" : "sell", [order], (usual) => tradeText(order, usual));
  if (kind === "expiry") {
    const side = order.quantity > 0 ? "short" : "long";
    return eventOf(kind, [order], (usual) => `${named(order)} expired, held ${side}${outcome([order], usual)}`);
  }
  return eventOf(kind, [order], (usual) => `${tradeText(order, usual)}, by ${kind}`);
}

function rollEvent({ closed, opened }: Roll): LedgerEvent {
  const [fill] = opened.fills;
  const terms = ({ fills: [{ instrument }] }: Order) => {
    const { expiry, strike } = instrument.option ?? {};
    return expiry && strike ? `${shortDate(expiry, fill.date)} ${plainNumber(strike)}` : instrument.symbol;
  };
  const event = eventOf("roll", [opened, closed], (usual) => {
    const { underlying, right } = fill.instrument.option ?? {};
    const count = Math.abs(opened.quantity);
    const what = `${quantity(count)} ${opened.quantity > 0 ? "long " : ""}${underlying} ${right}${count === 1 ? "" : "s"}`;
    const { amount } = event;
    const net = amount ? ` for a ${amount < 0 ? "debit" : "credit"} of ${sumOfMoney(amount, fill, usual)}` : "";
    return `Rolled ${what} from ${terms(closed)} to ${terms(opened)}${net}${outcome([closed, opened], usual)}`;
  });
  return event;
}

function deliveryEvent({ option, delivered }: Delivery): LedgerEvent {
  const legs: [Order, ...Order[]] = delivered ? [option, delivered] : [option];
  return eventOf(option.fills[0].kind === "exercise" ? "exercise" : "assignment", legs, (usual) => {
    const verb = option.fills[0].kind === "exercise" ? "Exercised" : "Assigned on";
    return `${verb} ${named(option)}${delivered ? `: ${handedOver(delivered)}` : ""}${outcome(legs, usual)}`;
  });
}

/** The option closes at 0, and the money is in a row of its own. */
function settlementEvent(rows: [OptionEvent, ...OptionEvent[]], closing: Order[]): LedgerEvent {
  const [row] = rows;
  const paid = rows.flatMap(({ proceeds, commission }) => [proceeds, commission ?? 0]);
  const amount = sum([...paid, ...closing.map((order) => order.cash)]);
  const count = closing.length > 0 ? sum(closing.map((order) => order.quantity)) : null;
  return {
    type: "cash_settlement",
    row,
    legs: [{ instrument: row.instrument, quantity: count }],
    amount,
    realized_pnl: sum([...rows, ...closing].map((part) => part.realized_pnl)),
    text(usual) {
      const what = instrumentLabel(row.instrument, row.date, count ?? undefined);
      const way = amount === null ? "" : amount < 0 ? "paid " : "received ";
      return `${what} settled in cash: ${way}${sumOfMoney(amount, row, usual)}`;
    },
  };
}

function correctionEvent(rows: Order["fills"]): LedgerEvent {
  const [cancel] = rows;
  const order = orderOf(rows);
  const isFx = cancel.instrument.asset_class === "forex";
  return eventOf(isFx ? "fx" : cancel.quantity < 0 ? "buy" : "sell", [order], () => {
    const what = `${cancel.quantity < 0 ? "purchase" : "sale"} of ${units(cancel.instrument, cancel.quantity, cancel.date)}`;
    const kept = rows.length > 1 ? " and kept the commission" : "";
    return `IBKR cancelled the ${what} of ${shortDate(cancel.date, cancel.reported_on)}${kept}`;
  });
}

/** A fill that is cancelled among `trades` is left out with its cancellation, so the events still add up to the rows. */
export function tradeEvents(trades: Trade[], settlements: OptionEvent[]): LedgerEvent[] {
  const { fills, corrections } = corrected(trades);
  const orders = ordersOf(fills);
  const rolls = takeRolls(orders);
  const settled = groupBy(settlements, contractDayOf);
  const isSettled = ({ option, delivered }: Delivery) => !delivered && settled.has(contractDayOf(option.fills[0]));
  const deliveries = takeDeliveries(orders);
  const closing = groupBy(
    deliveries.filter(isSettled).map(({ option }) => option),
    (option) => contractDayOf(option.fills[0]),
  );
  return [
    // An order with no quantity of its own can still move cash.
    ...orders.filter((order) => order.quantity !== 0 || order.fills[0].quantity === 0).map(orderEvent),
    ...rolls.map(rollEvent),
    ...deliveries.filter((delivery) => !isSettled(delivery)).map(deliveryEvent),
    ...[...settled].map(([key, rows]) => settlementEvent(rows, closing.get(key) ?? [])),
    ...corrections.map(correctionEvent),
  ];
}
