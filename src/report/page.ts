import { h } from "preact";
import type { Data } from "../query/data.ts";
import { htmlBlock } from "../render/html/blocks.ts";
import { htmlDocument } from "../render/html/document.ts";
import { coveredCalls } from "../views/covered-calls.ts";
import { freshnessLine } from "../views/envelope.ts";
import { positions } from "../views/positions.ts";
import { summary } from "../views/summary.ts";
import { asking } from "./asking.ts";

export function renderPage(data: Data, { account }: { period?: string; account?: string } = {}): string {
  const views = [
    asking(summary, data, { account }),
    asking(coveredCalls, data, { account }),
    asking(positions, data, { account }),
  ] as const;
  return htmlDocument("Portfolio", [
    h("header", null, h("h1", null, "Portfolio"), h("p", null, freshnessLine(views[0].answer))),
    views.map(({ name, blocks }) =>
      h(
        "section",
        null,
        Object.values(blocks).map((block) => htmlBlock(block, 150, `show ${name}`)),
      ),
    ),
  ]);
}
