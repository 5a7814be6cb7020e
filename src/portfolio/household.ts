import { type Day, daysBetween, earlier } from "../model/dates.ts";
import { distinct } from "../model/lists.ts";
import { cents } from "../model/money.ts";
import { type LoginKey, loginKey, type Preferences, type TaxType, taxTypeOf } from "../model/preferences.ts";
import {
  accountsIn,
  type Delivery,
  deliveriesOfLogin,
  type Supply,
  stoppedIn,
  supplyOf,
  withCompanions,
} from "./deliveries.ts";
import type { Dossier } from "./dossiers.ts";
import type { Standing } from "./schema/household.ts";

/* Who counts, today and in the past. It follows from the stored data and the config alone, never from the clock. */

export interface KnownAccount {
  account_id: string;
  alias: string | null;
  tax_type: TaxType;
  customer_type: string | null;
  /** Null for the one owner that a household has by default. */
  owner: string | null;
  base_currency: string | null;
  standing: Standing;
  first: Day | null;
  mayHoldFrom: Day | null;
  /** The last date that counts. */
  last: Day | null;
  closed_on: Day | null;
}

export interface Household {
  /** Every account that the data or the config names. */
  accounts: Map<string, KnownAccount>;
  /** By name, what each configured login delivers. Undefined for one that never has. */
  logins: Map<string, Supply | undefined>;
}

const ENDS_AFTER_DAYS = 30;
const NEVER_COUNTED: Standing[] = ["outside", "excluded", "paper"];

export const countsInPast = ({ standing }: KnownAccount): boolean => !NEVER_COUNTED.includes(standing);
export const isExpected = ({ standing }: KnownAccount): boolean => standing === "member" || standing === "missing";
export const howToEnd = (id: string, last: Day): string =>
  `If it is closed, put in the config: "accounts": { ${JSON.stringify(id)}: { "closed_on": "${last}" } }`;

const isPaper = (id: string): boolean => /^D[UF]/.test(id);

function loginsOf(deliveries: Delivery[], configured: LoginKey[] | null): Household["logins"] {
  // With no config to ask, every login that has ever delivered counts.
  const logins = configured ?? [
    ...new Map(deliveries.flatMap(({ login }) => (login ? [[login.name, login]] : []))).values(),
  ];
  const keys = logins.map(loginKey);
  return new Map(logins.map((login) => [login.name, supplyOf(deliveriesOfLogin(loginKey(login), keys, deliveries))]));
}

export function householdOf(
  dossiers: Map<string, Dossier>,
  deliveries: Delivery[],
  preferences: Preferences,
): Household {
  const settings = new Map(Object.entries(preferences.accounts));
  const statements = deliveries.filter(({ source }) => source === "flex_backup");
  const live = deliveries.filter(({ source }) => source === "cpapi_live");
  const logins = loginsOf(statements, preferences.logins);
  const ofLogins = [...logins.values()].filter((supply) => supply !== undefined);
  const ofGateway = ofLogins.length === 0 && preferences.gateway ? supplyOf(live) : undefined;
  const supplies = ofGateway ? [ofGateway] : ofLogins;

  const include = (id: string) => settings.get(id)?.include;
  const lastHeld = (id: string) => dossiers.get(id)?.lastHeld ?? "";
  // What a login left out is back once a saved statement of that date has it.
  const delivered = ({ accounts, ever, as_of }: Supply) =>
    [...ever].filter((id) => accounts.has(id) || (dossiers.get(id)?.lastStated ?? "") >= as_of);
  const listed = distinct([
    ...(supplies.length > 0 ? supplies.flatMap(delivered) : dossiers.keys()),
    ...[...settings.keys()].filter(include),
  ]).filter((id) => include(id) !== false);
  const hasReal = listed.some((id) => !isPaper(id));
  const isOut = (id: string) => include(id) === false || (hasReal && isPaper(id) && !include(id));
  const wanted = new Set(listed.filter((id) => !isOut(id)));
  // An account that stops while its companions go on is not carried over, even if included: its assets may be in one of them.
  const supplied = new Set(ofLogins.flatMap(delivered));
  const isLeftBehind = (id: string) => !supplied.has(id) && ofLogins.every(({ as_of }) => lastHeld(id) < as_of);
  const stopped = new Set([
    ...statements.flatMap(stoppedIn).flatMap(([id, last]) => (dossiers.get(id)?.last === last ? id : [])),
    ...[...withCompanions(supplied, statements, isOut)].filter(isLeftBehind),
  ]);
  const onceDelivered = supplies.flatMap(({ ever }) => [...ever]).filter((id) => !isOut(id));
  const expected = withCompanions([...wanted, ...onceDelivered], statements, isOut);
  const onceFetched = new Set(accountsIn(statements.filter(({ fetched }) => fetched)));

  const closedOn = (id: string) => settings.get(id)?.closed_on ?? dossiers.get(id)?.closedOn ?? null;
  const untilClosed = (id: string, day: Day) => earlier(day, closedOn(id) ?? day);
  const newestOf = (lastOf: (id: string) => Day) =>
    [...wanted]
      .map((id) => untilClosed(id, lastOf(id)))
      .sort()
      .at(-1);
  const newest = newestOf(lastHeld) || newestOf((id) => dossiers.get(id)?.last ?? "") || "";

  function standingOf(id: string, last: Day | null): Standing {
    if (isOut(id)) return include(id) === false ? "excluded" : "paper";
    if (!expected.has(id)) return onceFetched.has(id) ? "former" : "outside";
    if ((closedOn(id) ?? newest) < newest) return "closed";
    const present = wanted.has(id) && !stopped.has(id) ? "member" : "missing";
    if (last === null || (present === "member" && last >= newest)) return present;
    if (cents(dossiers.get(id)?.lastValue ?? null) === 0) return "emptied";
    // Against its own login's date, so that the accounts of one that is only failing never age.
    const [others = newest] = supplies.flatMap(({ ever, as_of }) => (ever.has(id) ? as_of : [])).sort();
    return !ofGateway?.accounts.has(id) && daysBetween(last, others) >= ENDS_AFTER_DAYS ? "aged_out" : present;
  }

  function describe(id: string): KnownAccount {
    const [dossier, set] = [dossiers.get(id), settings.get(id)];
    // The gateway also lists accounts that were taken out of the query, which must not keep them from ending.
    const last = (ofLogins.length > 0 && !wanted.has(id) && dossier?.lastStated) || dossier?.last;
    return {
      account_id: id,
      alias: set?.alias ?? null,
      tax_type: set?.tax_type ?? taxTypeOf(dossier?.customerType ?? null),
      customer_type: dossier?.customerType ?? null,
      owner: set?.owner ?? null,
      base_currency: dossier?.baseCurrency ?? set?.base_currency ?? null,
      standing: standingOf(id, last ?? null),
      first: dossier?.first ?? null,
      mayHoldFrom: dossier?.mayHoldFrom ?? null,
      last: last ? untilClosed(id, last) : null,
      closed_on: closedOn(id),
    };
  }

  const ids = distinct([...dossiers.keys(), ...expected, ...settings.keys()]).sort();
  return { accounts: new Map(ids.map((id) => [id, describe(id)])), logins };
}

/**
 * How an account bears on a past date. It is `held` from its first value to its last, or to today for a member, and a
 * total without it is no total. Beyond those it is `awaited` while it may have held money.
 */
export function bearingOn(
  { standing, first, mayHoldFrom, last, closed_on }: KnownAccount,
  date: Day,
): "held" | "awaited" | undefined {
  if (date > (closed_on ?? date)) return undefined;
  if (first === null || last === null) return standing === "member" ? "awaited" : undefined;
  if (date < first) return date >= (mayHoldFrom ?? first) ? "awaited" : undefined;
  if (date <= last || standing === "member") return "held";
  return standing === "missing" || standing === "closed" ? "awaited" : undefined;
}
