import type { Day } from "./dates.ts";

export const TAX_TYPES = ["taxable", "roth_ira", "traditional_ira", "other", "unknown"] as const;
export const LOT_METHODS = ["fifo", "lifo", "highest_cost"] as const;

export type TaxType = (typeof TAX_TYPES)[number];
export type LotMethod = (typeof LOT_METHODS)[number];

export interface AccountSettings {
  alias?: string;
  tax_type?: TaxType;
  base_currency?: string;
  include?: boolean;
  closed_on?: Day;
  lot_method?: LotMethod;
  owner?: string;
}

export function taxTypeOf(customerType: string | null): TaxType {
  if (customerType === null) return "unknown";
  if (/roth/i.test(customerType)) return "roth_ira";
  if (/traditional/i.test(customerType)) return "traditional_ira";
  return /^(individual|joint)\b/i.test(customerType) && !/\bira\b|retire/i.test(customerType) ? "taxable" : "other";
}

/** IBKR's other kinds of IRA, such as SEP and inherited ones, have the tax type `other`. */
export const isIra = (taxType: TaxType, customerType: string | null): boolean =>
  taxType.endsWith("_ira") || (taxType === "other" && /\bira\b/i.test(customerType ?? ""));
