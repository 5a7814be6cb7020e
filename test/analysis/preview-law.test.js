import { expect, test } from "vitest";
import { taxLotsByHistory } from "../../src/analysis/tax-lots/tax-lots.ts";
import { onlyCertain } from "../../src/analysis/wash-sales/replacements.ts";
import { addDays } from "../../src/model/dates.ts";
import { termOfLot } from "../../src/model/lots.ts";
import { about, booksOf, closeOn, ownSumOf, postingsOf, total } from "../laws/expected.js";
import { ask } from "../support/ask.js";
import { randomHousehold, randomOf } from "../support/random-household.js";
import { world } from "../support/world.js";

/*
 * Previewing a trade equals importing it. The simulated broker fills the same orders on the day after the last
 * statement, and plays on until they expire. It charges 1 for each leg, which a preview does not assume.
 */

const SEEDS = Number(process.env.PREVIEW_SEEDS ?? 5);
const SYMBOLS = ["AAA", "BBB", "EEE", "GGG", "KEEP"];

/** One trade in each stock, which its account can make. The trades do not bear on each other, except through cash. */
function tradesFor(household, random) {
  return SYMBOLS.map((symbol) => {
    const { id } = random.pick(household.accounts);
    const { positions } = closeOn(booksOf(household, id), household.to);
    const stock = positions.find((held) => held.symbol === symbol);
    const calls = positions.filter((held) => held.delivers?.symbol === symbol);
    const free = (stock?.quantity ?? 0) + 100 * total(calls.map(({ quantity }) => quantity));
    const near = Math.round(stock?.priceOn(household.to) ?? 60);
    const shares = (quantity) => ({ quantity, price: random.amount(Math.round(near * 0.7), Math.round(near * 1.2)) });
    const option = (quantity, right, strike, days) => ({
      quantity,
      right,
      strike,
      expiry: addDays(household.to, days),
      price: random.amount(1, 4),
    });
    const call = (count) => option(-count, "call", near + random.integer(-9, 9), random.pick([14, 42, 63]));
    const [old] = calls.map(({ option: { right, strike, expiry }, quantity }) => ({
      quantity: -quantity,
      right,
      strike,
      expiry,
      price: random.amount(0.5, 9),
    }));
    const sale = stock && [shares(-random.integer(1, Math.floor(stock.quantity)))];
    const choices = [
      [shares(random.integer(1, 300))],
      sale,
      sale,
      ...(symbol === "GGG"
        ? []
        : [
            [shares(200), call(2)],
            free >= 100 && [call(1)],
            old && [old, call(old.quantity)],
            old && [old, call(old.quantity)],
            [option(-2, "put", near, 14)],
            [option(-1, "put", near, 42), option(1, "put", near - 5, 42)],
          ]),
    ];
    return { id, symbol, legs: random.pick(choices.filter(Boolean)) };
  });
}

const inWords = ({ symbol, legs }) =>
  legs
    .map(({ quantity, right, strike, expiry, price }) =>
      [quantity > 0 ? "buy" : "sell", Math.abs(quantity), symbol, expiry, strike, right, "at", price]
        .filter(Boolean)
        .join(" "),
    )
    .join(", ");

const happeningsOf =
  (trades) =>
  ({ stocks, market, to }) =>
    trades.map(({ id, symbol, legs }) => {
      const stock = stocks.find((one) => one.symbol === symbol);
      const securityOf = ({ right, strike, expiry }) => (right ? market.option(stock, right, strike, expiry) : stock);
      const orders = legs.map((leg) => ({ security: securityOf(leg), quantity: leg.quantity, price: leg.price }));
      return { on: addDays(to, 1), kind: "order", account: id, legs: orders };
    });

/** What an account's imported rows in one stock realized on a day: by its tax lots, or in an IRA by the broker's. */
function realizedOn(data, { id, symbol }, day) {
  const journal = data.journal();
  const isAsked = ({ fill, date, account, security }) =>
    fill && date === day && account.account_id === id && security?.symbol === symbol;
  const lots = journal
    .entries()
    .filter(isAsked)
    .flatMap((entry) => {
      const history = journal.book(entry.security).histories.find(({ account }) => account === entry.account);
      const taxLots =
        entry.account.tax_class === "ira" || (entry.quantity > 0 && entry.kind !== "trade")
          ? []
          : journal.cached(taxLotsByHistory)(history).closed(entry).map(onlyCertain);
      return taxLots.length > 0
        ? taxLots.map((lot) => ({
            gain: (lot.gain - lot.washedLoss) / 1e6,
            term: entry.quantity > 0 ? "short" : termOfLot(lot, day),
          }))
        : entry.fill.lots.map(({ realized_pnl, term }) => ({ gain: realized_pnl, term }));
    });
  const ofTerms = (...terms) => total(lots.filter(({ term }) => terms.includes(term)).map(({ gain }) => gain));
  const [gain, isSplit] = [ofTerms("short", "long", null), lots.every(({ term }) => term)];
  return { gain, short_term: isSplit ? ofTerms("short") : null, long_term: isSplit ? ofTerms("long") : null };
}

const within = (figures, tolerance) =>
  Object.fromEntries(
    Object.entries(figures).map(([name, amount]) => [name, amount === null ? null : about(amount, tolerance)]),
  );
const accountIn = (data, id) => data.storedLatest().accounts.find(({ account_id }) => account_id === id);
const freeCash = (account, currency) => account.balances.find((row) => row.currency === currency)?.cash_after_puts ?? 0;
const uncoveredIn = (account, symbol) =>
  total(
    account.positions
      .filter(({ option }) => option?.underlying === symbol)
      .map(({ option }) => option.uncovered_contracts ?? 0),
  );

test.each(Array.from({ length: SEEDS }, (_, index) => index + 1))(
  "previewing equals importing, with seed %i",
  async (seed) => {
    const trades = tradesFor(randomHousehold(seed), randomOf(seed * 31));
    const household = randomHousehold(seed, { planned: happeningsOf(trades) });
    const [{ from, to }, day] = [household, addDays(household.to, 1)];
    async function importedUpTo(at, ...days) {
      const w = await world({ at, ...household.config, shares_per_contract: { EEE: 100 } });
      const starts = [from, ...days.map((last) => addDays(last, 1))];
      await w.import(days.map((last, index) => household.statement({ from: starts[index], to: last })));
      return w.reader();
    }
    const before = await importedUpTo(household.at, to);
    const after = await importedUpTo(`${addDays(to, 2)}T15:00:00Z`, to, day);
    const atLast = await importedUpTo(`${addDays(to, 64)}T15:00:00Z`, to, addDays(to, 63));
    const previews = trades.map((trade) => ({
      ...trade,
      ...ask(before, "preview", { trade: inWords(trade), account: trade.id }),
      given: trade.legs,
    }));

    for (const preview of previews) {
      const { id, symbol, given, currency, realized, if_expired, if_assigned, cautions } = preview;
      const [account, commissions] = [accountIn(after, id), given.length];
      const stock = account.positions.find((held) => held.symbol === symbol);
      expect(realized, preview.trade).toMatchObject(within(realizedOn(after, preview, day), 1.02));
      expect(preview.stock_lots_available, preview.trade).toBe(stock ? stock.covered_call_lots_available : 0);
      expect(preview.is_covered, preview.trade).toBe(uncoveredIn(account, symbol) === 0);

      const same = previews.filter((other) => other.id === id && other.currency === currency);
      const was = freeCash(accountIn(before, id), currency);
      const paid = postingsOf(household, { from: day, to: day }, [{ id }]).filter((one) => one.currency === currency);
      const change = total(same.map((other) => other.cash_after_puts - was - other.given.length));
      expect(freeCash(account, currency), preview.trade).toEqual(
        about(was + change + ownSumOf(paid, "dividends", "withholding"), 0.03),
      );

      const washed = ask(after, "wash-sales", { period: "all", symbol }).found.filter(
        (row) => row.certainty === "stated" && (row.sold_on === day || row.bought_on === day),
      );
      const warned = cautions.filter(({ code, message }) => code === "wash_sale" && message.startsWith("This trade"));
      // A loss is judged in dollars, and a preview cannot know the next day's rate.
      const inDollars = (date) => household.rate(currency, date) / household.rate("USD", date);
      // A caution has a floor, and a flagged match has one too.
      if (inDollars(day) === inDollars(to))
        expect(total(warned.map(({ amount }) => amount)) + 100, preview.trade).toBeGreaterThanOrEqual(
          total(washed.map((row) => row.loss_disallowed)),
        );

      // After the last statement every stock soars, so calls are assigned and puts expire.
      const outcome = given.at(-1).right === "call" ? if_assigned : if_expired;
      // A preview assigns no other account's calls. It warns where their loss could be washed into this trade's shares.
      const awaitsOthers = cautions.some(({ message }) => message.includes("a purchase today would wash"));
      if (outcome && !awaitsOthers)
        expect(outcome, preview.trade).toMatchObject(
          within(realizedOn(atLast, preview, outcome.date), commissions + 0.02),
        );
    }
  },
  60_000,
);
