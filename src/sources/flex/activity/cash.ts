import type { CashEntry } from "../../../model/activity.ts";
import { bounded } from "../../../model/instrument.ts";
import type { Context } from "../context.ts";
import { optional, type Section } from "../fields.ts";
import { isHarmlessCash, namesInstrument } from "../privacy.ts";
import { amount, idOf, type Row, text } from "../rows.ts";
import { type ActivitySection, BOOKED, ENTRY, entryOf, type Found, readSection } from "./entries.ts";

export const CASH_TRANSACTIONS: ActivitySection = {
  label: "Cash Transactions",
  element: "CashTransactions",
  row: "CashTransaction",
  fields: {
    ...ENTRY,
    ...BOOKED,
    dateTime: "Date/Time",
    amount: "Amount",
    type: "Type",
    actionID: "Action ID",
    ...optional("tradeID", "exDate", "settleDate"),
  },
  essential: [["amount"], ["reportDate", "dateTime", "settleDate"]],
  alsoNeeds: ({ type }) => (type === undefined ? ["Type"] : []),
};

export const TRANSACTION_TAXES: ActivitySection = {
  label: "Transaction Fees",
  element: "TransactionTaxes",
  row: "TransactionTax",
  fields: {
    ...ENTRY,
    reportDate: "Report Date",
    taxAmount: "Tax Amount",
    source: "Source",
    ...optional("date", "taxDescription", "tradeId", "levelOfDetail"),
  },
  essential: [["taxAmount"], ["reportDate", "date"]],
  alsoNeeds: ({ source }) => (source === undefined ? ["Source"] : []),
};

const TYPES: [RegExp, CashEntry["type"]][] = [
  [/^dividends$/i, "dividend"],
  [/^payment in lieu/i, "payment_in_lieu"],
  [/^(?:871\(m\) )?withholding/i, "withholding"],
  [/^(?:broker|bond) interest/i, "interest"],
  [/^(?:(?:other|broker|advisor) fees|commission adjustments)$/i, "fee"],
  [/^(?:deposits ?[/&] ?withdrawals|bill ?pay)$/i, "deposit"],
];

/** A cash row's description tells of the payment, and is not the instrument's name. */
const instrumentIn = (context: Context, section: Section, row: Row) =>
  namesInstrument(row) ? context.instrumentOf(section, { ...row, description: undefined }) : null;

function readTransaction(row: Row, context: Context): CashEntry {
  const { readDate } = context;
  const type = row.type ?? "";
  const day = readDate(row, "dateTime") ?? readDate(row, "reportDate") ?? readDate(row, "settleDate");
  return {
    ...entryOf(context, CASH_TRANSACTIONS, row, day),
    type: TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? "other",
    broker_type: text(type) && bounded(type),
    instrument: instrumentIn(context, CASH_TRANSACTIONS, row),
    amount: amount(CASH_TRANSACTIONS, row, "amount") ?? 0,
    action_id: idOf(row.actionID),
    trade_id: idOf(row.tradeID),
    ex_date: readDate(row, "exDate"),
    description: isHarmlessCash(row) && text(row.description) ? bounded(row.description ?? "") : null,
  };
}

const readTax = (row: Row, context: Context): CashEntry => ({
  ...entryOf(context, TRANSACTION_TAXES, row, context.readDate(row, "date")),
  type: "fee",
  broker_type: "Transaction Tax",
  instrument: instrumentIn(context, TRANSACTION_TAXES, row),
  amount: amount(TRANSACTION_TAXES, row, "taxAmount") ?? 0,
  action_id: null,
  trade_id: idOf(row.tradeId),
  ex_date: null,
  description: namesInstrument(row) && text(row.taxDescription) ? bounded(row.taxDescription ?? "") : null,
});

/** A tax whose source is a trade is in that trade's cash already. Each level of detail lists all taxes again. */
function standalone(rows: Row[]): Row[] {
  const own = rows.filter(({ source, accountId }) => source?.toUpperCase() !== "TRADE" && accountId !== "-");
  const level = own.some((row) => row.levelOfDetail === "SUMMARY") ? "SUMMARY" : own[0]?.levelOfDetail;
  return own.filter((row) => row.levelOfDetail === level);
}

export function readCash(context: Context): Found<CashEntry> {
  const cash = readSection(context, CASH_TRANSACTIONS, (rows) => rows.map((row) => readTransaction(row, context)));
  const taxes = readSection(context, TRANSACTION_TAXES, (rows) => rows.map((row) => readTax(row, context)), standalone);
  return { entries: cash.entries?.concat(taxes.entries ?? []) ?? null, lacks: [...cash.lacks, ...taxes.lacks] };
}
