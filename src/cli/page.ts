import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { dataFolder } from "../config/locate.ts";
import { EXIT, Failure } from "../platform/errors.ts";
import { openDataset } from "../query/open.ts";
import { periodInput } from "../query/period.ts";
import { settingsAt } from "../query/settings.ts";
import { renderPage } from "../report/page.ts";
import { FOLDERS, KINDS, OUTPUTS } from "../store/files.ts";
import { writing } from "../store/replace.ts";
import { writeWhole } from "../store/write.ts";
import { type Common, print } from "./context.ts";

const OWNED = [...Object.values(KINDS).map(({ path }) => path), ...Object.values(OUTPUTS), ...Object.values(FOLDERS)];

/** Links are followed and letter case is ignored, since either gives the same file another name. */
function isOwnedBy(folder: string, file: string): boolean {
  if (!existsSync(folder) || !existsSync(dirname(file))) return false;
  const real = (path: string) => realpathSync.native(path).toLowerCase();
  const target = join(real(dirname(file)), basename(file).toLowerCase());
  return OWNED.map((path) => join(folder, path)).some((path) => {
    const owned = existsSync(path) ? real(path) : join(real(folder), relative(folder, path));
    return target === owned || target.startsWith(owned + sep);
  });
}

export function page(flags: Common & { period?: string; account?: string; out?: string }): number {
  const [fault] = periodInput("1y").period.safeParse(flags.period).error?.issues ?? [];
  if (fault) throw new Failure(EXIT.usage, "usage", "That is no period.", fault.message);
  const folder = dataFolder(flags);
  const file = flags.out === undefined ? join(folder, "report.html") : resolve(flags.cwd, flags.out);
  // The page takes the place of what is there, which must not be a folder, a device or a link to something else.
  if (writing(file, () => lstatSync(file, { throwIfNoEntry: false }))?.isFile() === false)
    throw new Failure(
      EXIT.usage,
      "usage",
      `${file} is not a plain file.`,
      "Give --out a file name, such as page.html.",
    );
  // The demo's folder lies inside the user's, and a page of either can be aimed at the other.
  const folders = [false, true].map((demo) => dataFolder({ ...flags, demo }));
  if (writing(file, () => folders.some((one) => isOwnedBy(one, file))))
    throw new Failure(
      EXIT.usage,
      "usage",
      `${file} belongs to the data folder, which would be damaged.`,
      "Give --out another name, such as page.html.",
    );
  writeWhole(dirname(file), basename(file), renderPage(openDataset(folder, Date.now, settingsAt(flags)), flags));
  print(flags, { file }, () => [[`Written to ${file}`]]);
  return EXIT.ok;
}
