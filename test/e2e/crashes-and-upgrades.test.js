import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { openDataset } from "../../src/query/open.ts";
import { ask } from "../support/ask.js";
import { codes } from "../support/snapshot.js";
import { BINARY, cli, ROOT, start, storedText, temporaryFolder, world } from "../support/world.js";
import { shares, statement } from "../support/xml.js";

const everything = (folder) => readdirSync(folder, { recursive: true }).sort();

test("SIGKILL at random moments loses nothing", async () => {
  const { done } = start(process.execPath, [join(ROOT, "scripts/kill-test.js"), "6"], {});
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining("6 kills") });
});

test("a disk that takes no more leaves every stored file as it was", async () => {
  const w = await world();
  await w.import(statement({}));
  const before = [w.json(), w.json("snapshots/2026-12-31.flex_backup.json")];
  const file = w.write(
    "large.xml",
    statement({ positions: Array.from({ length: 300 }, (_, index) => shares(`S${index}`, 1, { conid: index + 1 })) }),
  );
  // A limit on file size fails a write part of the way through, as a full disk does.
  const limited = start(
    "/bin/sh",
    ["-c", 'trap "" XFSZ; ulimit -f 64; exec "$@"', "sh", process.execPath, BINARY, "import", file],
    { cwd: w.folder },
  );
  expect(await limited.done).toMatchObject({ code: 74, stderr: expect.stringContaining("Cannot write") });
  expect([w.json(), w.json("snapshots/2026-12-31.flex_backup.json")]).toEqual(before);
  expect([
    everything(w.data).filter((name) => name.endsWith(".tmp")),
    ask(w.reader(), "history").history.length,
  ]).toEqual([[], 1]);
});

test("a read-only folder stops the run before IBKR is asked", async () => {
  const w = await world();
  await w.import(statement({}));
  const job = w.job();
  for (const name of ["", "data", ...everything(w.data).map((entry) => `data/${entry}`)])
    chmodSync(join(w.folder, name), 0o777);
  chmodSync(join(w.data, "snapshots"), 0o555);
  const { runOnce } = await import("../../src/job/run.ts");
  // Permissions do not bind root.
  const isRoot = process.geteuid?.() === 0;
  if (isRoot) process.seteuid(65534);
  const { status } = await runOnce(job, {}).finally(() => isRoot && process.seteuid(0));
  chmodSync(join(w.data, "snapshots"), 0o755);
  expect([status.exit_code, w.flex.calls]).toEqual([74, []]);
});

test("imports that start together lose no account", async () => {
  const w = await world();
  const ids = ["U1", "U2", "U3", "U4"];
  const results = await Promise.all(
    ids.map((id) => cli(w.folder, ["import", w.write(`${id}.xml`, statement({ id }))])),
  );
  expect(results.filter(({ code }) => code !== 0 && code !== 75)).toEqual([]);
  expect(w.json().accounts.map(({ account_id }) => account_id)).toEqual(
    ids.filter((_, index) => results[index].code === 0),
  );
});

describe.each([
  ["cut off", '{"schema_version": 1, "acc'],
  ["of the wrong shape", "[null]"],
])("a file that is %s", (_name, damage) => {
  async function afterDamageTo(file) {
    const w = await world();
    await w.run();
    w.clock.set("2027-01-06T14:00Z");
    await w.run();
    const before = w.json();
    writeFileSync(join(w.data, file), damage);
    w.clock.set("2027-01-06T15:00Z");
    expect((await w.run()).exit_code).toBe(0);
    expect(w.json().totals.net_liquidation).toBe(before.totals.net_liquidation);
    return w;
  }

  test.each(["latest.json", "history.json", "status.json"])("%s is rebuilt", async (file) => {
    const w = await afterDamageTo(file);
    expect([
      w.json(file).schema_version > 0,
      ask(w.reader(), "history").history.length,
      w.steps("SendRequest").length,
    ]).toEqual([true, 3, 2]);
  });

  test.each([
    "state/requests.json",
    "settings.json",
    "ledger/2027.json",
    "state/option-directory.json",
    "snapshots/2027-01-04.flex_backup.json",
    "snapshots/2027-01-05.flex_backup.json",
  ])("%s is set aside, and that is said", async (file) => {
    const w = await afterDamageTo(file);
    const kept = everything(w.data).find((name) => name.startsWith(`${file}.damaged-`));
    expect([readFileSync(join(w.data, kept), "utf8"), w.json().as_of]).toEqual([damage, "2027-01-05"]);
    expect(codes(w.json())).toContain("store_repaired");
  });
});

test("data of a newer format is refused and left alone", async () => {
  const w = await world();
  await w.import(statement({}));
  const file = "snapshots/2026-12-31.flex_backup.json";
  writeFileSync(join(w.data, file), '{"schema_version":2}');
  expect([(await w.import(statement({}))).status.error.code, w.json(file)]).toEqual([
    "newer_format",
    { schema_version: 2 },
  ]);
});

test("a data folder of schema version 1 opens whole, and takes new data", async () => {
  const folder = temporaryFolder();
  cpSync(join(ROOT, "test/fixtures/data-v1"), join(folder, "data"), { recursive: true });
  const ask = async (...args) => JSON.parse((await cli(folder, [...args, "--json"])).stdout);
  expect(await ask("show", "summary")).toMatchObject({
    source: "cpapi_live",
    as_of: "2026-12-31",
    totals: { net_liquidation: 298321.09, covered_call_lots_available: 6 },
  });
  expect((await ask("show", "positions", "--date", "2026-12-29", "--symbol", "AAPL", "--raw")).raw).toHaveLength(3);
  expect(await ask("status")).toMatchObject({ last_run: { outcome: "ok" }, warnings: [] });
  writeFileSync(join(folder, "next.xml"), statement({ id: "U1000001", date: "20270101" }));
  expect(await ask("import", "next.xml")).toMatchObject({ exit_code: 0, accounts: { length: 3 } });
  expect((await ask("history", "--account", "U1000001")).history.map(({ net_liquidation }) => net_liquidation)).toEqual(
    [185308, 187180.25, 187180.25, 187180.25, 1000],
  );
  expect(everything(folder).filter((name) => name.includes("damaged"))).toEqual([]);
});

test.each(["data-v2", "data-v3"])("the folder %s opens whole with its ledger, and takes new data", async (fixture) => {
  const folder = temporaryFolder();
  cpSync(join(ROOT, "test/fixtures", fixture), join(folder, "data"), { recursive: true });
  const show = async (...args) => JSON.parse((await cli(folder, ["show", ...args, "--json"])).stdout);
  const december = ["--period", "2026-12"];
  const figures = () =>
    Promise.all(["performance", "income", "gains", "wash-sales", "activity"].map((view) => show(view, ...december)));
  const expected = [
    // No day is lacking, but these statements have no Starting Cash to check the rows against.
    {
      covered: false,
      gaps: [],
      unexplained: [],
      unchecked: [{ text: expect.stringContaining("Tick Starting Cash") }],
      totals: { net_flows: 5000 + 600, gain: 110000 - 100000 - 5600 },
    },
    { totals: { dividends: 100, withholding_tax: -15, interest: 8 * 1.25, premium_collected: 200 } },
    { totals: { long_term: 10419, short_term: -1000 } },
    { found: [{ alias: "Joint", sold_on: "2026-12-10", loss_disallowed: 1000 }] },
    { events: { length: 11 } },
  ];
  expect(await figures()).toMatchObject(expected);
  writeFileSync(join(folder, "next.xml"), statement({ id: "U2", date: "20270101" }));
  expect((await cli(folder, ["import", "next.xml"])).code).toBe(0);
  expect(await show("income", ...december, "--account", "U1")).toMatchObject(expected[1]);
  expect(everything(folder).filter((name) => name.includes("damaged"))).toEqual([]);
});

test("the folder data-v3 keeps the closing price of an assignment, without raw/", () => {
  const data = join(temporaryFolder(), "data");
  cpSync(join(ROOT, "test/fixtures/data-v3"), data, { recursive: true });
  rmSync(join(data, "raw"), { recursive: true });
  const dataset = openDataset(data, () => Date.parse("2027-01-09T15:00:00Z"));
  // A 52 call on shares bought at 50 was sold for 90, and assigned with the stock at 55.
  expect(ask(dataset, "performance", { account: "U9", period: "all" }).by_symbol).toMatchObject([
    { share_gain: 500, option_gain: 90 - 300 },
  ]);
});

test("an upgrade empties the names that earlier releases archived, and keeps each file's own name", async () => {
  const folder = temporaryFolder();
  const data = join(folder, "data");
  cpSync(join(ROOT, "test/fixtures/data-v1"), data, { recursive: true });
  const file = join(data, "raw/2026-12-29.6d7e87b3657a.flex.xml.gz");
  const named = String(gunzipSync(readFileSync(file))).replace("<AccountInformation ", '$&name="Pat Holder" ');
  writeFileSync(file, gzipSync(named));
  writeFileSync(join(folder, "next.xml"), statement({ id: "U1000001", date: "20270101" }));
  expect((await cli(folder, ["import", "next.xml"])).code).toBe(0);
  expect(storedText(data)).not.toMatch(/Pat Holder|queryName="[^"]/);
  expect(String(gunzipSync(readFileSync(file)))).toBe(named.replace("Pat Holder", "").replace('"Snapshot"', '""'));
});

test.each([
  ["reads raw/ again for the new fields", false, 2],
  ["keeps its rows when raw/ is gone", true, 1],
])("an upgraded ledger %s", async (_, isGone, reader) => {
  const folder = temporaryFolder();
  const data = join(folder, "data");
  cpSync(join(ROOT, "test/fixtures/data-v2"), data, { recursive: true });
  if (isGone) rmSync(join(data, "raw"), { recursive: true });
  writeFileSync(join(folder, "next.xml"), statement({ id: "U2", date: "20261231" }));
  expect((await cli(folder, ["import", "next.xml"])).code).toBe(0);
  const year = JSON.parse(readFileSync(join(data, "ledger/2026.json")));
  expect(year.files.find(({ raw_file }) => raw_file.includes("3a6dfe98a22d")).reader).toBe(reader);
  expect([year.schema_version, year.transfers[0].cost_basis]).toEqual([2, null]);
  const income = await cli(folder, ["show", "income", "--period", "2026-12", "--account", "U1", "--json"]);
  expect(JSON.parse(income.stdout).totals.dividends).toBe(100);
});
