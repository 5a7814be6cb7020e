import { describe, expect, test } from "vitest";
import { dividendDue, option, rate, trade } from "../support/activity.js";
import { imported } from "../support/imported.js";
import { buy, ROTH } from "../support/lots.js";
import { shown } from "../support/shown.js";
import { contract, lot, shares } from "../support/xml.js";

/* A preview on 1 January of trades in XYZ, which cost 40 and is at 50. */

const held = (count, openedOn = "20200106", more) => [shares("XYZ", count, more), lot("XYZ", count, openedOn, more)];
const cautionsOf = ({ cautions }) => cautions.map(({ code, amount }) => [code, amount]);
const previewOf = async (accounts, trade, config) =>
  (await imported(accounts, config))("preview", { account: "U1", trade });
const textOf = async (accounts, trade) => shown((await imported(accounts)).world.reader(), "preview", { trade });
const CALL = "sell 1 XYZ 2027-02-19 55 call at 1";

test.each([
  [1000, "buy 20 XYZ", "The cash suffices."],
  [999.99, "buy 20 XYZ", "The cash does NOT suffice."],
  [-1000, "sell 1 XYZ, buy 1 XYZ", "The account is short of cash already, and this does not add to that."],
  [0, CALL, "It is covered. The cash suffices."],
  [0, "sell 2 XYZ 2027-02-19 55 call at 1", "It is NOT covered. The cash suffices."],
  [100, "buy 1 XYZ 2027-02-19 55 call at 1", "The cash suffices."],
])("with %s in cash, %s", async (cash, trade, verdict) => {
  expect((await textOf({ cash, positions: held(100) }, trade)).trade[1]).toBe(verdict);
});

test("a call that is uncovered already is not held against another that is covered", async () => {
  const naked = contract("XYZ", -2, { strike: 60, expiry: "20270319" });
  const ask = await imported({ cash: 9000, positions: [...held(100), naked] });
  const isCovered = (trade) => ask("preview", { trade }).is_covered;
  expect([isCovered(`buy 100 XYZ, ${CALL}`), isCovered(CALL)]).toEqual([true, false]);
});

test("an IRA's sale has no terms", async () => {
  const { trade, lots } = await textOf({ ...ROTH, positions: held(100) }, "sell 30 XYZ");
  expect([trade.at(-1), lots]).toEqual([
    "It realizes +300.00, which an IRA does not tax. Lots are taken oldest first.",
    ["XYZ|30|2020-01-06|1200|300|"],
  ]);
});

test.each([
  ["buy 10 XYZ", []],
  ["buy 1 XYZ 2027-02-19 55 call at 1", []],
  ["sell 1 XYZ", [["keep_shares", null]]],
])("where more is to be kept than is held, %s", async (trade, cautions) => {
  expect(cautionsOf(await previewOf({ positions: held(50) }, trade, { keep_shares: { XYZ: 100 } }))).toEqual(cautions);
});

test.each([
  ["20260101", 50, [["soon_long_term", 1000]]],
  ["20251231", 50, []],
  ["20260101", 40, []],
])("a sale of a lot of %s at %s is a short-term gain that could wait", async (openedOn, price, cautions) => {
  expect(cautionsOf(await previewOf({ positions: held(100, openedOn) }, `sell 100 XYZ at ${price}`))).toEqual(cautions);
});

test.each([
  ["20260601", {}, "buy 1 XYZ 2027-02-19 45 put at 1", 1],
  ["20200106", {}, "buy 1 XYZ 2027-02-19 45 put at 1", 0],
  ["20200106", {}, "buy 10 XYZ, buy 1 XYZ 2027-02-19 45 put at 1", 0],
  ["20260601", { type: ROTH.type }, "buy 1 XYZ 2027-02-19 45 put at 1", 0],
])("a put restarts the holding period of shares of %s in %j: %s", async (openedOn, more, trade, count) => {
  expect((await previewOf({ positions: held(100, openedOn), ...more }, trade)).cautions).toHaveLength(count);
});

test("two calls put the dividend of 200 shares at stake", async () => {
  const dividendsDue = [dividendDue("XYZ", "20270108", "20270122", 100, { grossRate: 0.5 })];
  const { cautions } = await previewOf({ positions: held(200), dividendsDue }, "sell 2 XYZ 2027-02-19 55 call at 1");
  expect(cautions).toMatchObject([
    { amount: 100, message: expect.stringContaining("XYZ goes ex-dividend by 0.5 a share") },
  ]);
});

test("shares are taken at the newest price in their currency", async () => {
  const accounts = [
    { date: "20261230", positions: held(100) },
    { id: "U2", positions: [shares("XYZ", 1, { markPrice: 52 })] },
    { id: "U0", positions: [shares("XYZ", 1, { markPrice: 9, currency: "EUR", conid: 5 })] },
  ];
  expect((await previewOf(accounts, "sell 10 XYZ")).cash_change).toBe(520);
});

test("only vested shares can be sold", async () => {
  const positions = [
    shares("XYZ", 100),
    lot("XYZ", 40, "20200106", { vestingDate: "20270601" }),
    lot("XYZ", 60, "20210106"),
  ];
  const ask = await imported({ positions });
  expect(ask("preview", { trade: "sell all XYZ" }).realized.lots).toMatchObject([
    { quantity: 60, opened_on: "2021-01-06" },
  ]);
  expect(() => ask("preview", { trade: "sell 61 XYZ" })).toThrow("60 XYZ vested shares");
});

test("a trade that cannot be meant is refused", async () => {
  const euros = shares("SAP", 100, { currency: "EUR", listingExchange: "IBIS" });
  const bill = shares("BILL", 1000, { assetCategory: "BILL" });
  const short = contract("XYZ", -1, { strike: 55, expiry: "20270219" });
  const ask = await imported({ positions: [...held(100), shares("ABC", 100), euros, bill, short] });
  for (const [trade, words] of [
    ["sell 10 BILL", "not a stock"],
    ["sell 10 XYZ, sell 10 SAP", "different currencies"],
    [`${CALL}, sell 1 ABC 2027-02-19 55 call at 1`, "different stocks"],
    [`${CALL}, ${CALL}`, "two legs"],
    ["buy to open 1 XYZ 2027-02-19 55 call at 1", "would close"],
    ["sell 1 SAP 2027-02-19 55 call at 1", "size of a contract"],
    ["sell 60 XYZ, sell 41 XYZ", "cannot sell 41"],
    ["buy 1 XYZ at 0", "above 0"],
    ["sell 1 XYZ 2027-03-19 5 put at 5.01", "can be worth"],
  ])
    expect.soft(() => ask("preview", { trade }), trade).toThrow(words);
  expect(ask("preview", { trade: "sell 1 XYZ 2027-03-19 5 put at 5" }).cash_change).toBe(500);
});

describe("an outcome", () => {
  const account = { cash: 20_000, positions: held(1) };

  test.each([
    [45, 400, "That is what happens if XYZ stays at 50.00."],
    [50, 400, "That is what happens if XYZ stays at 50.00."],
    [53, 400 - 300, "That needs XYZ to rise from 50.00 to 53.00. At today's price it is assigned."],
  ])("of a put at %s counts the shares at no more than they are worth", async (strike, profit, words) => {
    const { if_assigned, if_expired } = await previewOf(account, `sell 1 XYZ 2027-02-19 ${strike} put at 4`);
    expect([if_assigned.profit, if_assigned.capital, if_expired.text]).toEqual([
      profit,
      100 * strike,
      `The option expires worthless. ${words}`,
    ]);
  });

  test("ties up only what its own put reserves", async () => {
    const positions = [...held(1), contract("XYZ", -1, { right: "P", strike: 30 })];
    const { if_expired } = await previewOf({ ...account, positions }, "sell 1 XYZ 2027-02-19 45 put at 1");
    expect(if_expired).toMatchObject({
      capital: 4500,
      profit: 100,
      annual_rate: expect.closeTo((100 / 4500) * (365 / 49), 5),
    });
  });

  test("of a diagonal is at its short leg's expiry, and leaves the long one open", async () => {
    const trade = `buy 1 XYZ 2027-06-18 40 call at 12, ${CALL}`;
    expect(await previewOf(account, trade)).toMatchObject({
      if_expired: {
        date: "2027-02-19",
        profit: 100,
        capital: 1100,
        text: expect.stringContaining("later legs stay open"),
      },
      if_assigned: { gain: null, text: expect.stringContaining("A long call stands behind it") },
    });
  });

  test.each([
    [CALL, "too few free shares"],
    ["sell 1 XYZ 2027-02-19 45 put at 2, buy 2 XYZ 2027-02-19 40 put at 1", "differ in number"],
  ])("of %s is unknown if assigned", async (trade, words) => {
    expect((await previewOf(account, trade)).if_assigned).toMatchObject({
      profit: null,
      text: expect.stringContaining(words),
    });
  });

  test("of a roll is set against keeping the old call, where both deliver as many shares", async () => {
    const terms = { strike: 52, expiry: "20270115" };
    const rolled = {
      trades: [trade("20261201", option("XYZ", terms), -1, 2)],
      positions: [...held(200), contract("XYZ", -1, terms)],
    };
    const noteOf = async (count) =>
      (
        await textOf(rolled, `buy 1 XYZ 2027-01-15 52 call at 1, sell ${count} XYZ 2027-02-19 55 call at 1.5`)
      ).notes.find((note) => note.startsWith("Against"));
    expect([await noteOf(1), await noteOf(2)]).toEqual([
      "Against keeping the old option, the roll makes +50.00 if both would expire, and +350.00 if both would be assigned. It runs 35 days more.",
      "Against keeping the old option, the roll makes +200.00 if both would expire. It runs 35 days more.",
    ]);
  });
});

test.each([
  [null, true],
  [[], false],
])("a purchase says that a wash sale may be missed where another account's trades are %j", async (trades, isSaid) => {
  const { notes } = await previewOf(
    [
      { trades: [buy("20260601", 1)], positions: held(1) },
      { ...ROTH, trades },
    ],
    "buy 1 XYZ",
  );
  expect(notes.some((note) => note.startsWith("A wash sale may be missed"))).toBe(isSaid);
});

test("a sale of more calls than are held closes those and writes the rest", async () => {
  const positions = [...held(200), contract("XYZ", 1, { strike: 55, expiry: "20270219" })];
  expect(await previewOf({ positions }, "sell 3 XYZ 2027-02-19 55 call at 3")).toMatchObject({
    legs: [{ position_after: -2 }],
    realized: { gain: 100 },
    if_expired: { gain: 600, profit: 900 },
    if_assigned: { gain: 200 * 15 + 600 },
  });
});

test("a strangle expires only if the stock leaves its deeper leg", async () => {
  const trade = `${CALL}, sell 1 XYZ 2027-02-19 52 put at 3`;
  const { if_expired, if_assigned } = await previewOf({ cash: 9000, positions: held(100) }, trade);
  expect([if_expired.text, if_assigned.profit]).toEqual([
    expect.stringContaining("rise from 50.00 to 52.00"),
    400 - 200,
  ]);
});

test("an index option is closed 60/40", async () => {
  const positions = [contract("XSP", 1, { strike: 700 })];
  expect((await previewOf({ positions }, "sell 1 XSP 2027-03-19 700 call at 7")).realized).toMatchObject({
    short_term: 200,
    long_term: 300,
    lots: [{ term: "60/40" }],
  });
});

test.each([
  [[rate("20200106", "EUR", "USD", 1.1)], "about +1,850.00 USD"],
  [[], "a rate for that is not stored"],
])("an older lot in euros has its cost in dollars at the rate of its own day", async (rates, words) => {
  const positions = held(100, "20200106", { currency: "EUR", fxRateToBase: 1.25 });
  const { notes } = await previewOf(
    { positions, rates: [...rates, rate("20261231", "EUR", "USD", 1.25)] },
    "sell 100 XYZ",
  );
  expect(notes.join()).toContain(words);
});

test("without an account, a call goes to the one with the shares, and a put to the one with the cash", async () => {
  const ask = await imported([
    { cash: 100, positions: held(50) },
    { ...ROTH, cash: 9000 },
  ]);
  const accountOf = (trade) => ask("preview", { trade }).account_id;
  expect([CALL, "sell 1 XYZ 2027-02-19 45 put at 1"].map(accountOf)).toEqual(["U1", "U2"]);
  for (const trade of ["buy 1 XYZ", "sell 1 XYZ 2027-02-19 200 put at 1"])
    expect(() => accountOf(trade)).toThrow("more than one account");
});

test("a call with the strike of one that is held is another, and is assigned first if it expires first", async () => {
  const lots = [
    lot("XYZ", 100, "20200106", { costBasisPrice: 30 }),
    lot("XYZ", 100, "20210106", { costBasisPrice: 50 }),
  ];
  const ask = await imported({
    positions: [shares("XYZ", 200), ...lots, contract("XYZ", -1, { strike: 55, expiry: "20270319" })],
  });
  const sold = (expiry) => ask("preview", { trade: `sell 1 XYZ ${expiry} 55 call at 1` });
  expect(["2027-02-19", "2027-04-16"].map(sold)).toMatchObject([
    { legs: [{ position_after: -1 }], if_assigned: { gain: 5600 - 3000 } },
    { legs: [{ position_after: -1 }], if_assigned: { gain: 5600 - 5000 } },
  ]);
});

test("a put ties up its strike beside a call that is uncovered", async () => {
  const account = { cash: 9000, positions: [...held(1), contract("XYZ", -1, { strike: 60 })] };
  expect((await previewOf(account, "sell 1 XYZ 2027-02-19 45 put at 1")).if_expired.capital).toBe(4500);
});

test("a sale names the day on which its lots would turn long term, or the first and the last", async () => {
  const ask = await imported({
    positions: [shares("XYZ", 20), lot("XYZ", 10, "20260105"), lot("XYZ", 10, "20260120")],
  });
  const endOf = (count) => ask("preview", { trade: `sell ${count} XYZ` }).cautions[0].message.split("long term ")[1];
  expect([10, 20].map(endOf)).toEqual(["on 2027-01-06.", "from 2027-01-06 to 2027-01-21."]);
});

test.each([
  ["buy", 48],
  ["sell", 50],
])("a call beside an order to %s shares at 48 counts them at %s", async (verb, price) => {
  const { if_assigned } = await previewOf({ positions: held(110) }, `${verb} 10 XYZ at 48, ${CALL}`);
  expect(if_assigned).toMatchObject({ capital: 100 * price, profit: 100 + 100 * (55 - price) });
});
