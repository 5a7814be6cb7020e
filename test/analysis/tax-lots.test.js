import { describe, expect, test } from "vitest";
import { closedTaxLots } from "../../src/analysis/tax-lots/closed.ts";
import { judgeCall } from "../../src/analysis/tax-lots/qualified-call.ts";
import { lotReview } from "../../src/analysis/tax-lots/review.ts";
import { booked, closing, option, trade, washSale } from "../support/activity.js";
import { buy, ROTH, roundTrip, sell } from "../support/lots.js";
import { lot, shares } from "../support/xml.js";
import { householdOf, yearOf } from "../support/year.js";

const journalOf = (accounts) =>
  householdOf(yearOf(...[accounts].flat().map((account) => ({ positions: null, ...account }))), { today: "2027-01-01" })
    .journal;

/** The closed lots that differ from IBKR's, as their day, the loss disallowed, the loss carried in and their term. */
function changes(accounts) {
  const journal = journalOf(accounts);
  return journal
    .entries()
    .flatMap((entry) =>
      (closedTaxLots(journal, entry) ?? []).map((one) => [
        entry.date,
        one.disallowed / 1e6,
        one.carriedIn / 1e6,
        one.term,
      ]),
    );
}

function review(accounts) {
  const journal = journalOf(accounts);
  return lotReview(journal, { accounts: journal.accounts, period: { from: "2026-01-01", to: "2026-12-31" } });
}

const LONG = { notes: "LT" };
const call = (strike, expiry) => option("XYZ", { strike, expiry });

describe("a wash sale on the return", () => {
  const LOSS = sell("20260302", 40, [100, "20240301", 5000, LONG]);

  test("moves the loss and the holding period to another account", () => {
    const other = { id: "U3", trades: [buy("20260310", 60), ...sell("20260601", 44, [60, "20260310", 2400])] };
    expect(changes([{ trades: LOSS }, other])).toEqual([
      ["2026-03-02", 600, 0, "long"],
      ["2026-06-01", 0, 600, "long"],
    ]);
  });

  test("leaves out what IBKR has disallowed, with or without its row", () => {
    const [sale, closed] = LOSS;
    const rebought = buy("20260310", 60);
    const roth = { ...ROTH, trades: [buy("20260320", 100)] };
    for (const row of [[washSale("XYZ", 60, 600, "20260302", "20260310")], []]) {
      const trades = [{ ...sale, fifoPnlRealized: -400 }, closed, ...row, rebought];
      expect(changes({ trades })).toEqual([]);
      expect(changes([{ trades }, roth])).toEqual([["2026-03-02", 400, 0, "long"]]);
    }
  });

  test("never disallows a loss twice, where IBKR matched it with a later purchase", () => {
    const trades = [...LOSS, buy("20260320", 100), washSale("XYZ", 100, 1000, "20260302", "20260320")];
    const other = { id: "U3", trades: [buy("20260305", 100), ...sell("20270415", 44, [100, "20260305", 4000, LONG])] };
    expect(changes([{ trades }, { ...other, date: "20270416" }])).toEqual([]);
  });

  test("applies nothing that takes judgement, and reviews it", () => {
    const trades = [...LOSS, trade("20260310", option("XYZ", { right: "P", strike: 60 }), -1, 20)];
    expect(changes({ trades })).toEqual([]);
    expect(review({ trades })).toMatchObject([{ code: "possible_wash_sale", symbol: "XYZ", amount: 1000 }]);
  });

  test("is certain for the shares that a bought call covers, and the call carries the loss", () => {
    const lost = sell("20260302", 40, [250, "20251103", 12500]);
    const trades = [...lost, ...roundTrip(call(45, "20260918"), 1, ["20260310", 1], ["20260601", 15])];
    expect(changes({ trades })).toEqual([
      ["2026-03-02", 1000, 0, "short"],
      ["2026-06-01", 0, 1000, "short"],
    ]);
  });

  test("counts a call and the shares that it delivers as one purchase", () => {
    const exercised = call(35, "20260320");
    const trades = [
      ...sell("20260302", 40, [200, "20251103", 10000]),
      trade("20260310", exercised, 1, 6),
      trade("20260320", exercised, -1, 0, { ...booked("Ex"), ...closing(600, 0) }),
      buy("20260320", 100, 35, { ...booked("Ex"), cost: 4100 }),
      ...sell("20260803", 60, [100, "20260320", 4100]),
    ];
    expect(changes({ trades })).toEqual([
      ["2026-03-02", 1000, 0, "short"],
      ["2026-08-03", 0, 1000, "short"],
    ]);
  });

  test("reviews a roll into the new year with the losses of its chain", () => {
    const trades = [
      ...roundTrip(call(40, "20261120"), -1, ["20261012", 2], ["20261116", 5]),
      ...roundTrip(call(44, "20261218"), -1, ["20261116", 2], ["20261214", 6]),
      trade("20261214", call(46, "20270115"), -1, 3),
    ];
    expect(review({ trades })).toMatchObject([{ code: "possible_wash_sale", amount: 700 }]);
  });

  test("follows an option into the shares that it delivers", () => {
    const put = option("XYZ", { right: "P", strike: 40, expiry: "20260515" });
    const assigned = [
      trade("20260312", put, -1, 4),
      buy("20260515", 100, 40, { ...booked("A"), cost: 3600 }),
      trade("20260515", put, 1, 0, { ...booked("A"), ...closing(-400, 0) }),
      ...sell("20260803", 45, [100, "20260515", 3600]),
    ];
    const bought = roundTrip(put, -1, ["20260105", 1], ["20260302", 3.5]);
    expect(changes([{ trades: bought }, { id: "U3", trades: assigned }])).toEqual([
      ["2026-03-02", 250, 0, "short"],
      ["2026-08-03", 0, 250, "short"],
    ]);
  });
});

describe("a qualified covered call", () => {
  // No statement lists the strikes, so a call between the floor and the close is never said to qualify.
  test.each([
    [100, 100, "2026-04-02", "runs"],
    [100, 100, "2026-04-01", "unknown"],
    [100, 99, "2026-04-01", "restarts"],
    [100, 90, "2026-06-19", "stops"],
    [100, 89, "2026-06-19", "restarts"],
    [20, 17, "2026-06-19", "stops"],
    [20, 16.5, "2026-06-19", "restarts"],
    [130.25, 125, "2026-09-18", "stops"],
    [130.25, 120, "2026-09-18", "restarts"],
    [100, 100, "2027-03-02", "runs"],
    [100, 100, "2027-03-03", "unknown"],
    [100, 112, "2027-11-19", "runs"],
    [100, 105, "2027-11-19", "unknown"],
    [100, 95, "2027-11-19", "restarts"],
    [13.25, 15, "2027-11-19", "runs"],
    [13.25, 12.5, "2027-11-19", "restarts"],
    [100, 99, "2028-12-15", "restarts"],
    [null, 100, "2026-06-19", "unknown"],
  ])("with a close of %s, a %s call to %s: %s", (close, strike, expiry, effect) => {
    expect(judgeCall(null, null, { strike, expiry, writtenOn: "2026-03-02" }, close).effect).toBe(effect);
  });
});

describe("the holding period under a call", () => {
  /** The Roth's purchase gives the close of Friday 27 February. */
  const closeOf = (closePrice) => ({ ...ROTH, trades: [buy("20260227", 1, 100, { closePrice })] });
  const sold = (strike, opened, soldOn, count = 100) => ({
    trades: [
      ...roundTrip(call(strike, "20260619"), -1, ["20260302", 32], ["20260401", 31]),
      ...sell(soldOn, 101, [count, opened, count * 60, LONG]),
    ],
  });

  test("starts again after a deep call, on the shares that it covered", () => {
    expect(changes([sold(70, "20250415", "20261001", 300), closeOf(100)]).map((row) => row[3])).toEqual([
      "short",
      "long",
    ]);
  });

  test("runs under a call that was out of the money when it was written, and is safe once it is long", () => {
    expect(changes([sold(70, "20250415", "20261001"), closeOf(69)])).toEqual([]);
    expect(changes([sold(70, "20250115", "20261001"), closeOf(100)])).toEqual([]);
  });

  test("pauses for at least the 30 days of a call in the money", () => {
    expect(changes([sold(95, "20250415", "20260515"), closeOf(100)])).toEqual([["2026-05-15", 0, 0, "short"]]);
    const later = [sold(95, "20250415", "20260518"), closeOf(100)];
    expect([changes(later), review(later)]).toMatchObject([[], [{ code: "holding_period", amount: 4100 }]]);
  });

  test("keeps the term of its dates under a weekly call out of the money, and is reviewed", () => {
    const trades = [
      ...roundTrip(call(105, "20260306"), -1, ["20260302", 1], ["20260306", 0]),
      ...sell("20261001", 101, [100, "20250415", 6000, LONG]),
    ];
    const accounts = [{ trades }, closeOf(100)];
    expect([changes(accounts), review(accounts)]).toMatchObject([[], [{ code: "holding_period", amount: 4100 }]]);
  });

  test("is reviewed without the close", () => {
    const account = sold(70, "20250415", "20261001");
    expect([changes(account), review(account)]).toMatchObject([
      [],
      [{ code: "holding_period", amount: 4100, text: expect.stringContaining("without the close") }],
    ]);
  });
});

describe("a bought put", () => {
  const put = (strike) => option("XYZ", { right: "P", strike, expiry: "20260619" });
  const bought = roundTrip(put(90), 1, ["20260302", 2], ["20260401", 3]);
  const sold = (opened) => sell("20261001", 101, [100, opened, 6000, LONG]);

  test("starts the holding period of short-term shares again, and leaves long-term ones alone", () => {
    expect(changes({ trades: [...bought, ...sold("20250415")] })).toEqual([["2026-10-01", 0, 0, "short"]]);
    expect(changes({ trades: [...bought, ...sold("20250115")] })).toEqual([]);
  });

  test("is reviewed where it may protect long-term shares instead", () => {
    const trades = [...bought, ...sell("20261001", 101, [100, "20240115", 5000, LONG], [100, "20250415", 6000, LONG])];
    expect([changes({ trades }), review({ trades })]).toMatchObject([[], [{ code: "holding_period", amount: 4100 }]]);
  });

  test("is reviewed for as many shares as it protects, of those bought while it was open", () => {
    const early = roundTrip(put(90), 1, ["20250401", 2], ["20251201", 3]);
    const trades = [...early, buy("20250415", 200, 60), ...sell("20261001", 101, [200, "20250415", 12000, LONG])];
    const accounts = { from: "20250101", trades };
    expect([changes(accounts), review(accounts)]).toMatchObject([[], [{ code: "holding_period", amount: 4100 }]]);
  });

  test("does nothing as a leg of a credit spread", () => {
    const written = roundTrip(put(95), -1, ["20260302", 4], ["20260401", 3]);
    expect(changes({ trades: [...bought, ...written, ...sold("20250415")] })).toEqual([]);
  });
});

describe("the term of a loss on a call", () => {
  const accounts = (closePrice, ...lots) => [
    {
      trades: [
        ...roundTrip(call(95, "20260619"), -2, ["20260302", 8], ["20260401", 11]),
        ...sell("20260415", 110, ...lots),
      ],
    },
    { ...ROTH, trades: [buy("20260227", 1, 100, { closePrice })] },
  ];
  const termsOf = (some) => {
    const journal = journalOf(some);
    const closing = journal.entries().find(({ date }) => date === "2026-04-01");
    return closedTaxLots(journal, closing)?.map(({ quantity, gain, term }) => [quantity, gain / 1e6, term]);
  };
  const OLD = [
    [70, "20240115", 3500, LONG],
    [30, "20240215", 1500, LONG],
  ];

  test("is long as far as it was written in the money on long-term shares", () => {
    expect(termsOf(accounts(100, ...OLD, [100, "20260105", 9000]))).toEqual([
      [1, -300, "short"],
      [1, -300, "long"],
    ]);
  });

  test("is short if it was out of the money, and reviewed without the close", () => {
    expect([termsOf(accounts(94, ...OLD)), review(accounts(94, ...OLD))]).toEqual([undefined, []]);
    expect(termsOf(accounts(undefined, ...OLD))).toBeUndefined();
    expect(review(accounts(undefined, ...OLD))).toMatchObject([{ code: "holding_period", amount: 300 }]);
  });
});

describe("a loss on a covered call", () => {
  const bought = buy("20261030", 100, 50, { closePrice: 50 });

  test.each([
    ["20270112", [{ code: "straddle_loss", amount: 900 }]],
    ["20270113", []],
  ])("in December is reviewed if the shares go within 30 days: %s", (day, expected) => {
    const written = roundTrip(call(52, "20270219"), -1, ["20261102", 2], ["20261214", 11]);
    const trades = [bought, ...written, ...sell(day, 63, [100, "20261030", 5000])];
    expect(review({ date: "20270226", trades })).toMatchObject(expected);
  });

  test("that is not qualified is deferred up to the shares' gain at the year's end", () => {
    const written = roundTrip(call(30, "20270219"), -1, ["20261102", 21], ["20261214", 171]);
    const priced = { markPrice: 177.5, costBasisPrice: 50 };
    const positions = [shares("XYZ", 100, priced), lot("XYZ", 100, "20261030", priced)];
    expect(review({ trades: [bought, ...written], positions })).toMatchObject([
      { code: "straddle_loss", amount: 12750 },
    ]);
  });
});
