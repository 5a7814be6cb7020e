import type { Account } from "../../household/membership.ts";
import type { JournalAccount } from "../../journal/account.ts";
import type { Journal } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { later } from "../../model/dates.ts";
import { instrumentLabel } from "../../model/labels.ts";
import { distinct, groupBy } from "../../model/lists.ts";
import type { Lot } from "../../model/lots.ts";
import { taxBasis } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import { less, partOf, plus, toCents, toMicros, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import { times } from "../../model/money.ts";
import type { Security } from "../../model/security.ts";
import { lotSelector, soonestFirst } from "../../positions/options/assignment.ts";
import { hasLapsed, isOption } from "../../positions/options/figures.ts";
import type { Position } from "../../positions/schema/position.ts";
import { isPlaceholder, isVested } from "../../positions/shares.ts";
import { atOtherRate, dollarRates } from "../dollars.ts";
import { totalShares } from "./found.ts";
import { isPermanentIn } from "./jurisdiction.ts";
import type { Loss } from "./match.ts";
import { isSameOrder } from "./match.ts";
import type { Purchase, Purchases } from "./purchases.ts";
import type { DoNotBuy, DoNotSell, PendingWash, PutAtRisk } from "./schema.ts";
import { heldIn, washesByStock } from "./stocks.ts";
import { washedBy } from "./what-if.ts";
import { firstClearDay, windowAround } from "./window.ts";

/* What a trade or an assignment from today on would wash. */

const CAUTION_FLOOR = 50;

/** A few dollars on a reinvested fraction are listed, but are no reason to warn anyone off a trade. */
export const isWorthACaution = (loss: Amount): boolean => loss === null || loss >= CAUTION_FLOOR;

type Part = { shares: number; amount: Micros };

const totalLoss = (parts: Part[]): Amount => toCents(totalOf(parts, ({ amount }) => amount));
const partOfLoss = (loss: Loss, shares: number): Part => ({ shares, amount: partOf(loss.amount, shares, loss.shares) });

/** `open` are the losses that are still unmatched and within their window, oldest first. */
export function doNotBuy({ symbol, currency }: Security, open: Loss[], dividendDays: Day[]): DoNotBuy[] {
  const sold_on = open.at(-1)?.sale.date;
  if (!sold_on) return [];
  const parts = open.map((loss) => partOfLoss(loss, loss.unmatched));
  const buy_again_on = firstClearDay(sold_on);
  return [
    {
      symbol,
      buy_again_on,
      sold_on,
      account_ids: distinct(open.map(({ sale }) => sale.account.account_id)),
      shares: totalShares(parts),
      loss_at_risk: totalLoss(parts),
      currency,
      dividend_on: dividendDays.filter((day) => day < buy_again_on).sort()[0] ?? null,
    },
  ];
}

export function putsAtRisk(
  security: Security,
  account: Account,
  held: Position[],
  open: Loss[],
  today: Day,
): PutAtRisk[] {
  const latest = open.at(-1)?.sale.date;
  if (!latest) return [];
  return held.flatMap((put) => {
    if (put.option?.right !== "put" || put.quantity >= 0 || hasLapsed(put.option)) return [];
    const { expiry, shares_per_contract } = put.option;
    const delivered = times(-put.quantity, shares_per_contract);
    const washes_until = windowAround(latest).to;
    const expires_in_window = expiry === null ? null : expiry <= washes_until;
    // At expiry it reaches only the losses whose window is still open then.
    const reached =
      expiry && expires_in_window ? open.filter(({ sale }) => sale.date >= windowAround(expiry).from) : open;
    let left = delivered ?? 0;
    const parts = reached.map((loss) => {
      const shares = Math.min(left, loss.unmatched);
      left -= shares;
      return partOfLoss(loss, shares);
    });
    return {
      account_id: account.account_id,
      alias: account.alias,
      symbol: put.symbol,
      label: instrumentLabel(put, today, put.quantity),
      underlying: security.symbol,
      expiry,
      sold_on: latest,
      loss_account_ids: distinct(reached.map(({ sale }) => sale.account.account_id)),
      washes_until,
      expires_in_window,
      shares: delivered === null ? null : totalShares(parts),
      loss_at_risk: delivered === null ? null : totalLoss(parts),
      currency: security.currency,
      permanent: isPermanentIn(account),
    };
  });
}

const sharesAmong = (held: Position[]): Position | undefined =>
  held.find((position) => !position.option && position.quantity > 0 && !isPlaceholder(position));

/** An account's shares as they could be sold: each losing lot at the market, and what each covered call would deliver. */
export function possibleSales(journal: Journal, account: JournalAccount, held: Position[], today: Day) {
  const stock = account.tax_class !== "ira" && sharesAmong(held);
  const own = stock && heldIn(journal, account.account_id, stock);
  if (!stock || !own) return { atMarket: [], ifAssigned: [] };
  const lots = journal.cached(washesByStock)(own.history.security).openLots(own.holding);
  const [rates, asOf] = [dollarRates(journal, own.history.security), account.snapshot?.as_of ?? today];
  const basisOf = (lot: Lot) => atOtherRate(taxBasis(lot), rates?.ofCost(lot.openedOn), rates?.ofCost(asOf));
  const worth = stock.price ? toMicros(stock.market_value) : null;
  const atMarket = lots
    .filter(({ row }) => !row || isVested(row, today))
    .map((lot) => ({ lots: [lot], proceeds: partOf(worth, lot.quantity, stock.quantity), basisOf }))
    .filter(({ lots, proceeds }) => (less(totalOf(lots, basisOf), proceeds) ?? 1) > 0);
  const calls = held
    .filter(isOption)
    .filter(({ option }) => option.covered_contracts && !hasLapsed(option))
    .sort((a, b) => soonestFirst(a.option, b.option));
  const select = lotSelector(lots, account.lot_method, asOf);
  const ifAssigned = calls.map((call) => {
    const { option, quantity, multiplier } = call;
    const covered = option.covered_contracts ?? 0;
    const premium = partOf(toMicros(option.premium_received ?? 0), covered, -quantity);
    const proceeds = plus(toMicros(times(times(option.strike, multiplier), covered)), premium);
    return { call, lots: select(covered * (option.shares_per_contract ?? 0)).lots, proceeds, basisOf };
  });
  return { atMarket, ifAssigned };
}

type Sales = ReturnType<typeof possibleSales>;

/** `recent` are all accounts' purchases that can still replace the shares. */
export function doNotSell(
  security: Security,
  account: Account,
  { atMarket, ifAssigned }: Sales,
  recent: Purchase[],
): DoNotSell[] {
  const washed = [washedBy(atMarket, recent).flat(), ...washedBy(ifAssigned, recent)];
  return washed.flatMap((parts, index) => {
    const [first] = parts;
    // Any later purchase takes the place of one that drops out of the window.
    const latest = first && recent.findLast(({ entry }) => !entry || !isSameOrder(entry, first.lot.opening ?? null));
    if (!latest) return [];
    const replacements = [...parts.map(({ by }) => by), latest];
    const bought_on = replacements.map(({ date }) => date).reduce(later);
    return {
      account_id: account.account_id,
      alias: account.alias,
      symbol: security.symbol,
      shares: totalShares(parts),
      clear_on: firstClearDay(bought_on),
      bought_on,
      replacement_account_ids: distinct(replacements.map((purchase) => purchase.account.account_id)),
      loss_at_risk: totalLoss(parts),
      permanent_loss: totalLoss(parts.filter(({ by }) => by.account.tax_class === "ira")),
      currency: security.currency,
      call: ifAssigned[index - 1]?.call.symbol ?? null,
    };
  });
}

/** A call in the money that would sell at a loss, within 30 days of a purchase that is also still to come. */
export function pendingWashes(
  security: Security,
  account: Account,
  { ifAssigned }: Sales,
  purchases: Purchases,
): PendingWash[] {
  return ifAssigned.flatMap((sale) => {
    const { expiry, in_the_money } = sale.call.option;
    if (!expiry || in_the_money === false) return [];
    const { from, to } = windowAround(expiry);
    const coming = purchases.coming(security, to).filter(({ date }) => date >= from);
    return [...groupBy(washedBy([sale], coming).flat(), ({ by }) => by)].map(([by, parts]) => ({
      account_id: account.account_id,
      alias: account.alias,
      symbol: security.symbol,
      call: sale.call.symbol,
      sold_on: expiry,
      replacement_account_id: by.account.account_id,
      replacement_alias: by.account.alias,
      put: by.symbol ?? null,
      bought_on: by.date,
      shares: totalShares(parts),
      loss_at_risk: totalLoss(parts),
      currency: security.currency,
      permanent: isPermanentIn(by.account),
    }));
  });
}
