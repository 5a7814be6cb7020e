import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isoInstant } from "../model/dates.ts";
import { fileFailure, systemCode } from "../model/errors.ts";
import { jsonPieces } from "./json-text.ts";
import { FOLDERS } from "./paths.ts";

const UNFINISHED = /^\..*\.tmp$/;

export function writing<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw systemCode(error) ? fileFailure("write", path, error) : error;
  }
}

export function createFolders(folder: string): void {
  for (const name of Object.values(FOLDERS))
    writing(folder, () => mkdirSync(join(folder, name), { recursive: true, mode: 0o700 }));
}

function withFile(path: string, flags: string, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, flags, 0o600);
  try {
    use(descriptor);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** A reader sees the old file or the new one, whole, even after a kill, a full disk or a power cut. */
export function writeAtomically(folder: string, file: string, pieces: (Buffer | string)[]): void {
  const path = join(folder, file);
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  writing(path, () => {
    try {
      withFile(temporary, "w", (descriptor) => {
        for (const piece of pieces) writeFileSync(descriptor, piece);
      });
      renameSync(temporary, path);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
  });
  try {
    withFile(dirname(path), "r", () => {});
  } catch {
    // Windows and some network file systems cannot sync a folder. The file itself is on disk.
  }
}

export const writeJson = (folder: string, file: string, content: unknown): void =>
  writeAtomically(folder, file, jsonPieces(content));

/** Call with the lock held. Clears what killed runs left, and proves that each folder takes a file before IBKR is asked. */
export function checkFolders(folder: string): void {
  for (const name of ["", FOLDERS.snapshots, FOLDERS.raw, FOLDERS.state]) {
    const path = join(folder, name);
    writing(path, () => {
      try {
        writeFileSync(join(path, ".probe.tmp"), "probe", { mode: 0o600 });
      } finally {
        for (const entry of readdirSync(path)) if (UNFINISHED.test(entry)) rmSync(join(path, entry), { force: true });
      }
    });
  }
}

/** A damaged file may still be worth something to a person, so it is renamed, never deleted. */
export function setAside(folder: string, file: string, now: number): string {
  const kept = `${file}.damaged-${isoInstant(now).replace(/\D/g, "")}`;
  writing(join(folder, kept), () => renameSync(join(folder, file), join(folder, kept)));
  return kept;
}
