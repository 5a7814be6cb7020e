import { expect, test } from "vitest";
import { closedLot, closing, dividend, option, rate, trade } from "../support/activity.js";
import { ask } from "../support/ask.js";
import { storedText, world } from "../support/world.js";
import { contract, lot, shares } from "../support/xml.js";
import { yearOf } from "../support/year.js";

/* Today is Monday 4 January 2027, and 19 February is 46 days away. */

async function imported(accounts, config) {
  const w = await world({ at: "2027-01-04T14:05:00Z", ...config });
  await w.import(yearOf(...accounts.map((account) => ({ date: "20270101", ...account }))));
  return Object.assign(w, { preview: (words, account) => ask(w.reader(), "preview", { trade: words, account }) });
}

function refusalOf(work) {
  try {
    work();
  } catch ({ problem }) {
    return `${problem.message} ${problem.fix}`;
  }
}

const amounts = ({ cautions }) => cautions.map(({ code, amount }) => [code, amount]);
const held = (symbol, markPrice, ...lots) => {
  const quantity = lots.reduce((sum, [count]) => sum + count, 0);
  const cost = lots.reduce((sum, [count, , price]) => sum + count * price, 0);
  return [
    shares(symbol, quantity, { markPrice, costBasisPrice: cost / quantity }),
    ...lots.map(([count, day, costBasisPrice]) => lot(symbol, count, day, { markPrice, costBasisPrice })),
  ];
};
const ROTH = { id: "U2", type: "IRA-Roth New", cash: 6000 };
const WRITER = { cash: 1000, positions: held("XYZ", 50, [100, "20250303", 30], [100, "20260901", 56]) };

test("a covered call has its gain by lot and term, and its return on today's value", async () => {
  const w = await imported([WRITER, ROTH]);
  const stored = storedText(w.data);
  expect(w.preview("sell 2x xyz 2/19 55c @1.25")).toMatchObject({
    account_id: "U1",
    trade: "sell to open 2 XYZ 2027-02-19 55 calls at 1.25",
    is_covered: true,
    is_affordable: true,
    cash_change: 250,
    cash_after_puts: 1250,
    covered_call_lots_available: 0,
    realized: { gain: 0, lots: [] },
    if_expired: { gain: 250, short_term: 250, long_term: 0, return: 0.025, annual_rate: 0.19837 },
    if_assigned: { gain: 2650, short_term: 25, long_term: 2625, return: 0.125, annual_rate: 0.991848 },
    instead: null,
    cautions: [],
  });
  expect(storedText(w.data)).toBe(stored);
});

test("a call gets the shares that earlier calls leave, and one too many is uncovered", async () => {
  const w = await imported([
    { ...WRITER, positions: [...WRITER.positions, contract("XYZ", -1, { expiry: "20270115" })] },
  ]);
  const next = w.preview("sell 1 XYZ Feb 19 52 call at 2");
  expect(next.if_assigned).toMatchObject({ gain: -200, short_term: -200 });
  expect(amounts(next)).toEqual([["strike_below_cost", 400]]);
  expect(w.preview("sell 2 XYZ Feb 19 60 call at 1")).toMatchObject({ is_covered: false, if_assigned: { gain: null } });
  expect(w.preview("sell 2 XYZ Feb 19 60 call at 1").if_expired.return).toBeNull();
  expect(amounts(w.preview("sell 150 XYZ"))).toEqual([["uncovered_call", null]]);
});

test("a sale takes lots by the account's method, at the last close", async () => {
  const w = await imported([WRITER], { accounts: { U1: { lot_method: "highest_cost" } }, keep_shares: { XYZ: 100 } });
  const sale = w.preview("sell 150 XYZ");
  expect(sale).toMatchObject({
    cash_change: 7500,
    if_expired: null,
    realized: { gain: 400, short_term: -600, long_term: 1000 },
  });
  expect(sale.realized.lots).toMatchObject([
    { quantity: 50, opened_on: "2025-03-03", cost_basis: 1500 },
    { quantity: 100, opened_on: "2026-09-01", cost_basis: 5600 },
  ]);
  expect(amounts(sale)).toEqual([["keep_shares", null]]);
  expect(w.preview("sell 100 XYZ").cautions).toEqual([]);
});

test("without lots, the gain is by the average cost and has no term", async () => {
  const { realized, notes } = (await imported([{ positions: [shares("XYZ", 100)], trades: null }])).preview(
    "sell 10 XYZ",
  );
  expect(realized).toMatchObject({ gain: 100, short_term: null, long_term: null });
  expect(notes.join()).toContain("average cost");
});

test("a roll is set beside taking the assignment", async () => {
  const call = contract("XYZ", -1, { expiry: "20270115", strike: 48, markPrice: 2.5, costBasisPrice: 1 });
  const w = await imported([{ positions: [...held("XYZ", 50, [100, "20250303", 30]), call] }, ROTH]);
  const figures = {
    cash_change: 30,
    realized: { gain: -150, short_term: -150 },
    if_expired: { gain: 280, profit: 30 },
    if_assigned: { gain: 2480, long_term: 2480, profit: 230, return: 0.046 },
    instead_if_expired: { gain: 100, profit: 0 },
    roll_difference: { if_expired: 30, if_assigned: 430, days: 35 },
    instead: { date: "2027-01-15", gain: 1900, profit: -200, return: -0.04 },
    cautions: [],
  };
  expect(w.preview("buy 1 XYZ Jan 15 48 call at 2.50, sell 1 XYZ Feb 19 52 call at 2.80")).toMatchObject(figures);
  expect(w.preview("roll XYZ Jan 15 48 call to Feb 19 52 for 0.30 credit")).toMatchObject(figures);
});

test("a put reserves its strike, a spread its width, and a condor its wider side", async () => {
  const w = await imported([{ cash: 6000 }]);
  const put = w.preview("sell 2 NEW Feb 19 40 put at 1");
  expect(put).toMatchObject({
    cash_after_puts: -1800,
    is_affordable: false,
    if_expired: { return: 0.025 },
    if_assigned: { gain: 0 },
  });
  expect(amounts(put)).toEqual([["exceeds_cash", 1800]]);
  for (const words of [
    "sell 2 NEW Feb 19 40/35 put spread at 1",
    "sell 2 NEW Feb 19 40 put at 1.5, buy 2 NEW Feb 19 35 put at .5",
  ])
    expect(w.preview(words)).toMatchObject({
      cash_after_puts: 5200,
      if_expired: { gain: 200, short_term: 200, return: 0.2 },
      if_assigned: { gain: -800, short_term: -800, return: -0.8 },
      cautions: [],
    });
  expect(w.preview("sell 1 NEW Feb 19 40/35 put spread at 1, sell 1 NEW Feb 19 50/60 call spread at 2")).toMatchObject({
    is_covered: true,
    cash_after_puts: 5300,
    if_expired: { gain: 300, capital: 1000 },
    if_assigned: { gain: -700 },
  });
});

test("an index option is taxed 60/40, and settles in cash", async () => {
  expect((await imported([{ cash: 60_000 }])).preview("sell 1 XSP Feb 19 550 put at 10")).toMatchObject({
    if_expired: { gain: 1000, short_term: 400, long_term: 600 },
    if_assigned: { gain: null },
  });
});

test("a wash sale is seen in both directions, across accounts, and through an assignment", async () => {
  const loser = {
    positions: held("OLD", 40, [100, "20250303", 50]),
    trades: [trade("20261215", "XYZ", -100, 40, closing(5000, -1000)), closedLot("XYZ", 100, "20250303", 5000, -1000)],
  };
  const buyer = {
    ...ROTH,
    positions: held("OLD", 40, [30, "20261228", 41]),
    trades: [trade("20261228", "OLD", 30, 41)],
  };
  const w = await imported([loser, buyer]);
  const purchase = w.preview("buy 60 XYZ at 41", "roth_ira");
  expect(amounts(purchase)).toEqual([["wash_sale", 600]]);
  expect(purchase.cautions[0].message).toContain("permanent");
  expect(amounts(w.preview("sell 1 XYZ Jan 8 38 put at .4", "U2"))).toEqual([["wash_sale", 1000]]);
  expect(w.preview("sell 100 OLD")).toMatchObject({
    realized: { gain: -1000 },
    cautions: [{ code: "wash_sale", amount: 300 }],
  });
  const codes = (words) => amounts(w.preview(words)).filter(([code]) => code === "wash_sale");
  expect(codes("sell 1 OLD Jan 15 42 call at 1")).toEqual([["wash_sale", 210]]);
  expect(codes("sell 1 OLD Feb 19 42 call at 1")).toEqual([]);
  expect(w.preview("buy 2 XYZ at 41", "U2").cautions).toEqual([]);
});

test("a call in the money stops the holding period, and a sale or an assignment can come just too soon", async () => {
  const w = await imported([{ positions: held("XYZ", 50, [100, "20260302", 30]) }]);
  expect(amounts(w.preview("sell 100 XYZ"))).toEqual([["soon_long_term", 2000]]);
  expect(amounts(w.preview("sell 1 XYZ Feb 19 55 call at 1"))).toEqual([["soon_long_term", 2600]]);
  expect(w.preview("sell 1 XYZ Mar 19 55 call at 1")).toMatchObject({ if_assigned: { long_term: 2600 }, cautions: [] });
  expect(amounts(w.preview("buy 1 XYZ Mar 19 45 put at 1"))).toEqual([["holding_period", null]]);
  expect(w.preview("sell 1 XYZ Mar 19 45/44 put spread at .3").cautions).toEqual([]);
  expect(w.preview("sell 1 XYZ Mar 19 35 call at 16")).toMatchObject({
    if_assigned: { short_term: 2100, long_term: 0 },
    cautions: [{ code: "holding_period" }],
  });
});

test("an ex-dividend date matters only before expiry", async () => {
  const paid = (exDate, day) =>
    dividend(day, "XYZ", 100, { exDate, description: "XYZ CASH DIVIDEND USD 0.50 PER SHARE" });
  const w = await imported([
    { ...WRITER, cashTransactions: [paid("20260807", "20260821"), paid("20261106", "20261120")] },
  ]);
  expect(amounts(w.preview("sell 1 XYZ Feb 19 55 call at 1"))).toEqual([["ex_dividend", 50]]);
  expect(w.preview("sell 1 XYZ Jan 29 55 call at 1").cautions).toEqual([]);
});

test("on a Monday, a call that lapsed frees its shares, and one that closed near the money does not", async () => {
  const withCall = (strike) => {
    const terms = { expiry: "20261231", strike };
    return imported([
      {
        date: "20261231",
        positions: [...held("XYZ", 50, [100, "20250303", 30]), contract("XYZ", -1, terms)],
        trades: [trade("20261201", option("XYZ", terms), -1, 2)],
      },
    ]);
  };
  const freed = (await withCall(55)).preview("sell 1 XYZ Feb 19 55 call at 1");
  expect(freed).toMatchObject({ is_covered: true, realized: { gain: 0 }, if_assigned: { gain: 2600 } });
  expect(freed.notes.join()).toContain("taken to have expired");
  expect((await withCall(50)).preview("sell 1 XYZ Feb 19 55 call at 1").is_covered).toBe(false);
});

test("the account is inferred only where one fits, and what cannot be done is refused", async () => {
  const w = await imported([WRITER, { ...ROTH, positions: held("XYZ", 50, [50, "20250303", 30]) }]);
  expect(w.preview("sell 60 XYZ").account_id).toBe("U1");
  expect(w.preview("buy 100 XYZ").account_id).toBe("U2");
  const refused = (words, account) => refusalOf(() => w.preview(words, account));
  expect(refused("sell 10 XYZ")).toContain("Name one of: U1, U2.");
  expect(refused("sell 300 XYZ")).toContain("U1 holds 200 XYZ shares");
  expect(refused("sell 1 XYZ Feb 19 55 call")).toContain("needs a price");
  expect(refused("sell 1 XYZ Feb 19 55 call at 125")).toContain("for one share");
  expect(refused("sell 1 XYZ Feb 20 55 call at 1")).toContain("weekend");
  expect(refused("sell 1 XYZ 2026-12-18 55 call at 1")).toContain("has expired");
  expect(refused("buy back 1 XYZ Feb 19 55 call at 1", "U1")).toContain("holds no XYZ Feb 19 55 call");
  expect(refused("buy 5 NEW", "U1")).toContain("needs a price");
});

test("a put's roll gives the price of the shares with all its premiums, and is compared in cash", async () => {
  const put = contract("XYZ", -1, { right: "P", expiry: "20270115", strike: 48, markPrice: 0.4, costBasisPrice: 1.4 });
  const roll = (await imported([{ cash: 9000, positions: [put] }])).preview(
    "roll XYZ Jan 15 48 put to Feb 19 49 for 0.60 credit",
  );
  expect(roll.if_assigned.text).toContain("48.00 a share after the premium, and 47.00 with");
  expect(roll.roll_difference).toEqual({ if_expired: 60, if_assigned: -40, days: 35 });
});

test("a call in the money says what the shares must lose for it to expire", async () => {
  const { if_expired, if_assigned } = (await imported([WRITER])).preview("sell 1 XYZ Feb 19 40 call at 11");
  expect(if_expired.text).toContain("fall from 50.00 to 40.00, which costs the shares at least 1,000.00");
  expect([if_expired.profit, if_assigned.profit]).toEqual([1100, 100]);
});

test("a term that a call leaves in doubt is unknown, as it is among the lots", async () => {
  const call = { expiry: "20270319", strike: 55 };
  const positions = [...held("XYZ", 50, [100, "20251201", 30]), contract("XYZ", -1, call)];
  const w = await imported([{ positions, trades: [trade("20261015", option("XYZ", call), -1, 2)] }]);
  const sale = w.preview("buy 1 XYZ Mar 19 55 call at 1, sell 100 XYZ");
  expect(ask(w.reader(), "lots", {}).lots.find(({ symbol }) => symbol === "XYZ").term).toBeNull();
  expect(sale).toMatchObject({ lot_method: "fifo", realized: { gain: 2100, long_term: null } });
  expect(amounts(sale)).toContainEqual(["holding_period", 2000]);
});

test("a sale in euros also gives its gain in dollars, with the cost at the rate of the purchase", async () => {
  const euros = (fxRateToBase) => ({ currency: "EUR", fxRateToBase });
  const w = await imported([
    {
      positions: [shares("EUX", 10, { ...euros(1.2), markPrice: 110, costBasisPrice: 100 })],
      trades: [trade("20260601", "EUX", 10, 100, euros(1.1))],
      rates: [rate("20270101", "EUR", "USD", 1.2)],
    },
  ]);
  const { realized, currency, notes } = w.preview("sell 10 EUX");
  expect([realized.gain, currency]).toEqual([100, "EUR"]);
  expect(notes.join()).toContain("about +220.00 USD");
});

test("a collar's put expires when its call is assigned", async () => {
  const w = await imported([{ cash: 1000, positions: held("XYZ", 50, [100, "20250303", 30]) }]);
  const { if_assigned } = w.preview("sell 1 XYZ Feb 19 55 call at 1, buy 1 XYZ Feb 19 45 put at .8");
  expect(if_assigned).toMatchObject({ gain: 2520, short_term: -80, long_term: 2600, profit: 520, return: 0.104 });
});

test("a collar's put restarts the holding period of the shares that its call delivers", async () => {
  const w = await imported([{ cash: 1000, positions: held("XYZ", 50, [100, "20260120", 30]) }]);
  const call = "sell 1 XYZ Feb 19 55 call at 1";
  expect(w.preview(call).if_assigned).toMatchObject({ short_term: 0, long_term: 2600 });
  expect(w.preview(`${call}, buy 1 XYZ Feb 19 45 put at .8`).if_assigned).toMatchObject({
    short_term: 2520,
    long_term: 0,
  });
});

test("on Monday, the cash behind a put that lapsed on another stock is free", async () => {
  const lapsed = contract("ABC", -1, { right: "P", strike: 55, expiry: "20261231" });
  const w = await imported([{ ...ROTH, positions: [shares("ABC", 10, { markPrice: 60 }), lapsed] }]);
  for (const stock of ["XYZ", "ABC"]) {
    const answer = w.preview(`sell 1 ${stock} Feb 19 50 put at 1`);
    expect(answer).toMatchObject({ is_affordable: true, cash_after_puts: 1100 });
    expect(answer.notes.join()).toContain("5,500.00 behind options");
  }
});

test("a call spread's return is on its width, though the account has shares", async () => {
  const { if_expired } = (await imported([WRITER])).preview("sell 1 XYZ Feb 19 55/60 call spread for 1.00");
  expect(if_expired).toMatchObject({ profit: 100, capital: 500, return: 0.2 });
});

test("a strike in pence is refused, and an expiry on a holiday is noted", async () => {
  const london = shares("BP", 1000, { currency: "GBP", listingExchange: "LSE", markPrice: 4.8 });
  const w = await imported([{ ...WRITER, positions: [...WRITER.positions, london] }], {
    shares_per_contract: { BP: 1000 },
  });
  expect(refusalOf(() => w.preview("sell 1 BP Feb 19 460 put at 12"))).toContain("in pounds");
  expect(w.preview("sell 1 BP Feb 19 4.6 put at 0.12").cash_change).toBe(120);
  expect(w.preview("sell 1 XYZ Mar 26 60 call at 1").notes.join()).toContain("expire on 2027-03-25");
});
