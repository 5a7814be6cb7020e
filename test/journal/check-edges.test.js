import { describe, expect, test } from "vitest";
import { checksOf } from "../../src/analysis/checks.ts";
import { performanceOf } from "../../src/analysis/performance/performance.ts";
import { accountsIn } from "../../src/journal/account.ts";
import { coverageOf } from "../../src/journal/coverage.ts";
import { reconcile } from "../../src/journal/reconciliation.ts";
import { cash, cashTransfer, deposit, nav, rate, trade, transfer } from "../support/activity.js";
import { conversion, month } from "../support/december.js";
import { asked, journalOf } from "../support/journal.js";
import { snapshotOfXml } from "../support/snapshot.js";
import { D, DAYS, measure, valued } from "../support/valued.js";
import { shares, statement } from "../support/xml.js";

/* The checks against IBKR's own figures, each on both sides of its edge. */

const balance = (startingCash, endingCash, currency = "USD") => ({ currency, startingCash, endingCash });
function opened(...files) {
  const statements = files.map((accounts) => statement(...[accounts].flat().map(month)));
  const snapshots = statements.flatMap((xml) => snapshotOfXml(xml).accounts);
  return { journal: journalOf(statements, { snapshots }), snapshots };
}
const differences = (files, question) =>
  reconcile(asked(opened(...files).journal, question)[1]).unexplained.map(({ difference }) => difference);

test.each([
  [100.04, []],
  [100.05, [0.05]],
  [99.96, []],
  [99.95, [-0.05]],
])("cash that goes from 100 to %s with no row", (closing, found) => {
  expect(differences([{ cashRows: [balance(100, closing)] }])).toEqual(found);
});

test.each([
  [2, []],
  [2.5, [-2.5]],
])("a commission of 2 dollars that was charged as %s euros at 1 dollar", (charged, found) => {
  const trades = [conversion(1000, 1, { ibCommission: -2 })];
  const cashRows = [balance(0, 1000 - charged, "EUR"), balance(1000, 0)];
  expect(differences([{ trades, cashRows, rates: [rate("20261231", "EUR", "USD", 1)] }])).toEqual(found);
});

describe("daily settlements", () => {
  const settled = (symbol, assetCategory, more) => ({ symbol, assetCategory, multiplier: 10, ...more });
  /** One contract is bought at 100 and ends at `markPrice`. */
  const opening = (terms, markPrice) => ({
    trade: trade("20261202", terms.symbol, 1, 100, { ...terms, netCash: 0 }),
    position: shares(terms.symbol, 1, { ...terms, markPrice, costBasisPrice: 100, positionValue: 10 * markPrice }),
  });
  const account = (cashRows, ...all) => ({
    cashRows,
    trades: all.map((one) => one.trade),
    positions: all.map((one) => one.position),
  });

  test("leave out a CFD, whose open gain is not in cash", () => {
    const held = opening(settled("IBUS500", "CFD"), 107);
    expect([100, 110].map((closing) => differences([account([balance(100, closing)], held)]))).toEqual([[], [10]]);
  });

  test("belong to their own account and currency", () => {
    const [dollars, euros] = [
      opening(settled("ESH7", "FUT"), 107),
      opening(settled("FESX", "FUT", { currency: "EUR" }), 96),
    ];
    const accounts = [
      account([balance(100, 170), balance(100, 60, "EUR")], dollars, euros),
      { id: "U2", ...account([balance(0, 70)], opening(settled("ESH7", "FUT"), 107)) },
    ];
    expect(differences([accounts])).toEqual([]);
  });
});

test("a difference concerns only the periods that have one of its days", () => {
  const files = [
    { date: "20261211", cashRows: [balance(100, 100)] },
    { from: "20261214", date: "20261218", cashRows: [balance(100, 107)], positions: [shares("XYZ", 3)] },
    { from: "20261221", cashRows: [balance(107, 107)], positions: [shares("XYZ", 3)] },
  ];
  const periods = [{ to: "2026-12-11" }, { to: "2026-12-14" }, { from: "2026-12-18" }, { from: "2026-12-19" }];
  expect(periods.map((period) => differences(files, period))).toEqual([[], [7, 3], [7, 3], []]);
});

test("a difference in another currency is given in the account's, and one of several positions has no size", () => {
  const { journal, snapshots } = opened(
    { date: "20261211", cashRows: [balance(100, 100), balance(0, 0, "EUR")] },
    {
      from: "20261214",
      cashRows: [balance(100, 107), balance(0, -40, "EUR")],
      rates: [rate("20261231", "EUR", "USD", 1.25)],
      positions: [shares("XYZ", 3), shares("ABC", 4)],
    },
  );
  expect(checksOf(journal, snapshots.slice(-1)).slice(1, 3)).toMatchObject([
    { name: "cash", status: "differs", difference: 7 - 50 },
    { name: "quantities", status: "differs", difference: null },
  ]);
});

test("the checks give IBKR's value and flows less ours", () => {
  const { journal, snapshots } = opened({
    cashRows: [{ currency: "BASE_SUMMARY", endingCash: 600 }, balance(100, 600)],
    cashTransactions: [deposit("20261210", 500)],
    nav: [nav("20261130", 100), nav("20261231", 900, { cash: 600, interestAccruals: 0, dividendAccruals: 0 })],
    navChange: { depositsWithdrawals: 420 },
  });
  expect(checksOf(journal, snapshots).filter(({ status }) => status === "differs")).toMatchObject([
    { name: "value", difference: 300 },
    { name: "flows", difference: -80 },
  ]);
});

test("an account that was empty until some day before its ledger lacks only the days since", () => {
  const values = [nav("20261124", 0), nav("20261125", 0), nav("20261127", 100), nav("20261130", 100)];
  const { journal } = opened(
    { nav: values, cashRows: [balance(100, 100)] },
    { id: "U2", from: "20261102", cashRows: [balance(0, 0)] },
  );
  const { gaps } = coverageOf(asked(journal, { from: "2026-11-02" })[1], ["cash"]);
  expect(gaps).toMatchObject([{ account_id: "U1", from: "2026-11-26", to: "2026-11-30", before_start: true }]);
});

describe("IBKR's total of flows", () => {
  const account = (navChange, more) =>
    valued("U1", [1000, 1000, 2000, 2000], {
      navChange: { internalCashTransfers: 0, assetTransfers: 0, ...navChange },
      ...more,
    });
  const deposited = { cashTransactions: [deposit(D[2], 1000)] };
  const moved = { transfers: [transfer(D[2], "XYZ", 10, 1000)] };

  test.each([
    [1000.99, deposited, 0, 0],
    [1001, deposited, null, 0],
    [1010, moved, 0, 1],
    [1010.01, moved, null, 0],
    [990, moved, 0, 1],
  ])(
    "of %s leaves a flow of 1,000 known only within rounding, or 1 in 100 of what has a price",
    (stated, rows, gain, count) => {
      const { totals, warnings } = measure([account({ depositsWithdrawals: stated }, rows)]);
      expect([totals.gain, warnings.length]).toEqual([gain, count]);
    },
  );

  test("warns of a sweep or a small difference only in a period that has its days", () => {
    const statements = [
      account({ depositsWithdrawals: 1005, excessFundSweep: -12 }, moved),
      valued("U1", [2000, 2000, 2000], { first: 3 }),
    ];
    const warned = (from) => measure(statements, { from }).warnings;
    expect(warned(DAYS[3])).toEqual([expect.stringContaining("may be off"), expect.stringContaining("-12.00 USD")]);
    expect(warned(DAYS[4])).toEqual([]);
  });

  test("dates the flow of one day in another currency, and not that of several", () => {
    const inEuros = (values) => {
      const rates = D.slice(0, 4).map((day) => rate(day, "USD", "EUR", 0.8));
      return valued("U1", values, {
        base: "EUR",
        rates,
        cashTransactions: null,
        navChange: { depositsWithdrawals: 400 },
      });
    };
    const flowsOf = (values) => measure([inEuros(values)]).totals.net_flows;
    expect([flowsOf([1000, 1400]), flowsOf([1000, 1400, 1400])]).toEqual([500, null]);
  });
});

test("a flow or a payment without a rate leaves unknown what it belongs to", () => {
  const yen = { currency: "JPY", fxRateToBase: undefined };
  const totalsWith = (row) => {
    const journal = journalOf(statement(valued("U1", [1000, 1100], { cashTransactions: [row] })));
    return performanceOf(...asked(journal)).totals;
  };
  expect(totalsWith(deposit(D[1], 9000, yen))).toMatchObject({ gain: null, income: 0, reason_code: "no_rate" });
  expect(totalsWith(cash(D[1], "Broker Interest Received", 90, yen))).toMatchObject({ gain: 100, income: null });
});

test("a transfer of cash has no price that could excuse a difference", () => {
  const navChange = { depositsWithdrawals: 0, internalCashTransfers: 1005, assetTransfers: 0 };
  expect(measure([valued("U1", [1000, 2000], { navChange, transfers: [cashTransfer(D[1], 1000)] })]).totals.gain).toBe(
    null,
  );
});

test.each([400, -400])("a total of %s on days without rows is their flow", (depositsWithdrawals) => {
  const values = [1000, 1000, 1010 + depositsWithdrawals];
  const { totals } = measure([valued("U1", values, { cashTransactions: null, navChange: { depositsWithdrawals } })]);
  expect(totals).toMatchObject({ net_flows: depositsWithdrawals, gain: 10, twr: null });
});

test("an account counts for a period that starts on its last day", () => {
  const accounts = ["2026-05-31", "2026-06-01", null].map((ended_on) => ({ ended_on }));
  expect(accountsIn({ accounts, period: { from: "2026-06-01" } })).toEqual(accounts.slice(1));
});
