import { type BookAccount, type Books, openBooks } from "../ledger/books.ts";
import { dayOf, heldWhole, type Ledger, ROW_LISTS, type Row } from "../ledger/ledger.ts";
import { type Day, lastPossibleDay, later } from "../model/dates.ts";
import { distinct, groupBy, once } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import { loginKey } from "../model/preferences.ts";
import type { Delivery } from "../portfolio/deliveries.ts";
import { dossiersOf } from "../portfolio/dossiers.ts";
import type { HistoryRow } from "../portfolio/history.ts";
import { countsInPast, type Household, householdOf, isExpected, type KnownAccount } from "../portfolio/household.ts";
import { currencyOfTotals } from "../portfolio/rates.ts";
import type { Snapshot } from "../portfolio/schema/snapshot.ts";
import { dayKey, readDay } from "../store/history.ts";
import { describeRaw, rawFiles } from "../store/raw.ts";
import type { Remembered } from "../store/schemas.ts";
import type { Builder } from "./builder.ts";

/** What is stored, however it was opened. Each part is read when first asked for. */
export interface Stored {
  folder: string;
  now: number;
  settings: Remembered;
  build: Builder;
  rows(): HistoryRow[];
  ledger(): Ledger;
  /** A day's observations, where the caller has just written them. */
  written?(key: string): Observation[] | undefined;
}

/** All that answers are worked out from. What is dated after tomorrow is left out. */
export interface Facts {
  folder: string;
  settings: Remembered;
  /** Oldest first. */
  rows(): HistoryRow[];
  /** The dates that were left out. */
  future(): Day[];
  /** raw/ has a statement that the ledger lacks. */
  isBehindArchive(): boolean;
  household(): Household;
  /** Of the household, or of any accounts. */
  books(accounts?: KnownAccount[]): Books;
  observationsOf(rows: Iterable<HistoryRow>): Observation[];
  /** Works out the rows' observations anew, under today's settings. There must be at least one. */
  snapshotOf(rows: Iterable<HistoryRow>, referenceDate: Day): Snapshot;
}

function until(ledger: Ledger, last: Day): Ledger {
  if (ledger.statements.every(({ to }) => to <= last)) return ledger;
  const lists = ROW_LISTS.map((list) => [list, (ledger[list] as Row[]).filter((row) => dayOf(row) <= last)]);
  return { ...ledger, ...Object.fromEntries(lists), statements: ledger.statements.filter(({ to }) => to <= last) };
}

/** A snapshot names only the reply that won, so the ledger's statements tell of the others. */
function deliveriesOf(rows: HistoryRow[], { statements }: Ledger, { untagged_deliveries }: Remembered): Delivery[] {
  const sightings = [
    ...statements.map(({ account_id, to, source, origin, raw_file }) => ({
      account_id,
      as_of: to,
      source,
      origin,
      raw_file,
    })),
    ...rows,
    ...rows.flatMap((row) => row.unread_accounts?.map((account_id) => ({ ...row, account_id })) ?? []),
  ];
  const archived = [...groupBy(sightings, (seen) => seen.raw_file)].map(([file, days]): Delivery => {
    const { source, origin } = days[0];
    const as_of = days.map((day) => day.as_of).reduce(later);
    return { source, login: describeRaw(file)?.login ?? null, fetched: origin !== "file", as_of, days };
  });
  const untagged = untagged_deliveries.map(({ as_of, accounts, ...login }): Delivery => {
    const days = accounts.map((account_id) => ({ account_id, as_of }));
    return { source: "flex_backup", login: loginKey(login), fetched: true, as_of, days };
  });
  return [...archived, ...untagged];
}

function booksOf(accounts: KnownAccount[], currency: string, ledger: Ledger, rows: HistoryRow[]): Books {
  const inBooks = accounts.map(
    (account): BookAccount => ({ ...account, ended_on: isExpected(account) ? null : account.last }),
  );
  const values = rows.flatMap(({ source, account_id, as_of: date, base_currency: currency, net_liquidation, cash }) =>
    source === "flex_backup" && net_liquidation !== null ? { account_id, date, currency, net_liquidation, cash } : [],
  );
  const rates = rows.flatMap(({ source, as_of: date, base_currency: from, rates }) =>
    from && rates && source === "flex_backup"
      ? Object.entries(rates).map(([to, rate]) => ({ date, from, to, rate }))
      : [],
  );
  return openBooks(ledger, inBooks, currency, { values, rates });
}

export function factsOf(stored: Stored): Facts {
  const { folder, settings } = stored;
  const last = lastPossibleDay(stored.now);
  const [allRows, wholeLedger] = [once(stored.rows), once(stored.ledger)];
  const rows = once(() => allRows().filter(({ as_of }) => as_of <= last));
  const ledger = once(() => until(wholeLedger(), last));
  const household = once(() => {
    const deliveries = deliveriesOf(rows(), ledger(), settings).filter(({ as_of }) => as_of <= last);
    return householdOf(dossiersOf(rows(), ledger().statements, ledger().values), deliveries, settings.preferences);
  });
  const known = () => [...household().accounts.values()];
  const currency = () =>
    currencyOfTotals(
      known().filter(({ standing }) => standing === "member"),
      settings.preferences.currency,
    );
  const books = (accounts: KnownAccount[]) => booksOf(accounts, currency(), ledger(), rows());
  const ofHousehold = once(() => books(known().filter((account) => countsInPast(account) && account.last !== null)));
  const observationsOf = (wanted: Iterable<HistoryRow>) =>
    [...groupBy(wanted, dayKey)].flatMap(([key, sameDay]) => {
      const ids = new Set(sameDay.map((row) => row.account_id));
      const all = stored.written?.(key) ?? readDay(folder, key)?.accounts ?? [];
      return all.filter(({ account_id }) => ids.has(account_id));
    });
  return {
    folder,
    settings,
    rows,
    future: () =>
      distinct([...allRows().map((row) => row.as_of), ...wholeLedger().statements.map(({ to }) => to)]).filter(
        (day) => day > last,
      ),
    isBehindArchive: once(() => {
      const whole = heldWhole(wholeLedger());
      return rawFiles(folder).some(
        ({ file, source, as_of }) => source === "flex_backup" && as_of <= last && !whole.has(file),
      );
    }),
    household,
    books: (accounts) => (accounts ? books(accounts) : ofHousehold()),
    observationsOf,
    snapshotOf: (wanted, referenceDate) =>
      stored.build(
        observationsOf(wanted),
        referenceDate,
        (id) => household().accounts.get(id)?.customer_type ?? undefined,
      ),
  };
}
