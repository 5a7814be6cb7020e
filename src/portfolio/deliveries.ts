import type { Day } from "../model/dates.ts";
import { compareText, distinct } from "../model/lists.ts";
import type { Source } from "../model/observation.ts";
import type { LoginKey } from "../model/preferences.ts";

/** One reply of IBKR's: who asked for it, and which accounts it had on which dates. */
export interface Delivery {
  source: Source;
  /** Null for a file, for the gateway, and for a statement of format 1, whose name does not say. */
  login: LoginKey | null;
  fetched: boolean;
  as_of: Day;
  days: { account_id: string; as_of: Day }[];
}

/** What a login, or the gateway, delivers. */
export interface Supply {
  as_of: Day;
  /** Those of its newest date. */
  accounts: Set<string>;
  ever: Set<string>;
}

const isSame = (a: LoginKey, b: LoginKey): boolean => a.name === b.name && a.query_id === b.query_id;

/** A login stays the same one through a new name. Only two logins with one query id are told apart by name. */
export const isOfLogin = (login: LoginKey, configured: LoginKey[], tag: LoginKey | null): boolean =>
  tag?.query_id === login.query_id && (isSame(tag, login) || !configured.some((other) => isSame(tag, other)));

/** Until a new query has delivered, the login is known by its name. That comes second, since default names go by position. */
export function deliveriesOfLogin(login: LoginKey, configured: LoginKey[], deliveries: Delivery[]): Delivery[] {
  const own = deliveries.filter((delivery) => isOfLogin(login, configured, delivery.login));
  const isEarlierQuery = ({ login: tag }: Delivery) =>
    tag?.name === login.name && !configured.some((other) => other.query_id === tag.query_id);
  return own.length > 0 ? own : deliveries.filter(isEarlierQuery);
}

export const accountsIn = (deliveries: Delivery[]): string[] =>
  distinct(deliveries.flatMap(({ days }) => days.map((day) => day.account_id)));

/** In a statement by day, the accounts that stop while another goes on, with their last days. One that merely lags is none. */
export function stoppedIn({ days, as_of }: Delivery): [id: string, last: Day][] {
  if (days.every((day) => day.as_of === as_of)) return [];
  const lastDays = new Map(
    days.toSorted((a, b) => compareText(a.as_of, b.as_of)).map((day) => [day.account_id, day.as_of]),
  );
  const outlived = new Set(days.filter((day) => day.as_of !== lastDays.get(day.account_id)).map((day) => day.as_of));
  return [...lastDays].filter(([, last]) => outlived.has(last));
}

export function supplyOf(deliveries: Delivery[]): Supply | undefined {
  const as_of = deliveries
    .map((delivery) => delivery.as_of)
    .sort()
    .at(-1);
  if (!as_of) return undefined;
  const newest = deliveries.filter((delivery) => delivery.as_of === as_of);
  return { as_of, accounts: new Set(accountsIn(newest)), ever: new Set(accountsIn(deliveries)) };
}

/** The accounts, with all that ever came in one delivery with any of them, or with one of those. */
export function withCompanions(ids: Iterable<string>, deliveries: Delivery[], isOut: (id: string) => boolean) {
  const found = new Set(ids);
  // Nearly all deliveries have the same accounts.
  let apart = [...new Map(deliveries.map((one) => accountsIn([one])).map((group) => [String(group), group])).values()];
  for (let size = 0; size < found.size; ) {
    size = found.size;
    apart = apart.filter((group) => {
      if (!group.some((id) => found.has(id))) return true;
      for (const id of group) if (!isOut(id)) found.add(id);
      return false;
    });
  }
  return found;
}
