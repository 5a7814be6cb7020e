import { quoted } from "../../model/errors.ts";
import { mergeHoldings, toHolding } from "../../model/holding.ts";
import { standInSymbol } from "../../model/instrument.ts";
import { groupBy } from "../../model/lists.ts";
import { sum } from "../../model/money.ts";
import type { Holding } from "../../model/observation.ts";
import type { DateReader } from "./dates.ts";
import { INSTRUMENTS, POSITIONS } from "./fields.ts";
import type { Statement } from "./outline.ts";
import { DOWNLOAD_AGAIN, EDIT_QUERY, refusal } from "./refusals.ts";
import { amount, currencyOf, notANumber, type Row, requireDistinctParts, sectionRows, text } from "./rows.ts";

const STOCK_KINDS = new Set(["COMMON", "ETF", "ADR", "REIT", "PREFERENCE", "MLP", "LTD PART"]);

const OPTION_KINDS = new Set(["OPT", "FOP", "FSOPT", "FSFOP"]);

const lacksField = (label: string) =>
  refusal(
    "field_missing",
    `The Open Positions rows have no ${label}.`,
    `${EDIT_QUERY} and choose Select All in Open Positions.`,
  );

function readRow(row: Row, readDate: DateReader): Holding {
  const name = text(row.description) ?? text(row.conid);
  const symbol = text(row.symbol) ?? (name && standInSymbol(name));
  if (symbol === null) throw lacksField("Symbol");
  if (row.position === undefined) throw lacksField("Quantity");
  const number = (attribute: string) => amount(POSITIONS, row, attribute);
  const quantity = number("position");
  if (quantity === null) throw notANumber(POSITIONS, row, "position");
  if (quantity > 0 && row.side === "Short") {
    throw refusal("contradiction", `${quoted(symbol)} is marked Short but has a positive quantity.`, DOWNLOAD_AGAIN);
  }
  const hasTerms = text(row.putCall) ?? (row.subCategory === "C" || row.subCategory === "P" ? row.subCategory : null);
  const category = text(row.assetCategory) ?? (STOCK_KINDS.has(row.subCategory ?? "") ? "STK" : null);
  return toHolding({
    symbol,
    conid: text(row.conid),
    description: text(row.description),
    category,
    currency: currencyOf(row.currency),
    quantity,
    multiplier: number("multiplier"),
    price: number("markPrice"),
    value: number("positionValue"),
    cost: number("costBasisMoney"),
    unitCost: number("costBasisPrice"),
    gain: number("fifoPnlUnrealized"),
    rate: number("fxRateToBase"),
    exchange: text(row.listingExchange),
    hasOptions: null,
    underlying: text(row.underlyingSymbol),
    underlyingConid: text(row.underlyingConid),
    putOrCall: hasTerms,
    strike: number("strike"),
    expiry: (category === null ? hasTerms : OPTION_KINDS.has(category)) ? readDate(row, "expiry") : null,
  });
}

function readLot(row: Row, readDate: DateReader): Holding {
  const part = readRow(row, readDate);
  const openedOn = readDate(row, "openDateTime");
  const heldSince = readDate(row, "holdingPeriodDateTime") ?? openedOn;
  part.tax_lots = [
    {
      quantity: part.quantity,
      opened_on: openedOn,
      held_since: heldSince,
      cost_basis: part.cost_basis,
      vests_on: null,
    },
  ];
  return part;
}

/** Level of Detail is itself a field that may be unticked. Then the fields that only one kind of row fills tell. */
function levelOf(row: Row): "summary" | "lot" | "unstated" {
  const stated = text(row.levelOfDetail)?.toUpperCase();
  if (stated === "LOT" || stated === "SUMMARY") return stated === "LOT" ? "lot" : "summary";
  if (text(row.openDateTime) ?? text(row.holdingPeriodDateTime) ?? text(row.originatingTransactionID)) return "lot";
  return text(row.percentOfNAV) ? "summary" : "unstated";
}

/** Summary rows and lot rows describe the same shares, so it is one kind or the other, never both. */
function readInstrument(rows: Row[], readDate: DateReader): Holding {
  const levels = groupBy(rows, levelOf);
  const unstated = levels.get("unstated");
  const summaries = levels.get("summary") ?? (levels.has("lot") ? unstated : undefined);
  const lots = (levels.get("lot") ?? (summaries && unstated) ?? []).map((row) => readLot(row, readDate));
  const parts = (summaries ?? unstated)?.map((row) => readRow(row, readDate)) ?? lots;
  const whole = mergeHoldings(parts as [Holding, ...Holding[]]);
  // Unmarked rows can only be lots, unless one of them is the sum of the others.
  const mayRepeat =
    summaries ?? (parts.some((part) => sum([part.quantity, part.quantity]) === whole.quantity) && unstated);
  if (mayRepeat && mayRepeat.length > 1) requireDistinctParts(mayRepeat, `The open position ${quoted(whole.symbol)}`);
  whole.tax_lots = lots.flatMap((lot) => lot.tax_lots);
  // The summary counts a lot of unknown cost as free, which would understate the cost and overstate the gain.
  const costs = new Set(lots.map((lot) => lot.cost_basis === null));
  return costs.size > 1 ? { ...whole, cost_basis: null, unrealized_pnl: null } : whole;
}

/** Financial Instrument Information is parsed only when it can add something, since it repeats the positions. */
function withInstrumentFields(rows: Row[], statement: Statement): Row[] {
  const complete = [
    "conid",
    "symbol",
    "assetCategory",
    "currency",
    "multiplier",
    "listingExchange",
    "putCall",
    "underlyingConid",
  ];
  if (rows.every((row) => complete.every((field) => row[field] !== undefined))) return rows;
  const instruments = sectionRows(statement, INSTRUMENTS) ?? [];
  const byConid = groupBy(instruments, (instrument) => instrument.conid);
  const bySymbol = groupBy(instruments, (instrument) => instrument.symbol);
  return rows.map((row) => {
    const matches = row.conid ? byConid.get(row.conid) : row.symbol ? bySymbol.get(row.symbol) : undefined;
    return matches?.length === 1 ? { ...matches[0], ...row } : row;
  });
}

export function readPositions(rows: Row[], statement: Statement, readDate: DateReader): Holding[] {
  const identify = (row: Row) =>
    text(row.conid) ?? `${row.symbol ?? row.description}\n${row.currency}\n${row.assetCategory}`;
  return [...groupBy(withInstrumentFields(rows, statement), identify).values()]
    .map((group) => readInstrument(group, readDate))
    .filter((holding) => holding.quantity !== 0);
}
