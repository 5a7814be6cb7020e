import type { BookedEntry } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { isOptionEntry } from "../../journal/entry.ts";
import type { ClosedLot } from "../../journal/lots.ts";
import type { Day } from "../../model/dates.ts";
import type { Micros } from "../../model/micros.ts";
import type { Adjusted } from "./replacements.ts";
import type { Flag } from "./schema.ts";

export type SoldLot = Adjusted<ClosedLot> & {
  /** The part of its loss that is washed for certain, beyond what IBKR has disallowed. */
  disallowed?: Micros;
  /** The part of `disallowed` that comes from the dollar rate, and so is not in IBKR's gain. */
  disallowedByRate?: Micros;
};

/** A loss on one lot of shares or options, long or short. Its sizes are in today's shares. */
export interface Loss {
  sale: BookedEntry;
  lot: SoldLot;
  shares: number;
  /** Positive. Null where the result of the sale is unknown. */
  amount: Micros;
  /** The shares that nothing has replaced for certain. */
  unmatched: number;
}

export interface Match {
  loss: Loss;
  replacement: BookedEntry;
  shares: number;
  /** The part of the loss that these shares disallow. */
  amount: Micros;
  flag: Flag | null;
  /** The loss is disallowed on any reading. If it has a flag, only which purchase replaced it takes judgement. */
  isCertain: boolean;
  /** For a roll, what the year's earlier rolls would have carried into the option that it closed. */
  chained?: Micros;
  /** Where the replacement takes over the loss: the start of its holding period. */
  carried?: { heldSince: Day | null };
}

export type Side = `${"long" | "short"} ${"shares" | "call" | "put"}`;

const LONG = { shares: "long shares", call: "long call", put: "long put" } as const;
const SHORT = { shares: "short shares", call: "short call", put: "short put" } as const;

const sideOf = ({ instrument }: Entry, isLong: boolean): Side =>
  (isLong ? LONG : SHORT)[instrument?.option ? (instrument.option.right ?? "put") : "shares"];
export const sideOpened = (entry: Entry): Side => sideOf(entry, entry.quantity > 0);
export const sideClosed = (entry: Entry): Side => sideOf(entry, entry.quantity < 0);

/** Shares that were bought, or the option to buy them. */
export const isPurchase = (entry: Entry): boolean => ["long shares", "long call"].includes(sideOpened(entry));

export const isIra = ({ account }: Entry): boolean => account.tax_class === "ira";

/** A sale of shares that were held. */
export const isDisposal = (entry: BookedEntry): boolean =>
  !isOptionEntry(entry) && entry.quantity < 0 && entry.closed > 0;

/** The rest of the purchase that is being sold replaces nothing, and nor do the other fills of its order. */
export const isSameOrder = (a: Entry, b: Entry | null): boolean =>
  a === b ||
  (!!a.fill?.order_id && a.fill.order_id === b?.fill?.order_id && a.date === b.date && a.account === b.account);
