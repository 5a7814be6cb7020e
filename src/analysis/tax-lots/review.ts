import type { Scope } from "../../journal/account.ts";
import type { BookedEntry, PositionHistory } from "../../journal/book.ts";
import { isDelivery } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { daysBetween } from "../../model/dates.ts";
import { tradingDayBefore } from "../../model/holidays.ts";
import { compareText, groupBy } from "../../model/lists.ts";
import { taxBasis, termOf, termOfLot, whyNotLongTerm } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { less, partOf, plus, toCents, toMicros, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import { times } from "../../model/money.ts";
import { END, isWithin, type Period } from "../../model/period.ts";
import { isRollWithinYear } from "../wash-sales/rolls.ts";
import { FLAGS } from "../wash-sales/schema.ts";
import { stocksTradedSince, washesByStock } from "../wash-sales/stocks.ts";
import { WINDOW_DAYS } from "../wash-sales/window.ts";
import { closingPrice, judgeCall } from "./qualified-call.ts";
import type { Shares, TaxLot } from "./tax-lots.ts";
import { isLongTermLoss, taxLotsByHistory } from "./tax-lots.ts";

/* What takes judgement about a period's closed lots. None of it is in the return's figures unless its text says so. */

export interface LotReview {
  code: "possible_wash_sale" | "straddle_loss" | "holding_period";
  symbol: string;
  /** What is at stake, in dollars. It is positive. */
  amount: Amount;
  text: string;
}

/** Matters of one stock that share a `kind` make one item, with the text of the first. */
type Matter = Pick<LotReview, "code" | "text"> & { entry: BookedEntry; amount: Micros; kind?: string };

const yearOf = (day: Day): number => Number(day.slice(0, 4));
const isSoonAfterNewYear = (first: Day, second: Day): boolean =>
  yearOf(second) > yearOf(first) && daysBetween(first, second) < WINDOW_DAYS;
const smaller = (loss: number, gain: Micros): number => Math.max(Math.min(loss, gain ?? loss), 0);

/** The term of shares that were sold, and a loss on them while their call had a gain. */
function* aboutShares({ lot, sale, count }: Shares): Generator<Matter> {
  if (!sale) return;
  const gain = less(lot.gain ?? null, lot.washedLoss);
  if (termOf(lot.heldSince, sale.date) === "long" && termOfLot(lot, sale.date) === null) {
    const text = `Shares sold on ${sale.date} are given as long term, and may be short term. ${whyNotLongTerm(lot, sale.date)}`;
    yield { code: "holding_period", entry: sale, amount: gain && Math.abs(gain), text, kind: sale.date };
  }
  const call = lot.calls?.at(-1);
  if (call?.closed && (gain ?? 0) < 0 && isSoonAfterNewYear(sale.date, call.endedOn)) {
    const text = `Shares were sold at a loss on ${sale.date} and their call ended with a gain on ${call.endedOn}, under 30 days later, so the loss may belong to that year.`;
    const offset = partOf(call.closed.gain, count, call.shares);
    yield { code: "straddle_loss", entry: sale, amount: smaller(-(gain ?? 0), offset), text };
  }
}

/** A loss on a covered call can be deferred up to the gain on its shares at the year's end. */
function aboutCalls(journal: Journal, history: PositionHistory, period: Period): Matter[] {
  const { security, held } = history;
  const pairs = journal.cached(taxLotsByHistory)(history).pairs();
  const gainsLeft = new Map<TaxLot, Micros>();
  return pairs.flatMap((pair): Matter[] => {
    const { call, lot, sale, soldOn, count } = pair;
    const { entry, gain } = call.closed ?? {};
    if (!entry || !gain || gain > 0 || isDelivery(entry) || !isWithin(period, entry.date)) return [];
    const loss = partOf(-gain, Math.min(count, call.shares), call.shares) ?? 0;
    const { effect } = judgeCall(journal, security, call);
    const matters: Matter[] = [];
    if (effect !== "runs" && termOf(lot.heldSince, entry.date) === "long" && !isLongTermLoss(journal, security, pair)) {
      const text = `Losses on calls that may be in the money or not qualified, on shares over a year old, such as that closed on ${entry.date}, are given as short term and may be long term.`;
      matters.push({ code: "holding_period", entry, amount: loss, text, kind: "call" });
    }
    const isDecember = !!sale && isSoonAfterNewYear(entry.date, soldOn) && (lot.gain ?? 1) > 0;
    if (yearOf(soldOn) === yearOf(entry.date) || (effect === "runs" && !isDecember)) return matters;

    const yearEnd = tradingDayBefore(`${yearOf(entry.date) + 1}-01-01`);
    const isOver = (entry.account.snapshot?.as_of ?? END) > yearEnd;
    const price = isOver
      ? closingPrice(journal, security, yearEnd)
      : (held.find(({ option }) => !option)?.price ?? null);
    const unrealized = gainsLeft.get(lot) ?? less(toMicros(times(price, lot.quantity)), taxBasis(lot));
    const amount = smaller(loss, unrealized);
    gainsLeft.set(lot, less(unrealized, amount));
    const text = isDecember
      ? `A covered call was closed at a loss on ${entry.date} and its shares were sold at a gain on ${soldOn}, under 30 days later, so the loss may belong to that year.`
      : `Losses on covered calls that are not known to be qualified, such as that closed on ${entry.date}, may be deferred up to the gain on their shares at the year's end.`;
    return [...matters, { code: "straddle_loss", entry, amount, text, kind: isDecember ? "december" : "year end" }];
  });
}

function aboutHistory(journal: Journal, history: PositionHistory, period: Period): Matter[] {
  const { covered } = journal.cached(taxLotsByHistory)(history);
  const sold = covered.filter(({ soldOn }) => isWithin(period, soldOn));
  return [...sold.flatMap((one) => [...aboutShares(one)]), ...aboutCalls(journal, history, period)];
}

export function lotReview(journal: Journal, { accounts, period }: Pick<Scope, "accounts" | "period">): LotReview[] {
  const chosen = new Set(accounts.filter(({ tax_class }) => tax_class !== "ira"));
  const items = stocksTradedSince(journal, period.from).flatMap((security) => {
    const stock = journal.cached(washesByStock)(security);
    const washes = stock.matches.flatMap((match): Matter | [] => {
      const { loss, flag, amount, chained = 0, isCertain } = match;
      if (!flag || !chosen.has(loss.sale.account) || !isWithin(period, loss.sale.date)) return [];
      if (isRollWithinYear(match, stock)) return [];
      const fate = isCertain
        ? "is disallowed, but where it goes takes judgement"
        : "is not disallowed here, and may be washed";
      const text = `The loss of ${loss.sale.date}, with any like it${chained ? " and those of the earlier rolls in its chain" : ""}, ${fate}: ${FLAGS[flag]}.`;
      return {
        code: "possible_wash_sale",
        entry: loss.sale,
        amount: plus(amount, chained),
        text,
        kind: `${flag} ${isCertain}`,
      };
    });
    const histories = journal.book(security).histories.filter(({ account }) => chosen.has(account));
    const matters = [...washes, ...histories.flatMap((history) => aboutHistory(journal, history, period))];
    const atStake = matters.filter(({ amount }) => amount !== 0);
    return [...groupBy(atStake, ({ code, kind }) => `${code} ${kind}`).values()].map((same) => ({
      code: same[0].code,
      symbol: security.symbol,
      amount: toCents(
        totalOf(same, ({ amount, entry }) => journal.rates.convert(amount, entry, entry.currency, "USD")),
      ),
      text: same[0].text,
    }));
  });
  return items.sort((a, b) => (b.amount ?? 0) - (a.amount ?? 0) || compareText(a.symbol, b.symbol));
}
