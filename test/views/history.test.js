import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ask } from "../support/ask.js";
import { accountsOn, ids, morningAfter } from "../support/days.js";
import { codes } from "../support/snapshot.js";
import { MAIN, SPOUSE, world } from "../support/world.js";
import { contract, shares, statement } from "../support/xml.js";

describe("history", () => {
  test("a statement by day and many files fill it, never added up, and an old import leaves latest alone", async () => {
    const w = await world();
    await w.import([
      statement({ date: "20261230", cash: 2 }, { date: "20261231", cash: 3 }),
      statement({ date: "20261229", cash: 1 }),
    ]);
    await w.import(statement({ date: "20261228", cash: 0 }));
    expect(readdirSync(join(w.data, "snapshots"))).toHaveLength(4);
    expect(w.json()).toMatchObject({
      as_of: "2026-12-31",
      reference_date: "2026-12-31",
      origin: "file",
      totals: { cash: 3 },
    });
    expect(ask(w.reader(), "history").history.map(({ cash }) => cash)).toEqual([0, 1, 2, 3]);
    expect(w.json("snapshots/2026-12-31.flex_backup.json")).not.toHaveProperty("changes");
  });

  test("a write merges by account, and a refused file does not stop the others", async () => {
    const w = await world();
    await w.import(statement({ id: "U1" }, { id: "U2" }));
    const { status } = await w.import(["not,xml", statement({ id: "U2", cash: 5 })]);
    expect([
      status.exit_code,
      w.json("snapshots/2026-12-31.flex_backup.json").accounts.map(({ cash }) => cash),
    ]).toEqual([65, [1000, 5]]);
  });

  test("an import replaces a fetched observation only with --force, and the archive keeps both", async () => {
    const w = await world();
    await morningAfter(w, "2027-01-04", ["U1"]);
    const edited = accountsOn("2027-01-04", [{ id: "U1", cash: 7 }]);
    expect([(await w.import(edited)).arrivals[0].kept.length, w.json().totals.cash]).toEqual([1, 1000]);
    await w.import(edited, true);
    expect([w.json().totals.cash, readdirSync(join(w.data, "raw")).length]).toEqual([7, 2]);
  });

  test("history.json is rebuilt from the snapshots", async () => {
    const w = await world();
    await morningAfter(w, "2027-01-04", ["U1", "U2"]);
    await morningAfter(w, "2027-01-05", ["U1", "U2"]);
    const index = w.json("history.json");
    rmSync(join(w.data, "history.json"));
    expect(ask(w.reader(), "history").history).toHaveLength(2);
    await w.run();
    expect(w.json("history.json")).toEqual(index);
  });

  test("an account counts on the day that it is closed, and not after it", async () => {
    const w = await world({ accounts: { U2: { closed_on: "2026-12-30" } } });
    await w.import(["20261229", "20261230", "20261231"].map((date) => accountsOn(date, ["U1", { id: "U2", cash: 5 }])));
    expect(ask(w.reader(), "history").history.map(({ cash }) => cash)).toEqual([1005, 1005, 1000]);
    const cashOn = (date) => ask(w.reader(), "summary", { date }).totals.cash;
    expect([cashOn("2026-12-30"), cashOn("2026-12-31")]).toEqual([1005, 1000]);
  });

  test("live data also counts up to the day that its account is closed", async () => {
    const accounts = Object.entries({ U1: 1000, U2: 5 }).map(([id, cash]) => ({
      id,
      customerType: "Individual",
      cash,
      positions: [],
    }));
    const w = await world({
      at: "2027-01-05T16:00:00Z",
      gateway: { accounts },
      accounts: { U2: { closed_on: "2027-01-05" } },
    });
    await w.run({ sources: ["gateway"] });
    w.clock.set("2027-01-06T16:00:00Z");
    await w.run({ sources: ["gateway"] });
    expect(ask(w.reader(), "history").history.map(({ cash }) => cash)).toEqual([1005, 1000]);
  });

  test("past totals are converted at their own day's rates", async () => {
    const w = await world();
    const day = (date, rate) => [
      { date },
      { id: "U2", date, base: "CHF", cash: 800, rates: [{ fromCurrency: "USD", toCurrency: "CHF", rate }] },
    ];
    await w.import(statement(...day("20261230", 1), ...day("20261231", 0.8)));
    expect(ask(w.reader(), "history").history.map(({ net_liquidation }) => net_liquidation)).toEqual([1800, 2000]);
    expect(w.json().changes).toMatchObject({
      net_liquidation_change: 200,
      accounts: [{}, { net_liquidation_change: 0 }],
    });
    expect(ask(w.reader(), "summary", { date: "2026-12-30", account: "U1" }).accounts).toMatchObject([
      { weight: 0.555556 },
    ]);
  });
});

test("one account's change is converted by another's rates", async () => {
  const w = await world();
  const day = (date, rate) => [
    { date, rates: [{ fromCurrency: "EUR", toCurrency: "USD", rate }] },
    { id: "U2", date, base: "EUR" },
  ];
  await w.import(statement(...day("20261230", 1.1), ...day("20261231", 1.2)));
  expect(ask(w.reader(), "changes", { account: "U2", from: "2026-12-30" }).net_liquidation_change).toBe(100);
});

describe("the household", () => {
  test("is every account observed until a login delivers, and then what the logins deliver, each once", async () => {
    const w = await world({ flex: { logins: [MAIN, SPOUSE] } });
    await w.import(accountsOn("2027-01-04", ["FRIEND"]));
    expect(ids(w.json().accounts)).toEqual(["FRIEND"]);
    await morningAfter(w, "2027-01-04", ["U1", "JOINT"], ["JOINT"]);
    expect([ids(w.json().accounts), w.json().totals.cash]).toEqual([["JOINT", "U1"], 2000]);
    await w.import(accountsOn("2027-01-05", ["FRIEND"]));
    expect(w.json().left_out_accounts).toMatchObject([{ account_id: "FRIEND", reason: "outside" }]);
    expect(w.json().as_of).toBe("2027-01-04");
    expect([
      ask(w.reader(), "summary", { date: "2027-01-04" }).totals.cash,
      ask(w.reader(), "history").history,
    ]).toMatchObject([2000, [{ cash: 2000 }]]);
    expect(ask(w.reader(), "history", { account: "friend" }).history).toHaveLength(2);
  });

  test("include overrides it either way", async () => {
    const w = await world({ accounts: { U2: { include: false }, OTHER: { include: true } } });
    expect((await morningAfter(w, "2027-01-04", ["U1", "U2"])).exit_code).toBe(3);
    expect([ids(w.json().accounts), codes(w.json())]).toEqual([["U1"], ["account_unobserved"]]);
    await w.import(accountsOn("2027-01-04", ["OTHER"]));
    expect([ids(w.json().accounts), w.json().complete]).toEqual([["OTHER", "U1"], true]);
  });

  test("is incomplete while a login has never delivered", async () => {
    const w = await world({ flex: { logins: [MAIN, SPOUSE] } });
    await morningAfter(w, "2027-01-04", ["U1"], 1015);
    expect([w.json().complete, codes(w.json())]).toEqual([false, ["account_unobserved", "source_failed"]]);
  });

  test("an account that is no longer delivered leaves the totals, and is reported until the config ends or excludes it", async () => {
    const w = await world();
    await morningAfter(w, "2027-01-04", ["U1", "U2"]);
    await morningAfter(w, "2027-01-05", [{ id: "U1", cash: 2000 }]);
    expect(w.json()).toMatchObject({
      totals: { cash: 2000 },
      attention: [{ code: "account_missing", account_id: "U2" }],
      changes: { removed_accounts: [{ account_id: "U2" }] },
    });
    expect(ask(w.reader(), "history")).toMatchObject({ history: [{ cash: 2000 }, { cash: 2000 }], cash_change: null });
    await morningAfter(w, "2027-02-02", ["U1"]);
    expect([codes(w.json()), w.json().changes.removed_accounts]).toEqual([["account_missing"], []]);
    w.config.accounts = { U2: { include: false } };
    await w.run();
    expect(codes(w.json())).toEqual([]);
    delete w.config.accounts;
    await morningAfter(w, "2027-03-03", ["U1"]);
    expect([codes(w.json()), w.json().complete]).toEqual([["account_missing"], false]);
    w.config.accounts = { U2: { closed_on: "2027-01-04" } };
    await w.run();
    expect([codes(w.json()), w.json().complete]).toEqual([[], true]);
  });

  test("an account that stops in a statement by day, or whose login is removed, is not counted beside its assets", async () => {
    const w = await world({ flex: { logins: [MAIN, SPOUSE] } });
    await morningAfter(w, "2027-01-04", ["U1", "U2"], ["U3"]);
    w.config.flex.logins = [MAIN];
    w.clock.set("2027-01-06T14:00Z");
    w.statement = () =>
      statement({ date: "20270104" }, { id: "U2", date: "20270104" }, { date: "20270105", cash: 2000 });
    await w.run();
    expect([w.json().totals.cash, ids(w.json().changes.removed_accounts)]).toEqual([2000, ["U2", "U3"]]);
  });

  test("an account that stops within the very first download is reported too", async () => {
    const w = await world();
    w.statement = () => statement({ date: "20270101" }, { id: "U2", date: "20270101" }, { date: "20270104" });
    await w.run();
    expect([codes(w.json()), ask(w.reader(), "history").history[0].cash]).toEqual([["account_missing"], 2000]);
  });

  test("logins without names keep their own accounts when one is removed", async () => {
    const w = await world({ flex: { logins: [MAIN, SPOUSE].map(({ name, ...login }) => login) } });
    await morningAfter(w, "2027-01-04", ["U1"], ["U2"]);
    w.config.flex.logins.shift();
    expect([(await w.run()).sources[0].outcome, ids(w.json().accounts)]).toEqual(["up_to_date", ["U2"]]);
  });

  test("renaming a login keeps its accounts, and a new query is asked anew", async () => {
    const w = await world();
    await morningAfter(w, "2027-01-04", ["U1"], ["U1"]);
    w.config.flex.logins = [{ ...MAIN, name: "renamed" }];
    expect((await w.run()).sources[0].outcome).toBe("up_to_date");
    w.config.flex.logins = [{ ...MAIN, query_id: "333" }];
    expect((await w.run()).sources[0].outcome).toBe("fetched");
  });
});

test("a failed login's account is carried over, and then all are compared with the last date that all had", async () => {
  const w = await world({ flex: { logins: [MAIN, SPOUSE] } });
  const spouse = (cash) => [{ id: "U2", cash, positions: [shares("AAPL", 100)] }];
  await morningAfter(w, "2027-01-04", ["U1"], spouse(10));
  await morningAfter(w, "2027-01-05", ["U1"], 1009);
  expect(w.json()).toMatchObject({
    as_of: "2027-01-05",
    stale_after: "2027-01-06T17:00:00.000Z",
    complete: false,
    totals: { cash: 1010, carried_over_accounts: ["U2"], covered_call_lots_available: 0 },
    covered_call_candidates: [],
    changes: { unrefreshed_accounts: [{ account_id: "U2" }] },
  });
  expect(ids(w.json("snapshots/2027-01-05.flex_backup.json").accounts)).toEqual(["U1"]);
  expect(ask(w.reader(), "history").history.at(-1).cash).toBeNull();

  await morningAfter(w, "2027-01-06", ["U1"], spouse(15));
  expect(w.json()).toMatchObject({ complete: true, totals: { covered_call_lots_available: 1 } });
  expect(w.json().changes.accounts).toMatchObject([
    { from: "2027-01-04" },
    { from: "2027-01-04", to: "2027-01-06", cash_change: 5 },
  ]);
  expect(ask(w.reader(), "history").history.map(({ cash }) => cash)).toEqual([1010, null, 1015]);
  expect(ask(w.reader(), "summary", { date: "2027-01-05" }).complete).toBe(false);
});

test("changes name what was opened, closed, resized and freed, and a new account is no gain", async () => {
  const w = await world();
  const call = contract("AAPL", -1);
  await morningAfter(w, "2027-01-04", [
    { id: "U1", positions: [shares("AAPL", 100), call, shares("ABC", 100), shares("FB", 1, { conid: 5 })] },
  ]);
  const positions = [shares("AAPL", 100), shares("ABC", 200), shares("NEW", 1), shares("META", 1, { conid: 5 })];
  await morningAfter(w, "2027-01-05", [
    { id: "U1", cash: 900, positions },
    { id: "U2", cash: 1e6 },
  ]);
  expect(w.json().changes).toMatchObject({
    previous_as_of: "2027-01-04",
    net_liquidation_change: 5050,
    cash_change: -100,
    added_accounts: [{ account_id: "U2" }],
  });
  const answer = ask(w.reader(), "changes");
  expect(answer.position_changes.map(({ symbol, change, lots_freed }) => [symbol, change, lots_freed])).toEqual([
    ["AAPL", "lots_freed", 1],
    [call.symbol, "closed", 0],
    ["ABC", "resized", 0],
    ["NEW", "opened", 0],
  ]);
  expect(ask(w.reader(), "changes", { from: "2027-01-04", to: "2027-01-05" }).position_changes).toEqual(
    answer.position_changes,
  );
  expect(ask(w.reader(), "changes", { account: "U2" })).toMatchObject({
    net_liquidation_change: null,
    position_changes: [],
  });
});
