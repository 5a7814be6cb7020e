import { setTimeout as delay } from "node:timers/promises";
import { EXIT, Failure } from "./errors.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** All waiting goes through a clock, so that tests can pass in their own. */
export interface Clock {
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Calls back once the time is up. The function returned cancels that. */
  deadline(milliseconds: number, expire: () => void): () => void;
  /** Aborted when the process is asked to stop. */
  stop: AbortSignal;
}

export const interrupted = (): Failure =>
  new Failure(EXIT.later, "interrupted", "The run was told to stop.", "The next run picks up where it left off.");

export function systemClock(stop = new AbortController().signal): Clock {
  return {
    stop,
    now: Date.now,
    sleep: (milliseconds) =>
      delay(milliseconds, undefined, { signal: stop }).catch(() => Promise.reject(interrupted())),
    deadline(milliseconds, expire) {
      const timer = setTimeout(expire, milliseconds);
      return () => clearTimeout(timer);
    },
  };
}
