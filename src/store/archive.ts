import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { type RawFile, rawFiles, rawName } from "./raw.ts";
import { readBytes } from "./read.ts";
import { writeWhole } from "./write.ts";

/** Runs on another thread while the caller parses. With room for all its output, it needs no turn of the main one. */
export const compress = (bytes: Buffer): Promise<Buffer> =>
  promisify(gzip)(bytes, { level: 1, chunkSize: (bytes.length >> 2) + 1024 });

/**
 * Named for its content, so the same reply is kept once and a different one never takes its place.
 * A copy that has been damaged is mended.
 */
export function archive(folder: string, reply: Omit<RawFile, "file" | "hash">, compressed: Buffer): string {
  const hash = createHash("sha256").update(compressed).digest("hex").slice(0, 12);
  const fetched = reply.login
    ? undefined
    : rawFiles(folder).find((raw) => raw.hash === hash && raw.as_of === reply.as_of);
  const file = fetched?.file ?? rawName({ ...reply, hash });
  if (!readBytes(folder, file)?.equals(compressed)) writeWhole(folder, file, compressed);
  return file;
}
