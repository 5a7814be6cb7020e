import { describe, expect, test } from "vitest";
import { folderOf, lawsOf } from "./households.js";
import { ALL, accountsOf, householdOf, STORIES } from "./stories.js";

/* An answer about some securities, accounts or days has all that belongs to them, and nothing else. */

const YEAR = { period: "2026" };
const law = lawsOf(() => householdOf(accountsOf(ALL)));
const alone = Object.fromEntries(ALL.map((symbol) => [symbol, folderOf(() => householdOf(accountsOf([symbol])))]));

/** These are about the whole household, whatever was asked. */
const OF_HOUSEHOLD = ["attention", "attention_omitted", "weight", "exposure_weight", "notes"];
const without = (keys, answer) =>
  JSON.parse(JSON.stringify(answer, (key, value) => (keys.includes(key) ? undefined : value)));

/** Adds up the numbers that objects have under the same keys. A key is left out where they come to nothing. */
function addedUp(objects) {
  const sums = {};
  for (const [key, value] of objects.flatMap((one) => Object.entries(one ?? {})))
    if (typeof value === "number") sums[key] = Math.round(((sums[key] ?? 0) + value) * 100) / 100;
  return Object.fromEntries(Object.entries(sums).filter(([, sum]) => sum !== 0));
}
const byType = ({ totals }) =>
  Object.fromEntries(
    totals.flatMap((row) => ["count", "amount", "realized_pnl"].map((key) => [`${row.type} ${key}`, row[key]])),
  );

const OF_DAYS = {
  income: (ask, question) => ask("income", question).totals,
  gains: (ask, question) => ask("gains", question).totals,
  activity: (ask, question) => byType(ask("activity", question)),
  washSales: (ask, question) => ask("wash-sales", question).totals,
};

describe("one security", () => {
  const VIEWS = ["positions", "covered-calls", "options", "lots", "activity", "income", "gains", "wheel", "wash-sales"];
  for (const symbol of ALL.filter((name) => name !== "CASH"))
    law(`${symbol} has the answers of a household that has nothing else`, async ({ ask }) => {
      const own = await alone[symbol]();
      for (const name of VIEWS) {
        const [narrowed, whole] = [ask(name, { symbol, ...YEAR }), own.ask(name, YEAR)];
        // With a symbol these say more.
        const keys = [
          ...OF_HOUSEHOLD,
          "not_candidates",
          "purchase_today",
          ...(name === "wheel" ? ["events", "more_events"] : []),
        ];
        expect.soft(without(keys, narrowed), name).toEqual(without(keys, whole));
      }
      expect(ask("performance", { symbol }).by_symbol).toEqual(own.ask("performance").by_symbol);
    });

  law("the household's totals are the sums of those of its securities", async ({ ask }) => {
    const parts = [];
    for (const symbol of ALL) parts.push(await alone[symbol]());
    const totals = {
      ...OF_DAYS,
      lots: (one) => one("lots").totals,
      calendar: (one) => one("calendar").totals,
      wheel: (one) => one("wheel").totals,
      results: (one) => one("performance").results,
      scheduleD: (one) => one("taxes").schedule_d,
      contracts: (one) => one("taxes").section_1256,
      taxedIncome: (one) => one("taxes").income,
    };
    for (const [name, totalOf] of Object.entries(totals))
      expect.soft(addedUp([totalOf(ask, YEAR)]), name).toEqual(addedUp(parts.map((one) => totalOf(one.ask, YEAR))));
  });
});

describe("one account", () => {
  const VIEWS = ["accounts", "summary", "positions", "balances", "covered-calls", "options", "lots", "calendar"];
  const OF_PAST = ["activity", "changes", "history", "performance", "income", "gains", "taxes", "wheel", "wash-sales"];
  // The windows of a loss are the household's, so the stock that has an open one stays out.
  const others = ALL.filter((symbol) => symbol !== "LOST");
  const small = folderOf(() => householdOf(accountsOf(["LOST"])));
  const large = folderOf(() => householdOf([...accountsOf(["LOST"]), ...accountsOf(others, { prefix: "9" })]));

  test.each(Object.keys(STORIES.LOST))("%s has the same answers beside accounts with other stocks", async (account) => {
    const folders = [await large(), await small()];
    for (const name of [...VIEWS, ...OF_PAST]) {
      const [beside, apart] = folders.map(({ ask }) =>
        without([...OF_HOUSEHOLD, "scope"], ask(name, { account, ...YEAR })),
      );
      expect.soft(beside, name).toEqual(apart);
    }
  });

  law("the household's totals are the sums of those of its accounts", ({ ask }) => {
    const { washSales, ...totals } = OF_DAYS;
    for (const [name, totalOf] of Object.entries(totals)) {
      const parts = ["U1", "U2", "U3"].map((account) => totalOf(ask, { account, ...YEAR }));
      expect.soft(addedUp(parts), name).toEqual(addedUp([totalOf(ask, YEAR)]));
    }
  });

  law("a wash sale is shown to the account that sells and to the one that buys", ({ ask }) => {
    const lists = ["found", "do_not_sell", "puts_at_risk", "pending", "broker_adjustments"];
    const counts = (account) => lists.map((list) => ask("wash-sales", { account })[list].length);
    expect(["U1", "U2", "U3"].map(counts)).toEqual([
      [5, 2, 1, 1, 1],
      [2, 0, 1, 0, 0],
      [0, 2, 0, 1, 0],
    ]);
  });
});

law("a year that is cut in two at a day with events is the sum of its parts", ({ ask }) => {
  const days = ["02-20", "03-16", "05-04", "07-01", "07-15", "09-10", "11-16", "12-15"];
  const shifted = (day, by) => new Date(Date.parse(day) + by * 86_400_000).toISOString().slice(0, 10);
  for (const to of days.flatMap((day) => [-1, 0].map((by) => shifted(`2026-${day}`, by))))
    for (const [name, totalOf] of Object.entries(OF_DAYS)) {
      const parts = [totalOf(ask, { from: "2026-01-01", to }), totalOf(ask, { from: shifted(to, 1) })];
      expect.soft(addedUp(parts), `${name} to ${to}`).toEqual(addedUp([totalOf(ask, YEAR)]));
    }
});

law("one type of activity is that part of all of it", ({ ask }) => {
  const { events, totals } = ask("activity", YEAR);
  for (const total of totals)
    expect(ask("activity", { ...YEAR, type: total.type })).toMatchObject({
      totals: [total],
      events: events.filter(({ type }) => type === total.type),
    });
});

law("an option that ended is counted in one part of the year, and a day's value in one", ({ ask }) => {
  const closed = (question) => ask("performance", question).totals.options_closed;
  // The spread's two legs ended on 10 September, and one more option on the last day.
  expect([{ from: "2026-09-10" }, { from: "2026-09-11" }].map(closed)).toEqual([3, 1]);
  const days = (question) => ask("history", question).history.map(({ date }) => date);
  expect([{ to: "2025-12-31" }, { from: "2026-12-31" }].map(days)).toEqual([["2025-12-31"], ["2026-12-31"]]);
});
