import { describe, expect, test } from "vitest";
import { cash, cashTransfer, deposit, dividend, rate, trade, transfer, withholding } from "../support/activity.js";
import { D, DAYS, measure, near, valued } from "../support/valued.js";

const inCents = (value) => Math.round(value * 100);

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
    const { totals, accounts } = measure([
      valued("U1", [10000, 5000, 5000], { transfers: [transfer(D[1], "KO", -100, -5000, { account: "U2" })] }),
      valued("U2", [0, 0, 5100], { transfers: [transfer(D[2], "KO", 100, 5100, { account: "U1" })] }),
    ]);
    expect(totals).toMatchObject({ net_flows: 0, gain: 100, twr: 0.01 });
    expect(accounts[1]).toMatchObject({ net_flows: 5100, gain: 0 });
  });

  test("gain nothing from one that joins", () => {
    const { totals, accounts } = measure([
      valued("U1", [10000, 10100, 10201]),
      valued("U2", [50000, 50500], { first: 1 }),
    ]);
    expect(totals).toMatchObject({ twr: 0.0201, gain: 701, net_flows: 50000, joined_or_left: 50000 });
    expect(accounts[1]).toMatchObject({ from: DAYS[2], start_value: 50000, gain: 500, twr: 0.01 });
  });

  test("say in the headline which periods lack the first days of one that held money", () => {
    const cashRows = [{ currency: "USD", startingCash: 0, endingCash: 0 }];
    const { periods } = measure([
      valued("U1", [100, 101, 102, 103], { cashRows }),
      valued("U2", [1000, 1010], { first: 2, cashRows }),
    ]);
    expect(periods.all).toMatchObject({ gain: 13, covered: false });
    expect(periods.day).toMatchObject({ gain: 11, covered: true });
  });

  test("do not count a deposit again that is in the value with which one joins", () => {
    const joining = valued("U2", [50000, 50500], { first: 1, from: D[1], cashTransactions: [deposit(D[1], 700)] });
    expect(measure([valued("U1", [100, 100, 100]), joining]).totals).toMatchObject({ net_flows: 50000, gain: 500 });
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

  test("take a conversion's commission in the currency that it was paid in", () => {
    const terms = {
      assetCategory: "CASH",
      currency: "JPY",
      fxRateToBase: 0.0065,
      ibCommission: -2,
      ibCommissionCurrency: "USD",
    };
    const trades = [trade(D[1], "USD.JPY", -100, 154, terms)];
    expect(measure([valued("U1", [1000, 998], { trades })]).totals).toMatchObject({ costs: -2, market: 0 });
  });

  test("without a rate give a return only in the base currency", () => {
    const [row] = measure([valued("U2", [1000, 1010], { base: "EUR" })]).accounts;
    expect(row).toMatchObject({ gain: null, base_twr: 0.01, reason: expect.stringContaining("exchange rate") });
  });
});
