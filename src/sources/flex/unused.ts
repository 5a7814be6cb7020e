import type { Fields, Section } from "./fields.ts";

/*
 * A trade has some 85 attributes, of which we read a third, and the parser's time goes by attributes.
 * The rows of a section nearly all have the same ones in the same order, so one `replace`, built from the names in
 * a first row, cuts the unused ones from all. A row of any other shape does not match, and is parsed whole.
 */

const VALUE = '="[^"<]*"';
/** Below this, building the pattern costs more than it saves. */
const WORTH_CUTTING = 1 << 13;
const MOST_ATTRIBUTES = 150;

function cut(xml: string, tag: string, fields: Fields): string {
  const first = new RegExp(`<${tag}((?: \\w+${VALUE}){1,${MOST_ATTRIBUTES}}) ?/>`).exec(xml)?.[1];
  if (!first) return xml;
  const names = first.replace(new RegExp(VALUE, "g"), "").split(" ").slice(1);
  const pattern = names
    .map((name) => (Object.hasOwn(fields, name) ? `( ${name}${VALUE})` : ` ${name}${VALUE}`))
    .join("")
    .replaceAll(")(", "");
  const kept = pattern.split("(").slice(1);
  const replacement = kept.map((_, index) => `$${index + 1}`).join("");
  return xml.replace(new RegExp(`<${tag}${pattern} ?/>`, "g"), `<${tag}${replacement}/>`);
}

export function withoutUnused(xml: string, { row, fields, siblings }: Section): string {
  if (xml.length < WORTH_CUTTING) return xml;
  return Object.entries({ [row]: fields, ...siblings }).reduce((rest, [tag, used]) => cut(rest, tag, used), xml);
}
