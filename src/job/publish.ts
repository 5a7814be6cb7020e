import { configError } from "../config/locate.ts";
import { jsonSchema, type Latest } from "../ledger/latest.ts";
import { newYorkDay } from "../model/dates.ts";
import { describeProblem, toProblem } from "../model/errors.ts";
import { newestFirst } from "../portfolio/history.ts";
import type { Data } from "../query/data.ts";
import { dataOf, portfolioOf } from "../query/data.ts";
import type { Facts } from "../query/facts.ts";
import { composeLatest, currentRows } from "../query/latest.ts";
import { renderBrief } from "../report/brief.ts";
import { renderPage } from "../report/page.ts";
import { KINDS, OUTPUTS } from "../store/files.ts";
import { remove, writeStored, writeWhole } from "../store/write.ts";
import type { Published, Workspace } from "./workspace.ts";

/** Days in an imported statement are counted from its own date, unless a run publishes it as today's. */
function referenceDate({ command, clock }: Workspace, facts: Facts) {
  const [lead] = currentRows(facts).sort(newestFirst);
  return command !== "run" && lead?.origin === "file" ? lead.as_of : newYorkDay(clock.now());
}

/** A fault in drawing the page never costs the snapshot, nor leaves an old page to be taken for today's. */
function writePage({ folder, log }: Workspace, data: Data): void {
  try {
    writeWhole(folder, OUTPUTS.page, renderPage(data));
  } catch (error) {
    log.warn(`${OUTPUTS.page} was not written. ${describeProblem(toProblem(error))}`);
    remove(folder, OUTPUTS.page);
  }
}

function writeOutputs(workspace: Workspace, facts: Facts, latest: Latest): void {
  const { folder, clock } = workspace;
  const portfolio = portfolioOf(latest, newYorkDay(clock.now()));
  const data = dataOf(folder, clock.now, () => ({ facts: () => facts, portfolio: () => portfolio }));
  writeWhole(folder, OUTPUTS.schema, `${JSON.stringify(jsonSchema(), null, 2)}\n`);
  writeStored(folder, KINDS.latest, latest);
  writeWhole(folder, OUTPUTS.brief, renderBrief(data));
  writePage(workspace, data);
}

/** Writes latest.* from what is stored and the settings. With a ledger and no snapshot, there is none to write. */
export function publish(workspace: Workspace, facts: Facts): Published {
  const { folder, clock, settings, notices } = workspace;
  const latest = composeLatest(facts, newYorkDay(clock.now()), referenceDate(workspace, facts), notices);
  if (!latest && facts.books().accounts.length === 0) {
    const message = "The household has no account with data, so latest.json was not written.";
    throw configError(message, "Check accounts.ID.include in the config.");
  }
  writeStored(folder, KINDS.settings, settings);
  if (latest) writeOutputs(workspace, facts, latest);
  return { latest, facts };
}
