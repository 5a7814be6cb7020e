import { coolingDown } from "../job/plan.ts";
import type { Job } from "../job/workspace.ts";
import { Failure } from "../model/errors.ts";
import { openSession } from "../sources/gateway/session.ts";
import { FOLDERS, KINDS } from "../store/files.ts";
import { lockFolder } from "../store/lock.ts";
import { hasFile } from "../store/read.ts";
import { readRequests } from "../store/state.ts";
import { writeStored } from "../store/write.ts";

/** Checks the gateway's login in one try. Its calls count toward the pace and the cool-down that runs keep. */
export async function countGatewayAccounts({ config: { dataDir }, clock, log }: Job, url: string): Promise<number> {
  const lock = hasFile(dataDir, FOLDERS.lock) ? await lockFolder(dataDir, clock) : undefined;
  try {
    const requests = readRequests(dataDir, clock.now());
    const resting = coolingDown(requests.gateway.rest, clock.now());
    if (resting) throw new Failure(resting.exit_code, resting.code, resting.message, resting.fix);
    const remember = () => lock && writeStored(dataDir, KINDS.requests, requests);
    return (await openSession({ url, usage: requests.gateway, remember, clock, log, once: true })).accounts.size;
  } finally {
    lock?.release();
  }
}
