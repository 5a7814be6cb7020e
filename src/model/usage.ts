import { HOUR } from "./clock.ts";
import { newYorkDay } from "./dates.ts";
import type { Problem } from "./errors.ts";

/** A time during which a service is left alone, and the answer that caused it. */
export interface Rest {
  until: number;
  problem: Problem;
}

/** What must outlive a run for the next one to keep within a service's limits. Times are epoch milliseconds. */
export interface Usage {
  requests: number[];
  rest: Rest | null;
}

export interface TokenUsage extends Usage {
  refused: Problem | null;
  /** Reports that were started but not yet stored, by query id, with the period after it where one was asked for. */
  references: Record<string, { code: string; at: number }>;
}

/** No rule makes a rest last longer. */
export const LONGEST_REST = 20 * HOUR;
const REFERENCE_LIFE = 2 * HOUR;

export const isResumable = ({ at }: { at: number }, now: number): boolean =>
  Math.abs(now - at) < REFERENCE_LIFE && newYorkDay(at) === newYorkDay(now);
