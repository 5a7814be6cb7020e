import type { Day } from "./dates.ts";
import { type Amount, divide, minus, sum, times } from "./money.ts";
import type { AssetClass, Holding, OptionTerms } from "./observation.ts";
import { formatOptionSymbol, parseOptionSymbol, tickerOfRoot } from "./option-symbol.ts";

/** A position as either source states it. Users tick different fields, so nearly all may be absent. */
export interface StatedHolding {
  symbol: string;
  conid: string | null;
  description: string | null;
  /** IBKR's code, such as STK. Both sources use the same ones. */
  category: string | null;
  currency: string | null;
  quantity: number;
  multiplier: Amount;
  price: Amount;
  /** For a future or CFD this is its size, not its worth. */
  value: Amount;
  cost: Amount;
  unitCost: Amount;
  gain: Amount;
  rate: Amount;
  exchange: string | null;
  hasOptions: boolean | null;
  underlying: string | null;
  underlyingConid: string | null;
  putOrCall: string | null;
  strike: Amount;
  expiry: Day | null;
}

const CATEGORIES = new Map<string, AssetClass>([
  ["STK", "stock"],
  ["OPT", "option"],
  ["FSOPT", "option"],
  ["FUT", "future"],
  ["FOP", "future_option"],
  ["FSFOP", "future_option"],
  ["BOND", "bond"],
  ["BILL", "bill"],
  ["FUND", "fund"],
  ["WAR", "warrant"],
  ["IOPT", "warrant"],
  ["CFD", "cfd"],
  ["FXCFD", "cfd"],
  ["CRYPTO", "crypto"],
  ["CMDTY", "commodity"],
  ["CASH", "forex"],
]);
const HELD_BY_THE_UNIT = new Set<AssetClass>(["stock", "fund", "bond", "bill", "crypto", "forex"]);
const RIGHTS = new Map<string, "call" | "put">([
  ["C", "call"],
  ["CALL", "call"],
  ["P", "put"],
  ["PUT", "put"],
]);
/** Outside text is repeated in bounded answers, so it is bounded too. No real name comes near. */
const LONGEST_TEXT = 120;

export const isPricedInPercent = (assetClass: AssetClass): boolean => assetClass === "bond" || assetClass === "bill";

/** It could be a stock with lots, or a future whose stated value is only its size. */
export const isUnclassed = (holding: Holding): boolean =>
  holding.asset_class === "unknown" && holding.broker_asset_class === null;

/** Values are rounded to cents, so a multiplier follows only where one whole number alone fits. */
function impliedMultiplier({ value, quantity, price, cost, unitCost }: StatedHolding): Amount {
  const solve = (total: Amount, perUnit: Amount): Amount => {
    const step = quantity * (perUnit ?? 0);
    const multiplier = total && Math.abs(step) >= 0.02 ? Math.round(total / step) : 0;
    return multiplier > 0 && Math.abs(multiplier * step - (total ?? 0)) <= 0.01 ? multiplier : null;
  };
  return solve(cost, unitCost) ?? solve(value, price);
}

/** Derives what follows from the stated fields, and leaves the rest null. */
export function toHolding(stated: StatedHolding): Holding {
  const { quantity, category } = stated;
  const known = category === null ? undefined : CATEGORIES.get(category.toUpperCase());
  const listed = known === undefined || known === "option" ? parseOptionSymbol(stated.symbol) : null;
  const assetClass = known ?? (listed && category === null ? "option" : "unknown");
  const right = RIGHTS.get(stated.putOrCall?.toUpperCase() ?? "") ?? listed?.right ?? null;
  const isOption = assetClass === "option" || assetClass === "future_option" || (assetClass === "unknown" && right);
  const option: OptionTerms | null = isOption
    ? {
        underlying: stated.underlying?.slice(0, LONGEST_TEXT) ?? (listed && tickerOfRoot(listed.root)),
        underlying_conid: stated.underlyingConid,
        root: listed?.root ?? null,
        right,
        strike: stated.strike || (listed?.strike ?? null),
        expiry: stated.expiry ?? listed?.expiry ?? null,
      }
    : null;

  const standard = listed && listed.root === tickerOfRoot(listed.root) ? 100 : null;
  const given = stated.multiplier !== null && stated.multiplier > 0 ? stated.multiplier : null;
  const multiplier = given ?? (HELD_BY_THE_UNIT.has(assetClass) ? 1 : (impliedMultiplier(stated) ?? standard));
  // Without an asset class, a price may be one in percent of par.
  const units = assetClass === "unknown" ? null : times(quantity, isPricedInPercent(assetClass) ? 0.01 : multiplier);
  const value = stated.value ?? times(stated.price, units);
  const statedCost = stated.cost ?? times(stated.unitCost, units) ?? (stated.gain ? minus(value, stated.gain) : null);
  // IBKR writes 0 for both cost and gain when it does not know the cost, as after a transfer.
  const cost = statedCost === 0 && !stated.gain ? null : statedCost;
  const gain = cost === null ? stated.gain || null : (stated.gain ?? minus(value, cost));
  // A future's gains settle into cash daily, and a currency pair only mirrors cash.
  const inCashAlready = assetClass === "future" || assetClass === "forex";

  return {
    symbol: listed ? formatOptionSymbol(listed) : stated.symbol.slice(0, LONGEST_TEXT),
    conid: stated.conid,
    description: stated.description?.slice(0, LONGEST_TEXT) ?? null,
    asset_class: assetClass,
    currency: stated.currency,
    quantity,
    multiplier,
    price: stated.price ?? divide(value, units),
    market_value: inCashAlready ? 0 : assetClass === "cfd" ? gain : value,
    notional: inCashAlready || assetClass === "cfd" ? value : null,
    cost_basis: cost,
    unrealized_pnl: gain,
    fx_rate_to_base: stated.rate !== null && stated.rate > 0 ? stated.rate : null,
    listing_exchange: stated.exchange,
    broker_asset_class: category?.slice(0, LONGEST_TEXT) ?? null,
    broker_has_options: stated.hasOptions,
    option,
    tax_lots: [],
  };
}

/** Adds up the parts of one instrument: its tax lots, or its shares of several models. */
export function mergeHoldings(parts: [Holding, ...Holding[]]): Holding {
  if (parts.length === 1) return parts[0];
  const total = (field: "quantity" | "market_value" | "notional" | "cost_basis" | "unrealized_pnl") =>
    sum(parts.map((part) => part[field]));
  return {
    ...parts[0],
    quantity: total("quantity") ?? 0,
    market_value: total("market_value"),
    notional: total("notional"),
    cost_basis: total("cost_basis"),
    unrealized_pnl: total("unrealized_pnl"),
    tax_lots: parts.flatMap((part) => part.tax_lots),
  };
}

/** Symbols are reused across markets, so they identify an instrument only where the conid is not ticked. */
export const symbolKey = (holding: Pick<Holding, "symbol" | "currency">): string =>
  `${holding.symbol}\n${holding.currency}`;
export const instrumentKey = (holding: Holding): string => holding.conid ?? symbolKey(holding);

/** Stands in for a symbol that is not ticked, in brackets so that it is never taken for a ticker. */
export const standInSymbol = (name: string): string => `(${name})`;
export const isUnnamed = (holding: Holding): boolean => holding.symbol.startsWith("(");
