import type { Day } from "../model/dates.ts";
import { isUnclassed } from "../model/holding.ts";
import { compareText } from "../model/lists.ts";
import { type Amount, divide, minus, times, wholeTimes } from "../model/money.ts";
import type { Holding } from "../model/observation.ts";
import type { Reason } from "./codes.ts";
import type { Coverage } from "./coverage.ts";
import { longTermCounts } from "./day-counts.ts";
import { listingOf } from "./listing.ts";
import type { Market } from "./market.ts";
import type { Account } from "./schema/account.ts";
import type { Candidate } from "./schema/snapshot.ts";

export interface LotDecision {
  lots: Amount;
  available: Amount;
  reason: Reason;
  listed: boolean | null;
  size: Amount;
  toNextLot: Amount;
}

const NOT_STOCK: LotDecision = {
  lots: 0,
  available: 0,
  reason: "not_stock",
  listed: null,
  size: null,
  toNextLot: null,
};

export function decideLots(holding: Holding, coverage: Coverage, market: Market, carriedOver: boolean): LotDecision {
  if (isUnclassed(holding) && holding.quantity > 0)
    return { ...NOT_STOCK, lots: null, available: null, reason: "asset_class_unknown" };
  if (holding.asset_class !== "stock") return NOT_STOCK;
  const { quantity } = holding;
  const listing = listingOf(holding);
  const size = market.sharesPerContract(holding, listing);
  const listed = market.optionsListed(holding, listing);
  if (quantity < 0) return { lots: 0, available: 0, reason: "short_position", listed, size, toNextLot: null };
  if (size === null)
    return { lots: null, available: null, reason: "contract_size_unknown", listed, size, toNextLot: null };

  const lots = wholeTimes(quantity, size);
  const toNextLot = minus(times(lots + 1, size), quantity);
  const decision = (available: Amount, reason: Reason): LotDecision => ({
    lots,
    available,
    reason,
    listed,
    size,
    toNextLot,
  });
  if (lots === 0) return decision(0, "under_one_lot");
  const committed = coverage.committed(holding);
  if (typeof committed === "string") return decision(null, committed);
  const available = committed === 0 ? lots : wholeTimes(minus(quantity, committed) ?? 0, size);
  if (available === 0) return decision(0, "already_written");
  if (listed === false) return decision(available, "no_listed_options");
  if (carriedOver) return decision(available, "carried_over");
  return decision(available, listed ? "available" : "available_unverified");
}

export function candidatesOf(accounts: Account[], today: Day): Candidate[] {
  const candidates = accounts.flatMap((account) =>
    account.positions
      .filter((position) => position.covered_call_candidate)
      .map((position): Candidate => {
        const { price, quantity } = position;
        const cost = divide(position.cost_basis, quantity, 6);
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
        };
      }),
  );
  return candidates.sort(
    (a, b) => b.covered_call_lots_available - a.covered_call_lots_available || compareText(a.symbol, b.symbol),
  );
}
