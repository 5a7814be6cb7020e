import { type HistoryRow, precedenceOf } from "../household/history.ts";
import { type ImportMode, isFromArchive, reasonToKeep } from "../household/precedence.ts";
import { type Day, expectedDate, newYorkDay } from "../model/dates.ts";
import { compareText, groupBy } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import { candidatesOf } from "../positions/options/candidates.ts";
import type { ContractRules } from "../positions/options/contracts.ts";
import { buildSnapshot, historyRowsOf, summarizerFor } from "../query/snapshot.ts";
import type { Snapshot } from "../query/snapshot-schema.ts";
import { KINDS } from "../store/files.ts";
import { dayKey, dayStamp, indexToStore, readDay, readHistory, rowsIn } from "../store/history.ts";
import { mayBeForced } from "../store/migrate-v1.ts";
import { unlessDamaged } from "../store/read.ts";
import { writeEachStored, writeStored } from "../store/write.ts";
import type { Kept } from "./arrival.ts";
import type { Workspace } from "./workspace.ts";

/** latest.json needs the newest day and the one that it is compared with. */
const DAYS_IN_MEMORY = 2;

function statedCustomerTypes(rows: HistoryRow[]) {
  const stated = rows.filter(({ source, customer_type }) => source === "flex_backup" && customer_type !== null);
  const types = new Map(stated.map((row) => [row.account_id, row.customer_type ?? undefined]));
  return (id: string) => types.get(id);
}

/** How a stored observation arrived, which reading its reply again does not change. */
function arrivalOf(stored: Observation, isBesideFetched: boolean) {
  const { origin, fetched_at, forced } = stored;
  return { origin, fetched_at, forced: forced || mayBeForced(stored, isBesideFetched) || undefined };
}

/** Keeps snapshots/ and its index. Observations are merged into the files of their dates, and no account is ever removed. */
export function openRecorder(
  { folder, clock, settings, onDamage }: Workspace,
  rules: () => ContractRules,
  afresh: boolean,
) {
  const { preferences } = settings;
  const summarizer = summarizerFor(preferences, clock.now());
  const index = readHistory(folder, summarizer, onDamage, afresh);
  const written = new Map<string, Snapshot>();

  function dayFile(key: string, observations: Observation[], today: Day) {
    const customerTypeOf = observations[0]?.source === "cpapi_live" ? statedCustomerTypes(rowsIn(index)) : undefined;
    const snapshot = buildSnapshot(observations, {
      now: clock.now(),
      today,
      rules: rules(),
      preferences,
      customerTypeOf,
    });
    const { accounts, holdings, ...head } = snapshot;
    const covered_call_candidates = candidatesOf(accounts, today);
    function onReplaced(): void {
      index.set(key, { stamp: dayStamp(folder, key), rows: historyRowsOf(snapshot) });
      written.set(key, snapshot);
      for (const old of [...written.keys()].sort().slice(0, -DAYS_IN_MEMORY)) written.delete(old);
    }
    return { key, content: { ...head, covered_call_candidates, accounts, holdings }, onReplaced };
  }

  /** Gives the day's new file, unless all that is stored prevails. It adds those stored observations to `kept`. */
  function mergeDay(key: string, incoming: [Observation, ...Observation[]], mode: ImportMode, kept: Kept[]) {
    const isReread = isFromArchive(mode);
    const rows = new Map(index.get(key)?.rows.map((row) => [row.account_id, row]));
    const winners = incoming.filter((observation) => {
      const { account_id, as_of } = observation;
      const row = rows.get(account_id);
      const reason = row && reasonToKeep(row, precedenceOf(observation), mode);
      if (reason) kept.push({ account_id, as_of, reason });
      return !reason;
    });
    if (winners.length === 0) return undefined;
    const stored = unlessDamaged(() => readDay(folder, key), onDamage);
    const merged = new Map(stored?.accounts.map((account) => [account.account_id, account]));
    const hasFetched = stored?.accounts.some(({ origin }) => origin !== "file") ?? false;
    for (const observation of winners) {
      const before = merged.get(observation.account_id);
      const isImported = observation.origin === "file" && before !== undefined;
      const forced = isImported && (before.forced || (mode === "forced" && before.origin !== "file"));
      const isSameReply = isReread && before !== undefined && before.raw_files[0] === observation.raw_files[0];
      merged.set(observation.account_id, {
        ...observation,
        ...(isSameReply ? arrivalOf(before, hasFetched) : { forced: forced || undefined }),
      });
    }
    // The earlier days of a download fill the history, and are counted from their own dates as imports are.
    const { as_of, origin } = incoming[0];
    const isToday = !isReread && origin !== "file" && as_of >= expectedDate(clock.now());
    const today = isToday ? newYorkDay(clock.now()) : (isReread && stored?.reference_date) || as_of;
    return dayFile(key, [...merged.values()], today);
  }

  /** Logins deliver side by side, and each must merge into the file that the one before it wrote. */
  let writing: Promise<unknown> = Promise.resolve();

  async function record(observations: Observation[], mode: ImportMode): Promise<Kept[]> {
    const kept: Kept[] = [];
    function* files() {
      for (const [key, sameDay] of [...groupBy(observations, dayKey)].sort(([a], [b]) => compareText(a, b))) {
        const file = mergeDay(key, sameDay, mode, kept);
        if (file) yield file;
      }
    }
    const turn = writing.then(() => writeEachStored(folder, KINDS.snapshot, files()));
    writing = turn.catch(() => {});
    await turn;
    return kept;
  }

  return {
    record,
    rows: () => rowsIn(index),
    rowsOfDay: (key: string) => index.get(key)?.rows ?? [],
    written: (key: string) => written.get(key),
    writeIndex: () => writeStored(folder, KINDS.history, indexToStore(index, summarizer.basis)),
  };
}

export type Recorder = ReturnType<typeof openRecorder>;
