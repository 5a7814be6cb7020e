import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/world.js";

const files = readdirSync(join(ROOT, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
const source = (file) =>
  readFileSync(join(ROOT, "src", file), "utf8").replace(/^\s*\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm, "");

/** What a file loads when it runs. Types load nothing. */
function imports(file) {
  const found = source(file).matchAll(
    /^(?:import|export) (?!type\b)(?:[^;"]*?from )?"([^"]+)"|\b(?:import|require)\(\s*"([^"]+)"/gm,
  );
  return [...found]
    .map(([, fixed, lazy]) => fixed ?? lazy)
    .map((name) => (name.startsWith(".") ? normalize(join(dirname(file), name)) : name));
}

const under = (...folders) => files.filter((file) => folders.some((folder) => file.startsWith(folder)));

function reach(start) {
  const seen = new Set(start);
  for (const file of seen) if (files.includes(file)) for (const name of imports(file)) seen.add(name);
  return [...seen];
}

const NETWORK = /^(undici|(node:)?(net|tls|https?|http2|dgram|dns|child_process|worker_threads))$/;
const WRITES = /\b(write|append|copy)File|\b(rename|rm|mkdir|open|unlink|utimes|truncate)(Sync)?\(|createWriteStream/;
const matching = (list, pattern) => list.filter((file) => files.includes(file) && pattern.test(source(file)));

test("only the HTTP client opens a connection, and only the simulator listens", () => {
  expect(files.filter((file) => imports(file).some((name) => NETWORK.test(name))).sort()).toEqual([
    "demo/server.ts",
    "http/client.ts",
  ]);
  expect(
    matching(files, /(?<![\w.])(fetch|WebSocket|EventSource)\s*\(|globalThis|NODE_TLS_REJECT|\bimport\((?!\s*")/),
  ).toEqual([]);
  expect(source("demo/server.ts")).not.toMatch(/\b(request|get|connect)\(/);
});

test.each([
  ["model/", /^model\//],
  ["http/", /^(http\/|model\/(clock|errors|secret|loopback)\.ts)/],
  ["sources/", /^(sources|http|model)\//],
  ["portfolio/", /^(portfolio|model)\//],
])("%s reaches only the folders that it may", (folder, allowed) => {
  expect(reach(under(folder)).filter((name) => files.includes(name) && !allowed.test(name))).toEqual([]);
});

test("sources write no file, and portfolio does no I/O and reads no clock", () => {
  expect(reach(under("sources/", "portfolio/")).filter((name) => name.startsWith("node:fs"))).toEqual([]);
  expect(matching(under("portfolio/"), /Date\.now|new Date\(\)|systemClock|process\./)).toEqual([]);
});

test("only the CLI prints", () => {
  expect(matching(files, /console\.|process\.std(out|err)/).filter((file) => !file.startsWith("cli/"))).toEqual([]);
});

test("queries and the MCP server reach neither the network nor a file write", () => {
  const reached = reach(under("query/", "mcp/"));
  expect(reached).toContain("store/read.ts");
  expect([reached.filter((name) => NETWORK.test(name) || name.startsWith("http/")), matching(reached, WRITES)]).toEqual(
    [[], []],
  );
  expect(matching(files, WRITES)).toContain("store/write.ts");
});
