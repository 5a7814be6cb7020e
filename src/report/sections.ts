import { isFill } from "../journal/entry.ts";
import { entriesIn } from "../journal/journal.ts";
import { longDate } from "../model/labels.ts";
import { ALL_TIME, askedPeriod } from "../model/period.ts";
import type { Dataset } from "../query/dataset.ts";
import { selectPast } from "../query/past.ts";
import { summary } from "../views/summary.ts";
import { answerOf } from "./answer.ts";
import {
  campaignsSection,
  holdingsSections,
  noHoldings,
  optionsSections,
  washSection,
  weekSection,
} from "./latest-sections.ts";
import type { PageQuestion, Section } from "./parts.ts";
import {
  eventsSection,
  gainsSection,
  incomeSection,
  resultsSection,
  returnsSection,
  valueSection,
} from "./period-sections.ts";
import { lastYearIn, ledgerDays } from "./periods.ts";
import { taxSections } from "./tax-section.ts";

/* What the page has, and in what order. */

/** In January, the year so far would be nearly empty. */
const DEFAULT_PERIOD = "1y";

export function contentOf(data: Dataset, given: PageQuestion) {
  const { account } = given;
  const question = { account, period: given.period ?? DEFAULT_PERIOD };
  const { journal, scope, ...chosen } = selectPast(data, question);
  const ledger = ledgerDays(data, account);
  const overview = chosen.snapshots.length > 0 ? answerOf(summary, data, { account }).answer : undefined;
  const head = overview ?? chosen.head;
  const isPast = askedPeriod(question, scope.asOf).to < scope.asOf;
  const totals = isPast ? undefined : overview?.totals;
  // Without the trades it is not known that there is no campaign, and the view says so.
  const mayHaveCampaigns =
    scope.accounts.some(({ has }) => !has("trades")) || entriesIn(journal, { ...scope, period: ALL_TIME }).some(isFill);
  const ofPeriod = ledger
    ? [
        returnsSection(data, question, isPast, totals),
        resultsSection(data, account, given.period ? [given.period] : [DEFAULT_PERIOD, ...lastYearIn(ledger), "ytd"]),
        incomeSection(data, question, isPast),
        gainsSection(data, question),
        ...taxSections(data, question),
      ]
    : [valueSection(data, question, head.as_of, totals)];
  const latest = [
    ...(overview ? optionsSections(data, account) : []),
    ...(ledger && mayHaveCampaigns ? [campaignsSection(data, account)] : []),
    ...(ledger ? [washSection(data, account)] : []),
    ...(overview ? holdingsSections(data, account) : [noHoldings()]),
  ];
  const afterPeriod = isPast ? `as of ${longDate(head.as_of)}, after this period` : undefined;
  const dated = (section: Section): Section => ({
    ...section,
    about: afterPeriod,
  });
  const hasParts = ({ parts }: Section) => parts.length > 0;
  const sections = [
    ...(overview && !isPast ? [weekSection(data, account)] : []),
    ...ofPeriod,
    ...(isPast ? latest.map(dated) : latest),
    ...(ledger ? [eventsSection(data, given)] : []),
  ];
  return {
    head,
    afterPeriod,
    /** The warnings are of today, so on the page of a past period they come after that period's sections. */
    sectionsBeforeWarnings: isPast ? ofPeriod.filter(hasParts).length : 0,
    accounts: scope.accounts,
    currency: journal.currency,
    hasLedger: ledger !== undefined,
    hasPositions: overview !== undefined,
    sections: sections.filter(hasParts),
  };
}
