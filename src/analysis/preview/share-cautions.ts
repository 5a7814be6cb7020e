import { addDays, type Day } from "../../model/dates.ts";
import { tradingDayBefore } from "../../model/holidays.ts";
import { counted, instrumentLabel, money, plainNumber } from "../../model/labels.ts";
import { distinct } from "../../model/lists.ts";
import { longTermOn, termOfLot, whyNotLongTerm } from "../../model/lots.ts";
import { fromMicros, quantityOf, toCents, totalOf } from "../../model/micros.ts";
import { cents, divide, minus, sum, times } from "../../model/money.ts";
import { isShares } from "../../model/security.ts";
import { strategiesWith } from "../../positions/options/strategies.ts";
import { nextDividends } from "../dividends/next-dividend.ts";
import { judgeCall } from "../tax-lots/qualified-call.ts";
import { taxLotsOf } from "../tax-lots/tax-lots.ts";
import type { Ending, Leg, Stake } from "./outcomes.ts";
import { positionIn } from "./paper.ts";
import type { Closed } from "./realized.ts";
import type { Caution } from "./schema.ts";
import type { Household } from "./situation.ts";

/* The cautions about the shares that a trade sells or writes a call on. */

const LONG_TERM_SOON = 60;

const isSaleOfShares = ({ entry }: Closed): boolean =>
  !!entry.instrument && isShares(entry.instrument) && entry.quantity < 0;
const writtenCalls = ({ legs }: Stake) =>
  legs.filter(({ quantity, option }) => quantity < 0 && option.option.right === "call");

export function strikeBelowCost({ rows, closed, outcome }: Ending): Caution[] {
  const sales = rows.filter(({ instrument, quantity }) => !instrument.option && quantity < 0);
  const cost = fromMicros(totalOf(closed.filter(isSaleOfShares), (lot) => lot.cost));
  const amount = cents(minus(cost, sum(sales.map(({ net_cash }) => net_cash))));
  if (!amount || amount < 0) return [];
  const message = `Assignment would sell shares that cost ${money(divide(cost, -quantityOf(sales), 2))} each, for ${money(amount)} less than that in all. With the premium the ${(outcome.gain ?? 0) < 0 ? "loss" : "gain"} is ${money(outcome.gain && Math.abs(outcome.gain))}.`;
  return [{ code: "strike_below_cost", message, amount }];
}

/** The tax lots of the shares among `closed`, each with the day of its sale. */
const soldLots = (closed: Closed[]) =>
  closed
    .filter(isSaleOfShares)
    .flatMap(({ taxLot: lot, entry, gain }) => (lot ? { lot, soldOn: entry.date, gain } : []));

/** Shares that are over a year old, and that a call keeps from being long term or leaves in doubt. */
export function stoppedTerm(closed: Closed[], subject: string): Caution[] {
  const lots = soldLots(closed).filter(({ lot, soldOn }) => whyNotLongTerm(lot, soldOn));
  const [first] = lots;
  if (!first) return [];
  const shares = counted(quantityOf(lots.map(({ lot }) => lot)), "share");
  const isSure = lots.every(({ lot, soldOn }) => termOfLot(lot, soldOn) === "short");
  const message = `${subject} sells ${shares} over a year old that ${isSure ? "are" : "may"} not ${isSure ? "" : "be "}long term. ${whyNotLongTerm(first.lot, first.soldOn)}`;
  const gain = toCents(totalOf(lots, (one) => one.gain));
  return [{ code: "holding_period", message, amount: gain && Math.abs(gain) }];
}

/** Shares that are sold at a short-term gain not long before they could have been long term. */
export function soonLongTerm(closed: Closed[], subject: string): Caution[] {
  const lots = soldLots(closed).flatMap(({ lot, soldOn, gain }) => {
    const since = lot.stopped?.()?.earliest ?? lot.heldSince;
    const on = since && longTermOn(since);
    return on && on > soldOn && on <= addDays(soldOn, LONG_TERM_SOON) && (gain ?? 0) > 0
      ? { on, gain, quantity: lot.quantity }
      : [];
  });
  const days = distinct(lots.map(({ on }) => on)).sort();
  const amount = toCents(totalOf(lots, ({ gain }) => gain));
  const when = days.length > 1 ? `from ${days[0]} to ${days.at(-1)}` : `on ${days[0]}`;
  const message = `${subject} takes a short-term gain of ${money(amount)} on ${counted(quantityOf(lots), "share")} that would turn long term ${when}.`;
  return lots.length > 0 ? [{ code: "soon_long_term", message, amount }] : [];
}

/** A call matters only to the shares behind it that are still short term. */
export function holdingPeriod(stake: Stake): Caution[] {
  const { situation, stock, today } = stake;
  const calls = writtenCalls(stake).filter(({ option }) => option.option.covered_contracts);
  const held = positionIn(situation.account(), stock);
  if (!held || calls.length === 0) return [];
  const journal = situation.journal();
  const lots = taxLotsOf(journal, situation.account().account_id, held) ?? [];
  return calls.flatMap(({ option: { option } }) => {
    const isThisCall = (call: { writtenOn: Day; strike: number | null; expiry: Day | null }) =>
      call.writtenOn === today && call.expiry === option.expiry && (call.strike ?? option.strike) === option.strike;
    const behind = lots.filter((lot) => lot.calls?.some(isThisCall) && termOfLot(lot, today) !== "long");
    const { effect, text } = judgeCall(journal, journal.place(held).security, { ...option, writtenOn: today });
    if (behind.length === 0 || effect === "runs") return [];
    const isDated = behind.every(({ heldSince }) => heldSince !== null);
    const message = `${text} It would cover ${counted(quantityOf(behind), "share")} that ${isDated ? "are" : "may be"} short term.`;
    return { code: "holding_period" as const, message, amount: null };
  });
}

/** A put on shares that are not yet long term restarts their holding period, unless both are bought on one day. */
export function protectivePut({ situation, stock, legs, today }: Stake): Caution[] {
  const account = situation.account();
  const held = positionIn(account, stock);
  const isProtective = ({ option, quantity }: Leg) =>
    quantity > 0 &&
    option.option.right === "put" &&
    strategiesWith(account, option.symbol).some(({ kind }) => kind === "long" || kind === "collar");
  if (!held || held.quantity < 0 || account.tax_class === "ira" || !legs.some(isProtective)) return [];
  const lots = taxLotsOf(situation.journal(), account.account_id, held) ?? [];
  const exposed = quantityOf(lots.filter((lot) => lot.openedOn !== today && termOfLot(lot, today) !== "long"));
  const message = `The account has ${counted(exposed, `${stock.symbol} share`)} not known to be long term. For those that the put protects, the holding period starts again when it ends.`;
  return exposed > 0 ? [{ code: "holding_period", message, amount: null }] : [];
}

export function exDividend({ journal, today }: Household, stake: Stake): Caution[] {
  const calls = writtenCalls(stake);
  const next = calls.length > 0 && nextDividends(journal, today)(journal.place(stake.stock).security);
  const exposed = calls.filter(({ option }) => next && next.ex_date <= (option.option.expiry ?? ""));
  if (!next || !exposed[0]) return [];
  const shares = sum(exposed.map(({ option, quantity }) => times(-quantity, option.option.shares_per_contract)));
  const each = next.per_share === null ? "" : ` by ${plainNumber(next.per_share)} a share`;
  const message = `${stake.stock.symbol} ${next.estimated ? "is expected to go" : "goes"} ex-dividend${each} on ${next.ex_date}, before expiry. If the ${instrumentLabel(exposed[0].option, today)} is in the money on ${tradingDayBefore(next.ex_date)}, it may be assigned early, and the dividend goes with the shares.`;
  return [{ code: "ex_dividend", message, amount: cents(times(next.per_share, shares)) }];
}
