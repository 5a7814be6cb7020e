import { describe, expect, test } from "vitest";
import { dividendsDue, duesOf, maturingIn } from "../src/ledger/due.ts";
import { gainsOf } from "../src/ledger/gains.ts";
import { incomeHeadline, incomeOf } from "../src/ledger/income.ts";
import { sumToCents } from "../src/model/money.ts";
import {
  booked,
  cash,
  closedLot,
  closing,
  corporateAction,
  deposit,
  dividend,
  dividendDue,
  option,
  optionEvent,
  trade,
  washSale,
  withholding,
} from "./support/activity.js";
import { booksOf } from "./support/books.js";
import { statement } from "./support/xml.js";

const YEAR = {
  from: "20260101",
  date: "20261231",
  trades: [],
  cashTransactions: [],
  corporateActions: [],
  optionEvents: [],
};
const books = (...accounts) => booksOf(accounts.map((account) => statement({ ...YEAR, ...account })));
const income = (account, period = "2026") => incomeOf(books(...[account].flat()), { period }, "2026-12-31");
const gains = (account, period = "2026") => gainsOf(books(...[account].flat()), { period }, "2026-12-31");

const FEE = { ibCommission: -1 };
const PUT = option("XYZ", { right: "P", strike: 50, expiry: "20260220" });
const CALL = option("XYZ", { strike: 52, expiry: "20260320" });
const LATER_CALL = option("XYZ", { strike: 53, expiry: "20260417" });
const assigned = (date, contract, premium) => trade(date, contract, 1, 0, { ...booked("A"), ...closing(-premium, 0) });

/** A put is assigned, a call is rolled, and the shares are called away. */
const WHEEL = {
  trades: [
    trade("20260105", PUT, -1, 2, FEE),
    assigned("20260220", PUT, 199),
    trade("20260220", "XYZ", 100, 50, booked("A")),
    trade("20260223", CALL, -1, 1, FEE),
    trade("20260316", CALL, 1, 1.5, { ...FEE, ...closing(-99, -52) }),
    closedLot(CALL, -1, "20260223", -99, -52),
    trade("20260316", LATER_CALL, -1, 1.8, FEE),
    assigned("20260417", LATER_CALL, 179),
    trade("20260417", "XYZ", -100, 53, { ...booked("A"), ...closing(4801, 678) }),
    closedLot("XYZ", 100, "20260220", 4801, 678),
  ],
  cashTransactions: [dividend("20260331", "XYZ", 25)],
};

const INDEX_PUT = option("XSP", { right: "P", strike: 600, expiry: "20260220" });
const settled = (stated) => ({
  trades: [
    trade("20260105", INDEX_PUT, -1, 2, FEE),
    trade("20260220", INDEX_PUT, 1, 0, { ...booked("A"), ...closing(-199, stated) }),
    closedLot(INDEX_PUT, -1, "20260105", -199, stated),
  ],
  optionEvents: [
    optionEvent("20260220", INDEX_PUT, "Assignment", 1),
    optionEvent("20260220", INDEX_PUT, "Cash Settlement", 0, { proceeds: -500 }),
  ],
});

const premium = (row) => [
  row.premium_collected,
  row.premium_paid_to_close,
  row.premium_net,
  row.premium_realized,
  row.premium_assigned,
];

describe("option premium", () => {
  test("is collected when sold, and realized when the option ends", () => {
    const { totals, by_month, by_symbol } = income(WHEEL);
    expect(by_month.slice(0, 5).map(premium)).toEqual([
      [199, 0, 199, 0, 0],
      [99, 0, 99, 199, 199],
      [179, -151, 28, -52, 0],
      [0, 0, 0, 179, 179],
      [0, 0, 0, 0, 0],
    ]);
    expect(premium(totals)).toEqual([477, -151, 326, 326, 378]);
    expect(by_symbol).toMatchObject([{ symbol: "XYZ", dividends: 25, premium_net: 326, total: 351 }]);
  });

  test("is matched oldest first, without IBKR's figures", () => {
    const unstated = { openCloseIndicator: "C", cost: undefined, fifoPnlRealized: undefined };
    const trades = [
      trade("20260105", PUT, -2, 2),
      trade("20260106", PUT, -2, 3),
      trade("20260107", PUT, 3, 1, unstated),
    ];
    expect(premium(income({ trades }).totals)).toEqual([1000, -300, 700, 400, 0]);
  });

  test("of an option opened before the ledger is realized by IBKR's figures", () => {
    const trades = [
      trade("20260105", CALL, -1, 9),
      trade("20260106", CALL, 1, 1, closing(-300, 200)),
      trade("20260320", CALL, 1, 0, { ...booked("Ep"), ...closing(-900, 900) }),
      ...WHEEL.trades.slice(1, 3),
    ];
    const { by_month } = income({ trades });
    expect(by_month.slice(0, 3).map(premium)).toEqual([
      [900, -100, 800, 200, 0],
      [0, 0, 0, 199, 199],
      [0, 0, 0, 900, 0],
    ]);
  });

  test("leaves out long options, and takes only the short part of a sale that turns one", () => {
    const trades = [
      trade("20260105", CALL, 2, 1),
      trade("20260106", CALL, -3, 2, { ...closing(200, 200), openCloseIndicator: "C;O" }),
    ];
    expect(premium(income({ trades }).totals)).toEqual([200, 0, 200, 0, 0]);
  });

  test("is unknown where nothing says whether a sale opened or closed", () => {
    const trades = [trade("20260105", CALL, -1, 2, { openCloseIndicator: undefined, fifoPnlRealized: undefined })];
    expect(income({ trades }).totals).toMatchObject({
      premium_collected: null,
      total: null,
      dividends: 0,
      reason: expect.stringContaining("XYZ"),
    });
  });

  test("drops a cancelled sale", () => {
    const sale = trade("20260105", CALL, -1, 2);
    const cancel = trade("20260105", CALL, 1, 2, {
      transactionType: "TradeCancel",
      origTransactionID: sale.transactionID,
      openCloseIndicator: "",
    });
    expect(premium(income({ trades: [sale, cancel] }).totals)).toEqual([0, 0, 0, 0, 0]);
  });

  test("counts a cash settlement as paid to close, and is unknown without its row", () => {
    expect(premium(income(settled(0)).totals)).toEqual([199, -500, -301, -301, 0]);
    expect(premium(income({ ...settled(0), optionEvents: null }).totals)).toEqual([199, null, null, null, null]);
  });

  test("of a futures option is its price, though no cash moved", () => {
    const contract = {
      ...CALL,
      assetCategory: "FSFOP",
      symbol: "ESH6 C7000",
      underlyingSymbol: "ESH6",
      multiplier: 50,
    };
    expect(
      income({ trades: [trade("20260105", contract, -1, 10, { ...FEE, netCash: -1 })] }).totals.premium_collected,
    ).toBe(499);
  });
});

describe("cash income", () => {
  test("has each type in its place, reversals netted, and no deposit", () => {
    const cashTransactions = [
      dividend("20260302", "KO", 100),
      dividend("20260302", "KO", 20, { type: "Payment In Lieu Of Dividends" }),
      withholding("20260302", "KO", -18),
      withholding("20260302", "KO", 3, { reportDate: "20260601" }),
      dividend("20260303", "PG", 7),
      dividend("20260304", "PG", -7),
      cash("20260305", "Broker Interest Received", 9.5),
      cash("20260305", "Broker Interest Paid", -2.25),
      cash("20260306", "Other Fees", -10),
      deposit("20260309", 5000),
    ];
    const { totals, by_month, by_symbol } = income({ cashTransactions });
    expect(totals).toMatchObject({
      dividends: 120,
      payments_in_lieu: 20,
      withholding_tax: -15,
      interest: 7.25,
      fees: -10,
      total: 102.25,
    });
    expect([by_month[2].withholding_tax, by_month[5].withholding_tax]).toEqual([-18, 3]);
    expect(by_symbol.map(({ symbol, total }) => [symbol, total])).toEqual([
      ["KO", 105],
      ["PG", 0],
      [null, -2.75],
    ]);
  });

  test("converts at each day's own rate, and is unknown without one", () => {
    const paid = (date, fxRateToBase) => dividend(date, "SAP", 100, { currency: "EUR", fxRateToBase });
    expect(income({ cashTransactions: [paid("20260302", 1.1), paid("20260901", 1.25)] }).totals.dividends).toBe(235);
    expect(income({ cashTransactions: [paid("20260302", undefined)] }).totals).toMatchObject({
      dividends: null,
      reason: expect.stringContaining("exchange rate"),
    });
  });

  test("is null for a section that is not ticked, in that account and in the total", () => {
    const { totals, accounts } = income([WHEEL, { id: "U2", cashTransactions: null }]);
    expect(totals).toMatchObject({
      dividends: null,
      premium_net: 326,
      reason: expect.stringContaining("Cash Transactions"),
    });
    expect(accounts.map(({ dividends }) => dividends)).toEqual([25, null]);
  });

  test("sums the covered days around a hole, and is null for a month inside it", () => {
    const parts = [
      { date: "20260130", cashTransactions: [dividend("20260105", "KO", 10)] },
      { from: "20260302", cashTransactions: [dividend("20261201", "KO", 5)] },
    ];
    const { covered, totals, by_month } = income(parts);
    expect([covered, totals.dividends, by_month[1].dividends, by_month[2].dividends]).toEqual([false, 15, null, 0]);
    expect(incomeHeadline(books(...parts), "2026-12-31")).toMatchObject({
      mtd: { from: "2026-12-01", covered: true, dividends: 5 },
      ytd: { from: "2026-01-01", covered: false, dividends: 15 },
    });
  });
});

describe("what is coming", () => {
  const due = (symbol, payDate, amount, more) => dividendDue(symbol, "20261215", payDate, amount, more);

  test("dividends are those of each account's newest statement, soonest first", () => {
    const all = books(
      { date: "20261130", dividendsDue: [due("OLD", "20261215", 1)] },
      { dividendsDue: [due("KO", "20270115", 51)] },
      { id: "U2", dividendsDue: [due("SAP", "20270105", 10, { currency: "EUR", fxRateToBase: 1.2 })] },
    );
    expect(dividendsDue(all)).toEqual([
      {
        account_id: "U2",
        symbol: "SAP",
        ex_date: "2026-12-15",
        pay_date: "2027-01-05",
        net_amount: 10,
        currency: "EUR",
      },
      {
        account_id: "U1",
        symbol: "KO",
        ex_date: "2026-12-15",
        pay_date: "2027-01-15",
        net_amount: 51,
        currency: "USD",
      },
    ]);
    expect(duesOf(all).dividends_due_total).toBe(63);
  });

  test("dividends are null when unticked, and none when ticked and empty", () => {
    expect(duesOf(books({}))).toMatchObject({
      dividends_due: null,
      dividends_due_reason: expect.stringContaining("Open Dividend Accruals"),
    });
    expect(dividendsDue(books({ dividendsDue: [] }))).toEqual([]);
    expect(dividendsDue(books({ dividendsDue: [] }, { id: "U2" }))).toBeNull();
  });

  test("bills are listed within 60 days of their maturity", () => {
    const bill = (symbol, maturity) => ({ symbol, maturity, asset_class: "bill", quantity: 5000, currency: "USD" });
    const positions = [
      bill("FAR", "2027-03-03"),
      bill("LAST", "2027-03-02"),
      bill("NEXT", "2027-01-07"),
      bill("UNSAID", null),
    ];
    expect(maturingIn([{ account_id: "U1", positions }], "2027-01-01").map(({ symbol }) => symbol)).toEqual([
      "NEXT",
      "LAST",
    ]);
  });
});

describe("realized gains", () => {
  const sale = (date, gain, more) => trade(date, "KO", -10, 100, { ...closing(1000 - gain, gain), ...more });
  const sold = (date, gain, more) => [sale(date, gain, more), closedLot("KO", 10, "20260102", 1000 - gain, gain)];

  test("hold an assigned premium once, in the shares", () => {
    const { totals, lots } = gains(WHEEL);
    expect(totals).toMatchObject({ realized: 626, short_term: 626, long_term: 0, reason: null });
    expect(lots.map(({ label, realized }) => [label, realized])).toEqual([
      ["XYZ", 678],
      ["XYZ Mar 20 52 call", -52],
    ]);
  });

  test("are split as IBKR marks the lots, or else by the holding period", () => {
    const lot = (openedOn, gain, notes) => closedLot("KO", 2, openedOn, 200, gain, { notes });
    const trades = [
      sale("20260602", 1111),
      lot("20260102", 1, "LT"),
      lot("20260102", 10, "ST"),
      lot("20250602", 100, ""),
      lot("20250601", 1000, ""),
    ];
    expect(gains({ trades }).totals).toMatchObject({
      realized: 1111,
      short_term: 110,
      long_term: 1001,
      term_unknown: 0,
    });
  });

  test("have no split without closed lots", () => {
    expect(gains({ trades: [sale("20260602", 50)] }).totals).toMatchObject({
      realized: 50,
      short_term: null,
      long_term: null,
      reason: expect.stringContaining("Closed Lots"),
    });
  });

  test("show IBKR's wash adjustment apart and count it once, on whichever trade it comes", () => {
    const loss = (stated) => [sale("20260602", stated), closedLot("KO", 10, "20260102", 1300, -300)];
    const wash = washSale("KO", 4, 120, "20260602", "20260610");
    const expected = { realized: -180, short_term: -180, term_unknown: 0, wash_adjustment: 120 };
    expect(gains({ trades: [...loss(-180), wash] }).totals).toMatchObject(expected);
    expect(
      gains({ trades: [...loss(-300), trade("20260610", "KO", 4, 100, { fifoPnlRealized: 120 }), wash] }).totals,
    ).toMatchObject(expected);
  });

  test("go by trade date, also for a trade that is reported after the period or made before the ledger", () => {
    const late = { trades: sold("20260630", 70, { reportDate: "20260701" }) };
    expect([gains(late, "2026-06").totals.realized, gains(late, "2026-07").totals.realized]).toEqual([70, 0]);
    expect(gains({ ...late, from: "20260701" }).totals.realized).toBe(70);
  });

  test("total the taxable accounts only, and name one whose tax type is unknown", () => {
    const accounts = [
      { trades: sold("20260602", 1) },
      { id: "U2", type: "IRA-Roth New", trades: sold("20260602", 20) },
      { id: "U3", info: { currency: "USD" }, trades: sold("20260602", 300) },
    ];
    const answer = gains(accounts);
    expect(answer.totals).toMatchObject({ realized: 1, reason: expect.stringContaining("accounts.U3.tax_type") });
    expect([answer.iras.realized, answer.accounts[2].realized]).toEqual([20, 300]);
    expect(answer.by_symbol.map(({ taxable, realized }) => [taxable, realized])).toEqual([
      [true, 1],
      [false, 320],
    ]);
    expect(gains(accounts[2]).totals.realized).toBeNull();
  });

  test("are null while IBKR's profit figures are not ready, and without Trades", () => {
    const pending = { trades: [sale("20260602", 0, { fifoPnlRealized: undefined })] };
    expect(gains(pending).totals).toMatchObject({
      realized: null,
      short_term: null,
      reason: expect.stringContaining("not ready"),
    });
    expect(gains({ trades: null }).totals).toMatchObject({ realized: null, reason: expect.stringContaining("Trades") });
  });

  test("include corporate actions net of reversals, and no currency conversion", () => {
    const merger = (quantity, gain, more) =>
      corporateAction("20260602", "OLD", "TC", quantity, { fifoPnlRealized: gain, ...more });
    const corporateActions = [merger(-10, 400), merger(10, -400, { code: "Ca" }), merger(-10, 410)];
    const conversion = trade("20260603", "EUR.USD", -100, 1.1, { assetCategory: "CASH", ...closing(100, 10) });
    const { totals } = gains({ corporateActions, trades: [conversion, ...sold("20260604", 5)] });
    expect(totals).toMatchObject({ realized: 415, short_term: 5, term_unknown: 410 });
  });

  test.each([0, 199, -301])("count a cash settlement once, where IBKR's trade says %d", (stated) => {
    expect(gains(settled(stated)).totals).toMatchObject({ realized: -301, short_term: -301 });
  });

  test("convert at the rate of the sale, and are rounded only in the sum", () => {
    const trades = ["20260602", "20260603", "20260604"].flatMap((date) =>
      sold(date, 10.003, { currency: "EUR", fxRateToBase: 1.1 }),
    );
    expect(gains({ trades }).totals.realized).toBe(33.01);
  });
});

test("a sum to the cent rounds a tie as decimals do", () => {
  expect([sumToCents([1, 0.005]), sumToCents([-0.1, -0.2, -0.005]), sumToCents([1, null]), sumToCents([])]).toEqual([
    1.01,
    -0.31,
    null,
    0,
  ]);
});
