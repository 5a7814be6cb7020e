import type { Scope } from "../../journal/account.ts";
import { accountsIn } from "../../journal/account.ts";
import type { Coverage } from "../../journal/coverage.ts";
import { coverageByTradeDate, coverageOf, describeGap } from "../../journal/coverage.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Section } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import { addDays, weekdayOnOrBefore } from "../../model/dates.ts";
import { accountName } from "../../model/labels.ts";
import { minus, sum } from "../../model/money.ts";
import { isWithin } from "../../model/period.ts";
import { explain } from "../../model/unknown.ts";
import { named } from "../breakdown.ts";
import { lotReview } from "../tax-lots/review.ts";
import { usAccountsOf } from "../wash-sales/jurisdiction.ts";
import { windowAround } from "../wash-sales/window.ts";
import { januaryDividends, unpaidFundDividend } from "./fund-dividends.ts";
import { taxIncomeOf } from "./income.ts";
import { irasOf } from "./iras.ts";
import { accountReview, entryReview } from "./review.ts";
import { capitalGainsOf } from "./schedule-d.ts";
import type { FormRow, ReviewItem, Taxes } from "./schema.ts";

const SECTIONS: Section[] = ["trades", "cash", "corporate_actions"];

/** The year whose return is being prepared: the one before, until that return is due. */
export const defaultTaxYear = (today: Day): string =>
  String(Number(today.slice(0, 4)) - Number(today.slice(5) <= "04-15"));

/** A purchase in any of the household's accounts can wash a loss, so all of them count, whichever were asked about. */
function whyWindowIsOpen(journal: Journal, scope: Scope): string | undefined {
  const { period, asOf } = scope;
  const lastDay = windowAround(period.to).to;
  if (asOf < weekdayOnOrBefore(lastDay))
    return `A purchase up to ${lastDay} can still wash a loss of the year, and the newest statement is of ${asOf}.`;
  const accounts = [...journal.cached(usAccountsOf).accounts];
  const days = { from: period.from, to: weekdayOnOrBefore(lastDay) };
  const { gaps, missing_sections, covered } = coverageOf({ ...scope, accounts, period: days }, ["trades"]);
  const [account_id] = missing_sections[0]?.account_ids ?? [];
  if (account_id) return explain({ code: "section_missing", account_id, sections: ["trades"] });
  if (gaps[0]) return describeGap(gaps[0]);
  return covered
    ? undefined
    : `The trades up to ${lastDay} are not known to agree with IBKR's balances. See \`show accounts\`.`;
}

/** A purchase in December washes a loss in January, so the days before the year count too. */
function beforeTheYear(journal: Journal, scope: Scope, form: FormRow[]): ReviewItem[] {
  const { period } = scope;
  const { from } = windowAround(period.from);
  const days = { from, to: addDays(period.from, -1) };
  const losses = form.filter(({ sold_on, gain }) => (gain ?? 0) < 0 && sold_on <= windowAround(days.to).to);
  const accounts = [...journal.cached(usAccountsOf).accounts];
  const [gap] = losses.length > 0 ? coverageOf({ ...scope, accounts, period: days }, ["trades"]).gaps : [];
  if (!gap) return [];
  const text = `A purchase from ${from} to ${days.to} may have washed January's losses, and the ledger lacks some of those days.`;
  return [
    { code: "wash_sales_not_searched", symbol: null, amount: minus(0, sum(losses.map(({ gain }) => gain))), text },
  ];
}

function notApplicable(reason: string | undefined): Taxes {
  return {
    applies: false,
    final: false,
    final_reason: `This report is for a US return. ${reason ?? "The household has no account."} \`show gains\` and \`show income\` give the year's figures.`,
    broker: null,
    adjustments: null,
    schedule_d: null,
    known_part: null,
    form_8949: null,
    section_1256: null,
    income: null,
    iras: null,
    review: null,
  };
}

/** The scope's period is a calendar year. A US taxpayer is taxed on every account, so one US account brings in the rest. */
export function taxesOf(journal: Journal, scope: Scope): Coverage & Taxes {
  const coverage = coverageByTradeDate(scope, SECTIONS);
  const us = journal.cached(usAccountsOf);
  if (us.accounts.size === 0) return { ...coverage, ...notApplicable(us.leftOut[0]?.reason) };

  const accounts = accountsIn(scope);
  const taxable = { ...scope, accounts: accounts.filter(({ tax_class }) => tax_class === "taxable") };
  const untyped = accounts.find(({ tax_class }) => tax_class === "unknown");
  const leftOut = untyped && ({ code: "tax_type_unknown", ...named(untyped) } as const);
  const chosen = new Set(taxable.accounts);
  const days = { ...scope.period, to: addDays(scope.period.to, 31) };
  const withJanuary = journal
    .entries()
    .filter((one) => isWithin(days, one.date) && chosen.has(one.account) && !one.cancellation);
  const { moved, doubtful } = januaryDividends(journal, withJanuary);
  // A moved dividend of this January goes to last year, and one of next January comes into this year.
  const entries = withJanuary.filter((one) => one.date <= scope.period.to !== moved.has(one));
  const [unpaid] = taxable.accounts.flatMap((one) => unpaidFundDividend(journal, one, days.from.slice(0, 4)) ?? []);

  const gains = capitalGainsOf(journal, taxable, leftOut);
  const income = taxIncomeOf(journal, taxable, entries, leftOut);
  const { iras, review: iraReview } = irasOf(journal, scope);
  const unsearched = taxable.accounts
    .filter((account) => !us.accounts.has(account))
    .map((account) => ({
      code: "wash_sales_not_searched",
      symbol: null,
      amount: null,
      text: `${accountName(account)} does not seem to be a US account, so its gains are counted but not searched for wash sales.`,
    }));
  const isWhole = coverage.covered && coverage.missing_sections.length === 0;
  const final_reason =
    whyWindowIsOpen(journal, scope) ??
    (isWhole ? undefined : "The ledger does not have all of the year.") ??
    (unpaid && `${unpaid.instrument.symbol} pays a dividend of the year on ${unpaid.pay_date}.`) ??
    gains.schedule_d.reason ??
    income.reason;
  return {
    ...coverage,
    applies: true,
    final: final_reason === null,
    final_reason,
    ...gains,
    income,
    iras,
    review: [
      ...accountReview(journal, scope),
      ...unsearched,
      ...beforeTheYear(journal, scope, gains.form_8949 ?? []),
      ...lotReview(journal, taxable),
      ...entryReview(journal, entries, doubtful),
      ...iraReview,
    ],
  };
}
