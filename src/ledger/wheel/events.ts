import type { CashEntry, CorporateAction, Trade, Transfer } from "../../model/activity.ts";
import { compareText, distinct, groupBy } from "../../model/lists.ts";
import type { Books } from "../books.ts";
import { recordOf } from "../events/event.ts";
import { eventsOf } from "../events/events.ts";
import { ALL_TIME, BEGINNING } from "../periods.ts";
import { contractDayOf } from "../premium.ts";
import type { Move } from "../tracks/move.ts";

/** Gives a campaign's latest events, newest first, as `activity` tells them. */
export function campaignEvents(books: Books) {
  const settlements = groupBy(
    books.option_events.filter(({ kind }) => kind === "cash_settlement"),
    contractDayOf,
  );
  return (moves: Move[], most: number) => {
    const all = moves.flatMap((move) => move.rows);
    // An event is made of the rows of one day, so that many days give enough of them.
    const firstDay =
      distinct(all.map(({ date }) => date))
        .sort(compareText)
        .at(-most) ?? BEGINNING;
    const rows = all.filter(({ date }) => date >= firstDay);
    const trades = rows.filter((row): row is Trade => "lots" in row);
    const own = {
      ...books,
      trades,
      option_events:
        settlements.size > 0 ? distinct(trades.flatMap((trade) => settlements.get(contractDayOf(trade)) ?? [])) : [],
      cash: rows.filter((row): row is CashEntry => "amount" in row),
      corporate_actions: rows.filter((row): row is CorporateAction => "action_id" in row && "quantity" in row),
      transfers: rows.filter((row): row is Transfer => "direction" in row),
    };
    const events = eventsOf(own, ALL_TIME);
    return {
      events: events.slice(0, most).map((event) => recordOf(event, books.currency)),
      more_events: events.length > most || rows.length < all.length,
    };
  };
}
