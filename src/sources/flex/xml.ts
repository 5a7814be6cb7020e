import { Parser } from "htmlparser2";
import { DOWNLOAD_AGAIN, refusal } from "./refusals.ts";

/** An element's attributes. A field that the query does not select is undefined. Values stay text: a ticker can be 0700. */
export type Row = Record<string, string | undefined>;

export interface Element {
  tag: string;
  row: Row;
}

/** A statement's elements lie four deep. The parser's time grows with the square of the depth. */
const MAX_DEPTH = 20;

/** The parser drops an unfinished attribute at the end of its input, so a last tag shows that it got there whole. */
const LAST_TAG = "portfolio-snapshot.end";

/** The message quotes none of the text, which may be the holder's address. */
export const malformed = (what: string) => refusal("malformed", `The XML of the ${what} is damaged.`, DOWNLOAD_AGAIN);

interface Reading {
  /** Gives the element that a tag's attributes are written into. */
  start?(tag: string): Element;
  /** The attributes to keep, or all by default. Each name maps to our copy of it, which is a faster key than the parser's. */
  wanted?: Map<string, string>;
}

/** The outermost elements of some XML. `what` names it in an error. */
export function elementsIn(xml: string, what: string, { start, wanted }: Reading = {}): Element[] {
  const elements: Element[] = [];
  let row: Row = {};
  let depth = 0;
  let isWhole = false;
  const parser = new Parser(
    {
      onopentagname(tag) {
        if (++depth > MAX_DEPTH) throw malformed(what);
        isWhole = tag === LAST_TAG;
        if (depth > 1 || isWhole) return;
        const element = start?.(tag) ?? { tag, row: {} };
        elements.push(element);
        row = element.row;
      },
      onattribute(name, value, quote) {
        // After a lost quote the parser reads on, and would give one attribute the text of the next.
        if (!quote || name.includes('"')) throw malformed(what);
        const key = wanted ? wanted.get(name) : name;
        if (depth === 1 && key) row[key] = value.trim();
      },
      onclosetag: () => depth--,
    },
    { xmlMode: true },
  );
  parser.write(xml);
  parser.end(`<${LAST_TAG}/>`);
  if (!isWhole) throw malformed(what);
  return elements;
}

/** The text that each element of a small reply starts with, by its tag. */
export function textsIn(xml: string): Row {
  const texts = new Map<string, string>();
  let open = "";
  let depth = 0;
  const parser = new Parser(
    {
      onopentagname(tag) {
        if (++depth > MAX_DEPTH) throw malformed("reply");
        open = tag;
      },
      ontext: (text) => texts.set(open, (texts.get(open) ?? "") + text),
      onclosetag() {
        depth--;
        open = "";
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return Object.fromEntries([...texts].map(([tag, text]) => [tag, text.trim() || undefined]));
}
