import type { Entry } from "../../journal/entry.ts";
import { isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { type Day, daysBetween } from "../../model/dates.ts";
import { compareText, distinct, groupBy } from "../../model/lists.ts";
import { type Amount, divide, parseAmount } from "../../model/money.ts";
import type { Security } from "../../model/security.ts";

/* The regular dividends that a stock has paid or announced to any of the household's accounts. */

export interface KnownDividend {
  ex_date: Day | null;
  pay_date: Day | null;
  per_share: Amount;
  currency: string | null;
}

export interface DividendRecord {
  /** Oldest first. One dividend is here once for each row that tells of it. */
  dividends: KnownDividend[];
  /** The newest stated amount, for one of today's shares. */
  perShare: Amount;
}

const PER_SHARE = /\b(\d{1,9}(?:\.\d{1,9})?) PER SHARE/i;
const IRREGULAR = /\((bonus|special|extra)|capital gain/i;
const LONGEST_SILENCE = 400;

function* paidDividends(entries: Entry[]): Generator<KnownDividend> {
  for (const { payment, kind } of entries) {
    if (!payment || kind !== "dividend" || payment.type === "withholding" || payment.amount <= 0) continue;
    const { ex_date, date, description, currency } = payment;
    if (IRREGULAR.test(description ?? "")) continue;
    yield {
      ex_date,
      pay_date: date,
      per_share: parseAmount(PER_SHARE.exec(description ?? "")?.[1] ?? "") ?? null,
      currency,
    };
  }
}

/** Each day's split, as new shares for one old. The ratio is null where IBKR does not say. */
const splitsOf = (entries: Entry[]): Map<Day, Amount> =>
  new Map(
    entries
      .filter((entry) => entry.actions?.[0]?.kind === "split" && !isOptionEntry(entry) && !entry.cancellation)
      .map(({ date, ratio }) => [date, ratio ?? null]),
  );

const dayOf = ({ ex_date, pay_date }: KnownDividend): Day => ex_date ?? pay_date ?? "";

/** The last of some dates and the days between them, if there are two or more and they have not stopped. */
export function rhythmOf(days: Day[], today: Day): { last: Day; spacing: number } | undefined {
  const dates = distinct(days).sort().slice(-5);
  const gaps = dates.slice(1).map((date, index) => daysBetween(dates[index] ?? date, date));
  // The lower median, since a dividend that was missed while the stock was not held doubles a gap.
  const spacing = gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1];
  const last = dates.at(-1);
  return last && spacing && daysBetween(last, today) <= LONGEST_SILENCE ? { last, spacing } : undefined;
}

/** Returns the function that gives a security's dividends, as they were known on `today`. */
export function dividendRecords(journal: Journal, today: Day): (security: Security) => DividendRecord {
  const accrued = groupBy(
    journal.accounts.flatMap(({ statements }) =>
      statements.flatMap(({ to, dividends_due }) => (to <= today ? dividends_due : [])),
    ),
    ({ instrument }) => journal.place(instrument).security,
  );
  return (security) => {
    const entries = (journal.securities().get(security)?.entries ?? []).filter(({ reportedOn }) => reportedOn <= today);
    const dividends: KnownDividend[] = [...paidDividends(entries), ...(accrued.get(security) ?? [])];
    if (dividends.length === 0) return { dividends, perShare: null };
    dividends.sort((a, b) => compareText(dayOf(a), dayOf(b)));
    const paid = dividends.findLast(({ per_share }) => per_share !== null);
    const since = [...splitsOf(entries)].filter(([date]) => paid && date >= dayOf(paid));
    return { dividends, perShare: since.reduce((each, [, ratio]) => divide(each, ratio, 6), paid?.per_share ?? null) };
  };
}
