import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { EXIT, Failure, fileFailure, systemCode, toProblem } from "../platform/errors.ts";
import { DOWNLOAD_AGAIN, MAX_STATEMENT_BYTES, refusal } from "../sources/flex/refusals.ts";
import { namesIn } from "../store/read.ts";
import { openImporter } from "./importer.ts";
import { release } from "./memory.ts";
import { publish } from "./publish.ts";
import { inWorkspace, type Job, type Outcome } from "./workspace.ts";

const tooLarge = () =>
  refusal(
    "too_large",
    `The statement is over the limit of ${MAX_STATEMENT_BYTES / 1e6} MB.`,
    "Download shorter periods.",
  );

function readSavedStatement(path: string): Buffer {
  try {
    const file = statSync(path);
    if (file.size > MAX_STATEMENT_BYTES || file.isCharacterDevice()) throw tooLarge();
    const bytes = readFileSync(path);
    return /\.gz$/i.test(path)
      ? gunzipSync(bytes, { maxOutputLength: MAX_STATEMENT_BYTES, chunkSize: 1 << 20 })
      : bytes;
  } catch (error) {
    const code = systemCode(error);
    if (error instanceof Failure) throw error;
    if (code === "ENOENT" || code === "ENOTDIR")
      throw new Failure(EXIT.noInput, "no_such_file", "There is no such file.", "Check the path.");
    if (code === "EISDIR")
      throw new Failure(EXIT.noInput, "no_such_file", "This is a folder.", "Name the files in it, as in folder/*.xml.");
    if (code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    if (code?.startsWith("Z_"))
      throw refusal("cut_off", "The file is cut off, or is not gzip as its name says.", DOWNLOAD_AGAIN);
    throw fileFailure("read", path, error);
  }
}

/** The shells of Windows leave `*.xml` to the program. A pattern that matches nothing stays, and is reported as missing. */
function expanded(path: string): string[] {
  const [folder, name] = [dirname(path), basename(path)];
  if (!/[*?]/.test(name) || existsSync(path)) return [path];
  const pattern = name
    .replace(/[\\^$.+()[\]{}|]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  const isMatch = (entry: string) => !entry.startsWith(".") && new RegExp(`^${pattern}$`, "i").test(entry);
  const found = namesIn(folder, "").filter(isMatch);
  return found.length > 0 ? found.map((entry) => join(folder, entry)) : [path];
}

/** A file that is rejected does not stop the other files from being imported. */
export function importFiles(job: Job, paths: string[], force = false): Promise<Outcome | undefined> {
  return inWorkspace(job, "import", async (workspace) => {
    workspace.markRunning();
    const importer = await openImporter(workspace, "catch_up");
    for (const path of paths.flatMap(expanded)) {
      const source = { source: "file", name: path } as const;
      try {
        const bytes = readSavedStatement(path);
        const { to: as_of } = await importer.statement(bytes, null, force ? "forced" : "arrival");
        await release(bytes);
        workspace.sources.push({ ...source, outcome: "fetched", as_of, error: null });
      } catch (error) {
        workspace.sources.push({ ...source, outcome: "failed", as_of: null, error: toProblem(error) });
      }
    }
    return workspace.arrivals.length > 0 ? publish(workspace, importer.finish()) : null;
  });
}
