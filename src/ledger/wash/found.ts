import { groupBy } from "../../model/lists.ts";
import { cents, sum, times } from "../../model/money.ts";
import { tidyShares } from "./ahead.ts";
import type { Deal } from "./deals.ts";
import type { Match } from "./matching.ts";
import { isPermanentIn } from "./parties.ts";
import { type BrokerWash, FLAGS, type WashSale } from "./schema.ts";

/** The fills of one order, and the lots of one sale, make one row. */
export function foundRows(matches: Match[]): WashSale[] {
  const key = ({ loss: { sale }, replacement, flag, carried }: Match) =>
    [sale, replacement]
      .map(({ party, date, instrument }) => `${party.account_id} ${date} ${instrument.symbol}`)
      .join() +
    flag +
    carried?.heldSince;
  return [...groupBy(matches, key).values()].map((same) => {
    const { loss, replacement, flag, carried } = same[0];
    const { party, stock, instrument, date, scale, fill } = loss.sale;
    const disallowed = sum(same.map((match) => times(match.loss.each, match.shares)));
    const paid = carried ? sum(same.map((match) => times(match.replacement.paid, match.shares))) : null;
    return {
      account_id: party.account_id,
      alias: party.alias,
      symbol: stock.symbol,
      sold: instrument.symbol,
      sold_on: date,
      shares: tidyShares(same.reduce((total, { shares }) => total + shares, 0) / scale),
      loss_disallowed: cents(disallowed),
      currency: fill?.currency ?? stock.currency,
      permanent: isPermanentIn(replacement.party),
      replacement_account_id: replacement.party.account_id,
      replacement_alias: replacement.party.alias,
      replacement: replacement.instrument.symbol,
      bought_on: replacement.date,
      certainty: flag ? "flagged" : "stated",
      flag,
      reason: flag && FLAGS[flag],
      replacement_basis: cents(sum([paid, disallowed])),
      replacement_held_since: carried?.heldSince ?? null,
      adjusted_by_broker: replacement.party === party && replacement.isAdjusted,
    };
  });
}

export const brokerRows = ({ fill, party, instrument, date }: Deal): BrokerWash[] =>
  fill?.washes.map(({ quantity, realized_pnl }) => ({
    account_id: party.account_id,
    alias: party.alias,
    symbol: instrument.symbol,
    date,
    quantity,
    amount: cents(realized_pnl),
    currency: fill.currency,
  })) ?? [];
