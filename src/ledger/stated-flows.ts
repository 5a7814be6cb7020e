import type { Statement } from "../model/activity.ts";
import { money } from "../model/labels.ts";
import { countWhile } from "../model/lists.ts";
import { minus, sum } from "../model/money.ts";
import type { Move } from "./moves.ts";
import type { Period } from "./periods.ts";
import { holes, joined } from "./spans.ts";

/* A flow that no row tells of, as with an unticked type of cash, would pass for a gain. IBKR's own total shows it. */

/** IBKR may value a transfer at another price or rate than its row has. */
const ALLOWED_SHARE = 0.01;

export interface Mismatch extends Period {
  text: string;
  /** More than prices and rates can explain, so the flows of these days are not known. */
  isLarge: boolean;
}

/**
 * The days of each statement whose total of flows is not the ledger's, less those of any that agrees: one from before
 * a correction is outdated. `flows` are in the statements' base currency, oldest first, and all there for their days.
 */
export function mismatches(statements: Statement[], flows: Move[]): Mismatch[] {
  const agreeing: Period[] = [];
  const differing: Mismatch[] = [];
  for (const { account_id, base_currency, nav_change, from, to } of statements) {
    const stated = nav_change?.flows ?? null;
    if (stated === null) continue;
    const [first, end] = [countWhile(flows, ({ date }) => date < from), countWhile(flows, ({ date }) => date <= to)];
    const amounts = flows.slice(first, end).map(({ amount }) => amount);
    const ours = sum(amounts);
    if (ours === null) continue;
    const difference = Math.abs(minus(stated, ours) ?? 0);
    if (difference < 1) {
      agreeing.push({ from, to });
      continue;
    }
    const moved = sum(amounts.map((amount) => Math.abs(amount ?? 0))) ?? 0;
    const text = `From ${from} to ${to}, IBKR counts flows of ${money(stated)} ${base_currency} for ${account_id} and the ledger ${money(ours)}. Check that every type of Cash Transactions and every field of Change in NAV is ticked.`;
    differing.push({ from, to, text, isLarge: difference > moved * ALLOWED_SHARE });
  }
  const cleared = differing.length > 0 ? joined(agreeing) : [];
  return differing.flatMap((mismatch) => holes(cleared, mismatch).map((days) => ({ ...mismatch, ...days })));
}
