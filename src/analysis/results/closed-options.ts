import type { JournalAccount } from "../../journal/account.ts";
import type { BookedEntry, PositionHistory } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { deliveryKey, hasDelivered, isDeliveredShares, isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { later } from "../../model/dates.ts";
import { distinct, groupBy, memoize } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { isNothing, less, partOf, quantityOf, totalOf } from "../../model/micros.ts";
import type { Security } from "../../model/security.ts";
import { chainStart, rolledInto } from "../wheel/rolls.ts";
import { givenUpBy } from "./amounts.ts";
import { type AccountPeriod, type Contribution, closesOf } from "./attribution.ts";

/* One option is a position from its first contract to its last, with all that it was rolled into. */

function chainsIn(journal: Journal, entries: BookedEntry[]): BookedEntry[][] {
  const joinedTo = new Map<Entry, Entry>();
  const rootOf = (entry: Entry): Entry => {
    let root = entry;
    for (let next = joinedTo.get(root); next; next = joinedTo.get(root)) root = next;
    if (root !== entry) joinedTo.set(entry, root);
    return root;
  };
  const join = (entry: Entry, other: Entry | undefined) => {
    if (other && rootOf(other) !== rootOf(entry)) joinedTo.set(rootOf(entry), rootOf(other));
  };
  const previous = new Map<string, Entry>();
  for (const entry of entries) {
    if (!isNothing(entry.before)) join(entry, previous.get(entry.position));
    previous.set(entry.position, entry);
    join(entry, chainStart(journal, entry));
    join(entry, rolledInto(journal, entry));
  }
  return [...groupBy(entries, rootOf).values()];
}

/** Returns the function that gives an option its part of what the deliveries at its strike gave up. */
function givenUpFinder(journal: Journal, { entries }: PositionHistory) {
  const shares = groupBy(entries.filter(isDeliveredShares), (entry) => deliveryKey(entry));
  const options = groupBy(entries.filter(hasDelivered), (entry) => deliveryKey(entry));
  return (option: Entry): Micros => {
    if (!hasDelivered(option)) return 0;
    const delivered = shares.get(deliveryKey(option));
    const total = delivered ? totalOf(delivered, (entry) => givenUpBy(journal, entry)) : null;
    return partOf(total, option.quantity, quantityOf(options.get(deliveryKey(option)) ?? []));
  };
}

/** The options of one account on one security that have ended, each with what it made over its life. */
function endedIn(journal: Journal, history: PositionHistory) {
  const givenUp = givenUpFinder(journal, history);
  // IBKR's cost serves for an option that is older than the ledger. Otherwise it may hold a washed loss.
  const gainOf = (entry: BookedEntry) => {
    const cost = totalOf(entry.closedLots, (lot) => lot.paid ?? lot.cost);
    return less(less(partOf(entry.proceeds, entry.closed, Math.abs(entry.quantity)), cost), givenUp(entry));
  };
  const options = history.entries.filter((entry) => isOptionEntry(entry) && entry.quantity !== 0);
  return chainsIn(journal, options).flatMap((chain) => {
    const positions = [...groupBy(chain, ({ position }) => position).values()];
    const closes = chain.filter(({ closed }) => closed > 0);
    const hasEnded = positions.every((same) => isNothing(quantityOf(same)));
    // One that was transferred ends in the account that got it.
    const isKnown = closes.length > 0 && closes.every(({ kind }) => kind !== "transfer_out" && kind !== "adjustment");
    if (!hasEnded || !isKnown) return [];
    const last = closes.at(-1) as BookedEntry;
    return { last, endedOn: closes.map(({ reportedOn }) => reportedOn).reduce(later), gain: totalOf(closes, gainOf) };
  });
}

const endedOptions = (journal: Journal) =>
  memoize((security: Security) => {
    const histories = new Map(journal.book(security).histories.map((history) => [history.account, history]));
    return memoize((account: JournalAccount) => {
      const history = histories.get(account);
      return history ? endedIn(journal, history) : [];
    });
  });

/** One contribution for each option that ended in an account's period. `entries` are those of its days. */
export function closedOptions(journal: Journal, days: AccountPeriod, entries: Entry[]): Contribution[] {
  const { account } = days;
  const [start, end] = closesOf(days);
  const closing = entries.filter((entry) => isOptionEntry(entry) && entry.effect !== "open");
  return distinct(closing.map(({ security }) => security as Security)).flatMap((security) =>
    journal
      .cached(endedOptions)(security)(account)
      .filter(({ endedOn }) => start < endedOn && endedOn <= end)
      .map(({ last: { date, instrument }, gain }): Contribution => {
        const unknown = {
          code: "premium_unknown",
          account_id: account.account_id,
          date,
          symbol: instrument.symbol,
        } as const;
        return { account, security, source: "closed", amount: gain, unknown };
      }),
  );
}
