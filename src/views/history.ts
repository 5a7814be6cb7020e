import * as z from "zod";
import type { Day } from "../model/dates.ts";
import { amount, day, dayInput, list, maybeDay, number, text } from "../model/fields.ts";
import { compareText, groupBy, unanimous } from "../model/lists.ts";
import { convert, minus, sum } from "../model/money.ts";
import type { Data } from "../query/data.ts";
import { headOf, idsInHistory, type Question, requireOrder } from "../query/select.ts";
import { lines, table } from "../render/blocks.ts";
import { type HistoryRow, newestRows } from "../store/history.ts";
import { changeLine } from "./changes.ts";
import { view } from "./view.ts";

const INTERVALS = ["day", "month", "year"] as const;

interface HistoryQuestion extends Pick<Question, "account"> {
  from?: Day;
  to?: Day;
  interval?: (typeof INTERVALS)[number];
}

const NOTE = "Values include deposits, withdrawals and transfers, so their change is not a return.";
const DATE_LENGTH = { day: 10, month: 7, year: 4 };

/** Oldest first. */
function historyFor(data: Data, question: HistoryQuestion) {
  requireOrder(question.from, question.to);
  const latest = data.latest();
  const all = data.history();
  const { chosen, household } = idsInHistory(latest, all, question.account);
  const ids = chosen ?? household;
  const rows = all.filter((row) => ids.has(row.account_id)).sort((a, b) => compareText(a.as_of, b.as_of));
  const current = new Map(
    latest.accounts.filter(({ account_id }) => ids.has(account_id)).map((account) => [account.account_id, account]),
  );
  const baseOf = (row: HistoryRow) => row.base_currency ?? current.get(row.account_id)?.base_currency ?? null;
  const rateTo = (currency: string, row: HistoryRow) =>
    baseOf(row) === currency ? 1 : (row.rates?.[currency] ?? null);
  // The household's currency can be changed at any time, but past dates keep only the rates that they had use for.
  const preferred = latest.snapshot.totals.currency;
  const choices = [preferred, unanimous(rows.map(baseOf)) ?? "USD"];
  const currency = choices.find((choice) => rows.every((row) => rateTo(choice, row) !== null)) ?? preferred;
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

  const shown = chosen ? [...newestRows(rows, () => true).values()] : latest.accounts;
  return {
    ...headOf(latest, shown, chosen, latest, data.now()),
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

export const history = view({
  name: "history",
  tool: "get_history",
  summary: "value and cash over time",
  description: "Total value and cash over time, newest first. A change in value is not a return.",
  input: {
    from: dayInput("First date."),
    to: dayInput("Last date."),
    interval: z.enum(INTERVALS).default("day").describe("One row for the end of each."),
  },
  output: () => ({
    currency: text("Currency of all amounts."),
    from: maybeDay("First date with a total."),
    to: maybeDay("Last date with a total."),
    net_liquidation_change: amount("From `from` to `to`. It is not a return. Null if the accounts differ."),
    cash_change: amount("From `from` to `to`."),
    note: text("How to read these figures."),
    history: list(
      z.object({
        date: day("Date of the observations."),
        net_liquidation: amount("Total value. Null when an account is missing."),
        cash: amount("Total cash. Null when an account is missing."),
        accounts: number("Accounts observed."),
        accounts_missing: number("Accounts held before and after, but not observed."),
      }),
      "Oldest first, but newest first over MCP.",
    ),
  }),
  list: "history",
  pagedFromEnd: true,
  answer: historyFor,
  blocks: (answer) => [
    table("history", answer.history, [
      ["Date", "date", (row) => row.date],
      ["Value", "money", (row) => row.net_liquidation],
      ["Cash", "money", (row) => row.cash],
      [
        "Accounts",
        "text",
        (row) => `${row.accounts}${row.accounts_missing ? `, ${row.accounts_missing} missing` : ""}`,
      ],
    ]),
    {
      kind: "series",
      name: "value",
      title: "Value",
      format: "money",
      shape: "line",
      dates: answer.history.map((row) => row.date),
      tracks: [{ label: "Value", values: answer.history.map((row) => row.net_liquidation) }],
    },
    lines(
      "totals",
      answer.from
        ? [`${answer.from} to ${answer.to}: ${changeLine(answer)}`, answer.note]
        : ["No totals in this period."],
    ),
  ],
  csv: ({ history, currency }) => history.map((row) => ({ ...row, currency })),
  columns: "date net_liquidation cash accounts accounts_missing currency",
});
