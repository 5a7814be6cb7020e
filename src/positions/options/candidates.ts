import type { Day } from "../../model/dates.ts";
import { symbolMatcher } from "../../model/instrument.ts";
import { compareText, firstBy } from "../../model/lists.ts";
import { taxBasis } from "../../model/lots.ts";
import { fromMicros } from "../../model/micros.ts";
import { type Amount, convert, divide, minus, sum, times, wholeTimes } from "../../model/money.ts";
import { longTermCounts } from "../day-counts.ts";
import { type Converter, inTotals } from "../rates.ts";
import type { AccountSnapshot } from "../schema/account.ts";
import type { Candidate, NearLot } from "../schema/candidate.ts";
import type { Position } from "../schema/position.ts";
import type { LotSelection, LotSource } from "./assignment.ts";
import { lotSelector, snapshotLots } from "./assignment.ts";
import { hasLapsed, isOption } from "./figures.ts";

const MAX_NEAR_LOTS = 10;

/** A call that is assigned before a written one takes that one's place in the line. Null unless it then costs more. */
function soonerCallCost({ lots }: LotSelection, next: Amount): Amount {
  if (next === null) return null;
  const highest = lots.reduce(
    (max, lot) => Math.max(max, divide(fromMicros(taxBasis(lot)), lot.quantity, 6) ?? 0),
    next,
  );
  return highest > next ? highest : null;
}

const lapsedCallsOn = (stock: Position, { positions }: AccountSnapshot) =>
  positions
    .filter(isOption)
    .filter(({ quantity, option }) => quantity < 0 && option.right === "call" && hasLapsed(option))
    .filter((call) => call.option.underlying_conid === (stock.conid ?? "") || symbolMatcher(stock.symbol)(call));

/** The fields that need the ledger are null. */
export function toCandidate(
  position: Position,
  account: AccountSnapshot,
  today: Day,
  lotSource?: LotSource,
): Candidate {
  const { price, quantity } = position;
  const cost = divide(position.cost_basis, quantity, 6);
  const size = position.shares_per_contract ?? 0;
  const lots = lotSource?.(account.account_id, position) ?? snapshotLots(position, account.lot_method);
  const take = lotSelector(lots, account.lot_method, account.as_of);
  const lapsed = position.lots_after_expiry > 0 ? lapsedCallsOn(position, account) : [];
  const released = sum(lapsed.map(({ quantity, option }) => times(-quantity, option.shares_per_contract)));
  const written = take(minus(position.shares_committed, released) ?? 0);
  const next = take(size);
  const nextCost = divide(next.cost, size, 6);
  const longTerm = longTermCounts(lots, account, today);
  return {
    account_id: account.account_id,
    alias: account.alias,
    tax_type: account.tax_type,
    symbol: position.symbol,
    covered_call_lots_available: position.covered_call_lots_available ?? 0,
    lots_after_expiry: position.lots_after_expiry,
    expired_out_by: lapsed.length > 0 ? Math.min(...lapsed.map(({ option }) => option.expired_out_by ?? 0)) : null,
    covered_call_reason: position.covered_call_reason,
    options_listed: position.options_listed,
    quantity,
    currency: position.currency,
    price,
    cost_per_share: cost,
    below_cost: price && cost !== null ? price < cost : null,
    long_term_shares: longTerm.long_term_shares,
    next_long_term_on: longTerm.next_long_term_on,
    next_long_term_shares: longTerm.next_long_term_shares,
    next_lot_cost_per_share: nextCost,
    next_lot_cost_from: next.cost === null ? null : next.from,
    sooner_call_cost_per_share: soonerCallCost(written, nextCost),
    break_even: null,
    break_even_reason: null,
    lowest_safe_strike: null,
    written_before: null,
    wash_sale_caution: null,
  };
}

const lotsOf = (row: Candidate): number => row.covered_call_lots_available + row.lots_after_expiry;

export const candidatesOf = (
  accounts: AccountSnapshot[],
  today: Day,
  candidateOf = (position: Position, account: AccountSnapshot) => toCandidate(position, account, today),
): Candidate[] =>
  accounts
    .flatMap((account) =>
      account.positions
        .filter((position) => position.covered_call_candidate)
        .map((position) => candidateOf(position, account)),
    )
    .sort(
      (a, b) =>
        Number(b.written_before) - Number(a.written_before) || lotsOf(b) - lotsOf(a) || compareText(a.symbol, b.symbol),
    );

/** What completes one more free lot, where at least half of it is held. */
function nearLot(position: Position, { account_id, alias, carried_over }: AccountSnapshot): NearLot | undefined {
  const { symbol, currency, price, shares_free: free, shares_per_contract: size } = position;
  if (!free || !size || position.options_listed === false || carried_over) return undefined;
  const needed = minus(times(wholeTimes(free, size) + 1, size), free) ?? size;
  if (needed > size / 2) return undefined;
  return {
    account_id,
    alias,
    symbol,
    currency,
    price,
    shares_needed: needed,
    cost_to_complete: convert(needed, price || null),
  };
}

/** Cheapest to complete first. */
export function nearestLots(accounts: AccountSnapshot[], rateOf: Converter): NearLot[] {
  const near = accounts.flatMap((account) =>
    account.positions.flatMap((position) => {
      const lot = nearLot(position, account);
      if (!lot) return [];
      const cost = inTotals(lot.cost_to_complete, account, position, rateOf);
      return { lot, cost: cost ?? Number.MAX_VALUE };
    }),
  );
  return firstBy(near, MAX_NEAR_LOTS, (a, b) => a.cost - b.cost).map(({ lot }) => lot);
}
