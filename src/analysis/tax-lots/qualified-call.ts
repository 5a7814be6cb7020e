import { isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { daysBetween } from "../../model/dates.ts";
import { tradingDayBefore } from "../../model/holidays.ts";
import { money, plainNumber } from "../../model/labels.ts";
import { memoize } from "../../model/lists.ts";
import type { Amount } from "../../model/money.ts";
import type { Security } from "../../model/security.ts";

/* What a covered call does to the holding period of its shares, by 26 USC 1092(c)(4) and (f). */

export interface WrittenCall {
  strike: Amount;
  expiry: Day | null;
  writtenOn: Day;
}

/** `stops` is a pause or a restart: that turns on which strikes were listed, and no statement has those. */
export type CallEffect = "runs" | "restarts" | "stops" | "unknown";

const SHORTEST_TERM_DAYS = 31;
/** For a term of up to so many months, the close is multiplied by this. No longer call qualifies. */
const FACTORS = [
  [12, 1],
  [15, 1.08],
  [18, 1.1],
  [21, 1.12],
  [24, 1.14],
  [27, 1.16],
  [30, 1.18],
  [33, 1.2],
] as const;

function monthsBegun(from: Day, to: Day): number {
  const month = (day: Day) => Number(day.slice(0, 4)) * 12 + Number(day.slice(5, 7));
  return month(to) - month(from) + Number(to.slice(8) > from.slice(8));
}

const lowestStrike = (price: number): number => (price <= 25 ? price * 0.85 : price <= 150 ? price - 10 : 0);

/** Each day's stored prices. A day's file is read once, and only when a verdict needs it. */
const storedCloses = (journal: Journal) =>
  memoize((day: Day) => {
    const prices = new Map<Security, number>();
    for (const account of journal.accounts.filter(({ snapshotDays }) => snapshotDays.includes(day)))
      for (const held of account.snapshotOn(day)?.positions ?? [])
        if (!held.option && held.price) prices.set(journal.place(held).security, held.price);
    return prices;
  });

const tradedCloses = (journal: Journal) =>
  memoize((security: Security) => {
    const closes = new Map<Day, Amount>();
    for (const entry of journal.securities().get(security)?.entries ?? []) {
      if (isOptionEntry(entry)) continue;
      // A split happens after the close, which then cannot be compared with the next day's strikes.
      if (entry.kind === "split") closes.set(entry.date, null);
      else if (entry.fill?.close_price && !closes.has(entry.date)) closes.set(entry.date, entry.fill.close_price);
    }
    return closes;
  });

/** A stock's close, if any account traded it that day or has a stored statement of that day that holds it. */
export function closingPrice(journal: Journal, security: Security, day: Day): Amount {
  const traded = journal.cached(tradedCloses)(security).get(day);
  return traded === undefined ? (journal.cached(storedCloses)(day).get(security) ?? null) : traded;
}

function verdict({ strike, expiry, writtenOn }: WrittenCall, close: Amount): [CallEffect, string] {
  if (strike === null || expiry === null) return ["unknown", "has terms that are not known"];
  if (close === null) return ["unknown", "cannot be judged without the close of the day before"];
  const factor = FACTORS.find(([months]) => monthsBegun(writtenOn, expiry) <= months)?.[1];
  const isTooShort = daysBetween(writtenOn, expiry) < SHORTEST_TERM_DAYS;
  const price = Math.round(close * (factor ?? 1) * 1e6) / 1e6;
  const against = `a close of ${money(close)}`;
  const fault = isTooShort
    ? "runs for 30 days or less"
    : !factor
      ? "runs for over 33 months"
      : strike < lowestStrike(price) - 1e-9 && `has too low a strike for ${against}`;
  // A call that is not in the money may lessen the risk too little to make a straddle.
  if (fault) return [strike < close ? "restarts" : "unknown", `is not a qualified covered call, since it ${fault}`];
  if (strike >= price) return ["runs", `is a qualified covered call, given ${against}`];
  return strike < close
    ? ["stops", `is in the money against ${against}`]
    : ["unknown", `is qualified only if few strikes were listed between it and ${money(price)}`];
}

const OUTCOMES: Record<CallEffect, string> = {
  runs: "the holding period runs on",
  restarts: "the holding period of short-term shares starts again when it ends",
  stops: "the holding period of short-term shares stops while it is open, and may start again from nothing",
  unknown: "whether it stops the holding period of short-term shares is unknown",
};

/** Judges a call by the close before it was written. Later prices do not matter. */
export function judgeCall(
  journal: Journal,
  security: Security,
  call: WrittenCall,
  close = closingPrice(journal, security, tradingDayBefore(call.writtenOn)),
): { effect: CallEffect; close: Amount; text: string } {
  const [effect, why] = verdict(call, close);
  const name = call.strike === null ? "A call" : `The ${plainNumber(call.strike)} call of ${call.writtenOn}`;
  return { effect, close, text: `${name} ${why}, so ${OUTCOMES[effect]}.` };
}
