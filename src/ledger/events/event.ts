import * as z from "zod";
import type { Day } from "../../model/dates.ts";
import { amount, day, maybeText, text } from "../../model/fields.ts";
import type { Instrument } from "../../model/instrument.ts";
import { type Amount, cents } from "../../model/money.ts";

export const EVENT_TYPES = [
  "buy",
  "sell",
  "roll",
  "assignment",
  "exercise",
  "expiry",
  "cash_settlement",
  "dividend",
  "withholding",
  "interest",
  "fee",
  "deposit",
  "withdrawal",
  "transfer",
  "corporate_action",
  "fx",
  "other",
] as const;

export const eventSchema = z.object({
  date: day("The trading day, or the day that a payment belongs to. A correction keeps that of its original."),
  reported_on: day("The day whose statement has it. Periods go by this."),
  account_id: text("IBKR's account id."),
  type: z.enum(EVENT_TYPES).describe("What happened. A cancellation has the type of what it undoes."),
  symbol: maybeText("Of a roll, the new option; of an assignment or exercise, the option. Null for plain cash."),
  quantity: amount("Change in the position of `symbol`. Null for a payment."),
  amount: amount("Effect on cash in `currency`, after costs. Of a conversion, the side that `symbol` ends in."),
  currency: maybeText("Currency of `amount` and `realized_pnl`."),
  realized_pnl: amount("IBKR's gain, after wash sales. Null where it gives none, as for a payment."),
  text: text("As a person would say it."),
});

export type EventType = (typeof EVENT_TYPES)[number];
export type EventRecord = z.infer<typeof eventSchema>;

/** The row that gives an event its account, days, currency and rate. */
export interface Booked {
  account_id: string;
  date: Day;
  reported_on: Day;
  currency: string | null;
  rate: Amount;
  time?: string | null;
}

export interface Leg {
  instrument: Instrument;
  /** Change in the position. Null for a payment. */
  quantity: Amount;
}

/** One thing that happened, of one row or several. */
export interface LedgerEvent {
  type: EventType;
  row: Booked;
  /** The first is the one that it goes by. */
  legs: Leg[];
  amount: Amount;
  /** Of a conversion, whose two sides are worth the same. */
  commission?: { currency: string | null; amount: Amount };
  realized_pnl: Amount;
  /** Made when asked for, since most events are only counted. `currency` is the one that needs no naming. */
  text(currency: string): string;
}

export const recordOf = (event: LedgerEvent, currency: string): EventRecord => ({
  date: event.row.date,
  reported_on: event.row.reported_on,
  account_id: event.row.account_id,
  type: event.type,
  symbol: event.legs[0]?.instrument.symbol ?? null,
  quantity: event.legs[0]?.quantity ?? null,
  amount: cents(event.amount),
  currency: event.row.currency,
  realized_pnl: cents(event.realized_pnl),
  text: event.text(currency),
});
