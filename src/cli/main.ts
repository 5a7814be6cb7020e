import { CommanderError } from "commander";
import { describeProblem, EXIT, Failure, systemCode, toProblem } from "../model/errors.ts";
import { createLog, logWritten } from "./log.ts";
import { buildProgram } from "./program.ts";

const program = buildProgram((exitCode) => {
  process.exitCode = exitCode;
});

function usageFailure({ message }: CommanderError): Failure {
  // commander repeats an unknown option with its value, which may be a token.
  const cause = message
    .replace(/^error: /, "")
    .replace(/(unknown option '(?:--[^=']*|-[^-]))[^']*/, "$1")
    .replaceAll("\n", " ");
  return new Failure(EXIT.usage, "usage", `Wrong usage: ${cause}`.replace(/\.?$/, "."), "See --help.");
}

async function fail(error: unknown): Promise<void> {
  if (error instanceof CommanderError && (error.exitCode === 0 || error.code === "commander.help")) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    return;
  }
  const problem = toProblem(error instanceof CommanderError ? usageFailure(error) : error);
  process.exitCode = problem.exit_code;
  // An MCP client would take anything on stdout for a message.
  if (program.opts().json && program.args[0] !== "mcp")
    process.stdout.write(`${JSON.stringify({ exit_code: problem.exit_code, error: problem }, null, 2)}\n`);
  createLog({}).error(describeProblem(problem), { code: problem.code });
  await logWritten();
}

// A reader such as `head` may stop listening early, which is not a failure.
process.stdout.on("error", (error) => {
  if (systemCode(error) !== "EPIPE") process.exitCode = EXIT.file;
});
process.on("uncaughtException", (error) => fail(error).finally(() => process.exit()));

void program.parseAsync().catch(fail);
