import { alertsOf, isComplete, ranked } from "../alerts/attention.ts";
import type { Attention } from "../alerts/schema.ts";
import { datesOf } from "../household/freshness.ts";
import type { HistoryRow } from "../household/history.ts";
import { precedenceOf } from "../household/history.ts";
import type { Day } from "../model/dates.ts";
import { expectedDate, isoInstant } from "../model/dates.ts";
import { distinct } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import type { OptionDirectory } from "../model/option-symbol.ts";
import type { Preferences } from "../model/preferences.ts";
import { CANNOT_KNOW } from "../positions/codes.ts";
import type { ContractRules } from "../positions/options/contracts.ts";
import { isOption } from "../positions/options/figures.ts";
import { converter, rateFinder } from "../positions/rates.ts";
import type { DecisionContext } from "../positions/snapshot.ts";
import { decidePositions } from "../positions/snapshot.ts";
import type { Summarizer } from "../store/history.ts";
import type { OnDamage } from "../store/read.ts";
import { readDirectory } from "../store/state.ts";
import type { Snapshot } from "./snapshot-schema.ts";

/** The settings that bear on contracts, with the folder's copy of OCC's list. */
const contractRules = (preferences: Preferences, directory: OptionDirectory | null): ContractRules => ({
  directory,
  sharesPerContract: new Map(Object.entries(preferences.shares_per_contract)),
  keepShares: new Map(Object.entries(preferences.keep_shares)),
});

export const rulesIn = (folder: string, preferences: Preferences, onDamage?: OnDamage): ContractRules =>
  contractRules(preferences, preferences.option_directory ? readDirectory(folder, onDamage) : null);

/** Runs the rules that need only the positions. The accounts' days must be counted from `today`. */
export function positionAlerts(
  {
    accounts,
    holdings,
    totals: { currency },
    option_directory_date,
    option_directory_enabled,
  }: Pick<Snapshot, "accounts" | "holdings" | "totals" | "option_directory_date" | "option_directory_enabled">,
  today: Day,
): Attention[] {
  const options = accounts.flatMap((account) =>
    account.positions.filter(isOption).map((position) => ({ account, position })),
  );
  const rateOf = converter(currency, accounts);
  return alertsOf("positions", {
    accounts,
    options,
    holdings,
    currency,
    rateOf,
    today,
    listedOn: option_directory_date,
    usesList: option_directory_enabled,
  });
}

type SnapshotContext = Omit<DecisionContext, "expectedDate" | "currency" | "settings"> & {
  now: number;
  preferences: Preferences;
};

/** The decisions about a day's positions. It takes one observation for each account. */
export function buildSnapshot(observations: Observation[], context: SnapshotContext): Snapshot {
  const { now, today, rules, preferences } = context;
  const settings = { currency: preferences.currency, settings: preferences.accounts, expectedDate: expectedDate(now) };
  const { accounts, totals, holdings } = decidePositions(observations, { ...context, ...settings });
  const directory = {
    option_directory_date: rules.directory?.fetched_on ?? null,
    option_directory_enabled: preferences.option_directory,
  };
  const attention = ranked(positionAlerts({ accounts, holdings, totals, ...directory }, today), accounts);
  const { stale_after, ...newest } = datesOf(accounts);
  return {
    ...newest,
    generated_at: isoInstant(now),
    reference_date: today,
    stale_after,
    complete: isComplete(attention),
    attention,
    totals,
    cannot_know: CANNOT_KNOW,
    ...directory,
    accounts,
    holdings,
  };
}

export function historyRowsOf({ accounts, totals }: Snapshot): HistoryRow[] {
  const currencies = distinct([totals.currency, "USD", ...accounts.flatMap((account) => account.base_currency ?? [])]);
  const rateTo = rateFinder(accounts);
  return accounts.map((account) => {
    const { as_of, account_id, source, base_currency, net_liquidation, cash, broker } = account;
    const rates = currencies.flatMap((currency) => {
      const rate = currency === base_currency ? null : rateTo(currency, account);
      return rate === null ? [] : [[currency, rate] as const];
    });
    return {
      as_of,
      account_id,
      source,
      base_currency,
      net_liquidation,
      cash,
      rates: rates.length > 0 ? Object.fromEntries(rates) : undefined,
      customer_type: broker.customer_type,
      ...precedenceOf(account),
      closed_on: broker.closed_on ?? undefined,
      unread_accounts: broker.unread_accounts,
    };
  });
}

/** How history.json sums up a day's file. */
export function summarizerFor(preferences: Preferences, now: number): Summarizer {
  const bases = Object.entries(preferences.accounts).flatMap(([id, { base_currency }]) =>
    base_currency ? `${id} ${base_currency}` : [],
  );
  const rules = contractRules(preferences, null);
  return {
    basis: [preferences.currency ?? [], ...bases.sort()].flat().join(", "),
    rowsOf: ([first, ...others]) =>
      first ? historyRowsOf(buildSnapshot([first, ...others], { now, today: first.as_of, rules, preferences })) : [],
  };
}
