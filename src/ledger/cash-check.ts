import type { Statement, Trade } from "../model/activity.ts";
import { addDays, type Day, weekdayBefore } from "../model/dates.ts";
import { type Instrument, instrumentKey } from "../model/instrument.ts";
import { compareText, countWhile, distinct, groupBy } from "../model/lists.ts";
import { type Amount, cents, minus, sum } from "../model/money.ts";
import type { Reading } from "../model/observation.ts";
import type { Books } from "./books.ts";
import type { Booked } from "./events/event.ts";
import type { Movements } from "./events/events.ts";
import { effectOf } from "./events/orders.ts";
import { BEGINNING, END, overlap, type Period } from "./periods.ts";

/** The days between two closes at which IBKR stated an account's cash in a currency. */
interface Stretch extends Period {
  account_id: string;
  currency: string;
  change: Amount;
  moved: Amount[];
  /** Of the conversions from or to the currency, in the household's. */
  commissions: Amount[];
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
      return {
        account_id,
        currency,
        from: addDays(before, 1),
        to,
        change: minus(closing, opening),
        moved: [],
        commissions: [],
      };
    });
    stretches.set(key, own);
  }
  return stretches;
}

function stretchOn(stretches: Stretch[], day: Day): Stretch | undefined {
  const stretch = stretches[countWhile(stretches, ({ to }) => to < day)];
  return stretch && stretch.from <= day ? stretch : undefined;
}

/** What a fill does to cash outside its own currency: the other side of a conversion, and a commission paid in another. */
function cashElsewhere({ instrument, quantity, currency, commission, commission_currency }: Trade) {
  const sides: { currency: string; amount: number }[] = [];
  if (instrument.asset_class === "forex") sides.push({ currency: instrument.symbol.slice(0, 3), amount: quantity });
  if (commission && commission_currency && commission_currency !== currency)
    sides.push({ currency: commission_currency, amount: commission });
  return sides;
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
  { accounts, statements, converted }: Books,
  { trades, settlements, cash, actions, transfers }: Movements,
  period: Period,
  snapshots: Pick<Reading, "account_id" | "positions">[],
) {
  const stretches = stretchesOf(statements, period);
  const bases = new Map(accounts.map((account) => [account.account_id, account.base_currency]));
  const stretchOf = (row: Pick<Booked, "account_id" | "reported_on">, currency: string | null) =>
    stretchOn(stretches.get(keyOf(row.account_id, currency ?? bases.get(row.account_id))) ?? [], row.reported_on);
  const book = (row: Booked, currency: string | null, amount: Amount) => stretchOf(row, currency)?.moved.push(amount);
  for (const trade of trades) {
    const elsewhere = cashElsewhere(trade);
    book(trade, trade.currency, trade.net_cash);
    for (const { currency, amount } of elsewhere) book(trade, currency, amount);
    if (trade.instrument.asset_class !== "forex") continue;
    const commission = converted(trade.commission, { ...trade, currency: trade.commission_currency, rate: null });
    for (const currency of distinct([trade, ...elsewhere].map((side) => side.currency)))
      stretchOf(trade, currency)?.commissions.push(commission);
  }
  for (const row of settlements) book(row, row.currency, sum([row.proceeds, row.commission ?? 0]));
  for (const row of cash) book(row, row.currency, row.amount);
  for (const row of actions) book(row, row.currency, row.proceeds);
  for (const row of transfers) book(row, row.currency, row.cash);

  const futures = daysWithFutures(trades, snapshots);
  const found = [...stretches.values()].flat().flatMap((stretch) => {
    const difference = cents(minus(stretch.change, sum(stretch.moved)));
    return difference !== null && Math.abs(difference) < TOLERANCE ? [] : { ...stretch, difference };
  });
  const signs = new Set(
    found.map(({ account_id, to, difference }) => `${account_id} ${to} ${Math.sign(difference ?? 0)}`),
  );

  function excuseFor(stretch: (typeof found)[number]): string | undefined {
    const { account_id, currency, to, difference, commissions } = stretch;
    if (futures.get(keyOf(account_id, currency))?.some((days) => overlap(days, stretch)))
      return "Futures and CFDs are settled daily, which no row shows.";
    const size = converted(difference, { account_id, currency, rate: null, reported_on: to });
    const isOffset = size && signs.has(`${account_id} ${to} ${-Math.sign(size)}`);
    if (isOffset && Math.abs(size) <= Math.abs(sum(commissions) ?? 0) + TOLERANCE)
      return "IBKR can state a conversion's commission in one currency and charge it in the other.";
  }
  return found.map((stretch) => ({ ...stretch, excuse: excuseFor(stretch) }));
}
