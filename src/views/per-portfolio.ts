import type { Portfolio } from "../query/data.ts";

/** A server answers many questions from one portfolio. It never changes: new data, or a new day, makes a new one. */
export function perPortfolio<Result>(work: (portfolio: Portfolio) => Result): (portfolio: Portfolio) => Result {
  const results = new WeakMap<Portfolio, Result>();
  return (portfolio) => {
    const result = results.get(portfolio) ?? work(portfolio);
    results.set(portfolio, result);
    return result;
  };
}
