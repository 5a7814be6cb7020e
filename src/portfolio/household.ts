import { type Day, daysBetween } from "../model/dates.ts";
import { compareText, distinct } from "../model/lists.ts";
import type { Reading } from "../model/observation.ts";
import type { AccountSettings } from "../model/preferences.ts";
import { notice } from "./attention.ts";
import type { Attention } from "./schema/snapshot.ts";

/** What a login, or the gateway, last delivered. */
export interface Delivery {
  name: string;
  query_id: string;
  as_of: Day;
  accounts: string[];
  /** Accounts that it delivered once and then no more, with the day that was noticed. */
  dropped: { account_id: string; on: Day }[];
}

export interface Deliveries {
  logins: Delivery[];
  gateway: Delivery | null;
}

type LoginKey = { name: string; query_id: string };

export interface Household {
  members: Set<string>;
  former: string[];
  /** False when some accounts are known to exist but have no data. */
  whole: boolean;
  attention: Attention[];
}

const MISSING_FOR_DAYS = 30;

/** A login stays the same one through a new name or a new query. The query counts for more, since default names go by position. */
export function deliveryOf(login: LoginKey, configured: LoginKey[], { logins }: Deliveries): Delivery | undefined {
  const isOf = (key: LoginKey) => (delivery: Delivery) =>
    delivery.name === key.name && delivery.query_id === key.query_id;
  return (
    logins.find(isOf(login)) ??
    logins.findLast(
      (delivery) => delivery.query_id === login.query_id && !configured.some((other) => isOf(other)(delivery)),
    ) ??
    logins.findLast(
      ({ name, query_id }) => name === login.name && !configured.some((other) => other.query_id === query_id),
    )
  );
}

/** In a statement by day, an account that stops while another goes on is no longer delivered. One that merely lags still is. */
export function accountsStillDelivered(readings: Pick<Reading, "account_id" | "as_of">[]): string[] {
  const lastDays = new Map(
    readings.toSorted((a, b) => compareText(a.as_of, b.as_of)).map(({ account_id, as_of }) => [account_id, as_of]),
  );
  const outlived = new Set(
    readings.filter(({ account_id, as_of }) => as_of !== lastDays.get(account_id)).map(({ as_of }) => as_of),
  );
  return [...lastDays].filter(([, lastDay]) => !outlived.has(lastDay)).map(([id]) => id);
}

/** `alsoSeen` are accounts that the same download had on earlier days only. */
export function nextDelivery(
  previous: Delivery | null | undefined,
  now: Omit<Delivery, "dropped">,
  today: Day,
  alsoSeen: string[] = [],
): Delivery {
  const known = new Map(previous?.dropped.map(({ account_id, on }) => [account_id, on]));
  const gone = distinct([...known.keys(), ...(previous?.accounts ?? []), ...alsoSeen]).filter(
    (id) => !now.accounts.includes(id),
  );
  return { ...now, dropped: gone.map((id) => ({ account_id: id, on: known.get(id) ?? today })) };
}

export function householdOf(input: {
  deliveries: Deliveries;
  /** Null when there is no config to ask, as for a bare import. Then every recorded login counts. */
  configured: LoginKey[] | null;
  settings: Map<string, AccountSettings>;
  observed: Set<string>;
  today: Day;
}): Household {
  const { deliveries, settings, observed, today } = input;
  const configured = input.configured ?? deliveries.logins;
  const delivered = configured.flatMap((login) => deliveryOf(login, configured, deliveries) ?? []);
  const lists = delivered.length > 0 ? delivered : deliveries.gateway ? [deliveries.gateway] : null;
  const include = (id: string) => settings.get(id)?.include;
  const listed = [...(lists?.flatMap(({ accounts }) => accounts) ?? observed), ...[...settings.keys()].filter(include)];
  const wanted = new Set(listed.filter((id) => include(id) !== false));

  const dropped = (lists ?? []).flatMap((list) => list.dropped).filter(({ account_id }) => !wanted.has(account_id));
  const recent = dropped.filter(
    ({ account_id, on }) => include(account_id) === undefined && daysBetween(on, today) < MISSING_FOR_DAYS,
  );
  const missing = [...new Map(recent.map((entry) => [entry.account_id, entry.on]))].map(([id, on]) =>
    notice(
      "account_missing",
      `Not delivered since ${on}, so it has left the totals. If it is closed, set accounts.${id}.include to false; else add it to the query.`,
      id,
    ),
  );
  const ofRemovedLogins = deliveries.logins
    .filter((delivery) => !delivered.includes(delivery))
    .flatMap(({ accounts }) => accounts.filter((id) => !wanted.has(id) && include(id) === undefined));
  const silent = delivered.length > 0 ? configured.filter((login) => !deliveryOf(login, configured, deliveries)) : [];
  const unobserved = [
    ...silent.map(({ name }) =>
      notice("account_unobserved", `Login "${name}" has never delivered, so its accounts are not in the totals.`),
    ),
    ...[...wanted]
      .filter((id) => !observed.has(id))
      .map((id) =>
        notice("account_unobserved", "It belongs to the household but has no data, so it is not in the totals.", id),
      ),
  ];
  const mistyped = [...settings.keys()]
    .filter((id) => !observed.has(id) && !wanted.has(id))
    .map((id) =>
      notice(
        "account_unknown",
        "The config names this account, but no source has delivered it. Check its spelling.",
        id,
      ),
    );
  return {
    members: new Set([...wanted].filter((id) => observed.has(id))),
    former: distinct([...dropped.map(({ account_id }) => account_id), ...ofRemovedLogins]).sort(),
    whole: unobserved.length === 0,
    attention: [...missing, ...unobserved, ...mistyped],
  };
}
