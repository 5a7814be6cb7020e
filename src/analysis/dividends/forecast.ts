import { addDays, type Day, daysBetween, later, weekdayOnOrBefore } from "../../model/dates.ts";
import { nextDividend } from "./next-dividend.ts";
import { type DividendRecord, rhythmOf } from "./record.ts";

/** A dividend that no statement has told of yet. It has no ex-date where the past ones had none. */
export interface ProjectedDividend {
  ex_date: Day | null;
  pay_date: Day;
}

const PAYMENTS_A_YEAR = [52, 26, 12, 4, 2, 1];

/** Months differ in length, so a monthly payer's gap of 28 days would otherwise make 13 payments a year. */
function regularSpacing(days: number): number {
  const distance = (spacing: number) => Math.abs(Math.log(spacing / days));
  return PAYMENTS_A_YEAR.map((count) => 365.25 / count).reduce((a, b) => (distance(a) <= distance(b) ? a : b));
}

/**
 * The dividends after the last known one that are paid from `today` on, and go ex or are paid by `until`.
 * Undefined where the record shows no rhythm.
 */
export function projectDividends(record: DividendRecord, today: Day, until: Day): ProjectedDividend[] | undefined {
  if (record.dividends.length < 2) return undefined;
  const exDates = record.dividends.flatMap(({ ex_date }) => ex_date ?? []);
  const payDates = record.dividends.flatMap(({ pay_date }) => pay_date ?? []);
  const dated = record.dividends.findLast(({ ex_date, pay_date }) => ex_date && pay_date);
  const lag = dated?.ex_date && dated.pay_date ? daysBetween(dated.ex_date, dated.pay_date) : undefined;
  const byExDate = lag === undefined ? undefined : rhythmOf(exDates, today);
  const rhythm = byExDate ?? rhythmOf(payDates, today);
  if (!rhythm) return undefined;

  const spacing = regularSpacing(rhythm.spacing);
  const next = byExDate && nextDividend(record, today);
  const projected: ProjectedDividend[] = [];
  for (let period = 1; ; period++) {
    const regular = weekdayOnOrBefore(addDays(rhythm.last, Math.round(period * spacing)));
    // The next ex-date is the one that the screen for early assignment gives.
    const isNext = next?.estimated && Math.abs(daysBetween(regular, next.ex_date)) < spacing / 2;
    const day = isNext ? next.ex_date : regular;
    if (day > until) return projected;
    const pay_date = byExDate ? later(weekdayOnOrBefore(addDays(day, lag ?? 0)), day) : day;
    if (pay_date >= today) projected.push({ ex_date: byExDate ? day : null, pay_date });
  }
}
