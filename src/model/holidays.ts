import { addDays, type Day, isWeekday, weekdayNumber } from "./dates.ts";
import { memoize } from "./lists.ts";

/* US stock and option market holidays, by NYSE rule 7.2. Closures for mourning or weather cannot be predicted. */

/** Easter is the first Sunday after the Paschal full moon, which repeats every 19 years. Valid from 1900 to 2199. */
function easter(year: number): Day {
  const golden = year % 19;
  const days = (19 * golden + 24) % 30;
  const moon = addDays(`${year}-03-21`, days - Number(days === 29 || (days === 28 && golden > 10)));
  return addDays(moon, 7 - weekdayNumber(moon));
}

function holidaysOf(year: number): Day[] {
  const first = (weekday: number, from: string) =>
    addDays(`${year}-${from}`, (weekday - weekdayNumber(`${year}-${from}`) + 7) % 7);
  // New Year's Day on a Saturday moves into the previous year, where it is never looked up. NYSE is open that Friday.
  const observed = (date: string) =>
    addDays(`${year}-${date}`, [1, 0, 0, 0, 0, 0, -1][weekdayNumber(`${year}-${date}`)] ?? 0);
  return [
    ...["01-01", "06-19", "07-04", "12-25"].map(observed),
    ...["01-15", "02-15", "05-25", "09-01"].map((from) => first(1, from)),
    first(4, "11-22"),
    addDays(easter(year), -2),
  ];
}

const holidaysIn = memoize(holidaysOf);

export const isTradingDay = (day: Day): boolean => isWeekday(day) && !holidaysIn(Number(day.slice(0, 4))).includes(day);

export const tradingDayOnOrBefore = (day: Day): Day =>
  isTradingDay(day) ? day : tradingDayOnOrBefore(addDays(day, -1));
export const tradingDayOnOrAfter = (day: Day): Day => (isTradingDay(day) ? day : tradingDayOnOrAfter(addDays(day, 1)));
export const tradingDayBefore = memoize((day: Day): Day => tradingDayOnOrBefore(addDays(day, -1)));
