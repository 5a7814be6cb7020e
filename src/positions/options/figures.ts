import { type Amount, divide, minus, times } from "../../model/money.ts";
import type { Holding } from "../../model/observation.ts";
import type { Option, Position } from "../schema/position.ts";

/* Figures that follow from a stored option, and so are not stored. */

export type OptionPosition = Position & { option: Option };

const WORTHLESS = { price: 0.05, contract: 5 };

/** Holders can exercise for some time after the close, and do so when the price is near the strike. */
const SAFELY_OUT = 0.01;

/** Whether an option that is still listed has expired so far out of the money that nothing will follow. */
export const hasLapsed = ({ expired_out_by }: Partial<Pick<Option, "expired_out_by">>): boolean =>
  (expired_out_by ?? 0) >= SAFELY_OUT;

export const isOption = (position: Position): position is OptionPosition => position.option !== null;

/** A strike of up to five times the share price is in pounds. In pence it would be 5% of that price or less, and none is so low. */
const MAX_STRIKE_TO_PRICE = 5;

/**
 * London quotes in pence, and IBKR states shares and costs in pounds. A strike is known to be in pounds if it is near
 * the shares' price. So is a put's strike that in pence would be below its premium, since no put costs more than its strike.
 */
export function mayBeInPence(holding: Holding, sharePrice?: Amount): boolean {
  const { currency, option, asset_class, cost_basis, quantity, multiplier } = holding;
  if (currency !== "GBP" || asset_class !== "option" || !option?.strike) return false;
  const premium = option.right === "put" ? divide(cost_basis, times(quantity, multiplier), 6) : null;
  return option.strike > (sharePrice ?? 0) * MAX_STRIKE_TO_PRICE && option.strike / 100 >= (premium ?? 0);
}

/** What the assignment of one contract pays. The multiplier sets it, not the deliverable, for an adjusted contract too. */
export const strikeValue = (holding: Holding, sharePrice?: Amount): Amount =>
  mayBeInPence(holding, sharePrice) ? null : times(holding.option?.strike ?? null, holding.multiplier);

/** A futures-style option settles daily, so its premium is its `notional` and not its market value. */
export const optionValue = ({ notional, market_value }: Holding): Amount => notional ?? market_value;

/** An amount for one share as one for a unit of the option's price. They differ after an adjustment. */
export const perUnit = (perShare: Amount, { option, multiplier }: OptionPosition): Amount =>
  option.adjusted ? divide(times(perShare, option.shares_per_contract), multiplier, 6) : perShare;

export function timeValue(position: OptionPosition): Amount {
  const { price, option } = position;
  if (option.in_the_money === null) return null;
  if (!option.in_the_money) return price;
  const depth = minus(perUnit(option.underlying_price, position), option.strike);
  // A mark of 0 on an option in the money can only mean that IBKR has none.
  const left = minus(price || null, depth && Math.abs(depth));
  return left && Math.max(left, 0);
}

/** An option is never deeper in the money than its own price. */
export const greatestDepth = ({ price, option }: OptionPosition): Amount =>
  option.in_the_money === null ? price || null : null;

export function isNearlyWorthless(position: OptionPosition): boolean {
  const price = position.option.in_the_money === false ? position.price : greatestDepth(position);
  if (price === null || price > WORTHLESS.price) return false;
  return (times(price, position.multiplier) ?? Infinity) <= WORTHLESS.contract;
}

/** Of a short option. Null if the data does not tell. */
export function mayBeAssigned(position: OptionPosition): boolean | null {
  const { option } = position;
  // The holder can exercise after the close, so a close just out of the money settles nothing.
  if (option.expired_unsettled) return hasLapsed(option) ? false : option.in_the_money || null;
  return isNearlyWorthless(position) ? false : option.in_the_money;
}
