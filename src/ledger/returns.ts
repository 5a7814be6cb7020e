import * as z from "zod";
import { addDays, type Day, daysBetween, earlier, isWeekday, later, weekdayAfter } from "../model/dates.ts";
import { amount, day, flag, maybeDay, maybeText } from "../model/fields.ts";
import { type Amount, minus, share, sum, sumToCents } from "../model/money.ts";
import { BOXES } from "./coverage.ts";
import type { Move } from "./moves.ts";
import type { Period } from "./periods.ts";
import { annualised, drawdown, type Growth, moneyWeighted } from "./return-math.ts";
import { datedFlows, flowsIn, isExpected, isFlow, type Step, stepsBetween, type Valuation } from "./valuation.ts";

export const returnsSchema = z.object({
  from: day("First day. It is later than the period's where the accounts' values start later."),
  to: day("Last day. It is earlier than the period's where the accounts have ended."),
  start_value: amount("At the close before `from`."),
  net_flows: amount("Deposits and transfers in, less those out, with `joined_or_left`."),
  joined_or_left: amount("The value of accounts that were first seen, less that of those that ended."),
  market: amount("The rest of the gain: prices, exchange rates, options and accruals."),
  income: amount("Dividends and interest paid, less withholding."),
  costs: amount("Commissions, fees and transaction taxes, negative."),
  end_value: amount("`start_value` + `net_flows` + `gain`."),
  gain: amount("Net of flows: `market` + `income` + `costs`."),
  twr: amount("Time-weighted return: how the holdings did, whenever money came."),
  twr_annual: amount("Per year. Null under a year."),
  mwr: amount("Money-weighted return (XIRR) over the days that money was in, not per year."),
  mwr_annual: amount("Per year. Null under a year."),
  max_drawdown: amount("Deepest fall of the time-weighted return from a peak: 0 or negative."),
  drawdown_from: maybeDay("The peak."),
  drawdown_to: maybeDay("The trough."),
  recovered_on: maybeDay("When the peak was reached again."),
  estimated: flag("Money moved on days without a value, so `twr` is in part Modified Dietz."),
  reason: maybeText("Why a figure is null."),
});

export type Returns = z.infer<typeof returnsSchema>;

const UNKNOWN = {
  start_value: null,
  net_flows: null,
  joined_or_left: null,
  market: null,
  income: null,
  costs: null,
  end_value: null,
  gain: null,
  twr: null,
  twr_annual: null,
  mwr: null,
  mwr_annual: null,
  max_drawdown: null,
  drawdown_from: null,
  drawdown_to: null,
  recovered_on: null,
  estimated: false,
};

export const fraction = (rate: number | null): Amount => share(rate, 1);

/** A weekend has Friday's close, unless a statement gave it one of its own. */
function closesAround({ values }: Valuation, { from, to }: Period): [start: Day, end: Day] {
  const closeOn = (day: Day): Day => (values.has(day) || isWeekday(day) ? day : closeOn(addDays(day, -1)));
  return [closeOn(addDays(from, -1)), closeOn(to)];
}

/** The closes that a period runs between, cut to the accounts' lives. Undefined if none of them was there. */
export function closesWithin(valuation: Valuation, period: Period): [start: Day, end: Day] | undefined {
  const [start, end] = closesAround(valuation, period);
  const lives = valuation.histories
    .map(({ account, first, last }) => ({ first, last: account.ended_on ? last : end }))
    .filter(({ first, last }) => first <= end && (last > start || last === end));
  if (lives.length === 0) return undefined;
  const first = lives.map((life) => life.first).reduce(earlier);
  const last = lives.map((life) => life.last).reduce(later);
  return [later(start, first), earlier(end, last)];
}

/** Each close's growth since the first, as far as it is known. */
export function growthOf(steps: Step[]): Growth[] {
  const growth = steps.slice(0, 1).map(({ opening }) => ({ date: opening.date, index: 1 }));
  let index = 1;
  for (const { closing, rate } of steps) {
    if (rate === null) break;
    index *= 1 + rate;
    growth.push({ date: closing.date, index });
  }
  return growth;
}

function whyNoValue({ histories }: Valuation, date: Day): string {
  const lacking = histories.find((history) => isExpected(history, date) && (history.closes.get(date) ?? null) === null);
  if (!lacking) return `No account has a value on ${date}.`;
  const { account, closes, last } = lacking;
  const id = account.account_id;
  if (closes.size === 0) return `No statement of ${id} has "${BOXES.values}". Tick it in the Flex query.`;
  if (closes.has(date)) return `The value of ${id} on ${date} has no exchange rate.`;
  return `${id} has no value on ${date}.${last < date ? ` Its newest is of ${last}, so ask up to that day.` : ""}`;
}

function ratesOf(steps: Step[], calendarDays: number) {
  const invested = steps.filter(({ opening, closing, rate }) => opening.amount || closing.amount || rate);
  const [first, last] = [invested[0], invested.at(-1)];
  if (!first || !last) return { twr: 0, mwr: 0, max_drawdown: 0, reason: null };
  const days = daysBetween(first.opening.date, last.closing.date);
  // A year that ends on a weekend has closes 364 days apart, and is a year all the same.
  const isYear = calendarDays >= 365 && invested.length === steps.length;
  const perYear = (rate: number | null, span: number) =>
    fraction(annualised(rate, isYear && span === days ? Math.max(span, 365) : span));

  const broken = steps.find(({ rate }) => rate === null);
  const growth = growthOf(steps);
  const twr = broken ? null : (growth.at(-1)?.index ?? 1) - 1;
  const fall = broken ? undefined : drawdown(growth);
  const noTwr =
    broken &&
    `There is no time-weighted return: up to ${broken.closing.date} the value was zero or less, or less than was lost.`;
  const flows = datedFlows(invested.flatMap(({ moves }) => moves));
  // Within one day there is no timing to weigh, and XIRR would put that day's flows at the close.
  const mwr =
    invested.length === 1 && !first.estimated
      ? { rate: twr, days, reason: null }
      : moneyWeighted(flows.concat(first.opening, { date: last.closing.date, amount: -last.closing.amount }));
  return {
    twr: fraction(twr),
    twr_annual: perYear(twr, days),
    mwr: fraction(mwr.rate),
    mwr_annual: perYear(mwr.rate, mwr.days),
    max_drawdown: fraction(fall?.depth ?? null),
    drawdown_from: fall?.peak ?? null,
    drawdown_to: fall?.trough ?? null,
    recovered_on: fall?.recovery ?? null,
    estimated: steps.some((step) => step.estimated),
    reason: [noTwr, mwr.reason].filter(Boolean).join(" ") || null,
  };
}

/** How the accounts did from the close before a period to its last. */
export function returnsOf(valuation: Valuation, period: Period): Returns {
  const within = closesWithin(valuation, period);
  if (!within) return { ...period, ...UNKNOWN, reason: "No account has a value in this period." };
  const [start, end] = within;
  const [askedStart, askedEnd] = closesAround(valuation, period);
  const to = end < askedEnd ? end : period.to;
  const from = start > askedStart ? earlier(weekdayAfter(start), to) : period.from;
  const [start_value = null, end_value = null] = [valuation.values.get(start), valuation.values.get(end)];
  const ends = { from, to, ...UNKNOWN, start_value, end_value };
  if (start_value === null || end_value === null)
    return { ...ends, reason: whyNoValue(valuation, end_value === null ? end : start) };
  if (start === end && start > askedStart)
    return {
      ...ends,
      from: period.from,
      start_value: null,
      reason: `The first value is that of ${end}, so there is none to compare it with.`,
    };

  const steps = stepsBetween(valuation, start, end);
  const moves = steps.flatMap((step) => step.moves);
  const total = (wanted: Move["kind"]) =>
    sumToCents(moves.filter(({ kind }) => kind === wanted).map(({ amount }) => amount));
  const [net_flows, income, costs] = [flowsIn(moves), total("income"), total("costs")];
  const gain = minus(minus(end_value, start_value), net_flows);
  const market = minus(gain, sum([income, costs]));
  const walk = { ...ends, net_flows, joined_or_left: total("member"), market, income, costs, gain };
  const unknown = moves.filter(({ amount }) => amount === null);
  if (gain === null) return { ...walk, reason: `The flows are unknown. ${unknown.find(isFlow)?.reason ?? ""}`.trim() };
  const rates = ratesOf(steps, daysBetween(from, to) + 1);
  return {
    ...walk,
    ...rates,
    reason: rates.reason ?? (unknown[0] ? `The gain cannot be split. ${unknown[0].reason}` : null),
  };
}
