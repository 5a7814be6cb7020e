import * as z from "zod";
import type { Day } from "../model/dates.ts";
import { amount, flag, list, maybeText, text } from "../model/fields.ts";
import { compareText, distinct, groupBy } from "../model/lists.ts";
import { cents, sumToCents } from "../model/money.ts";
import { isIra } from "../model/preferences.ts";
import type { BookAccount, Books } from "./books.ts";
import { BOXES, coverageOf } from "./coverage.ts";
import { askedPeriod, type PeriodQuestion } from "./periods.ts";
import { type Realized, realizedIn, realizedSchema } from "./realized.ts";
import { accountFields, accountsIn, named, sumChecker } from "./tallies.ts";

const sumsSchema = z.object({
  realized: amount("IBKR's gain after its wash-sale adjustments: `short_term` + `long_term` + `term_unknown`."),
  short_term: amount("Null without closed lots."),
  long_term: amount("Null without closed lots."),
  term_unknown: amount("The part that IBKR gives no term for, such as a merger's."),
  wash_adjustment: amount("Losses that IBKR disallowed. It is already in the other figures."),
  reason: maybeText("Why a figure is null, or what it leaves out."),
});

export const gainsSchema = z.object({
  totals: sumsSchema.describe("Taxable accounts only."),
  iras: sumsSchema.nullable().describe("The IRAs together. Null if there are none."),
  accounts: list(z.object({ ...accountFields, ...sumsSchema.shape }), "Each account."),
  by_symbol: list(
    z.object({
      symbol: text("For options, the underlying."),
      taxable: flag("Of the taxable accounts, and so in `totals`. The others have a row of their own."),
      ...sumsSchema.shape,
    }),
    "Taxable first, then the largest gain.",
  ),
  lots: list(realizedSchema, "Each piece of the gain in all accounts, newest first, in the household's currency."),
});

export type GainSums = z.infer<typeof sumsSchema>;

function whyUnknown({ account_id, label, closed_on, kind, lacksRate }: Realized): string {
  const which = `The gain on ${label} in ${account_id} on ${closed_on}`;
  if (lacksRate) return `${which} has no exchange rate.`;
  if (kind === "cash_settlement") return `${which} needs IBKR's cost and its row in "${BOXES.option_events}".`;
  return `${which} is not stated: IBKR's profit figures were not ready, or Realized P/L is not ticked. Fetch that day again.`;
}

function sumsOf(rows: Realized[], lack: string | null): GainSums {
  const total = (isWanted: (row: Realized) => boolean) =>
    lack ? null : sumToCents(rows.filter(isWanted).map((row) => row.realized));
  const unknown = rows.find(({ realized }) => realized === null);
  const unsplit = rows.find(({ lacksLots }) => lacksLots);
  const ofTerm = (wanted: Realized["term"]) => (unknown || unsplit ? null : total(({ term }) => term === wanted));
  const noLots =
    unsplit &&
    `A trade of ${unsplit.account_id} on ${unsplit.closed_on} has no closed lots. Tick "Closed Lots" under Trades.`;
  return {
    realized: total(() => true),
    short_term: ofTerm("short"),
    long_term: ofTerm("long"),
    term_unknown: ofTerm(null),
    wash_adjustment: unknown ? null : total(({ kind }) => kind === "wash_sale"),
    reason: lack ?? (unknown && whyUnknown(unknown)) ?? noLots ?? null,
  };
}

export function gainsOf(books: Books, question: PeriodQuestion, asOf: Day) {
  const asked = coverageOf(books, ["trades", "corporate_actions"]).asked(question, asOf);
  const { period } = asked;
  // The ledger's first statement can report a trade of the days before it.
  const rows = realizedIn(books, { from: askedPeriod(question, asOf).from, to: period.to });
  const check = sumChecker(books);
  const accounts = accountsIn(books.accounts, period);
  const byAccount = groupBy(rows, (row) => row.account_id);
  const together = (some: BookAccount[]) =>
    sumsOf(
      some.flatMap(({ account_id }) => byAccount.get(account_id) ?? []),
      check("trades", some, period),
    );

  const taxable = accounts.filter(({ tax_type }) => tax_type === "taxable");
  const iras = accounts.filter(({ tax_type, customer_type }) => isIra(tax_type, customer_type));
  const unsure = accounts.find(
    ({ tax_type, customer_type }) => tax_type !== "taxable" && !isIra(tax_type, customer_type),
  );
  const leftOut =
    unsure &&
    `${unsure.account_id} is not in the taxable total, since its tax type is ${unsure.tax_type}. If it is taxed, set accounts.${unsure.account_id}.tax_type to "taxable".`;
  const taxed = taxable.length > 0 || accounts.length === 0 ? together(taxable) : sumsOf([], leftOut ?? null);

  const taxableIds = new Set(taxable.map(({ account_id }) => account_id));
  const others = accounts.filter(({ account_id }) => !taxableIds.has(account_id));
  const [taxableLack, otherLack] = [check("trades", taxable, period), check("trades", others, period)];
  const gains: z.infer<typeof gainsSchema> = {
    totals: { ...taxed, reason: distinct([taxed.reason, leftOut]).filter(Boolean).join(" ") || null },
    iras: iras.length > 0 ? together(iras) : null,
    accounts: accounts.map((account) => ({ ...named(account), ...together([account]) })),
    by_symbol: [...groupBy(rows, (row) => `${taxableIds.has(row.account_id)} ${row.ticker}`).values()]
      .map((own) => {
        const isTaxable = taxableIds.has(own[0].account_id);
        return { symbol: own[0].ticker, taxable: isTaxable, ...sumsOf(own, isTaxable ? taxableLack : otherLack) };
      })
      .sort(
        (a, b) =>
          Number(b.taxable) - Number(a.taxable) ||
          (b.realized ?? 0) - (a.realized ?? 0) ||
          compareText(a.symbol, b.symbol),
      ),
    lots: rows
      .map(({ ticker, lacksLots, lacksRate, ...row }) => ({ ...row, realized: cents(row.realized) }))
      .sort((a, b) => compareText(b.closed_on, a.closed_on)),
  };
  return { ...asked, ...gains };
}
