import { calendarDay, type Day } from "./dates.ts";
import { memoize } from "./lists.ts";

export interface UsOption {
  root: string;
  right: "call" | "put";
  strike: number;
  expiry: Day;
}

/** The root is padded to six characters, but the gateway and editors collapse the padding. */
const US_OPTION = /^([A-Z0-9.]{1,6}) {0,5}(\d\d)(\d\d)(\d\d)([CP])(\d{8})$/;

export function parseOptionSymbol(symbol: string): UsOption | null {
  const [, root, year, month, day, right, strike] = US_OPTION.exec(symbol) ?? [];
  const expiry = root && calendarDay(2000 + Number(year), Number(month), Number(day));
  if (!root || !expiry || Number(strike) === 0) return null;
  return { root, right: right === "C" ? "call" : "put", strike: Number(strike) / 1000, expiry };
}

export function formatOptionSymbol({ root, right, strike, expiry }: UsOption): string {
  const thousandths = String(Math.round(strike * 1000)).padStart(8, "0");
  return `${root.padEnd(6)}${expiry.slice(2).replaceAll("-", "")}${right === "call" ? "C" : "P"}${thousandths}`;
}

/** `BRK B` at IBKR is `BRKB` at OCC. A suffix is never cut: `BAC PRL` is not `BAC`. */
export const plainTicker = (symbol: string): string => symbol.toUpperCase().replace(/[ ./-]/g, "");

/** OCC appends a digit to the root of adjusted and mini contracts, and prefixes one to the root of FLEX options. */
export const tickerOfRoot = memoize((root: string): string => root.replace(/^\d|\d$/g, ""));

/** The parts of OCC's list that we use. Tickers are normalized by `plainTicker`. */
export interface OptionDirectory {
  fetched_on: Day;
  /** What each option root delivers: its own ticker for a standard series, perhaps several stocks after a spin-off. */
  underlyings: Map<string, string[]>;
  /** Every stock that any series delivers. */
  stocks: Set<string>;
}

export const optionDirectory = (fetchedOn: Day, underlyings: Map<string, string[]>): OptionDirectory => ({
  fetched_on: fetchedOn,
  underlyings,
  stocks: new Set([...underlyings.values()].flat()),
});
