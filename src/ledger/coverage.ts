import * as z from "zod";
import { type DailyValue, SECTIONS, type Section, type Statement } from "../model/activity.ts";
import { addDays, type Day, earlier } from "../model/dates.ts";
import { day, flag, list, text } from "../model/fields.ts";
import { groupBy } from "../model/lists.ts";
import type { BookAccount, Books } from "./books.ts";
import { askedPeriod, BEGINNING, cutPeriod, END, overlap, type Period, type PeriodQuestion } from "./periods.ts";
import { holes, joined, spanFinder } from "./spans.ts";

/** The name of each section's box in IBKR's portal. */
export const BOXES: Record<Section, string> = {
  trades: "Trades",
  cash: "Cash Transactions",
  option_events: "Option Exercises, Assignments and Expirations",
  corporate_actions: "Corporate Actions",
  transfers: "Transfers",
  values: "Net Asset Value (NAV) in Base",
  dividends_due: "Open Dividend Accruals",
};

export const boxesOf = (sections: Section[]): string => sections.map((section) => `"${BOXES[section]}"`).join(", ");

/** Those whose rows are things that happened. */
export const EVENT_SECTIONS: Section[] = ["trades", "cash", "option_events", "corporate_actions", "transfers"];

export const hasEvents = ({ sections }: Statement): boolean => sections.some((name) => EVENT_SECTIONS.includes(name));

const accountId = text("IBKR's account id.");

export const gapSchema = z.object({
  account_id: accountId,
  from: day("First weekday that is missing."),
  to: day("Last weekday that is missing."),
  sections: list(z.enum(SECTIONS), "Those that lack some of these days."),
  before_start: flag("The account's ledger starts after these days, though it already held something."),
  fix: text("How to fill it."),
});

export const coverageSchema = z.object({
  period: z
    .object({ from: day("First day."), to: day("Last day.") })
    .describe("The days that the answer is about: those asked for, cut to where the ledger starts and ends."),
  covered: flag("The ledger has every weekday of the period. If not, sums are of the days that it has."),
  gaps: list(gapSchema, "Weekdays of the period that no statement spanned."),
  missing_sections: list(
    z.object({
      section: z.enum(SECTIONS).describe("Our name for it."),
      box: text("What to tick in the Flex query."),
      account_ids: list(z.string(), "The accounts whose statements never had it."),
      unreadable: flag("It is ticked, but had a malformed row.").optional(),
    }),
    "Sections that the answer needs and that are not ticked. What depends on them is unknown, not nothing.",
  ),
  late_starts: list(
    z.object({ account_id: accountId, from: day("First day of its ledger.") }),
    "Accounts whose ledger starts inside the period. Sums have nothing of them before that day.",
  ),
});

export type Gap = z.infer<typeof gapSchema>;
export type Coverage = z.infer<typeof coverageSchema>;

const describeDays = ({ from, to }: Period): string => (from === to ? from : `${from} to ${to}`);

export const describeGap = ({ account_id, from, to, fix }: Gap): string =>
  `The ledger of ${account_id} lacks ${describeDays({ from, to })}. ${fix}`;

export const describeFault = ({ from, to }: Period, { section, cause }: Statement["unreadable"][number]): string =>
  `${section ? boxesOf([section]) : "Part"} of the statement for ${describeDays({ from, to })} was not read. ${cause}`;

const faultIn = ({ unreadable }: Statement, sections: Section[]) =>
  unreadable.find(({ section }) => section && sections.includes(section));

export function fixFor({ from, to }: Period, unticked: Section[] = []): string {
  const first = unticked.length > 0 ? `Tick ${boxesOf(unticked)} in the Flex query. Then use` : "Use";
  return `${first} \`run --from ${from} --to ${to}\`, or download those days in IBKR's portal and \`import\` the file.`;
}

function gapOf(account_id: string, days: Period, sections: Section[], own: Statement[], before_start = false): Gap {
  const newest = own.at(-1);
  // Asking again would not bring what the newest statement came without.
  const unticked = sections.filter((name) => newest && !newest.sections.includes(name) && !faultIn(newest, [name]));
  const faulty = own.findLast((statement) => faultIn(statement, sections) && overlap(statement, days));
  const fault = faulty && faultIn(faulty, sections);
  const cause = fault ? `${describeFault(faulty, fault)} ` : "";
  return { account_id, ...days, sections, before_start, fix: cause + fixFor(days, unticked) };
}

/** Holes of several sections that touch are one gap. */
const joinedHoles = (lacking: { section: Section; days: Period[] }[]) =>
  joined(lacking.flatMap(({ days }) => days)).map((gap) => ({
    gap,
    touched: lacking.flatMap(({ section, days }) => (days.some((hole) => overlap(hole, gap)) ? section : [])),
  }));

/**
 * The first day on which an account may have held what it evidently held when its ledger starts. A new account
 * starts from nothing, so it has no such day, and neither has one whose statements do not say.
 */
function heldSince(start: Day, statements: Statement[], values: DailyValue[]): Day | undefined {
  const before = values.filter(({ date }) => date < start);
  const opensWithValue = statements.some(
    ({ from, nav_change, cash_report }) =>
      from === start && (nav_change?.start_value || cash_report.some(({ opening }) => opening)),
  );
  if (!opensWithValue && before.every((value) => value.net_liquidation === 0)) return undefined;
  const funded = before.findIndex((value) => value.net_liquidation !== 0);
  const lastEmpty = funded > 0 ? before[funded - 1] : undefined;
  const opened = statements.find((statement) => statement.opened_on)?.opened_on;
  return lastEmpty ? addDays(lastEmpty.date, 1) : (opened ?? BEGINNING);
}

/** What the books cover of some sections. Make it once, and ask it about any number of periods. */
export function coverageOf(books: Books, sections: readonly Section[]) {
  const spansOf = spanFinder(books);
  const statements = groupBy(books.statements, (statement) => statement.account_id);
  const values = groupBy(books.values, (value) => value.account_id);
  const has = (id: string, section: Section): boolean => spansOf(id, section).length > 0;

  /** Values reach further back than the rest, by the opening close or by years of snapshots, so they come last. */
  function startOf(id: string): Day | null {
    const firstDays = (among: readonly Section[]) => among.flatMap((section) => spansOf(id, section)[0]?.from ?? []);
    const [start] = firstDays(sections.filter((section) => section !== "values")).sort();
    return start ?? firstDays(sections)[0] ?? null;
  }
  const starts = new Map(books.accounts.map(({ account_id }) => [account_id, startOf(account_id)]));
  const [start = null] = [...starts.values()].filter((first) => first !== null).sort();

  function gapsOf({ account_id, ended_on }: BookAccount, period: Period): Gap[] {
    const first = starts.get(account_id);
    if (!first) return [];
    const own = statements.get(account_id) ?? [];
    const isBeforeLedger = period.to < (start ?? first);
    const since = first > period.from ? heldSince(first, own, values.get(account_id) ?? []) : undefined;
    const from = since ?? (isBeforeLedger ? period.from : first);
    const expected = overlap(period, { from: earlier(from, first), to: ended_on ?? period.to });
    if (!expected) return [];
    const lacking = sections
      .filter((section) => has(account_id, section))
      .map((section) => ({ section, days: holes(spansOf(account_id, section), expected) }));
    return joinedHoles(lacking).map(({ gap, touched }) => gapOf(account_id, gap, touched, own, gap.to < first));
  }

  /** Takes the period as it is. */
  function during(period: Period): Coverage {
    const accounts = books.accounts.filter(({ ended_on }) => ended_on === null || ended_on >= period.from);
    const ids = accounts.map(({ account_id }) => account_id);
    const gaps = accounts.flatMap((account) => gapsOf(account, period));
    return {
      period,
      covered: gaps.length === 0 && start !== null && ids.every((id) => starts.get(id)),
      gaps,
      missing_sections: sections
        .map((section) => {
          const account_ids = ids.filter((id) => !has(id, section));
          const unreadable = account_ids.some((id) => statements.get(id)?.some((own) => faultIn(own, [section])));
          return { section, box: BOXES[section], account_ids, ...(unreadable && { unreadable }) };
        })
        .filter(({ account_ids }) => account_ids.length > 0),
      late_starts: ids
        .map((account_id) => ({ account_id, from: starts.get(account_id) ?? period.from }))
        .filter(({ from }) => from > period.from),
    };
  }

  return {
    /** The ledger's first day, or null when it has none of the sections. */
    start,
    startOf: (id: string): Day | null => starts.get(id) ?? null,
    /** Whether any statement of the account had the section. */
    has,
    /** Whether the account's statements had the section on every weekday of the period. */
    spans: (id: string, section: Section, period: Period): boolean => holes(spansOf(id, section), period).length === 0,
    during,
    /** Resolves the period of a question, and cuts it to the ledger. */
    asked(question: PeriodQuestion, asOf: Day): Coverage {
      const period = cutPeriod(askedPeriod(question, asOf), start, asOf);
      const coverage = during(period.from === BEGINNING ? { from: period.to, to: period.to } : period);
      if (period.from <= asOf) return coverage;
      const fix = `The newest statement is of ${asOf}. \`run\` brings later days once they have passed.`;
      return { ...coverage, gaps: coverage.gaps.map((gap) => ({ ...gap, fix })) };
    },
  };
}

export type LedgerCoverage = ReturnType<typeof coverageOf>;

/**
 * The days that lie between two of an account's statements with a section of activity, and that none with it spanned. A
 * query without activity has no such days, and neither has an account whose download was only shorter than another's.
 */
export function ledgerGaps(books: Books): Gap[] {
  const spansOf = spanFinder(books);
  return [...groupBy(books.statements, (statement) => statement.account_id)].flatMap(([id, own]) => {
    const all = joined(EVENT_SECTIONS.flatMap((section) => spansOf(id, section)));
    const between = (spans: Period[]) => holes(spans, { from: spans[0]?.from ?? END, to: spans.at(-1)?.to ?? END });
    const lacking = EVENT_SECTIONS.filter((section) => spansOf(id, section).length > 0).map((section) => ({
      section,
      days: [spansOf(id, section), all].flatMap(between),
    }));
    return joinedHoles(lacking).map(({ gap, touched }) => gapOf(id, gap, touched, own));
  });
}

/** The newest of each account's statements with a part that was not read, unless another has made up for it. */
export function ledgerFaults(books: Books) {
  const spansOf = spanFinder(books);
  const newest = new Map(books.statements.map((statement) => [statement.account_id, statement]));
  const faults = books.statements.flatMap((statement) => {
    const { account_id, to } = statement;
    const stands = (section: Section | null) =>
      section ? holes(spansOf(account_id, section), statement).length > 0 : newest.get(account_id) === statement;
    return statement.unreadable
      .filter(({ section }) => stands(section))
      .map((fault) => ({ account_id, to, section: fault.section, text: describeFault(statement, fault) }));
  });
  return [...new Map(faults.map((fault) => [`${fault.account_id} ${fault.section}`, fault])).values()];
}
