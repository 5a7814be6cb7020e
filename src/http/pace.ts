import type { Clock } from "../model/clock.ts";

export interface Limit {
  requests: number;
  per: number;
}

export type Paced = <Result>(send: () => Promise<Result>) => Promise<Result>;

/**
 * Holds requests back to a server's limits. `sent` has the times of the latest requests and is changed in place;
 * `remember` is called before each request goes out and after it ends, so that a later process can keep the pace.
 */
export function pacer(clock: Clock, limits: Limit[], sent: number[] = [], remember = () => {}): Paced {
  const kept = Math.max(...limits.map((limit) => limit.requests));
  let queue = Promise.resolve();

  async function takeTurn(): Promise<void> {
    // The cap keeps a clock that was set back from causing a long wait.
    const waits = limits.map(({ requests, per }) =>
      Math.min(per, (sent.at(-requests) ?? -Infinity) + per - clock.now()),
    );
    const wait = Math.max(...waits);
    if (wait > 0) await clock.sleep(wait);
    sent.push(clock.now());
    sent.splice(0, sent.length - kept);
    remember();
  }

  return async (send) => {
    queue = queue.then(takeTurn);
    await queue;
    try {
      return await send();
    } finally {
      // The server counted the request at some moment up to now, so now is the only safe time to count from.
      sent[sent.length - 1] = clock.now();
      remember();
    }
  };
}
