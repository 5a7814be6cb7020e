import type { Logger } from "pino";
import type { Log } from "../model/log.ts";
import { scrub } from "../model/secret.ts";
import { printable } from "../render/text.ts";
import type { Common } from "./context.ts";

const LEVELS = ["debug", "info", "warn", "error"] as const;
const LABELS: Record<string, string> = { warn: "Warning: ", error: "Error: " };

function readable(line: string): string {
  const { level, msg } = JSON.parse(line) as { level: string; msg: string };
  return `${LABELS[level] ?? ""}${msg.split("\n").map(printable).join("\n")}\n`;
}

/** JSON lines for a machine, plain lines for a terminal. Each finished line is scrubbed, since pino redacts only by path. */
async function loadLogger(): Promise<Logger> {
  const { default: pino } = await import("pino");
  return pino(
    {
      level: "debug",
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: (line) => scrub(process.stderr.isTTY ? readable(line) : line) },
    },
    process.stderr,
  );
}

/** Loaded with the first line, since most commands log none. */
let logger: Promise<Logger> | undefined;

/** Resolves once every line so far is written. */
export const logWritten = async (): Promise<unknown> => logger;

export function createLog({ quiet, verbose }: Pick<Common, "quiet" | "verbose">): Log {
  const least = LEVELS.indexOf(quiet ? "warn" : verbose ? "debug" : "info");
  const at =
    (level: keyof Log): Log[keyof Log] =>
    (message, fields = {}) => {
      if (LEVELS.indexOf(level) < least) return;
      logger ??= loadLogger();
      void logger.then((pino) => pino[level](fields, "%s", message));
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
