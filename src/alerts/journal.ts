import { eventsOf } from "../analysis/activity/events.ts";
import { earlyAssignmentScreen } from "../analysis/dividends/early-assignment.ts";
import { newestGaps } from "../analysis/headlines.ts";
import { describeGap, ledgerFaults } from "../journal/coverage.ts";
import { reconcile } from "../journal/reconciliation.ts";
import { counted } from "../model/labels.ts";
import { groupBy } from "../model/lists.ts";
import { fromMicros } from "../model/micros.ts";
import { times } from "../model/money.ts";
import { ALL_TIME } from "../model/period.ts";
import { explain } from "../model/unknown.ts";
import type { Finder } from "./context.ts";
import { inHouseholdCurrency, newsOf, shortOptionsOf } from "./news.ts";

const MAX_FINDINGS = 10;

export const assignments: Finder<"journal"> = (context) =>
  eventsOf(context.journal, newsOf(context))
    .filter(({ type }) => type === "assignment")
    .map(({ entries: [{ account, date, currency }], legs, amount, text }) => ({
      message: `${text(context.journal.currency)}, on ${date}.`,
      account_id: account.account_id,
      symbol: legs[0]?.instrument.symbol,
      amount: inHouseholdCurrency(fromMicros(amount && Math.abs(amount)), currency, context),
    }));

export const earlyAssignments: Finder<"journal"> = (context) => {
  const screen = earlyAssignmentScreen(() => context.journal, context.today);
  return shortOptionsOf(context).flatMap(({ account_id, position }) => {
    const { early_assignment_risk, ex_date, ex_date_estimated, dividend_per_share } = screen(position);
    if (!early_assignment_risk) return [];
    const { symbol, quantity, currency, option } = position;
    const shares = times(-quantity, option.shares_per_contract);
    const when = ex_date_estimated ? `about ${ex_date} (estimated)` : `on ${ex_date}`;
    const message = `Its time value is below the dividend that goes ex ${when}, so ${counted(shares ?? 0, "share")} may be called the day before.`;
    return {
      message,
      account_id,
      symbol,
      amount: inHouseholdCurrency(times(shares, dividend_per_share), currency, context),
    };
  });
};

export const openGaps: Finder<"journal"> = ({ journal }) =>
  newestGaps(journal).map((gap) => ({ message: describeGap(gap), account_id: gap.account_id }));

export const unreadableActivity: Finder<"journal"> = ({ journal }) =>
  ledgerFaults(journal.accounts)
    .slice(0, MAX_FINDINGS)
    .map((fault) => ({ message: explain(fault), account_id: fault.account_id }));

/** A difference stays until rows explain it, however old it is. One that recurs is told once, by its newest days. */
export const unexplainedChanges: Finder<"journal"> = ({ journal }) => {
  const { unexplained } = reconcile({ accounts: journal.accounts, period: ALL_TIME });
  const recurring = groupBy(unexplained, ({ account_id, symbol, currency }) => `${account_id} ${symbol} ${currency}`);
  return [...recurring.values()].slice(0, MAX_FINDINGS).map(([{ text, account_id, symbol }, ...older]) => {
    const more = ` \`show activity --period all\` has ${counted(older.length, "earlier difference")}, from ${older.at(-1)?.from} on.`;
    return { message: older.length > 0 ? text + more : text, account_id, symbol };
  });
};
