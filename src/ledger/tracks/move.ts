import type { CashEntry, CorporateAction, Trade, Transfer } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { type Instrument, instrumentKey } from "../../model/instrument.ts";
import { compareText } from "../../model/lists.ts";
import type { Amount } from "../../model/money.ts";

/** The kinds of move, in the order in which they come on one day. Shares are reshaped after the close. */
const KINDS = [
  "unseen",
  "arrival",
  "fill",
  "departure",
  "reshaping",
  "payout",
  "exchange",
  "vanished",
  "dividend",
  "cost",
] as const;

/**
 * A change in a position or in cash. `reshaping` keeps the holder's stake, as a split does; `payout` ends it for cash;
 * `exchange` involves another company's shares. `unseen` and `vanished` are changes that no row explains.
 */
export interface Move {
  kind: (typeof KINDS)[number];
  date: Day;
  instrument: Instrument;
  quantity: number;
  cash: Amount;
  rows: (Trade | CashEntry | CorporateAction | Transfer)[];
  fill?: Trade;
  /** Of a reshaping: new shares for one old, where IBKR says. */
  ratio?: number;
}

export const SHARES = "";
export const legOf = (instrument: Instrument): string => (instrument.option ? instrumentKey(instrument) : SHARES);
export const inOrder = (a: Pick<Move, "date" | "kind">, b: Pick<Move, "date" | "kind">): number =>
  compareText(a.date, b.date) || (a.kind === b.kind ? 0 : KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
