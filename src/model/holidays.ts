import { addDays, type Day, weekdayBefore, weekdayNumber } from "./dates.ts";

/* The days on which US stock and option markets close, by NYSE's rule 7.2. Closings for mourning or weather have no rule. */

/** Easter Sunday is the first after the church's full moon, which repeats every 19 years. This holds from 1900 to 2199. */
function easter(year: number): Day {
  const golden = year % 19;
  const days = (19 * golden + 24) % 30;
  const moon = addDays(`${year}-03-21`, days - Number(days === 29 || (days === 28 && golden > 10)));
  return addDays(moon, 7 - weekdayNumber(moon));
}

function holidaysOf(year: number): Day[] {
  const first = (weekday: number, from: string) =>
    addDays(`${year}-${from}`, (weekday - weekdayNumber(`${year}-${from}`) + 7) % 7);
  // New Year's Day on a Saturday would be kept in the year before, which is not asked, and indeed is not kept.
  const kept = (date: string) =>
    addDays(`${year}-${date}`, [1, 0, 0, 0, 0, 0, -1][weekdayNumber(`${year}-${date}`)] ?? 0);
  return [
    ...["01-01", "06-19", "07-04", "12-25"].map(kept),
    ...["01-15", "02-15", "05-25", "09-01"].map((from) => first(1, from)),
    first(4, "11-22"),
    addDays(easter(year), -2),
  ];
}

export function tradingDayBefore(day: Day): Day {
  const before = weekdayBefore(day);
  return holidaysOf(Number(before.slice(0, 4))).includes(before) ? tradingDayBefore(before) : before;
}
