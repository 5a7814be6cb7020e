import { h } from "preact";
import { accountName, counted, longDate } from "../model/labels.ts";
import type { Dataset } from "../query/dataset.ts";
import { figures, htmlBlock } from "../render/html/blocks.ts";
import { htmlDocument } from "../render/html/document.ts";
import { note, sentence, shown } from "../render/html/prose.ts";
import { attention, freshness } from "./header.ts";
import { MAX_HOLDINGS } from "./latest-sections.ts";
import { noticesOf } from "./notices.ts";
import type { PageQuestion, Part, Section } from "./parts.ts";
import { contentOf } from "./sections.ts";

const MAX_BYTES = 500_000;
const MAX_NAMED = 6;

/** Rows or lines, by a block's name. */
const ROOM: Record<string, number> = { positions: MAX_HOLDINGS, by_month: 240, events: 25, attention: 15 };
const DEFAULT_ROOM = 40;
/** About a hundred printed sheets. */
const STANDALONE_ROOM = 5000;

const UNCHECKED = {
  severity: "Warning",
  subject: "",
  text: 'Options, cover and cash were not checked, since no statement has positions. Tick "Open Positions" in the Flex query.',
};
const RETURNS_METHOD = [
  "Returns are time-weighted and leave out deposits, withdrawals and transfers, which count from the start of their day. Net deposits are the sum of those flows. Drawdown is measured on the return, so a withdrawal does not count as one.",
  "Foreign amounts convert at their own day's rate. Realized gains are IBKR's own. What is said of tax is data, not advice.",
];
const METHOD =
  "Values and costs are IBKR's. Unknown never means zero. Working orders and live quotes are not in this data. A narrow screen leaves out minor columns.";

const anchorOf = (title: string): string => title.toLowerCase().replaceAll(" ", "-");

function drawn(sections: Section[], currency: string, roomFor: (name: string) => number) {
  const said = new Set<string>();
  // A sentence that several views have, such as one on a gap, is said once.
  const unsaid = (block: Part["block"]) =>
    block.kind === "lines"
      ? { ...block, lines: block.lines.filter((line) => !said.has(line) && said.add(line)) }
      : block;
  const drawnPart = ({ block, view }: Part, standalone: Section["standalone"]) => {
    const rest = `\`show ${view}\``;
    return standalone
      ? htmlBlock(block, { most: STANDALONE_ROOM, rest, ...standalone })
      : htmlBlock(unsaid(block), { most: roomFor(block.name), rest, currency });
  };
  return sections.map(({ title, about, caveat, standalone, figures: large, parts }) =>
    h(
      "section",
      { id: anchorOf(title), class: standalone && "standalone" },
      h("h2", null, title, about && h("small", null, sentence(about))),
      caveat && h("p", { class: "note warning" }, sentence(caveat)),
      large && figures(large),
      parts.map((part) => drawnPart(part, standalone)),
    ),
  );
}

/** Every list gets less room until the whole fits, and says what it left out. */
export function renderPage(data: Dataset, question: PageQuestion = {}): string {
  const { head, afterPeriod, sectionsBeforeWarnings, accounts, currency, hasLedger, hasPositions, sections } =
    contentOf(data, question);
  const { failures, notices } = noticesOf(head);
  const whose =
    accounts.length > MAX_NAMED ? counted(accounts.length, "account") : accounts.map(accountName).join(", ");
  const title = `Portfolio on ${longDate(head.as_of)}`;
  const header = h(
    "header",
    null,
    h("h1", null, title, h("small", null, shown(question.account === undefined ? whose : `only ${whose}`))),
    freshness(head, { currency, failures, hasGaps: sections.some(({ caveat, isPartial }) => caveat || isPartial) }),
    h(
      "nav",
      null,
      sections.map(({ title }) => h("a", { href: `#${anchorOf(title)}` }, title)),
    ),
  );
  const method = h("footer", null, h("h2", null, "Method"), [...(hasLedger ? RETURNS_METHOD : []), METHOD].map(note));
  const alerts = hasPositions ? notices : [UNCHECKED, ...notices];
  const maxBytes = sections.some(({ standalone }) => standalone) ? Infinity : MAX_BYTES;
  for (let share = 1; ; share /= 2) {
    const roomFor = (name: string) => Math.floor((ROOM[name] ?? DEFAULT_ROOM) * share);
    const needs = attention(alerts, roomFor("attention"), !head.stale && failures.length === 0, afterPeriod);
    const parts = drawn(sections, currency, roomFor);
    const main = h("main", null, parts.slice(0, sectionsBeforeWarnings), needs, parts.slice(sectionsBeforeWarnings));
    const page = htmlDocument(title, head.stale_after, [header, main, method]);
    if (Buffer.byteLength(page) < maxBytes || roomFor("positions") === 0) return page;
  }
}
