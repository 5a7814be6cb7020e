import { describe, expect, test } from "vitest";
import { reconcile } from "../../src/journal/reconciliation.ts";
import { closing, deposit, nav, rate, trade } from "../support/activity.js";
import { conversion, month } from "../support/december.js";
import { asked, journalOf } from "../support/journal.js";
import { read, shares, statement } from "../support/xml.js";

/* The check of cash, on the first and last days of its intervals. */

const balance = (startingCash, endingCash, currency = "USD") => ({ currency, startingCash, endingCash });
const moving = (from, to) => ({ cashRows: [balance(from, to)] });
/** Each difference as its days and size, and each interval that could not be checked as the day that it needs. */
function found(files, stored = []) {
  const snapshots = stored.map((parts) => read(statement(month(parts)))[0]);
  const statements = files.map((parts) => statement(month(parts)));
  const { unexplained, unchecked } = reconcile(asked(journalOf(statements, { snapshots }))[1]);
  return [
    ...unexplained.map(({ from, to, difference }) => `${from.slice(5)} ${to.slice(5)} ${difference}`),
    ...unchecked.flatMap(({ text }) => /--from (\S+)/.exec(text)?.[1] ?? []),
  ];
}

test("a row counts between the closes around it, and not at all before the first", () => {
  const files = [
    { date: "20261204", cashTransactions: [deposit("20261204", 1)], cashRows: null },
    {
      from: "20261207",
      date: "20261211",
      cashTransactions: [deposit("20261207", 2), deposit("20261211", 4)],
      ...moving(1, 7),
    },
    { from: "20261214", date: "20261215", cashTransactions: [deposit("20261215", 8)], ...moving(7, 15) },
    { from: "20261216", cashTransactions: [deposit("20261216", 16)], ...moving(15, 31) },
  ];
  expect(found(files)).toEqual([]);
});

describe("the daily values narrow a difference", () => {
  const daily = (cash) => Object.entries(cash).map(([day, value]) => nav(`2026${day}`, 1000, { cash: value }));

  test.each([
    [{ 1130: 100, 1201: 107, 1231: 107 }, "12-01 12-01 7"],
    [{ 1130: 100, 1230: 100, 1231: 107 }, "12-31 12-31 7"],
    [{ 1130: 100, 1201: 100, 1202: 103, 1203: 103, 1204: 107, 1231: 107 }, "12-02 12-04 7"],
    [{ 1127: 50, 1130: 100, 1201: 107, 1231: 107 }, "12-01 12-01 7"],
    [{ 1210: 100, 1211: 107 }, "12-01 12-31 7"],
    [{ 1130: 100, 1201: 107, 1202: undefined, 1231: 107 }, "12-01 12-31 7"],
  ])("from %o", (cash, expected) => {
    expect(found([{ nav: daily(cash), ...moving(100, 107) }])).toEqual([expected]);
  });

  test("only in the base currency, and without the rows of another", () => {
    const values = daily({ 1130: 100, 1201: 107, 1202: 107, 1231: 107 });
    const cashTransactions = [deposit("20261202", 40, { currency: "EUR" })];
    const cashRows = [balance(100, 107), balance(0, 40, "EUR")];
    expect(found([{ nav: values, cashTransactions, cashRows }])).toEqual(["12-01 12-01 7"]);
    expect(found([{ nav: values, cashRows: [balance(0, 7, "EUR")] }])).toEqual(["12-01 12-31 7"]);
  });
});

test("differences that cancel give way only to a newer statement that has all their days", () => {
  const older = (date, cash) => ({ date, ...moving(100, cash) });
  const newer = (from) => ({ from, date: "20261215", ...moving(100, 100) });
  expect(found([older("20261201", 107), newer("20261201")])).toEqual([]);
  expect(found([older("20261210", 107), { ...newer("20261211"), ...moving(107, 100) }])).toEqual([
    "12-11 12-15 -7",
    "12-01 12-10 7",
  ]);
});

test.each([
  [1000 - 2.05, 1, []],
  [1000 - 2.06, 1, ["12-01 12-31 -2.06"]],
  [1000 - 4, 0.5, []],
  [1000 + 2, 1, ["12-01 12-31 2", "12-01 12-31 2"]],
])("a commission of 2 dollars that leaves %s euros at %s", (euros, by, expected) => {
  const trades = [conversion(1000, 1, { ibCommission: -2 })];
  const cashRows = [balance(0, euros, "EUR"), balance(1000, 0)];
  expect(found([{ trades, cashRows, rates: [rate("20261231", "EUR", "USD", by)] }])).toEqual(expected);
});

describe("a future of 50 a point, bought at 100", () => {
  const terms = { assetCategory: "FUT", multiplier: 50 };
  const bought = (day) => trade(day, "ESH7", 1, 100, { ...terms, netCash: 0 });
  const sold = (day, price) =>
    trade(day, "ESH7", -1, price, { ...terms, netCash: 0, ...closing(5000, 50 * price - 5000) });
  const heldAt = (markPrice) => ({
    positions: [shares("ESH7", 1, { ...terms, markPrice, positionValue: 50 * markPrice })],
  });

  test("is open at the close of the day it is bought, and flat at that of the day it is sold", () => {
    const first = { date: "20261211", trades: [bought("20261211")], ...heldAt(102), ...moving(0, 100) };
    const second = (cash) => ({ from: "20261214", trades: [sold("20261231", 105)], ...moving(100, cash) });
    expect([250, 257].map((cash) => found([first, second(cash)], [first]))).toEqual([[], ["12-14 12-31 7"]]);
    expect([found([first, second(257)]), found([first])]).toEqual([["12-01 12-31 7"], ["2026-12-11"]]);
  });

  test("that is bought on an interval's first day needs no price before it", () => {
    expect(found([{ trades: [bought("20261201"), sold("20261202", 103)], ...moving(0, 157) }])).toEqual([
      "12-01 12-31 7",
    ]);
  });

  test("takes the prices of the day before a holiday", () => {
    const before = { date: "20261224", ...heldAt(102) };
    const holiday = { date: "20261225", trades: [bought("20261202")], ...heldAt(102), ...moving(0, 107) };
    expect([found([holiday], [before]), found([holiday])]).toEqual([["12-01 12-25 7"], ["2026-12-24"]]);
  });
});
