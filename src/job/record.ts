import * as z from "zod";
import { type Day, expectedDate, newYorkDay } from "../model/dates.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { type Observation, observationSchema } from "../model/observation.ts";
import { type HistoryRow, provenanceOf, rowsOf } from "../portfolio/history.ts";
import { isFromArchive, type Occasion, reasonToKeep } from "../portfolio/precedence.ts";
import { type Builder, summarizerFor } from "../query/builder.ts";
import { KINDS, pathOf } from "../store/files.ts";
import { dayKey, dayStamp, indexToStore, readDay, readHistory, rowsIn } from "../store/history.ts";
import { type Damaged, readStored, unlessDamaged } from "../store/read.ts";
import { writeStored } from "../store/write.ts";
import type { Kept } from "./arrival.ts";
import type { Workspace } from "./workspace.ts";

/** latest.json needs the newest day and the one that it is compared with. */
const DAYS_IN_MEMORY = 2;

function statedCustomerTypes(rows: HistoryRow[]) {
  const stated = rows.filter(({ source, customer_type }) => source === "flex_backup" && customer_type !== null);
  const types = new Map(stated.map((row) => [row.account_id, row.customer_type ?? undefined]));
  return (id: string) => types.get(id);
}

/** How a stored observation came, which reading its reply again does not change. In format 1, an import beside fetched ones may have been forced. */
function arrivalOf({ origin, fetched_at, forced, broker }: Observation, isBesideFetched: boolean) {
  return {
    origin,
    fetched_at,
    forced: forced || (origin === "file" && broker.generated_at === null && isBesideFetched) || undefined,
  };
}

/** Keeps snapshots/ and its index. Observations are merged into the files of their dates, and no account is ever removed. */
export function openRecorder({ folder, clock, settings, onDamage }: Workspace, build: Builder, afresh: boolean) {
  const summarizer = summarizerFor(settings.preferences, build);
  const lost: string[] = [];
  const onLoss = (damage: Damaged) => {
    onDamage(damage);
    lost.push(damage.file);
  };
  const index = readHistory(folder, summarizer, onLoss, afresh);
  const written = new Map<string, Observation[]>();

  function write(key: string, observations: Observation[], referenceDate: Day): void {
    const types = observations[0]?.source === "cpapi_live" ? statedCustomerTypes(rowsIn(index)) : undefined;
    const snapshot = build(observations, referenceDate, types);
    writeStored(folder, KINDS.snapshot, snapshot, key);
    index.set(key, { stamp: dayStamp(folder, key), rows: rowsOf(snapshot) });
    written.set(key, observations);
    for (const old of [...written.keys()].sort().slice(0, -DAYS_IN_MEMORY)) written.delete(old);
  }

  function recordDay(key: string, incoming: [Observation, ...Observation[]], occasion: Occasion): Kept[] {
    const isReread = isFromArchive(occasion);
    const rows = new Map(index.get(key)?.rows.map((row) => [row.account_id, row]));
    const kept: Kept[] = [];
    const winners = incoming.filter((observation) => {
      const { account_id, as_of } = observation;
      const row = rows.get(account_id);
      const reason = row && reasonToKeep(row, provenanceOf(observation), occasion);
      if (reason) kept.push({ account_id, as_of, reason });
      return !reason;
    });
    if (winners.length === 0) return kept;
    const stored = unlessDamaged(() => readDay(folder, key), onLoss);
    const merged = new Map(stored?.accounts.map((account) => [account.account_id, account]));
    const hasFetched = stored?.accounts.some(({ origin }) => origin !== "file") ?? false;
    for (const observation of winners) {
      const before = merged.get(observation.account_id);
      const isImported = observation.origin === "file" && before !== undefined;
      const forced = isImported && (before.forced || (occasion === "forced" && before.origin !== "file"));
      const isSameReply = isReread && before !== undefined && before.raw_files[0] === observation.raw_files[0];
      merged.set(observation.account_id, {
        ...observation,
        ...(isSameReply ? arrivalOf(before, hasFetched) : { forced: forced || undefined }),
      });
    }
    // The earlier days of a download fill the history, and are counted from their own dates as imports are.
    const { as_of, origin } = incoming[0];
    const isToday = !isReread && origin !== "file" && as_of >= expectedDate(clock.now());
    write(key, [...merged.values()], isToday ? newYorkDay(clock.now()) : (isReread && stored?.reference_date) || as_of);
    return kept;
  }

  const record = (observations: Observation[], occasion: Occasion): Kept[] =>
    [...groupBy(observations, dayKey)]
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([key, sameDay]) => recordDay(key, sameDay, occasion));

  return {
    record,
    rows: () => rowsIn(index),
    rowsOfDay: (key: string) => index.get(key)?.rows ?? [],
    written: (key: string) => written.get(key),
    /** latest.json may hold a copy of what a damaged day had. It fills only what the archive could not restore. */
    salvage(): void {
      if (lost.length === 0) return;
      const schema = z.object({ accounts: z.array(observationSchema) });
      const copies = unlessDamaged(() => readStored(folder, { ...KINDS.latest, schema }))?.accounts ?? [];
      record(
        copies.filter((copy) => lost.includes(pathOf(KINDS.snapshot, dayKey(copy)))),
        "catch_up",
      );
    },
    writeIndex: () => writeStored(folder, KINDS.history, indexToStore(index, summarizer.basis)),
  };
}

export type Recorder = ReturnType<typeof openRecorder>;
