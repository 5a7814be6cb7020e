import { describe, expect, test } from "vitest";
import {
  booked,
  closedLot,
  closing,
  deposit,
  dividend,
  dividendDue,
  option,
  rate,
  trade,
} from "../support/activity.js";
import { imported } from "../support/imported.js";
import { buy, ROTH, sell } from "../support/lots.js";
import { contract, shares } from "../support/xml.js";

/* A total takes each amount at the rate of the currency that the amount is in. */

const RATES = [0.8, 1.25];
const amountsOf = (items, wanted) => items.filter(({ code }) => code === wanted).map(({ amount }) => amount);

test.each(RATES)("the calendar adds a dividend in euros at %s", async (fxRateToBase) => {
  const due = (symbol, grossAmount, more) => dividendDue(symbol, "20261228", "20270106", 1, { grossAmount, ...more });
  const ask = await imported({
    rates: [rate("20261231", "EUR", "USD", fxRateToBase)],
    dividendsDue: [due("ABC", 40), due("SAP", 100, { currency: "EUR", fxRateToBase })],
  });
  const total = 40 + 100 * fxRateToBase;
  expect(ask("calendar").totals).toMatchObject({ dividends: total, dividends_known: total });
});

test.each(RATES)("a commission in dollars on a trade in euros at %s is not converted", async (fxRateToBase) => {
  const inEuros = { currency: "EUR", fxRateToBase, ibCommission: -4 };
  const ask = await imported({
    trades: [
      trade("20260302", "SAP", 10, 100, inEuros),
      trade("20260303", "SAP", 10, 100, { ...inEuros, ibCommissionCurrency: "USD", netCash: -1000 }),
    ],
  });
  expect(ask("income", { period: "2026" }).totals.commissions).toBe(-4 * fxRateToBase - 4);
});

test.each(RATES)("a contribution in euros at %s is reported in dollars", async (fxRateToBase) => {
  const cashTransactions = [deposit("20260601", 4000, { currency: "EUR", fxRateToBase })];
  const ask = await imported({ ...ROTH, cashTransactions });
  expect(ask("taxes", { year: 2026 }).iras).toMatchObject([{ contributions: 4000 * fxRateToBase }]);
});

describe.each(RATES)("a loss of 1,000 euros at %s", (fxRateToBase) => {
  const euros = { currency: "EUR", fxRateToBase };
  const terms = { right: "P", strike: 45, expiry: "20270108", ...euros };
  const loss = [buy("20260601", 100, 50), ...sell("20261215", 40, [100, "20260601", 5000])];
  const account = {
    rates: [rate("20261231", "EUR", "USD", fxRateToBase)],
    trades: [...loss.map((row) => ({ ...row, ...euros })), trade("20261216", option("XYZ", terms), -1, 6)],
    positions: [contract("XYZ", -1, { ...terms, markPrice: 6 })],
  };

  test("that a put may have washed is reviewed in dollars", async () => {
    const { review } = (await imported(account))("taxes", { year: 2026 });
    expect(amountsOf(review, "possible_wash_sale")).toEqual([1000 * fxRateToBase]);
  });

  test("that the put's assignment would wash is ranked in dollars", async () => {
    const { attention } = (await imported(account))("wash-sales");
    expect(amountsOf(attention, "wash_sale_risk")).toEqual([1000 * fxRateToBase]);
  });
});

test.each(RATES)("a year in euros at %s has every total of that year in dollars, times the rate", async (by) => {
  const inEuros = (...rows) =>
    rows.flat().map((row) => ({ ...row, currency: "EUR", ibCommissionCurrency: "EUR", fxRateToBase: by }));
  const rates = ["20261215", "20261231"].map((day) => rate(day, "EUR", "USD", by));
  const call = option("ABC", { strike: 45, expiry: "20261231" });
  // XYZ loses 1,000, of which the IRA washes half. ABC is called away for a gain of 700. DEF is 1,200 down.
  const taxable = {
    rates,
    trades: inEuros(
      buy("20260601", 100, 50),
      sell("20261215", 40, [100, "20260601", 5000]),
      trade("20260105", "ABC", 100, 40),
      trade("20261201", call, -1, 2),
      trade("20261231", call, 1, 0, { ...booked("A"), ...closing(-200, 0) }),
      trade("20261231", "ABC", -100, 45, { ...booked("A"), ...closing(4000, 700) }),
      closedLot("ABC", 100, "20260105", 4000, 700),
      trade("20260105", "DEF", 100, 62),
    ),
    positions: inEuros(shares("DEF", 100, { costBasisPrice: 62 })),
    cashTransactions: inEuros(dividend("20260915", "DEF", 80)),
    dividendsDue: inEuros(dividendDue("DEF", "20261228", "20270106", 60)),
  };
  const roth = {
    ...ROTH,
    rates,
    dividendsDue: [],
    trades: inEuros(buy("20261231", 50)),
    positions: inEuros(shares("XYZ", 50)),
  };
  const ask = await imported([taxable, roth]);
  const [gains, income, activity, washes] = ["gains", "income", "activity", "wash-sales"].map((name) =>
    ask(name, { period: "2026" }),
  );
  const { attention } = ask("summary");
  const taxes = ask("taxes", { year: 2026 });
  const sales = activity.totals.find(({ type }) => type === "sell");
  const figures = {
    realized: [gains.totals.realized, -300],
    afterWashSales: [gains.totals.after_wash_sales, 200],
    scheduleD: [taxes.schedule_d.total, 200],
    taxedDividends: [taxes.income.dividends, 80],
    income: [income.totals.total, 280],
    due: [income.dividends_due_total, 60],
    salesCash: [sales.amount, 4200],
    salesGain: [sales.realized_pnl, -1000],
    harvestable: [ask("lots").totals.harvestable, -1200],
    wheel: [ask("wheel").totals.closed_profit, 700],
    washed: [washes.totals.permanent, 500],
    washAlert: [amountsOf(attention, "wash_sale")[0], 500],
    assignmentAlert: [amountsOf(attention, "assigned")[0], 4500],
  };
  for (const [name, [given, inOwnCurrency]] of Object.entries(figures))
    expect.soft(given, name).toBe(inOwnCurrency * by);
});

test.each(["JPY", "USD"])("lists go by worth, and not by the number of yen in an account in %s", async (base) => {
  // A yen is a cent, so each number of the account in yen is the larger and each worth the smaller.
  const accountIn = (id, base, currency, size) => {
    const money = { currency, fxRateToBase: currency === base ? 1 : 0.01 };
    const priced = (symbol, count, cost) =>
      shares(symbol + id, count, { ...money, markPrice: 50 * size, costBasisPrice: cost * size });
    const call = contract(`FULL${id}`, -1, { ...money, strike: 60 * size });
    const positions = [priced("FULL", 100, 60), call, priced("UP", 10, 40)];
    const rates = [base === "JPY" ? rate("20261231", "USD", "JPY", 100) : rate("20261231", "JPY", "USD", 0.01)];
    return { id, base, positions, rates };
  };
  const ask = await imported([accountIn("U1", base, "JPY", 10), accountIn("U2", "USD", "USD", 1)], { currency: "USD" });
  const firsts = {
    notCandidates: ask("covered-calls").not_candidates[0].symbol,
    lotLoss: ask("lots", { sort: "loss" }).lots[0].symbol,
    lotGain: ask("lots", { sort: "gain", symbol: "UPU1,UPU2" }).lots[0].symbol,
    value: ask("positions").positions[0].symbol,
    loss: ask("positions", { sort: "loss" }).positions[0].symbol,
    largestLoss: ask("summary").largest_losses[0].symbol,
  };
  for (const [name, symbol] of Object.entries(firsts)) expect.soft(symbol, name).toMatch(/U2$/);
});
