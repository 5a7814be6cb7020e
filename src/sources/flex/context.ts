import type { Day } from "../../model/dates.ts";
import type { Instrument } from "../../model/instrument.ts";
import type { DateReader } from "./dates.ts";
import type { Section } from "./fields.ts";
import type { Statement } from "./outline.ts";
import type { Row } from "./rows.ts";

/** One account's statement, as the reader of each section gets it. */
export interface Context {
  statement: Statement;
  /** Rows belong to this account whatever they say: their own id can be absent, masked or that of a segment. */
  accountId: string;
  from: Day;
  to: Day;
  generatedAt: string | null;
  profitPending: boolean;
  readDate: DateReader;
  completed: (row: Row) => Row;
  instrumentOf: (section: Section, row: Row) => Instrument;
}
