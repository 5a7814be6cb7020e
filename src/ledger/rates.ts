import type { Rate, Statement } from "../model/activity.ts";
import { addDays, type Day } from "../model/dates.ts";
import { compareText, distinct, groupBy } from "../model/lists.ts";
import { type Amount, divide, times } from "../model/money.ts";

type Priced = { account_id: string; currency: string | null; rate: Amount; reported_on: Day };
type Based = Pick<Statement, "account_id" | "base_currency">;

export interface Exchange {
  /** Units of the household's currency for one of `from` on that day, by any of its statements. */
  rateOn(from: string | null, day: Day): Amount;
  /** An amount of a row in the household's currency, at the row's own rate where it has one. It is not rounded. */
  converted(amount: Amount, row: Priced): Amount;
}

const DAYS_A_RATE_SERVES = 7;

function remembered<Value>(work: (name: string, day: Day) => Value): (name: string, day: Day) => Value {
  const known = new Map<string, Value>();
  return (name, day) => {
    const key = `${name} ${day}`;
    if (!known.has(key)) known.set(key, work(name, day));
    return known.get(key) as Value;
  };
}

/** An account's base currency can be changed, and a row's rate is to that of the newest statement that had the row. */
function baseCurrencies(statements: Statement[], accounts: Based[]) {
  const current = new Map(accounts.map((account) => [account.account_id, account.base_currency]));
  const stating = groupBy(
    statements.filter((statement) => statement.base_currency !== null),
    (statement) => statement.account_id,
  );
  const changed = new Set(
    [...stating.values()].filter((own) => own.some((s) => s.base_currency !== own[0].base_currency)),
  );
  const onDay = remembered((id, day) =>
    stating
      .get(id)
      ?.filter(({ from, to }) => from <= day && day <= to)
      .sort((a, b) => compareText(b.generated_at, a.generated_at))
      .at(0),
  );
  return ({ account_id, reported_on }: Priced): string | null => {
    const own = stating.get(account_id);
    if (!own) return current.get(account_id) ?? null;
    return (changed.has(own) ? onDay(account_id, reported_on) : own[0])?.base_currency ?? null;
  };
}

/** By the first base currency for which the day has both rates. */
function crossRate(rates: Rate[], from: string, to: string): Amount {
  const inBase = (currency: string, base: string) =>
    currency === base ? 1 : (rates.find((rate) => rate.from === currency && rate.to === base)?.rate ?? null);
  const bases = distinct([to, ...rates.map((rate) => rate.to)]);
  return bases.map((base) => divide(inBase(from, base), inBase(to, base))).find(Boolean) ?? null;
}

/** `rates` are IBKR's closing rates. Those that came with `rows` stand in on a day that has none. */
export function exchange(
  currency: string,
  { statements, accounts }: { statements: Statement[]; accounts: Based[] },
  rates: Rate[][],
  rows: Priced[][],
): Exchange {
  const baseOf = baseCurrencies(statements, accounts);
  const rateOfRow = (row: Priced): Rate[] => {
    const to = baseOf(row);
    return row.currency && to && row.rate && row.currency !== to
      ? [{ date: row.reported_on, from: row.currency, to, rate: row.rate }]
      : [];
  };
  // Most households have one currency, and never need this.
  let byDay: Map<Day, Rate[]> | undefined;
  const foreignRate = remembered((from, day) => {
    byDay ??= groupBy([...rates.flat(), ...rows.flat().flatMap(rateOfRow)], (rate) => rate.date);
    for (let back = 0; back <= DAYS_A_RATE_SERVES; back++) {
      const rate = crossRate(byDay.get(addDays(day, -back)) ?? [], from, currency);
      if (rate) return rate;
    }
    return null;
  });
  const rateOn: Exchange["rateOn"] = (from, day) =>
    from === currency ? 1 : from === null ? null : foreignRate(from, day);
  return {
    rateOn,
    converted(amount, row) {
      if (!amount || row.currency === currency) return amount;
      const viaBase = row.rate ? times(times(amount, row.rate), rateOn(baseOf(row), row.reported_on)) : null;
      return viaBase ?? times(amount, rateOn(row.currency, row.reported_on));
    },
  };
}
