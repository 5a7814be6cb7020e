import * as z from "zod";
import { amount, day, keyed, list, text } from "../../model/fields.ts";
import { pick } from "../../model/lists.ts";
import { reasonFields } from "../../model/unknown.ts";
import { performanceSchema } from "../performance/performance.ts";
import { benchmarkSchema } from "./benchmark.ts";

const optionFields = {
  option_gain: amount(
    "What options added against holding the same shares: their cash and change in value, less `given_up`.",
  ),
  given_up: amount("What deliveries at the strike gave up against that day's close. Negative where they did better."),
  options_closed: amount(
    "Options that ended in the period, however many contracts each had. A roll chain counts once.",
  ),
  options_won: amount("Those of them that added something, over their whole life."),
};

const gainSchema = z.object({
  share_gain: amount(
    "The change in value plus the cash of trades, after costs. A delivery counts at that day's close.",
  ),
  dividends: amount("Paid in the period, less withholding."),
  ...optionFields,
  gain: amount("`share_gain` + `option_gain` + `dividends`."),
  ...reasonFields,
});

const symbol = text("Today's ticker. An option counts under its underlying.");
const holdingSchema = z.object({
  symbol,
  label: text("The symbol, or the name of a bond or a bill."),
  includes: list(
    z.string(),
    "Securities that a merger or a spin-off joined to it. Their results cannot be told apart.",
  ),
  ...gainSchema.shape,
});
const holdingMonthSchema = z.object({
  month: text("`YYYY-MM`."),
  from: day("First day."),
  to: day("Last day."),
  symbol,
  ...gainSchema.shape,
});

const { totals, accounts, by_tax_type, by_month } = performanceSchema.shape;

export const resultsSchema = performanceSchema.extend({
  totals: totals.extend(optionFields).describe(totals.description ?? ""),
  accounts: list(accounts.element.extend(optionFields), accounts.description ?? ""),
  by_tax_type: keyed(by_tax_type.valueType.extend(pick(optionFields, "option_gain")), by_tax_type.description ?? ""),
  by_month: list(
    z.union([by_month.element, holdingMonthSchema]),
    "The accounts together, oldest first. With `symbol`, the rows are that holding's, with the amounts of `by_symbol`.",
  ),
  by_symbol: z
    .array(holdingSchema)
    .nullable()
    .describe(
      "Each security, largest gain first, or only `symbol`. Null without the prices of what was held at both ends.",
    ),
  unattributed: amount(
    "What `totals.gain` has besides all securities' gains: interest, fees, cash in other currencies and accruals.",
  ),
  results: z
    .object({
      share_gain: amount("Of all securities."),
      dividends: amount("Of all securities."),
      interest: amount("Within `unattributed`. A bond's coupons are here."),
      fees: amount("Within `unattributed`, negative. The costs of a trade are in its security's gain."),
      other: amount(
        "The rest of `unattributed`: exchange rates on cash, accruals, payments that name no security, and any cash in `unexplained`.",
      ),
      ...reasonFields,
    })
    .describe("These amounts and `totals.option_gain` add up to `totals.gain`."),
  benchmark: benchmarkSchema.nullable().describe("Null unless one is asked for or is in the config."),
});

export type Results = z.infer<typeof resultsSchema>;
export type Gain = z.infer<typeof gainSchema>;
export type HoldingResult = z.infer<typeof holdingSchema>;
export type HoldingMonth = z.infer<typeof holdingMonthSchema>;
