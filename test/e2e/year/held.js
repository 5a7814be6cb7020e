import { expect } from "vitest";
import { totalsOf } from "../../../src/demo/books.ts";
import { ROTH, TAXABLE, TRADITIONAL } from "../../../src/demo/year.ts";
import { groupBy } from "../../../src/model/lists.ts";
import { about, total } from "../../laws/expected.js";
import { costOf, exactly, expectRows, stockOf, sum, worthOf } from "./books.js";
import { YEAR } from "./script.js";

/** The taxable account has a 220/210 put spread, and the Roth a 65 put and a 25 put. */
const RESERVED = { [TAXABLE]: 1000, [ROTH]: 6500 + 2500, [TRADITIONAL]: 0 };

const named = ({ account_id, symbol }) => ({ account_id, symbol });
const valueAndCash = ({ value, cash }) => ({ net_liquidation: value, cash });
const totalsAt = (closes) => ({ net_liquidation: sum(closes, "value"), cash: sum(closes, "cash") });
const optionsOn = (options, id, symbol) => options.filter((one) => one.account_id === id && stockOf(one) === symbol);

/** For each view of what is held or ahead, the check of its answer against the books at the year's end. */
export const HELD = {
  accounts: (answer, { each }) =>
    expect(answer).toMatchObject({ accounts: each(valueAndCash), checks: Array(12).fill({ status: "ok" }) }),

  summary(answer, { household, closes, each }) {
    const lastDay = household.books.map((books) => totalsOf(books, YEAR.to, YEAR.to));
    const day = { gain: sum(lastDay, "gain") };
    expect(answer).toMatchObject({ totals: totalsAt(closes), day, accounts: each(valueAndCash) });
  },

  positions: ({ positions }, { held }) =>
    expectRows(
      positions,
      held.map((one) => ({
        ...named(one),
        quantity: one.quantity,
        market_value: exactly(worthOf(one)),
        cost_basis: exactly(costOf(one)),
      })),
    ),

  balances({ balances, totals }, { closes }) {
    const rows = closes.flatMap(({ id, balances }) =>
      [...balances].map(([currency, cash]) => {
        const cash_after_puts = exactly(cash - (currency === "USD" ? RESERVED[id] : 0));
        return { account_id: id, currency, cash, cash_after_puts };
      }),
    );
    expectRows(balances, rows);
    expect(totals).toMatchObject({ cash: sum(closes, "cash"), reserved: 10_000, put_obligation: 22_000 + 9000 });
  },

  "covered-calls"({ candidates }, { held, options }) {
    const rows = held
      .filter(({ hasOptions }) => hasOptions)
      .map((stock) => {
        const calls = optionsOn(options, stock.account_id, stock.symbol).filter(
          ({ option }) => option.right === "call",
        );
        return {
          ...named(stock),
          covered_call_lots_available: Math.floor(stock.quantity / 100) + total(calls.map(({ quantity }) => quantity)),
          cost_per_share: about(costOf(stock) / stock.quantity, 1e-6),
        };
      });
    expectRows(
      candidates,
      rows.filter((row) => row.covered_call_lots_available > 0),
    );
  },

  options(answer, { options }) {
    const ofShort = (one) => ({ premium_received: exactly(-costOf(one)), cost_to_close: exactly(-worthOf(one)) });
    const rows = options.map((one) => ({
      ...named(one),
      quantity: one.quantity,
      ...(one.quantity < 0 && ofShort(one)),
    }));
    expectRows(answer.options, rows);
    const strategies = [
      [TAXABLE, "AAPL", "vertical", 1000],
      [TAXABLE, "INTC", "covered_call", 0],
      [TAXABLE, "MSFT", "covered_call", 0],
      [ROTH, "KO", "cash_secured_put", 6500],
      [ROTH, "PFE", "cash_secured_put", 2500],
      [TRADITIONAL, "SCHD", "covered_call", 0],
    ].map(([account_id, underlying, kind, reserved]) => {
      const net_credit = exactly(-total(optionsOn(options, account_id, underlying).map(costOf)));
      return { account_id, underlying, kind, reserved, net_credit };
    });
    expectRows(answer.strategies, strategies);
  },

  lots(answer, { held }) {
    const lots = held.flatMap((one) =>
      one.lots.map((lot) => ({ ...named(one), ...lot, gain: worthOf(one, lot.quantity) - lot.cost })),
    );
    // A purchase that a transfer divided and brought together again is one row.
    const purchases = [...groupBy(lots, (lot) => lot.account_id + lot.symbol + lot.openedOn).values()];
    const rows = purchases.map((same) => ({
      ...named(same[0]),
      opened_on: same[0].openedOn,
      quantity: sum(same, "quantity"),
      cost_basis: sum(same, "cost"),
      gain: sum(same, "gain"),
    }));
    expectRows(answer.lots, rows);
    const losses = lots.filter(({ account_id, gain }) => account_id === TAXABLE && gain < 0);
    expect(answer.totals.harvestable).toEqual(sum(losses, "gain"));
  },

  compare(answer, { closes, each }) {
    const openGain = ({ positions }) => total(positions.map((one) => (worthOf(one) - costOf(one)) * one.rate));
    expect(answer).toMatchObject({
      by_tax_type: { taxable: valueAndCash(closes[0]), iras: totalsAt(closes.slice(1)) },
      accounts: each((close) => ({ ...valueAndCash(close), unrealized_pnl: about(openGain(close)) })),
    });
  },

  calendar({ events }, { closes, options, washed }) {
    const expiries = options.map((one) => ({ type: "expiry", date: one.option.expiry, ...named(one) }));
    const dividends = closes
      .flatMap(({ due }) => due)
      .map(({ payOn, security, gross }) => ({ type: "dividend", date: payOn, symbol: security.symbol, amount: gross }));
    expectRows(events, [
      ...dividends,
      ...expiries.filter(({ date }) => date <= "2028-02-02"),
      // The fund's 900 shares went ex-dividend for 0.25 every 91 days, last on 7 October, and paid 21 days later.
      { type: "ex_dividend", date: "2028-01-06", symbol: "SCHD", amount: 225 },
      { type: "dividend", date: "2028-01-27", symbol: "SCHD", amount: 225 },
      { type: "maturity", date: "2028-01-13", symbol: "912797ZZ1", amount: 20_000 },
      { type: "long_term", date: "2028-01-14", symbol: "NVDA" },
      { type: "wash_clear", date: "2028-01-31", symbol: "PFE", amount: exactly(washed) },
    ]);
  },

  /** The sale takes the rest of a lot from before the ledger, and half of a later one. */
  preview(answer, { closes, held }) {
    const [old, recent] = held.find(({ symbol }) => symbol === "AAPL").lots;
    expect(answer).toMatchObject({
      cash_change: 200 * 230,
      cash_after_puts: exactly(closes[0].balances.get("USD") + 200 * 230 - RESERVED[TAXABLE]),
      realized: { long_term: exactly(150 * 230 - old.cost), short_term: exactly(50 * 230 - recent.cost / 2) },
    });
  },
};
