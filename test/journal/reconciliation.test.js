import { expect, test } from "vitest";
import { reconcile } from "../../src/journal/reconciliation.ts";
import * as rows from "../support/activity.js";
import { AAPL_CALL, CALLED_AWAY, conversion, DAY, month, SPLIT } from "../support/december.js";
import { asked, journalOf } from "../support/journal.js";
import { read, shares, statement } from "../support/xml.js";

const { cashTransfer, corporateAction, deposit, dividend, option, optionEvent, rate, trade, transfer, withholding } =
  rows;

const balance = (startingCash, endingCash, currency = "USD") => ({ currency, startingCash, endingCash });
const check = (statements, snapshots = []) =>
  reconcile(
    asked(
      journalOf(
        statements.map((parts) => statement(month(parts))),
        { snapshots },
      ),
    )[1],
  );
const CLEAN = { unexplained: [], unchecked: [] };
const BUSY = {
  trades: [...CALLED_AWAY.trades, conversion(1000, 1.1, { ibCommission: -2, ibCommissionCurrency: "EUR" })],
  optionEvents: [
    ...CALLED_AWAY.optionEvents,
    optionEvent(DAY, option("XSP"), "Cash Settlement", 0, { proceeds: -739, commisionsAndTax: -1 }),
  ],
  cashTransactions: [dividend(DAY, "KO", 51), withholding(DAY, "KO", -7.65)],
  corporateActions: [...SPLIT, corporateAction(DAY, "OLD", "TC", -10, { proceeds: 42.4 })],
  transfers: [cashTransfer(DAY, -3000), transfer(DAY, "VTI", 7, 2100)],
};

test("opening cash and the events give closing cash in each currency, or the rest is told", () => {
  // 100 + 25,000 - 1,100 - 740 + 51 - 7.65 + 42.40 - 3,000
  const ending = (dollars) => [{ ...BUSY, cashRows: [balance(100, dollars), balance(0, 998, "EUR")] }];
  expect(check(ending(20345.75))).toEqual(CLEAN);
  expect(check(ending(20333.25)).unexplained).toMatchObject([
    {
      currency: "USD",
      difference: -12.5,
      text: expect.stringContaining("USD cash is 12.50 lower than the events from 2026-12-01 to 2026-12-31 explain."),
    },
  ]);
});

test("overlapping statements tell of a difference once, on its day", () => {
  const statements = [
    ["20261216", 100],
    ["20261217", 90],
    ["20261218", 90],
  ].map(([date, closing]) => ({ date, cashRows: [balance(100, closing)] }));
  expect(check(statements).unexplained).toMatchObject([{ from: "2026-12-17", to: "2026-12-17", difference: -10 }]);
});

test.each([
  ["an unticked section", { transfers: null }, 'Tick "Transfers"'],
  [
    "an option that may be settled in cash",
    { trades: CALLED_AWAY.trades.slice(0, 1), optionEvents: null },
    "Exercises",
  ],
])("with %s the difference says what to tick", (_, parts, fix) => {
  expect(check([{ ...parts, cashRows: [balance(100, 600)] }]).unexplained).toMatchObject([
    { text: expect.stringContaining(fix) },
  ]);
});

test.each([
  ["a malformed row", { cashTransactions: [deposit(DAY, "")] }, "was not read"],
  ["an open future", { trades: [trade(DAY, "ESH7", 1, 6000, { assetCategory: "FUT", netCash: 0 })] }, "settled daily"],
  ["rows without a report date", { cashTransactions: [deposit(DAY, 1, { reportDate: undefined })] }, "Report Date"],
])("with %s there is no alarm, and the reason is given", (_, parts, reason) => {
  expect(check([{ ...parts, cashRows: [balance(100, 600)] }])).toMatchObject({
    unexplained: [],
    unchecked: [{ text: expect.stringContaining(reason) }],
  });
});

test("the daily values' cash narrows a difference down, where it shows the same one", () => {
  const days = ["20261130", "20261201", "20261202", "20261203", "20261231"];
  const checkWith = (cash) =>
    check([
      {
        cashTransactions: [deposit("20261201", 40)],
        cashRows: [balance(100, 147)],
        nav: days.map((day, index) => rows.nav(day, 1000, { cash: cash[index] })),
      },
    ]).unexplained;
  expect(checkWith([100, 140, 140, 147, 147])).toMatchObject([{ from: "2026-12-03", to: "2026-12-03", difference: 7 }]);
  expect(checkWith([300, 340, 340, 351, 351])).toMatchObject([{ from: "2026-12-01", to: "2026-12-31", difference: 7 }]);
});

test("futures that were closed again explain their gain and no more", () => {
  const future = { assetCategory: "FUT", multiplier: 50 };
  const trades = [
    trade("20261202", "ESH7", 1, 6000, { ...future, netCash: 100 }),
    trade("20261204", "ESH7", -1, 6010, { ...future, netCash: -50, ...rows.closing(300000, 500) }),
  ];
  expect(check([{ trades, cashRows: [balance(100, 600)] }])).toEqual(CLEAN);
  expect(check([{ trades, cashRows: [balance(100, 7600)] }]).unexplained).toMatchObject([{ difference: 7000 }]);
});

test("an open future explains its change in price and no more, and needs that price at both ends", () => {
  const future = { assetCategory: "FUT", multiplier: 50 };
  const closeOf = (date, markPrice) => ({
    date,
    positions: [shares("ESH7", -2, { ...future, markPrice, positionValue: -100 * markPrice })],
  });
  // Two contracts sold at 6,000 have brought 1,000 at 5,990, and cost 2,000 at 6,020.
  const first = {
    ...closeOf("20261211", 5990),
    trades: [trade("20261202", "ESH7", -2, 6000, { ...future, netCash: 300 })],
    cashRows: [balance(5000, 6000)],
  };
  const checked = (cash, stored) => {
    const second = { from: "20261214", ...closeOf("20261231", 6020), cashRows: [balance(6000, cash)] };
    const snapshots = [first, second].slice(stored).map((parts) => read(statement(month(parts)))[0]);
    return [check([first, second], snapshots), check([second], snapshots.slice(-1))];
  };
  const [whole, late] = checked(3000, 0);
  expect([whole, checked(3000, 1)[0]]).toEqual([CLEAN, CLEAN]);
  expect(checked(3700, 0)[0].unexplained).toMatchObject([{ from: "2026-12-14", difference: 700 }]);
  expect(late.unchecked).toMatchObject([{ text: expect.stringContaining("`run --from 2026-12-11 --to 2026-12-11`") }]);
});

test("a future that was closed long ago does not let two differences cancel", () => {
  const future = { assetCategory: "FUT", multiplier: 50 };
  const trades = [
    trade("20261202", "ESH7", 1, 6000, { ...future, netCash: 100 }),
    trade("20261204", "ESH7", -1, 6010, { ...future, netCash: -50, ...rows.closing(300000, 500) }),
  ];
  const { unexplained } = check([
    { date: "20261211", trades, cashRows: [balance(100, 600)] },
    { from: "20261214", date: "20261218", cashRows: [balance(600, 5600)] },
    { from: "20261221", cashRows: [balance(5600, 600)] },
  ]);
  expect(unexplained.map(({ difference }) => difference)).toEqual([-5000, 5000]);
});

test("the balances of older statements give way when a row is restated", () => {
  const paid = deposit("20261210", 950);
  const until = (date, amount) => ({
    date,
    cashTransactions: [{ ...paid, amount }],
    cashRows: [balance(100, 100 + amount)],
  });
  expect(check([until("20261211", 950), until("20261214", 950), until("20261215", 95)])).toEqual(CLEAN);
});

test("unticked option events excuse nothing where no option was assigned or exercised", () => {
  const { unexplained } = check([{ optionEvents: null, cashRows: [balance(100, 600)] }]);
  expect(unexplained).toMatchObject([{ difference: 500 }]);
});

test("a conversion's commission that was charged in its other currency raises no alarm, but more than that does", () => {
  const parts = {
    trades: [conversion(1000, 1.1, { ibCommission: -2.2 })],
    rates: [rate("20261231", "EUR", "USD", 1.1)],
  };
  const ending = (dollars, euros) => [{ ...parts, cashRows: [balance(2000, dollars), balance(0, euros, "EUR")] }];
  expect([check(ending(900, 998)), check(ending(1010, 898))].map(({ unexplained }) => unexplained.length)).toEqual([
    0, 2,
  ]);
});

test("the earlier quantity and the events give the later one, or the rest is told", () => {
  const held = (date, ...positions) => read(statement({ date, positions }));
  const before = held(
    "20261217",
    shares("AAPL", 100),
    { ...AAPL_CALL, position: -1 },
    shares("GE", 104, { conid: 1 }),
    shares("OLD", 10),
  );
  const later = (...more) => [
    ...before,
    ...held("20261218", shares("GE", 13, { conid: 2 }), shares("VTI", 7), ...more),
  ];
  expect(check([BUSY], later())).toEqual(CLEAN);
  expect(check([BUSY], later(shares("IBKR", 4))).unexplained).toMatchObject([
    { symbol: "IBKR", difference: 4, from: "2026-12-18" },
  ]);
  expect(check([{ ...BUSY, transfers: null }], later())).toMatchObject({
    unexplained: [{ symbol: "VTI" }],
  });
});

test("a difference in a position is narrowed down to its day, and a hole in the ledger excuses only its own days", () => {
  const days = ["20261201", "20261202", "20261203", "20261204", "20261207", "20261214", "20261215"];
  const counts = [10, 10, 10, 15, 15, 40, 40];
  const snapshots = days.flatMap((date, index) => read(statement({ date, positions: [shares("KO", counts[index])] })));
  const statements = [{ date: "20261207" }, { from: "20261214", date: "20261215" }];
  expect(check(statements, snapshots)).toMatchObject({
    unexplained: [{ from: "2026-12-04", to: "2026-12-04", difference: 5 }],
    unchecked: [{ from: "2026-12-08", to: "2026-12-14", difference: 25 }],
  });
});
