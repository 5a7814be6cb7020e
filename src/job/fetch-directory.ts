import { daysBetween, newYorkDay } from "../model/dates.ts";
import { toProblem } from "../model/errors.ts";
import { downloadDirectory } from "../sources/option-directory/client.ts";
import { KINDS } from "../store/files.ts";
import { hasFile } from "../store/read.ts";
import { directoryToStore, readDirectory } from "../store/state.ts";
import { writeStored } from "../store/write.ts";
import type { Asking } from "./asking.ts";

/** After this, a slow line gets as long as it did the first time, or the copy would never be renewed. */
const SERVES_FOR_DAYS = 7;

/** Once a day, and at every run while there is no copy. It never fails the run: the copy serves, or else the answer is null. */
export async function refreshDirectory({
  config,
  settings,
  clock,
  log,
  folder,
  requests,
  remember,
}: Asking): Promise<void> {
  const today = newYorkDay(clock.now());
  const isTried = requests.directory_tried_on === today && hasFile(folder, KINDS.directory.path);
  if (!settings.preferences.option_directory || isTried) return;
  try {
    const copy = readDirectory(folder);
    const cached = copy !== null && daysBetween(copy.fetched_on, today) <= SERVES_FOR_DAYS;
    requests.directory_tried_on = today;
    remember();
    const underlyings = await downloadDirectory(clock, config.option_directory.url, { cached });
    writeStored(folder, KINDS.directory, directoryToStore({ fetched_on: today, underlyings }));
  } catch (error) {
    log.warn(`Could not refresh the list of optionable stocks. ${toProblem(error).message}`);
  }
}
