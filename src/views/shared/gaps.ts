import { type Coverage, describeGap } from "../../journal/coverage.ts";
import { describeDifference } from "../../journal/reconciliation.ts";
import { counted } from "../../model/labels.ts";
import { groupBy } from "../../model/lists.ts";
import { sectionLabels } from "../../model/unknown.ts";
import { type Lines, lines } from "../../render/blocks.ts";

const MAX_NAMED = 10;

/** The first few, and a count of the rest. */
export const some = (sentences: string[], noun: string): string[] =>
  sentences.length > MAX_NAMED
    ? [...sentences.slice(0, MAX_NAMED), `And ${counted(sentences.length - MAX_NAMED, `more ${noun}`)}.`]
    : sentences;

/** What an answer of the ledger could not see, or could not make agree with IBKR's balances. */
export function gapsBlock({
  gaps,
  unexplained,
  unchecked,
  missing_sections,
  late_starts,
}: Omit<Coverage, "period" | "covered">): Lines {
  const withGap = new Set(gaps.filter((gap) => gap.before_start).map((gap) => gap.account_id));
  const starts = late_starts
    .filter(({ account_id }) => !withGap.has(account_id))
    .map(({ account_id, from }) => `The ledger of ${account_id} starts on ${from}.`);
  const unticked = [...groupBy(missing_sections, ({ account_ids }) => account_ids.join(", "))].map(([ids, missing]) => {
    const { length } = missing[0].account_ids;
    const boxes = sectionLabels(missing.map(({ section }) => section));
    const why = missing.some(({ unreadable }) => unreadable) ? "Not ticked, or not readable," : "Not ticked";
    return `${why} in the Flex query of ${length > 3 ? counted(length, "account") : ids}, and so unknown: ${boxes}.`;
  });
  return lines("gaps", [
    ...some(gaps.map(describeGap), "gap"),
    ...some([...unexplained, ...unchecked].map(describeDifference), "difference"),
    ...some(starts, "late start"),
    ...unticked,
  ]);
}
