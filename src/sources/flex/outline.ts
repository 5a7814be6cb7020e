import { SECTIONS, type Section } from "./fields.ts";
import { cutOff } from "./refusals.ts";

/*
 * Cuts a statement at its section tags, so that the XML parser never sees a year of trades.
 * This is safe on bytes because "<" cannot occur inside an attribute value.
 */

export interface Cut {
  bytes: Buffer;
  /** How many row tags it has, to check the parser against. */
  rows: number;
}

export interface Statement {
  startTag: Buffer;
  /** A section that is not ticked has no entry. */
  sections: Map<Section, Cut[]>;
}

export const TAG_START = 0x3c;
const NAME_ENDS = new Set(Buffer.from(" \t\r\n/>"));

/** For a closing tag, begin the name with "/". */
export function isTag(bytes: Buffer, at: number, name: string): boolean {
  for (let index = 0; index < name.length; index++) if (bytes[at + 1 + index] !== name.charCodeAt(index)) return false;
  return NAME_ENDS.has(bytes[at + 1 + name.length] ?? 0);
}

/** The tag that starts at `at`, with any text up to the next one. */
export function tagAt(bytes: Buffer, at: number): Buffer {
  const next = bytes.indexOf(TAG_START, at + 1);
  return bytes.subarray(at, next === -1 ? undefined : next);
}

const closesItself = (tag: Buffer): boolean => tag.toString("latin1").trimEnd().endsWith("/>");

/** Takes a document without comments. An element that is still open when another of its rank starts was cut off. */
export function outline(bytes: Buffer): Statement[] {
  const statements: Statement[] = [];
  let statement: Statement | undefined;
  let open: { section: Section; closer: string; start: number; rows: number } | undefined;
  for (let at = 0; at !== -1; at = bytes.indexOf(TAG_START, at + 1)) {
    const starts = isTag(bytes, at, "FlexStatement");
    if (starts || isTag(bytes, at, "/FlexStatement")) {
      if (open || starts === (statement !== undefined)) throw cutOff();
      statement = starts ? { startTag: tagAt(bytes, at), sections: new Map() } : undefined;
      if (statement) statements.push(statement);
      if (statement && closesItself(statement.startTag)) statement = undefined;
      continue;
    }
    const section = open || !statement ? undefined : SECTIONS.find(({ element }) => isTag(bytes, at, element));
    if (section) open = { section, closer: `/${section.element}`, start: at, rows: 0 };
    if (!open) {
      // A position that no section holds would otherwise be left out without a word.
      if (isTag(bytes, at, "OpenPosition")) throw cutOff();
      continue;
    }
    if (isTag(bytes, at, open.section.row)) open.rows++;
    if (section ? closesItself(tagAt(bytes, at)) : isTag(bytes, at, open.closer)) {
      const cut = { bytes: bytes.subarray(open.start, at + tagAt(bytes, at).length), rows: open.rows };
      const cuts = statement?.sections.get(open.section);
      if (cuts) cuts.push(cut);
      else statement?.sections.set(open.section, [cut]);
      open = undefined;
    }
  }
  if (statement) throw cutOff();
  return statements;
}
