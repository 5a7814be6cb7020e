import { describe, expect, test } from "vitest";
import { duesOf, maturingIn } from "../../src/analysis/dividends/accruals.ts";
import { incomeHeadline, incomeOf } from "../../src/analysis/income/income.ts";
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
  trade,
  withholding,
} from "../support/activity.js";
import { CALL, FEE, journal, PUT, settled, WHEEL } from "../support/earnings.js";
import { asked, journalOf } from "../support/journal.js";
import { statement } from "../support/xml.js";

const dues = (journal) => duesOf(journal, journal.accounts);
const dividendsDue = (journal) => dues(journal).dividends_due;
const income = (account, period = "2026") => incomeOf(...asked(journal(...[account].flat()), { period }, "2026-12-31"));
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

  test("is IBKR's where a lot shows that a close took a sale older than the ledger", () => {
    const trades = [
      trade("20260105", CALL, -1, 9),
      trade("20260106", CALL, 1, 1, closing(-300, 200)),
      closedLot(CALL, -1, "20251201", -300, 200),
    ];
    expect(income({ trades }).totals.premium_realized).toBe(200);
  });

  test("of a contract that was split is realized by IBKR's figures", () => {
    const trades = [trade("20260105", CALL, -1, 2), trade("20260204", CALL, 1, 0.3, closing(-100, 70))];
    const corporateActions = [corporateAction("20260202", CALL, "FS", -1)];
    expect(premium(income({ trades, corporateActions }).totals)).toEqual([200, -30, 170, 70, 0]);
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

  test("is net of a sale's taxes and of a settlement's commission", () => {
    const { trades, optionEvents } = settled(0);
    const { totals } = income({
      trades: [{ ...trades[0], taxes: -0.5 }, ...trades.slice(1)],
      optionEvents: [optionEvents[0], { ...optionEvents[1], commisionsAndTax: -2 }],
    });
    expect(premium(totals)).toEqual([198.5, -502, -303.5, -303.5, 0]);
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

  test("counts a refund of last year's tax in the year that reports it", () => {
    const cashTransactions = [withholding("20260210", "KO", 15, { dateTime: "20250310" })];
    expect(income({ cashTransactions }).totals.withholding_tax).toBe(15);
  });

  test("has a row for an account that ended in the period, and none of its dividends due", () => {
    const parts = { from: "20260101", date: "20260630", trades: [] };
    const due = [dividendDue("KO", "20260615", "20260701", 9)];
    const ended = journalOf(
      statement({ ...parts, cashTransactions: [dividend("20260210", "KO", 5)], dividendsDue: due }),
      { accounts: { U1: { status: "closed", ended_on: "2026-06-30" } } },
    );
    expect(incomeOf(...asked(ended, { period: "2026" }, "2026-12-31")).accounts).toMatchObject([{ dividends: 5 }]);
    expect(dues(ended).dividends_due).toEqual([]);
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
      {
        from: "20260302",
        cashTransactions: [dividend("20261201", "KO", 5)],
        cashRows: [{ currency: "USD", startingCash: 10, endingCash: 15 }],
      },
    ];
    const { covered, totals, by_month } = income(parts);
    expect([covered, totals.dividends, by_month[1].dividends, by_month[2].dividends]).toEqual([false, 15, null, 0]);
    expect(incomeHeadline(journal(...parts), "2026-12-31")).toMatchObject({
      mtd: { from: "2026-12-01", covered: true, dividends: 5 },
      ytd: { from: "2026-01-01", covered: false, dividends: 15 },
    });
  });
});

describe("what is coming", () => {
  const due = (symbol, payDate, amount, more) => dividendDue(symbol, "20261215", payDate, amount, more);

  test("dividends are those of each account's newest statement, soonest first", () => {
    const all = journal(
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
    expect(dues(all).dividends_due_total).toBe(63);
  });

  test("dividends are null when unticked, and none when ticked and empty", () => {
    expect(dues(journal({}))).toMatchObject({
      dividends_due: null,
      dividends_due_reason: expect.stringContaining("Open Dividend Accruals"),
    });
    expect(dividendsDue(journal({ dividendsDue: [] }))).toEqual([]);
    expect(dues(journal({ dividendsDue: [] }, { id: "U2" }))).toMatchObject({
      dividends_due_total: null,
      dividends_due_reason: expect.stringContaining("U2"),
    });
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

describe("a hedge", () => {
  const put = (strike, expiry = "20260220") => option("XYZ", { right: "P", strike, expiry });
  const expired = (what, quantity, cost) =>
    trade("20260220", what, quantity, 0, { ...booked("Ep"), ...closing(cost, -cost) });
  const totalsOf = (...accounts) => incomeOf(...asked(journal(...accounts))).totals;

  test("makes a debit spread that expired a loss", () => {
    const opened = [trade("20260105", put(50), 1, 5), trade("20260105", put(45), -1, 2)];
    const totals = totalsOf({ trades: [...opened, expired(put(50), -1, 500), expired(put(45), 1, -200)] });
    expect(totals).toMatchObject({
      premium_collected: 200,
      premium_paid_for_hedges: -500,
      premium_realized: -300,
      total: -300,
    });
  });

  test("gives back what it is sold for", () => {
    const opened = [trade("20260105", put(45), 2, 1), trade("20260105", put(50), -2, 3)];
    const totals = totalsOf({ trades: [...opened, trade("20260202", put(45), -1, 0.4, closing(100, -60))] });
    expect(totals).toMatchObject({ premium_paid_for_hedges: -160, premium_net: 440, premium_realized: -60 });
  });

  test("is not an option of another expiry, day or account", () => {
    const trades = [
      trade("20260105", put(50), -1, 3),
      trade("20260105", put(45, "20280121"), 1, 9),
      trade("20260106", put(45), 1, 1),
    ];
    const totals = totalsOf({ trades }, { id: "U2", trades: [trade("20260105", put(45), 1, 1)] });
    expect(totals).toMatchObject({ premium_paid_for_hedges: 0, premium_net: 300 });
  });
});

test("a symbol takes in its options and nothing else", () => {
  const cashTransactions = [
    ...WHEEL.cashTransactions,
    dividend("20260210", "KO", 5),
    cash("20260203", "Broker Interest Received", 3),
  ];
  const [books, scope] = asked(journal({ ...WHEEL, cashTransactions }));
  expect(incomeOf(books, { ...scope, symbol: "xyz" }).totals).toMatchObject({
    dividends: 25,
    interest: 0,
    premium_net: 326,
  });
  expect(incomeOf(books, { ...scope, symbol: "KO,XYZ" }).totals.dividends).toBe(30);
});

test("a total with an unknown part is null, and the rest is summed apart", () => {
  const unpriced = dividend("20260210", "FAR", 5, { currency: "JPY", fxRateToBase: undefined });
  const income = incomeOf(...asked(journal({ cashTransactions: [unpriced, dividend("20260211", "KO", 8)] })));
  expect(income).toMatchObject({ totals: { total: null }, known_part: { amount: 8, without: ["FAR on 2026-02-10"] } });
});

test("a month that lacks some of its days is marked, and the others are not", () => {
  const spans = [
    ["20260101", "20260302"],
    ["20260401", "20260430"],
  ].map(([from, date]) => ({ from, date }));
  const { by_month } = incomeOf(...asked(journal(...spans)));
  expect(by_month.map(({ partial }) => partial)).toEqual([false, false, true, false]);
});
