import { once } from "node:events";
import { getHeapStatistics } from "node:v8";
import { type Ledger, ROW_LISTS } from "../ledger/ledger.ts";
import { TAG_START } from "../sources/flex/outline.ts";

/* Running out of memory ends the process and cannot be caught, so what may not fit has to be told beforehand. */

/** From reading to publishing a trade needs 2 to 4 KB. The rest is a margin, since a wrong guess would end the run. */
const BYTES_PER_ROW = 8000;

export const MORE_MEMORY =
  "Use `rebuild` with more memory, as in NODE_OPTIONS=--max-old-space-size=4096, and set that for the scheduler too. Or move it out of raw/ and import it in shorter periods.";

/** Whether a statement surely fits in memory beside a ledger. Every XML element counts as a row. */
export function fitsInMemory(statement: Buffer, ledger: Ledger): boolean {
  let rows = ROW_LISTS.reduce((count, list) => count + ledger[list].length, 0);
  const stored = rows;
  for (let at = statement.indexOf(TAG_START); at !== -1; at = statement.indexOf(TAG_START, at + 1)) rows++;
  // A daily statement is small beside a large ledger, and must come in whatever room is left.
  return rows - stored < stored / 4 || rows * BYTES_PER_ROW < getHeapStatistics().heap_size_limit;
}

/**
 * Frees bytes that nothing will read again, since the garbage collector may not get to them before a job's peak. They are
 * sent to a port that closes without reading them. A small buffer shares its memory with others, and is left alone.
 */
export async function release({ buffer, length }: Buffer): Promise<void> {
  if (!(buffer instanceof ArrayBuffer) || length !== buffer.byteLength) return;
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(null, [buffer]);
  port2.close();
  await once(port2, "close");
}
