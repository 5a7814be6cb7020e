import { expect } from "vitest";
import { listOf } from "../../src/model/labels.ts";
import { VIEWS } from "../../src/views/list.ts";
import { coverageLine, freshnessLine, omittedLine } from "../../src/views/shared/envelope.ts";
import { daysOf, reasonsOf } from "../../src/views/shared/figures.ts";
import { gapsBlock, some } from "../../src/views/shared/gaps.ts";
import { ask } from "../../src/views/shared/view.ts";
import { lawsOf } from "../laws/households.js";
import { ALL, accountsOf, householdOf } from "../laws/stories.js";
import { shown } from "../support/shown.js";

/* When a sentence, a row or a cell is shown and when it is not. Each case alters a real answer. */

const law = lawsOf(() => householdOf(accountsOf(ALL)));
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const part = (name) => (change) => (answer) => ({ [name]: { ...answer[name], ...change } });
const totals = part("totals");
/** Makes a list of copies of its first row, each with one of the changes. */
const rows =
  (list, ...changes) =>
  (answer) => ({ [list]: changes.map((change) => ({ ...answer[list][0], ...change })) });
const copies = (list, count, change) => rows(list, ...many(count, () => change));
const both = (one, other) => (answer) => ({ ...one(answer), ...other(answer) });
const lacks = (words) => expect.not.stringContaining(words);
const SALE = { account: "U1", trade: "sell 10 PAYS" };
const checks = (counts) => ({
  checks: Object.entries(counts).flatMap(([status, count]) =>
    many(count, (id) => ({ account_id: `U${id}`, name: "cash", status, reason: status })),
  ),
});
const groups = (counts) => (answer) => ({
  accounts: many(5, () => answer.accounts[0]),
  by_tax_type: Object.fromEntries(
    Object.entries(counts).map(([type, accounts]) => [type, { ...answer.by_tax_type.iras, accounts }]),
  ),
});
const NO_PREMIUM = { premium_collected: 0, premium_paid_to_close: 0, premium_paid_for_hedges: 0, premium_realized: 0 };
const outcome = (gain) => ({ date: "D", gain, short_term: 7, long_term: 8, profit: 9, return: 0, annual_rate: 0 });
const OUTCOMES = {
  if_expired: outcome(1),
  if_assigned: outcome(2),
  instead_if_expired: outcome(3),
  instead: outcome(4),
};
const leg = (right, quantity) => ({ is_covered: true, legs: [{ right, quantity }] });

/**
 * By view: a block, a change, what the block then has, and perhaps a question. What it has is words, a pattern,
 * a count of lines or a matcher of its whole text.
 */
const CASES = {
  accounts: [
    ["accounts", rows("accounts", { alias: "Joint", carried_over: true }), "U1|Joint|taxable|2026-12-31 (old)|"],
    ["accounts", {}, lacks("old")],
    [
      "checks",
      checks({ ok: 5, differs: 3, unchecked: 4 }),
      "5 ok, 3 with a difference, 4 not made.\nDiffers, cash of U1, U2, U3: differs\nNot checked, cash of 4 accounts: unchecked",
    ],
  ],
  activity: [
    ["period", {}, 0],
    ["period", { events: [] }, /^No events from 2026-12-02 to 2026-12-31/],
    ["period", { events: [], covered: false }, "The ledger has no events"],
    ["period", { events: [], missing_sections: [{ section: "trades", account_ids: [] }] }, "The ledger has no events"],
    ["totals", rows("totals", { count: 0 }, { count: 1, realized_pnl: null }), /^buy\|1\|-2070\|$/],
  ],
  balances: [
    ["totals", {}, 1],
    ["balances", rows("balances", { reserved: 0 }, { put_obligation: 9, reserved: 4 }), /\|0\|0\|.*\n.*\|9\|4\|/],
    ["balances", rows("balances", { put_obligation: 9, reserved: 9 }), "|9||81214||"],
  ],
  calendar: [
    ["notes", { not_forecast: [..."ABCDEFGH"] }, "for A, B, C, D, E, F, G, H: the"],
    ["notes", { not_forecast: [..."ABCDEFGHI"] }, "G, H and 1 more: the"],
    ["notes", { not_forecast: [], notes: ["One."] }, /^One\.$/],
    ["totals", rows("events", { type: "expiry" }), 0],
    ["events", rows("events", { account_id: null, type: "expiry", amount: null }), "|all||USD|"],
    ["events", rows("events", { alias: "Joint", type: "dividend", amount: null }), "|Joint|?|USD|"],
  ],
  changes: [
    ["totals", { previous_as_of: null }, 1],
    ["position_changes", rows("position_changes", { lots_freed: 3, quantity_change: 9 }), "|opened|0|5000|bought|3"],
    [
      "accounts_apart",
      Object.fromEntries(
        ["added", "removed", "unrefreshed"].map((kind, at) => [
          `${kind}_accounts`,
          [{ account_id: `U${at}`, net_liquidation: at + 5, cash: 1, base_currency: "EUR", as_of: "D" }],
        ]),
      ),
      /added, .*U0, worth 5.00 EUR on D.\n.*removed, .*U1, worth 6.00.*\n.*unrefreshed, .*U2, worth 7.00/,
    ],
  ],
  "covered-calls": [
    ["totals", {}, /^3 lots available[^\n]*$/],
    ["totals", totals({ lots_after_expiry: 1 }), "1 more lot will be free"],
    ["candidates", { attention: [] }, /\|below cost, wash sale\n.*\|below cost\n.*\|$/],
    [
      "candidates",
      both(rows("candidates", { options_listed: null, currency: "EUR" }), () => ({ attention: [] })),
      "unchecked",
    ],
    ["candidates", rows("candidates", { expired_out_by: 0 }), "call expired 0.0% out"],
    ["candidates", rows("candidates", { lowest_safe_strike: 9 }), "|44||55|", { date: "2026-12-31" }],
    ["cautions", rows("candidates", { break_even_reason: "Why." }), "U1, DEEP: No break-even. Why."],
    ["cautions", rows("candidates", { sooner_call_cost_per_share: 61 }), 1],
    [
      "cautions",
      both(rows("candidates", { quantity: -100 }), () => ({ not_candidates: [] })),
      lacks("At a strike"),
      { symbol: "DEEP" },
    ],
    [
      "cautions",
      rows("candidates", { lowest_safe_strike: 9 }),
      lacks("At a strike"),
      { symbol: "DEEP", date: "2026-12-31" },
    ],
    ["cautions", ({ candidates }) => ({ candidates: [], not_candidates: candidates }), 0],
  ],
  gains: [
    ["totals", {}, "That is after 400.00 of losses"],
    ["totals", {}, "Bills earned 100.00 more"],
    ["totals", totals({ wash_adjustment: 0, after_wash_sales: 800, bill_discount: 0, short_term: null }), 2],
    ["totals", totals({ after_wash_sales: 700 }), "does not see: +700.00"],
    ["totals", rows("accounts", { tax_type: "unknown" }), /^Realized from .* known to be taxable.\nThat is/],
    ["accounts", {}, "U1|taxable|800|380|420||400"],
    ["accounts", {}, 0, { account: "U1" }],
    ["accounts", {}, 1, { account: "U2" }],
    ["accounts", {}, 2, { account: "U1,U2" }],
    ["by_symbol", rows("by_symbol", {}, { taxable: false }), /^ESH7\|taxable\|.*\nESH7\|not in total\|/],
    ["by_symbol", {}, lacks("taxable")],
    ["lots", copies("lots", 16), 15],
    [
      "lots",
      rows("lots", { kind: "trade" }, { kind: "lot" }, { kind: "wash_sale" }),
      /LOST\|.*\n.*LOST\|.*\n.*LOST \(wash sale\)/,
    ],
    ["notes", rows("accounts", { reason: "Why." }), /^Why\.\n/],
  ],
  history: [["totals", { from: null }, /^No totals in this period\.$/]],
  income: [
    ["totals", {}, "Of the interest, 100.00 is from the US Treasury."],
    ["totals", {}, "fees -18.00, other 7.00."],
    ["totals", {}, "not in the total: 29.00."],
    ["totals", totals({ commissions: 0 }), lacks("Commissions")],
    ["totals", totals({ commissions: null }), "Commissions: unknown"],
    ["totals", totals({ dividends: null }), lacks("withholding")],
    ["totals", totals({ premium_paid_for_hedges: 150 }), /150.00 received for hedges.*\n.*before their hedges/],
    ["totals", totals({ premium_paid_for_hedges: 0 }), lacks("hedges")],
    ["totals", totals(NO_PREMIUM), "Option premium: none. Options still open"],
    ["totals", totals({ ...NO_PREMIUM, premium_net: null }), "Option premium: unknown."],
    ...Object.keys(NO_PREMIUM).map((name) => ["totals", totals({ ...NO_PREMIUM, [name]: 5 }), "Realized on options"]),
    ["accounts", {}, "U1|272|-19|148|-18|7|-50|340"],
    ["accounts", copies("accounts", 1), 0],
    ["accounts", copies("accounts", 2), 2],
    ["by_month", copies("by_month", 1), 0],
    ["by_month", copies("by_month", 2), 2],
    [
      "income",
      rows("by_month", { dividends: 90, withholding_tax: -9, interest: 40, fees: -4, other: 1, premium_net: 6 }),
      /after tax.*\[81\].*\n.*less fees.*\[37\].*\n.*premium.*\[6\]/,
    ],
    ["maturing", {}, /^2027-02-18\|U1\|B 02\/18\/27\|5000\|$/],
    ["maturing", rows("maturing", { currency: "EUR" }), "|5000|EUR"],
    ["notes", {}, /^Option premium and realized gains overlap/],
    ["notes", totals(NO_PREMIUM), 0],
    ["notes", { dividends_due: [] }, "No dividend is due."],
    ["notes", { dividends_due: [], dividends_due_reason: "Why." }, /^Why\.\nOption/],
  ],
  lots: [
    ["totals", { lots: [] }, "No open lot matches."],
    ["lots", rows("lots", { term: "long", long_term_on: "D", wash_risk: null, loss_at_risk: 0 }), /\|long\|\|$/],
    ["lots", rows("lots", { long_term_on: null, note: null }), "|short||"],
    ["lots", rows("lots", { long_term_on: null, note: null, held_since: null }), "|short|?|"],
    ["lots", rows("lots", { long_term_on: null, note: "Why." }), "|short|?|"],
    ["lots", rows("lots", { long_term_on: null, note: "Why.", quantity: -1 }), "|short||"],
    [
      "remarks",
      rows("lots", ...many(2, () => ({ wash_risk: "A.", note: "B." }))),
      /^U1, DEEP of 2026-01-05: A.\n.*: B.$/,
    ],
  ],
  options: [
    ["options", {}, /^U2\|short 1 LOST Jan 8 45 put\|7\|38\|yes\|.*\|cash\n.*\|long 1 XSP[^\n]*\|\|\|USD\|$/s],
    ["options", rows("options", { in_the_money: false }), "|38|no|"],
    ["totals", rows("options", { quantity: 1 }), 0],
    ["totals", both(totals({ count: 0 }), () => ({ options: [] })), /^No open options match\.$/],
    ["strategies", {}, /\|600\|4900\|\|1\|400\|USD$/],
    ["strategies", rows("strategies", { rolls: 0, legs: ["A"] }), 0],
    ["strategies", rows("strategies", { rolls: 0, legs: ["A", "B"] }), /\|200\|4300\|4500\|\|\|USD$/],
    ["strategies", rows("strategies", { kind: "naked", reserved: 70, rolls: 1 }), "|4300|70|"],
    ["strategies", rows("strategies", { reserved: null, rolls: 1 }), "|4300|"],
    ["assignments", {}, "|100|-4500|||USD|\n"],
    ["assignments", {}, "perhaps early, by 2027-01-07 (estimated)"],
    ["assignments", rows("options", { early_assignment_risk: true, act_by: "D", ex_date_estimated: false }), /by D$/],
    ["assignments", rows("options", { expired_unsettled: true, expired_out_by: 0.05 }), 0],
    ["holding_periods", {}, /^U1, 1 DEEP Jan 15 40 call: The 40 call[^\n]*$/],
  ],
  performance: [
    ["totals", totals({ gain: 0 }), /^Up 0.00/],
    ["totals", totals({ gain: null, reason: "Why." }), /^The gain from 2026-01-01 to 2026-12-31 is unknown. Why.$/],
    ["totals", totals({ twr: 0.1, twr_annual: 0.1, mwr_annual: null }), lacks("a year")],
    ["totals", totals({ max_drawdown: -0.1, recovered_on: null }), "not yet recovered"],
    ["totals", { benchmark: { symbol: "IDX", return: null, reason: "Why." } }, "IDX is unknown. Why."],
    [
      "options",
      totals({ option_gain: 500, given_up: 200 }),
      "added 500.00 USD against holding the same shares: 700.00 of gains, less 200.00 given up",
    ],
    [
      "options",
      totals({ option_gain: -500, given_up: -200 }),
      "cost 500.00 USD against holding the same shares: 700.00 of losses, less 200.00 gained",
    ],
    ["options", totals({ option_gain: 0, given_up: 0, options_closed: 1 }), /added 0.00 USD.*shares\.$/],
    ["options", totals({ option_gain: 0, given_up: 0, options_closed: 0 }), 0],
    ["options", totals({ given_up: null }), "is unknown"],
    ["results", {}, "Of 5 options closed, 2 won."],
    ["results", part("results")({ fees: 0 }), "(interest +48.00; exchange"],
    [
      "results",
      both(totals({ option_gain: null }), () => ({ by_symbol: null })),
      "is unknown. The gain by security is unknown.",
    ],
    ["results", copies("by_symbol", 2, { gain: null }), lacks("Without")],
    [
      "by_symbol",
      rows("by_symbol", { includes: ["OLD"], options_closed: 3, options_won: 0 }),
      /^IBKR \+ OLD\|.*\|3\|0$/,
    ],
    [
      "accounts",
      groups({ taxable: 1, roth_ira: 2, traditional_ira: 2, iras: 4 }),
      /U1.*\nAll Roth IRA.*\nAll Traditional IRA.*\nAll IRAs.*$/,
    ],
    ["accounts", groups({ taxable: 2, roth_ira: 2, iras: 2 }), /U1.*\nAll taxable.*\nAll IRAs.*$/],
    ["accounts", groups({ taxable: 5 }), 5],
    ["accounts", rows("accounts", { ibkr_twr: 0.02 }), "|+2.00%|"],
    ["accounts", rows("accounts", { option_gain: 0 }), "|169||99069|"],
    ["accounts", rows("accounts", { end_value: null }), 0],
    ["accounts", rows("accounts", { option_gain: 0, end_value: null }, {}), /\|169\|0\|\?\|.*\n.*\|169\|625\|/],
    ["results", {}, 2],
    ["by_month", copies("by_month", 1, { end_value: 1 }), 0],
    ["by_month", rows("by_month", { end_value: 1 }, { end_value: null }), 2],
    ["by_month", copies("by_month", 2, { end_value: null }), 0],
    [
      "periods",
      part("periods")({ day: { from: "D", covered: false, gain: 1 } }),
      /^Last day \(part\)\|D\|1\|.*\nMonth to date\|/,
    ],
    ["periods", part("periods")({ day: { from: "D", covered: false, gain: null } }), lacks("part")],
    ["notes", rows("accounts", { to: "2026-03-02" }), "The figures of U1 are from 2026-01-01 to 2026-03-02."],
    ["notes", { warnings: ["Beware."] }, /^The return is estimated.*\nThere is no max drawdown.*\nBeware.$/],
    ["notes", totals({ gain: null, estimated: false }), 0],
    ["totals", rows("by_symbol", { gain: 0 }), /^DEEP gained 0.00/, { symbol: "DEEP" }],
    ["totals", { by_symbol: [] }, /^Nothing of DEEP was held/, { symbol: "DEEP" }],
    ["by_month", rows("by_month", { symbol: "A" }, { symbol: "B" }), /\|A\|.*\n.*\|B\|/, { symbol: "DEEP" }],
    ["by_month", {}, lacks("DEEP"), { symbol: "DEEP" }],
  ],
  positions: [
    ["positions", {}, /\nU1\|XSP Mar 19 700 call\|option\|1\|18\|1800\|1000\|800\|0.8\|USD\|[\d.]+\|\|77\n/],
    ["totals", {}, /^15 positions/],
    ["across_accounts", {}, 0],
    ["tax_lots", { tax_lots: [{}] }, 0],
    ["across_accounts", {}, /^PAYS\|70\|840\|133\|$/, { symbol: "PAYS" }],
    ["tax_lots", { tax_lots: [{ symbol: "DEEP", washed_loss: 17, currency: "USD" }] }, "|17|USD|", { symbol: "DEEP" }],
  ],
  preview: [
    ["trade", leg("call", -1), "\nIt is covered. The cash suffices.\n", SALE],
    ["trade", leg("call", 1), lacks("covered"), SALE],
    ["trade", leg("put", -1), lacks("covered"), SALE],
    ["trade", { is_covered: false, is_affordable: false }, "\nIt is NOT covered. The cash does NOT suffice.\n", SALE],
    ["trade", { is_covered: null, is_affordable: null }, "\nIts cover is unknown.\n", SALE],
    ["trade", { cash_after_puts: 0 }, "The cash suffices.", SALE],
    ["trade", { cash_after_puts: -1 }, "short of cash already", SALE],
    [
      "trade",
      { taxed: false, lot_method: "lifo" },
      "+19.00, which an IRA does not tax. Lots are taken newest first.",
      SALE,
    ],
    ["trade", { taxed: null, lot_method: "highest_cost" }, "long term. Lots are taken by highest cost.", SALE],
    ["trade", part("realized")({ gain: null }), "What it realizes is unknown.", SALE],
    ["trade", part("realized")({ lots: [] }), lacks("realizes"), SALE],
    ["lots", { taxed: false }, /\|19\|$/, SALE],
    [
      "outcomes",
      { ...OUTCOMES, taxed: null },
      /^If it expires\|D\|1\|7\|8\|9.*\nIf assigned\|D\|2.*\n.*expired\|D\|3.*\n.*assigned\|D\|4/,
      SALE,
    ],
    ["outcomes", { ...OUTCOMES, taxed: false }, "|1|||9|", SALE],
    [
      "notes",
      { roll_difference: { if_expired: 5, if_assigned: 0, days: 0 } },
      "+5.00 if both would expire, and 0.00 if both would be assigned. It runs 0 days more.",
      SALE,
    ],
  ],
  summary: [
    ["unknown_gains", {}, 0],
    ["day", { day: { date: "2026-12-24", gain: 0, twr: 0 } }, "On 2026-12-24 the gain was 0.00"],
    ["day", { day: { date: "2026-12-25", gain: 1, twr: 0 } }, "with US markets closed"],
    ["day", {}, 0],
    [
      "largest_holdings",
      rows("largest_holdings", { description: "A CO" }, { description: "A BILL", asset_class: "bill" }),
      /^DEEP.*\nA BILL/,
    ],
  ],
  taxes: [
    ["totals", { income: null, final_reason: "Why." }, /^Why\.$/],
    ["section_1256", {}, /contracts\|700\n.*\|0\n.*\|400\n.*\|1100$/],
    ["section_1256", { section_1256: { realized: 0, open_at_start: 0, open_at_end: 0, total: 0 } }, 0],
    [
      "income",
      {},
      /Return of capital.*\|29\nForeign tax.*\|-13\nUS tax.*\|-6\nPayments in lieu.*\|17\n.*\nUS Treasury.*\|100\n/,
    ],
    [
      "income",
      ({ income }) => ({ income: Object.fromEntries(Object.keys(income).map((key) => [key, 0])) }),
      /^Dividends.*\|0\nInterest.*\|0$/,
    ],
    [
      "review",
      rows("review", { text: "A." }, { symbol: null, amount: null, text: "B." }),
      /^LOST, 700.00: A.\nAmount unknown: B.$/,
    ],
    ["notes", both(part("income")({ reason: "A." }), rows("iras", { reason: "B." })), /^A.\nB.\n/],
    ["notes", both(part("income")({ reason: "A." }), () => ({ final_reason: "A." })), 1],
  ],
  "wash-sales": [
    ["found", rows("found", { flag: null, permanent: null, replacement_alias: "Roth" }), "|Roth|?|"],
    ["do_not_sell", {}, /2027-01-14\|\n.*2027-01-14\|DEEP Jan 15 40 call$/],
    ["puts_at_risk", {}, /^U2\|1 LOST Jan 8 45 put\|.*\|permanently disallowed\|2027-01-14\|$/],
    ["pending", {}, /^U1\|DEEP Jan 15 40 call\|900\|USD\|DEEP Jan 22 48 put\|/],
    ["flagged", {}, "|DEEP Nov 20 40 call|200||USD|2026-11-16|U1|DEEP Jan 15 40 call|option loss"],
    ["broker_adjustments", {}, /^2026-05-04\|U1\|IBKR\|80\|400\|USD$/],
    ["scope", { found: [] }, lacks("deferred")],
    ["scope", totals({ flagged: null }), "and possibly unknown more"],
  ],
  wheel: [
    ["open", rows("campaigns", { shares: 0, short_puts: 1, short_calls: 0 }), "2026-01-05||1 put|400||||-2025|"],
    ["open", rows("campaigns", { dividends: 0 }), "|200|1 call|400|44|53||"],
    ["closed", {}, 0],
    ["closed", {}, 1, { symbol: "DEEP,SPRD" }],
    ["reasons", {}, 0],
    ["closed_by_stock", {}, 0, { symbol: "SPRD" }],
    ["closed_by_stock", rows("closed_by_stock", { profit: null }), "|-150|?||?|"],
    ["totals", rows("campaigns", { break_even: null }), 2],
    ["totals", rows("campaigns", {}, { break_even: null, partial: true }), /\nBreak-even.*\nA partial/],
    ["totals", {}, /^No closed campaign on DEEP was found[^\n]*$/, { symbol: "DEEP", status: "closed" }],
    ["totals", totals({ closed_profit: null, closed_unknown: [..."ABCDEFGHIJ"] }), "I, J, it is -450.00 USD."],
    ["totals", totals({ closed_profit: null, closed_unknown: [..."ABCDEFGHIJK"] }), "I, J and more, it is"],
    ["totals", totals({ closed_profit: null }), lacks("Without")],
    ["reasons", copies("campaigns", 10, { reason: "Why." }), 10],
    ["reasons", copies("campaigns", 11, { reason: "Why." }), /^(DEEP in U1: Why.\n){10}And 1 more/],
    [
      "events",
      rows("campaigns", { events: many(2, (amount) => ({ date: "D", amount, text: "T" })) }),
      "D|2|T\nD|1|T",
      { symbol: "DEEP" },
    ],
  ],
};

for (const [name, cases] of Object.entries(CASES))
  law(`${name} shows each part only when it applies`, ({ data }) => {
    for (const [index, [block, change, wanted, question]] of cases.entries()) {
      const lines = shown(data, name, question, (answer) => change.call?.(null, answer) ?? change)[block];
      const text = lines.map((line) => (line.label ? JSON.stringify(line) : line)).join("\n");
      const label = `${block}, case ${index}`;
      if (typeof wanted === "number") expect.soft(lines, label).toHaveLength(wanted);
      else if (wanted.asymmetricMatch) expect.soft(text, label).toEqual(wanted);
      else expect.soft(text, label).toMatch(wanted);
    }
  });

const viewOf = (name) => VIEWS.find((one) => one.name === name);

law("a table's title has its total, and says when rows are left out", ({ data }) => {
  const titleOf = (name, table, change) => {
    const { answer, question } = ask(viewOf(name), data);
    const blocks = viewOf(name).blocks({ ...answer, ...change(answer) }, question);
    return blocks.find((one) => one.name === table).title;
  };
  expect([15, 16].map((count) => titleOf("gains", "lots", copies("lots", count)))).toEqual([
    "Lots",
    "The newest 15 of 16 lots. --csv gives them all.",
  ]);
  const dueTitle = (dividends_due_total) => titleOf("income", "dividends_due", () => ({ dividends_due_total }));
  expect([7, null].map(dueTitle)).toEqual(["Dividends due: 7.00 USD", "Dividends due"]);
});

law("a CSV has the rows that the text has apart", ({ data }) => {
  const csvOf = (name, change) => viewOf(name).csv({ ...ask(viewOf(name), data).answer, ...change });
  const unsized = { covered_call_lots_available: null };
  expect(
    csvOf("covered-calls", { candidates: [], not_candidates: [{ covered_call_lots_available: 0 }, unsized] }),
  ).toEqual([unsized]);
  const changes = csvOf("changes", { currency: "CHF", position_changes: [], removed_accounts: [{ account_id: "U9" }] });
  expect(changes.slice(2)).toMatchObject([
    { change: "account", base_currency: "USD", totals_currency: "CHF" },
    { change: "account_removed", account_id: "U9", from: "2025-12-31", to: "2026-12-31" },
  ]);
});

law("an agent's row keeps a minor field where it says something", () => {
  const plain = {
    gain: 1,
    unrealized_pnl: 1,
    totals_currency: "USD",
    lots_after_expiry: 0,
    notional: null,
    tax_lots: [],
  };
  const kept = (change, question = {}) => Object.keys(viewOf("positions").trim({ ...plain, ...change }, question));
  expect([{}, { gain: 2 }, { lots_after_expiry: 1 }].map((change) => kept(change))).toEqual([
    ["unrealized_pnl"],
    ["gain", "unrealized_pnl", "totals_currency"],
    ["unrealized_pnl", "lots_after_expiry"],
  ]);
  expect(kept({}, { symbol: "XYZ" })).not.toContain("tax_lots");
  const option = { time_value: null, act_by: null, covered_contracts: 0 };
  expect(viewOf("options").trim(option, {})).toEqual({ time_value: null, covered_contracts: 0 });
  const campaign = (count) => ({ events: many(count, Number), more_events: false });
  expect([30, 31].map((count) => viewOf("wheel").trim(campaign(count)))).toEqual([
    campaign(30),
    { ...campaign(30), more_events: true },
  ]);
});

law("what all answers share names a few, and counts the rest", () => {
  const ids = (count) => many(count, (id) => `U${id}`);
  expect([10, 11].map((count) => listOf(ids(count)).slice(-14))).toEqual([
    expect.stringMatching(/U10$/),
    "U10 and 1 more",
  ]);
  expect(some(ids(12), "gap")).toEqual([...ids(10), "And 2 more gaps."]);
  const reasons = [{ reason: "Box", reason_code: "section_missing" }, ...[..."AABCDEF"].map((reason) => ({ reason }))];
  expect(reasonsOf(reasons)).toEqual([..."ABCDE"]);
  expect([daysOf({ from: "A", to: "A" }), omittedLine(0), omittedLine(1).length]).toEqual(["on A", [], 1]);

  const gaps = ["03", "05"].map((day) => ({ account_id: `U${day}`, from: `2026-03-${day}`, to: `2026-03-${day}` }));
  const period = { from: "2026-03-02", to: "2026-03-06" };
  expect(coverageLine({ covered: false, period, gaps, unexplained: [{}] })).toMatch(
    /of U03 and U05 lacks 2026-03-03 and 2026-03-05, and IBKR's/,
  );
  const head = { as_of: "D", source: "flex_backup", covered: true, period };
  expect([true, false].map((is) => freshnessLine({ ...head, stale: is, complete: is }).split(": ")[1])).toEqual([
    "STALE, complete.",
    "fresh, INCOMPLETE.",
  ]);

  const { lines } = gapsBlock({
    gaps: [{ ...gaps[0], before_start: true }, gaps[1]],
    late_starts: gaps,
    unexplained: [],
    unchecked: [],
    missing_sections: [
      { section: "trades", account_ids: ids(3) },
      { section: "trades", account_ids: ids(4), unreadable: true },
      { section: "transfers", account_ids: ids(4) },
    ],
  });
  expect(lines.slice(2)).toEqual([
    "The ledger of U05 starts on 2026-03-05.",
    expect.stringMatching(/^Not ticked in the Flex query of U1, U2, U3,/),
    expect.stringMatching(/^Not ticked, or not readable, in the Flex query of 4 accounts,/),
  ]);
});
