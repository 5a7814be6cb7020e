import { expect } from "vitest";
import { VIEWS } from "../../src/views/list.ts";
import { ask } from "../../src/views/shared/view.ts";
import { about } from "./expected.js";
import { busyHousehold, lawsOf } from "./households.js";

/* The text and the CSV of a view show the figures of its JSON, each in the place that names it. */

const GAINS = "Realized=realized, Short term=short_term, Long term=long_term";
const INCOME = `Dividends=dividends, Withheld=withholding_tax, Interest=interest, Fees=fees, Net premium=premium_net,
  Total=total`;
const RESULT = `Shares=share_gain, Options=option_gain, Dividends=dividends, Gain=gain, Options closed=options_closed,
  Won=options_won`;
const COMPARED = `Value=net_liquidation, Weight=weight, Cash=cash, Gain=unrealized_pnl,
  Against taxable=net_liquidation_vs_taxable, Free lots=covered_call_lots_available`;
const OPEN_GAIN = "Cost=cost, Value=value, Gain=gain, On cost=gain_on_cost";
const CLOSED = "Premium=premium_net, Stock=stock_net, Dividends=dividends, Profit=profit, Currency=currency";
const AT_RISK = "Loss at risk=loss_at_risk, Currency=currency";

const size = Math.abs;
const entriesOf = (keyed, left) => Object.entries(keyed).flatMap(([key, row]) => (key === left ? [] : row));

/**
 * Each question, with its `tables` as `Heading=field`, and the amounts in its `sentences`. A table shows the list of its
 * own name, unless a function gives its rows.
 */
const SHOWN = [
  {
    view: "accounts",
    tables: {
      accounts: `Account=account_id, Currency=base_currency, Value=net_liquidation, Cash=cash, Positions=position_count,
        Free lots=covered_call_lots_available`,
    },
  },
  {
    view: "summary",
    tables: {
      by_tax_type: ["Value=net_liquidation, Weight=weight, Cash=cash", ({ totals }) => entriesOf(totals.by_tax_type)],
      by_asset_class: ["Value=value, Weight=weight", ({ totals }) => entriesOf(totals.by_asset_class)],
      by_currency: ["Value=value, Weight=weight", ({ totals }) => entriesOf(totals.by_currency)],
      largest_holdings: "Quantity=quantity, Value=value, Weight=weight",
      largest_gains: OPEN_GAIN,
      largest_losses: OPEN_GAIN,
      put_exposure: "Held=value, Reserved=reserved, Exposure=exposure, Weight=exposure_weight",
    },
    sentences: ({ totals, day }) => ({ totals: [totals.net_liquidation, totals.cash], day: [day.gain, 100 * day.twr] }),
  },
  {
    view: "positions",
    question: { symbol: "FALL,AAA" },
    tables: {
      positions: `Quantity=quantity, Price=price, Value=market_value, Cost=cost_basis, Gain=unrealized_pnl,
        On cost=gain_on_cost, Currency=currency, Weight=weight, Free lots=covered_call_lots_available`,
      across_accounts: "Quantity=quantity, Gain=gain, With short puts=exposure",
      tax_lots: "Opened=opened_on, Quantity=quantity, Cost=cost_basis, Currency=currency, Long term from=long_term_on",
    },
    sentences: ({ totals }) => ({ totals: [totals.value] }),
  },
  {
    view: "balances",
    tables: {
      balances: `Currency=currency, Cash=cash, Settled=settled_cash, Short puts=put_obligation, Reserved=reserved,
        After puts=cash_after_puts`,
    },
    sentences: ({ totals }) => ({ totals: [totals.cash, totals.cash_after_puts] }),
  },
  {
    view: "covered-calls",
    tables: {
      candidates: `Free lots=covered_call_lots_available, Price=price, Lowest safe strike=lowest_safe_strike,
        Cost=cost_per_share, Currency=currency, Long term=long_term_shares, More on=next_long_term_on`,
      nearest_lots: "Shares to buy=shares_needed, Cost=cost_to_complete, Currency=currency",
      not_candidates: "Shares=quantity, Break-even=break_even",
    },
  },
  {
    view: "options",
    tables: {
      options: `Days=days_to_expiry, Stock=underlying_price, Time value=time_value, Captured=premium_captured,
        To close=cost_to_close, Currency=currency`,
      strategies: [
        "Net credit=net_credit, Max loss=max_loss, Reserved=reserved, Currency=currency",
        ({ strategies }) => strategies.filter(({ legs, rolls }) => legs.length > 1 || rolls),
      ],
      assignments: [
        "Shares=shares_if_assigned, Cash=cash_if_assigned, Gain=gain_if_assigned, With premium=gain_if_assigned_with_premium",
        ({ options }) => options.filter(({ cash_if_assigned }) => cash_if_assigned),
      ],
    },
    sentences: ({ totals }) => ({ totals: [totals.cost_to_close] }),
  },
  {
    view: "lots",
    tables: {
      lots: `Quantity=quantity, Opened=opened_on, Cost basis=cost_basis, Gain=gain, Currency=currency, In USD=gain_usd,
        Term=term, Long term on=long_term_on, Would be washed=loss_at_risk`,
    },
    sentences: ({ totals }) => ({ totals: [totals.harvestable] }),
  },
  {
    view: "compare",
    tables: {
      by_tax_type: [COMPARED, ({ by_tax_type }) => entriesOf(by_tax_type, "roth_and_traditional_ira")],
      accounts: COMPARED,
    },
    sentences: ({ totals }) => ({ totals: [totals.net_liquidation, totals.cash] }),
  },
  {
    view: "calendar",
    question: { days: 120 },
    tables: { events: "Date=date, Amount=amount, Currency=currency, Event=text" },
    sentences: ({ totals }) => ({ totals: [totals.dividends] }),
  },
  {
    view: "preview",
    question: { account: "U1000001", trade: "sell 150 FALL" },
    tables: {
      lots: ["Quantity=quantity, Opened=opened_on, Cost=cost_basis, Gain=gain, Term=term", (one) => one.realized.lots],
    },
    sentences: ({ legs, cash_change, cash_after_puts, realized: { gain, short_term, long_term } }) => ({
      trade: [legs[0].price, cash_change, cash_after_puts, gain, short_term, long_term],
    }),
  },
  {
    view: "preview",
    question: { account: "U1000001", trade: "sell 2 FALL 2027-02-19 90 call at 1.10" },
    tables: {
      outcomes: [
        `On=date, Gain=gain, Short term=short_term, Long term=long_term, From today=profit, Return=return,
          A year=annual_rate`,
        ({ if_expired, if_assigned }) => [if_expired, if_assigned],
      ],
    },
  },
  {
    view: "activity",
    tables: {
      events: "Reported=reported_on, Cash=amount, Currency=currency, What=text",
      totals: "Events=count, Cash=amount, Realized=realized_pnl",
    },
  },
  {
    view: "changes",
    question: { from: "2025-12-31" },
    tables: {
      accounts: "From=from, To=to, Value=net_liquidation_change, Cash=cash_change, Currency=base_currency",
      position_changes: "Before=quantity_before, Now=quantity, Why=cause",
    },
    sentences: ({ net_liquidation_change, cash_change }) => ({ totals: [net_liquidation_change, cash_change] }),
  },
  {
    view: "history",
    question: { interval: "month" },
    tables: { history: "Date=date, Value=net_liquidation, Cash=cash" },
    sentences: ({ net_liquidation_change, cash_change }) => ({ totals: [net_liquidation_change, cash_change] }),
  },
  {
    view: "performance",
    question: { benchmark: "KEEP" },
    tables: {
      accounts: [
        `Start=start_value, Net deposits=net_flows, Gain=gain, By options=option_gain, End=end_value, Return=twr,
          Money-weighted=mwr, Max drawdown=max_drawdown`,
        ({ accounts, by_tax_type }) => [...accounts, by_tax_type.taxable, by_tax_type.iras],
      ],
      by_symbol: RESULT,
      by_month: "Month=month, Net deposits=net_flows, Gain=gain, End=end_value, Return=twr",
      periods: ["From=from, Gain=gain, Return=twr", ({ periods }) => entriesOf(periods)],
    },
    sentences: ({ totals: all, benchmark, unattributed, results }) => ({
      options: [all.option_gain, all.option_gain + all.given_up, all.given_up].map(size),
      totals: [
        size(all.gain),
        ...[all.twr, all.mwr, -all.max_drawdown, benchmark.return, size(all.twr - benchmark.return)].map(
          (rate) => 100 * rate,
        ),
        ...[all.start_value, all.net_flows, all.market, all.income, all.costs, all.end_value],
      ],
      results: [unattributed, results.interest, results.fees, results.other],
    }),
  },
  {
    view: "performance",
    question: { symbol: "AAA" },
    tables: { by_month: "Month=month" },
    sentences: ({ by_symbol: [{ gain, share_gain, option_gain, dividends, given_up }] }) => ({
      totals: [
        size(gain),
        share_gain,
        option_gain,
        dividends,
        ...[option_gain, option_gain + given_up, given_up].map(size),
      ],
    }),
  },
  {
    view: "income",
    tables: {
      accounts: INCOME,
      by_month: INCOME,
      by_symbol: INCOME,
      dividends_due: "Pay date=pay_date, Ex-date=ex_date, Net=net_amount, Currency=currency",
    },
    sentences: ({ totals: all, premium_open }) => ({
      totals: [
        ...[all.total, all.dividends, all.withholding_tax, all.interest, all.fees, -all.interest_paid, all.commissions],
        ...[all.premium_collected, -all.premium_paid_to_close, -all.premium_paid_for_hedges, all.premium_net],
        ...[all.premium_realized, all.premium_assigned, premium_open],
      ],
    }),
  },
  {
    view: "gains",
    tables: {
      accounts: GAINS,
      by_symbol: GAINS,
      lots: [
        "Closed=closed_on, Quantity=quantity, Opened=opened_on, Realized=realized, Term=term",
        ({ lots }) => lots.slice(0, 15),
      ],
    },
    sentences: ({ totals, iras }) => ({
      totals: [totals.realized, totals.short_term, totals.long_term, totals.after_wash_sales, iras.realized],
    }),
  },
  {
    view: "taxes",
    tables: {
      schedule_d: [
        "Short term=short_term, Long term=long_term, Total=total",
        ({ broker, adjustments, schedule_d }) => [broker, ...adjustments, schedule_d],
      ],
      income: [
        "Amount=amount",
        ({ income }) =>
          ["dividends", "foreign_tax", "interest", "margin_interest"].map((name) => ({ amount: income[name] })),
      ],
      iras: "Contributions=contributions, Conversions=conversions, Distributions=distributions",
      form_8949: `Term=term, Acquired=acquired_on, Sold=sold_on, Proceeds=proceeds, Cost=cost_basis, Code=code,
        Adjustment=adjustment, Gain=gain`,
    },
    sentences: ({ schedule_d }) => ({ totals: [schedule_d.total] }),
  },
  {
    view: "wheel",
    tables: {
      open: [
        `Opened=opened_on, Shares=shares, Premium=premium_net, Price=price, Break-even=break_even,
          With dividends=break_even_with_dividends, Profit=profit, Currency=currency`,
        ({ campaigns }) => campaigns.filter(({ closed_on }) => !closed_on),
      ],
      closed_by_stock: `Campaigns=campaigns, Last closed=last_closed_on, ${CLOSED}`,
    },
    sentences: ({ totals }) => ({ totals: [totals.open_profit, totals.closed_profit] }),
  },
  {
    view: "wheel",
    question: { symbol: "AAA,GONE", status: "closed" },
    tables: { closed: [`Closed=closed_on, Days=days, Return=return, ${CLOSED}`, ({ campaigns }) => campaigns] },
  },
  {
    view: "wash-sales",
    tables: {
      do_not_buy: `Sold=sold_on, Shares=shares, Buy again on=buy_again_on, ${AT_RISK}`,
      do_not_sell: `Shares=shares, Permanent=permanent_loss, Bought=bought_on, Clear on=clear_on, ${AT_RISK}`,
      puts_at_risk: `If assigned by=washes_until, ${AT_RISK}`,
      pending: `On=bought_on, In=replacement_account_id, ${AT_RISK}`,
      found: [
        `Sold=sold_on, Shares=shares, Disallowed=loss_disallowed, Bought=bought_on, In=replacement_account_id,
          New basis=replacement_basis`,
        ({ found }) => found.filter(({ flag }) => !flag),
      ],
      flagged: [
        "Closed=sold_on, At most=loss_disallowed, Replaced=bought_on",
        ({ found }) => found.filter(({ flag }) => flag),
      ],
      rolls: "Options=count, Loss=loss, Currency=currency",
    },
    sentences: ({ totals }) => ({ scope: [totals.deferred, totals.permanent, totals.flagged] }),
  },
];

/** A blank cell is one that does not apply to its row, but no column may be blank throughout. */
function expectTable(table, columns, rows, label) {
  expect(table.count, label).toBe(rows.length);
  for (const [heading, field] of columns.split(/,\s+/).map((column) => column.split("="))) {
    const at = table.columns.findIndex((column) => column.heading === heading);
    const cells = rows.map((_, index) => table.row(index)[at]).map((cell) => cell?.amount ?? cell);
    const right = rows.map((row, index) => (cells[index] === undefined ? undefined : row[field]));
    expect.soft(cells, `${label}, ${heading}`).toEqual(right);
    expect.soft(cells.some(Boolean), `${label}, ${heading} is blank`).toBe(true);
  }
}

const amountsIn = ({ lines }) =>
  (lines.join(" ").match(/-?\d[\d,]*\.\d\d/g) ?? []).map((amount) => Number(amount.replaceAll(",", "")));

const law = lawsOf(() => busyHousehold(1));

for (const { view: name, question: given, tables, sentences } of SHOWN)
  law(`${name} ${Object.values(given ?? {}).join(" ")} shows the figures of its JSON`, ({ data }) => {
    const view = VIEWS.find((one) => one.name === name);
    const { question, answer } = ask(view, data, given);
    const blocks = view.blocks(answer, question);
    const block = (kind, wanted) => blocks.find((one) => one.kind === kind && one.name === wanted);
    for (const [table, shown] of Object.entries(tables)) {
      const [columns, rowsOf = () => answer[table]] = [shown].flat();
      expectTable(block("table", table), columns, rowsOf(answer), `${name} ${table}`);
    }
    for (const [part, amounts] of Object.entries(sentences?.(answer) ?? {}))
      expect.soft(amountsIn(block("lines", part)), `${name} ${part}`).toEqual(amounts.map((amount) => about(amount)));
    if (!view.csv || name === "preview") return;
    const rows = view.csv(answer).slice(name === "changes" ? answer.accounts.length : 0);
    const listed = answer[view.list].map(({ events, more_events, ...row }) => row);
    const ofUnknownSize = answer.not_candidates?.filter((row) => row.covered_call_lots_available === null) ?? [];
    expect.soft(rows, `${name} as CSV`).toMatchObject([...listed, ...ofUnknownSize]);
  });
