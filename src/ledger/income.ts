import * as z from "zod";
import type { CashEntry, Section } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import { amount, day, flag, list, maybeText, text } from "../model/fields.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { type Amount, sum, sumToCents } from "../model/money.ts";
import type { BookAccount, Books } from "./books.ts";
import { BOXES, coverageOf } from "./coverage.ts";
import { isWithin, type Period, type PeriodQuestion } from "./periods.ts";
import { premiumOf } from "./premium.ts";
import { accountFields, accountsIn, monthsOf, named, sumChecker, tickerOf } from "./tallies.ts";

const sumsSchema = z.object({
  dividends: amount("Gross, with payments in lieu."),
  payments_in_lieu: amount("The part of `dividends` paid for lent or borrowed shares."),
  withholding_tax: amount("Negative, less refunds."),
  interest: amount("Received less paid."),
  fees: amount("Negative. Commissions are not here."),
  premium_collected: amount("For options sold to open, after commissions. Long options are left out."),
  premium_paid_to_close: amount("Negative: to buy them back or settle them in cash."),
  premium_net: amount("Collected less paid."),
  premium_realized: amount("Kept on those that expired, were closed or were assigned. Never add it to realized gains."),
  premium_assigned: amount("The part of `premium_realized` that IBKR puts into the gain on the shares."),
  total: amount("`dividends` + `withholding_tax` + `interest` + `fees` + `premium_net`."),
  reason: maybeText("Why a figure is null."),
});

const headlineSchema = z.object({
  from: day("First day."),
  covered: flag("The ledger has every weekday since."),
  ...sumsSchema.shape,
});

export const incomeHeadlineSchema = z.object({
  mtd: headlineSchema.describe("The newest statement's month so far."),
  ytd: headlineSchema.describe("Its year so far."),
});

export const incomeSchema = z.object({
  totals: sumsSchema.describe("The accounts together."),
  accounts: list(z.object({ ...accountFields, ...sumsSchema.shape }), "Each account."),
  by_month: list(z.object({ month: text("`YYYY-MM`."), ...sumsSchema.shape }), "Oldest first."),
  by_symbol: list(
    z.object({
      symbol: maybeText("For options, the underlying. Null for interest and the like."),
      ...sumsSchema.shape,
    }),
    "Largest total first.",
  ),
});

export type IncomeSums = z.infer<typeof sumsSchema>;
type Field = Exclude<keyof IncomeSums, "premium_net" | "total" | "reason">;
type Entry = { account_id: string; date: Day; symbol: string | null; field: Field; amount: Amount; hasRate: boolean };

const CASH_FIELDS: Partial<Record<CashEntry["type"], Field[]>> = {
  dividend: ["dividends"],
  payment_in_lieu: ["dividends", "payments_in_lieu"],
  withholding: ["withholding_tax"],
  interest: ["interest"],
  fee: ["fees"],
};
const PREMIUM_PARTS = ["collected", "paid_to_close", "realized", "assigned"] as const;
const SECTIONS: Section[] = ["cash", "trades"];

/** Each amount in the period, in the household's currency. */
function entriesOf(books: Books, period: Period): Entry[] {
  const entries: Entry[] = [];
  const add = (
    row: Pick<CashEntry, "account_id" | "reported_on" | "currency" | "rate" | "instrument">,
    field: Field,
    stated: Amount,
  ) => {
    if (stated === 0 || !isWithin(period, row.reported_on)) return;
    const amount = books.converted(stated, row);
    const symbol = row.instrument && tickerOf(row.instrument);
    entries.push({
      account_id: row.account_id,
      date: row.reported_on,
      symbol,
      field,
      amount,
      hasRate: stated === null || amount !== null,
    });
  };
  for (const entry of books.cash) for (const field of CASH_FIELDS[entry.type] ?? []) add(entry, field, entry.amount);
  for (const premium of premiumOf(books))
    for (const part of PREMIUM_PARTS) add(premium.fill, `premium_${part}`, premium[part]);
  return entries;
}

const whyUnknown = ({ account_id, date, symbol, hasRate }: Entry): string =>
  hasRate
    ? `The premium on ${symbol} in ${account_id} on ${date} is unknown. It needs the opening trade or IBKR's cost, all fields of Trades, and for a cash settlement "${BOXES.option_events}".`
    : `An amount of ${account_id} on ${date} has no exchange rate.`;

function sumsOf(entries: Entry[], [noCash, noTrades]: (string | null)[]): IncomeSums {
  const byField = groupBy(entries, (entry) => entry.field);
  const total = (field: Field) =>
    (field.startsWith("premium") ? noTrades : noCash)
      ? null
      : sumToCents(byField.get(field)?.map(({ amount }) => amount) ?? []);
  const [dividends, withholding_tax, interest, fees] = [
    total("dividends"),
    total("withholding_tax"),
    total("interest"),
    total("fees"),
  ];
  const [premium_collected, premium_paid_to_close] = [total("premium_collected"), total("premium_paid_to_close")];
  const premium_net = sum([premium_collected, premium_paid_to_close]);
  const unknown = entries.find(({ amount }) => amount === null);
  return {
    dividends,
    payments_in_lieu: total("payments_in_lieu"),
    withholding_tax,
    interest,
    fees,
    premium_collected,
    premium_paid_to_close,
    premium_net,
    premium_realized: total("premium_realized"),
    premium_assigned: total("premium_assigned"),
    total: sum([dividends, withholding_tax, interest, fees, premium_net]),
    reason: [noCash, noTrades, unknown && whyUnknown(unknown)].filter(Boolean).join(" ") || null,
  };
}

function lacksOf(books: Books): (accounts: BookAccount[], period: Period) => (string | null)[] {
  const check = sumChecker(books);
  return (accounts, period) => SECTIONS.map((section) => check(section, accounts, period));
}

export function incomeOf(books: Books, question: PeriodQuestion, asOf: Day) {
  const asked = coverageOf(books, SECTIONS).asked(question, asOf);
  const { period } = asked;
  const entries = entriesOf(books, period);
  const lacks = lacksOf(books);
  const lacking = lacks(books.accounts, period);
  const byAccount = groupBy(entries, (entry) => entry.account_id);
  const byMonth = groupBy(entries, (entry) => entry.date.slice(0, 7));
  const income: z.infer<typeof incomeSchema> = {
    totals: sumsOf(entries, lacking),
    accounts: accountsIn(books.accounts, period).map((account) => ({
      ...named(account),
      ...sumsOf(byAccount.get(account.account_id) ?? [], lacks([account], period)),
    })),
    by_month: (lacking.every(Boolean) ? [] : monthsOf(period)).map(({ month, ...days }) => ({
      month,
      ...sumsOf(byMonth.get(month) ?? [], lacks(books.accounts, days)),
    })),
    by_symbol: [...groupBy(entries, (entry) => entry.symbol)]
      .map(([symbol, own]) => ({ symbol, ...sumsOf(own, lacking) }))
      .sort((a, b) => (b.total ?? 0) - (a.total ?? 0) || compareText(a.symbol, b.symbol)),
  };
  return { ...asked, ...income };
}

export function incomeHeadline(books: Books, asOf: Day): z.infer<typeof incomeHeadlineSchema> {
  const coverage = coverageOf(books, SECTIONS);
  const [mtd, ytd] = [coverage.asked({ period: "mtd" }, asOf), coverage.asked({ period: "ytd" }, asOf)];
  const entries = entriesOf(books, ytd.period);
  const lacks = lacksOf(books);
  const over = ({ period, covered }: typeof ytd) => {
    const own = entries.filter(({ date }) => isWithin(period, date));
    return { from: period.from, covered, ...sumsOf(own, lacks(books.accounts, period)) };
  };
  return { mtd: over(mtd), ytd: over(ytd) };
}
