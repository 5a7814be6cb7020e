import type { JournalAccount } from "../../journal/account.ts";
import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { groupBy } from "../../model/lists.ts";
import { isUsFundOrReit } from "../income/issuers.ts";

/*
 * What a US fund or REIT declares for a day of October to December, and pays in January, is taxed in the old year.
 * That is 26 USC 852(b)(7) and 857(b)(9).
 */

const isJanuary = (day: Day | null): boolean => day?.slice(5, 7) === "01";
const isAutumn = (day: Day | null): boolean => (day?.slice(5, 7) ?? "") >= "10";

/** Undefined where the statements lack the ex-date or the kind of stock. `same` are the rows of one payment. */
function isOfOldYear(journal: Journal, same: [Entry, ...Entry[]]): boolean | undefined {
  const [{ account, security, date, currency }] = same;
  if (currency !== "USD" || !same.some(({ payment }) => payment?.type === "dividend")) return false;
  const accrued = () =>
    account.statements
      .flatMap(({ dividends_due }) => dividends_due)
      .find(({ pay_date, instrument }) => pay_date === date && journal.place(instrument).security === security);
  const exDate = same.find(({ payment }) => payment?.ex_date)?.payment?.ex_date ?? accrued()?.ex_date;
  if (exDate && !isAutumn(exDate)) return false;
  return isUsFundOrReit(same[0]) && (exDate ? true : undefined);
}

/** Picks out January's dividends with their withholding. The `moved` belong to the year before, and the `doubtful` may. */
export function januaryDividends(journal: Journal, entries: Entry[]): Record<"moved" | "doubtful", Set<Entry>> {
  const paid = entries.filter(
    ({ payment, date }) => (payment?.type === "dividend" || payment?.type === "withholding") && isJanuary(date),
  );
  const payments = groupBy(paid, ({ account, security, date }) => `${account.account_id} ${security?.symbol} ${date}`);
  const judged = groupBy(payments.values(), (same) => isOfOldYear(journal, same));
  return { moved: new Set(judged.get(true)?.flat()), doubtful: new Set(judged.get(undefined)?.flat()) };
}

/** A dividend of the year that has gone ex and that a fund is still to pay in January. */
export const unpaidFundDividend = (journal: Journal, account: JournalAccount, year: string) =>
  account.statements.at(-1)?.dividends_due.find(({ instrument, ex_date, pay_date }) => {
    if (!ex_date?.startsWith(year) || !isAutumn(ex_date) || !isJanuary(pay_date)) return false;
    return isUsFundOrReit({ account, security: journal.place(instrument).security, date: ex_date });
  });
