import type { Instrument } from "../model/instrument.ts";
import { compareText, concatenated, distinct, groupBy, memoize } from "../model/lists.ts";
import type { Micros } from "../model/micros.ts";
import { addQuantity, less, partOf, plus, quantityOf, shareOut, toMicros, totalOf } from "../model/micros.ts";
import type { Holding } from "../model/observation.ts";
import type { Securities, Security } from "../model/security.ts";
import type { JournalAccount } from "./account.ts";
import { carriedCosts } from "./carried-cost.ts";
import type { Entry } from "./entry.ts";
import { deliveryKey, hasDelivered, inOrder, isDeliveredShares, isDelivery, isOptionEntry } from "./entry.ts";
import type { BookedLot, ClosedLot } from "./lots.ts";
import { bookedLot, closeLots, lotsOfHolding, takeAll, withTotalCost } from "./lots.ts";
import { missingEntries } from "./opening-balances.ts";

/* Booking walks through one security's entries in order, and decides what each opened and which lots it closed. */

export interface BookedEntry extends Entry {
  security: Security;
  instrument: Instrument;
  /** The position before it. */
  before: number;
  /** How much of its quantity opened a position, and how much closed one. Both are positive. */
  opened: number;
  closed: number;
  /** Neither the row nor a snapshot shows whether it opened a position or closed an older one. */
  isUncertain: boolean;
  /** What the opened part cost, with the premium of an option that delivered it. */
  paid: Micros;
  closedLots: ClosedLot[];
}

/** All that one account did in one security and its options. */
export interface PositionHistory {
  account: JournalAccount;
  security: Security;
  entries: BookedEntry[];
  /** Its positions in the account's newest snapshot. */
  held: Holding[];
  /** The open lots of one of those. */
  lotsOf(holding: Holding): BookedLot[];
  /**
   * IBKR's cost of what an entry moved without cash: positive for an opening balance or a transfer in of shares, and
   * negative for a transfer out or a short position. It is 0 for other entries, and null where IBKR gives no cost.
   */
  carriedCost(entry: Entry): Micros;
}

export interface Book {
  /** The entries of all accounts, in order. */
  entries: BookedEntry[];
  histories: PositionHistory[];
}

export type Held = { account: JournalAccount; holding: Holding; position: string };

/** One account's running position in the shares or in one option. */
type Inventory = { quantity: number; lots: BookedLot[] };

/** The one rule for open or close. IBKR's word comes first, and otherwise an entry closes what is held against it. */
function closedBy({ effect, fill, quantity }: Entry, before: number): number {
  const size = Math.abs(quantity);
  if (fill && effect === "open") return 0;
  if (fill && effect === "close") return size;
  if (fill?.lots.length) return Math.min(size, Math.abs(quantityOf(fill.lots)));
  return before * quantity < 0 ? Math.min(size, Math.abs(before)) : 0;
}

/**
 * An assigned or exercised option realizes nothing itself: its premium goes into the cost or the proceeds of the shares.
 * Returns the function that gives a delivery of shares its part of that premium.
 */
function premiumFinder(entries: Entry[]): (entry: Entry) => Micros {
  const options = groupBy(
    entries.filter((entry) => isDelivery(entry) && isOptionEntry(entry)),
    (entry) => deliveryKey(entry),
  );
  const premiumOf = ({ fill, closedLots }: Entry & { closedLots?: ClosedLot[] }) =>
    toMicros(fill?.cost_basis ?? null) ??
    (closedLots
      ? less(
          0,
          totalOf(closedLots, (lot) => lot.cost),
        )
      : null);
  const sharesOf = ({ quantity, instrument }: Entry) => Math.abs(quantity) * (instrument?.multiplier ?? 100);
  return (entry) => {
    const delivering = isDeliveredShares(entry) && options.get(deliveryKey(entry));
    if (!delivering) return 0;
    return partOf(totalOf(delivering, premiumOf), Math.abs(entry.quantity), totalOf(delivering, sharesOf) ?? 0);
  };
}

/** A merger's row names no lots. Those of shares that are older than the ledger are in the last snapshot before it. */
function datedBySnapshot(inventory: Inventory, entry: Entry, securities: Securities): BookedLot[] {
  const { account, date, security } = entry;
  const day = account.snapshotDays.findLast((stored) => stored < entry.reportedOn && stored <= date);
  const isUndated = inventory.lots.some(({ openedOn }) => openedOn === null);
  const positions = (isUndated && day && account.snapshotOn(day)?.positions) || [];
  const holding = positions.find((held) => !held.option && securities.place(held).security === security);
  const isUsable = holding?.quantity === inventory.quantity && holding.tax_lots.length > 0;
  return isUsable ? lotsOfHolding(holding, inventory.lots, account.lot_method) : inventory.lots;
}

/**
 * Shares arrive before the day's trades of their new account, but leave after those of their old one. So the sender's
 * entries up to the transfer are booked first. Each account's own order stays.
 */
function sendersFirst(entries: Entry[]): Iterable<Entry> {
  if (!entries.some(({ counterpart }) => counterpart)) return entries;
  const ordered = new Set<Entry>();
  for (const [index, entry] of entries.entries()) {
    const sent = entry.kind === "transfer_in" ? entry.counterpart : undefined;
    const between = sent && !ordered.has(sent) ? entries.slice(index, entries.indexOf(sent, index) + 1) : [];
    for (const other of between) if (other.account === sent?.account) ordered.add(other);
    ordered.add(entry);
  }
  return ordered;
}

/** Books the entries, which are in order and complete with opening balances. Returns each account's final inventories. */
function bookEntries(entries: Entry[], securities: Securities) {
  const inventories = memoize((_: JournalAccount) => memoize((_: string): Inventory => ({ quantity: 0, lots: [] })));
  const inventoryOf = ({ account, position }: Entry) => inventories(account)(position);
  /** The lots of a transfer within the household leave their account when either side is first booked. */
  const lotsSent = memoize((out: Entry) =>
    takeAll(inventoryOf(out).lots, Math.abs(out.quantity), out.account.lot_method),
  );
  const premiumOf = premiumFinder(entries);

  for (const entry of sendersFirst(entries)) {
    const { kind, fill, quantity, counterpart } = entry;
    const inventory = inventoryOf(entry);
    const before = inventory.quantity;
    const after = addQuantity(before, quantity);
    const isSplit = kind === "split" && before * after > 0;
    const closed = isSplit ? 0 : closedBy(entry, before);
    const opened = isSplit ? 0 : addQuantity(Math.abs(quantity), -closed);
    const proceedsFor = shareOut(fill ? plus(entry.proceeds, premiumOf(entry)) : null, Math.abs(quantity));
    let closedLots: ClosedLot[] = [];

    if (isSplit) {
      for (const lot of inventory.lots) {
        lot.quantity = addQuantity(0, (lot.quantity * after) / before);
        lot.splitRatio *= after / before;
      }
    } else if (counterpart && kind === "transfer_out") closedLots = lotsSent(entry).map((lot) => ({ ...lot, gain: 0 }));
    else if (closed > 0) {
      if (kind === "cash_merger") inventory.lots = datedBySnapshot(inventory, entry, securities);
      closedLots = closeLots(inventory.lots, entry, closed, proceedsFor(closed));
    }
    // No lot outlasts its position, whatever rows the ledger lacks.
    if (before * after <= 0) inventory.lots = [];

    const paid = entry.transfer && opened > 0 ? toMicros(entry.transfer.cost_basis) : less(0, proceedsFor(opened));
    if (counterpart && kind === "transfer_in") {
      const received = lotsSent(counterpart).map((lot) => ({ ...lot }));
      if (received.some(({ cost }) => cost === null)) withTotalCost(received, paid);
      inventory.lots = inventory.lots.concat(received).sort((a, b) => compareText(a.openedOn, b.openedOn));
    } else if (opened > 0) inventory.lots.push(bookedLot(opened, entry, paid));
    inventory.quantity = after;

    // A row that is marked as both does not say how much of it closed.
    const omitsOpenOrClose =
      !!fill && (fill.effect === "both" || (entry.effect === null && fill.realized_pnl === null));
    const isUncertain = omitsOpenOrClose && closed === 0 && !entry.account.snapshot;
    Object.assign(entry, { before, opened, closed, isUncertain, paid, closedLots });
  }
  return inventories;
}

/** Books one security across all accounts, so that a lot keeps its cost and dates when it moves between them. */
export function book(security: Security, posted: Entry[], held: Held[], securities: Securities): Book {
  const standing = groupBy(posted.filter((entry) => !entry.cancellation).sort(inOrder), (entry) => entry.account);
  const holdings = groupBy(held, ({ account }) => account);
  const accounts = distinct([...standing.keys(), ...holdings.keys()]);

  const completed = concatenated(
    accounts.map((account) => {
      const own = standing.get(account) ?? [];
      const changes = groupBy(
        own.filter(({ quantity }) => quantity !== 0),
        ({ position }) => position,
      );
      const positions = groupBy(holdings.get(account) ?? [], ({ position }) => position);
      const missing = distinct([...changes.keys(), ...positions.keys()]).flatMap((position) => {
        const inSnapshot = positions.get(position)?.map(({ holding }) => holding) ?? [];
        return missingEntries(changes.get(position) ?? [], inSnapshot, account, { security, position }, securities);
      });
      return [...own, ...missing];
    }),
  );
  const inventories = bookEntries(completed.sort(inOrder), securities);

  const entries = completed as BookedEntry[];
  const byAccount = groupBy(entries, ({ account }) => account);
  const carriedCost = carriedCosts(entries, () => histories.flatMap(({ held, lotsOf }) => held.flatMap(lotsOf)));
  const histories: PositionHistory[] = accounts.map((account) => ({
    carriedCost,
    account,
    security,
    entries: byAccount.get(account) ?? [],
    held: holdings.get(account)?.map(({ holding }) => holding) ?? [],
    lotsOf: (holding: Holding) =>
      lotsOfHolding(holding, inventories(account)(securities.place(holding).position).lots, account.lot_method),
  }));
  return { entries, histories };
}

/** The new shares for one old share in a split. Where IBKR states no ratio, the quantities give it. */
export const splitRatioOf = ({ ratio, before, quantity }: BookedEntry): number | undefined =>
  ratio ?? (before * (before + quantity) > 0 ? (before + quantity) / before : undefined);

/** Whether an entry opened or closed a position. Null if that is uncertain. */
export const bookedEffect = ({ opened, closed, isUncertain }: BookedEntry): Entry["effect"] =>
  isUncertain ? null : closed === 0 ? "open" : opened === 0 ? "close" : "both";

/** IBKR's realized gain, or that of the journal's lots where IBKR states none. */
export function realizedBy(entry: BookedEntry): Micros {
  if (!entry.needsOwnGain) return entry.gain;
  if (entry.isUncertain) return null;
  return hasDelivered(entry) ? 0 : totalOf(entry.closedLots, (lot) => (entry.proceeds === null ? null : lot.gain));
}
