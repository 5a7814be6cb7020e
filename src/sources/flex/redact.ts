import { isTag, TAG_START, tagAt } from "./outline.ts";

const VALUE = String.raw`\s*=\s*(?:"([^"]*)"|'([^']*)')`;
const PERSONAL = new RegExp(
  String.raw`\s(name|masterName|accountRep\w*|street\w*|city\w*|state\w*|country\w*|postalCode\w*|\w*Email|dateOfBirth)${VALUE}`,
  "g",
);
const ALIAS = new RegExp(String.raw`\sacctAlias${VALUE}`, "g");
/** The other side of a transfer, which is usually the holder too. */
const COUNTERPART = /\saccountName\s*=\s*(?:"[^"]+"|'[^']+')/g;
/** A withdrawal's description names whoever asked for it, even where the Name field is not ticked. */
const INITIATOR = /(?<=INITIATED BY )[^"<>=]*(?=["'])/gi;
/** Rows that describe instruments only. They are nearly all of a large statement, and are passed on untouched. */
const BULK = ["Trade", "OpenPosition", "Order", "Lot", "SecurityInfo", "ConversionRate"];
const LONGEST_RUN = 1 << 22;
const REMOVED = "[removed]";

/** Latin-1 maps bytes to characters one to one, so the rest stays as received whatever its encoding. */
const asText = (bytes: Buffer): string => bytes.toString("latin1");

/** Banks write names in capitals, and a search that ignores case does not see through the bytes of an accent. */
const inCapitals = (text: string): string => asText(Buffer.from(Buffer.from(text, "latin1").toString().toUpperCase()));

/** Splits between tags into runs that are all bulk rows or have none, and finds the holders' details on the way. */
function survey(bytes: Buffer) {
  const runs = [{ start: 0, bulk: false }];
  const holders = new Set<string>();
  for (let at = bytes.indexOf(TAG_START); at !== -1; at = bytes.indexOf(TAG_START, at + 1)) {
    const bulk = BULK.some((name) => isTag(bytes, at, name));
    const last = runs[runs.length - 1];
    if (bulk !== last?.bulk || at - last.start > LONGEST_RUN) runs.push({ start: at, bulk });
    // Without Account Information, the first row of a run is where an alias shows.
    if (bulk ? runs.at(-1)?.start === at && holders.size === 0 : isTag(bytes, at, "AccountInformation"))
      holders.add(asText(tagAt(bytes, at)));
  }
  return { runs, holders: [...holders] };
}

function detailsOf(holder: string) {
  const fields = [...holder.matchAll(PERSONAL)].map(([, field = "", double, single]) => ({
    field,
    value: double ?? single ?? "",
  }));
  const alias = [...holder.matchAll(ALIAS)]
    .map(([, double, single]) => double ?? single)
    .join()
    .toLowerCase();
  const name = fields.find(({ field }) => field === "name")?.value.toLowerCase() ?? "";
  return {
    // A single word could just as well be a ticker or an account id.
    phrases: fields
      .filter(({ field, value }) => /^name$|^street|Email$/.test(field) && /\S[ @]\S/.test(value))
      .flatMap(({ value }) => [value, inCapitals(value)]),
    // With no name to compare it to, any alias of several words might be one.
    aliasIsPersonal: name
      ? name.split(/\s+/).some((word) => word.length > 2 && alias.includes(word))
      : alias.includes(" "),
  };
}

/** The statement less the holder's details wherever they stand, in pieces so that a large one is not copied. */
export function withoutHolderDetails(bytes: Buffer): Buffer[] {
  const { runs, holders } = survey(bytes);
  const details = holders.map(detailsOf);
  const phrases = [...new Set(details.flatMap(({ phrases }) => phrases))].map((phrase) =>
    phrase.slice(0, 200).replace(/\W/g, "\\$&"),
  );
  const mentions = phrases.length > 0 ? new RegExp(`(?<!\\w)(?:${phrases.join("|")})(?![\\w=])`, "gi") : undefined;
  // The alias is repeated on every row of every section.
  const dropAliases = details.some(({ aliasIsPersonal }) => aliasIsPersonal);
  return runs.map(({ start, bulk }, index) => {
    const run = bytes.subarray(start, runs[index + 1]?.start);
    if (bulk && !dropAliases) return run;
    let text = dropAliases ? asText(run).replace(ALIAS, "") : asText(run);
    if (!bulk)
      text = text
        .replace(/<AccountInformation\b[^<]*/g, (tag) => tag.replace(PERSONAL, ""))
        .replace(COUNTERPART, "")
        .replace(INITIATOR, REMOVED);
    return Buffer.from(mentions && !bulk ? text.replace(mentions, REMOVED) : text, "latin1");
  });
}
