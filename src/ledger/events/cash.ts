import type { CashEntry, CorporateAction, Transfer } from "../../model/activity.ts";
import { daysBetween } from "../../model/dates.ts";
import { instrumentKey } from "../../model/instrument.ts";
import { instrumentLabel, shortDate } from "../../model/labels.ts";
import { groupBy } from "../../model/lists.ts";
import { sum } from "../../model/money.ts";
import { actionKey } from "../tracks/stocks.ts";
import type { EventType, LedgerEvent } from "./event.ts";
import { gainOrLoss, sumOfMoney, units } from "./phrases.ts";

/* Events that are not trades: payments, corporate actions and transfers. */

type Entries = [CashEntry, ...CashEntry[]];

const isDividend = ({ type }: CashEntry): boolean => type === "dividend" || type === "payment_in_lieu";

/** Lent shares split a dividend in two under one action id, and only its text says which part a tax is on. */
const isInLieu = ({ type, description }: CashEntry): boolean =>
  type === "payment_in_lieu" || (type === "withholding" && /in lieu/i.test(description ?? ""));

/** Shared by a dividend and its tax, as one day's statement has them. */
const paymentKey = (entry: CashEntry): string =>
  [entry.account_id, entry.reported_on, entry.currency, entry.instrument && instrumentKey(entry.instrument)]
    .concat(entry.action_id ?? entry.date, String(isInLieu(entry)))
    .join(" ");

function typeOf({ type }: CashEntry, amount: number): EventType {
  if (type === "deposit") return amount < 0 ? "withdrawal" : "deposit";
  return type === "payment_in_lieu" ? "dividend" : type;
}

function paymentText(entries: Entries, amount: number, tax: number, usual: string): string {
  const [entry] = entries;
  const much = sumOfMoney(amount, entry, usual);
  const on = entry.instrument ? ` on ${instrumentLabel(entry.instrument, entry.date)}` : "";
  // A weekend can lie between a payment and its report. More than that is a correction.
  const of = daysBetween(entry.date, entry.reported_on) > 4 ? ` for ${shortDate(entry.date, entry.reported_on)}` : "";
  const detail = entry.description ? ` (${entry.description})` : "";
  const isCorrected = entries.some((other) => other.amount * entry.amount < 0);
  const change = amount === 0 ? "no change" : `${much} ${amount < 0 ? "taken" : "credited"}`;
  switch (typeOf(entry, amount)) {
    case "dividend": {
      const name = `${isInLieu(entry) ? "Payment in lieu of a dividend" : "Dividend"}${on}`;
      if (isCorrected) return `${name}${of} corrected: ${change}`;
      if (amount < 0) return `${name}${of} charged or reversed: ${much}`;
      const net = sumOfMoney(sum([amount, tax]), entry, usual);
      return `${name}${of}: ${much}${tax < 0 ? `, or ${net} after tax` : ""}`;
    }
    case "withholding":
      if (isCorrected) return `Tax withheld${on}${of} corrected: ${change}`;
      return amount > 0 ? `Tax withheld${on}${of} refunded: ${much}` : `Tax withheld${on}${of}: ${much}`;
    case "interest":
      return `Interest ${amount < 0 ? "paid" : "received"}${on}: ${much}`;
    case "fee":
      return `Fee${amount > 0 ? " refunded" : ""}${on}: ${much}${detail}`;
    case "deposit":
      return `Deposited ${much}`;
    case "withdrawal":
      return `Withdrew ${much}`;
    default:
      return `${entry.broker_type ?? "Cash transaction"}${on}: ${much} ${amount < 0 ? "paid" : "received"}${detail}`;
  }
}

/** The rows of one payment that are reported together, such as a reversal and its rebooking, are one event. */
export function paymentEvents(cash: CashEntry[]): LedgerEvent[] {
  const payments = groupBy(cash, (entry) =>
    entry.instrument && (isDividend(entry) || entry.type === "withholding") ? paymentKey(entry) : entry,
  );
  return [...payments.values()].flatMap((rows) => {
    const tax = sum(rows.map((entry) => (entry.type === "withholding" ? entry.amount : 0))) ?? 0;
    // Without an action id, two rows of a day may be two payments.
    const parts = [...groupBy(rows, (entry) => (entry.action_id ? entry.type : entry)).values()];
    const hasOneDividend = parts.filter(([entry]) => isDividend(entry)).length === 1;
    return parts.map((entries): LedgerEvent => {
      const [row] = entries;
      const amount = sum(entries.map((entry) => entry.amount)) ?? 0;
      return {
        type: typeOf(row, amount),
        row,
        legs: row.instrument ? [{ instrument: row.instrument, quantity: null }] : [],
        amount,
        realized_pnl: null,
        text: (usual) => paymentText(entries, amount, hasOneDividend ? tax : 0, usual),
      };
    });
  });
}

const ACTION_NAMES: Record<CorporateAction["kind"], string> = {
  split: "Split",
  renaming: "Change of ticker or ISIN",
  merger: "Merger",
  spin_off: "Spin-off",
  stock_dividend: "Stock dividend",
  tender: "Tender",
  redemption: "Redemption",
  delisting: "Delisting",
  other: "Corporate action",
};

/** "Split 4 for 1". */
export function actionName({ kind, description, cancellation }: CorporateAction): string {
  const ratio = kind === "split" && /\b[\d.]+ FOR [\d.]+/i.exec(description ?? "")?.[0].toLowerCase();
  return `${ACTION_NAMES[kind]}${ratio ? ` ${ratio}` : ""}${cancellation ? " cancelled" : ""}`;
}

/** The legs of an action, as one day's statement has them. */
const legsKey = (leg: CorporateAction): string =>
  `${actionKey(leg)} ${leg.reported_on} ${leg.currency} ${leg.cancellation}`;

export function actionEvents(actions: CorporateAction[]): LedgerEvent[] {
  return [...groupBy(actions, legsKey).values()].map((rows) => {
    const [row] = rows;
    const legs = rows.toSorted((a, b) => Math.sign(b.quantity) - Math.sign(a.quantity));
    const amount = sum(rows.map((leg) => leg.proceeds));
    const realized_pnl = sum(rows.map((leg) => leg.realized_pnl));
    const text = (usual: string) => {
      const moves = legs
        .filter((leg) => leg.quantity !== 0)
        .map((leg) => `${units(leg.instrument, leg.quantity, row.date)} ${leg.quantity < 0 ? "out" : "in"}`)
        .reverse();
      if (amount) moves.push(`${sumOfMoney(amount, row, usual)} ${amount < 0 ? "paid" : "received"}`);
      const what = moves.join(", ") || instrumentLabel(row.instrument, row.date);
      return `${actionName(row)}: ${what}${gainOrLoss(realized_pnl, row, usual)}`;
    };
    return { type: "corporate_action", row, legs, amount, realized_pnl, text };
  });
}

export function transferEvent(row: Transfer): LedgerEvent {
  const { instrument, quantity, cash, direction, other_account_id, position_value } = row;
  const text = (usual: string) => {
    const isIn = direction ? direction === "in" : (instrument ? quantity : cash) > 0;
    const isOwed = (instrument ? quantity : cash) * (isIn ? 1 : -1) < 0;
    const what = instrument
      ? `${isOwed ? "a short position of " : ""}${units(instrument, quantity, row.date)}`
      : `${isOwed ? "a debt of " : ""}${sumOfMoney(cash, row, usual)}`;
    const whence = other_account_id ? ` ${isIn ? "from" : "to"} ${other_account_id}` : "";
    const worth = instrument && position_value ? `, worth ${sumOfMoney(position_value, row, usual)}` : "";
    return `Transferred ${what} ${isIn ? "in" : "out"}${whence}${worth}`;
  };
  return {
    type: "transfer",
    row,
    legs: instrument ? [{ instrument, quantity }] : [],
    amount: cash,
    realized_pnl: null,
    text,
  };
}
