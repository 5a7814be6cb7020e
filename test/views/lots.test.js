import { describe, expect, test } from "vitest";
import { element } from "../../src/demo/statement.ts";
import { dividendDue, option, trade } from "../support/activity.js";
import { imported } from "../support/imported.js";
import { buy, ROTH, sell } from "../support/lots.js";
import { contract, lot, shares } from "../support/xml.js";
import { yearOf } from "../support/year.js";

/** At a price of 50, the old lot gains 6,000 and the new one loses 1,200. */
const HOLDING = [
  shares("XYZ", 300, { costBasisPrice: 34 }),
  lot("XYZ", 200, "20200106", { costBasisPrice: 20 }),
  lot("XYZ", 100, "20260120", { costBasisPrice: 62 }),
];
const TAXABLE = { positions: HOLDING, trades: [buy("20260120", 100, 62)] };
const risks = (answer) => answer.attention.filter(({ code }) => code === "wash_sale_risk");

describe("show lots", () => {
  test("shows a losing lot inside a winning holding, in the order asked for", async () => {
    const ask = await imported(TAXABLE);
    expect(ask("lots")).toMatchObject({
      totals: { harvestable: -1200 },
      lots: [
        { quantity: 100, cost_basis: 6200, gain: -1200, term: "short", long_term_on: "2027-01-21", wash_risk: null },
        { quantity: 200, cost_basis: 4000, gain: 6000, term: "long" },
      ],
    });
    const gains = (question) => ask("lots", question).lots.map(({ gain }) => gain);
    expect([{ sort: "gain" }, { sort: "date" }, { long_term_within: 20 }, { long_term_within: 19 }].map(gains)).toEqual(
      [[6000, -1200], [6000, -1200], [-1200], []],
    );
    expect(() => ask("lots", { long_term_within: -1 })).toThrow(/cannot be/);
  });

  test("leaves granted shares out of the losses until they vest, and counts their holding period from then", async () => {
    const granted = lot("XYZ", 100, "20260120", { costBasisPrice: 62, vestingDate: "20270120" });
    const ask = await imported([
      { positions: [...HOLDING.slice(0, 2), granted], trades: [] },
      { ...ROTH, positions: [shares("XYZ", 100)], trades: [buy("20261221", 100, 50)] },
    ]);
    expect(ask("lots", { account: "U1" })).toMatchObject({
      totals: { harvestable: 0 },
      lots: [{ long_term_on: "2028-01-21", wash_risk: null, note: expect.stringContaining("vest on 2027-01-20") }, {}],
    });
    expect(ask("wash-sales").do_not_sell).toEqual([]);
    expect(ask("calendar").events.filter(({ type }) => type === "long_term")).toEqual([]);
    expect(ask("positions").positions[0].tax_lots[1].long_term_on).toBe("2028-01-21");
  });

  test("flags a loss that a grant may wash, and lists the grant's income for review", async () => {
    const row = { ...buy("20261210", 40), activityDescription: "Stock Award Grant", value: 1600 };
    const extra = element("StockGrantActivities", {}, [element("StockGrantActivity", row)]);
    const ask = await imported({ trades: sell("20261201", 40, [100, "20240301", 5000]), transfers: [], extra });
    expect(ask("wash-sales").found).toMatchObject([{ flag: "stock_grant", shares: 40, loss_disallowed: 400 }]);
    expect(ask("taxes")).toMatchObject({
      schedule_d: { total: -1000 },
      review: [
        { code: "possible_wash_sale", amount: 400 },
        { code: "stock_grant", symbol: "XYZ" },
      ],
    });
  });

  test("warns of a bond's loss that a recent purchase would wash", async () => {
    const bond = {
      assetCategory: "BOND",
      markPrice: 90,
      costBasisPrice: 100,
      positionValue: 9000,
      costBasisMoney: 10000,
    };
    const positions = [shares("ACME 5 35", 10000, bond), lot("ACME 5 35", 10000, "20250120", bond)];
    const bought = trade("20261221", "ACME 5 35", 4000, 90, { assetCategory: "BOND", proceeds: -3600 });
    const ask = await imported([
      { positions, trades: [] },
      {
        ...ROTH,
        positions: [shares("ACME 5 35", 4000, { ...bond, positionValue: 3600, costBasisMoney: 3600 })],
        trades: [bought],
      },
    ]);
    expect(ask("lots", { account: "U1" })).toMatchObject({
      totals: { harvestable: -600 },
      lots: [{ gain: -1000, loss_at_risk: 400 }],
    });
    expect(ask("wash-sales").do_not_sell).toMatchObject([{ loss_at_risk: 400, permanent_loss: 400 }]);
  });

  test("one day's statement cannot show that nothing would be washed", async () => {
    const lists = async (from) => (await imported({ ...TAXABLE, from, trades: [] }))("wash-sales");
    expect(await lists("20261231")).toMatchObject({ do_not_buy: null, do_not_sell: null, puts_at_risk: null });
    expect(await lists("20261202")).toMatchObject({ do_not_buy: [], do_not_sell: [], puts_at_risk: [] });
  });

  test.each([
    ["taxable", 1000],
    ["unknown", 0],
  ])("carries in a loss of an account that is %s only if the match is certain", async (tax_type, washed_loss) => {
    const seller = { id: "U3", trades: sell("20260115", 40, [100, "20240301", 5000]) };
    const ask = await imported([TAXABLE, seller], { accounts: { U3: { tax_type } } });
    expect(ask("lots").lots[0]).toMatchObject({ washed_loss, cost_basis: 6200 + washed_loss });
  });

  test("has no total while the rate of a foreign purchase is not stored", async () => {
    const euros = { currency: "EUR", fxRateToBase: 1.1, costBasisPrice: 55 };
    const positions = [...HOLDING, shares("EURO", 100, euros), lot("EURO", 100, "20190305", euros)];
    expect((await imported({ ...TAXABLE, positions }))("lots")).toMatchObject({
      totals: { harvestable: null, harvestable_known: -1200 },
      notes: expect.arrayContaining([expect.stringContaining("not stored for 2019-03-05")]),
    });
  });

  test("harvests a lot in euros by its loss in dollars", async () => {
    const euros = (fxRateToBase) => ({ currency: "EUR", fxRateToBase, costBasisPrice: 48 });
    const positions = [shares("XYZ", 100, euros(1.1)), lot("XYZ", 100, "20260120", euros(1.1))];
    const trades = [buy("20260120", 100, 48, { currency: "EUR", fxRateToBase: 1.25 })];
    // 5,000 euros at 1.10, less 4,800 at 1.25.
    expect((await imported({ positions, trades }))("lots")).toMatchObject({
      totals: { harvestable: -500 },
      lots: [{ gain: 200, gain_usd: -500 }],
    });
  });

  test.each([
    ["a recent purchase", { trades: [buy("20261215", 25)], positions: [shares("XYZ", 25)] }, 300, /until 2027-01-15/],
    [
      "a coming reinvestment",
      {
        trades: [buy("20261001", 10, 50, { notes: "R" })],
        positions: [shares("XYZ", 1000)],
        dividendsDue: [dividendDue("XYZ", "20261218", "20270111", 500)],
      },
      120,
      /reinvested on 2027-01-11/,
    ],
    ["a put in the money", { positions: [contract("XYZ", -1, { right: "P", expiry: "20270115" })] }, 1200, /put/],
  ])("names %s in an account that is not shown", async (_, roth, atRisk, words) => {
    const ask = await imported([TAXABLE, { ...ROTH, ...roth }]);
    const { lots, totals } = ask("lots", { account: "U1" });
    expect(lots[0]).toMatchObject({ loss_at_risk: atRisk, wash_risk: expect.stringMatching(words) });
    expect([lots[1].wash_risk, totals.harvestable]).toEqual([null, atRisk - 1200]);
  });

  test("an option that expires first never turns long term", async () => {
    const positions = [contract("XYZ", 1), contract("XYZ", 1, { levelOfDetail: "LOT", openDateTime: "20261102" })];
    expect((await imported({ positions }))("lots").lots).toMatchObject([
      { gain: -100, term: "short", long_term_on: null },
    ]);
  });

  test("a dividend that is taken in cash washes nothing, and an IRA has nothing to harvest", async () => {
    const dividendsDue = [dividendDue("XYZ", "20261218", "20270111", 500)];
    const ask = await imported([
      TAXABLE,
      { ...ROTH, positions: [shares("XYZ", 10, { costBasisPrice: 90 })], dividendsDue },
    ]);
    expect(ask("lots").totals.harvestable).toBe(-1200);
  });

  test("has the loss and the days that another account's sale carried in", async () => {
    const seller = { id: "U3", trades: sell("20260112", 62, [40, "20250612", 2880]) };
    expect((await imported([TAXABLE, seller]))("lots", { sort: "loss" }).lots.slice(0, 2)).toMatchObject([
      { quantity: 40, cost_basis: 2880, washed_loss: 400, gain: -880, held_since: "2025-06-20", term: "long" },
      { quantity: 60, cost_basis: 3720, washed_loss: 0, gain: -720, term: "short" },
    ]);
  });

  test("an unknown cost makes the total unknown, and unseen trades are named", async () => {
    const positions = [...HOLDING, shares("ABC", 10, { costBasisPrice: undefined })];
    const { totals, notes } = (await imported({ positions, trades: null }))("lots");
    expect(totals).toMatchObject({ harvestable: null, harvestable_known: -1200 });
    expect(notes.join(" ")).toMatch(/lacks trades of the last 30 days for U1.*averages/);
  });

  test("judges a call by the stored close before it was written", async () => {
    const terms = { strike: 35, expiry: "20270219" };
    const positions = [HOLDING[2], shares("XYZ", 100, { costBasisPrice: 62 }), contract("XYZ", -1, terms)];
    const ask = await imported({
      positions,
      trades: [...TAXABLE.trades, trade("20261228", option("XYZ", terms), -1, 2)],
    });
    const stock = () => ask("lots").lots.find(({ symbol }) => symbol === "XYZ");
    expect(stock()).toMatchObject({ long_term_on: null, note: expect.stringContaining("without the close") });
    await ask.world.import(yearOf({ ...TAXABLE, date: "20261224", positions: positions.slice(0, 2) }));
    expect(stock()).toMatchObject({ term: "short", long_term_on: "2028-02-20" });
  });
});

describe("a wash sale that is still to come", () => {
  /** The call would sell at 45 plus 2 of premium, for a loss of 1,500. */
  const called = {
    positions: [shares("XYZ", 100, { costBasisPrice: 62 }), contract("XYZ", -1, { strike: 45, expiry: "20270115" })],
  };
  const put = (expiry, strike = 55) => ({ ...ROTH, positions: [contract("XYZ", -1, { right: "P", strike, expiry })] });

  test("is raised for a call and a put that are both in the money, and shown from either account", async () => {
    const ask = await imported([called, put("20270212")]);
    expect(risks(ask("wash-sales"))).toMatchObject([{ account_id: "U1", amount: 1500 }]);
    for (const account of ["U1", "U2"])
      expect(ask("wash-sales", { account }).pending).toMatchObject([{ loss_at_risk: 1500, permanent: true }]);
  });

  test.each([put("20270219"), put("20270212", 44)])(
    "is not, if the put is too late or out of the money",
    async (roth) => {
      expect((await imported([called, roth]))("wash-sales").pending).toEqual([]);
    },
  );

  test("of a few dollars is listed for either account, and raises no warning", async () => {
    const roth = { ...ROTH, trades: [buy("20261221", 0.8, 50, { notes: "R" })], positions: [shares("XYZ", 0.8)] };
    const ask = await imported([called, roth]);
    expect(ask("wash-sales", { account: "U2" }).do_not_sell[0]).toMatchObject({ account_id: "U1", loss_at_risk: 12 });
    expect(risks(ask("wash-sales"))).toEqual([]);
  });
});

test("an account that stopped arriving is not named as searched, and leaves a purchase unsettled", async () => {
  const ask = await imported({ ...ROTH, date: "20261030", positions: [shares("XYZ", 10)] });
  await ask.world.import(yearOf(TAXABLE));
  expect(ask("wash-sales", { symbol: "XYZ" })).toMatchObject({
    purchase_today: { would_wash: null },
    scope: { account_ids: ["U1"] },
    found: null,
  });
});
