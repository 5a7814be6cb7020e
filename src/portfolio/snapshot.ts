import type { Day } from "../model/dates.ts";
import { compareText } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import type { AccountSettings } from "../model/preferences.ts";
import { buildAccount } from "./account.ts";
import { attentionOf } from "./attention.ts";
import { candidatesOf } from "./candidates.ts";
import { CANNOT_KNOW } from "./codes.ts";
import type { ContractRules } from "./contracts.ts";
import { currentFrom, datesOf, isComplete } from "./freshness.ts";
import { holdingsOf } from "./holdings.ts";
import { marketOf } from "./market.ts";
import { converter, currencyOfTotals } from "./rates.ts";
import type { Snapshot } from "./schema/snapshot.ts";
import { totalsOf } from "./totals.ts";

export interface SnapshotContext {
  generatedAt: string;
  referenceDate: Day;
  expectedDate: Day;
  currency: string | undefined;
  settings: Map<string, AccountSettings>;
  /** From the account's last statement. */
  customerTypeOf(accountId: string): string | undefined;
  rules: ContractRules;
}

/** Takes one observation for each account. */
export function buildSnapshot(observations: Observation[], context: SnapshotContext): Snapshot {
  const { rules, referenceDate: today } = context;
  const market = marketOf(observations, rules, today);
  const current = currentFrom(observations, context.expectedDate);
  const accounts = observations
    .toSorted((a, b) => compareText(a.account_id, b.account_id))
    .map((observation) =>
      buildAccount(observation, {
        settings: context.settings.get(observation.account_id) ?? {},
        statedCustomerType: context.customerTypeOf(observation.account_id),
        carriedOver: observation.as_of < current,
        rules,
        market,
        today,
      }),
    );
  const currency = currencyOfTotals(accounts, context.currency);
  const rateOf = converter(currency, accounts);
  const totals = totalsOf(accounts, currency, rateOf);
  const holdings = holdingsOf(accounts, totals.net_liquidation, rateOf);
  const attention = attentionOf(accounts, holdings, currency, rateOf);
  const { stale_after, ...newest } = datesOf(accounts);
  return {
    ...newest,
    generated_at: context.generatedAt,
    reference_date: today,
    stale_after,
    complete: isComplete(attention),
    attention,
    totals,
    covered_call_candidates: candidatesOf(accounts, today),
    cannot_know: CANNOT_KNOW,
    option_directory_date: rules.directory?.fetched_on ?? null,
    accounts,
    holdings,
  };
}
