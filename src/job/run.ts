import { readRequests } from "../store/state.ts";
import { type Asking, askingIn } from "./asking.ts";
import { refreshDirectory } from "./fetch-directory.ts";
import { fetchFlex, planSecondTries } from "./fetch-flex.ts";
import { fetchGateway } from "./fetch-gateway.ts";
import { openIntake } from "./ingest.ts";
import { pastPeriods } from "./past.ts";
import { startPings } from "./ping.ts";
import { type Plan, planRun, type RunOptions, readState, type SourceName } from "./plan.ts";
import { publish } from "./publish.ts";
import { inWorkspace, type Job, type Outcome, type Published } from "./workspace.ts";

/** Sources are tried in order until one has served in full, and that one is given. `onAsking` is called before the first request to any. */
async function fetchInOrder(
  run: Asking,
  plan: Plan,
  options: RunOptions,
  onAsking: () => void,
): Promise<SourceName | undefined> {
  const { gateway } = run.config;
  const asked = plan.logins.filter((login) => !login.upToDate && !login.obstacle);
  let served: SourceName | undefined;
  for (const source of plan.order) {
    if (served || run.clock.stop.aborted) break;
    // A tick that only collects a report is no new attempt, for the gateway either.
    if (source === "gateway" && options.ifDue && asked.length > 0 && asked.every((login) => login.resumes)) continue;
    if (!run.directory && (source === "gateway" || asked.length > 0)) {
      onAsking();
      run.directory = refreshDirectory(run);
    }
    const isWhole =
      source === "gateway" && gateway
        ? await fetchGateway(run, gateway.url, options)
        : await fetchFlex(run, plan.logins, pastPeriods(options, run.clock.now()));
    if (isWhole) served = source;
  }
  await (run.directory ?? (gotSomething(run) && refreshDirectory(run)));
  run.remember();
  return served;
}

const gotSomething = ({ sources }: Asking): boolean => sources.some(({ outcome }) => outcome !== "failed");

async function fetchAndPublish(
  run: Asking,
  plan: Plan,
  options: RunOptions,
  onAsking: () => void,
): Promise<Published | null> {
  const served = await fetchInOrder(run, plan, options, onAsking);
  if (!gotSomething(run)) return null;
  const published = publish(run, run.intake.finish());
  // Only now, so that a run that is killed before this point is taken up again.
  if (served === "gateway") run.requests.gateway_served_at = run.clock.now();
  planSecondTries(run, plan.logins, published);
  run.remember();
  return published;
}

/** One run from start to end. Undefined when `ifDue` is set and nothing is due. */
export async function runOnce(job: Job, options: RunOptions): Promise<Outcome | undefined> {
  const { config, clock } = job;
  // Wrong dates are wrong usage, which is no run to record.
  pastPeriods(options, clock.now());
  let endPings: ((exitCode: number) => Promise<void>) | undefined;
  const outcome = await inWorkspace(job, "run", async (workspace) => {
    const now = clock.now();
    const requests = readRequests(workspace.folder, now, workspace.onDamage);
    const plan = planRun(config, readState(config, now, requests), now, options);
    // Another process may have done the work while this one was starting.
    if (options.ifDue && plan.nextRun > now) return undefined;
    return fetchAndPublish(askingIn(workspace, requests, openIntake(workspace, "catch_up")), plan, options, () => {
      workspace.markRunning();
      endPings = startPings(job);
    });
  });
  await endPings?.(outcome?.status.exit_code ?? 0);
  return outcome;
}
