import type { Coverage } from "../ledger/coverage.ts";
import type { Period } from "../ledger/periods.ts";
import { distinct } from "../model/lists.ts";
import type { Amount } from "../model/money.ts";
import type { Cell } from "../render/blocks.ts";

/* What the text of the ledger's views shares. */

const MOST_REASONS = 5;

export const OVERLAP =
  "Option premium and realized gains overlap, so never add them: gains hold the premium of closed options, and IBKR puts an assigned option's into the gain on its shares.";

export const daysOf = ({ from, to }: Period): string => (from === to ? `on ${to}` : `from ${from} to ${to}`);

/** A column of zeros says nothing, and is then left out. */
export const orBlank = (value: Amount): Cell => (value === 0 ? undefined : value);

/** Without those that name a box which is never ticked, since the block of gaps names it. */
export const reasonsOf = (rows: { reason: string | null }[], { missing_sections }: Coverage): string[] =>
  distinct(rows.flatMap(({ reason }) => reason ?? []))
    .filter((reason) => !missing_sections.some(({ box }) => reason.includes(`has "${box}"`)))
    .slice(0, MOST_REASONS);
