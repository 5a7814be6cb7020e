import { contract, shares } from "./xml.js";

/*
 * Rows for the activity sections of `statement()`, with IBKR's attribute names. Dates are `yyyyMMdd`.
 * `what` is a ticker or an `option(...)`. `more` overrides any attribute, and undefined unticks it.
 *
 *   statement({ from: "20260101", date: "20261231", nav: [nav("20260102", 1000)], trades: [
 *     trade("20260105", "KO", 100, 60),
 *     trade("20260601", "KO", -100, 70, closing(6000, 1000)), closedLot("KO", 100, "20260105", 6000, 1000),
 *   ], cashTransactions: [deposit("20260102", 1000)] })
 */

let lastId = 1000;
/** A row keeps its id wherever it is used, as it does in every download. */
const nextId = () => ++lastId;
const exact = (value) => Number(value.toFixed(8));
const withoutPosition = ({ position, markPrice, costBasisPrice, levelOfDetail, listingExchange, ...terms }) => terms;
const instrument = (what) => (typeof what === "string" ? withoutPosition(shares(what)) : what);
const MONEY = { currency: "USD", fxRateToBase: 1 };

export const option = (underlying, terms) => withoutPosition(contract(underlying, 0, terms));

/** An opening fill without commission. Proceeds, net cash and cost follow from quantity, price and `ibCommission`. */
export function trade(date, what, quantity, price, more = {}) {
  const terms = instrument(what);
  const proceeds = more.proceeds ?? exact(-quantity * price * (more.multiplier ?? terms.multiplier));
  const netCash = exact(proceeds + (more.ibCommission ?? 0) + (more.taxes ?? 0));
  const id = nextId();
  return {
    ...terms,
    transactionID: id,
    tradeID: id + 1e6,
    ibOrderID: id + 2e6,
    ibExecID: "",
    brokerageOrderID: "",
    reportDate: date,
    tradeDate: date,
    dateTime: `${date};100000`,
    transactionType: "ExchTrade",
    quantity,
    tradePrice: price,
    proceeds,
    taxes: 0,
    ibCommission: 0,
    ibCommissionCurrency: more.currency ?? terms.currency,
    netCash,
    openCloseIndicator: "O",
    notes: "",
    cost: -netCash,
    fifoPnlRealized: 0,
    levelOfDetail: "EXECUTION",
    ...more,
  };
}

/** Makes a trade a close of what cost `cost`, which is negative for a short position. */
export const closing = (cost, gain) => ({ openCloseIndicator: "C", cost: -cost, fifoPnlRealized: gain });

/** Makes a trade one that IBKR booked: `A` assigned, `Ex` exercised or `Ep` expired. */
export const booked = (code) => ({ transactionType: "BookTrade", notes: code });

/** Follows its closing trade. `quantity` and `cost` are signed as the lot was held. `notes` is ST or LT. */
export const closedLot = (what, quantity, openedOn, cost, gain, more) => ({
  tag: "Lot",
  ...instrument(what),
  quantity,
  openDateTime: `${openedOn};100000`,
  cost,
  fifoPnlRealized: gain,
  notes: "ST",
  levelOfDetail: "CLOSED_LOT",
  ...more,
});

/** Follows its trade. `gain` is positive where a loss is disallowed. */
export const washSale = (what, quantity, gain, realizedOn, reopenedOn, more) => ({
  tag: "WashSale",
  ...instrument(what),
  quantity,
  fifoPnlRealized: gain,
  whenRealized: `${realizedOn};100000`,
  whenReopened: `${reopenedOn};100000`,
  levelOfDetail: "WASH_SALE",
  ...more,
});

const detail = (date) => ({ transactionID: nextId(), reportDate: date, dateTime: date, levelOfDetail: "DETAIL" });

export const cash = (date, type, amount, more) => ({ ...MONEY, ...detail(date), type, amount, ...more });
export const deposit = (date, amount, more) => cash(date, "Deposits/Withdrawals", amount, more);
export const dividend = (date, what, amount, more) => cash(date, "Dividends", amount, { ...instrument(what), ...more });
export const withholding = (date, what, amount, more) =>
  dividend(date, what, amount, { type: "Withholding Tax", ...more });

/** `transactionType` is Assignment, Exercise, Expiration, Buy, Sell or Cash Settlement. */
export const optionEvent = (date, what, transactionType, quantity, more) => ({
  ...instrument(what),
  date,
  transactionType,
  quantity,
  proceeds: 0,
  ...more,
});

/** `type` is IBKR's code, such as FS for a split. */
export const corporateAction = (date, what, type, quantity, more) => ({
  ...instrument(what),
  ...detail(date),
  type,
  quantity,
  proceeds: 0,
  fifoPnlRealized: 0,
  ...more,
});

const moved = (date, amount) => ({
  ...detail(date),
  levelOfDetail: "TRANSFER",
  type: "INTERNAL",
  direction: amount < 0 ? "OUT" : "IN",
});

/** `quantity` and `value` are negative when shares leave. `account` names the other side. */
export const transfer = (date, what, quantity, value, more) => ({
  ...instrument(what),
  ...moved(date, quantity),
  quantity,
  positionAmount: value,
  positionAmountInBase: exact(value * (more?.fxRateToBase ?? 1)),
  cashTransfer: 0,
  ...more,
});

export const cashTransfer = (date, amount, more) => ({
  ...MONEY,
  ...moved(date, amount),
  assetCategory: "CASH",
  symbol: "--",
  quantity: 0,
  cashTransfer: amount,
  ...more,
});

export const dividendDue = (what, exDate, payDate, netAmount, more) => ({
  ...instrument(what),
  exDate,
  payDate,
  netAmount,
  ...more,
});

export const nav = (reportDate, total, more) => ({ reportDate, total, ...more });
export const rate = (reportDate, fromCurrency, toCurrency, value) => ({
  reportDate,
  fromCurrency,
  toCurrency,
  rate: value,
});

export const unticked = (...attributes) => Object.fromEntries(attributes.map((attribute) => [attribute, undefined]));
