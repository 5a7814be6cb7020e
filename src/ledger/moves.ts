import type { CashEntry, Transfer } from "../model/activity.ts";
import { type Day, daysBetween } from "../model/dates.ts";
import { instrumentKey } from "../model/instrument.ts";
import { groupBy } from "../model/lists.ts";
import { type Amount, cents, sum, times } from "../model/money.ts";
import type { Books } from "./books.ts";

/** Something other than the market that changed a value. `member` is an account that joins or leaves a group. */
export interface Move {
  date: Day;
  kind: "flow" | "member" | "income" | "costs";
  amount: Amount;
  /** Why the amount is null. */
  reason?: string;
  /** It rests on a price or an exchange rate, of which IBKR may use another for its total. */
  isPriced?: boolean;
  /** For a transfer from another of our accounts: what left it. */
  sent?: { account_id: string; amount: Amount };
}

export type Exchange = Pick<Books, "currency" | "rateOn" | "converted">;
type Priced = Parameters<Exchange["converted"]>[1];

const LONGEST_TRANSIT = 10;
const CASH_MOVES: Partial<Record<CashEntry["type"], Move["kind"]>> = {
  deposit: "flow",
  dividend: "income",
  payment_in_lieu: "income",
  withholding: "income",
  interest: "income",
  fee: "costs",
};

/** IBKR's return is in the account's base currency, so ours must be too for the two to be compared. */
export const inBaseCurrency = (currency: string): Exchange => ({
  currency,
  rateOn: (from) => (from === currency ? 1 : null),
  converted: (amount, row) => (!amount || row.currency === currency ? amount : times(amount, row.rate)),
});

export function byAccount<Row extends { account_id: string }>(rows: Row[]): (accountId: string) => Row[] {
  const groups = groupBy(rows, (row) => row.account_id);
  return (id) => groups.get(id) ?? [];
}

/** Each arrival from another of our accounts, with its departure. */
function departures(transfers: Transfer[]): Map<Transfer, Transfer> {
  const routeOf = ({ account_id, other_account_id, direction, instrument, quantity, cash, currency }: Transfer) => {
    const [ends, sign] =
      direction === "out" ? [[account_id, other_account_id], -1] : [[other_account_id, account_id], 1];
    return String([ends, instrument ? instrumentKey(instrument) : currency, sign * quantity, sign * cash]);
  };
  const pairs = new Map<Transfer, Transfer>();
  for (const same of groupBy(transfers, routeOf).values()) {
    const sent = same.filter(({ direction }) => direction === "out");
    let next = 0;
    for (const arrival of same.filter(({ direction }) => direction === "in")) {
      const transit = () => daysBetween(sent[next]?.reported_on ?? arrival.reported_on, arrival.reported_on);
      while (transit() > LONGEST_TRANSIT) next++;
      const departure = transit() >= -LONGEST_TRANSIT ? sent[next++] : undefined;
      if (departure) pairs.set(arrival, departure);
    }
  }
  return pairs;
}

const worth = (transfer: Transfer): Amount => sum([transfer.cash, transfer.position_value]);

/** Gives an account's flows, income and costs, each at its own day's rate. */
export function moveFinder(books: Books): (accountId: string, exchange: Exchange, only?: "flows") => Move[] {
  const [cash, transfers, trades] = [byAccount(books.cash), byAccount(books.transfers), byAccount(books.trades)];
  const sentFor = departures(books.transfers);
  return (id, { currency, converted }, only) => {
    function moveOf(kind: Move["kind"], stated: Amount, row: Priced): Move {
      const date = row.reported_on;
      const amount = converted(stated, row);
      if (amount !== null && kind !== "flow") return { date, kind, amount };
      if (amount !== null) return { date, kind, amount: cents(amount), isPriced: row.currency !== currency };
      const lack =
        stated === null
          ? kind === "costs"
            ? "its commission"
            : "an amount"
          : `a rate from ${row.currency ?? "its currency"} to ${currency}`;
      return { date, kind, amount, reason: `A row of ${id} on ${date} lacks ${lack}.` };
    }
    const moves: Move[] = [];
    for (const entry of cash(id)) {
      const kind = CASH_MOVES[entry.type];
      if (kind && (!only || kind === "flow")) moves.push(moveOf(kind, entry.amount, entry));
    }
    for (const transfer of transfers(id)) {
      const left = sentFor.get(transfer);
      const sent = left && { account_id: left.account_id, amount: cents(converted(worth(left), left)) };
      const move = moveOf("flow", worth(transfer), transfer);
      moves.push({ ...move, sent, isPriced: move.isPriced || transfer.instrument !== null });
    }
    for (const trade of only ? [] : trades(id)) {
      const paidIn = trade.commission_currency ?? trade.currency;
      const priced = paidIn === trade.currency ? trade : { ...trade, currency: paidIn, rate: null };
      moves.push(moveOf("costs", trade.commission, priced));
      if (trade.taxes) moves.push(moveOf("costs", trade.taxes, trade));
    }
    return moves;
  };
}
