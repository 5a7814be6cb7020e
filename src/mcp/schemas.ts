import * as z from "zod";
import { amount, amountsBy, day, flag, keyed, list, maybeDay, number, text } from "../model/fields.ts";
import { accountSchema, balanceSchema } from "../portfolio/schema/account.ts";
import { candidateSchema } from "../portfolio/schema/candidate.ts";
import { accountChangeSchema, changesSchema, positionChangeSchema } from "../portfolio/schema/changes.ts";
import { positionSchema, taxLotSchema } from "../portfolio/schema/position.ts";
import { groupSchema, holdingSchema, snapshotSchema, totalsSchema } from "../portfolio/schema/snapshot.ts";

/* What each tool answers, put together from the snapshot's own fields. */

const snapshot = snapshotSchema.shape;
const totals = totalsSchema.shape;
const named = accountSchema.pick({ account_id: true, alias: true });
const typed = named.extend({ tax_type: accountSchema.shape.tax_type });
const weight = amount("Fraction of the household's value.");
const holding = holdingSchema.omit({ account_ids: true });

export const envelope = z.object({
  source: snapshot.source,
  origin: snapshot.origin,
  as_of: snapshot.as_of,
  stale: flag("True if the data is out of date now. Say so to the user."),
  stale_after: snapshot.stale_after,
  complete: snapshot.complete,
  reference_date: snapshot.reference_date,
  attention: snapshot.attention,
  total_count: number("Rows in the whole of the paged list."),
  next_offset: amount("Pass as `offset` for the next page. Null on the last."),
  shortened: keyed(
    z.number(),
    "Other lists that were cut short, with their full lengths. Name one in `list` to page it.",
  ),
});

const accountRows = list(
  accountSchema
    .pick({
      source: true,
      as_of: true,
      carried_over: true,
      base_currency: true,
      net_liquidation: true,
      cash: true,
      buying_power: true,
      covered_call_lots_available: true,
    })
    .extend({ ...typed.shape, weight, position_count: number("Open positions.") }),
  "One row for each account.",
);

export const accounts = { accounts: accountRows };

export const summary = {
  totals: totalsSchema.omit({ by_account: true, carried_over_accounts: true }).describe("Across the chosen accounts."),
  accounts: accountRows,
  largest_holdings: list(holding, "The ten largest, across the chosen accounts."),
  cannot_know: snapshot.cannot_know,
};

export const briefPosition = positionSchema
  .pick({
    symbol: true,
    description: true,
    asset_class: true,
    currency: true,
    quantity: true,
    price: true,
    market_value: true,
    cost_basis: true,
    unrealized_pnl: true,
    covered_call_lots: true,
    covered_call_lots_available: true,
    covered_call_candidate: true,
    covered_call_reason: true,
    option: true,
  })
  .extend({ account_id: named.shape.account_id, weight });

export const positions = {
  totals: z.object({
    currency: totals.currency,
    value: amount("Value of all matching positions, on every page."),
    weight,
  }),
  across_accounts: list(holding, "With `symbol`: each matching instrument, summed across accounts."),
  positions: list(
    positionSchema.omit({ tax_lots: true }).partial().extend(briefPosition.shape),
    "Largest first. With `symbol`, rows have every field.",
  ),
  tax_lots: list(
    taxLotSchema.extend(briefPosition.pick({ account_id: true, symbol: true }).shape),
    "With `symbol`: the open lots.",
  ),
};

export const balances = {
  totals: z.object({
    currency: totals.currency,
    cash: totals.cash,
    cash_by_currency: totals.cash_by_currency,
    put_obligation: balanceSchema.shape.put_obligation,
    cash_after_puts: amount("`cash` less `put_obligation`. One account's cash cannot back another's puts."),
    cash_share: amount("Cash as a fraction of the accounts' value."),
  }),
  balances: list(
    typed.extend({ as_of: accountSchema.shape.as_of, ...balanceSchema.shape }),
    "One row for each account and currency.",
  ),
};

export const coveredCalls = {
  totals: totalsSchema.pick({ covered_call_lots_available: true, holdings_with_unknown_lots: true }),
  candidates: list(candidateSchema, "Most lots first."),
  not_candidates: list(
    named.extend(
      positionSchema.pick({
        symbol: true,
        quantity: true,
        covered_call_lots: true,
        covered_call_lots_available: true,
        covered_call_reason: true,
      }).shape,
    ),
    "Stocks that look large enough but are no candidates, with the reason.",
  ),
  cannot_know: snapshot.cannot_know,
};

const figures = groupSchema.extend({
  unrealized_pnl: amount("Open gain or loss in the totals' currency."),
  covered_call_lots_available: totals.covered_call_lots_available,
  net_liquidation_vs_taxable: amount("This value less that of the chosen taxable accounts."),
  cash_vs_taxable: amount("This cash less that of the chosen taxable accounts."),
  allocation: amountsBy("Fraction of its own value in each asset class and in cash."),
});

export const comparison = {
  totals: totalsSchema.pick({ currency: true, net_liquidation: true, cash: true }),
  by_tax_type: keyed(figures, "By tax type. `roth_and_traditional_ira` is the sum of those two."),
  accounts: list(typed.extend({ as_of: accountSchema.shape.as_of, ...figures.shape }), "One row for each account."),
};

export const changes = {
  ...changesSchema.shape,
  accounts: list(accountChangeSchema.omit({ positions: true }), "Each account against its own earlier observation."),
  position_changes: list(
    named.extend(positionChangeSchema.shape),
    "Positions opened, closed and resized, and lots freed.",
  ),
};

export const history = {
  currency: text("Currency of all amounts."),
  from: maybeDay("First date with a total."),
  to: maybeDay("Last date with a total."),
  net_liquidation_change: amount("From `from` to `to`. It is not a return. Null if the accounts differ."),
  cash_change: amount("From `from` to `to`."),
  note: changesSchema.shape.note,
  history: list(
    z.object({
      date: day("Date of the observations."),
      net_liquidation: amount("Total value. Null when an account is missing."),
      cash: amount("Total cash. Null when an account is missing."),
      accounts: number("Accounts observed."),
      accounts_missing: number("Accounts held before and after, but not observed."),
    }),
    "Newest first.",
  ),
};
