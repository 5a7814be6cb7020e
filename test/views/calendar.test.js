import { expect, test } from "vitest";
import { closedLot, closing, dividend, dividendDue, option, trade } from "../support/activity.js";
import { ask } from "../support/ask.js";
import { world } from "../support/world.js";
import { contract, lot, shares } from "../support/xml.js";
import { yearOf } from "../support/year.js";

async function calendarOf(accounts, question) {
  const w = await world({ at: "2027-01-04T14:05:00Z" });
  await w.import(yearOf(...accounts.map((account) => ({ date: "20270101", ...account }))));
  return ask(w.reader(), "calendar", question);
}

const brief = ({ events }) =>
  events.map(({ date, type, symbol, amount, estimated }) => [date, type, symbol.slice(0, 3), amount, estimated]);
const paid = (symbol, each, exDate, day) =>
  dividend(day, symbol, each * 100, { exDate, description: `${symbol} CASH DIVIDEND USD ${each} PER SHARE` });

const TAXABLE = {
  positions: [
    shares("XYZ", 100, { markPrice: 57 }),
    lot("XYZ", 100, "20260120", { markPrice: 57 }),
    contract("XYZ", -1, { expiry: "20270115" }),
    contract("XYZ", 1, { expiry: "20270319" }),
    shares("BIL1", 5000, { assetCategory: "BILL", maturity: "20270126", markPrice: 99, costBasisPrice: 98 }),
  ],
  trades: [trade("20261215", "OLD", -10, 40, closing(500, -100)), closedLot("OLD", 10, "20250303", 500, -100)],
  cashTransactions: [paid("XYZ", 0.5, "20260710", "20260724"), paid("XYZ", 0.6, "20261009", "20261023")],
  dividendsDue: [dividendDue("ABC", "20261228", "20270106", 34, { grossAmount: 40 })],
};

test("every kind of event comes soonest first, and an account narrows them", async () => {
  const accounts = [
    TAXABLE,
    { id: "U2", type: "IRA-Roth New", positions: [shares("NEW", 5)], trades: [trade("20260120", "NEW", 5, 40)] },
  ];
  const answer = await calendarOf(accounts);
  expect(brief(answer)).toEqual([
    ["2027-01-06", "dividend", "ABC", 40, false],
    ["2027-01-08", "ex_dividend", "XYZ", 60, true],
    ["2027-01-15", "expiry", "XYZ", 5500, false],
    ["2027-01-15", "wash_clear", "OLD", 100, false],
    ["2027-01-21", "long_term", "XYZ", 1700, false],
    ["2027-01-22", "dividend", "XYZ", 60, true],
    ["2027-01-26", "maturity", "BIL", 5000, false],
  ]);
  expect(answer).toMatchObject({
    through: "2027-02-03",
    totals: { dividends: 100, estimated: true },
    not_forecast: ["NEW"],
  });
  expect(answer.events[1].text).toContain("act by 2027-01-07");
  expect(brief(await calendarOf(accounts, { account: "U2" }))).toEqual([
    ["2027-01-15", "wash_clear", "OLD", 100, false],
  ]);
});

test.each([
  [16, "2027-01-20", []],
  [17, "2027-01-21", [["2027-01-21", "long_term", "XYZ", 1700, false]]],
])("a lot that turns long term on 21 January, in a calendar of %s days through %s", async (days, through, events) => {
  const answer = await calendarOf([{ positions: TAXABLE.positions.slice(0, 2) }], { days });
  expect([answer.through, brief(answer)]).toEqual([through, events]);
});

test("a year has four quarterly and twelve monthly dividends on today's shares, and no special one", async () => {
  const months = ["0918", "1016", "1113", "1218"].map((day) =>
    paid("MON", 0.1, `2026${day}`, `2026${Number(day) + 7}`.replace(/^2026(\d{3})$/, "20260$1")),
  );
  const special = dividend("20261130", "XYZ", 900, {
    exDate: "20261116",
    description: "XYZ USD 9 PER SHARE (Bonus Dividend)",
  });
  const account = {
    positions: [shares("XYZ", 300), shares("MON", 50)],
    cashTransactions: [...TAXABLE.cashTransactions, special, ...months],
  };
  expect((await calendarOf([account], { days: 365 })).totals.dividends).toBe(4 * 0.6 * 300 + 12 * 0.1 * 50);
});

test("without ex-dates or an amount for a share, the payments themselves are projected", async () => {
  const cashTransactions = ["20260724", "20261023"].map((day) => dividend(day, "XYZ", 50));
  const answer = await calendarOf([
    { positions: [shares("XYZ", 300)], trades: [trade("20261201", "XYZ", 200, 50)], cashTransactions },
  ]);
  expect(brief(answer)).toEqual([["2027-01-22", "dividend", "XYZ", 150, true]]);
});

test("without Cash Transactions the dividends are unknown, and not 0", async () => {
  const { totals, notes } = await calendarOf([{ positions: [shares("XYZ", 100)], cashTransactions: null }]);
  expect(totals.dividends).toBeNull();
  expect(notes.join()).toContain("Cash Transactions");
});

test("a call that may have stopped the holding period leaves the earliest long-term day, as an estimate", async () => {
  const call = { expiry: "20270108", strike: 60 };
  const positions = [shares("XYZ", 100), lot("XYZ", 100, "20260120"), contract("XYZ", -1, call)];
  const answer = await calendarOf([{ positions, trades: [trade("20261229", option("XYZ", call), -1, 2)] }]);
  expect(brief(answer)).toContainEqual(["2027-01-21", "long_term", "XYZ", 1000, true]);
});

test("both legs of a spread in the money have their cash, so they net to its width", async () => {
  const put = (count, strike) => contract("XYZ", count, { right: "P", strike, expiry: "20270115" });
  const { events } = await calendarOf([{ positions: [shares("XYZ", 1, { markPrice: 40 }), put(-2, 50), put(2, 45)] }]);
  expect(events).toMatchObject([
    { amount: 9000, text: expect.stringContaining("Exercise sells 200 shares") },
    { amount: -10000, text: expect.stringContaining("Assignment buys 200 shares") },
  ]);
});
