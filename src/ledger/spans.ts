import { SECTIONS, type Section } from "../model/activity.ts";
import { addDays, type Day, weekdayAfter, weekdayOnOrBefore } from "../model/dates.ts";
import { compareText, groupBy, shared } from "../model/lists.ts";
import type { Books } from "./books.ts";
import { yearsOf } from "./ledger.ts";
import { overlap, type Period } from "./periods.ts";

/** Oldest first. Periods with only a weekend between them are one. */
export function joined(periods: Period[]): Period[] {
  const spans: Period[] = [];
  for (const { from, to } of periods.toSorted((a, b) => compareText(a.from, b.from))) {
    const last = spans.at(-1);
    if (!last || (from > last.to && from > weekdayAfter(last.to))) spans.push({ from, to });
    else if (to > last.to) last.to = to;
  }
  return spans;
}

/** The runs of weekdays in a period that no span has. */
export function holes(spans: Period[], period: Period): Period[] {
  if (spans.some(({ from, to }) => from <= period.from && period.to <= to)) return [];
  const found: Period[] = [];
  let before = addDays(period.from, -1);
  const addUpTo = (day: Day) => {
    const hole = { from: weekdayAfter(before), to: weekdayOnOrBefore(day) };
    if (hole.from <= hole.to) found.push(hole);
  };
  for (const span of spans) {
    if (!overlap(span, period)) continue;
    if (span.from > period.from) addUpTo(addDays(span.from, -1));
    before = span.to;
  }
  if (before < period.to) addUpTo(period.to);
  return found;
}

/** Gives the days that an account's statements spanned with a section ticked. Any day with a value covers `values`. */
export const spanFinder = shared((books: Books): ((accountId: string, section: Section) => Period[]) => {
  const statements = groupBy(books.statements, (statement) => statement.account_id);
  const values = groupBy(books.values, (value) => value.account_id);
  const known = new Map(SECTIONS.map((section) => [section, new Map<string, Period[]>()]));
  function work(id: string, section: Section): Period[] {
    const ticked = statements.get(id)?.filter(({ sections }) => sections.includes(section)) ?? [];
    const spanned = ticked.flatMap((statement): Period | Period[] => {
      const lost = books.lost_years.get(statement.raw_file);
      if (!lost) return statement;
      return yearsOf(statement)
        .filter((year) => !lost.includes(year))
        .flatMap((year) => overlap(statement, { from: `${year}-01-01`, to: `${year}-12-31` }) ?? []);
    });
    const days = section === "values" ? values.get(id)?.map(({ date }) => ({ from: date, to: date })) : [];
    return joined(spanned.concat(days ?? []));
  }
  return (id, section) => {
    const spans = known.get(section)?.get(id) ?? work(id, section);
    known.get(section)?.set(id, spans);
    return spans;
  };
});
