import { type Day, isStale, staleAfter } from "../model/dates.ts";
import type { Observation } from "../model/observation.ts";
import { notice } from "./attention.ts";
import type { AttentionCode } from "./codes.ts";
import type { Supply } from "./deliveries.ts";
import { type Dated, newestFirst } from "./history.ts";
import { type Household, howToEnd, type KnownAccount } from "./household.ts";
import type { Attention } from "./schema/attention.ts";

/* How fresh and how whole a result is. Files, answers and exit codes all take it from here. */

export type Sourced = Dated & Pick<Observation, "origin">;

const HOLES = new Set<AttentionCode>(["account_missing", "account_carried_over", "account_unobserved"]);

/**
 * The date that an account must have to be current. A statement may be a day behind live data, since there can be
 * no newer one, but never behind another statement.
 */
export function currentFrom(observations: Dated[], expected: Day): Day {
  const asFarAsStated = ({ source, as_of }: Dated) => (source === "cpapi_live" && as_of > expected ? expected : as_of);
  return observations.map(asFarAsStated).sort().at(-1) ?? expected;
}

/** `ids` is undefined for the whole household, which a login that has never delivered leaves incomplete too. */
export const isComplete = (attention: Attention[], ids?: Set<string>): boolean =>
  !attention.some(({ code, account_id }) => HOLES.has(code) && (!ids || ids.has(account_id ?? "")));

/** Data is named for its newest account, and goes stale with its oldest. */
export function datesOf(accounts: Sourced[]) {
  const byAge = accounts.toSorted(newestFirst);
  const [newest, oldest] = [byAge[0], byAge.at(-1)];
  if (!newest || !oldest) throw new Error("There is no account to take a date from");
  return { source: newest.source, origin: newest.origin, as_of: newest.as_of, stale_after: staleAfter(oldest.as_of) };
}

export function freshnessOf(accounts: Sourced[], attention: Attention[], now: number, ids?: Set<string>) {
  const { stale_after, ...newest } = datesOf(accounts);
  return { ...newest, stale: isStale(stale_after, now), stale_after, complete: isComplete(attention, ids) };
}

export const silentLogins = ({ logins }: Household): Attention[] =>
  [...logins.values()].some(Boolean)
    ? [...logins].flatMap(([name, supply]) =>
        supply
          ? []
          : notice("account_unobserved", `Login "${name}" has never delivered, so its accounts are not in the totals.`),
      )
    : [];

/** `present` are the accounts that have a snapshot. */
export function householdAttention(household: Household, present: Set<string>): Attention[] {
  const about = ({ account_id: id, standing, last }: KnownAccount): Attention | [] => {
    if (standing === "missing" && last) {
      const message = `Not delivered since ${last}, so it is not in the totals. ${howToEnd(id, last)}. Else add it to the query.`;
      return notice("account_missing", message, id);
    }
    if (standing === "member" && !present.has(id)) {
      const lack = last ? "none of its statements has Open Positions" : "has no data";
      return notice("account_unobserved", `It belongs to the household but ${lack}, so it is not in the totals.`, id);
    }
    return last === null && (standing === "outside" || standing === "excluded")
      ? notice(
          "account_unknown",
          "The config names this account, but no source has delivered it. Check its spelling.",
          id,
        )
      : [];
  };
  return [...silentLogins(household), ...[...household.accounts.values()].flatMap(about)];
}

/** The names of the logins whose newest delivery lacks an account, has one behind, or has unfinished profit figures. */
export function unsettledLogins({ logins, accounts }: Household, current: Observation[]): Set<string> {
  const held = new Map(current.map((observation) => [observation.account_id, observation]));
  const isMissing = (id: string) => accounts.get(id)?.standing === "missing";
  // One that no present query has ever delivered could be any login's.
  const hasStray = [...accounts.keys()].some(
    (id) => isMissing(id) && ![...logins.values()].some((supply) => supply?.ever.has(id)),
  );
  const isUnsettled = ({ ever, as_of }: Supply) =>
    hasStray ||
    [...ever].some((id) => {
      const own = held.get(id);
      return isMissing(id) || (own && (own.as_of < as_of || own.broker.profit_pending));
    });
  return new Set([...logins].flatMap(([name, supply]) => (supply && isUnsettled(supply) ? name : [])));
}
