import type { Added } from "../ledger/merge.ts";
import type { Day } from "../model/dates.ts";
import type { KEPT_BECAUSE } from "../portfolio/precedence.ts";

/** An observation that gave way to the stored one. */
export interface Kept {
  account_id: string;
  as_of: Day;
  reason: keyof typeof KEPT_BECAUSE;
}

/** What one statement brought. */
export interface Arrival {
  accounts: string[];
  kept: Kept[];
  added: Added;
}
