import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import project from "../../package.json" with { type: "json" };
import { BINARY, childEnv, cli, ROOT, start, temporaryFolder, world } from "../support/world.js";
import { statement } from "../support/xml.js";

/** Runs the CLI with a script loaded ahead of it. */
function preloaded(folder, script, args) {
  writeFileSync(join(folder, "preload.cjs"), script);
  return start(process.execPath, ["-r", "./preload.cjs", BINARY, ...args], { cwd: folder }).done;
}

describe("the bundle", () => {
  test("gives the stack of a bug in source files and lines", async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "a.xml"), statement({}));
    const fault = 'Intl.DateTimeFormat = class { constructor() { throw new Error("planted"); } };';
    const { code, stderr } = await preloaded(folder, fault, ["import", "a.xml"]);
    const [, line] = /planted\\n.*?at wallTime \([^)]*src.model.dates\.ts:(\d+):\d+\)/.exec(stderr);
    const source = readFileSync(join(ROOT, "src/model/dates.ts"), "utf8").split("\n");
    expect([code, source[line - 1]]).toEqual([70, expect.stringContaining("new Intl.DateTimeFormat")]);
  });

  test("reads no source map, and a quick command loads no logger, parser or client", async () => {
    const w = await world({ realTime: true });
    const report = `const fs = require("node:fs"), read = fs.readFileSync, files = [];
      fs.readFileSync = (file, ...rest) => (files.push(String(file)), read(file, ...rest));
      process.on("exit", () => fs.writeFileSync("read.txt", files.join("\\n")));`;
    const bundled = async (...args) => {
      w.job();
      expect((await preloaded(w.folder, report, args)).code).toBe(0);
      const files = readFileSync(join(w.folder, "read.txt"), "utf8").split("\n");
      expect(files.filter((file) => file.endsWith(".map"))).toEqual([]);
      const chunks = files.filter((file) => file.startsWith(join(ROOT, "dist")));
      return chunks.flatMap((file) => JSON.parse(readFileSync(`${file}.map`)).sources);
    };
    const heavy = (sources) => sources.filter((file) => /\/(pino|undici|htmlparser2|preact|@modelc\w+)\//.test(file));
    expect(heavy(await bundled("run"))).not.toEqual([]);
    for (const args of [["status"], ["show"], ["run", "--if-due"]])
      expect(heavy(await bundled(...args)), String(args)).toEqual([]);
  });

  test("needs no installed package, and carries the notices of those that it holds", () => {
    const notices = readFileSync(join(ROOT, "dist/LICENSES.txt"), "utf8");
    const maps = readdirSync(join(ROOT, "dist")).filter((name) => name.endsWith(".map"));
    const sources = maps.flatMap((name) => JSON.parse(readFileSync(join(ROOT, "dist", name))).sources);
    const names = sources.flatMap((file) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []);
    expect([project.dependencies, names.includes("zod"), sources.join().match(/zod.v4.locales/g)]).toEqual([
      undefined,
      true,
      ["zod/v4/locales"],
    ]);
    // That one is a part of the SDK, under its licence.
    expect([...new Set(names)].filter((name) => !notices.includes(`${name} (`))).toEqual([
      "@modelcontextprotocol/core-internal",
    ]);
  });
});

describe.skipIf(!existsSync("/dev/full"))("output that cannot be written", () => {
  async function exitCode(w, args, kind) {
    w.job();
    const output = kind === "full" ? openSync("/dev/full", "w") : "pipe";
    const stdio = ["ignore", output, output];
    const child = spawn(process.execPath, [BINARY, ...args], { cwd: w.folder, env: childEnv(), stdio });
    child.stdout?.destroy();
    child.stderr?.destroy();
    return (await once(child, "exit"))[0];
  }

  test.each([
    ["closed", 0],
    ["full", 74],
  ])("when %s, costs no snapshot and hides no failure, and an answer that is lost exits %i", async (kind, lost) => {
    const w = await world({ realTime: true, flex: { first_poll_seconds: 0 } });
    expect(await exitCode(w, ["show", "--json"], kind)).toBe(66);
    expect([await exitCode(w, ["run", "--verbose"], kind), w.json().complete]).toEqual([0, true]);
    expect(await exitCode(w, ["show"], kind)).toBe(lost);
  });
});

test.each([
  ["bin", true],
  ["fnm_multishells", false],
])("a printed schedule names a link to Node in %s only if it will last", async (name, lasts) => {
  const folder = temporaryFolder();
  const link = join(folder, name, "node");
  mkdirSync(join(folder, name));
  symlinkSync(process.execPath, link);
  const { stdout } = await cli(folder, ["schedule", "print", "cron", "--demo"], { env: { PATH: join(folder, name) } });
  expect(stdout).toContain(`* '${lasts ? link : process.execPath}' `);
});
