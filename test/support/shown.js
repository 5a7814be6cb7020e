import { VIEWS } from "../../src/views/list.ts";
import { ask } from "../../src/views/shared/view.ts";

const cellText = (cell) => (cell === null ? "?" : String(cell?.amount ?? cell ?? ""));

/**
 * What a view shows, by the name of each block: its sentences, its rows with `|` between the cells, or its series.
 * `change` alters the answer first, for wording that few households bring about.
 */
export function shown(data, name, given, change = () => ({})) {
  const view = VIEWS.find((one) => one.name === name);
  const { question, answer } = ask(view, data, given);
  const blocks = {};
  for (const block of view.blocks({ ...answer, ...change(answer) }, question)) {
    const rows = Array.from({ length: block.count ?? 0 }, (_, index) => block.row(index).map(cellText).join("|"));
    blocks[block.name] = (blocks[block.name] ?? []).concat(block.lines ?? rows);
  }
  return blocks;
}
