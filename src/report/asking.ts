import type * as z from "zod";
import { shared } from "../model/lists.ts";
import type { Data } from "../query/data.ts";
import type { Block } from "../render/blocks.ts";
import { ask, type View } from "../views/view.ts";

const answersIn = shared((_: Data) => new Map<string, unknown>());

/** A view's answer, with its blocks by name. The brief and the page ask some of the same questions. */
export function asking<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  view: View<Input, Output>,
  data: Data,
  given?: Parameters<typeof ask>[2],
) {
  const key = JSON.stringify([view.name, given ?? {}]);
  const answers = answersIn(data) as Map<string, ReturnType<typeof ask<Input, Output>>>;
  const { answer, question } = answers.get(key) ?? ask(view, data, given);
  answers.set(key, { answer, question });
  const blocks: Record<string, Block> = Object.fromEntries(
    view.blocks(answer, question).map((block) => [block.name, block]),
  );
  return { name: view.name, answer, question, blocks };
}
