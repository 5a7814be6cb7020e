import { mostUrgent, toProblem } from "../model/errors.ts";
import { fetchLiveData } from "../sources/gateway/client.ts";
import { type Asking, countAttempt, reportFailure } from "./asking.ts";
import { coolingDown, GATEWAY, type RunOptions } from "./plan.ts";

/** True if every account was read. Those that were are stored either way. */
export async function fetchGateway(run: Asking, url: string, options: RunOptions): Promise<boolean> {
  const { clock, log, requests, remember } = run;
  const resting = coolingDown(requests.gateway.rest, clock.now(), options);
  if (resting) return reportFailure(run, "gateway", GATEWAY, resting);
  countAttempt(run, GATEWAY);
  try {
    const live = await fetchLiveData({ url, usage: requests.gateway, remember, clock, log });
    const as_of = live.readings[0]?.as_of;
    if (as_of) {
      await run.directory;
      await run.intake.live(live, as_of);
      run.sources.push({ source: "gateway", name: GATEWAY, outcome: "fetched", as_of, error: null });
    }
    const problem = mostUrgent(live.problems);
    return problem ? reportFailure(run, "gateway", GATEWAY, problem) : true;
  } catch (error) {
    return reportFailure(run, "gateway", GATEWAY, toProblem(error));
  }
}
