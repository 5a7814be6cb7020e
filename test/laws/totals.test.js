import { expect, test } from "vitest";
import { trade } from "../support/activity.js";
import { imported } from "../support/imported.js";
import { ROTH } from "../support/lots.js";
import { contract } from "../support/xml.js";

/* A total has all that it says it has, and nothing else. */

const put = (count, strike) => contract("XYZ", count, { right: "P", strike });

test("the household's cash after puts is that of its accounts, where a spread takes only its width", async () => {
  const ask = await imported([
    { cash: 3000, positions: [put(-2, 50), put(2, 45)] },
    { ...ROTH, cash: 7000, positions: [put(-1, 40)] },
  ]);
  expect(ask("balances")).toMatchObject({
    balances: [{ cash_after_puts: 2000 }, { cash_after_puts: 3000 }],
    totals: { put_obligation: 14_000, reserved: 5000, cash_after_puts: 5000 },
  });
});

test("the totals of one symbol's activity are of that symbol", async () => {
  const ask = await imported({ trades: [trade("20261214", "XYZ", 10, 40), trade("20261215", "ABC", 10, 70)] });
  const totals = (symbol) => ask("activity", { symbol }).totals.map(({ count, amount }) => [count, amount]);
  expect(["XYZ", "ABC", undefined].map(totals)).toEqual([[[1, -400]], [[1, -700]], [[2, -1100]]]);
});

test.each([
  [ROTH.type, ["roth_ira"]],
  ["IRA-SEP New", expect.arrayContaining(["roth_ira", "iras"])],
])("a Roth IRA beside one of the type %s is compared in each group once", async (type, groups) => {
  const ask = await imported([ROTH, { id: "U3", type }]);
  expect(Object.keys(ask("compare").by_tax_type)).toEqual(groups);
});
