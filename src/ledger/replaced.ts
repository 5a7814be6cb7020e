import type { CashEntry, Trade } from "../model/activity.ts";
import { instrumentKey } from "../model/instrument.ts";
import { groupBy } from "../model/lists.ts";
import { compareStatements, type Ledger, type Tagged } from "./ledger.ts";
import { isWithin } from "./periods.ts";

/*
 * A row has the tag of the best statement that had it. So a better statement of the same days lacks it, and if that one
 * has another row in its place, IBKR has restated it. Lacking it is not enough: a query can leave out types and symbols.
 */

type Row = Tagged<Trade | CashEntry>;

const placeOf = (row: Row, sign = 1): string =>
  [row.account_id, row.date, row.currency, row.instrument && instrumentKey(row.instrument)]
    .concat("type" in row ? row.broker_type : String(sign * row.quantity > 0))
    .join(" ");

export function withoutReplaced({ statements, files, trades, cash }: Ledger): Pick<Ledger, "trades" | "cash"> {
  if (files.length < 2) return { trades, cash };
  const byFile = groupBy(statements, ({ raw_file, account_id }) => `${raw_file} ${account_id}`);
  const statementOf = ({ tag, account_id, reported_on }: Row) =>
    byFile.get(`${tag.raw_file} ${account_id}`)?.find((statement) => isWithin(statement, reported_on));
  // A fill and its cancellation undo each other, so neither may go alone.
  const cancelled = new Set(
    trades.flatMap((trade) => (trade.cancellation ? [placeOf(trade), placeOf(trade, -1)] : [])),
  );

  function replaces(other: Row, row: Row): boolean {
    const [better, own] = [statementOf(other), statementOf(row)];
    if (!better || !own || compareStatements(better, own) <= 0 || placeOf(other) !== placeOf(row)) return false;
    // Without a report date, all that is known of a row is that its statement had it by its last day.
    return better.from <= row.reported_on && better.to >= own.to && !cancelled.has(placeOf(row));
  }

  const replaced = new Set<Row>();
  function compare(rivals: Row[], suspects: Row[]): void {
    const tellers = [...new Map(rivals.map((row) => [row.tag.raw_file, row])).values()];
    if (tellers.length === 1) return;
    for (const row of suspects) if (tellers.some((other) => replaces(other, row))) replaced.add(row);
  }
  // Unless Offsetting Trade/Cancel Pairs is on, a statement has only the rebooking, which uses the trade id again.
  for (const [id, rivals] of groupBy(trades, (trade) => trade.trade_id))
    if (id && rivals.length > 1) compare(rivals, rivals);
  const lacksId = (row: Row) => row.id === null;
  for (const rows of [trades, cash].filter((list) => list.some(lacksId)))
    for (const rivals of groupBy<Row, string>(rows, placeOf).values()) compare(rivals, rivals.filter(lacksId));
  return { trades: trades.filter((row) => !replaced.has(row)), cash: cash.filter((row) => !replaced.has(row)) };
}
