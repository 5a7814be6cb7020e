import { emptyLedger, type Ledger, type LedgerStatement, ROW_LISTS, type Row, type Tagged } from "../ledger/ledger.ts";
import { combined } from "../ledger/versions.ts";
import { compareText, distinct, groupBy } from "../model/lists.ts";
import { KINDS, pathOf } from "./files.ts";
import type { StoredYear } from "./ledger-year.ts";
import { Damaged, keysOf, type OnDamage, readStored, unlessDamaged } from "./read.ts";

type Year = Omit<Ledger, "files"> & Pick<StoredYear, "files"> & { year: string };
type StoredRow = Record<string, unknown>;

export const ledgerYears = (folder: string): string[] => keysOf(folder, KINDS.ledger, /^\d{4}$/);

function readYear(folder: string, year: string): Year | undefined {
  const stored = readStored(folder, KINDS.ledger, year);
  if (!stored) return undefined;
  function at<Item>(list: Item[], place: unknown): Item {
    const item = list[place as number];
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
    statements: stored.statements.map(({ tag, query, ...figures }) =>
      Object.assign(figures, at(stored.queries, query), at(stored.tags, tag)),
    ),
    rates: stored.rates.flatMap(({ tag, date, to, from }) =>
      Object.entries(from).map(([currency, rate]) => ({ tag: at(stored.tags, tag), date, from: currency, to, rate })),
    ),
  };
}

/** A raw file is listed in every year that it touches, with the names of the others. That shows any that lacks it. */
function filesOf(years: Year[]): Ledger["files"] {
  const listings = years.flatMap(({ year, files }) => files.map((file) => ({ ...file, year })));
  return [...groupBy(listings, (listing) => listing.raw_file)]
    .map(([raw_file, listed]) => {
      const touched = distinct(listed.flatMap((listing) => listing.years)).sort();
      return { raw_file, years: touched, lost_years: touched.filter((year) => !listed.some((at) => at.year === year)) };
    })
    .sort((a, b) => compareText(a.raw_file, b.raw_file));
}

/** A statement is in every year that it spans, and is taken from the last one that has it. */
function statementsOf(years: Year[]): LedgerStatement[] {
  const lastYears = (raw_file: string) => years.filter(({ files }) => files.some((file) => file.raw_file === raw_file));
  const isInLater = ({ raw_file, to }: LedgerStatement, year: string) =>
    !to.startsWith(year) && lastYears(raw_file).some((other) => other.year > year && other.year <= to.slice(0, 4));
  return years
    .flatMap(({ year, statements }) => statements.filter((statement) => !isInLater(statement, year)))
    .sort((a, b) => compareText(a.to, b.to));
}

/** A damaged year is left out. Its days are then gaps, and its raw files are not held whole. */
export function readLedger(folder: string, onDamage?: OnDamage): Ledger {
  const years = ledgerYears(folder).flatMap((year) => unlessDamaged(() => readYear(folder, year), onDamage) ?? []);
  const lists = ROW_LISTS.map((list) => [list, ([] as Row[]).concat(...years.map((year) => year[list]))]);
  return { ...emptyLedger(), ...Object.fromEntries(lists), statements: statementsOf(years), files: filesOf(years) };
}
