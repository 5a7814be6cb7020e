import * as z from "zod";
import type { Section } from "../model/activity.ts";
import { addDays, earlier } from "../model/dates.ts";
import { maybeText, text } from "../model/fields.ts";
import type { Instrument } from "../model/instrument.ts";
import { pick } from "../model/lists.ts";
import { TAX_TYPES } from "../model/preferences.ts";
import type { BookAccount, Books } from "./books.ts";
import { BOXES } from "./coverage.ts";
import { askedPeriod, overlap, type Period } from "./periods.ts";
import { spanFinder } from "./spans.ts";

/* What returns, income and gains share: the ways to divide an answer, and when a sum is not known. */

export const accountFields = {
  account_id: text("IBKR's account id."),
  alias: maybeText("Its name in the config."),
  tax_type: z.enum(TAX_TYPES).describe("From the config, or else from IBKR's customer type."),
};

export const named = (account: BookAccount) => pick(account, "account_id", "alias", "tax_type");

export const accountsIn = (accounts: BookAccount[], period: Period): BookAccount[] =>
  accounts.filter(({ ended_on }) => ended_on === null || ended_on >= period.from);

/** An option counts for its underlying. */
export const tickerOf = ({ option, symbol }: Instrument): string => option?.underlying ?? symbol;

/** The part of each month that is in a period. */
export function monthsOf({ from, to }: Period): (Period & { month: string })[] {
  const months = [];
  for (let first = from; first <= to; ) {
    const month = first.slice(0, 7);
    const last = askedPeriod({ period: month }, to).to;
    months.push({ month, from: first, to: earlier(last, to) });
    first = addDays(last, 1);
  }
  return months;
}

/** Says why a sum over a section is unknown: an account never had it, or no day of the period has. Else null. */
export function sumChecker(books: Books): (section: Section, accounts: BookAccount[], period: Period) => string | null {
  const spansOf = spanFinder(books);
  return (section, accounts, period) => {
    const ids = accountsIn(accounts, period).map(({ account_id }) => account_id);
    const unticked = ids.find((id) => spansOf(id, section).length === 0);
    if (unticked) return `No statement of ${unticked} has "${BOXES[section]}". Tick it in the Flex query.`;
    const isSeen = ids.some((id) => spansOf(id, section).some((span) => overlap(span, period)));
    return isSeen ? null : `The ledger has "${BOXES[section]}" for none of these days.`;
  };
}
