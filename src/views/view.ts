import type * as z from "zod";
import type { Data } from "../query/data.ts";
import type { Head } from "../query/select.ts";
import type { Block } from "../render/blocks.ts";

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
  answer(data: Data, question: Question<Input>): Answer<Output>;
  blocks(answer: Answer<Output>, question: Question<Input>): Block[];
  /** The rows of CSV, where they are more than `list`. */
  csv?(answer: Answer<Output>): object[];
}

export const view = <Input extends z.ZodRawShape, Output extends z.ZodRawShape>(definition: View<Input, Output>) =>
  definition;
