import * as z from "zod";
import type { Topic } from "../../alerts/rules.ts";
import type { Day } from "../../model/dates.ts";
import { inWords } from "../../model/labels.ts";
import { EXIT, Failure, quoted } from "../../platform/errors.ts";
import type { Dataset } from "../../query/dataset.ts";
import type { Head } from "../../query/select.ts";
import { unknownTicker } from "../../query/tickers.ts";
import type { Block } from "../../render/blocks.ts";
import { withRelevantAttention } from "./envelope.ts";

export type Question<Input extends z.ZodRawShape> = z.output<z.ZodObject<Input>> & { account?: string };
export type Answer<Output extends z.ZodRawShape> = Head & z.output<z.ZodObject<Output>>;

/** One question. The command, its flags and help, the MCP tool and the manual's reference are all made from this. */
export interface View<Input extends z.ZodRawShape = z.ZodRawShape, Output extends z.ZodRawShape = z.ZodRawShape> {
  /** As in `show NAME`. */
  name: string;
  tool: string;
  /** A few words for `--help`. */
  summary: string;
  /** Tells an agent what it answers and when to use it. */
  description: string;
  /** Besides the account. `asset_class` becomes `--asset-class`. */
  input: Input;
  /** Besides the envelope. It is made when asked for, since most commands need none. */
  output(): Output;
  /** The list that is paged, and that CSV gives. */
  list: keyof Output & string;
  /** An alert about a position is only counted in an answer, unless it is critical or of this topic. */
  concerns?: Topic | "all";
  answer(data: Dataset, question: Question<Input>): Answer<Output>;
  blocks(answer: Answer<Output>, question: Question<Input>): Block[];
  /** The question makes sense for a stock that the household never had. */
  takesAnyTicker?: true;
  /** The rows of CSV, where they are more than `list`. */
  csv?(answer: Answer<Output>): object[];
  /** The first columns of CSV, with spaces between, where the rows have them in another order. */
  columns?: string;
  /** The columns that later releases added, oldest first. They go last, so that no released column moves. */
  addedColumns?: string;
  /** An agent's page of `list` is small, so its rows may drop their minor fields. */
  trim?(row: object, question: Question<Input>): object;
  /** An agent gets `list` from its end, where the newest rows are. */
  pagedFromEnd?: boolean;
  /** A page never parts the neighbouring rows that have one value in this field. */
  groupedBy?: string;
}

export const view = <Input extends z.ZodRawShape, Output extends z.ZodRawShape>(definition: View<Input, Output>) =>
  definition;

/** Checks the inputs of a question, and gives them their defaults. */
export function parseInputs<Input extends z.ZodRawShape>(shape: Input, given: Record<string, unknown>) {
  const { data: inputs, error } = z.object(shape).safeParse(given, { jitless: true });
  if (inputs) return inputs;
  const { path = [], message = "" } = error?.issues[0] ?? {};
  const key = String(path[0]);
  const cause = `The ${inWords(key)} ${given[key] === undefined ? "is missing" : `cannot be ${quoted(String(given[key]))}`}.`;
  const fix = message.replace(/^Invalid option: expected/, "Use").replace(/\.?$/, ".");
  throw new Failure(EXIT.usage, "usage", cause, fix);
}

/** The one way to an answer, so that every reader gets the same. */
export function ask<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  asked: Pick<View<Input, Output>, "input" | "answer" | "concerns" | "takesAnyTicker">,
  data: Dataset,
  given: { account?: string; symbol?: string; date?: Day; [name: string]: unknown } = {},
) {
  const question = { ...parseInputs(asked.input, given), account: given.account };
  const answer = asked.answer(data, question);
  const unknown = given.symbol && !asked.takesAnyTicker && unknownTicker(data, given.symbol, given.date);
  if (unknown) throw unknown;
  return { question, answer: withRelevantAttention(answer, asked.concerns, given.symbol) };
}
