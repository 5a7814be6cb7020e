import type { Scope } from "../../journal/account.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { addDays, earlier } from "../../model/dates.ts";
import { commaSeparated, compareText, distinct } from "../../model/lists.ts";
import { isNothing } from "../../model/micros.ts";
import type { Period } from "../../model/period.ts";
import { isWithin } from "../../model/period.ts";
import type { Security } from "../../model/security.ts";
import { isNamed } from "../../model/security.ts";
import type { AccountSnapshot } from "../../positions/schema/account.ts";
import { brokerRows } from "./broker.ts";
import { foundRow, inRows } from "./found.ts";
import { familyOf, usAccountsOf } from "./jurisdiction.ts";
import type { Loss, Match } from "./match.ts";
import { isDisposal, isPurchase } from "./match.ts";
import { doNotBuy, doNotSell, pendingWashes, possibleSales, putsAtRisk } from "./outlook.ts";
import { purchasesAround } from "./purchases.ts";
import { isRollWithinYear, rollsByStock } from "./rolls.ts";
import type { BrokerWash, PendingWash, Rolls, WashLists, WashSaleWatch } from "./schema.ts";
import type { WashQuestion } from "./scope.ts";
import { accountsLackingDays, searchScope, stoppedAccounts } from "./scope.ts";
import { stocksTradedSince, washesByStock } from "./stocks.ts";
import { windowAround } from "./window.ts";

const LONGEST_OPTION_DAYS = 1200;

/** What a purchase, a sale or an assignment would wash, for each stock that was traded lately or has a call in the money. */
function outlookOn(journal: Journal, snapshots: AccountSnapshot[], today: Day) {
  const since = windowAround(today).from;
  const purchases = purchasesAround(journal, snapshots, today);
  const traded = new Set(stocksTradedSince(journal, since));
  const called = new Set(
    snapshots.flatMap(({ positions }) =>
      positions.flatMap((held) =>
        held.option?.covered_contracts && held.option.in_the_money !== false ? journal.place(held).security : [],
      ),
    ),
  );
  return distinct([...traded, ...called]).map((security) => {
    const losses = traded.has(security) ? journal.cached(washesByStock)(security).losses : [];
    const unmatched = losses.filter((loss) => loss.sale.date >= since && !isNothing(loss.unmatched));
    const isStated = (loss: Loss) => isDisposal(loss.sale) && loss.amount !== null;
    const open = unmatched.filter(isStated);
    const recent = purchases.recent(security).filter(({ entry }) => isPurchase(entry));
    const holders = purchases.holders(security);
    const mayBeWashed =
      recent.length > 0 ||
      (called.has(security) && purchases.coming(security, addDays(today, LONGEST_OPTION_DAYS)).length > 0);
    const sellers = (mayBeWashed ? holders : []).map((account) => ({
      account,
      sales: possibleSales(journal, account, purchases.held(account, security), today),
    }));
    return {
      security,
      unsettled: unmatched.filter((loss) => !isStated(loss)),
      do_not_buy: doNotBuy(security, open, open.length > 0 ? purchases.dividendDays(security) : []),
      do_not_sell: sellers.flatMap(({ account, sales }) => doNotSell(security, account, sales, recent)),
      puts_at_risk: holders.flatMap((account) =>
        putsAtRisk(security, account, purchases.held(account, security), open, today),
      ),
      pending: sellers.flatMap(({ account, sales }) => pendingWashes(security, account, sales, purchases)),
    };
  });
}

/** `snapshots` are always the journal's own newest ones, with their decisions, so the day alone is the key. */
const outlooks = (_: Journal) => new Map<Day, ReturnType<typeof outlookOn>>();

export function washOutlook(journal: Journal, snapshots: AccountSnapshot[], today: Day) {
  const known = journal.cached(outlooks);
  const outlook = known.get(today) ?? outlookOn(journal, snapshots, today);
  known.set(today, outlook);
  return outlook;
}

const largestFirst = <Row extends { loss_at_risk: number | null; symbol: string }>(rows: Row[]): Row[] =>
  rows.sort((a, b) => (b.loss_at_risk ?? 0) - (a.loss_at_risk ?? 0) || compareText(a.symbol, b.symbol));

export interface WashSales extends WashLists {
  pending: PendingWash[] | null;
  rolls: Rolls[] | null;
  /** The rows of `found` that `limit` cut. */
  foundLeftOff: number;
  broker_adjustments: BrokerWash[];
  /** Losses that are open today and that no list states: on options, on short sales, or of unknown size. */
  unsettled: Loss[];
  /** Today's tickers of the stocks that have had the symbol asked for. */
  names: string[];
}

/** Matching is always across the whole household. The scope's accounts only narrow what is shown. */
export function washSales(
  journal: Journal,
  scope: Pick<Scope, "accounts" | "period">,
  question: WashQuestion,
): WashSales {
  const [{ period }, { snapshots, today, symbol, limit }] = [scope, question];
  const searched = [...journal.cached(usAccountsOf).accounts];
  const shown = new Set(scope.accounts.map(({ account_id }) => account_id));
  const isShown = ({ account_id }: { account_id: string }) => shown.has(account_id);
  const isEitherShown = (...ids: string[]) => ids.some((id) => shown.has(id));
  const named = symbol ? [...journal.securities().keys()].filter((security) => isNamed(security, symbol)) : [];
  const families = new Set(
    [...commaSeparated(symbol?.toUpperCase() ?? ""), ...named.map((security) => security.symbol)].map(familyOf),
  );
  const isAsked = (security: Security) => !symbol || families.has(familyOf(security.symbol));

  const recently = { from: windowAround(today).from, to: today };
  const stocks = stocksTradedSince(journal, earlier(period.from, recently.from))
    .filter(isAsked)
    .map(journal.cached(washesByStock));
  const outlook = washOutlook(journal, snapshots, today).filter(({ security }) => isAsked(security));
  const [rolls, listed]: [Match[], Match[]] = [[], []];
  for (const stock of stocks)
    for (const match of stock.matches) {
      const [{ date, account }, buyer] = [match.loss.sale, match.replacement.account];
      if (isWithin(period, date) && (isShown(account) || isShown(buyer)))
        (isRollWithinYear(match, stock) ? rolls : listed).push(match);
    }
  const rows = inRows(listed).sort(
    ([{ loss: a }], [{ loss: b }]) =>
      compareText(b.sale.date, a.sale.date) || compareText(a.sale.security.symbol, b.sale.security.symbol),
  );
  const wanted = limit ? rows.sort(([a], [b]) => Number(!!a.flag) - Number(!!b.flag)).slice(0, limit) : rows;
  const found = wanted.map((same) => foundRow(journal, same));
  const losses = stocks
    .flatMap((stock) => stock.losses)
    .filter(({ sale }) => isWithin(period, sale.date) || sale.date >= recently.from);
  const buys = largestFirst(outlook.flatMap((one) => one.do_not_buy));

  const lacksTrades =
    searched.some((account) => !account.has("trades") && (account.ended_on ?? today) >= period.from) ||
    stoppedAccounts(journal).some((account) => account.traded().to < windowAround(earlier(period.to, today)).to);
  const lacksPositions = searched.some((account) => isShown(account) && account.ended_on === null && !account.snapshot);
  const isUnknown = (days: Period) =>
    lacksTrades || losses.some(({ sale, amount }) => amount === null && isWithin(days, sale.date));
  const lacksDays = accountsLackingDays(journal, today).length > 0;
  const orNull = <Row>(rows: Row[], mayLack: boolean) => (rows.length === 0 && mayLack ? null : rows);
  return {
    found: orNull(found, isUnknown(period)),
    do_not_buy: orNull(buys, lacksDays || isUnknown(recently)),
    do_not_sell: orNull(
      largestFirst(
        outlook
          .flatMap((one) => one.do_not_sell)
          .filter((row) => isEitherShown(row.account_id, ...row.replacement_account_ids)),
      ),
      lacksDays || lacksTrades || lacksPositions,
    ),
    puts_at_risk: orNull(
      largestFirst(
        outlook
          .flatMap((one) => one.puts_at_risk)
          .filter((row) => isEitherShown(row.account_id, ...row.loss_account_ids)),
      ),
      lacksDays || isUnknown(recently) || (lacksPositions && buys.length > 0),
    ),
    pending: orNull(
      largestFirst(
        outlook
          .flatMap((one) => one.pending)
          .filter((row) => isEitherShown(row.account_id, row.replacement_account_id)),
      ),
      searched.some((account) => account.ended_on === null && !account.snapshot),
    ),
    rolls: orNull(rollsByStock(rolls), lacksTrades),
    foundLeftOff: rows.length - found.length,
    scope: searchScope(journal, scope, question, losses, rows.length),
    broker_adjustments: stocks
      .flatMap(({ entries }) =>
        entries.filter(({ fill, date }) => fill?.washes.length && isWithin(period, date)).flatMap(brokerRows),
      )
      .filter(isShown)
      .sort((a, b) => compareText(b.date, a.date)),
    unsettled: outlook.flatMap((one) => one.unsettled),
    names: distinct(named.map((security) => security.symbol)),
  };
}

/** The sales that a purchase of the last 30 days can have washed. */
export const recentSales = (today: Day): Period => ({ from: windowAround(windowAround(today).from).from, to: today });

export const WATCHED = 10;

/** For latest.json: the first few of each list, with stated matches before flagged ones. */
export function washSaleWatch(lists: WashSales): WashSaleWatch {
  const { found, do_not_buy, do_not_sell, puts_at_risk, scope, foundLeftOff } = lists;
  const first = <Row>(rows: Row[] | null | undefined) => rows?.slice(0, WATCHED) ?? null;
  return {
    found: first(found?.toSorted((a, b) => compareText(b.certainty, a.certainty))),
    do_not_buy: first(do_not_buy),
    do_not_sell: first(do_not_sell),
    puts_at_risk: first(puts_at_risk),
    scope,
    left_off: [found, do_not_buy, do_not_sell, puts_at_risk].reduce(
      (total, rows) => total + Math.max(0, (rows?.length ?? 0) - WATCHED),
      foundLeftOff,
    ),
  };
}
