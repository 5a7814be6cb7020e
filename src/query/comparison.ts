import { causesOf } from "../ledger/events/recent.ts";
import { addDays, type Day, earlier } from "../model/dates.ts";
import { once } from "../model/lists.ts";
import type { Between } from "../portfolio/changes.ts";
import { changesOf } from "../portfolio/changes.ts";
import { datesOf } from "../portfolio/freshness.ts";
import { lastSharedDate, newestRows } from "../portfolio/history.ts";
import { countsInPast } from "../portfolio/household.ts";
import { converter } from "../portfolio/rates.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Changes } from "../portfolio/schema/changes.ts";
import type { Snapshot } from "../portfolio/schema/snapshot.ts";
import type { Facts } from "./facts.ts";

/**
 * A snapshot against the last earlier date, or the last up to `from`, on which all its accounts had one.
 * With `ids`, only those accounts. `changes` is null when there is no such date.
 */
export function compareWithPast(
  facts: Facts,
  snapshot: Snapshot,
  ids?: Set<string>,
  from?: Day,
): { changes: Changes | null; before: Account[] } {
  const rows = facts.rows();
  const accounts = snapshot.accounts.filter(({ account_id }) => ids?.has(account_id) ?? true);
  if (accounts.length === 0) return { changes: null, before: [] };
  const { as_of } = datesOf(accounts);
  const until = from ? earlier(from, as_of) : addDays(as_of, -1);
  const idsOf = (some: { account_id: string }[]) => new Set(some.map(({ account_id }) => account_id));
  const current = idsOf(accounts.filter((account) => account.as_of === as_of));
  const shared = lastSharedDate(rows, idsOf(accounts), until);
  // An account whose data ended before the others began must not keep them from being compared.
  const date = rows.some((row) => row.as_of === shared && current.has(row.account_id))
    ? shared
    : lastSharedDate(rows, current, until);

  const present = idsOf(snapshot.accounts);
  const before = newestRows(rows, (row) => {
    if (date === undefined || row.as_of < date) return false;
    if (present.has(row.account_id)) return row.as_of === date;
    const known = facts.household().accounts.get(row.account_id);
    return known !== undefined && countsInPast(known) && row.as_of <= earlier(as_of, known.last ?? as_of);
  });
  // All of the household, since one account's statement may have the rates for another.
  const then = date && before.size > 0 ? facts.snapshotOf(before.values(), date).accounts : [];
  const { currency } = snapshot.totals;
  const compared = then.filter(({ account_id }) => ids?.has(account_id) ?? true);
  const causesIn: Between["causesIn"] = ({ account_id }) => {
    const causes = once(() => causesOf(facts.books(), account_id, date ?? as_of, as_of));
    return (position) => causes()(position);
  };
  const between = {
    currency,
    rateThen: converter(currency, then),
    rateNow: converter(currency, snapshot.accounts),
    causesIn,
  };
  return { changes: changesOf(accounts, compared, between), before: compared };
}
