import { describe, expect, test } from "vitest";
import { latestIn } from "../../src/query/portfolio.ts";
import { VIEWS } from "../../src/views/list.ts";
import { performanceSeries } from "../../src/views/performance.ts";
import { largestPositions } from "../../src/views/positions.ts";
import { raw } from "../../src/views/raw.ts";
import { ask as askView, parseInputs } from "../../src/views/shared/view.ts";
import { lawsOf } from "../laws/households.js";
import { ALL, accountsOf, householdOf } from "../laws/stories.js";
import { booked, closing, dividendDue, nav, option, rate, trade } from "../support/activity.js";
import { ask as askData } from "../support/ask.js";
import { morningAfter } from "../support/days.js";
import { imported } from "../support/imported.js";
import { buy, ROTH, roundTrip, sell } from "../support/lots.js";
import { MAIN, SPOUSE, world } from "../support/world.js";
import { contract, lot, shares, statement } from "../support/xml.js";
import { yearOf } from "../support/year.js";

/* The order, the cuts, the totals and the defaults of answers, with figures that tell the wrong ones from the right. */

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const column = (rows, field = "symbol") => rows.map((row) => row[field]);
const put = (underlying, count, more) => contract(underlying, count, { right: "P", ...more });
const EUROS = { currency: "EUR", fxRateToBase: 1.25 };

test("inputs have their defaults and their bounds", () => {
  const parsed = (name, given = {}) => parseInputs(VIEWS.find((view) => view.name === name).input, given);
  expect(["calendar", "lots", "positions", "history", "wheel"].map((name) => parsed(name))).toEqual([
    { days: 30 },
    { sort: "loss" },
    { sort: "value" },
    { interval: "day" },
    { status: "all" },
  ]);
  for (const [name, input, good, bad] of [
    ["calendar", "days", [0, 1100], [-1, 1101]],
    ["lots", "long_term_within", [0, 3660], [-1, 3661]],
    ["options", "within_days", [0], [-1]],
    ["taxes", "period", ["1999", "2100"], ["26", "2026-03", "12026"]],
    ["performance", "benchmark", ["V"], ["VTI,SPY", " "]],
  ]) {
    for (const value of good) expect(parsed(name, { [input]: value })[input]).toBe(value);
    for (const value of bad) expect(() => parsed(name, { [input]: value })).toThrow(/cannot be/);
  }
});

test.each([
  ["20270302", "2027-03-03", "2027-02-01", "2027-01-01"],
  ["20270226", "2027-03-03", "2027-01-28", "2026-12-28"],
])("each view has its own default period on %s", async (date, today, month, washes) => {
  const ask = await imported({ date }, { today });
  const starts = ["activity", "income", "gains", "performance", "wheel", "wash-sales"].map(
    (name) => ask(name).period.from,
  );
  expect(starts).toEqual([month, "2027-01-01", "2027-01-01", "2027-01-01", "2026-01-01", washes]);
  const asked = [{ period: "ytd" }, { from: "2027-02-01" }].map((question) => ask("wash-sales", question).period.from);
  expect(asked).toEqual(["2027-01-01", "2027-02-01"]);
});

describe("the stories", () => {
  const law = lawsOf(() => householdOf(accountsOf(ALL), { accounts: { U2: { alias: "Roth" } } }));

  law("each row has the alias of its own account", ({ ask }) => {
    for (const [name, list] of [
      ["activity", "events"],
      ["changes", "position_changes"],
      ["positions", "positions"],
      ["balances", "balances"],
    ]) {
      const rows = ask(name)[list];
      expect(column(rows, "alias"), name).toEqual(rows.map(({ account_id }) => (account_id === "U2" ? "Roth" : null)));
    }
  });

  law("a report that is kept is given only for its own account and year", ({ ask }) => {
    const questions = [{}, { account: "U2" }, {}, { period: "2025" }];
    expect(questions.map((question) => ask("taxes", question).form_8949?.length > 0)).toEqual([
      true,
      false,
      true,
      false,
    ]);
  });

  law("a past date knows no rolls, and a stock's summary has no past date", ({ ask }) => {
    const rolls = (date) => ask("options", { date, account: "U1", symbol: "DEEP" }).strategies[0].rolls;
    expect([undefined, "2026-12-31"].map(rolls)).toEqual([1, null]);
    expect(() => ask("summary", { symbol: "DEEP", date: "2026-12-31" })).toThrow(/is of today/);
  });

  law("a stock's summary is of the account asked for", ({ ask }) => {
    const { stock } = ask("summary", { symbol: "DEEP", account: "U3" });
    expect([column(stock.positions.positions, "quantity"), column(stock.wheel.campaigns, "shares")]).toEqual([
      [20, -1],
      [20],
    ]);
  });

  law("the largest positions are cut from those of the accounts given, and count them all", ({ data }) => {
    const portfolio = latestIn(data);
    const table = largestPositions(portfolio, portfolio.accounts.slice(1), 2);
    expect([table.count, table.row(0)[1], table.row(1)[1]]).toEqual([6, "LAST", "MOVE"]);
  });

  law("a preview's CSV is one row, with the codes of its cautions", ({ ask }) => {
    const answer = ask("preview", { account: "U1", trade: "sell 10 PAYS" });
    expect(VIEWS.find(({ name }) => name === "preview").csv(answer)).toMatchObject([
      { cash_change: 120, cautions: "soon_long_term" },
    ]);
  });

  law("a purchase in one account is judged by the losses of all, for each ticker", ({ ask }) => {
    const washes = (symbol) => ask("wash-sales", { account: "U3", symbol }).purchase_today?.would_wash;
    expect(["LOST", "MOVE", "MOVE,LOST", undefined].map(washes)).toEqual([true, false, true, undefined]);
  });
});

test("the summary has ten holdings, five winners, five losers and ten exposures, and no gain of nothing", async () => {
  const positions = [
    ...many(6, (size) => shares(`UP${size}`, size)),
    ...many(6, (size) => shares(`DOWN${size}`, size + 10, { costBasisPrice: 60 })),
    ...many(11, (size) =>
      put(`P${"ABCDEFGHIJK"[size - 1]}`, -1, { strike: size, markPrice: 0.1, costBasisPrice: 0.1 }),
    ),
  ];
  const flat = { id: "U2", positions: [shares("FLAT", 1, { costBasisPrice: 50 })] };
  const ask = await imported([{ positions }, flat]);
  const summary = ask("summary");
  expect(column(summary.largest_holdings, "quantity")).toEqual([16, 15, 14, 13, 12, 11, 6, 5, 4, 3]);
  expect(column(summary.largest_gains, "gain")).toEqual([60, 50, 40, 30, 20]);
  expect(column(summary.largest_losses, "gain")).toEqual([-160, -150, -140, -130, -120]);
  expect(column(summary.put_exposure, "exposure")).toEqual(many(10, (at) => 1200 - 100 * at));
  expect(ask("summary", { account: "U2" })).toMatchObject({
    largest_gains: [],
    largest_losses: [],
    holdings_with_unknown_gain: 0,
  });
});

test("covered calls count free lots, lots after expiry and holdings of unknown size apart", async () => {
  const unsized = (symbol, count) => shares(symbol, count, { ...EUROS, listingExchange: "IBIS" });
  const lapsed = (symbol, count) => contract(symbol, count, { expiry: "20261231", markPrice: 0 });
  const positions = [
    ...[shares("AAA", 900), contract("AAA", -1), lapsed("AAA", -3)],
    ...[shares("BBB", 600), lapsed("BBB", -4)],
    ...[shares("FULL", 200, { costBasisPrice: 33 }), contract("FULL", -2)],
    ...[unsized("SAP", 170), unsized("BMW", 150), shares("TINY", 9)],
  ];
  const ask = await imported([{ positions }, { ...ROTH, positions: [shares("AAA", 300)] }]);
  expect(ask("covered-calls")).toMatchObject({
    totals: { covered_call_lots_available: 5 + 2 + 3, lots_after_expiry: 3 + 4, holdings_with_unknown_lots: 2 },
    not_candidates: [{ symbol: "SAP" }, { symbol: "FULL", cost_per_share: 33 }, { symbol: "BMW" }],
  });
  expect(ask("covered-calls", { symbol: "TINY,FULL" })).toMatchObject({
    totals: { covered_call_lots_available: 0, lots_after_expiry: 0, holdings_with_unknown_lots: 0 },
    not_candidates: [{ symbol: "FULL" }, { symbol: "TINY" }],
    nearest_lots: [],
  });
  const { accounts, by_tax_type } = ask("compare");
  for (const rows of [accounts, Object.values(by_tax_type), ask("accounts").accounts])
    expect(column(rows, "covered_call_lots_available")).toEqual([7, 3]);
});

test("cash that an expiry frees is counted in its own currency, and converted in the total", async () => {
  const lapsed = (symbol, count, more) => [
    shares(symbol, 1, more),
    put(symbol, count, { strike: 40, expiry: "20261231", ...more }),
  ];
  const cashRows = Object.entries({ BASE_SUMMARY: 21_250, USD: 20_000, EUR: 1000 }).map(([currency, endingCash]) => ({
    currency,
    endingCash,
  }));
  const positions = [...lapsed("XYZ", -1), put("XYZ", -1), ...lapsed("SAP", -2, EUROS)];
  const ask = await imported([
    { cashRows, positions, rates: [rate("20261231", "EUR", "USD", 1.25)] },
    { id: "U2", cashRows: null, positions: [put("XYZ", -1)] },
  ]);
  const { balances, totals } = ask("balances", { account: "U1" });
  expect(Object.fromEntries(balances.map((row) => [row.currency, row.freed_after_expiry]))).toEqual({
    USD: 4000,
    EUR: 8000,
  });
  expect(totals).toMatchObject({ freed_after_expiry: 14_000, reserved: 19_500 });
  expect(ask("balances").totals).toMatchObject({ cash: null, put_obligation: null, reserved: null });
});

test("an account of unknown type is neither taxable nor an IRA, and all IRAs are one group", async () => {
  const types = ["Individual", "Joint", "IRA-Roth New", "IRA-Traditional New", "IRA-SEP New", "Individual"];
  const accounts = types.map((type, at) => ({ id: `U${at + 1}`, type, cash: 2 ** at }));
  const ask = await imported(accounts, { accounts: { U6: { tax_type: "unknown" } } });
  expect(ask("compare").by_tax_type).toMatchObject({
    taxable: { cash: 3, cash_vs_taxable: null },
    roth_and_traditional_ira: { cash: 12, cash_vs_taxable: 9 },
    iras: { cash: 28, cash_vs_taxable: 25 },
    unknown: { cash: 32, cash_vs_taxable: 29 },
  });
  expect(column(ask("compare", { account: "ira" }).accounts, "cash_vs_taxable")).toEqual([null, null, null]);
  const untyped = (account) => ask("lots", { account }).notes.filter((note) => note.startsWith("Not known to be"));
  expect([undefined, "U1,U3"].map(untyped)).toEqual([[expect.stringContaining("in the total: U6.")], []]);
});

test("options go by expiry and then by symbol in any account, and a strategy's legs stay together", async () => {
  const [early, late] = ["20270115", "20270219"].map((expiry) => ({ expiry }));
  const undated = { ...put("UUU", -1), symbol: "UUU PUT", expiry: undefined };
  const ask = await imported([
    { positions: [put("AAA", -1, late), put("MMM", -2, early), put("MMM", 2, { strike: 50 }), put("ZZZ", -3, early)] },
    { id: "U2", positions: [put("BBB", -4, early), put("NNN", -5, early)] },
    { id: "U3", positions: [undated] },
  ]);
  const { options, strategies, totals } = ask("options", { account: "U1,U2" });
  const order = (rows, field) => rows.map((row) => `${row.strategy_group}:${row[field]}`).join(" ");
  expect(order(options, "quantity")).toBe("1:-4 2:-2 2:2 3:-5 4:-3 5:-1");
  expect(order(strategies, "account_id")).toBe("1:U2 2:U1 3:U2 4:U1 5:U1");
  expect(totals).toMatchObject({ count: 6, cost_to_close: 1500 });
  expect(column(ask("options", { within_days: 0 }).options)).toEqual(["UUU PUT"]);
});

describe("lots", () => {
  const held = (symbol, opened, costBasisPrice) => [
    shares(symbol, 10, { costBasisPrice }),
    ...(opened ? [lot(symbol, 10, opened, { costBasisPrice })] : []),
  ];

  test("that tie go by symbol, and an unknown gain or date is last", async () => {
    const ask = await imported([
      { positions: [...held("AAA", null, undefined), ...held("ZZZ", "20260302", 60), ...held("WIN", "20260202", 40)] },
      { id: "U2", positions: held("MMM", "20260302", 60) },
    ]);
    expect(["loss", "gain", "date"].map((sort) => column(ask("lots", { sort }).lots).join())).toEqual([
      "MMM,ZZZ,WIN,AAA",
      "WIN,MMM,ZZZ,AAA",
      "WIN,MMM,ZZZ,AAA",
    ]);
  });

  test("that turn long term soon are taxable and not long term yet, and only they are in the total", async () => {
    // They turn long term on 6, 7, 8 and 9 January.
    const positions = many(4, (at) => held(`S${at}`, `2026010${at + 4}`, 50 + at)).flat();
    const undated = [...held("OLD", null, 40), ...held("OLDER", null, 40)];
    const accounts = [{ positions: [...positions, ...undated] }, { ...ROTH, positions: [...positions, ...undated] }];
    const ask = await imported(
      accounts.map((one) => ({ ...one, date: "20270105" })),
      { today: "2027-01-06" },
    );
    const { lots, totals, notes } = ask("lots", { long_term_within: 2 });
    expect([column(lots), totals.harvestable]).toEqual([["S3", "S2"], -50]);
    expect(notes).toContain("Left out, with no known day of turning long term: 2 lots.");
    expect(ask("lots", { long_term_within: 0 }).lots).toEqual([]);
    expect(ask("lots", { long_term_within: 2, symbol: "S3" }).notes.join()).not.toContain("Left out");
    expect(ask("lots").notes.join()).not.toMatch(/Left out|not stored|lacks trades/);
  });
});

test("open premium, dividends due and maturities are of the short options, symbols and accounts asked for", async () => {
  const bill = (symbol, maturity) => shares(symbol, 1000, { assetCategory: "BILL", markPrice: 99, maturity });
  const positions = [
    put("XYZ", -3),
    put("XYZ", 1, { strike: 40 }),
    shares("XYZ", -10),
    put("ABC", -1),
    bill("BILL", "20270115"),
  ];
  const ask = await imported([
    { positions, dividendsDue: [dividendDue("ABC", "20261228", "20270106", 60)] },
    { id: "U2", positions: [put("XYZ", -5)], dividendsDue: [] },
  ]);
  const figures = (question) => {
    const { premium_open, dividends_due_total, maturing } = ask("income", question);
    return [premium_open, dividends_due_total, maturing.length];
  };
  expect([{}, { symbol: "XYZ" }, { account: "U2" }].map(figures)).toEqual([
    [1800, 60, 1],
    [1600, 0, 0],
    [1000, 0, 0],
  ]);
});

test("a washed loss in euros is totalled at the rate of its sale", async () => {
  const at = (fxRateToBase, rows) => [rows].flat().map((row) => ({ ...row, currency: "EUR", fxRateToBase }));
  const rates = Object.entries({ 20261215: 1.25, 20261216: 1.5, 20261231: 2 }).map(([day, by]) =>
    rate(day, "EUR", "USD", by),
  );
  const trades = at(1.25, [buy("20260601", 100, 50), ...sell("20261215", 40, [100, "20260601", 5000])]);
  const buyer = (count) => ({ rates, trades: at(1.5, buy("20261216", count)), positions: at(2, shares("XYZ", count)) });
  const ask = await imported([
    { rates, trades },
    { ...ROTH, ...buyer(20) },
    { id: "U3", ...buyer(40) },
  ]);
  expect(ask("wash-sales").totals).toMatchObject({ permanent: 250, deferred: 500, flagged: 0 });
});

test("the first hundred campaigns have events, and without Trades no profit is known", async () => {
  const sold = many(101, (at) => option(`S${at}X`, { right: "P", expiry: "20260320" }));
  const trades = sold.flatMap((what) => [
    trade("20260302", what, -1, 1),
    trade("20260320", what, 1, 0, { ...booked("Ep"), ...closing(-100, 100) }),
  ]);
  const ask = await imported([{ trades }, { id: "U2", trades: null }]);
  const { campaigns, totals } = ask("wheel");
  expect(campaigns.slice(99)).toMatchObject([
    { events: [{}, {}], more_events: false },
    { events: null, more_events: true },
  ]);
  expect(totals).toMatchObject({ open_profit: null, closed_profit: null, closed_profit_of_known: 10_100 });
});

describe("history", () => {
  const NOW = { at: "2027-01-06T14:00:00Z" };
  const valued = (id, values, more) => ({
    id,
    from: Object.keys(values)[0],
    date: Object.keys(values).at(-1),
    nav: Object.entries(values).map(([day, total]) => nav(day, total, { cash: total / 10 })),
    positions: null,
    ...more,
  });

  test("has the last known day of each month and year, and its change is between known days", async () => {
    const w = await world(NOW);
    await w.import(
      statement(
        valued("U1", { 20261127: 100, 20261130: 200, 20261229: 300, 20261230: 400, 20261231: 500, 20270104: 600 }),
        valued("U2", { 20261127: 10, 20261130: 20, 20261229: 30, 20261230: 40, 20270104: 60 }, { positions: [] }),
      ),
    );
    const history = (question) => askData(w.reader(), "history", question);
    expect(
      ["day", "month", "year"].map((interval) => column(history({ interval }).history, "net_liquidation")),
    ).toEqual([
      [110, 220, 330, 440, null, 660],
      [220, 440, 660],
      [440, 660],
    ]);
    expect(history({ from: "2026-11-30", to: "2026-12-31" })).toMatchObject({
      ...{ from: "2026-11-30", to: "2026-12-30", net_liquidation_change: 220, cash_change: 22 },
      history: [{}, {}, {}, { accounts: 1, accounts_missing: 1, complete: false }],
    });
    expect(history({}).net_liquidation_change).toBe(550);
    expect(history({ from: "2026-12-31" })).toMatchObject({ from: "2027-01-04", net_liquidation_change: 0 });
    expect(() => history({ from: "2027-01-04", to: "2026-12-31" })).toThrow();
  });

  test.each([
    [["EUR", "EUR"], "EUR"],
    [["USD", "USD"], "USD"],
    [["EUR", "USD"], "USD"],
  ])("of accounts in %s, without rates into the household's francs, is in %s", async (bases, currency) => {
    const w = await world({ ...NOW, currency: "CHF" });
    const rates = [rate("20261231", "USD", "EUR", 0.8)];
    await w.import(
      statement(
        ...bases.map((base, at) => valued(`U${at}`, { 20261231: 100 }, { base, rates: base === "EUR" ? rates : [] })),
      ),
    );
    expect(askData(w.reader(), "history")).toMatchObject({
      currency,
      history: [{ net_liquidation: bases[0] === bases[1] ? 200 : 225 }],
    });
  });

  test("is in the household's currency only if every day has a rate into it", async () => {
    const w = await world({ ...NOW, currency: "CHF" });
    const rates = [rate("20261231", "CHF", "USD", 1.25)];
    await w.import(statement(valued("U1", { 20261102: 90, 20261231: 100 }, { rates })));
    expect(askData(w.reader(), "history")).toMatchObject({ currency: "USD", net_liquidation_change: 10 });
  });

  test("has a total for a day before an account's data starts, and says that it may lack that account", async () => {
    const w = await world(NOW);
    await w.import(
      statement(
        valued("U1", { 20261102: 90, 20261230: 100 }),
        valued("U2", { 20261230: 7 }, { from: "20261231", date: "20261231" }),
      ),
    );
    expect(askData(w.reader(), "history")).toMatchObject({
      net_liquidation_change: null,
      history: [
        { net_liquidation: 90, accounts_missing: 0, complete: false },
        { net_liquidation: 107, complete: true },
      ],
    });
  });

  test("takes a statement's cash where its daily values have none, and the page draws each day's fall", async () => {
    const values = [nav("20261229", 1000), nav("20261230", 800), nav("20261231", 900)];
    const ask = await imported({ from: "20261230", cash: 900, nav: values });
    expect(column(ask("history").history, "cash")).toEqual([null, null, 900]);
    const [, drawdown] = performanceSeries(ask.world.reader(), { period: "all" });
    expect(drawdown.lines[0].values).toEqual([0, -0.2, -0.1]);
  });
});

test("changes refuse days in the wrong order or before the first snapshot, and have none without an earlier one", async () => {
  const ask = await imported({});
  expect(ask("changes")).toMatchObject({
    previous_as_of: null,
    net_liquidation_change: null,
    cash_change: null,
    currency: "USD",
  });
  expect(() => ask("changes", { from: "2026-06-01" })).toThrow(/no snapshot as early as 2026-06-01/);
  expect(() => ask("changes", { from: "2027-01-01" })).toThrow(/after|later|before/);
});

test("raw rows are those of the account and symbol, by contract id or else by ticker", async () => {
  const positions = (count, more) => [shares("XYZ", count, more), shares("ABC", 1, more)];
  const ask = await imported([
    { positions: positions(10) },
    { id: "U2", positions: positions(20, { conid: undefined }) },
  ]);
  const { answer } = askView(raw, ask.world.reader(), { symbol: "XYZ" });
  expect(raw.csv(answer).map(({ account_id, position }) => `${account_id} ${position}`)).toEqual(["U1 10", "U2 20"]);
});

test("of two options on a stock that ended on neighbouring days, each counts on its own day", async () => {
  const [first, second] = [55, 60].map((strike) => option("XYZ", { strike }));
  const trades = [
    ...roundTrip(first, -1, ["20260302", 2], ["20260310", 1]),
    ...roundTrip(second, -1, ["20260302", 2], ["20260311", 3]),
  ];
  const ask = await imported({ trades });
  const closed = (day) => {
    const { options_closed, options_won } = ask("performance", { from: day, to: day }).totals;
    return [options_closed, options_won];
  };
  expect(["2026-03-10", "2026-03-11"].map(closed)).toEqual([
    [1, 1],
    [1, 0],
  ]);
});

test("a preview and wash sales are only as whole as the other accounts", async () => {
  const ask = await imported({ id: "U2", date: "20261210" });
  await ask.world.import(yearOf({ positions: [shares("XYZ", 10)] }));
  const question = { account: "U1", trade: "sell 1 XYZ" };
  expect(["positions", "preview"].map((name) => ask(name, question).complete)).toEqual([true, false]);
  expect(["gains", "wash-sales"].map((name) => column(ask(name, question).gaps, "account_id"))).toEqual([[], ["U2"]]);
});

test("an account that has ended needs no positions for the open premium", async () => {
  const accounts = [{ positions: [put("XYZ", -3)] }, { id: "U2", date: "20260630", positions: null }];
  const premium = async (U2) => (await imported(accounts, { accounts: { U2 } }))("income").premium_open;
  expect([await premium({ closed_on: "2026-06-30" }), await premium({ include: true })]).toEqual([600, null]);
});

test("a benchmark that is asked for comes before the config's, and a stock's result is of all time", async () => {
  const trades = [buy("20250602", 10), ...sell("20250701", 47, [10, "20250602", 400])];
  const ask = await imported({ from: "20250101", trades }, { benchmark: "ABC" });
  expect([undefined, "XYZ"].map((benchmark) => ask("performance", { benchmark }).benchmark.symbol)).toEqual([
    "ABC",
    "XYZ",
  ]);
  expect(ask("summary", { symbol: "XYZ" }).stock.performance.period.from).toBe("2025-01-01");
  expect(performanceSeries(ask.world.reader(), {}).map(({ name }) => name)).toEqual(["value", "drawdown"]);
});

test("only a taxable lot needs the rate of its purchase", async () => {
  const positions = (opened) => [shares("SAP", 10, EUROS), lot("SAP", 10, opened, EUROS)];
  const ask = await imported([{ positions: positions("20190305") }, { ...ROTH, positions: positions("20180305") }]);
  expect(ask("lots").notes).toContainEqual(expect.stringContaining("not stored for 2019-03-05. "));
  expect(ask("lots", { account: "U2" }).totals.harvestable).toBe(0);
});

test("a login that has never delivered leaves the household's history incomplete, and not one account's", async () => {
  const w = await world({ flex: { logins: [MAIN, SPOUSE] } });
  await morningAfter(w, "2027-01-04", ["U1"], 1015);
  const isComplete = (account) => askData(w.reader(), "history", { account }).history[0].complete;
  expect([undefined, "U1"].map(isComplete)).toEqual([false, true]);
});
