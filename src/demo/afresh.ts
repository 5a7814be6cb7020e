import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { constants, gunzipSync } from "node:zlib";
import { expectedDate } from "../model/dates.ts";
import { FOLDERS, KINDS } from "../store/files.ts";
import { DELIVERIES } from "../store/migrate-v1.ts";
import { writing } from "../store/replace.ts";
import { createFolders, writeWhole } from "../store/write.ts";
import { ROTH, TAXABLE, TRADITIONAL } from "./year.ts";

const LAST_DAY = `${FOLDERS.state}/demo-day`;
const DERIVED = [KINDS.latest, KINDS.history, KINDS.settings, DELIVERIES, KINDS.requests, KINDS.directory];
const STORED = /^\d{4}.*\.(json|gz)$/;

function isInvented(path: string): boolean {
  const bytes = readFileSync(path);
  try {
    const content = path.endsWith(".gz") ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
    return [TAXABLE, ROTH, TRADITIONAL].some((id) => content.includes(`"${id}"`));
  } catch {
    return false;
  }
}

/**
 * Deletes an earlier day's demo data. The demo's dates move with the calendar, so its trades would otherwise appear
 * twice. Only files about the demo's own accounts are deleted: a statement that someone imported here is kept.
 */
export function startAfresh(folder: string, now: number): void {
  const [asOf, marker] = [expectedDate(now), join(folder, LAST_DAY)];
  createFolders(folder);
  writing(folder, () => {
    if (existsSync(marker) && readFileSync(marker, "utf8") === asOf) return;
    const stored = [FOLDERS.raw, FOLDERS.snapshots, FOLDERS.ledger].flatMap((name) =>
      readdirSync(join(folder, name), { withFileTypes: true })
        .filter((entry) => entry.isFile() && STORED.test(entry.name))
        .map((entry) => join(folder, name, entry.name)),
    );
    const invented = stored.filter(isInvented);
    const derived = invented.length > 0 ? DERIVED.map(({ path }) => join(folder, path)) : [];
    for (const path of [...derived, ...invented]) rmSync(path, { force: true });
    writeWhole(folder, LAST_DAY, asOf);
  });
}
