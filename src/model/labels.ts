import { type Day, daysBetween } from "./dates.ts";
import { type Instrument, isPricedInPercent } from "./instrument.ts";
import { parseOptionSymbol } from "./option-symbol.ts";

/* Formats numbers, dates, instruments and codes for people to read. */

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export const monthName = (day: string): string => MONTHS[Number(day.slice(5, 7)) - 1] ?? "";

const withCommas = (digits: string): string =>
  /^-?\d{4}/.test(digits) ? digits.replace(/(?<=^-?\d+)(?=(?:\d{3})+(?!\d))/g, ",") : digits;

/** Formats a number without the exponent that String() uses below a millionth. */
export const plainNumber = (value: number): string =>
  value !== 0 && Math.abs(value) < 1e-6 ? value.toFixed(12).replace(/\.?0+$/, "") : String(value);

export const quantity = (value: number | null): string => (value === null ? "unknown" : withCommas(plainNumber(value)));
export const money = (value: number | null): string =>
  value === null ? "unknown" : withCommas(value.toFixed(2).replace(/^-(?=0\.00$)/, ""));

/** As in "1 share" and "1,200 shares". */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${quantity(count)} ${count === 1 ? noun : plural}`;

/** As in "KO, PEP and 3 more". */
export const listOf = (names: string[], most = 10): string =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

/** Returns "Jan 8", adding the year if the date is over ten months from `near` and so could be ambiguous. */
export function shortDate(day: Day, near: Day): string {
  const isFar = Math.abs(daysBetween(near, day)) > 305;
  return `${monthName(day)} ${Number(day.slice(8))}${isFar ? ` '${day.slice(2, 4)}` : ""}`;
}

type Labelled = Pick<Instrument, "symbol" | "asset_class" | "option"> & { description?: string | null };

/** Returns "INTC Jan 8 33 put", or with a count "2 INTC Jan 8 33 puts". A bill or bond uses its description. */
export function instrumentLabel({ symbol, asset_class, option, description }: Labelled, near: Day, count?: number) {
  const before = count === undefined ? "" : `${quantity(Math.abs(count))} `;
  if (!option?.underlying || !option.right || !option.expiry || option.strike === null)
    return before + ((isPricedInPercent(asset_class) && description) || symbol);
  // An adjusted contract keeps its own root, since it does not deliver what the standard one does.
  const name = option.root && /\d$/.test(option.root) ? option.root : option.underlying;
  const plural = count === undefined || Math.abs(count) === 1 ? "" : "s";
  return `${before}${name} ${shortDate(option.expiry, near)} ${plainNumber(option.strike)} ${option.right}${plural}`;
}

/** Labels a row that has only a symbol. A US option's symbol contains its expiry, strike and right. */
export function symbolLabel(symbol: string, near: Day): string {
  const terms = parseOptionSymbol(symbol);
  const option = terms && { ...terms, underlying: terms.root, underlying_conid: null };
  return instrumentLabel({ symbol, asset_class: "option", option }, near);
}

export const signedMoney = (value: number | null): string =>
  (value !== null && value >= 0.005 ? "+" : "") + money(value);

export const percent = (value: number | null, places = 1): string =>
  value === null ? "unknown" : `${withCommas((value * 100).toFixed(places).replace(/^-(?=0\.0*$)/, ""))}%`;

export const signedPercent = (value: number | null): string =>
  (value !== null && value >= 0.00005 ? "+" : "") + percent(value, 2);

export const accountName = ({ account_id, alias }: { account_id: string; alias?: string | null }): string =>
  alias ?? account_id;

const WORDS = new Map([
  ["flex_backup", "end-of-day statement"],
  ["cpapi_live", "live from the gateway"],
  ["roth_ira", "Roth IRA"],
  ["traditional_ira", "Traditional IRA"],
  ["iras", "all IRAs"],
  ["cfd", "CFD"],
]);

/** Returns the display name of a JSON code, such as a source, a tax type or an asset class. */
export const inWords = (code: string): string => WORDS.get(code) ?? code.replaceAll("_", " ");

/** "Jan 8, 2027". */
export const longDate = (day: Day): string => `${shortDate(day, day)}, ${day.slice(0, 4)}`;
