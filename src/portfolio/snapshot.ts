import { type Day, staleAfter } from "../model/dates.ts";
import { compareText } from "../model/lists.ts";
import { type Observation, SCHEMA_VERSION } from "../model/observation.ts";
import type { AccountSettings } from "../model/preferences.ts";
import { buildAccount } from "./account.ts";
import { attentionOf } from "./attention.ts";
import { candidatesOf } from "./candidates.ts";
import { CANNOT_KNOW } from "./codes.ts";
import type { ContractRules } from "./contracts.ts";
import { holdingsOf } from "./holdings.ts";
import { marketOf } from "./market.ts";
import { converter, currencyOfTotals } from "./rates.ts";
import type { Account } from "./schema/account.ts";
import type { Snapshot } from "./schema/snapshot.ts";
import { totalsOf } from "./totals.ts";

export interface SnapshotFrame {
  generatedAt: string;
  referenceDate: Day;
  currency: string | undefined;
  directoryDate: Day | null;
}

export interface SnapshotContext extends Omit<SnapshotFrame, "directoryDate"> {
  expectedDate: Day;
  settings: Map<string, AccountSettings>;
  /** Each account's customer type in its last statement. */
  customerTypes: Map<string, string>;
  rules: ContractRules;
}

type Ranked = Pick<Observation, "as_of" | "source"> & { fetched_at?: string };

/** By date, then a statement over live data, then the later fetch. */
export const newestFirst = (a: Ranked, b: Ranked): number =>
  compareText(b.as_of, a.as_of) ||
  compareText(b.source, a.source) ||
  compareText(b.fetched_at ?? null, a.fetched_at ?? null);

/** Puts the household's figures around accounts that are already worked out. */
export function assembleSnapshot(unsorted: Account[], frame: SnapshotFrame): Snapshot {
  const byAge = unsorted.toSorted(newestFirst);
  const [newest, oldest] = [byAge[0], byAge.at(-1)];
  if (!newest || !oldest) throw new Error("A snapshot needs an account");
  const accounts = unsorted.toSorted((a, b) => compareText(a.account_id, b.account_id));
  const currency = currencyOfTotals(accounts, frame.currency);
  const rateOf = converter(currency, accounts);
  const totals = totalsOf(accounts, currency, rateOf);
  const holdings = holdingsOf(accounts, totals.net_liquidation, rateOf);
  return {
    schema_version: SCHEMA_VERSION,
    source: newest.source,
    origin: newest.origin,
    as_of: newest.as_of,
    generated_at: frame.generatedAt,
    reference_date: frame.referenceDate,
    stale_after: staleAfter(oldest.as_of),
    complete: totals.carried_over_accounts.length === 0,
    attention: attentionOf(accounts, holdings, currency, rateOf),
    totals,
    covered_call_candidates: candidatesOf(accounts, frame.referenceDate),
    changes: undefined,
    cannot_know: CANNOT_KNOW,
    option_directory_date: frame.directoryDate,
    former_accounts: [],
    accounts,
    holdings,
  };
}

/** Takes one observation for each account. */
export function buildSnapshot(observations: Observation[], context: SnapshotContext): Snapshot {
  const { rules, referenceDate: today } = context;
  const asOf = observations.toSorted(newestFirst)[0]?.as_of ?? today;
  const market = marketOf(observations, rules, today);
  const accounts = observations.map((observation) =>
    buildAccount(observation, {
      settings: context.settings.get(observation.account_id) ?? {},
      statedCustomerType: context.customerTypes.get(observation.account_id),
      carriedOver: observation.as_of < asOf && observation.as_of < context.expectedDate,
      rules,
      market,
      today,
    }),
  );
  return assembleSnapshot(accounts, { ...context, directoryDate: rules.directory?.fetched_on ?? null });
}
