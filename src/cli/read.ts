import { Argument, type Command, Option } from "commander";
import { dataFolder } from "../config/locate.ts";
import { EXIT, Failure, toProblem } from "../platform/errors.ts";
import { openDataset } from "../query/open.ts";
import { settingsAt } from "../query/settings.ts";
import { csv } from "../render/csv.ts";
import { KINDS } from "../store/files.ts";
import { hasFile } from "../store/read.ts";
import { VIEWS } from "../views/list.ts";
import { attentionLines, freshnessLine, omittedLine } from "../views/shared/envelope.ts";
import { ask, type View } from "../views/shared/view.ts";
import { summary } from "../views/summary.ts";
import { type Common, flagsOf, print } from "./context.ts";
import { flagName, meaningOf, optionFor } from "./view-flags.ts";

type Flags = Common & Record<string, unknown> & { account?: string; csv?: boolean; raw?: boolean };
type Readable = Omit<View, "tool" | "summary" | "description">;

/** These are also commands of their own. */
const TOP_LEVEL = ["changes", "history"];

const takersOf = (key: string): string[] => VIEWS.filter(({ input }) => key in input).map(({ name }) => name);

/** A flag of `show` only names its views, since each has its own words for it. */
function optionsOf(views: View[]): Map<string, Option> {
  const inputs = new Map(views.flatMap(({ input }) => Object.entries(input)));
  const said = (key: string) => (views.length > 1 ? `for ${takersOf(key).join(", ")}` : undefined);
  return new Map([...inputs].map(([key, field]) => [key, optionFor(key, field, said(key))]));
}

function misplaced(flag: string, view: Readable, takers: string[]): Failure {
  const fix = `Use it with ${takers.map((name) => `show ${name}`).join(", ")}.`;
  return new Failure(EXIT.usage, "usage", `${flag} does not apply to show ${view.name}.`, fix);
}

function questionFor(view: Readable, options: Map<string, Option>, flags: Flags) {
  const given = [...options]
    .map(([key, option]) => [key, flags[option.attributeName()]] as const)
    .filter(([, value]) => value !== undefined);
  for (const [key] of given) if (!(key in view.input)) throw misplaced(flagName(key), view, takersOf(key));
  return { ...Object.fromEntries(given), account: flags.account };
}

/** Someone who has only run the demo has no other data yet. */
function withDemoHint(error: unknown, flags: Flags): unknown {
  const { code, exit_code, message, fix } = toProblem(error);
  const hasLatest = (demo: boolean) => hasFile(dataFolder({ ...flags, demo }), KINDS.latest.path);
  return code === "no_snapshot" && !flags.demo && !hasLatest(false) && hasLatest(true)
    ? new Failure(exit_code, code, message, `Add --demo to read the demo's data. For your own: ${fix}`)
    : error;
}

async function read(view: Readable, given: { account?: string }, flags: Flags): Promise<void> {
  const data = openDataset(dataFolder(flags), Date.now, settingsAt(flags));
  const { question, answer } = ask(view, data, given);
  const { source, origin, as_of, stale, complete, attention } = answer;
  if (flags.csv) {
    const rows = view.csv?.(answer) ?? (answer[view.list] as object[] | null) ?? [];
    // A view of the ledger also says whether it has all the days of its period.
    const { covered, period } = answer;
    const shared = { source, origin, as_of, stale, complete, ...(covered !== undefined && { covered, period }) };
    process.stdout.write(csv(rows, shared, view.columns?.split(/\s+/), view.addedColumns?.split(/\s+/)));
    if (stale || !complete || covered === false)
      (await import("./log.ts")).createLog(flags).warn(freshnessLine(answer));
    return;
  }
  print(flags, answer, () => [
    [freshnessLine(answer), ...attentionLines(attention, as_of), ...omittedLine(answer.attention_omitted)],
    ...view.blocks(answer, question),
  ]);
}

function addCommand(program: Command, name: string, description: string, views: View[]): Command {
  const options = optionsOf(views);
  const command = program
    .command(name)
    .description(description)
    .option("--account <id|alias>", "an account or a tax type, or several with commas between (default: all)")
    .addOption(new Option("--csv", "print CSV for a spreadsheet").conflicts("json"));
  for (const option of options.values()) command.addOption(option);
  return command.action(async () => {
    const flags = flagsOf<Flags>(command);
    const chosen: View = views.find((view) => view.name === (command.args[0] ?? name)) ?? summary;
    if (flags.raw && chosen.name !== "positions") throw misplaced("--raw", chosen, ["positions"]);
    const view: Readable = flags.raw ? (await import("../views/raw.ts")).raw : chosen;
    try {
      await read(view, questionFor(view, options, flags), flags);
    } catch (error) {
      throw withDemoHint(error, flags);
    }
  });
}

const EXAMPLES = `Examples:
  portfolio-snapshot run --demo
  portfolio-snapshot show --demo
  portfolio-snapshot show positions --sort loss --account roth_ira
  portfolio-snapshot show positions --symbol AAPL --json
  portfolio-snapshot history --interval month --csv`;

function viewsHelp(): string {
  const width = Math.max(...VIEWS.map(({ name }) => name.length));
  const lines = VIEWS.map(({ name, summary }) => `  ${name.padEnd(width)}  ${summary}`);
  return `\nViews, each with more in \`show VIEW --help\`:\n${lines.join("\n")}\n\n${EXAMPLES}`;
}

function showHelp(command: Command): string {
  const view = VIEWS.find(({ name }) => command.args.includes(name));
  if (!view) return viewsHelp();
  const flags = Object.entries(view.input).map(([key, field]) => `\n  ${flagName(key)}: ${meaningOf(field)}`);
  return `\nshow ${view.name}: ${view.description}${flags.join("")}`;
}

export function addReading(program: Command): void {
  addCommand(program, "show", "answer a question from the stored data", VIEWS)
    .addArgument(new Argument("[view]").choices(VIEWS.map(({ name }) => name)).default(summary.name))
    .option("--raw", "IBKR's own fields of positions, from the archive")
    .addHelpText("after", ({ command }) => showHelp(command));
  for (const view of VIEWS.filter(({ name }) => TOP_LEVEL.includes(name)))
    addCommand(program, view.name, view.summary, [view]);
  program.addHelpText("after", viewsHelp);
}
