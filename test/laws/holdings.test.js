import { describe, expect } from "vitest";
import { addDays, daysBetween, weekdayBefore } from "../../src/model/dates.ts";
import { about, booksOf, closeOn, performanceOf, total } from "./expected.js";
import { busyHousehold, lawsOf } from "./households.js";

/* The views of what is held equal the broker's books, for any accounts and on any stored day, at that day's rates. */

/** The broker rounds each position to cents in its account's base currency, which may be worth two of the household's. */
const ROUNDING = 0.15;
const money = (amount) => about(amount, ROUNDING);
const fraction = (part, whole) => about(part / whole, 0.000051);
const sum = (rows, field) => total(rows.map((row) => row[field]));

/** What some accounts held at a close, in the household's currency. */
function heldBy(household, accounts, day) {
  const closes = accounts.map(({ id, base }) => ({ base, ...closeOn(booksOf(household, id), day) }));
  const converted = (amount, currency) => amount * household.rate(currency, day);
  const positions = closes.flatMap(({ id, positions }) =>
    positions.map((held) => {
      const value = converted(held.quantity * held.price * held.multiplier, held.currency);
      const cost = converted(sum(held.lots, "cost"), held.currency);
      const atStrike =
        held.option?.right === "put" ? converted(-100 * held.quantity * held.option.strike, held.currency) : 0;
      return { ...held, id, value, cost, gain: value - cost, atStrike };
    }),
  );
  const inAll = (field) => total(closes.map((close) => converted(close[field], close.base)));
  return { positions, value: inAll("value"), cash: inAll("cash"), gain: sum(positions, "gain") };
}

function bySymbol(positions) {
  return [...new Set(positions.map(({ symbol }) => symbol))].map((symbol) => {
    const same = positions.filter((held) => held.symbol === symbol);
    const sums = ["quantity", "value", "cost", "gain"].map((field) => [field, sum(same, field)]);
    return { symbol, ...Object.fromEntries(sums) };
  });
}

const symbolsOf = (rows) => rows.map(({ symbol }) => symbol);
const largestFirst = (rows, size) => rows.toSorted((a, b) => size(b) - size(a));

describe.each([2, 3])("household %i", (seed) => {
  const law = lawsOf(() => busyHousehold(seed));
  /** Asks about all accounts today, and about two of them on a day with other rates. */
  const lawOfAnyDay = (name, check) =>
    law(name, ({ household, ask }) => {
      const some = household.accounts.slice(1, 3);
      for (const [question, accounts, day] of [
        [{}, household.accounts, household.to],
        [{ account: some.map(({ id }) => id).join(), date: "2025-12-31" }, some, "2025-12-31"],
      ])
        check({
          household,
          accounts,
          day,
          ask: (view, more) => ask(view, { ...question, ...more }),
          held: (among = accounts) => heldBy(household, among, day),
        });
    });

  lawOfAnyDay(
    "accounts has each one's value, and its weight in the whole household",
    ({ household, accounts, day, ask, held }) => {
      const rows = accounts.map((account) => {
        const { value, cash, positions } = closeOn(booksOf(household, account.id), day);
        const weight = fraction(held([account]).value, held(household.accounts).value);
        return { net_liquidation: about(value), cash: about(cash), position_count: positions.length, weight };
      });
      expect(ask("accounts").accounts).toMatchObject(rows);
      expect(ask("summary").accounts).toMatchObject(rows);
    },
  );

  lawOfAnyDay(
    "summary has the totals, the day's gain and the largest holdings",
    ({ household, accounts, day, ask, held }) => {
      const [summary, { value, cash, positions }] = [ask("summary"), held()];
      const { gain, twr } = performanceOf(household, { from: day, to: day }, accounts);
      expect(summary).toMatchObject({
        totals: { net_liquidation: money(value), cash: money(cash) },
        day: { date: day, gain, twr },
      });
      const holdings = bySymbol(positions);
      const rowOf = (one) => ({
        symbol: one.symbol,
        value: money(one.value),
        gain: money(one.gain),
        weight: fraction(one.value, value),
      });
      expect(summary.largest_holdings).toMatchObject(
        largestFirst(holdings, (one) => Math.abs(one.value))
          .slice(0, 10)
          .map(rowOf),
      );
      for (const [list, side] of [
        ["largest_gains", 1],
        ["largest_losses", -1],
      ]) {
        const listed = holdings.filter((one) => one.gain * side > 0);
        expect(summary[list]).toMatchObject(
          largestFirst(listed, (one) => one.gain * side)
            .slice(0, 5)
            .map(rowOf),
        );
      }
    },
  );

  lawOfAnyDay("positions has those asked for, in the order asked for", ({ household, ask, held }) => {
    const [{ positions }, whole] = [held(), held(household.accounts).value];
    for (const [question, isAsked, size] of [
      [{}, () => true, ({ value }) => Math.abs(value)],
      [{ asset_class: "stock", sort: "gain" }, ({ option }) => !option, ({ gain }) => gain],
      [{ symbol: "EEE,GGG", sort: "loss" }, ({ symbol }) => /^(EEE|GGG)/.test(symbol), ({ gain }) => -gain],
    ]) {
      const [answer, asked] = [ask("positions", question), positions.filter(isAsked)];
      const value = sum(asked, "value");
      expect(answer.totals).toMatchObject({ value: money(value), weight: fraction(value, whole) });
      expect(answer.positions.map(size)).toEqual(largestFirst(asked, size).map((one) => money(size(one))));
      for (const { id, symbol, value, cost, gain } of asked)
        expect(answer.positions.find((row) => row.account_id === id && row.symbol === symbol)).toMatchObject({
          value: money(value),
          cost: money(cost),
          gain: money(gain),
          weight: fraction(value, whole),
        });
      expect(symbolsOf(answer.across_accounts).sort()).toEqual(symbolsOf(bySymbol(asked)).sort());
      expect(answer.tax_lots).toHaveLength(asked.flatMap(({ lots }) => lots).length);
    }
  });

  lawOfAnyDay("balances adds up cash and short puts of every currency", ({ household, day, ask, held }) => {
    const [{ totals, balances }, { cash, value, positions }] = [ask("balances"), held()];
    const reserved = total(balances.map((row) => row.reserved * household.rate(row.currency, day)));
    expect(totals).toMatchObject({
      cash: money(cash),
      cash_share: fraction(cash, value),
      put_obligation: money(total(positions.map(({ atStrike }) => Math.max(atStrike, 0)))),
      reserved: money(reserved),
      cash_after_puts: money(cash - reserved),
      freed_after_expiry: 0,
    });
  });

  lawOfAnyDay("compare sets each account and tax type against the taxable ones", ({ accounts, ask, held }) => {
    const [taxable, iras] = [false, true].map((wanted) => accounts.filter(({ isIra }) => isIra === wanted));
    const figuresOf = (group) => {
      const { value, cash, gain, positions } = held(group);
      const against = (field) => (group[0].isIra ? money(held(group)[field] - held(taxable)[field]) : null);
      return {
        net_liquidation: money(value),
        cash: money(cash),
        weight: fraction(value, held().value),
        unrealized_pnl: money(gain),
        net_liquidation_vs_taxable: against("value"),
        cash_vs_taxable: against("cash"),
        allocation: {
          stock: fraction(
            sum(
              positions.filter(({ option }) => !option),
              "value",
            ),
            value,
          ),
        },
      };
    };
    const together = iras.length > 1 ? { iras: figuresOf(iras), roth_and_traditional_ira: figuresOf(iras) } : {};
    expect(ask("compare")).toMatchObject({
      totals: { net_liquidation: money(held().value), cash: money(held().cash) },
      accounts: accounts.map((account) => figuresOf([account])),
      by_tax_type: { taxable: figuresOf(taxable), roth_ira: figuresOf(iras.slice(0, 1)), ...together },
    });
  });

  lawOfAnyDay("options costs what the short ones are worth, up to the last day asked for", ({ ask, held }) => {
    const options = held().positions.filter(({ option }) => option);
    const today = ask("options").reference_date;
    const daysLeft = ({ option }) => daysBetween(today, option.expiry);
    const soonest = Math.min(400, ...options.map(daysLeft));
    for (const days of [soonest - 1, soonest, 400].filter((days) => days >= 0)) {
      const due = options.filter((one) => daysLeft(one) <= days);
      const owed = -sum(
        due.filter(({ quantity }) => quantity < 0),
        "value",
      );
      expect(ask("options", { within_days: days }).totals).toMatchObject({
        count: due.length,
        cost_to_close: money(owed),
      });
    }
  });

  law("history has each day's value at that day's rates, from its first day to its last", ({ household, ask }) => {
    for (const accounts of [household.accounts, household.accounts.slice(2, 3)]) {
      const question = { account: accounts.map(({ id }) => id).join(), from: "2026-02-24", to: "2026-04-02" };
      const pointOn = (date) => {
        const { value, cash } = heldBy(household, accounts, date);
        return { date, net_liquidation: money(value), cash: money(cash), accounts: accounts.length, complete: true };
      };
      const days = household.books[0].closes
        .map(({ day }) => day)
        .filter((day) => question.from <= day && day <= question.to);
      const [first, last] = [question.from, question.to].map((day) => heldBy(household, accounts, day));
      expect(ask("history", question)).toMatchObject({
        history: days.map(pointOn),
        net_liquidation_change: money(last.value - first.value),
        cash_change: money(last.cash - first.cash),
      });
      const monthEnds = ["2026-02-27", "2026-03-31", "2026-04-02"];
      expect(ask("history", { ...question, interval: "month" }).history).toMatchObject(monthEnds.map(pointOn));
    }
  });

  law("changes has each account's change in its own currency, between the days asked for", ({ household, ask }) => {
    const [from, to, accounts] = ["2025-12-31", weekdayBefore(household.to), household.accounts.slice(1)];
    const change = ({ id }, field) =>
      about(closeOn(booksOf(household, id), to)[field] - closeOn(booksOf(household, id), from)[field]);
    expect(ask("changes", { from, to, account: accounts.map(({ id }) => id).join() }).accounts).toMatchObject(
      accounts.map((one) => ({
        from,
        to,
        net_liquidation_change: change(one, "value"),
        cash_change: change(one, "cash"),
      })),
    );
  });

  law("lots come by their gain in dollars, and add up to what is held", ({ household, ask }) => {
    const iras = household.accounts.filter(({ isIra }) => isIra);
    const rate = ({ currency }) => household.rate(currency, household.to);
    const gains = heldBy(household, iras, household.to).gain;
    for (const [sort, size] of [
      ["gain", (row) => row.gain_usd],
      ["loss", (row) => -row.gain_usd],
      ["date", (row) => -Date.parse(row.opened_on)],
    ]) {
      const { lots, totals } = ask("lots", { account: "ira", sort });
      expect(lots.map(size)).toEqual(largestFirst(lots, size).map((row) => about(size(row), 0.05)));
      expect([total(lots.map((row) => row.gain * rate(row))), totals.harvestable]).toEqual([about(gains, 1), 0]);
    }
  });

  law("a taxable lot's gain in dollars takes its cost at the rate of its own day", ({ household, ask }) => {
    const inDollars = (amount, { currency }, day) =>
      (amount * household.rate(currency, day)) / household.rate("USD", day);
    for (const row of ask("lots", { account: "taxable" }).lots) {
      const gain =
        inDollars(row.cost_basis + row.gain, row, household.to) - inDollars(row.cost_basis, row, row.opened_on);
      expect(row.gain_usd, row.label).toEqual(about(gain, 0.05));
    }
  });

  law("the calendar has the dividends due of the accounts asked for, up to its last day", ({ household, ask }) => {
    const { id } = household.accounts[0];
    const { due } = closeOn(booksOf(household, id), household.to);
    const lastPayDay = due
      .map(({ payOn }) => payOn)
      .sort()
      .at(-1);
    for (const through of [lastPayDay, addDays(lastPayDay, -1)]) {
      const days = daysBetween(household.to, through) - 1;
      const paid = due.filter(({ payOn }) => payOn <= through);
      const gross = total(paid.map(({ gross, security }) => gross * household.rate(security.currency, household.to)));
      const { events, totals } = ask("calendar", { account: id, days });
      expect(totals.dividends).toEqual(money(gross));
      expect(events.filter(({ account_id }) => account_id !== id && account_id !== null)).toEqual([]);
    }
  });
});
