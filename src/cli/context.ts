import type { Location } from "../config/locate.ts";
import { printable } from "../render/text.ts";

/** The options of every command. */
export interface Common extends Location {
  json?: boolean;
  quiet?: boolean;
  verbose?: boolean;
}

/** Blocks of lines for a person, or the result itself with --json. */
export function print(options: Common, result: unknown, blocks: () => string[][]): void {
  const text = options.json
    ? JSON.stringify(result, null, 2)
    : blocks()
        .filter((lines) => lines.length > 0)
        .map((lines) => lines.map(printable).join("\n"))
        .join("\n\n");
  process.stdout.write(`${text}\n`);
}
