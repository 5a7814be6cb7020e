import { noSnapshot } from "../query/portfolio.ts";
import { openImporter } from "./importer.ts";
import { publish } from "./publish.ts";
import { inWorkspace, type Job, type Outcome } from "./workspace.ts";

/** Reads all of raw/ again and merges it into what is stored, so nothing that raw/ lacks is lost. */
export const rebuild = (job: Job): Promise<Outcome | undefined> =>
  inWorkspace(job, "rebuild", async (workspace) => {
    const intake = (await openImporter(workspace, "rebuild")).finish();
    if (intake.data.accounts().every(({ last }) => last === null)) throw noSnapshot(workspace.folder);
    return publish(workspace, intake);
  });
