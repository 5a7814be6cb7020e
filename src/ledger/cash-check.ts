import type { Statement, Trade } from "../model/activity.ts";
import { addDays, type Day, weekdayBefore } from "../model/dates.ts";
import { type Instrument, instrumentKey } from "../model/instrument.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { type Amount, cents, minus, sum } from "../model/money.ts";
import type { Reading } from "../model/observation.ts";
import type { Books } from "./books.ts";
import type { Movements } from "./events.ts";
import { effectOf } from "./orders.ts";
import { BEGINNING, END, overlap, type Period } from "./periods.ts";
import { cashElsewhere } from "./trade-events.ts";

/** The days between two closes at which IBKR stated an account's cash in a currency. */
interface Stretch extends Period {
  account_id: string;
  currency: string;
  change: Amount;
  moved: Amount[];
}

/** IBKR rounds its rows and its balances apart. */
const TOLERANCE = 0.05;

const keyOf = (accountId: string, currency: string | null | undefined): string => `${accountId} ${currency}`;

/** Overlapping statements give many closes, which narrow a difference down to its days and tell of it once. */
function stretchesOf(statements: Statement[], period: Period): Map<string, Stretch[]> {
  const closes = new Map<string, { account_id: string; currency: string; cash: Map<Day, number> }>();
  for (const { account_id, from, to, cash_report } of statements) {
    for (const { currency, opening, closing } of cash_report) {
      const own = closes.get(keyOf(account_id, currency)) ?? { account_id, currency, cash: new Map() };
      closes.set(keyOf(account_id, currency), own);
      if (opening !== null) own.cash.set(weekdayBefore(from), opening);
      if (closing !== null) own.cash.set(to, closing);
    }
  }
  const stretches = new Map<string, Stretch[]>();
  for (const [key, { account_id, currency, cash }] of closes) {
    const days = [...cash].sort(([a], [b]) => compareText(a, b));
    const own = days.flatMap(([to, closing], index): Stretch | [] => {
      const [before, opening] = days[index - 1] ?? [END, null];
      if (to < period.from || before >= period.to) return [];
      return { account_id, currency, from: addDays(before, 1), to, change: minus(closing, opening), moved: [] };
    });
    stretches.set(key, own);
  }
  return stretches;
}

function stretchOn(stretches: Stretch[], day: Day): Stretch | undefined {
  let [low, high] = [0, stretches.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((stretches[middle]?.to ?? END) < day) low = middle + 1;
    else high = middle;
  }
  return (stretches[low]?.from ?? END) <= day ? stretches[low] : undefined;
}

const settlesDaily = ({ asset_class }: Instrument): boolean =>
  asset_class === "future" || asset_class === "future_option" || asset_class === "cfd";

/** By account and currency, the days on which something was held that moves cash daily with no row. */
function daysWithFutures(trades: Trade[], snapshots: Pick<Reading, "account_id" | "positions">[]) {
  const futures = trades.filter(({ instrument }) => settlesDaily(instrument));
  const contracts = groupBy(futures, ({ account_id, instrument }) => keyOf(account_id, instrumentKey(instrument)));
  const traded = [...contracts.values()].map((own) => {
    const [first] = own;
    const isNew = effectOf(first) === "open";
    const isOpen = effectOf(first) !== "close" && sum(own.map((trade) => trade.quantity)) !== 0;
    const to = isOpen ? END : (own.at(-1)?.reported_on ?? END);
    return { key: keyOf(first.account_id, first.currency), from: isNew ? first.reported_on : BEGINNING, to };
  });
  const held = snapshots.flatMap(({ account_id, positions }) =>
    positions
      .filter(settlesDaily)
      .map(({ currency }) => ({ key: keyOf(account_id, currency), from: BEGINNING, to: END })),
  );
  return groupBy([...traded, ...held], ({ key }) => key);
}

/** Where opening cash and the rows do not give closing cash. The difference is null where a row lacks its amount. */
export function cashDifferences(
  { accounts, statements }: Pick<Books, "accounts" | "statements">,
  { trades, settlements, cash, actions, transfers }: Movements,
  period: Period,
  snapshots: Pick<Reading, "account_id" | "positions">[],
) {
  const stretches = stretchesOf(statements, period);
  const bases = new Map(accounts.map((account) => [account.account_id, account.base_currency]));
  function book(row: { account_id: string; reported_on: Day }, currency: string | null, amount: Amount): void {
    const own = stretches.get(keyOf(row.account_id, currency ?? bases.get(row.account_id)));
    if (own) stretchOn(own, row.reported_on)?.moved.push(amount);
  }
  for (const trade of trades) {
    book(trade, trade.currency, trade.net_cash);
    for (const { currency, amount } of cashElsewhere(trade)) book(trade, currency, amount);
  }
  for (const row of settlements) book(row, row.currency, sum([row.proceeds, row.commission ?? 0]));
  for (const row of cash) book(row, row.currency, row.amount);
  for (const row of actions) book(row, row.currency, row.proceeds);
  for (const row of transfers) book(row, row.currency, row.cash);

  const futures = daysWithFutures(trades, snapshots);
  return [...stretches].flatMap(([key, own]) =>
    own.flatMap(({ change, moved, ...stretch }) => {
      const difference = cents(minus(change, sum(moved)));
      if (difference !== null && Math.abs(difference) < TOLERANCE) return [];
      return { ...stretch, difference, hasFutures: !!futures.get(key)?.some((days) => overlap(days, stretch)) };
    }),
  );
}
