import type { Section, Statement } from "./activity.ts";
import { SECTION_LABELS } from "./activity.ts";
import type { Day } from "./dates.ts";
import { addDays, later, weekdayAfter, weekdayBefore } from "./dates.ts";
import { maybeText } from "./fields.ts";
import { isTradingDay, tradingDayBefore, tradingDayOnOrBefore } from "./holidays.ts";
import { money } from "./labels.ts";
import { distinct } from "./lists.ts";
import type { Period } from "./period.ts";

/* Why a figure cannot be known. Code passes these reasons around as data, and only `explain` puts one into words. */

type OnDay = { account_id: string; date: Day };

export const sectionLabels = (sections: Section[]): string =>
  sections.map((section) => `"${SECTION_LABELS[section]}"`).join(", ");

export const describeDays = ({ from, to }: Period): string => (from === to ? from : `${from} to ${to}`);

const YEARS_KEPT = 4;

/** The first day that IBKR still has: it keeps this calendar year and the four before it. */
export const keptSince = (today: Day): Day => `${Number(today.slice(0, 4)) - YEARS_KEPT}-01-01`;

/** From the first trading day of a period to its last. Undefined if it has none. */
export function tradingDaysOf({ from, to }: Period): Period | undefined {
  const last = tradingDayOnOrBefore(to);
  let first = from;
  while (first < last && !isTradingDay(first)) first = addDays(first, 1);
  return first <= last ? { from: first, to: last } : undefined;
}

/**
 * How to bring some days into the ledger. `unticked` are the sections that the query must get first. IBKR can refuse a
 * range that starts or ends on a holiday, so a holiday alone is asked for with the trading days around it.
 */
export function howToFill(days: Period, unticked: Section[] = [], today: Day = days.to): string {
  const kept = keptSince(today);
  const older = `IBKR no longer has the days before ${kept}: \`import\` a statement of them if you saved one.`;
  if (days.to < kept) return older;
  const around = () => ({ from: tradingDayBefore(days.from), to: weekdayAfter(days.to) });
  const { from, to } = tradingDaysOf({ from: later(days.from, kept), to: days.to }) ?? around();
  const first = unticked.length > 0 ? `Tick ${sectionLabels(unticked)} in the Flex query. Then use` : "Use";
  return `${first} \`run --from ${from} --to ${to}\`, or download those days in IBKR's portal and \`import\` the file.${days.from < kept ? ` ${older}` : ""}`;
}

const WORDS = {
  section_missing: (lack: { account_id: string; sections: Section[] }) =>
    `No statement of ${lack.account_id} has ${sectionLabels(lack.sections)}. Tick it in the Flex query.`,
  gap: (gap: Period & { account_id: string; only?: Section[]; fix?: string }) =>
    `The ledger of ${gap.account_id} lacks ${gap.only ? `${sectionLabels(gap.only)} for ` : ""}${describeDays(gap)}. ${gap.fix ?? howToFill(gap)}`.trim(),
  unreadable: (fault: Period & Statement["unreadable"][number]) =>
    `${fault.section ? `A row of ${sectionLabels([fault.section])}` : "Part"} ${fault.date ? `on ${fault.date}` : `of the statement for ${describeDays(fault)}`} was not read. ${fault.cause}`,
  before_ledger({ start, openedOn, unticked }: { start: Day; openedOn: Day | null; unticked: Section[] }) {
    const fix = howToFill({ from: openedOn ?? addDays(start, -365), to: weekdayBefore(start) }, [], start);
    const hint = ` A split or a transfer would look the same, without ${sectionLabels(unticked)} in the Flex query.`;
    return `It began before the ledger, which starts on ${start}. ${fix}${openedOn ? "" : ` Go further back if it is older.${unticked.length > 0 ? hint : ""}`}`;
  },
  no_rate: ({ account_id, date, from, to }: OnDay & { from: string | null; to: string | null }) =>
    `An amount of ${account_id} on ${date} has no exchange rate from ${from ?? "its currency"} to ${to}.`,
  amount_unknown: ({ account_id, date, what }: OnDay & { what: string }) =>
    `A row of ${account_id} on ${date} lacks its ${what}. \`doctor\` names what the Flex query lacks.`,
  premium_unknown: ({ account_id, date, symbol }: OnDay & { symbol: string }) =>
    `The premium on ${symbol} in ${account_id} on ${date} is unknown. It needs the opening trade or IBKR's cost, all fields of Trades, and for a cash settlement ${sectionLabels(["option_events"])}.`,
  gain_unknown: ({ account_id, date, label }: OnDay & { label: string }) =>
    `The gain on ${label} in ${account_id} on ${date} is not stated: IBKR's profit figures were not ready, or Realized P/L is not ticked. Fetch that day again.`,
  settlement_unknown: ({ account_id, date, label }: OnDay & { label: string }) =>
    `The gain on ${label} in ${account_id} on ${date} needs IBKR's cost and its row in ${sectionLabels(["option_events"])}.`,
  lots_missing: ({ account_id, date }: OnDay) =>
    `A trade of ${account_id} on ${date} has no closed lots. Tick "Closed Lots" under Trades.`,
  tax_type_unknown: ({ account_id, tax_type }: { account_id: string; tax_type: string }) =>
    `${account_id} is not in the taxable total, since its tax type is ${tax_type}. If it is taxed, set accounts.${account_id}.tax_type to "taxable".`,
  no_value: ({ account_id, date, newest }: { account_id?: string; date?: Day; newest?: Day }) =>
    `${account_id ? `${account_id} has no` : "No account has a"} value ${date ? `on ${date}` : "in this period"}.${newest ? ` Its newest is of ${newest}, so ask up to that day.` : ""}`,
  first_value: ({ date }: { date: Day }) => `The first value is that of ${date}, so there is none to compare it with.`,
  flows_differ: (flows: Period & { account_id: string; currency: string | null; stated: number; ours: number }) =>
    `From ${flows.from} to ${flows.to}, IBKR counts flows of ${money(flows.stated)} ${flows.currency} for ${flows.account_id} and the ledger ${money(flows.ours)}. Check that every type of Cash Transactions and every field of Change in NAV is ticked, and Grant Activity if it gets stock grants.`,
  no_twr: ({ date }: { date: Day }) =>
    `There is no time-weighted return: up to ${date} the value was zero or less, or less than was lost.`,
  no_daily_values: ({ after, until }: { after: Day; until: Day }) =>
    `There is no max drawdown, since the days between ${after} and ${until} have no values.`,
  flow_undated: ({ account_id, after, until }: { account_id: string; after: Day; until: Day }) =>
    `There is no rate of return: Change in NAV has a flow of ${account_id} between ${after} and ${until}, but no row gives its day.`,
  no_mwr: ({ rates }: { rates: number | null }) =>
    `There is no money-weighted return: ${rates === null ? "no money was in for a day or more" : rates > 1 ? "several rates fit the flows" : "no rate fits the flows"}.`,
  transferred: ({ date, direction }: { date: Day; direction: "in" | "out" }) =>
    `A transfer on ${date} moved part of it ${direction}, so not all of its cash is in this account.`,
  corporate_action: ({ date }: { date: Day }) =>
    `A corporate action on ${date} involved another company's shares, so cash alone does not tell the result.`,
  positions_differ: ({ symbol, since }: { symbol: string; since?: Day }) =>
    since
      ? `It has changed since the statement of ${since}. The next one will say how.`
      : `The ledger's rows do not add up to what was held of ${symbol}.`,
  prices_missing: ({ account_id, date, others }: OnDay & { others?: Day[] }) =>
    `The prices of what ${account_id} held on ${date} are not stored. They come with a statement that ends on that day and has Open Positions. ${howToFill({ from: date, to: date })}${others?.length ? ` Do the same for ${others.join(", ")}.` : ""}`,
  close_missing: ({ account_id, date, symbol }: OnDay & { symbol: string }) =>
    `The close of ${symbol} on ${date}, when an option of ${account_id} delivered it, is unknown. Tick "Close Price" under Trades. ${howToFill({ from: date, to: date })}`,
  not_held: ({ symbol, date }: { symbol: string; date: Day }) =>
    `No account held ${symbol} on ${date}, so it has no price for that day. A benchmark must be held at both ends of the period, and one share is enough.`,
  held_with_a_break: ({ symbol, date }: { symbol: string; date: Day }) =>
    `No account held ${symbol} for a time after ${date}, so a dividend or a split of that time would be missed.`,
  cost_unknown: ({ account_id, date, label }: OnDay & { label: string }) =>
    `IBKR has no cost for ${label}, sold in ${account_id} on ${date}, as after a transfer. Enter the cost in IBKR's portal, then fetch that day again.`,
  no_mark: ({ account_id, date, label }: OnDay & { label: string }) =>
    `${label} was open in ${account_id} on ${date}, and its gain at that close is not stored. ${howToFill({ from: date, to: date })}`,
  no_price: (_: object) => "What is still open has no current price. That needs a statement with Open Positions.",
};

type Code = keyof typeof WORDS;
export type Unknown = { [Name in Code]: { code: Name } & Parameters<(typeof WORDS)[Name]>[0] }[Code];

export const explain = (reason: Unknown): string => WORDS[reason.code](reason as never);

export const reasonFields = {
  reason: maybeText("Why a figure is null, or what it leaves out."),
  reason_code: maybeText("The first of those reasons as a stable code, such as `section_missing`, `gap` or `no_rate`."),
};

/** The `reason` and `reason_code` of an answer's row. */
export function explained(...given: (Unknown | undefined | null | false)[]) {
  const reasons = given.filter((reason) => !!reason);
  return { reason: distinct(reasons.map(explain)).join(" ") || null, reason_code: reasons[0]?.code ?? null };
}
