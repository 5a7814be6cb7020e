import { expect } from "vitest";
import { openDataset } from "../../src/query/open.ts";
import { VIEWS } from "../../src/views/list.ts";
import { ask } from "../support/ask.js";
import { busyHousehold, lawsOf } from "./households.js";

const law = lawsOf(() => busyHousehold(1));

law("a server's answer is that of a new process, whatever it was asked before", ({ data, household }) => {
  const [first, second] = household.accounts.map(({ id }) => id);
  const variants = [{ account: first }, { account: second }, { period: "2025" }, { symbol: "FALL" }, { sort: "gain" }];
  for (const { name, input } of VIEWS.filter((view) => view.name !== "preview")) {
    const own = variants.filter((one) => one.account || Object.keys(one).every((key) => key in input));
    for (const question of [{}, ...own, {}]) {
      const afresh = ask(openDataset(data.folder, data.sources.now), name, question);
      expect(ask(data, name, question), `${name} ${JSON.stringify(question)}`).toEqual(afresh);
    }
  }
});
