import { addDays, type Day, daysBetween, later, weekdayAfter, weekdayOnOrBefore } from "../model/dates.ts";
import { symbolKey } from "../model/instrument.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { type Amount, divide, parseAmount } from "../model/money.ts";
import type { Books } from "./books.ts";
import { actionKey, isShares } from "./tracks/stocks.ts";
import { statedRatio } from "./tracks/tracks.ts";

/* A statement tells of a dividend on its ex-date, too late for a warning, so the next one is projected. */

export interface NextDividend {
  ex_date: Day;
  per_share: Amount;
  estimated: boolean;
}

type Known = Omit<NextDividend, "estimated"> & { stock: string };

const PER_SHARE = /\b(\d{1,9}(?:\.\d{1,9})?) PER SHARE/i;
const IRREGULAR = /\((bonus|special|extra)|capital gain/i;
/** Companies move their dates a little, so one that is this many days overdue may still come tomorrow. */
const DRIFT = 7;
const LONGEST_SILENCE = 400;

function* knownDividends({ cash, statements }: Books, today: Day): Generator<Known> {
  for (const { type, instrument, ex_date, amount, description, reported_on } of cash) {
    const isDividend = type === "dividend" || type === "payment_in_lieu";
    if (!isDividend || !instrument || !ex_date || amount <= 0 || reported_on > today) continue;
    if (IRREGULAR.test(description ?? "")) continue;
    const per_share = parseAmount(PER_SHARE.exec(description ?? "")?.[1] ?? "") ?? null;
    yield { stock: symbolKey(instrument), ex_date, per_share };
  }
  for (const { dividends_due } of statements.filter(({ to }) => to <= today)) {
    for (const { instrument, ex_date, per_share } of dividends_due)
      if (ex_date) yield { stock: symbolKey(instrument), ex_date, per_share };
  }
}

/** By `symbolKey`, each day's split as new shares for one old. Null where IBKR does not say. */
function splitsOf({ corporate_actions }: Books, today: Day): Map<string, Map<Day, Amount>> {
  const splits = new Map<string, Map<Day, Amount>>();
  const legs = corporate_actions.filter(
    ({ kind, instrument, cancellation, reported_on }) =>
      kind === "split" && isShares(instrument) && !cancellation && reported_on <= today,
  );
  for (const action of groupBy(legs, actionKey).values()) {
    const { instrument, date } = action.find(({ quantity }) => quantity > 0) ?? action[0];
    const stock = symbolKey(instrument);
    splits.set(stock, (splits.get(stock) ?? new Map()).set(date, statedRatio(action) ?? null));
  }
  return splits;
}

function project(known: Known[], splits: Map<Day, Amount> | undefined, today: Day): NextDividend | null {
  const dividends = known.toSorted((a, b) => compareText(a.ex_date, b.ex_date));
  const stated = dividends.find(({ ex_date }) => ex_date > today);
  if (stated) return { ex_date: stated.ex_date, per_share: stated.per_share, estimated: false };
  const dates = [...new Set(dividends.map(({ ex_date }) => ex_date))].slice(-5);
  const gaps = dates.slice(1).map((date, index) => daysBetween(dates[index] ?? date, date));
  // The lower median, since a dividend that was missed while the stock was not held doubles a gap.
  const spacing = gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1];
  const last = dates.at(-1);
  if (!last || !spacing || daysBetween(last, today) > LONGEST_SILENCE) return null;
  const periods = Math.max(Math.ceil((daysBetween(last, today) - DRIFT) / spacing), 1);
  const paid = dividends.findLast(({ per_share }) => per_share !== null);
  const since = [...(splits ?? [])].filter(([date]) => paid && date >= paid.ex_date);
  return {
    ex_date: later(weekdayOnOrBefore(addDays(last, periods * spacing)), weekdayAfter(today)),
    per_share: since.reduce((each, [, ratio]) => divide(each, ratio, 6), paid?.per_share ?? null),
    estimated: true,
  };
}

/** By `symbolKey`, the first dividend after `today` of each stock whose past ex-dates show one. */
export function nextDividends(books: Books, today: Day): Map<string, NextDividend | null> {
  const byStock = groupBy(knownDividends(books, today), ({ stock }) => stock);
  const splits = splitsOf(books, today);
  return new Map([...byStock].map(([stock, known]) => [stock, project(known, splits.get(stock), today)]));
}
