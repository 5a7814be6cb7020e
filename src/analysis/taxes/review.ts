import type { Scope } from "../../journal/account.ts";
import { accountsIn } from "../../journal/account.ts";
import type { Entry } from "../../journal/entry.ts";
import { isGrant } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { accountName } from "../../model/labels.ts";
import { distinct, groupBy } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { toCents, totalOf } from "../../model/micros.ts";
import { isFutureOrItsOption, isSection1256, isUsFuture } from "../../model/section-1256.ts";
import { inDollars, USD } from "../dollars.ts";
import { piecesOf, realizedIn } from "../gains/realized.ts";
import { hasTickerT, interestKindOf } from "../income/interest.ts";
import { issuerOf } from "../income/issuers.ts";
import { paidInLieu } from "./income.ts";
import type { ReviewItem } from "./schema.ts";

/* What a statement cannot settle about the year's entries. Questions about lots and about IRAs are raised where those are read. */

interface Question {
  code: string;
  concerns(entry: Entry): boolean;
  /** What is at stake: an entry's cash, or its realized gain. */
  stake: "cash" | "gain" | "unknown";
  text: string;
}

const closes = ({ gain }: Entry): boolean => gain !== 0;

const isOfUnknownIssuer = (entry: Entry): boolean =>
  entry.payment?.type === "interest" &&
  !!entry.instrument &&
  entry.currency === USD &&
  interestKindOf(entry) === "received" &&
  !issuerOf(entry);

const questionsAbout = (expenses: Set<Entry>, undated: Set<Entry>): Question[] => [
  {
    code: "section_1256",
    concerns: (entry) =>
      closes(entry) &&
      !isSection1256(entry.instrument) &&
      (!!entry.settlements || isFutureOrItsOption(entry.instrument)),
    stake: "gain",
    text: "This gain is on Form 8949, but belongs on Form 6781 if the contract is on a broad index or a future, and its exchange is qualified.",
  },
  {
    code: "section_1256",
    concerns: ({ instrument }) =>
      !!instrument && isFutureOrItsOption(instrument) && isSection1256(instrument) && !isUsFuture(instrument),
    stake: "gain",
    text: "This future is taken as a Section 1256 contract, but belongs on Form 8949 if it is on a single stock or a narrow index, or its exchange is not qualified.",
  },
  {
    code: "bond_discount",
    concerns: (entry) => closes(entry) && entry.instrument?.asset_class === "bond",
    stake: "gain",
    text: "This gain on a bond is taken as capital, though market discount would make some of it interest, and amortized premium would change the cost.",
  },
  {
    code: "treasury_or_not",
    concerns: (entry) => isOfUnknownIssuer(entry) && hasTickerT(entry),
    stake: "cash",
    text: "This is counted as ordinary interest, but is Treasury interest if the bond is the Treasury's and not AT&T's.",
  },
  {
    code: "municipal_or_not",
    concerns: (entry) => isOfUnknownIssuer(entry) && !hasTickerT(entry),
    stake: "cash",
    text: "This coupon is counted as ordinary interest, but is exempt from federal tax if the bond is municipal.",
  },
  {
    code: "dividend_year",
    concerns: (entry) => undated.has(entry) && entry.payment?.type === "dividend",
    stake: "cash",
    text: "This dividend of January is counted in the year of its payment, but belongs to the year before if a US fund or REIT declared it for that year. No statement has both its ex-date and its kind of stock.",
  },
  {
    code: "corporate_action",
    concerns: ({ kind, quantity }) => kind === "stock_merger" && quantity < 0,
    stake: "gain",
    text: "This is IBKR's gain on an exchange of shares, and the issuer's Form 8937 says how much of it is taxed.",
  },
  {
    code: "return_of_capital",
    concerns: ({ payment }) => payment?.type === "return_of_capital",
    stake: "cash",
    text: "A return of capital lowers the cost of the shares and is a gain beyond it, so check that IBKR's cost has it.",
  },
  {
    code: "paid_in_lieu",
    concerns: (entry) => expenses.has(entry),
    stake: "cash",
    text: "Dividends paid on a short sale are in no figure here: they are an expense, or part of the cost if the sale was closed within 45 days.",
  },
  {
    code: "other_income",
    concerns: ({ payment }) => payment?.type === "other",
    stake: "cash",
    text: "Cash transactions of a type that is not known are in no figure here, and `show activity` lists them.",
  },
  {
    code: "stock_grant",
    concerns: isGrant,
    stake: "unknown",
    text: "Granted shares are income when they vest, at their value then, and that is in no figure here.",
  },
  {
    code: "currency_gain",
    concerns: ({ kind }) => kind === "conversion",
    stake: "gain",
    text: "Currency was exchanged, and the ordinary gain or loss on that is not calculated here.",
  },
];

/**
 * One item for each question and security. `entries` are the taxable accounts' of the year, and `undated` are the
 * dividends of this January or the next whose tax year is not known.
 */
export function entryReview(journal: Journal, entries: Entry[], undated: Set<Entry>): ReviewItem[] {
  const gainOf = (entry: Entry): Micros =>
    entry.security ? totalOf(piecesOf(journal, entry), (piece) => piece.realized) : null;
  const all = undated.size > 0 ? distinct([...entries, ...undated]) : entries;
  return questionsAbout(paidInLieu(entries), undated).flatMap(({ code, concerns, stake, text }) =>
    [...groupBy(all.filter(concerns), ({ security }) => security)].map(([security, own]) => ({
      code,
      symbol: security?.symbol ?? null,
      amount:
        stake === "unknown"
          ? null
          : toCents(
              totalOf(own, (entry) => inDollars(journal, stake === "cash" ? entry.netCash : gainOf(entry), entry)),
            ),
      text,
    })),
  );
}

/** An account that is not known to be taxable or an IRA is in no figure. */
export const accountReview = (journal: Journal, scope: Scope): ReviewItem[] =>
  accountsIn(scope)
    .filter(({ tax_class }) => tax_class === "unknown")
    .map((account) => ({
      code: "tax_type_unknown",
      symbol: null,
      amount: account.has("trades")
        ? toCents(totalOf(realizedIn(journal, { ...scope, accounts: [account] }, USD), (row) => row.realized))
        : null,
      text: `The gains and income of ${accountName(account)} are left out until its \`tax_type\` in the config is "taxable".`,
    }));
