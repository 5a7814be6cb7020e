import { expiryWarnings } from "../config/credentials.ts";
import type { Config } from "../config/load.ts";
import { isoInstant, newYorkDay } from "../model/dates.ts";
import { EXIT, Failure } from "../model/errors.ts";
import { headOf } from "../query/select.ts";
import { viewOf } from "../query/view.ts";
import { readSnapshot } from "../store/history.ts";
import { FILES } from "../store/paths.ts";
import { readStatus } from "../store/state.ts";
import { planRun, readState } from "./plan.ts";

function nextRun(config: Config, now: number): string | null {
  try {
    return isoInstant(planRun(config, readState(config.dataDir), now, { ifDue: true }).nextRun);
  } catch (error) {
    // With no source configured, nothing will run.
    if (error instanceof Failure && error.problem.exit_code === EXIT.config) return null;
    throw error;
  }
}

/** How things stand now, as opposed to when the last run ended. */
export function currentStatus(config: Config, now: number) {
  const snapshot = readSnapshot(config.dataDir, FILES.latest);
  const view = snapshot && viewOf(snapshot, newYorkDay(now));
  const freshness = view && headOf(view, view.accounts, undefined, view, now);
  const warnings = expiryWarnings(config.flex.logins, newYorkDay(now));
  const lastRun =
    readStatus(config.dataDir, ({ message }) => warnings.push(`${message} The next run replaces it.`)) ?? null;
  return {
    exit_code: !freshness ? EXIT.noInput : freshness.stale || !freshness.complete ? EXIT.partial : EXIT.ok,
    data_dir: config.dataDir,
    ...(freshness ?? { as_of: null }),
    attention: freshness?.attention.filter(({ code }) => code !== "token_expiring") ?? [],
    warnings,
    last_run: lastRun,
    last_error: lastRun?.error ?? lastRun?.last_run_error ?? null,
    next_run: nextRun(config, now),
  };
}

export type CurrentStatus = ReturnType<typeof currentStatus>;
