import { join } from "node:path";
import { emptyLedger, type Ledger, type LedgerStatement, ROW_LISTS, type Row, type Tagged } from "../ledger/ledger.ts";
import { combined } from "../ledger/row-versions.ts";
import { compareText, distinct, groupBy } from "../model/lists.ts";
import { FOLDERS, KINDS, pathOf } from "./files.ts";
import type { StoredYear } from "./ledger-year.ts";
import { Damaged, keysOf, type OnDamage, readStored, stampOf, unlessDamaged } from "./read.ts";

type Year = Omit<Ledger, "files"> & Pick<StoredYear, "files"> & { year: string };
type StoredRow = Record<string, unknown>;

const ledgerYears = (folder: string): string[] => keysOf(folder, KINDS.ledger, /^\d{4}$/);

/** The fields are spelled out because V8 makes a hash table of a spread this wide, and each later read is then slow. */
const statementOf = (
  stored: StoredYear["statements"][number],
  query: StoredYear["queries"][number],
  tag: StoredYear["tags"][number],
): LedgerStatement => ({
  account_id: stored.account_id,
  from: stored.from,
  to: stored.to,
  generated_at: stored.generated_at,
  profit_pending: stored.profit_pending,
  base_currency: stored.base_currency,
  customer_type: stored.customer_type,
  broker_entity: stored.broker_entity,
  lot_method: stored.lot_method,
  reinvests_dividends: stored.reinvests_dividends,
  opened_on: stored.opened_on,
  closed_on: stored.closed_on,
  has_positions: stored.has_positions,
  unreadable: stored.unreadable,
  nav_change: stored.nav_change,
  cash_report: stored.cash_report,
  dividends_due: stored.dividends_due,
  sections: query.sections,
  query_lacks: query.query_lacks,
  source: tag.source,
  origin: tag.origin,
  raw_file: tag.raw_file,
});

function readYear(folder: string, year: string): Year | undefined {
  const stored = readStored(folder, KINDS.ledger, year);
  if (!stored) return undefined;
  function at<Item>(list: Item[], index: unknown): Item {
    const item = list[index as number];
    if (item === undefined) throw new Damaged(folder, pathOf(KINDS.ledger, year));
    return item;
  }
  // In place, since the rows are ours alone and a busy year has tens of thousands.
  const opened = (row: StoredRow): Tagged<Row> => {
    row.tag = at(stored.tags, row.tag);
    if (typeof row.instrument === "number") row.instrument = at(stored.instruments, row.instrument);
    if (!row.also) return row as Tagged<Row>;
    const { also, ...best } = row;
    return combined([best as Tagged<Row>, ...(also as StoredRow[]).map(opened)]);
  };
  const lists = ROW_LISTS.filter((list) => list !== "rates").map((list) => [list, stored[list].map(opened)]);
  return {
    ...Object.fromEntries(lists),
    year,
    files: stored.files,
    statements: stored.statements.map((one) =>
      statementOf(one, at(stored.queries, one.query), at(stored.tags, one.tag)),
    ),
    rates: stored.rates.flatMap(({ tag, date, to, from }) =>
      Object.entries(from).map(([currency, rate]) => ({ tag: at(stored.tags, tag), date, from: currency, to, rate })),
    ),
  };
}

/** A raw file is listed in every year that it touches, with the names of the others. It is held only if all have it. */
function filesOf(years: Year[]): Ledger["files"] {
  const listings = years.flatMap(({ year, files }) => files.map((file) => ({ ...file, year })));
  return [...groupBy(listings, (listing) => listing.raw_file)]
    .flatMap(([raw_file, listed]) => {
      const touched = distinct(listed.flatMap((listing) => listing.years)).sort();
      const reader = Math.min(...listed.map((listing) => listing.reader));
      return touched.every((year) => listed.some((at) => at.year === year)) ? { raw_file, years: touched, reader } : [];
    })
    .sort((a, b) => compareText(a.raw_file, b.raw_file));
}

/** A damaged year is left out. The statements that touch it then cover nothing, until they are read from raw/ again. */
export function readLedger(folder: string, onDamage?: OnDamage): Ledger {
  const years = ledgerYears(folder).flatMap((year) => unlessDamaged(() => readYear(folder, year), onDamage) ?? []);
  const lists = ROW_LISTS.map((list) => [list, ([] as Row[]).concat(...years.map((year) => year[list]))]);
  const files = filesOf(years);
  const held = new Set(files.map(({ raw_file }) => raw_file));
  // A statement is stored in every year that it spans, and is taken from its last.
  const statements = years.flatMap(({ year, statements }) =>
    statements.filter(({ to, raw_file }) => to.startsWith(year) && held.has(raw_file)),
  );
  return { ...emptyLedger(), ...Object.fromEntries(lists), statements, files };
}

/** Changes whenever a file that answers depend on has been written. */
export function dataStamp(folder: string): string {
  const years = ledgerYears(folder).map((year) => pathOf(KINDS.ledger, year));
  const files = [KINDS.latest, KINDS.history, KINDS.settings, KINDS.directory].map(({ path }) => path);
  return [...files, FOLDERS.snapshots, FOLDERS.raw, ...years].map((file) => stampOf(join(folder, file))).join();
}
