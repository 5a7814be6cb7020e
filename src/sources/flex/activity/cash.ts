import type { Payment } from "../../../model/activity.ts";
import { bounded } from "../../../model/instrument.ts";
import { paymentTypeOf } from "../../../model/row-types.ts";
import type { Context } from "../context.ts";
import { optional, type Section } from "../fields.ts";
import { isHarmlessCash, namesInstrument } from "../privacy.ts";
import { amount, idOf, type Row, text } from "../rows.ts";
import { type ActivitySection, BOOKED, ENTRY, entryOf, type Found, readSection } from "./entries.ts";

export const CASH_TRANSACTIONS: ActivitySection = {
  name: "cash",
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
    ...optional("tradeID", "exDate", "settleDate", "dividendType"),
  },
  essential: [["amount"], ["reportDate", "dateTime", "settleDate"]],
  alsoNeeds: ({ type }) => (type === undefined ? ["Type"] : []),
};

export const TRANSACTION_TAXES: ActivitySection = {
  name: "cash",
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

/** VAT on fees is in no other section. Few accounts pay it, so a query without it is not called lacking. */
export const SALES_TAXES: ActivitySection = {
  name: "cash",
  label: "Sales Tax Details",
  element: "SalesTaxes",
  row: "SalesTax",
  fields: { ...ENTRY, date: "Date", salesTax: "Sales Tax", ...optional("transactionID") },
  essential: [["salesTax"], ["date"]],
};

/** A cash row's description tells of the payment, and is not the instrument's name. */
const instrumentIn = (context: Context, section: Section, row: Row) =>
  namesInstrument(row) ? context.instrumentOf(section, { ...row, description: undefined }) : null;

function readTransaction(row: Row, context: Context): Payment {
  const { readDate } = context;
  const type = row.type ?? "";
  const day = readDate(row, "dateTime") ?? readDate(row, "reportDate") ?? readDate(row, "settleDate");
  const paid = amount(CASH_TRANSACTIONS, row, "amount") ?? 0;
  return Object.assign(entryOf(context, CASH_TRANSACTIONS, row, day), {
    type: paymentTypeOf(type, paid, `${row.description} ${row.dividendType}`),
    broker_type: text(type) && bounded(type),
    instrument: instrumentIn(context, CASH_TRANSACTIONS, row),
    amount: paid,
    action_id: idOf(row.actionID),
    trade_id: idOf(row.tradeID),
    ex_date: readDate(row, "exDate"),
    description: isHarmlessCash(row) && text(row.description) ? bounded(row.description ?? "") : null,
  });
}

const readTax = (section: Section, row: Row, context: Context): Payment => ({
  ...entryOf(context, section, row, context.readDate(row, "date")),
  type: "fee",
  broker_type: section === SALES_TAXES ? "Sales Tax" : "Transaction Tax",
  instrument: instrumentIn(context, section, row),
  amount: amount(section, row, section === SALES_TAXES ? "salesTax" : "taxAmount") ?? 0,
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

export function readCash(context: Context): Found<Payment> {
  const cash = readSection(context, CASH_TRANSACTIONS, (row) => readTransaction(row, context));
  const taxesIn = (section: ActivitySection) =>
    readSection(context, section, (row) => readTax(section, row, context), standalone);
  const taxes = taxesIn(TRANSACTION_TAXES);
  const entries = cash.entries?.concat(taxes.entries ?? [], taxesIn(SALES_TAXES).entries ?? []) ?? null;
  return { entries, lacks: [...cash.lacks, ...taxes.lacks] };
}
