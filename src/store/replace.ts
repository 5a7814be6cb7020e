import { closeSync, fsync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { once } from "../model/lists.ts";
import { fileFailure, systemCode } from "../platform/errors.ts";

/* Replaces files atomically: a reader sees the old or the new one, even after a kill, a full disk or a power cut. */

export type Fill = (descriptor: number) => void;

/** Temporary files have a distinctive name, so that cleaning up can never delete one of the user's files. */
export const temporaryName = (name: string): string => `.${name}.${process.pid}.portfolio-snapshot-tmp`;
export const TEMPORARY = /^\..+\.\d+\.portfolio-snapshot-tmp$/;

const writeFailure = (path: string, error: unknown): unknown =>
  systemCode(error) ? fileFailure("write", path, error) : error;

export function writing<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw writeFailure(path, error);
  }
}

const RENAME_PAUSES_MS = [10, 30, 100, 300, 1000];

/** Windows refuses to replace a file while a virus scanner, a sync client or a reader has it open, mostly for a moment. */
export function rename(from: string, to: string): void {
  for (const pause of process.platform === "win32" ? RENAME_PAUSES_MS : []) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(systemCode(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  renameSync(from, to);
}

/** Opens the temporary file that is to take the place of `path`. `discard` returns the error to throw. */
function draftOf(path: string) {
  const temporary = join(dirname(path), temporaryName(basename(path)));
  const descriptor = writing(path, () => openSync(temporary, "w", 0o600));
  const close = once(() => closeSync(descriptor));
  return {
    descriptor,
    putInPlace(): void {
      close();
      rename(temporary, path);
    },
    discard(error: unknown): unknown {
      writing(path, () => {
        rmSync(temporary, { force: true });
        close();
      });
      return writeFailure(path, error);
    },
  };
}

function syncFolder(path: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    fsyncSync(descriptor);
  } catch {
    // Windows and some network file systems cannot sync a folder. The file itself is on disk.
  }
  if (descriptor !== undefined) closeSync(descriptor);
}

export function replaceFile(path: string, fill: Fill): void {
  const draft = draftOf(path);
  try {
    fill(draft.descriptor);
    fsyncSync(draft.descriptor);
    draft.putInPlace();
  } catch (error) {
    throw draft.discard(error);
  }
  syncFolder(dirname(path));
}

const FILES_UNDER_WAY = 8;

/**
 * Replaces many files of one folder. Other threads wait for the disk while `files` works out the next one.
 * After a failure no more files are begun, and those under way are finished.
 */
export async function replaceEach(
  folder: string,
  files: Iterable<{ path: string; fill: Fill; onReplaced(): void }>,
): Promise<void> {
  const failures: unknown[] = [];
  const begun: Promise<void>[] = [];
  async function replace(path: string, fill: Fill, onReplaced: () => void): Promise<void> {
    const draft = draftOf(path);
    try {
      fill(draft.descriptor);
      await promisify(fsync)(draft.descriptor);
      draft.putInPlace();
    } catch (error) {
      throw draft.discard(error);
    }
    onReplaced();
  }
  try {
    for (const { path, fill, onReplaced } of files) {
      begun.push(replace(path, fill, onReplaced).catch((error) => void failures.push(error)));
      await begun.at(-FILES_UNDER_WAY);
      if (failures.length > 0) break;
    }
  } finally {
    await Promise.all(begun);
  }
  if (begun.length > 0) syncFolder(folder);
  if (failures.length > 0) throw failures[0];
}
