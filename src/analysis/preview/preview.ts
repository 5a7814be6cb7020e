import type { Trade } from "../../model/activity.ts";
import { counted, money, plainNumber, quantity } from "../../model/labels.ts";
import { distinct } from "../../model/lists.ts";
import { cents, sum } from "../../model/money.ts";
import type { AccountSnapshot } from "../../positions/schema/account.ts";
import type { Position } from "../../positions/schema/position.ts";
import { checkCash, checkCover, checkKeptShares } from "./limits.ts";
import { ifAssigned, ifExpired } from "./outcomes.ts";
import { positionIn } from "./paper.ts";
import { parseTrade } from "./parse.ts";
import { propose } from "./proposal.ts";
import { closedBy, gainByTerm, inDollarsNote, lotsOf } from "./realized.ts";
import { CAUTION_CODES, type Preview } from "./schema.ts";
import {
  exDividend,
  holdingPeriod,
  protectivePut,
  soonLongTerm,
  stoppedTerm,
  strikeBelowCost,
} from "./share-cautions.ts";
import type { Household } from "./situation.ts";
import { rollDifference, stakesOf } from "./stakes.ts";
import { washesByComing, washesOf, washesToCome, whyUnchecked } from "./wash.ts";

/* A preview fills the trade on paper, and reads the result with the analyses that read a real one. */

const EFFECTS = { open: " to open", close: " to close" };

/** The same words can be typed again. */
function inWords({ instrument: { symbol, option }, quantity: count, price, effect }: Trade): string {
  const verb = count > 0 ? "buy" : "sell";
  const at = `at ${cents(price) === price ? money(price) : plainNumber(price ?? 0)}`;
  if (!option) return `${verb} ${counted(Math.abs(count), `${symbol} share`)} ${at}`;
  const name = option.root && /\d$/.test(option.root) ? option.root : option.underlying;
  const right = `${option.right}${Math.abs(count) === 1 ? "" : "s"}`;
  return `${verb}${effect && effect !== "both" ? EFFECTS[effect] : ""} ${quantity(Math.abs(count))} ${name} ${option.expiry} ${option.strike} ${right} ${at}`;
}

const freeLots = (positions: Position[]) =>
  positions
    .filter((one) => one.covered_call_candidate)
    .reduce((total, one) => total + (one.covered_call_lots_available ?? 0), 0);

/** What `words` would do in the one of `accounts` that it fits. Nothing is stored or sent. */
export function previewOf(household: Household, accounts: AccountSnapshot[], words: string): Preview {
  const { today } = household;
  const proposal = propose(household, accounts, parseTrade(words, today));
  const { snapshot, before, after, orders } = proposal;
  const rows = after.paper.rows.slice(before.paper.rows.length);
  const closed = closedBy(after, rows);
  const { opened, kept } = stakesOf(proposal, rows, today);
  const [expired, assigned] = opened ? [ifExpired(opened), ifAssigned(opened)] : [];
  const keptAssigned = kept && ifAssigned(kept);
  const instead = kept && keptAssigned && { expired: ifExpired(kept), assigned: keptAssigned };
  const written = opened ? holdingPeriod(opened) : [];
  const [cover, cash, toCome] = [checkCover(before, after), checkCash(before, after), washesToCome(after, rows, today)];
  const sales = assigned?.rows.filter(({ instrument, quantity }) => !instrument.option && quantity < 0) ?? [];

  const cautions = [
    ...cover.cautions,
    ...cash.cautions,
    ...checkKeptShares(household, before, after, [
      ...new Map(proposal.stocks.map((one) => [one.holding.symbol, one])).values(),
    ]),
    ...washesOf(after, rows, "This trade", today),
    ...(assigned ? washesOf(assigned.situation, sales, "Assignment", today) : []),
    ...(assigned ? washesByComing(assigned.situation, sales, "Assignment", ["put", "reinvestment"], today) : []),
    ...toCome.cautions,
    ...stoppedTerm(closed, "This trade"),
    ...(written.length > 0 ? written : stoppedTerm(assigned?.closed ?? [], "Assignment")),
    ...soonLongTerm(closed, "This trade"),
    ...(assigned ? [...strikeBelowCost(assigned), ...soonLongTerm(assigned.closed, "Assignment")] : []),
    ...(opened ? [...protectivePut(opened), ...exDividend(household, opened)] : []),
  ].sort((a, b) => CAUTION_CODES.indexOf(a.code) - CAUTION_CODES.indexOf(b.code));

  const isAveraged = (assigned?.situation ?? after).paper.averaged.length > 0;
  const hasLoss = [...closed, ...(assigned?.closed ?? [])].some(({ gain }) => (gain ?? -1) < 0);
  const mayBuy = orders.some(({ holding, quantity }) =>
    holding.option?.right === "put" ? quantity < 0 : quantity > 0,
  );
  const notes = [
    ...proposal.notes,
    ...toCome.notes,
    ...inDollarsNote(household.journal, closed, snapshot.as_of),
    isAveraged &&
      "The lots are not known, so the gain is by the average cost. Tick Lot under Open Positions in the Flex query.",
    closed.some(({ gain }) => gain === null) &&
      "IBKR gives no cost for some of what is closed, so the gain is unknown.",
    cash.holds === null && "The account's free cash in this currency is not known.",
    ...(hasLoss || mayBuy ? whyUnchecked(household) : []),
  ];

  const traded = new Set(orders.map(({ holding }) => household.journal.place(holding).security));
  const untouched = snapshot.positions.filter((held) => !traded.has(household.journal.place(held).security));
  const isUnknown = after.positions().some((held) => held.covered_call_lots_available === null);
  return {
    account_id: snapshot.account_id,
    alias: snapshot.alias,
    taxed: snapshot.tax_class === "unknown" ? null : snapshot.tax_class === "taxable",
    lot_method: snapshot.lot_method,
    trade: rows.map(inWords).join(", "),
    legs: orders.map(({ holding, quantity, price }) => ({
      symbol: holding.symbol,
      right: holding.option?.right ?? null,
      quantity,
      price,
      position_after: positionIn(after.account(), holding)?.quantity ?? 0,
    })),
    currency: orders[0]?.holding.currency ?? null,
    is_covered: cover.holds,
    is_affordable: cash.holds,
    cash_change: cents(sum(rows.map(({ net_cash }) => net_cash))),
    cash_after_puts: after.balance().cash_after_puts,
    covered_call_lots_available: freeLots(untouched) + freeLots(after.positions()),
    stock_lots_available: isUnknown ? null : freeLots(after.positions()),
    realized: { ...gainByTerm(closed), lots: lotsOf(closed) },
    if_expired: expired ?? null,
    if_assigned: assigned?.outcome ?? null,
    instead: instead?.assigned.outcome ?? null,
    instead_if_expired: instead?.expired ?? null,
    roll_difference: expired && instead ? rollDifference({ expired, assigned }, instead) : null,
    cautions,
    notes: distinct(notes.filter((note) => typeof note === "string")),
  };
}
