import { counted, money, percent } from "../model/labels.ts";
import { quantityOf } from "../model/micros.ts";
import { cents, sum, times } from "../model/money.ts";
import type { OptionPosition } from "../positions/options/figures.ts";
import {
  hasLapsed,
  isNearlyWorthless,
  mayBeAssigned,
  mayBeInPence,
  optionValue,
  strikeValue,
} from "../positions/options/figures.ts";
import type { Finder } from "./context.ts";
import { eachOption } from "./context.ts";

const LAST_WEEK = 7;
const DEEP_LOSS = { premiums: 2, minimum: 100 };

const isShort = ({ quantity, option }: OptionPosition): boolean => quantity < 0 && !option.expired_unsettled;

const expiresSoon = ({ option: { days_to_expiry, expired_unsettled } }: OptionPosition): boolean =>
  !expired_unsettled && days_to_expiry !== null && days_to_expiry <= LAST_WEEK;

const isInLastWeek = (position: OptionPosition): boolean => expiresSoon(position) && !isNearlyWorthless(position);

/** A call that runs out unassigned is what its writer planned. */
const isRunningOut = (position: OptionPosition): boolean =>
  isShort(position) && position.option.right === "call" && expiresSoon(position) && mayBeAssigned(position) === false;

export const uncoveredCall = eachOption((position) => {
  const { uncovered_contracts: uncovered, underlying_price } = position.option;
  const message = `${uncovered} of ${-position.quantity} short calls have no shares or long call behind them in this account.`;
  return isShort(position) && !!uncovered && [message, times(strikeValue(position, underlying_price), uncovered)];
});

export const unknownCover = eachOption((position, { positions }) => {
  const { option, asset_class } = position;
  const isHeldHere = () => positions.some(({ symbol }) => symbol === option.underlying);
  if (isShort(position) && mayBeInPence(position) && (mayBeInPence(position, option.underlying_price) || !isHeldHere()))
    return "Its strike may be in pence, so what assignment would cost or bring is unknown. The price of shares in this account would show whether it is in pounds.";
  if (
    !isShort(position) ||
    option.uncovered_contracts !== null ||
    option.right === "put" ||
    asset_class === "future_option"
  )
    return;
  const cause = option.adjusted
    ? `This call is adjusted. If it delivers one stock only, put the number of shares in shares_per_contract, under "${option.root ?? option.underlying}".`
    : "The terms of this or another short option are not known. Run doctor to see which fields the query lacks.";
  return [`Cannot tell what covers it. ${cause}`, optionValue(position)];
});

export const losingShort = eachOption((position) => {
  const { premium_received: premium, right } = position.option;
  if (!isShort(position) || !premium) return;
  const loss = -(cents(sum([premium, optionValue(position)])) ?? 0);
  if (loss < Math.max(premium * DEEP_LOSS.premiums, DEEP_LOSS.minimum)) return;
  return [
    `Short ${right ?? "option"} has lost ${money(loss)} ${position.currency ?? ""}, against a premium of ${money(premium)}.`,
    loss,
  ];
});

export const shortInTheMoney = eachOption((position) => {
  const { in_the_money, right, expiry } = position.option;
  const message = `Short ${right} is in the money and may be assigned. It expires on ${expiry}.`;
  return isShort(position) && in_the_money && [message, optionValue(position)];
});

export const shortExpiring = eachOption((position) => {
  const message = `Short ${position.option.right ?? "option"} is in its last week. It expires on ${position.option.expiry}.`;
  return isShort(position) && isInLastWeek(position) && !isRunningOut(position) && [message, optionValue(position)];
});

export const callsRunningOut: Finder<"positions"> = ({ options }) => {
  const calls = options.map(({ position }) => position).filter(isRunningOut);
  if (calls.every(isNearlyWorthless)) return [];
  const [first] = calls.map(({ option }) => option.expiry).sort();
  const count = counted(-quantityOf(calls), "short call");
  return [
    { message: `Out of the money and in the last week: ${count} in the household. The next expiry is on ${first}.` },
  ];
};

export const unknownMoneyness = eachOption((position) => {
  const message = `It expires on ${position.option.expiry}. This data does not show whether it is in the money. Get a quote.`;
  return position.option.in_the_money === null && isInLastWeek(position) && [message, optionValue(position)];
});

export const expiredButListed = eachOption((position) => {
  const { expiry, expired_unsettled, expired_out_by: outBy } = position.option;
  const close = outBy === null ? "" : `, ${percent(Math.abs(outBy), 2)} ${outBy < 0 ? "in" : "out of"} the money,`;
  const message = `Expired on ${expiry}${close} but still listed. An assignment or exercise may follow.`;
  return expired_unsettled && !hasLapsed(position.option) && [message, optionValue(position)];
});
