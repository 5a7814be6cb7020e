import * as z from "zod";
import { EVENT_TYPES, eventSchema, recordOf } from "../analysis/activity/event.ts";
import { eventsOf } from "../analysis/activity/events.ts";
import { totalsByType, typeTotalSchema, withSymbol } from "../analysis/activity/totals.ts";
import { coverageOf, daysWithoutBalances } from "../journal/coverage.ts";
import { checksSchema, reconcile } from "../journal/reconciliation.ts";
import { EVENT_SECTIONS } from "../model/activity.ts";
import { list, text } from "../model/fields.ts";
import { accountName, inWords } from "../model/labels.ts";
import { accountSchema } from "../positions/schema/account.ts";
import { selectPast } from "../query/past.ts";
import { periodInput, periodOutput } from "../query/period.ts";
import { lines, table } from "../render/blocks.ts";
import { gapsBlock } from "./shared/gaps.ts";
import { symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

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
    const { head, journal, scope } = selectPast(data, question, "30d");
    const coverage = coverageOf(scope, EVENT_SECTIONS);
    const { unexplained, unchecked } = reconcile({ ...scope, period: coverage.period });
    const ofType = eventsOf(journal, scope).filter(({ type }) => type === (question.type ?? type));
    const events = withSymbol(ofType, question.symbol);
    return {
      ...head,
      ...coverage,
      currency: journal.currency,
      totals: totalsByType(events, journal, coverage, question.type && [question.type]),
      unexplained,
      unchecked: [...unchecked, ...scope.accounts.flatMap((one) => daysWithoutBalances(one, coverage.period))],
      events: events.map((event) =>
        Object.assign(recordOf(event, journal.currency), { alias: event.entries[0].account.alias }),
      ),
    };
  },
  blocks(answer) {
    const { period, events, totals, currency } = answer;
    const days = `${period.from} to ${period.to}`;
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
          ["Currency", "currency", (event) => event.currency, "minor"],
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
      gapsBlock(answer),
    ];
  },
});
