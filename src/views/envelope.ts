import type { Day } from "../model/dates.ts";
import { flag, list, number } from "../model/fields.ts";
import { symbolMatcher } from "../model/instrument.ts";
import { counted, inWords, symbolLabel } from "../model/labels.ts";
import { distinct, groupBy } from "../model/lists.ts";
import { parseOptionSymbol, tickerOfRoot } from "../model/option-symbol.ts";
import type { AttentionCode } from "../portfolio/codes.ts";
import { type Attention, attentionSchema } from "../portfolio/schema/attention.ts";
import { snapshotSchema } from "../portfolio/schema/snapshot.ts";
import type { Head } from "../query/select.ts";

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

/** Any other entry without a symbol is about the data itself, and so is in every answer. */
const ABOUT_POSITIONS = new Set<AttentionCode>([
  "puts_exceed_cash",
  "puts_need_margin",
  "margin_loan",
  "options_unchecked",
]);

export function withRelevantAttention<Answer extends Head>(
  answer: Answer,
  concerns: readonly AttentionCode[] | "all" = [],
  askedSymbol?: string,
): Answer & { attention_omitted: number } {
  const hasSymbol = symbolMatcher(askedSymbol);
  const isAskedFor = (symbol: string) =>
    [symbol, tickerOfRoot(parseOptionSymbol(symbol)?.root ?? symbol)].some((name) =>
      hasSymbol({ symbol: name, option: null }),
    );
  const attention = answer.attention.filter(
    ({ severity, code, symbol }) =>
      severity === "critical" ||
      (symbol === null && !ABOUT_POSITIONS.has(code)) ||
      ((concerns === "all" || concerns.includes(code)) && (!symbol || !askedSymbol || isAskedFor(symbol))),
  );
  return { ...answer, attention, attention_omitted: answer.attention.length - attention.length };
}

type Freshness = Pick<Head, "as_of" | "source" | "origin" | "stale" | "complete">;

export function freshnessLine({ as_of, source, origin, stale, complete }: Freshness): string {
  const state = [stale ? "STALE" : "fresh", complete ? "complete" : "INCOMPLETE"];
  return `As of ${as_of} (${inWords(source)}${origin === "demo" ? ", demo data" : ""}): ${state.join(", ")}.`;
}

const SEVERITIES = { critical: "Critical", warning: "Warning", info: "Note" };
const MOST_LINES = 12;

/** All that is said of one position shares a line, which stands where its worst entry does. */
export function allAttentionLines(attention: Attention[], near: Day): string[] {
  // The line on freshness says that already.
  const entries = attention.filter(({ code }) => code !== "stale_data");
  const groups = groupBy(entries, (entry) => (entry.symbol ? `${entry.account_id}\n${entry.symbol}` : entry));
  return [...groups.values()].map((group) => {
    const { severity, account_id, alias, symbol } = group[0];
    const place = [alias ?? account_id, symbol && symbolLabel(symbol, near)];
    const subject = [SEVERITIES[severity], ...place].filter(Boolean).join(", ");
    const sentences = distinct(group.flatMap(({ message }) => message.split(/(?<=\.) /)));
    return `${subject}: ${sentences.join(" ")}`;
  });
}

export function attentionLines(attention: Attention[], near: Day): string[] {
  const lines = allAttentionLines(attention, near);
  const rest = lines.length - MOST_LINES;
  return rest > 0 ? [...lines.slice(0, MOST_LINES), `${rest} more with --json.`] : lines;
}

export const omittedLine = (count: number): string[] =>
  count > 0 ? [`${counted(count, "notice")} on other matters: see \`show summary\`.`] : [];
