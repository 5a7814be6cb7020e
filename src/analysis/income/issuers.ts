import type { Entry } from "../../journal/entry.ts";
import { journalOfAccount } from "../../journal/journal.ts";
import { countWhile } from "../../model/lists.ts";
import type { Holding } from "../../model/observation.ts";
import { listingOf } from "../../positions/listing.ts";
import { isFund } from "../../positions/shares.ts";

/* Only Open Positions says what kind of bond or stock made a payment. */

type Payer = Pick<Entry, "account" | "security" | "date">;

/** The holding as it is now in any account, or else in the account's snapshots around the payment. */
function holdingOf({ account, security, date }: Payer): Holding | undefined {
  const journal = journalOfAccount(account);
  const isIt = (holding: Holding) => !holding.option && journal.place(holding).security === security;
  const now = security && journal.securities().get(security)?.held;
  const next = countWhile(account.snapshotDays, (day) => day < date);
  const around = account.snapshotDays.slice(Math.max(next - 1, 0), next + 1);
  return (
    now?.map(({ holding }) => holding).find(isIt) ??
    around.flatMap((day) => account.snapshotOn(day)?.positions ?? []).find(isIt)
  );
}

/** Undefined if no statement says who issued the bond. */
export function issuerOf(coupon: Payer): "corp" | "govt" | "muni" | undefined {
  const stated = holdingOf(coupon)?.broker_sub_category?.toLowerCase();
  return (["corp", "govt", "muni"] as const).find((kind) => stated?.startsWith(kind));
}

/** Whether it is a US fund or REIT. Undefined if no statement has it as a holding. */
export function isUsFundOrReit(dividend: Payer): boolean | undefined {
  const holding = holdingOf(dividend);
  if (holding?.asset_class === "fund") return holding.currency === "USD";
  return holding && listingOf(holding) === "us" && (isFund(holding) || holding.broker_sub_category === "REIT");
}
