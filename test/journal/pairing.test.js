import { describe, expect, test } from "vitest";
import { cashTransfer, closedLot, closing, corporateAction, deposit, trade, transfer } from "../support/activity.js";
import { buy, sell } from "../support/lots.js";
import { shares } from "../support/xml.js";
import { householdOf, yearOf } from "../support/year.js";

/* Which rows belong together, each rule on both sides of its edge. */

const journalOf = (...accounts) => householdOf(yearOf(...accounts)).journal;
const bookOf = (journal) => journal.book([...journal.securities().keys()][0]);
const cancelledDays = (account) =>
  journalOf(account)
    .entries()
    .filter(({ cancellation }) => cancellation)
    .map(({ reportedOn }) => reportedOn.slice(5));

test.each([
  ["20260612", true],
  ["20260611", true],
  ["20260623", false],
  ["20260622", true],
  ["20260602", true],
  ["20260601", false],
])("a transfer that leaves on 12 June and arrives on %s is one: %s", (day, isPaired) => {
  const journal = journalOf(
    { transfers: [cashTransfer("20260612", -500, { account: "U2" })] },
    { id: "U2", transfers: [cashTransfer(day, 500, { account: "U1" })] },
  );
  expect(journal.entries().map(({ counterpart }) => !!counterpart)).toEqual([isPaired, isPaired]);
});

test.each([
  ["20260701", {}, ["06-01", "07-01"]],
  ["20260702", {}, []],
  ["20260529", {}, []],
  ["20260602", { account: "U8" }, []],
  ["20260602", { direction: "OUT" }, []],
])("a transfer in of 1 June is undone by its opposite of %s with %j", (day, more, days) => {
  const route = { account: "U9", direction: "IN" };
  const transfers = [cashTransfer("20260601", 500, route), cashTransfer(day, -500, { ...route, ...more })];
  expect(cancelledDays({ transfers })).toEqual(days);
});

test("a transfer without a direction goes by its sign", () => {
  const undirected = { direction: undefined };
  const transfers = [cashTransfer("20260601", -500, undirected), transfer("20260602", "XYZ", 10, 400, undirected)];
  expect(journalOf({ transfers }).entries()).toMatchObject([{ kind: "transfer_out" }, { kind: "transfer_in" }]);
});

test("a deposit and a withdrawal that are reported together are no advance", () => {
  expect(cancelledDays({ cashTransactions: [deposit("20260601", 500), deposit("20260601", -500)] })).toEqual([]);
});

describe("a cancellation that names no trade", () => {
  const cancelling = (day, price = 40) =>
    trade(day, "XYZ", -10, price, { transactionType: "TradeCancel", notes: "Ca" });

  test.each([
    ["20260608", 40, ["06-01", "06-08"]],
    ["20260609", 40, ["06-09"]],
    ["20260602", 41, ["06-02"]],
    ["20260529", 40, ["05-29"]],
  ])("of %s at %s undoes a purchase of 1 June at 40", (day, price, days) => {
    expect(cancelledDays({ trades: [buy("20260601", 10), cancelling(day, price)] })).toEqual(days);
  });

  test("undoes the trade of its own day, and each trade only once", () => {
    const late = { ...cancelling("20260601"), reportDate: "20260604" };
    const trades = [buy("20260601", 10), buy("20260602", 10), buy("20260603", 10), late];
    expect(cancelledDays({ trades })).toEqual(["06-01", "06-04"]);
    const twice = [...trades, { ...cancelling("20260601"), reportDate: "20260605" }];
    expect(cancelledDays({ trades: twice })).toEqual(["06-01", "06-04", "06-05", "06-03"]);
  });
});

test.each([[[-100, 300]], [[300, -100]]])("a split whose legs are %j is 3 for 1", (counts) => {
  const corporateActions = counts.map((count) =>
    corporateAction("20260601", "XYZ", "FS", count, { actionID: 7, conid: count < 0 ? 1 : 2 }),
  );
  expect(journalOf({ corporateActions }).entries()).toMatchObject([{ kind: "split", quantity: 200, ratio: 3 }]);
});

test("older shares that are sold after a split are counted as they were before it", () => {
  const account = {
    positions: null,
    trades: [buy("20260302", 100), ...sell("20260901", 30, [60, "20240105", 900])],
    corporateActions: [corporateAction("20260601", "XYZ", "FS", 130, { description: "XYZ SPLIT 2 FOR 1" })],
  };
  expect(bookOf(journalOf(account)).entries[0]).toMatchObject({ kind: "opening_balance", quantity: 30 });
});

test.each([
  [-100, { closed: 100, opened: 0, effect: "close" }],
  [-130, { closed: 100, opened: 30, effect: "both" }],
])("a sale of %s with closed lots of 100 and no indicator", (count, expected) => {
  const trades = [
    buy("20260302", 100),
    trade("20260601", "XYZ", count, 50, { ...closing(4000, 1000), openCloseIndicator: undefined }),
    closedLot("XYZ", 100, "20260302", 4000, 1000),
  ];
  expect(bookOf(journalOf({ trades, positions: null })).entries.at(-1)).toMatchObject(expected);
});

test.each([
  [1000.02, [100, 900]],
  [1000.04, [100.02, 900.02]],
  [900, [50, 850]],
  [700, [350, 350]],
])("lots that cost 100 and 900 are made to add up to IBKR's %s", (total, costs) => {
  const trades = [buy("20260302", 10, 10), buy("20260303", 10, 90)];
  const [{ lotsOf, held }] = bookOf(
    journalOf({ trades, positions: [shares("XYZ", 20, { costBasisMoney: total })] }),
  ).histories;
  expect(lotsOf(held[0]).map(({ cost }) => cost / 1e6)).toEqual(costs);
});
