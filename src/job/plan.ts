import { createHash } from "node:crypto";
import { missingCredentials, tokenOf } from "../config/credentials.ts";
import type { Config } from "../config/load.ts";
import { configError } from "../config/locate.ts";
import type { Login } from "../config/schema.ts";
import { HOUR } from "../model/clock.ts";
import { addDays, type Day, expectedDate, instantAt, isoInstant, NEW_YORK, newYorkDay } from "../model/dates.ts";
import { EXIT, type Problem, toProblem } from "../model/errors.ts";
import type { Secret } from "../model/secret.ts";
import type { Rest } from "../model/usage.ts";
import { type Deliveries, deliveryOf } from "../portfolio/household.ts";
import { latestScheduled, nextScheduled } from "../schedule/times.ts";
import { snapshotFile } from "../store/paths.ts";
import { hasFile } from "../store/read.ts";
import { type Requests, readDeliveries, readRequests } from "../store/state.ts";

/* Decides whom to ask. It only reads, so that an idle `run --if-due` leaves no trace. */

export type SourceName = "flex" | "gateway";

export interface RunOptions {
  sources?: SourceName[];
  ifDue?: boolean;
  force?: boolean;
  ignoreCooldown?: boolean;
}

export interface LoginPlan {
  login: Login;
  /** The date of its last download, if that is as new as can be expected. */
  upToDate: Day | null;
  /** Null when the token cannot be read, which is then the obstacle. */
  token: { secret: Secret; hash: string } | null;
  /** Why IBKR is not to be asked now. */
  obstacle: Problem | null;
  /** What stands between it and its next statement, as far as earlier runs know. */
  standing: Problem | null;
  attemptsKey: string;
  /** When a scheduled run may next try; null while the token stands refused. */
  nextAttempt: number | null;
}

export interface Plan {
  order: SourceName[];
  logins: LoginPlan[];
  /** When the rule of `--if-due` next lets a run start. It is now if one is due, and infinite if all tokens are refused. */
  nextRun: number;
}

export const GATEWAY = "gateway";
const ATTEMPTS_A_DAY = 3;
const LOCK_OUT = "flex_1025";

export function coolingDown(rest: Rest | null | undefined, now: number, options: RunOptions = {}): Problem | null {
  if (!rest || rest.until <= now) return null;
  const severe = rest.problem.code === LOCK_OUT || rest.problem.code === "http_429";
  if (options.ignoreCooldown || (options.force && !severe)) return null;
  const message = `Cooling down until ${isoInstant(rest.until)}. ${rest.problem.message}`;
  return {
    code: "cooling_down",
    exit_code: EXIT.later,
    message,
    fix: `${rest.problem.fix} To ask anyway, pass ${severe ? "--ignore-cooldown" : "--force"}.`,
  };
}

function nextAttempt(config: Config, attempts: number[], rest: Rest | null | undefined, now: number): number {
  // An attempt dated in the future comes from a clock that was wrong, and must not hold runs back.
  const made = attempts.filter((time) => time <= now + HOUR);
  const earliest = Math.max(now, (made.at(-1) ?? 0) + HOUR, rest?.until ?? 0);
  const day = newYorkDay(earliest);
  const thatDay = made.filter((time) => newYorkDay(time) === day).length;
  if (thatDay >= ATTEMPTS_A_DAY) return instantAt(addDays(day, 1), "00:00", NEW_YORK);
  // Catching up in the night gets one attempt, so that it cannot use up those of the morning's run.
  const scheduled = nextScheduled(config.schedule, earliest);
  return thatDay > 0 && newYorkDay(scheduled) === day ? scheduled : earliest;
}

function planLogin(login: Login, config: Config, state: State, now: number, options: RunOptions): LoginPlan {
  const expected = expectedDate(options.ifDue ? latestScheduled(config.schedule, now) : now);
  const last = deliveryOf(login, config.flex.logins, state.deliveries);
  const isStored =
    last?.query_id === login.query_id && hasFile(config.dataDir, snapshotFile({ ...last, source: "flex_backup" }));
  const upToDate = last && isStored && last.as_of >= expected && !options.force ? last.as_of : null;
  let token: LoginPlan["token"] = null;
  let obstacle: Problem | null = null;
  try {
    const secret = tokenOf(login, config.env);
    token = { secret, hash: createHash("sha256").update(secret.reveal()).digest("hex").slice(0, 16) };
  } catch (error) {
    obstacle = toProblem(error);
  }
  const usage = token ? state.requests.tokens[token.hash] : undefined;
  const attemptsKey = `${login.name}:${token?.hash ?? "no token"}`;
  const attempts = state.requests.attempts[attemptsKey];
  const next = upToDate || usage?.refused ? null : nextAttempt(config, attempts?.times ?? [], usage?.rest, now);
  obstacle ??= coolingDown(usage?.rest, now, options);
  const standing = obstacle ?? usage?.refused ?? (upToDate ? null : (attempts?.problem ?? null));
  if (options.ifDue && next !== now) {
    const message = `Login "${login.name}" has had its attempts for now.`;
    obstacle ??= usage?.refused ??
      attempts?.problem ?? { code: "attempts_used", exit_code: EXIT.later, message, fix: "A later run tries again." };
  }
  return { login, upToDate, token, obstacle, standing, attemptsKey, nextAttempt: next };
}

function orderOf(config: Config, asked: SourceName[] | undefined): SourceName[] {
  const configured = { flex: config.flex.logins.length > 0, gateway: config.gateway !== undefined };
  const order = asked ?? (["flex", "gateway"] as const).filter((source) => configured[source]);
  if (order.includes("gateway") && !configured.gateway) {
    throw configError(
      "No gateway is configured.",
      'Add "gateway": { "url": "https://localhost:5000" } to the config; see docs/gateway.md.',
    );
  }
  if (order.length === 0 || (order.includes("flex") && !configured.flex))
    throw missingCredentials("No Flex token and query id are configured.");
  return order;
}

interface State {
  requests: Requests;
  deliveries: Deliveries;
}

export const readState = (folder: string): State => ({
  requests: readRequests(folder),
  deliveries: readDeliveries(folder),
});

export function planRun(config: Config, state: State, now: number, options: RunOptions): Plan {
  const order = orderOf(config, options.sources);
  const logins = config.flex.logins.map((login) => planLogin(login, config, state, now, options));
  const { gateway, gateway_served_at, attempts } = state.requests;
  const chances: number[] = [];
  for (const source of order) {
    // A source that has served makes those after it needless.
    if (
      source === "flex"
        ? logins.every((plan) => plan.upToDate)
        : gateway_served_at >= latestScheduled(config.schedule, now)
    )
      break;
    if (source === "flex") chances.push(...logins.flatMap((plan) => plan.nextAttempt ?? []));
    else chances.push(nextAttempt(config, attempts[GATEWAY]?.times ?? [], gateway.rest, now));
  }
  const isRefused = ({ token }: LoginPlan) => token && state.requests.tokens[token.hash]?.refused;
  const halted = !order.includes("gateway") && logins.every(isRefused);
  const routine = halted ? Infinity : nextScheduled(config.schedule, now);
  return { order, logins, nextRun: chances.length > 0 ? Math.min(...chances) : routine };
}

/** The one rule that every scheduler shares. A set-up that cannot be planned is due, so that the run reports it. */
export function isDue(config: Config, now: number, options: RunOptions): boolean {
  try {
    return planRun(config, readState(config.dataDir), now, { ...options, ifDue: true }).nextRun <= now;
  } catch {
    return true;
  }
}
