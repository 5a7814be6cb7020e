import type { Trade } from "../../model/activity.ts";
import { type Day, daysBetween } from "../../model/dates.ts";
import { counted, money } from "../../model/labels.ts";
import { distinct } from "../../model/lists.ts";
import { quantityOf, toMicros } from "../../model/micros.ts";
import { type Amount, cents, divide, minus, ratio, sum, times } from "../../model/money.ts";
import type { Holding } from "../../model/observation.ts";
import { isSection1256 } from "../../model/section-1256.ts";
import { soonestFirst } from "../../positions/options/assignment.ts";
import type { OptionPosition } from "../../positions/options/figures.ts";
import { strikeValue } from "../../positions/options/figures.ts";
import { cashOf, fill, type Order, type PaperAccount, positionIn } from "./paper.ts";
import { type Closed, closedBy, gainByTerm } from "./realized.ts";
import type { Outcome } from "./schema.ts";
import type { Situation } from "./situation.ts";

/* What expiry would bring. Each outcome is more orders on paper, dated at the expiry. */

/** Some contracts of an option that the account holds in the situation. */
export interface Leg {
  option: OptionPosition;
  /** Negative when short. */
  quantity: number;
  /** What they bring in today. */
  cash: Amount;
}

/** The options whose end is asked about. */
export interface Stake {
  situation: Situation;
  legs: Leg[];
  /** They are the newest contracts of their positions, and not those first in line. */
  isNew: boolean;
  /** What closing other options in the same trade brings in. */
  closingCash: Amount;
  /** What that realizes. */
  closingGain: Amount;
  stock: Holding;
  sharePrice: Amount;
  today: Day;
}

/** An outcome, with the rows behind it. */
export interface Ending {
  outcome: Outcome;
  situation: Situation;
  rows: Trade[];
  closed: Closed[];
}

const expiryOf = ({ option }: Leg): Day => option.option.expiry ?? "";
const rightOf = ({ option }: Leg) => option.option.right;
const strikeOf = ({ option }: Leg): number => option.option.strike ?? 0;
const sharesOf = ({ option, quantity }: Leg): Amount => times(Math.abs(quantity), option.option.shares_per_contract);

/** The outcome is at the first expiry of a short leg. Later legs stay open, and count as worth what they cost. */
function endingLegs({ legs }: Stake): { date: Day; ending: Leg[] } {
  const shorts = legs.filter(({ quantity }) => quantity < 0);
  const date = (shorts.length > 0 ? shorts : legs).map(expiryOf).sort()[0] ?? "";
  return { date, ending: legs.filter((leg) => expiryOf(leg) <= date) };
}

const closing = (leg: Leg, { isNew }: Pick<Stake, "isNew">, kind: Order["kind"], price = 0): Order => ({
  holding: leg.option,
  quantity: -leg.quantity,
  price,
  date: expiryOf(leg),
  kind,
  method: isNew ? "lifo" : undefined,
});

function assign(paper: PaperAccount, leg: Leg, stake: Pick<Stake, "isNew" | "stock">): PaperAccount {
  const assigned = fill(paper, closing(leg, stake, "assignment"));
  const shares = sharesOf(leg) ?? 0;
  const paid = times(times(strikeOf(leg), leg.option.multiplier), -leg.quantity);
  return fill(assigned, {
    holding: stake.stock,
    quantity: rightOf(leg) === "put" ? shares : -shares,
    price: divide(paid, shares) ?? 0,
    date: expiryOf(leg),
    kind: "assignment",
    premium: toMicros(assigned.rows.at(-1)?.cost_basis ?? null),
  });
}

/** The calls that would take shares before a leg does. Those with a long call behind them take none. */
function callsAhead({ situation, legs, isNew, stock }: Stake, first: Leg): Leg[] {
  const calls = situation
    .optionsOn(stock)
    .filter(
      ({ option, quantity }) =>
        quantity < 0 && option.right === "call" && soonestFirst(option, first.option.option) <= 0,
    );
  return calls
    .sort((a, b) => soonestFirst(a.option, b.option))
    .flatMap((option) => {
      const own = legs.find((leg) => leg.option === option);
      const owing = (option.option.covered_contracts ?? 0) + (option.option.uncovered_contracts ?? 0);
      const count = own && !isNew ? 0 : owing + (own?.quantity ?? 0);
      return count > 0 ? { option, quantity: -count, cash: 0 } : [];
    });
}

const isCovered = (leg: Leg): boolean => (leg.option.option.covered_contracts ?? 0) >= -leg.quantity;

/** What a spread's calls owe with all in the money. Where the account has shares to cover them, it reserves none of that. */
function callSpreadWidth({ legs }: Stake): number {
  const calls = legs.filter((leg) => rightOf(leg) === "call");
  const paid = sum(
    calls.map(({ option, quantity }) => times(strikeValue(option, option.option.underlying_price), quantity)),
  );
  return quantityOf(calls) === 0 ? (paid ?? 0) : 0;
}

/** What the legs tie up: the shares behind calls and the cash that their expiry frees, or else what they cost. */
function capitalOf(stake: Stake, expired: Situation): Amount {
  const calls = endingLegs(stake).ending.filter((leg) => leg.quantity < 0 && rightOf(leg) === "call");
  const isSpread = stake.legs.some((leg) => leg.quantity > 0 && rightOf(leg) === "call");
  // A new call can take the shares from an older one, which leaves the risk as unbounded as if it had none.
  const leavesUncovered = stake.situation.optionsOn(stake.stock).some(({ option }) => option.uncovered_contracts);
  if (!isSpread && calls.length > 0 && (leavesUncovered || !calls.every(isCovered))) return null;
  const shares = isSpread ? 0 : sum(calls.map(sharesOf));
  const freed = minus(stake.situation.balance().reserved, expired.balance().reserved);
  const reserved = freed === null ? null : Math.max(freed, isSpread ? callSpreadWidth(stake) : 0, 0);
  const tied = sum([shares && times(shares, stake.sharePrice), reserved]);
  const debit = minus(0, sum(stake.legs.map(({ cash }) => cash)));
  return tied === 0 ? ((debit ?? 0) > 0 ? debit : null) : tied;
}

function outcomeOf(
  stake: Stake,
  gains: ReturnType<typeof gainByTerm>,
  atExpiry: Amount,
  capital: Amount,
  text: string,
): Outcome {
  const { date, ending } = endingLegs(stake);
  const profit = sum([stake.closingCash, ...ending.map(({ cash }) => cash), atExpiry]);
  const days = daysBetween(stake.today, date);
  return {
    date,
    ...gains,
    profit: cents(profit),
    return: ratio(profit, capital),
    annual_rate: ratio(times(profit, 365), times(capital, days)),
    capital: cents(capital),
    text: ending.length < stake.legs.length ? `${text} The later legs stay open.` : text,
  };
}

function expire(stake: Stake): Situation {
  return stake.situation.after(endingLegs(stake).ending.map((leg) => closing(leg, stake, "expiry")));
}

/** The premium of a short option in the money is not all profit: it expires only if the stock first moves to its strike. */
function moveToExpire(stake: Stake): string {
  const { sharePrice: price, stock } = stake;
  const shorts = endingLegs(stake).ending.filter(({ quantity }) => quantity < 0);
  if (price === null || shorts.length === 0 || shorts.some(({ option }) => option.option.adjusted)) return "";
  const depthOf = (leg: Leg) => (minus(price, strikeOf(leg)) ?? 0) * (rightOf(leg) === "call" ? 1 : -1);
  const deepest = shorts.reduce((a, b) => (depthOf(a) >= depthOf(b) ? a : b));
  if (depthOf(deepest) <= 0) return `That is what happens if ${stock.symbol} stays at ${money(price)}.`;
  const isCall = rightOf(deepest) === "call";
  const move = `That needs ${stock.symbol} to ${isCall ? "fall" : "rise"} from ${money(price)} to ${money(strikeOf(deepest))}`;
  if (!isCall || !isCovered(deepest)) return `${move}. At today's price it is assigned.`;
  const lost = money(times(depthOf(deepest), sharesOf(deepest)));
  return `${move}, which costs the shares at least ${lost} and is not in these figures. The most that it can make is the profit if assigned.`;
}

export function ifExpired(stake: Stake): Outcome {
  const expired = expire(stake);
  const rows = expired.paper.rows.slice(stake.situation.paper.rows.length);
  const text =
    `The ${rows.length === 1 ? "option expires" : "options expire"} worthless. ${moveToExpire(stake)}`.trim();
  return outcomeOf(stake, gainByTerm(closedBy(expired, rows)), 0, capitalOf(stake, expired), text);
}

/** Says why the gain of delivering shares cannot be known, if it cannot. */
function whyUnknown(stake: Stake, legs: Leg[], ahead: Leg[]): string | undefined {
  const { situation, stock } = stake;
  if (legs.some(({ quantity }) => quantity > 0))
    return "The long and short legs differ in number, so the gain depends on the price then.";
  if (legs.some(({ option }) => isSection1256(option)))
    return "It settles in cash, so the loss depends on the index then.";
  const shares = sum([...legs, ...ahead].map(sharesOf));
  if (shares === null)
    return "What the contract delivers is not known. Set it under `shares_per_contract` in the config.";
  const isShort =
    legs.some((leg) => rightOf(leg) === "call" && !isCovered(leg)) ||
    (legs.some((leg) => rightOf(leg) === "call") && shares > (positionIn(situation.account(), stock)?.quantity ?? 0));
  const isHedged = legs.every(({ option }) => option.option.uncovered_contracts === 0);
  if (isShort && isHedged && !legs.every(isCovered))
    return "A long call stands behind it and no shares do, so the gain depends on what that call is worth then.";
  return isShort ? "The account has too few free shares to deliver, so the gain depends on the price then." : undefined;
}

/** All the ending legs of one right finish in the money, and the others expire. */
function assignSide(stake: Stake, right: "call" | "put", capital: Amount): Ending {
  const { situation, sharePrice } = stake;
  const { date, ending } = endingLegs(stake);
  const side = ending
    .filter((leg) => rightOf(leg) === right && expiryOf(leg) === date)
    .sort((a, b) => soonestFirst(a.option.option, b.option.option));
  const others = ending.filter((leg) => !side.includes(leg)).map((leg) => closing(leg, stake, "expiry"));
  const end = (start: PaperAccount, paper: PaperAccount, atExpiry: Amount, text: string): Ending => {
    const [after, rows] = [situation.on(paper), paper.rows.slice(start.rows.length)];
    const closed = closedBy(after, rows);
    return { situation: after, rows, closed, outcome: outcomeOf(stake, gainByTerm(closed), atExpiry, capital, text) };
  };

  if (quantityOf(side) === 0) {
    // The deliveries cancel, so a spread ends as if it were closed with the stock at its far strike.
    const far = (right === "call" ? Math.max : Math.min)(...side.map(strikeOf));
    const orders = side.map((leg) => closing(leg, stake, "trade", Math.abs(minus(far, strikeOf(leg)) ?? 0)));
    const text = `The ${right} spread ends ${right === "call" ? "above" : "below"} ${money(far)}, with all its legs in the money.`;
    return end(situation.paper, [...orders, ...others].reduce(fill, situation.paper), sum(orders.map(cashOf)), text);
  }
  const ahead = right === "call" && side[0] ? callsAhead(stake, side[0]) : [];
  const reason = whyUnknown(stake, side, ahead);
  if (reason) {
    const outcome = outcomeOf(stake, { gain: null, short_term: null, long_term: null }, null, capital, reason);
    return { situation, rows: [], closed: [], outcome };
  }
  const start = ahead.reduce((paper, leg) => assign(paper, leg, { ...stake, isNew: false }), situation.paper);
  const delivered = side.reduce((paper, leg) => assign(paper, leg, stake), start);
  const deliveries = delivered.rows.slice(start.rows.length).filter(({ instrument }) => !instrument.option);
  // Shares that a put brings in are worth no more than its strike.
  const worth = (strike: Amount) => (right === "call" ? sharePrice : Math.min(sharePrice ?? Infinity, strike ?? 0));
  const rise = sum(deliveries.map(({ quantity, price, net_cash }) => sum([net_cash, times(quantity, worth(price))])));
  const shares = Math.abs(quantityOf(deliveries));
  const [cash, cost] = [sum(deliveries.map((row) => row.net_cash)), sum(deliveries.map((row) => row.cost_basis))];
  const what = `${counted(shares, `${stake.stock.symbol} share`)} for ${money(cash && Math.abs(cash))}`;
  const text =
    right === "put"
      ? `It buys ${what}, which is ${money(divide(cost, shares, 2))} a share after the premium${stake.closingGain ? `, and ${money(divide(minus(cost, stake.closingGain), shares, 2))} with what closing the old option realizes` : ""}.`
      : `It sells ${what}${ahead.length > 0 ? ", after the calls that are ahead of it have taken theirs" : ""}.`;
  return end(start, others.reduce(fill, delivered), rise, text);
}

/** With short legs on both sides only one can be assigned, so this is the side that earns less. */
export function ifAssigned(stake: Stake): Ending | undefined {
  const shorts = endingLegs(stake).ending.filter(({ quantity }) => quantity < 0);
  const capital = capitalOf(stake, expire(stake));
  const endings = distinct(shorts.flatMap((leg) => rightOf(leg) ?? [])).map((right) =>
    assignSide(stake, right, capital),
  );
  return endings.sort((a, b) => (a.outcome.profit ?? -Number.MAX_VALUE) - (b.outcome.profit ?? -Number.MAX_VALUE))[0];
}
