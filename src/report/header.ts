import { h } from "preact";
import { NEW_YORK, wallTime } from "../model/dates.ts";
import { inWords, longDate } from "../model/labels.ts";
import type { Head } from "../query/select.ts";
import { classes, note, sentence } from "../render/html/prose.ts";
import { countBySeverity, type Notice } from "./notices.ts";

/* The top of the page: how far to trust it, and what needs attention. */

const tag = (text: string, tone?: string) => h("span", { class: classes("tag", tone) }, text);

const banner = (heading: string, text: string, when?: string) =>
  h("p", { class: classes("banner", when), role: "alert" }, h("strong", null, heading), " ", sentence(text));

interface State {
  currency: string;
  hasGaps: boolean;
  failures: string[];
}

/** Green is only for a page with nothing against it. The deadline is written out too, for a reader without scripts. */
export function freshness(head: Head, { currency, hasGaps, failures }: State) {
  const { source, origin, stale, stale_after, complete } = head;
  const deadline = wallTime(Date.parse(stale_after), NEW_YORK);
  const when = `${longDate(deadline.slice(0, 10))}, ${deadline.slice(11)} New York time`;
  const isSound = complete && !stale && !hasGaps && failures.length === 0;
  return [
    h(
      "p",
      { class: "state" },
      isSound && tag("Complete", "good unless-overdue"),
      !complete && tag("INCOMPLETE", "critical"),
      hasGaps && tag("Some sums are partial", "warning"),
      origin === "demo" && tag("Invented demo data"),
      h(
        "span",
        null,
        sentence(`Source: ${inWords(source)}. Out of date after ${when}. Amounts are in ${currency} unless marked.`),
      ),
    ),
    failures.map((failure) => banner("FAILURE", failure)),
    banner(
      "STALE",
      `This page went out of date on ${when}. Do not act on it as current. \`status\` says why.`,
      stale ? undefined : "if-overdue",
    ),
  ];
}

/** `isAllClear` is false when something was not checked, or the header already has a fault. */
export function attention(notices: Notice[], most: number, isAllClear: boolean, about?: string) {
  const item = ({ severity, subject, text }: Notice) =>
    h(
      "li",
      null,
      tag(severity, severity.toLowerCase()),
      h("span", null, sentence(subject ? `${subject}: ${text}` : text)),
    );
  if (notices.length === 0)
    return (
      isAllClear && h("section", { id: "attention", class: "unless-overdue" }, h("h2", null, "Nothing needs attention"))
    );
  return h(
    "section",
    { id: "attention" },
    h("h2", null, "Needs attention", about && h("small", null, sentence(about))),
    h("ul", { class: "alerts" }, notices.slice(0, most).map(item)),
    notices.length > most && note(`Left out: ${countBySeverity(notices.slice(most))}. See \`show summary --json\`.`),
  );
}
