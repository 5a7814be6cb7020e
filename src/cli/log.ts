import pino from "pino";
import type { Log } from "../model/log.ts";
import { scrub } from "../model/secret.ts";
import { printable } from "../render/text.ts";
import { type Common, inLocalTime } from "./context.ts";

const LABELS: Record<string, string> = { warn: "Warning: ", error: "Error: " };

function readable(line: string): string {
  const { level, msg } = JSON.parse(line) as { level: string; msg: string };
  return `${LABELS[level] ?? ""}${inLocalTime(msg).split("\n").map(printable).join("\n")}\n`;
}

/** JSON lines for a machine, plain lines for a terminal. Each finished line is scrubbed, since pino redacts only by path. */
export const createLog = ({ quiet, verbose }: Pick<Common, "quiet" | "verbose">): Log =>
  pino(
    {
      level: quiet ? "warn" : verbose ? "debug" : "info",
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: {
        logMethod([message, fields = {}], write) {
          write.call(this, fields, String(message));
        },
        streamWrite: (line) => scrub(process.stderr.isTTY ? readable(line) : line),
      },
    },
    process.stderr,
  );
