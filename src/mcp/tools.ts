import * as z from "zod";
import { ASSET_CLASSES } from "../model/instrument.ts";
import { balances, compare, listAccounts, summary } from "../query/accounts.ts";
import { changes } from "../query/changes.ts";
import type { Data } from "../query/data.ts";
import { history, INTERVALS } from "../query/history.ts";
import { coveredCalls, positions } from "../query/positions.ts";
import { page } from "./paging.ts";
import * as schemas from "./schemas.ts";

export interface Tool {
  description: string;
  inputSchema: z.ZodObject;
  outputSchema: z.ZodObject;
  call(data: Data, input: unknown): Record<string, unknown>;
}

const day = (description: string) => z.iso.date().optional().describe(description);
const date = day("A past date, YYYY-MM-DD. Leave it out for the latest snapshot.");
const symbol = z.string().max(60).optional().describe("A ticker such as AAPL. It also finds the options on it.");

function tool<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(definition: {
  description: string;
  input: Input;
  output: Output;
  /** The list that is paged by default. */
  list: keyof Output & string;
  ask(data: Data, question: z.output<z.ZodObject<Input>> & { account: string }): z.input<z.ZodObject<Output>>;
  trim?(row: unknown, input: z.output<z.ZodObject<Input>>): unknown;
}): Tool {
  const outputSchema = schemas.envelope.extend(definition.output);
  const lists = Object.entries(outputSchema.shape).flatMap(([name, field]) =>
    field instanceof z.ZodArray ? name : [],
  );
  const common = z.object({
    account_id: z
      .string()
      .max(2000)
      .default("all")
      .describe('An account id, an alias, several with commas between, or "all".'),
    list: z.enum(lists).default(definition.list).describe("Which list of the answer to page."),
    offset: z.int().min(0).default(0).describe("Rows to skip."),
    limit: z.int().min(1).max(500).optional().describe("Rows to return. By default, as many as fit in a small answer."),
  });
  const filters = z.object(definition.input);
  return {
    description: definition.description,
    // Strict, since a misspelt filter would otherwise be answered with every account's figures.
    inputSchema: z.strictObject({ ...common.shape, ...definition.input }),
    outputSchema,
    call(data, input) {
      const { account_id, ...paging } = common.parse(input);
      const own = filters.parse(input);
      const answer = definition.ask(data, { ...own, account: account_id });
      const trim = (row: unknown, list: string) =>
        list === definition.list && definition.trim ? definition.trim(row, own) : row;
      // Parsing drops any key that the schema lacks, which a client would reject.
      return outputSchema.parse(page(answer, paging, trim));
    },
  };
}

function trimPosition(row: unknown, detailed: boolean): object {
  const { tax_lots, ...position } = row as ReturnType<typeof positions>["positions"][number];
  if (detailed) return position;
  const { notional, price_in_percent } = position;
  return {
    ...schemas.briefPosition.parse(position),
    ...(notional !== null && { notional }),
    ...(price_in_percent && { price_in_percent }),
  };
}

export const TOOLS: Record<string, Tool> = {
  list_accounts: tool({
    description:
      "Lists the accounts with id, alias, tax type, value and cash. Use it to see which accounts exist; no other tool needs it first.",
    input: { date },
    output: schemas.accounts,
    list: "accounts",
    ask: listAccounts,
  }),
  get_account_summary: tool({
    description:
      "Total value and cash, allocation by tax type, asset class and currency, and the largest holdings. Use it for an overview of one account or the household.",
    input: { date },
    output: schemas.summary,
    list: "accounts",
    ask: summary,
  }),
  get_account_positions: tool({
    description:
      "Positions, largest first, with gains and option details. Use it for what is held; give `symbol` for the quantity across accounts and for tax lots.",
    input: { date, symbol, asset_class: z.enum(ASSET_CLASSES).optional().describe("Only this asset class.") },
    output: schemas.positions,
    list: "positions",
    ask: (data, question) => positions(data, { ...question, assetClass: question.asset_class }),
    trim: (row, input) => trimPosition(row, Boolean(input.symbol)),
  }),
  get_account_balances: tool({
    description:
      "Cash in all, by currency and by account, and what short puts would take. Use it for how much cash there is.",
    input: { date },
    output: schemas.balances,
    list: "balances",
    ask: balances,
  }),
  get_covered_call_candidates: tool({
    description:
      "Where a covered call can be written: lots that back no call yet, on stocks with listed options, per account. Use it instead of dividing shares by 100.",
    input: { date, symbol },
    output: schemas.coveredCalls,
    list: "candidates",
    ask: coveredCalls,
  }),
  compare_accounts: tool({
    description:
      "Accounts and tax types side by side in one currency, each set against the taxable accounts. Use it to compare Roth IRA, Traditional IRA and taxable.",
    input: { date },
    output: schemas.comparison,
    list: "accounts",
    ask: compare,
  }),
  get_changes: tool({
    description:
      "Value, cash and positions that changed between two snapshots, by default the last two. Use it for what is new. A change in value is not a return.",
    input: {
      from: day("The earlier date. By default, each account's previous observation."),
      to: day("The later date. By default, the latest."),
    },
    output: schemas.changes,
    list: "position_changes",
    ask: (data, question) => changes(data, { ...question, date: question.to }),
  }),
  get_history: tool({
    description:
      "Total value and cash over time, newest first, with the change over the period. Use it for trends. A change in value is not a return.",
    input: {
      from: day("First date."),
      to: day("Last date."),
      interval: z.enum(INTERVALS).default("day").describe("One row for each day, or the last of each month or year."),
    },
    output: schemas.history,
    list: "history",
    ask(data, question) {
      const answer = history(data, question);
      return { ...answer, history: answer.history.toReversed() };
    },
  }),
};
