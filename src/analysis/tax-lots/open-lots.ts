import * as z from "zod";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { amount, flag, maybeDay, maybeText, number, text } from "../../model/fields.ts";
import { accountName, instrumentLabel } from "../../model/labels.ts";
import { distinct, groupBy, memoize } from "../../model/lists.ts";
import { describeStop, longTermDayOf, taxBasis, termOfLot } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import {
  CENT,
  fromMicros,
  less,
  partOf,
  plus,
  quantityOf,
  shareOut,
  toCents,
  toMicros,
  totalOf,
} from "../../model/micros.ts";
import { END } from "../../model/period.ts";
import type { Priced } from "../../model/rates.ts";
import { atClose } from "../../model/rates.ts";
import { isSection1256 } from "../../model/section-1256.ts";
import type { Security } from "../../model/security.ts";
import { snapshotLots } from "../../positions/options/assignment.ts";
import type { AccountSnapshot } from "../../positions/schema/account.ts";
import type { Position } from "../../positions/schema/position.ts";
import { isVested } from "../../positions/shares.ts";
import { accountFields } from "../breakdown.ts";
import { USD } from "../dollars.ts";
import { usAccountsOf } from "../wash-sales/jurisdiction.ts";
import { isPurchase } from "../wash-sales/match.ts";
import type { Purchase } from "../wash-sales/purchases.ts";
import { purchasesAround } from "../wash-sales/purchases.ts";
import { missingRateOf } from "../wash-sales/replacements.ts";
import type { HypotheticalSale, OpenLot, WashedPart } from "../wash-sales/what-if.ts";
import { washedBy } from "../wash-sales/what-if.ts";
import { firstClearDay, windowAround } from "../wash-sales/window.ts";
import { taxLotsOf } from "./tax-lots.ts";

export const openLotSchema = z.object({
  account_id: accountFields.account_id,
  alias: maybeText("The name given in the config."),
  symbol: text("IBKR's symbol."),
  label: text("The instrument as a person would say it."),
  quantity: number("Negative for a short position."),
  opened_on: maybeDay("Trade date."),
  held_since: maybeDay("Start of the holding period, which a wash sale moves back. For granted shares, their vesting."),
  cost_basis: amount("IBKR's cost, with `washed_loss`. Negative for a short position."),
  gain: amount("If it were closed at the last price."),
  currency: maybeText("Currency of the amounts."),
  term: z
    .enum(["short", "long"])
    .nullable()
    .describe("If it were closed today. Null where that is unknown, and for a Section 1256 contract."),
  long_term_on: maybeDay(
    "First day on which it is long term, with open calls running to expiry. Null if unknown or never.",
  ),
  wash_risk: maybeText("What would wash its loss if this lot alone were closed today. Null if nothing known would."),
  loss_at_risk: amount("The part of its loss that this would wash, positive."),
  washed_loss: amount("The loss that a wash sale carried into it for certain, and that IBKR's cost lacks."),
  taxable: flag("It is in a taxable account."),
  averaged: flag("IBKR's own lots are not known, so its cost is an average."),
  gain_usd: amount(
    "The gain on a US return, with the cost at the rate of its own day. Null without that rate, or outside US rules.",
  ),
  note: maybeText(
    "What a covered call or a bought put did to its holding period, why it has no term, or when it vests.",
  ),
});

export type OpenLotRow = z.infer<typeof openLotSchema>;

/** A row, with what it takes to try its sale and to add it up in the household's currency. */
export interface ValuedLot {
  row: OpenLotRow;
  /** In the lot's currency. In a US account it has the change in the rate since the purchase, if that is known. */
  gain: Micros;
  /** The same in the household's currency. */
  gainInHousehold: Micros;
  /** Its gain on a tax return is known. Otherwise `gain` only serves to sort it. */
  isGainKnown: boolean;
  /** False for granted shares that have not vested. */
  canBeSold: boolean;
  /** The part of its loss that would be washed if all losing lots were closed together. */
  washed: Micros;
  inHousehold(amount: Micros): Micros;
}

type Candidate = ValuedLot & { sale: HypotheticalSale; position: Position };

const MAX_CAUSES = 3;
/** Converting so many units gives a rate with all its digits. */
const RATE_PRECISION = 1e6;

function describe({ kind, account, date }: Purchase): string {
  const where = accountName(account) + (account.tax_class === "ira" ? " (permanently)" : "");
  if (kind === "trade") return `the trade of ${date} in ${where}, until ${firstClearDay(date)}`;
  return `${kind === "put" ? "the assignment of a put" : "a dividend reinvested"} on ${date} in ${where}`;
}

function riskOf(parts: WashedPart[], line: Purchase[], { lots }: HypotheticalSale): string | null {
  if (parts.length === 0) return null;
  // When these purchases drop out of the window, later ones take their place.
  const last = line.findLast(({ entry }) => !entry || !lots.some(({ opening }) => opening === entry));
  const causes = distinct([...parts.map(({ by }) => by), ...(last ? [last] : [])].map(describe));
  const named =
    causes.length > MAX_CAUSES ? [...causes.slice(0, 1), `${causes.length - 2} more`, ...causes.slice(-1)] : causes;
  return `Washed by ${named.join("; ")}.`;
}

const usAccountIds = (journal: Journal) =>
  new Set([...journal.cached(usAccountsOf).accounts].map(({ account_id }) => account_id));

function lotsOfPosition(journal: Journal, account: AccountSnapshot, position: Position, today: Day): Candidate[] {
  const { account_id, alias, tax_class, base_currency: base, as_of: reportedOn } = account;
  const { symbol, currency, quantity, notional, market_value, unrealized_pnl, cost_basis, price } = position;
  const known: OpenLot[] | undefined = taxLotsOf(journal, account_id, position);
  const pieces = known?.length ? known : snapshotLots(position, account.lot_method);
  // A future settles daily, so its market value is not what closing it would bring.
  const worth = notional === null ? toMicros(market_value) : plus(toMicros(cost_basis), toMicros(unrealized_pnl));
  const valueFor = shareOut(price || position.option ? worth : null, quantityOf(pieces));
  const [isMarked, isShort] = [isSection1256(position), quantity < 0];
  const isAmerican = journal.cached(usAccountIds).has(account_id);
  const priced = { currency, rate: position.fx_rate_to_base, base, reportedOn };
  const inDollars = (amount: Micros, row: Priced = priced) => journal.rates.convert(amount, row, currency, USD);
  const dollarRate = fromMicros(inDollars(toMicros(RATE_PRECISION)));
  const fromDollars = (amount: Micros) => (dollarRate ? partOf(amount, RATE_PRECISION, dollarRate) : null);
  const lastDay = position.option?.expiry ?? position.maturity ?? END;
  const unitBasis = (lot: OpenLot) => Math.round((taxBasis(lot) ?? Number.NaN) / lot.quantity / CENT);
  const sameLots = groupBy(pieces, (lot) =>
    [lot.openedOn, lot.heldSince, lot.row?.vests_on, unitBasis(lot), describeStop(lot)].join(),
  );
  return [...sameLots.values()].map((lots) => {
    const [lot, size, basis] = [lots[0], quantityOf(lots), totalOf(lots, taxBasis)];
    const proceeds = valueFor(size);
    const gain = less(proceeds, basis);
    // A future has a result and no cost, so one rate serves.
    const bought = currency === USD || notional !== null ? priced : lot.openedOn && atClose(currency, lot.openedOn);
    const paid = bought && !lots.some(missingRateOf) ? inDollars(basis, bought) : null;
    const dollarGain = isAmerican ? less(inDollars(proceeds), paid) : null;
    const taxedGain = (currency === USD ? null : fromDollars(dollarGain)) ?? gain;
    const longTermOn = isMarked || isShort ? null : longTermDayOf(lot);
    const canBeSold = !lot.row || isVested(lot.row, today);
    const vesting = canBeSold ? null : `These shares cannot be sold until they vest on ${lot.row?.vests_on}.`;
    const row: OpenLotRow = {
      account_id,
      alias,
      symbol,
      label: instrumentLabel(position, today),
      quantity: isShort ? -size : size,
      opened_on: lot.openedOn,
      held_since: lot.heldSince,
      cost_basis: toCents(basis),
      gain: toCents(gain),
      currency,
      term: isMarked ? null : isShort ? "short" : termOfLot(lot, today),
      long_term_on: longTermOn && longTermOn <= lastDay ? longTermOn : null,
      wash_risk: null,
      loss_at_risk: 0,
      washed_loss: toCents(totalOf(lots, ({ washedLoss }) => washedLoss)),
      taxable: tax_class === "taxable",
      averaged: lot.isAverage,
      gain_usd: toCents(dollarGain),
      note: isMarked
        ? "A Section 1256 contract is always 60% long term and 40% short term."
        : (vesting ?? describeStop(lot)),
    };
    const sale = {
      lots,
      proceeds: plus(proceeds, less(taxedGain, gain) ?? 0),
      scale: position.option ? (position.multiplier ?? 100) : 1,
    };
    const inHousehold = (amount: Micros) => journal.rates.convert(amount, priced);
    const isGainKnown = (isAmerican ? dollarGain : gain) !== null;
    return {
      row,
      gain: taxedGain,
      gainInHousehold: inHousehold(taxedGain),
      isGainKnown,
      canBeSold,
      washed: 0,
      inHousehold,
      sale,
      position,
    };
  });
}

/** The open lots of the positions asked for. What would wash them comes from all of the household's `snapshots`. */
export function openLots(
  journal: Journal,
  question: {
    snapshots: AccountSnapshot[];
    shown: AccountSnapshot[];
    today: Day;
    isAsked(position: Position): boolean;
  },
): ValuedLot[] {
  const { snapshots, shown, today, isAsked } = question;
  const purchases = purchasesAround(journal, snapshots, today);
  const recent = memoize((security: Security) => purchases.recent(security));
  const washable = new Set(
    [...journal.cached(usAccountsOf).accounts].flatMap(({ account_id, tax_class }) =>
      tax_class === "ira" ? [] : account_id,
    ),
  );
  const all = shown.flatMap((account) =>
    account.positions
      .filter((position) => position.asset_class !== "forex" && position.quantity !== 0 && isAsked(position))
      .flatMap((position) => lotsOfPosition(journal, account, position, today)),
  );
  const losing = all.filter(
    ({ row, gain, position, canBeSold }) =>
      canBeSold && (gain ?? -1) < 0 && washable.has(row.account_id) && !isSection1256(position),
  );

  for (const [security, ofStock] of groupBy(losing, ({ position }) => journal.place(position).security)) {
    if (!security.isWashable) continue;
    const byContract = groupBy(
      ofStock,
      ({ position }) => `${journal.place(position).position} ${position.quantity > 0}`,
    );
    for (const lots of byContract.values()) {
      const { option, quantity } = lots[0].position;
      const contract = journal.place(lots[0].position).position;
      const line =
        !option && quantity > 0
          ? [
              ...recent(security).filter(({ entry }) => isPurchase(entry)),
              ...purchases.coming(security, windowAround(today).to),
            ]
          : recent(security).filter(({ entry }) => entry.position === contract && entry.quantity * quantity > 0);
      if (line.length === 0) continue;
      const soldOpenings = new Set(lots.flatMap(({ sale }) => sale.lots.map(({ opening }) => opening)));
      for (const lot of lots) {
        const parts = washedBy([lot.sale], line).flat();
        lot.row.wash_risk = riskOf(parts, line, lot.sale);
        lot.row.loss_at_risk = toCents(totalOf(parts, ({ amount }) => amount));
      }
      // A losing lot that goes in the same sale replaces nothing.
      const kept = line.filter(({ entry }) => !entry || !soldOpenings.has(entry));
      const washed = washedBy(
        lots.map(({ sale }) => sale),
        kept,
      );
      for (const [index, lot] of lots.entries()) lot.washed = totalOf(washed[index] ?? [], ({ amount }) => amount);
    }
  }
  return all;
}
