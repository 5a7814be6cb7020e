import type { Day } from "../model/dates.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { type Amount, minus, sum, times, wholeTimes } from "../model/money.ts";
import type { Holding } from "../model/observation.ts";
import type { Contract } from "./contracts.ts";
import { deliverableShares } from "./shares.ts";

type Obscured = "adjusted_contract" | "unidentified_option";

export interface Coverage {
  /** The shares behind calls already written, or why their number is not known. */
  committed(stock: Holding): number | Obscured;
  calls: Map<Holding, { covered: Amount; uncovered: Amount }>;
}

const size = (contract: Contract): number => Math.abs(contract.holding.quantity);
const isIdentified = ({ terms, deliverable, holding }: Contract): boolean =>
  terms.right === "call" && deliverable !== null && holding.asset_class === "option";

/** Latest expiry first. The rest of the order only makes the result independent of the order of rows. */
const latestFirst = (a: Contract, b: Contract): number =>
  compareText(b.terms.expiry, a.terms.expiry) || compareText(a.holding.symbol, b.holding.symbol);

/** The contracts of each short call that no long call answers. A long leg must last at least as long as the short. */
function unpaired(calls: Contract[]): Map<Contract, number> {
  const left = new Map<Contract, number>();
  const series = ({ terms, holding }: Contract) =>
    `${terms.root ?? terms.underlying_conid ?? terms.underlying ?? holding.symbol}\n${holding.multiplier}\n${holding.currency}`;
  for (const group of groupBy(calls, series).values()) {
    const dated = group.filter((call) => call.terms.expiry !== null);
    const longsFirst = (a: Contract, b: Contract) =>
      compareText(b.terms.expiry, a.terms.expiry) || Math.sign(b.holding.quantity) - Math.sign(a.holding.quantity);
    let longs = 0;
    for (const call of dated.sort((a, b) => longsFirst(a, b) || latestFirst(a, b))) {
      const paired = call.holding.quantity < 0 ? Math.min(longs, size(call)) : 0;
      if (call.holding.quantity > 0) longs += size(call);
      else left.set(call, size(call) - paired);
      longs -= paired;
    }
  }
  return left;
}

/** Shares go first to the calls that have nothing else behind them, then to the short legs of spreads. */
function allocate(
  shorts: Contract[],
  held: number,
  hidden: boolean,
  naked: Map<Contract, number>,
  into: Coverage["calls"],
): void {
  let shares = held;
  const take = (call: Contract, wanted: number): number => {
    const contracts = Math.min(wanted, wholeTimes(shares, call.deliverable ?? 0));
    shares = minus(shares, times(contracts, call.deliverable)) ?? 0;
    return contracts;
  };
  const needs = shorts.toSorted(latestFirst).map((call) => {
    const wanted = naked.get(call) ?? size(call);
    return { call, wanted, backed: isIdentified(call) ? take(call, wanted) : 0 };
  });
  for (const { call, wanted, backed } of needs) {
    const known = isIdentified(call) && !(hidden && held > 0);
    into.set(call.holding, {
      covered: known ? backed + take(call, size(call) - wanted) : null,
      uncovered: known || wanted === 0 ? wanted - backed : null,
    });
  }
}

/** Who covers what within one account. Long calls never free a lot, since we cannot see how IBKR paired the legs. */
export function coverageOf(contracts: Contract[], asOf: Day): Coverage {
  const onShares = contracts.filter(
    ({ holding, terms }) => holding.asset_class !== "future_option" && terms.right !== "put",
  );
  const shorts = onShares.filter(({ holding }) => holding.quantity < 0);
  const naked = unpaired(onShares.filter(({ terms }) => terms.right === "call"));
  const onAnything = ({ terms, underlying }: Contract) => !underlying && terms.underlying === null;
  const anyNameless = shorts.some(onAnything);
  const committed = new Map<Holding | undefined, number | Obscured>();
  const calls: Coverage["calls"] = new Map();
  const alsoOwed = new Set<Holding | undefined>(shorts.flatMap((call) => call.alsoDelivers));

  for (const [stock, written] of groupBy(shorts, (call) => call.underlying)) {
    const unknown = written.filter((call) => !isIdentified(call));
    const obscured = unknown.some((call) => call.adjusted) ? "adjusted_contract" : "unidentified_option";
    const shares = sum(written.map((call) => times(size(call), call.deliverable)));
    committed.set(stock, unknown.length > 0 || shares === null ? obscured : shares);
    const held = stock ? deliverableShares(stock, asOf) : 0;
    allocate(written, held, unknown.length > 0 || anyNameless || alsoOwed.has(stock), naked, calls);
    for (const call of written) {
      if (onAnything(call) || stock?.asset_class === "unknown")
        calls.set(call.holding, { covered: null, uncovered: null });
    }
  }
  return {
    calls,
    committed(stock) {
      const shares = alsoOwed.has(stock) ? "adjusted_contract" : (committed.get(stock) ?? 0);
      return anyNameless && typeof shares === "number" ? "unidentified_option" : shares;
    },
  };
}
