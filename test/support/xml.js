import { element } from "../../src/demo/statement.ts";
import { activitySchema } from "../../src/model/activity.ts";
import { openDocument } from "../../src/sources/flex/document.ts";
import { readStatement } from "../../src/sources/flex/reader.ts";

const conidOf = (symbol) => [...symbol].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 1e9, 7);

/** A summary row. Give a field as undefined to untick it. */
export const shares = (symbol, position, more) => ({
  currency: "USD",
  fxRateToBase: 1,
  assetCategory: "STK",
  symbol,
  conid: conidOf(symbol),
  listingExchange: "NYSE",
  multiplier: 1,
  position,
  markPrice: 50,
  costBasisPrice: 40,
  levelOfDetail: "SUMMARY",
  ...more,
});

export const lot = (symbol, position, openDateTime, more) =>
  shares(symbol, position, { levelOfDetail: "LOT", openDateTime, ...more });

export function contract(
  underlying,
  position,
  { right = "C", strike = 55, expiry = "20270319", root = underlying, ...more } = {},
) {
  const symbol = `${root.padEnd(6)}${expiry.slice(2)}${right}${String(strike * 1000).padStart(8, "0")}`;
  const terms = { underlyingSymbol: underlying, underlyingConid: conidOf(underlying), putCall: right, strike, expiry };
  return shares(symbol, position, {
    assetCategory: "OPT",
    listingExchange: "CBOE",
    multiplier: 100,
    markPrice: 1,
    costBasisPrice: 2,
    ...terms,
    ...more,
  });
}

const section = (name, row, rows) =>
  rows
    ? [
        element(
          name,
          {},
          rows.map(({ tag = row, ...attributes }) => element(tag, attributes)),
        ),
      ]
    : [];

/** One FlexStatement. Give a section as null to untick it. Those of activity are unticked unless given. */
export function account({
  id = "U1",
  date = "20261231",
  from = date,
  type = "Individual",
  base = "USD",
  cash = 1000,
  header,
  extra = "",
  ...parts
} = {}) {
  const {
    info = { currency: base, customerType: type },
    positions = [],
    cashRows = [
      { currency: "BASE_SUMMARY", endingCash: cash },
      { currency: base, endingCash: cash },
    ],
    nav = [],
    rates,
  } = parts;
  return element("FlexStatement", { accountId: id, fromDate: from, toDate: date, ...header }, [
    ...(info ? [element("AccountInformation", info)] : []),
    ...section("EquitySummaryInBase", "EquitySummaryByReportDateInBase", nav),
    ...section("CashReport", "CashReportCurrency", cashRows),
    ...section("OpenPositions", "OpenPosition", positions),
    ...section("ConversionRates", "ConversionRate", rates),
    ...section("Trades", "Trade", parts.trades),
    ...section("CashTransactions", "CashTransaction", parts.cashTransactions),
    ...section("TransactionTaxes", "TransactionTax", parts.taxes),
    ...section("OptionEAE", "OptionEAE", parts.optionEvents),
    ...section("CorporateActions", "CorporateAction", parts.corporateActions),
    ...section("Transfers", "Transfer", parts.transfers),
    ...section("OpenDividendAccruals", "OpenDividendAccrual", parts.dividendsDue),
    ...(parts.navChange ? [element("ChangeInNAV", parts.navChange)] : []),
    extra,
  ]);
}

export const statement = (...accounts) =>
  element("FlexQueryResponse", { queryName: "Test", type: "AF" }, [
    element("FlexStatements", { count: accounts.length }, accounts.map(account)),
  ]);

export const readAll = (xml) => readStatement(openDocument(Buffer.from(xml)));
export const read = (xml) => readAll(xml).readings;

/** The activity of statements that span 2026 unless they say otherwise, checked against its schema. */
export const activityOfYear = (...accounts) =>
  activitySchema.parse(readAll(statement(...accounts.map((parts) => ({ from: "20260101", ...parts })))).activity);

export function refusalOf(xml) {
  try {
    read(xml);
  } catch (error) {
    if (!error.problem) throw error;
    return error.problem;
  }
}
