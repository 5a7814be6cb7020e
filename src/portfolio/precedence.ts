import { compareText } from "../model/lists.ts";
import type { HistoryRow } from "./history.ts";

export type Provenance = Pick<HistoryRow, "origin" | "raw_file" | "generated_at" | "profit_pending" | "forced">;

/** A reply has just come, or come with `import --force`, or is read again from the archive. */
export type Occasion = "arrival" | "forced" | "catch_up" | "rebuild";

export const isFromArchive = (occasion: Occasion): boolean => occasion === "catch_up" || occasion === "rebuild";

export const KEPT_BECAUSE = {
  finished: "its profit figures are finished and these are not",
  fetched: "it was fetched; --force replaces it",
  later: "IBKR made it later",
  stored: "nothing speaks for the other",
} as const;

/**
 * Why the stored observation of an account and date stays, or undefined if the other takes its place.
 * The order of arrival decides only between two that nothing else tells apart.
 */
export function reasonToKeep(
  stored: Provenance,
  other: Provenance,
  occasion: Occasion,
): keyof typeof KEPT_BECAUSE | undefined {
  const isReread = isFromArchive(occasion);
  const asFinished = !stored.profit_pending === !other.profit_pending;
  // Today's reader may find what an earlier one missed, but a fact is not written again for nothing.
  if (isReread && other.raw_file === stored.raw_file)
    return occasion === "catch_up" && asFinished ? "stored" : undefined;
  if (!asFinished) return stored.profit_pending ? undefined : "finished";
  if (isReread && stored.forced) return "stored";
  // Format 1 recorded neither when a statement was made, nor that an import was forced.
  const isUndated = isReread && stored.generated_at === null;
  if (stored.origin === "file" && other.origin !== "file") return isUndated ? "stored" : undefined;
  if (stored.origin !== "file" && other.origin === "file") return occasion === "forced" ? undefined : "fetched";
  if (isUndated && occasion === "catch_up") return "stored";
  const order = compareText(stored.generated_at, other.generated_at);
  return order > 0 ? "later" : order === 0 && isReread ? "stored" : undefined;
}
