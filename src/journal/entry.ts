import type { CorporateAction, OptionEvent, Payment, Trade, Transfer } from "../model/activity.ts";
import { GRANT } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import type { Instrument } from "../model/instrument.ts";
import { compareText } from "../model/lists.ts";
import type { Micros } from "../model/micros.ts";
import { less, plus, toMicros, totalOf } from "../model/micros.ts";
import type { FxRates, Priced } from "../model/rates.ts";
import type { Placement, Security } from "../model/security.ts";
import { SHARES } from "../model/security.ts";
import type { JournalAccount } from "./account.ts";

/** The kinds of entry, each with its turn among the entries of one day. Corporate actions happen after the close. */
const TURNS = {
  /** A position that was held before the ledger starts, or that came in during a gap. No row shows it. */
  opening_balance: 0,
  transfer_in: 1,
  trade: 2,
  /** Both the option and the shares that it delivered have the kind `assignment` or `exercise`. */
  assignment: 2,
  exercise: 2,
  expiry: 2,
  /** An exchange of one currency for another. */
  conversion: 2,
  transfer_out: 3,
  /** Any action that keeps the holder's stake: a split, a stock dividend, a new ISIN or a tender placeholder. */
  split: 4,
  /** Any action that ends the stake for cash or for nothing: a buy-out, a redemption or a delisting. */
  cash_merger: 5,
  /** Any action that involves another company's shares, a spin-off included. */
  stock_merger: 6,
  /** A change in a position that no row explains, and that the newest snapshot shows. */
  adjustment: 7,
  /** A distribution on shares, or the tax withheld on one. */
  dividend: 8,
  /** Interest, a fee or any other cash row. */
  payment: 9,
  /** A deposit or a withdrawal. */
  deposit: 9,
};

/** Each category of cash, and what it is to a return. Only a `flow` is money from outside. */
export const CATEGORIES = {
  trade: "trade",
  deposit: "flow",
  transfer: "flow",
  dividend: "income",
  payment_in_lieu: "income",
  return_of_capital: "income",
  withholding: "income",
  interest: "income",
  other: "income",
  commission: "costs",
  transaction_tax: "costs",
  fee: "costs",
} as const;

/** Cash that is received is positive. */
export interface CashLeg {
  category: keyof typeof CATEGORIES;
  currency: string | null;
  amount: Micros;
}

/** A cancelled entry and the row that reverses it. Both moved cash on their own days, and neither changed any lot. */
export interface Cancellation {
  /** Undefined if it is older than the ledger. */
  original: Entry | undefined;
  reversal: Entry;
  /** The corrected trade that IBKR booked in its place. */
  rebooking?: Entry;
}

/** One of IBKR's rows, interpreted once. Amounts are in `currency`. */
export interface Entry extends Priced {
  kind: keyof typeof TURNS;
  account: JournalAccount;
  /** The trade date, or the day that a payment belongs to. Tax goes by it. Cash and returns go by `reportedOn`. */
  date: Day;
  /** The day that orders it in its position's history. For a dividend that is the day before the ex-date. */
  effectiveOn: Day;
  instrument: Instrument | null;
  security: Security | null;
  /** `SHARES`, or the key of one option on the security. */
  position: string;
  /** The change in that position. */
  quantity: number;
  /** Whether it opens or closes a position, as far as the row itself shows. Booking settles the rest. */
  effect: Trade["effect"];
  /** The change in cash. IBKR can state it where it does not state each leg. */
  netCash: Micros;
  /** The same by category, and with any legs in other currencies. */
  cash: CashLeg[];
  /** What the position brought in after costs, which is negative for a purchase. It differs from `netCash` for futures. */
  proceeds: Micros;
  /** IBKR's realized gain, after its own wash-sale adjustments. */
  gain: Micros;
  cancellation?: Cancellation;
  /** Of a rebooking: the cancelled trade and its reversal. */
  replaces?: Entry[];

  fill?: Trade;
  /** IBKR states no gain for it, so the journal's own lots give one. */
  needsOwnGain?: boolean;
  /** The rows that settled an option in cash. It is empty if they are missing, and `proceeds` is then unknown. */
  settlements?: OptionEvent[];
  payment?: Payment;
  /** The legs of a corporate action that concern this position. */
  actions?: CorporateAction[];
  /** Of a split: the new shares for one old share. */
  ratio?: number;
  transfer?: Transfer;
  /** The other side of a transfer between the household's accounts. */
  counterpart?: Entry;
}

/** Shares that were granted, or that were withheld from a grant. */
export const isGrant = ({ transfer }: Entry): boolean => transfer?.broker_type === GRANT;

type Source = Pick<Trade, "date" | "reported_on" | "currency" | "rate">;

/** An entry that moves nothing yet. */
export function newEntry(
  kind: Entry["kind"],
  account: JournalAccount,
  { date, reported_on, currency, rate }: Source,
  instrument: Instrument | null,
  placement: Placement | null,
): Entry {
  return {
    kind,
    account,
    date,
    reportedOn: reported_on,
    effectiveOn: date,
    currency,
    rate,
    base: account.baseOn(reported_on),
    instrument,
    security: placement?.security ?? null,
    position: placement?.position ?? SHARES,
    quantity: 0,
    effect: null,
    netCash: 0,
    cash: [],
    proceeds: 0,
    gain: 0,
    // Entries that all have the same fields are read much faster. The last six are those that booking fills in.
    cancellation: undefined,
    replaces: undefined,
    fill: undefined,
    needsOwnGain: undefined,
    settlements: undefined,
    payment: undefined,
    actions: undefined,
    ratio: undefined,
    transfer: undefined,
    counterpart: undefined,
    before: undefined,
    opened: undefined,
    closed: undefined,
    isUncertain: undefined,
    paid: undefined,
    closedLots: undefined,
  } as Entry;
}

/** Starts the entry for a row, with its account and security looked up. */
export type EntryOpener = (
  kind: Entry["kind"],
  row: Source & { account_id: string },
  instrument: Instrument | null,
) => Entry;

export function addCash(entry: Entry, category: CashLeg["category"], amount: Micros): Entry {
  entry.cash.push({ category, currency: entry.currency, amount });
  entry.netCash = plus(entry.netCash, amount);
  entry.proceeds = plus(entry.proceeds, amount);
  return entry;
}

/** The entry of a trade, an assignment, an exercise, an expiry or a conversion. */
export type Fill = Entry & { fill: Trade; instrument: Instrument };

export const isFill = <Some extends Entry>(entry: Some): entry is Some & Fill => entry.fill !== undefined;
export const isReversal = (entry: Entry): boolean => entry.cancellation?.reversal === entry;
export const isOptionEntry = ({ position }: Entry): boolean => position !== SHARES;
export const isDelivery = ({ kind }: Entry): boolean => kind === "assignment" || kind === "exercise";

/** An option that ended by delivering shares. It realizes nothing itself, since its premium goes to the shares. */
export const hasDelivered = (entry: Entry): boolean => isDelivery(entry) && isOptionEntry(entry) && !entry.settlements;

/** Shares that an assignment or an exercise moved. */
export const isDeliveredShares = (entry: Entry): boolean => isDelivery(entry) && !isOptionEntry(entry);

/** Nobody pays the price of these. Only its changes move cash. */
export const isFutureOrCfd = (instrument: Instrument | null): boolean =>
  instrument?.asset_class === "future" || instrument?.asset_class === "cfd";

/** IBKR's gain on a fill, before its wash-sale adjustments. */
export const gainBeforeWashes = (gain: Micros, fill: Trade | undefined): Micros =>
  less(
    gain,
    totalOf(fill?.washes ?? [], (wash) => toMicros(wash.realized_pnl)),
  );

/** Whether the assignment or exercise of an option buys shares, rather than sells them. */
const buysShares = ({ instrument, quantity }: Entry): boolean => (instrument?.option?.right === "put") === quantity > 0;

/** An option and the shares that it delivered have the same key. A `price` of null gives that of shares without a price. */
export function deliveryKey(entry: Entry, price?: null): string {
  const [buys, strike] = isOptionEntry(entry)
    ? [buysShares(entry), entry.instrument?.option?.strike]
    : [entry.quantity > 0, entry.fill?.price];
  return `${entry.account.account_id} ${entry.date} ${buys} ${price === undefined ? (strike ?? null) : price}`;
}

export const inOrder = (a: Entry, b: Entry): number =>
  compareText(a.effectiveOn, b.effectiveOn) ||
  TURNS[a.kind] - TURNS[b.kind] ||
  compareText(a.fill?.time ?? null, b.fill?.time ?? null);

/** An entry's commission in the household's currency. */
export const commissionOf = (entry: Entry, rates: FxRates): Micros =>
  totalOf(entry.cash, (leg) => (leg.category === "commission" ? rates.convert(leg.amount, entry, leg.currency) : 0));
