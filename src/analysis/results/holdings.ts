import type { Entry } from "../../journal/entry.ts";
import { distinct, groupBy } from "../../model/lists.ts";
import { toCents, totalOf } from "../../model/micros.ts";
import { type Amount, minus, sum } from "../../model/money.ts";
import { actionKey, type Security } from "../../model/security.ts";
import type { Unknown } from "../../model/unknown.ts";
import { explained } from "../../model/unknown.ts";
import type { Contribution, Source } from "./attribution.ts";
import type { Gain } from "./schema.ts";

/** One fix usually serves every account and position, so each kind of reason is given once. */
export function reasonsFor(parts: Contribution[]) {
  const unknown = distinct(parts.map(({ amount, unknown }) => (amount === null ? unknown : undefined))).filter(
    (reason) => reason !== undefined,
  );
  const kinds = [...groupBy(unknown, ({ code }) => code).values()].map((same): Unknown => {
    const [first] = same;
    if (first.code !== "prices_missing") return first;
    const days = distinct(same.flatMap((reason) => ("date" in reason && reason.date) || []));
    return { ...first, others: days.filter((day) => day !== first.date).sort() };
  });
  return explained(...kinds);
}

/** Each account's amount in each security is rounded once, so that rows, accounts and totals agree to the cent. */
export function amountOf(parts: Contribution[], wanted: Source): Amount {
  if (parts.some(({ source, amount }) => source === wanted && amount === null)) return null;
  const own = parts.filter(({ source }) => source === wanted);
  const cells = [...groupBy(own, ({ account }) => account).values()].flatMap((ofAccount) => [
    ...groupBy(ofAccount, ({ security }) => security).values(),
  ]);
  return sum(cells.map((cell) => toCents(totalOf(cell, ({ amount }) => amount))));
}

/** Adds up some contributions. */
export function gainOf(parts: Contribution[]): Gain {
  const total = (source: Source) => amountOf(parts, source);
  const [shares, options, given_up, dividends] = [
    total("shares"),
    total("options"),
    total("given_up"),
    total("dividends"),
  ];
  const closed = parts.filter(({ source }) => source === "closed");
  const isUncounted = closed.some(({ security }) => security === null);
  return {
    share_gain: sum([shares, given_up]),
    option_gain: minus(options, given_up),
    dividends,
    gain: sum([shares, options, dividends]),
    given_up,
    options_closed: isUncounted ? null : closed.length,
    options_won: sum(closed.map(({ amount }) => (amount === null ? null : Number(amount > 0)))),
    ...reasonsFor(parts),
  };
}

/**
 * Returns the function that gives all the securities in one holding. A merger or a spin-off moves value from one
 * security to another at no stated price, so only their sum is a result. The holding is named after the first.
 */
export function holdingsIn(entries: Entry[]): (security: Security) => Security[] {
  const joined = new Map<Security, Security[]>();
  const holdingOf = (security: Security) => joined.get(security) ?? [security];
  const mergers = entries.filter(({ kind, cancellation }) => kind === "stock_merger" && !cancellation);
  // The parent of a spin-off keeps its quantity, and the company that is bought loses it.
  const rank = ({ quantity }: Entry) => (quantity === 0 ? 0 : quantity > 0 ? 1 : 2);
  for (const legs of groupBy(mergers, ({ actions }) => actions?.[0] && actionKey(actions[0])).values()) {
    const inOrder = legs.toSorted((a, b) => rank(a) - rank(b));
    const securities = distinct(inOrder.flatMap(({ security }) => (security ? holdingOf(security) : [])));
    for (const security of securities) joined.set(security, securities);
  }
  return holdingOf;
}
