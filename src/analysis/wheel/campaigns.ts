import type { Scope } from "../../journal/account.ts";
import type { BookedEntry, PositionHistory } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import { isFill, isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { whyUnconverted } from "../../journal/journal.ts";
import { daysBetween, later } from "../../model/dates.ts";
import { compareText, distinct, memoize, once } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { fromMicros, less, partOf, plus, toCents, toMicros, totalOf } from "../../model/micros.ts";
import { divide, ratio, times } from "../../model/money.ts";
import { BEGINNING, END } from "../../model/period.ts";
import type { Security } from "../../model/security.ts";
import { isNamed, SHARES } from "../../model/security.ts";
import type { Unknown } from "../../model/unknown.ts";
import { explain, explained } from "../../model/unknown.ts";
import { recordOf } from "../activity/event.ts";
import { eventsFrom } from "../activity/events.ts";
import { isHedge, netPremium, premiumOf } from "../income/premium.ts";
import { peakCollateral } from "./collateral.ts";
import type { Cycle } from "./cycles.ts";
import { cyclesOf, positionAfter } from "./cycles.ts";
import type { Campaign } from "./schema.ts";
import { isCarried, lacksSection, whyNoCost } from "./unknown-cost.ts";

const REASON_CODES: Partial<Record<Unknown["code"], Campaign["reason_code"]>> = {
  before_ledger: "history_incomplete",
  gap: "history_incomplete",
  section_missing: "section_missing",
  transferred: "transferred",
  corporate_action: "corporate_action",
  positions_differ: "positions_differ",
  no_price: "no_price",
};

/** What is still open, at the snapshot's prices. A snapshot from before the last change has other positions. */
function marketValue({ entries, closedOn }: Cycle, { held, account: { snapshot } }: PositionHistory): Micros {
  if (closedOn) return 0;
  const isCurrent = snapshot && entries.every(({ quantity, reportedOn }) => !quantity || reportedOn <= snapshot.as_of);
  return isCurrent ? totalOf(held, (position) => toMicros(position.market_value)) : null;
}

/** A cycle's cash in the stock's currency. `cash` is null where it is not the whole cost of what was held. */
function costTotals({ rates }: Journal, cycle: Cycle, history: PositionHistory) {
  const { account, security, carriedCost } = history;
  const { currency } = security;
  const period = { from: cycle.from, to: cycle.closedOn ?? later(account.snapshot?.as_of ?? "", account.traded().to) };
  const noCost = whyNoCost(cycle, period, history);
  const converted = (amount: Micros, entry: Entry) =>
    rates.convert(amount, entry, entry.currency ?? currency, currency);
  const ownCash = (entry: Entry) => (!noCost && isCarried(entry) ? less(0, carriedCost(entry)) : entry.proceeds);
  // A dividend or a commission can be in another currency.
  const cashOf = (entry: Entry) =>
    entry.cash.reduce(
      (total: Micros, leg) =>
        leg.currency === entry.currency ? total : plus(total, rates.convert(leg.amount, entry, leg.currency, currency)),
      converted(ownCash(entry), entry),
    );
  const total = (counts: (entry: Entry) => boolean) =>
    account.has("trades") ? totalOf(cycle.entries, (entry) => (counts(entry) ? cashOf(entry) : 0)) : null;
  const cash = noCost ? null : total(({ kind }) => kind !== "dividend");
  const lastChange = cycle.open.get(SHARES);
  const shares = lastChange ? positionAfter(lastChange) : 0;
  const breakEven = (received: Micros) => (shares > 0 ? divide(fromMicros(received), -shares, 4) : null);
  function whyUnknown(): Unknown | undefined {
    const entry = noCost ? undefined : cycle.entries.find((one) => cashOf(one) === null);
    return entry
      ? whyUnconverted(entry, { category: "trade", currency: entry.currency, amount: entry.proceeds }, currency)
      : noCost;
  }
  return { period, converted, cashOf, total, cash, noCost, shares, breakEven, whyUnknown };
}

function campaignOf(
  journal: Journal,
  cycle: Cycle,
  history: PositionHistory,
  costs: ReturnType<typeof costTotals>,
): Campaign {
  const { entries, open, closedOn } = cycle;
  const { account, security, held } = history;
  const { account_id, alias } = account;
  const { period, converted, cashOf, total, cash, noCost, shares, breakEven, whyUnknown } = costs;
  const lacksDividends = cycle.hadShares && lacksSection(account, "cash", period);
  const dividends = lacksDividends ? null : total(({ kind }) => kind === "dividend");
  const profit = toCents(plus(plus(cash, dividends), marketValue(cycle, history)));
  const noDividends = lacksDividends
    ? ({ code: "section_missing", account_id, sections: ["cash"] } satisfies Unknown)
    : undefined;
  const why = profit === null ? (noCost ?? noDividends ?? whyUnknown() ?? ({ code: "no_price" } as const)) : undefined;
  const short = (right: string) =>
    totalOf([...open.values()], (entry) =>
      entry.instrument.option?.right === right ? Math.max(0, -positionAfter(entry)) : 0,
    ) ?? 0;
  const collected = totalOf(entries, (entry) =>
    isOptionEntry(entry) && entry.fill && entry.quantity < 0 ? partOf(cashOf(entry), entry.opened, -entry.quantity) : 0,
  );
  const premiumIn = (entry: BookedEntry): Micros => {
    if (!isOptionEntry(entry)) return 0;
    if (!isFill(entry)) {
      const isLong = Math.max(entry.before, positionAfter(entry)) > 0;
      return isLong && !isHedge(journal, entry) ? 0 : cashOf(entry);
    }
    // Such a sale may have closed an older long option, but the cycle has taken it for a short one.
    if (entry.isUncertain && entry.quantity < 0) return cashOf(entry);
    const net = netPremium(premiumOf(journal, entry));
    return net && less(cashOf(entry), converted(less(entry.proceeds, net), entry));
  };
  const premium = account.has("trades") ? totalOf(entries, premiumIn) : null;
  const collateral = noCost ? null : toCents(peakCollateral(entries, cashOf));
  const isOlder = entries[0]?.kind === "opening_balance" && cycle.from < account.traded().from;
  const openedOn = isOlder || !account.has("trades") ? null : cycle.from;
  const days = openedOn === null ? null : daysBetween(openedOn, period.to);
  return {
    account_id,
    alias,
    symbol: security.symbol,
    currency: security.currency,
    opened_on: openedOn,
    closed_on: closedOn,
    shares,
    short_puts: short("put"),
    short_calls: short("call"),
    premium_collected: account.has("trades") ? toCents(collected) : null,
    premium_net: toCents(premium),
    stock_net: toCents(
      less(
        total(({ kind }) => kind !== "dividend"),
        premium,
      ),
    ),
    dividends: toCents(dividends),
    break_even: breakEven(cash),
    break_even_with_dividends: breakEven(plus(cash, dividends)),
    price: (shares !== 0 && held.find(({ option }) => !option)?.price) || null,
    profit,
    collateral,
    return: ratio(profit, collateral),
    days,
    simple_annual_rate: ratio(times(profit, 365), times(collateral, days)),
    reason_code: why ? (REASON_CODES[why.code] ?? "amount_unknown") : null,
    reason: why ? explain(why) : null,
    partial: !noCost && entries.some(isCarried),
  };
}

/** Returns the function that gives a stock's campaigns in all accounts. Their figures are calculated when asked for. */
const campaignsByStock = (journal: Journal) =>
  memoize((security: Security) => {
    const { entries = [], held = [] } = journal.securities().get(security) ?? {};
    const mayHaveSoldOption =
      entries.some(isOptionEntry) || held.some(({ position, holding }) => position !== SHARES && holding.quantity < 0);
    return (security.isStock && mayHaveSoldOption ? journal.book(security).histories : []).flatMap((history) =>
      cyclesOf(history.entries)
        .filter(({ soldOption }) => soldOption)
        .map((cycle) => {
          const costs = once(() => costTotals(journal, cycle, history));
          return { history, cycle, costs, campaign: once(() => campaignOf(journal, cycle, history, costs())) };
        }),
    );
  });

/** The break-even of an account's open campaign in a stock, if it has one. */
export function openBreakEven(journal: Journal, accountId: string, security: Security) {
  const open = journal
    .cached(campaignsByStock)(security)
    .find(({ history, cycle }) => history.account.account_id === accountId && !cycle.closedOn);
  if (!open) return undefined;
  const { cash, breakEven, whyUnknown } = open.costs();
  return { break_even: breakEven(cash), break_even_reason: cash === null ? explained(whyUnknown()).reason : null };
}

/** The campaigns with their entries: the open ones first, and then the most recently closed. `symbol` may be an old ticker. */
export function campaignsOf(
  journal: Journal,
  { accounts }: Pick<Scope, "accounts">,
  { status = "all", symbol }: { status?: "all" | "open" | "closed"; symbol?: string } = {},
) {
  const chosen = new Set(accounts);
  return [...journal.securities().keys()]
    .filter((security) => !symbol || isNamed(security, symbol))
    .flatMap(journal.cached(campaignsByStock))
    .filter(({ history, cycle }) => chosen.has(history.account) && status !== (cycle.closedOn ? "open" : "closed"))
    .sort(
      (a, b) =>
        compareText(b.cycle.closedOn ?? END, a.cycle.closedOn ?? END) ||
        compareText(a.history.security.symbol, b.history.security.symbol) ||
        compareText(a.history.account.account_id, b.history.account.account_id),
    )
    .map(({ cycle, campaign }) => ({ campaign: campaign(), entries: cycle.entries }));
}

/** A campaign's newest events, as `activity` tells them. */
export function campaignEvents(journal: Journal, entries: Entry[], max: number) {
  const posted = entries.filter(({ kind }) => kind !== "opening_balance" && kind !== "adjustment");
  // An event is made of the entries of one day, so that many days give enough events.
  const firstDay =
    distinct(posted.map(({ date }) => date))
      .sort()
      .at(-max) ?? BEGINNING;
  const recent = posted.filter(({ date }) => date >= firstDay);
  const corrected = recent.flatMap((entry) => [entry, ...(entry.replaces ?? [])]);
  const events = eventsFrom(journal, corrected);
  return {
    events: events.slice(0, max).map((event) => recordOf(event, journal.currency)),
    more_events: events.length > max || recent.length < posted.length,
  };
}
