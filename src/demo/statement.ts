import type { Day } from "../model/dates.ts";
import { added, type Contract, type SimulatedPosition, unitCostOf, valueAt } from "./household.ts";

/* The spelling of a Flex statement. */

const escaped = (value: unknown): string =>
  String(value ?? "").replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

export const compact = (day: Day | undefined): string => day?.replaceAll("-", "") ?? "";

export function element(name: string, attributes: object, children?: string[]): string {
  const start = `<${name}${Object.entries(attributes)
    .map(([key, value]) => (value === undefined ? "" : ` ${key}="${escaped(value)}"`))
    .join("")}`;
  return children ? [`${start}>`, ...children, `</${name}>`].join("\n") : `${start} />`;
}

export const flexResponse = (statements: string[]): string =>
  element("FlexQueryResponse", { queryName: "Snapshot", type: "AF" }, [
    element("FlexStatements", { count: statements.length }, statements),
  ]);

/** A row about no contract has these fields too, empty. */
export const contractFields = (contract?: Contract) => ({
  assetCategory: contract?.category ?? "",
  symbol: contract?.symbol ?? "",
  description: contract?.name ?? "",
  conid: contract?.conid ?? "",
  listingExchange: contract?.exchange ?? "",
  underlyingConid: contract?.option?.underlyingConid ?? "",
  underlyingSymbol: contract?.option?.underlying ?? contract?.symbol ?? "",
  multiplier: contract?.multiplier ?? 0,
  strike: contract?.option?.strike ?? "",
  expiry: compact(contract?.option?.expiry),
  putCall: contract?.option?.right.charAt(0).toUpperCase() ?? "",
  maturity: contract?.maturity && compact(contract.maturity),
});

export function positionRows(accountId: string, position: SimulatedPosition, asOf: Day): string[] {
  const { unitCost, lots = [] } = position;
  const row = (quantity: number, lot?: (typeof lots)[number]) => {
    const [value, cost] = [
      valueAt(position, position.price, quantity),
      lot?.cost ?? valueAt(position, unitCost, quantity),
    ];
    const opened = lot ? `${compact(lot.openedOn)};103000` : "";
    return element("OpenPosition", {
      accountId,
      currency: position.currency ?? "USD",
      fxRateToBase: position.rate ?? 1,
      ...contractFields(position),
      reportDate: compact(asOf),
      position: quantity,
      markPrice: position.price,
      positionValue: value,
      costBasisPrice: lot?.cost === undefined ? unitCost : unitCostOf(position, cost, quantity),
      costBasisMoney: cost,
      fifoPnlUnrealized: added([value, -cost]),
      side: quantity < 0 ? "Short" : "Long",
      levelOfDetail: lot ? "LOT" : "SUMMARY",
      openDateTime: opened,
      holdingPeriodDateTime: opened,
      originatingTransactionID: lot?.openingId,
    });
  };
  return [row(position.quantity), ...lots.map((lot) => row(lot.quantity, lot))];
}
