import { findTag, tagAt } from "./document.ts";

const PERSONAL =
  /\s(name|masterName|accountRep\w*|street\w*|city\w*|state\w*|country\w*|postalCode\w*|\w*Email|dateOfBirth)\s*=\s*("[^"]*"|'[^']*')/g;
const ALIAS = /\sacctAlias\s*=\s*("[^"]*"|'[^']*')/g;
const CHUNK_BYTES = 1 << 22;

function aliasNamesHolder(tag: string): boolean {
  const alias = tag.match(ALIAS)?.[0].replace("acctAlias", "").toLowerCase() ?? "";
  const name = /\sname\s*=\s*("[^"]*"|'[^']*')/.exec(tag)?.[1]?.slice(1, -1) ?? "";
  return name
    .toLowerCase()
    .split(/\s+/)
    .some((word) => word.length > 2 && alias.includes(word));
}

/** Latin-1 maps bytes to characters one to one, so the rest stays as received whatever its encoding. */
const remove = (bytes: Buffer, pattern: RegExp): Buffer =>
  Buffer.from(bytes.toString("latin1").replace(pattern, ""), "latin1");

function withoutAliases(piece: Buffer): Buffer[] {
  const chunks: Buffer[] = [];
  for (let from = 0; from < piece.length; ) {
    const next = piece.indexOf("<", from + CHUNK_BYTES);
    const to = next === -1 ? piece.length : next;
    chunks.push(remove(piece.subarray(from, to), ALIAS));
    from = to;
  }
  return chunks;
}

/** The statement less the holder's details, in pieces so that a large one is not copied. */
export function withoutHolderDetails(bytes: Buffer): Buffer[] {
  const pieces: Buffer[] = [];
  let from = 0;
  let aliasIsPersonal = false;
  for (let at = findTag(bytes, "AccountInformation"); at !== -1; at = findTag(bytes, "AccountInformation", from)) {
    const tag = tagAt(bytes, at);
    aliasIsPersonal ||= aliasNamesHolder(tag.toString("latin1"));
    pieces.push(bytes.subarray(from, at), remove(tag, PERSONAL));
    from = at + tag.length;
  }
  pieces.push(bytes.subarray(from));
  // The alias is repeated on every row of every section.
  return aliasIsPersonal ? pieces.flatMap(withoutAliases) : pieces;
}
