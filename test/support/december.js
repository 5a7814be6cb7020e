import { booked, closedLot, closing, corporateAction, option, optionEvent, trade } from "./activity.js";

/* A month with every section ticked, and things that happen in it. */

export const DAY = "20261218";
const TICKED = { trades: [], cashTransactions: [], optionEvents: [], corporateActions: [], transfers: [] };
export const month = (parts) => ({ from: "20261201", date: "20261231", ...TICKED, ...parts });
export const conversion = (quantity, price, more) =>
  trade(DAY, "EUR.USD", quantity, price, { assetCategory: "CASH", netCash: 0, openCloseIndicator: "", ...more });
export const AAPL_CALL = option("AAPL", { strike: 250, expiry: DAY });
export const CALLED_AWAY = {
  trades: [
    trade(DAY, AAPL_CALL, 1, 0, { ...booked("A"), ...closing(-419, 0) }),
    trade(DAY, "AAPL", -100, 250, { ...booked("A"), ...closing(15000, 10419) }),
    closedLot("AAPL", 100, "20240105", 15000, 10419, { notes: "" }),
  ],
  optionEvents: [
    optionEvent(DAY, AAPL_CALL, "Assignment", 1),
    optionEvent(DAY, "AAPL", "Sell", -100, { proceeds: 25000 }),
  ],
};
export const SPLIT = [
  corporateAction(DAY, "GE", "RS", -104, { conid: 1, actionID: 7, description: "GE SPLIT 1 FOR 8 (GE.OLD)" }),
  corporateAction(DAY, "GE", "RS", 13, { conid: 2, actionID: 7, description: "GE SPLIT 1 FOR 8 (GE)" }),
];
