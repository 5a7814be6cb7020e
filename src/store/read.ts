import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { EXIT, Failure, fileFailure, systemCode } from "../model/errors.ts";
import { SCHEMA_VERSION } from "../model/observation.ts";

/** Below this many bytes, compiling a schema takes longer than it saves. */
const WORTH_COMPILING = 5e5;

export class Damaged extends Failure {
  readonly file: string;

  constructor(folder: string, file: string) {
    super(
      EXIT.unusable,
      "damaged_file",
      `${join(folder, file)} is damaged.`,
      "The next run or import sets it aside and rebuilds what it can.",
    );
    this.file = file;
  }
}

/** Undefined when there is no such file. */
export function readBytes(folder: string, file: string): Buffer | undefined {
  try {
    return readFileSync(join(folder, file));
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw fileFailure("read", join(folder, file), error);
  }
}

export function readJson<Schema extends z.ZodType>(
  folder: string,
  file: string,
  schema: Schema,
): z.output<Schema> | undefined {
  const bytes = readBytes(folder, file);
  if (!bytes) return undefined;
  let content: { schema_version?: unknown } | null;
  try {
    content = JSON.parse(bytes.toString());
  } catch {
    throw new Damaged(folder, file);
  }
  // A newer format is not damage, and must never be set aside or written over.
  if (Number(content?.schema_version) > SCHEMA_VERSION) {
    throw new Failure(
      EXIT.unusable,
      "newer_format",
      `${join(folder, file)} was written by a newer release.`,
      "Upgrade portfolio-snapshot.",
    );
  }
  const result = schema.safeParse(content, { jitless: bytes.length < WORTH_COMPILING });
  if (!result.success) throw new Damaged(folder, file);
  return result.data;
}

export type OnDamage = (damage: Damaged) => void;

/** For a file that the caller can do without. */
export function unlessDamaged<Content>(read: () => Content, onDamage: OnDamage = () => {}): Content | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    onDamage(error);
    return undefined;
  }
}

export const hasFile = (folder: string, file: string): boolean => existsSync(join(folder, file));
