import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Day } from "../model/dates.ts";
import { FOLDERS } from "./paths.ts";
import { hasFile } from "./read.ts";
import { writeAtomically } from "./write.ts";

const JOINED_BYTES = 1 << 19;

/**
 * Compresses on other threads while the caller parses. Gzip members that follow one another are one valid file,
 * which lets several cores share a large statement.
 */
export function compress(pieces: Buffer[]): Promise<Buffer[]> {
  const members: Buffer[][] = [];
  let room = 0;
  for (const piece of pieces) {
    // Small pieces are joined, since each member starts its dictionary anew. Large ones are spared the copy.
    const alone = piece.length > JOINED_BYTES / 4;
    if (alone || piece.length > room) {
      members.push([]);
      room = alone ? 0 : JOINED_BYTES;
    }
    members.at(-1)?.push(piece);
    room -= piece.length;
  }
  return Promise.all(
    members.map((parts) => {
      const input = parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
      // With room for all its output, a member needs no turn of the busy main thread before it is done.
      return promisify(gzip)(input, { level: 1, chunkSize: (input.length >> 2) + 1024 });
    }),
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
