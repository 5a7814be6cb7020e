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
  /** Reports that were started but not yet stored, by query id. */
  references: Record<string, { code: string; at: number }>;
}
