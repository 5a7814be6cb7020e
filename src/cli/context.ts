import type { Command } from "commander";
import type { Location } from "../config/locate.ts";
import type { Block } from "../render/blocks.ts";
import { terminal } from "../render/terminal.ts";

/** The options of every command. */
export interface Common extends Location {
  json?: boolean;
  quiet?: boolean;
  verbose?: boolean;
}

export const flagsOf = <Flags extends Common>(command: Command): Flags => ({
  ...command.optsWithGlobals<Flags>(),
  env: process.env,
  cwd: process.cwd(),
});

/** Blocks, or plain groups of lines, for a person. With --json, the result itself. */
export function print(options: Common, result: unknown, blocks: () => (Block | string[])[]): void {
  process.stdout.write(`${options.json ? JSON.stringify(result, null, 2) : terminal(blocks())}\n`);
}
