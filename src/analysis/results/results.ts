import type { Scope } from "../../journal/account.ts";
import { accountsIn } from "../../journal/account.ts";
import type { Journal } from "../../journal/journal.ts";
import { earlier } from "../../model/dates.ts";
import { compareText, concatenated, distinct, groupBy, pick } from "../../model/lists.ts";
import { minus, sum } from "../../model/money.ts";
import { monthsOf, overlap, type Period } from "../../model/period.ts";
import type { Security } from "../../model/security.ts";
import type { Performance } from "../performance/performance.ts";
import { isInGroup } from "../performance/performance.ts";
import {
  type AccountPeriod,
  type Contribution,
  contributionsOf,
  entriesDuring,
  gainsInTransit,
} from "./attribution.ts";
import { benchmarkOf, securitiesNamed } from "./benchmark.ts";
import { closedOptions } from "./closed-options.ts";
import { amountOf, gainOf, holdingsIn, reasonsFor } from "./holdings.ts";
import type { Gain, HoldingMonth, HoldingResult, Results } from "./schema.ts";

type Returns = Performance & { period: Period };
type HoldingOf = (security: Security) => Security[];

/** Each account over the days of its own return, so that the split is of the same gain. */
function periodsOf(scope: Scope, { period, totals, accounts }: Returns): AccountPeriod[] {
  const rows = new Map(accounts.map((row) => [row.account_id, row]));
  return accountsIn({ ...scope, period }).flatMap((account) => {
    const row = rows.get(account.account_id);
    if (row) return { account, ...pick(row, "from", "to", "start_value", "end_value") };
    return totals.gain === null && account.openedOn <= period.to ? { account, ...period } : [];
  });
}

function split(journal: Journal, scope: Scope, periods: AccountPeriod[]) {
  const during = periods.map((days) => ({ days, entries: entriesDuring(days) }));
  // These move value between accounts or securities.
  const moves = during.flatMap(({ entries }) => entries.filter(({ transfer, actions }) => transfer || actions));
  return {
    own: concatenated(
      during.map(({ days, entries }) =>
        contributionsOf(journal, days, entries).concat(closedOptions(journal, days, entries)),
      ),
    ),
    inTransit: gainsInTransit(journal, moves, scope.accounts),
    holdingOf: holdingsIn(moves),
  };
}

/** An unknown amount that names no security could be any security's. */
const couldBeAny = ({ security, source }: Contribution): boolean =>
  security === null && source !== "interest" && source !== "fees";

const ofHolding = (parts: Contribution[], holding: Security[]): Contribution[] =>
  parts.filter((part) => (part.security ? holding.includes(part.security) : couldBeAny(part)));

function bySymbol(parts: Contribution[], holdingOf: HoldingOf): HoldingResult[] | null {
  const shared = parts.filter(couldBeAny);
  const lacksPrices = parts.some(({ amount, unknown }) => amount === null && unknown?.code === "prices_missing");
  if (lacksPrices || shared.some(({ source }) => source === "shares")) return null;
  const rows = [...groupBy(parts, ({ security }) => security && holdingOf(security)[0])].flatMap(([security, own]) => {
    if (!security) return [];
    const includes = holdingOf(security).slice(1);
    const { symbol, name } = security;
    return {
      symbol,
      label: name ?? symbol,
      includes: includes.map((one) => one.symbol),
      ...gainOf([...own, ...shared]),
    };
  });
  const size = ({ gain }: Gain) => gain ?? -Number.MAX_VALUE;
  return rows.sort((a, b) => size(b) - size(a) || compareText(a.symbol, b.symbol));
}

/** Each holding in each month in which it was there. */
function byMonth(journal: Journal, scope: Scope, periods: AccountPeriod[], holdings: Security[][], days: Period) {
  return monthsOf({ from: days.from, to: earlier(days.to, scope.asOf) }).flatMap((month) => {
    const inMonth = periods.flatMap((whole) => {
      const shared = overlap(whole, month);
      const start_value = shared?.from === whole.from ? whole.start_value : null;
      const end_value = shared?.to === whole.to ? whole.end_value : null;
      return shared ? { account: whole.account, ...shared, start_value, end_value } : [];
    });
    const { own, inTransit } = split(journal, scope, inMonth);
    return holdings.flatMap((holding) => {
      const parts = ofHolding([...own, ...inTransit], holding);
      const row: HoldingMonth = { ...month, symbol: holding[0]?.symbol ?? "", ...gainOf(parts) };
      return parts.length > 0 ? { row, parts } : [];
    });
  });
}

const optionFigures = (gain: Gain) => pick(gain, "option_gain", "given_up", "options_closed", "options_won");

/** Where the gain of `returns` came from. `symbol` narrows `by_symbol` and `by_month` to one holding. */
export function resultsOf(
  journal: Journal,
  scope: Scope,
  returns: Returns,
  asked: { symbol?: string; benchmark?: string },
): Omit<Results, "periods" | "warnings"> {
  const { totals } = returns;
  const periods = periodsOf(scope, returns);
  const { own, inTransit, holdingOf } = split(journal, scope, periods);
  const parts = [...own, ...inTransit];
  const holdings = asked.symbol ? distinct(securitiesNamed(journal, asked.symbol).map(holdingOf)) : undefined;
  const months = holdings && byMonth(journal, scope, periods, holdings, totals);
  const shown = holdings ? ofHolding(parts, holdings.flat()) : parts;
  const reasons = reasonsFor([...shown, ...(months ?? []).flatMap((month) => month.parts)]);

  const all = gainOf(parts);
  const unattributed = minus(totals.gain, all.gain);
  const [interest, fees] = [amountOf(parts, "interest"), amountOf(parts, "fees")];
  const byAccount = groupBy(own, ({ account }) => account.account_id);
  const accounts = returns.accounts.map((row) => ({
    ...row,
    ...optionFigures(gainOf(byAccount.get(row.account_id) ?? [])),
  }));
  return {
    totals: { ...totals, ...optionFigures(all) },
    accounts,
    by_tax_type: Object.fromEntries(
      Object.entries(returns.by_tax_type).map(([group, row]) => {
        const members = new Set(
          periods.filter(({ account }) => isInGroup(account, group)).map(({ account }) => account.account_id),
        );
        const rows = accounts.filter(({ account_id }) => members.has(account_id));
        return [group, { ...row, option_gain: sum(rows.map(({ option_gain }) => option_gain)) }];
      }),
    ),
    by_month: months?.map(({ row }) => row) ?? returns.by_month,
    by_symbol: bySymbol(shown, holdingOf),
    unattributed,
    results: {
      ...pick(all, "share_gain", "dividends"),
      interest,
      fees,
      other: minus(unattributed, sum([interest, fees])),
      ...(reasons.reason || !holdings ? reasons : reasonsFor(parts)),
    },
    benchmark: asked.benchmark ? benchmarkOf(journal, asked.benchmark, totals) : null,
  };
}
