import * as z from "zod";
import type { Books } from "../ledger/books.ts";
import { checksOf, checksSchema } from "../ledger/checks.ts";
import { coverageOf, EVENT_SECTIONS, hasEvents } from "../ledger/coverage.ts";
import { EVENT_TYPES, eventSchema, recordOf } from "../ledger/events/event.ts";
import { eventsOf } from "../ledger/events/events.ts";
import { totalsByType, typeTotalSchema, withSymbol } from "../ledger/events/totals.ts";
import { ALL_TIME, askedPeriod, type Period } from "../ledger/periods.ts";
import { list, text } from "../model/fields.ts";
import { accountName, inWords } from "../model/labels.ts";
import { groupBy } from "../model/lists.ts";
import { accountSchema } from "../portfolio/schema/account.ts";
import { selectBooks } from "../query/books.ts";
import type { Data } from "../query/data.ts";
import { periodAsked, periodInput, periodOutput } from "../query/period.ts";
import { lines, table } from "../render/blocks.ts";
import { gapsBlock, some } from "./gaps.ts";
import { symbol } from "./inputs.ts";
import { view } from "./view.ts";

/** Each account's last snapshot before the period, or else its first, and its last one in the period. */
function snapshotsAround(data: Data, books: Books, { from, to }: Period) {
  const ids = new Set(books.statements.filter(hasEvents).map(({ account_id }) => account_id));
  const rows = data
    .facts()
    .rows()
    .filter(({ source, account_id, as_of }) => source === "flex_backup" && as_of <= to && ids.has(account_id));
  const ends = [...groupBy(rows, (row) => row.account_id).values()].flatMap((own) => {
    const last = own.at(-1);
    return last && last.as_of >= from ? [own.findLast(({ as_of }) => as_of < from) ?? own[0], last] : [];
  });
  return data.facts().observationsOf(ends);
}

export const activity = view({
  name: "activity",
  tool: "get_activity",
  summary: "what happened: trades, assignments, dividends, deposits",
  description:
    "What happened, newest first and in words: trades, rolls, assignments, expiries, dividends, fees, deposits, transfers and splits, with totals by type.",
  input: {
    ...periodInput("30d"),
    symbol,
    type: z.enum(EVENT_TYPES).optional().describe("One type of event."),
  },
  output: () => ({
    ...periodOutput(),
    currency: text("Currency of the totals."),
    totals: list(typeTotalSchema, "Of the events listed, by type."),
    ...checksSchema.shape,
    events: list(eventSchema.extend({ alias: accountSchema.shape.alias }), "Newest first."),
  }),
  list: "events",
  answer(data, question) {
    const asked = periodAsked(question, "30d");
    const { head, books } = selectBooks(data, question);
    const coverage = coverageOf(books, EVENT_SECTIONS).asked(asked, head.as_of);
    // A row can be dated outside its statement's days, and cutting the period to those must not hide it.
    const days = question.period === "all" ? ALL_TIME : askedPeriod(asked, head.as_of);
    const ofType = eventsOf(books, days).filter(({ type }) => type === (question.type ?? type));
    const events = withSymbol(ofType, question.symbol, books);
    const aliases = new Map(books.accounts.map(({ account_id, alias }) => [account_id, alias]));
    return {
      ...head,
      ...coverage,
      currency: books.currency,
      totals: totalsByType(events, books, coverage, question.type && [question.type]),
      ...checksOf(books, coverage.period, snapshotsAround(data, books, coverage.period)),
      events: events
        .map((event) => recordOf(event, books.currency))
        .map((record) => Object.assign(record, { alias: aliases.get(record.account_id) ?? null })),
    };
  },
  blocks(answer) {
    const { period, events, totals, currency } = answer;
    const days = `${period.from} to ${period.to}`;
    const told = (found: typeof answer.unexplained, noun: string) =>
      some(
        found.map(({ account_id, text }) => `${account_id}: ${text}`),
        noun,
      );
    const isWhole = answer.covered && answer.missing_sections.length === 0;
    return [
      lines("period", [events.length === 0 && `${isWhole ? "No events" : "The ledger has no events"} from ${days}.`]),
      table(
        "events",
        events,
        [
          ["Reported", "date", (event) => event.reported_on],
          ["Account", "text", accountName],
          ["Cash", "gain", (event) => event.amount, "minor"],
          ["Currency", "text", (event) => event.currency, "minor"],
          ["What", "text", (event) => event.text],
        ],
        `Activity, ${days}`,
      ),
      table(
        "totals",
        totals.filter(({ count }) => count > 0),
        [
          ["Type", "text", (total) => inWords(total.type)],
          ["Events", "number", (total) => total.count],
          ["Cash", "gain", (total) => total.amount],
          ["Realized", "gain", (total) => total.realized_pnl ?? undefined],
        ],
        `Totals in ${currency}`,
      ),
      lines("unexplained", told(answer.unexplained, "difference"), "Unexplained"),
      lines("unchecked", told(answer.unchecked, "difference"), "Not checked"),
      gapsBlock(answer),
    ];
  },
});
