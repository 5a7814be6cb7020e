import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { writeStatement } from "./statements.js";

// Usage: npm run bench -- [BASELINE.py] [--rounds N] [--ten-times] [--keep-env]

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "9" },
    "ten-times": { type: "boolean" },
    "keep-env": { type: "boolean" },
  },
});
const baseline = positionals[0] && resolve(process.env.INIT_CWD ?? ".", positionals[0]);
const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const BINARY = here("../bin/portfolio-snapshot.cjs");
const folder = mkdtempSync(join(tmpdir(), "snapshot-bench-"));
// NODE_EXTRA_CA_CERTS and the like can triple Node's start-up, which would flatter every ratio to it.
const env = flags["keep-env"] ? process.env : { PATH: process.env.PATH, HOME: process.env.HOME };

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const node = (...args) => [process.execPath, ...args];
const tool = (data, ...args) => node(BINARY, ...args, "--data-dir", join(folder, data));
const clear = (data) => rmSync(join(folder, data), { recursive: true, force: true });
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const ms = (time) => `${time.toFixed(0)} ms`;

async function execute([command, ...args]) {
  const started = performance.now();
  const child = spawn(command, args, { cwd: folder, env, stdio: ["ignore", "ignore", "pipe", "pipe"] });
  const [errors, reported, [code]] = await Promise.all([
    text(child.stdio[2]),
    text(child.stdio[3]),
    once(child, "close"),
  ]);
  if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}: ${errors}`);
  return { time: performance.now() - started, reported };
}

/** Takes turns between the commands, so that a slow moment of the machine hits all alike. */
async function race(commands, { before = () => {}, rounds = Number(flags.rounds) } = {}) {
  const times = commands.map(() => []);
  for (let round = 0; round < rounds; round++) {
    before();
    for (const [index, command] of commands.entries()) times[index].push((await execute(command)).time);
  }
  return times.map(median);
}

const megabytes = async (command) => `${(Number((await execute(command)).reported) / 1024).toFixed(0)} MB`;
// A version manager's shim in front of Python would be timed too.
const python =
  baseline && (await execute(["python3", "-c", "import os, sys; os.write(3, sys.executable.encode())"])).reported;
const PYTHON_MEMORY =
  "import os, resource, runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0]); os.write(3, b'%d' % resource.getrusage(0).ru_maxrss)";

function weekdays(count) {
  const today = new Date().toLocaleDateString("sv-SE", { timeZone: "America/New_York" });
  const days = [];
  for (let day = new Date(today); days.length < count; ) {
    day.setUTCDate(day.getUTCDate() - 1);
    if (day.getUTCDay() % 6) days.unshift(day.toISOString().slice(0, 10));
  }
  return days;
}

async function timeImport(data, shape, againstNode, rounds) {
  const file = join(folder, `${data}.xml`);
  writeStatement(file, { ...shape, dates: weekdays(1) });
  const command = tool(data, "import", file);
  const [name, reference] =
    againstNode || !baseline ? ["`node -e 0`", node("-e", "0")] : ["baseline", [python, baseline, file]];
  const [own, other] = await race([command, reference], { before: () => clear(data), rounds });
  clear(data);
  const memory = await megabytes(node("--require", here("peak-memory.cjs"), ...command.slice(1)));
  const theirs =
    name === "baseline" ? ` (baseline ${await megabytes([python, "-c", PYTHON_MEMORY, baseline, file])})` : "";
  const size = `${shape.accounts} accounts, ${shape.positions} positions, ${shape.trades ?? 0} trades (${(statSync(file).size / 1e6).toFixed(1)} MB)`;
  row(`\`import\`, ${size}`, ms(own), `${(own / other).toFixed(2)} x ${name} (${ms(other)})`, memory + theirs);
}

/** A Flex service whose statement is ready at the first poll. */
async function timeRun() {
  const accepted = "<FlexStatementResponse><ReferenceCode>1</ReferenceCode></FlexStatementResponse>";
  const server = createServer(({ url }, response) =>
    response.end(url.startsWith("/Send") ? accepted : readFileSync(join(folder, "small.xml"))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const flex = {
    logins: [{ query_id: "1", token: "bench-token" }],
    base_url: `http://127.0.0.1:${server.address().port}`,
  };
  writeFileSync(join(folder, "config.json"), JSON.stringify({ flex, option_directory: { enabled: false } }));
  const [time] = await race([tool("day", "run")], { before: () => clear("day"), rounds: 3 });
  row("`run`, statement ready at the first poll", ms(time), "", "");
  await execute(tool("decade", "run"));
  server.close();
}

async function timeReads(data, label) {
  const reads = [["status"], ["show"], ["run", "--if-due"], ["history"]];
  const [idle, ...times] = await race([node("-e", "0"), ...reads.map((args) => tool(data, ...args))]);
  for (const [index, args] of reads.entries())
    row(
      `\`${args.join(" ")}\`, ${label}`,
      ms(times[index]),
      `${(times[index] / idle).toFixed(2)} x \`node -e 0\` (${ms(idle)})`,
      "",
    );
}

async function timeMcp(data, label) {
  const client = new Client({ name: "bench", version: "1" });
  const [command, ...args] = tool(data, "mcp");
  await client.connect(new StdioClientTransport({ command, args, env }));
  const timeCall = async (name) => {
    const started = performance.now();
    if ((await client.callTool({ name, arguments: {} })).isError) throw new Error(`${name} failed`);
    return performance.now() - started;
  };
  const loading = await timeCall("get_account_positions");
  const times = [];
  for (const { name } of (await client.listTools()).tools) {
    const samples = [];
    while (samples.length < Number(flags.rounds)) samples.push(await timeCall(name));
    times.push({ name, time: median(samples) });
  }
  const [slowest] = times.sort((a, b) => b.time - a.time);
  row(
    `MCP, ${label}: slowest tool, \`${slowest.name}\``,
    ms(slowest.time),
    `first call, with loading: ${ms(loading)}`,
    "",
  );
  await client.close();
}

const SHAPES = {
  trades: { accounts: 3, positions: 600, trades: 36000 },
  wide: { accounts: 100, positions: 20000 },
  small: { accounts: 3, positions: 120 },
};

try {
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, median of ${flags.rounds}\n`);
  row("Work", "Time", "Ratio", "Peak memory");
  row("---", "---", "---", "---");
  for (const [data, shape] of Object.entries(SHAPES)) await timeImport(data, shape, data === "small");
  writeStatement(join(folder, "decade.xml"), { ...SHAPES.small, dates: weekdays(2611).slice(0, -1) });
  const { time } = await execute(tool("decade", "import", "decade.xml"));
  const stored = readdirSync(join(folder, "decade"), { recursive: true }).reduce(
    (sum, name) => sum + statSync(join(folder, "decade", name)).size,
    0,
  );
  row("`import`, ten years by day, 120 positions", ms(time), `${(stored / 1e7).toFixed(0)} MB stored a year`, "");
  await timeRun();
  await timeReads("day", "one day");
  await timeReads("decade", "ten years");
  await timeMcp("wide", "20000 positions");
  await timeMcp("decade", "ten years");
  if (flags["ten-times"]) {
    await timeImport("trades", { accounts: 3, positions: 6000, trades: 360000 }, false, 3);
    await timeImport("wide", { accounts: 1000, positions: 200000 }, false, 3);
    await timeImport("small", { accounts: 3, positions: 1200 }, true);
    await timeMcp("wide", "200000 positions");
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
