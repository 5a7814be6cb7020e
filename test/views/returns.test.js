import { describe, expect, test } from "vitest";
import { toolOf } from "../../src/mcp/tool.ts";
import { terminal } from "../../src/render/terminal.ts";
import { VIEWS } from "../../src/views/list.ts";
import { performanceSeries } from "../../src/views/performance.ts";
import { closedLot, closing, deposit, dividend, dividendDue, nav, option, trade } from "../support/activity.js";
import { ask } from "../support/ask.js";
import { world } from "../support/world.js";
import { contract, shares, statement } from "../support/xml.js";

const viewOf = (name) => VIEWS.find((view) => view.name === name);
const text = (data, name, question = {}) => terminal(viewOf(name).blocks(ask(data, name, question), question));

const account = (id, type, values, more) => ({
  id,
  type,
  from: "20261230",
  cash: values[2],
  nav: ["20261229", "20261230", "20261231"].map((date, index) => nav(date, values[index])),
  ...{ trades: [], cashTransactions: [], transfers: [], corporateActions: [], dividendsDue: [] },
  ...more,
});

async function household() {
  const w = await world({ at: "2027-01-01T15:00:00Z" });
  await w.import([
    statement(
      account("U1", "Individual", [10000, 10100, 11322], {
        positions: [
          contract("KO", -1, { costBasisMoney: -199 }),
          shares("912797ZZ1", 5000, {
            assetCategory: "BILL",
            description: "B 01/14/27",
            maturity: "20270114",
            markPrice: 99.9,
          }),
        ],
        trades: [
          trade("20261230", option("KO"), -1, 2, { ibCommission: -1 }),
          trade("20261231", "PG", -10, 150, closing(1200, 300)),
          closedLot("PG", 10, "20200102", 1200, 300, { notes: "LT" }),
        ],
        cashTransactions: [deposit("20261231", 1000), dividend("20261230", "PG", 10)],
        dividendsDue: [dividendDue("PG", "20261224", "20270115", 9.5)],
      }),
      account("U2", "IRA-Roth New", [1000, 1000, 1100]),
      account("U3", "IRA-Traditional New", [3000, 3000, 2940]),
    ),
  ]);
  return w.reader();
}

describe("one call answers", () => {
  test("whether I am up since yesterday, and how the IRAs did against the taxable account", async () => {
    const data = await household();
    expect(text(data, "performance", { period: "day" })).toContain("Up 262.00 USD on 2026-12-31, leaving out deposits");
    expect(ask(data, "performance").by_tax_type).toMatchObject({
      taxable: { twr: 0.0302 },
      iras: { gain: 40, twr: 0.01 },
    });
    expect(text(data, "performance")).toMatch(/All IRAs +4,000.00 +0.00 +\+40.00 +0.00 +4,040.00 +\+1.00%/);
    expect(ask(data, "performance", { account: "roth_ira" }).totals.gain).toBe(100);
  });

  test.each([
    [1100, { date: "2026-12-31", gain: 100 }],
    [1105, { date: "2027-01-01", gain: 5 }],
  ])("the last day's gain, after a holiday that closed at %d", async (value, day) => {
    const w = await world({ at: "2027-01-04T15:00:00Z" });
    const closes = [nav("20261230", 1000), nav("20261231", 1100), nav("20270101", value)];
    await w.import(
      statement(account("U1", "Individual", [0, 0, value], { from: "20261231", date: "20270101", nav: closes })),
    );
    expect(ask(w.reader(), "summary").day).toMatchObject(day);
  });

  test("how much premium I collected, and what is coming", async () => {
    const shown = text(await household(), "income", { period: "mtd" });
    expect(shown).toContain("Option premium: 199.00 collected, 0.00 paid to close, 199.00 net.");
    expect(shown).toContain("Options still open brought in 199.00.");
    expect(shown).toMatch(/2027-01-15 +U1 +PG +2026-12-24 +9.50/);
    expect(shown).toMatch(/2027-01-14 +U1 +B 01\/14\/27 +5,000.00/);
    expect(shown).toContain("never add them");
  });

  test("that no premium was collected, while an option is still open", async () => {
    const shown = text(await household(), "income", { period: "day" });
    expect(shown).toContain("Option premium: none. Options still open brought in 199.00.");
  });

  test("what I realized in a tax year", async () => {
    const shown = text(await household(), "gains", { period: "2026" });
    expect(shown).toContain("2026-12-31: +300.00 USD.\nShort term 0.00, long term +300.00.");
    expect(shown).toContain("never add them");
  });
});

test("the open premium is unknown while an account's positions are", async () => {
  const w = await world({ at: "2027-01-01T15:00:00Z" });
  const short = [contract("KO", -1, { costBasisMoney: -199 })];
  await w.import([statement(account("U1", "Individual", [1, 1, 1], { positions: short }))]);
  expect(ask(w.reader(), "income").premium_open).toBe(199);
  await w.import([statement(account("U2", "Individual", [1, 1, 1], { positions: null }))]);
  expect(ask(w.reader(), "income").premium_open).toBeNull();
});

test("the page gets a value and the net deposits for each day", async () => {
  const [value, drawdown] = performanceSeries(await household(), { period: "all" });
  expect(value.lines.map(({ values }) => values)).toEqual([
    [14000, 14100, 15362],
    [14000, 14000, 15000],
  ]);
  expect(drawdown.dates).toEqual(["2026-12-29", "2026-12-30", "2026-12-31"]);
});

test.each([
  ["performance", "gain"],
  ["income", "total"],
  ["gains", "realized"],
])("%s fits its tool's schema, and is null for days outside the ledger", async (name, figure) => {
  const data = await household();
  const call = (question) => toolOf(viewOf(name)).call(data, question);
  expect(call({}).totals[figure]).toBeGreaterThan(0);
  for (const question of [{ period: "2019" }, { from: "2030-01-01", to: "2199-12-31" }])
    expect(call(question)).toMatchObject({ covered: false, totals: { [figure]: null, reason: expect.any(String) } });
});
