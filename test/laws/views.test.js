import { describe, expect, test } from "vitest";
import { addDays, daysBetween, weekdayOnOrBefore } from "../../src/model/dates.ts";
import { ask } from "../support/ask.js";
import { randomHousehold, randomOf } from "../support/random-household.js";
import { world } from "../support/world.js";
import {
  about,
  assignmentsOf,
  booksOf,
  campaignsOf,
  closeOn,
  gainsOf,
  incomeOf,
  performanceOf,
  postingsOf,
  rowsFor,
  sumOf,
  total,
  worthOf,
} from "./expected.js";

/** `LAW_SEEDS=100 npx vitest run test/laws/views` searches further. */
const SEEDS = Array.from({ length: Number(process.env.LAW_SEEDS ?? 6) }, (_, index) => index + 1);
const VIEWS = ["gains", "income", "activity", "performance"];

/** Questions, each with the days that it means. */
function periodsOf({ seed, from, to }) {
  const random = randomOf(seed);
  const start = weekdayOnOrBefore(addDays(from, random.integer(20, 300)));
  const some = { from: start, to: weekdayOnOrBefore(addDays(start, random.integer(10, 100))) };
  return [
    [{ period: "all" }, { from, to }],
    [{ period: "ytd" }, { from: "2026-01-01", to }],
    [{ period: "2026-03" }, { from: "2026-03-01", to: "2026-03-31" }],
    [some, some],
  ];
}

/** A world ends with its test, so every question is asked at once. */
async function importAndAsk(household) {
  const w = await world({ at: household.at, ...household.config });
  await w.import(household.seed % 2 ? household.statement() : household.pieces(3));
  const data = w.reader();
  const views = (question) => Object.fromEntries(VIEWS.map((name) => [name, ask(data, name, question)]));
  const periods = periodsOf(household);
  const [question, days] = periods[1];
  const one = randomOf(household.seed).pick(household.accounts);
  const asIras = (name) => ask(data, name, { ...question, account: "ira" });
  return {
    /** The household over each period, and then one account alone. */
    answers: [
      ...periods.map(([question, days]) => ({ days, accounts: household.accounts, ...views(question) })),
      { days, accounts: [one], ...views({ ...question, account: one.id }) },
    ],
    iras: Object.fromEntries(["gains", "income", "performance"].map((name) => [name, orError(() => asIras(name))])),
    wheel: ask(data, "wheel", {}),
    options: ask(data, "options", {}),
    washSales: ask(data, "wash-sales", { period: "all" }),
    latest: w.json(),
  };
}

/** A question that is refused fails its own law, and not the others. */
function orError(answer) {
  try {
    return answer();
  } catch (error) {
    return { error: error.message };
  }
}

const ofSymbol = (postings, symbol) => postings.filter((posting) => (posting.symbol ?? null) === symbol);
const symbolsIn = (postings) => [...new Set(postings.map(({ symbol }) => symbol ?? null))];
const isTaxable = ({ isIra }) => !isIra;
const isIra = (account) => account.isIra;

const daysOfMonth = (month, { from, to }) => ({
  from: from.startsWith(month) ? from : `${month}-01`,
  to: to.startsWith(month) ? to : `${month}-31`,
});

/** Each of `parts` and `whole` may have been rounded to cents, in up to `roundings` places. */
function expectToAddUp(parts, whole, fields, roundings = 1) {
  const tolerance = 0.0051 * roundings * (parts.length + 1);
  const sums = fields.map((field) => [field, about(total(parts.map((part) => part[field] ?? Number.NaN)), tolerance)]);
  expect(whole).toMatchObject(Object.fromEntries(sums));
}

describe.each(SEEDS)("household %i", (seed) => {
  const household = randomHousehold(seed);
  let asked;
  const law = (name, check) =>
    test(name, async () => {
      asked ??= importAndAsk(household);
      check(await asked);
    });
  const lawOfEachPeriod = (name, check) =>
    law(name, ({ answers }) => {
      for (const answer of answers) {
        const postings = (accounts = answer.accounts, days = answer.days) => postingsOf(household, days, accounts);
        check({ ...answer, postings });
      }
    });

  lawOfEachPeriod("honest statements are covered, and leave nothing unexplained", (answer) => {
    for (const name of VIEWS) expect(answer[name], name).toMatchObject({ complete: true, covered: true, gaps: [] });
    expect(answer.activity).toMatchObject({ unexplained: [], unchecked: [] });
    expect(answer.performance.warnings).toEqual([]);
  });

  lawOfEachPeriod("gains are the broker's, by account, tax class and symbol", ({ gains, accounts, postings }) => {
    expect(gains.accounts).toMatchObject(accounts.map((one) => ({ account_id: one.id, ...gainsOf(postings([one])) })));
    const [taxable, iras] = [accounts.filter(isTaxable), accounts.filter(isIra)];
    if (taxable.length > 0) expect(gains.totals).toMatchObject(gainsOf(postings(taxable)));
    expect(gains).toMatchObject({ iras: iras.length > 0 ? gainsOf(postings(iras)) : null });
    for (const row of gains.by_symbol)
      expect(row).toMatchObject(gainsOf(ofSymbol(postings(row.taxable ? taxable : iras), row.symbol)));
  });

  lawOfEachPeriod("the symbols and the lots of gains add up to each tax class", ({ gains, accounts }) => {
    for (const isClass of [isTaxable, isIra].filter((isClass) => accounts.some(isClass))) {
      const whole = isClass === isIra ? gains.iras : gains.totals;
      const isOwn = ({ account_id }) => isClass(accounts.find(({ id }) => id === account_id));
      const symbols = gains.by_symbol.filter(({ taxable }) => taxable === (isClass === isTaxable));
      for (const parts of [gains.accounts.filter(isOwn), symbols])
        expectToAddUp(parts, whole, ["realized", "short_term", "long_term"]);
      expectToAddUp(gains.lots.filter(isOwn), whole, ["realized"]);
    }
  });

  lawOfEachPeriod("the lots of gains cost what the broker's closed lots did", ({ gains, postings }) => {
    expectToAddUp(gains.lots, { cost_basis: sumOf(postings(), "costOfClosedLots") }, ["cost_basis"]);
  });

  lawOfEachPeriod("income is the broker's, by account, month and symbol", ({ income, accounts, days, postings }) => {
    expect(income.totals).toMatchObject(incomeOf(postings()));
    expect(income.accounts).toMatchObject(
      accounts.map((one) => ({ account_id: one.id, ...incomeOf(postings([one])) })),
    );
    for (const row of income.by_month)
      expect(row).toMatchObject(incomeOf(postings(accounts, daysOfMonth(row.month, days))));
    for (const row of income.by_symbol) expect(row).toMatchObject(incomeOf(ofSymbol(postings(), row.symbol)));
  });

  lawOfEachPeriod("the accounts, months and symbols of income add up to its totals", ({ income }) => {
    for (const parts of [income.accounts, income.by_month, income.by_symbol])
      expectToAddUp(parts, income.totals, Object.keys(incomeOf([])), 6);
  });

  lawOfEachPeriod("activity has the broker's cash by type, and the gain of gains", ({ activity, gains, postings }) => {
    const rows = (...types) => activity.totals.filter(({ type }) => types.includes(type));
    const trades = rows("buy", "sell", "roll", "assignment", "exercise", "expiry");
    const all = postings();
    const expectCash = (parts, amount) => expectToAddUp(parts, { amount }, ["amount"]);
    expectCash(rows("dividend"), sumOf(all, "dividends"));
    expectCash(rows("withholding"), sumOf(all, "withholding"));
    expectCash(rows("interest"), sumOf(all, "interest"));
    expectCash(rows("fee"), sumOf(all, "fees"));
    expectCash(rows("deposit", "withdrawal"), sumOf(all, "deposits"));
    expectCash(rows("transfer"), sumOf(all, "cashTransfers"));
    expectCash(rows("fx"), sumOf(ofSymbol(all, null), "commissions"));
    expectCash(trades, sumOf(all, "optionCash", "shareCash"));
    const realized = trades.map(({ realized_pnl }) => ({ realized: realized_pnl }));
    expectToAddUp(realized, { realized: sumOf(all, "shortTerm", "longTerm") }, ["realized"]);
    expectToAddUp(realized, { realized: total(gains.accounts.map((row) => row.realized)) }, ["realized"], 4);
  });

  lawOfEachPeriod("the events lead from each opening balance to the closing one", ({ activity, accounts, days }) => {
    for (const { id } of accounts) {
      const books = booksOf(household, id);
      const [opening, closing] = [addDays(days.from, -1), days.to].map((day) => closeOn(books, day).balances);
      const events = activity.events.filter(({ account_id }) => account_id === id);
      for (const [currency, balance] of closing) {
        const paid = events.filter((event) => event.currency === currency).map(({ amount }) => amount ?? 0);
        const bought = events.filter(({ type, symbol }) => type === "fx" && symbol.startsWith(currency));
        const change = total([...paid, ...bought.map(({ quantity }) => quantity)]);
        expect(change, `${id} ${currency}`).toEqual(about(balance - (opening.get(currency) ?? 0)));
      }
    }
  });

  lawOfEachPeriod("performance is the broker's, by account and month", ({ performance, accounts, days }) => {
    expect(performance.totals).toMatchObject(performanceOf(household, days, accounts));
    expect(performance.accounts).toMatchObject(
      accounts.map((one) => ({ account_id: one.id, ...performanceOf(household, days, [one]) })),
    );
    for (const row of performance.by_month)
      expect(row).toMatchObject(performanceOf(household, daysOfMonth(row.month, days), accounts));
  });

  lawOfEachPeriod("performance adds up, and its income is that of income", ({ performance, income }) => {
    const { totals, accounts, by_month } = performance;
    for (const parts of [accounts, by_month]) expectToAddUp(parts, totals, ["gain", "net_flows", "income", "costs"], 3);
    expectToAddUp(accounts, totals, ["start_value", "end_value"]);
    for (const row of [totals, ...accounts, ...by_month]) {
      expect(row.end_value).toEqual(about(row.start_value + row.net_flows + row.gain, 0.001));
      expect(row.gain).toEqual(about(row.market + row.income + row.costs, 0.001));
    }
    const { dividends, withholding_tax, interest } = income.totals;
    expect(totals.income).toEqual(about(dividends + withholding_tax + interest, 0.04));
  });

  if (household.accounts.some(isIra))
    law("the account `ira` is the IRAs of every kind", ({ iras, answers: [, { days, gains, performance }] }) => {
      const accounts = household.accounts.filter(isIra);
      expect(iras).toMatchObject({
        gains: { iras: gains.iras, accounts: accounts.map(({ id }) => ({ account_id: id })) },
        income: { totals: incomeOf(postingsOf(household, days, accounts)) },
        performance: { totals: performanceOf(household, days, accounts) },
      });
      const { accounts: count, ...together } = performance.by_tax_type.iras;
      expect([count, iras.performance.totals]).toMatchObject([accounts.length, together]);
    });

  law("each campaign of the wheel has the broker's cash and what is still held", ({ wheel }) => {
    for (const account of household.accounts) {
      const postings = postingsOf(household, household, [account]);
      for (const symbol of symbolsIn(postings).filter(Boolean)) {
        if (ofSymbol(postings, symbol).some(({ name }) => name === "shareTransfers")) continue;
        const own = wheel.campaigns.filter((row) => row.account_id === account.id && row.symbol === symbol);
        const oldestFirst = own.toSorted((a, b) => a.opened_on.localeCompare(b.opened_on));
        expect(oldestFirst, `${account.id} ${symbol}`).toMatchObject(campaignsOf(household, account, symbol));
      }
    }
  });

  law("the wheel has all the premium that was collected, and its campaigns add up", ({ wheel }) => {
    const collected = postingsOf(household, household).filter(({ name }) => name === "premiumCollected");
    for (const symbol of symbolsIn(collected)) {
      const whole = { premium_collected: total(ofSymbol(collected, symbol).map(({ amount }) => amount)) };
      const campaigns = wheel.campaigns.filter((row) => row.symbol === symbol);
      expectToAddUp(campaigns, whole, ["premium_collected"]);
    }
    const profitOf = (isOpen) => {
      const rows = wheel.campaigns.filter(({ closed_on }) => (closed_on === null) === isOpen);
      const profits = rows.map((row) => row.profit * household.rate(row.currency, row.closed_on ?? household.to));
      return rows.some(({ profit }) => profit === null) ? null : about(total(profits), 0.0051 * (rows.length + 1));
    };
    expect(wheel.totals).toMatchObject({ open_profit: profitOf(true), closed_profit: profitOf(false) });
  });

  law("open premium, the cost to close and dividends due are the broker's", ({ options, answers: [{ income }] }) => {
    const closes = household.books.map((books) => closeOn(books, household.to));
    const converted = (amount, { currency }) => amount * household.rate(currency, household.to);
    const calls = closes.flatMap(({ positions }) => positions).filter(({ option }) => option);
    const premium = calls.flatMap((call) => call.lots.map(({ cost }) => converted(-cost, call)));
    const owed = calls.map((call) => converted(-100 * call.quantity * call.price, call));
    const due = closes.flatMap(({ due }) => due).map(({ gross, tax, security }) => converted(gross - tax, security));
    expect(options.totals).toMatchObject({ count: calls.length, cost_to_close: about(total(owed), 0.1) });
    expect(income).toMatchObject({ premium_open: about(total(premium)), dividends_due_total: about(total(due), 0.05) });
  });

  law("latest.json has the broker's value, gain and income", ({ latest, answers: [, { days }] }) => {
    const value = worthOf(household, household.accounts, (books) => closeOn(books, household.to));
    const { gain, twr } = performanceOf(household, days);
    expect(latest).toMatchObject({
      totals: { net_liquidation: about(value, 0.03) },
      performance: { ytd: { covered: true, gain, twr } },
      income: { ytd: { covered: true, ...incomeOf(postingsOf(household, days)) } },
    });
    expect(latest.attention.map(({ code }) => code)).not.toContain("unexplained_change");
  });

  law("with no wash, the gain if assigned is what the broker then books", ({ options, washSales }) => {
    const taxable = postingsOf(household, household, household.accounts.filter(isTaxable));
    const sales = taxable.filter(({ name }) => name === "shortTerm" || name === "longTerm");
    const mayCarryALoss = ({ account, call }) =>
      !account.isIra &&
      closeOn(booksOf(household, account.id), household.to)
        .positions.find(({ symbol }) => symbol === call.delivers.symbol)
        .lots.some(({ openedOn }) =>
          ofSymbol(sales, call.delivers.symbol).some(({ day }) => Math.abs(daysBetween(day, openedOn)) <= 30),
        );
    const clean = assignmentsOf(household).filter((assignment) => !mayCarryALoss(assignment));
    expect(clean).not.toEqual([]);
    for (const assignment of clean) {
      const { gain, premium, shares, call } = assignment;
      expect(rowsFor(assignment, options, washSales).option).toMatchObject({
        gain_if_assigned: about(gain - premium, 0.03),
        gain_if_assigned_with_premium: about(gain, 0.03),
        shares_if_assigned: -shares,
        cash_if_assigned: shares * call.option.strike,
      });
    }
  });

  law("a call whose shares would all be washed loses as much in options as in wash-sales", ({ options, washSales }) => {
    for (const assignment of assignmentsOf(household)) {
      const { option, warning } = rowsFor(assignment, options, washSales);
      // A foreign loss is washed by its size in dollars.
      if (warning?.shares === assignment.shares && warning.currency === "USD")
        expect(option.gain_if_assigned_with_premium, option.symbol).toEqual(about(-warning.loss_at_risk, 0.03));
    }
  });
});

test("the households have every kind of event, and losses that wash across accounts", () => {
  const households = SEEDS.map((seed) => randomHousehold(seed));
  const statements = households.map((household) => household.statement()).join();
  const marks = ["Assignment", "Exercise", "Expiration", "FS", "RS", "LT", "INTERNAL", "Withholding Tax", "Other Fees"];
  for (const mark of [...marks, "EUR.USD", "IRA-SEP New"]) expect(statements.includes(`="${mark}"`), mark).toBe(true);
  const all = households.map((household) => postingsOf(household, household));
  expect(all.flat().some(({ name }) => name === "shareTransfers")).toBe(true);
  const washes = (loss, purchase) =>
    loss.name === "shortTerm" &&
    purchase.name === "shareCash" &&
    Math.max(loss.amount, purchase.amount) < 0 &&
    loss.symbol === purchase.symbol &&
    loss.id !== purchase.id &&
    Math.abs(daysBetween(loss.day, purchase.day)) <= 30;
  for (const postings of all) expect(postings.some((loss) => postings.some((other) => washes(loss, other)))).toBe(true);
});
