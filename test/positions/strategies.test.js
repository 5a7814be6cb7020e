import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { accountOf, codes, snapshotOf } from "../support/snapshot.js";
import { contract, shares } from "../support/xml.js";

const leg = (right) => (count, strike, price, more) =>
  contract("XYZ", count, { right, strike, costBasisPrice: price, markPrice: price, ...more });
const [call, put] = [leg("C"), leg("P")];
const LATER = { expiry: "20280121" };
const STOCK = shares("XYZ", 100, { costBasisPrice: 48 });

const figures = ({ kind, contracts, net_credit, max_loss, reserved }) => [
  kind,
  contracts,
  net_credit,
  max_loss,
  reserved,
];

test.each([
  ["a covered call", [STOCK, call(-1, 55, 2)], [["covered_call", 1, 200, 4600, 0]]],
  ["a collar", [STOCK, call(-1, 55, 2), put(1, 45, 1.5)], [["collar", 1, 50, 250, 0]]],
  ["a secured put", [put(-2, 40, 1)], [["cash_secured_put", 2, 200, 7800, 8000]]],
  ["a put beyond the cash", [put(-9, 40, 1)], [["naked", 9, 900, 35100, 36000]]],
  ["an uncovered call", [call(-1, 55, 2)], [["naked", 1, 200, null, null]]],
  ["a long option", [call(3, 55, 2)], [["long", 3, -600, 600, 0]]],
  ["a put credit spread", [put(-2, 50, 3), put(2, 45, 1)], [["vertical", 2, 400, 600, 1000]]],
  ["a call credit spread", [call(-1, 50, 3), call(1, 60, 1)], [["vertical", 1, 200, 800, 1000]]],
  ["a debit spread", [call(1, 50, 3), call(-1, 60, 1)], [["vertical", 1, -200, 200, 0]]],
  ["a call against a LEAP", [call(-1, 55, 2), call(1, 30, 21, LATER)], [["diagonal", 1, -1900, 1900, 0]]],
  ["a condor", [put(1, 40, 1), put(-1, 45, 2), call(-1, 55, 2), call(1, 63, 0.5)], [["iron_condor", 1, 250, 550, 800]]],
  ["a butterfly", [call(2, 45, 7), call(-4, 50, 3.5), call(2, 55, 1)], [["butterfly", 2, -200, 200, 0]]],
  ["a broken wing", [put(1, 50, 3), put(-2, 48, 2), put(1, 43, 0.6)], [["butterfly", 1, 40, 260, 300]]],
  ["a condor of puts", [put(1, 55, 6), put(-1, 50, 3), put(-1, 45, 1), put(1, 40, 0.5)], [["condor", 1, -250, 250, 0]]],
  [
    "a short butterfly, which owes most in the middle",
    [call(-1, 45, 7), call(2, 50, 3.5), call(-1, 55, 1)],
    [
      ["vertical", 1, 350, 150, 500],
      ["vertical", 1, -250, 250, 0],
    ],
  ],
  [
    "crossed short strikes, of which both can lose",
    [put(1, 50, 1), put(-1, 60, 8), call(-1, 45, 8), call(1, 55, 1)],
    // Anywhere from 50 to 55, the two owe 15 together.
    [["iron_condor", 1, 1400, 100, 1500]],
  ],
  // At 45 the long put brings 15, which is what the three short ones owe.
  ["a 1/3/2 butterfly", [put(2, 60, 11), put(-6, 50, 3), put(4, 45, 1)], [["butterfly", 2, -800, 800, 0]]],
  ["a 2/3/1 butterfly", [call(2, 45, 7), call(-3, 50, 4), call(1, 62, 1)], [["butterfly", 1, -300, 500, 200]]],
  [
    "two narrow put spreads against one wide call spread",
    [put(2, 40, 1), put(-2, 45, 2), call(-1, 55, 2), call(1, 65, 0.5)],
    [["iron_condor", 1, 350, 650, 1000]],
  ],
  [
    "a ratio, whose extra put stands alone",
    [put(-3, 50, 3), put(1, 45, 1)],
    [
      ["vertical", 1, 200, 300, 500],
      ["cash_secured_put", 2, 600, 9400, 10000],
    ],
  ],
  [
    "a long put that expires first, and so secures nothing",
    [put(-1, 50, 3, LATER), put(1, 45, 1)],
    [
      ["long", 1, -100, 100, 0],
      ["cash_secured_put", 1, 300, 4700, 5000],
    ],
  ],
  ["an adjusted call", [STOCK, call(-1, 55, 2, { root: "XYZ1" })], [[null, 1, 200, null, null]]],
])("%s", (_, positions, expected) => {
  expect(accountOf({ cash: 20000, positions }).strategies.map(figures)).toEqual(expected);
});

test("a spread in an IRA reserves its width, and warns only beyond that", () => {
  const roth = (cash) => snapshotOf({ type: "IRA-Roth New", cash, positions: [put(-4, 300, 6), put(4, 290, 4)] });
  expect(roth(4000).accounts[0].balances).toMatchObject([
    { put_obligation: 120000, reserved: 4000, cash_after_puts: 0 },
  ]);
  expect(codes(roth(4000))).toEqual([]);
  expect(roth(3750).attention).toMatchObject([{ code: "puts_exceed_cash", amount: 250 }]);
});

test("every contract is in one strategy, and what is reserved meets any price at expiry", () => {
  const terms = fc.record({
    right: fc.constantFrom("C", "P"),
    strike: fc.integer({ min: 45, max: 55 }),
    count: fc.constantFrom(-3, -2, -1, 1, 2, 3),
  });
  const books = fc.uniqueArray(terms, { minLength: 1, maxLength: 8, selector: ({ right, strike }) => right + strike });
  fc.assert(
    fc.property(books, (legs) => {
      const positions = legs.map(({ right, strike, count }) => leg(right)(count, strike, 1));
      const { strategies, balances, positions: held } = accountOf({ cash: 1e6, positions });
      const contracts = (some) => some.reduce((total, strategy) => total + strategy.contracts, 0);
      for (const { symbol, quantity } of held)
        expect(contracts(strategies.flatMap((one) => one.legs.filter((leg) => leg === symbol).map(() => one)))).toBe(
          Math.abs(quantity),
        );
      const naked = contracts(strategies.filter(({ kind }) => kind === "naked"));
      expect(naked).toBe(held.reduce((total, { option }) => total + (option.uncovered_contracts ?? 0), 0));
      let worst = 0;
      for (let price = 0; price <= (naked ? 45 : 60); price++) {
        const worth = ({ right, strike }) => Math.max(right === "C" ? price - strike : strike - price, 0) * 100;
        const owed = legs.reduce((total, one) => total - one.count * worth(one), 0);
        worst = Math.max(worst, owed);
      }
      expect(worst).toBeLessThanOrEqual(balances[0].reserved);
      // Only spreads are netted. A put alone reserves its whole strike, since that much is paid for the shares.
      if (strategies.every(({ legs }) => legs.length > 1)) expect(balances[0].reserved).toBe(worst);
    }),
  );
});

describe("after expiry", () => {
  const EXPIRED = { expiry: "20261231" };
  const afterClose = (close, more, settings) =>
    snapshotOf(
      { cash: 1e5, positions: [shares("XYZ", 300, { markPrice: close }), call(-2, 50.5, 0, EXPIRED)], ...more },
      settings,
    );

  test("calls that closed 1% out of the money free their lots, without a warning", () => {
    const { covered_call_candidates, totals, attention } = afterClose(50);
    expect(covered_call_candidates).toMatchObject([
      { covered_call_lots_available: 1, lots_after_expiry: 2, expired_out_by: 0.01 },
    ]);
    expect([totals.covered_call_lots_available, totals.lots_after_expiry, attention]).toEqual([1, 2, []]);
  });

  test.each([
    [50.48, "0.04% out of the money"],
    [52, "2.88% in the money"],
  ])("a close of %d keeps its warning", (close, words) => {
    const { totals, attention } = afterClose(close);
    expect(totals.lots_after_expiry).toBe(0);
    expect(attention).toMatchObject([{ code: "expired_unsettled", message: expect.stringContaining(words) }]);
  });

  test.each([
    ["New Year's Day", "20270101", 2],
    ["the Sunday", "20270103", 2],
    ["the next trading day", "20270104", 0],
  ])("a statement of %s", (_, date, lots) => {
    expect(afterClose(40, { date }, { today: "2027-01-05" }).totals.lots_after_expiry).toBe(lots);
  });

  test("the close of the day before decides nothing", () => {
    const snapshot = afterClose(40, { date: "20261230" });
    expect([snapshot.totals.lots_after_expiry, codes(snapshot)]).toEqual([0, ["expired_unsettled"]]);
  });

  test("kept shares stay kept", () => {
    expect(afterClose(40, {}, { keep: { XYZ: 150 } }).covered_call_candidates).toMatchObject([
      { covered_call_lots_available: 0, lots_after_expiry: 1, covered_call_reason: "after_expiry" },
    ]);
  });
});

test("of the calls in their last week, only one that may be assigned is a warning", () => {
  const soon = { expiry: "20270106" };
  const positions = [shares("XYZ", 400), call(-2, 55, 0.4, soon), call(-1, 60, 0.01, soon), call(-1, 45, 5, soon)];
  expect(snapshotOf({ cash: 1e5, positions }).attention).toMatchObject([
    { code: "short_option_in_the_money" },
    { code: "short_option_expiring", symbol: positions[3].symbol },
    { code: "calls_running_out", severity: "info", message: expect.stringMatching(/3 short calls.*2027-01-06/) },
  ]);
});

test("a London strike that may be in pence gives no moneyness or gain", () => {
  const london = { currency: "GBP", fxRateToBase: 1.3, listingExchange: "LSE" };
  const optionAt = (strike) => {
    const positions = [
      shares("XYZ", 1000, { ...london, markPrice: 4.8 }),
      call(-1, strike, 0.1, { ...london, multiplier: 1000 }),
    ];
    return accountOf({ positions }).positions[1].option;
  };
  expect(optionAt(460)).toMatchObject({ in_the_money: null, gain_if_assigned: null });
  expect(optionAt(4.5).in_the_money).toBe(true);
});

test("a London put that was sold for more than its strike in pence has that strike in pounds", () => {
  const positions = [put(-1, 69.5, 0.85, { currency: "GBP", multiplier: 1000, costBasisPrice: 0.9 })];
  const snapshot = snapshotOf({ base: "GBP", cash: 70000, positions });
  expect(snapshot.accounts[0].balances).toMatchObject([{ reserved: 69500, cash_after_puts: 500 }]);
  expect(codes(snapshot)).not.toContain("coverage_unknown");
});

test.each([
  ["pence, with the shares", 460, 1000, null],
  ["pence, without them", 460, 0, null],
  ["pounds, with the shares", 4.6, 1000, 4600],
  ["pence, far under the shares' price", 60, 1000, null],
  ["pounds or pence, with only its premium for a scale", 46, 0, null],
])("a London put with a strike in %s", (_, strike, held, owed) => {
  const london = { currency: "GBP", listingExchange: "LSE" };
  const stock = held ? [shares("XYZ", held, { ...london, markPrice: 4.8 })] : [];
  const positions = [...stock, put(-1, strike, 0.12, { ...london, multiplier: 1000 })];
  const snapshot = snapshotOf({ base: "GBP", cash: 9000, positions });
  expect(snapshot.accounts[0].balances).toMatchObject([{ put_obligation: owed, reserved: owed }]);
  expect(codes(snapshot).includes("coverage_unknown")).toBe(owed === null);
});
