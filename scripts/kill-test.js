import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { writeStatement } from "../bench/statements.js";

// Kills imports at random moments, and checks after each that nothing stored is lost or half-written.
// Usage: node scripts/kill-test.js [ROUNDS]

const BINARY = fileURLToPath(new URL("../bin/portfolio-snapshot.cjs", import.meta.url));
const rounds = Number(process.argv[2] ?? 200);
const folder = mkdtempSync(join(tmpdir(), "snapshot-kill-"));
const data = join(folder, "data");
const json = (file) => JSON.parse(readFileSync(join(data, file), "utf8"));
const visible = (name) => readdirSync(join(data, name)).filter((entry) => !entry.startsWith("."));
const dayOf = (round) => new Date(Date.UTC(2020, 0, 2 + (round >> 1))).toISOString().slice(0, 10);

/** Each date comes twice with other figures, so that files are both added and replaced. */
async function importRound(round, killAfter) {
  writeStatement(join(folder, "statement.xml"), {
    accounts: 3,
    positions: 900,
    dates: [dayOf(round)],
    seed: round + 1,
  });
  const started = performance.now();
  const child = spawn(process.execPath, [BINARY, "import", "statement.xml", "--data-dir", data], {
    cwd: folder,
    stdio: "ignore",
  });
  const timer = killAfter && setTimeout(() => child.kill("SIGKILL"), killAfter);
  const [code, signal] = await once(child, "exit");
  clearTimeout(timer);
  assert(signal || code === 0, `round ${round} exited with ${code}`);
  return { killed: signal !== null, took: performance.now() - started };
}

function check(before) {
  const now = { snapshots: visible("snapshots"), raw: visible("raw"), asOf: json("latest.json").as_of };
  for (const kind of ["snapshots", "raw"])
    for (const name of before?.[kind] ?? []) assert(now[kind].includes(name), `${name} was lost`);
  assert(now.asOf >= (before?.asOf ?? ""), "latest.json went back in time");
  assert.equal(json("latest.json").accounts.flatMap(({ positions }) => positions).length, 900);
  for (const file of ["status.json", "snapshot.schema.json"]) json(file);
  for (const name of now.raw.filter((entry) => !before?.raw.includes(entry)))
    gunzipSync(readFileSync(join(data, "raw", name)));
  const index = json("history.json").observations;
  for (const name of now.snapshots.sort().slice(-2)) {
    const { as_of, accounts } = json(`snapshots/${name}`);
    const rows = index.filter((row) => row.as_of === as_of);
    if (rows.length > 0)
      assert.deepEqual(
        rows.map(({ cash }) => cash),
        accounts.map(({ cash }) => cash),
        "the index is wrong",
      );
  }
  return now;
}

try {
  await importRound(0);
  let { took } = await importRound(1);
  let state = check();
  let kills = 0;
  for (let round = 2; kills < rounds; round++) {
    // The first half of a run is start-up, which writes nothing.
    const result = await importRound(round, took * (0.5 + Math.random() * 0.6));
    if (result.killed) kills++;
    took = result.killed ? took * 1.02 : result.took;
    state = check(state);
  }
  await importRound(0);
  assert.equal(json("history.json").observations.length, 3 * check(state).snapshots.length);
  assert.deepEqual(
    readdirSync(data, { recursive: true }).filter((name) => /\.tmp$|damaged/.test(name)),
    [],
  );
  console.log(`${kills} kills, ${state.snapshots.length} dates stored, nothing lost or half-written`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
