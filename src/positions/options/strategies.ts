import { compareText, distinct, groupBy } from "../../model/lists.ts";
import { type Amount, cents, divide, minus, sum, times } from "../../model/money.ts";
import type { Holding } from "../../model/observation.ts";
import type { AccountSnapshot, Balance } from "../schema/account.ts";
import type { Strategy } from "../schema/strategy.ts";
import type { LotSelection } from "./assignment.ts";
import type { Contract } from "./contracts.ts";
import type { CallCover } from "./cover.ts";
import { strikeValue } from "./figures.ts";
import { classOf, depthOf, isShort, type Leg, pairLegs, type Spread, sizeOf } from "./spreads.ts";

/* One account's options are grouped here, once. Free cash, exposure, the warnings and the wheel all read the result. */

/** `count` contracts of each of `legs`, which belong together. */
export interface LegGroup {
  kind: Strategy["kind"];
  legs: [Contract, ...Contract[]];
  count: number;
  /** What could be owed at expiry. Null if that is unknown or has no bound. */
  reserved: Amount;
}

const larger = (a: Amount, b: Amount): Amount => (a === null || b === null ? null : Math.max(a, b));
const isPut = ({ terms }: Contract): boolean => terms.right === "put";

const atStrike = ({ holding, underlying }: Contract): Amount => strikeValue(holding, underlying?.price);

/** What one spread owes with both legs in the money. It is negative for a debit spread. */
function owedBy({ short, long }: Spread): Amount {
  const [high, low] = isPut(short) ? [short, long] : [long, short];
  return minus(atStrike(high), atStrike(low));
}

/** The most that one spread could owe. */
const widthOf = (spread: Spread): Amount => larger(owedBy(spread), 0);

const isVertical = ({ short, long }: Spread): boolean => short.terms.expiry === long.terms.expiry;

/** Joins each of `firsts` to those of `seconds` that fit it, and takes the joined contracts off both. */
function join<A extends { count: number }, B extends { count: number }>(
  firsts: A[],
  seconds: B[],
  fits: (first: A, second: B) => boolean,
) {
  const joined: { first: A; second: B; count: number }[] = [];
  for (const first of firsts)
    for (const second of seconds) {
      const count = fits(first, second) ? Math.min(first.count, second.count) : 0;
      if (count > 0) joined.push({ first, second, count });
      first.count -= count;
      second.count -= count;
    }
  return joined;
}

/** Two credit spreads of one expiry. Only one side can end in the money, unless the short strikes cross. */
function takeIronCondors(spreads: Spread[]): LegGroup[] {
  const credit = spreads.filter((spread) => isVertical(spread) && widthOf(spread));
  const fits = ({ short: put }: Spread, { short: call }: Spread) =>
    put.terms.expiry === call.terms.expiry && (put.terms.strike ?? 0) <= (call.terms.strike ?? 0);
  const [puts, calls] = [credit.filter(({ short }) => isPut(short)), credit.filter(({ short }) => !isPut(short))];
  return join(puts, calls, fits).map(({ first: put, second: call, count }) => ({
    kind: "iron_condor",
    legs: [put.long, put.short, call.short, call.long],
    count,
    reserved: times(larger(widthOf(put), widthOf(call)), count),
  }));
}

/**
 * A debit and a credit spread of one right and expiry, where the first has paid in full before the second owes anything.
 * A butterfly's two spreads share their short leg, which is then listed twice. A broken wing is a wider credit spread.
 */
function takeButterflies(spreads: Spread[], { brokenWings }: { brokenWings: boolean }): LegGroup[] {
  const verticals = spreads.filter(isVertical);
  const owedByBoth = (debit: Spread, credit: Spread) => larger(sum([owedBy(debit), owedBy(credit)]), 0);
  const fits = (debit: Spread, credit: Spread) =>
    debit.short.terms.expiry === credit.short.terms.expiry &&
    isPut(debit.short) === isPut(credit.short) &&
    depthOf(debit.short) >= depthOf(credit.short) &&
    (brokenWings || owedByBoth(debit, credit) === 0);
  const debits = verticals.filter((spread) => widthOf(spread) === 0);
  return join(debits, verticals.filter(widthOf), fits).map(({ first: debit, second: credit, count }) => ({
    kind: debit.short === credit.short ? "butterfly" : "condor",
    legs: [debit.long, debit.short, credit.short, credit.long],
    count,
    reserved: times(owedByBoth(debit, credit), count),
  }));
}

const greatestDivisor = (a: number, b: number): number => (b < 1 ? a : greatestDivisor(b, a % b));

/** The most that some options of one expiry could owe together. That is at one of their strikes. */
function worstAtExpiry(groups: LegGroup[]): number {
  const legs = groups.flatMap(({ legs, count }) =>
    legs.map((leg) => ({ strike: atStrike(leg) ?? 0, side: isPut(leg) ? -1 : 1, sold: isShort(leg) ? count : -count })),
  );
  const owedAt = (price: number) =>
    legs.reduce((total, { strike, side, sold }) => total + sold * Math.max(side * (price - strike), 0), 0);
  return cents(legs.reduce((worst, { strike }) => Math.max(worst, owedAt(strike)), 0)) ?? 0;
}

/**
 * Spreads are joined contract for contract, which misses one wide spread against two narrow ones. Where the spreads of
 * an expiry would so reserve more than they can owe, they are one group, with each leg listed as often as its ratio.
 */
function withUnevenJoined(groups: LegGroup[]): LegGroup[] {
  const expiryOf = (group: LegGroup) => (group.kind === "diagonal" ? group : group.legs[0].terms.expiry);
  return [...groupBy(groups, expiryOf).values()].flatMap((same) => {
    const apart = same.length > 1 && cents(sum(same.map(({ reserved }) => reserved)));
    const reserved = apart ? worstAtExpiry(same) : 0;
    if (!apart || reserved >= apart) return same;
    const count = same.map((group) => group.count).reduce(greatestDivisor);
    const legs = same
      .flatMap((group) => Array.from({ length: group.count / count }, () => group.legs).flat())
      .sort((a, b) => (a.terms.strike ?? 0) - (b.terms.strike ?? 0)) as LegGroup["legs"];
    const isOneRight = legs.every((leg) => isPut(leg) === isPut(legs[0]));
    const kind = !isOneRight ? "iron_condor" : distinct(legs.filter(isShort)).length > 1 ? "condor" : "butterfly";
    return { kind, legs, count, reserved };
  });
}

/** A covered call, and a long put that lasts at least as long. */
function takeCollars(covered: Leg[], unpaired: Leg[]): LegGroup[] {
  const puts = unpaired.filter(({ contract }) => isPut(contract) && !isShort(contract));
  const fits = (call: Leg, put: Leg) => compareText(put.contract.terms.expiry, call.contract.terms.expiry) >= 0;
  return join(covered, puts, fits).map(({ first, second, count }) => ({
    kind: "collar",
    legs: [first.contract, second.contract],
    count,
    reserved: 0,
  }));
}

function spreadGroup(spread: Spread): LegGroup {
  const { short, long, count } = spread;
  const kind = isVertical(spread) ? "vertical" : "diagonal";
  return { kind, legs: [short, long], count, reserved: times(widthOf(spread), count) };
}

function singleGroup({ contract, count }: Leg, cover: CallCover["calls"]): LegGroup {
  const group = (kind: LegGroup["kind"], reserved: Amount): LegGroup => ({ kind, legs: [contract], count, reserved });
  if (!isShort(contract)) return group("long", 0);
  if (contract.holding.asset_class === "future_option") return group("naked", null);
  if (isPut(contract)) return group("cash_secured_put", times(atStrike(contract), count));
  return group(cover.get(contract.holding)?.uncovered ? "naked" : null, null);
}

/** Calls that shares cover come first, as `cover` has them. The other legs pair up, and what is left stands alone. */
export function groupLegs(contracts: Contract[], cover: CallCover["calls"]): LegGroup[] {
  const coveredOf = ({ holding }: Contract) => cover.get(holding)?.covered ?? 0;
  const soonestFirst = contracts.toSorted(
    (a, b) => compareText(a.terms.expiry, b.terms.expiry) || compareText(a.holding.symbol, b.holding.symbol),
  );
  return [...groupBy(soonestFirst, classOf).values()].flatMap((alike) => {
    const covered = alike.map((contract) => ({ contract, count: coveredOf(contract) })).filter(({ count }) => count);
    const { spreads, unpaired } = pairLegs(alike, (contract) => sizeOf(contract) - coveredOf(contract));
    // Each step takes its contracts off those that the next one sees, so what frees the most cash goes first.
    const paired = [
      ...takeButterflies(spreads, { brokenWings: false }),
      ...takeIronCondors(spreads),
      ...takeButterflies(spreads, { brokenWings: true }),
      ...spreads.filter(({ count }) => count > 0).map(spreadGroup),
    ];
    return [
      ...takeCollars(covered, unpaired),
      ...covered.map(
        ({ contract, count }): LegGroup => ({ kind: "covered_call", legs: [contract], count, reserved: 0 }),
      ),
      ...withUnevenJoined(paired),
      ...unpaired.map((leg) => singleGroup(leg, cover)),
    ].filter(({ count }) => count > 0);
  });
}

/** No sum of cash secures a short call alone, and a futures option is margined. Neither claims an account's cash. */
export const claimsCash = ({ legs: [first, second], reserved }: LegGroup): boolean =>
  first.holding.asset_class === "option" && reserved !== 0 && (second !== undefined || first.terms.right !== "call");

export interface StrategyContext {
  balances: Balance[];
  cover: CallCover["calls"];
  /** The lots that each covered call would deliver. */
  selections: Map<Holding, LotSelection>;
}

/** What the shares behind a call cost, less what a collar's put assures for them. */
function sharesAtRisk({ legs: [call, put], count }: LegGroup, { cover, selections }: StrategyContext): Amount {
  const all = call.underlying?.currency === call.holding.currency ? selections.get(call.holding)?.cost : null;
  const cost = divide(times(all ?? null, count), cover.get(call.holding)?.covered ?? null);
  const floor = put && ((put.terms.strike ?? 0) < (call.terms.strike ?? 0) ? put : call);
  return minus(cost, floor ? times(atStrike(floor), count) : 0);
}

/** A put is secured only if the account's cash in its currency meets all that is reserved there. */
function kindOf({ kind, legs: [{ holding }] }: LegGroup, balances: Balance[]): Strategy["kind"] {
  if (kind !== "cash_secured_put") return kind;
  const left = balances.find(({ currency }) => currency === holding.currency)?.cash_after_puts ?? null;
  return left === null ? null : left < 0 ? "naked" : kind;
}

export function toStrategy(group: LegGroup, context: StrategyContext): Strategy {
  const { kind, legs, count, reserved } = group;
  const [{ terms, holding }] = legs;
  const credit = minus(0, sum(legs.map((leg) => divide(times(leg.holding.cost_basis, count), sizeOf(leg), 6))));
  const atRisk = kind === "covered_call" || kind === "collar" ? sharesAtRisk(group, context) : reserved;
  return {
    underlying: terms.underlying,
    kind: kindOf(group, context.balances),
    legs: legs.map((leg) => leg.holding.symbol),
    contracts: count,
    expiry: terms.expiry,
    currency: holding.currency,
    net_credit: cents(credit),
    max_loss: cents(larger(minus(atRisk, credit), 0)),
    reserved: cents(reserved),
  };
}

function byLeg(strategies: Strategy[]) {
  const legs = strategies.flatMap((strategy) => distinct(strategy.legs).map((symbol) => ({ symbol, strategy })));
  return groupBy(legs, ({ symbol }) => symbol);
}

const indexes = new WeakMap<Strategy[], ReturnType<typeof byLeg>>();

/** The strategies in which an option of the account is a leg. They are indexed once for all its options. */
export function strategiesWith({ strategies }: Pick<AccountSnapshot, "strategies">, symbol: string): Strategy[] {
  const index = indexes.get(strategies) ?? byLeg(strategies);
  indexes.set(strategies, index);
  return index.get(symbol)?.map(({ strategy }) => strategy) ?? [];
}
