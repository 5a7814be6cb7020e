import { describe, expect, test } from "vitest";
import { dailyPerformance, performanceHeadline } from "../../src/analysis/performance/performance.ts";
import { cash, deposit, nav, rate, transfer } from "../support/activity.js";
import { asked, journalOf } from "../support/journal.js";
import { D, DAYS, measure, near, valued } from "../support/valued.js";
import { statement } from "../support/xml.js";

const NO_TRANSFERS = { internalCashTransfers: 0, assetTransfers: 0 };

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

  test("is null where an estimate would lose more than everything", () => {
    const values = [100, undefined, undefined, 900];
    const { totals } = measure([valued("U1", values, { cashTransactions: [deposit(D[3], 1000)] })]);
    expect(totals).toMatchObject({ gain: -200, twr: null, max_drawdown: null });
  });

  test("does not hide why the money-weighted one is null too", () => {
    const values = [nav("20210301", 100), nav("20220301", 10), nav("20230301", 0)];
    const cashTransactions = [deposit("20220301", -230), deposit("20230301", 132)];
    const { totals } = measure([
      valued("U1", [], { from: "20210302", date: "20230301", nav: values, cashTransactions }),
    ]);
    expect(totals).toMatchObject({
      twr: null,
      mwr: null,
      reason: expect.stringMatching(/time-weighted.*several rates/),
    });
  });

  test("counts income on the day that it reached the account, though it is dated earlier", () => {
    const cashTransactions = [cash(D[1], "Dividends", 7, { reportDate: D[3] })];
    const account = valued("U1", [1000, 1000, 1000, 1007], { cashTransactions });
    expect(measure([account], { from: DAYS[1], to: DAYS[2] }).totals).toMatchObject({ income: 0, market: 0 });
    expect(measure([account], { from: DAYS[3], to: DAYS[3] }).totals).toMatchObject({ income: 7, market: 0 });
  });

  test("takes a payment in lieu for income", () => {
    const cashTransactions = [cash(D[1], "Payment In Lieu Of Dividends", 7)];
    const { totals } = measure([valued("U1", [1000, 1010], { cashTransactions })]);
    expect(totals).toMatchObject({ income: 7, market: 3, twr: 0.01 });
  });

  test("takes a bill that was paid for no loss", () => {
    const { totals } = measure([valued("U1", [1000, 700], { cashTransactions: [cash(D[1], "Bill Pay", -300)] })]);
    expect(totals).toMatchObject({ net_flows: -300, gain: 0, twr: 0 });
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

  test("start and end on a weekend's own value, where a statement has one", () => {
    const values = [nav("20260430", 100), nav("20260531", 110), nav("20260630", 99)];
    const { by_month } = measure([valued("U1", [], { from: "20260501", date: "20260630", nav: values })]);
    expect(by_month.map(({ gain, twr }) => [gain, twr])).toEqual([
      [10, 0.1],
      [-11, -0.1],
    ]);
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

  test("of one day have a money-weighted return that is the time-weighted one", () => {
    const { totals } = measure([valued("U1", [1000, 101000], { cashTransactions: [deposit(D[1], 99000)] })]);
    expect(totals).toMatchObject({ twr: 0.01, mwr: 0.01 });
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
    expect(performanceHeadline(...asked(journalOf(statement(valued("U1", values)))))).toEqual(answer.periods);
  });

  test("outside the ledger have no figures", () => {
    const { totals, accounts } = measure([valued("U1", [100, 101])], { period: "2020" });
    expect([totals.gain, totals.twr, accounts]).toEqual([null, null, []]);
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
    const days = dailyPerformance(...asked(journalOf(apart.map((part) => statement(part)))));
    expect(days.map(({ value }) => value)).toEqual([100, 101, 102, null, null, 900, 909]);
    expect(days.at(-1)).toMatchObject({ net_deposits: null, drawdown: null });
  });

  test("IBKR's own flows and returns of single days serve, and are linked", () => {
    const day = (first, values, navChange) =>
      valued("U1", values, {
        first,
        transfers: null,
        cashTransactions: [deposit(D[first + 1], navChange.depositsWithdrawals)],
        navChange: { ...navChange, ...NO_TRANSFERS },
      });
    const { accounts } = measure([
      day(0, [100, 220], { depositsWithdrawals: 100, twr: 10 }),
      day(1, [220, 242], { depositsWithdrawals: 0, twr: 10 }),
    ]);
    expect(accounts[0]).toMatchObject({ net_flows: 100, gain: 42, twr: 0.21, ibkr_twr: 0.21 });
  });

  test("IBKR's own flow of a day is converted at that day's rate", () => {
    const euros = {
      base: "EUR",
      transfers: null,
      rates: [rate(D[0], "USD", "EUR", 1), rate(D[1], "USD", "EUR", 0.8)],
      navChange: { depositsWithdrawals: 400, ...NO_TRANSFERS },
    };
    const { totals } = measure([valued("U1", [1000, 1400], euros)]);
    expect(totals).toMatchObject({ start_value: 1000, net_flows: 500, gain: 250, end_value: 1750 });
  });

  test("an empty account is not taken to have stayed empty through a hole", () => {
    const later = valued("U1", [undefined, 1500], { first: 3, cashTransactions: [deposit(D[4], 1000)] });
    expect(measure([valued("U1", [0, 0]), later], { period: "day" }).totals.gain).toBeNull();
  });

  test("IBKR's flows of several days are not taken for those of the last", () => {
    const account = valued("U1", [100, 600, 600], {
      transfers: null,
      navChange: { depositsWithdrawals: 500, ...NO_TRANSFERS },
    });
    expect(measure([account], { period: "day" }).totals.gain).toBeNull();
  });

  test("IBKR's return of other days does not stand beside ours", () => {
    const { accounts } = measure([valued("U1", [100, 110, 121], { navChange: { twr: 21 } })], { period: "day" });
    expect(accounts[0]).toMatchObject({ twr: 0.1, ibkr_twr: null });
  });

  test("a flow that IBKR counts and no row shows is no gain", () => {
    const told = (cashTransactions) => {
      const account = valued("U1", [100, 100, 600], { cashTransactions, navChange: { depositsWithdrawals: 500 } });
      const { totals, periods, warnings } = measure([account]);
      return [totals.gain, periods.all.twr, warnings.length, totals.reason];
    };
    expect(told([])).toEqual([null, null, 0, expect.stringContaining("IBKR counts flows of 500.00")]);
    expect(told([deposit(D[2], 500), deposit(D[2], 500)])[0]).toBeNull();
    expect(told([deposit(D[2], 500)])).toEqual([0, 0, 0, null]);
  });

  test("a statement from before a correction does not put the flows in doubt", () => {
    const stating = (depositsWithdrawals, made, cashTransactions) =>
      valued("U1", [100, 100, 600], {
        header: { whenGenerated: made },
        cashTransactions,
        navChange: { depositsWithdrawals },
      });
    const statements = [stating(0, "20270101;010000", []), stating(500, "20270102;010000", [deposit(D[2], 500)])];
    expect(measure(statements).totals.gain).toBe(0);
  });
});

describe("IBKR's total of flows", () => {
  const stating = (values, depositsWithdrawals, more, fields) =>
    valued("U1", values, { navChange: { depositsWithdrawals, ...NO_TRANSFERS, ...fields }, ...more });
  const made = (day) => ({ header: { whenGenerated: `2027010${day};010000` } });

  test("that differs takes the gain from each day of its statement, and from no other", () => {
    const statements = [
      stating([100, 101], 0),
      stating([101, 102, 603], 500, { first: 1 }),
      stating([603, 606], 0, { first: 3 }),
    ];
    const gains = DAYS.slice(1, 5).map((day) => measure(statements, { from: day, to: day }).totals.gain);
    expect(gains).toEqual([1, null, null, 3]);
  });

  test("that differs is not outweighed by an older statement that agreed", () => {
    const statements = [stating([100, 100, 100], 0, made(1)), stating([100, 100, 600], 500, made(2))];
    expect(measure(statements).totals.gain).toBeNull();
  });

  test("is no doubt where moving windows bring a late deposit", () => {
    const cashTransactions = [deposit(D[3], 500)];
    const statements = [
      stating([100, 100, 100], 0, made(1)),
      stating([100, 100, 100], 0, { first: 1, ...made(2) }),
      stating([100, 600, 610], 500, { first: 2, cashTransactions, ...made(3) }),
    ];
    expect(measure(statements).totals.gain).toBe(10);
  });

  test("may differ a little only by what has a price or a rate", () => {
    const told = (more) => {
      const { totals, warnings } = measure([stating([100, 100100], 100000, more)]);
      return [totals.gain, warnings.length];
    };
    expect(told({ cashTransactions: [deposit(D[1], 99500)] })).toEqual([null, 0]);
    expect(told({ transfers: [transfer(D[1], "KO", 1000, 99500)] })).toEqual([500, 1]);
    expect(told({ cashTransactions: [deposit(D[1], 79600, { currency: "GBP", fxRateToBase: 1.25 })] })).toEqual([
      500, 1,
    ]);
  });

  test("is not known where its fields for transfers are not ticked and there may be some", () => {
    const gainWith = (transfers) =>
      measure([valued("U1", [100, 610], { transfers, navChange: { depositsWithdrawals: 0 } })]).totals.gain;
    expect([[transfer(D[1], "KO", 10, 500)], null].map(gainWith)).toEqual([10, null]);
  });

  test("may count the weekend before its statement", () => {
    const monday = stating([100, 610], 500, { first: 5, cashTransactions: [deposit("20260307", 500)] });
    expect(measure([stating([100, 100], 0, { first: 4 }), monday]).totals.gain).toBe(10);
  });

  test("has a withdrawal that is reported after the closing date", () => {
    const account = stating([100, 110, 0], -110, { cashTransactions: [deposit(D[2], -110)] });
    const settings = { accounts: { U1: { ended_on: DAYS[1] } } };
    expect(measure([account], { period: "all" }, settings).accounts[0].gain).toBe(10);
  });

  test("has a stock grant, which is a flow though no row shows it", () => {
    const statements = [stating([100, 600], 0, {}, { grantActivity: 500 }), stating([600, 601], 0, { first: 1 })];
    expect(measure(statements).totals).toMatchObject({ net_flows: 500, gain: 1, reason: null });
  });

  test("gives the gain of days without Cash Transactions, but no rate if a flow has no day", () => {
    const statements = [stating([100, 110, 620, 630], 500, { cashTransactions: null })];
    expect(measure(statements).totals).toMatchObject({
      net_flows: 500,
      gain: 30,
      twr: null,
      reason_code: "flow_undated",
    });
    expect(measure(statements, { from: DAYS[2], to: DAYS[3] }).totals.gain).toBeNull();
  });

  test("shows that unticked Transfers hide nothing, and in moving windows dates what they do hide", () => {
    const statements = [
      stating([100, 110, 121], 0, { transfers: null }),
      stating([110, 121, 220], 79, { first: 1, transfers: null }),
    ];
    expect(measure(statements).totals).toMatchObject({ net_flows: 79, gain: 41, twr: near(0.331) });
  });
});

test("a drawdown needs daily values", () => {
  const parts = { cashTransactions: [], transfers: [], trades: [], nav: [nav("20260227", 100), nav("20260331", 105)] };
  const { totals } = measure([{ from: "20260302", date: "20260331", ...parts }], { period: "all" });
  expect(totals).toMatchObject({ twr: 0.05, max_drawdown: null, reason_code: "no_daily_values" });
});
