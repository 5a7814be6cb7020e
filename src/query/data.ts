import { join } from "node:path";
import * as z from "zod";
import type { Books } from "../ledger/books.ts";
import type { Latest } from "../ledger/latest.ts";
import { type Day, lastPossibleDay, newYorkDay } from "../model/dates.ts";
import { EXIT, Failure } from "../model/errors.ts";
import { once } from "../model/lists.ts";
import { OPTION_CODES, optionAttention, worstFirst } from "../portfolio/attention.ts";
import { recounted } from "../portfolio/day-counts.ts";
import { type Converter, converter } from "../portfolio/rates.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Attention, Snapshot } from "../portfolio/schema/snapshot.ts";
import { FOLDERS, KINDS, pathOf } from "../store/files.ts";
import { readHistory, rowsIn } from "../store/history.ts";
import { ledgerYears, readLedger } from "../store/ledger.ts";
import { hasFile, readStored, stampOf, unlessDamaged } from "../store/read.ts";
import { builderFor, summarizerFor } from "./builder.ts";
import { type Facts, factsOf } from "./facts.ts";
import { composeLatest, fingerprintOf } from "./latest.ts";
import { type ReaderSettings, rememberedIn } from "./settings.ts";

/** A snapshot with its days counted from `today`: the day of the call, or the past date that was asked for. */
export interface Portfolio<Content extends Snapshot = Snapshot> {
  snapshot: Content;
  today: Day;
  accounts: Account[];
  attention: Attention[];
  rateOf: Converter;
}

export interface Data {
  folder: string;
  now(): number;
  facts(): Facts;
  /** Undefined when no account of the household has a snapshot. There may still be a ledger. */
  portfolio(): Portfolio<Latest> | undefined;
  /** The same, for a question that cannot do without. */
  latest(): Portfolio<Latest>;
  books(): Books;
}

export function portfolioOf<Content extends Snapshot>(
  snapshot: Content,
  today: Day,
  notices: Attention[] = [],
): Portfolio<Content> {
  const accounts = snapshot.accounts.map((account) => recounted(account, today));
  const rateOf = converter(snapshot.totals.currency, accounts);
  const attention = worstFirst([
    ...optionAttention(accounts, rateOf),
    ...snapshot.attention.filter(({ code }) => !OPTION_CODES.has(code)),
    ...notices,
  ]);
  return { snapshot, today, accounts, attention, rateOf };
}

export const noSnapshot = (
  folder: string,
  fix = "Use `run` or `import` first, or point --data-dir at your data.",
): Failure => new Failure(EXIT.noInput, "no_snapshot", `There is no snapshot in ${folder}.`, fix);

export function dataOf(folder: string, now: () => number, opened: () => Pick<Data, "facts" | "portfolio">): Data {
  return {
    folder,
    now,
    facts: () => opened().facts(),
    portfolio: () => opened().portfolio(),
    latest() {
      const portfolio = opened().portfolio();
      if (!portfolio) throw noSnapshot(folder);
      return portfolio;
    },
    books: () => opened().facts().books(),
  };
}

/** latest.json, if this release made it under these settings and with a sane clock. */
function readLatest(facts: Facts, now: number): Latest | undefined {
  // Any JSON object is some release's latest.json. Only what is not even that is damaged.
  const checkForm = () => readStored(facts.folder, { ...KINDS.latest, schema: z.object({}) });
  const stored = unlessDamaged(() => readStored(facts.folder, KINDS.latest), checkForm);
  const isCurrent =
    stored?.built_with === fingerprintOf(facts.settings.preferences) && stored.as_of <= lastPossibleDay(now);
  return isCurrent ? stored : undefined;
}

function readFolder(folder: string, now: number, reader: ReaderSettings) {
  const { settings, notices } = reader.read();
  const today = newYorkDay(now);
  const build = builderFor(folder, settings.preferences, () => now);
  const rows = () => rowsIn(readHistory(folder, summarizerFor(settings.preferences, build)));
  const facts = factsOf({ folder, now, settings, build, rows, ledger: () => readLedger(folder) });
  const portfolio = once(() => {
    const stored = readLatest(facts, now);
    // With latest.json gone too, nothing would show that a whole account is only in the archive.
    if (!stored && !hasFile(folder, KINDS.latest.path) && facts.isBehindArchive())
      throw noSnapshot(folder, "Use `rebuild`.");
    const latest = stored ?? composeLatest(facts, today, today, []);
    return latest && portfolioOf(latest, today, notices);
  });
  return { facts: () => facts, portfolio };
}

/** Keeps what it has read for as long as the files, the config and the day stay the same. */
export function openData(folder: string, now: () => number, reader = rememberedIn(folder)): Data {
  let cached: { stamp: string; opened: ReturnType<typeof readFolder> } | undefined;
  return dataOf(folder, now, () => {
    const years = ledgerYears(folder).map((year) => pathOf(KINDS.ledger, year));
    const files = [KINDS.latest.path, KINDS.history.path, KINDS.settings.path, FOLDERS.snapshots, ...years];
    const stamp = [newYorkDay(now()), reader.stamp(), ...files.map((file) => stampOf(join(folder, file)))].join();
    if (cached?.stamp !== stamp) cached = { stamp, opened: readFolder(folder, now(), reader) };
    return cached.opened;
  });
}
