import * as z from "zod";
import { howToEnd } from "../household/membership.ts";
import type { Statement } from "../model/activity.ts";
import { EVENT_SECTIONS, hasEvents, SECTION_LABELS, SECTIONS, type Section } from "../model/activity.ts";
import { addDays, type Day, earlier, later, weekdayAfter } from "../model/dates.ts";
import { day, flag, list, text } from "../model/fields.ts";
import type { Instrument } from "../model/instrument.ts";
import { instrumentLabel } from "../model/labels.ts";
import { isNothing, quantityOf } from "../model/micros.ts";
import { BEGINNING, cutPeriod, END, gapsIn, isWithin, joined, overlap, type Period } from "../model/period.ts";
import { byPosition } from "../model/security.ts";
import type { Unknown } from "../model/unknown.ts";
import { describeDays, explain, howToFill, tradingDaysOf } from "../model/unknown.ts";
import type { JournalAccount, Scope } from "./account.ts";
import { accountsIn, faultIn } from "./account.ts";
import { isOptionEntry } from "./entry.ts";
import { entriesOf } from "./journal.ts";
import { heldSince, ledgerStart, startOf } from "./ledger-start.ts";
import { DAYS_TO_REPORT_EXPIRY } from "./opening-balances.ts";
import type { Difference } from "./reconciliation.ts";
import { checksSchema, reconcile } from "./reconciliation.ts";

const MAX_DIFFERENCES = 10;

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
  covered: flag(
    "The ledger has every weekday asked for, and IBKR's balances agree with it. If not, sums are of the days that it has.",
  ),
  gaps: list(gapSchema, "Weekdays that were asked for and that no statement spanned."),
  unexplained: checksSchema.shape.unexplained,
  unchecked: list(
    checksSchema.shape.unchecked.element,
    "Days on which cash could not be checked against IBKR's balances, each with the reason.",
  ),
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

export const describeGap = (gap: Gap): string => explain({ code: "gap", ...gap });

/** Gaps of several sections that touch are one gap, which comes with the way to fill it. */
function gapsOf(account: JournalAccount, lacking: { section: Section; days: Period[] }[], due?: Day): Gap[] {
  const { account_id, statements, status, last, closed_on } = account;
  const newest = statements.at(-1);
  return joined(lacking.flatMap(({ days }) => days)).map((gap) => {
    const sections = lacking.flatMap(({ section, days }) => (days.some((own) => overlap(own, gap)) ? section : []));
    // Asking again would not bring a section that the newest statement came without.
    const unticked = sections.filter((name) => newest && !newest.sections.includes(name) && !faultIn(newest, [name]));
    const faulty = statements.findLast((statement) => faultIn(statement, sections) && overlap(statement, gap));
    const fault = faulty && faultIn(faulty, sections);
    const cause = fault ? `${explain({ code: "unreadable", from: faulty.from, to: faulty.to, ...fault })} ` : "";
    const hasStopped = status !== "member" && !closed_on && last && gap.from > last;
    const fill = howToFill(gap, unticked, weekdayAfter(due ?? last ?? gap.to));
    const fix = `${cause}${fill}${hasStopped ? ` ${howToEnd(account_id, last)}` : ""}`;
    return { account_id, ...gap, sections, before_start: false, fix };
  });
}

/** The days that must be there. A period without a first day starts with the ledger, and no day counts before it is due. */
function daysOwed({ period, asOf, due = asOf }: Scope, spanned: Period): Period {
  const from = period.from === BEGINNING ? spanned.from : period.from;
  const last = period.to === END ? asOf : later(due, asOf);
  return { from, to: from > last ? spanned.to : earlier(period.to, last) };
}

function gapsOfAccount(
  account: JournalAccount,
  sections: readonly Section[],
  owed: Period & { isBeforeLedger: boolean },
  scope: Scope,
): Gap[] {
  const first = startOf(account, sections);
  if (!first) return [];
  const from = owed.isBeforeLedger ? account.openedOn : (heldSince(account, first) ?? first);
  const days = overlap(owed, { from, to: earlier(account.closed_on ?? END, account.ended_on ?? END) });
  if (!days) return [];
  const lacking = sections.filter(account.has).map((section) => ({ section, days: account.gaps(section, days) }));
  const notYet = `The newest statement is of ${scope.asOf}. \`run\` brings later days once they have passed.`;
  return gapsOf(account, lacking, scope.due).map((gap) => ({
    ...gap,
    before_start: gap.to < first,
    fix: owed.from > later(scope.due ?? scope.asOf, scope.asOf) ? notYet : gap.fix,
  }));
}

/** The days of a period whose statements have activity, and not the balances to check it against. */
export function daysWithoutBalances({ account_id, statements }: JournalAccount, period: Period): Difference[] {
  const hasBalances = ({ cash_report }: Statement) =>
    cash_report.some(({ opening, closing }) => opening !== null && closing !== null);
  const lacking = statements.filter((one) => !hasBalances(one) && hasEvents(one));
  const checked = lacking.length > 0 ? joined(statements.filter((one) => hasBalances(one) && hasEvents(one))) : [];
  return joined(lacking.flatMap((one) => overlap(one, period) ?? []))
    .flatMap((days) => gapsIn(checked, days))
    .map((days) => {
      const text = `Cash cannot be checked for ${describeDays(days)}. Tick Starting Cash and Ending Cash in Cash Report, with Currency Breakout, then fetch those days again with \`--force\`.`;
      return { account_id, ...days, symbol: null, currency: null, difference: null, text };
    });
}

/** What the ledger covers of a question, in the sections that its answer needs. */
export function coverageOf(scope: Scope, sections: readonly Section[]): Coverage {
  const start = ledgerStart(scope.accounts, sections);
  const cut = cutPeriod(scope.period, start ?? null, scope.asOf);
  const period = cut.from === BEGINNING ? { from: cut.to, to: cut.to } : cut;
  const days = daysOwed(scope, period);
  const owed = { ...days, isBeforeLedger: days.to < (start ?? BEGINNING) };
  const accounts = accountsIn({ ...scope, period });
  const gaps = accountsIn({ ...scope, period: owed }).flatMap((account) =>
    gapsOfAccount(account, sections, owed, scope),
  );
  const { unexplained, unchecked: excused } = reconcile({ accounts, period });
  const isInGap = (days: Difference) => gaps.some((gap) => gap.account_id === days.account_id && overlap(gap, days));
  const unchecked = [
    ...excused.filter((days) => days.symbol === null && overlap(days, period) && !isInGap(days)),
    ...accounts.flatMap((account) => daysWithoutBalances(account, period)),
  ];
  const isChecked = gaps.length + unexplained.length + unchecked.length === 0;
  const missing_sections = sections.flatMap((section) => {
    const lacking = accounts.filter((account) => !account.has(section));
    const unreadable = lacking.some(({ statements }) => statements.some((one) => faultIn(one, [section])));
    const account_ids = lacking.map(({ account_id }) => account_id);
    return lacking.length > 0
      ? { section, box: SECTION_LABELS[section], account_ids, ...(unreadable && { unreadable }) }
      : [];
  });
  return {
    period,
    covered: isChecked && !!start && accounts.every((one) => startOf(one, sections)),
    gaps,
    unexplained: unexplained.slice(0, MAX_DIFFERENCES),
    unchecked: unchecked.slice(0, MAX_DIFFERENCES),
    missing_sections,
    late_starts: accounts
      .map((account) => ({ account_id: account.account_id, from: startOf(account, sections) ?? period.from }))
      .filter(({ from }) => from > period.from),
  };
}

/** The options that an account held before a day, by its snapshot of the day before or else by its entries. */
function optionsHeldBefore(account: JournalAccount, day: Day): Instrument[] {
  const stored = account.snapshotDays.findLast((one) => one < day && weekdayAfter(one) >= day);
  const held = stored && account.snapshotOn(stored)?.positions;
  if (held) return held.filter(({ option }) => option);
  const entries = entriesOf(account).filter((entry) => isOptionEntry(entry) && entry.reportedOn < day);
  return byPosition(entries, (entry) => entry).flatMap((own) =>
    isNothing(quantityOf(own)) ? [] : (own[0].instrument ?? []),
  );
}

/**
 * The coverage of an answer that goes by trade date, as gains do. IBKR reports an expiry or an assignment on the next
 * trading day, so that day is needed too once it is due, though it is after the period.
 */
export function coverageByTradeDate(scope: Scope, sections: readonly Section[]): Coverage {
  const coverage = coverageOf(scope, sections);
  const { to } = scope.period;
  const after = { from: addDays(to, 1), to: earlier(addDays(to, DAYS_TO_REPORT_EXPIRY), scope.due ?? scope.asOf) };
  const reportedOn = to < END ? tradingDaysOf(after)?.from : undefined;
  if (!reportedOn) return coverage;
  const late = scope.accounts.flatMap((account) => {
    const [days] =
      account.ended_on || !account.has("trades") ? [] : account.gaps("trades", { ...after, to: reportedOn });
    const expired = (days ? optionsHeldBefore(account, days.from) : []).find(
      ({ option }) => option?.expiry && isWithin(scope.period, option.expiry),
    );
    if (!days || !expired) return [];
    const cause = `They report how ${instrumentLabel(expired, to)} ended, which belongs to this period.`;
    return gapsOf(account, [{ section: "trades", days: [days] }], scope.due).map((gap) => ({
      ...gap,
      fix: `${cause} ${gap.fix}`,
    }));
  });
  return { ...coverage, covered: coverage.covered && late.length === 0, gaps: [...coverage.gaps, ...late] };
}

/** Says why a sum over a section is unknown: an account never had the section, or no day of the period has it. */
export function whyNoSum(section: Section, scope: Pick<Scope, "accounts" | "period">): Unknown | undefined {
  const accounts = accountsIn(scope);
  const unticked = accounts.find((account) => !account.has(section));
  if (unticked) return { code: "section_missing", account_id: unticked.account_id, sections: [section] };
  if (accounts.length > 0 && accounts.every(({ openedOn }) => openedOn > scope.period.to)) return;
  if (accounts.some((account) => account.covered(section).some((days) => overlap(days, scope.period)))) return;
  const account = accounts[0] ?? scope.accounts[0];
  const fix = howToFill(scope.period, [], account?.last ?? undefined);
  return { code: "gap", account_id: account?.account_id ?? "", ...scope.period, only: [section], fix };
}

/**
 * The gaps that lie between two of an account's statements with a section of activity. A query without activity has no
 * such gaps, and neither has an account whose download was only shorter than another's.
 */
export const ledgerGaps = (accounts: JournalAccount[]): Gap[] =>
  accounts.flatMap((account) => {
    const all = joined(EVENT_SECTIONS.flatMap(account.covered));
    const between = (spans: Period[]) => gapsIn(spans, { from: spans[0]?.from ?? END, to: spans.at(-1)?.to ?? END });
    return gapsOf(
      account,
      EVENT_SECTIONS.filter(account.has).map((section) => ({
        section,
        days: [account.covered(section), all].flatMap(between),
      })),
    );
  });

/** For each account and section, the newest statement that could not be read, unless another has made up for it. */
export const ledgerFaults = (accounts: JournalAccount[]) =>
  accounts.flatMap(({ account_id, statements, gaps }) => {
    const faults = statements.flatMap((statement) =>
      statement.unreadable
        .filter(({ section }) => (section ? gaps(section, statement).length > 0 : statement === statements.at(-1)))
        .map((fault) => ({
          code: "unreadable" as const,
          account_id,
          from: statement.from,
          to: statement.to,
          ...fault,
        })),
    );
    return [...new Map(faults.map((fault) => [fault.section, fault])).values()];
  });
