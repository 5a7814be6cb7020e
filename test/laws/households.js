import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { addDays, weekdayBefore, weekdayOnOrBefore } from "../../src/model/dates.ts";
import { openDataset } from "../../src/query/open.ts";
import { ask } from "../support/ask.js";
import { randomHousehold } from "../support/random-household.js";
import { world } from "../support/world.js";

/** What random trades seldom bring about. */
function rareEvents({ market, accounts: [taxable, joint, ira, otherIra], to }) {
  // It falls further than the euro can rise, so that it is a loss in dollars too.
  const stock = market.stock("FALL", (day) => (day < addDays(to, -60) ? 130 : 60), { currency: "EUR" });
  const odd = market.stock("ODD", () => 20, { currency: "GBP" });
  const called = market.stock("GONE", (day) => (day < addDays(to, -190) ? 30 : 36), { currency: "EUR" });
  const daysAgo = (age) => weekdayOnOrBefore(addDays(to, -age));
  const option = (right, strike) => market.option(stock, right, strike, addDays(to, 14));
  const [first, second] = [175, 140].map((age) => market.option(called, "call", 32, daysAgo(age)));
  const order = ({ id }, age, ...legs) => ({
    on: daysAgo(age),
    kind: "order",
    account: id,
    legs: legs.map(([security, quantity]) => ({ security, quantity })),
  });
  return [
    // A campaign with a dividend and a roll at a loss, whose shares are called away.
    order(joint, 210, [called, 200], [first, -2]),
    { on: daysAgo(200), kind: "dividend", security: called, perShare: 0.4, payOn: daysAgo(185) },
    order(joint, 182, [first, 2], [second, -2]),
    { on: daysAgo(150), kind: "cash_transfer", account: otherIra.id, to: ira.id, amount: 9000 },
    // A recent loss, with a put and a call in the money and a put spread. ODD is short of a lot.
    order(taxable, 350, [stock, 700]),
    order(joint, 100, [odd, 70]),
    order(taxable, 50, [option("call", 55), -1]),
    order(taxable, 12, [stock, -300]),
    order(ira, 8, [option("put", 65), -1]),
    order(joint, 5, [option("put", 58), -2], [option("put", 52), 2]),
  ];
}

/**
 * Returns the function that gives the answers of one data folder. Its first call imports what `make` returns: the
 * statements as `files`, the clock's `at` and the `config`. It gives those too.
 */
export function folderOf(make) {
  let folder;
  let opened;
  afterAll(() => folder && rmSync(folder, { recursive: true }));
  async function open() {
    const made = make();
    const w = await world({ at: made.at, ...made.config });
    await w.import(made.files);
    // A world ends with its test.
    folder = mkdtempSync(join(tmpdir(), "snapshot-laws-"));
    cpSync(w.data, folder, { recursive: true });
    const data = openDataset(folder, w.clock.now);
    return { ...made, data, latest: w.json(), ask: (name, question) => ask(data, name, question) };
  }
  return () => (opened ??= open());
}

/** Returns a `test` whose body gets such a folder. */
export function lawsOf(make) {
  const opened = folderOf(make);
  return (name, check) => test(name, async () => void (await check(await opened())));
}

/** A random household with something for every view. Statements end on its last two days, and on the last of 2025. */
export function busyHousehold(seed) {
  const household = randomHousehold(seed, { kinds: ["taxable", "joint", "roth", "traditional"], planned: rareEvents });
  const { from, to, at, config } = household;
  const periods = [
    { from, to: "2025-12-31" },
    { from: "2026-01-01", to: weekdayBefore(to) },
    { from: to, to },
  ];
  return { household, at, config, files: periods.map((period) => household.statement(period)) };
}
