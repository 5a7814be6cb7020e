import * as z from "zod";
import { attentionSchema } from "../alerts/schema.ts";
import { day, flag, instant, list, maybeDay } from "../model/fields.ts";
import { accountSchema } from "../positions/schema/account.ts";
import { candidateSchema } from "../positions/schema/candidate.ts";
import { householdHoldingSchema, totalsSchema } from "../positions/schema/snapshot.ts";

const account = accountSchema.shape;

export const snapshotSchema = z.object({
  source: account.source,
  origin: account.origin,
  as_of: day("Date of the newest account's data."),
  generated_at: instant("When this file was written."),
  reference_date: day("The date from which days are counted."),
  stale_after: instant("After this moment the data is out of date. Compare it with now before acting."),
  complete: flag("Every account of the household is here, with current data."),
  attention: list(attentionSchema, "What needs a look, worst first. Empty on an ordinary day."),
  totals: totalsSchema.describe("Across all accounts in this file."),
  covered_call_candidates: list(
    candidateSchema,
    "Where a covered call can be written: first the stocks that the household writes on, and then by lots.",
  ),
  cannot_know: list(z.string(), "What this data does not show. Do not infer it."),
  option_directory_date: maybeDay("When the list of optionable stocks was downloaded."),
  option_directory_enabled: flag("The config lets that list be used."),
  accounts: list(accountSchema, "By account id.").min(1),
  holdings: list(householdHoldingSchema, "Each instrument across accounts, largest first."),
});

/** The candidates are added where a file is written, since latest.json's rest on the ledger. */
export type Snapshot = Omit<z.infer<typeof snapshotSchema>, "covered_call_candidates">;
