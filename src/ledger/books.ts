import type { Activity, DailyValue, Rate, Trade } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { cents } from "../model/money.ts";
import type { KnownAccount } from "../portfolio/household.ts";
import { corrected } from "./fills.ts";
import type { Ledger, LedgerStatement } from "./ledger.ts";
import { type Exchange, exchange } from "./rates.ts";
import { withoutReplaced } from "./replaced.ts";

export interface BookAccount
  extends Pick<KnownAccount, "account_id" | "alias" | "tax_type" | "customer_type" | "owner" | "base_currency"> {
  /** Its last day, once it has ended or is no longer expected. The books hold nothing of it after that. */
  ended_on: Day | null;
}

/**
 * The ledger of some accounts, as every question about the past takes it. Each list is oldest first.
 * `values` also has the days that only a stored snapshot of a statement gives.
 */
export interface Books extends Omit<Activity, "rates">, Exchange {
  /** The household's. */
  currency: string;
  accounts: BookAccount[];
  /** By last day, and of those with the same one the best last. Only an account's newest keep `dividends_due`. */
  statements: LedgerStatement[];
  /** By raw file, the years of which the ledger has lost its rows. Its statements do not cover those. */
  lost_years: Map<string, string[]>;
  /** `trades` less each cancellation and what it undoes, by trade date and time: what really changed hands. */
  fills: Trade[];
}

type Lists = Omit<Activity, "rates" | "statements"> & Pick<Books, "statements">;

function listsOf(lists: Lists, accounts: BookAccount[]): Lists {
  const lastDays = new Map(accounts.map((account) => [account.account_id, account.ended_on ?? "9999"]));
  const isHeld = (id: string, day: Day) => day <= (lastDays.get(id) ?? "");
  const held = <Item extends { account_id: string; reported_on: Day }>(rows: Item[]) =>
    rows.filter((row) => isHeld(row.account_id, row.reported_on));
  return {
    statements: lists.statements.filter(({ account_id, from }) => isHeld(account_id, from)),
    trades: held(lists.trades),
    cash: held(lists.cash),
    option_events: held(lists.option_events),
    corporate_actions: held(lists.corporate_actions),
    transfers: held(lists.transfers),
    values: lists.values.filter(({ account_id, date }) => isHeld(account_id, date)),
  };
}

/** A day's snapshot has its value, unless a later statement whose period holds that day restates it. */
function withSnapshots({ values, statements }: Ledger, stored: DailyValue[]): DailyValue[] {
  const byAccount = groupBy(statements, ({ account_id }) => account_id);
  const byDay = new Map(stored.map((value) => [`${value.date} ${value.account_id}`, value]));
  for (const value of values) {
    const { date, account_id } = value;
    const held = byDay.get(`${date} ${account_id}`);
    // Any statement will do: in a moving window, the last to give a day's value has it only as its opening.
    const restates = () => byAccount.get(account_id)?.some(({ from, to }) => from <= date && date < to);
    // Where they agree, the statement's has all its decimals.
    if (!held || held.net_liquidation === cents(value.net_liquidation) || restates())
      byDay.set(`${date} ${account_id}`, value);
  }
  return [...byDay.values()].sort((a, b) => compareText(a.date, b.date) || compareText(a.account_id, b.account_id));
}

/** The ledger of a household's accounts. `snapshots` gives what the stored snapshots know, for days that it lacks. */
export function openBooks(
  ledger: Ledger,
  accounts: BookAccount[],
  currency: string,
  snapshots: { values: DailyValue[]; rates: Rate[] },
): Books {
  const lists = listsOf(
    { ...ledger, ...withoutReplaced(ledger), values: withSnapshots(ledger, snapshots.values) },
    accounts,
  );
  const { statements, trades, cash } = lists;
  const damaged = ledger.files.filter((file) => file.lost_years.length > 0);
  return {
    ...lists,
    ...exchange(currency, { statements, accounts }, [ledger.rates, snapshots.rates], [cash, trades]),
    currency,
    accounts,
    lost_years: new Map(damaged.map((file) => [file.raw_file, file.lost_years])),
    fills: corrected(trades).fills,
  };
}

/** Rates stay those of the whole household. Without `ids` it is all of them. */
export function booksOfAccounts(books: Books, ids: Iterable<string> | undefined): Books {
  if (!ids) return books;
  const chosen = new Set(ids);
  const isChosen = ({ account_id }: { account_id: string }) => chosen.has(account_id);
  const accounts = books.accounts.filter(isChosen);
  return { ...books, ...listsOf(books, accounts), accounts, fills: books.fills.filter(isChosen) };
}
