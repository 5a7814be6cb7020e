import { join } from "node:path";
import type { Day } from "../model/dates.ts";
import type { Source } from "../model/observation.ts";
import type { LoginKey } from "../model/preferences.ts";
import { EXIT, Failure } from "../platform/errors.ts";
import { FOLDERS } from "./files.ts";
import { Damaged, namesIn, readBytes } from "./read.ts";

/**
 * An archived reply. Its file name records what its content does not: the date of live data, and the login that
 * fetched a statement. The archive alone is therefore enough to tell which accounts belong to the household.
 */
export interface RawFile {
  file: string;
  as_of: Day;
  hash: string;
  source: Source;
  login: LoginKey | null;
}

const ENDINGS = { flex_backup: "flex.xml", cpapi_live: "gateway.json" };
const NAME = /^raw\/(\d{4}-\d\d-\d\d)\.([\da-f]{12})(?:\.(\w+)-(\d+))?\.(flex\.xml|gateway\.json)\.gz$/;

export const rawName = ({ as_of, hash, source, login }: Omit<RawFile, "file">): string =>
  `${FOLDERS.raw}/${as_of}.${hash}${login ? `.${login.name}-${login.query_id}` : ""}.${ENDINGS[source]}.gz`;

/** Parses an archive's file name. Returns undefined for a name that this program did not write. */
export function describeRaw(file: string): RawFile | undefined {
  const [, as_of, hash, name, query_id, ending] = NAME.exec(file) ?? [];
  if (!as_of || !hash) return undefined;
  const source = ending === ENDINGS.flex_backup ? "flex_backup" : "cpapi_live";
  return { file, as_of, hash, source, login: name && query_id ? { name, query_id } : null };
}

/** Oldest first. */
export const rawFiles = (folder: string): RawFile[] =>
  namesIn(folder, FOLDERS.raw).flatMap((name) => describeRaw(`${FOLDERS.raw}/${name}`) ?? []);

export function readRaw(folder: string, file: string): Buffer {
  const bytes = readBytes(folder, file);
  const again = file.includes(ENDINGS.flex_backup)
    ? ", or download that statement again and import it with --force"
    : "";
  const fix = `Restore it from a backup${again}.`;
  if (!bytes) throw new Failure(EXIT.noInput, "no_such_file", `The archive ${join(folder, file)} is missing.`, fix);
  try {
    // Loading zlib would add 3 ms to every question, and few read the archive.
    const { gunzipSync } = process.getBuiltinModule("node:zlib");
    return gunzipSync(bytes, { chunkSize: 1 << 20, maxOutputLength: 2 ** 30 });
  } catch {
    throw new Damaged(folder, file, fix);
  }
}
