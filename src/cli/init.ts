import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { PORTAL_STEPS } from "../config/credentials.ts";
import { configPath } from "../config/locate.ts";
import { isDay } from "../model/dates.ts";
import { EXIT, Failure } from "../model/errors.ts";
import { refuseToOverwrite, type SetUp, writeSetUp } from "../setup/init.ts";
import { type Common, print } from "./context.ts";

export type InitFlags = Common & Partial<Omit<SetUp, "token">>;

const STEPS = PORTAL_STEPS.map((step, index) => `${index + 1}. ${step}`);

async function fromTerminal(flags: InitFlags) {
  let echo = true;
  const output = new Writable({
    write(chunk, _encoding, done) {
      if (echo) process.stderr.write(chunk);
      done();
    },
  });
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  // Lines that are pasted together arrive before their prompts, and one of them may be the token.
  terminal.on("line", () => {
    echo = false;
  });
  const ask = async (prompt: string, isValid: (answer: string) => boolean, hidden = false): Promise<string> => {
    process.stderr.write(prompt);
    terminal.setPrompt(prompt);
    echo = !hidden;
    const { value, done } = await lines.next();
    if (hidden || done) process.stderr.write("\n");
    if (done)
      throw new Failure(
        EXIT.usage,
        "usage",
        "init was cancelled, and wrote nothing.",
        "Run it again when you have the token.",
      );
    return isValid(value.trim()) ? value : ask(prompt, isValid, hidden);
  };
  process.stderr.write(`${STEPS.join("\n")}\n\n`);
  try {
    return {
      queryId: flags.queryId ?? (await ask("Query ID (digits): ", (answer) => /^\d+$/.test(answer))),
      token: await ask("Token (not shown): ", (answer) => /^\S+$/.test(answer), true),
      tokenExpiresOn:
        flags.tokenExpiresOn ??
        (await ask("Token expires on (YYYY-MM-DD, or leave blank): ", (answer) => answer === "" || isDay(answer))),
    };
  } finally {
    terminal.close();
  }
}

async function fromPipe({ queryId }: InitFlags) {
  if (queryId === undefined) {
    const fix = `Use: portfolio-snapshot init --query-id 123456 < file-with-the-token. To get both: ${STEPS.join(" ")}`;
    throw new Failure(
      EXIT.usage,
      "usage",
      "Without a terminal, init needs --query-id and the token on standard input.",
      fix,
    );
  }
  return { queryId, token: await text(process.stdin) };
}

export async function init(flags: InitFlags): Promise<number> {
  if (flags.demo)
    throw new Failure(EXIT.usage, "usage", "The demo needs no config.", "Use: portfolio-snapshot run --demo");
  const file = configPath(flags);
  refuseToOverwrite(file);
  const answers = await (process.stdin.isTTY ? fromTerminal : fromPipe)(flags);
  const written = writeSetUp(file, { ...flags, ...answers, dataDir: flags.dataDir && resolve(flags.dataDir) });
  print(flags, { ...written, portal_steps: PORTAL_STEPS }, () => [
    process.stdin.isTTY ? [] : STEPS,
    [
      `Wrote ${written.config} and ${written.token_file}.`,
      "Next: `run`, then `doctor`, then `schedule print systemd` (or cron, or launchd).",
    ],
  ]);
  return EXIT.ok;
}
