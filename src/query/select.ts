import { type Day, isStale, staleAfter } from "../model/dates.ts";
import { EXIT, Failure, quoted } from "../model/errors.ts";
import { distinct } from "../model/lists.ts";
import { notice, worstFirst } from "../portfolio/attention.ts";
import type { Account } from "../portfolio/schema/account.ts";
import { assembleSnapshot, newestFirst } from "../portfolio/snapshot.ts";
import { type HistoryRow, newestRows, readAccounts } from "../store/history.ts";
import { type Data, type Portfolio, portfolioOf } from "./data.ts";

export interface Question {
  /** An id, an alias, several of them with commas between, or "all". */
  account?: string;
  date?: Day;
  symbol?: string;
}

type Named = Pick<Account, "account_id" | "alias">;
type Dated = Pick<Account, "account_id" | "as_of" | "source">;

/** The ids that `asked` names, or undefined for all. */
function chosenIds(known: Named[], asked: string | undefined): Set<string> | undefined {
  const wanted = asked?.trim().toLowerCase();
  if (wanted === undefined || wanted === "all") return undefined;
  const find = (name: string) =>
    known.find(({ account_id, alias }) => [account_id.toLowerCase(), alias?.toLowerCase()].includes(name.trim()));
  const found = find(wanted) ? [find(wanted)] : wanted.split(",").map(find);
  if (found.every((account) => account !== undefined)) return new Set(found.map((account) => account.account_id));
  const valid = known.slice(0, 100).map(({ account_id, alias }) => (alias ? `${account_id} (${alias})` : account_id));
  throw new Failure(
    EXIT.usage,
    "unknown_account",
    `There is no account ${quoted(asked ?? "")}.`,
    `Use one of: ${[...valid, "all"].join(", ")}.`,
  );
}

/** In the past, the household is today's accounts and those that have left it. Any stored account can be asked for by name. */
export function idsInHistory({ snapshot }: Portfolio, rows: HistoryRow[], asked: string | undefined) {
  const current = snapshot.accounts.map(({ account_id }) => account_id);
  const others = distinct(rows.map((row) => row.account_id)).filter((id) => !current.includes(id));
  const known = [...snapshot.accounts, ...others.map((id) => ({ account_id: id, alias: null }))];
  return { chosen: chosenIds(known, asked), household: new Set([...current, ...snapshot.former_accounts]) };
}

/** The whole household on that day, so that weights and rates are those that a reader of that day saw. */
function portfolioOn(
  data: Data,
  date: Day,
  asked: string | undefined,
): { portfolio: Portfolio; ids: Set<string> | undefined } {
  const latest = data.latest();
  const rows = data.history();
  const { chosen, household } = idsInHistory(latest, rows, asked);
  const dates = distinct(
    rows.filter((row) => (chosen ?? household).has(row.account_id)).map((row) => row.as_of),
  ).sort();
  if (!dates.includes(date)) {
    const nearest = [dates.findLast((day) => day < date), dates.find((day) => day > date)].filter(Boolean);
    throw new Failure(
      EXIT.noInput,
      "no_snapshot",
      `There is no snapshot of ${date}.`,
      `The nearest: ${nearest.join(" and ")}.`,
    );
  }
  const ids = new Set([...household, ...(chosen ?? [])]);
  const present = newestRows(rows, (row) => ids.has(row.account_id) && row.as_of === date);
  const current = new Map(latest.accounts.map((account) => [account.account_id, account]));
  const isLatest =
    present.size === current.size &&
    latest.accounts.every(({ account_id, as_of }) => as_of === date && present.has(account_id));
  if (isLatest) return { portfolio: latest, ids: chosen };

  const accounts = readAccounts(data.folder, present.values()).map((account) => {
    const { alias, tax_type, tax_type_source } = current.get(account.account_id) ?? account;
    return { ...account, alias, tax_type, tax_type_source };
  });
  const { generated_at, totals, former_accounts } = latest.snapshot;
  const snapshot = assembleSnapshot(accounts, {
    generatedAt: generated_at,
    referenceDate: date,
    currency: totals.currency,
    directoryDate: null,
  });
  const seen = (id: string, when: (day: Day) => boolean) =>
    rows.some((row) => row.account_id === id && when(row.as_of));
  const wasHeld = (id: string) =>
    chosen?.has(id) || (seen(id, (day) => day < date) && (current.has(id) || seen(id, (day) => day > date)));
  const absent = [...ids]
    .filter((id) => !present.has(id) && wasHeld(id))
    .map((id) => notice("account_unobserved", `It has no data on ${date}, so it is not in the totals.`, id));
  // What needed attention then. Counted from today, every option of that day would be reported as expired.
  const attention = worstFirst([...snapshot.attention, ...absent]);
  return {
    portfolio: {
      ...portfolioOf({ ...snapshot, complete: absent.length === 0, former_accounts }, latest.today),
      attention,
    },
    ids: chosen,
  };
}

/** What every answer starts with. `ids` is undefined for the whole household. */
export function headOf(
  portfolio: Portfolio,
  shown: Dated[],
  ids: Set<string> | undefined,
  latest: Portfolio,
  now: number,
) {
  const { snapshot } = portfolio;
  const byAge = shown.toSorted(newestFirst);
  const { source, as_of } = byAge[0] ?? snapshot;
  const deadline = ids ? staleAfter(byAge.at(-1)?.as_of ?? as_of) : snapshot.stale_after;
  const newest = new Map(latest.accounts.map((account) => [account.account_id, account.as_of]));
  const superseded = shown.some((account) => account.as_of < (newest.get(account.account_id) ?? ""));
  const stale = superseded || isStale(deadline, now);
  const cause = superseded
    ? `There is newer data, of ${latest.snapshot.as_of}.`
    : `This data went out of date at ${deadline}.`;
  const attention = portfolio.attention.filter(({ account_id }) => !ids || account_id === null || ids.has(account_id));
  const hasGap = attention.some(
    ({ code, account_id }) => account_id !== null && (code === "account_carried_over" || code === "account_unobserved"),
  );
  return {
    source,
    origin: portfolio.accounts.find(({ account_id }) => account_id === byAge[0]?.account_id)?.origin ?? snapshot.origin,
    as_of,
    stale,
    stale_after: deadline,
    complete: ids ? !hasGap : snapshot.complete,
    reference_date: portfolio.today,
    attention: stale
      ? worstFirst([notice("stale_data", `${cause} Do not act on it as current.`), ...attention])
      : attention,
  };
}

export type Head = ReturnType<typeof headOf>;

/** The accounts that a question is about. */
export function select(data: Data, { account, date }: Question) {
  const latest = data.latest();
  const { portfolio, ids } = date
    ? portfolioOn(data, date, account)
    : { portfolio: latest, ids: chosenIds(latest.accounts, account) };
  const accounts = ids ? portfolio.accounts.filter(({ account_id }) => ids.has(account_id)) : portfolio.accounts;
  return { portfolio, accounts, head: headOf(portfolio, accounts, ids, latest, data.now()) };
}

export function requireOrder(from: Day | undefined, to: Day | undefined): void {
  if (from && to && from > to) {
    throw new Failure(
      EXIT.usage,
      "usage",
      `The earlier date ${from} is after the later one, ${to}.`,
      "Swap or correct the dates.",
    );
  }
}
