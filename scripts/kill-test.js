import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, watch, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { live, weekdays } from "../bench/life.js";
import { serve } from "../bench/service.js";
import { expectedDate } from "../bench/simulator.js";
import { byDay, spanning, statementOf } from "../bench/statements.js";

// Kills `import`, `rebuild` and `run` as they write. After each kill every file must be whole, none may be lost,
// and the same command again must give the answers of one that was never killed.
// Usage: node scripts/kill-test.js [KILLS]

const BINARY = fileURLToPath(new URL("../bin/portfolio-snapshot.cjs", import.meta.url));
const QUESTIONS = ["show positions", "history", "show activity --period all", "show performance --period all"];
const TIMES = /"(fetched_at|generated_at)": *"[^"]*"/g;

const wanted = Number(process.argv[2] ?? 200);
const folder = mkdtempSync(join(tmpdir(), "snapshot-kill-"));
const [base, data] = [join(folder, "base"), join(folder, "data")];
// Over a year, so that the ledger has several files to keep in step.
const days = weekdays(280, expectedDate(Date.now()));
const household = live({ accounts: 3, positions: 60, trades: 600, days });
const month = statementOf(household, spanning(days.slice(-22)));
const service = await serve(() => month, { first_poll_seconds: 0 });

const listed = (place) => readdirSync(place, { recursive: true }).filter((name) => !basename(name).startsWith("."));
const remove = (path) => rmSync(path, { recursive: true, force: true });

/** Counts the changes to files that the command makes, and kills it at the one given. */
async function execute(command, killAt) {
  const child = spawn(process.execPath, [BINARY, ...command.split(" "), "--config", "config.json"], { cwd: folder });
  let changes = 0;
  const places = killAt === undefined ? [] : ["", "raw", "snapshots", "ledger", "state"];
  const watchers = places.map((name) => watch(join(data, name), () => ++changes === killAt && child.kill("SIGKILL")));
  const [output, errors, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  for (const watcher of watchers) watcher.close();
  // Until the last statement is in, the data is stale.
  assert(signal || code === 0 || code === 3, `${command} exited with ${code}: ${errors}`);
  return { output, errors, code, changes, killed: signal !== null };
}

async function answers() {
  const replies = await Promise.all(QUESTIONS.map((question) => execute(`${question} --json`)));
  const texts = [...replies.map(({ output }) => output), readFileSync(join(data, "latest.json"), "utf8")];
  return texts.map((json) => JSON.parse(json.replace(TIMES, '"$1": null')));
}

function checkWhole() {
  const names = listed(data);
  for (const name of listed(base)) assert(names.includes(name) || !/^(raw|snapshots)/.test(name), `${name} was lost`);
  for (const name of names.filter((entry) => /\.(json|gz|html)$/.test(entry))) {
    const bytes = readFileSync(join(data, name));
    if (name.endsWith(".gz")) gunzipSync(bytes);
    else if (name.endsWith(".json")) JSON.parse(bytes);
    else assert.match(String(bytes), /<\/html>\s*$/, `${name} is cut off`);
  }
}

function reset(command) {
  remove(data);
  cpSync(base, data, { recursive: true });
  if (command !== "rebuild") return;
  for (const name of listed(data)) if (/^(ledger.|latest|history)/.test(name)) remove(join(data, name));
}

async function killRepeatedly(command, times) {
  reset(command);
  const unkilled = await execute(command, Infinity);
  const expected = await answers();
  for (let kills = 0, round = 1; kills < times; round++) {
    assert(round < 20 * times, `${command} keeps ending before it is killed`);
    // The golden ratio spreads any number of kills evenly over the changes.
    const killAt = Math.ceil(((round * 0.618034) % 1) * unkilled.changes);
    const where = `${command}, killed at change ${killAt} of ${unkilled.changes}`;
    reset(command);
    if (!(await execute(command, killAt)).killed) continue;
    kills++;
    checkWhole();
    const next = await execute(command);
    assert.equal(next.code, unkilled.code, `${where}: ${next.errors}`);
    assert.deepEqual({ where, answers: await answers() }, { where, answers: expected });
    const litter = readdirSync(data, { recursive: true }).filter((name) => /tmp$|damaged/.test(name));
    assert.deepEqual(litter, [], `${where}, left ${litter}`);
  }
}

try {
  writeFileSync(join(folder, "config.json"), service.config);
  const past = [...spanning(days.slice(10, -12)), ...byDay(days.slice(-12, -8))];
  writeFileSync(join(folder, "past.xml"), statementOf(household, past));
  // It adds days at both ends, and repeats some that are stored.
  const more = [...spanning(days.slice(0, -10)), ...byDay(days.slice(-10, -4))];
  writeFileSync(join(folder, "more.xml"), statementOf(household, more));
  await execute("import past.xml");
  cpSync(data, base, { recursive: true });
  for (const [index, command] of ["import more.xml", "rebuild", "run"].entries())
    await killRepeatedly(command, Math.ceil((wanted - index) / 3));
  console.log(`${wanted} kills, nothing lost or half-written, and the same answers`);
} finally {
  service.close();
  remove(folder);
}
