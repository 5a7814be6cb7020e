import type { Account } from "../../household/membership.ts";
import type { JournalAccount, Scope } from "../../journal/account.ts";
import type { Journal } from "../../journal/journal.ts";
import { newestStatementDay } from "../../journal/journal.ts";
import { heldSince } from "../../journal/ledger-start.ts";
import { reconcile } from "../../journal/reconciliation.ts";
import { type Day, daysBetween, earlier } from "../../model/dates.ts";
import { accountName, counted, listOf } from "../../model/labels.ts";
import { distinct } from "../../model/lists.ts";
import { isNothing } from "../../model/micros.ts";
import { overlap, type Period } from "../../model/period.ts";
import { explain, howToFill } from "../../model/unknown.ts";
import type { AccountSnapshot } from "../../positions/schema/account.ts";
import { usAccountsOf } from "./jurisdiction.ts";
import { isDisposal, type Loss } from "./match.ts";
import type { WashScope } from "./schema.ts";
import { windowAround } from "./window.ts";

export interface WashQuestion {
  /** The newest snapshots of all the household's accounts. */
  snapshots: AccountSnapshot[];
  /** The lists that look ahead count from this day, whatever the period. */
  today: Day;
  /** Any ticker that the stock has had. Stocks much like it are given too. */
  symbol?: string;
  /** Gives only so many rows of `found`, the stated ones first. */
  limit?: number;
}

const NAMES_SHOWN = 5;
const MAX_LISTED = 20;

const named = (accounts: Account[]): string => listOf(distinct(accounts).map(accountName), NAMES_SHOWN);

/** Logins deliver at different hours, and a run can fail for a day or two. An account further behind has stopped. */
const LAG_DAYS = 7;

const liveAccounts = (journal: Journal): JournalAccount[] =>
  [...journal.cached(usAccountsOf).accounts].filter(({ ended_on }) => ended_on === null);

export function stoppedAccounts(journal: Journal): JournalAccount[] {
  const newest = newestStatementDay(journal);
  return liveAccounts(journal).filter(
    (account) => account.has("trades") && daysBetween(account.traded().to, newest) > LAG_DAYS,
  );
}

/** The last 30 days, up to the household's newest statement. */
function recentDays(journal: Journal, today: Day): Period {
  const { from } = windowAround(today);
  const newest = newestStatementDay(journal);
  return { from, to: newest < from ? today : newest };
}

/** The accounts with a gap in the last 30 days. One that merely lags is not among them, since `through` says so. */
export function accountsLackingDays(journal: Journal, today: Day): JournalAccount[] {
  const days = recentDays(journal, today);
  return liveAccounts(journal).filter((account) => {
    const traded = account.traded();
    const isMissed = ({ to }: Period) => (to < traded.from ? heldSince(account, traded.from) : to < traded.to);
    return account.gaps("trades", days).some(isMissed);
  });
}

/** The accounts that lack some trades of the last 30 days, or whose balances show that they may. */
export function unseenAccounts(journal: Journal, today: Day): JournalAccount[] {
  const days = recentDays(journal, today);
  const differs = (account: JournalAccount) => reconcile({ accounts: [account], period: days }).unexplained.length > 0;
  return liveAccounts(journal).filter((account) => account.gaps("trades", days).length > 0 || differs(account));
}

/** What was searched, and what could not be seen. `losses` are those of the period and those whose window is open today. */
export function searchScope(
  journal: Journal,
  { accounts: shown, period }: Pick<Scope, "accounts" | "period">,
  { today, symbol }: WashQuestion,
  losses: Loss[],
  count: number,
): WashScope {
  const { accounts, leftOut } = journal.cached(usAccountsOf);
  const searchable = [...accounts];
  const stopped = stoppedAccounts(journal);
  const seen = searchable.filter((account) => account.has("trades") && !stopped.includes(account));
  const blind = searchable.filter((account) => !account.has("trades"));
  const current = seen.filter(({ ended_on }) => ended_on === null);
  const days = (among: JournalAccount[], end: keyof Period) => among.map((account) => account.traded()[end]).sort();
  const from = days(seen, "from").at(-1) ?? null;
  const through = days(current, "to")[0] ?? days(seen, "to").at(-1) ?? null;
  const firstDay = losses.reduce((day, { sale }) => earlier(sale.date, day), today);
  const needed = { from: windowAround(firstDay).from, to: today };
  const predates = from !== null && needed.from < from;
  const stillOpen = through === null ? today : windowAround(through).from;
  const isOpen = losses.some(({ sale, unmatched }) => sale.date > stillOpen && !isNothing(unmatched));
  const unknown = losses.filter(({ amount }) => amount === null);
  const lotless = losses.filter((loss) => isDisposal(loss.sale) && loss.sale.fill?.lots.length === 0);
  const untyped = searchable.filter(({ tax_class }) => tax_class === "unknown");
  const unheld = current.filter(({ snapshot }) => !snapshot);
  const searched = { from: earlier(period.from, needed.from), to: today };
  const gaps = seen.flatMap((account) =>
    account
      .traded()
      .gaps.flatMap((gap) =>
        overlap(gap, searched) ? explain({ code: "gap", account_id: accountName(account), ...gap }) : [],
      ),
  );
  const chosen = shown.length < journal.accounts.length ? shown.filter((account) => accounts.has(account)) : [];
  const sales = `sales${symbol ? ` of ${symbol.toUpperCase()}` : ""} from ${period.from} to ${period.to}${chosen.length > 0 ? `, made or replaced in ${named(chosen)}` : ""}`;
  const notes = [
    through &&
      `${count === 0 ? "None" : counted(count, "match", "matches")} found in these accounts through ${through}: ${named(seen)}. That is among ${sales}.`,
    ...stopped
      .slice(0, NAMES_SHOWN)
      .map(
        (account) =>
          `${accountName(account)} has stopped arriving, so its trades after ${account.traded().to} were not searched.`,
      ),
    blind.length > 0 &&
      `The trades of ${named(blind)} are unknown. Tick Trades in the Flex query, with Closed Lots and Wash Sales.`,
    isOpen && "The window is still open: a later purchase can wash a recent loss.",
    predates &&
      `The window starts before the ledger, which has all of these accounts from ${from}. ${howToFill({ from: needed.from, to: from })}`,
    ...gaps.slice(0, NAMES_SHOWN),
    unknown.length > 0 &&
      `The gain or loss of some sales of ${distinct(unknown.map(({ sale }) => sale.security.symbol))
        .slice(0, NAMES_SHOWN)
        .join(", ")} is unknown: IBKR gave no cost for them.`,
    lotless.length > 0 &&
      "Closed Lots is not ticked, so the oldest shares are taken as sold, and a losing lot can hide in a sale with a gain.",
    untyped.length > 0 && `Not known to be taxable or an IRA: ${named(untyped)}. Set \`tax_type\` in the config.`,
    unheld.length > 0 && `There is no snapshot of ${named(unheld)}, so losing lots and short puts there are unknown.`,
    ...leftOut.slice(0, NAMES_SHOWN).map(({ account_id, reason }) => `${account_id} is left out. ${reason}`),
    "Other brokers and workplace plans are unseen. These are US rules, as data and not as tax advice.",
  ];
  return {
    account_ids: seen.slice(0, MAX_LISTED).map(({ account_id }) => account_id),
    left_out: leftOut.slice(0, MAX_LISTED),
    from,
    through,
    window_open: isOpen,
    predates_ledger: predates,
    notes: notes.filter((note) => typeof note === "string"),
  };
}
