import { expiryWarnings } from "../config/credentials.ts";
import { configError } from "../config/locate.ts";
import { addDays, type Day, daysBetween, expectedDate, isoInstant, newYorkDay } from "../model/dates.ts";
import { distinct } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import { notice, worstFirst } from "../portfolio/attention.ts";
import { changesOf } from "../portfolio/changes.ts";
import { type Deliveries, householdOf } from "../portfolio/household.ts";
import { converter } from "../portfolio/rates.ts";
import { type Attention, jsonSchema, type Snapshot } from "../portfolio/schema/snapshot.ts";
import { buildSnapshot, newestFirst } from "../portfolio/snapshot.ts";
import { openData, portfolioOf } from "../query/data.ts";
import { renderBrief } from "../report/brief.ts";
import { earlierRows, type HistoryRow, newestRows, readAccounts, readHistory, readSnapshot } from "../store/history.ts";
import { FILES, snapshotFile } from "../store/paths.ts";
import { Damaged, unlessDamaged } from "../store/read.ts";
import { readDirectory } from "../store/state.ts";
import { writeAtomically, writeJson } from "../store/write.ts";
import { type Recorded, recordHistory } from "./record.ts";
import type { Workspace } from "./workspace.ts";

export interface Publication {
  command: "run" | "import";
  observations: Observation[];
  deliveries: Deliveries;
  replaceFetched?: boolean;
}

export interface Published {
  latest: Snapshot;
  /** Accounts that were stored but are not in the household. */
  historyOnly: string[];
  notReplaced: Recorded["notReplaced"];
}

const DIRECTORY_GOOD_FOR_DAYS = 30;

/** Gives the function that works out a snapshot under today's config. */
function builder({ config, clock, folder, onDamage }: Workspace, stored: HistoryRow[], incoming: Observation[]) {
  const now = clock.now();
  const stated = [
    ...stored,
    ...incoming.map((observation) => ({ ...observation, customer_type: observation.broker.customer_type })),
  ]
    .filter((row) => row.source === "flex_backup")
    .sort((a, b) => newestFirst(b, a));
  const context = {
    generatedAt: isoInstant(now),
    expectedDate: expectedDate(now),
    currency: config.currency,
    settings: config.accounts,
    customerTypes: new Map(
      stated.flatMap((row) => (row.customer_type ? [[row.account_id, row.customer_type] as const] : [])),
    ),
    rules: {
      directory: config.option_directory.enabled ? readDirectory(folder, onDamage) : null,
      sharesPerContract: config.shares_per_contract,
      keepShares: config.keep_shares,
    },
  };
  return (observations: Observation[], referenceDate: Day) =>
    buildSnapshot(observations, { ...context, referenceDate });
}

function datedNotices({ config }: Workspace, snapshot: Snapshot, today: Day): Attention[] {
  const { as_of, option_directory_date: listed } = snapshot;
  const notices = expiryWarnings(config.flex.logins, today).map((message) => notice("token_expiring", message));
  if (as_of > addDays(today, 1)) {
    notices.push(
      notice(
        "dated_in_future",
        `The newest data is dated ${as_of}. Check this machine's clock, or remove that file from snapshots/.`,
      ),
    );
  }
  if (listed && daysBetween(listed, today) > DIRECTORY_GOOD_FOR_DAYS) {
    notices.push(
      notice("options_unchecked", `OCC's list was last downloaded on ${listed}, so options_listed may be out of date.`),
    );
  }
  return notices;
}

function publishOnce(
  workspace: Workspace,
  { command, observations, deliveries, replaceFetched = false }: Publication,
): Published {
  const { config, clock, folder } = workspace;
  const today = newYorkDay(clock.now());
  const stored = readHistory(folder);
  const build = builder(workspace, stored, observations);
  // The earlier days of a download fill the history, and are counted from their own dates as imports are.
  const freshFrom =
    [expectedDate(clock.now()), observations.toSorted(newestFirst)[0]?.as_of ?? today].sort()[0] ?? today;
  const { rows, notReplaced, newest } = recordHistory(folder, stored, observations, replaceFetched, (sameDay, asOf) =>
    build(sameDay, command === "run" && asOf >= freshFrom ? today : asOf),
  );

  const household = householdOf({
    deliveries: config.file === null || config.gateway ? deliveries : { ...deliveries, gateway: null },
    configured: config.file === null && config.flex.logins.length === 0 ? null : config.flex.logins,
    settings: config.accounts,
    observed: new Set(rows.map((row) => row.account_id)),
    today,
  });
  const current = [...newestRows(rows, (row) => household.members.has(row.account_id)).values()];
  if (current.length === 0) {
    throw configError(
      "The household has no account with data, so latest.json was not written.",
      "Check accounts.ID.include in the config. If a file was set aside as damaged, run again.",
    );
  }
  const inMemory =
    newest?.accounts.length === current.length && current.every((row) => snapshotFile(row) === snapshotFile(newest));
  const members = inMemory ? newest.accounts : readAccounts(folder, current);
  const lead = members.toSorted(newestFirst)[0];
  const referenceDate = command === "import" && lead?.origin === "file" ? lead.as_of : today;
  const snapshot = inMemory && newest.reference_date === referenceDate ? newest : build(members, referenceDate);

  const { accounts, totals } = snapshot;
  const former = household.former.filter((id) => rows.some((row) => row.account_id === id));
  const earlier = readAccounts(folder, earlierRows(rows, accounts, former));
  const latest: Snapshot = {
    ...snapshot,
    complete: snapshot.complete && household.whole,
    attention: worstFirst([
      ...snapshot.attention,
      ...household.attention,
      ...workspace.notices,
      ...datedNotices(workspace, snapshot, today),
    ]),
    changes: changesOf(accounts, earlier, totals.currency, converter(totals.currency, accounts)),
    former_accounts: former,
  };
  writeAtomically(folder, FILES.schema, [`${JSON.stringify(jsonSchema(), null, 2)}\n`]);
  writeJson(folder, FILES.latest, latest);
  const portfolio = portfolioOf(latest, today);
  writeAtomically(folder, FILES.brief, [renderBrief({ ...openData(folder, clock.now), latest: () => portfolio })]);
  const historyOnly = distinct(observations.map(({ account_id }) => account_id)).filter(
    (id) => !household.members.has(id),
  );
  return { latest, historyOnly, notReplaced };
}

/** Stores the observations, then rebuilds latest.* from history and the current config. */
export function publish(workspace: Workspace, publication: Publication): Published {
  workspace.lock.confirm();
  try {
    return publishOnce(workspace, publication);
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    // Each round sets one file aside, so this ends. latest.json may hold a copy of what was in it.
    workspace.onDamage(error);
    const copies = unlessDamaged(() => readSnapshot(workspace.folder, FILES.latest))?.accounts ?? [];
    const salvaged = copies.filter((account) => snapshotFile(account) === error.file);
    return publish(workspace, { ...publication, observations: [...salvaged, ...publication.observations] });
  }
}
