import type { Section } from "../../model/activity.ts";
import { weekdayBefore } from "../../model/dates.ts";
import type { Account } from "../../portfolio/schema/account.ts";
import type { Books } from "../books.ts";
import { overlap, type Period } from "../periods.ts";
import { holes, spanFinder } from "../spans.ts";

/** What is known of one account: the first and last day of its trades, and its newest snapshot. */
export interface Sight extends Period {
  hasTrades: boolean;
  /** Weekdays without Trades, from the first day up to the snapshot. */
  holes: Period[];
  snapshot: Account | undefined;
  /** Whether a section is absent on some day of a period that has Trades. */
  lacks(section: Section, period: Period): boolean;
}

export function sightsOf(books: Books, accounts: Account[]): (accountId: string) => Sight {
  const spansOf = spanFinder(books);
  const snapshots = new Map(accounts.map((account) => [account.account_id, account]));
  const known = new Map<string, Sight>();
  function work(id: string): Sight {
    const snapshot = snapshots.get(id);
    const spans = spansOf(id, "trades");
    const to = spans.at(-1)?.to ?? snapshot?.as_of ?? books.statements.at(-1)?.to ?? "1970-01-01";
    const from = spans[0]?.from ?? to;
    // Live positions are always a day ahead of the newest statement.
    const due = snapshot?.source === "cpapi_live" ? weekdayBefore(snapshot.as_of) : snapshot?.as_of;
    const absent = new Map<Section, Period[]>();
    return {
      from,
      to,
      hasTrades: spans.length > 0,
      holes: holes(spans, { from, to: due && due > to ? due : to }),
      snapshot,
      lacks(section, period) {
        const days = absent.get(section) ?? spans.flatMap((span) => holes(spansOf(id, section), span));
        absent.set(section, days);
        return days.some((hole) => overlap(hole, period));
      },
    };
  }
  return (id) => {
    const sight = known.get(id) ?? work(id);
    known.set(id, sight);
    return sight;
  };
}
