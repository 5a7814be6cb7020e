import { statSync } from "node:fs";
import { join } from "node:path";
import { type Day, newYorkDay, staleAfter } from "../model/dates.ts";
import { EXIT, Failure, quoted } from "../model/errors.ts";
import { distinct } from "../model/lists.ts";
import { notice, OPTION_CODES, optionAttention, worstFirst } from "../portfolio/attention.ts";
import { recounted } from "../portfolio/day-counts.ts";
import { type Converter, converter } from "../portfolio/rates.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Attention, Snapshot } from "../portfolio/schema/snapshot.ts";
import { assembleSnapshot, newestFirst } from "../portfolio/snapshot.ts";
import { type HistoryRow, newestRows, readAccounts, readHistory, readSnapshot } from "../store/history.ts";
import { FILES } from "../store/paths.ts";

/** A snapshot with its days counted from the day of the call. */
export interface View {
  snapshot: Snapshot;
  today: Day;
  accounts: Account[];
  attention: Attention[];
  rateOf: Converter;
}

export interface Question {
  /** An id, an alias, several of them with commas between, or "all". */
  account?: string;
  date?: Day;
  symbol?: string;
}

export interface Data {
  folder: string;
  now(): number;
  latest(): View;
  history(): HistoryRow[];
}

export function viewOf(snapshot: Snapshot, today: Day): View {
  const accounts = snapshot.accounts.map((account) => recounted(account, today));
  const attention = worstFirst([
    ...optionAttention(accounts),
    ...snapshot.attention.filter(({ code }) => !OPTION_CODES.has(code)),
  ]);
  return { snapshot, today, accounts, attention, rateOf: converter(snapshot.totals.currency, accounts) };
}

/** Keeps latest.json in memory for as long as the file and the day stay the same. */
export function openData(folder: string, now: () => number): Data {
  let cached: { stamp: string; view: View } | undefined;
  return {
    folder,
    now,
    latest() {
      const today = newYorkDay(now());
      let stamp = "";
      try {
        const { ino, size, mtimeMs } = statSync(join(folder, FILES.latest));
        stamp = `${ino} ${size} ${mtimeMs} ${today}`;
      } catch {
        // Reading it, below, names the cause.
      }
      if (cached?.stamp === stamp) return cached.view;
      const snapshot = readSnapshot(folder, FILES.latest);
      if (!snapshot) {
        throw new Failure(
          EXIT.noInput,
          "no_snapshot",
          `There is no snapshot in ${folder}.`,
          "Use `run` or `import` first, or point --data-dir at your data.",
        );
      }
      cached = { stamp, view: viewOf(snapshot, today) };
      return cached.view;
    },
    history: () =>
      readHistory(folder, (damage) => {
        throw damage;
      }),
  };
}

type Named = Pick<Account, "account_id" | "alias">;

/** The ids that `asked` names, or undefined for all. */
export function chosenIds(known: Named[], asked: string | undefined): Set<string> | undefined {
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
export function idsInHistory({ snapshot }: View, rows: HistoryRow[], asked: string | undefined): Set<string> {
  const current = snapshot.accounts.map(({ account_id }) => account_id);
  const others = distinct(rows.map((row) => row.account_id)).filter((id) => !current.includes(id));
  const known = [...snapshot.accounts, ...others.map((id) => ({ account_id: id, alias: null }))];
  return chosenIds(known, asked) ?? new Set([...current, ...snapshot.former_accounts]);
}

function viewOn(data: Data, date: Day, asked: string | undefined): View {
  const latest = data.latest();
  const rows = data.history();
  const ids = idsInHistory(latest, rows, asked);
  const own = rows.filter((row) => ids.has(row.account_id));
  const present = newestRows(own, (row) => row.as_of === date);
  if (present.size === 0) {
    const dates = distinct(own.map((row) => row.as_of)).sort();
    const nearest = [dates.findLast((day) => day < date), dates.find((day) => day > date)].filter(Boolean);
    throw new Failure(
      EXIT.noInput,
      "no_snapshot",
      `There is no snapshot of ${date}.`,
      `The nearest: ${nearest.join(" and ")}.`,
    );
  }
  const aliases = new Map(latest.accounts.map(({ account_id, alias }) => [account_id, alias]));
  const accounts = readAccounts(data.folder, present.values()).map((account) => ({
    ...account,
    alias: aliases.get(account.account_id) ?? account.alias,
  }));
  const { generated_at, totals, former_accounts } = latest.snapshot;
  const snapshot = assembleSnapshot(accounts, {
    generatedAt: generated_at,
    referenceDate: date,
    currency: totals.currency,
    directoryDate: null,
  });
  const heldAround = (id: string) =>
    own.some((row) => row.account_id === id && row.as_of < date) &&
    (aliases.has(id) || own.some((row) => row.account_id === id && row.as_of > date));
  const absent = [...ids]
    .filter((id) => !present.has(id) && heldAround(id))
    .map((id) => notice("account_unobserved", `It has no data on ${date}, so it is not in the totals.`, id));
  return viewOf(
    { ...snapshot, complete: absent.length === 0, attention: [...snapshot.attention, ...absent], former_accounts },
    latest.today,
  );
}

export function freshnessOf({ snapshot, today }: View, accounts: Account[], now: number) {
  const byAge = accounts.toSorted(newestFirst);
  const { source, origin, as_of } = byAge[0] ?? snapshot;
  const all = accounts.length === snapshot.accounts.length;
  const deadline = all ? snapshot.stale_after : staleAfter(byAge.at(-1)?.as_of ?? as_of);
  const complete = all ? snapshot.complete : accounts.every((account) => !account.carried_over);
  return {
    source,
    origin,
    as_of,
    stale: now > Date.parse(deadline),
    stale_after: deadline,
    complete,
    reference_date: today,
  };
}

/** The accounts that a question is about, and what every answer starts with. */
export function select(data: Data, { account, date }: Question) {
  const view = date ? viewOn(data, date, account) : data.latest();
  const ids = date ? undefined : chosenIds(view.accounts, account);
  const accounts = ids ? view.accounts.filter(({ account_id }) => ids.has(account_id)) : view.accounts;
  const freshness = freshnessOf(view, accounts, data.now());
  const stale = freshness.stale
    ? [notice("stale_data", `This data went out of date at ${freshness.stale_after}. Do not act on it as current.`)]
    : [];
  const attention = view.attention.filter(({ account_id }) => !ids || account_id === null || ids.has(account_id));
  return { view, accounts, head: { ...freshness, attention: worstFirst([...stale, ...attention]) } };
}
