import type { Topic } from "../../alerts/rules.ts";
import { RULES } from "../../alerts/rules.ts";
import { type Attention, attentionSchema } from "../../alerts/schema.ts";
import type { Coverage } from "../../journal/coverage.ts";
import type { Day } from "../../model/dates.ts";
import { flag, list, number } from "../../model/fields.ts";
import { isSameTicker, tickerOfSymbol } from "../../model/instrument.ts";
import { counted, inWords, symbolLabel } from "../../model/labels.ts";
import { commaSeparated, distinct, groupBy } from "../../model/lists.ts";
import { describeDays } from "../../model/unknown.ts";
import type { Head } from "../../query/select.ts";
import { snapshotSchema } from "../../query/snapshot-schema.ts";

/* What every answer starts with: how fresh and whole the data is, and what needs a look. */

export function envelope() {
  const { source, origin, as_of, stale_after, complete, reference_date } = snapshotSchema.shape;
  return {
    source,
    origin,
    as_of,
    stale: flag("True if the data is out of date now. Say so to the user."),
    stale_after,
    complete,
    reference_date,
    attention: list(attentionSchema, "What is critical, or concerns the data itself or this question, worst first."),
    attention_omitted: number("Other entries, which the summary lists."),
  };
}

/** Keeps the alerts that are critical, that are about the data itself, or that concern the question. It counts the rest. */
export function withRelevantAttention<Answer extends Head>(
  answer: Answer,
  concerns?: Topic | "all",
  askedSymbol?: string,
): Answer & { attention_omitted: number } {
  const isAskedFor = (symbol: string | null) =>
    !symbol ||
    !askedSymbol ||
    [symbol, tickerOfSymbol(symbol)].some((name) =>
      commaSeparated(askedSymbol).some((asked) => isSameTicker(name, asked)),
    );
  const attention = answer.attention.filter(({ severity, code, symbol }) => {
    const { topics } = RULES[code];
    const isOfTopic = concerns === "all" || (!!concerns && !!topics?.includes(concerns));
    return severity === "critical" || (symbol === null && !topics) || (isOfTopic && isAskedFor(symbol));
  });
  return { ...answer, attention, attention_omitted: answer.attention.length - attention.length };
}

type Freshness = Pick<Head, "as_of" | "source" | "origin" | "stale" | "complete">;

/** Says why an answer of the ledger is not whole, and which days its figures are of. Undefined for any other answer. */
export function coverageLine(answer: Partial<Coverage>): string | undefined {
  const { covered, period, gaps = [], unexplained = [], unchecked = [] } = answer;
  if (covered !== false || !period) return undefined;
  const lacking = distinct(gaps.map(describeDays));
  const ids = distinct(gaps.map(({ account_id }) => account_id));
  const whose = ids.length > 2 ? counted(ids.length, "account") : ids.join(" and ");
  const causes = [
    lacking.length > 0 &&
      `the ledger of ${whose} lacks ${lacking.length > 2 ? `${lacking.length} runs of days` : lacking.join(" and ")}`,
    unexplained.length > 0 && "IBKR's balances differ from the ledger's rows",
  ].filter(Boolean);
  const other =
    unchecked.length > 0
      ? "cash cannot be checked against IBKR's balances"
      : "an account's statements have no activity";
  const cause = causes.join(", and ") || other;
  return `NOT COVERED: ${cause}. The figures are of what is stored for ${describeDays(period)}.`;
}

export function freshnessLine(answer: Freshness & Partial<Coverage>): string {
  const { as_of, source, origin, stale, complete } = answer;
  const state = [stale ? "STALE" : "fresh", complete ? "complete" : "INCOMPLETE"];
  const line = `As of ${as_of} (${inWords(source)}${origin === "demo" ? ", demo data" : ""}): ${state.join(", ")}.`;
  return [line, coverageLine(answer)].filter(Boolean).join(" ");
}

const SEVERITY_WORDS = { critical: "Critical", warning: "Warning", info: "Note" };
const MAX_LINES = 12;

/** All the alerts about one position share a line, which stands where the worst of them does. */
export function attentionGroups(attention: Attention[], near: Day) {
  // The line on freshness already says that the data is stale.
  const entries = attention.filter(({ code }) => code !== "stale_data");
  const groups = groupBy(entries, (entry) => (entry.symbol ? `${entry.account_id}\n${entry.symbol}` : entry));
  return [...groups.values()].map((group) => {
    const { severity, account_id, alias, symbol } = group[0];
    const isImplied = ({ code }: Attention) => group.some((other) => RULES[code].impliedBy?.includes(other.code));
    return {
      severity: SEVERITY_WORDS[severity],
      subject: [alias ?? account_id, symbol && symbolLabel(symbol, near)].filter(Boolean).join(", "),
      text: distinct(group.filter((entry) => !isImplied(entry)).map(({ message }) => message)).join(" "),
    };
  });
}

export const allAttentionLines = (attention: Attention[], near: Day): string[] =>
  attentionGroups(attention, near).map(
    ({ severity, subject, text }) => `${severity}${subject && `, ${subject}`}: ${text}`,
  );

export function attentionLines(attention: Attention[], near: Day): string[] {
  const lines = allAttentionLines(attention, near);
  const rest = lines.length - MAX_LINES;
  return rest > 0 ? [...lines.slice(0, MAX_LINES), `${rest} more with --json.`] : lines;
}

export const omittedLine = (count: number): string[] =>
  count > 0 ? [`${counted(count, "notice")} on other matters: see \`show summary\`.`] : [];
