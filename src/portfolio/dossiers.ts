import type { DailyValue, Statement } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import type { Amount } from "../model/money.ts";
import { type HistoryRow, newestFirst } from "./history.ts";

/** What all stored data says of an account. */
export interface Dossier {
  /** Its first date with a value. */
  first: Day | null;
  /** Its last date in any data, in a statement, and in a snapshot. */
  last: Day;
  lastStated: Day | null;
  lastHeld: Day | null;
  lastValue: Amount;
  closedOn: Day | null;
  baseCurrency: string | null;
  /** A statement's word goes before the gateway's, which is unverified for IRAs. */
  customerType: string | null;
}

interface Sighting extends Pick<HistoryRow, "account_id" | "as_of" | "source"> {
  base_currency: string | null;
  customer_type?: string | null;
  closed_on?: Day | null;
  /** Undefined where it gives no value, as opposed to an unknown one. */
  net_liquidation?: Amount;
  /** Only a snapshot has one. */
  held?: true;
}

export function dossiersOf(rows: HistoryRow[], statements: Statement[], values: DailyValue[]): Map<string, Dossier> {
  const source = "flex_backup";
  const sightings: Sighting[] = [
    ...statements.map(({ account_id, to, base_currency, customer_type, closed_on }): Sighting => {
      return { account_id, as_of: to, source, base_currency, customer_type, closed_on };
    }),
    ...values.map(({ account_id, date, currency, net_liquidation }): Sighting => {
      return { account_id, as_of: date, source, base_currency: currency, net_liquidation };
    }),
    ...rows.map(({ account_id, as_of, source, base_currency, customer_type, closed_on, net_liquidation }): Sighting => {
      return { account_id, as_of, source, base_currency, customer_type, closed_on, net_liquidation, held: true };
    }),
  ];
  const dossiers = new Map<string, Dossier>();
  for (const seen of sightings.sort((a, b) => newestFirst(b, a))) {
    const known = dossiers.get(seen.account_id);
    const isStated = seen.source === source;
    const hasValue = seen.net_liquidation !== undefined;
    const types = [seen.customer_type, known?.customerType];
    dossiers.set(seen.account_id, {
      first: known?.first ?? (hasValue ? seen.as_of : null),
      last: seen.as_of,
      lastStated: isStated ? seen.as_of : (known?.lastStated ?? null),
      lastHeld: seen.held ? seen.as_of : (known?.lastHeld ?? null),
      lastValue: (hasValue ? seen.net_liquidation : known?.last === seen.as_of ? known.lastValue : null) ?? null,
      // An account that has a value after the day it was closed has been opened again.
      closedOn:
        seen.net_liquidation && seen.as_of > (seen.closed_on ?? known?.closedOn ?? "")
          ? null
          : (seen.closed_on ?? known?.closedOn ?? null),
      baseCurrency: seen.base_currency ?? known?.baseCurrency ?? null,
      customerType: (isStated ? (types[0] ?? types[1]) : (types[1] ?? types[0])) ?? null,
    });
  }
  return dossiers;
}
