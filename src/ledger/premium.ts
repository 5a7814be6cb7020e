import type { Trade } from "../model/activity.ts";
import { instrumentKey } from "../model/instrument.ts";
import { groupBy, shared } from "../model/lists.ts";
import { type Amount, minus, portion, sum } from "../model/money.ts";
import { plainTicker } from "../model/option-symbol.ts";
import type { Books } from "./books.ts";
import { tickerOf } from "./tallies.ts";

/** What one fill did to a short option, net of commissions and in the fill's currency. Long options earn no premium. */
export interface Premium {
  fill: Trade;
  collected: Amount;
  /** Negative. It includes a cash settlement. */
  paid_to_close: Amount;
  /** What the contracts that it closed had brought in, less what closing them cost. */
  realized: Amount;
  /** The part of `realized` that IBKR moves into the cost or the proceeds of the shares. */
  assigned: Amount;
}

type Row = Pick<Trade, "account_id" | "instrument" | "date">;

const isOption = ({ instrument }: Row): boolean => instrument.option !== null;
const contractOf = (row: Row): string => `${row.account_id}\n${instrumentKey(row.instrument)}`;
/** Shared by an account's fills and option events in one contract on one day. */
export const contractDayOf = (row: Row): string => `${contractOf(row)}\n${row.date}`;
const underlyingDayOf = (row: Row): string =>
  `${row.account_id}\n${plainTicker(tickerOf(row.instrument))}\n${row.date}`;

/** The net cash of a futures-style option is only the day's move, so the price comes first. */
export function cashOf(fill: Trade): Amount {
  const isAlike = (fill.commission_currency ?? fill.currency) === fill.currency;
  return (isAlike ? sum([fill.proceeds, fill.commission, fill.taxes ?? 0]) : null) ?? fill.net_cash;
}

/**
 * The money for each fill that closed an option at 0 and was settled in cash. It is null for an assignment or exercise
 * that delivered nothing and has no option event, since that money is in no other section.
 */
export const cashSettlements = shared(({ fills, option_events }: Books): ReadonlyMap<Trade, Amount> => {
  const events = groupBy(option_events, contractDayOf);
  const ended = fills.filter(({ kind }) => kind !== "trade");
  const deliveries = new Set(ended.filter((fill) => !isOption(fill)).map(underlyingDayOf));
  const settled = new Map<Trade, Amount>();
  for (const [key, same] of groupBy(ended.filter(isOption), contractDayOf)) {
    const payments = events.get(key)?.filter(({ kind }) => kind === "cash_settlement");
    const isUnexplained = !payments && same[0].kind !== "expiry" && !deliveries.has(underlyingDayOf(same[0]));
    if (!payments?.length && !isUnexplained) continue;
    const money = payments ? sum(payments.flatMap(({ proceeds, commission }) => [proceeds, commission ?? 0])) : null;
    const contracts = same.reduce((total, { quantity }) => total + quantity, 0);
    for (const fill of same) settled.set(fill, portion(money, fill.quantity, contracts));
  }
  return settled;
});

/** How many of its contracts closed a position, given what the fills before it left. Null where nothing tells. */
function closedBy(fill: Trade, held: number | null): number | null {
  const size = Math.abs(fill.quantity);
  if (fill.effect === "close" || fill.kind !== "trade") return size;
  if (fill.effect === "open") return 0;
  if (fill.lots.length > 0) return Math.min(size, Math.abs(sum(fill.lots.map(({ quantity }) => quantity)) ?? 0));
  if (held !== null && held * fill.quantity < 0) return Math.min(size, Math.abs(held));
  if (fill.effect === "both" || fill.realized_pnl === null) return null;
  return fill.realized_pnl === 0 ? 0 : size;
}

/** One contract's fills, each with the short contracts that it opened or closed and what those closed had brought in. */
function matched(fills: Trade[], isOnlyTraded: boolean) {
  const lots: { contracts: number; cash: Amount }[] = [];
  let oldest = 0;
  let held: number | null = 0;
  let isWhole = isOnlyTraded;
  const steps = fills.map((fill) => {
    const size = Math.abs(fill.quantity);
    const closed = closedBy(fill, held);
    const hasOlderLot = fill.lots.some(({ opened_on }) => opened_on !== null && opened_on < (fills[0]?.date ?? ""));
    const isBeyond = closed === null || closed > Math.max(0, -Math.sign(fill.quantity) * (held ?? 0));
    if (isBeyond || hasOlderLot) isWhole = false;
    held = isWhole ? sum([held, fill.quantity]) : null;
    const contracts = closed === null ? null : fill.quantity < 0 ? size - closed : closed;
    const cash = contracts === null ? null : portion(cashOf(fill), contracts, size);
    if (contracts && fill.quantity < 0) lots.push({ contracts, cash });
    let brought: Amount = 0;
    let left = fill.quantity > 0 ? (contracts ?? 0) : 0;
    for (let lot = lots[oldest]; lot && left > 0; lot = lots[oldest]) {
      const taken = Math.min(left, lot.contracts);
      const its = portion(lot.cash, taken, lot.contracts);
      brought = sum([brought, its]);
      lots[oldest] = { contracts: lot.contracts - taken, cash: minus(lot.cash, its) };
      if (taken === lot.contracts) oldest++;
      left -= taken;
    }
    return { fill, contracts, cash, brought };
  });
  return { steps, isWhole };
}

/** The fills that opened or closed short options, by contract and then oldest first. */
export const premiumOf = shared((books: Books): Premium[] => {
  const settlements = cashSettlements(books);
  // A split or a transfer changes the contracts that are held without a fill.
  const moved = new Set(
    [...books.corporate_actions, ...books.transfers].flatMap(({ instrument, ...row }) =>
      instrument ? contractOf({ ...row, instrument }) : [],
    ),
  );
  return [...groupBy(books.fills.filter(isOption), contractOf)].flatMap(([contract, fills]) => {
    const { steps, isWhole } = matched(fills, !moved.has(contract));
    return steps
      .filter(({ contracts }) => contracts !== 0)
      .map(({ fill, contracts, cash, brought }): Premium => {
        if (fill.quantity < 0) return { fill, collected: cash, paid_to_close: 0, realized: 0, assigned: 0 };
        const settlement = settlements.get(fill);
        const paid = settlement === undefined ? cash : sum([cash, settlement]);
        // Where the ledger lacks an opening, IBKR's figures serve. Its gain on an assigned option is 0, but its cost is the premium.
        const isEnded = fill.kind === "assignment" || settlement !== undefined;
        const stated = (isEnded ? null : fill.realized_pnl) ?? sum([fill.cost_basis || null, paid]);
        const realized = contracts === null ? null : isWhole ? sum([brought, paid]) : stated;
        const assigned = settlement === null ? null : fill.kind === "assignment" && !settlement ? realized : 0;
        return { fill, collected: 0, paid_to_close: paid, realized, assigned };
      });
  });
});
