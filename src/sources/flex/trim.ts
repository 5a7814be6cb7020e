import type { Fields } from "./fields.ts";

/*
 * A trade has some 85 attributes, and the parser's time goes by attributes. The rows of a file that have one tag nearly
 * all have the same ones in the same order. So one `replace`, built from a first row, cuts those that we do not read
 * and those whose value is the first row's. A row of any other shape does not match, and is parsed whole.
 */

/** Ends the tag of a trimmed row, which is the first row but for the attributes that it still has. */
export const TRIMMED = ".trimmed";

export interface Trimmer {
  first: string;
  trim: (xml: string) => string;
}

const ANY = '[^"<]*';
const ATTRIBUTE = / (\w+)="([^"<]*)"/g;
/** Longer ones would make the pattern too large to compile. */
const LONGEST_ROW = 20_000;
/** A replacement can refer to no more groups. */
const MOST_GROUPS = 99;

/** Null when `xml` has no row in IBKR's plain layout. */
export function trimmerOf(xml: string, tag: string, used: Fields): Trimmer | null {
  const first = new RegExp(`<${tag} [^<]*`).exec(xml)?.[0].trimEnd() ?? "";
  if (first.length > LONGEST_ROW || !new RegExp(`^<${tag}(?: \\w+="${ANY}")+ ?/>$`).test(first)) return null;
  const attributes = Array.from(first.matchAll(ATTRIBUTE), ([, name = "", value = ""]) => ({ name, value }));
  const kept = attributes.filter(({ name }) => Object.hasOwn(used, name));
  if (kept.length > MOST_GROUPS || new Set(kept.map(({ name }) => name)).size < kept.length) return null;
  const parts = attributes.map(({ name, value }) => {
    if (!Object.hasOwn(used, name)) return ` ${name}="${ANY}"`;
    const same = `${value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}"`;
    // The two ways exclude each other, so a row that fails is not tried again in every combination.
    return `(?: ${name}="${same}|( ${name}="(?!${same})${ANY}"))`;
  });
  const pattern = new RegExp(`<${tag}${parts.join("")} ?/>`, "g");
  const replacement = `<${tag}${TRIMMED}${kept.map((_, index) => `$${index + 1}`).join("")}/>`;
  return { first, trim: (rows) => rows.replace(pattern, replacement) };
}
