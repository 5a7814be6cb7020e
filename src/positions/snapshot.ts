import { currentFrom } from "../household/freshness.ts";
import type { Day } from "../model/dates.ts";
import { compareText } from "../model/lists.ts";
import type { Observation } from "../model/observation.ts";
import type { LotMethod, Preferences } from "../model/preferences.ts";
import type { AccountContext } from "./account.ts";
import { buildAccount } from "./account.ts";
import { holdingsOf } from "./holdings.ts";
import { marketOf } from "./options/market.ts";
import { converter, currencyOfTotals } from "./rates.ts";
import { totalsOf } from "./totals.ts";

export interface DecisionContext extends Pick<AccountContext, "rules" | "today" | "lotSource"> {
  /** The date of the newest statement that IBKR can have. */
  expectedDate: Day;
  currency: string | undefined;
  settings: Preferences["accounts"];
  /** The customer type in the account's last statement. */
  customerTypeOf?(accountId: string): string | undefined;
  /** The method in the config or, failing that, in its statements. */
  lotMethodOf?(accountId: string): LotMethod | undefined;
}

/** Makes the decisions about each position, and adds the accounts up. It takes one observation for each account. */
export function decidePositions(observations: Observation[], context: DecisionContext) {
  const market = marketOf(observations, context.rules);
  const current = currentFrom(observations, context.expectedDate);
  const accounts = observations
    .toSorted((a, b) => compareText(a.account_id, b.account_id))
    .map((observation) =>
      buildAccount(observation, {
        ...context,
        settings: context.settings[observation.account_id] ?? {},
        statedCustomerType: context.customerTypeOf?.(observation.account_id),
        statedLotMethod: context.lotMethodOf?.(observation.account_id),
        carriedOver: observation.as_of < current,
        market,
      }),
    );
  const currency = currencyOfTotals(accounts, context.currency);
  const rateOf = converter(currency, accounts);
  const totals = totalsOf(accounts, currency, rateOf);
  return { accounts, totals, holdings: holdingsOf(accounts, totals.net_liquidation, rateOf) };
}
