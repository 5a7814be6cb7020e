import { describe, expect, test } from "vitest";
import { taxes } from "../../src/views/taxes.ts";
import {
  booked,
  cash,
  cashTransfer,
  closedLot,
  closing,
  corporateAction,
  deposit,
  dividend,
  dividendDue,
  option,
  trade,
  transfer,
  washSale,
  withholding,
} from "../support/activity.js";
import { ask } from "../support/ask.js";
import { world } from "../support/world.js";
import { contract, shares } from "../support/xml.js";
import { yearOf } from "../support/year.js";

/** Statements from New Year's Day 2026 to well after the year. They have no cash report for the rows to add up to. */
const statementOf = (...accounts) =>
  yearOf(...accounts.map((account) => ({ date: "20270301", cashRows: null, ...account })));

const balanced = (endingCash) => ({ cashRows: [{ currency: "USD", startingCash: 0, endingCash }] });

async function household(statements, config) {
  const w = await world({ at: "2027-03-02T14:00:00Z", ...config });
  await w.import(statements);
  const data = w.reader();
  return { w, data, year: (period = "2026", account = undefined) => ask(data, "taxes", { period, account }) };
}

const yearWith = async (...accounts) => (await household(statementOf(...accounts))).year();
const textOf = (answer) =>
  taxes
    .blocks(answer, {})
    .flatMap((block) => block.lines ?? [])
    .join("\n");
const columns = ({ form_8949 }) =>
  form_8949.map((row) => [row.proceeds, row.cost_basis, row.code, row.adjustment, row.gain, row.term]);
const steps = ({ adjustments }) => adjustments.map(({ code, short_term, long_term }) => [code, short_term, long_term]);

/** A closing trade with its one lot. `held` and `cost` are signed as the lot was held. */
function sale(date, what, held, price, openedOn, cost, { term = "ST", ...more } = {}) {
  const row = trade(date, what, -held, price, more);
  const gain = row.netCash - cost;
  return [{ ...row, ...closing(cost, gain), ...more }, closedLot(what, held, openedOn, cost, gain, { notes: term })];
}

describe("Form 8949", () => {
  test("has proceeds after commissions, and the short-term rows first", async () => {
    const answer = await yearWith({
      ...balanced(-301 + 450 + 348),
      trades: [
        trade("20260202", "ACME", 10, 30, { ibCommission: -1 }),
        ...sale("20260303", "OLD", 5, 90, "20200106", 200, { term: "LT" }),
        ...sale("20260504", "ACME", 10, 35, "20260202", 301, { ibCommission: -2 }),
      ],
    });
    expect(columns(answer)).toEqual([
      [348, 301, "", 0, 47, "short"],
      [450, 200, "", 0, 250, "long"],
    ]);
    expect(answer.form_8949[0]).toMatchObject({
      description: "10 sh. ACME",
      acquired_on: "2026-02-02",
      sold_on: "2026-05-04",
    });
    expect(answer).toMatchObject({
      final: true,
      adjustments: [],
      schedule_d: { short_term: 47, long_term: 250, total: 297 },
    });
  });

  test("gives a call written for 100 and closed for 110 as proceeds of -10 and no cost", async () => {
    const call = option("ACME", { expiry: "20260619" });
    const answer = await yearWith({
      trades: [trade("20260202", call, -1, 1), ...sale("20260302", call, -1, 1.1, "20260202", -100)],
    });
    expect(columns(answer)).toEqual([[-10, 0, "", 0, -10, "short"]]);
  });

  test("knows the gain on an option that was written for no more than its commission", async () => {
    const call = option("ACME", { expiry: "20260619" });
    const trades = [
      trade("20260202", call, -1, 0.01, { ibCommission: -1 }),
      ...sale("20260619", call, -1, 0, "20260202", 0, booked("Ep")),
    ];
    expect((await yearWith({ trades })).schedule_d.total).toBe(0);
  });

  test("has no row for an assigned option: a put lowers the cost, and a call raises the proceeds", async () => {
    const [put, call] = [
      option("ACME", { right: "P", strike: 40, expiry: "20260220" }),
      option("ACME", { strike: 45, expiry: "20260417" }),
    ];
    const assigned = (date, what, premium) => trade(date, what, 1, 0, { ...booked("A"), ...closing(-premium, 0) });
    const answer = await yearWith({
      trades: [
        trade("20260120", put, -1, 1.5),
        assigned("20260220", put, 150),
        trade("20260220", "ACME", 100, 40, { ...booked("A"), cost: 3850 }),
        trade("20260302", call, -1, 0.8),
        assigned("20260417", call, 80),
        trade("20260417", "ACME", -100, 45, { ...booked("A"), ...closing(3850, 730) }),
        closedLot("ACME", 100, "20260220", 3850, 730),
      ],
    });
    expect(columns(answer)).toEqual([[4580, 3850, "", 0, 730, "short"]]);
  });

  test("gives a short sale what it was sold for as proceeds", async () => {
    const answer = await yearWith({
      trades: [trade("20260202", "ACME", -10, 50), ...sale("20260601", "ACME", -10, 42, "20260202", -500)],
    });
    expect(columns(answer)).toEqual([[500, 420, "", 0, 80, "short"]]);
  });

  test("has a loss on a short sale in the year in which the shares are delivered", async () => {
    const years = async (day, price) => {
      const trades = [trade("20260202", "ACME", -10, 50), ...sale(day, "ACME", -10, price, "20260202", -500)];
      const { year } = await household(statementOf({ trades }));
      return [year("2026"), year("2027")].map((one) => [one.schedule_d.total, one.form_8949.length, steps(one)]);
    };
    expect(await years("20261231", 58)).toEqual([
      [0, 0, [["short_sale_year", 80, 0]]],
      [-80, 1, [["short_sale_year", -80, 0]]],
    ]);
    expect((await years("20261230", 58))[0]).toEqual([-80, 1, []]);
    expect((await years("20261231", 42))[0]).toEqual([80, 1, []]);
  });

  test("keeps a washed sale of shares in its year, though a short sale of that stock and day leaves it", async () => {
    const [sold, lot] = sale("20261231", "ACME", 10, 50, "20260202", 600);
    const trades = [
      trade("20260202", "ACME", 10, 60),
      trade("20261215", "ACME", 4, 50),
      { ...sold, fifoPnlRealized: -60 },
      lot,
      washSale("ACME", 4, 40, "20261231", "20261215"),
      ...sale("20261231", "ACME", 4, 50, "20261215", 240, { dateTime: "20261231;140000" }),
      trade("20261231", "ACME", -10, 50, { dateTime: "20261231;150000" }),
      ...sale("20261231", "ACME", -10, 58, "20261231", -500, { dateTime: "20261231;153000" }),
    ];
    const { year } = await household(statementOf({ trades }));
    // The shares cost 800 and brought 700. The short sale brought 500 and cost 580.
    expect([year("2026").schedule_d.total, year("2027").schedule_d.total]).toEqual([-100, -80]);
  });

  test("has a row for each purchase date of a merger for cash", async () => {
    const answer = await yearWith({
      trades: [trade("20260202", "ACME", 10, 30), trade("20260406", "ACME", 5, 36)],
      corporateActions: [corporateAction("20260918", "ACME", "TC", -15, { proceeds: 600, fifoPnlRealized: 120 })],
    });
    expect(answer.form_8949).toMatchObject([
      { acquired_on: "2026-02-02", proceeds: 400, gain: 100 },
      { acquired_on: "2026-04-06", proceeds: 200, gain: 20 },
    ]);
  });

  const euros = (fxRateToBase) => ({ currency: "EUR", fxRateToBase });
  const EURO_SALE = sale("20260901", "EURO", 10, 100, "20260202", 1200, euros(1.35));

  test("converts 1,200 euros at 1.30 and 1,000 at 1.35 to a loss of 210, in dollars whatever the household's currency", async () => {
    const statement = statementOf({ trades: [trade("20260202", "EURO", 10, 120, euros(1.3)), ...EURO_SALE] });
    const answer = (await household(statement, { currency: "EUR" })).year();
    expect(columns(answer)).toEqual([[1350, 1560, "", 0, -210, "short"]]);
    expect(answer).toMatchObject({ currency: "USD", broker: { total: -270 }, schedule_d: { total: -210 } });
    expect(steps(answer)).toEqual([["currency", 60, 0]]);
  });

  test("does not guess the rate of a purchase that the ledger lacks", async () => {
    const answer = await yearWith({ trades: sale("20260901", "EURO", 10, 100, "20251201", 1200, euros(1.35)) });
    expect(answer).toMatchObject({
      final: false,
      broker: { total: -270 },
      schedule_d: { total: null, reason_code: "no_rate" },
    });
  });

  test("leaves a sale without a cost unknown, and sums the rest", async () => {
    const trades = [
      ...sale("20260303", "MOVED", 10, 70, "20260210", 0),
      ...sale("20260304", "OLD", 5, 90, "20251201", 200),
    ];
    const { year, data } = await household(statementOf({ trades }));
    expect(columns(year())[0]).toEqual([700, null, "", null, null, "short"]);
    expect(year().schedule_d).toMatchObject({ total: null, reason_code: "cost_unknown" });
    expect(textOf(year())).toContain("The rest comes to 250.00 USD, without 10 sh. MOVED on 2026-03-03.");
    expect(ask(data, "gains", { period: "2026" })).toMatchObject({
      totals: { realized: null, after_wash_sales: null, reason_code: "cost_unknown" },
      known_part: { amount: 250, without: ["MOVED on 2026-03-03"] },
    });
  });

  test("adds up to Schedule D, and says what rounding its rows changed", async () => {
    const trades = ["A", "B", "C"].flatMap((symbol) => sale("20260303", symbol, 1, 10.004, "20251201", 9));
    const answer = await yearWith({ trades });
    expect(answer).toMatchObject({ broker: { total: 3.01 }, schedule_d: { total: 3 } });
    expect(steps(answer)).toEqual([["rounding", -0.01, 0]]);
  });

  test("has a total but no terms without closed lots", async () => {
    const answer = await yearWith({ trades: [trade("20260303", "OLD", -5, 90, closing(200, 250))] });
    expect(answer.schedule_d).toMatchObject({
      short_term: null,
      long_term: null,
      total: 250,
      reason_code: "lots_missing",
    });
    expect(columns(answer)).toEqual([[450, 200, "", 0, 250, null]]);
  });
});

describe("a wash sale", () => {
  const LOSS = sale("20261210", "ACME", 50, 20, "20240603", 1600, { term: "LT" });

  test("across accounts is code W in its year, and codes B and T when the replacement is sold", async () => {
    const replacement = [trade("20270105", "ACME", 20, 22), ...sale("20270222", "ACME", 20, 25, "20270105", 440)];
    const { year, data } = await household(
      statementOf({ trades: LOSS }, { id: "U2", type: "Joint", trades: replacement }),
    );
    // 20 of the 50 shares are replaced, and each lost 12.
    expect(year()).toMatchObject({ broker: { long_term: -600 }, schedule_d: { short_term: 0, long_term: -360 } });
    expect(
      columns(year())
        .filter(([, , code]) => code === "W")
        .map(([, , , adjustment]) => adjustment),
    ).toEqual([240]);
    expect(columns(year("2027"))).toEqual([[500, 440, "BT", -240, -180, "long"]]);
    expect(steps(year("2027"))).toEqual([
      ["carried_loss", 0, -240],
      ["holding_period", -60, 60],
    ]);
    const afterWashSales = (question) => ask(data, "gains", question).totals.after_wash_sales;
    expect([{ period: "2026-Q4" }, { period: "2027-Q1" }, { period: "all" }].map(afterWashSales)).toEqual([
      -360, -180, -540,
    ]);
    expect(year("2026", "U1").schedule_d.total).toBe(-360);
  });

  test.each(["Wash Sales is ticked", "it is not"])("that IBKR disallowed is counted once, where %s", async (ticked) => {
    const rows = ticked === "it is not" ? [] : [washSale("ACME", 50, 600, "20261210", "20261214")];
    const trades = [{ ...LOSS[0], fifoPnlRealized: 0 }, LOSS[1], ...rows, trade("20261214", "ACME", 50, 21)];
    const answer = await yearWith({ trades });
    expect(answer).toMatchObject({ broker: { total: 0 }, schedule_d: { short_term: 0, long_term: 0, total: 0 } });
    expect(columns(answer)).toEqual([[1000, 1600, "W", 600, 0, "long"]]);
  });

  test("that IBKR disallowed keeps its row without closed lots", async () => {
    const { year, data } = await household(
      statementOf({ trades: [{ ...LOSS[0], fifoPnlRealized: 0 }, trade("20261214", "ACME", 50, 21)] }),
    );
    expect(columns(year())).toEqual([[1000, 1600, "W", 600, 0, null]]);
    expect(ask(data, "gains", { period: "2026" }).totals).toMatchObject({ realized: 0, after_wash_sales: 0 });
  });

  test("in euros disallows the whole loss in dollars, and carries on just those dollars", async () => {
    const at = (fxRateToBase) => ({ currency: "EUR", fxRateToBase });
    const lost = [
      trade("20260202", "EURO", 10, 120, at(1.3)),
      ...sale("20260901", "EURO", 10, 100, "20260202", 1200, at(1.35)),
    ];
    const replaced = [
      trade("20260902", "EURO", 10, 100, at(1.35)),
      ...sale("20261201", "EURO", 10, 130, "20260902", 1000, at(1.35)),
    ];
    const answer = await yearWith({ trades: lost }, { id: "U2", trades: replaced });
    expect(columns(answer)).toEqual([
      [1350, 1560, "W", 210, 0, "short"],
      [1755, 1350, "B", -210, 195, "short"],
    ]);
  });

  const inEuros = (fxRateToBase) => ({ currency: "EUR", fxRateToBase });
  const BOND = { assetCategory: "BOND" };
  test.each([
    // 1,000 euros at 1.30, less 1,020 at 1.10
    ["only in dollars", inEuros(1.3), inEuros(1.1), 102, 178],
    ["on a bond", BOND, BOND, 91, 90],
  ])("of a loss %s is carried into the replacement", async (_, then, now, price, amount) => {
    const trades = [
      trade("20260820", "IT", 10, 100, then),
      ...sale("20260901", "IT", 10, price, "20260820", 1000, now),
    ];
    expect(await yearWith({ trades })).toMatchObject({ schedule_d: { total: -amount } });
    const bought = trade("20260930", "IT", 5, price, now);
    const replaced = await yearWith({ trades }, { id: "U2", trades: [bought] });
    expect(replaced.form_8949).toMatchObject([{ code: "W", adjustment: amount / 2, gain: -amount / 2 }]);
    const later = sale("20261201", "IT", 5, price, "20260930", price * 5, now);
    const sold = await yearWith({ trades }, { id: "U2", trades: [bought, ...later] });
    expect(sold.form_8949[1]).toMatchObject({ code: "B", acquired_on: "2026-09-18", gain: -amount / 2 });
    const soldToo = [
      trade("20260825", "IT", 10, price, now),
      ...sale("20260901", "IT", 10, price, "20260825", price * 10, now),
    ];
    expect(await yearWith({ trades }, { id: "U2", trades: soldToo })).toMatchObject({ schedule_d: { total: -amount } });
  });

  test.each([
    // Half is washed. The other half keeps its 10 or -25 euros, at 1.10.
    [102, 11],
    [95, -27.5],
  ])("of euros sold at %d takes the washed shares out of `gains`, and adds no gain", async (price, left) => {
    const trades = [
      trade("20260220", "IT", 10, 100, inEuros(1.3)),
      ...sale("20260901", "IT", 10, price, "20260220", 1000, inEuros(1.1)),
    ];
    const replaced = { id: "U2", trades: [trade("20260902", "IT", 5, price, inEuros(1.1))] };
    const { data } = await household(statementOf({ trades }, replaced));
    expect(ask(data, "gains", { period: "2026" }).totals).toMatchObject({ realized: 2 * left, after_wash_sales: left });
  });

  test("needs a loss in dollars, whatever was lost in euros", async () => {
    // 950 euros at 1.30, less 1,000 at 1.10
    const trades = [
      trade("20260820", "IT", 10, 100, inEuros(1.1)),
      ...sale("20260901", "IT", 10, 95, "20260820", 1000, inEuros(1.3)),
    ];
    const replaced = [
      trade("20260902", "IT", 10, 95, inEuros(1.3)),
      ...sale("20261201", "IT", 10, 95, "20260902", 950, inEuros(1.3)),
    ];
    expect((await yearWith({ trades }, { id: "U2", trades: replaced })).form_8949).toMatchObject([
      { code: "", gain: 135 },
      { code: "", gain: 0, acquired_on: "2026-09-02" },
    ]);
  });

  test.each([
    // IBKR washes 50 euros. The loss is 1,000 at the first rate, less 950 at 1.20.
    [1.3, 160],
    [1.15, 10],
  ])("that IBKR made in euros bought at %d is of the loss in dollars", async (rate, loss) => {
    const later = inEuros(1.2);
    const answer = await yearWith({
      trades: [
        trade("20260220", "IT", 10, 100, inEuros(rate)),
        ...sale("20260901", "IT", 10, 95, "20260220", 1000, later).map((row, index) =>
          index ? row : { ...row, fifoPnlRealized: 0 },
        ),
        washSale("IT", 10, 50, "20260901", "20260902", later),
        trade("20260902", "IT", 10, 95, later),
        ...sale("20261201", "IT", 10, 95, "20260902", 1000, later),
      ],
    });
    expect(answer.form_8949).toMatchObject([{ code: "W", adjustment: loss, gain: 0 }, { gain: -loss }]);
  });

  test("of euros whose cost has no rate leaves the replacement's gain unknown too", async () => {
    const trades = sale("20260901", "IT", 10, 95, "20240820", 1000, inEuros(1.3));
    const replaced = [
      trade("20260902", "IT", 10, 95, inEuros(1.3)),
      ...sale("20270104", "IT", 10, 95, "20260902", 950, inEuros(1.3)),
    ];
    const { year } = await household(statementOf({ trades }, { id: "U2", trades: replaced }));
    expect(year("2027").schedule_d).toMatchObject({ total: null, reason: expect.stringContaining("2024-08-20") });
  });

  test("that IBKR books on a purchase in January is on the row of the sale", async () => {
    const purchase = [
      trade("20270104", "ACME", 50, 21, { fifoPnlRealized: 600 }),
      washSale("ACME", 50, 600, "20261210", "20270104"),
    ];
    expect(columns(await yearWith({ trades: [...LOSS, ...purchase] }))).toEqual([[1000, 1600, "W", 600, 0, "long"]]);
  });
});

describe("Section 1256", () => {
  const future = { assetCategory: "FUT", symbol: "MESH7", conid: 77, currency: "USD", fxRateToBase: 1, multiplier: 10 };
  const opening = trade("20260622", future, 1, 5000);
  const closed = sale("20270202", future, 1, 5600, "20260622", 50000);

  test("taxes a future bought at 50,000 on its 57,000 at the year's end, and the sale at 56,000 as a loss of 1,000", async () => {
    const held = shares("MESH7", 1, { ...future, markPrice: 5700, costBasisPrice: 5000 });
    const { year } = await household([
      statementOf({ date: "20261231", trades: [opening], positions: [held] }),
      statementOf({ from: "20270101", trades: closed }),
    ]);
    expect(year()).toMatchObject({
      form_8949: [],
      section_1256: { realized: 0, marked: 7000 },
      schedule_d: { short_term: 2800, long_term: 4200 },
    });
    expect(year("2027")).toMatchObject({
      broker: { short_term: 2400, long_term: 3600 },
      section_1256: { realized: 6000, marked: -7000, total: -1000 },
      schedule_d: { short_term: -400, long_term: -600 },
    });
  });

  test.each([
    ["MESH7", []],
    ["ZN   MAR 27", []],
    ["XINAH7", [{ code: "section_1256", amount: 1000 }]],
  ])("reviews a future in dollars unless it is known to be of a US exchange: %s", async (symbol, review) => {
    const what = { ...future, symbol };
    const trades = [trade("20260622", what, 1, 5000), ...sale("20260720", what, 1, 5100, "20260622", 50000)];
    expect(await yearWith({ trades })).toMatchObject({ section_1256: { realized: 1000 }, review });
  });

  test("says which day to fetch when the year's last close is not stored", async () => {
    const answer = await yearWith({ trades: [opening, ...closed] });
    expect(answer).toMatchObject({
      final: false,
      section_1256: { marked: null },
      schedule_d: { total: null, reason_code: "no_mark" },
    });
    expect(answer.schedule_d.reason).toContain("--to 2026-12-31");
  });

  test("takes in an index's weekly options and never washes them, but not a fund's options", async () => {
    const terms = { right: "P", expiry: "20270319", root: "SPXW" };
    const [index, fund] = [option("SPX", terms), option("SPY", { right: "P" })];
    const lost = (what) => [trade("20261102", what, 1, 9), ...sale("20261110", what, 1, 4, "20261102", 900)];
    const held = contract("SPX", 1, { ...terms, markPrice: 4, costBasisPrice: 400, costBasisMoney: 400 });
    const answer = await yearWith(
      { date: "20261231", trades: [...lost(index), ...lost(fund)] },
      { date: "20261231", id: "U2", trades: [trade("20261112", index, 1, 4)], positions: [held] },
    );
    expect(answer.schedule_d).toMatchObject({ short_term: -700, long_term: -300 });
    expect(answer.form_8949).toMatchObject([{ description: "1 SPY Mar 19 '27 55 put", gain: -500 }]);
  });
});

describe("a bill's discount", () => {
  const bill = {
    assetCategory: "BILL",
    symbol: "912797ZZ1",
    description: "B 09/18/26",
    conid: 88,
    currency: "USD",
    fxRateToBase: 1,
    multiplier: 1,
  };
  const purchase = trade("20260302", bill, 10000, 98, { proceeds: -9800 });
  const soldFor = (proceeds) => ({
    trades: [purchase, ...sale("20260421", bill, 10000, proceeds / 100, "20260302", 9800, { proceeds })],
  });

  // It is sold after 50 of its 200 days, so 50 of the discount of 200 has accrued.
  test.each([
    [
      "repaid",
      {
        trades: [purchase],
        corporateActions: [corporateAction("20260918", bill, "TM", -10000, { proceeds: 10000, fifoPnlRealized: 200 })],
      },
      200,
      [],
    ],
    ["sold above what has accrued", soldFor(9870), 50, [[9870, 9850, "", 0, 20, "short"]]],
    ["sold below it", soldFor(9830), 30, []],
    ["sold at a loss", soldFor(9790), 0, [[9790, 9800, "", 0, -10, "short"]]],
  ])("is interest in every view, for a bill that is %s", async (_, account, interest, rows) => {
    const { year, data } = await household(statementOf(account));
    expect(columns(year())).toEqual(rows);
    expect(year().income).toMatchObject({ interest: 0, treasury_interest: interest });
    expect(ask(data, "income", { period: "2026" }).totals).toMatchObject({
      interest,
      treasury_interest: interest,
      total: interest,
    });
    expect(ask(data, "gains", { period: "2026" }).totals).toMatchObject({
      realized: rows[0]?.[4] ?? 0,
      bill_discount: interest,
    });
  });
});

test.each([
  ["CAS 5 08/01/35", "Muni", { interest: 9, municipal_interest: 250 }, []],
  ["F 5 08/01/35", "Corp", { interest: 259, municipal_interest: 0 }, []],
  ["T 5 08/01/35", "Govt", { interest: 9, treasury_interest: 250 }, []],
  ["CAS 5 08/01/35", "", { interest: 259 }, [{ code: "municipal_or_not", amount: 250 }]],
])("a coupon of %s goes by its sub category, here '%s'", async (symbol, subCategory, income, review) => {
  const bond = { assetCategory: "BOND", symbol, conid: 7 };
  const cashTransactions = [
    cash("20260803", "Bond Interest Received", 250, bond),
    cash("20260803", "Broker Interest Received", 9),
  ];
  const positions = [shares(symbol, 10000, { ...bond, subCategory })];
  expect(await yearWith({ cashTransactions, positions })).toMatchObject({ income, review });
});

describe("a dividend that is paid in January", () => {
  const held = (subCategory) => [shares("ACME", 100, { subCategory })];
  test.each([
    ["ETF", "20261218", [70, -7, 0], []],
    ["REIT", "20261231", [70, -7, 0], []],
    ["ETF", "20270104", [0, 0, 70], []],
    ["COMMON", "20261218", [0, 0, 70], []],
    ["ETF", undefined, [0, 0, 70], [{ code: "dividend_year", amount: 70 }]],
  ])("by a stock of the kind %s, with the ex-date %s", async (kind, exDate, amounts, review) => {
    const cashTransactions = [dividend("20270129", "ACME", 70, { exDate }), withholding("20270129", "ACME", -7)];
    const { year } = await household(statementOf({ cashTransactions, positions: held(kind) }));
    const { dividends, foreign_tax } = year().income;
    expect([dividends, foreign_tax, year("2027").income.dividends]).toEqual(amounts);
    expect([year().review, year("2027").review]).toMatchObject([review, review]);
  });

  test("keeps the year open until a fund has paid it", async () => {
    const dividendsDue = [dividendDue("ACME", "20261218", "20270131", 70)];
    const { final_reason } = await yearWith({ date: "20270129", ...balanced(0), dividendsDue, positions: held("ETF") });
    expect(final_reason).toBe("ACME pays a dividend of the year on 2027-01-31.");
  });
});

test("income is that of taxable accounts, by pay date and in the forms' parts", async () => {
  const bond = (symbol, description) => ({ assetCategory: "BOND", symbol, conid: symbol.length, description });
  const cashTransactions = [
    dividend("20260316", "ACME", 80),
    dividend("20261231", "ACME", 7, { reportDate: "20270105" }),
    dividend("20251231", "ACME", 1000, { reportDate: "20260105" }),
    dividend("20260615", "ACME", 11, { type: "Payment In Lieu Of Dividends" }),
    dividend("20260616", "SHORT", -4, { type: "Payment In Lieu Of Dividends" }),
    dividend("20260701", "REIT", 13, { description: "REIT CASH DIVIDEND (Return of Capital)" }),
    withholding("20260316", "ACME", -12, { description: "ACME CASH DIVIDEND - CA TAX" }),
    withholding("20260316", "ACME", 2, { reportDate: "20270210", description: "ACME CASH DIVIDEND - CA TAX" }),
    withholding("20261231", "ACME", -1, { description: "ACME CASH DIVIDEND - US TAX" }),
    cash("20260203", "Broker Interest Received", 25),
    cash("20260303", "Broker Interest Paid", -60),
    cash("20260515", "Bond Interest Received", 45, bond("T 4 1/2 05/15/31", "COUPON (United States Treasury T 4 1/2)")),
    cash("20260520", "Bond Interest Received", 30, bond("T 3.8 02/15/31", "COUPON (T 3.8)")),
    cash("20260210", "Bond Interest Paid", -9, bond("T 3.8 02/15/31", "PURCHASE ACCRUED INT")),
  ];
  const ira = { id: "U2", type: "IRA-Roth New", cashTransactions: [dividend("20260316", "ACME", 500)] };
  const { year, data } = await household(statementOf({ cashTransactions }, ira));
  expect(year().income).toMatchObject({
    dividends: 87,
    payments_in_lieu: 11,
    return_of_capital: 13,
    foreign_tax: -10,
    us_tax_withheld: -1,
    interest: 55,
    treasury_interest: 45,
    accrued_interest_paid: -9,
    margin_interest: -60,
  });
  expect(year().review.map(({ code, amount }) => [code, amount])).toEqual([
    ["treasury_or_not", 30],
    ["return_of_capital", 13],
    ["paid_in_lieu", -4],
  ]);
  expect(ask(data, "income", { period: "2026" }).totals).toMatchObject({
    interest: 31,
    interest_paid: -60,
    treasury_interest: 45,
  });
  expect(textOf(year())).toContain("only on the 1099-DIV");
});

test.each([
  [8600, []],
  [60000, [{ code: "ira_rollover", amount: 60000 }]],
])("a deposit of %i into an IRA is reviewed only if it is too large for a contribution", async (amount, review) => {
  const ira = { id: "U2", type: "IRA-Traditional New", cashTransactions: [deposit("20260803", amount)] };
  expect((await yearWith({}, ira)).review).toMatchObject(review);
});

test("an IRA's flows are told apart by their other side, and a spring deposit is for review", async () => {
  const to = (account) => ({ account });
  const answer = await yearWith(
    { transfers: [cashTransfer("20260601", -1500, to("U2")), cashTransfer("20261102", 300, to("U2"))] },
    {
      id: "U2",
      type: "IRA-Traditional New",
      cashTransactions: [
        deposit("20260415", 4000),
        deposit("20260803", -700),
        deposit("20261005", -250),
        deposit("20270208", 6000),
      ],
      transfers: [
        cashTransfer("20260601", 1500, to("U1")),
        cashTransfer("20260701", -2000, to("U3")),
        transfer("20260702", "ACME", -10, -900, to("U3")),
        cashTransfer("20260901", 50000, { type: "ACATS", account: "12345678" }),
        cashTransfer("20261102", -300, to("U1")),
      ],
    },
    {
      id: "U3",
      type: "IRA-Roth New",
      cashTransactions: [deposit("20260803", 700)],
      transfers: [cashTransfer("20260701", 2000, to("U2")), transfer("20260702", "ACME", 10, 900, to("U2"))],
    },
  );
  expect(answer.iras).toMatchObject([
    { account_id: "U2", contributions: 5500, conversions: -3600, distributions: 550 },
    { account_id: "U3", contributions: 0, conversions: 3600, distributions: 0 },
  ]);
  expect(answer.review.map(({ code, amount }) => [code, amount])).toEqual([
    ["contribution_year", 4000],
    ["contribution_year", 6000],
    ["ira_transfer", 50000],
  ]);
});

describe("the year", () => {
  test.each([
    ["ends on Friday 29 January", [{ date: "20270129" }], true],
    ["ends a day sooner", [{ date: "20270128" }], false],
    [
      "lacks an IRA's January",
      [{}, { id: "U2", type: "IRA-Roth New", date: "20270108", positions: [shares("ACME", 1)] }],
      false,
    ],
    ["lacks an IRA's trades", [{}, { id: "U2", type: "IRA-Roth New", trades: null }], false],
    ["cannot be checked", [{ cashRows: null }], false],
    ["lacks cash transactions", [{ cashTransactions: null }], false],
  ])("of an account, where the ledger %s", async (_, accounts, final) => {
    const answer = (await household(statementOf(...accounts.map((one) => ({ ...balanced(0), ...one }))))).year(
      "2026",
      "U1",
    );
    expect([answer.final, answer.final_reason === null]).toEqual([final, final]);
  });

  test.each([
    ["2027-04-15", 2026],
    ["2027-04-16", 2027],
  ])("on %s is %i unless one is given", async (today, year) => {
    const { data } = await household(statementOf({}), { at: `${today}T14:00:00Z` });
    expect(ask(data, "taxes", {}).year).toBe(year);
    expect(() => ask(data, "taxes", { period: "2026-Q4" })).toThrow("2026-Q4");
  });

  test("leaves out an account of unknown tax type, and says what is at stake", async () => {
    const answer = await yearWith(
      {},
      { id: "U2", type: "Trust", trades: sale("20260303", "OLD", 5, 90, "20251201", 200) },
    );
    expect(answer).toMatchObject({
      final: false,
      schedule_d: { total: 0 },
      review: [{ code: "tax_type_unknown", amount: 250 }],
    });
  });

  test("reviews January's losses while the December before is not in the ledger", async () => {
    const lostOn = async (day) => (await yearWith({ trades: sale(day, "OLD", 5, 30, "20250602", 200) })).review;
    expect(await lostOn("20260130")).toMatchObject([{ code: "wash_sales_not_searched", amount: 50 }]);
    expect(await lostOn("20260202")).toEqual([]);
  });

  test("is unknown, and not 0, while no account is known to be taxable", async () => {
    const answer = await yearWith({ type: "Trust" });
    expect(answer).toMatchObject({ broker: { total: null }, schedule_d: { total: null }, income: { dividends: null } });
  });

  test("does not apply to a household that is not American, which still has its gains", async () => {
    const trades = sale("20260303", "OLD", 5, 90, "20251201", 200, { currency: "EUR" });
    const { year, data } = await household(statementOf({ base: "EUR", trades }));
    expect(year()).toMatchObject({ applies: false, final: false, schedule_d: null, form_8949: null });
    expect(textOf(year())).toContain("`show gains`");
    expect(ask(data, "gains", { period: "2026" }).totals).toMatchObject({ realized: 250, after_wash_sales: 250 });
  });

  test("is Form 8949 as CSV", async () => {
    const { w } = await household(
      statementOf({ date: "20260304", trades: sale("20260303", "OLD", 5, 90, "20251201", 200) }),
    );
    const [heading, row] = (await w.cli(["show", "taxes", "--period", "2026", "--csv"])).stdout.split("\r\n");
    expect(heading).toMatch(
      /^account_id,description,acquired_on,sold_on,proceeds,cost_basis,code,adjustment,gain,term,/,
    );
    expect(row).toMatch(/^U1,5 sh. OLD,2025-12-01,2026-03-03,450,200,,0,250,short,USD,/);
  });
});
