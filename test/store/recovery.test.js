import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { errorReply } from "../../src/demo/flex-service.ts";
import { importFiles } from "../../src/job/import.ts";
import { openImporter } from "../../src/job/importer.ts";
import { isDue } from "../../src/job/plan.ts";
import { publish } from "../../src/job/publish.ts";
import { inWorkspace } from "../../src/job/workspace.ts";
import { deposit, nav } from "../support/activity.js";
import { ask } from "../support/ask.js";
import { accountsOn, deleteDerived, morningAfter, tickUntil } from "../support/days.js";
import { codes } from "../support/snapshot.js";
import { always, MAIN, SPOUSE, world } from "../support/world.js";
import { contract, shares, statement } from "../support/xml.js";

const DAY = "snapshots/2027-01-04.flex_backup.json";
const rawFiles = (w) => readdirSync(join(w.data, "raw")).map((name) => join(w.data, "raw", name));
const cashOn = (w, date) => ask(w.reader(), "summary", { date }).totals.cash;
const made = (time, cash, more) => statement({ cash, header: { whenGenerated: `20270101;${time}` }, ...more });
const pending = (xml) =>
  xml.replace(
    "<FlexStatements",
    "<Message>Realized P/L is not ready and has been disabled for this statement.</Message>$&",
  );

describe("of two statements for one account and date", () => {
  const positions = [shares("AAPL", 10)];
  test.each([
    ["the one that IBKR made later wins", made("090000", 2), made("060000", 1), false],
    [
      "a finished one wins, even against --force",
      made("060000", 2, { positions }),
      pending(made("090000", 1, { positions })),
      true,
    ],
  ])("%s, in any order and after a rebuild", async (_rule, winner, loser, force) => {
    for (const files of [
      [winner, loser],
      [loser, winner],
    ]) {
      const w = await world();
      for (const file of files) await w.import(file, force);
      const results = [w.json().totals.cash];
      const archive = rawFiles(w);
      await importFiles(w.job(), archive);
      results.push(w.json().totals.cash);
      rmSync(join(w.data, "snapshots"), { recursive: true });
      await w.rebuild();
      expect([...results, w.json().totals.cash, rawFiles(w)]).toEqual([2, 2, 2, archive]);
    }
  });

  test("a forced import stays through a rebuild, until IBKR is asked again", async () => {
    const w = await world();
    await morningAfter(w, "2027-01-04", ["U1"]);
    await w.import(accountsOn("2027-01-04", [{ id: "U1", cash: 7 }]), true);
    deleteDerived(w);
    await w.rebuild();
    expect(w.json().totals.cash).toBe(7);
    w.clock.set(w.clock.now() + 60_000);
    await w.run({ force: true });
    expect(w.json().totals.cash).toBe(1000);
  });
});

test("statements of one day that arrive together, as those of several logins do, are all stored", async () => {
  const w = await world();
  const ids = ["U1", "U2", "U3"];
  const { status } = await inWorkspace(w.job(), "import", async (workspace) => {
    const importer = await openImporter(workspace, "catch_up");
    await Promise.all(ids.map((id) => importer.statement(Buffer.from(statement({ id })), null)));
    return publish(workspace, importer.finish());
  });
  expect(status.error).toBeNull();
  expect(w.json("snapshots/2026-12-31.flex_backup.json").accounts.map(({ account_id }) => account_id)).toEqual(ids);
});

describe("what is lost", () => {
  test("from snapshots/ by a restore comes back from raw/ at the next run, with no request", async () => {
    const w = await world({ flex: { logins: [MAIN, SPOUSE] } });
    await morningAfter(w, "2027-01-04", ["U1"], 1009);
    cpSync(join(w.data, "snapshots"), join(w.folder, "backup"), { recursive: true });
    await morningAfter(w, "2027-01-04", ["U1"], ["U2"]);
    cpSync(join(w.folder, "backup"), join(w.data, "snapshots"), { recursive: true });
    expect(ask(w.reader(), "summary", { date: "2027-01-04" }).complete).toBe(false);
    await w.run();
    expect([w.json().totals.cash, w.json().complete, w.json(DAY).accounts[1].origin]).toEqual([
      2000,
      true,
      "web_service",
    ]);
    expect(w.steps("SendRequest")).toHaveLength(3);
  });

  test("from raw/ stays in the snapshots and the ledger through a rebuild", async () => {
    const w = await world();
    await w.import(statement({ cashTransactions: [deposit("20261231", 40)] }));
    rmSync(join(w.data, "raw"), { recursive: true });
    expect((await w.rebuild()).exit_code).toBe(0);
    expect([w.json().totals.cash, ask(w.reader(), "activity").events]).toMatchObject([1000, [{ amount: 40 }]]);
  });

  test("of latest.json makes a run due that asks nobody", async () => {
    const w = await world();
    await w.run();
    rmSync(join(w.data, "latest.json"));
    await tickUntil(w, "2027-01-05T15:00Z");
    expect([w.json().as_of, w.steps("SendRequest").length]).toEqual(["2027-01-04", 1]);
  });

  test.each([
    [DAY, "2027-01-04"],
    ["snapshots/2027-01-05.cpapi_live.json", "2027-01-05"],
  ])("to damage in %s is restored by the command that the message names", async (file, date) => {
    const w = await world({ at: "2027-01-05T16:00Z", gateway: {} });
    await w.run();
    await w.run({ sources: ["gateway"] });
    w.clock.set("2027-01-07T14:00Z");
    await w.run();
    const before = w.json(file).accounts;
    writeFileSync(join(w.data, file), "{");
    expect(() => cashOn(w, date)).toThrow(
      expect.objectContaining({ problem: expect.objectContaining({ fix: expect.stringContaining("rebuild") }) }),
    );
    await w.rebuild();
    const facts = (accounts) => accounts.map(({ origin, broker, raw_files }) => ({ origin, broker, raw_files }));
    expect([facts(w.json(file).accounts), cashOn(w, date)]).toEqual([facts(before), 30771.15]);
  });

  test("to damage in the archive is mended by importing that statement, and a rebuild keeps its snapshot", async () => {
    const w = await world();
    const file = w.write("saved.xml", statement({ positions: [shares("AAPL", 10)] }));
    await w.cli(["import", file]);
    writeFileSync(rawFiles(w)[0], "damaged");
    const raw = () => w.cli(["show", "positions", "--raw"]);
    expect(await raw()).toMatchObject({ code: 65, stderr: expect.stringContaining("import it with --force") });
    expect([(await w.cli(["rebuild"])).code, codes(w.json()), w.json().totals.cash]).toMatchObject([
      0,
      expect.arrayContaining(["store_repaired"]),
      1000,
    ]);
    await w.cli(["import", file, "--force"]);
    expect((await raw()).code).toBe(0);
  });
});

test("a day's file with an unknown code, stale figures or an older version is read through its observations", async () => {
  const w = await world();
  await morningAfter(w, "2027-01-04", [{ id: "U1", positions: [shares("AAPL", 100)] }]);
  await morningAfter(w, "2027-01-05", ["U1"]);
  const day = w.json(DAY);
  Object.assign(day.accounts[0].positions[0], { covered_call_reason: "from_the_future", covered_call_lots: 9 });
  writeFileSync(join(w.data, DAY), JSON.stringify({ ...day, schema_version: 0, attention: [{ code: "new" }] }));
  await w.run();
  expect(ask(w.reader(), "positions", { date: "2027-01-04" }).positions).toMatchObject([{ covered_call_lots: 1 }]);
  expect(readdirSync(join(w.data, "snapshots"))).toHaveLength(2);
});

test("an old statement gives the same candidates from latest.json as without it", async () => {
  const w = await world();
  const positions = [shares("XYZ", 200), contract("XYZ", -1, { expiry: "20261218" })];
  await w.import(statement({ date: "20261130", positions }));
  const { candidates } = ask(w.reader(), "covered-calls");
  expect(candidates).toMatchObject([{ options_listed: true, covered_call_lots_available: 1 }]);
  rmSync(join(w.data, "latest.json"));
  expect(ask(w.reader(), "covered-calls").candidates).toEqual(candidates);
});

test("files and folders of the user's are left alone", async () => {
  const w = await world();
  await w.run();
  const own = [".notes.tmp", "raw/.latest.json.1.tmp", "snapshots/notes.json", "ledger/notes.json", "state/lock/notes"];
  for (const name of own) writeFileSync(join(w.data, name), "mine");
  mkdirSync(join(w.data, "snapshots/.folder.tmp"));
  expect([(await w.run()).exit_code, (await w.rebuild()).exit_code]).toEqual([0, 0]);
  expect(
    own.filter((name) => !existsSync(join(w.data, name)) || readFileSync(join(w.data, name), "utf8") !== "mine"),
  ).toEqual([]);
});

test("status.json lists each source of a run that wrote it twice", async () => {
  const w = await world({ gateway: {} });
  w.statement = () => 1025;
  await w.run();
  w.clock.set("2027-01-05T16:00Z");
  await w.run();
  expect(w.json("status.json").sources.map(({ outcome }) => outcome)).toEqual(["failed", "fetched"]);
});

describe("a date in the future", () => {
  test("is refused on arrival, and the next day is fetched", async () => {
    const w = await world();
    w.statement = () => statement({ date: "20271004" });
    expect([(await w.run()).error.code, rawFiles(w)]).toEqual(["dated_in_future", []]);
    expect([(await morningAfter(w, "2027-01-05", ["U1"])).exit_code, w.json().as_of]).toEqual([0, "2027-01-05"]);
  });

  test("from a clock that was a year ahead neither holds requests back nor outranks a statement", async () => {
    const w = await world({ gateway: {} });
    await w.run();
    w.clock.set("2028-01-05T16:00Z");
    w.intercept = always("/SendRequest", errorReply(1001));
    await w.run();
    expect(w.json().as_of).toBe("2028-01-05");
    // The simulators keep their pace by the same clock.
    for (const server of [w.flex, w.gateway]) server.calls.length = 0;
    w.intercept = () => undefined;
    w.clock.set("2027-01-06T14:00Z");
    expect([ask(w.reader(), "summary").as_of, isDue(w.job().config, w.clock.now(), {})]).toEqual(["2027-01-04", true]);
    expect([(await w.run({ ifDue: true })).exit_code, w.json().as_of]).toEqual([0, "2027-01-05"]);
    expect(ask(w.reader(), "history").history.at(-1).date).toBe("2027-01-05");
  });
});

test("history and returns take the value of the statement that the snapshot took, until a later one restates that day", async () => {
  const w = await world();
  const stating = (date, time, ...rows) =>
    statement({ from: "20270104", date, nav: rows, header: { whenGenerated: time } });
  w.statement = () => stating("20270104", "20270105;090000", nav("20270104", 1000));
  await w.run();
  await w.import(stating("20270104", "20270105;060000", nav("20270104", 1500)), true);
  const values = () => ask(w.reader(), "history").history.map(({ net_liquidation }) => net_liquidation);
  expect([values(), ask(w.reader(), "performance").totals.end_value]).toEqual([[1500], 1500]);
  await w.import(stating("20270105", "20270106;060000", nav("20270104", 1600), nav("20270105", 1700)));
  expect(values()).toEqual([1600, 1700]);
});

test("a reader says when the archive has more than the ledger, and without latest.json gives no total", async () => {
  const w = await world();
  await w.import(statement({}));
  rmSync(join(w.data, "ledger"), { recursive: true });
  expect(codes(ask(w.reader(), "activity"))).toContain("ledger_behind");
  rmSync(join(w.data, "latest.json"));
  expect(await w.cli(["show"])).toMatchObject({ code: 66, stderr: expect.stringContaining("rebuild") });
});

test("what a wrong clock published is replaced at the next tick, with no request", async () => {
  const w = await world({ gateway: {} });
  await w.run();
  w.clock.set("2028-01-05T16:00Z");
  await w.run({ sources: ["gateway"] });
  w.clock.set("2027-01-05T15:00Z");
  for (const file of rawFiles(w)) utimesSync(file, 4e9, 4e9);
  await w.run({ ifDue: true });
  expect([w.json().as_of, w.steps("SendRequest").length, isDue(w.job().config, w.clock.now(), {})]).toEqual([
    "2027-01-04",
    1,
    false,
  ]);
});
