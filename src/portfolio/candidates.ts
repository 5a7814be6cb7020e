import type { Day } from "../model/dates.ts";
import { compareText } from "../model/lists.ts";
import { divide } from "../model/money.ts";
import { longTermCounts } from "./day-counts.ts";
import { type Delivery, deliverer } from "./delivery.ts";
import type { Account } from "./schema/account.ts";
import type { Candidate } from "./schema/candidate.ts";
import type { Position } from "./schema/position.ts";

/** What each new call would deliver in turn, after the calls already written. */
export function nextInLine(stock: Position, { lot_method, as_of }: Account): (shares: number) => Delivery {
  const take = deliverer(stock, lot_method, as_of);
  take(stock.shares_committed ?? 0);
  return take;
}

function toCandidate(position: Position, account: Account, today: Day): Candidate {
  const { price, quantity } = position;
  const cost = divide(position.cost_basis, quantity, 6);
  const size = position.shares_per_contract ?? 0;
  const next = nextInLine(position, account)(size);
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
