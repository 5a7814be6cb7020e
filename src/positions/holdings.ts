import * as z from "zod";
import { amount } from "../model/fields.ts";
import { instrumentKey, symbolKey } from "../model/instrument.ts";
import { compareText, concatenated, groupBy } from "../model/lists.ts";
import { type Amount, convert, ratio, sum } from "../model/money.ts";
import { securityFinder } from "../model/security.ts";
import { mayBeShortPut, obligation } from "./balances.ts";
import { strategiesWith } from "./options/strategies.ts";
import { type Converter, inTotals } from "./rates.ts";
import type { AccountSnapshot } from "./schema/account.ts";
import { type Position, positionSchema } from "./schema/position.ts";
import { type HouseholdHolding, householdHoldingSchema } from "./schema/snapshot.ts";

/* Each instrument across accounts, in the totals' currency. */

export const gainSchema = () =>
  z.object({
    cost: amount("Cost in the totals' currency, at the current rate; negative when short."),
    gain: amount("Open gain or loss in the totals' currency, at the current rate."),
    gain_on_cost: amount("The gain as a fraction of the cost, or of the proceeds when short."),
  });

const exposureFields = () => ({
  exposure: amount("`value` plus what is reserved for its short puts: the strike, or a spread's width."),
  exposure_weight: amount("`exposure` as a fraction of the total `net_liquidation`."),
});

export const detailedHoldingSchema = () =>
  householdHoldingSchema
    .omit({ account_ids: true })
    .extend({ description: positionSchema.shape.description, ...gainSchema().shape, ...exposureFields() });

export const putExposureSchema = () =>
  householdHoldingSchema
    .pick({ symbol: true, currency: true, quantity: true, value: true, totals_currency: true })
    .extend({
      put_obligation: amount(
        "What its short puts would pay, in the totals' currency. Long puts are not set against it.",
      ),
      reserved: amount("What the strategies of those puts could owe at expiry."),
      ...exposureFields(),
    });

export type DetailedHolding = z.infer<ReturnType<typeof detailedHoldingSchema>>;
export type PutExposure = z.infer<ReturnType<typeof putExposureSchema>>;

type HeldPosition = { account: AccountSnapshot; position: Position };

export const largestFirst = (a: { value: Amount; symbol: string }, b: { value: Amount; symbol: string }): number =>
  Math.abs(b.value ?? 0) - Math.abs(a.value ?? 0) || compareText(a.symbol, b.symbol);

const heldIn = (accounts: AccountSnapshot[]): HeldPosition[] =>
  concatenated(accounts.map((account) => account.positions.map((position) => ({ account, position }))));

/** Each position with its value in the totals' currency, ready for `largestFirst`. */
export const valuedPositions = (accounts: AccountSnapshot[], rateOf: Converter) =>
  heldIn(accounts).map(({ account, position }) => {
    const value = convert(position.market_value_base, rateOf(account));
    return { account, position, symbol: position.symbol, value };
  });

const converted = (figure: Amount, { account, position }: HeldPosition, rateOf: Converter): Amount =>
  inTotals(figure, account, position, rateOf);

const valueOfAll = (parts: HeldPosition[], rateOf: Converter): Amount =>
  sum(parts.map(({ account, position }) => convert(position.market_value_base, rateOf(account))));

const quantityOfAll = (parts: HeldPosition[]): number => sum(parts.map(({ position }) => position.quantity)) ?? 0;

export function openGainOf(parts: HeldPosition[], rateOf: Converter) {
  const costs = parts.map((part) => converted(part.position.cost_basis, part, rateOf));
  const gain = sum(parts.map((part) => converted(part.position.unrealized_pnl, part, rateOf)));
  // Long in one account and short in another, the costs would cancel.
  return { cost: sum(costs), gain, gain_on_cost: ratio(gain, sum(costs.map((cost) => cost && Math.abs(cost)))) };
}

function holdingOf(parts: [HeldPosition, ...HeldPosition[]], whole: Amount, rateOf: Converter) {
  const { symbol, asset_class, currency } = parts[0].position;
  const value = valueOfAll(parts, rateOf);
  return {
    symbol,
    asset_class,
    currency,
    quantity: quantityOfAll(parts),
    value,
    totals_currency: rateOf.currency,
    weight: ratio(value, whole),
  };
}

const byInstrument = (held: HeldPosition[]) => groupBy(held, ({ position }) => instrumentKey(position));

export const holdingsOf = (accounts: AccountSnapshot[], whole: Amount, rateOf: Converter): HouseholdHolding[] =>
  [...byInstrument(heldIn(accounts)).values()]
    .map((parts) =>
      Object.assign(holdingOf(parts, whole, rateOf), { account_ids: parts.map(({ account }) => account.account_id) }),
    )
    .sort(largestFirst);

/** By the key of the stock that they would buy, which need not be held. */
function shortPutsByStock(held: HeldPosition[]) {
  const puts = held.filter(({ position }) => mayBeShortPut(position));
  const stocks = held
    .map(({ position }) => position)
    .filter(({ asset_class }) => puts.length > 0 && asset_class === "stock");
  const { place } = securityFinder(stocks);
  const keys = new Map(stocks.map((stock) => [place(stock).security, instrumentKey(stock)]));
  return groupBy(puts, ({ position }) => keys.get(place(position).security) ?? symbolKey(place(position).security));
}

/** A condor has two short puts, and counts once. */
function reservedFor(puts: HeldPosition[], rateOf: Converter): Amount {
  const strategies = new Map(
    puts.flatMap((put) => strategiesWith(put.account, put.position.symbol).map((strategy) => [strategy, put])),
  );
  return sum([...strategies].map(([{ reserved }, put]) => converted(reserved, put, rateOf)));
}

/** `holdings` and `putExposure` are both largest first. */
export function holdingsInDetail(accounts: AccountSnapshot[], whole: Amount, rateOf: Converter) {
  const held = heldIn(accounts);
  const groups = byInstrument(held);
  const owedOn = (put: HeldPosition) =>
    converted(obligation(put.position, put.position.option?.underlying_price), put, rateOf);
  const exposures = new Map(
    [...shortPutsByStock(held)].map(([key, puts]): [string, PutExposure] => {
      const stock = groups.get(key) ?? [];
      const { symbol, currency, option } = (stock[0] ?? puts[0]).position;
      const value = valueOfAll(stock, rateOf);
      const owed = sum(puts.map(owedOn));
      const reserved = reservedFor(puts, rateOf);
      const exposure = sum([value, reserved]);
      const figures = {
        value,
        totals_currency: rateOf.currency,
        put_obligation: owed,
        reserved,
        exposure,
        exposure_weight: ratio(exposure, whole),
      };
      return [key, { symbol: option?.underlying ?? symbol, currency, quantity: quantityOfAll(stock), ...figures }];
    }),
  );
  const holdings = [...groups].map(([key, parts]): DetailedHolding => {
    const holding = holdingOf(parts, whole, rateOf);
    const { cost, gain, gain_on_cost } = openGainOf(parts, rateOf);
    const puts = exposures.get(key);
    return Object.assign(holding, {
      description: parts[0].position.description,
      cost,
      gain,
      gain_on_cost,
      exposure: puts ? puts.exposure : holding.value,
      exposure_weight: puts ? puts.exposure_weight : holding.weight,
    });
  });
  return {
    holdings: holdings.sort(largestFirst),
    putExposure: [...exposures.values()].sort(
      (a, b) => (b.exposure ?? Infinity) - (a.exposure ?? Infinity) || compareText(a.symbol, b.symbol),
    ),
  };
}

/** A future's gains settle into cash daily, and a currency pair only mirrors cash. */
export const hasOpenGain = ({ asset_class }: Pick<Position, "asset_class">): boolean =>
  asset_class !== "future" && asset_class !== "forex";

type Gaining = { gain: Amount; symbol: string };

/** Largest gain first, or with -1 largest loss first. Those that are not known come last. */
export const byGain = (side: 1 | -1) => (a: Gaining, b: Gaining) =>
  Number(a.gain === null) - Number(b.gain === null) ||
  side * ((b.gain ?? 0) - (a.gain ?? 0)) ||
  compareText(a.symbol, b.symbol);
