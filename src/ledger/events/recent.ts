import type { CorporateAction, Trade, Transfer } from "../../model/activity.ts";
import { addDays, type Day } from "../../model/dates.ts";
import { list } from "../../model/fields.ts";
import { type Instrument, symbolKey } from "../../model/instrument.ts";
import { distinct, groupBy } from "../../model/lists.ts";
import type { Books } from "../books.ts";
import { hasEvents } from "../coverage.ts";
import { overlap } from "../periods.ts";
import { actionName } from "./cash.ts";
import { type EventRecord, type EventType, eventSchema, type LedgerEvent, type Leg, recordOf } from "./event.ts";
import { eventsOf } from "./events.ts";

const RECENT_DAYS = 7;
const MOST_RECENT = 20;

export const recentActivitySchema = list(
  eventSchema,
  `The newest ${MOST_RECENT} events of the last ${RECENT_DAYS} days, newest first. Null when no statement of those days has activity.`,
).nullable();

export function recentActivity(books: Books, asOf: Day): EventRecord[] | null {
  const period = { from: addDays(asOf, 1 - RECENT_DAYS), to: asOf };
  if (!books.statements.some((statement) => overlap(statement, period) && hasEvents(statement))) return null;
  return eventsOf(books, period)
    .slice(0, MOST_RECENT)
    .map((event) => recordOf(event, books.currency));
}

const CAUSES: Partial<Record<EventType, string>> = {
  buy: "bought",
  sell: "sold",
  roll: "rolled",
  expiry: "expired",
  cash_settlement: "settled in cash",
  fx: "converted",
};

function causeOf({ type, row }: LedgerEvent, leg: Leg): string {
  const buys = (leg.quantity ?? 0) > 0;
  const isDelivered = !leg.instrument.option;
  if (type === "assignment") return isDelivered ? (buys ? "bought by assignment" : "called away") : "assigned";
  if (type === "exercise") return isDelivered ? `${buys ? "bought" : "sold"} by exercise` : "exercised";
  if (type === "corporate_action")
    return actionName(row as CorporateAction).replace(/^./, (first) => first.toLowerCase());
  if (type === "transfer") return `transferred ${(row as Transfer).direction ?? (buys ? "in" : "out")}`;
  if ((row as Trade).cancellation) return "trade cancelled";
  return (row as Trade).reinvested ? "dividend reinvested" : (CAUSES[type] ?? type);
}

/**
 * Gives why a position of an account changed between the closes of two days, in a few words such as "assigned" or
 * "split 4 for 1". It is null where the ledger shows no cause.
 */
export function causesOf(books: Books, accountId: string, from: Day, to: Day) {
  const events = eventsOf(books, { from: addDays(from, 1), to }, accountId).reverse();
  const moves = events.flatMap((event) => event.legs.filter((leg) => leg.quantity).map((leg) => ({ event, leg })));
  const byConid = groupBy(moves, ({ leg }) => leg.instrument.conid);
  const bySymbol = groupBy(moves, ({ leg }) => symbolKey(leg.instrument));
  return (position: Pick<Instrument, "symbol" | "currency" | "conid">): string | null => {
    const found =
      (position.conid ? byConid.get(position.conid) : undefined) ??
      bySymbol.get(symbolKey(position))?.filter(({ leg }) => !position.conid || !leg.instrument.conid);
    return distinct(found?.map(({ event, leg }) => causeOf(event, leg)) ?? []).join(", ") || null;
  };
}
