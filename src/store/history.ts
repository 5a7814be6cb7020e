import { join } from "node:path";
import { groupBy } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import type { Dated, HistoryRow } from "../portfolio/history.ts";
import { KINDS, pathOf } from "./files.ts";
import { Damaged, keysOf, type OnDamage, readStored, stampOf, unlessDamaged } from "./read.ts";

/** By the key of each file in snapshots/: its rows, and its stamp when they were taken. */
export type HistoryIndex = Map<string, { stamp: string; rows: HistoryRow[] }>;

export interface Summarizer {
  /** Stands for the settings that rows depend on. */
  basis: string;
  rowsOf(observations: Observation[]): HistoryRow[];
}

const KEY = /^\d{4}-\d\d-\d\d\.(flex_backup|cpapi_live)$/;

export const dayKey = ({ as_of, source }: Omit<Dated, "account_id">): string => `${as_of}.${source}`;
export const dayStamp = (folder: string, key: string): string => stampOf(join(folder, pathOf(KINDS.snapshot, key)));

export function readDay(folder: string, key: string) {
  const day = readStored(folder, KINDS.snapshot, key);
  if (day?.accounts.some((account) => dayKey(account) !== key)) throw new Damaged(folder, pathOf(KINDS.snapshot, key));
  return day;
}

/**
 * The files are the truth: history.json serves only for one that has not changed since, and not at all if `afresh`.
 * Without `onDamage`, a damaged file is an error.
 */
export function readHistory(folder: string, summarizer: Summarizer, onDamage?: OnDamage, afresh = false): HistoryIndex {
  const stored = unlessDamaged(() => readStored(folder, KINDS.history));
  const believed = !afresh && stored?.basis === summarizer.basis ? stored : undefined;
  const indexed = groupBy(believed?.observations ?? [], dayKey);
  const index: HistoryIndex = new Map();
  for (const key of keysOf(folder, KINDS.snapshot, KEY)) {
    const stamp = dayStamp(folder, key);
    const read = () => summarizer.rowsOf(readDay(folder, key)?.accounts ?? []);
    const known = believed?.stamps[key] === stamp ? indexed.get(key) : undefined;
    const rows = known ?? (onDamage ? unlessDamaged(read, onDamage) : read());
    if (rows) index.set(key, { stamp, rows });
  }
  return index;
}

/** Oldest first. */
export const rowsIn = (index: HistoryIndex): HistoryRow[] =>
  [...index.keys()].sort().flatMap((key) => index.get(key)?.rows ?? []);

export const indexToStore = (index: HistoryIndex, basis: string) => ({
  observations: rowsIn(index),
  basis,
  stamps: Object.fromEntries([...index.keys()].sort().map((key) => [key, index.get(key)?.stamp ?? ""])),
});
