import * as z from "zod";
import { addDays, type Day, daysBetween, earlier, isWeekday, later, weekdayAfter } from "../../model/dates.ts";
import { amount, day, flag, maybeDay } from "../../model/fields.ts";
import { tradingDayBefore } from "../../model/holidays.ts";
import { distinct } from "../../model/lists.ts";
import { toCents, totalOf } from "../../model/micros.ts";
import { type Amount, minus, ratio, sum } from "../../model/money.ts";
import type { Period } from "../../model/period.ts";
import type { Unknown } from "../../model/unknown.ts";
import { explained, reasonFields } from "../../model/unknown.ts";
import type { CashFlow } from "./cash-flows.ts";
import { totalFlow } from "./cash-flows.ts";
import { annualised, drawdown, type Growth, moneyWeighted } from "./return-math.ts";
import {
  datedFlows,
  isFlow,
  isValuedOn,
  netFlow,
  type SubPeriod,
  subPeriodsBetween,
  type Valuation,
} from "./valuation.ts";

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
  max_drawdown: amount(
    "The largest drop of the time-weighted return from a peak: 0 or negative. It needs daily values.",
  ),
  drawdown_from: maybeDay("The peak."),
  drawdown_to: maybeDay("The trough."),
  recovered_on: maybeDay("When the peak was reached again."),
  estimated: flag("Money moved on days without a value, so `twr` is in part Modified Dietz."),
  ...reasonFields,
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

export const fraction = (rate: number | null): Amount => ratio(rate, 1);

/** A weekend has Friday's close, unless a statement gave it one of its own. */
function closesAround({ values }: Valuation, { from, to }: Period): [start: Day, end: Day] {
  const lastClose = (day: Day): Day => (values.has(day) || isWeekday(day) ? day : lastClose(addDays(day, -1)));
  return [lastClose(addDays(from, -1)), lastClose(to)];
}

/** The closes that a period runs between, cut to the accounts' lives. Undefined if none of them was there. */
export function closesWithin(valuation: Valuation, period: Period): [start: Day, end: Day] | undefined {
  const [start, end] = closesAround(valuation, period);
  const lives = valuation.histories
    .map(({ hasLeft, first, last }) => ({ first, last: hasLeft ? last : end }))
    .filter(({ first, last }) => first <= end && (last > start || last === end));
  if (lives.length === 0) return undefined;
  const first = lives.map((life) => life.first).reduce(earlier);
  const last = lives.map((life) => life.last).reduce(later);
  return [later(start, first), earlier(end, last)];
}

/** Each close's growth since the first, as far as it is known. */
export function growthOf(subPeriods: SubPeriod[]): Growth[] {
  const growth = subPeriods.slice(0, 1).map(({ opening }) => ({ date: opening.date, index: 1 }));
  let index = 1;
  for (const { closing, rate } of subPeriods) {
    if (rate === null) break;
    index *= 1 + rate;
    growth.push({ date: closing.date, index });
  }
  return growth;
}

function whyNoValue({ histories, currency }: Valuation, date: Day): Unknown {
  const lacking = histories.find(
    (history) => isValuedOn(history, date) && (history.navByDay.get(date) ?? null) === null,
  );
  if (!lacking) return { code: "no_value", date };
  const {
    account: { account_id, base_currency },
    navByDay,
    last,
  } = lacking;
  if (navByDay.size === 0) return { code: "section_missing", account_id, sections: ["values"] };
  if (navByDay.has(date)) return { code: "no_rate", account_id, date, from: base_currency, to: currency };
  return { code: "no_value", account_id, date, newest: last < date ? last : undefined };
}

/** A peak or a trough can hide in days without a value, unless nothing was in the accounts. */
export const skipsDays = ({ opening, closing }: SubPeriod): boolean =>
  opening.amount !== 0 && weekdayAfter(opening.date) < closing.date && opening.date < tradingDayBefore(closing.date);

/** The net of flows that are known only for several days together. Undefined unless those days are all between two closes. */
function undatedTotal(flows: CashFlow[], start: Day, end: Day) {
  const parts = distinct(flows.flatMap((flow) => (isFlow(flow) && flow.amount === null ? [flow.partOf] : [])));
  const inside = parts.flatMap((part) => (part && part.after >= start && part.until <= end ? part : []));
  if (!inside[0] || inside.length < parts.length) return undefined;
  const amounts = [...flows.filter(isFlow), ...inside];
  return { amount: toCents(totalOf(amounts, ({ amount }) => amount ?? 0)), first: inside[0] };
}

function ratesOf(subPeriods: SubPeriod[], calendarDays: number) {
  const invested = subPeriods.filter(({ opening, closing, rate }) => opening.amount || closing.amount || rate);
  const [first, last] = [invested[0], invested.at(-1)];
  if (!first || !last) return { twr: 0, mwr: 0, max_drawdown: 0, reasons: [] };
  const days = daysBetween(first.opening.date, last.closing.date);
  // A year that ends on a weekend has closes 364 days apart, and is a year all the same.
  const isYear = calendarDays >= 365 && invested.length === subPeriods.length;
  const perYear = (rate: number | null, span: number) =>
    fraction(annualised(rate, isYear && span === days ? Math.max(span, 365) : span));

  const broken = subPeriods.find(({ rate }) => rate === null);
  const growth = growthOf(subPeriods);
  const twr = broken ? null : (growth.at(-1)?.index ?? 1) - 1;
  const sparse = subPeriods.find(skipsDays);
  const fall = broken || sparse ? undefined : drawdown(growth);
  const dated = datedFlows(invested.flatMap(({ flows }) => flows));
  // Within one day there is no timing to weigh, and XIRR would put that day's flows at the close.
  const mwr =
    invested.length === 1 && !first.estimated
      ? { rate: twr, days, unknown: undefined }
      : moneyWeighted(dated.concat(first.opening, { date: last.closing.date, amount: -last.closing.amount }));
  return {
    twr: fraction(twr),
    twr_annual: perYear(twr, days),
    mwr: fraction(mwr.rate),
    mwr_annual: perYear(mwr.rate, mwr.days),
    max_drawdown: fraction(fall?.depth ?? null),
    drawdown_from: fall?.peak ?? null,
    drawdown_to: fall?.trough ?? null,
    recovered_on: fall?.recovery ?? null,
    estimated: subPeriods.some((subPeriod) => subPeriod.estimated),
    reasons: [
      broken && ({ code: "no_twr", date: broken.closing.date } as const),
      mwr.unknown,
      sparse && ({ code: "no_daily_values", after: sparse.opening.date, until: sparse.closing.date } as const),
    ],
  };
}

/** How the accounts did from the close before a period to its last. */
export function returnsOf(valuation: Valuation, period: Period): Returns {
  const within = closesWithin(valuation, period);
  if (!within) return { ...period, ...UNKNOWN, ...explained({ code: "no_value" }) };
  const [start, end] = within;
  const [askedStart, askedEnd] = closesAround(valuation, period);
  const to = end < askedEnd ? end : period.to;
  const from = start > askedStart ? earlier(weekdayAfter(start), to) : period.from;
  const [start_value = null, end_value = null] = [valuation.values.get(start), valuation.values.get(end)];
  const ends = { from, to, ...UNKNOWN, start_value, end_value };
  if (start_value === null || end_value === null)
    return { ...ends, ...explained(whyNoValue(valuation, end_value === null ? end : start)) };
  if (start === end && start > askedStart)
    return {
      ...ends,
      from: period.from,
      start_value: null,
      ...explained({ code: "first_value", date: end }),
    };

  const subPeriods = subPeriodsBetween(valuation, start, end);
  const flows = subPeriods.flatMap((subPeriod) => subPeriod.flows);
  const total = (wanted: CashFlow["kind"]) => totalFlow(flows.filter(({ kind }) => kind === wanted));
  const undated = undatedTotal(flows, start, end);
  const [net_flows, income, costs] = [undated ? undated.amount : netFlow(flows), total("income"), total("costs")];
  const gain = minus(minus(end_value, start_value), net_flows);
  const market = minus(gain, sum([income, costs]));
  const walk = { ...ends, net_flows, joined_or_left: total("joined_or_left"), market, income, costs, gain };
  const unknown = flows.filter(({ amount }) => amount === null);
  if (gain === null) return { ...walk, ...explained(unknown.find(isFlow)?.unknown) };
  if (undated) return { ...walk, ...explained({ code: "flow_undated", ...undated.first }, unknown[0]?.unknown) };
  const { reasons, ...rates } = ratesOf(subPeriods, daysBetween(from, to) + 1);
  return { ...walk, ...rates, ...explained(...reasons, unknown[0]?.unknown) };
}
