import { inWords } from "../model/labels.ts";
import type { Data } from "../query/data.ts";
import { type Block, type Lines, lines, type Table } from "../render/blocks.ts";
import { lengthOf, markdown } from "../render/markdown.ts";
import { changes } from "../views/changes.ts";
import { coveredCalls } from "../views/covered-calls.ts";
import { allAttentionLines } from "../views/envelope.ts";
import { summary } from "../views/summary.ts";
import { ask, type View } from "../views/view.ts";

const MOST_BYTES = 4000;

/** A block, and how much of it there is room for. */
interface Part {
  block: Table | Lines;
  /** Where latest.json has all of it. */
  field: string;
  count: number;
  shown: number;
}

function part(block: Block | undefined, field: string, most: number, count?: number): Part[] {
  if (!block || block.kind === "series") return [];
  return [{ block, field, count: count ?? lengthOf(block), shown: Math.min(lengthOf(block), most) }];
}

function blocksOf(view: View, data: Data): Record<string, Block> {
  const { answer, question } = ask(view, data);
  return Object.fromEntries(view.blocks(answer, question).map((block) => [block.name, block]));
}

function sectionsOf(data: Data): Record<string, Part[]> {
  const { snapshot } = data.latest();
  const attention = lines("attention", allAttentionLines(snapshot.attention, snapshot.as_of));
  const overview = blocksOf(summary, data);
  const calls = blocksOf(coveredCalls, data);
  const changed = blocksOf(changes, data);
  return {
    Attention: part(attention, "attention", 8),
    Totals: [...part(overview.totals, "totals", 1), ...part(overview.by_tax_type, "totals", 5)],
    Accounts: part(overview.accounts, "accounts", 10),
    "Covered-call candidates": [
      ...part(calls.totals, "totals", 2),
      ...part(calls.candidates, "covered_call_candidates", 15),
    ],
    Changes: [
      ...part(changed.totals, "changes", 2),
      ...part(changed.position_changes, "changes", 8),
      ...part(changed.accounts_apart, "changes", 4),
    ],
    "Largest holdings": part(overview.largest_holdings, "holdings", 10, snapshot.holdings.length),
  };
}

const partText = ({ block, field, count, shown }: Part): string =>
  [markdown(block, shown), shown < count && `${count - shown} more in latest.json, under \`${field}\`.`]
    .filter(Boolean)
    .join("\n\n");

const sectionText = ([title, parts]: [string, Part[]]): string =>
  `## ${title}\n${parts.map(partText).filter(Boolean).join("\n\n") || "None."}`;

/** Lists are shortened, the longest first, until the whole fits. Each says what it left out. */
export function renderBrief(data: Data): string {
  const { as_of, source, origin, stale, stale_after, complete, cannot_know } = ask(summary, data).answer;
  const top = [
    `# Portfolio as of ${as_of}${origin === "demo" ? " (invented demo data)" : ""}`,
    `Source: ${inWords(source)} (\`${source}\`). ${stale ? "**STALE** since" : "Stale after"} ${stale_after}: compare that with now before acting. ${complete ? "Complete." : "**INCOMPLETE**: see Attention."}`,
  ].join("\n");
  const bottom = `## Not known here\n${cannot_know.map((item) => item.replace(/[:,.].*/, "")).join("; ")}.\n\nAll positions and fields: latest.json, described in snapshot.schema.json.\n`;
  const sections = Object.entries(sectionsOf(data));
  // Attention gets twice the room of any other list.
  const room = (part: Part) => partText(part).length / (part.field === "attention" ? 2 : 1);
  for (;;) {
    const text = [top, ...sections.map(sectionText), bottom].join("\n\n");
    if (Buffer.byteLength(text) <= MOST_BYTES) return text;
    const parts = sections.flatMap(([, parts]) => parts).filter(({ shown }) => shown > 0);
    const longest = parts.sort((a, b) => room(b) - room(a))[0];
    if (!longest) return text;
    longest.shown--;
  }
}
