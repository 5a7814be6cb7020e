import Big from "big.js";

/**
 * Amounts rest as JSON numbers and are worked on in decimal, here only.
 * Null is unknown, and so is anything computed from it.
 */
export type Amount = number | null;

const Decimal = Big();

/** Adding 0 turns -0 into 0. */
const toNumber = (value: Big): number => value.toNumber() + 0;

/**
 * Nearly all amounts are whole millionths, which add up and multiply exactly, and much faster, as integers. Up to 15
 * digits, the number that a last division gives is the exact decimal's.
 */
const MILLION = 1e6;
const isInMillionths = (value: number): boolean =>
  Math.abs(value) < 1e8 && Math.round(value * MILLION) / MILLION === value;

export function sum(values: Iterable<Amount>): Amount {
  let millionths = 0;
  let rest: Big | undefined;
  for (const value of values) {
    if (value === null) return null;
    if (isInMillionths(value) && Math.abs(millionths) < 9e14) millionths += Math.round(value * MILLION);
    else rest = rest ? rest.plus(value) : new Decimal(value);
  }
  return rest ? toNumber(rest.plus(millionths / MILLION)) : millionths / MILLION;
}

export const minus = (a: Amount, b: Amount): Amount => (b === null ? null : sum([a, -b]));

export function times(a: Amount, b: Amount): Amount {
  if (a === null || b === null) return null;
  const exact =
    a === 0 || Math.abs(b) === 1 || (Number.isInteger(a) && Number.isInteger(b) && Number.isSafeInteger(a * b));
  if (exact) return a * b + 0;
  const [part, count] = Number.isInteger(b) ? [a, b] : [b, a];
  return Number.isInteger(count) && isInMillionths(part) && Math.abs(a * b) < 1e8
    ? (Math.round(part * MILLION) * count) / MILLION + 0
    : toNumber(new Decimal(a).times(b));
}

const SCALES = Array.from({ length: 15 }, (_, places) => 10 ** places);

/**
 * Rounds half away from zero. Away from a tie, the floating-point estimate is sure to round as the exact value does,
 * and is many times faster.
 */
function rounded(estimate: number, places: number, exact: () => Big): number {
  const scale = SCALES[places] ?? 10 ** places;
  const scaled = estimate * scale;
  const nearest = Math.round(scaled);
  // Two operands, one operation and the scaling are each off by at most 1.2e-16 of their size.
  const isSure = Math.abs(scaled - nearest) < 0.49 - Math.abs(scaled) * 1e-15;
  return isSure ? nearest / scale + 0 : toNumber(exact().round(places));
}

export const divide = (a: Amount, b: Amount, places = 14): Amount =>
  a === null || !b ? null : rounded(a / b, places, () => new Decimal(a).div(b));

/** Nothing is worth nothing in any currency, so a zero needs no rate. */
export function convert(value: Amount, rate: Amount): Amount {
  if (value === null || rate === null) return value !== null && cents(value) === 0 ? 0 : null;
  return rounded(value * rate, 2, () => new Decimal(value).times(rate));
}

export const cents = (value: Amount): Amount => convert(value, 1);

/** How often `size` fits into `quantity`. Fractions are cut first, so that 99.9999 shares never round up to a lot. */
export const wholeTimes = (quantity: number, size: number): number =>
  quantity <= 0 ? 0 : Math.floor(Number.isInteger(size) ? Math.floor(quantity) / size : (divide(quantity, size) ?? 0));

/** A fraction of a positive whole, to six places. It is not money, so floating point serves. */
export const ratio = (part: Amount, whole: Amount): Amount =>
  part === null || whole === null || whole <= 0 ? null : Math.round((part / whole) * 1e6) / 1e6 + 0;

const DECIMAL = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?$/;
const WITH_THOUSANDS = /^[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$/;

/** Undefined for text that is not a number, or is too large for a JSON number to hold its units exactly. */
export function parseAmount(text: string): number | undefined {
  if (text.length > 64) return undefined;
  const value = DECIMAL.test(text) ? Number(text) : WITH_THOUSANDS.test(text) ? Number(text.replaceAll(",", "")) : NaN;
  return Math.abs(value) < 1e15 ? value + 0 : undefined;
}
