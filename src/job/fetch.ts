import { Transient } from "../http/errors.ts";
import { DAY } from "../model/clock.ts";
import { expectedDate, newYorkDay } from "../model/dates.ts";
import { describeProblem, EXIT, mostUrgent, type Problem, toProblem } from "../model/errors.ts";
import { groupBy } from "../model/lists.ts";
import type { Log } from "../model/log.ts";
import type { Observation } from "../model/observation.ts";
import { notice } from "../portfolio/attention.ts";
import { accountsStillDelivered, type Deliveries, deliveryOf, nextDelivery } from "../portfolio/household.ts";
import { downloadStatement } from "../sources/flex/client.ts";
import { fetchLiveData } from "../sources/gateway/client.ts";
import { downloadDirectory } from "../sources/option-directory/client.ts";
import { archive, compress } from "../store/archive.ts";
import { FILES } from "../store/paths.ts";
import { directoryToStore, type Requests, readDeliveries, readRequests, tokenUsageSchema } from "../store/state.ts";
import { writeJson } from "../store/write.ts";
import { coolingDown, GATEWAY, type LoginPlan, type RunOptions } from "./plan.ts";
import { newestDate, observed, takeStatement } from "./statement.ts";
import type { Workspace } from "./workspace.ts";

/** A run's workspace, with the state that asking changes. */
export interface Fetching extends Workspace {
  requests: Requests;
  deliveries: Deliveries;
  observations: Observation[];
  /** Puts `requests` on disk. */
  remember(): void;
  /** What may be forgotten or claimed only once the observations are stored. */
  onceStored: (() => void)[];
}

export function resume(workspace: Workspace): Fetching {
  const { folder, onDamage, lock } = workspace;
  const requests = readRequests(folder, onDamage);
  // This comes before every request, so a run that lost its lock while the machine slept asks and overwrites nothing.
  const remember = () => {
    lock.confirm();
    writeJson(folder, FILES.requests, requests);
  };
  return {
    ...workspace,
    requests,
    remember,
    deliveries: readDeliveries(folder, onDamage),
    observations: [],
    onceStored: [],
  };
}

function countAttempt({ requests, clock, remember }: Fetching, key: string) {
  const recent = (time: number) => Math.abs(clock.now() - time) < 2 * DAY;
  const attempts = {
    times: [...(requests.attempts[key]?.times.filter(recent) ?? []), clock.now()],
    problem: null as Problem | null,
  };
  requests.attempts[key] = attempts;
  remember();
  return attempts;
}

function reportFailure(run: Fetching, source: "flex" | "gateway", name: string, error: Problem): false {
  run.sources.push({ source, name, outcome: "failed", as_of: null, error });
  run.notices.push(
    notice(
      "source_failed",
      `${source === "flex" ? `Flex login "${name}"` : "The gateway"} failed. ${describeProblem(error)}`,
    ),
  );
  return false;
}

const prefixed = (log: Log, name: string): Log => ({
  ...log,
  info: (message) => log.info(`${name}: ${message}`, { login: name }),
});

async function fetchLogin(
  run: Fetching,
  { login, token, upToDate, obstacle, attemptsKey, nextAttempt }: LoginPlan,
): Promise<boolean> {
  const { config, clock, requests, deliveries } = run;
  const { name, query_id } = login;
  if (upToDate && token) {
    run.sources.push({ source: "flex", name, outcome: "up_to_date", as_of: upToDate, error: null });
    return true;
  }
  // A missing token counts as an attempt too, or a scheduler would report it every quarter of an hour.
  if (!token && nextAttempt !== null && nextAttempt <= clock.now()) countAttempt(run, attemptsKey).problem = obstacle;
  if (obstacle) return reportFailure(run, "flex", name, obstacle);
  if (!token) throw new Error("A login has neither a token nor an obstacle");

  const attempts = countAttempt(run, attemptsKey);
  const tokenUsage = requests.tokens[token.hash] ?? tokenUsageSchema.parse({});
  requests.tokens[token.hash] = tokenUsage;
  const dropReference = () => delete tokenUsage.references[query_id];
  try {
    const request = {
      token: token.secret,
      queryId: query_id,
      settings: config.flex,
      usage: tokenUsage,
      remember: run.remember,
    };
    const { received, document } = await downloadStatement({ ...request, clock, log: prefixed(run.log, name) });
    const observations = await takeStatement(run, received, document, "web_service");
    const asOf = newestDate(observations);
    const previous = deliveryOf(login, config.flex.logins, deliveries);
    const delivered = {
      name,
      query_id,
      as_of: asOf,
      accounts: accountsStillDelivered(observations),
    };
    deliveries.logins = [
      ...deliveries.logins.filter((other) => other !== previous),
      nextDelivery(
        previous,
        delivered,
        newYorkDay(clock.now()),
        observations.map(({ account_id }) => account_id),
      ),
    ];
    run.observations = run.observations.concat(observations);
    run.onceStored.push(dropReference);
    run.sources.push({ source: "flex", name, outcome: "fetched", as_of: asOf, error: null });
    if (asOf < expectedDate(clock.now())) {
      run.notices.push(
        notice(
          "statement_behind",
          `Login "${name}" delivered ${asOf}, not ${expectedDate(clock.now())}. If this lasts, set the query's Period to Last Business Day.`,
        ),
      );
    }
    return true;
  } catch (error) {
    attempts.problem = toProblem(error);
    // Collecting a statement that was refused would only bring the same one, whatever the user has mended since.
    const { exit_code, code } = attempts.problem;
    if (exit_code === EXIT.unusable && !(error instanceof Transient) && !code.startsWith("http_")) dropReference();
    return reportFailure(run, "flex", name, attempts.problem);
  }
}

/** Logins run side by side, except those that share a token and so its pace. True if all have their statement. */
export async function fetchFlex(run: Fetching, logins: LoginPlan[]): Promise<boolean> {
  const served = await Promise.all(
    [...groupBy(logins, (plan) => plan.token?.hash).values()].map(async (sameToken) => {
      let all = true;
      const usage = () => run.requests.tokens[sameToken[0].token?.hash ?? ""];
      const planned = { ...usage() };
      for (const plan of sameToken) {
        // An earlier login may have had the token refused, or earned it a rest, since the plan was made.
        const { refused, rest } = usage() ?? {};
        const news =
          (refused !== planned.refused && refused) ||
          (rest === planned.rest ? null : coolingDown(rest, run.clock.now()));
        const obstacle = plan.obstacle ?? news;
        all = (await fetchLogin(run, { ...plan, obstacle })) && all;
      }
      return all;
    }),
  );
  return served.every(Boolean);
}

export async function fetchGateway(run: Fetching, url: string, options: RunOptions): Promise<boolean> {
  const { clock, log, requests, remember, deliveries } = run;
  const resting = coolingDown(requests.gateway.rest, clock.now(), options);
  if (resting) return reportFailure(run, "gateway", GATEWAY, resting);
  countAttempt(run, GATEWAY);
  try {
    const {
      listed,
      readings,
      archive: replies,
      problems,
    } = await fetchLiveData({
      url,
      usage: requests.gateway,
      remember,
      clock,
      log,
    });
    if (readings.length > 0) {
      const asOf = newestDate(readings);
      const rawFile = archive(run.folder, asOf, "gateway.json", await compress([replies]));
      run.observations = run.observations.concat(observed(run, readings, "gateway", rawFile));
      deliveries.gateway = nextDelivery(
        deliveries.gateway,
        { name: GATEWAY, query_id: "", as_of: asOf, accounts: listed },
        newYorkDay(clock.now()),
      );
      run.sources.push({ source: "gateway", name: GATEWAY, outcome: "fetched", as_of: asOf, error: null });
    }
    const problem = mostUrgent(problems);
    if (problem) return reportFailure(run, "gateway", GATEWAY, problem);
    run.onceStored.push(() => {
      requests.gateway_served_at = clock.now();
    });
    return true;
  } catch (error) {
    return reportFailure(run, "gateway", GATEWAY, toProblem(error));
  }
}

/** At most once a day. It never fails the run: the cached copy serves, or else the answer is null. */
export async function refreshDirectory({ config, clock, log, folder, requests, remember }: Fetching): Promise<void> {
  const today = newYorkDay(clock.now());
  try {
    if (!config.option_directory.enabled || requests.directory_tried_on === today) return;
    requests.directory_tried_on = today;
    remember();
    const underlyings = await downloadDirectory(clock, config.option_directory.url);
    writeJson(folder, FILES.directory, directoryToStore({ fetched_on: today, underlyings }));
  } catch (error) {
    log.warn(`Could not refresh the list of optionable stocks. ${toProblem(error).message}`);
  }
}
