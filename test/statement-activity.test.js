import { describe, expect, test } from "vitest";
import { activitySchema } from "../src/model/activity.ts";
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
} from "./support/activity.js";
import { readAll, refusalOf, shares, statement } from "./support/xml.js";

const YEAR = { from: "20260101", date: "20261231" };
const activityOf = (...accounts) =>
  activitySchema.parse(readAll(statement(...accounts.map((parts) => ({ ...YEAR, ...parts })))).activity);
const tradesOf = (...trades) => activityOf({ trades }).trades;
const lacksOf = ({ statements }, section) => statements[0].query_lacks.find((lack) => lack.section === section)?.fields;
const unticked = (...attributes) => Object.fromEntries(attributes.map((attribute) => [attribute, undefined]));
const CALL = option("KO", { strike: 70, expiry: "20260619" });

describe("trades", () => {
  const sale = trade("20260601", "KO", -100, 70, {
    ...closing(7500, -101),
    ibCommission: -1,
    dateTime: "20260601;153001",
  });
  const additions = [
    closedLot("KO", 60, "20250105", 4200, -0.6, { notes: "LT", transactionID: 77 }),
    closedLot("KO", 40, "20260520", 3300, -500.4, { holdingPeriodDateTime: "20260301;100000" }),
    washSale("KO", 32, 400, "20260601", "20260610"),
  ];
  const summaries = ["Order", "SymbolSummary", "AssetSummary"].map((tag) => ({
    ...sale,
    tag,
    levelOfDetail: "ORDER",
    tradeDate: "MULTI",
  }));

  test("lots and wash sales join their fill, and summaries are no fills", () => {
    expect(tradesOf(...summaries, sale, ...additions)).toMatchObject([
      {
        account_id: "U1",
        date: "2026-06-01",
        time: "2026-06-01T15:30:01",
        effect: "close",
        quantity: -100,
        proceeds: 7000,
        net_cash: 6999,
        cost_basis: -7500,
        realized_pnl: -101,
        lots: [
          {
            quantity: 60,
            cost_basis: 4200,
            realized_pnl: -0.6,
            term: "long",
            held_since: "2025-01-05",
            opening_id: "77",
          },
          { quantity: 40, term: "short", opened_on: "2026-05-20", held_since: "2026-03-01" },
        ],
        washes: [{ quantity: 32, realized_pnl: 400, realized_on: "2026-06-01", reopened_on: "2026-06-10" }],
      },
    ]);
  });

  test("an old file, in which every row is a Trade, reads the same", () => {
    const rows = [...summaries, sale, ...additions];
    expect(tradesOf(...rows.map((row) => ({ ...row, tag: "Trade" })))).toEqual(tradesOf(...rows));
  });

  test("a lot is signed as it was held, and never joins another instrument's or day's fill", () => {
    const buyBack = trade("20260601", CALL, 2, 1, closing(-300, 100));
    const strays = [
      closedLot("PEP", 5, "20260105", 9, 9),
      closedLot(CALL, -1, "20260105", -9, 9, { tradeDate: "20260602" }),
    ];
    const lots = [closedLot(CALL, -1, "20260105", -150, 50), closedLot(CALL, 1, "20260105", 150, 50)];
    const short = { quantity: -1, cost_basis: -150 };
    expect(tradesOf(buyBack, ...lots, ...strays)[0].lots).toMatchObject([short, short]);
  });

  test("equal fills both stay and share their instrument, whatever account their rows name", () => {
    const fill = trade("20260105", "KO", 1, 60, unticked("transactionID"));
    const { trades } = readAll(statement({ trades: [fill, { ...fill, accountId: "U1F" }] })).activity;
    expect(trades.map((entry) => entry.account_id)).toEqual(["U1", "U1"]);
    expect(trades[0].instrument).toBe(trades[1].instrument);
  });

  test("codes are matched whole", () => {
    const codes = ["A;C", "Ex", "C;Ep", "AFx;P", "O;R", "RP"];
    const trades = tradesOf(...codes.map((notes) => trade("20260105", "KO", 1, 60, { notes })));
    expect(trades.map(({ kind }) => kind)).toEqual(["assignment", "exercise", "expiry", "trade", "trade", "trade"]);
    expect(trades.map(({ reinvested }) => reinvested)).toEqual([false, false, false, false, true, false]);
  });

  test("a cancellation names its original, and an id of 0 is none", () => {
    const cancel = {
      transactionType: "TradeCancel",
      tradeID: "",
      origTradeID: 5,
      origTransactionID: 0,
      reportDate: "20260106",
    };
    expect(tradesOf(trade("20260105", "KO", -1, 60, cancel))).toMatchObject([
      {
        cancellation: true,
        trade_id: null,
        cancels_trade_id: "5",
        cancels_id: null,
        date: "2026-01-05",
        reported_on: "2026-01-06",
      },
    ]);
  });

  test("any fill that links two orders of a day joins all their fills", () => {
    const later = option("KO", { strike: 75 });
    const leg = (what, ibOrderID, more) => trade("20260601", what, what === CALL ? 1 : -1, 1, { ibOrderID, ...more });
    const ids = tradesOf(
      leg(CALL, 1, { ibExecID: "a.b.02.01" }),
      leg(CALL, 1, { ibExecID: "a.c.01.01" }),
      leg(later, 2, { ibExecID: "a.b.03.01" }),
      leg(CALL, 3, { brokerageOrderID: "x" }),
      leg(later, 4, { brokerageOrderID: "x" }),
      leg(later, 5, { brokerageOrderID: "y", ibExecID: "a.d.01.01" }),
    ).map((entry) => entry.combo_id);
    expect(ids).toEqual([ids[0], ids[0], ids[0], ids[3], ids[3], null]);
    expect(new Set(ids).size).toBe(3);
  });

  test.each([
    ["shares", "KO", { ibCommission: -1.25, taxes: -0.5 }, -300, -301.75],
    ["an option", CALL, { ibCommission: -1 }, -30000, -30001],
    ["a bond, priced in percent", "T 2", { assetCategory: "BOND" }, -3, -3],
    [
      "a future, of which only the day's gain is cash",
      "ES",
      { assetCategory: "FUT", multiplier: 50, mtmPnl: 25, ibCommission: -2 },
      -15000,
      23,
    ],
    ["a future without that gain", "ES", { assetCategory: "FUT", multiplier: 50 }, -15000, null],
    ["shares without their commission", "KO", unticked("ibCommission"), -300, null],
  ])("unticked cash is worked out for %s", (_name, what, more, proceeds, net_cash) => {
    expect(tradesOf(trade("20260105", what, 10, 30, { ...unticked("proceeds", "netCash"), ...more }))).toMatchObject([
      { proceeds, net_cash },
    ]);
  });

  test("a conversion moves cash although IBKR's net cash is 0", () => {
    const convert = (ibCommissionCurrency) =>
      trade("20260105", "EUR.USD", -1000, 1.1, {
        assetCategory: "CASH",
        netCash: 0,
        ibCommission: -2,
        ibCommissionCurrency,
      });
    expect(tradesOf(convert("USD"), convert("EUR")).map((entry) => entry.net_cash)).toEqual([1098, 1100]);
  });

  test("while profit figures are not ready, no cost or gain is known", () => {
    const xml = statement({ trades: [sale, ...additions] }).replace(
      "<FlexStatements",
      "<Message>Realized P/L is not ready</Message>$&",
    );
    const unknown = { cost_basis: null, realized_pnl: null };
    expect(readAll(xml).activity).toMatchObject({
      statements: [{ profit_pending: true }],
      trades: [{ ...unknown, net_cash: 6999, lots: [unknown, unknown], washes: [{ realized_pnl: null }] }],
    });
  });
});

describe("option events", () => {
  test("take their report date from their trades, and give those without codes their kind", () => {
    const bare = { ...booked(undefined), tradeID: undefined, reportDate: "20260622" };
    const index = option("XSP", { expiry: "20260619" });
    const { trades, option_events } = activityOf({
      trades: [
        trade("20260619", "KO", -100, 71),
        trade("20260619", CALL, 1, 0, bare),
        trade("20260619", "KO", -100, 70, bare),
        trade("20260619", index, -1, 0, bare),
      ],
      optionEvents: [
        optionEvent("20260619", CALL, "Assignment", 1),
        optionEvent("20260619", "KO", "Sell", -100),
        optionEvent("20260619", index, "Exercise", -1),
        optionEvent("20260619", index, "Cash Settlement", 0, { proceeds: "1,250.00" }),
      ],
    });
    expect(trades.map(({ kind }) => kind)).toEqual(["trade", "assignment", "assignment", "exercise"]);
    expect(option_events.map(({ kind }) => kind)).toEqual(["assignment", "delivery", "exercise", "cash_settlement"]);
    expect(option_events[3]).toMatchObject({ proceeds: 1250, date: "2026-06-19", reported_on: "2026-06-22" });
  });
});

describe("cash", () => {
  test.each([
    ["Dividends", "dividend"],
    ["Payment In Lieu Of Dividends", "payment_in_lieu"],
    ["Withholding Tax", "withholding"],
    ["871(m) Withholding", "withholding"],
    ["Bond Interest Paid", "interest"],
    ["Commission Adjustments", "fee"],
    ["Advisor Fees", "fee"],
    ["Deposits & Withdrawals", "deposit"],
    ["Deposits/Withdrawals", "deposit"],
    ["Carbon Credits", "other"],
  ])("%s is %s", (broker_type, type) => {
    const cashTransactions = [cash("20260105", broker_type, -1.5, { dateTime: "20250301;202000" })];
    expect(activityOf({ cashTransactions }).cash).toMatchObject([
      { type, broker_type, amount: -1.5, date: "2025-03-01", reported_on: "2026-01-05", instrument: null },
    ]);
  });

  test.each([
    ["level", { levelOfDetail: "SUMMARY" }, {}],
    ["account", { accountId: "-" }, { levelOfDetail: undefined, accountId: "U1" }],
    ["lack of an id", { transactionID: "" }, { levelOfDetail: undefined }],
  ])("a summary row is told by its %s", (_name, mark, query) => {
    const row = dividend("20260105", "KO", 5, query);
    expect(activityOf({ cashTransactions: [{ ...row, ...mark }, row] }).cash).toHaveLength(1);
  });

  test("a transaction tax is a fee only where no trade holds it, and once", () => {
    const tax = {
      currency: "USD",
      symbol: "KO",
      reportDate: "20260105",
      source: "STANDALONE",
      taxAmount: -0.25,
      levelOfDetail: "SUMMARY",
    };
    const taxes = [{ ...tax, levelOfDetail: "ORDER_SUMMARY" }, tax, { ...tax, source: "TRADE", taxAmount: -3 }];
    expect(activityOf({ cashTransactions: [], taxes }).cash).toMatchObject([{ type: "fee", amount: -0.25, rate: 1 }]);
  });
});

test("each leg of a corporate action keeps its own instrument and sign", () => {
  const corporateActions = [
    corporateAction("20260105", "KO.OLD", "RS", -100),
    corporateAction("20260105", "KO", "RS", 10),
    corporateAction("20260105", "KO", "RS", 10, { levelOfDetail: "SUMMARY" }),
    corporateAction("20260106", "PEP", "ZZ", 5, { proceeds: undefined, amount: 120, code: "Ca" }),
  ];
  expect(activityOf({ corporateActions }).corporate_actions).toMatchObject([
    { kind: "split", quantity: -100, instrument: { symbol: "KO.OLD" } },
    { kind: "split", quantity: 10, instrument: { symbol: "KO" } },
    { kind: "other", broker_type: "ZZ", proceeds: -120, cancellation: true },
  ]);
});

test("transfers keep their signs whatever their direction", () => {
  const arriving = { type: "ACATS", direction: "IN", account: "555-123" };
  const transfers = [
    transfer("20260105", CALL, -2, -300, arriving),
    transfer("20260105", CALL, -2, 300, arriving),
    cashTransfer("20260105", -5000, arriving),
    cashTransfer("20260105", -70, { account: "U2" }),
    transfer("20260105", "SAP", 10, 2000, { currency: "EUR", fxRateToBase: 1.1, positionAmount: undefined }),
    transfer("20260105", "SAP", 10, 2000, { levelOfDetail: "LOT" }),
  ];
  expect(activityOf({ transfers }).transfers).toMatchObject([
    { direction: "in", quantity: -2, position_value: -300, cash: 0, other_account_id: null },
    { quantity: -2, position_value: -300 },
    { direction: "in", instrument: null, cash: -5000, position_value: 0 },
    { direction: "out", cash: -70, other_account_id: "U2" },
    { quantity: 10, position_value: 2000, rate: 1.1 },
  ]);
});

describe("the period as a whole", () => {
  test("has IBKR's walk of the value, the cash at both ends and the dividends due", () => {
    const walk = {
      startingValue: 1000,
      depositsWithdrawals: 500,
      assetTransfers: -100,
      mtm: 40.1,
      fxTranslation: 0.2,
      dividends: 9,
      withholdingTax: -1.35,
      commissions: -2,
    };
    const { statements } = activityOf({
      info: { currency: "USD", ibEntity: "IBLLC-US", dateOpened: "20190315" },
      navChange: { ...walk, endingValue: 1445.95, twr: 3.2821 },
      cashRows: ["BASE_SUMMARY", "USD"].map((currency) => ({ currency, startingCash: 3, endingCash: 4 })),
      dividendsDue: [
        dividendDue("KO", "20261230", "20270115", undefined, { quantity: 100, grossRate: 0.51, tax: 7.65 }),
      ],
    });
    expect(statements).toMatchObject([
      {
        from: "2026-01-01",
        broker_entity: "IBLLC-US",
        opened_on: "2019-03-15",
        nav_change: { flows: 400, market: 40.3, income: 9, tax: -1.35, costs: -2, unclear: null, twr: 0.032821 },
        cash_report: [{ currency: "USD", opening: 3, closing: 4 }],
        dividends_due: [{ gross_amount: 51, net_amount: 43.35, pay_date: "2027-01-15" }],
      },
    ]);
  });

  test("the Cash Report's total stands for the base currency only where no other is in play", () => {
    const reportOf = (more, cashTransactions = []) =>
      activityOf({ cashRows: [{ currency: "BASE_SUMMARY", endingCash: 4, ...more }], cashTransactions }).statements[0]
        .cash_report;
    expect(reportOf()).toEqual([{ currency: "USD", opening: null, closing: 4 }]);
    expect(reportOf({ fxTranslationGainLoss: 0.3 })).toEqual([]);
    expect(reportOf({}, [deposit("20260105", 1, { currency: "EUR" })])).toEqual([]);
  });

  test("statements by day give each day's value once, with the account's segments added up", () => {
    const day = (date, rows) => ({ from: date, date, nav: rows });
    const segments = [nav("20260106", 15, { accountId: "U1" }), nav("20260106", 5, { accountId: "U1F" })];
    const { values } = activityOf(
      day("20260105", [nav("20260102", 9), nav("20260105", 10)]),
      day("20260106", [nav("20260105", 10), ...segments]),
    );
    expect(values.map((value) => value.net_liquidation)).toEqual([9, 10, 20]);
  });

  test("a statement that a file repeats counts once", () => {
    const parts = { cashTransactions: [deposit("20260105", 1, unticked("transactionID"))] };
    expect(activityOf(parts, parts).cash).toHaveLength(1);
  });

  test("rates are kept for currencies in use and the major ones, and stand in for a row's own", () => {
    const rates = Object.entries({ SEK: 0.1, HKD: 0.13, MXN: 0.05, EUR: 1.1, GBP: -1 }).map(([from, value]) =>
      rate("20260105", from, "USD", value),
    );
    const activity = activityOf({
      rates,
      positions: [shares("700", 1, { currency: "HKD" })],
      cashTransactions: [deposit("20260105", 1, { currency: "SEK", fxRateToBase: undefined })],
    });
    expect([activity.rates.map(({ from }) => from), activity.cash[0].rate]).toEqual([["SEK", "HKD", "EUR"], 0.1]);
  });
});

describe("the query", () => {
  test("without Open Positions gives activity and no reading", () => {
    const { readings, activity } = readAll(
      statement({ positions: null, info: null, cashTransactions: [deposit("20260105", 1)] }),
    );
    expect([readings, activity.cash.length]).toEqual([[], 1]);
    expect(activity.statements).toMatchObject([{ has_positions: false, base_currency: "USD" }]);
  });

  test("for holdings alone lacks activity sections, and that is no lack of the reading", () => {
    const { readings, activity } = readAll(statement({ cashRows: [] }));
    expect([readings[0].broker.query_lacks, activity.statements[0].sections]).toEqual([[], ["values"]]);
    expect(lacksOf(activity, "Trades")).toEqual([]);
  });

  test.each([
    ["trades", "Trades", "Quantity", { trades: [trade("20260105", "KO", 1, 1, unticked("quantity"))] }],
    ["trades", "Trades", "Execution", { trades: [trade("20260105", "KO", 1, 1, { tag: "Order" })] }],
    [
      "cash",
      "Cash Transactions",
      "Detail",
      { cashTransactions: [deposit("20260105", 1, { levelOfDetail: "SUMMARY" })] },
    ],
    ["cash", "Cash Transactions", "Type", { cashTransactions: [cash("20260105", undefined, 1)] }],
    ["transfers", "Transfers", "Cash Transfer", { transfers: [cashTransfer("20260105", undefined)] }],
    ["values", "Net Asset Value (NAV) in Base", "Report Date", { nav: [nav(undefined, 1)] }],
  ])("leaves %s unread where %s lacks %s", (list, section, box, parts) => {
    const activity = activityOf(parts);
    expect(activity.statements[0].sections).not.toContain(list);
    expect([activity[list], lacksOf(activity, section)[0]]).toEqual([[], box]);
  });

  test("lacks Closed Lots only if a close came without them", () => {
    const sale = trade("20260601", "KO", -1, 70, closing(60, 10));
    const asks = (...trades) => lacksOf(activityOf({ trades }), "Trades").includes("Closed Lots");
    expect([
      asks(sale),
      asks(sale, closedLot("KO", 1, "20260105", 60, 10)),
      asks(trade("20260105", "KO", 1, 60)),
    ]).toEqual([true, false, false]);
  });

  test("with an amount that is no number is refused, naming it", () => {
    expect(refusalOf(statement({ cashTransactions: [deposit("20260105", "1,5")] })).message).toContain('amount="1,5"');
  });
});
