import { describe, expect, test } from "vitest";
import { judgeCall } from "../../src/analysis/tax-lots/qualified-call.ts";
import {
  cash,
  cashTransfer,
  closedLot,
  closing,
  corporateAction,
  deposit,
  dividend,
  option,
  rate,
  trade,
  transfer,
  washSale,
} from "../support/activity.js";
import { imported } from "../support/imported.js";
import { buy, ROTH, roundTrip, sell } from "../support/lots.js";
import { contract, lot, shares } from "../support/xml.js";

/* The rules of the tax report, each on both sides of its edge, and with a bystander that it must leave alone. */

const taxesOf = async (accounts, config) => (await imported(accounts, config))("taxes", { period: "2026" });
const cells = (rows, ...fields) => rows.map((row) => fields.map((field) => row[field]));
const amountsOf = ({ review }, wanted) => review.filter(({ code }) => code === wanted).map(({ amount }) => amount);
const EUROS = { currency: "EUR", ibCommissionCurrency: "EUR" };
const euroAt = (days) => Object.entries(days).map(([day, value]) => rate(day, "EUR", "USD", value));

describe("IBKR's own wash-sale rows", () => {
  test("a loss that is released goes into the cost of the lots of its trade, by their size", async () => {
    const trades = [
      trade("20260601", "XYZ", -100, 50, closing(4000, 800)),
      closedLot("XYZ", 75, "20260105", 3000, 750),
      closedLot("XYZ", 25, "20260205", 1000, 250),
      washSale("XYZ", 100, -200, "20260102", "20260105"),
    ];
    const { form_8949 } = await taxesOf({ trades });
    expect(cells(form_8949, "proceeds", "cost_basis", "code", "gain")).toEqual([
      [3750, 3150, "", 600],
      [1250, 1050, "", 200],
    ]);
  });

  test("a disallowed loss skips the lots with a gain, and what no lot lost is a row of its own", async () => {
    const trades = [
      trade("20260601", "XYZ", -100, 50, closing(5100, 350)),
      closedLot("XYZ", 50, "20260105", 2300, 200),
      closedLot("XYZ", 50, "20260205", 2800, -300),
      washSale("XYZ", 100, 450, "20260601", "20260605"),
    ];
    const { form_8949, schedule_d } = await taxesOf({ trades });
    expect(cells(form_8949, "description", "adjustment", "gain")).toEqual([
      ["50 sh. XYZ", 0, 200],
      ["50 sh. XYZ", 300, 0],
      ["IBKR's adjustment to XYZ", 150, 150],
    ]);
    expect(schedule_d.total).toBe(350);
  });

  test.each([
    [-100, "wash_sale", 400],
    [0, "wash_sale", 500],
    [1, "trade", 501],
    [-600, "trade", -100],
  ])("a trade that gains %s on lots that lost 500 has a %s of %s", async (gain, kind, realized) => {
    const trades = [
      trade("20260601", "XYZ", -100, 45, closing(5000, gain)),
      closedLot("XYZ", 100, "20260105", 5000, -500),
    ];
    const ask = await imported({ trades });
    expect(cells(ask("gains").lots, "kind", "realized")).toEqual([
      ["lot", -500],
      [kind, realized],
    ]);
    expect(ask("taxes").schedule_d.total).toBe(gain);
  });
});

test("a short sale in euros has its proceeds at the rate of its opening, and its cost at that of its close", async () => {
  const rows = [buy("20260302", -100, 50), ...sell("20260601", 40, [-100, "20260302", -5000])];
  const trades = rows.map((row, index) => ({ ...row, ...EUROS, fxRateToBase: index ? 1.25 : 1.1 }));
  const { form_8949 } = await taxesOf({ trades, rates: euroAt({ 20260302: 1.1, 20260601: 1.25 }) });
  expect(cells(form_8949, "proceeds", "cost_basis", "gain")).toEqual([[5500, 5000, 500]]);
});

test("a washed loss in euros keeps its worth in dollars, whatever the rate when its replacement is sold", async () => {
  const at = (fxRateToBase, ...rows) => rows.map((row) => ({ ...row, ...EUROS, fxRateToBase }));
  const rates = euroAt({ 20260302: 1.1, 20260601: 1.1, 20260605: 1.1, 20260901: 1.25 });
  const replaced = [
    ...at(1.1, buy("20260605", 100, 40)),
    ...at(1.25, ...sell("20260901", 60, [100, "20260605", 4000])),
  ];
  const { form_8949 } = await taxesOf([
    { trades: at(1.1, buy("20260302", 100, 50), ...sell("20260601", 40, [100, "20260302", 5000])), rates },
    { id: "U2", trades: replaced, rates },
  ]);
  expect(cells(form_8949, "proceeds", "cost_basis", "code", "adjustment", "gain")).toEqual([
    [4400, 5500, "W", 1100, 0],
    [7500, 4400, "B", -1100, 2000],
  ]);
});

test("a future in euros has a result and no cost, so only the rate of its close counts", async () => {
  const future = { ...option("DAX"), ...EUROS, symbol: "FDXM", assetCategory: "FUT", multiplier: 5, putCall: "" };
  const trades = [
    trade("20260302", future, 2, 100, { fxRateToBase: 1.1, netCash: 0, cost: 1000 }),
    trade("20260601", future, -1, 140, { fxRateToBase: 1.25, netCash: 0, ...closing(500, 200) }),
    closedLot(future, 1, "20260302", 500, 200),
  ];
  const positions = [
    shares("FDXM", 1, { ...future, fxRateToBase: 1.5, markPrice: 80, costBasisPrice: 100, fifoPnlUnrealized: -100 }),
  ];
  const ask = await imported({ trades, positions, rates: euroAt({ 20260302: 1.1, 20260601: 1.25, 20261231: 1.5 }) });
  expect(cells(ask("taxes").form_8949, "proceeds", "cost_basis", "gain")).toEqual([[250, 0, 250]]);
  expect(amountsOf(ask("taxes"), "section_1256")).toEqual([250]);
  expect(ask("lots")).toMatchObject({ lots: [{ gain: -100, gain_usd: -150 }], totals: { harvestable: -150 } });
});

test("a short sale that is covered at a loss on the year's last day moves alone into the next year", async () => {
  const shorted = (symbol, day, price) => [
    trade("20260302", symbol, -10, 50),
    trade(day, symbol, 10, price, closing(-500, 500 - 10 * price)),
    closedLot(symbol, -10, "20260302", -500, 500 - 10 * price),
  ];
  const trades = [
    ...shorted("LATE", "20261231", 60),
    ...shorted("WON", "20261231", 47),
    ...shorted("SOON", "20261230", 57),
    ...sell("20261231", 40, [1, "20260302", 49]),
  ];
  const { schedule_d, broker } = await taxesOf({ trades });
  expect([broker.total, schedule_d.total]).toEqual([-100 + 30 - 70 - 9, 30 - 70 - 9]);
});

describe("an IRA", () => {
  const OTHER = { id: "U3", type: "IRA-Traditional New" };
  const flows = ({ iras }) => cells(iras, "contributions", "conversions", "distributions");
  const NONE = [0, 0, 0];

  test("that moves money to another of its kind has no event", async () => {
    const taxes = await taxesOf([
      { ...OTHER, transfers: [cashTransfer("20260601", -900, { account: "U4" })] },
      { ...OTHER, id: "U4", transfers: [cashTransfer("20260601", 900, { account: "U3" })] },
    ]);
    expect([flows(taxes), taxes.review]).toEqual([[NONE, NONE], []]);
  });

  test("cannot be given shares as a contribution, but can pay them out", async () => {
    const moved = (day, count, account) => transfer(day, "XYZ", count, count * 50, { account });
    const taxes = await taxesOf([
      { transfers: [moved("20260601", -10, "U2"), moved("20260901", 4, "U2")] },
      { ...ROTH, transfers: [moved("20260601", 10, "U1"), moved("20260901", -4, "U1")] },
    ]);
    expect([flows(taxes), amountsOf(taxes, "ira_transfer")]).toEqual([[[0, 0, 200]], [500]]);
  });

  test("pairs each withdrawal with one deposit of its day and amount", async () => {
    const taxes = await taxesOf([
      { ...ROTH, cashTransactions: [deposit("20260601", 500), deposit("20260602", 500), deposit("20260601", 70)] },
      { ...OTHER, cashTransactions: [deposit("20260601", -500), deposit("20260601", -500)] },
    ]);
    expect(flows(taxes)).toEqual([
      [570, 500, 0],
      [0, -500, 500],
    ]);
  });

  test("counts neither an advance that was reversed nor a deposit of another year", async () => {
    const cashTransactions = [
      deposit("20251231", 11),
      deposit("20260415", 1000),
      deposit("20260415", -1000, { reportDate: "20260420" }),
      deposit("20260415", 300),
      deposit("20260416", 20),
    ];
    const taxes = await taxesOf({ ...ROTH, from: "20251201", cashTransactions });
    expect([flows(taxes), amountsOf(taxes, "contribution_year")]).toEqual([[[320, 0, 0]], [300]]);
  });

  test.each([
    ["Friday", "20220418", "20220419"],
    ["Saturday", "20230418", "20230419"],
    ["Sunday", "20180417", "20180418"],
    ["Monday", "20240415", "20240416"],
  ])("takes a contribution for the year before, when 15 April is a %s, until %s", async (_, last, late) => {
    const year = last.slice(0, 4);
    const cashTransactions = [deposit(last, 300), deposit(late, 20)];
    const ask = await imported({ ...ROTH, from: `${year}0101`, cashTransactions });
    expect(amountsOf(ask("taxes", { period: year }), "contribution_year")).toEqual([300]);
  });

  test("has unknown flows without Transfers", async () => {
    const taxes = await taxesOf({ ...ROTH, transfers: null, cashTransactions: [deposit("20260601", 500)] });
    expect(flows(taxes)).toEqual([[null, null, null]]);
  });
});

describe("a fund's dividend of January", () => {
  const fund = (more) => shares("FUND", 100, { subCategory: "ETF", ...more });
  const LATER = { today: "2027-02-02" };

  test.each([
    ["20260930", "20270115", {}, 0],
    ["20261001", "20270115", {}, 80],
    ["20261228", "20270131", {}, 80],
    ["20261228", "20270201", {}, 0],
    ["20261228", "20270115", { subCategory: "COMMON" }, 0],
    ["20261228", "20270115", { assetCategory: "FUND", subCategory: "" }, 80],
  ])("that goes ex on %s and is paid on %s, on %j, adds %s to the old year", async (exDate, paidOn, more, added) => {
    const { assetCategory } = fund(more);
    const account = {
      from: "20260202",
      date: "20270201",
      positions: [shares("BYSTANDER", 1, { subCategory: "REIT" }), fund(more)],
      cashTransactions: [dividend(paidOn, "FUND", 80, { exDate, assetCategory })],
    };
    expect((await taxesOf(account, LATER)).income.dividends).toBe(added);
  });
});

describe("a call in the money on long-term shares", () => {
  const call = option("XYZ", { strike: 45, expiry: "20261218" });
  const opening = [trade("20260930", "XYZ", 1, 50, { closePrice: 50 })];
  const termsOf = async (trades, held) => {
    const positions = [
      shares("XYZ", held + 1),
      ...(held ? [lot("XYZ", held, "20200106")] : []),
      lot("XYZ", 1, "20260930"),
    ];
    const { form_8949 } = await taxesOf({ trades: [...opening, ...trades], positions });
    return cells(
      form_8949.filter(({ description }) => description.includes("call")),
      "term",
      "gain",
    );
  };

  test("has a long-term loss on the contracts that they cover, and no others", async () => {
    expect(await termsOf(roundTrip(call, -3, ["20261001", 6], ["20261102", 8]), 200)).toEqual([
      ["short", -200],
      ["long", -400],
    ]);
  });

  test.each([
    ["20261030", "short"],
    ["20261102", "long"],
  ])("that are sold on %s has a loss on 2 November that is %s term", async (day, term) => {
    const trades = [
      ...roundTrip(call, -1, ["20261001", 6], ["20261102", 8]),
      ...sell(day, 52, [100, "20200106", 4000]),
    ];
    expect(await termsOf(trades, 0)).toEqual([[term, -200]]);
  });
});

test.each([
  ["20270114", -300, [300]],
  ["20270115", -300, []],
  ["20270114", -700, [400]],
  ["20270114", 300, []],
])("shares sold on 16 December, whose call ends on %s with a gain of 400, at %s", async (endedOn, gain, deferred) => {
  const call = option("XYZ", { strike: 60, expiry: "20270219" });
  const trades = [
    buy("20260601", 100, 50),
    ...roundTrip(call, -1, ["20261102", 5], [endedOn, 1]),
    ...sell("20261216", 50 + gain / 100, [100, "20260601", 5000]),
  ];
  const taxes = await taxesOf({ from: "20260202", date: "20270201", trades }, { today: "2027-02-02" });
  expect(amountsOf(taxes, "straddle_loss")).toEqual(deferred);
});

test("the review of one account has no loss of another", async () => {
  const put = option("XYZ", { right: "P", strike: 45, expiry: "20260717" });
  const ask = await imported([
    { trades: [buy("20260302", 100, 50), ...sell("20260601", 40, [100, "20260302", 5000])] },
    { id: "U2", trades: roundTrip(put, -1, ["20260602", 6], ["20260701", 2]) },
  ]);
  const doubtful = (account) => amountsOf(ask("taxes", { account }), "possible_wash_sale");
  expect(["U1", "U2"].map(doubtful)).toEqual([[1000], []]);
});

test("an exchange of shares is reviewed once, with IBKR's gain", async () => {
  const leg = (symbol, count, more) => corporateAction("20260601", symbol, "TC", count, { actionID: 7, ...more });
  const corporateActions = [leg("XYZ", -100, { proceeds: 900, fifoPnlRealized: 250 }), leg("NEW", 40)];
  const taxes = await taxesOf({ trades: [buy("20260302", 100)], corporateActions, positions: [shares("NEW", 40)] });
  expect(cells(taxes.review, "code", "symbol", "amount")).toEqual([["corporate_action", "XYZ", 250]]);
});

test("a payment in a currency without a rate is unknown", async () => {
  const cashTransactions = [dividend("20260601", "SAP", 80, { currency: "EUR", fxRateToBase: undefined })];
  expect((await taxesOf({ cashTransactions })).income).toMatchObject({
    dividends: null,
    interest: 0,
    reason_code: "no_rate",
  });
});

test("interest of the older type is margin interest where it is negative", async () => {
  const cashTransactions = [cash("20260601", "Broker Interest", -30), cash("20260701", "Broker Interest", 12)];
  expect((await taxesOf({ cashTransactions })).income).toMatchObject({ interest: 12, margin_interest: -30 });
});

test("gains after wash sales are unknown where an IRA's trades are", async () => {
  const ask = await imported([{ trades: sell("20260601", 40, [100, "20260302", 5000]) }, { ...ROTH, trades: null }]);
  expect(ask("gains").totals).toMatchObject({ realized: -1000, after_wash_sales: null });
});

test("two index options and two of IBKR's adjustments add up", async () => {
  const index = (strike) => option("SPX", { strike, expiry: "20260918" });
  const washed = (symbol, amount) => [
    trade("20260601", symbol, -10, 40, closing(500, amount - 100)),
    closedLot(symbol, 10, "20260302", 500, -100),
    washSale(symbol, 10, amount, "20260601", "20260602"),
  ];
  const trades = [
    ...roundTrip(index(6000), 1, ["20260302", 10], ["20260601", 20]),
    ...roundTrip(index(6100), 1, ["20260302", 10], ["20260601", 15]),
    ...washed("ABC", 100),
    ...washed("DEF", 100),
  ];
  const { totals } = (await imported({ trades }))("gains");
  expect(totals).toMatchObject({ short_term: 600, long_term: 900, wash_adjustment: 200 });
});

test.each([
  [25, 21.25, "stops"],
  [25, 21.24, "restarts"],
  [25.01, 15.01, "stops"],
  [150, 140, "stops"],
  [150, 139.99, "restarts"],
  [150.01, 100, "stops"],
])("against a close of %s, a call at %s %s the holding period", (close, strike, effect) => {
  const call = { strike, writtenOn: "2026-06-01", expiry: "2026-09-18" };
  expect(judgeCall(undefined, undefined, call, close).effect).toBe(effect);
});

test("a call from before a split covered the shares that it then had", async () => {
  const call = option("XYZ", { strike: 30, expiry: "20260320" });
  const account = {
    trades: [
      buy("20260227", 200, 50, { closePrice: 50 }),
      ...roundTrip(call, -1, ["20260302", 21], ["20260316", 20]),
      ...sell("20260501", 60, [50, "20260227", 2500]),
    ],
    corporateActions: [corporateAction("20260601", "XYZ", "FS", 150, { description: "XYZ SPLIT 2 FOR 1" })],
    positions: [shares("XYZ", 300, { costBasisPrice: 25 })],
  };
  // It covered 100 of the 200, and the 50 that were sold were among those.
  const { lots } = (await imported(account))("lots");
  expect(cells(lots, "quantity", "long_term_on")).toEqual([
    [100, "2027-03-17"],
    [200, "2027-02-28"],
  ]);
});

test.each([
  ["20260601", null],
  ["20260602", "2027-09-02"],
])("shares of 1 June with a put from %s to 1 September are long term from %s", async (day, longTermOn) => {
  const put = option("XYZ", { right: "P", strike: 35, expiry: "20260918" });
  const trades = [buy("20260601", 100), ...roundTrip(put, 1, [day, 1], ["20260901", 2])];
  expect((await imported({ trades, positions: [shares("XYZ", 100)] }))("lots").lots).toMatchObject([
    { long_term_on: longTermOn },
  ]);
});

test.each([
  ["20270602", "2027-06-02"],
  ["20270601", null],
])("a call of 1 June that expires on %s turns long term on %s", async (expiry, long_term_on) => {
  const account = {
    trades: [trade("20260601", option("XYZ", { expiry }), 1, 2)],
    positions: [contract("XYZ", 1, { expiry })],
  };
  expect((await imported(account))("lots").lots).toMatchObject([{ long_term_on }]);
});

test("a lot that is long term from today is not among those that turn so", async () => {
  const positions = [shares("XYZ", 3), lot("XYZ", 1, "20251231"), lot("XYZ", 2, "20260101")];
  expect((await imported({ positions }))("lots", { long_term_within: 1 }).lots).toMatchObject([{ quantity: 2 }]);
});

test("the part of a washed loss that IBKR's cost lacks is added, and no more", async () => {
  const trades = [buy("20260302", 100, 50), ...sell("20260601", 40, [100, "20260302", 5000]), buy("20260602", 100, 41)];
  const positions = [shares("XYZ", 100, { costBasisPrice: 45 }), lot("XYZ", 100, "20260602", { costBasisPrice: 45 })];
  expect((await imported({ trades, positions }))("lots").lots).toMatchObject([{ cost_basis: 5100, washed_loss: 600 }]);
});

test("a loss that IBKR disallows on a later trade has the term of its own sale", async () => {
  const lost = (opened, notes) => sell("20260601", 40, [100, opened, 5000, { notes }]);
  const trades = [...lost("20200106", "LT"), buy("20260605", 100), washSale("XYZ", 100, 1000, "20260601", "20260605")];
  trades[2].fifoPnlRealized = 1000;
  const ask = await imported([{ trades }, { id: "U2", trades: lost("20260302", "ST") }]);
  expect(ask("gains", { account: "U1" }).totals).toMatchObject({ realized: 0, long_term: 0, term_unknown: 0 });
});

test("a sale whose cost IBKR gives as 0 has neither a cost nor a gain", async () => {
  const { lots } = (await imported({ trades: sell("20260601", 40, [100, "20200106", 0]) }))("gains");
  expect(cells(lots, "cost_basis", "realized")).toEqual([[null, null]]);
});

test("an account abroad, in a household without an IRA, is counted but not searched", async () => {
  const washed = [buy("20260302", 100, 50), ...sell("20261215", 40, [100, "20260302", 5000]), buy("20261216", 100, 60)];
  const abroad = { id: "U2", base: "EUR", trades: washed, positions: [shares("XYZ", 100, { costBasisPrice: 60 })] };
  const ask = await imported([{}, { ...abroad, rates: [rate("20261231", "USD", "EUR", 1)] }], { currency: "USD" });
  expect([ask("taxes").schedule_d.total, amountsOf(ask("taxes"), "wash_sales_not_searched")]).toEqual([-1000, [null]]);
  expect(ask("lots")).toMatchObject({ lots: [{ gain: -1000, gain_usd: null }], totals: { harvestable: -1000 } });
  expect(ask("wash-sales", { account: "U2", symbol: "XYZ" }).purchase_today.text).toMatch(/^Not checked/);
});

test("shares that are sold while a call is open were not behind it, where others were", async () => {
  const trades = [
    buy("20260227", 1, 50, { closePrice: 50 }),
    ...roundTrip(option("XYZ", { strike: 30, expiry: "20260918" }), -1, ["20260302", 21], ["20260901", 20]),
    ...sell("20260701", 60, [100, "20250602", 4000, { notes: "LT" }]),
  ];
  const positions = [shares("XYZ", 101), lot("XYZ", 100, "20250602"), lot("XYZ", 1, "20260227")];
  expect((await taxesOf({ trades, positions })).schedule_d).toMatchObject({ long_term: 2000, short_term: 100 });
});

test("an option that was written for no more than its commission has a known gain", async () => {
  const trades = roundTrip(option("XYZ", { expiry: "20260918" }), -1, ["20260302", 0], ["20260601", 0]);
  expect((await imported({ trades }))("gains").totals.realized).toBe(0);
});
