import { createHash } from "node:crypto";
import project from "../../package.json" with { type: "json" };
import { expiryWarnings } from "../config/credentials.ts";
import { headlinesOf } from "../ledger/headlines.ts";
import type { Latest } from "../ledger/latest.ts";
import { type Day, daysBetween } from "../model/dates.ts";
import { type Preferences, preferencesSchema } from "../model/preferences.ts";
import { notice, withAliases, worstFirst } from "../portfolio/attention.ts";
import { householdAttention, isComplete } from "../portfolio/freshness.ts";
import { type HistoryRow, newestRows } from "../portfolio/history.ts";
import { countsInPast } from "../portfolio/household.ts";
import type { Attention } from "../portfolio/schema/attention.ts";
import type { LeftOut } from "../portfolio/schema/household.ts";
import { compareWithPast } from "./comparison.ts";
import type { Facts } from "./facts.ts";

const DIRECTORY_GOOD_FOR_DAYS = 30;

/** Parsed first, which puts the keys in one order. */
export const fingerprintOf = (preferences: Preferences): string =>
  createHash("sha256")
    .update(JSON.stringify([project.version, preferencesSchema.parse(preferences, { jitless: true })]))
    .digest("hex")
    .slice(0, 12);

/** Each member's newest row. */
export function currentRows(facts: Facts): HistoryRow[] {
  const { accounts } = facts.household();
  const isCurrent = ({ account_id, as_of }: HistoryRow) => {
    const known = accounts.get(account_id);
    return known?.standing === "member" && as_of <= (known.closed_on ?? as_of);
  };
  return [...newestRows(facts.rows(), isCurrent).values()];
}

export const leftOut = (facts: Facts): LeftOut[] =>
  [...facts.household().accounts.values()].flatMap(({ account_id, standing, last }) =>
    standing === "member" || last === null ? [] : { account_id, reason: standing, last_on: last },
  );

function* datedNotices(facts: Facts, listedOn: Day | null, today: Day): Generator<Attention> {
  for (const message of expiryWarnings(facts.settings.preferences.logins ?? [], today))
    yield notice("token_expiring", message);
  const [future] = facts.future();
  if (future) {
    const fix = "Check this machine's clock. If it is right, remove the files of that date from snapshots/ and raw/.";
    yield notice("dated_in_future", `Data dated ${future} is ignored, since that is after tomorrow. ${fix}`);
  }
  if (listedOn && daysBetween(listedOn, today) > DIRECTORY_GOOD_FOR_DAYS)
    yield notice(
      "options_unchecked",
      `OCC's list was last downloaded on ${listedOn}, so options_listed may be out of date.`,
    );
}

/** The content of latest.json. Undefined when no member has a snapshot. `notices` are those of the job at hand. */
export function composeLatest(facts: Facts, today: Day, referenceDate: Day, notices: Attention[]): Latest | undefined {
  const rows = currentRows(facts);
  if (rows.length === 0) return undefined;
  const snapshot = facts.snapshotOf(rows, referenceDate);
  const { accounts, holdings, cannot_know, option_directory_date, ...head } = snapshot;
  const household = facts.household();
  const known = [...household.accounts.values()];
  const { changes, before } = compareWithPast(facts, snapshot);
  const { notices: fromLedger, ...headlines } = headlinesOf(facts.books(), snapshot, before);
  const added = [
    ...householdAttention(household, new Set(rows.map((row) => row.account_id))),
    ...notices,
    ...fromLedger,
    ...datedNotices(facts, option_directory_date, today),
  ];
  const attention = worstFirst([...snapshot.attention, ...withAliases(added, known)]);
  return {
    ...head,
    complete: isComplete(attention),
    attention,
    changes,
    ...headlines,
    cannot_know,
    option_directory_date,
    former_accounts: known.flatMap((account) =>
      countsInPast(account) && account.standing !== "member" && account.last ? account.account_id : [],
    ),
    left_out_accounts: leftOut(facts),
    built_with: fingerprintOf(facts.settings.preferences),
    accounts,
    holdings,
  };
}
