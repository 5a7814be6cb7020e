import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDue } from "../../src/job/plan.ts";
import { runOnce } from "../../src/job/run.ts";
import { MAIN } from "./world.js";
import { statement } from "./xml.js";

const QUARTER = 15 * 60_000;

export const ids = (list) => list.map(({ account_id }) => account_id);

/** A statement of accounts that are given by id, or as the options of `account`. */
export const accountsOn = (date, accounts) =>
  statement(...accounts.map((account) => ({ date, ...(account.id ? account : { id: account }) })));

/** The run on the morning after `date`, with what each login delivers, or the code that it fails with. */
export function morningAfter(w, date, main, spouse, options) {
  w.clock.set(Date.parse(`${date}T14:00Z`) + 86_400_000);
  w.statement = (_token, query) => {
    const delivery = query === MAIN.query_id ? main : spouse;
    return typeof delivery === "number" ? delivery : accountsOn(date, delivery);
  };
  return w.run(options);
}

/** What a scheduler does: `run --if-due` every quarter of an hour. */
export async function tickUntil(w, end, before = () => true) {
  const job = w.job();
  for (let tick = Math.ceil(w.clock.now() / QUARTER) * QUARTER; tick < Date.parse(end); tick += QUARTER) {
    w.clock.set(tick);
    if (before(tick) && isDue(job.config, tick, {})) await runOnce(job, { ifDue: true });
  }
}

/** Leaves raw/, snapshots/ and whatever else is named. */
export function deleteDerived(w, ...kept) {
  for (const name of readdirSync(w.data))
    if (!["raw", "snapshots", ...kept].includes(name)) rmSync(join(w.data, name), { recursive: true });
}
