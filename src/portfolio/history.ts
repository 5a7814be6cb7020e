import * as z from "zod";
import type { Day } from "../model/dates.ts";
import { compareText, distinct, groupBy } from "../model/lists.ts";
import { type Observation, ORIGINS, SOURCES } from "../model/observation.ts";
import { rateFinder } from "./rates.ts";
import type { Snapshot } from "./schema/snapshot.ts";

/** An observation in brief, which is all that questions about many days need of it. */
export const historyRowSchema = z.object({
  as_of: z.string(),
  account_id: z.string(),
  source: z.enum(SOURCES),
  base_currency: z.string().nullable(),
  net_liquidation: z.number().nullable(),
  cash: z.number().nullable(),
  /** From the base currency to those that totals can be in, on that date. */
  rates: z.record(z.string(), z.number()).optional(),
  customer_type: z.string().nullable(),
  origin: z.enum(ORIGINS),
  raw_file: z.string(),
  generated_at: z.string().nullable(),
  profit_pending: z.boolean().optional(),
  forced: z.boolean().optional(),
  closed_on: z.string().optional(),
  unread_accounts: z.array(z.string()).optional(),
});

export type HistoryRow = z.infer<typeof historyRowSchema>;
export type Dated = Pick<Observation, "account_id" | "as_of" | "source">;

/** By date, then a statement over live data. */
export const newestFirst = (a: Omit<Dated, "account_id">, b: Omit<Dated, "account_id">): number =>
  compareText(b.as_of, a.as_of) || compareText(b.source, a.source);

/** What decides between two observations of one account and date. Live data is as new as its reading. */
export const provenanceOf = ({ source, origin, raw_files, fetched_at, forced, broker }: Observation) => ({
  origin,
  raw_file: raw_files[0] ?? "",
  generated_at: source === "cpapi_live" ? fetched_at : broker.generated_at,
  profit_pending: broker.profit_pending || undefined,
  forced,
});

export function rowsOf({ accounts, totals }: Snapshot): HistoryRow[] {
  const currencies = distinct([totals.currency, "USD", ...accounts.flatMap((account) => account.base_currency ?? [])]);
  const rateTo = rateFinder(accounts);
  return accounts.map((account) => {
    const { as_of, account_id, source, base_currency, net_liquidation, cash, broker } = account;
    const rates = currencies.flatMap((currency) => {
      const rate = currency === base_currency ? null : rateTo(currency, account);
      return rate === null ? [] : [[currency, rate] as const];
    });
    return {
      as_of,
      account_id,
      source,
      base_currency,
      net_liquidation,
      cash,
      rates: rates.length > 0 ? Object.fromEntries(rates) : undefined,
      customer_type: broker.customer_type,
      ...provenanceOf(account),
      closed_on: broker.closed_on ?? undefined,
      unread_accounts: broker.unread_accounts,
    };
  });
}

/** Each account's newest row among those that `accept` lets through. */
export function newestRows<Row extends Dated>(rows: Row[], accept: (row: Row) => boolean): Map<string, Row> {
  const newest = new Map<string, Row>();
  for (const row of rows) {
    const best = newest.get(row.account_id);
    if ((!best || newestFirst(row, best) < 0) && accept(row)) newest.set(row.account_id, row);
  }
  return newest;
}

/** The last date up to `until` on which each of the accounts has a row, but for those that only start later. */
export function lastSharedDate(rows: HistoryRow[], ids: Set<string>, until: Day): Day | undefined {
  const own = rows.filter((row) => ids.has(row.account_id) && row.as_of <= until);
  const started = new Set<string>();
  let shared: Day | undefined;
  for (const [date, sameDay] of [...groupBy(own, (row) => row.as_of)].sort(([a], [b]) => compareText(a, b))) {
    const present = new Set(sameDay.map((row) => row.account_id));
    for (const id of present) started.add(id);
    if (present.size === started.size) shared = date;
  }
  return shared;
}
