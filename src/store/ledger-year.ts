import * as z from "zod";
import { tagSchema } from "../ledger/ledger.ts";
import { activitySchema, statementSchema } from "../model/activity.ts";
import { instrumentSchema } from "../model/instrument.ts";
import { once } from "../model/lists.ts";

/* A year of the ledger as it is stored. What many rows share is listed once, and they give its place in that list. */

const place = z.number();

function yearSchema() {
  const { trades, cash, option_events, corporate_actions, transfers, values, rates } = activitySchema.shape;
  /** `also` has the row as other statements gave it, where they said something that the best one did not. */
  const rowsOf = (row: z.ZodObject) => z.array(row.extend({ also: z.array(row).optional() }));
  const eventsOf = ({ element }: z.ZodArray<z.ZodObject>, instrument: z.ZodType = place) =>
    rowsOf(element.extend({ tag: place, instrument }));
  const query = { sections: true, query_lacks: true } as const;
  return z.object({
    files: z.array(z.object({ raw_file: z.string(), years: z.array(z.string()) })),
    tags: z.array(tagSchema),
    queries: z.array(statementSchema.pick(query)),
    instruments: z.array(instrumentSchema),
    statements: z.array(statementSchema.omit(query).extend({ tag: place, query: place })),
    trades: eventsOf(trades),
    cash: eventsOf(cash, place.nullable()),
    option_events: eventsOf(option_events),
    corporate_actions: eventsOf(corporate_actions),
    transfers: eventsOf(transfers, place.nullable()),
    values: rowsOf(values.element.extend({ tag: place })),
    rates: z.array(
      rates.element.pick({ date: true, to: true }).extend({ tag: place, from: z.record(z.string(), z.number()) }),
    ),
  });
}

export type StoredYear = z.infer<ReturnType<typeof yearSchema>>;

const compiled = once(() => z.compile(yearSchema()));

/**
 * Compiled, it checks a busy year ten times as fast, and copies no row. So it applies no default either: a new field
 * of the ledger needs a migration.
 */
export const ledgerYearSchema = z.custom<StoredYear>((year) => z.validate(compiled(), year));
