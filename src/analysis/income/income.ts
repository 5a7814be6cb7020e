import * as z from "zod";
import type { Scope } from "../../journal/account.ts";
import { accountsIn, scopeOf } from "../../journal/account.ts";
import { coverageOf, whyNoSum } from "../../journal/coverage.ts";
import type { CashLeg, Entry } from "../../journal/entry.ts";
import { isFill, isOptionEntry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { booked, entriesIn, whyUnconverted } from "../../journal/journal.ts";
import type { Section } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { amount, day, flag, keysOf, list, maybeText, text } from "../../model/fields.ts";
import { compareText, groupBy } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { toCents, totalOf } from "../../model/micros.ts";
import { sum } from "../../model/money.ts";
import { monthsOf } from "../../model/period.ts";
import type { Unknown } from "../../model/unknown.ts";
import { explained, reasonFields, sectionLabels } from "../../model/unknown.ts";
import type { SymbolScope } from "../breakdown.ts";
import { accountFields, knownPartOf, knownPartSchema, named, symbolFilter } from "../breakdown.ts";
import { isBill } from "../gains/bills.ts";
import { piecesOf, whyUnknown } from "../gains/realized.ts";
import { interestKindOf, isTreasury } from "./interest.ts";
import type { Premium } from "./premium.ts";
import { premiumOf } from "./premium.ts";

const sumsSchema = z.object({
  dividends: amount("Gross, with payments in lieu."),
  payments_in_lieu: amount("The part of `dividends` paid for lent or borrowed shares."),
  withholding_tax: amount("Negative, less refunds."),
  interest: amount("Received less paid, with the discount on bills that were repaid or sold."),
  interest_paid: amount("The part of `interest` that was paid on borrowed money; negative."),
  treasury_interest: amount("The part of `interest` that came from US Treasury bills and bonds."),
  fees: amount("Negative. Commissions are not here."),
  other: amount("Cash transactions of a type that is not known."),
  return_of_capital: amount("Distributions that IBKR marks so. They lower the cost basis, and are not in `total`."),
  commissions: amount("On trades and conversions, less refunds; negative. They are not in `total`."),
  premium_collected: amount("For options sold to open, after commissions."),
  premium_paid_to_close: amount("Negative: to buy them back or settle them in cash."),
  premium_paid_for_hedges: amount(
    "For options bought on the same day, underlying and expiry as one that was sold, less what their sale brought. Other long options are left out.",
  ),
  premium_net: amount("`premium_collected` + `premium_paid_to_close` + `premium_paid_for_hedges`."),
  premium_realized: amount("Kept on the short options and hedges that ended. Never add it to realized gains."),
  premium_assigned: amount("The part of `premium_realized` that IBKR puts into the gain on the shares."),
  total: amount("`dividends` + `withholding_tax` + `interest` + `fees` + `other` + `premium_net`."),
  ...reasonFields,
});

const headlineSchema = z.object({
  from: day("First day."),
  covered: flag("The ledger has every weekday since, and IBKR's balances agree with it."),
  ...sumsSchema.shape,
});

export const incomeHeadlineSchema = z.object({
  mtd: headlineSchema.describe("The newest statement's month so far."),
  ytd: headlineSchema.describe("Its year so far."),
});

export const incomeSchema = z.object({
  totals: sumsSchema.describe("The accounts together."),
  known_part: knownPartSchema,
  accounts: list(z.object({ ...accountFields, ...sumsSchema.shape }), "Each account."),
  by_month: list(
    z.object({
      month: text("`YYYY-MM`."),
      ...sumsSchema.shape,
      partial: flag("The ledger lacks some of its days, or IBKR's balances differ from their rows."),
    }),
    "Oldest first.",
  ),
  by_symbol: list(
    z.object({
      symbol: maybeText("For options, the underlying. Null for interest and the like."),
      label: maybeText("The symbol, or the name of a bond or a bill."),
      ...sumsSchema.shape,
    }),
    "Largest total first. A symbol with nothing but commissions is left out.",
  ),
});

export type IncomeSums = z.infer<typeof sumsSchema>;
type Field = Exclude<keyof IncomeSums, "premium_net" | "total" | "reason" | "reason_code">;

/** One amount of an entry, in the household's currency. */
type Item = { entry: Entry; field: Field; amount: Micros; unknown?: Unknown };

const FIELDS: Partial<Record<CashLeg["category"], Field[]>> = {
  dividend: ["dividends"],
  payment_in_lieu: ["dividends", "payments_in_lieu"],
  return_of_capital: ["return_of_capital"],
  withholding: ["withholding_tax"],
  fee: ["fees"],
  other: ["other"],
  commission: ["commissions"],
};
const IN_TOTAL: Field[] = [
  "dividends",
  "withholding_tax",
  "interest",
  "fees",
  "other",
  "premium_collected",
  "premium_paid_to_close",
  "premium_paid_for_hedges",
];
const PREMIUM_FIELDS: Record<keyof Premium, Field> = {
  collected: "premium_collected",
  paid_to_close: "premium_paid_to_close",
  paid_for_hedges: "premium_paid_for_hedges",
  realized: "premium_realized",
  assigned: "premium_assigned",
};
const PREMIUM_PARTS = keysOf(PREMIUM_FIELDS);
const SECTIONS: Section[] = ["cash", "trades"];

function interestFields(entry: Entry): Field[] {
  if (interestKindOf(entry) === "margin") return ["interest", "interest_paid"];
  return isTreasury(entry) ? ["interest", "treasury_interest"] : ["interest"];
}

function itemsOf(journal: Journal, scope: SymbolScope): Item[] {
  const items: Item[] = [];
  function add(entry: Entry, field: Field, leg: CashLeg, why?: Unknown): void {
    if (leg.amount === 0) return;
    const amount = journal.rates.convert(leg.amount, entry, leg.currency);
    items.push({
      entry,
      field,
      amount,
      unknown: amount === null ? (why ?? whyUnconverted(entry, leg, journal.currency)) : undefined,
    });
  }
  for (const entry of entriesIn(journal, scope).filter(symbolFilter(scope.symbol))) {
    for (const leg of entry.cash)
      for (const field of leg.category === "interest" ? interestFields(entry) : (FIELDS[leg.category] ?? []))
        add(entry, field, leg);
    for (const piece of isBill(entry) ? piecesOf(journal, entry) : []) {
      const leg = { category: "interest", currency: entry.currency, amount: piece.discount ?? null } as const;
      const why = leg.amount === null ? whyUnknown(entry, piece, journal.currency) : undefined;
      for (const field of interestFields(entry)) add(entry, field, leg, why);
    }
    const option = isOptionEntry(entry) && booked(journal, entry);
    if (!option || !isFill(option)) continue;
    const premium = premiumOf(journal, option);
    for (const part of PREMIUM_PARTS.filter((name) => premium[name] !== 0)) {
      const { account, reportedOn: date, security, currency } = option;
      const why = { code: "premium_unknown", account_id: account.account_id, date, symbol: security.symbol } as const;
      add(
        entry,
        PREMIUM_FIELDS[part],
        { category: "trade", currency, amount: premium[part] },
        premium[part] === null ? why : undefined,
      );
    }
  }
  return items;
}

function sumsOf(items: Item[], scope: Pick<Scope, "accounts" | "period">): IncomeSums {
  const [noCash, noTrades] = SECTIONS.map((section) => whyNoSum(section, scope));
  const byField = groupBy(items, (item) => item.field);
  const total = (field: Field, lack: Unknown | undefined) =>
    lack ? null : toCents(totalOf(byField.get(field) ?? [], ({ amount }) => amount));
  const cash = {
    dividends: total("dividends", noCash),
    payments_in_lieu: total("payments_in_lieu", noCash),
    withholding_tax: total("withholding_tax", noCash),
    interest: total("interest", noCash),
    fees: total("fees", noCash),
  };
  const other = total("other", noCash);
  const [premium_collected, premium_paid_to_close] = [
    total("premium_collected", noTrades),
    total("premium_paid_to_close", noTrades),
  ];
  const premium_paid_for_hedges = total("premium_paid_for_hedges", noTrades);
  const premium_net = sum([premium_collected, premium_paid_to_close, premium_paid_for_hedges]);
  return {
    ...cash,
    premium_collected,
    premium_paid_to_close,
    premium_net,
    premium_realized: total("premium_realized", noTrades),
    premium_assigned: total("premium_assigned", noTrades),
    total: sum([cash.dividends, cash.withholding_tax, cash.interest, cash.fees, other, premium_net]),
    ...explained(noCash, noTrades, items.find(({ unknown }) => unknown)?.unknown),
    other,
    return_of_capital: total("return_of_capital", noCash),
    commissions: total("commissions", noCash ?? noTrades),
    premium_paid_for_hedges,
    interest_paid: total("interest_paid", noCash),
    treasury_interest: total("treasury_interest", noCash),
  };
}

export function incomeOf(journal: Journal, asked: SymbolScope) {
  const coverage = coverageOf(asked, SECTIONS);
  const scope = { ...asked, period: coverage.period };
  const items = itemsOf(journal, scope);
  const byAccount = groupBy(items, ({ entry }) => entry.account);
  const byMonth = groupBy(items, ({ entry }) => entry.reportedOn.slice(0, 7));
  const isBlind = SECTIONS.every((section) => whyNoSum(section, scope));
  const income: z.infer<typeof incomeSchema> = {
    totals: sumsOf(items, scope),
    known_part: knownPartOf(
      items.filter(({ field }) => IN_TOTAL.includes(field)),
      ({ amount }) => amount,
      ({ entry }) => `${entry.security?.symbol ?? "a payment"} on ${entry.reportedOn}`,
      SECTIONS.filter((section) => whyNoSum(section, scope)).map((section) => `some of ${sectionLabels([section])}`),
    ),
    accounts: accountsIn(scope).map((account) => ({
      ...named(account),
      ...sumsOf(byAccount.get(account) ?? [], { ...scope, accounts: [account] }),
    })),
    by_month: (isBlind ? [] : monthsOf(scope.period)).map(({ month, ...period }) => ({
      month,
      ...sumsOf(byMonth.get(month) ?? [], { ...scope, period }),
      // The first month is cut to the ledger, so its gap lies before the days that it has.
      partial: [...coverage.gaps, ...coverage.unexplained].some(
        ({ from, to }) => from.slice(0, 7) <= month && month <= to.slice(0, 7),
      ),
    })),
    by_symbol: [...groupBy(items, ({ entry }) => entry.security?.symbol ?? null)]
      .filter(([, own]) => own.some(({ field }) => field !== "commissions"))
      .map(([symbol, own]) => ({ symbol, label: own[0].entry.security?.name ?? symbol, ...sumsOf(own, scope) }))
      .sort((a, b) => (b.total ?? 0) - (a.total ?? 0) || compareText(a.symbol, b.symbol)),
  };
  return { ...coverage, ...income };
}

export function incomeHeadline(journal: Journal, asOf: Day): z.infer<typeof incomeHeadlineSchema> {
  const over = (name: string) => {
    const asked = scopeOf(journal.accounts, { period: name }, asOf);
    const { period, covered } = coverageOf(asked, SECTIONS);
    const scope = { ...asked, period };
    return { from: period.from, covered, ...sumsOf(itemsOf(journal, scope), scope) };
  };
  return { mtd: over("mtd"), ytd: over("ytd") };
}
