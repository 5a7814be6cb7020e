import type { Day } from "./dates.ts";
import type { Amount } from "./money.ts";

/** Of every file in the data folder. */
export const SCHEMA_VERSION = 1;

export const SOURCES = ["flex_backup", "cpapi_live"] as const;
export const ORIGINS = ["web_service", "gateway", "file", "demo"] as const;
export const TAX_TYPES = ["taxable", "roth_ira", "traditional_ira", "other", "unknown"] as const;
export const ASSET_CLASSES = [
  "stock",
  "option",
  "future",
  "future_option",
  "bond",
  "bill",
  "fund",
  "warrant",
  "cfd",
  "crypto",
  "commodity",
  "forex",
  "unknown",
] as const;

export type Source = (typeof SOURCES)[number];
export type Origin = (typeof ORIGINS)[number];
export type TaxType = (typeof TAX_TYPES)[number];
export type AssetClass = (typeof ASSET_CLASSES)[number];

export interface OptionTerms {
  underlying: string | null;
  underlying_conid: string | null;
  root: string | null;
  right: "call" | "put" | null;
  strike: Amount;
  expiry: Day | null;
}

export interface Lot {
  quantity: number;
  opened_on: Day | null;
  /** Later or earlier than `opened_on` after a wash sale. */
  held_since: Day | null;
  cost_basis: Amount;
}

/** One instrument in one account, before any decision is made about it. */
export interface Holding {
  symbol: string;
  conid: string | null;
  description: string | null;
  asset_class: AssetClass;
  currency: string | null;
  quantity: number;
  multiplier: Amount;
  price: Amount;
  market_value: Amount;
  notional: Amount;
  cost_basis: Amount;
  unrealized_pnl: Amount;
  fx_rate_to_base: Amount;
  listing_exchange: string | null;
  broker_asset_class: string | null;
  broker_has_options: boolean | null;
  option: OptionTerms | null;
  tax_lots: Lot[];
}

/** What IBKR said about the account as a whole, in the base currency unless a currency is named. */
export interface BrokerFigures {
  base_currency: string | null;
  customer_type: string | null;
  net_liquidation: Amount;
  cash: Amount;
  settled_cash: Amount;
  accruals: Amount;
  buying_power: Amount;
  balances: { currency: string; cash: Amount; settled_cash: Amount }[];
  /** Units of the base currency for one unit of each currency. */
  rates: Record<string, number>;
  several_models: boolean;
  /** By portal name. No fields means the whole section. */
  query_lacks: { section: string; fields: string[] }[];
}

/** What a pure reader makes of a reply. */
export interface Reading {
  account_id: string;
  source: Source;
  as_of: Day;
  broker: BrokerFigures;
  positions: Holding[];
}

/**
 * One account, on one date, from one source. A stored account has all these fields unchanged,
 * which is how it can be worked out again under a new config.
 */
export interface Observation extends Reading {
  origin: Origin;
  fetched_at: string;
  raw_files: string[];
}
