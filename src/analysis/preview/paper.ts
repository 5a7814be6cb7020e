import type { JournalAccount } from "../../journal/account.ts";
import type { Journal } from "../../journal/journal.ts";
import type { StatedClosedLot, Trade } from "../../model/activity.ts";
import { BLANK_TRADE } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { instrumentKey } from "../../model/instrument.ts";
import { type Lot, newLot, takeLots } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { addQuantity, fromMicros, less, plus, quantityOf, shareOut, toMicros, totalOf } from "../../model/micros.ts";
import { type Amount, minus, sum, times } from "../../model/money.ts";
import type { BrokerFigures, Holding, Observation } from "../../model/observation.ts";
import type { LotMethod } from "../../model/preferences.ts";
import { rateToBase } from "../../positions/rates.ts";
import { isVested } from "../../positions/shares.ts";

/* Stands in for IBKR: it fills orders on paper, and gives the rows and the positions that the next statement would have. */

export interface Order {
  /** What is traded: the account's own position in it, or else a description of one. */
  holding: Holding;
  /** Negative for a sale. */
  quantity: number;
  price: number;
  date: Day;
  kind?: Trade["kind"];
  /** Of shares that an option delivers: that option's premium, which goes into their cost or their proceeds. */
  premium?: Micros;
  /** Where the lots to close are not those of the account's method. */
  method?: LotMethod;
}

type PaperLot = Lot & { openingId: string | null };

/** An account after some orders. Filling another order makes a new one, so outcomes can branch. */
export interface PaperAccount {
  account: JournalAccount;
  observation: Observation;
  rows: Trade[];
  /** The lots of a position, oldest first and at IBKR's cost. They are copies. */
  lotsOf(holding: Holding): PaperLot[];
  /** The rows that closed shares at their average cost, for want of lots. */
  averaged: Trade[];
}

export function paperAccount(journal: Journal, account: JournalAccount, observation: Observation): PaperAccount {
  const lotsOf = (holding: Holding) => {
    const history = journal.book(journal.place(holding).security).histories.find((one) => one.account === account);
    return (history?.lotsOf(holding) ?? []).map((lot) => ({ ...lot, openingId: lot.opening?.fill?.id ?? null }));
  };
  return { account, observation, rows: [], lotsOf, averaged: [] };
}

export const positionIn = ({ positions }: { positions: Holding[] }, wanted: Holding): Holding | undefined =>
  positions.find((held) => instrumentKey(held) === instrumentKey(wanted));

/** What an order brings in. No commission is assumed. */
export const cashOf = ({ holding, quantity, price }: Pick<Order, "holding" | "quantity" | "price">): Amount =>
  times(times(price, holding.multiplier ?? 1), -quantity);

/** IBKR's total is dropped, since it is of the positions before the order. */
function withCash(broker: BrokerFigures, currency: string | null, amount: Amount, base: string | null): BrokerFigures {
  const isNew = broker.balances.length > 0 && !broker.balances.some((row) => row.currency === currency);
  const rows = isNew && currency ? [...broker.balances, { currency, cash: 0, settled_cash: 0 }] : broker.balances;
  return {
    ...broker,
    net_liquidation: null,
    cash: sum([broker.cash, times(amount, rateToBase({ base_currency: base, broker }, currency))]),
    balances: rows.map((row) => (row.currency === currency ? { ...row, cash: sum([row.cash, amount]) } : row)),
  };
}

function holdingOf(like: Holding, quantity: number, lots: PaperLot[], price: Amount): Holding {
  const cost_basis = fromMicros(totalOf(lots, (lot) => lot.cost));
  const market_value = times(times(price, like.multiplier ?? 1), quantity);
  const tax_lots = lots.map((lot) => ({
    quantity: Math.sign(quantity) * lot.quantity,
    opened_on: lot.openedOn,
    cost_basis: fromMicros(lot.cost),
    held_since: lot.heldSince,
    vests_on: lot.row?.vests_on ?? null,
  }));
  return {
    ...like,
    quantity,
    price,
    market_value,
    cost_basis,
    unrealized_pnl: minus(market_value, cost_basis),
    tax_lots,
  };
}

export function fill(paper: PaperAccount, order: Order): PaperAccount {
  const { account, observation } = paper;
  const { quantity, price, date, kind = "trade" } = order;
  const held = positionIn(observation, order.holding);
  const [instrument, before] = [held ?? order.holding, held?.quantity ?? 0];
  const closed = before * quantity < 0 ? Math.min(Math.abs(before), Math.abs(quantity)) : 0;
  const opened = addQuantity(Math.abs(quantity), -closed);
  const id = `proposed-${paper.rows.length + 1}`;

  const all = held ? paper.lotsOf(held) : [];
  const vested = all.filter(({ row }) => !row || isVested(row, observation.as_of));
  const taken = takeLots(vested, closed, order.method ?? account.lot_method);
  const cash = cashOf(order);
  const proceedsFor = shareOut(plus(toMicros(cash), order.premium ?? 0), Math.abs(quantity));
  // An option that delivers shares realizes nothing itself.
  const hasDelivered = kind === "assignment" && !!instrument.option;
  const closedLots = taken.map(
    (lot): StatedClosedLot => ({
      quantity: Math.sign(before) * lot.quantity,
      opened_on: lot.openedOn,
      held_since: lot.heldSince,
      opening_id: lot.openingId,
      cost_basis: fromMicros(lot.cost),
      realized_pnl: hasDelivered ? 0 : fromMicros(less(proceedsFor(lot.quantity), lot.cost)),
      term: null,
    }),
  );
  const cost = less(0, proceedsFor(opened));
  const lots = all.filter((lot) => lot.quantity > 0);
  if (opened > 0) lots.push({ ...newLot(opened, cost, date), openingId: id });

  const row: Trade = {
    ...BLANK_TRADE,
    account_id: account.account_id,
    id,
    // The paper positions keep the date of the real ones, and every row is in them.
    reported_on: observation.as_of,
    date,
    time: `${date}T23:59:59`,
    currency: instrument.currency,
    rate: null,
    instrument,
    kind,
    effect: closed === 0 ? "open" : opened === 0 ? "close" : "both",
    quantity,
    price,
    proceeds: cash,
    commission: 0,
    commission_currency: instrument.currency,
    taxes: 0,
    net_cash: cash,
    cost_basis: fromMicros(
      less(
        cost,
        totalOf(taken, (lot) => lot.cost),
      ),
    ),
    realized_pnl: quantityOf(taken) === closed ? sum(closedLots.map((lot) => lot.realized_pnl)) : null,
    lots: closedLots,
  };
  const left = addQuantity(before, quantity);
  const after = left === 0 ? [] : [holdingOf(instrument, left, lots, instrument.price || price)];
  return {
    account,
    observation: {
      ...observation,
      broker: withCash(observation.broker, instrument.currency, cash, account.base_currency),
      positions: [...observation.positions.filter((other) => other !== held), ...after],
    },
    rows: [...paper.rows, row],
    lotsOf: (holding) => (after.includes(holding) ? lots.map((lot) => ({ ...lot })) : paper.lotsOf(holding)),
    averaged: taken.some((lot) => lot.isAverage) && !instrument.option ? [...paper.averaged, row] : paper.averaged,
  };
}
