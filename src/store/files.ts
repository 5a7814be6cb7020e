import * as z from "zod";
import { observationSchema } from "../model/observation.ts";
import { snapshotSchema } from "../portfolio/schema/snapshot.ts";
import { ledgerYearSchema } from "./ledger-year.ts";

type Content = Record<string, unknown>;

export interface Kind<Schema extends z.ZodType = z.ZodType> {
  /** Relative to the data folder. Where there are many files of the kind, `*` stands for each one's key. */
  path: string;
  version: number;
  /** Of all that is read back, less `schema_version`. */
  schema: Schema;
  /** By version: what makes a file of it one of the next. A field that is only added needs a default instead. */
  migrations?: Record<number, (content: Content) => Content>;
}

/** Every kind of JSON file in the data folder. */
export const KINDS = {
  latest: { path: "latest.json", version: 1, schema: snapshotSchema },
  /** Keyed by `DATE.SOURCE`. Only what IBKR said is read back, so no derived field or code can make it unreadable. */
  snapshot: {
    path: "snapshots/*.json",
    version: 1,
    schema: z.object({ reference_date: z.string(), accounts: z.array(observationSchema).min(1) }),
  },
  /** Keyed by year. */
  ledger: { path: "ledger/*.json", version: 1, schema: ledgerYearSchema },
} satisfies Record<string, Kind>;

export const pathOf = ({ path }: Kind, key = ""): string => path.replace("*", () => key);
