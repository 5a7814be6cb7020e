import { constants } from "node:buffer";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type * as z from "zod";
import { isoInstant } from "../model/dates.ts";
import { EXIT, Failure } from "../platform/errors.ts";
import { FOLDERS, type Kind, pathOf } from "./files.ts";
import { writeJsonText } from "./json-text.ts";
import { type Fill, rename, replaceEach, replaceFile, TEMPORARY, temporaryName, writing } from "./replace.ts";

export function createFolders(folder: string): void {
  for (const name of Object.values(FOLDERS))
    writing(folder, () => mkdirSync(join(folder, name), { recursive: true, mode: 0o700 }));
}

export const writeWhole = (folder: string, file: string, content: Buffer | string): void =>
  replaceFile(join(folder, file), (descriptor) => writeFileSync(descriptor, content));

export function remove(folder: string, file: string): void {
  const path = join(folder, file);
  writing(path, () => statSync(path, { throwIfNoEntry: false })?.isFile() && rmSync(path));
}

function asStored(folder: string, kind: Kind, content: object, key?: string): { path: string; fill: Fill } {
  const path = join(folder, pathOf(kind, key));
  function fill(descriptor: number): void {
    let size = 0;
    writeJsonText({ schema_version: kind.version, ...content }, (piece) => {
      size += Buffer.byteLength(piece);
      if (size > constants.MAX_STRING_LENGTH) {
        const message = `${path} would be too large to read back, so it was left as it was.`;
        throw new Failure(EXIT.unusable, "too_large", message, "Share the accounts out among several data folders.");
      }
      writeFileSync(descriptor, piece);
    });
  }
  return { path, fill };
}

/** The content may hold more than the kind's schema reads back. */
export function writeStored<Schema extends z.ZodType, Content extends z.input<Schema> & object>(
  folder: string,
  kind: Kind<Schema>,
  content: Content,
  key?: string,
): void {
  const { path, fill } = asStored(folder, kind, content, key);
  replaceFile(path, fill);
}

/** Writes many files of one kind, and takes each from `files` only when its turn comes. */
export function writeEachStored<Schema extends z.ZodType, Content extends z.input<Schema> & object>(
  folder: string,
  kind: Kind<Schema>,
  files: Iterable<{ key: string; content: Content; onReplaced(): void }>,
): Promise<void> {
  function* asFiles() {
    for (const { key, content, onReplaced } of files) yield { ...asStored(folder, kind, content, key), onReplaced };
  }
  return replaceEach(join(folder, dirname(kind.path)), asFiles());
}

/** Deletes leftover temporary files and checks that each folder is writable before any fetch. The lock must be held. */
export function checkFolders(folder: string): void {
  for (const name of ["", FOLDERS.snapshots, FOLDERS.raw, FOLDERS.ledger, FOLDERS.state]) {
    const path = join(folder, name);
    writing(path, () => {
      try {
        writeFileSync(join(path, temporaryName("probe")), "probe", { mode: 0o600 });
      } finally {
        for (const entry of readdirSync(path)) if (TEMPORARY.test(entry)) rmSync(join(path, entry), { force: true });
      }
    });
  }
}

/** A damaged file may still be worth something to a person, so it is renamed, never deleted. */
export function setAside(folder: string, file: string, now: number): string {
  const kept = `${file}.damaged-${isoInstant(now).replace(/\D/g, "")}`;
  writing(join(folder, kept), () => rename(join(folder, file), join(folder, kept)));
  return kept;
}
