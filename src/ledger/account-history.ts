import type { DailyValue, Section, Statement } from "../model/activity.ts";
import { addDays, type Day, earlier, weekdayAfter, weekdayBefore } from "../model/dates.ts";
import { compareText, countWhile } from "../model/lists.ts";
import { type Amount, convert } from "../model/money.ts";
import type { BookAccount, Books } from "./books.ts";
import { BOXES } from "./coverage.ts";
import { byAccount, type Exchange, inBaseCurrency, type Move, moveFinder } from "./moves.ts";
import { BEGINNING, type Period } from "./periods.ts";
import { holes, spanFinder } from "./spans.ts";
import { closesOf, type Mismatch, mismatches } from "./stated-flows.ts";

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
  mismatches: Mismatch[];
}

type Close = Pick<DailyValue, "date" | "currency" | "net_liquidation">;

/** What cannot be known without each section. */
const NEEDS: [Section, Move["kind"][]][] = [
  ["cash", ["flow", "income", "costs"]],
  ["transfers", ["flow"]],
  ["trades", ["costs"]],
];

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
  const [values, statements] = [byAccount(books.values), byAccount(books.statements)];
  const spansOf = spanFinder(books);
  const movesOf = moveFinder(books);

  /** Between two closes with a day that a section did not cover, what it would have told is unknown. */
  function unseen(id: string, dates: Day[], section: Section): { date: Day; reason: string }[] {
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
      return { date, reason };
    });
  }

  return (account, exchange = books) => {
    const id = account.account_id;
    const own = statements(id);
    let moves = movesOf(id, exchange);
    const spans = [spansOf(id, "cash"), spansOf(id, "transfers")];
    const isCovered = (days: Period) => spans.every((ofSection) => holes(ofSection, days).length === 0);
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
    const isInTotal = ({ kind, date }: Move) => kind === "flow" && totals.has(weekdayAfter(addDays(date, -1)));
    moves = moves.filter((move) => first < move.date && move.date <= last && !(totals.size > 0 && isInTotal(move)));
    for (const [date, amount] of totals) moves.push({ date, kind: "flow", amount });

    const base = account.base_currency;
    // The books hold no rows from after an account's end, and IBKR's total does.
    const comparable = own.filter(
      (one) => one.nav_change && one.base_currency === base && one.to <= (account.ended_on ?? one.to) && isCovered(one),
    );
    const flows = base && comparable.length > 0 ? movesOf(id, inBaseCurrency(base), "flows") : [];
    const differing = mismatches(
      comparable,
      flows.sort((a, b) => compareText(a.date, b.date)),
    );
    for (const { from, to, text: reason } of differing.filter(({ isLarge }) => isLarge)) {
      const [start, end] = [countWhile(dates, (date) => date < from), countWhile(dates, (date) => date < to)];
      for (const date of dates.slice(Math.max(start, 1), end + 1))
        moves.push({ date, kind: "flow", amount: null, reason });
    }
    return { account, first, last, closes, moves, statements: own, mismatches: differing };
  };
}
