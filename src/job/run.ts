import { FILES } from "../store/paths.ts";
import { writeJson } from "../store/write.ts";
import { type Fetching, fetchFlex, fetchGateway, refreshDirectory, resume } from "./fetch.ts";
import { startPings } from "./ping.ts";
import { type Plan, planRun, type RunOptions } from "./plan.ts";
import { type Published, publish } from "./publish.ts";
import { inWorkspace, type Job, type Outcome } from "./workspace.ts";

/** Sources are tried in order until one has served in full. `onAsking` is called before the first request to any. */
async function fetchAndPublish(
  run: Fetching,
  plan: Plan,
  options: RunOptions,
  onAsking: () => void,
): Promise<Published | null> {
  const { gateway } = run.config;
  let directory: Promise<void> | undefined;
  let served = false;
  for (const source of plan.order) {
    if (served || run.clock.stop.aborted) break;
    if (!directory && (source === "gateway" || plan.logins.some((login) => !login.upToDate && !login.obstacle))) {
      onAsking();
      directory = refreshDirectory(run);
    }
    served =
      source === "gateway" && gateway
        ? await fetchGateway(run, gateway.url, options)
        : await fetchFlex(run, plan.logins);
  }
  const gotSomething = run.sources.some(({ outcome }) => outcome !== "failed");
  await (directory ?? (gotSomething && refreshDirectory(run)));
  run.remember();
  if (!gotSomething) return null;
  const published = publish(run, { command: "run", observations: run.observations, deliveries: run.deliveries });
  // Only now does a login count as served, so a run that is killed before this point is taken up again.
  writeJson(run.folder, FILES.deliveries, run.deliveries);
  for (const finish of run.onceStored) finish();
  run.remember();
  return published;
}

/** One run from start to end. Undefined when `ifDue` is set and nothing is due. */
export async function runOnce(job: Job, options: RunOptions): Promise<Outcome | undefined> {
  let endPings: ((exitCode: number) => Promise<void>) | undefined;
  const outcome = await inWorkspace(job, "run", async (workspace) => {
    const run = resume(workspace);
    const now = job.clock.now();
    const plan = planRun(job.config, run, now, options);
    // Another process may have done the work while this one was starting.
    if (options.ifDue && plan.nextRun > now) return undefined;
    return fetchAndPublish(run, plan, options, () => {
      workspace.markRunning();
      endPings = startPings(job);
    });
  });
  await endPings?.(outcome?.status.exit_code ?? 0);
  return outcome;
}
