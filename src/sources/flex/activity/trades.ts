import type { Trade } from "../../../model/activity.ts";
import { type AssetClass, type Instrument, isFuturesStyle, isPricedInPercent } from "../../../model/instrument.ts";
import { type Amount, minus, sum, times } from "../../../model/money.ts";
import type { Context } from "../context.ts";
import { timeOfDay } from "../dates.ts";
import { INSTRUMENT, optional } from "../fields.ts";
import { lacking, lackOf, unticked } from "../lacks.ts";
import { amount, currencyOf, eachRow, idOf, type Row, text } from "../rows.ts";
import { comboFinder } from "./combos.ts";
import {
  type ActivitySection,
  BOOKED,
  ENTRY,
  entryOf,
  type Found,
  hasCode,
  missingEssentials,
  NAMED,
  unlessMalformed,
  unreadable,
} from "./entries.ts";

const ADDITION = optional("conid", "symbol", "tradeDate", "quantity", "fifoPnlRealized");

export const TRADES: ActivitySection = {
  name: "trades",
  label: "Trades",
  element: "Trades",
  row: "Trade",
  fields: {
    ...ENTRY,
    ...INSTRUMENT,
    ...BOOKED,
    tradeDate: "Trade Date",
    dateTime: "Date/Time",
    transactionType: "Transaction Type",
    quantity: "Quantity",
    tradePrice: "Trade Price",
    proceeds: "Proceeds",
    taxes: "Taxes",
    ibCommission: "IB Commission",
    ibCommissionCurrency: "IB Commission Currency",
    netCash: "Net Cash",
    openCloseIndicator: "Open/Close Indicator",
    notes: "Notes/Codes",
    cost: "Cost Basis",
    fifoPnlRealized: "Realized P/L",
    tradeID: "Trade ID",
    ibOrderID: "IB Order ID",
    ibExecID: "IB Execution ID",
    brokerageOrderID: "Brokerage Order ID",
    ...optional("closePrice", "tradeTime", "tradeMoney", "mtmPnl", "buySell", "origTradeID", "origTransactionID"),
    ...optional("openDateTime", "holdingPeriodDateTime", "whenRealized", "whenReopened"),
  },
  siblings: {
    Lot: { ...ADDITION, ...optional("cost", "notes", "transactionID", "openDateTime", "holdingPeriodDateTime") },
    WashSale: { ...ADDITION, ...optional("whenRealized", "whenReopened") },
    Order: {},
    SymbolSummary: {},
    AssetSummary: {},
  },
  essential: [NAMED, ["quantity"], ["tradeDate", "dateTime", "reportDate"]],
};

/** Old statements use the Trade tag for every row, so only the level of detail tells the kinds apart. */
const TAG_OF_LEVEL = new Map([
  ["EXECUTION", "Trade"],
  ["CLOSED_LOT", "Lot"],
  ["WASH_SALE", "WashSale"],
]);
const KIND_OF_CODE = Object.entries({
  A: "assignment",
  Ex: "exercise",
  AEx: "exercise",
  MEx: "exercise",
  Ep: "expiry",
} as const);
/** For these classes, proceeds are the notional value. The cash that moves is the day's mark-to-market gain. */
const SETTLED_DAILY = new Set<AssetClass>(["future", "cfd"]);

const number = (row: Row, attribute: string): Amount => amount(TRADES, row, attribute);

function effectOf(row: Row): Trade["effect"] {
  const codes = text(row.openCloseIndicator) ?? row.notes;
  const [opens, closes] = [hasCode(codes, "O"), hasCode(codes, "C")];
  return opens ? (closes ? "both" : "open") : closes ? "close" : null;
}

function proceedsOf(row: Row, { asset_class, multiplier }: Instrument, quantity: number, price: Amount): Amount {
  const scale = isPricedInPercent(asset_class) ? 0.01 : multiplier;
  return number(row, "proceeds") ?? minus(0, number(row, "tradeMoney") ?? times(times(quantity, price), scale));
}

function netCashOf(row: Row, trade: Trade): Amount {
  const assetClass = trade.instrument.asset_class;
  // IBKR writes 0 for a conversion, although it moves cash in both currencies.
  const stated = assetClass === "forex" ? null : number(row, "netCash");
  if (stated !== null) return stated;
  const isSettledDaily = SETTLED_DAILY.has(assetClass) || isFuturesStyle(row.assetCategory);
  const commission = trade.commission_currency === trade.currency ? trade.commission : 0;
  return sum([isSettledDaily ? number(row, "mtmPnl") : trade.proceeds, commission, trade.taxes ?? 0]);
}

function readTrade(row: Row, context: Context): Trade {
  const { readDate, profitPending } = context;
  const executedOn = readDate(row, "dateTime");
  const entry = entryOf(context, TRADES, row, readDate(row, "tradeDate") ?? executedOn);
  const clock = timeOfDay(row.tradeTime ? `${row.tradeDate};${row.tradeTime}` : row.dateTime);
  const instrument = context.instrumentOf(TRADES, row);
  const quantity = number(row, "quantity") ?? 0;
  const price = number(row, "tradePrice");
  const trade: Trade = {
    account_id: entry.account_id,
    id: entry.id,
    reported_on: entry.reported_on,
    date: entry.date,
    currency: entry.currency,
    rate: entry.rate,
    time: clock && `${executedOn ?? entry.date}T${clock}`,
    instrument,
    kind: KIND_OF_CODE.find(([code]) => hasCode(row.notes, code))?.[1] ?? "trade",
    effect: effectOf(row),
    quantity,
    price,
    close_price: number(row, "closePrice"),
    proceeds: proceedsOf(row, instrument, quantity, price),
    commission: number(row, "ibCommission"),
    commission_currency: currencyOf(row.ibCommissionCurrency) ?? entry.currency,
    taxes: number(row, "taxes"),
    net_cash: null,
    cost_basis: profitPending ? null : number(row, "cost"),
    realized_pnl: profitPending ? null : number(row, "fifoPnlRealized"),
    reinvested: hasCode(row.notes, "R"),
    trade_id: idOf(row.tradeID),
    order_id: idOf(row.ibOrderID),
    combo_id: null,
    cancellation: !!(
      text(row.transactionType)?.endsWith("Cancel") ??
      (row.buySell?.includes("(Ca.)") || hasCode(row.notes, "Ca"))
    ),
    cancels_id: null,
    cancels_trade_id: null,
    lots: [],
    washes: [],
  };
  trade.net_cash = netCashOf(row, trade);
  if (trade.cancellation) {
    trade.cancels_id = idOf(row.origTransactionID);
    trade.cancels_trade_id = idOf(row.origTradeID);
  }
  return trade;
}

function addLot(trade: Trade, row: Row, { readDate, profitPending }: Context): void {
  const quantity = number(row, "quantity");
  if (quantity === null) return;
  // A closed lot must have the opposite sign to the trade that closes it, whatever sign IBKR gave its row.
  const asHeld = (value: Amount) =>
    value && quantity * trade.quantity > 0 ? -Math.sign(quantity) * Math.abs(value) : value;
  const openedOn = readDate(row, "openDateTime");
  trade.lots.push({
    quantity: asHeld(quantity) ?? 0,
    opened_on: openedOn,
    held_since: readDate(row, "holdingPeriodDateTime") ?? openedOn,
    opening_id: idOf(row.transactionID),
    cost_basis: profitPending ? null : asHeld(number(row, "cost")),
    realized_pnl: profitPending ? null : number(row, "fifoPnlRealized"),
    term: hasCode(row.notes, "LT") ? "long" : hasCode(row.notes, "ST") ? "short" : null,
  });
}

function addWash(trade: Trade, row: Row, { readDate, profitPending }: Context): void {
  trade.washes.push({
    quantity: number(row, "quantity"),
    realized_pnl: profitPending ? null : number(row, "fifoPnlRealized"),
    realized_on: readDate(row, "whenRealized"),
    reopened_on: readDate(row, "whenReopened"),
  });
}

/** Returns false for a malformed row. The trade then keeps none of its lots, since some would pass for all. */
function addDetail(trade: Trade, kind: "Lot" | "WashSale", row: Row, context: Context): boolean {
  const isRead = unlessMalformed(context, "trades", { reportDate: trade.reported_on }, () => {
    if (kind === "WashSale") addWash(trade, row, context);
    else if ((context.readDate(row, "tradeDate") ?? trade.date) === trade.date) addLot(trade, row, context);
    return true;
  });
  if (!isRead) Object.assign(trade, { lots: [], washes: [] });
  return isRead ?? false;
}

/** `booked` are the trades that IBKR made itself, such as assignments. */
export function readTrades(context: Context): Found<Trade> & { booked: Trade[] } {
  const booked: Trade[] = [];
  if (!context.statement.sections.has(TRADES)) return { entries: null, lacks: lacking(TRADES, null), booked };
  const trades: Trade[] = [];
  const latest = new Map<string | undefined, Trade>();
  const combos = comboFinder();
  let first: Row | undefined;
  let hasRows = false;
  for (const { row, tag } of eachRow(context.statement, TRADES)) {
    hasRows = true;
    const kind = tag === "Trade" && row.levelOfDetail ? TAG_OF_LEVEL.get(row.levelOfDetail.toUpperCase()) : tag;
    const key = row.conid || row.symbol;
    const last = latest.get(key);
    if (last && (kind === "Lot" || kind === "WashSale") && !addDetail(last, kind, row, context)) latest.delete(key);
    if (kind !== "Trade" || row.accountId === "-") continue;
    first ??= row;
    // The lots of a malformed trade must not go to the trade before it.
    latest.delete(key);
    const missing = unlessMalformed(context, "trades", row, () => missingEssentials(TRADES, row));
    if (missing?.length) return { ...unreadable(TRADES, missing, [row]), booked: [] };
    const trade = missing && unlessMalformed(context, "trades", row, () => readTrade(row, context));
    if (!trade) continue;
    trades.push(trade);
    latest.set(key, trade);
    combos.add(trade, row);
    if (row.transactionType === "BookTrade" || row.transactionType === undefined) booked.push(trade);
  }
  if (hasRows && !first) return { ...unreadable(TRADES, ["Execution"], []), booked };
  combos.mark(trades);
  const closes = (trade: Trade) =>
    trade.instrument.asset_class !== "forex" && (trade.effect === "close" || !!trade.realized_pnl);
  const options =
    !context.profitPending && trades.some(closes) && trades.every(({ lots }) => lots.length === 0)
      ? ["Closed Lots"]
      : [];
  return {
    entries: trades,
    lacks: lackOf(TRADES, [...options, ...unticked(TRADES.fields, first ? [first] : [])]),
    booked,
  };
}
