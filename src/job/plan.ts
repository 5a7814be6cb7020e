import { createHash } from "node:crypto";
import { missingCredentials, tokenOf } from "../config/credentials.ts";
import type { Config } from "../config/load.ts";
import { configError } from "../config/locate.ts";
import type { Login } from "../config/schema.ts";
import { HOUR, MINUTE } from "../model/clock.ts";
import { addDays, type Day, expectedDate, instantAt, isoInstant, NEW_YORK, newYorkDay } from "../model/dates.ts";
import { EXIT, type Problem, toProblem } from "../model/errors.ts";
import type { Secret } from "../model/secret.ts";
import type { Rest, Usage } from "../model/usage.ts";
import { latestScheduled, nextScheduled } from "../schedule/times.ts";
import type { Requests } from "../store/schemas.ts";
import { readRequests } from "../store/state.ts";
import { type Served, servedIn } from "./served.ts";

/* Decides whom to ask. It only reads, so that an idle `run --if-due` leaves no trace. */

export type SourceName = "flex" | "gateway";

export interface RunOptions {
  sources?: SourceName[];
  ifDue?: boolean;
  force?: boolean;
  ignoreCooldown?: boolean;
  /** The past days to ask for, in place of the query's own period. */
  from?: Day;
  to?: Day;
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
  /** A report is waiting to be collected, which costs no attempt. */
  resumes: boolean;
  /** When a scheduled run may next try; null while it has no need to, or the token stands refused. */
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
const PATIENCE = 10 * MINUTE;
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

function nextAttempt(config: Config, made: number[], rest: Rest | null | undefined, now: number): number {
  const earliest = Math.max(now, (made.at(-1) ?? 0) + HOUR, rest?.until ?? 0);
  const day = newYorkDay(earliest);
  const thatDay = made.filter((time) => newYorkDay(time) === day).length;
  if (thatDay >= ATTEMPTS_A_DAY) return instantAt(addDays(day, 1), "00:00", NEW_YORK);
  // Catching up in the night gets one attempt, so that it cannot use up those of the morning's run.
  const scheduled = nextScheduled(config.schedule, earliest);
  return thatDay > 0 && newYorkDay(scheduled) === day ? scheduled : earliest;
}

/** At each tick while the report is young. Later less often, since `schedule start` ticks every minute. */
function nextCollection(startedAt: number, { requests, rest }: Usage, now: number): number {
  const pause = now - startedAt < PATIENCE ? 0 : PATIENCE;
  return Math.max(now, Math.min(now, requests.at(-1) ?? 0) + pause, rest?.until ?? 0);
}

function planLogin(login: Login, config: Config, state: State, now: number, options: RunOptions): LoginPlan {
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
  const report = usage?.references[login.query_id];
  const expected = expectedDate(options.ifDue ? latestScheduled(config.schedule, now) : now);
  const last = state.served.lastOf(login);
  const againAt =
    attempts?.ask_again_at && newYorkDay(attempts.ask_again_at) === newYorkDay(now) ? attempts.ask_again_at : null;
  const isWanted = options.force || options.from || report || (againAt ?? Infinity) <= now;
  const upToDate = last && last >= expected && !isWanted ? last : null;
  const attempt = () => nextAttempt(config, attempts?.times ?? [], usage?.rest, now);
  const next = usage?.refused
    ? null
    : upToDate
      ? againAt
      : usage && report
        ? nextCollection(report.at, usage, now)
        : attempt();
  obstacle ??= coolingDown(usage?.rest, now, options);
  const standing = obstacle ?? usage?.refused ?? (upToDate ? null : (attempts?.problem ?? null));
  if (options.ifDue && !upToDate && next !== now) {
    const message = `Login "${login.name}" has had its attempts for now.`;
    obstacle ??= usage?.refused ??
      attempts?.problem ?? { code: "attempts_used", exit_code: EXIT.later, message, fix: "A later run tries again." };
  }
  return {
    login,
    upToDate,
    token,
    obstacle,
    standing,
    attemptsKey,
    resumes: report !== undefined && !options.from,
    nextAttempt: next,
  };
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
  served: Served;
}

export const readState = (config: Config, now: number, requests = readRequests(config.dataDir, now)): State => ({
  requests,
  served: servedIn(config.dataDir, config.flex.logins, now),
});

export function planRun(config: Config, state: State, now: number, options: RunOptions): Plan {
  const order = orderOf(config, options.from ? ["flex"] : options.sources);
  const logins = config.flex.logins.map((login) => planLogin(login, config, state, now, options));
  const { gateway, gateway_served_at, attempts } = state.requests;
  const chances: number[] = [];
  for (const source of order) {
    const hasServed =
      source === "flex"
        ? logins.every((plan) => plan.upToDate)
        : gateway_served_at >= latestScheduled(config.schedule, now);
    if (source === "flex") chances.push(...logins.flatMap((plan) => plan.nextAttempt ?? []));
    else if (!hasServed) chances.push(nextAttempt(config, attempts[GATEWAY]?.times ?? [], gateway.rest, now));
    // A source that has served makes those after it needless.
    if (hasServed) break;
  }
  // That is work which needs no request.
  if (state.served.isUnpublished && logins.some((plan) => plan.upToDate)) chances.push(now);
  const isRefused = ({ token }: LoginPlan) => token && state.requests.tokens[token.hash]?.refused;
  const halted = !order.includes("gateway") && logins.every(isRefused);
  const routine = halted ? Infinity : nextScheduled(config.schedule, now);
  return { order, logins, nextRun: chances.length > 0 ? Math.min(...chances) : routine };
}

/** The one rule that every scheduler shares. A set-up that cannot be planned is due, so that the run reports it. */
export function isDue(config: Config, now: number, options: RunOptions): boolean {
  try {
    return planRun(config, readState(config, now), now, { ...options, ifDue: true }).nextRun <= now;
  } catch {
    return true;
  }
}
