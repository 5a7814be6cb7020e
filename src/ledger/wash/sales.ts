import { type Day, earlier } from "../../model/dates.ts";
import { compareText, distinct, groupBy, once, shared } from "../../model/lists.ts";
import type { Account } from "../../portfolio/schema/account.ts";
import type { Books } from "../books.ts";
import { isWithin, type Period } from "../periods.ts";
import { sightsOf } from "../tracks/sight.ts";
import { isCalled, type Stock } from "../tracks/stocks.ts";
import { type Track, tracksOf } from "../tracks/tracks.ts";
import { doNotBuy, doNotSell, putsAtRisk } from "./ahead.ts";
import { byTime, dealsOf } from "./deals.ts";
import { brokerRows, foundRows } from "./found.ts";
import { DUST, heldOf } from "./lots.ts";
import { isOnShares, type Loss, matchLosses } from "./matching.ts";
import { familyOf, partiesOf } from "./parties.ts";
import { windowAround } from "./queue.ts";
import type { BrokerWash, WashLists, WashSaleWatch } from "./schema.ts";
import { scopeOf, type WashQuestion } from "./scope.ts";

/** Each family of stocks that is known outside IRAs: no other has a loss to wash. It is matched when first asked for. */
const familiesOf = shared((books: Books, tracks: Track[]) => {
  const { parties } = partiesOf(books);
  const isTaxed = ({ account_id }: Track) => (parties.get(account_id)?.kind ?? "ira") !== "ira";
  const windows = new Map<Day, Period>();
  const windowOf = (day: Day) => {
    const days = windows.get(day) ?? windowAround(day);
    windows.set(day, days);
    return days;
  };
  function match(family: Track[]) {
    const stocks = [...groupBy(family, ({ stock }) => stock)].map(([stock, own]) => ({
      stock,
      own,
      deals: dealsOf(own, parties),
    }));
    return stocks.map((one) => {
      const similar = stocks.flatMap((other) => (other === one ? [] : other.deals)).sort(byTime);
      return { ...one, ...matchLosses(one.deals, similar, windowOf) };
    });
  }
  return [...groupBy(tracks, ({ stock }) => `${familyOf(stock.symbol)} ${stock.currency}`).values()]
    .filter((family) => family.some(isTaxed))
    .map((family) => ({ family, matched: once(() => match(family)) }));
});

/** The matches of each stock whose family was traded since a day. */
function stocksAsked(books: Books, tracks: Track[], since: Day, symbol?: string) {
  const isAsked = ({ stock }: Track) =>
    !symbol || isCalled(stock, symbol) || familyOf(stock.symbol) === familyOf(symbol.toUpperCase());
  const isRecent = ({ moves }: Track) => (moves.findLast(({ fill }) => fill)?.date ?? "") >= since;
  return familiesOf(books, tracks)
    .filter(({ family }) => family.some(isRecent) && family.some(isAsked))
    .flatMap(({ matched }) => matched());
}

const largestFirst = <Row extends { loss_at_risk: number | null; symbol: string }>(rows: Row[]): Row[] =>
  rows.sort((a, b) => (b.loss_at_risk ?? 0) - (a.loss_at_risk ?? 0) || compareText(a.symbol, b.symbol));

export interface WashSales extends WashLists {
  broker_adjustments: BrokerWash[];
  /** Losses that are open today and that no list states: on options, on short sales, or of unknown size. */
  unsettled: Loss[];
  /** Today's tickers of the stocks that have had the symbol asked for. */
  names: string[];
}

/** `books` and `accounts` are the whole household's. */
export function washSales(books: Books, accounts: Account[], today: Day, question: WashQuestion): WashSales {
  const tracks = books.fills.length > 0 || question.symbol ? tracksOf(books, accounts) : [];
  const { period, symbol, accountIds } = question;
  const { parties, leftOut } = partiesOf(books);
  const sightOf = sightsOf(books, accounts);
  const recently = windowAround(today).from;
  const isShown = ({ account_id }: { account_id: string }) => !accountIds || accountIds.has(account_id);
  const lastStatements = new Map(
    books.statements.filter(({ sections }) => sections.includes("dividends_due")).map((s) => [s.account_id, s]),
  );
  const due = groupBy(
    [...lastStatements.values()].flatMap((statement) => statement.dividends_due),
    ({ instrument }) => instrument.symbol,
  );
  const payDays = ({ symbol }: Stock) => due.get(symbol)?.flatMap(({ pay_date }) => pay_date ?? []) ?? [];

  const stocks = stocksAsked(books, tracks, earlier(period.from, recently), symbol);
  const results = stocks.map(({ stock, own, deals, matches, losses, purchases }) => {
    const unmatched = losses.filter((loss) => loss.sale.date >= recently && loss.unmatched > DUST);
    const isStated = (loss: Loss) => isOnShares(loss) && loss.each !== null;
    const open = unmatched.filter(isStated);
    const stillHeld = purchases.filter((opening) => heldOf(opening) > DUST);
    const holders = own.filter(isShown).flatMap(({ account_id, held }) => {
      const party = parties.get(account_id);
      return party ? { party, held } : [];
    });
    return {
      adjustments: deals
        .filter(({ fill, party, date }) => fill?.washes.length && isWithin(period, date) && isShown(party))
        .flatMap(brokerRows),
      found: foundRows(
        matches.filter(
          ({ loss: { sale }, replacement }) =>
            isWithin(period, sale.date) && (isShown(sale.party) || isShown(replacement.party)),
        ),
      ),
      losses: losses.filter(({ sale }) => isWithin(period, sale.date) || sale.date >= recently),
      unsettled: unmatched.filter((loss) => !isStated(loss)),
      buys: doNotBuy(stock, open, payDays(stock)),
      sales: holders.flatMap(({ party, held }) => doNotSell(stock, party, held, stillHeld, today)),
      puts: holders.flatMap(({ party, held }) => putsAtRisk(stock, party, held, open, today)),
    };
  });

  const found = results
    .flatMap((result) => result.found)
    .sort((a, b) => compareText(b.sold_on, a.sold_on) || compareText(a.symbol, b.symbol));
  const losses = results.flatMap((result) => result.losses);
  const buys = largestFirst(results.flatMap((result) => result.buys));
  const all = [...parties.values()];
  const lacksTrades = all.some(
    ({ account_id, ended_on }) => !sightOf(account_id).hasTrades && (ended_on ?? today) >= period.from,
  );
  const lacksPositions = all.some(
    (party) => isShown(party) && party.ended_on === null && !sightOf(party.account_id).snapshot,
  );
  const isUnknown = (days: Period) =>
    lacksTrades || losses.some(({ sale, each }) => each === null && isWithin(days, sale.date));
  const isUnknownToday = isUnknown({ from: recently, to: today });
  const orNull = <Row>(rows: Row[], mayLack: boolean) => (rows.length === 0 && mayLack ? null : rows);
  return {
    found: orNull(found, isUnknown(period)),
    do_not_buy: orNull(buys, isUnknownToday),
    do_not_sell: orNull(largestFirst(results.flatMap((result) => result.sales)), lacksTrades || lacksPositions),
    puts_at_risk: orNull(
      largestFirst(results.flatMap((result) => result.puts)),
      isUnknownToday || (lacksPositions && buys.length > 0),
    ),
    scope: scopeOf({ parties: all, leftOut, sightOf, losses, question, today, count: found.length }),
    broker_adjustments: results.flatMap((result) => result.adjustments).sort((a, b) => compareText(b.date, a.date)),
    unsettled: results.flatMap((result) => result.unsettled),
    names: symbol
      ? distinct(tracks.filter(({ stock }) => isCalled(stock, symbol)).map(({ stock }) => stock.symbol))
      : [],
  };
}

/** The sales that a purchase of the last 30 days can have washed. */
export const recentSales = (today: Day): Period => ({ from: windowAround(windowAround(today).from).from, to: today });

const WATCHED = 10;

/** For latest.json: the first few of each list, with stated matches before flagged ones. */
export function washSaleWatch({ found, do_not_buy, do_not_sell, puts_at_risk, scope }: WashLists): WashSaleWatch {
  const first = <Row>(rows: Row[] | null | undefined) => rows?.slice(0, WATCHED) ?? null;
  return {
    found: first(found?.toSorted((a, b) => compareText(b.certainty, a.certainty))),
    do_not_buy: first(do_not_buy),
    do_not_sell: first(do_not_sell),
    puts_at_risk: first(puts_at_risk),
    scope,
    left_off: [found, do_not_buy, do_not_sell, puts_at_risk].reduce(
      (total, rows) => total + Math.max(0, (rows?.length ?? 0) - WATCHED),
      0,
    ),
  };
}
