import { describe, expect, test } from "vitest";
import { activityXml } from "../../src/demo/activity-statement.ts";
import { play } from "../../src/demo/broker.ts";
import { listedOption, listedStock } from "../../src/demo/market.ts";
import { addDays } from "../../src/model/dates.ts";
import { optionsSentence, performanceSeries } from "../../src/views/performance.ts";
import { cash, corporateAction, dividend, nav, trade } from "../support/activity.js";
import { ask } from "../support/ask.js";
import { world } from "../support/world.js";
import { shares, statement } from "../support/xml.js";

const FROM = "2026-01-02";
const ALL = { period: "all" };

/** A price that is `first` until the first of `steps`, each of which is [day, price]. */
const stepping =
  (first, ...steps) =>
  (day) =>
    steps.findLast(([from]) => from <= day)?.[1] ?? first;
const order = (on, ...legs) => ({
  on,
  kind: "order",
  account: "U1",
  legs: legs.map(([security, quantity, price]) => ({ security, quantity, price })),
});
let conid = 100;
const optionOn = (stock, right, strike, expiry) => listedOption(stock, ++conid, { right, strike, expiry });

/** Imports one statement for each of `ends`, so that only those days have prices. Each leg of an order costs 1. */
async function played(happenings, ends, { edit = (xml) => xml, ...config } = {}) {
  const to = ends.at(-1);
  const deposit = { on: FROM, kind: "deposit", account: "U1", amount: 50_000 };
  const accounts = [{ id: "U1", customerType: "Individual" }];
  const books = play({ from: FROM, to, accounts, happenings: [deposit, ...happenings] });
  const periods = ends.map((end, index) => ({ from: index ? addDays(ends[index - 1], 1) : FROM, to: end }));
  const w = await world({ at: `${addDays(to, 1)}T15:00:00Z`, ...config });
  await w.import(edit(activityXml(books, ...periods)));
  return w;
}

const performance = (w, question = ALL) => ask(w.reader(), "performance", question);

describe("a call that is assigned under the market", () => {
  const stock = listedStock("ABC", 1, stepping(40, ["2026-02-02", 43], ["2026-03-02", 48]));
  const call = optionOn(stock, "call", 44, "2026-03-20");
  const story = [order("2026-01-05", [stock, 200]), order("2026-01-06", [call, -2, 1.5])];

  test("gives up the rise over its strike", async () => {
    const w = await played(story, ["2026-03-31"]);
    const answer = performance(w);
    expect(answer.by_tax_type.taxable.option_gain).toBe(answer.totals.option_gain);
    // The shares rose by 8 each. The calls brought 300 and gave up 4 a share. Each order cost 1.
    const option = { option_gain: -501, given_up: 800, options_closed: 1, options_won: 0 };
    expect(answer).toMatchObject({
      totals: { gain: 1098, ...option },
      accounts: [option],
      by_symbol: [{ symbol: "ABC", share_gain: 1599, dividends: 0, gain: 1098, ...option }],
      unattributed: 0,
    });
    expect(optionsSentence(answer)).toBe(
      "Options cost 501.00 USD against holding the same shares: 299.00 of gains, less 800.00 given up on assignment.",
    );
    const { stdout } = await w.cli(["show", "performance", "--period", "all"]);
    expect(stdout).toMatch(/Options cost 501.00 USD[\s\S]*Up 1,098.00 USD[\s\S]*ABC +\+1,599.00 +-501.00 +\+1,098.00/);
  });

  test("has a gain but no split without that day's close, unless a snapshot has it", async () => {
    const edit = (xml) => xml.replace(/ closePrice="[^"]*"/g, "");
    expect(performance(await played(story, ["2026-03-31"], { edit }))).toMatchObject({
      totals: { option_gain: null },
      by_symbol: [{ share_gain: null, option_gain: null, gain: 1098, options_won: null, reason_code: "close_missing" }],
      unattributed: 0,
    });
    const keeping = [...story, order("2026-01-07", [stock, 1])];
    expect(performance(await played(keeping, ["2026-03-20", "2026-03-31"], { edit })).totals.option_gain).toBe(-501);
  });

  test("names the run that brings missing prices, and that run brings them", async () => {
    const february = { period: "2026-02" };
    expect(performance(await played(story, ["2026-03-31"]), february)).toMatchObject({
      by_symbol: null,
      unattributed: null,
      totals: { option_gain: null },
      results: { reason: expect.stringMatching(/`run --from 2026-01-30 --to 2026-01-30`.*2026-02-27/) },
    });
    const w = await played(story, ["2026-03-31"]);
    const deposit = { on: FROM, kind: "deposit", account: "U1", amount: 50_000 };
    const accounts = [{ id: "U1", customerType: "Individual" }];
    const books = play({ from: FROM, to: "2026-03-31", accounts, happenings: [deposit, ...story] });
    w.statement = (_token, _query, period) => activityXml(books, period);
    for (const day of ["2026-01-30", "2026-02-27"]) await w.run({ from: day, to: day });
    expect(performance(w, february)).toMatchObject({ by_symbol: [{ share_gain: 600 }], unattributed: 0 });
  });

  test("is given by month for one holding, with a month unknown where it lacks prices", async () => {
    const { by_month } = performance(await played(story, ["2026-01-30", "2026-04-30"]), { ...ALL, symbol: "abc" });
    expect(by_month.map(({ month, symbol, share_gain }) => [month, symbol, share_gain])).toEqual([
      ["2026-01", "ABC", -1],
      ["2026-02", "ABC", null],
      ["2026-03", "ABC", null],
    ]);
  });
});

test("options have a result without opening prices, if none was open then", async () => {
  const stock = listedStock("ABC", 1, () => 40);
  const call = optionOn(stock, "call", 44, "2026-03-20");
  const w = await played([order("2026-01-05", [stock, 100]), order("2026-03-03", [call, -1, 0.8])], ["2026-03-31"]);
  expect(performance(w, { period: "2026-03" })).toMatchObject({ by_symbol: null, totals: { option_gain: 79 } });
});

test("a roll chain counts once, when it ends, and by all that it made", async () => {
  const stock = listedStock("ABC", 1, () => 40);
  const [first, second, other] = ["2026-01-16", "2026-02-20", "2026-03-20"].map((day) =>
    optionOn(stock, "put", 38, day),
  );
  const w = await played(
    [
      order("2026-01-05", [first, -1, 1]),
      order("2026-01-06", [first, -1, 1]),
      // The second put expires with 250, which does not make up for the 400 lost on the first.
      order("2026-01-15", [first, 2, 3], [second, -2, 1.25]),
      order("2026-03-02", [other, -1, 0.5]),
    ],
    ["2026-01-30", "2026-02-27", "2026-03-31"],
  );
  const counts = (period) => {
    const { options_closed, options_won } = performance(w, { period }).totals;
    return [options_closed, options_won];
  };
  expect(["2026-01", "2026-02", "2026-03", "all"].map(counts)).toEqual([
    [0, 0],
    [1, 0],
    [1, 1],
    [2, 1],
  ]);
});

test.each([
  ["Corporate Actions is not ticked", /<CorporateActions>[\s\S]*?<\/CorporateActions>|<CorporateActions ?\/>/g, "Tick"],
  [
    "cash moved on the holiday",
    /<CorporateAction [^>]*\/>/g,
    "Check",
    { on: "2026-01-19", kind: "interest", account: "U1", amount: 5 },
  ],
])("a holiday between two statements does not excuse a missing split where %s", async (_, lacking, fix, ...more) => {
  const stock = listedStock("ABC", 1, stepping(40, ["2026-02-17", 20]));
  const happenings = [
    { on: FROM, kind: "deposit", account: "U1", amount: 50_000 },
    order("2026-01-05", [stock, 100]),
    { on: "2026-02-17", kind: "split", security: stock, ratio: 2 },
    ...more,
  ];
  const books = play({ from: FROM, to: "2026-03-31", accounts: [{ id: "U1" }], happenings });
  const w = await world({ at: "2026-04-01T15:00:00Z" });
  await w.import(
    activityXml(books, { from: FROM, to: "2026-01-16" }, { from: "2026-01-20", to: "2026-03-31" }).replace(lacking, ""),
  );
  expect(performance(w).unexplained).toMatchObject([
    { symbol: "ABC", difference: 100, text: expect.stringContaining(fix) },
  ]);
});

test("a period that ends on a holiday takes the prices of the day before, and the holiday's cash", async () => {
  const stock = listedStock("ABC", 1, stepping(40, ["2026-04-01", 42]));
  const paid = { on: "2026-03-20", kind: "dividend", security: stock, perShare: 0.3, payOn: "2026-04-03" };
  const story = [order("2026-01-05", [stock, 100]), paid];
  const question = { from: FROM, to: "2026-04-03" };
  expect(performance(await played(story, ["2026-04-30"]), question).results.reason).toContain("--to 2026-04-02");
  expect(performance(await played(story, ["2026-04-02", "2026-04-30"]), question)).toMatchObject({
    by_symbol: [{ share_gain: 199, dividends: 30 }],
    unattributed: 0,
  });
});

describe("from one snapshot to the next", () => {
  const held = (symbol, quantity, markPrice, more) => shares(symbol, quantity, { markPrice, ...more });
  const sections = { trades: [], cashTransactions: [], corporateActions: [], transfers: [] };

  /** Each end is its cash, its total and its positions. */
  async function between([startCash, start, ...opening], [endCash, end, ...closing], rows) {
    const w = await world({ at: "2026-03-04T15:00:00Z" });
    await w.import([
      statement({ ...sections, date: "20260302", cash: startCash, positions: opening, nav: [nav("20260302", start)] }),
      statement({
        ...sections,
        date: "20260303",
        cash: endCash,
        positions: closing,
        nav: [nav("20260303", end)],
        ...rows,
      }),
    ]);
    return performance(w, { period: "day" });
  }

  test("a spin-off is one holding with its parent, and neither a windfall nor a loss", async () => {
    const description = "OLD(US1) SPINOFF 1 FOR 2 (NEW, NEW INC, US2)";
    const corporateActions = [corporateAction("20260303", "NEW", "SO", 50, { description })];
    const closing = [0, 5100, held("OLD", 100, 41), held("NEW", 50, 20)];
    const { by_symbol } = await between([0, 5000, held("OLD", 100, 50)], closing, { corporateActions });
    expect(by_symbol).toMatchObject([{ symbol: "OLD", includes: ["NEW"], gain: 100 }]);
  });

  test("shares that no row explains are not a gain", async () => {
    const closing = [0, 7200, held("ABC", 120, 50), held("KO", 20, 60)];
    expect(await between([0, 6000, held("ABC", 100, 50), held("KO", 20, 50)], closing)).toMatchObject({
      by_symbol: [
        { symbol: "KO", gain: 200 },
        { symbol: "ABC", gain: null, reason_code: "positions_differ" },
      ],
      unattributed: null,
    });
  });

  test("a future gains by its price, though its gain is paid in cash each day", async () => {
    const future = { assetCategory: "FUT", multiplier: 50 };
    const trades = [trade("20260303", "ESM6", 1, 5004, { ...future, ibCommission: -2, netCash: 298 })];
    const closing = [10_798, 10_798, held("ESM6", 2, 5010, future)];
    expect(await between([10_000, 10_000, held("ESM6", 1, 5000, future)], closing, { trades })).toMatchObject({
      by_symbol: [{ symbol: "ESM6", share_gain: 798 }],
      unattributed: 0,
    });
  });

  test("a bill has its name beside its CUSIP", async () => {
    const bill = (price) =>
      held("912797AB1", 1000, price, { assetCategory: "BILL", description: "B 06/04/26", positionValue: price * 10 });
    expect(await between([0, 980, bill(98)], [0, 990, bill(99)], {})).toMatchObject({
      by_symbol: [{ symbol: "912797AB1", label: "B 06/04/26", gain: 10 }],
    });
  });

  test("interest and fees belong to no security", async () => {
    const cashTransactions = [
      dividend("20260303", "ABC", 25),
      cash("20260303", "Broker Interest Received", 12),
      cash("20260303", "Other Fees", -5),
    ];
    expect(
      await between([0, 5000, held("ABC", 100, 50)], [32, 5032, held("ABC", 100, 50)], { cashTransactions }),
    ).toMatchObject({ by_symbol: [{ dividends: 25 }], unattributed: 7, results: { interest: 12, fees: -5, other: 0 } });
  });
});

test("a day that is fetched for its prices opens the whole ledger's period, and needs no day before it", async () => {
  const stock = listedStock("ABC", 1, stepping(40, ["2026-02-27", 41], ["2026-03-16", 45]));
  const happenings = [{ on: FROM, kind: "deposit", account: "U1", amount: 50_000 }, order("2026-01-05", [stock, 100])];
  const books = play({ from: FROM, to: "2026-03-31", accounts: [{ id: "U1" }], happenings });
  const w = await world({ at: "2026-04-01T15:00:00Z" });
  await w.import(activityXml(books, { from: "2026-03-02", to: "2026-03-31" }));
  expect(performance(w).results.reason).toContain("`run --from 2026-02-27 --to 2026-02-27`");
  await w.import(activityXml(books, { from: "2026-02-27", to: "2026-02-27" }));
  expect(performance(w)).toMatchObject({
    period: { from: "2026-02-28" },
    totals: { gain: 400 },
    periods: { all: { gain: 400 } },
    by_symbol: [{ symbol: "ABC", gain: 400 }],
  });
  expect(performance(w, { from: "2026-02-27" })).toMatchObject({ totals: { gain: 500 }, by_symbol: null });
});

describe("a benchmark", () => {
  const fund = listedStock("IDX", 1, stepping(200, ["2026-02-16", 105], ["2026-03-16", 110]));
  const pays = (on, perShare, payOn) => ({ on, kind: "dividend", security: fund, perShare, payOn });
  const story = [
    order("2026-01-05", [fund, 1]),
    // The first went ex-dividend before the period, and the last is still due at its end.
    pays("2026-01-28", 5, "2026-02-04"),
    pays("2026-02-10", 2, "2026-02-12"),
    { on: "2026-02-16", kind: "split", security: fund, ratio: 2 },
    pays("2026-03-25", 1.5, "2026-04-08"),
  ];
  const ends = ["2026-01-30", "2026-02-27", "2026-03-31"];
  const period = { from: "2026-02-01", to: "2026-03-31" };
  // One share at 200 became two at 110, and earned 2 and then twice 1.50.
  const right = { symbol: "IDX", return: 0.125, reason: null, reason_code: null };

  test("of one share has its dividends and goes through a split", async () => {
    const w = await played(story, ends);
    expect(performance(w, period).benchmark).toBeNull();
    expect(performance(w, { ...period, benchmark: "idx" }).benchmark).toEqual(right);
  });

  test("takes the dividends from the cash where IBKR's text has no rate", async () => {
    const w = await played(story, ends, { edit: (xml) => xml.replaceAll("PER SHARE", "") });
    expect(performance(w, { ...period, benchmark: "IDX" }).benchmark).toEqual(right);
  });

  test("comes from the config, and is drawn on each day with a price", async () => {
    const w = await played(story, ends, { benchmark: "IDX" });
    expect(performance(w, period).benchmark).toEqual(right);
    const chart = performanceSeries(w.reader(), period).find(({ name }) => name === "benchmark");
    expect([chart.dates, chart.lines[1].values]).toEqual([ends, [0, 0.06, 0.125]]);
    expect(chart.lines[0].values.at(-1)).toBe(performance(w, period).totals.twr);
  });

  test("is unknown if it was not held at an end, or that day's prices are not stored", async () => {
    const w = await played(story, ends);
    const asked = [{ ...ALL }, { from: "2026-02-10" }, { ...period, benchmark: "SPY" }];
    expect(asked.map((question) => performance(w, { benchmark: "IDX", ...question }).benchmark)).toMatchObject([
      { return: null, reason_code: "not_held" },
      { return: null, reason_code: "prices_missing" },
      { symbol: "SPY", return: null, reason_code: "not_held" },
    ]);
  });

  test("is unknown if it was sold and bought again", async () => {
    const w = await played([...story, order("2026-03-02", [fund, -2]), order("2026-03-09", [fund, 2])], ends);
    expect(performance(w, { ...period, benchmark: "IDX" }).benchmark).toMatchObject({
      return: null,
      reason_code: "held_with_a_break",
    });
  });

  test("is unknown through a split that the ledger lacks", async () => {
    const w = await played(story, ends, { edit: (xml) => xml.replace(/<CorporateAction [^>]*\/>/g, "") });
    expect(performance(w, { ...period, benchmark: "IDX" }).benchmark).toMatchObject({
      return: null,
      reason_code: "positions_differ",
    });
  });
});
