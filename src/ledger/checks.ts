import * as z from "zod";
import type { Section } from "../model/activity.ts";
import { addDays, earlier, weekdayAfter } from "../model/dates.ts";
import { amount, day, list, maybeText, text } from "../model/fields.ts";
import { type Instrument, symbolKey } from "../model/instrument.ts";
import { instrumentLabel, money, quantity } from "../model/labels.ts";
import { compareText, groupBy } from "../model/lists.ts";
import { sum } from "../model/money.ts";
import type { Reading } from "../model/observation.ts";
import type { Books } from "./books.ts";
import { cashDifferences } from "./cash-check.ts";
import { boxesOf, coverageOf, EVENT_SECTIONS, hasEvents } from "./coverage.ts";
import { type Movements, movements } from "./events/events.ts";
import { ALL_TIME, isWithin, overlap, type Period } from "./periods.ts";
import { joined } from "./spans.ts";

/* The ledger against IBKR's own balances. What is left over is reported, and no row is made up for it. */

const differenceSchema = z.object({
  account_id: text("IBKR's account id."),
  from: day("First of the days in which it arose."),
  to: day("Last of them."),
  symbol: maybeText("The position. Null for cash."),
  currency: maybeText("Of the cash or the position."),
  difference: amount("IBKR's closing cash or quantity, less the opening one and the events."),
  text: text("In words."),
});

export const checksSchema = z.object({
  unexplained: list(differenceSchema, "Changes in cash or in a position that no event explains."),
  unchecked: list(differenceSchema, "Changes that the events could not be expected to explain, each with the reason."),
});

export type Checks = z.infer<typeof checksSchema>;
type Difference = z.infer<typeof differenceSchema>;
type Snapshot = Pick<Reading, "account_id" | "source" | "as_of" | "positions">;
type Move = { instrument: Instrument; quantity: number };

/** Statements give fractions of a share to four places. */
const TOLERANCE = 0.0005;
const MOVE_POSITIONS: Section[] = ["trades", "corporate_actions", "transfers"];

/** The instruments whose moves do not add up to nothing. A query can have contract ids in one section and not another. */
function leftOver(moves: Move[]): Move[] {
  const held = moves.filter(({ instrument }) => instrument.asset_class !== "forex");
  const withoutId = new Set(held.flatMap(({ instrument }) => (instrument.conid ? [] : symbolKey(instrument))));
  const keyOf = ({ instrument }: Move) =>
    withoutId.size > 0 && withoutId.has(symbolKey(instrument)) ? symbolKey(instrument) : instrument.conid;
  return [...groupBy(held, keyOf).values()]
    .map((own) => ({ instrument: own[0].instrument, quantity: sum(own.map((move) => move.quantity)) ?? 0 }))
    .filter((move) => Math.abs(move.quantity) >= TOLERANCE);
}

/** Between each of an account's snapshots and its next. The gateway's are left out: they are taken during the day. */
function quantityDifferences({ trades, actions, transfers }: Movements, snapshots: Snapshot[]) {
  const rows = groupBy([...trades, ...actions, ...transfers], (row) => row.account_id);
  const stated = snapshots
    .filter(({ source }) => source === "flex_backup")
    .sort((a, b) => compareText(a.as_of, b.as_of));
  return [...groupBy(stated, (snapshot) => snapshot.account_id)].flatMap(([account_id, own]) =>
    own.flatMap((after, index) => {
      const before = own[index - 1];
      if (!before || before.as_of === after.as_of) return [];
      const days = { from: addDays(before.as_of, 1), to: after.as_of };
      const moved = rows.get(account_id)?.filter((row) => isWithin(days, row.reported_on)) ?? [];
      return leftOver([
        ...after.positions.map((position) => ({ instrument: position, quantity: position.quantity })),
        ...before.positions.map((position) => ({ instrument: position, quantity: -position.quantity })),
        ...moved.flatMap(({ instrument, quantity }) => (instrument ? { instrument, quantity: -quantity } : [])),
      ]).map((move) => ({ account_id, days, ...move }));
    }),
  );
}

/** Cash is checked between the balances that statements give in and around the period, and positions between `snapshots`. */
export function checksOf(books: Books, period: Period, snapshots: Snapshot[]): Checks {
  const statements = books.statements.filter(hasEvents);
  const ids = new Set(statements.map(({ account_id }) => account_id));
  const checked = snapshots.filter(({ account_id }) => ids.has(account_id));
  const lacking = statements.filter(({ query_lacks }) =>
    query_lacks.some(({ fields }) => fields.includes("Report Date")),
  );
  const undated = new Map([...groupBy(lacking, ({ account_id }) => account_id)].map(([id, own]) => [id, joined(own)]));
  const rows = movements(books, ALL_TIME);
  const coverage = coverageOf(books, EVENT_SECTIONS);
  // Option events move cash only by settling an option, whose trade then closes at nothing.
  const closedAtNothing = groupBy(
    rows.trades.filter(({ instrument, kind, price }) => instrument.option && kind !== "expiry" && !price),
    (trade) => trade.account_id,
  );
  const found: Checks = { unexplained: [], unchecked: [] };

  function blindSpot(id: string, sections: Section[], days: Period): string | undefined {
    const lacking = sections.filter((section) => !coverage.spans(id, section, days));
    if (lacking.length > 0) return `The ledger lacks ${boxesOf(lacking)} for some or all of that time.`;
    const near = { from: addDays(days.from, -7), to: addDays(days.to, 7) };
    const isUndated = undated.get(id)?.some((span) => overlap(span, near));
    return isUndated ? 'Without the field "Report Date", a row can be booked on another day.' : undefined;
  }

  function report(facts: Omit<Difference, "text">, subject: string, size: string, excuse: string | undefined): void {
    const { account_id, to, symbol, currency, difference } = facts;
    const from = earlier(weekdayAfter(addDays(facts.from, -1)), to);
    const when = from === to ? `on ${to}` : `from ${from} to ${to}`;
    const words =
      difference === null
        ? `${subject} cannot be checked ${when}, since a row lacks its amount.`
        : `${subject} is ${size} ${difference < 0 ? "lower" : "higher"} than the events ${when} explain.`;
    const entry = { account_id, from, to, symbol, currency, difference, text: excuse ? `${words} ${excuse}` : words };
    found[excuse || difference === null ? "unchecked" : "unexplained"].push(entry);
  }

  for (const stretch of cashDifferences({ ...books, statements }, rows, period, checked)) {
    const mayBeSettled = closedAtNothing.get(stretch.account_id)?.some((row) => isWithin(stretch, row.reported_on));
    const sections = EVENT_SECTIONS.filter((section) => mayBeSettled || section !== "option_events");
    const excuse = stretch.excuse ?? blindSpot(stretch.account_id, sections, stretch);
    report({ ...stretch, symbol: null }, `${stretch.currency} cash`, money(Math.abs(stretch.difference ?? 0)), excuse);
  }
  for (const moves of groupBy(quantityDifferences(rows, checked), (move) => move.days).values()) {
    const { account_id, days } = moves[0];
    const excuse = blindSpot(account_id, MOVE_POSITIONS, days);
    for (const { instrument, quantity: difference } of moves) {
      const { symbol, currency } = instrument;
      const subject = `The position in ${instrumentLabel(instrument, days.to)}`;
      report({ account_id, ...days, symbol, currency, difference }, subject, quantity(Math.abs(difference)), excuse);
    }
  }
  for (const differences of Object.values(found)) differences.sort((a, b) => compareText(b.to, a.to));
  return found;
}
