/** Jumps to the end of the earliest sleep whenever no request is under way, so that no test waits. */
export function simulatedClock(start) {
  let now = Date.parse(start);
  const sleepers = [];
  const deadlines = new Set();
  const stopping = new AbortController();
  const advance = () =>
    setImmediate(() => {
      if (deadlines.size > 0 || sleepers.length === 0) return;
      const { until, wake } = sleepers.sort((a, b) => a.until - b.until).shift();
      now = Math.max(now, until);
      wake();
      setImmediate(advance);
    });
  return {
    stop: stopping.signal,
    now: () => now,
    sleep: (milliseconds) =>
      new Promise((wake) => {
        sleepers.push({ until: now + milliseconds, wake });
        setImmediate(advance);
      }),
    deadline(_milliseconds, expire) {
      deadlines.add(expire);
      return () => {
        deadlines.delete(expire);
        advance();
      };
    },
    set(instant) {
      now = typeof instant === "number" ? instant : Date.parse(instant);
    },
    /** Lets the time of every request under way run out. */
    expire() {
      for (const expire of deadlines) expire();
    },
  };
}
