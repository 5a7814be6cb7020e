import { addDays, type Day } from "../../model/dates.ts";
import type { Period } from "../periods.ts";
import { DUST, type Opening } from "./lots.ts";

export const WINDOW_DAYS = 30;
export const windowAround = (day: Day): Period => ({ from: addDays(day, -WINDOW_DAYS), to: addDays(day, WINDOW_DAYS) });
export const firstClearDay = (day: Day): Day => addDays(day, WINDOW_DAYS + 1);

interface Link {
  opening: Opening;
  next: Link | undefined;
}

/**
 * Openings that wait to be matched, oldest first. Windows only move forward, so one that is used up or too old is
 * unlinked when it is met, and matching stays linear.
 */
export function queueOf(openings: Opening[]) {
  const start: Pick<Link, "next"> = { next: undefined };
  const prepend = (opening: Opening): void => {
    start.next = { opening, next: start.next };
  };
  for (const opening of openings.toReversed()) prepend(opening);
  return {
    prepend,
    earliest({ from, to }: Period, counts: (opening: Opening) => boolean): Opening | undefined {
      let before = start;
      for (let link = start.next; link && link.opening.deal.date <= to; link = link.next) {
        if (link.opening.deal.date < from || link.opening.free < DUST) before.next = link.next;
        else if (counts(link.opening)) return link.opening;
        else before = link;
      }
      return undefined;
    },
  };
}

export type Queue = ReturnType<typeof queueOf>;
