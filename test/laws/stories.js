import {
  booked,
  cash,
  cashTransfer,
  closedLot,
  closing,
  corporateAction,
  deposit,
  dividend,
  dividendDue,
  nav,
  option,
  optionEvent,
  rate,
  trade,
  transfer,
  washSale,
  withholding,
} from "../support/activity.js";
import { shares, statement } from "../support/xml.js";

/* What the simulated broker cannot play, in figures that can be worked out on paper. Each story has its own security. */

const sold = (what, day, count, price, [openedOn, cost], more) => {
  const gain = count * price * (what.multiplier ?? 1) - cost;
  return [
    trade(day, what, -count, price, { ...closing(cost, gain), ...more }),
    closedLot(what, count, openedOn, cost, gain, { notes: "" }),
  ];
};
const described = (symbol, more) => {
  const { position, markPrice, costBasisPrice, levelOfDetail, ...terms } = shares(symbol, 0, more);
  return terms;
};
const held = (what, position, markPrice, costBasisPrice, more) =>
  shares(what.symbol ?? what, position, { ...(what.symbol && what), markPrice, costBasisPrice, ...more });
const perShare = (symbol, exDate, paidOn, each, count) =>
  dividend(paidOn, symbol, each * count, { exDate, description: `${symbol} CASH DIVIDEND USD ${each} PER SHARE` });

const BILL = described("912797AA1", { assetCategory: "BILL", description: "B 12/28/26" });
const HELD_BILL = described("912797BB2", { assetCategory: "BILL", description: "B 02/18/27" });
const BOND = described("ACME5", { assetCategory: "BOND", description: "ACME 5 06/01/30" });
const FUTURE = described("ESH7", { assetCategory: "FUT", multiplier: 50, listingExchange: "CME", expiry: "20270319" });
const INDEX_PUT = option("XSP", { right: "P", strike: 600, expiry: "20260220" });
const INDEX_CALL = option("XSP", { strike: 700, expiry: "20270319" });
const [WRITTEN, HEDGE] = [50, 45].map((strike) => option("SPRD", { right: "P", strike, expiry: "20260918" }));
const EXERCISED = option("EXER", { strike: 30, expiry: "20260619" });
const [CLOSED_CALL, DEEP_CALL] = ["20261120", "20270115"].map((expiry) => option("DEEP", { strike: 40, expiry }));
const DEEP_PUT = option("DEEP", { right: "P", strike: 48, expiry: "20270122" });
const LOST_PUT = option("LOST", { right: "P", strike: 45, expiry: "20270108" });
const LAST_PUT = option("LAST", { right: "P", strike: 20, expiry: "20261231" });

const mistaken = trade("20260810", "OOPS", -10, 90, closing(700, 200));

/** By ticker, and then by account: U1 is taxable, U2 a Roth IRA and U3 a traditional one. `settled` is cash with no row. */
export const STORIES = {
  // It is held for 180 of its 360 days, so 100 of its discount of 200 has accrued.
  [BILL.symbol]: {
    U1: {
      trades: [
        trade("20260102", BILL, 10_000, 98, { proceeds: -9800 }),
        trade("20260701", BILL, -10_000, 99.5, { proceeds: 9950, ...closing(9800, 150) }),
        closedLot(BILL, 10_000, "20260102", 9800, 150),
      ],
    },
  },
  [HELD_BILL.symbol]: {
    U1: {
      trades: [trade("20260820", HELD_BILL, 5000, 98, { proceeds: -4900 })],
      positions: [held(HELD_BILL, 5000, 99.4, 98, { maturity: "20270218", expiry: "20270218" })],
      worth: 4970,
    },
  },
  ACME5: {
    U1: {
      trades: [
        trade("20260302", BOND, 2000, 95, { proceeds: -1900 }),
        trade("20260901", BOND, -2000, 98, { proceeds: 1960, ...closing(1900, 60) }),
        closedLot(BOND, 2000, "20260302", 1900, 60),
      ],
      cashTransactions: [
        cash("20260302", "Bond Interest Paid", -24, BOND),
        cash("20260601", "Bond Interest Received", 50, BOND),
      ],
    },
  },
  // One of two contracts is closed 20 points up, and the other ends the year 8 points down.
  ESH7: {
    U1: {
      trades: [
        trade("20261102", FUTURE, 2, 100, { netCash: 0, cost: 10_000 }),
        ...sold(FUTURE, "20261116", 1, 120, ["20261102", 5000], { netCash: 0 }),
      ],
      positions: [held(FUTURE, 1, 92, 100, { fifoPnlUnrealized: -400 })],
      settled: 600,
      worth: 0,
    },
  },
  XSP: {
    U1: {
      trades: [
        trade("20260105", INDEX_PUT, -1, 2),
        trade("20260220", INDEX_PUT, 1, 0, { ...booked("A"), ...closing(-200, 200) }),
        closedLot(INDEX_PUT, -1, "20260105", -200, 200),
        trade("20261001", INDEX_CALL, 1, 10),
      ],
      optionEvents: [
        optionEvent("20260220", INDEX_PUT, "Assignment", 1),
        optionEvent("20260220", INDEX_PUT, "Cash Settlement", 0, { proceeds: -500 }),
      ],
      positions: [held(INDEX_CALL, 1, 18, 10)],
      settled: -500,
    },
  },
  BUYOUT: {
    U1: {
      trades: [trade("20260203", "BUYOUT", 30, 20), trade("20260403", "BUYOUT", 10, 24)],
      corporateActions: [corporateAction("20260715", "BUYOUT", "TC", -40, { proceeds: 1200, fifoPnlRealized: 360 })],
    },
  },
  // Two lots lose 300 and 200. IBKR disallows 400 of that, and has it in the cost of the shares that replace them.
  IBKR: {
    U1: {
      trades: [
        trade("20260105", "IBKR", 60, 50),
        trade("20260106", "IBKR", 40, 50),
        trade("20260504", "IBKR", -100, 45, closing(5000, -100)),
        closedLot("IBKR", 60, "20260105", 3000, -300),
        closedLot("IBKR", 40, "20260106", 2000, -200),
        washSale("IBKR", 80, 400, "20260504", "20260511"),
        trade("20260511", "IBKR", 80, 44),
        ...sold("IBKR", "20260901", 80, 60, ["20260511", 3920]),
      ],
    },
  },
  // A loss of 1,000, of which an IRA has washed 300. Its put would wash the rest.
  LOST: {
    U1: { trades: [trade("20260601", "LOST", 100, 50), ...sold("LOST", "20261215", 100, 40, ["20260601", 5000])] },
    U2: {
      trades: [trade("20261216", LOST_PUT, -1, 2), trade("20261231", "LOST", 30, 39)],
      positions: [held("LOST", 30, 38, 39), held(LOST_PUT, -1, 7, 2)],
    },
  },
  // Shares under water, with a call and another account's put that are both in the money, and a dividend to come.
  DEEP: {
    U1: {
      trades: [
        trade("20260105", "DEEP", 200, 55),
        trade("20261102", CLOSED_CALL, -1, 3),
        ...sold(CLOSED_CALL, "20261116", -1, 5, ["20261102", -300]),
        trade("20261116", DEEP_CALL, -1, 6),
      ],
      cashTransactions: [
        perShare("DEEP", "20260710", "20260724", 0.5, 200),
        perShare("DEEP", "20261009", "20261023", 0.5, 200),
      ],
      positions: [held("DEEP", 200, 44, 55), held(DEEP_CALL, -1, 4.25, 6)],
    },
    U3: {
      trades: [trade("20261214", "DEEP", 20, 45), trade("20261214", DEEP_PUT, -1, 4)],
      positions: [held("DEEP", 20, 44, 45), held(DEEP_PUT, -1, 5, 4)],
    },
  },
  SHRT: {
    U1: {
      trades: [trade("20260302", "SHRT", -50, 80), ...sold("SHRT", "20260601", -20, 70, ["20260302", -1600])],
      cashTransactions: [dividend("20260415", "SHRT", -35, { type: "Payment In Lieu Of Dividends" })],
      dividendsDue: [dividendDue("SHRT", "20261228", "20270112", -21, { quantity: -30, grossRate: 0.7 })],
      positions: [held("SHRT", -30, 86, 80)],
    },
  },
  SPRD: {
    U1: {
      trades: [
        trade("20260803", WRITTEN, -2, 3),
        trade("20260803", HEDGE, 2, 1),
        ...sold(WRITTEN, "20260910", -2, 4.5, ["20260803", -600]),
        ...sold(HEDGE, "20260910", 2, 1.75, ["20260803", 200]),
      ],
    },
  },
  EXER: {
    U1: {
      trades: [
        trade("20260401", EXERCISED, 1, 2),
        trade("20260619", EXERCISED, -1, 0, { ...booked("Ex"), ...closing(200, 0) }),
        trade("20260619", "EXER", 100, 30, { ...booked("Ex"), cost: 3200, closePrice: 35 }),
      ],
      positions: [held("EXER", 100, 37, 32)],
    },
  },
  LAST: {
    U2: {
      trades: [
        trade("20261201", LAST_PUT, -1, 1),
        trade("20261231", LAST_PUT, 1, 0, { ...booked("A"), ...closing(-100, 0) }),
        trade("20261231", "LAST", 100, 20, { ...booked("A"), cost: 1900, closePrice: 17 }),
      ],
      positions: [held("LAST", 100, 17, 19)],
    },
  },
  PAYS: {
    U1: {
      trades: [trade("20260105", "PAYS", 70, 10, { ibCommission: -3, taxes: -4 })],
      cashTransactions: [
        dividend("20260316", "PAYS", 90),
        withholding("20260316", "PAYS", -13),
        dividend("20260615", "PAYS", 17, { type: "Payment In Lieu Of Dividends" }),
        dividend("20260915", "PAYS", 29, { description: "PAYS CASH DIVIDEND (Return of Capital)" }),
        withholding("20261001", "PAYS", -6, { description: "PAYS CASH DIVIDEND - US TAX" }),
        dividend("20261002", "PAYS", 2, { type: "Commission Adjustments" }),
        dividend("20261005", "PAYS", -8, { type: "Other Fees" }),
      ],
      positions: [held("PAYS", 70, 12, 10.1)],
    },
  },
  OOPS: {
    U1: {
      trades: [
        trade("20260105", "OOPS", 10, 70),
        mistaken,
        trade("20260810", "OOPS", 10, 90, {
          reportDate: "20260812",
          transactionType: "TradeCancel",
          notes: "Ca",
          origTransactionID: mistaken.transactionID,
          ...closing(-700, -200),
        }),
      ],
      positions: [held("OOPS", 10, 75, 70)],
    },
  },
  // They gain 40 on their way.
  MOVE: {
    U3: {
      trades: [trade("20260105", "MOVE", 40, 25)],
      transfers: [transfer("20260706", "MOVE", -40, -1200, { account: "U2" })],
    },
    U2: {
      transfers: [transfer("20260707", "MOVE", 40, 1240, { account: "U3" })],
      positions: [held("MOVE", 40, 33, 25)],
    },
  },
  CASH: {
    U1: {
      cashTransactions: [
        cash("20260203", "Broker Interest Received", 41),
        cash("20260303", "Broker Interest Paid", -19),
        cash("20260403", "Other Fees", -10),
        cash("20260504", "Windfall", 7),
      ],
      transfers: [cashTransfer("20260316", -1100, { account: "U2" })],
    },
    U2: { transfers: [cashTransfer("20260316", 1100, { account: "U1" }), cashTransfer("20260803", 450)] },
    U3: { cashTransactions: [deposit("20261005", -700)] },
  },
};

const TYPES = { U1: "Individual", U2: "IRA-Roth New", U3: "IRA-Traditional New" };
const SECTIONS = ["trades", "cashTransactions", "optionEvents", "corporateActions", "transfers", "dividendsDue"];
const OPENING_CASH = 100_000;
const total = (amounts) => amounts.reduce((sum, amount) => sum + (amount ?? 0), 0);
const worthOf = ({ worth, positions = [] }) =>
  worth ?? total(positions.map(({ position, markPrice, multiplier }) => position * markPrice * multiplier));

/**
 * The accounts of some stories, at the end of 2025 and through 2026. Everything is traded in `own`, and `rates` give each
 * currency in `base`. `prefix` goes before the number in each account's id.
 */
export function accountsOf(symbols, { own = "USD", base = "USD", rates = { [own]: 1 }, prefix = "" } = {}) {
  const idOf = (id) => id?.replace("U", `U${prefix}`);
  const fxRateToBase = rates[own];
  const priced = (row) => ({
    ...row,
    currency: own,
    fxRateToBase,
    account: idOf(row.account),
    ibCommissionCurrency: row.ibCommissionCurrency && own,
    positionAmountInBase: row.positionAmount && row.positionAmount * fxRateToBase,
  });
  const ratesOn = (day) => Object.entries(rates).map(([from, value]) => rate(day, from, base, value));
  const weeks = Array.from({ length: 53 }, (_, week) => new Date(Date.UTC(2026, 0, 1 + 7 * week)).toISOString());
  return Object.entries(TYPES).flatMap(([id, type]) => {
    const parts = symbols.map((symbol) => STORIES[symbol][id] ?? {});
    const rowsOf = (section) => parts.flatMap((part) => part[section] ?? []).map(priced);
    const rows = Object.fromEntries(SECTIONS.map((section) => [section, rowsOf(section)]));
    const endingCash = total([
      OPENING_CASH,
      ...parts.map(({ settled }) => settled),
      ...rows.trades.map(({ netCash }) => netCash),
      ...rows.cashTransactions.map(({ amount }) => amount),
      ...rows.corporateActions.map(({ proceeds }) => proceeds),
      ...rows.transfers.map((row) => row.cashTransfer),
    ]);
    const closeOf = (date, endingCash, worth) => ({
      id: idOf(id),
      type,
      base,
      date,
      cashRows: [
        { currency: "BASE_SUMMARY", endingCash: endingCash * fxRateToBase },
        { currency: own, startingCash: OPENING_CASH, endingCash },
      ],
      nav: [nav(date, (endingCash + worth) * fxRateToBase)],
    });
    return [
      { ...closeOf("20251231", OPENING_CASH, 0), rates: ratesOn("20251231") },
      {
        ...closeOf("20261231", endingCash, total(parts.map(worthOf))),
        ...rows,
        from: "20260101",
        positions: rowsOf("positions"),
        rates: weeks.flatMap((day) => ratesOn(day.slice(0, 10).replaceAll("-", ""))),
      },
    ];
  });
}

export const ALL = Object.keys(STORIES);

/** What `lawsOf` takes. */
export const householdOf = (accounts, config) => ({
  at: "2027-01-01T14:05:00Z",
  config,
  files: ["20251231", "20261231"].map((day) => statement(...accounts.filter(({ date }) => date === day))),
});
