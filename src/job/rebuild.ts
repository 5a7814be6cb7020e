import { noSnapshot } from "../query/data.ts";
import { openIntake } from "./ingest.ts";
import { publish } from "./publish.ts";
import { inWorkspace, type Job, type Outcome } from "./workspace.ts";

/** Reads all of raw/ again and merges it into what is stored, so nothing that raw/ lacks is lost. */
export const rebuild = (job: Job): Promise<Outcome | undefined> =>
  inWorkspace(job, "rebuild", async (workspace) => {
    const facts = openIntake(workspace, "rebuild").finish();
    if ([...facts.household().accounts.values()].every(({ last }) => last === null)) throw noSnapshot(workspace.folder);
    return publish(workspace, facts);
  });
