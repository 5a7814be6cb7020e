import { describe, expect, test } from "vitest";
import { alertsOf, ranked } from "../../src/alerts/attention.ts";
import { candidatesIn } from "../../src/analysis/candidates.ts";
import { earlyAssignmentScreen } from "../../src/analysis/dividends/early-assignment.ts";
import { addDays, isWeekday } from "../../src/model/dates.ts";
import { tradingDayBefore } from "../../src/model/holidays.ts";
import {
  booked,
  closedLot,
  closing,
  corporateAction,
  dividend,
  dividendDue,
  option,
  rate,
  trade,
} from "../support/activity.js";
import { imported } from "../support/imported.js";
import { contract, shares, statement } from "../support/xml.js";
import { householdOf } from "../support/year.js";

const TODAY = "2027-01-01";
const YEAR = { from: "20260101", cash: 1e6, trades: [], cashTransactions: [], corporateActions: [], transfers: [] };

function household(...parts) {
  const xml = statement(...parts.map((part) => ({ ...YEAR, ...part })));
  const { journal, snapshots } = householdOf(xml, { accounts: { U1: { alias: "Joint" } } });
  return {
    journal: journal,
    accounts: snapshots,
    candidates: () => candidatesIn(journal, snapshots, TODAY),
    attention: (since = "2026-12-30") =>
      ranked(alertsOf("journal", { journal, snapshots, since, today: TODAY }), journal.accounts),
  };
}

describe("early assignment", () => {
  const paid = (exDate, each = 2, kind = "Ordinary") =>
    dividend(exDate, "XYZ", each * 100, {
      exDate,
      description: `XYZ CASH DIVIDEND USD ${each} PER SHARE (${kind} Dividend)`,
    });
  const QUARTERS = [paid("20260406", 1.9), paid("20260706", 1.9), paid("20261005")];
  const withCall = ({ stock = 100, mark = 10, expiry = "20270115", ...rest }) =>
    household({
      positions: [
        shares("XYZ", 100, { markPrice: stock }),
        contract("XYZ", -1, { strike: 90, markPrice: mark, expiry }),
      ],
      cashTransactions: QUARTERS,
      ...rest,
    });
  function screened(given, today = TODAY) {
    const { journal, accounts } = withCall(given);
    return earlyAssignmentScreen(() => journal, today)(accounts[0].positions[1]);
  }

  test("a call with less time value than the projected dividend is flagged, as an estimate", () => {
    expect(screened({ mark: 11.99 })).toEqual({
      early_assignment_risk: true,
      ex_date: "2027-01-04",
      ex_date_estimated: true,
      dividend_per_share: 2,
      act_by: "2026-12-31",
    });
    expect(withCall({}).attention()).toMatchObject([{ code: "early_assignment_risk", amount: 200, alias: "Joint" }]);
  });

  test("a US holiday is a day to act by for a stock in another currency", () => {
    const abroad = { currency: "GBP", fxRateToBase: 1.25 };
    const positions = [
      shares("XYZ", 100, { markPrice: 100, ...abroad }),
      contract("XYZ", -1, { strike: 90, markPrice: 10, expiry: "20270122", ...abroad }),
    ];
    const dividendsDue = [dividendDue("XYZ", "20270119", "20270201", 200, { grossRate: 2, quantity: 100, ...abroad })];
    expect(screened({ positions, dividendsDue, cashTransactions: [] }).act_by).toBe("2027-01-18");
  });

  test("the days to act by leave out the market's holidays", () => {
    const closedIn = (year) =>
      Array.from({ length: 365 }, (_, index) => addDays(`${year}-01-01`, index))
        .filter((day) => isWeekday(day) && tradingDayBefore(addDays(day, 1)) !== day)
        .map((day) => day.slice(5))
        .join(" ");
    expect([2022, 2026, 2027].map(closedIn)).toEqual([
      "01-17 02-21 04-15 05-30 06-20 07-04 09-05 11-24 12-26",
      "01-01 01-19 02-16 04-03 05-25 06-19 07-03 09-07 11-26 12-25",
      "01-01 01-18 02-15 03-26 05-31 06-18 07-05 09-06 11-25 12-24",
    ]);
  });

  test("enough time value, a call out of the money or an expiry before the date is no risk", () => {
    const cases = [{ mark: 12.5 }, { mark: 12 }, { stock: 89, mark: 0.4 }, { expiry: "20270102" }];
    expect(cases.map((given) => screened(given).early_assignment_risk)).toEqual([false, false, false, false]);
  });

  test("a dividend that goes ex on the day of expiry counts", () => {
    expect(screened({ expiry: "20270104" }).early_assignment_risk).toBe(true);
  });

  test("without two ex-dates, or without a mark, it is unknown", () => {
    const undated = QUARTERS.map((row) => ({ ...row, exDate: undefined }));
    for (const given of [{ cashTransactions: undated }, { cashTransactions: QUARTERS.slice(2) }, { mark: 0 }])
      expect(screened(given).early_assignment_risk).toBeNull();
  });

  test("a date that IBKR states is no estimate", () => {
    const dividendsDue = [dividendDue("XYZ", "20270107", "20270120", 300, { grossRate: 3 })];
    expect(screened({ dividendsDue })).toMatchObject({
      ex_date: "2027-01-07",
      ex_date_estimated: false,
      dividend_per_share: 3,
    });
  });

  test("a split since the last dividend divides it, and an earlier one does not", () => {
    const split = (date, description = "XYZ(US1) SPLIT 4 FOR 1 (XYZ, XYZ INC, US1)") => ({
      mark: 11,
      corporateActions: [corporateAction(date, "XYZ", "FS", 75, { description })],
    });
    expect([split("20261005"), split("20261002"), split("20261105", "")].map((given) => screened(given))).toMatchObject(
      [
        { dividend_per_share: 0.5, early_assignment_risk: false },
        { dividend_per_share: 2, early_assignment_risk: true },
        { dividend_per_share: null, early_assignment_risk: null },
      ],
    );
  });

  test("a call with no time value is at risk from a dividend of unknown size", () => {
    const cashTransactions = QUARTERS.map((row) => ({ ...row, description: undefined }));
    expect(screened({ cashTransactions })).toMatchObject({ early_assignment_risk: true, dividend_per_share: null });
  });

  test("a missed or special dividend does not move the date, and an overdue one stays due for a week", () => {
    const cashTransactions = [paid("20260105"), ...QUARTERS.slice(1), paid("20261201", 9, "Bonus")];
    expect(screened({ cashTransactions })).toMatchObject({ ex_date: "2027-01-04", dividend_per_share: 2 });
    const on = (today) => screened({ expiry: "20270618" }, today).ex_date;
    expect(["2027-01-11", "2027-01-12"].map(on)).toEqual(["2027-01-12", "2027-04-05"]);
  });
});

const PUT = option("XYZ", { right: "P", strike: 50, expiry: "20261231" });
const assignedOn = (date, more) => [
  trade("20261102", PUT, -1, 2, { ibCommission: -1 }),
  trade(date, PUT, 1, 0, { ...booked("A"), ...closing(-199, 0), ...more }),
  trade(date, "XYZ", 100, 50, { ...booked("A"), cost: 4801, ...more }),
];
const SOLD_AT_A_LOSS = [
  trade("20260202", "XYZ", 100, 60),
  trade("20261215", "XYZ", -100, 50, closing(6000, -1000)),
  closedLot("XYZ", 100, "20260202", 6000, -1000),
];
const roth = (parts) => ({ id: "U2", type: "IRA-Roth New", ...parts });

describe("attention from the ledger", () => {
  test("an assignment is news from the statement that reports it, and only then", () => {
    const { attention } = household({
      positions: [shares("XYZ", 100)],
      trades: assignedOn("20261230", { reportDate: "20261231" }),
    });
    expect(attention()).toMatchObject([{ code: "assigned", amount: 5000, alias: "Joint", symbol: PUT.symbol }]);
    expect([attention(null).length, attention("2026-12-31").length]).toEqual([1, 0]);
  });

  test("an amount is in the household's currency", () => {
    const trades = assignedOn("20261231").map((row) => ({ ...row, currency: "CAD", fxRateToBase: 0.7 }));
    const rates = [rate("20261231", "CAD", "USD", 0.7)];
    expect(household({ trades, rates }).attention()).toMatchObject([{ code: "assigned", amount: 3500 }]);
  });

  test("a wash sale is news once, and says when the loss is permanently disallowed", () => {
    const bought = roth({
      positions: [shares("XYZ", 40)],
      trades: [trade("20261230", "XYZ", 40, 50, { reportDate: "20261231" })],
    });
    const { attention } = household({ trades: SOLD_AT_A_LOSS }, bought);
    expect(attention()).toMatchObject([
      {
        code: "wash_sale",
        account_id: "U1",
        symbol: "XYZ",
        amount: 400,
        message: expect.stringContaining("permanently disallowed"),
      },
    ]);
    expect(attention("2026-12-31")).toEqual([]);
  });

  test("a put in any account looms while its assignment is likely to wash a loss", () => {
    const withPut = (terms) =>
      household(
        { trades: SOLD_AT_A_LOSS },
        roth({ positions: [contract("XYZ", -1, { right: "P", ...terms })] }),
      ).attention();
    expect(withPut({ expiry: "20270108" })).toMatchObject([{ code: "wash_sale_risk", account_id: "U2", amount: 1000 }]);
    expect([withPut({ expiry: "20270115" }), withPut({ expiry: "20270108", markPrice: 0.01 })]).toEqual([[], []]);
  });

  test("a covered call in the money looms when it would sell at a loss after a recent purchase", () => {
    const withCall = (strike) =>
      household(
        {
          positions: [shares("XYZ", 100, { costBasisPrice: 60 }), contract("XYZ", -1, { strike, expiry: "20270108" })],
        },
        roth({ positions: [shares("XYZ", 100)], trades: [trade("20261221", "XYZ", 100, 50)] }),
      ).attention();
    expect([withCall(48), withCall(52)]).toMatchObject([[{ code: "wash_sale_risk", amount: 1000 }], []]);
  });

  test("a roll at a loss is an ordinary day", () => {
    const [first, second] = [{ expiry: "20270108" }, { expiry: "20270219" }];
    const trades = [
      trade("20261201", option("XYZ", first), -1, 1),
      trade("20261231", option("XYZ", first), 1, 1.5, closing(-100, -50)),
      closedLot(option("XYZ", first), -1, "20261201", -100, -50),
      trade("20261231", option("XYZ", second), -1, 2),
    ];
    expect(household({ positions: [shares("XYZ", 100), contract("XYZ", -1, second)], trades }).attention()).toEqual([]);
  });
});

describe("candidates", () => {
  test("the break-even counts the premium once", () => {
    const positions = [shares("XYZ", 100, { costBasisPrice: 48.01 })];
    expect(household({ positions, trades: assignedOn("20261120") }).candidates()).toMatchObject([
      { break_even: 48.01, break_even_reason: null, wash_sale_caution: null },
    ]);
  });

  test("the break-even is that of the open campaign, not of an earlier one", () => {
    const old = option("XYZ", { right: "P", expiry: "20260220" });
    const earlier = [
      trade("20260105", old, -1, 3),
      trade("20260220", old, 1, 0, { ...booked("Ep"), ...closing(-300, 300) }),
    ];
    const trades = [...earlier, ...assignedOn("20261120")];
    expect(household({ positions: [shares("XYZ", 100)], trades }).candidates()).toMatchObject([{ break_even: 48.01 }]);
  });

  test("shares with a gain have no caution, though the call written on others would sell at a loss", () => {
    const positions = [shares("XYZ", 200, { costBasisPrice: 45 }), contract("XYZ", -1, { strike: 40 })];
    const bought = roth({ positions: [shares("XYZ", 40)], trades: [trade("20261221", "XYZ", 40, 50)] });
    expect(household({ positions }, bought).candidates()).toMatchObject([{ wash_sale_caution: null }]);
  });

  test("shares that are older than the ledger count at IBKR's cost, and without one have no break-even", () => {
    const candidates = (costBasisPrice) =>
      household({ positions: [shares("XYZ", 300, { costBasisPrice })], trades: assignedOn("20261120") }).candidates();
    expect(candidates(40)).toMatchObject([{ break_even: 40 }]);
    expect(candidates(undefined)).toMatchObject([{ break_even: null, break_even_reason: expect.any(String) }]);
  });

  test("without Trades, only a holding with a short option lacks a break-even for a reason", () => {
    const positions = [shares("XYZ", 200), contract("XYZ", -1), shares("ZZ", 100), contract("ZZ", 1)];
    const reasons = (trades) =>
      household({ positions, trades })
        .candidates()
        .map((row) => row.break_even_reason);
    expect(reasons([])).toEqual([null, null]);
    expect(reasons(null)).toEqual([expect.stringContaining('has "Trades". Tick it'), null]);
  });

  test("a purchase in another account is a caution on losing shares, and a loss one on buying more", () => {
    const bought = roth({ positions: [shares("XYZ", 40)], trades: [trade("20261221", "XYZ", 40, 50)] });
    const [losing] = household({ positions: [shares("XYZ", 100, { costBasisPrice: 60 })] }, bought).candidates();
    expect(losing.wash_sale_caution).toBe(
      "A loss before 2027-01-21 would be washed on 40 shares by the purchase of 2026-12-21.",
    );
    const [held] = household({ trades: SOLD_AT_A_LOSS }, roth({ positions: [shares("XYZ", 100)] })).candidates();
    expect(held.wash_sale_caution).toBe("Buying it or its calls before 2027-01-15 would wash the loss of 2026-12-15.");
  });
});

test("a gap and a malformed row are warned of however old they are", async () => {
  const month = (from, date, amount) => ({ from, date, cashTransactions: [dividend(date, "KO", amount)] });
  const months = [month("20260101", "20260130", "1,5"), month("20260302", "20261231", 5)];
  const { attention } = (await imported(months))("summary", {});
  expect(attention.map(({ code }) => code)).toEqual(expect.arrayContaining(["ledger_gap", "activity_unreadable"]));
});
