import type * as z from "zod";
import type { Data } from "../query/data.ts";
import type { Block } from "../render/blocks.ts";
import { ask, type View } from "../views/view.ts";

/** A view's answer, with its blocks by name. */
export function asking<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  view: View<Input, Output>,
  data: Data,
  given?: Parameters<typeof ask>[2],
) {
  const { answer, question } = ask(view, data, given);
  const blocks: Record<string, Block> = Object.fromEntries(
    view.blocks(answer, question).map((block) => [block.name, block]),
  );
  return { name: view.name, answer, blocks };
}
