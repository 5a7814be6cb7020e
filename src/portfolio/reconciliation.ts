import { type Amount, cents, minus, sum } from "../model/money.ts";
import type { Observation } from "../model/observation.ts";
import type { Account } from "./schema/account.ts";
import type { Position } from "./schema/position.ts";

/** Values are rounded to cents, twice where converted, and rates to five digits. */
const PER_ROW = 0.01;
const RATE_ERROR = 5e-5;
/** The gateway's amounts have seven digits, and prices move between one call and the next. */
const LIVE_AMOUNT_ERROR = 1e-6;
const LIVE_PRICE_DRIFT = 0.002;

function tolerance({ source, broker }: Observation, positions: Position[], base: string | null): number {
  let allowed = PER_ROW * (positions.length + 3);
  for (const { market_value_base, currency, notional, fx_rate_to_base } of positions) {
    const exposure = Math.abs(market_value_base ?? 0);
    if (currency !== base) allowed += exposure * RATE_ERROR;
    if (source === "cpapi_live")
      allowed += (exposure + Math.abs((notional ?? 0) * (fx_rate_to_base ?? 1))) * LIVE_PRICE_DRIFT;
  }
  const magnitude = Math.abs(broker.net_liquidation ?? 0) + Math.abs(broker.cash ?? 0);
  return allowed + (source === "cpapi_live" ? magnitude * LIVE_AMOUNT_ERROR : 0);
}

/** `held` is positions plus cash, in the base currency. */
export function reconcile(
  observation: Observation,
  positions: Position[],
  held: Amount,
  base: string | null,
): Account["reconciliation"] {
  const { net_liquidation, accruals } = observation.broker;
  const difference = cents(minus(net_liquidation, sum([held, accruals ?? 0])));
  if (difference === null) return { status: "not_checked", difference };
  return { status: Math.abs(difference) <= tolerance(observation, positions, base) ? "ok" : "mismatch", difference };
}
