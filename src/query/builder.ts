import { join } from "node:path";
import { type Day, expectedDate, isoInstant } from "../model/dates.ts";
import type { Observation } from "../model/observation.ts";
import type { Preferences } from "../model/preferences.ts";
import type { ContractRules } from "../portfolio/contracts.ts";
import { rowsOf } from "../portfolio/history.ts";
import type { Snapshot } from "../portfolio/schema/snapshot.ts";
import { buildSnapshot, type SnapshotContext } from "../portfolio/snapshot.ts";
import { KINDS } from "../store/files.ts";
import type { Summarizer } from "../store/history.ts";
import { type OnDamage, stampOf } from "../store/read.ts";
import { readDirectory } from "../store/state.ts";

export type Builder = (
  observations: Observation[],
  referenceDate: Day,
  customerTypeOf?: SnapshotContext["customerTypeOf"],
) => Snapshot;

/** Gives the function that works out a snapshot under some settings, with the folder's copy of OCC's list. */
export function builderFor(folder: string, preferences: Preferences, now: () => number, onDamage?: OnDamage): Builder {
  const settings = new Map(Object.entries(preferences.accounts));
  let listed: { stamp: string; rules: ContractRules } | undefined;
  /** A run downloads the list after it has begun. */
  function currentRules(): ContractRules {
    const stamp = stampOf(join(folder, KINDS.directory.path));
    if (listed?.stamp === stamp) return listed.rules;
    const rules = {
      directory: preferences.option_directory ? readDirectory(folder, onDamage) : null,
      sharesPerContract: new Map(Object.entries(preferences.shares_per_contract)),
      keepShares: new Map(Object.entries(preferences.keep_shares)),
    };
    listed = { stamp, rules };
    return rules;
  }

  // latest.json is mostly made of the very observations that the day's file was made of a moment before.
  let last: { inputs: unknown[]; snapshot: Snapshot } | undefined;
  return (observations, referenceDate, customerTypeOf = () => undefined) => {
    const context = { referenceDate, expectedDate: expectedDate(now()), rules: currentRules() };
    const live = observations.filter(({ source }) => source === "cpapi_live");
    const inputs = [Object.values(context), observations, live.map((one) => customerTypeOf(one.account_id))].flat();
    const generatedAt = isoInstant(now());
    if (last?.inputs.length === inputs.length && last.inputs.every((input, index) => input === inputs[index]))
      return { ...last.snapshot, generated_at: generatedAt };
    const { currency } = preferences;
    last = {
      inputs,
      snapshot: buildSnapshot(observations, { ...context, generatedAt, currency, settings, customerTypeOf }),
    };
    return last.snapshot;
  };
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
