import type { Day } from "../model/dates.ts";
import type { Source } from "../model/observation.ts";

/** Relative to the data folder. */
export const FILES = {
  latest: "latest.json",
  brief: "latest.md",
  status: "status.json",
  schema: "snapshot.schema.json",
  history: "history.json",
  requests: "state/requests.json",
  deliveries: "state/deliveries.json",
  directory: "state/option-directory.json",
} as const;

export const FOLDERS = {
  snapshots: "snapshots",
  raw: "raw",
  ledger: "ledger",
  state: "state",
  lock: "state/lock",
} as const;

export const SNAPSHOT_NAME = /^\d{4}-\d\d-\d\d\.(flex_backup|cpapi_live)\.json$/;

export const snapshotFile = ({ as_of, source }: { as_of: Day; source: Source }): string =>
  `${FOLDERS.snapshots}/${as_of}.${source}.json`;
