import * as z from "zod";
import type { Day } from "../model/dates.ts";
import { amount, keysOf, list, text } from "../model/fields.ts";
import { ASSET_CLASSES, symbolMatcher } from "../model/instrument.ts";
import { accountName, counted, instrumentLabel, inWords, money, quantity, symbolLabel } from "../model/labels.ts";
import { firstBy, pick } from "../model/lists.ts";
import { type Amount, ratio, sum } from "../model/money.ts";
import {
  byGain,
  detailedHoldingSchema,
  gainSchema,
  largestFirst,
  openGainOf,
  valuedPositions,
} from "../positions/holdings.ts";
import type { AccountSnapshot } from "../positions/schema/account.ts";
import { accountSchema } from "../positions/schema/account.ts";
import { type Position, positionSchema, taxLotSchema } from "../positions/schema/position.ts";
import { householdHoldingSchema, totalsSchema } from "../positions/schema/snapshot.ts";
import type { Dataset } from "../query/dataset.ts";
import type { Portfolio } from "../query/portfolio.ts";
import { holdingsAmong, latestIn } from "../query/portfolio.ts";
import { select } from "../query/select.ts";
import type { Table } from "../render/blocks.ts";
import { lines, table } from "../render/blocks.ts";
import { date, symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

/** What an agent gets of every row. */
const BRIEF = [
  ...["account_id", "symbol", "description", "asset_class", "currency", "quantity", "price", "market_value"],
  ...["cost_basis", "unrealized_pnl", "gain_on_cost", "option", "weight"],
] as const;
const COVERED_CALLS = [
  ...["covered_call_lots", "covered_call_lots_available", "covered_call_candidate", "covered_call_reason"],
] as const;
const STOCK_ONLY = new Set([
  ...COVERED_CALLS,
  "options_listed",
  "shares_per_contract",
  "shares_to_next_lot",
  "shares_committed",
  "shares_free",
  "lots_after_expiry",
]);

const ORDERS = { value: largestFirst, gain: byGain(1), loss: byGain(-1) };

function output() {
  const weight = amount("Fraction of the household's value.");
  const place = pick(accountSchema.shape, "account_id", "alias", "source", "as_of");
  const row = z.object({
    ...place,
    ...positionSchema.shape,
    totals_currency: text("Currency of `value`, `cost` and `gain`. The other amounts are in `currency`."),
    value: householdHoldingSchema.shape.value,
    weight,
    ...gainSchema().shape,
  });
  return {
    totals: z
      .object({ currency: totalsSchema.shape.currency, value: amount("Their value."), weight })
      .describe("Of all matching positions, on every page."),
    across_accounts: list(detailedHoldingSchema(), "Each matching instrument, summed across accounts."),
    positions: list(
      row.partial().extend({
        ...pick(row.shape, ...BRIEF),
        // Their defaults would put back what `trim` took out.
        broker_sub_category: row.shape.broker_sub_category.unwrap().optional(),
        maturity: row.shape.maturity.unwrap().optional(),
      }),
      "In the order of `sort`. Over MCP, rows have their minor fields only with `symbol`, and options lack those of stocks.",
    ),
    tax_lots: list(
      z.object({
        ...pick(row.shape, "account_id", "alias", "symbol"),
        ...taxLotSchema.shape,
        currency: row.shape.currency,
      }),
      "The open lots of the matching positions, where the query has the Lot option.",
    ),
  };
}

function rowsOf({ accounts: all, snapshot: { totals }, rateOf }: Portfolio, accounts = all, most = Infinity) {
  return firstBy(valuedPositions(accounts, rateOf), most, largestFirst).map(({ account, position, value }) => {
    const { account_id, alias, source, as_of } = account;
    const weight = ratio(value, totals.net_liquidation);
    const { cost, gain, gain_on_cost } = openGainOf([{ account, position }], rateOf);
    const totals_currency = totals.currency;
    return {
      account_id,
      alias,
      source,
      as_of,
      ...position,
      totals_currency,
      value,
      weight,
      cost,
      gain,
      gain_on_cost,
    };
  });
}

type Row = z.infer<ReturnType<typeof output>["positions"]>[number];

const positionsTable = (positions: Row[], as_of: Day): Table =>
  table("positions", positions, [
    ["Account", "text", accountName],
    ["Symbol", "text", (row) => instrumentLabel(row, as_of)],
    ["Class", "text", (row) => inWords(row.asset_class), "minor"],
    ["Quantity", "number", (row) => row.quantity],
    [
      "Price",
      "price",
      (row) => (row.price_in_percent && row.price !== null ? `${quantity(row.price)}%` : row.price),
      "minor",
    ],
    ["Value", "money", (row) => row.market_value],
    ["Cost", "money", (row) => row.cost_basis, "minor"],
    ["Gain", "gain", (row) => row.unrealized_pnl],
    ["On cost", "return", (row) => row.gain_on_cost],
    ["Currency", "currency", (row) => row.currency],
    ["Weight", "percent", (row) => row.weight],
    [
      "Free lots",
      "number",
      (row) => (row.asset_class === "stock" ? row.covered_call_lots_available : undefined),
      "minor",
    ],
    ["Days", "number", (row) => row.option?.days_to_expiry, "minor"],
  ]);

/** The table of the largest positions, without making rows for the rest. Its `count` is of all. */
export const largestPositions = (portfolio: Portfolio, accounts: AccountSnapshot[], most: number): Table => ({
  ...positionsTable(rowsOf(portfolio, accounts, most), portfolio.snapshot.as_of),
  count: accounts.reduce((count, { positions }) => count + positions.length, 0),
});

const latestRows = (data: Dataset) => rowsOf(latestIn(data));

export const positions = view({
  name: "positions",
  tool: "get_account_positions",
  summary: "what is held",
  description:
    "What is held, with gains and option details. Give `symbol` for the quantity across accounts and for tax lots.",
  input: {
    date,
    symbol,
    asset_class: z.enum(ASSET_CLASSES).optional().describe("Only this asset class."),
    sort: z.enum(keysOf(ORDERS)).default("value").describe("Largest first."),
  },
  output,
  list: "positions",
  concerns: "all",
  answer(data, question) {
    const { portfolio, accounts, head } = select(data, question);
    const { currency, net_liquidation: whole } = portfolio.snapshot.totals;
    const hasSymbol = symbolMatcher(question.symbol);
    const hasClass = ({ asset_class }: Pick<Position, "asset_class">) =>
      (question.asset_class ?? asset_class) === asset_class;
    const ids = new Set(accounts.map(({ account_id }) => account_id));
    const rows = (question.date ? rowsOf(portfolio) : data.cached(latestRows))
      .filter((row) => ids.has(row.account_id) && hasClass(row) && hasSymbol(row))
      .sort(ORDERS[question.sort]);
    const value = sum(rows.map((row) => row.value));
    return {
      ...head,
      totals: { currency, value, weight: ratio(value, whole) },
      // A stock's exposure needs the puts on it, whatever class was asked for.
      across_accounts: holdingsAmong(portfolio, accounts, whole, question.symbol).holdings.filter(hasClass),
      positions: rows,
      tax_lots: rows.flatMap(({ account_id, alias, symbol, currency, tax_lots }) =>
        tax_lots.map((lot) => ({ account_id, alias, symbol, ...lot, currency })),
      ),
    };
  },
  blocks: ({ positions, across_accounts, tax_lots, totals, as_of }, { symbol }) => [
    positionsTable(positions, as_of),
    lines("totals", [`${counted(positions.length, "position")}, worth ${money(totals.value)} ${totals.currency}.`]),
    table("across_accounts", symbol ? across_accounts : [], [
      ["Across accounts", "text", (row) => symbolLabel(row.symbol, as_of)],
      ["Quantity", "number", (row) => row.quantity],
      [`Value in ${totals.currency}`, "money", (row) => row.value],
      ["Gain", "gain", (row) => row.gain],
      ["With short puts", "money", (row) => (row.exposure === row.value ? undefined : row.exposure)],
    ]),
    table(
      "tax_lots",
      symbol ? tax_lots : [],
      [
        ["Account", "text", accountName],
        ["Symbol", "text", (lot) => symbolLabel(lot.symbol, as_of)],
        ["Opened", "date", (lot) => lot.opened_on],
        ["Quantity", "number", (lot) => lot.quantity],
        ["Cost", "money", (lot) => lot.cost_basis],
        ["Washed loss", "money", (lot) => lot.washed_loss || undefined],
        ["Currency", "currency", (lot) => lot.currency],
        ["Long term from", "date", (lot) => lot.long_term_on ?? undefined],
      ],
      "Tax lots",
    ),
  ],
  trim(row: Position & { gain: Amount }, { symbol }) {
    const isWanted = (key: string) =>
      symbol ||
      [BRIEF, COVERED_CALLS].some((keys: readonly string[]) => keys.includes(key)) ||
      ((key === "gain" || key === "totals_currency") && row.gain !== row.unrealized_pnl) ||
      (key === "lots_after_expiry" && row.lots_after_expiry > 0) ||
      (key === "notional" && row.notional !== null) ||
      (key === "price_in_percent" && row.price_in_percent);
    return Object.fromEntries(
      Object.entries(row).filter(
        ([key]) => key !== "tax_lots" && !(row.option && STOCK_ONLY.has(key)) && isWanted(key),
      ),
    );
  },
  columns: `account_id alias source as_of symbol conid description asset_class currency quantity multiplier price
    market_value market_value_base notional cost_basis unrealized_pnl covered_call_lots covered_call_lots_available
    covered_call_candidate covered_call_reason options_listed shares_per_contract shares_to_next_lot price_in_percent
    fx_rate_to_base listing_exchange broker_asset_class broker_has_options value weight totals_currency
    option_underlying option_right option_strike option_expiry option_days_to_expiry option_in_the_money
    option_uncovered_contracts option_expired_unsettled option_adjusted option_shares_per_contract
    option_covered_contracts option_premium_received option_premium_captured option_strike_below_cost
    option_gain_if_assigned option_term_days_at_open option_holding_period_may_be_affected option_root
    option_underlying_conid`,
  addedColumns: "lots_after_expiry option_expired_out_by option_holding_period_note",
});
