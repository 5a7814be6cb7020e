import * as z from "zod";
import type { JournalAccount } from "../../journal/account.ts";
import { accountsIn } from "../../journal/account.ts";
import { coverageByTradeDate, whyNoSum } from "../../journal/coverage.ts";
import type { Journal } from "../../journal/journal.ts";
import { amount, flag, list, text } from "../../model/fields.ts";
import { accountName, instrumentLabel } from "../../model/labels.ts";
import { compareText, concatenated, distinct, groupBy } from "../../model/lists.ts";
import type { Term } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { plus, toCents, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import type { Period } from "../../model/period.ts";
import { isSection1256, sixtyForty } from "../../model/section-1256.ts";
import type { Unknown } from "../../model/unknown.ts";
import { explained, reasonFields } from "../../model/unknown.ts";
import type { SymbolScope } from "../breakdown.ts";
import { accountFields, knownPartOf, knownPartSchema, named } from "../breakdown.ts";
import { usAccountsOf } from "../wash-sales/jurisdiction.ts";
import { washedIn } from "../wash-sales/stocks.ts";
import { isAllInterest, type Realized, realizedIn, realizedRecord, realizedSchema } from "./realized.ts";

const sumsSchema = z.object({
  realized: amount("IBKR's gain after its wash-sale adjustments: `short_term` + `long_term` + `term_unknown`."),
  short_term: amount("With 40% of the gain on Section 1256 contracts. Null without closed lots."),
  long_term: amount("With the other 60%. Null without closed lots."),
  term_unknown: amount("The part whose term neither IBKR nor the ledger's lots show."),
  wash_adjustment: amount("Losses that IBKR disallowed. It is already in the other figures."),
  bill_discount: amount("What IBKR gives as a gain on bills. It is interest, and in none of the other figures."),
  ...reasonFields,
});

export const gainsSchema = z.object({
  totals: sumsSchema
    .extend({
      after_wash_sales: amount(
        "`realized` with the wash sales that are certain and that IBKR does not see, as across accounts.",
      ),
    })
    .describe("Taxable accounts only."),
  known_part: knownPartSchema,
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

function sumsOf(rows: Realized[]) {
  const sums: Record<"realized" | Term | "none" | "washed" | "discount", Micros> = {
    realized: 0,
    short: 0,
    long: 0,
    none: 0,
    washed: 0,
    discount: 0,
  };
  for (const { entry, kind, realized, term, discount } of rows) {
    sums.realized = plus(sums.realized, realized);
    sums.discount = plus(sums.discount, discount);
    if (kind === "wash_sale") sums.washed = plus(sums.washed, realized);
    if (isSection1256(entry.instrument)) {
      const { short, long } = sixtyForty(realized);
      [sums.short, sums.long] = [plus(sums.short, short), plus(sums.long, long)];
    } else sums[term ?? "none"] = plus(sums[term ?? "none"], realized);
  }
  return sums;
}

/** `lack` makes all the sums unknown, and `leftOut` is only said. */
export function gainSums(rows: Realized[], lack: Unknown | undefined, leftOut?: Unknown): GainSums {
  const sums = sumsOf(rows);
  const total = (amount: Micros) => (lack ? null : toCents(amount));
  const unknown = rows.find((row) => row.unknown)?.unknown;
  const unsplit = rows.find(({ lacksLots, entry }) => lacksLots && !isSection1256(entry.instrument));
  const ofTerm = (amount: Micros) => (unknown || unsplit ? null : total(amount));
  const noLots =
    unsplit &&
    ({ code: "lots_missing", account_id: unsplit.entry.account.account_id, date: unsplit.closedOn } as const);
  return {
    realized: total(sums.realized),
    short_term: ofTerm(sums.short),
    long_term: ofTerm(sums.long),
    term_unknown: ofTerm(sums.none),
    wash_adjustment: unknown ? null : total(sums.washed),
    bill_discount: total(sums.discount),
    ...explained(lack ?? unknown ?? noLots, leftOut),
  };
}

/** Null if an account whose purchases could wash a loss has no trades in the ledger. */
function afterWashSales(journal: Journal, rows: Realized[], period: Period): Amount {
  const searched = accountsIn({ accounts: [...journal.cached(usAccountsOf).accounts], period });
  if (searched.some((account) => !account.has("trades"))) return null;
  const sales = distinct(rows.filter(({ kind }) => kind !== "wash_sale").map(({ entry }) => entry));
  const washed = totalOf(sales, (entry) => journal.rates.convert(washedIn(journal, entry), entry));
  return toCents(
    plus(
      totalOf(rows, (row) => row.realized),
      washed,
    ),
  );
}

const describeSale = ({ entry, closedOn }: Pick<Realized, "entry" | "closedOn">): string =>
  `${entry.instrument ? instrumentLabel(entry.instrument, closedOn) : ""} on ${closedOn}`;

/** The taxable accounts' sums, and what it takes to break them down. */
function realizedOf(journal: Journal, scope: SymbolScope) {
  const coverage = coverageByTradeDate(scope, ["trades", "corporate_actions"]);
  const { period } = coverage;
  // The period is not cut to the ledger here, since its first statement can report a trade of the days before it.
  const rows = realizedIn(journal, scope);
  const accounts = accountsIn({ ...scope, period });
  const byAccount = groupBy(rows, (row) => row.entry.account);
  const lackOf = (some: JournalAccount[]) => whyNoSum("trades", { accounts: some, period });
  const together = (some: JournalAccount[], leftOut?: Unknown) =>
    gainSums(concatenated(some.map((account) => byAccount.get(account) ?? [])), lackOf(some), leftOut);
  const {
    taxable = [],
    ira = [],
    unknown = [],
  } = Object.fromEntries(groupBy(accounts, (account) => account.tax_class));
  const leftOut = unknown[0] && ({ code: "tax_type_unknown", ...named(unknown[0]) } as const);
  const totals = taxable.length > 0 || accounts.length === 0 ? together(taxable, leftOut) : gainSums([], leftOut);
  return { coverage, totals, rows, accounts, taxable, ira, unknown, lackOf, together };
}

/** The totals of `gainsOf` alone. It lists nothing and matches no wash sale. */
export function gainTotals(journal: Journal, scope: SymbolScope) {
  const { coverage, totals } = realizedOf(journal, scope);
  return { ...coverage, totals };
}

export function gainsOf(journal: Journal, scope: SymbolScope) {
  const { coverage, totals, rows, accounts, taxable, ira, unknown, lackOf, together } = realizedOf(journal, scope);
  const { period } = coverage;
  const isTaxable = ({ entry }: Realized) => entry.account.tax_class === "taxable";
  const [taxableLack, otherLack] = [lackOf(taxable), lackOf([...ira, ...unknown])];
  const listed = rows.filter((row) => !isAllInterest(row));
  const gains: z.infer<typeof gainsSchema> = {
    totals: {
      ...totals,
      after_wash_sales: totals.realized === null ? null : afterWashSales(journal, rows.filter(isTaxable), period),
    },
    known_part: knownPartOf(
      rows.filter(isTaxable),
      (row) => row.realized,
      describeSale,
      taxable.filter((account) => !account.has("trades")).map((account) => `the trades of ${accountName(account)}`),
    ),
    iras: ira.length > 0 ? together(ira) : null,
    accounts: accounts.map((account) => ({ ...named(account), ...together([account]) })),
    by_symbol: [...groupBy(listed, isTaxable).values()]
      .flatMap((alike) => [...groupBy(alike, (row) => row.entry.security?.symbol).values()])
      .map((own) => ({
        symbol: own[0].entry.security?.symbol ?? "",
        taxable: isTaxable(own[0]),
        ...gainSums(own, isTaxable(own[0]) ? taxableLack : otherLack),
      }))
      .sort(
        (a, b) =>
          Number(b.taxable) - Number(a.taxable) ||
          (b.realized ?? 0) - (a.realized ?? 0) ||
          compareText(a.symbol, b.symbol),
      ),
    lots: listed.map(realizedRecord).sort((a, b) => compareText(b.closed_on, a.closed_on)),
  };
  return { ...coverage, ...gains };
}
