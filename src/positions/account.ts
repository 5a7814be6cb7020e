import type { Day } from "../model/dates.ts";
import { isUnclassed } from "../model/holding.ts";
import { isPricedInPercent } from "../model/instrument.ts";
import { compareText, groupBy, unanimous } from "../model/lists.ts";
import type { Lot } from "../model/lots.ts";
import { heldSinceOf, longTermDayOf, longTermOn } from "../model/lots.ts";
import { toCents, totalOf } from "../model/micros.ts";
import { type Amount, cents, convert, sum } from "../model/money.ts";
import type { Holding, Observation } from "../model/observation.ts";
import type { LotMethod } from "../model/preferences.ts";
import { type AccountSettings, taxClassOf, taxTypeOf } from "../model/preferences.ts";
import { balancesOf } from "./balances.ts";
import { hasOpenGain } from "./holdings.ts";
import type { LotSource } from "./options/assignment.ts";
import { lotSelector, lotsIfAssigned, snapshotLots } from "./options/assignment.ts";
import type { Contract } from "./options/contracts.ts";
import { type ContractRules, contractsIn } from "./options/contracts.ts";
import { callCoverOf } from "./options/cover.ts";
import { decideLots, type LotDecision } from "./options/covered-calls.ts";
import { decideOption, expiredOutBy } from "./options/decision.ts";
import { hasLapsed } from "./options/figures.ts";
import type { Market } from "./options/market.ts";
import { groupLegs, toStrategy } from "./options/strategies.ts";
import { rateToBase } from "./rates.ts";
import type { AccountSnapshot } from "./schema/account.ts";
import type { Option, Position } from "./schema/position.ts";
import { checkValue } from "./value-check.ts";

export interface AccountContext {
  settings: AccountSettings;
  /** The customer type in the last statement, since the gateway's word for an IRA is unverified. */
  statedCustomerType: string | undefined;
  statedLotMethod: LotMethod | undefined;
  carriedOver: boolean;
  rules: ContractRules;
  market: Market;
  today: Day;
  lotSource?: LotSource;
}

/** IBKR's rows for the lots, each with what the ledger's `lots` add to it. */
function taxLotsIn(holding: Holding, lots: Lot[] | undefined, taxed: boolean): Position["tax_lots"] {
  // The journal may have read the same holding from another file, so its lots are matched by their place in the order.
  const parts = [...groupBy(lots ?? [], (lot) => lot.row).values()];
  const rows = holding.tax_lots.toSorted((a, b) => compareText(a.opened_on, b.opened_on));
  return rows.map((row, index) => {
    const { quantity, opened_on, cost_basis, held_since, vests_on } = row;
    const own = parts[index]?.[0].row && parts[index];
    const since = (own && unanimous(own.map((lot) => lot.heldSince))) ?? heldSinceOf(row);
    const turnsOn = () =>
      own?.some((lot) => lot.stopped?.()) ? unanimous(own.map(longTermDayOf)) : since && longTermOn(since);
    const long_term_on = taxed && quantity > 0 ? turnsOn() : null;
    const washed_loss = own ? toCents(totalOf(own, (lot) => lot.washedLoss)) : null;
    return { quantity, opened_on, cost_basis, long_term_on, held_since, vests_on, washed_loss };
  });
}

function toPosition(
  holding: Holding,
  rate: Amount,
  lots: LotDecision,
  option: Option | null,
  taxLots: Position["tax_lots"],
): Position {
  return {
    symbol: holding.symbol,
    conid: holding.conid,
    description: holding.description,
    asset_class: holding.asset_class,
    currency: holding.currency,
    quantity: holding.quantity,
    multiplier: holding.multiplier,
    price: holding.price,
    market_value: holding.market_value,
    market_value_base: convert(holding.market_value, rate),
    notional: holding.notional,
    cost_basis: holding.cost_basis,
    unrealized_pnl: holding.unrealized_pnl,
    covered_call_lots: lots.lots,
    covered_call_lots_available: lots.available,
    lots_after_expiry: lots.afterExpiry,
    covered_call_candidate: !!lots.available || lots.afterExpiry > 0,
    covered_call_reason: lots.reason,
    options_listed: lots.listed,
    shares_per_contract: lots.size,
    shares_to_next_lot: lots.toNextLot,
    option,
    tax_lots: taxLots,
    price_in_percent: isPricedInPercent(holding.asset_class),
    fx_rate_to_base: holding.fx_rate_to_base,
    listing_exchange: holding.listing_exchange,
    broker_asset_class: holding.broker_asset_class,
    broker_sub_category: holding.broker_sub_category,
    maturity: holding.maturity,
    broker_has_options: holding.broker_has_options,
    shares_committed: lots.committed,
    shares_free: lots.free,
  };
}

/** Sums amounts under their keys, in the order of the keys. */
export function sumBy(entries: [string, Amount][]): Record<string, Amount> {
  const groups = [...groupBy(entries, ([key]) => key)].sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(groups.map(([key, group]) => [key, sum(group.map(([, value]) => value))]));
}

export function buildAccount(observation: Observation, context: AccountContext): AccountSnapshot {
  const { settings, rules, market, carriedOver, today } = context;
  const { broker } = observation;
  const customerType = (observation.source === "cpapi_live" && context.statedCustomerType) || broker.customer_type;
  const taxType = settings.tax_type ?? taxTypeOf(customerType);
  // The config only fills a gap: giving IBKR's figures another currency's name would make them wrong.
  const base = broker.base_currency ?? settings.base_currency ?? null;
  const rateOf = (currency: string | null): Amount => rateToBase({ base_currency: base, broker }, currency);
  const rateFor = (holding: Holding): Amount => holding.fx_rate_to_base ?? rateOf(holding.currency);

  const contracts = contractsIn(observation.positions, rules);
  const callCover = callCoverOf(contracts, observation.as_of);
  const isLapsed = (contract: Contract) => hasLapsed({ expired_out_by: expiredOutBy(contract, observation, market) });
  const lapsed = groupBy(contracts.filter(isLapsed), (contract) => contract.underlying);
  const lotMethod = settings.lot_method ?? context.statedLotMethod ?? "fifo";
  const lotsOf = (holding: Holding) => context.lotSource?.(observation.account_id, holding);
  const selections = lotsIfAssigned(
    contracts.filter((contract) => !isLapsed(contract)),
    callCover,
    (stock) => lotSelector(lotsOf(stock) ?? snapshotLots(stock, lotMethod), lotMethod, observation.as_of),
  );
  const lotContext = { callCover, lapsed, market, keepShares: rules.keepShares, carriedOver, asOf: observation.as_of };
  const optionContext = { observation, taxType, callCover, selections, market, today };
  const options = new Map(contracts.map((contract) => [contract.holding, decideOption(contract, optionContext)]));
  const taxed = taxType === "taxable" || taxType === "unknown";
  const positions = observation.positions
    .map((holding) =>
      toPosition(
        holding,
        rateFor(holding),
        decideLots(holding, lotContext),
        options.get(holding) ?? null,
        taxLotsIn(holding, holding.tax_lots[0] && lotsOf(holding), taxed),
      ),
    )
    .sort((a, b) => compareText(a.symbol, b.symbol) || compareText(a.conid, b.conid));

  const groups = groupLegs(contracts, callCover.calls);
  const balances = balancesOf(observation, base, groups);
  const cashInBase = balances.map(({ currency, cash }): [string, Amount] => [
    currency,
    convert(cash, rateOf(currency)),
  ]);
  const cash = cents(broker.cash) ?? (broker.balances.length > 0 ? sum(cashInBase.map(([, value]) => value)) : null);
  const held = positions.some(isUnclassed)
    ? null
    : sum([sum(positions.map((position) => position.market_value_base)), cash]);
  const values = (key: "asset_class" | "currency") =>
    positions.map((position): [string, Amount] => [position[key] ?? "unknown", position.market_value_base]);
  // A total that is added up here has no accruals. IBKR states them only in the base currency.
  const accruals = (key: string | null): [string, Amount][] =>
    broker.net_liquidation !== null && cents(broker.accruals) ? [[key ?? "unknown", cents(broker.accruals)]] : [];
  const gains = positions.filter(hasOpenGain);
  const candidates = positions.filter((position) => position.covered_call_candidate);

  return {
    account_id: observation.account_id,
    alias: settings.alias ?? null,
    tax_type: taxType,
    tax_class: taxClassOf(taxType, customerType),
    tax_type_source: settings.tax_type ? "config" : "broker",
    lot_method: lotMethod,
    base_currency: base,
    source: observation.source,
    origin: observation.origin,
    as_of: observation.as_of,
    fetched_at: observation.fetched_at,
    carried_over: carriedOver,
    raw_files: observation.raw_files,
    forced: observation.forced,
    net_liquidation: cents(broker.net_liquidation) ?? held,
    net_liquidation_source: broker.net_liquidation === null ? "computed" : "broker",
    cash,
    buying_power: cents(broker.buying_power),
    unrealized_pnl: sum(gains.map((position) => convert(position.unrealized_pnl, rateFor(position)))),
    covered_call_lots_available: sum(candidates.map((position) => position.covered_call_lots_available)) ?? 0,
    holdings_with_unknown_lots: positions.filter((position) => position.covered_call_lots_available === null).length,
    reconciliation: checkValue(observation, positions, held, base),
    value_by_asset_class: sumBy([...values("asset_class"), ["cash", cash], ...accruals("accruals")]),
    value_by_currency: sumBy([
      ...values("currency"),
      ...cashInBase.filter(([, value]) => value !== 0),
      ...accruals(base),
    ]),
    balances,
    broker,
    strategies: groups.map((group) => toStrategy(group, { balances, cover: callCover.calls, selections })),
    positions,
  };
}
