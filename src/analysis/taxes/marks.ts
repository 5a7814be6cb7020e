import type { JournalAccount, Scope } from "../../journal/account.ts";
import type { BookedEntry } from "../../journal/book.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { addDays, earlier } from "../../model/dates.ts";
import { tradingDayOnOrBefore } from "../../model/holidays.ts";
import { instrumentLabel } from "../../model/labels.ts";
import { groupBy } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { isNothing, less, quantityOf, toMicros, totalOf } from "../../model/micros.ts";
import { END } from "../../model/period.ts";
import { atClose } from "../../model/rates.ts";
import { isSection1256 } from "../../model/section-1256.ts";
import type { Unknown } from "../../model/unknown.ts";
import { USD } from "../dollars.ts";

/* A Section 1256 contract that is open at the year's end counts as sold at that close, and the next year starts from there. */

type Mark = { gain: Micros; unknown?: Unknown };

/** The entries of each position that an account has had in such a contract. */
const contractsOf = (journal: Journal) =>
  [...journal.securities()]
    .filter(
      ([, { entries, held }]) =>
        entries.some((one) => isSection1256(one.instrument)) || held.some((one) => isSection1256(one.holding)),
    )
    .flatMap(([security]) => journal.book(security).histories)
    .flatMap(({ entries }) => [...groupBy(entries, ({ position }) => position).values()])
    .filter(([first]) => isSection1256(first.instrument));

/** The open gain of one account's contracts at the last close up to `day`. `open` are those that the journal has open. */
function markOf(journal: Journal, account: JournalAccount, open: BookedEntry[], day: Day): Mark[] {
  const close = tradingDayOnOrBefore(day);
  const stored = account.snapshotDays.find((one) => close <= one && one <= day);
  const positions = stored && account.snapshotOn(stored)?.positions;
  const lacking = (instrument: BookedEntry["instrument"]): Mark => ({
    gain: null,
    unknown: {
      code: "no_mark",
      account_id: account.account_id,
      date: close,
      label: instrumentLabel(instrument, close),
    },
  });
  if (!positions) return open.map(({ instrument }) => lacking(instrument));
  // A contract that expired on that day can still be listed, though its result is among the year's gains.
  const isOpen = (held: (typeof positions)[number]) =>
    (held.option?.expiry ?? END) > day || open.some(({ position }) => position === journal.place(held).position);
  return positions
    .filter((held) => isSection1256(held) && isOpen(held))
    .map((held) => {
      const gain = journal.rates.convert(
        toMicros(held.unrealized_pnl),
        atClose(held.currency, close),
        held.currency,
        USD,
      );
      return gain === null ? lacking(held) : { gain };
    });
}

/** The gains that were open at the start and at the end of the scope's year. A year in progress ends at the newest statement. */
export function marksOf(journal: Journal, { accounts, period, asOf }: Scope) {
  const contracts = groupBy(journal.cached(contractsOf), ([first]) => first.account);
  const marksOn = (day: Day) =>
    accounts.flatMap((account) => {
      const open = (contracts.get(account) ?? [])
        .filter((entries) => !isNothing(quantityOf(entries.filter(({ date }) => date <= day))))
        .map(([first]) => first);
      return markOf(journal, account, open, day);
    });
  const [atStart, atEnd] = [marksOn(addDays(period.from, -1)), marksOn(earlier(period.to, asOf))];
  const [start, end] = [totalOf(atStart, ({ gain }) => gain), totalOf(atEnd, ({ gain }) => gain)];
  return { start, end, marked: less(end, start), unknown: [...atEnd, ...atStart].find((one) => one.unknown)?.unknown };
}
