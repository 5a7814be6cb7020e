/*
 * Stored JSON is indented, except that each row of a list stands on one line. That suits grep and an agent's
 * line-by-line reading, and is half the size of full indentation.
 */

const ROWS_PER_PIECE = 2000;

/** History and latest.json usually share their lists, which are most of the work. */
const writtenLists = new WeakMap<unknown[], Buffer[]>();

const isBranch = (value: unknown): value is object => typeof value === "object" && value !== null;
const holdsPositions = (row: unknown): boolean => isBranch(row) && "positions" in row;

function rowLines(rows: unknown[], indent: string): Buffer[] {
  const written = writtenLists.get(rows);
  if (written) return written;
  const pieces: Buffer[] = [];
  // Quotes inside a string are escaped, so this can only match between two rows.
  const opening = `{"${Object.keys(rows[0] ?? {})[0]}":`;
  for (let from = 0; from < rows.length; from += ROWS_PER_PIECE) {
    const text = JSON.stringify(rows.slice(from, from + ROWS_PER_PIECE)).slice(1, -1);
    pieces.push(
      Buffer.from(`${from > 0 ? "," : ""}\n${indent}`),
      Buffer.from(text.replaceAll(`},${opening}`, `},\n${indent}${opening}`)),
    );
  }
  writtenLists.set(rows, pieces);
  return pieces;
}

/** In pieces, since the whole may be longer than a string can be. */
export function jsonPieces(root: unknown): Buffer[] {
  const pieces: Buffer[] = [];
  let pending = "";
  const flush = () => {
    pieces.push(Buffer.from(pending));
    pending = "";
  };
  function write(value: unknown, indent: string): void {
    const inner = `${indent}  `;
    if (!isBranch(value) || (Array.isArray(value) ? !isBranch(value[0]) : Object.keys(value).length === 0)) {
      pending += JSON.stringify(value);
    } else if (Array.isArray(value) && !holdsPositions(value[0])) {
      pending += "[";
      flush();
      pieces.push(...rowLines(value, inner));
      pending += `\n${indent}]`;
    } else {
      const isList = Array.isArray(value);
      const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
      pending += isList ? "[" : "{";
      for (const [index, [key, entry]] of entries.entries()) {
        pending += `${index > 0 ? "," : ""}\n${inner}${isList ? "" : `${JSON.stringify(key)}: `}`;
        write(entry, inner);
      }
      pending += `\n${indent}${isList ? "]" : "}"}`;
    }
  }
  write(root, "");
  pending += "\n";
  flush();
  return pieces;
}
