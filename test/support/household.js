import { accountValue } from "../../src/demo/household.ts";
import { compact, element, flexResponse, positionRows } from "../../src/demo/statement.ts";
import { addDays, weekdayBefore } from "../../src/model/dates.ts";
import { formatOptionSymbol } from "../../src/model/option-symbol.ts";

export const stock = (symbol, conid, quantity, price, unitCost, more) => ({
  category: "STK",
  symbol,
  name: symbol,
  conid,
  quantity,
  price,
  unitCost,
  multiplier: 1,
  exchange: "NYSE",
  hasOptions: true,
  ...more,
});

export function option(on, conid, quantity, terms, price, unitCost) {
  const full = { root: on.symbol.replaceAll(" ", ""), ...terms, underlying: on.symbol, underlyingConid: on.conid };
  const name = `${on.symbol} ${terms.expiry} ${terms.strike} ${terms.right}`;
  return stock(formatOptionSymbol(full), conid, quantity, price, unitCost, {
    category: "OPT",
    name,
    multiplier: 100,
    exchange: "CBOE",
    hasOptions: false,
    option: full,
  });
}

/** One day of three accounts, with figures that are easy to check. */
export function demoHousehold(asOf) {
  const expiry = addDays(asOf, 42);
  const lots = [
    { quantity: 150, openedOn: addDays(asOf, -700) },
    { quantity: 100, openedOn: addDays(asOf, -280) },
  ];
  const microsoft = stock("MSFT", 102, 200, 431.2, 388.5, { name: "MICROSOFT CORP", exchange: "NASDAQ" });
  const cocaCola = stock("KO", 106, 60, 68.4, 61.25, { name: "COCA-COLA CO" });
  const totalMarket = (quantity) =>
    stock("VTI", 105, quantity, 301.75, 244.1, { name: "VANGUARD TOTAL STOCK MKT ETF", exchange: "ARCA" });
  return [
    {
      id: "U1000001",
      customerType: "Individual",
      cash: 18250.75,
      positions: [
        stock("AAPL", 101, 250, 228.5, 181.3, { name: "APPLE INC", exchange: "NASDAQ", lots }),
        microsoft,
        option(microsoft, 201, -2, { right: "call", strike: 460, expiry }, 3.1, 5.4),
        stock("TINY", 103, 400, 12.35, 14.8, { name: "TINY WIDGETS INC", hasOptions: false }),
        stock("BRK B", 104, 45, 472.1, 401, { name: "BERKSHIRE HATHAWAY INC-CL B" }),
      ],
    },
    {
      id: "U1000002",
      customerType: "IRA-Roth New",
      cash: 9400,
      positions: [
        totalMarket(140.25),
        cocaCola,
        option(cocaCola, 202, -1, { right: "put", strike: 65, expiry }, 0.62, 1.05),
      ],
    },
    {
      id: "U1000003",
      customerType: "IRA-Traditional Rollover",
      cash: 3120.4,
      positions: [
        totalMarket(80),
        stock("PFE", 107, 320, 26.15, 31.7, { name: "PFIZER INC" }),
        stock("T 4 1/4 11/15/34", 301, 20000, 98.75, 99.2, {
          category: "BOND",
          name: "US TREASURY NOTE",
          exchange: "",
          hasOptions: false,
        }),
      ],
    },
  ];
}

function accountStatement(account, asOf) {
  const { id: accountId, cash } = account;
  const date = compact(asOf);
  const nav = (day, total) =>
    element("EquitySummaryByReportDateInBase", {
      accountId,
      currency: "USD",
      reportDate: compact(day),
      cash,
      interestAccruals: 0,
      dividendAccruals: 0,
      total,
    });
  const cashRow = (currency, levelOfDetail) =>
    element("CashReportCurrency", {
      accountId,
      currency,
      levelOfDetail,
      toDate: date,
      endingCash: cash,
      endingSettledCash: cash,
    });
  return element(
    "FlexStatement",
    { accountId, fromDate: date, toDate: date, period: "LastBusinessDay", whenGenerated: `${date};235900` },
    [
      element("AccountInformation", {
        accountId,
        currency: "USD",
        accountType: "Individual",
        customerType: account.customerType,
      }),
      element("EquitySummaryInBase", {}, [
        nav(weekdayBefore(asOf), Math.round(accountValue(account) * 0.99)),
        nav(asOf, accountValue(account)),
      ]),
      element("CashReport", {}, [cashRow("BASE_SUMMARY", "BaseCurrency"), cashRow("USD", "Currency")]),
      element(
        "OpenPositions",
        {},
        account.positions.flatMap((position) => positionRows(accountId, position, asOf)),
      ),
    ],
  );
}

export const statementXml = (accounts, asOf) =>
  flexResponse(accounts.map((account) => accountStatement(account, asOf)));
