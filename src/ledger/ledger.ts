import * as z from "zod";
import { type Activity, activitySchema, type Statement } from "../model/activity.ts";
import { keysOf, text } from "../model/fields.ts";
import { compareText } from "../model/lists.ts";
import { ORIGINS } from "../model/observation.ts";

export const tagSchema = z.object({
  source: z.literal("flex_backup").describe("Only a statement tells what happened."),
  origin: z.enum(ORIGINS).describe("How it arrived."),
  raw_file: text("IBKR's reply in the data folder."),
});

export const ROW_LISTS = keysOf(activitySchema.shape).filter((list) => list !== "statements");

export type Tag = z.infer<typeof tagSchema>;
export type RowList = (typeof ROW_LISTS)[number];
export type Row = Activity[RowList][number];
export type LedgerStatement = Statement & Tag;

/** `versions` is there only while no one statement says all that is known of the row. The best comes first. */
export type Tagged<Item> = Item & { tag: Tag; versions?: Tagged<Item>[] };

export interface LedgerFile {
  raw_file: string;
  /** Those that it has days or rows of. */
  years: string[];
  /** Those whose stored file does not have it, after a kill, damage or a restore. */
  lost_years: string[];
}

/** Every statement's activity, each thing once. Each list is oldest first. */
export type Ledger = { [List in RowList]: Tagged<Activity[List][number]>[] } & {
  statements: LedgerStatement[];
  files: LedgerFile[];
};

export const emptyLedger = (): Ledger => ({
  files: [],
  statements: [],
  trades: [],
  cash: [],
  option_events: [],
  corporate_actions: [],
  transfers: [],
  values: [],
  rates: [],
});

/** Positive when `a` is the one to believe. */
export const compareStatements = (a: Statement | undefined, b: Statement | undefined): number =>
  Number(b?.profit_pending ?? true) - Number(a?.profit_pending ?? true) ||
  compareText(a?.generated_at ?? null, b?.generated_at ?? null);

/** The raw files that need not be read again. */
export const heldWhole = ({ files }: Ledger): Set<string> =>
  new Set(files.filter((file) => file.lost_years.length === 0).map((file) => file.raw_file));

/** The day that a row is filed under. */
export const dayOf = (row: Row): string => ("reported_on" in row ? row.reported_on : row.date);

export function yearsOf({ from, to }: Pick<Statement, "from" | "to">): string[] {
  const years: string[] = [];
  for (let year = Number(from.slice(0, 4)); year <= Number(to.slice(0, 4)); year++) years.push(String(year));
  return years;
}
