import { describe, expect, test } from "vitest";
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
} from "../support/activity.js";
import { ask } from "../support/ask.js";
import { world } from "../support/world.js";
import { contract, lot, shares } from "../support/xml.js";
import { yearOf } from "../support/year.js";

/* What one statement says counts for the days of another, as far as it should. */

async function importedAll(today, ...files) {
  const w = await world({ at: `${today}T14:05:00Z` });
  await w.import(files.map((accounts) => yearOf(...[accounts].flat())));
  return (name, question) => ask(w.reader(), name, question);
}
const cells = (rows, ...fields) => rows.map((row) => fields.map((field) => row[field]));
const JANUARY = { from: "20270101", date: "20270201" };

describe("an index option at the end of the year", () => {
  const marked = async (...files) => (await importedAll("2027-02-02", ...files))("taxes").section_1256;
  const terms = (expiry) => ({ strike: 700, expiry, markPrice: 5, costBasisPrice: 2 });

  const heldTo = (expiry) => ({
    trades: [trade("20260601", option("XSP", terms(expiry)), 1, 2)],
    positions: [contract("XSP", 1, terms(expiry))],
  });

  test.each(["20270319", "20261231"])("that expires on %s and has no end in the ledger is marked", async (expiry) => {
    expect(await marked(heldTo(expiry))).toMatchObject({ realized: 0, open_at_end: 300, total: 300 });
  });

  test("that expired on its last day and is still listed counts once", async () => {
    const reported = { reportDate: "20270104", ...booked("Ep"), ...closing(200, -200) };
    const trades = [trade("20261231", option("XSP", terms("20261231")), -1, 0, reported)];
    expect(await marked(heldTo("20261231"), { ...JANUARY, trades })).toMatchObject({
      realized: -200,
      open_at_end: 0,
      total: -200,
    });
  });

  test.each([
    ["20261231", null],
    ["20270104", 0],
  ])("that is bought on %s needs that year's last prices", async (day, open_at_end) => {
    const trades = [trade(day, option("XSP", terms("20270319")), 1, 2)];
    const account = { from: "20260202", date: "20270201", trades, positions: [contract("XSP", 1, terms("20270319"))] };
    expect(await marked(account)).toMatchObject({ open_at_end });
  });
});

test.each([
  ["a US fund", { subCategory: "ETF" }, 80],
  ["a REIT", { subCategory: "REIT" }, 80],
  ["a fund that is listed abroad", { subCategory: "ETF", listingExchange: "LSEETF" }, 0],
])("December's statement has the ex-date and the kind of %s that was sold since", async (_, kind, dividends) => {
  const due = [dividendDue("OTHER", "20260915", "20270115", 1), dividendDue("FUND", "20261228", "20270115", 80)];
  const answer = await importedAll(
    "2027-02-02",
    { positions: [shares("OTHER", 1), shares("FUND", 100, kind)], dividendsDue: due },
    {
      ...JANUARY,
      trades: [trade("20270104", "FUND", -100, 50, closing(4000, 1000))],
      cashTransactions: [dividend("20270115", "FUND", 80)],
    },
  );
  expect(answer("taxes").income.dividends).toBe(dividends);
});

test.each([
  ["2023", "1228", 0],
  ["2023", "1227", -100],
  ["2024", "1230", -100],
])("in %s, a short sale that is covered on %s leaves a loss of %s in the year", async (year, day, total) => {
  const trades = [
    trade(`${year}0301`, "XYZ", -10, 50),
    trade(year + day, "XYZ", 10, 60, closing(-500, -100)),
    closedLot("XYZ", -10, `${year}0301`, -500, -100),
  ];
  const answer = await importedAll(`${Number(year) + 1}-01-02`, { from: `${year}0101`, date: `${year}1231`, trades });
  expect(answer("taxes").schedule_d.total).toBe(total);
});

describe("shares older than the ledger that are bought out", () => {
  const buyOut = (day) => ({
    corporateActions: [corporateAction(day, "XYZ", "TC", -100, { proceeds: 6000, fifoPnlRealized: 2000 })],
  });

  test("have the lots of the statement before", async () => {
    const lots = [
      lot("XYZ", 75, "20200106", { costBasisPrice: 36 }),
      lot("XYZ", 25, "20251103", { costBasisPrice: 52 }),
    ];
    const answer = await importedAll(
      "2027-01-01",
      { date: "20260529", positions: [shares("ABC", 100), shares("XYZ", 100), ...lots] },
      { from: "20260601", positions: [shares("ABC", 100)], ...buyOut("20260601") },
    );
    expect(cells(answer("gains").lots, "quantity", "realized", "term")).toEqual([
      [75, 1800, "long"],
      [25, 200, "short"],
    ]);
  });

  test.each([
    ["20260602", null],
    ["20260603", "long"],
  ])("on %s, in a ledger from 2 June 2025, have the term %s", async (day, term) => {
    const answer = await importedAll("2027-01-01", { from: "20250602", date: "20251231" }, buyOut(day));
    expect(cells(answer("gains").lots, "realized", "term")).toEqual([[2000, term]]);
  });
});

test("the dividends due of an older statement are not those of today", async () => {
  const answer = await importedAll(
    "2027-01-01",
    { date: "20261230", dividendsDue: [dividendDue("XYZ", "20261228", "20270115", 80)] },
    { from: "20261231" },
  );
  expect([answer("income").dividends_due, answer("calendar").events]).toEqual([null, []]);
});

test("a year is not covered until the statement that reports its last expiry is there", async () => {
  const cashRows = [{ currency: "USD", startingCash: 0, endingCash: 0 }];
  const isCovered = async (expiry) =>
    (await importedAll("2027-01-06", { cashRows, positions: [contract("XYZ", 1, { expiry })] }))("gains", {
      period: "2026",
    }).covered;
  expect([await isCovered("20261231"), await isCovered("20270115")]).toEqual([false, true]);
});

test.each([
  [100, 0, 0],
  [101, 0, 1],
  [100, 5, 1],
])(
  "a holiday between statements, after which cash is %s dollars and %s euros, is %s gaps",
  async (dollars, euros, count) => {
    const balance = (currency, amount) => ({ currency, startingCash: amount, endingCash: amount });
    const answer = await importedAll(
      "2027-01-01",
      { date: "20261125", cashRows: [balance("USD", 100)] },
      { from: "20261127", cashRows: [balance("USD", dollars), ...(euros ? [balance("EUR", euros)] : [])] },
    );
    expect(answer("income").gaps).toHaveLength(count);
  },
);

test("an account that starts later with nothing lacks no days, whatever another account held", async () => {
  const cashRows = [{ currency: "USD", startingCash: 0, endingCash: 0 }];
  const answer = await importedAll("2027-01-01", [
    { cashRows, positions: [shares("ABC", 1)], trades: [trade("20260302", "XYZ", -1, 0, closing(40, -40))] },
    { id: "U2", from: "20260601", cashRows },
  ]);
  expect(answer("income")).toMatchObject({ gaps: [], late_starts: [{ account_id: "U2", from: "2026-06-01" }] });
});

test("a correction is told as one, and as what it changes", async () => {
  const again = (type, amount, actionID) =>
    dividend("20260601", "XYZ", amount, { type, actionID, reportDate: "20261215" });
  const cashTransactions = [
    again("Withholding Tax", 15, 1),
    again("Withholding Tax", -10, 1),
    again("Dividends", -100, 2),
    again("Dividends", 90, 2),
    deposit("20260601", 500),
    deposit("20260601", -500, { reportDate: "20261214" }),
    cash("20261210", "Other Fees", 3),
  ];
  const answer = await importedAll("2027-01-01", { cashTransactions });
  expect(cells(answer("activity").events, "type", "text")).toEqual([
    ["withholding", "Tax withheld on XYZ for Jun 1 corrected: 5 credited"],
    ["dividend", "Dividend on XYZ for Jun 1 corrected: 10 taken"],
    ["deposit", "IBKR reversed its advance of 500 on a deposit"],
    ["fee", "Fee refunded: 3"],
  ]);
});
