import type { Day } from "../model/dates.ts";
import { compareText } from "../model/lists.ts";
import { convert, divide, minus, times, wholeTimes } from "../model/money.ts";
import { longTermCounts } from "./day-counts.ts";
import { deliverer } from "./delivery.ts";
import { type Converter, rateToBase } from "./rates.ts";
import type { Account } from "./schema/account.ts";
import type { Candidate, NearLot } from "./schema/candidate.ts";
import type { Position } from "./schema/position.ts";

const MOST_NEAR_LOTS = 10;

function toCandidate(position: Position, account: Account, today: Day): Candidate {
  const { price, quantity } = position;
  const cost = divide(position.cost_basis, quantity, 6);
  const size = position.shares_per_contract ?? 0;
  const take = deliverer(position, account.lot_method, account.as_of);
  take(position.shares_committed ?? 0);
  const next = take(size);
  const longTerm = longTermCounts(position, account, today);
  return {
    account_id: account.account_id,
    alias: account.alias,
    tax_type: account.tax_type,
    symbol: position.symbol,
    covered_call_lots_available: position.covered_call_lots_available ?? 0,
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
    next_lot_cost_per_share: divide(next.cost, size, 6),
    next_lot_cost_from: next.cost === null ? null : next.from,
    break_even: null,
    break_even_reason: null,
    wash_sale_caution: null,
  };
}

/** The fields that need the ledger are left null. */
export const candidatesOf = (accounts: Account[], today: Day): Candidate[] =>
  accounts
    .flatMap((account) =>
      account.positions
        .filter((position) => position.covered_call_candidate)
        .map((position) => toCandidate(position, account, today)),
    )
    .sort((a, b) => b.covered_call_lots_available - a.covered_call_lots_available || compareText(a.symbol, b.symbol));

/** The stocks that have at least half of one more free lot, cheapest to complete first. */
export function nearestLots(accounts: Account[], rateOf: Converter): NearLot[] {
  const near = accounts
    .filter((account) => !account.carried_over)
    .flatMap((account) =>
      account.positions.flatMap(
        ({
          symbol,
          currency,
          price,
          shares_free: free,
          shares_per_contract: size,
          options_listed,
          fx_rate_to_base,
        }) => {
          if (!free || !size || options_listed === false) return [];
          const needed = minus(times(wholeTimes(free, size) + 1, size), free) ?? size;
          if (needed > size / 2) return [];
          const cost = convert(needed, price || null);
          const { account_id, alias } = account;
          const rate = times(fx_rate_to_base ?? rateToBase(account, currency), rateOf(account));
          return {
            row: { account_id, alias, symbol, currency, price, shares_needed: needed, cost_to_complete: cost },
            rank: times(cost, rate) ?? Number.MAX_VALUE,
          };
        },
      ),
    );
  return near
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_NEAR_LOTS)
    .map(({ row }) => row);
}
