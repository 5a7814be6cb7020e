import type { Settings } from "../config/schema.ts";
import { addDays, instantAt, WEEKDAY_NAMES, wallTime, weekdayNumber } from "../model/dates.ts";

export type Schedule = Settings["schedule"];

function nearest({ time, days, timezone }: Schedule, now: number, step: 1 | -1): number {
  // The config has at least one day, so this ends within a week.
  for (let day = wallTime(now, timezone).slice(0, 10); ; day = addDays(day, step)) {
    if (!days.some((name) => name === WEEKDAY_NAMES[weekdayNumber(day)])) continue;
    const instant = instantAt(day, time, timezone);
    if (step === 1 ? instant > now : instant <= now) return instant;
  }
}

export const latestScheduled = (schedule: Schedule, now: number): number => nearest(schedule, now, -1);
export const nextScheduled = (schedule: Schedule, now: number): number => nearest(schedule, now, 1);

export const describeSchedule = ({ time, days, timezone }: Schedule): string =>
  `${time} ${timezone} on ${days.join(", ")}`;
