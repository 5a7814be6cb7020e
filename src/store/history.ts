import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Day } from "../model/dates.ts";
import { fileFailure, systemCode } from "../model/errors.ts";
import { compareText, distinct, groupBy } from "../model/lists.ts";
import { SCHEMA_VERSION, SOURCES } from "../model/observation.ts";
import { rateTo } from "../portfolio/rates.ts";
import type { Account } from "../portfolio/schema/account.ts";
import { type Snapshot, snapshotSchema } from "../portfolio/schema/snapshot.ts";
import { newestFirst } from "../portfolio/snapshot.ts";
import { FILES, FOLDERS, SNAPSHOT_NAME, snapshotFile } from "./paths.ts";
import { Damaged, type OnDamage, readJson, unlessDamaged } from "./read.ts";

const rowSchema = z.object({
  as_of: z.string(),
  account_id: z.string(),
  source: z.enum(SOURCES),
  base_currency: z.string().nullable(),
  net_liquidation: z.number().nullable(),
  cash: z.number().nullable(),
  /** From the base currency to those that totals can be in, on that date. */
  rates: z.record(z.string(), z.number()).optional(),
  customer_type: z.string().nullable(),
});

const indexSchema = z.object({ schema_version: z.literal(SCHEMA_VERSION), observations: z.array(rowSchema) });

export type HistoryRow = z.output<typeof rowSchema>;

export const indexToStore = (rows: HistoryRow[]): z.output<typeof indexSchema> => ({
  schema_version: SCHEMA_VERSION,
  observations: rows.toSorted((a, b) => newestFirst(b, a) || compareText(a.account_id, b.account_id)),
});

export function rowsOf({ accounts, totals }: Snapshot): HistoryRow[] {
  const currencies = distinct([totals.currency, "USD", ...accounts.flatMap((account) => account.base_currency ?? [])]);
  return accounts.map((account) => {
    const { as_of, account_id, source, base_currency, net_liquidation, cash } = account;
    const rates = currencies.flatMap((currency) => {
      const rate = currency === base_currency ? null : rateTo(currency, account, accounts);
      return rate === null ? [] : [[currency, rate] as const];
    });
    const row = {
      as_of,
      account_id,
      source,
      base_currency,
      net_liquidation,
      cash,
      customer_type: account.broker.customer_type,
    };
    return rates.length > 0 ? { ...row, rates: Object.fromEntries(rates) } : row;
  });
}

export function readSnapshot(folder: string, file: string): Snapshot | undefined {
  const snapshot = readJson(folder, file, snapshotSchema);
  if (file !== FILES.latest && snapshot?.accounts.some((account) => snapshotFile(account) !== file))
    throw new Damaged(folder, file);
  return snapshot;
}

function snapshotFiles(folder: string): string[] {
  try {
    const names = readdirSync(join(folder, FOLDERS.snapshots));
    return names.filter((name) => SNAPSHOT_NAME.test(name)).map((name) => `${FOLDERS.snapshots}/${name}`);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return [];
    throw fileFailure("read", join(folder, FOLDERS.snapshots), error);
  }
}

/**
 * One row for each stored observation. The files are the truth: any that the index lacks is read afresh.
 * Without `onDamage`, a damaged one is an error.
 */
export function readHistory(folder: string, onDamage?: OnDamage): HistoryRow[] {
  const indexed = groupBy(
    unlessDamaged(() => readJson(folder, FILES.history, indexSchema))?.observations ?? [],
    snapshotFile,
  );
  return snapshotFiles(folder).flatMap((file) => {
    if (indexed.has(file)) return indexed.get(file) ?? [];
    const read = () => readSnapshot(folder, file);
    const snapshot = onDamage ? unlessDamaged(read, onDamage) : read();
    return snapshot ? rowsOf(snapshot) : [];
  });
}

/** Each account's newest row among those that `accept` lets through. */
export function newestRows(rows: HistoryRow[], accept: (row: HistoryRow) => boolean): Map<string, HistoryRow> {
  const newest = new Map<string, HistoryRow>();
  for (const row of rows) {
    const best = newest.get(row.account_id);
    if ((!best || newestFirst(row, best) < 0) && accept(row)) newest.set(row.account_id, row);
  }
  return newest;
}

/** Reads each file once, however many of its accounts are wanted. */
export function readAccounts(folder: string, rows: Iterable<HistoryRow>): Account[] {
  return [...groupBy(rows, snapshotFile)].flatMap(([file, wanted]) => {
    const ids = new Set(wanted.map((row) => row.account_id));
    return readSnapshot(folder, file)?.accounts.filter((account) => ids.has(account.account_id)) ?? [];
  });
}

/**
 * What `accounts` are compared with: each one's observation before its own, or up to `from`.
 * A former account is added if it was still there on a date compared with.
 */
export function earlierRows(rows: HistoryRow[], accounts: Account[], former: string[], from?: Day): HistoryRow[] {
  const dates = new Map(accounts.map((account) => [account.account_id, account.as_of]));
  const isEarlier = ({ account_id, as_of }: HistoryRow) => {
    const own = dates.get(account_id);
    return own !== undefined && (from === undefined ? as_of < own : as_of <= from && as_of <= own);
  };
  const earlier = [...newestRows(rows, isEarlier).values()];
  const compared = earlier.map((row) => row.as_of).sort()[0] ?? "";
  const until = from ?? [...dates.values()].sort().at(-1) ?? "";
  const hasLeft = (row: HistoryRow) =>
    former.includes(row.account_id) && !dates.has(row.account_id) && row.as_of >= compared && row.as_of <= until;
  return [...earlier, ...newestRows(rows, hasLeft).values()];
}
