import { once } from "../model/lists.ts";
import type { LoginKey } from "../model/preferences.ts";
import { toProblem } from "../platform/errors.ts";
import { readRequests } from "../store/state.ts";
import { type FetchContext, fetchContextOf } from "./fetch-context.ts";
import { refreshDirectory } from "./fetch-directory.ts";
import { fetchFlex, planSecondTries } from "./fetch-flex.ts";
import { fetchGateway } from "./fetch-gateway.ts";
import { openImporter } from "./importer.ts";
import { pastAsked, pastRequests } from "./past.ts";
import { startPings } from "./ping.ts";
import { type Plan, planRun, type RunOptions, readState, type SourceName } from "./plan.ts";
import { publish, publishFailure } from "./publish.ts";
import { inWorkspace, type Job, type Outcome, type Published, runFailed, type Workspace } from "./workspace.ts";

/** Returns the first source that succeeds in full. `onFirstRequest` is called once, before the first request. */
async function fetchInOrder(
  run: FetchContext,
  plan: Plan,
  options: RunOptions,
  onFirstRequest: () => void,
): Promise<SourceName | undefined> {
  const { gateway } = run.config;
  const asked = plan.logins.filter((login) => !login.upToDate && !login.blocker);
  const past = pastAsked(options, run.clock.now());
  if (past && options.from && options.from < past.from)
    run.log.warn(`IBKR no longer has the days before ${past.from}, so they are not asked for.`);
  const stored = once(() => run.importer.finish().data);
  const pastOf = past && ((login: LoginKey) => pastRequests(stored(), login, past, options.force));
  let served: SourceName | undefined;
  for (const source of plan.order) {
    if (served || run.clock.stop.aborted) break;
    // A scheduled run that only collects a pending report is not a new attempt, so it skips the gateway too.
    if (source === "gateway" && options.ifDue && asked.length > 0 && asked.every((login) => login.resumes)) continue;
    if (!run.directory && (source === "gateway" || asked.length > 0)) {
      onFirstRequest();
      run.directory = refreshDirectory(run);
    }
    const isWhole =
      source === "gateway" && gateway
        ? await fetchGateway(run, gateway.url, options)
        : await fetchFlex(run, plan.logins, pastOf);
    if (isWhole) served = source;
  }
  await (run.directory ?? (gotSomething(run) && refreshDirectory(run)));
  run.saveState();
  return served;
}

const gotSomething = ({ sources }: FetchContext): boolean => sources.some(({ outcome }) => outcome !== "failed");

async function fetchAndPublish(
  run: FetchContext,
  plan: Plan,
  options: RunOptions,
  onFirstRequest: () => void,
): Promise<Published | null> {
  const served = await fetchInOrder(run, plan, options, onFirstRequest);
  if (!gotSomething(run)) return null;
  const published = publish(run, run.importer.finish());
  // This is recorded only after publishing, so that a run that is killed earlier is repeated.
  if (served === "gateway") run.requests.gateway_served_at = run.clock.now();
  planSecondTries(run, plan.logins, published);
  run.saveState();
  return published;
}

/** Performs one run. Returns undefined when `ifDue` is set and nothing is due. */
export async function runOnce(job: Job, options: RunOptions): Promise<Outcome | undefined> {
  const { config, clock } = job;
  // Invalid dates are a usage error, so they are rejected before a run is recorded.
  pastAsked(options, clock.now());
  let endPings: ((exitCode: number) => Promise<void>) | undefined;
  async function attempt(workspace: Workspace): Promise<Published | null | undefined> {
    const now = clock.now();
    const requests = readRequests(workspace.folder, now, workspace.onDamage);
    const plan = planRun(config, readState(config, now, requests), now, options);
    // Another process may have done the work while this one was starting.
    if (options.ifDue && plan.nextRun > now) return undefined;
    const run = fetchContextOf(workspace, requests, await openImporter(workspace, "catch_up"));
    return fetchAndPublish(run, plan, options, () => {
      workspace.markRunning();
      endPings = startPings(job);
    });
  }
  const outcome = await inWorkspace(job, "run", async (workspace) => {
    let published: Published | null | undefined = null;
    try {
      published = await attempt(workspace);
      return published;
    } catch (error) {
      workspace.notices.push(runFailed(toProblem(error)));
      throw error;
    } finally {
      if (published === null) publishFailure(workspace);
    }
  });
  await endPings?.(outcome?.status.exit_code ?? 0);
  return outcome;
}
