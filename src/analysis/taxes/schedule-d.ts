import type { Scope } from "../../journal/account.ts";
import { whyNoSum } from "../../journal/coverage.ts";
import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { addDays } from "../../model/dates.ts";
import { keysOf } from "../../model/fields.ts";
import { tradingDayBefore, tradingDayOnOrAfter, tradingDayOnOrBefore } from "../../model/holidays.ts";
import type { Term } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { less, plus, toCents, toMicros, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import { minus, sum } from "../../model/money.ts";
import { isWithin } from "../../model/period.ts";
import { isSection1256, sixtyForty } from "../../model/section-1256.ts";
import type { Unknown } from "../../model/unknown.ts";
import { explained } from "../../model/unknown.ts";
import { knownPartOf } from "../breakdown.ts";
import { USD } from "../dollars.ts";
import { gainSums } from "../gains/gains.ts";
import type { Realized } from "../gains/realized.ts";
import { isAllInterest, realizedIn } from "../gains/realized.ts";
import type { Disposal } from "./disposals.ts";
import { disposalsOf } from "./disposals.ts";
import { form8949 } from "./form-8949.ts";
import { marksOf } from "./marks.ts";
import type { Adjustment, Terms } from "./schema.ts";
import { ADJUSTMENTS } from "./schema.ts";

type Part = { term?: Term | null; amount: Micros };

const inTwoTerms = (gain: Micros): Part[] => [
  { term: "short", amount: sixtyForty(gain).short },
  { term: "long", amount: sixtyForty(gain).long },
];

const byColumn = (amountIn: (column: keyof Terms) => Amount): Terms => ({
  short_term: amountIn("short_term"),
  long_term: amountIn("long_term"),
  term_unknown: amountIn("term_unknown"),
  total: amountIn("total"),
});

const COLUMNS = { short: "short_term", long: "long_term", none: "term_unknown" } as const;

/** Sums the parts by term. A column that the broker's figures lack is unknown in every row below them. */
function termsOf(parts: Part[], broker: Terms): Terms {
  const sums: Partial<Record<keyof Terms, Micros>> = { short_term: 0, long_term: 0, term_unknown: 0 };
  for (const { term, amount } of parts) {
    const column = COLUMNS[term ?? "none"];
    sums[column] = plus(sums[column] ?? null, amount);
  }
  const sumIn = (column: keyof Terms) => toCents(sums[column] ?? null);
  const total = sum(Object.values(COLUMNS).map(sumIn));
  return byColumn((column) => (broker[column] === null ? null : column === "total" ? total : sumIn(column)));
}

/**
 * The losses on short sales that were covered in a year and delivered after it. Such a loss counts in the year of its
 * delivery (Rev. Rul. 2002-44).
 */
function deliveredAfter(journal: Journal, scope: Scope, yearEnd: Day): Realized[] {
  const last = tradingDayOnOrBefore(yearEnd);
  // Until May 2024, delivery took two trading days.
  const period = { from: yearEnd < "2024" ? tradingDayBefore(last) : last, to: yearEnd };
  const isLost = ({ date, instrument, fill, quantity, gain }: Entry) =>
    isWithin(period, date) && !!fill && instrument?.asset_class === "stock" && quantity > 0 && (gain ?? 0) < 0;
  const lost = journal.entries().filter(isLost);
  if (lost.length === 0) return [];
  // IBKR can disallow the loss on the row of the short sale that replaces it.
  const isShortedAgain = ({ account, security, quantity, effect }: Entry) =>
    quantity < 0 && effect === "open" && lost.some((one) => one.account === account && one.security === security);
  const isOfLoss = ({ entry, kind }: Realized) =>
    lost.includes(entry) || (kind === "wash_sale" && isShortedAgain(entry));
  return realizedIn(journal, { ...scope, period }, USD).filter(isOfLoss);
}

/**
 * The capital gains of a year, from the broker's figures to the return's. The scope's accounts are the taxable ones,
 * and `leftOut` names one that may be. Where no account is known to be taxable, that makes every sum unknown.
 */
export function capitalGainsOf(journal: Journal, scope: Scope, leftOut?: Unknown) {
  const rows = realizedIn(journal, scope, USD).filter((row) => !isAllInterest(row));
  const lack = scope.accounts.length > 0 ? whyNoSum("trades", scope) : leftOut;
  const { realized, short_term, long_term, term_unknown, reason, reason_code } = gainSums(rows, lack, leftOut);
  const broker = { short_term, long_term, term_unknown, total: realized, reason, reason_code };

  const { from, to } = scope.period;
  const eve = addDays(from, -1);
  const [left, arrived] = [deliveredAfter(journal, scope, to), deliveredAfter(journal, scope, eve)];
  const isLeft = (row: Realized) =>
    left.some(({ entry, closedOn }) => entry === row.entry && closedOn === row.closedOn);
  const sales = arrived
    .map((row) => ({ ...row, closedOn: tradingDayOnOrAfter(from) }))
    .concat(rows.filter((row) => !isSection1256(row.entry.instrument) && !isLeft(row)));
  const contracts = rows.filter(({ entry }) => isSection1256(entry.instrument));
  const disposals = disposalsOf(journal, sales);
  const form = form8949(disposals);
  const marks = marksOf(journal, scope);
  const closed = lack ? null : toCents(totalOf(contracts, (row) => row.realized));
  const contractsTotal = sum([closed, toCents(marks.marked)]);

  const formParts = form.map(({ term, gain }) => ({ term, amount: toMicros(gain) }));
  const schedule = termsOf([...formParts, ...inTwoTerms(toMicros(contractsTotal))], broker);
  const each = (amountOf: (one: Disposal) => Micros) =>
    disposals.map((one) => ({ term: one.term, amount: amountOf(one) }));
  const changes = {
    wash_sale: each((one) => one.disallowed),
    carried_loss: each((one) => less(0, one.carriedIn)),
    // The broker's gains leave the terms that it gave them, and enter those of the form.
    holding_period: [
      ...sales.map(({ term, realized }) => ({ term, amount: less(0, realized) })),
      ...each((one) => plus(one.brokerGain, one.disallowedByBroker)),
    ],
    currency: each((one) => one.currencyGain),
    short_sale_year: [
      ...left.map(({ term, realized }) => ({ term, amount: less(0, realized) })),
      ...arrived.map(({ term, realized }) => ({ term, amount: realized })),
    ],
    section_1256_mark: inTwoTerms(marks.marked),
  };
  const adjustment = (code: Adjustment["code"], terms: Terms) => ({ code, text: ADJUSTMENTS[code], ...terms });
  const steps = keysOf(changes).map((code) => adjustment(code, termsOf(changes[code], broker)));
  const rounding = byColumn((column) => minus(schedule[column], sum([broker, ...steps].map((step) => step[column]))));
  const hasEffect = ({ code, ...step }: Adjustment) =>
    [...Object.values(COLUMNS), "total" as const].some((column) => step[column]) ||
    (code !== "rounding" && step.total === null && broker.total !== null);

  const whyNull = explained(disposals.find((one) => one.unknown)?.unknown ?? marks.unknown);
  const known: { name: string; sold_on?: Day; gain: Amount }[] = [
    ...form.map(({ description, sold_on, gain }) => ({ name: description, sold_on, gain })),
    ...(contracts.length > 0 ? [{ name: "closed Section 1256 contracts", gain: closed }] : []),
    ...(marks.marked !== 0 ? [{ name: "open Section 1256 contracts", gain: toCents(marks.marked) }] : []),
  ];
  return {
    broker,
    adjustments: [...steps, adjustment("rounding", rounding)].filter(hasEffect),
    schedule_d: { ...schedule, ...(broker.total !== null && whyNull.reason ? whyNull : { reason, reason_code }) },
    known_part: knownPartOf(
      known,
      ({ gain }) => toMicros(gain),
      ({ name, sold_on }) => (sold_on ? `${name} on ${sold_on}` : name),
      lack && ["the trades that the ledger lacks"],
    ),
    form_8949: lack && form.length === 0 ? null : form,
    section_1256: {
      realized: closed,
      open_at_start: toCents(marks.start),
      open_at_end: toCents(marks.end),
      marked: toCents(marks.marked),
      total: contractsTotal,
      ...explained(lack ?? contracts.find((row) => row.unknown)?.unknown, marks.unknown),
    },
  };
}
