import type { JournalAccount } from "../../journal/account.ts";
import { book, type Held } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { post } from "../../journal/post.ts";
import { earlier } from "../../model/dates.ts";
import { distinct, memoize, once } from "../../model/lists.ts";
import type { Observation } from "../../model/observation.ts";
import type { Security } from "../../model/security.ts";
import { familyOf } from "../wash-sales/jurisdiction.ts";
import type { PaperAccount } from "./paper.ts";

/** What a trade is about. */
export interface Subject {
  traded: Security[];
  currency: string | null;
  /** A call is judged by the close before it is written. Where that is not stored, these last prices stand in. */
  lastClose: Observation;
}

/** Booking writes on entries, so the copy has its own. A cancelled entry changes no lot, and is left out. */
function copiesOf(entries: Entry[], accountOf: (account: JournalAccount) => JournalAccount): Entry[] {
  const standing = entries.filter((entry) => !entry.cancellation);
  const copies = new Map(standing.map((entry) => [entry, { ...entry, account: accountOf(entry.account) }]));
  for (const copy of copies.values()) if (copy.counterpart) copy.counterpart = copies.get(copy.counterpart);
  return [...copies.values()];
}

/**
 * The journal as it would be with a paper account's rows and positions. It has only the securities that are traded and
 * those much like them, which is all that a lot or a wash sale depends on. Its amounts stay in the trade's currency.
 */
export function journalWith(journal: Journal, paper: PaperAccount, subject: Subject): Journal {
  const { traded, lastClose } = subject;
  const currency = subject.currency ?? journal.currency;
  const { snapshotDays, snapshotOn } = paper.account;
  const changed: JournalAccount = {
    ...paper.account,
    snapshot: paper.observation,
    snapshotDays: distinct([...snapshotDays, lastClose.as_of]).sort(),
    snapshotOn: (day) =>
      day === lastClose.as_of
        ? {
            ...lastClose,
            positions: [
              ...lastClose.positions,
              ...(snapshotDays.includes(day) ? (snapshotOn(day)?.positions ?? []) : []),
            ],
          }
        : snapshotOn(day),
  };
  const accountOf = (account: JournalAccount) => (account === paper.account ? changed : account);
  const finder = { place: journal.place, named: () => undefined };
  const rows = { trades: paper.rows, option_events: [], cash: [], corporate_actions: [], transfers: [] };
  const proposed = post(rows, new Map([[changed.account_id, changed]]), finder);
  const onPaper = paper.observation.positions.map((holding) => ({
    account: changed,
    holding,
    ...journal.place(holding),
  }));

  const families = new Set(traded.map(({ symbol }) => familyOf(symbol)));
  const alike = [...journal.securities().keys()].filter(({ symbol }) => families.has(familyOf(symbol)));
  const securities = new Map<Security, { entries: Entry[]; held: Held[] }>();
  for (const security of new Set([...traded, ...alike])) {
    const { entries = [], held = [] } = journal.securities().get(security) ?? {};
    const isOwn = (item: { security: Security | null }) => item.security === security;
    securities.set(security, {
      entries: [...copiesOf(entries, accountOf), ...proposed.filter(isOwn)],
      held: traded.includes(security)
        ? [...held.filter(({ account }) => account !== paper.account), ...onPaper.filter(isOwn)]
        : held.map((one) => ({ ...one, account: accountOf(one.account) })),
    });
  }

  const analyses = memoize((analysis: (journal: Journal) => unknown) => analysis(copy));
  const copy: Journal = {
    ...journal,
    currency,
    accounts: journal.accounts.map(accountOf),
    // The last rates serve for the days to come.
    rates: {
      rateOn: (from, day, to = currency) => journal.rates.rateOn(from, earlier(day, lastClose.as_of), to),
      convert: (amount, row, from, to = currency) => journal.rates.convert(amount, row, from, to),
    },
    entries: once(() => [...securities.values()].flatMap(({ entries }) => entries)),
    securities: () => securities,
    book: memoize((security: Security) => {
      const { entries = [], held = [] } = securities.get(security) ?? {};
      return book(security, entries, held, finder);
    }),
    cached: analyses as Journal["cached"],
  };
  return copy;
}
