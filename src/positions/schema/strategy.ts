import * as z from "zod";
import { amount, list, maybeDay, maybeText, number } from "../../model/fields.ts";

export const strategySchema = z.object({
  underlying: maybeText("Symbol of the underlying."),
  kind: z
    .enum([
      "covered_call",
      "cash_secured_put",
      "vertical",
      "iron_condor",
      "butterfly",
      "condor",
      "collar",
      "diagonal",
      "long",
      "naked",
    ])
    .nullable()
    .describe("Null when what stands behind a short option is not known."),
  legs: list(
    z.string(),
    "Symbols of its options, each as often as its ratio, so a butterfly's middle one twice. One position can be shared among several strategies.",
  ),
  contracts: number("Contracts of each leg."),
  expiry: maybeDay("When its first leg expires."),
  currency: maybeText("Currency of its amounts."),
  net_credit: amount("What opening its legs brought in, after commissions; negative for a debit."),
  max_loss: amount("The most that it can lose by expiry, with any shares from their cost. Null if that has no bound."),
  reserved: amount(
    "What could be owed at expiry: a short put's strike, a credit spread's width, a condor's wider side. Null for an uncovered call or a short futures option.",
  ),
});

export type Strategy = z.infer<typeof strategySchema>;
