import type * as z from "zod";
import { once } from "../model/lists.ts";
import type { Dataset } from "../query/dataset.ts";
import { selectPast } from "../query/past.ts";
import type { Block } from "../render/blocks.ts";
import { ask, type View } from "../views/shared/view.ts";

const answersIn = (_: Dataset) => new Map<string, unknown>();

/**
 * A view's answer, with its blocks by name. It is kept, since the brief and the page ask some of the same questions.
 * Two names for the same days, such as `1y` and `ytd` on 31 December, are one question.
 */
export function answerOf<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  view: View<Input, Output>,
  data: Dataset,
  given: NonNullable<Parameters<typeof ask>[2]> & { period?: string } = {},
) {
  const days = given.period && selectPast(data, given).scope.period;
  const key = JSON.stringify([view.name, { ...given, period: days }]);
  const answers = data.cached(answersIn) as Map<string, ReturnType<typeof asked<Input, Output>>>;
  const known = answers.get(key) ?? asked(view, data, given);
  answers.set(key, known);
  return known;
}

function asked<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  view: View<Input, Output>,
  data: Dataset,
  given: Parameters<typeof ask>[2],
) {
  const { answer, question } = ask(view, data, given);
  const blocks = once(() => Object.fromEntries(view.blocks(answer, question).map((block) => [block.name, block])));
  return {
    name: view.name,
    answer,
    question,
    get blocks(): Record<string, Block> {
      return blocks();
    },
  };
}
