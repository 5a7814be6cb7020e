import { describe, expect } from "vitest";
import { folderOf, lawsOf } from "./households.js";
import { ALL, accountsOf, householdOf } from "./stories.js";

/*
 * Every number of every view has one unit. Where the exchange rates change from 1, it changes by the rate into that unit
 * and by nothing else. A number that is not named here is a count, a ratio or an amount in the currency of the trade.
 */

const ACCOUNTS = /^accounts\.(net_liquidation|cash)$/;
const RESULTS = /(value|flows|market|income|costs|gain|given_up|dividends|unattributed|interest|fees|other)$/;
const WORTH = /\.(value|cost|gain|exposure|put_obligation|reserved|net_liquidation|cash)$/;

/** Each question, with the fields that are in the `base` currency, in `dollars` and in the `household`'s currency. */
const UNITS = [
  ["accounts", {}, { base: ACCOUNTS }],
  ["summary", {}, { base: ACCOUNTS, household: WORTH }],
  ["positions", {}, { base: /_base$/, household: WORTH }],
  ["balances", {}, { household: /^totals\.(cash|put_obligation|reserved|cash_after_puts)$/ }],
  ["covered-calls", {}, {}],
  ["options", {}, { household: /^totals\.cost_to_close/ }],
  ["lots", {}, { dollars: /gain_usd/, household: /^totals/ }],
  ["compare", {}, { household: /^(?!.*allocation).*\.(net_liquidation|cash|unrealized_pnl)/ }],
  ["calendar", {}, { household: /^totals/ }],
  ["activity", { period: "2026" }, { household: /^totals\.(amount|realized_pnl)/ }],
  ["changes", {}, { base: /^accounts\.(net|cash)/, household: /(net_liquidation|cash)_change/ }],
  ["history", {}, { household: /net_liquidation|cash/ }],
  ["performance", {}, { household: RESULTS }],
  ["performance", { symbol: "DEEP,PAYS" }, { household: RESULTS }],
  ["income", {}, { household: /^(totals|accounts|by_|premium_open|dividends_due_total)/ }],
  ["gains", {}, { household: /^(totals|iras|accounts|by_symbol|lots\.(cost_basis|realized))/ }],
  ["taxes", {}, { dollars: /\./ }],
  ["wheel", {}, { household: /^totals.*profit/ }],
  ["wash-sales", {}, { household: /^totals/ }],
  ["preview", { account: "U1", trade: "sell 100 DEEP" }, {}],
  ["preview", { account: "U1", trade: "sell 1 DEEP 2027-02-19 50 call at 1" }, {}],
];

function scaled(value, factorOf, path = []) {
  if (typeof value === "number") return expect.closeTo(value * factorOf(path.join(".")), 5);
  if (Array.isArray(value)) return value.map((item) => scaled(item, factorOf, path));
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, scaled(item, factorOf, [...path, key])]));
}

describe.each([
  ["USD", { USD: 2, CHF: 0.2 }, { base: 2, dollars: 1, household: 10 }],
  ["EUR", { EUR: 2, USD: 0.4, CHF: 0.2 }, { base: 2, dollars: 5, household: 10 }],
])("trades in %s, in accounts in pounds, of a household in francs", (own, rates, factors) => {
  const inFrancs = (given) => householdOf(accountsOf(ALL, { own, base: "GBP", rates: given }), { currency: "CHF" });
  const law = lawsOf(() => inFrancs(rates));
  const atPar = folderOf(() => inFrancs({ USD: 1, CHF: 1, [own]: 1 }));

  for (const [name, question, units] of UNITS)
    law(`${name} ${Object.values(question).join(" ")} has each number in its unit`, async ({ ask }) => {
      const unitOf = (path) =>
        path === "attention.amount" ? "household" : Object.keys(units).find((unit) => units[unit].test(path));
      const expected = scaled((await atPar()).ask(name, question), (path) => factors[unitOf(path)] ?? 1);
      // A note can give a gain in dollars.
      expect(ask(name, question)).toEqual(expected.notes ? { ...expected, notes: expect.any(Array) } : expected);
    });
});
