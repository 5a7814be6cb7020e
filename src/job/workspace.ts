import { join } from "node:path";
import type { Config } from "../config/load.ts";
import type { Clock } from "../model/clock.ts";
import { isoInstant, isStale } from "../model/dates.ts";
import { EXIT, mostUrgent, type Problem, toProblem } from "../model/errors.ts";
import type { Log } from "../model/log.ts";
import { SCHEMA_VERSION } from "../model/observation.ts";
import { notice } from "../portfolio/attention.ts";
import type { Attention } from "../portfolio/schema/snapshot.ts";
import { type Lock, lockFolder } from "../store/lock.ts";
import { FILES } from "../store/paths.ts";
import type { OnDamage } from "../store/read.ts";
import { type RunStatus, readStatus, type SourceStatus } from "../store/state.ts";
import { checkFolders, createFolders, setAside, writeJson } from "../store/write.ts";
import type { Published } from "./publish.ts";

export interface Job {
  config: Config;
  clock: Clock;
  log: Log;
}

/** The data folder, locked and known to be writable, and what a job gathers on its way. */
export interface Workspace extends Job {
  folder: string;
  lock: Lock;
  sources: SourceStatus[];
  notices: Attention[];
  onDamage: OnDamage;
  /** Leaves a trace in status.json in case the process is killed. */
  markRunning(): void;
}

export interface Outcome {
  status: RunStatus;
  /** Null when latest.json was left as it was. */
  published: Published | null;
}

function judge(command: RunStatus["command"], failures: Problem[], published: Published | null, now: number) {
  const error = mostUrgent(failures);
  if (!published) return { outcome: "failed", exit_code: error?.exit_code ?? EXIT.bug, error } as const;
  if (command === "import")
    return { outcome: error ? "partial" : "ok", exit_code: error?.exit_code ?? EXIT.ok, error } as const;
  const { complete, stale_after } = published.latest;
  const whole = !error && complete && !isStale(stale_after, now);
  return { outcome: whole ? "ok" : "partial", exit_code: whole ? EXIT.ok : EXIT.partial, error } as const;
}

/**
 * Does `work` under the lock, and records in status.json how it went, whatever it throws.
 * When `work` finds nothing to do after all, it gives undefined and nothing is recorded.
 */
export async function inWorkspace(
  job: Job,
  command: RunStatus["command"],
  work: (workspace: Workspace) => Promise<Published | null | undefined>,
): Promise<Outcome | undefined> {
  const { clock, log } = job;
  const folder = job.config.dataDir;
  createFolders(folder);
  const lock = await lockFolder(folder, clock);
  try {
    const notices: Attention[] = [];
    const onDamage: OnDamage = ({ file }) => {
      const message = `${file} was damaged and is kept as ${setAside(folder, file, clock.now())}. A day lost from history can be imported again from raw/.`;
      notices.push(notice("store_repaired", message));
      log.warn(message);
    };
    const sources: SourceStatus[] = [];
    const started: RunStatus = {
      schema_version: SCHEMA_VERSION,
      command,
      started_at: isoInstant(clock.now()),
      finished_at: null,
      outcome: "running",
      exit_code: null,
      sources,
      error: null,
      last_run_error: readStatus(folder)?.last_run_error ?? null,
    };
    const markRunning = () => writeJson(folder, FILES.status, started);
    const fatal: Problem[] = [];
    let published: Published | null | undefined = null;
    try {
      checkFolders(folder);
      published = await work({ ...job, folder, lock, sources, notices, onDamage, markRunning });
    } catch (error) {
      fatal.push(toProblem(error));
    }
    if (published === undefined) return undefined;
    const verdict = judge(
      command,
      fatal.length > 0 ? fatal : sources.flatMap((source) => source.error ?? []),
      published,
      clock.now(),
    );
    const status: RunStatus = { ...started, ...verdict, finished_at: isoInstant(clock.now()) };
    if (command === "run") status.last_run_error = verdict.error;
    try {
      lock.confirm();
      writeJson(folder, FILES.status, status);
    } catch (error) {
      // On a full disk the first failure is the one to report.
      if (!published) log.warn(`Could not record the failure in ${join(folder, FILES.status)}.`);
      else return { published, status: { ...status, ...judge(command, [toProblem(error)], null, clock.now()) } };
    }
    return { status, published };
  } finally {
    lock.release();
  }
}
