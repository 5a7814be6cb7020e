import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deposit, dividend, trade } from "../support/activity.js";
import { CALLED_AWAY, DAY, month } from "../support/december.js";
import { cli, stoppedClock, temporaryFolder } from "../support/world.js";
import { shares, statement } from "../support/xml.js";

async function imported(...statements) {
  const folder = temporaryFolder();
  const files = statements.map((xml, number) => {
    writeFileSync(join(folder, `${number}.xml`), xml);
    return `${number}.xml`;
  });
  const env = stoppedClock("2027-01-01T14:05:00Z");
  const run = async (...args) => (await cli(folder, [...args, "--data-dir", "data"], { env })).stdout;
  await run("import", ...files);
  return {
    run,
    text: (...args) => run("show", "activity", ...args),
    json: async (...args) => JSON.parse(await run("show", "activity", "--json", ...args)),
  };
}

test("activity answers from statements without positions, by account, symbol, type and period", async () => {
  const cashTransactions = [deposit("20261201", 500), dividend("20261215", "AAPL", 26)];
  const other = month({ id: "U2", positions: null, trades: [trade(DAY, "KO", 10, 60)] });
  const { json, text } = await imported(statement(month({ ...CALLED_AWAY, cashTransactions, positions: null }), other));
  const types = async (...args) => (await json(...args)).events.map(({ type }) => type);
  expect(await json()).toMatchObject({
    period: { from: "2026-12-02", to: "2026-12-31" },
    gaps: [],
    // These statements have no Starting Cash.
    covered: false,
    unchecked: [{ account_id: "U1" }, { account_id: "U2" }],
    totals: [
      { type: "buy", amount: -600 },
      { type: "assignment", amount: 25000, realized_pnl: 10419 },
      { type: "dividend", amount: 26 },
    ],
  });
  expect(await types("--account", "U2")).toEqual(["buy"]);
  expect(await types("--symbol", "aapl")).toEqual(["assignment", "dividend"]);
  expect(await types("--type", "deposit", "--period", "2026")).toEqual(["deposit"]);
  expect(await text()).toContain("Assigned on 1 AAPL Dec 18 250 call: sold 100 shares, gain 10,419 long term");
});

test("shares that appear between two stored statements with no event are unexplained", async () => {
  const bought = [trade(DAY, "KO", 10, 60)];
  const { json, text } = await imported(
    statement(month({ date: "20261217", positions: [shares("KO", 100)] })),
    statement(month({ positions: [shares("KO", 114)], cash: 400, trades: bought })),
  );
  expect((await json()).unexplained).toMatchObject([
    { symbol: "KO", difference: 4, from: "2026-12-18", to: "2026-12-31" },
  ]);
  expect(await text()).toContain("The position in KO is 4 higher than the events");
});

test("a malformed row costs its day and not the snapshot, and is named until a sound statement has those days", async () => {
  const november = statement(month({ from: "20261102", date: "20261130" }));
  const december = (amount) =>
    statement(month({ positions: [shares("KO", 100)], cashTransactions: [deposit(DAY, amount)] }));
  const faults = async ({ run }) =>
    JSON.parse(await run("show", "--json")).attention.filter(({ code }) => code === "activity_unreadable");
  const broken = await imported(november, december("1,5"));
  const cause = expect.stringMatching(/^A row of "Cash Transactions" on 2026-12-18 .*"1,5"/);
  expect(await faults(broken)).toMatchObject([{ severity: "warning", account_id: "U1", message: cause }]);
  const { as_of, covered, gaps } = await broken.json("--period", "all");
  expect([as_of, covered]).toEqual(["2026-12-31", false]);
  expect(gaps).toMatchObject([{ from: "2026-12-18", to: "2026-12-18", sections: ["cash"], fix: cause }]);
  expect(gaps[0].fix).not.toContain("Tick");
  expect(await broken.run("doctor")).toContain('amount="1,5"');
  expect(await faults(await imported(november, december("1,5"), december(1.5)))).toEqual([]);
});

test("with a query for holdings alone, the totals are unknown and the boxes are named", async () => {
  const { json, text } = await imported(statement({ positions: [shares("KO", 100)] }));
  const { covered, totals, events } = await json("--type", "dividend");
  expect([covered, events, totals]).toEqual([
    false,
    [],
    [{ type: "dividend", count: 0, amount: null, realized_pnl: null }],
  ]);
  expect(await text()).toContain('"Cash Transactions"');
});
