import type { CashEntry, DailyValue, Section, Statement, Transfer } from "../model/activity.ts";
import {
  addDays,
  type Day,
  daysBetween,
  earlier,
  weekdayAfter,
  weekdayBefore,
  weekdayOnOrBefore,
} from "../model/dates.ts";
import { instrumentKey } from "../model/instrument.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { type Amount, cents, convert, sum, times } from "../model/money.ts";
import type { BookAccount, Books } from "./books.ts";
import { BOXES } from "./coverage.ts";
import { BEGINNING, type Period } from "./periods.ts";
import { holes, spanFinder } from "./spans.ts";

/** Something other than the market that changed a value. `member` is an account that joins or leaves a group. */
export interface Move {
  date: Day;
  kind: "flow" | "member" | "income" | "costs";
  amount: Amount;
  /** Why the amount is null. */
  reason?: string;
  /** For a transfer from another of our accounts: what left it. */
  sent?: { account_id: string; amount: Amount };
}

/** An account's closes and all that moved them. */
export interface AccountHistory {
  account: BookAccount;
  /** Its first close, and its last. */
  first: Day;
  last: Day;
  /** Null on a day without an exchange rate. */
  closes: Map<Day, Amount>;
  moves: Move[];
  statements: Statement[];
}

type Exchange = Pick<Books, "currency" | "rateOn" | "converted">;
type Close = Pick<DailyValue, "date" | "currency" | "net_liquidation">;

const LONGEST_TRANSIT = 10;
const CASH_MOVES: Partial<Record<CashEntry["type"], Move["kind"]>> = {
  deposit: "flow",
  dividend: "income",
  payment_in_lieu: "income",
  withholding: "income",
  interest: "income",
  fee: "costs",
};
/** What cannot be known without each section. */
const NEEDS: [Section, Move["kind"][]][] = [
  ["cash", ["flow", "income", "costs"]],
  ["transfers", ["flow"]],
  ["trades", ["costs"]],
];

/** The two closes that a statement's own figures run between. */
export const closesOf = ({ from, to }: Period): [Day, Day] => [weekdayBefore(from), weekdayOnOrBefore(to)];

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

/** Change in NAV gives the closes around a statement, where its daily values do not. */
function statedCloses(values: DailyValue[], statements: Statement[]): Close[] {
  const byDay = new Map<Day, Close>();
  for (const statement of statements) {
    const { nav_change, base_currency: currency } = statement;
    if (!nav_change) continue;
    for (const [index, date] of closesOf(statement).entries()) {
      const net_liquidation = index === 0 ? nav_change.start_value : nav_change.end_value;
      if (net_liquidation !== null) byDay.set(date, { date, currency, net_liquidation });
    }
  }
  for (const value of values) byDay.set(value.date, value);
  return [...byDay.values()].sort((a, b) => compareText(a.date, b.date));
}

/** IBKR may give no values for the days before a new account is funded, on which it was worth 0. */
function withEmptyDays(
  closes: Close[],
  statements: Statement[],
  moves: Move[],
  isCovered: (days: Period) => boolean,
): Close[] {
  const index = closes.findIndex((close) => close.net_liquidation !== 0);
  const held = closes[index];
  if (!held) return closes;
  const funded = moves.reduce((day, { kind, date }) => (kind === "flow" ? earlier(day, date) : day), "9999");
  const opening = statements.find(({ from, opened_on }) => opened_on && from <= opened_on);
  const empty = closes[index - 1]?.date ?? (opening && weekdayBefore(opening.from));
  if (!empty || funded <= empty || funded > held.date || !isCovered({ from: addDays(empty, 1), to: funded }))
    return closes;
  const days = closes.slice(0, Math.max(index - 1, 0));
  for (let date = empty; date < funded; date = weekdayAfter(date)) days.push({ ...held, date, net_liquidation: 0 });
  return days.concat(closes.slice(index));
}

/** Gives each account's history, in the household's currency or by another exchange. */
export function accountHistories(books: Books): (account: BookAccount, exchange?: Exchange) => AccountHistory {
  const byAccount = <Row extends { account_id: string }>(rows: Row[]) => {
    const groups = groupBy(rows, (row) => row.account_id);
    return (id: string): Row[] => groups.get(id) ?? [];
  };
  const [cash, transfers, trades] = [byAccount(books.cash), byAccount(books.transfers), byAccount(books.trades)];
  const [values, statements] = [byAccount(books.values), byAccount(books.statements)];
  const sentFor = departures(books.transfers);
  const spansOf = spanFinder(books);

  function movesOf(id: string, { currency, converted }: Exchange): Move[] {
    const moves: Move[] = [];
    const add = (
      kind: Move["kind"],
      stated: Amount,
      row: Parameters<Exchange["converted"]>[1],
      sent?: Move["sent"],
    ) => {
      const date = row.reported_on;
      const amount = kind === "flow" ? cents(converted(stated, row)) : converted(stated, row);
      const lack = stated === null ? "an amount" : `a rate from ${row.currency ?? "its currency"} to ${currency}`;
      moves.push({
        date,
        kind,
        amount,
        sent,
        reason: amount === null ? `A row of ${id} on ${date} lacks ${lack}.` : undefined,
      });
    };
    const worth = (transfer: Transfer) => sum([transfer.cash, transfer.position_value]);
    for (const entry of cash(id)) {
      const kind = CASH_MOVES[entry.type];
      if (kind) add(kind, entry.amount, entry);
    }
    for (const transfer of transfers(id)) {
      const left = sentFor.get(transfer);
      add(
        "flow",
        worth(transfer),
        transfer,
        left && { account_id: left.account_id, amount: cents(converted(worth(left), left)) },
      );
    }
    for (const trade of trades(id)) {
      const paidIn = trade.commission_currency ?? trade.currency;
      add("costs", trade.commission, paidIn === trade.currency ? trade : { ...trade, currency: paidIn, rate: null });
      if (trade.taxes) add("costs", trade.taxes, trade);
    }
    return moves;
  }

  /** Between two closes with a day that a section did not cover, what it would have told is unknown. */
  function unseen(id: string, dates: Day[], section: Section): { after: Day; date: Day; reason: string }[] {
    const spans = spansOf(id, section);
    const lacking = holes(spans, { from: addDays(dates[0] ?? BEGINNING, 1), to: dates.at(-1) ?? BEGINNING });
    let next = 0;
    return dates.flatMap((date, index) => {
      const after = dates[index - 1] ?? date;
      while ((lacking[next]?.to ?? "9999") <= after) next++;
      const hole = lacking[next];
      if (!hole || hole.from > date) return [];
      const reason =
        spans.length === 0
          ? `No statement of ${id} has "${BOXES[section]}". Tick it in the Flex query.`
          : `The ledger of ${id} lacks "${BOXES[section]}" from ${hole.from} to ${hole.to}.`;
      return { after, date, reason };
    });
  }

  return (account, exchange = books) => {
    const id = account.account_id;
    const own = statements(id);
    let moves = movesOf(id, exchange);
    const isCovered = (days: Period) =>
      holes(spansOf(id, "cash"), days).length + holes(spansOf(id, "transfers"), days).length === 0;
    const known = statedCloses(values(id), own).filter(({ date }) => date <= (account.ended_on ?? date));
    const stated = withEmptyDays(known, own, moves, isCovered);
    const dates = stated.map(({ date }) => date);
    const rate = (currency: string | null, day: Day) => exchange.rateOn(currency ?? account.base_currency, day);
    const closes = new Map(
      stated.map((close) => [close.date, convert(close.net_liquidation, rate(close.currency, close.date))]),
    );
    const [first = BEGINNING, last = account.ended_on ?? BEGINNING] = [dates[0], dates.at(-1)];

    for (const [section, kinds] of NEEDS)
      for (const { date, reason } of unseen(id, dates, section))
        for (const kind of kinds) moves.push({ date, kind, amount: null, reason });

    // IBKR's own total of a single day's flows serves where the rows that make it up are not all known.
    const doubted = new Set(
      moves.filter(({ kind, amount }) => kind === "flow" && amount === null).map(({ date }) => date),
    );
    const totals = new Map<Day, Amount>();
    for (const statement of doubted.size > 0 ? own : []) {
      const [before, date] = closesOf(statement);
      const flows = statement.nav_change?.flows ?? null;
      if (flows !== null && doubted.has(date) && before === weekdayBefore(date) && closes.has(before))
        totals.set(date, convert(flows, rate(statement.base_currency, date)));
    }
    moves = moves.filter(
      ({ kind, date }) =>
        first < date && date <= last && !(kind === "flow" && totals.has(weekdayAfter(addDays(date, -1)))),
    );
    for (const [date, amount] of totals) moves.push({ date, kind: "flow", amount });
    return { account, first, last, closes, moves, statements: own };
  };
}

/** IBKR's return is in the account's base currency, so ours must be too for the two to be compared. */
export const inBaseCurrency = (currency: string): Exchange => ({
  currency,
  rateOn: (from) => (from === currency ? 1 : null),
  converted: (amount, row) => (!amount || row.currency === currency ? amount : times(amount, row.rate)),
});
