import type { Day } from "../model/dates.ts";
import { compareText, groupBy, unanimous } from "../model/lists.ts";
import { convert, minus, sum } from "../model/money.ts";
import { type HistoryRow, newestRows } from "../store/history.ts";
import { type Data, idsInHistory, type Question, select } from "./view.ts";

export const INTERVALS = ["day", "month", "year"] as const;

export interface HistoryQuestion extends Pick<Question, "account"> {
  from?: Day;
  to?: Day;
  interval?: (typeof INTERVALS)[number];
}

const NOTE = "Values include deposits, withdrawals and transfers, so their change is not a return.";
const DATE_LENGTH = { day: 10, month: 7, year: 4 };

/** Oldest first. */
export function history(data: Data, question: HistoryQuestion) {
  const latest = data.latest();
  const all = data.history();
  const ids = idsInHistory(latest, all, question.account);
  const rows = all.filter((row) => ids.has(row.account_id)).sort((a, b) => compareText(a.as_of, b.as_of));
  const current = new Map(
    latest.accounts.filter(({ account_id }) => ids.has(account_id)).map((account) => [account.account_id, account]),
  );
  const baseOf = (row: HistoryRow) => row.base_currency ?? current.get(row.account_id)?.base_currency ?? null;
  const household = latest.snapshot.totals.currency;
  const rateTo = (currency: string, row: HistoryRow) =>
    baseOf(row) === currency ? 1 : (row.rates?.[currency] ?? null);
  // Accounts with one base currency are shown in it, where some date has no rate to the household's.
  const currency = rows.every((row) => rateTo(household, row) !== null)
    ? household
    : (unanimous(rows.map(baseOf)) ?? household);
  // An account that is still in the household is held up to today, even where its data ends earlier.
  const spans = [...groupBy(rows, (row) => row.account_id)].map(([id, own]) => ({
    id,
    first: own[0].as_of,
    last: current.has(id) ? "9999" : (own.at(-1)?.as_of ?? ""),
  }));

  const inRange = rows.filter(({ as_of }) => as_of >= (question.from ?? as_of) && as_of <= (question.to ?? as_of));
  const days = [...groupBy(inRange, (row) => row.as_of)].map(([date, sameDay]) => {
    const present = newestRows(sameDay, () => true);
    const missing = spans.filter(({ id, first, last }) => first < date && date < last && !present.has(id)).length;
    const total = (field: "net_liquidation" | "cash") =>
      missing > 0 ? null : sum([...present.values()].map((row) => convert(row[field], rateTo(currency, row))));
    return {
      ids: String([...present.keys()].sort()),
      point: {
        date,
        net_liquidation: total("net_liquidation"),
        cash: total("cash"),
        accounts: present.size,
        accounts_missing: missing,
      },
    };
  });
  const known = days.filter(({ point }) => point.net_liquidation !== null);
  const [first, last] = [known[0], known.at(-1)];
  const comparable = first && last && first.ids === last.ids;
  const periods = groupBy(days, ({ point }) => point.date.slice(0, DATE_LENGTH[question.interval ?? "day"]));

  const { head } = select(data, {
    account: current.size > 0 && current.size < latest.accounts.length ? [...current.keys()].join() : "all",
  });
  return {
    ...head,
    currency,
    from: first?.point.date ?? null,
    to: last?.point.date ?? null,
    net_liquidation_change: comparable ? minus(last.point.net_liquidation, first.point.net_liquidation) : null,
    cash_change: comparable ? minus(last.point.cash, first.point.cash) : null,
    note:
      first && !comparable
        ? `${NOTE} No change is given, since the first and last dates have different accounts.`
        : NOTE,
    history: [...periods.values()].map(
      (period) => (period.findLast(({ point }) => point.net_liquidation !== null) ?? period[0]).point,
    ),
  };
}
