import { type Day, weekdayBefore } from "../model/dates.ts";
import { minus } from "../model/money.ts";
import { accountValue, type SimulatedAccount, type SimulatedPosition, worth } from "./household.ts";

const escaped = (value: unknown): string =>
  String(value ?? "").replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const compact = (day: Day | undefined): string => day?.replaceAll("-", "") ?? "";

export function element(name: string, attributes: object, children?: string[]): string {
  const start = `<${name}${Object.entries(attributes)
    .map(([key, value]) => (value === undefined ? "" : ` ${key}="${escaped(value)}"`))
    .join("")}`;
  return children ? [`${start}>`, ...children, `</${name}>`].join("\n") : `${start} />`;
}

function positionRows(accountId: string, position: SimulatedPosition, asOf: Day): string[] {
  const { option, unitCost } = position;
  const row = (quantity: number, openedOn?: Day) => {
    const [value, cost] = [worth(position, position.price, quantity), worth(position, unitCost, quantity)];
    const opened = openedOn ? `${compact(openedOn)};103000` : "";
    return element("OpenPosition", {
      accountId,
      currency: "USD",
      fxRateToBase: 1,
      assetCategory: position.category,
      symbol: position.symbol,
      description: position.name,
      conid: position.conid,
      listingExchange: position.exchange,
      underlyingConid: option?.underlyingConid ?? "",
      underlyingSymbol: option?.underlying ?? position.symbol,
      multiplier: position.multiplier,
      strike: option?.strike ?? "",
      expiry: compact(option?.expiry),
      putCall: option?.right.charAt(0).toUpperCase() ?? "",
      reportDate: compact(asOf),
      position: quantity,
      markPrice: position.price,
      positionValue: value,
      costBasisPrice: unitCost,
      costBasisMoney: cost,
      fifoPnlUnrealized: minus(value, cost),
      side: quantity < 0 ? "Short" : "Long",
      levelOfDetail: openedOn ? "LOT" : "SUMMARY",
      openDateTime: opened,
      holdingPeriodDateTime: opened,
    });
  };
  return [row(position.quantity), ...(position.lots ?? []).map((lot) => row(lot.quantity, lot.openedOn))];
}

function accountStatement(account: SimulatedAccount, asOf: Day): string {
  const { id: accountId, cash } = account;
  const date = compact(asOf);
  const nav = (day: Day, total: number) =>
    element("EquitySummaryByReportDateInBase", {
      accountId,
      currency: "USD",
      reportDate: compact(day),
      cash,
      interestAccruals: 0,
      dividendAccruals: 0,
      total,
    });
  const cashRow = (currency: string, levelOfDetail: string) =>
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

export const statementXml = (accounts: SimulatedAccount[], asOf: Day): string =>
  element("FlexQueryResponse", { queryName: "Snapshot", type: "AF" }, [
    element(
      "FlexStatements",
      { count: accounts.length },
      accounts.map((account) => accountStatement(account, asOf)),
    ),
  ]);
