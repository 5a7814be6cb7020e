import { h } from "preact";
import { NEW_YORK, wallTime } from "../model/dates.ts";
import { accountName, counted, inWords, longDate } from "../model/labels.ts";
import type { Data } from "../query/data.ts";
import type { Head } from "../query/select.ts";
import type { Table } from "../render/blocks.ts";
import { figures, htmlBlock, note, sentence, shown } from "../render/html/blocks.ts";
import { htmlDocument } from "../render/html/document.ts";
import { allAttentionLines } from "../views/envelope.ts";
import { contentOf, type PageQuestion, type Section } from "./sections.ts";

const MOST_BYTES = 500_000;
const MOST_NAMED = 6;

/** Rows or lines, by a block's name. */
const ROOM: Record<string, number> = { positions: 200, by_month: 60, events: 25, attention: 15 };
const USUAL_ROOM = 40;

const RETURNS_METHOD = [
  "Returns are time-weighted and leave out deposits, withdrawals and transfers, which count from the start of their day. Money put in is the opening value plus those flows. The fall from the peak is that of the return, so a withdrawal is none.",
  "Foreign amounts convert at their own day's rate. Realized gains are IBKR's own. What is said of tax is data, not advice.",
];
const METHOD =
  "Values and costs are IBKR's. Unknown never means zero. Working orders and live quotes are not in this data. A narrow screen leaves out minor columns.";

const anchorOf = (title: string): string => title.toLowerCase().replaceAll(" ", "-");
const tag = (text: string, tone = "") => h("span", { class: `tag ${tone}` }, text);

/** The page cannot know when it is read, so it gives the deadline and never says "fresh". */
function freshness({ source, origin, stale, stale_after, complete }: Head, currency: string) {
  const deadline = wallTime(Date.parse(stale_after), NEW_YORK);
  const when = `${longDate(deadline.slice(0, 10))}, ${deadline.slice(11)} New York time`;
  return h(
    "p",
    { class: "state" },
    stale && tag("STALE", "critical"),
    complete ? tag("Complete", "good") : tag("INCOMPLETE", "critical"),
    origin === "demo" && tag("Invented demo data"),
    h(
      "span",
      null,
      `Source: ${inWords(source)}. ${stale ? "Out of date since" : "Out of date after"} ${when}. Amounts are in ${shown(currency)} unless marked.`,
    ),
  );
}

function attention(lines: string[], most: number) {
  const item = (line: string) => {
    const [, severity = "", text = ""] = /^(\w+)[,:] (.*)/s.exec(line) ?? [];
    return h("li", null, tag(severity, severity.toLowerCase()), h("span", null, sentence(text)));
  };
  return h(
    "section",
    { id: "attention" },
    h("h2", null, lines.length > 0 ? "Needs attention" : "Nothing needs attention"),
    lines.length > 0 && h("ul", { class: "alerts" }, lines.slice(0, most).map(item)),
    lines.length > most &&
      note(`${counted(lines.length - most, "lesser notice")} left out: see \`show summary --json\`.`),
  );
}

/** The header names the household's currency, so a table marks only the others. */
function withoutUsual(table: Table, currency: string): Table {
  const at = table.columns.findIndex(({ heading }) => heading === "Currency");
  return {
    ...table,
    row: (index) => table.row(index).map((cell, column) => (column === at && cell === currency ? undefined : cell)),
  };
}

/** A sentence that several views have, such as one on a gap, is said once. */
function drawn(sections: Section[], currency: string, roomFor: (name: string) => number) {
  const said = new Set<string>();
  const isNews = (line: string) => !said.has(line) && said.add(line);
  return sections.map(({ title, about, figures: large, parts }) =>
    h(
      "section",
      { id: anchorOf(title) },
      h("h2", null, title, about && h("small", null, shown(about))),
      large && figures(large),
      parts.map(({ block, view }) =>
        htmlBlock(
          block.kind === "lines"
            ? { ...block, lines: block.lines.filter(isNews) }
            : block.kind === "table"
              ? withoutUsual(block, currency)
              : block,
          roomFor(block.name),
          `\`show ${view}\``,
        ),
      ),
    ),
  );
}

/** Every list gets less room until the whole fits, and says what it left out. */
export function renderPage(data: Data, question: PageQuestion = {}): string {
  const { head, accounts, hasLedger, currency, ...content } = contentOf(data, question);
  const sections = content.sections.filter(({ parts }) => parts.length > 0);
  const alerts = allAttentionLines(head.attention, head.as_of);
  const whose =
    accounts.length > MOST_NAMED ? counted(accounts.length, "account") : accounts.map(accountName).join(", ");
  const title = `Portfolio on ${longDate(head.as_of)}`;
  const header = h(
    "header",
    null,
    h("h1", null, title, h("small", null, shown(question.account === undefined ? whose : `only ${whose}`))),
    freshness(head, currency),
    h(
      "nav",
      null,
      sections.map(({ title }) => h("a", { href: `#${anchorOf(title)}` }, title)),
    ),
  );
  const method = h("footer", null, h("h2", null, "Method"), [...(hasLedger ? RETURNS_METHOD : []), METHOD].map(note));
  for (let share = 1; ; share /= 2) {
    const roomFor = (name: string) => Math.floor((ROOM[name] ?? USUAL_ROOM) * share);
    const page = htmlDocument(title, [
      header,
      h("main", null, attention(alerts, roomFor("attention")), drawn(sections, currency, roomFor)),
      method,
    ]);
    if (Buffer.byteLength(page) < MOST_BYTES || roomFor("positions") === 0) return page;
  }
}
