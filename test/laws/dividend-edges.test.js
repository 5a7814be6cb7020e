import { describe, expect, test } from "vitest";
import { dividendRecords } from "../../src/analysis/dividends/record.ts";
import { benchmarkOf } from "../../src/analysis/results/benchmark.ts";
import { dividendsPerShare } from "../../src/analysis/results/dividends-per-share.ts";
import { corporateAction, dividend, dividendDue, withholding } from "../support/activity.js";
import { imported } from "../support/imported.js";
import { journalOf } from "../support/journal.js";
import { buy, sell } from "../support/lots.js";
import { snapshotOfXml } from "../support/snapshot.js";
import { lot, shares } from "../support/xml.js";
import { yearOf } from "../support/year.js";

/* What a share has paid and will pay, each rule on both sides of its edge. */

const paid = (day, amount, more) => dividend(day, "XYZ", amount, more);
const stated = (day, each, count = 100, more) =>
  paid(day, each * count, { description: `XYZ USD ${each} PER SHARE`, ...more });
const split = (day, count) => corporateAction(day, "XYZ", "FS", count, { description: "XYZ SPLIT 2 FOR 1" });

test.each([
  ["20260709", 0.3],
  ["20260710", 0.6],
])("a dividend of 60 that goes ex on 10 July, with a second 100 shares bought on %s, is %s each", (day, perShare) => {
  const trades = [buy("20260105", 100), buy(day, 100)];
  const cashTransactions = [paid("20260724", 60, { exDate: "20260710" })];
  const journal = journalOf([yearOf({ positions: [shares("XYZ", 200)], trades, cashTransactions })]);
  const [security] = journal.securities().keys();
  expect(dividendsPerShare(journal, security)).toMatchObject([{ exDate: "2026-07-10", perShare }]);
});

describe("the calendar", () => {
  const forecast = async (accounts, config) => {
    const { events } = (await imported(accounts, config))("calendar");
    return events.filter(({ type }) => type === "dividend").map(({ date, amount }) => [date, amount]);
  };
  const holder = (cashTransactions, more) => ({ positions: [shares("XYZ", 100)], cashTransactions, ...more });

  test("takes the amount for a share from the last payment of one account, before tax", async () => {
    const accounts = [
      holder([paid("20261015", 60), withholding("20261016", "XYZ", 9), paid("20260716", 40)]),
      { id: "U2", positions: [shares("XYZ", 50)], cashTransactions: [paid("20261015", 30)] },
    ];
    expect(await forecast(accounts)).toEqual([
      ["2027-01-14", 60],
      ["2027-01-14", 30],
    ]);
  });

  test.each([
    ["20261014", 60],
    ["20261015", null],
  ])("knows that amount only if a split of %s came before it", async (day, amount) => {
    const account = holder([paid("20260716", 40), paid("20261015", 60)], { corporateActions: [split(day, 50)] });
    expect(await forecast(account)).toEqual([["2027-01-14", amount]]);
  });

  test("takes no reversal for a dividend", async () => {
    const rows = [stated("20260716", 0.5), stated("20261015", 0.5), stated("20261116", 0.9, -100)];
    expect(await forecast(holder(rows))).toEqual([["2027-01-14", 50]]);
  });

  test.each([
    ["2027-01-14", [["2027-01-14", 50]]],
    ["2027-01-15", []],
  ])("on %s still expects the payment of 14 January", async (today, events) => {
    expect(await forecast(holder([stated("20260716", 0.5), stated("20261015", 0.5)]), { today })).toEqual(events);
  });

  test.each([
    ["20250828", "20251127", 1],
    ["20250827", "20251126", 0],
  ])("projects from payments of %s and %s for 400 days", async (first, last, count) => {
    const ask = await imported(holder([stated(first, 0.5), stated(last, 0.5)], { from: "20250801" }));
    expect(ask("calendar", { days: 90 }).events).toHaveLength(count);
  });

  test.each([
    ["20260101", []],
    ["20260102", ["XYZ"]],
  ])("takes a stock whose only payment was on %s to pay none", async (day, symbols) => {
    expect((await imported(holder([stated(day, 0.5)])))("calendar").not_forecast).toEqual(symbols);
  });

  test("gives the known part where a dividend has no rate", async () => {
    const due = (symbol, more) => dividendDue(symbol, "20261228", "20270106", 40, more);
    const ask = await imported({
      dividendsDue: [due("ABC"), due("SAP", { currency: "EUR", fxRateToBase: undefined })],
    });
    expect(ask("calendar").totals).toMatchObject({ dividends: null, dividends_known: 40 });
  });

  test.each([
    [1, ["1 XYZ share turns long term."]],
    [0.99, []],
  ])("tells of %s shares that turn long term", async (count, texts) => {
    const ask = await imported({ positions: [shares("XYZ", count), lot("XYZ", count, "20260115")] });
    expect(ask("calendar").events.map(({ text }) => text)).toEqual(texts);
  });
});

test("dividends due are listed soonest first", async () => {
  const dividendsDue = [dividendDue("ABC", "20261228", "20270120", 1), dividendDue("XYZ", "20261228", "20270106", 2)];
  expect((await imported({ dividendsDue }))("income").dividends_due.map(({ symbol }) => symbol)).toEqual([
    "XYZ",
    "ABC",
  ]);
});

describe("a benchmark that is at 50 on 30 January and at 30 on 27 February", () => {
  function returnOf({ before = {}, after = {}, others = [], count = 100 }) {
    const position = (size, markPrice) => [shares("XYZ", size, { markPrice })];
    const files = [
      yearOf({ date: "20260130", positions: position(100, 50), ...before }),
      yearOf({ from: "20260131", date: "20260227", positions: position(count, 30), ...after }, ...others),
    ];
    const snapshots = files.flatMap((xml) => snapshotOfXml(xml).accounts);
    const benchmark = benchmarkOf(journalOf(files, { snapshots }), "XYZ", { from: "2026-02-01", to: "2026-02-27" });
    return benchmark.return ?? benchmark.reason_code;
  }
  const gained = (amount) => expect.closeTo(amount / 50, 6);
  const other = {
    id: "U2",
    from: "20260131",
    date: "20260227",
    trades: [buy("20260202", 300)],
    positions: [shares("XYZ", 300, { markPrice: 30 })],
  };

  test.each([
    ["a split on its first close", { before: { corporateActions: [split("20260130", 50)] } }, gained(-20)],
    ["a split on its last", { after: { corporateActions: [split("20260227", 100)] }, count: 200 }, gained(10)],
    [
      "a dividend on each side of a split",
      {
        after: {
          corporateActions: [split("20260210", 100)],
          cashTransactions: [
            stated("20260220", 1, 100, { exDate: "20260210" }),
            stated("20260220", 2, 200, { exDate: "20260211" }),
          ],
        },
        count: 200,
      },
      gained(10 + 1 + 4),
    ],
    [
      "a dividend that states no amount for a share, and its tax",
      {
        after: { cashTransactions: [paid("20260220", 200), withholding("20260220", "XYZ", -30)] },
        others: [{ ...other, cashTransactions: [paid("20260220", 600)] }],
      },
      gained(-18),
    ],
    [
      "a dividend that is reversed",
      { after: { cashTransactions: [stated("20260220", 2), stated("20260220", 2, -100)] } },
      gained(-20),
    ],
    [
      "a dividend that is paid and still listed as due",
      {
        after: {
          cashTransactions: [stated("20260220", 2)],
          dividendsDue: [dividendDue("XYZ", "20260210", "20260220", 200, { grossRate: 2 })],
        },
      },
      gained(-18),
    ],
    [
      "one that is due",
      {
        after: { dividendsDue: [dividendDue("XYZ", "20260210", "20260320", 170, { grossAmount: 200, quantity: 100 })] },
      },
      gained(-18),
    ],
    [
      "days without a share",
      { after: { trades: [...sell("20260210", 40, [100, "20250106", 4000]), buy("20260212", 100)] } },
      "held_with_a_break",
    ],
    [
      "such days before the period",
      { before: { trades: [...sell("20260112", 40, [100, "20250106", 4000]), buy("20260114", 100)] } },
      gained(-20),
    ],
    ["no Cash Transactions in the period", { after: { cashTransactions: null } }, "gap"],
    [
      "a spin-off",
      {
        after: {
          corporateActions: [
            corporateAction("20260227", "NEW", "SO", 10, { description: "XYZ(US1) SPINOFF 1 FOR 10 (NEW)" }),
          ],
        },
      },
      "corporate_action",
    ],
  ])("with %s", (_, parts, expected) => expect(returnOf(parts)).toEqual(expected));
});

test("a dividend is known from the day of the statement or the row that tells of it", () => {
  const dividendsDue = [dividendDue("XYZ", "20261228", "20270115", 70, { grossRate: 0.7 })];
  const journal = journalOf(yearOf({ cashTransactions: [stated("20261015", 0.5)], dividendsDue }));
  const [security] = journal.securities().keys();
  const perShare = (today) => dividendRecords(journal, today)(security).perShare;
  expect(["2026-10-14", "2026-10-15", "2026-12-30", "2026-12-31"].map(perShare)).toEqual([null, 0.5, 0.5, 0.7]);
});
