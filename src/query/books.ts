import { type Books, booksOfAccounts } from "../ledger/books.ts";
import { type Day, newYorkDay } from "../model/dates.ts";
import { distinct } from "../model/lists.ts";
import { notice } from "../portfolio/attention.ts";
import { householdAttention, type Sourced } from "../portfolio/freshness.ts";
import { newestRows } from "../portfolio/history.ts";
import { countsInPast, isExpected, type KnownAccount } from "../portfolio/household.ts";
import type { Account } from "../portfolio/schema/account.ts";
import { type Data, noSnapshot } from "./data.ts";
import { type Choice, chooseInPast, headOf, type Question } from "./select.ts";

export const statedDays = ({ statements }: Books): Sourced[] =>
  statements.map(({ account_id, to, source, origin }) => ({ account_id, as_of: to, source, origin }));

/** The head of an answer about the past, dated by the newest of `dated` for each account that has not ended. */
export function headOfPast(data: Data, accounts: KnownAccount[], dated: Sourced[], choice: Choice | undefined) {
  const newestOf = (some: KnownAccount[]) => {
    const ids = new Set(some.map(({ account_id }) => account_id));
    return [...newestRows(dated, ({ account_id }) => ids.has(account_id)).values()];
  };
  const members = newestOf(accounts.filter(({ standing }) => standing === "member"));
  const shown = members.length > 0 ? members : newestOf(accounts);
  if (shown.length === 0) throw noSnapshot(data.folder);
  const household = data.facts().household();
  // With a ledger and no snapshot at all, no account's positions are missed.
  const attention = data.portfolio()?.attention ?? householdAttention(household, new Set(household.accounts.keys()));
  const behind = data.facts().isBehindArchive()
    ? [notice("ledger_behind", "raw/ has statements that the ledger lacks. Use `rebuild`.")]
    : [];
  return headOf(data, shown, [...behind, ...attention], choice, newYorkDay(data.now()));
}

/** The ledger of the accounts that a question is about. Live data has no part in it, so `head.as_of` is a statement's. */
export function selectBooks(data: Data, { account }: Pick<Question, "account">) {
  const facts = data.facts();
  const { choice, accounts, household: counted } = chooseInPast(data, account);
  const household = accounts.every(countsInPast) ? facts.books() : facts.books(distinct([...counted, ...accounts]));
  const books = booksOfAccounts(household, choice?.ids);
  const stated = [...statedDays(books), ...facts.rows().filter(({ source }) => source === "flex_backup")];
  const hasStatements = accounts.some(
    (known) => isExpected(known) && stated.some((row) => row.account_id === known.account_id),
  );
  const head = headOfPast(data, accounts, hasStatements ? stated : [...stated, ...facts.rows()], choice);
  const portfolio = data.portfolio();
  const all = portfolio?.snapshot.accounts ?? [];
  const current = choice ? all.filter(({ account_id }) => choice.ids.has(account_id)) : all;
  return { head, books, household, accounts: current, allAccounts: all };
}

/** Each of the household's accounts as its last statement up to `day` had it. */
export function accountsOn(data: Data, day: Day): Account[] {
  const facts = data.facts();
  const ids = new Set(facts.books().accounts.map(({ account_id }) => account_id));
  const rows = newestRows(
    facts.rows(),
    (row) => row.source === "flex_backup" && row.as_of <= day && ids.has(row.account_id),
  );
  return rows.size > 0 ? facts.snapshotOf(rows.values(), day).accounts : [];
}
