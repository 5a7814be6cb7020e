import { describe, expect, test } from "vitest";
import { dailyPerformance, performanceHeadline, performanceOf } from "../src/ledger/performance.ts";
import { weekdayAfter } from "../src/model/dates.ts";
import { cash, cashTransfer, deposit, dividend, nav, rate, trade, transfer, withholding } from "./support/activity.js";
import { booksOf } from "./support/books.js";
import { statement } from "./support/xml.js";

/** Friday 27 February 2026, then the weekdays after it. Day 1 is Monday 2 March. */
const DAYS = ["2026-02-27"];
while (DAYS.length < 300) DAYS.push(weekdayAfter(DAYS.at(-1)));
const D = DAYS.map((day) => day.replaceAll("-", ""));

/** An account with a value for each day from `first` on, where undefined is a day without one. */
const valued = (id, values, { first = 0, ...more } = {}) => ({
  id,
  from: D[first + 1],
  date: D[first + values.length - 1],
  nav: values.flatMap((value, index) => (value === undefined ? [] : nav(D[first + index], value))),
  trades: [],
  cashTransactions: [],
  transfers: [],
  ...more,
});

function measure(accounts, question = { period: "all" }, settings = {}) {
  const books = booksOf(
    accounts.map((account) => statement(account)),
    settings,
  );
  return performanceOf(books, question, books.statements.at(-1).to);
}
const near = (value, places = 4) => expect.closeTo(value, places);
const inCents = (value) => Math.round(value * 100);

describe("the time-weighted return", () => {
  test("counts flows from the start of the day, as IBKR's own example does", () => {
    const values = [4549863.44, 4629129.14, 4197829.64, 4278627.55, 4249124.71, 4417916.19];
    const { totals } = measure([
      valued("U1", values, { cashTransactions: [deposit(D[2], -225000), deposit(D[5], 81500)] }),
    ]);
    expect(totals).toMatchObject({
      twr: near(0.0014),
      net_flows: -143500,
      gain: 11552.75,
      twr_annual: null,
      reason: null,
    });
  });

  test("is that of Portfolio Performance's manual", () => {
    const cashTransactions = [deposit(D[2], 84), deposit(D[3], 67)];
    expect(measure([valued("U1", [177.94, 160.26, 264.57, 426.82], { cashTransactions })]).totals.twr).toEqual(
      near(0.2558),
    );
  });

  test("goes on through an account that is emptied and funded again", () => {
    const cashTransactions = [deposit(D[1], 1000), deposit(D[2], -1000), deposit(D[4], 500)];
    const { totals } = measure([valued("U1", [0, 1010, 0, 0, 510], { cashTransactions })]);
    expect(totals).toMatchObject({ twr: near(0.02), gain: 10, max_drawdown: near(-0.0099) });
  });

  test("takes no withdrawal for a drawdown", () => {
    const { totals } = measure([valued("U1", [10000, 6000], { cashTransactions: [deposit(D[1], -4000)] })]);
    expect(totals).toMatchObject({ gain: 0, twr: 0, max_drawdown: 0, drawdown_from: null });
  });

  test("is estimated by Modified Dietz where money moved between two values", () => {
    const account = valued("U1", [], {
      from: "20230601",
      date: "20230630",
      nav: [nav("20230531", 100000), nav("20230630", 135000)],
      cashTransactions: [deposit("20230606", -2000), deposit("20230611", 20000)],
    });
    expect(measure([account]).totals).toMatchObject({ gain: 17000, twr: near(0.1531), estimated: true });
  });

  test("is null when the value falls below nothing, while the gain is still known", () => {
    const { totals } = measure([valued("U1", [100, -20, 50])]);
    expect(totals).toMatchObject({
      gain: -50,
      twr: null,
      max_drawdown: null,
      reason: expect.stringContaining(DAYS[1]),
    });
  });
});

describe("periods", () => {
  const year = (from, date, navs, more) => [valued("U1", [], { from, date, nav: navs, ...more })];

  test("start from the close before their first day, also over a weekend", () => {
    const accounts = [valued("U1", [100, 101, 102, 103, 104, 110, 121, 130])];
    expect(measure(accounts, { from: DAYS[6], to: DAYS[6] }).totals).toMatchObject({
      start_value: 110,
      gain: 11,
      twr: 0.1,
    });
    expect(measure(accounts, { from: "2026-03-07", to: "2026-03-08" }).totals).toMatchObject({ gain: 0, twr: 0 });
    expect(measure(accounts, { from: DAYS[5], to: "2026-03-08" }).totals).toMatchObject({ gain: 6 });
  });

  test("are annualised from a year on, even one whose closes are 364 days apart", () => {
    const twoYears = year("20250101", "20261231", [nav("20241231", 100), nav("20261231", 121)]);
    expect(measure(twoYears).totals).toMatchObject({ twr: 0.21, twr_annual: 0.1, mwr: 0.21, mwr_annual: 0.1 });
    const short = year("20260101", "20261230", [nav("20251231", 100), nav("20261230", 121)]);
    expect(measure(short).totals).toMatchObject({ twr: 0.21, twr_annual: null, mwr_annual: null });
    const calendar = year("20230101", "20240102", [nav("20221230", 100), nav("20231229", 121), nav("20240102", 125)]);
    expect(measure(calendar, { period: "2023" }).totals.twr_annual).toBe(0.21);
  });

  test("weigh money by the days that it was in", () => {
    // 1,000 x 1.1 x 1.1 + 500 x 1.1 = 1,760
    const navs = [nav("20241231", 1000), nav("20261231", 1760)];
    const { totals } = measure(year("20250101", "20261231", navs, { cashTransactions: [deposit("20251231", 500)] }));
    expect(totals).toMatchObject({ mwr: 0.21, mwr_annual: 0.1 });
  });

  test("have months that link to the whole, and a headline of their own", () => {
    const values = DAYS.slice(0, 30).map((_, index) => (index < 22 ? 1000 : index < 29 ? 1100 : 990));
    const answer = measure([valued("U1", values)]);
    expect(answer.by_month.map(({ month, gain, twr }) => [month, gain, twr])).toEqual([
      ["2026-03", 100, 0.1],
      ["2026-04", -110, -0.1],
    ]);
    expect(answer.periods).toMatchObject({
      day: { from: DAYS[29], gain: -110 },
      mtd: { from: "2026-04-01" },
      ytd: { from: DAYS[1], twr: -0.01 },
    });
    expect(performanceHeadline(booksOf(statement(valued("U1", values))), DAYS[29])).toEqual(answer.periods);
  });

  test("outside the ledger have no figures", () => {
    const { totals, accounts } = measure([valued("U1", [100, 101])], { period: "2020" });
    expect([totals.gain, totals.twr, accounts]).toEqual([null, null, []]);
  });
});

describe("several accounts", () => {
  const sends = (day, amount, to, more) => [cashTransfer(D[day], -amount, { account: to, ...more })];

  test("have no flow in what one sends another", () => {
    const { totals, accounts } = measure([
      valued("U1", [10000, 7100], { transfers: sends(1, 3000, "U2") }),
      valued("U2", [5000, 8050], { transfers: sends(1, -3000, "U1") }),
    ]);
    expect(accounts.map(({ twr, net_flows }) => [twr, net_flows])).toEqual([
      [near(0.0143), -3000],
      [0.00625, 3000],
    ]);
    expect(totals).toMatchObject({ net_flows: 0, gain: 150, twr: 0.01 });
  });

  test("lose nothing while money is in transit", () => {
    const { totals } = measure([
      valued("U1", [10000, 7000, 7000], { transfers: sends(1, 3000, "U2") }),
      valued("U2", [5000, 5000, 8000], { transfers: sends(2, -3000, "U1") }),
    ]);
    expect(totals).toMatchObject({ net_flows: 0, gain: 0, twr: 0, max_drawdown: 0 });
  });

  test("gain what shares rise on the way from one to another", () => {
    const { totals } = measure([
      valued("U1", [10000, 5000, 5000], { transfers: [transfer(D[1], "KO", -100, -5000, { account: "U2" })] }),
      valued("U2", [0, 0, 5100], { transfers: [transfer(D[2], "KO", 100, 5100, { account: "U1" })] }),
    ]);
    expect(totals).toMatchObject({ net_flows: 0, gain: 100, twr: 0.01 });
  });

  test("gain nothing from one that joins", () => {
    const { totals, accounts } = measure([
      valued("U1", [10000, 10100, 10201]),
      valued("U2", [50000, 50500], { first: 1 }),
    ]);
    expect(totals).toMatchObject({ twr: 0.0201, gain: 701, net_flows: 50000, joined_or_left: 50000 });
    expect(accounts[1]).toMatchObject({ from: DAYS[2], start_value: 50000, gain: 500, twr: 0.01 });
  });

  test("lose nothing from one that ends", () => {
    const both = [valued("U1", [10000, 10100, 10201]), valued("U2", [50000, 50500])];
    const { totals, accounts } = measure(both, undefined, { accounts: { U2: { ended_on: DAYS[1] } } });
    expect(totals).toMatchObject({ twr: 0.0201, gain: 701, joined_or_left: -50500, end_value: 10201 });
    expect(accounts[1]).toMatchObject({ to: DAYS[1], gain: 500 });
  });

  test("have no return while one lags, and name it", () => {
    const both = [valued("U1", [10000, 10100, 10201]), valued("U2", [50000, 50500])];
    const { totals, accounts } = measure(both);
    expect(totals).toMatchObject({ end_value: null, gain: null, twr: null, reason: expect.stringContaining("U2") });
    expect(accounts[0].gain).toBe(201);
    expect(measure(both, { to: DAYS[1] }).totals.gain).toBe(600);
  });

  test.each([
    ["IBKR's opening value", { navChange: { startingValue: 0, endingValue: 1020, depositsWithdrawals: 1000 } }],
    ["the day that it was opened", { info: { currency: "USD", dateOpened: D[2] } }],
  ])("count the first day of one that is funded from nothing, by %s", (_, told) => {
    const funded = valued("U2", [undefined, undefined, undefined, 1010, 1020], {
      cashTransactions: [deposit(D[3], 1000)],
      ...told,
    });
    const both = [valued("U1", [500, 500, 500, 500, 500]), funded];
    expect(measure(both).accounts[1]).toMatchObject({ start_value: 0, net_flows: 1000, gain: 20, twr: 0.02 });
    expect(measure(both, { to: DAYS[1] }).totals).toMatchObject({ end_value: 500, gain: 0 });
  });

  test("have a walk that adds up to the cent in every row, and IRAs together", () => {
    const busy = (id, type, seed) =>
      valued(
        id,
        DAYS.slice(0, 70).map((_, index) => 10000 + seed * 137.123457 * Math.sin(index * seed) + index * 20),
        {
          type,
          trades: [
            trade(D[4], "KO", 10, 50, { ibCommission: -1.004567 }),
            trade(D[40], "KO", 5, 50, { ibCommission: -0.354, taxes: -2 }),
          ],
          cashTransactions: [
            deposit(D[9], 300.1 * seed),
            dividend(D[25], "KO", 12.34),
            withholding(D[25], "KO", -1.85),
            cash(D[30], "Other Fees", -10),
          ],
        },
      );
    const answer = measure([
      busy("U1", "Individual", 1),
      busy("U2", "IRA-Roth New", 2),
      busy("U3", "IRA-Traditional New", 3),
    ]);
    expect(answer.totals).toMatchObject({ net_flows: 1800.6, income: 31.47, costs: -40.08 });
    expect(answer.by_tax_type.iras.net_flows).toBe(1500.5);
    expect(inCents(answer.by_tax_type.iras.gain) + inCents(answer.by_tax_type.taxable.gain)).toBe(
      inCents(answer.totals.gain),
    );
    for (const row of [answer.totals, ...answer.accounts, ...answer.by_month, ...Object.values(answer.by_tax_type)]) {
      expect(inCents(row.market) + inCents(row.income) + inCents(row.costs)).toBe(inCents(row.gain));
      expect(inCents(row.start_value) + inCents(row.net_flows) + inCents(row.gain)).toBe(inCents(row.end_value));
    }
  });
});

describe("currencies", () => {
  const euros = (more) =>
    valued("U2", [1000, 1000, 1111], {
      base: "EUR",
      rates: [1.25, 1, 0.8].map((value, day) => rate(D[day], "USD", "EUR", value)),
      ...more,
    });

  test("convert at each day's own rate, with IBKR's return beside ours in the base currency", () => {
    const cashTransactions = [deposit(D[2], 100, { currency: "EUR" })];
    const { accounts } = measure([euros({ cashTransactions, navChange: { twr: 1, depositsWithdrawals: 100 } })]);
    // 800, then 1,000, then 1,388.75 dollars after a deposit of 125.
    expect(accounts[0]).toMatchObject({ start_value: 800, net_flows: 125, gain: 463.75, twr: near(0.5431) });
    expect(accounts[0]).toMatchObject({ base_currency: "EUR", base_twr: 0.01, ibkr_twr: 0.01 });
  });

  test("make no flow of euros that arrive a day later at another rate", () => {
    const { totals } = measure([
      valued("U1", [500, 400, 400], {
        transfers: [cashTransfer(D[1], -100, { account: "U2", currency: "EUR", fxRateToBase: 1 })],
      }),
      euros({ transfers: [cashTransfer(D[2], 100, { account: "U1", currency: "EUR" })] }),
    ]);
    expect(totals.net_flows).toBe(0);
  });

  test("without a rate give a return only in the base currency", () => {
    const [row] = measure([valued("U2", [1000, 1010], { base: "EUR" })]).accounts;
    expect(row).toMatchObject({ gain: null, base_twr: 0.01, reason: expect.stringContaining("exchange rate") });
  });
});

describe("what is not known", () => {
  test.each([
    ["cashTransactions", "Cash Transactions"],
    ["transfers", "Transfers"],
  ])("unticked %s are not read as no flows", (section, box) => {
    const { totals } = measure([valued("U1", [100, 5100, 5100], { [section]: null })]);
    expect(totals).toMatchObject({
      end_value: 5100,
      net_flows: null,
      gain: null,
      twr: null,
      reason: expect.stringContaining(box),
    });
  });

  test("unticked trades leave the gain, but not its split", () => {
    const { totals } = measure([valued("U1", [100, 110], { trades: null })]);
    expect(totals).toMatchObject({
      gain: 10,
      twr: 0.1,
      costs: null,
      market: null,
      reason: expect.stringContaining("Trades"),
    });
  });

  test("a hole takes the gain from the periods that have it, and only from those", () => {
    const apart = [valued("U1", [100, 101, 102]), valued("U1", [900, 909], { first: 5 })];
    expect(measure(apart)).toMatchObject({
      covered: false,
      totals: { gain: null, twr: null, mwr: null, reason: expect.stringContaining(DAYS[3]) },
    });
    expect(measure(apart).periods.day).toMatchObject({ gain: 9, twr: 0.01, reason: null });
    const days = dailyPerformance(booksOf(apart.map((part) => statement(part))), { period: "all" }, DAYS[6]);
    expect(days.map(({ value }) => value)).toEqual([100, 101, 102, null, null, 900, 909]);
    expect(days.at(-1)).toMatchObject({ put_in: null, drawdown: null });
  });

  test("IBKR's own flows and returns of single days serve, and are linked", () => {
    const day = (first, values, navChange) =>
      valued("U1", values, {
        first,
        transfers: null,
        cashTransactions: [deposit(D[first + 1], navChange.depositsWithdrawals)],
        navChange,
      });
    const { accounts } = measure([
      day(0, [100, 220], { depositsWithdrawals: 100, twr: 10 }),
      day(1, [220, 242], { depositsWithdrawals: 0, twr: 10 }),
    ]);
    expect(accounts[0]).toMatchObject({ net_flows: 100, gain: 42, twr: 0.21, ibkr_twr: 0.21 });
  });

  test("IBKR's return of other days does not stand beside ours", () => {
    const { accounts } = measure([valued("U1", [100, 110, 121], { navChange: { twr: 21 } })], { period: "day" });
    expect(accounts[0]).toMatchObject({ twr: 0.1, ibkr_twr: null });
  });

  test("a flow that IBKR counts and no row shows is warned of", () => {
    const told = (cashTransactions) =>
      measure([valued("U1", [100, 100, 600], { cashTransactions, navChange: { depositsWithdrawals: 500 } })]).warnings;
    expect(told([])).toEqual([expect.stringContaining("500.00")]);
    expect(told([deposit(D[2], 500)])).toEqual([]);
  });
});

test("the daily series has the value, the money put in and the fall from the peak", () => {
  const books = booksOf(statement(valued("U1", [100, 110, 189, 210], { cashTransactions: [deposit(D[2], 100)] })));
  expect(dailyPerformance(books, { period: "all" }, DAYS[3]).map(Object.values)).toEqual([
    [DAYS[0], 100, 100, 0],
    [DAYS[1], 110, 100, 0],
    [DAYS[2], 189, 200, -0.1],
    [DAYS[3], 210, 200, 0],
  ]);
});
