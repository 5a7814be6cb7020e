import { expect, test } from "vitest";
import { alertsOf } from "../../src/alerts/attention.ts";
import { booked, closing, dividendDue, option, rate, trade } from "../support/activity.js";
import { buy, ROTH, sell } from "../support/lots.js";
import { codes, snapshotOf } from "../support/snapshot.js";
import { contract, shares } from "../support/xml.js";
import { householdOf, yearOf } from "../support/year.js";

/* Each alert on both sides of its edge, and with its amount in the household's currency. */

const found = (alerts, wanted) => alerts.filter(({ code }) => code === wanted);
const amountsOf = (alerts, wanted) => found(alerts, wanted).map(({ amount }) => amount);
function newsOf(accounts, { since = "2026-12-30", today = "2027-01-01" } = {}) {
  return alertsOf("journal", { ...householdOf(yearOf(...accounts), { today }), since, today });
}

test.each([
  ["2026-12-02", false],
  ["2026-12-01", true],
])("a list of options of %s is old on 1 January", (listedOn, isOld) => {
  const context = { accounts: [], options: [], holdings: [], today: "2027-01-01", listedOn };
  const isSaid = (usesList) =>
    alertsOf("positions", { ...context, usesList }).some(({ message }) => message.startsWith("OCC's list was last"));
  expect([isSaid(true), isSaid(false)]).toEqual([isOld, false]);
});

test.each([
  ["20261201", "2026-11-30", [4500]],
  ["20261201", "2026-12-01", []],
  ["20261201", "2026-10-01", [4500]],
  ["20261130", "2026-10-01", []],
])("an assignment of %s is news since %s for 31 days", (day, since, amounts) => {
  const put = option("XYZ", { right: "P", strike: 45, expiry: "20261218" });
  const trades = [trade(day, put, 1, 0, { ...booked("A"), ...closing(-200, 0) }), buy(day, 100, 45, booked("A"))];
  expect(amountsOf(newsOf([{ trades }], { since }), "assigned")).toEqual(amounts);
});

test.each([
  ["20261102", [1000]],
  ["20261030", []],
])("a wash sale of %s that is reported late is news for 60 days", (day, amounts) => {
  const late = sell(day, 40, [100, "20260302", 5000]).map((row) => ({ ...row, reportDate: "20261231" }));
  const accounts = [{ trades: [buy("20260302", 100, 50), ...late] }, { ...ROTH, trades: [buy("20261103", 100)] }];
  expect(amountsOf(newsOf(accounts), "wash_sale")).toEqual(amounts);
});

test("a stated dividend on two calls in euros is at stake in dollars, and is no estimate", () => {
  const euros = { currency: "EUR", fxRateToBase: 1.25 };
  const account = {
    rates: [rate("20261231", "EUR", "USD", 1.25)],
    positions: [shares("XYZ", 200, euros), contract("XYZ", -2, { strike: 40, markPrice: 10.1, ...euros })],
    dividendsDue: [dividendDue("XYZ", "20270108", "20270122", 100, { grossRate: 0.5, ...euros })],
  };
  expect(found(newsOf([account]), "early_assignment_risk")).toMatchObject([
    { amount: 125, message: expect.stringContaining("goes ex on 2027-01-08, so 200 shares") },
  ]);
});

test("a call that would be washed by a reinvested dividend names it", () => {
  const positions = [
    shares("XYZ", 100, { markPrice: 40, costBasisPrice: 50 }),
    contract("XYZ", -1, { strike: 35, markPrice: 5, expiry: "20270219" }),
  ];
  const roth = {
    ...ROTH,
    trades: [buy("20260601", 1, 40, { notes: "R" })],
    positions: [shares("XYZ", 1, { markPrice: 40 })],
    dividendsDue: [dividendDue("XYZ", "20261228", "20270201", 400)],
  };
  // Each of 10 shares loses 15, less a premium of 2.
  expect(found(newsOf([{ positions }, roth]), "wash_sale_risk")).toMatchObject([
    {
      amount: 130,
      other_account_ids: ["U2"],
      message: expect.stringContaining("the dividend reinvested on 2027-02-01 in U2"),
    },
  ]);
});

test("a loan in another currency, and puts that need just the cash that there is", () => {
  const cashRows = (euros) => [
    { currency: "BASE_SUMMARY", endingCash: 4500 + 1.25 * euros },
    { currency: "USD", endingCash: 4500 },
    { currency: "EUR", endingCash: euros },
  ];
  const withPut = (strike, euros) =>
    snapshotOf({
      cashRows: cashRows(euros),
      rates: [rate("20261231", "EUR", "USD", 1.25)],
      positions: [contract("XYZ", -1, { right: "P", strike })],
    });
  expect(codes(withPut(45, 0))).not.toContain("puts_need_margin");
  const { attention } = withPut(45.5, -400);
  expect([amountsOf(attention, "puts_need_margin"), amountsOf(attention, "margin_loan")]).toEqual([[50], [500]]);
});

test("an option without an expiry is not in its last week", () => {
  const positions = [{ ...contract("XYZ", -1, { right: "P" }), symbol: "XYZ PUT", expiry: undefined }];
  const alerts = codes(snapshotOf({ cash: 1e6, positions }));
  expect(alerts.filter((code) => ["short_option_expiring", "moneyness_unknown"].includes(code))).toEqual([]);
});

test.each([
  ["NYSE", "USD", true],
  ["IBIS", "EUR", false],
])("a stock on %s is missed in a list of US options that is not there", (listingExchange, currency, isSaid) => {
  const account = { base: currency, positions: [shares("XYZ", 100, { listingExchange, currency })] };
  expect(codes(snapshotOf(account, { directory: null, sizes: { XYZ: 100 } })).includes("options_unchecked")).toBe(
    isSaid,
  );
});

test.each([
  [0, [16500]],
  [200, [5500]],
  [300, []],
])("of three calls at 55 against %s shares, only the uncovered ones are at stake", (count, amounts) => {
  const positions = [...(count ? [shares("XYZ", count)] : []), contract("XYZ", -3, { strike: 55 })];
  expect(amountsOf(snapshotOf({ positions }).attention, "uncovered_short_call")).toEqual(amounts);
});
