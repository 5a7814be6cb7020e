import { importFiles } from "../job/import.ts";
import { systemClock } from "../model/clock.ts";
import type { Common } from "./context.ts";
import { createLog } from "./log.ts";
import { report } from "./report.ts";
import { configFor } from "./settings.ts";

export async function importCommand(files: string[], flags: Common & { force?: boolean }): Promise<number> {
  const job = { config: configFor(flags), clock: systemClock(), log: createLog(flags) };
  return report(await importFiles(job, files, flags.force), job, flags);
}
