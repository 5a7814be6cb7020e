import { describe, expect, test } from "vitest";
import { dividendDue, option, rate, trade } from "../support/activity.js";
import { imported } from "../support/imported.js";
import { buy, ROTH, roundTrip, sell } from "../support/lots.js";
import { contract, shares } from "../support/xml.js";
import { washSalesIn, yearOf } from "../support/year.js";

/* What would wash a loss from 1 January on, each rule on both sides of its edge. */

const listsOf = (accounts, question) =>
  washSalesIn(yearOf(...accounts), { period: { from: "2026-01-01", to: "2026-12-31" }, ...question });
const cells = (rows, ...fields) => rows.map((row) => fields.map((field) => row[field]));
const lost = (day, count, each) => [
  buy("20260302", count, 40 + each),
  ...sell(day, 40, [count, "20260302", count * (40 + each)]),
];
const put = (expiry, more) => contract("XYZ", -1, { right: "P", strike: 45, markPrice: 6, expiry, ...more });
const underWater = {
  trades: [buy("20260302", 100, 50)],
  positions: [shares("XYZ", 100, { markPrice: 40, costBasisPrice: 50 })],
};
const called = (expiry, strike = 35) => ({
  ...underWater,
  positions: [...underWater.positions, contract("XYZ", -1, { strike, expiry, markPrice: 5, costBasisPrice: 6 })],
});
const withPrice = (...positions) => ({ ...ROTH, positions: [shares("XYZ", 1, { markPrice: 40 }), ...positions] });

test.each([
  ["20270114", "2027-01-14"],
  ["20270115", null],
])("a dividend of %s counts against a loss of 15 December", (payDate, named) => {
  const dividendsDue = [dividendDue("XYZ", "20261228", payDate, 5)];
  expect(listsOf([{ trades: lost("20261215", 100, 10), dividendsDue }]).do_not_buy).toMatchObject([
    { dividend_on: named },
  ]);
});

test.each([
  ["20270108", 100, 60 * 10 + 40 * 5, true],
  ["20270111", 70, 70 * 5, true],
  ["20270122", 100, 60 * 10 + 40 * 5, false],
])("a put to %s reaches %s shares of the losses of 9 and 22 December", (expiry, count, loss, inWindow) => {
  const trades = [...lost("20261209", 60, 10), ...lost("20261222", 70, 5)];
  const { puts_at_risk } = listsOf([{ trades }, { ...ROTH, positions: [put(expiry)] }]);
  expect(cells(puts_at_risk, "shares", "loss_at_risk", "expires_in_window")).toEqual([[count, loss, inWindow]]);
});

test("a put that has lapsed washes nothing", () => {
  const accounts = [{ trades: lost("20261215", 100, 10) }, withPrice(put("20261231", { strike: 30, markPrice: 0 }))];
  expect(listsOf(accounts).puts_at_risk).toEqual([]);
});

test.each([
  ["20270119", []],
  ["20270120", [900]],
  ["20270321", [900]],
  ["20270322", []],
])("a put of %s would wash the loss on a call of 19 February", (expiry, losses) => {
  const { pending } = listsOf([called("20270219"), withPrice(put(expiry))]);
  expect(pending.map(({ loss_at_risk }) => loss_at_risk)).toEqual(losses);
});

test("two puts deliver twice the shares", () => {
  const account = {
    trades: [buy("20260302", 300, 50)],
    positions: [
      shares("XYZ", 300, { markPrice: 40, costBasisPrice: 50 }),
      contract("XYZ", -3, { strike: 35, expiry: "20270219", markPrice: 5, costBasisPrice: 6 }),
    ],
  };
  const { pending } = listsOf([account, withPrice({ ...put("20270219"), position: -2 })]);
  expect(cells(pending, "shares", "loss_at_risk")).toEqual([[200, 1800]]);
});

test.each([
  ["20251126", []],
  ["20251127", [[2, 18]]],
])("an account that last reinvested on %s is taken to do so for 400 days", (day, pending) => {
  const roth = {
    ...withPrice(),
    from: "20251101",
    trades: [buy(day, 1, 40, { notes: "R" })],
    dividendsDue: [dividendDue("XYZ", "20261228", "20270201", 80)],
  };
  expect(cells(listsOf([called("20270219"), roth]).pending, "shares", "loss_at_risk")).toEqual(pending);
});

test.each([
  [4.999, null],
  [5, "Buying it or its calls before 2027-01-15 would wash the loss of 2026-12-15."],
])("a loss of %s on each of 10 shares is worth a caution", async (each, caution) => {
  const ask = await imported([{ trades: lost("20261215", 10, each) }, { ...ROTH, positions: [shares("XYZ", 100)] }]);
  expect(ask("covered-calls").candidates).toMatchObject([{ wash_sale_caution: caution }]);
});

test("the call that is a roll is that of the same account", () => {
  const call = (strike) => option("XYZ", { strike, expiry: "20260918" });
  const { found, rolls } = listsOf([
    { id: "U0", trades: [trade("20260601", call(70), -1, 1, { dateTime: "20260601;093000" })] },
    { trades: [...roundTrip(call(55), -1, ["20260302", 2], ["20260601", 5]), trade("20260601", call(60), -1, 3)] },
  ]);
  expect([found, cells(rolls, "loss")]).toEqual([[], [[300]]]);
});

test("rolls are listed with the largest loss first", () => {
  const rolled = (symbol, price) => [
    ...roundTrip(option(symbol, { strike: 55, expiry: "20260918" }), -1, ["20260302", 2], ["20260601", price]),
    trade("20260601", option(symbol, { strike: 60, expiry: "20260918" }), -1, 3),
  ];
  const { rolls } = listsOf([{ trades: [...rolled("ABC", 3), ...rolled("DEF", 5)] }]);
  expect(cells(rolls, "symbol", "loss")).toEqual([
    ["DEF", 300],
    ["ABC", 100],
  ]);
});

test.each([
  [3.49, []],
  [3.5, ["put_sold"]],
])("a put under the sale's price that is sold for %s seems to be in the money", (price, flags) => {
  const written = trade("20260602", option("XYZ", { right: "P", strike: 35, expiry: "20260918" }), -1, price);
  expect(listsOf([{ trades: [...lost("20260601", 100, 10), written] }]).found.map(({ flag }) => flag)).toEqual(flags);
});

test("a short sale of a fund much like it replaces nothing, and a purchase may", () => {
  const flagsWith = (count) => {
    const rows = lost("20260601", 100, 10).map((row) => ({ ...row, symbol: "SPY" }));
    return listsOf([{ trades: [...rows, trade("20260602", "VOO", count, 40)] }]).found.map(({ flag }) => flag);
  };
  expect([-100, 100].map(flagsWith)).toEqual([[], ["similar_security"]]);
});

test.each([
  ["20260701", 1000],
  ["20260702", 0],
  ["20260502", 1000],
  ["20260501", 0],
])("a purchase of %s in an IRA adds %s to the gains of 1 June", async (day, added) => {
  const ask = await imported([{ trades: lost("20260601", 100, 10) }, { ...ROTH, trades: [buy(day, 100)] }]);
  expect([ask("gains").totals.after_wash_sales, ask("taxes").schedule_d.total]).toEqual([added - 1000, added - 1000]);
});

test("past amounts take the rate of their own day, and open ones that of the last", async () => {
  const euros = (rows, fxRateToBase) =>
    rows.map((row) => ({ ...row, currency: "EUR", ibCommissionCurrency: "EUR", fxRateToBase }));
  const call = option("ABC", { strike: 55, expiry: "20260918" });
  const rates = Object.entries({ 20260302: 1.25, 20260601: 1.25, 20261231: 2 }).map(([day, by]) =>
    rate(day, "EUR", "USD", by),
  );
  const open = { right: "P", strike: 20, expiry: "20270319" };
  const ask = await imported([
    {
      rates,
      trades: [
        ...euros([...lost("20260601", 100, 10), ...roundTrip(call, -1, ["20260302", 3], ["20260601", 1])], 1.25),
        ...euros([trade("20260601", option("DEF", open), -1, 2)], 1.25),
      ],
      positions: euros([contract("DEF", -1, { ...open, markPrice: 0.5, costBasisPrice: 2 })], 2),
    },
    { ...ROTH, rates, trades: euros([buy("20260601", 100)], 1.25), positions: euros([shares("XYZ", 100)], 2) },
  ]);
  expect(ask("wash-sales").totals.permanent).toBe(1250);
  expect(ask("wheel").totals).toMatchObject({ closed_profit: 250, open_profit: 300 });
  expect(ask("income").premium_open).toBe(400);
});

describe("a preview", () => {
  const cautionsOf = async (accounts, trade, account = "U1") =>
    (await imported(accounts))("preview", { account, trade }).cautions.filter(({ code }) => code === "wash_sale");

  test.each([
    ["20270115", []],
    [
      "20270120",
      [expect.stringContaining("assignment of the XYZ Jan 20 45 put in U2 on 2027-01-20 would wash 900.00")],
    ],
  ])("of a call to 19 February sees another account's put of %s", async (expiry, messages) => {
    const cautions = await cautionsOf([underWater, withPrice(put(expiry))], "sell 1 XYZ 2027-02-19 35 call at 6");
    expect(cautions.map(({ message }) => message)).toEqual(messages);
  });

  test("of a put sees another account's call that would sell at a loss", async () => {
    const cautions = await cautionsOf([called("20270219"), withPrice()], "sell 1 XYZ 2027-02-19 45 put at 6", "U2");
    expect(cautions).toMatchObject([{ amount: 900, message: expect.stringContaining("this put's assignment") }]);
  });

  test("of a sale sees a dividend that will be reinvested", async () => {
    const roth = {
      ...withPrice(),
      trades: [buy("20260601", 1, 40, { notes: "R" })],
      dividendsDue: [dividendDue("XYZ", "20261228", "20270115", 400)],
    };
    expect(await cautionsOf([underWater, roth], "sell 100 XYZ")).toMatchObject([{ amount: 100 }]);
  });

  test.each([
    ["20270129", "is assigned before 2027-02-01"],
    ["20270201", "is assigned early, before 2027-02-01"],
  ])("of a purchase says whether a call to %s must be assigned early to be washed", async (expiry, words) => {
    const cautions = await cautionsOf([called(expiry), withPrice()], "buy 10 XYZ", "U2");
    expect(cautions).toMatchObject([{ amount: 90, message: expect.stringContaining(words) }]);
  });

  test("of a put in the money says that it may wash a loss", async () => {
    const accounts = [{ trades: lost("20261215", 100, 10) }, withPrice()];
    const [{ message }] = await cautionsOf(accounts, "sell 1 XYZ 2027-03-19 45 put at 6", "U2");
    expect(message).toMatch(
      /^This trade may wash a loss of 1,000.00 .* In an IRA that is permanent. It is a matter of judgement/,
    );
  });
});

test("a short position's loss is washed by another short sale, and not by a purchase", async () => {
  const short = { trades: [buy("20260302", -100, 40)], positions: [shares("XYZ", -100)] };
  const riskWith = async (count) => {
    const other = {
      id: "U2",
      trades: [buy("20261215", count, 50)],
      positions: [shares("XYZ", count, { costBasisPrice: 50 })],
    };
    return (await imported([short, other]))("lots", { account: "U1" }).totals.harvestable;
  };
  expect([await riskWith(30), await riskWith(-30)]).toEqual([-1000, -700]);
});

test("a purchase today is unsettled where a fund much like it was sold at a loss", async () => {
  const ask = await imported({ trades: lost("20261215", 100, 10).map((row) => ({ ...row, symbol: "SPY" })) });
  const wouldWash = (symbol) => ask("wash-sales", { symbol }).purchase_today.would_wash;
  expect(["SPY", "VOO", "QQQ", "QQQ,VOO", "QQQ,IWM"].map(wouldWash)).toEqual([true, null, false, null, false]);
});

test.each([
  ["20261201", []],
  ["20261202", null],
])("a sale of %s at an unknown cost leaves unknown what not to buy", (day, rows) => {
  expect(listsOf([{ trades: sell(day, 40, [100, "20200106", 0]) }]).do_not_buy).toEqual(rows);
});

test.each([
  ["20261030", "2026-09-30", []],
  ["20261029", "2026-09-30", null],
])("an account that stopped on %s has been searched for sales up to %s", (date, to, found) => {
  expect(listsOf([{}, { ...ROTH, date }], { period: { from: "2026-01-01", to } }).found).toEqual(found);
});

test.each([
  ["2025-12-31", []],
  ["2026-01-01", null],
])("an account without Trades that ended on %s", (ended_on, found) => {
  expect(listsOf([{}, { ...ROTH, trades: null }], { accounts: { U2: { ended_on } } }).found).toEqual(found);
});

test("a loss in an account of unknown kind is only flagged", () => {
  const accounts = [
    { type: "Trust", trades: lost("20260601", 100, 10) },
    { id: "U2", trades: [buy("20260602", 100)] },
  ];
  expect(cells(listsOf(accounts).found, "flag", "loss_disallowed")).toEqual([["unknown_tax_type", 1000]]);
});

test("a roll into an option of which a part is still open outlives the year", () => {
  const [old, next] = [option("XYZ", { expiry: "20260918" }), option("XYZ", { expiry: "20270319" })];
  const flagsWith = (count) => {
    const [opening, ...closed] = roundTrip(next, -count, ["20260601", 6], ["20260901", 1]);
    const trades = [
      ...roundTrip(old, -2, ["20260302", 2], ["20260601", 5]),
      trade("20260601", next, -2, opening.tradePrice),
      ...closed,
    ];
    const positions = count < 2 ? [contract("XYZ", -1, { costBasisPrice: 6 })] : [];
    return listsOf([{ trades, positions }]).found.map(({ flag }) => flag);
  };
  expect([1, 2].map(flagsWith)).toEqual([["option_loss"], []]);
});

test("a put that is held buys nothing", () => {
  expect(listsOf([called("20270219"), withPrice({ ...put("20270219"), position: 1 })]).pending).toEqual([]);
});

test.each([
  ["20261201", false],
  ["20261202", true],
])("the window of a loss of %s is open after 31 December: %s", (day, isOpen) => {
  expect(listsOf([{ trades: lost(day, 100, 10) }]).scope.window_open).toBe(isOpen);
});
