import { gzipSync } from "node:zlib";
import { notice } from "../alerts/attention.ts";
import { type ImportMode, reasonToKeep } from "../household/precedence.ts";
import { heldWhole, type Ledger } from "../ledger/ledger.ts";
import { merger } from "../ledger/merge.ts";
import { type Day, isoInstant, lastPossibleDay } from "../model/dates.ts";
import { groupBy, once } from "../model/lists.ts";
import type { Observation, Origin, PositionStatement } from "../model/observation.ts";
import type { LoginKey } from "../model/preferences.ts";
import { explain } from "../model/unknown.ts";
import { Failure } from "../platform/errors.ts";
import { Dataset } from "../query/dataset.ts";
import { rulesIn } from "../query/snapshot.ts";
import { openDocument } from "../sources/flex/document.ts";
import { readStatement } from "../sources/flex/reader.ts";
import { forArchive } from "../sources/flex/redact.ts";
import { noPositions, refusal } from "../sources/flex/refusals.ts";
import { type Archived, readArchive } from "../sources/gateway/reader.ts";
import { archive, compress } from "../store/archive.ts";
import { dayKey } from "../store/history.ts";
import { readLedger } from "../store/ledger.ts";
import { writeLedger } from "../store/ledger-write.ts";
import { earliestInstantOf } from "../store/migrate-v1.ts";
import { type RawFile, rawFiles, readRaw } from "../store/raw.ts";
import { Damaged } from "../store/read.ts";
import { writeWhole } from "../store/write.ts";
import { fitsInMemory, MORE_MEMORY } from "./memory.ts";
import { type Delivery, deliveryOf } from "./other-days.ts";
import { openRecorder, type Recorder } from "./record.ts";
import type { Workspace } from "./workspace.ts";

/* The one way in. A reply goes into raw/ first, so the next command can catch up on whatever a kill leaves undone. */

export interface Intake {
  data: Dataset;
  store(): void;
}

/** The replies that the ledger or snapshots/ lack something of, as after an upgrade, a restore, damage or a kill. */
function notTakenIn(files: RawFile[], ledger: Ledger, recorder: Recorder): RawFile[] {
  const whole = heldWhole(ledger);
  const rows = new Map(recorder.rows().map((row) => [`${dayKey(row)} ${row.account_id}`, row]));
  for (const statement of ledger.statements) {
    const row = rows.get(`${dayKey({ ...statement, as_of: statement.to })} ${statement.account_id}`);
    if (statement.has_positions && !(row && reasonToKeep(row, statement, "catch_up"))) whole.delete(statement.raw_file);
  }
  return files.filter((raw) =>
    raw.source === "flex_backup" ? !whole.has(raw.file) : recorder.rowsOfDay(dayKey(raw)).length === 0,
  );
}

/** Earlier releases archived names that this one empties. The file keeps its name, since other files refer to it. */
function withoutNames(folder: string, file: string, archived: Buffer): Buffer {
  const kept = forArchive(archived);
  const isChanged = kept.length !== archived.length || kept.buffer !== archived.buffer;
  if (isChanged) writeWhole(folder, file, gzipSync(kept, { level: 1 }));
  return kept;
}

/** Brings the snapshots and the ledger up to date with raw/: with all of it for a `rebuild`, else with what they lack. */
export async function openImporter(workspace: Workspace, start: "catch_up" | "rebuild") {
  const { folder, config, clock, settings, onDamage, lock } = workspace;
  const readRules = () => once(() => rulesIn(folder, settings.preferences, onDamage));
  let rules = readRules();
  const recorder = openRecorder(workspace, () => rules(), start === "rebuild");
  const stored = readLedger(folder, onDamage);
  const merging = merger(stored);
  const fetched = (origin: Origin): Origin => (config.demo ? "demo" : origin);
  const observed = (readings: PositionStatement[], origin: Origin, file: string, at?: string | null): Observation[] => {
    const provenance = { origin, fetched_at: at ?? isoInstant(clock.now()), raw_files: [file] };
    return readings.map((reading) => ({ ...reading, ...provenance }));
  };

  async function storeStatement(
    { readings, activity }: ReturnType<typeof readStatement>,
    file: string,
    origin: Origin,
    mode: ImportMode,
  ) {
    const kept = await recorder.record(observed(readings, origin, file), mode);
    return { kept, added: merging.add(activity, { raw_file: file, origin }) };
  }

  async function storeLive({ readings, listed, fetched_at }: Archived, file: string, mode: ImportMode): Promise<void> {
    const read = new Set(readings.map(({ account_id }) => account_id));
    const unread = listed.filter((id) => !read.has(id));
    const noted = readings.map((reading) =>
      unread.length > 0 ? { ...reading, broker: { ...reading.broker, unread_accounts: unread } } : reading,
    );
    await recorder.record(observed(noted, fetched("gateway"), file, fetched_at), mode);
  }

  /** A reply that today's reader refuses must not stop the others, nor cost the snapshot that it once gave. */
  function reread<Content>(file: string, read: (bytes: Buffer) => Content): Content | undefined {
    try {
      return read(readRaw(folder, file));
    } catch (error) {
      if (error instanceof Damaged) onDamage(error);
      else if (error instanceof Failure)
        workspace.notices.push(
          notice(
            "archive_unreadable",
            `${file} cannot be read. ${error.message} ${error.problem.fix === MORE_MEMORY ? MORE_MEMORY : "If it is of no more use, move it out of raw/."}`,
          ),
        );
      else throw error;
      return undefined;
    }
  }

  async function readAgain({ file, as_of, source, login }: RawFile): Promise<void> {
    if (source === "cpapi_live") {
      const live = reread(file, (bytes) => readArchive(bytes, as_of));
      if (live) await storeLive({ ...live, fetched_at: live.fetched_at ?? earliestInstantOf(as_of) }, file, start);
      return;
    }
    const read = reread(file, (bytes) => {
      // A file that once ended an import for want of memory would otherwise end every run after it.
      if (start === "catch_up" && !fitsInMemory(bytes, stored))
        throw refusal("too_large", "It may not fit in the memory that Node has.", MORE_MEMORY);
      return readStatement(openDocument(withoutNames(folder, file, bytes)));
    });
    // An archive's name need not have a login, and then only its snapshot can tell that it was fetched.
    const known = recorder.rowsOfDay(dayKey({ as_of, source })).find((row) => row.raw_file === file)?.origin;
    if (read) await storeStatement(read, file, login ? fetched("web_service") : (known ?? "file"), start);
  }

  const archived = rawFiles(folder).filter(({ as_of }) => as_of <= lastPossibleDay(clock.now()));
  for (const raw of start === "rebuild" ? archived : notTakenIn(archived, stored, recorder)) await readAgain(raw);

  return {
    /** Only a statement that reads well is archived. Without `login` it comes from a file. Gives its days. */
    async statement(received: Buffer, login: LoginKey | null, mode: ImportMode = "arrival"): Promise<Delivery> {
      // This refuses at once what is no statement. The archived copy is then what is read, so `rebuild` gives the same.
      openDocument(received);
      const kept = forArchive(received);
      const document = openDocument(kept);
      const compressing = compress(kept);
      const read = readStatement(document);
      const { statements } = read.activity;
      const delivery = deliveryOf(statements, read.periodName);
      const as_of = delivery.to;
      // An account that was closed during the period need not have the section.
      if (login && statements.some(({ to, has_positions }) => to === as_of && !has_positions)) throw noPositions();
      if (as_of > lastPossibleDay(clock.now())) {
        const fix = "Check this machine's clock, and the query's Date Format.";
        throw refusal("dated_in_future", `The statement is dated ${as_of}, which is after tomorrow.`, fix);
      }
      const compressed = await compressing;
      lock.confirm();
      const file = archive(folder, { as_of, source: "flex_backup", login }, compressed);
      for (const statement of statements)
        for (const [fault] of groupBy(statement.unreadable, ({ section }) => section).values())
          workspace.log.warn(
            `${statement.account_id}: ${explain({ code: "unreadable", from: statement.from, to: statement.to, ...fault })}`,
          );
      // A run downloads OCC's list after it has begun.
      if (login) rules = readRules();
      const accounts = statements.map(({ account_id }) => account_id);
      const origin = login ? fetched("web_service") : "file";
      workspace.arrivals.push({ accounts, ...(await storeStatement(read, file, origin, mode)) });
      return delivery;
    },
    async live(data: Archived & { archive: Buffer }, as_of: Day): Promise<void> {
      const compressed = await compress(data.archive);
      lock.confirm();
      rules = readRules();
      await storeLive(data, archive(folder, { as_of, source: "cpapi_live", login: null }, compressed), "arrival");
    },
    /** Gives all that has been taken in, and the step that writes its ledger and index. */
    finish(): Intake {
      // Reading OCC's list here sets a damaged copy aside, which a dataset would only pass over.
      rules();
      const ledger = merging.result();
      function store(): void {
        lock.confirm();
        writeLedger(folder, ledger, stored);
        recorder.writeIndex();
      }
      const { notices, command } = workspace;
      const sources = { folder, now: clock.now, settings, notices, ...recorder, ledger: () => ledger };
      return { data: new Dataset({ ...sources, countsFromImport: command !== "run" }), store };
    },
  };
}

export type Importer = Awaited<ReturnType<typeof openImporter>>;
