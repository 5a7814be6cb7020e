import { describe, expect, test } from "vitest";
import { addDays, daysBetween, weekdayOnOrBefore } from "../../src/model/dates.ts";
import { ask } from "../support/ask.js";
import { LOT_METHODS, randomHousehold } from "../support/random-household.js";
import { world } from "../support/world.js";
import { about, assignmentsOf, booksOf, closeOn, rowsFor, total } from "./expected.js";

const STOCKS = 16;
/** Days before the last statement. They are too far apart for one loss to reach two lots. */
const LOT_AGES = [300, 200, 100];
const DAYS_HELD_BY_SELLER = 100;

/**
 * Three lots of 100 shares at random prices, a call on them, and a recent purchase in the IRA that would wash any loss.
 * With `carries`, the joint account sold at a loss just before one of the lots was bought, which moves the loss into it.
 */
function trialOf({ random, market, accounts: [writer, seller, ira], to }, symbol, carries) {
  const stock = market.stock(symbol, () => 60, { currency: random.pick(["USD", "EUR"]) });
  const daysAgo = (days) => weekdayOnOrBefore(addDays(to, -days));
  const trade = ({ id }, age, security, quantity, price) => ({
    on: daysAgo(age),
    kind: "order",
    account: id,
    legs: [{ security, quantity, price }],
  });
  // Two contracts are struck below every lot, since `do_not_sell` does not net one lot's gain against another's loss.
  const [contracts, strike] = random.pick([
    [1, 65],
    [2, 40],
  ]);
  const call = market.option(stock, "call", strike, addDays(to, 28));
  const [age, fall] = [random.pick(LOT_AGES), random.integer(5, 40)];
  const washSale = [
    trade(seller, age + 5 + DAYS_HELD_BY_SELLER, stock, 100, 50 + fall),
    trade(seller, age + 5, stock, -100, 50),
  ];
  return {
    symbol,
    // There is a commission of 1 each way.
    sale: carries && {
      cost: 100 * (50 + fall) + 1,
      proceeds: 100 * 50 - 1,
      boughtOn: daysAgo(age + 5 + DAYS_HELD_BY_SELLER),
      soldOn: daysAgo(age + 5),
      into: daysAgo(age),
    },
    currency: stock.currency,
    happenings: [
      ...LOT_AGES.map((days) => trade(writer, days, stock, 100, random.amount(50, 90))),
      ...(carries ? washSale : []),
      trade(writer, 10, call, -contracts, random.amount(1, 3)),
      trade(ira, random.integer(1, 25), stock, 300, 60),
    ],
  };
}

/** Each trial with the right figures, and what the two views say. */
async function runTrials(seed, lotMethod) {
  let trials;
  const planned = (setting) => {
    const symbols = Array.from({ length: STOCKS }, (_, index) => `W${String.fromCharCode(65 + index)}`);
    trials = symbols.map((symbol, index) => trialOf(setting, symbol, index % 2 === 1));
    return trials.flatMap(({ happenings }) => happenings);
  };
  const household = randomHousehold(seed, { kinds: ["taxable", "joint", "roth"], lotMethod, movesADay: 0, planned });
  const w = await world({ at: household.at, ...household.config });
  await w.import(household.statement());
  const data = w.reader();
  const [options, washSales] = [ask(data, "options", {}), ask(data, "wash-sales", { period: "all" })];
  const assignments = assignmentsOf(household);
  const inDollars = (currency, day) => household.rate(currency, day) / household.rate("USD", day);
  const washed = trials.map(({ sale, currency }) => {
    const dollars =
      sale && sale.cost * inDollars(currency, sale.boughtOn) - sale.proceeds * inDollars(currency, sale.soldOn);
    return dollars > 0 && { ...sale, dollars, loss: dollars / inDollars(currency, sale.into) };
  });
  const deferred = total(washed.filter(Boolean).map(({ dollars, soldOn }) => dollars * household.rate("USD", soldOn)));
  const outcomes = trials.map(({ symbol, currency }, index) => {
    const carried = washed[index];
    const assignment = assignments.find(({ call }) => call.delivers.symbol === symbol);
    const { expiry } = assignment.call.option;
    const books = booksOf(household, assignment.account.id);
    const lotsOn = (day) => closeOn(books, day).positions.find((position) => position.symbol === symbol).lots;
    const lots = lotsOn(household.to).filter(
      (lot) => !lotsOn(expiry).some(({ openedOn }) => openedOn === lot.openedOn),
    );
    const delivered = lots.map(({ openedOn }) => openedOn);
    const proceeds = (assignment.gain + total(lots.map(({ cost }) => cost))) / lots.length;
    // Each lot is judged in dollars, and its loss is given at today's rate.
    const losses = lots
      .map(({ cost, openedOn }) => {
        const paid = cost * inDollars(currency, openedOn) + (openedOn === carried.into ? carried.dollars : 0);
        return paid / inDollars(currency, household.to) - proceeds;
      })
      .filter((loss) => loss > 0);
    const daysHeld = (day) => daysBetween(day, expiry) + (day === carried.into ? DAYS_HELD_BY_SELLER : 0);
    const deliversLoss = delivered.includes(carried.into);
    return {
      ...assignment,
      ...rowsFor(assignment, options, washSales),
      deliversLoss,
      losses,
      gain: assignment.gain - (deliversLoss ? carried.loss : 0),
      longTermShares: 100 * delivered.filter((day) => daysHeld(day) > 365).length,
    };
  });
  return { outcomes, deferred, washSales };
}

describe.each(LOT_METHODS)("under %s", (lotMethod) => {
  let running;
  const results = () => {
    running ??= runTrials(LOT_METHODS.indexOf(lotMethod) + 1, lotMethod);
    return running;
  };

  test("the losses that were washed are deferred, each at the rate of its sale", async () => {
    const { washSales, deferred } = await results();
    expect(washSales.totals).toMatchObject({ deferred: about(deferred, 0.05), permanent: 0, flagged: 0 });
  });

  describe.each([
    ["lots at the broker's cost", false],
    ["a lot that carries a washed loss", true],
  ])("a call that would deliver %s", (_, deliversLoss) => {
    const law = (name, check) =>
      test(name, async () => {
        const some = (await results()).outcomes.filter((outcome) => outcome.deliversLoss === deliversLoss);
        expect(some.filter(({ gain }) => gain < 0)).not.toEqual([]);
        for (const outcome of some) check(outcome);
      });

    law("has that gain and term in options", ({ option, gain, premium, longTermShares }) => {
      expect(option).toMatchObject({
        gain_if_assigned: about(gain - premium),
        gain_if_assigned_with_premium: about(gain),
        assigned_long_term_shares: longTermShares,
      });
    });

    law("has the same loss in wash-sales, and no warning for a gain", ({ call, warning, losses }) => {
      const loss = {
        shares: 100 * losses.length,
        loss_at_risk: about(total(losses)),
        permanent_loss: about(total(losses)),
      };
      expect(warning, call.symbol).toEqual(losses.length > 0 ? expect.objectContaining(loss) : undefined);
    });
  });
});
