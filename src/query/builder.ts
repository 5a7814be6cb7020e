import { type Day, expectedDate, isoInstant } from "../model/dates.ts";
import { once } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import type { Preferences } from "../model/preferences.ts";
import { rowsOf } from "../portfolio/history.ts";
import type { Snapshot } from "../portfolio/schema/snapshot.ts";
import { buildSnapshot, type SnapshotContext } from "../portfolio/snapshot.ts";
import type { Summarizer } from "../store/history.ts";
import type { OnDamage } from "../store/read.ts";
import { readDirectory } from "../store/state.ts";

export type Builder = (
  observations: Observation[],
  referenceDate: Day,
  customerTypeOf?: SnapshotContext["customerTypeOf"],
) => Snapshot;

/** Gives the function that works out a snapshot under some settings, with the folder's copy of OCC's list. */
export function builderFor(folder: string, preferences: Preferences, now: number, onDamage?: OnDamage): Builder {
  const context = once(() => ({
    generatedAt: isoInstant(now),
    expectedDate: expectedDate(now),
    currency: preferences.currency,
    settings: new Map(Object.entries(preferences.accounts)),
    rules: {
      directory: preferences.option_directory ? readDirectory(folder, onDamage) : null,
      sharesPerContract: new Map(Object.entries(preferences.shares_per_contract)),
      keepShares: new Map(Object.entries(preferences.keep_shares)),
    },
  }));
  return (observations, referenceDate, customerTypeOf = () => undefined) =>
    buildSnapshot(observations, { ...context(), referenceDate, customerTypeOf });
}

export function summarizerFor({ currency, accounts }: Preferences, build: Builder): Summarizer {
  const bases = Object.entries(accounts).flatMap(([id, { base_currency }]) =>
    base_currency ? `${id} ${base_currency}` : [],
  );
  return {
    basis: [currency ?? [], ...bases.sort()].flat().join(", "),
    rowsOf: (observations) => (observations[0] ? rowsOf(build(observations, observations[0].as_of)) : []),
  };
}
