import { expect, test } from "vitest";
import {
  booked,
  cash,
  closing,
  corporateAction,
  dividend,
  option,
  rate,
  trade,
  transfer,
} from "../support/activity.js";
import { imported } from "../support/imported.js";
import { buy, roundTrip } from "../support/lots.js";
import { contract, shares } from "../support/xml.js";
import { campaignsIn, yearOf } from "../support/year.js";

/* Campaigns, rolls and the words for events, on the paths that a plain wheel does not take. */

const call = (strike, expiry = "20260918") => option("XYZ", { strike, expiry });
const put = (strike) => option("XYZ", { right: "P", strike, expiry: "20260918" });
const WRITTEN = roundTrip(call(60), -1, ["20260303", 3], ["20260601", 1]);
const campaignOf = (account) => campaignsIn(yearOf(account))[0];

test("a dividend and a commission in another currency count in the stock's", () => {
  const euros = { currency: "EUR", ibCommissionCurrency: "EUR", fxRateToBase: 1.25 };
  const rows = [buy("20260302", 100), ...WRITTEN].map((row) => ({ ...row, ...euros }));
  Object.assign(rows[1], { ibCommission: -5, ibCommissionCurrency: "USD" });
  const account = {
    trades: rows,
    cashTransactions: [dividend("20260601", "XYZ", 50)],
    positions: [shares("XYZ", 100, euros)],
    rates: ["20260303", "20260601", "20261231"].map((day) => rate(day, "EUR", "USD", 1.25)),
  };
  expect(campaignOf(account)).toMatchObject({ premium_collected: 296, premium_net: 196, dividends: 40, profit: 1236 });
});

test("a long option that is no hedge is part of the stock's result, and not of the premium", () => {
  const trades = [buy("20260302", 100), ...WRITTEN, ...roundTrip(put(30), 1, ["20260402", 2], ["20260501", 0.5])];
  expect(campaignOf({ trades, positions: [shares("XYZ", 100)] })).toMatchObject({
    premium_net: 200,
    stock_net: -4150,
    break_even: 39.5,
  });
});

test("a short position in the shares has no bounded collateral", () => {
  const trades = [buy("20260302", -100), ...roundTrip(put(30), -1, ["20260303", 3], ["20260601", 1])];
  expect(campaignOf({ trades, positions: [shares("XYZ", -100)] })).toMatchObject({
    collateral: null,
    break_even: null,
    profit: -800,
  });
});

test("a collar ties up its shares and its put", () => {
  const trades = [buy("20260302", 100), ...WRITTEN, ...roundTrip(put(30), 1, ["20260303", 2], ["20260601", 1])];
  expect(campaignOf({ trades, positions: [shares("XYZ", 100)] })).toMatchObject({ collateral: 4200, premium_net: 100 });
});

test.each([
  [{ transfers: [transfer("20260701", "XYZ", -100, -5000)] }, "transferred"],
  [
    {
      corporateActions: [
        ["XYZ", -100],
        ["NEW", 40],
      ].map(([symbol, count]) => corporateAction("20260701", symbol, "TC", count, { actionID: 7 })),
    },
    "corporate_action",
  ],
])("shares that leave without a price leave the profit unknown", (rows, reason_code) => {
  expect(campaignOf({ trades: [buy("20260302", 100), ...WRITTEN], ...rows })).toMatchObject({
    profit: null,
    reason_code,
  });
});

test("two options that are rolled into one carry both results, and the longer chain's count", async () => {
  const last = { strike: 70, expiry: "20270319" };
  const trades = [
    buy("20260302", 200),
    ...roundTrip(call(50), -1, ["20260302", 1], ["20260401", 2]),
    ...roundTrip(call(55), -1, ["20260401", 3], ["20260601", 5]),
    ...roundTrip(call(60), -1, ["20260501", 1], ["20260601", 1.5]),
    trade("20260601", option("XYZ", last), -2, 4),
  ];
  const ask = await imported({
    trades,
    positions: [shares("XYZ", 200), contract("XYZ", -2, { ...last, costBasisPrice: 4 })],
  });
  expect(ask("options").strategies).toMatchObject([
    { rolls: 2, net_credit: 800, net_credit_with_rolls: 800 - 100 - 200 - 50 },
  ]);
});

test.each([
  ["a call that was sold", WRITTEN, true],
  ["one that was bought and sold", roundTrip(call(60), 1, ["20260303", 3], ["20260601", 1]), false],
])("a stock with %s has been written on: %s", async (_, trades, written_before) => {
  const ask = await imported({ trades, positions: [shares("XYZ", 100)] });
  expect(ask("covered-calls").candidates).toMatchObject([{ written_before }]);
});

test("rare events are told with their direction", async () => {
  const combo = { brokerageOrderID: "0001.0002" };
  const ask = await imported({
    trades: [
      trade("20260601", call(50), -1, 2, { ...closing(100, 100), ...combo }),
      trade("20260601", call(55), 1, 3, combo),
      trade("20260602", put(30), -1, 0, { ...booked("Ex"), ...closing(100, 0) }),
      trade("20260602", "XYZ", -100, 30, { ...booked("Ex"), ...closing(2000, 900) }),
      buy("20260603", 2, 40, { notes: "R" }),
    ],
    cashTransactions: [
      dividend("20260604", "XYZ", 10, { reportDate: "20260608" }),
      dividend("20260604", "XYZ", 20, { reportDate: "20260609" }),
      cash("20260610", "Windfall", -7),
    ],
  });
  expect(ask("activity", { period: "2026" }).events.map(({ text }) => text)).toEqual([
    "Windfall: 7 paid",
    "Dividend on XYZ for Jun 4: 20",
    "Dividend on XYZ: 10",
    "Bought 2 XYZ at 40 for 80 with a dividend",
    "Exercised 1 XYZ Sep 18 30 put: sold 100 shares, gain 900",
    "Rolled 1 long XYZ call from Sep 18 50 to Sep 18 55 for a debit of 100, gain 100",
  ]);
});

test("without Trades, no total of trades or campaigns is given as nothing", async () => {
  const ask = await imported({ trades: null, cashTransactions: [dividend("20261215", "XYZ", 10)] });
  const amounts = Object.fromEntries(ask("activity").totals.map(({ type, amount }) => [type, amount]));
  expect(amounts).toMatchObject({ buy: null, sell: null, dividend: 10 });
  expect(ask("wheel").totals).toMatchObject({ open_profit: null, closed_profit: null });
});
