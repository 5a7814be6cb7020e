import { expect } from "vitest";
import { VIEWS } from "../../src/views/list.ts";
import { coverageLine } from "../../src/views/shared/envelope.ts";
import { some } from "../../src/views/shared/gaps.ts";
import { ask } from "../../src/views/shared/view.ts";
import { shown } from "../support/shown.js";
import { lawsOf } from "./households.js";
import { ALL, accountsOf, householdOf } from "./stories.js";

/* The text of answers that few households bring about. Each case alters a real answer, and names what is then shown. */

const law = lawsOf(() => householdOf(accountsOf(ALL)));
const totals = (change) => (answer) => ({ totals: { ...answer.totals, ...change } });
const first = (list, change) => (answer) => ({ [list]: [{ ...answer[list][0], ...change }] });
const SALE = { account: "U1", trade: "sell 10 PAYS" };
const benchmark = (twr, rate) => (answer) => ({
  ...totals({ twr })(answer),
  benchmark: { symbol: "IDX", return: rate, reason: null },
});

/** By view: a change, and words that the text then has. A question may follow. */
const CASES = {
  balances: [
    [totals({ freed_after_expiry: 4500 }), "4,500.00 more will be free"],
    [
      first("balances", {
        cash: 9,
        settled_cash: 8,
        put_obligation: 7,
        reserved: 6,
        cash_after_puts: 3,
        freed_after_expiry: 5,
        all_currencies: true,
      }),
      "U1|USD|9|8|7|6|3|5|all cash, converted",
    ],
  ],
  calendar: [
    [
      totals({ dividends: null, dividends_known: 12 }),
      "unknown, since some have no amount or no exchange rate. The rest come to 12.00 USD",
    ],
    [totals({ estimated: false }), "89.00 USD before tax."],
    [() => ({ events: [] }), "Nothing is due through 2027-01-31."],
  ],
  "covered-calls": [
    [
      totals({ lots_after_expiry: 2, holdings_with_unknown_lots: 1 }),
      "2 more lots will be free once IBKR removes the calls that expired out of the money.\nThe lots of 1 holding are not known.",
    ],
    [
      first("candidates", { lowest_safe_strike: 55.5, break_even: 53.001 }),
      "At a strike of 55.50 USD or more, a call sells its shares at no loss. Counting premium, the campaign breaks even at 53.01.",
      { symbol: "DEEP" },
    ],
    [
      first("candidates", { sooner_call_cost_per_share: 61.231 }),
      "delivers shares that cost up to 61.24 USD",
      { symbol: "DEEP" },
    ],
    [
      first("candidates", { lots_after_expiry: 3, expired_out_by: 0.05 }),
      "U1|DEEP|1|3|44|55|55|USD|0||call expired 5.0% out, below cost, wash sale",
    ],
  ],
  gains: [
    [totals({ term_unknown: -70 }), "long term +420.00, and -70.00 for which IBKR gives no term."],
    [totals({ realized: null }), "2026-12-31: unknown."],
    [() => ({ known_part: { amount: -12, without: ["ABC"] } }), "The rest comes to -12.00 USD, without ABC."],
    [({ iras }) => ({ iras: { ...iras, realized: -33 } }), "In IRAs, and not in that total: -33.00 USD."],
    [first("by_symbol", { taxable: false, term_unknown: 5 }), "ESH7|not in total|1000|400|600|5|"],
    [() => ({}), "No account here is known to be taxable.\nIn IRAs: 0.00 USD.", { account: "U2" }],
    [
      () => ({}),
      "Realized in taxable accounts on LOST from 2026-01-01 to 2026-12-31: -1,000.00 USD.",
      { symbol: "lost" },
    ],
  ],
  history: [
    [first("history", { accounts: 2, accounts_missing: 1 }), "|2, 1 missing"],
    [first("history", { complete: false }), "|3, incomplete"],
  ],
  income: [
    [totals({ total: null }), "2026-12-31: unknown."],
    [totals({ premium_paid_for_hedges: -150 }), "150.00 paid for hedges"],
    [() => ({}), "Income on PAYS from 2026-01-01 to 2026-12-31: 80.00 USD.", { symbol: "pays" }],
    [
      ({ by_month }) => ({ by_month: by_month.map((row, index) => ({ ...row, partial: index === 1 })) }),
      "|200\n2026-02 (partial)|",
    ],
    [first("dividends_due", { currency: "EUR" }), "|-21|EUR"],
  ],
  lots: [
    [totals({ harvestable: null, harvestable_known: -90 }), "The rest come to -90.00 USD."],
    [first("lots", { currency: "EUR", gain_usd: -1375 }), "|-1100|EUR|-1375|"],
    [first("lots", { currency: "EUR", gain_usd: -1375, taxable: false }), "|-1100|EUR||"],
    [first("lots", { loss_at_risk: 17, long_term_on: "2027-03-01" }), "|short|2027-03-01|17\n"],
    [() => ({}), "Left out, with no known day of turning long term:", { long_term_within: 5 }],
  ],
  options: [
    [first("options", { expired_unsettled: true, expired_out_by: 0.005 }), "|expired 0.50% out|"],
    [first("options", { expired_unsettled: true, expired_out_by: -0.005 }), "|expired|"],
    [first("options", { in_the_money: null, in_the_money_by_at_most: 1.231 }), "|at most 1.24 USD|"],
    [
      first("options", { assigned_cost_from: "average", assigned_long_term_shares: 40 }),
      "by average cost; 40 shares long term",
    ],
    [first("strategies", { kind: "naked", reserved: null, rolls: 2 }), "|unlimited||2|"],
  ],
  performance: [
    [totals({ gain: 5 }), "Up 5.00 USD"],
    [totals({ joined_or_left: -40 }), "net deposits -250.00 (-40.00 of it accounts that joined or left)"],
    [totals({ market: null }), "net deposits -250.00, gain -361.00, end"],
    [
      totals({ twr: 0.21, twr_annual: 0.1, mwr: 0.44, mwr_annual: 0.2 }),
      "+21.00% (+10.00% a year) time-weighted, +44.00% (+20.00% a year) money-weighted",
    ],
    [
      totals({ max_drawdown: -0.1, drawdown_from: "A", drawdown_to: "B", recovered_on: "C" }),
      "Max drawdown 10.00% from A to B, recovered on C.",
    ],
    [totals({ option_gain: -500, given_up: 200 }), "300.00 of losses, plus 200.00 given up"],
    [totals({ option_gain: 500, given_up: -200 }), "300.00 of gains, plus 200.00 gained"],
    [benchmark(0.1, 0.125), "IDX returned +12.50% with its dividends. The accounts are 2.50 points behind."],
    [benchmark(0.1, -0.02), "The accounts are 12.00 points ahead."],
    [first("accounts", { ibkr_twr: 0.02, base_twr: 0.03, base_currency: "EUR" }), "|+2.00% in EUR (ours +3.00%)|"],
    [first("accounts", { from: "2026-03-02" }), "The figures of U1 are from 2026-03-02 to 2026-12-31."],
    [
      ({ by_symbol: [a, b, c] }) => ({ by_symbol: [{ ...a, gain: null }, b, c] }),
      "Without IBKR, the securities gained +1,100.00.",
    ],
  ],
  positions: [
    [() => ({}), "DEEP|220|9680|-2220|14480", { symbol: "DEEP" }],
    [() => ({}), "|5000|99.4%|4970|4900|70|"],
  ],
  preview: [
    [() => ({}), "It realizes +19.00: +19.00 short term and 0.00 long term.", SALE],
    [({ realized }) => ({ realized: { ...realized, short_term: null } }), "It realizes +19.00, of unknown term.", SALE],
    [
      () => ({ roll_difference: { if_expired: -5, if_assigned: null, days: -7 } }),
      "makes -5.00 if both would expire. It runs 7 days less.",
      SALE,
    ],
    [
      () => ({ covered_call_lots_available: 3, stock_lots_available: 1 }),
      "3 lots free for calls, 1 in what was traded.",
      SALE,
    ],
  ],
  summary: [[() => ({ holdings_with_unknown_gain: 1 }), "Gains and losses leave out 1 holding"]],
  taxes: [
    [() => ({ final: true }), "It is final:"],
    [() => ({}), "It is not final. A purchase up to 2027-01-30"],
    [
      ({ section_1256 }) => ({ section_1256: { ...section_1256, open_at_start: 90, marked: 310 } }),
      "start of the year|90\nPlus the gain open at its end|400",
    ],
    [({ schedule_d }) => ({ schedule_d: { ...schedule_d, term_unknown: 6 } }), "Schedule D|840|660|6|1500"],
    [({ income }) => ({ income: { ...income, municipal_interest: 8 } }), "Municipal interest (1099-INT)|8"],
  ],
  "wash-sales": [
    [totals({ flagged: 0 }), "300.00 permanently disallowed."],
    [first("do_not_buy", { dividend_on: "2027-01-08" }), "reinvesting the dividend of 2027-01-08 counts"],
    [first("do_not_sell", { permanent_loss: 70 }), "|20|220|70|"],
    [
      first("puts_at_risk", { expires_in_window: false, permanent: false }),
      "|deferred|2027-01-14|only if assigned early",
    ],
    [first("found", { flag: "option_loss", earlier_roll_losses: 45 }), "|300|45|USD|2026-12-31|U2 (permanent)|"],
  ],
  wheel: [
    [
      totals({ open_profit: null, open_profit_of_known: -20, open_unknown: ["ABC"] }),
      "4 open campaigns: profit unknown. Without the unknown ones, on ABC, it is -20.00 USD.",
    ],
    [
      first("campaigns", { short_puts: 2, short_calls: 3, partial: true }),
      "|200|2 puts, 3 calls|400|44|53|52|-2025|USD|partial",
    ],
  ],
};

for (const [name, cases] of Object.entries(CASES))
  law(`${name} words what is rare`, ({ data }) => {
    for (const [change, words, question] of cases)
      expect
        .soft(
          Object.values(shown(data, name, question, change))
            .flat()
            .join("\n"),
        )
        .toContain(words);
  });

law("a CSV carries what its rows need of the answer", ({ data }) => {
  const csvOf = (name, change) => {
    const view = VIEWS.find((one) => one.name === name);
    return view.csv({ ...ask(view, data).answer, ...change });
  };
  const head = { currency: "CHF", covered: false };
  for (const name of ["gains", "income", "taxes"]) expect(csvOf(name, head)[0], name).toMatchObject(head);
  for (const name of ["history", "performance"]) expect(csvOf(name, head)[0].currency, name).toBe("CHF");
  expect([true, false].map((final) => csvOf("taxes", { final })[0].final)).toEqual([true, false]);
  expect(csvOf("gains", { lots: [{ account_id: "U3" }, { account_id: "U1" }] })).toMatchObject([
    { tax_type: "traditional_ira" },
    { tax_type: "taxable" },
  ]);
  expect(csvOf("changes").at(-1)).toMatchObject({ from: "2025-12-31", to: "2026-12-31" });
});

law("a long list is cut after ten, and an answer says why it is not covered", () => {
  const lastOf = (count) => some(Array(count).fill("One."), "gap").at(-1);
  expect([10, 11].map(lastOf)).toEqual(["One.", "And 1 more gap."]);
  const period = { from: "2026-03-02", to: "2026-03-06" };
  const causeOf = (parts) => coverageLine({ covered: false, period, ...parts }).split(/[:.] /)[1];
  const gaps = ["03", "04", "05"].map((day) => ({
    account_id: `U${day}`,
    from: `2026-03-${day}`,
    to: `2026-03-${day}`,
  }));
  expect([{ gaps }, { unexplained: [{}] }, { unchecked: [{}] }].map(causeOf)).toEqual([
    "the ledger of 3 accounts lacks 3 runs of days",
    "IBKR's balances differ from the ledger's rows",
    "cash cannot be checked against IBKR's balances",
  ]);
});

law("an agent's page keeps the fields that matter of each row", ({ data }) => {
  const trimmed = (name, symbol, question = {}) => {
    const view = VIEWS.find((one) => one.name === name);
    return view.trim(
      ask(view, data).answer[name].find((row) => row.symbol.startsWith(symbol)),
      question,
    );
  };
  const MINOR = ["notional", "price_in_percent", "gain", "conid", "covered_call_lots"];
  const minorOf = (...args) => MINOR.filter((key) => key in trimmed("positions", ...args));
  expect(["ESH7", "912797BB2", "XSP"].map((symbol) => minorOf(symbol))).toEqual([
    ["notional", "covered_call_lots"],
    ["price_in_percent", "covered_call_lots"],
    [],
  ]);
  expect(minorOf("PAYS", { symbol: "PAYS" })).toEqual(MINOR);
  expect([{}, { symbol: "XSP" }].map((question) => "act_by" in trimmed("options", "XSP", question))).toEqual([
    false,
    true,
  ]);
});

law("the summary of a stock is put together from the other views", ({ data }) => {
  const question = { symbol: "DEEP" };
  const [whole, wheel, washes] = ["summary", "wheel", "wash-sales"].map((name) => shown(data, name, question));
  expect(whole).toMatchObject({
    open: wheel.open,
    pending: washes.pending,
    positions: expect.arrayContaining(["HOLDINGS"]),
  });
  expect(whole.totals).toContain(
    "DEEP lost 2,145.00 USD from 2026-01-01 to 2026-12-31: shares -2,220.00, options -125.00, dividends +200.00.",
  );
});
