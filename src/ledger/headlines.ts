import { addDays, type Day, later } from "../model/dates.ts";
import { compareText } from "../model/lists.ts";
import { notice } from "../portfolio/attention.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Snapshot } from "../portfolio/schema/snapshot.ts";
import { ledgerAttention } from "./attention.ts";
import type { Books } from "./books.ts";
import { outlookOf } from "./candidates.ts";
import { checksOf } from "./checks.ts";
import { describeGap, ledgerFaults, ledgerGaps } from "./coverage.ts";
import { dividendsDue } from "./due.ts";
import { recentActivity } from "./events/recent.ts";
import { incomeHeadline } from "./income.ts";
import { performanceHeadline } from "./performance.ts";
import { washSaleWatch } from "./wash/sales.ts";

const MOST_GAPS = 20;
const MOST_DIFFERENCES = 10;
/** A hole opens only after a month without a run, so it is a month old when it is first seen. */
const GAP_NEW_FOR_DAYS = 60;

/** The date of the newest statement of an account that has not ended. */
function newestStated({ accounts, statements, values }: Books): Day | undefined {
  const open = new Set(accounts.flatMap(({ account_id, ended_on }) => (ended_on === null ? account_id : [])));
  const isOpen = ({ account_id }: { account_id: string }) => open.has(account_id);
  return later(statements.findLast(isOpen)?.to ?? "", values.findLast(isOpen)?.date ?? "") || undefined;
}

/** What the ledger adds to latest.json. `before` are the accounts on the date that `changes` starts from. */
export function headlinesOf(books: Books, snapshot: Snapshot, before: Account[]) {
  const { accounts, reference_date: today } = snapshot;
  const asOf = newestStated(books);
  const gaps = ledgerGaps(books)
    .sort((a, b) => compareText(b.to, a.to))
    .slice(0, MOST_GAPS);
  const isNew = ({ to }: { to: Day }) => to >= addDays(today, -GAP_NEW_FOR_DAYS);
  const since = before.map(({ as_of }) => as_of).sort()[0] ?? null;
  const differences = asOf ? checksOf(books, { from: asOf, to: asOf }, [...before, ...accounts]).unexplained : [];
  const { washes, withLedger } = outlookOf(books, accounts, today);
  return {
    covered_call_candidates: snapshot.covered_call_candidates.map(withLedger),
    performance: asOf ? performanceHeadline(books, asOf) : null,
    income: asOf ? incomeHeadline(books, asOf) : null,
    dividends_due: dividendsDue(books),
    recent_activity: asOf ? recentActivity(books, asOf) : null,
    wash_sale_watch: washSaleWatch(washes),
    ledger_gaps: gaps,
    notices: [
      ...ledgerAttention(books, accounts, since, today, washes),
      ...ledgerFaults(books)
        .filter(isNew)
        .slice(0, MOST_GAPS)
        .map(({ text, account_id }) => notice("activity_unreadable", text, account_id)),
      ...gaps.filter(isNew).map((gap) => notice("ledger_gap", describeGap(gap), gap.account_id)),
      ...differences
        .slice(0, MOST_DIFFERENCES)
        .map(({ text, account_id, symbol }) => notice("unexplained_change", text, account_id, symbol)),
    ],
  };
}
