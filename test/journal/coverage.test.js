import { describe, expect, test } from "vitest";
import { scopeOf } from "../../src/journal/account.ts";
import { coverageByTradeDate, coverageOf, ledgerGaps, whyNoSum } from "../../src/journal/coverage.ts";
import { addDays } from "../../src/model/dates.ts";
import { fromMicros, toMicros } from "../../src/model/micros.ts";
import { askedPeriod } from "../../src/model/period.ts";
import { coverageLine } from "../../src/views/shared/envelope.ts";
import { gapsBlock } from "../../src/views/shared/gaps.ts";
import { deposit, nav, option, rate, trade } from "../support/activity.js";
import { journalOf } from "../support/journal.js";
import { read, shares, statement } from "../support/xml.js";

const cash = (startingCash, endingCash) => ({ cashRows: [{ currency: "USD", startingCash, endingCash }] });
const span = (from, date, more) =>
  statement({ from, date, trades: [], cashTransactions: [], ...cash(1000, 1000), ...more });
const covering = (journal, period = "ytd", sections = ["trades", "cash"]) =>
  coverageOf(scopeOf(journal.accounts, { period }, "2026-03-31"), sections);
const days = (gaps) => gaps.map(({ account_id, from, to }) => `${account_id} ${from} ${to}`);
const EMPTY = cash(0, 0);
const QUARTER = span("20260101", "20260331");

test.each([
  [{ period: "day" }, "2028-02-29", "2028-02-29"],
  [{ period: "30d" }, "2028-01-31", "2028-02-29"],
  [{ period: "mtd" }, "2028-02-01", "2028-02-29"],
  [{ period: "ytd" }, "2028-01-01", "2028-02-29"],
  [{ period: "1y" }, "2027-03-01", "2028-02-29"],
  [{ period: "2026" }, "2026-01-01", "2026-12-31"],
  [{ period: "2026-02" }, "2026-02-01", "2026-02-28"],
  [{ period: "2026-12" }, "2026-12-01", "2026-12-31"],
  [{ period: "ytd", from: "2027-05-05" }, "2027-05-05", "2028-02-29"],
])("%j runs from %s to %s", (question, from, to) => {
  expect(askedPeriod(question, "2028-02-29")).toEqual({ from, to });
});

describe("coverage", () => {
  test("a period is cut to the ledger, and a weekend between statements is no hole", () => {
    const journal = journalOf([span("20260202", "20260227", EMPTY), span("20260302", "20260331", EMPTY)]);
    expect(covering(journal, "2026")).toMatchObject({
      period: { from: "2026-02-02", to: "2026-03-31" },
      covered: true,
      gaps: [],
    });
  });

  test("days whose cash cannot be checked are not covered", () => {
    const journal = journalOf([span("20260101", "20260227", { cashRows: null }), span("20260216", "20260331")]);
    const { covered, gaps, unchecked } = covering(journal);
    expect([covered, gaps, days(unchecked)]).toEqual([false, [], ["U1 2026-01-01 2026-02-13"]]);
    expect(coverageLine(covering(journal))).toContain("cash cannot be checked");
    expect(gapsBlock(covering(journal)).lines).toEqual([expect.stringContaining("Tick Starting Cash")]);
    expect(covering(journal, "mtd").covered).toBe(true);
  });

  test("a statement of one day that opens without cash is of a new account only if nothing was held", () => {
    const coveredWith = (trades) => {
      const xml = span("20260331", "20260331", {
        ...EMPTY,
        positions: [shares("KO", 100)],
        trades,
        cashTransactions: trades.map(() => deposit("20260331", 6000)),
      });
      return covering(journalOf(xml, { snapshots: read(xml) })).covered;
    };
    expect([coveredWith([]), coveredWith([trade("20260331", "KO", 100, 60)])]).toEqual([false, true]);
  });

  test("a hole is named by its weekdays, with the command that fills it", () => {
    const journal = journalOf([span("20260101", "20260213"), span("20260302", "20260331")]);
    const { covered, gaps } = covering(journal);
    expect([covered, days(gaps), ledgerGaps(journal.accounts)]).toEqual([false, ["U1 2026-02-16 2026-02-27"], gaps]);
    expect(gapsBlock(covering(journal)).lines).toEqual([
      expect.stringContaining("`run --from 2026-02-17 --to 2026-02-27`"),
    ]);
    expect(covering(journal, "mtd").covered).toBe(true);
  });

  test("the days before a first statement that opens with money are a gap, except for `all`", () => {
    const journal = journalOf(span("20260302", "20260331", cash(70, 70)));
    const year = covering(journal);
    expect(year).toMatchObject({ covered: false, period: { from: "2026-03-02" }, gaps: [{ before_start: true }] });
    expect(year.gaps[0].fix).toContain("`run --from 2026-01-02 --to 2026-02-27`");
    expect(coverageLine(year)).toBe(
      "NOT COVERED: the ledger of U1 lacks 2026-01-01 to 2026-02-27. The figures are of what is stored for 2026-03-02 to 2026-03-31.",
    );
    expect(["all", "mtd"].map((period) => covering(journal, period).covered)).toEqual([true, true]);
  });

  test("the days after the last statement are a gap up to the one that is due", () => {
    const { accounts } = journalOf(QUARTER);
    const gapsIn = (period, due) =>
      days(coverageOf({ ...scopeOf(accounts, { period }, "2026-03-31"), due }, ["trades"]).gaps);
    expect(gapsIn("2026", "2026-03-31")).toEqual([]);
    expect(gapsIn("2026", "2026-06-10")).toEqual(["U1 2026-04-01 2026-06-10"]);
    expect(gapsIn("2026-03", "2026-06-10")).toEqual([]);
  });

  test("no fix asks for days that IBKR no longer keeps", () => {
    const { accounts } = journalOf(span("20260302", "20260331", cash(70, 70)));
    const fixOf = (question) => coverageOf(scopeOf(accounts, question, "2026-03-31"), ["trades"]).gaps[0].fix;
    expect(fixOf({ from: "2015-01-01" })).toMatch(/run --from 2022-01-03 --to 2026-02-27.*no longer has/);
    expect(fixOf({ period: "2019" })).not.toContain("run --from");
  });

  test("a holiday between two ranges is a gap only if cash may have moved", () => {
    const around = (before, after) =>
      covering(journalOf([span("20260101", "20260116", before), span("20260120", "20260331", after)]));
    expect(around(cash(70, 70), cash(70, 70))).toMatchObject({ covered: true, gaps: [] });
    expect(days(around(cash(70, 70), {}).gaps)).toEqual(["U1 2026-01-19 2026-01-19"]);
    expect(around(cash(70, 70), cash(71, 71)).gaps).toMatchObject([
      { from: "2026-01-19", fix: expect.stringContaining("--from 2026-01-16 --to 2026-01-20") },
    ]);
  });

  test("a holiday before the ledger is a gap, until the close before it shows that no cash moved", () => {
    const year = span("20260102", "20260331", cash(70, 70));
    expect(days(covering(journalOf(year)).gaps)).toEqual(["U1 2026-01-01 2026-01-01"]);
    const closingAt = (closing) => covering(journalOf([span("20251231", "20251231", cash(closing, closing)), year]));
    expect([closingAt(70).covered, closingAt(15).covered]).toEqual([true, false]);
  });

  test("the days before an account was opened are no gap, and their sums are known", () => {
    const journal = journalOf(span("20260304", "20260331", { ...EMPTY, info: { dateOpened: "20250630" } }));
    const sumIn = (period) => whyNoSum("cash", scopeOf(journal.accounts, { period }, "2026-03-31"));
    expect([covering(journal, "2024").covered, sumIn("2024")]).toEqual([true, undefined]);
    expect([days(covering(journal, "2025").gaps), sumIn("2025").code]).toEqual([["U1 2025-06-30 2025-12-31"], "gap"]);
  });

  test("a difference from IBKR's cash clears `covered` for its own account and days", () => {
    const journal = journalOf([
      span("20260101", "20260227", cash(70, 95)),
      span("20260302", "20260331", cash(95, 95)),
      span("20260101", "20260331", { id: "U2", ...cash(5, 5) }),
    ]);
    expect(covering(journal)).toMatchObject({ covered: false, gaps: [], unexplained: [{ difference: 25 }] });
    expect(covering(journal, "mtd").covered).toBe(true);
    expect(covering({ accounts: journal.accounts.slice(1) }).covered).toBe(true);
  });

  test("gains need the day that reports an expiry, once that day is due", () => {
    const sold = trade("20260302", option("KO", { expiry: "20260331" }), -1, 2);
    const gapsOn = (due, trades) => {
      const { accounts } = journalOf(span("20260302", "20260331", { trades }));
      return days(
        coverageByTradeDate({ ...scopeOf(accounts, { period: "2026-03" }, "2026-03-31"), due }, ["trades"]).gaps,
      );
    };
    expect(gapsOn("2026-05-01", [sold])).toEqual(["U1 2026-04-01 2026-04-01"]);
    expect([gapsOn("2026-03-31", [sold]), gapsOn("2026-05-01", [])]).toEqual([[], []]);
  });

  test("a period outside the ledger is one gap, not a time when nothing happened", () => {
    const journal = journalOf(QUARTER);
    expect(days(covering(journal, "2025-06").gaps)).toEqual(["U1 2025-06-02 2025-06-30"]);
    expect(days(covering(journal, "2026-05").gaps)).toEqual(["U1 2026-05-01 2026-05-29"]);
  });

  test("an account that lags has a gap, unless it has ended", () => {
    const statements = [QUARTER, span("20260101", "20260320", { id: "U2" })];
    expect(days(covering(journalOf(statements)).gaps)).toEqual(["U2 2026-03-23 2026-03-31"]);
    expect(covering(journalOf(statements, { accounts: { U2: { ended_on: "2026-03-20" } } })).covered).toBe(true);
  });

  test.each([
    ["was empty", { nav: [nav("20260227", 0)] }, []],
    ["does not say what it held", {}, ["U2 2026-01-01 2026-02-27"]],
    ["had a value", { nav: [nav("20260227", 900)] }, ["U2 2026-01-01 2026-02-27"]],
    ["had cash", { cashRows: [{ currency: "USD", startingCash: 5, endingCash: 5 }] }, ["U2 2026-01-01 2026-02-27"]],
    [
      "was opened in the period",
      { nav: [nav("20260227", 9)], info: { dateOpened: "20260210" } },
      ["U2 2026-02-10 2026-02-27"],
    ],
  ])("an account that starts later and %s", (_, more, gaps) => {
    const journal = journalOf([QUARTER, span("20260302", "20260331", { id: "U2", cashRows: null, ...more })]);
    const coverage = covering(journal);
    expect([days(coverage.gaps), coverage.late_starts]).toEqual([gaps, [{ account_id: "U2", from: "2026-03-02" }]]);
    expect([gapsBlock({ ...coverage, unchecked: [] }).lines.length, ledgerGaps(journal.accounts)]).toEqual([1, []]);
  });

  test("a section that was never ticked is named, and one that no longer is leaves a gap that says to tick it", () => {
    const journal = journalOf([span("20260101", "20260227"), span("20260302", "20260331", { trades: null })]);
    const { missing_sections, gaps } = covering(journal, "ytd", ["trades", "cash", "transfers"]);
    expect(missing_sections).toEqual([{ section: "transfers", box: "Transfers", account_ids: ["U1"] }]);
    expect(gaps).toMatchObject([
      { from: "2026-03-02", sections: ["trades"], fix: expect.stringMatching(/^Tick "Trades"/) },
    ]);
  });

  test("a query for holdings alone covers no activity, and is no cause for a warning", () => {
    const daily = ["20260320", "20260331"].map((date) => statement({ date }));
    expect(covering(journalOf(daily))).toMatchObject({ covered: false, gaps: [] });
    expect(
      [journalOf(daily), journalOf([span("20250101", "20251231"), ...daily])].flatMap(({ accounts }) =>
        ledgerGaps(accounts),
      ),
    ).toEqual([]);
  });

  test("a day that only a snapshot gives covers its value", () => {
    const values = [{ account_id: "U1", date: "2026-03-30", net_liquidation: 5 }];
    const statements = [span("20260302", "20260326"), span("20260331", "20260331")];
    expect(days(covering(journalOf(statements, { values }), "mtd", ["values"]).gaps)).toEqual([
      "U1 2026-03-27 2026-03-27",
    ]);
  });
});

describe("the journal", () => {
  const march = (parts) => span("20260302", "20260331", parts);
  const row = (currency, rate, reportedOn = "2026-03-10") => ({ currency, rate, reportedOn });
  const converted = ({ rates, accounts }, amount, priced) =>
    fromMicros(rates.convert(toMicros(amount), { ...priced, base: accounts[0].baseOn(priced.reportedOn) }));
  const rates = [rate("20260306", "USD", "EUR", 0.8), rate("20260306", "GBP", "EUR", 1.2)];

  test("convert by a row's own rate, then by the day's, which serves for a week and for the close before it", () => {
    const journal = journalOf(march({ base: "EUR", rates }));
    expect(converted(journal, 100, row("GBP", 1.1))).toBe(137.5);
    expect(converted(journal, 100, row("GBP", null))).toBe(150);
    expect(converted(journal, 100, row("USD", 0.7))).toBe(100);
    expect([-5, -1, 0, 7, 8].map((days) => journal.rates.rateOn("EUR", addDays("2026-03-06", days)))).toEqual([
      null,
      1.25,
      1.25,
      1.25,
      null,
    ]);
    expect([100, 0, null].map((amount) => converted(journal, amount, row("JPY", null)))).toEqual([null, 0, null]);
  });

  test("take a row's rate as one to the base currency of its time", () => {
    const april = statement({ from: "20260401", date: "20260430" });
    const journal = journalOf([march({ base: "EUR", rates }), april]);
    expect([row("GBP", 1.1), row("GBP", 1.4, "2026-04-10")].map((priced) => converted(journal, 100, priced))).toEqual([
      137.5, 140,
    ]);
  });

  test("keep a closed account until its last row, and take a value from a snapshot only where the ledger has none", () => {
    const xml = march({
      cashTransactions: [deposit("20260310", 1), deposit("20260319", 2)],
      nav: [nav("20260310", 7)],
    });
    const values = ["2026-03-09", "2026-03-10", "2026-03-20"].map((date) => ({
      account_id: "U1",
      date,
      net_liquidation: 5,
    }));
    const journal = journalOf(xml, { values, accounts: { U1: { ended_on: "2026-03-15" } } });
    expect([
      journal.entries().map(({ payment }) => payment.amount),
      journal.accounts[0].values.map((value) => value.net_liquidation),
    ]).toEqual([
      [1, 2],
      [5, 7],
    ]);
  });
});
