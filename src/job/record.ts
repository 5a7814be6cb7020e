import type { Day } from "../model/dates.ts";
import { compareText, groupBy } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import type { Snapshot } from "../portfolio/schema/snapshot.ts";
import { type HistoryRow, indexToStore, readSnapshot, rowsOf } from "../store/history.ts";
import { FILES, snapshotFile } from "../store/paths.ts";
import { writeJson } from "../store/write.ts";

export interface Recorded {
  rows: HistoryRow[];
  /** Imported observations that gave way to fetched ones. */
  notReplaced: { account_id: string; as_of: Day }[];
  /** The last file written, which is usually all that latest.json needs. */
  newest: Snapshot | undefined;
}

/** Merges observations into the history files of their dates. No account is ever removed from one. */
export function recordHistory(
  folder: string,
  stored: HistoryRow[],
  incoming: Observation[],
  replaceFetched: boolean,
  build: (observations: Observation[], asOf: Day) => Snapshot,
): Recorded {
  const byFile = groupBy(incoming, snapshotFile);
  const rows = stored.filter((row) => !byFile.has(snapshotFile(row)));
  // The index forgets a file before the file changes, so that a kill in between leaves it short but never wrong.
  if (rows.length < stored.length) writeJson(folder, FILES.history, indexToStore(rows));
  const recorded: Recorded = { rows, notReplaced: [], newest: undefined };
  for (const [file, observations] of [...byFile].sort(([a], [b]) => compareText(a, b))) {
    const merged = new Map<string, Observation>(
      readSnapshot(folder, file)?.accounts.map((account) => [account.account_id, account]),
    );
    for (const observation of observations) {
      const { account_id, as_of, origin } = observation;
      const wasFetched = (merged.get(account_id)?.origin ?? "file") !== "file";
      if (origin === "file" && wasFetched && !replaceFetched) recorded.notReplaced.push({ account_id, as_of });
      else merged.set(account_id, observation);
    }
    recorded.newest = build([...merged.values()], observations[0].as_of);
    writeJson(folder, file, recorded.newest);
    for (const row of rowsOf(recorded.newest)) rows.push(row);
  }
  writeJson(folder, FILES.history, indexToStore(rows));
  return recorded;
}
