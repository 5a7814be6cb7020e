import { money } from "../model/labels.ts";
import { type Amount, cents, sum, times } from "../model/money.ts";
import type { AttentionCode } from "./codes.ts";
import { isNearlyWorthless, type OptionPosition, optionValue } from "./option-figures.ts";

/** With the money at stake, in the currency of what it is about. */
export type Finding = [code: AttentionCode, message: string, amount?: Amount];

const LAST_WEEK = 7;
const DEEP_LOSS = { premiums: 2, least: 100 };

/** These depend on the day, so a reader drops the stored ones and works them out again. */
export const OPTION_CODES = new Set<AttentionCode>([
  "uncovered_short_call",
  "coverage_unknown",
  "short_option_losing",
  "short_option_in_the_money",
  "short_option_expiring",
  "moneyness_unknown",
  "expired_unsettled",
]);

function* coverFindings(position: OptionPosition, worth: Amount): Generator<Finding> {
  const { option } = position;
  if (option.uncovered_contracts) {
    yield [
      "uncovered_short_call",
      `${option.uncovered_contracts} of ${-position.quantity} short calls have no shares or long call behind them in this account.`,
      times(times(option.strike, position.multiplier), option.uncovered_contracts),
    ];
  }
  if (option.uncovered_contracts === null && option.right !== "put" && position.asset_class !== "future_option") {
    const cause = option.adjusted
      ? `This call is adjusted. If it delivers one stock only, put the number of shares in shares_per_contract, under "${option.root ?? option.underlying}".`
      : "The terms of this or another short option are not known. Run doctor to see which fields the query lacks.";
    yield ["coverage_unknown", `Cannot tell what covers it. ${cause}`, worth];
  }
}

export function* optionFindings(position: OptionPosition): Generator<Finding> {
  const { option, quantity, currency } = position;
  const value = optionValue(position);
  const worth = value && Math.abs(value);
  if (option.expired_unsettled) {
    yield [
      "expired_unsettled",
      `Expired on ${option.expiry} but still listed. An assignment or exercise may follow.`,
      worth,
    ];
    return;
  }
  // The same words in each, so that a person's one line for the position has them once.
  const expires = `It expires on ${option.expiry}.`;
  const isDue = option.days_to_expiry !== null && option.days_to_expiry <= LAST_WEEK && !isNearlyWorthless(position);
  if (isDue && option.in_the_money === null)
    yield ["moneyness_unknown", `${expires} This data does not show whether it is in the money. Get a quote.`, worth];
  if (quantity > 0) return;
  yield* coverFindings(position, worth);
  const premium = option.premium_received;
  const loss = -(cents(sum([premium, value])) ?? 0);
  if (premium && loss >= Math.max(premium * DEEP_LOSS.premiums, DEEP_LOSS.least)) {
    const message = `Short ${option.right ?? "option"} has lost ${money(loss)} ${currency ?? ""}, against a premium of ${money(premium)}.`;
    yield ["short_option_losing", message, loss];
  }
  if (option.in_the_money)
    yield ["short_option_in_the_money", `Short ${option.right} is in the money and may be assigned. ${expires}`, worth];
  if (isDue)
    yield ["short_option_expiring", `Short ${option.right ?? "option"} is in its last week. ${expires}`, worth];
}
