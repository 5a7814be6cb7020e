import * as z from "zod";
import type { Section } from "../../model/activity.ts";
import { amount, number } from "../../model/fields.ts";
import { symbolMatcher } from "../../model/instrument.ts";
import { groupBy } from "../../model/lists.ts";
import { type Amount, sumToCents } from "../../model/money.ts";
import type { Books } from "../books.ts";
import type { Coverage } from "../coverage.ts";
import { EVENT_TYPES, type EventType, eventSchema, type LedgerEvent } from "./event.ts";

export const typeTotalSchema = z.object({
  type: eventSchema.shape.type,
  count: number("Events listed."),
  amount: amount("Effect on cash; of conversions, their commissions. Null if a section, amount or rate is lacking."),
  realized_pnl: amount("IBKR's gain. Null for payments and transfers too."),
});

const SECTION_OF: Record<EventType, Section> = {
  buy: "trades",
  sell: "trades",
  roll: "trades",
  assignment: "trades",
  exercise: "trades",
  expiry: "trades",
  fx: "trades",
  cash_settlement: "option_events",
  dividend: "cash",
  withholding: "cash",
  interest: "cash",
  fee: "cash",
  deposit: "cash",
  withdrawal: "cash",
  other: "cash",
  transfer: "transfers",
  corporate_action: "corporate_actions",
};

/** A ticker also finds the options on it, and what the same contract did under another ticker. */
export function withSymbol(events: LedgerEvent[], symbol: string | undefined, books: Books): LedgerEvent[] {
  if (!symbol) return events;
  const hasSymbol = symbolMatcher(symbol);
  const named = [books.trades, books.cash, books.corporate_actions].flatMap((rows) =>
    rows.flatMap(({ instrument }) => (instrument?.conid && hasSymbol(instrument) ? instrument.conid : [])),
  );
  const conids = new Set<string | null | undefined>(named);
  return events.filter(({ legs }) =>
    legs.some(
      ({ instrument }) =>
        hasSymbol(instrument) || conids.has(instrument.conid) || conids.has(instrument.option?.underlying_conid),
    ),
  );
}

/** In the household's currency. A type is left out only when it is known that nothing of it happened. */
export function totalsByType(
  events: LedgerEvent[],
  books: Books,
  { missing_sections }: Coverage,
  types: readonly EventType[] = EVENT_TYPES,
) {
  const byType = groupBy(events, (event) => event.type);
  const cashOf = ({ amount, row, commission }: LedgerEvent): Amount =>
    commission && commission.currency !== row.currency
      ? books.converted(commission.amount, { ...row, currency: commission.currency, rate: null })
      : books.converted(commission ? commission.amount : amount, row);
  return types.flatMap((type): z.infer<typeof typeTotalSchema> | [] => {
    const own = byType.get(type) ?? [];
    if (missing_sections.some(({ section }) => section === SECTION_OF[type]))
      return { type, count: own.length, amount: null, realized_pnl: null };
    if (own.length === 0) return [];
    const gains = own.map((event) => books.converted(event.realized_pnl, event.row));
    return { type, count: own.length, amount: sumToCents(own.map(cashOf)), realized_pnl: sumToCents(gains) };
  });
}
