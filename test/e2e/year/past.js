import { expect } from "vitest";
import { totalsOf } from "../../../src/demo/books.ts";
import { ROTH, TAXABLE, TRADITIONAL } from "../../../src/demo/year.ts";
import { about, campaignsOf, gainsOf, performanceOf, sumOf, total } from "../../laws/expected.js";
import { costOf, exactly, expectRows, stockOf, sum, worthOf } from "./books.js";
import { YEAR } from "./script.js";

const WHOLE = { covered: true, gaps: [], unexplained: [] };
const TRADES = ["buy", "sell", "roll", "assignment", "exercise", "expiry"];

const named = (postings, ...names) => postings.filter(({ name }) => names.includes(name));
const sumsOf = (postings, fields) =>
  Object.fromEntries(Object.entries(fields).map(([field, name]) => [field, exactly(sumOf(postings, name))]));

/** Every option that was bought to open is a hedge, and no option was open when the year began. */
function incomeOf(postings, openOptions) {
  const net = sumOf(postings, "optionCash");
  return {
    ...sumsOf(postings, {
      dividends: "dividends",
      withholding_tax: "withholding",
      interest: "interest",
      fees: "fees",
      commissions: "commissions",
      premium_collected: "premiumCollected",
      premium_paid_to_close: "premiumPaidToClose",
      premium_net: "optionCash",
    }),
    premium_paid_for_hedges: exactly(net - sumOf(postings, "premiumCollected", "premiumPaidToClose")),
    premium_realized: exactly(net + total(openOptions.map(costOf))),
    total: about(net + sumOf(postings, "dividends", "withholding", "interest", "fees")),
  };
}

/** For each view of what happened, the check of its answer against the year's books. */
export const PAST = {
  activity(answer, { postings }) {
    const all = postings();
    const ofType = (...types) => answer.totals.filter(({ type }) => types.includes(type));
    const payments = { dividend: "dividends", withholding: "withholding", interest: "interest", deposit: "deposits" };
    expect(answer).toMatchObject(WHOLE);
    for (const [type, name] of Object.entries({ ...payments, fee: "fees", transfer: "cashTransfers" }))
      expect(ofType(type)).toMatchObject([{ amount: exactly(sumOf(all, name)) }]);
    expect(sumOf(all, "optionCash", "shareCash")).toEqual(sum(ofType(...TRADES), "amount"));
    expect(sumOf(all, "shortTerm", "longTerm")).toEqual(sum(ofType(...TRADES), "realized_pnl"));
  },

  changes(answer, { closesOn, held, heldOn, each }) {
    const eve = (id) => closesOn("2027-12-30").find((close) => close.id === id);
    const change = ({ id, value, cash }) => ({
      net_liquidation_change: exactly(value - eve(id).value),
      cash_change: exactly(cash - eve(id).cash),
    });
    expect(answer).toMatchObject({ previous_as_of: "2027-12-30", accounts: each(change) });
    const [before, after] = [heldOn("2027-12-30"), held].map(
      (all) => new Map(all.map((one) => [`${one.account_id}/${one.symbol}`, one.quantity])),
    );
    const rows = [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
      const [[account_id, symbol], quantity_change] = [key.split("/"), (after.get(key) ?? 0) - (before.get(key) ?? 0)];
      return quantity_change === 0 ? [] : { account_id, symbol, quantity_change };
    });
    expectRows(answer.position_changes, rows);
  },

  history({ history }, { household, closesOn }) {
    // The first statement of 30 days starts on 31 December, and has the close before it.
    const days = household.books[0].closes.map(({ day }) => day).filter((day) => day >= "2026-12-30");
    const totalsOn = (date) => ({ net_liquidation: sum(closesOn(date), "value"), cash: sum(closesOn(date), "cash") });
    expect(history).toMatchObject(days.map((date) => ({ date, complete: true, ...totalsOn(date) })));
  },

  performance(answer, { household, postings, heldOn }) {
    const accounts = household.books.map((books) => {
      const { startValue, endValue, flows, gain, twr } = totalsOf(books, YEAR.from, YEAR.to);
      return { start_value: startValue, end_value: endValue, net_flows: flows, gain, twr: about(twr, 1e-6) };
    });
    const totals = { ...performanceOf(household, YEAR), gain: sum(accounts, "gain") };
    expect(answer).toMatchObject({ ...WHOLE, accounts, totals });
    const worthOn = (day, symbol) =>
      total(heldOn(day).map((one) => (stockOf(one) === symbol ? worthOf(one) * one.rate : 0)));
    const all = postings();
    const rows = [...new Set(heldOn(YEAR.to).map(stockOf))].map((symbol) => {
      const own = all.filter((posting) => posting.symbol === symbol);
      const cash = sumOf(own, "shareCash", "optionCash", "dividends", "withholding");
      return { symbol, gain: about(cash + worthOn(YEAR.to, symbol) - worthOn("2026-12-31", symbol), 0.02) };
    });
    expectRows(answer.by_symbol, rows);
  },

  income(answer, { postings, options, each }) {
    const openIn = (id) => options.filter(({ account_id }) => account_id === id);
    const accounts = each(({ id }) => incomeOf(postings(id), openIn(id)));
    expect(answer).toMatchObject({ ...WHOLE, totals: incomeOf(postings(), options), accounts });
  },

  gains(answer, { postings, each, washed }) {
    const taxable = postings(TAXABLE);
    const after_wash_sales = exactly(sumOf(taxable, "shortTerm", "longTerm") + washed);
    const accounts = each(({ id }) => gainsOf(postings(id)));
    expect(answer).toMatchObject({ ...WHOLE, totals: { ...gainsOf(taxable), after_wash_sales }, accounts });
    expect(sumOf(postings(), "costOfClosedLots")).toEqual(sum(answer.lots, "cost_basis"));
  },

  taxes(answer, { postings, washed }) {
    const taxable = postings(TAXABLE);
    const broker = sumsOf(taxable, { short_term: "shortTerm", long_term: "longTerm" });
    const received = named(taxable, "interest").filter(({ amount }) => amount > 0);
    const converted = sumOf(postings(ROTH), "shareTransfers");
    expect(answer).toMatchObject({
      ...WHOLE,
      final: false,
      broker,
      schedule_d: { ...broker, long_term: exactly(sumOf(taxable, "longTerm") + washed) },
      income: {
        ...sumsOf(taxable, { dividends: "dividends", foreign_tax: "withholding" }),
        interest: sum(received, "amount"),
        margin_interest: -12.34,
      },
      iras: [
        { account_id: ROTH, contributions: 7000, conversions: exactly(converted), distributions: 0 },
        { account_id: TRADITIONAL, contributions: 0, conversions: exactly(-converted), distributions: 0 },
      ],
    });
    // An option that delivered has a result of 0 in the books, and no row.
    const sales = named(taxable, "shortTerm", "longTerm").filter(({ amount }) => amount !== 0);
    const rows = sales.map(({ day, name, symbol, amount }) => ({
      sold_on: day,
      term: name === "longTerm" ? "long" : "short",
      gain: amount + (symbol === "PFE" ? washed : 0),
    }));
    const inOrder = (list) => list.map(({ sold_on, term, gain }) => `${sold_on} ${term} ${gain.toFixed(2)}`).sort();
    expect(inOrder(answer.form_8949)).toEqual(inOrder(rows));
  },

  wheel({ campaigns }, { household, postings }) {
    const rows = household.accounts.flatMap((account) => {
      const written = new Set(named(postings(account.id), "premiumCollected").map(({ symbol }) => symbol));
      return [...written].flatMap((symbol) =>
        campaignsOf(household, account, symbol).map(({ opened_on, dividends, profit, ...figures }) => {
          const row = { account_id: account.id, symbol, ...figures };
          if (opened_on >= YEAR.from) return { ...row, opened_on, dividends, profit, partial: false };
          // Old shares enter at their cost, and the dividends paid before the ledger are unseen.
          const own = postings(account.id).filter((posting) => posting.symbol === symbol);
          return { ...row, opened_on: null, dividends: exactly(sumOf(own, "dividends")), partial: true };
        }),
      );
    });
    const nameOf = (row) => ({ name: `${row.account_id} ${row.symbol} ${row.opened_on}`, ...row });
    expectRows(campaigns.map(nameOf), rows.map(nameOf));
  },

  "wash-sales": (answer, { washed }) =>
    expect(answer).toMatchObject({
      ...WHOLE,
      totals: { deferred: 0, permanent: exactly(washed), flagged: 0 },
      found: [{ symbol: "PFE", sold_on: YEAR.to, shares: 100, replacement_account_id: ROTH, certainty: "stated" }],
      do_not_buy: [{ symbol: "PFE", shares: 100, loss_at_risk: exactly(washed), buy_again_on: "2028-01-31" }],
      puts_at_risk: [{ account_id: ROTH, underlying: "PFE", loss_at_risk: exactly(washed) }],
    }),
};
