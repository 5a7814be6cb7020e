import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Day } from "../model/dates.ts";
import { FOLDERS } from "./paths.ts";
import { hasFile } from "./read.ts";
import { writeAtomically } from "./write.ts";

const MEMBER_BYTES = 1 << 22;

/**
 * Compresses on other threads while the caller parses. Gzip members that follow one another are one valid file,
 * which lets several cores share a large statement.
 */
export function compress(pieces: Buffer[]): Promise<Buffer[]> {
  const members: Buffer[][] = [[]];
  let room = MEMBER_BYTES;
  for (const piece of pieces) {
    for (let from = 0; from < piece.length; ) {
      if (room === 0) members.push([]);
      room ||= MEMBER_BYTES;
      const part = piece.subarray(from, from + room);
      members.at(-1)?.push(part);
      from += part.length;
      room -= part.length;
    }
  }
  // With room for all its output, a member needs no turn of the busy main thread before it is done.
  const options = { level: 1, chunkSize: (MEMBER_BYTES / 3) | 0 };
  return Promise.all(
    members.map((parts) => promisify(gzip)(parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts), options)),
  );
}

/** Named for its content, so the same reply is kept once and a different one never takes its place. */
export function archive(folder: string, asOf: Day, kind: "flex.xml" | "gateway.json", compressed: Buffer[]): string {
  const hash = createHash("sha256");
  for (const member of compressed) hash.update(member);
  const file = `${FOLDERS.raw}/${asOf}.${hash.digest("hex").slice(0, 12)}.${kind}.gz`;
  if (!hasFile(folder, file)) writeAtomically(folder, file, compressed);
  return file;
}
