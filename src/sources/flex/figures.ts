import { type Day, weekdayOnOrBefore } from "../../model/dates.ts";
import { groupBy, unanimous } from "../../model/lists.ts";
import { type Amount, sum } from "../../model/money.ts";
import type { BrokerFigures, Holding } from "../../model/observation.ts";
import { type DateReader, rowsOfLatestDay } from "./dates.ts";
import { CASH, NAV, RATES, type Section } from "./fields.ts";
import { amount, currencyOf, type Row, requireDistinctParts, text, withoutSummaries } from "./rows.ts";

export interface FigureRows {
  account: Row | undefined;
  cash: Row[];
  nav: Row[];
  rates: Row[];
}

/** Parts of NAV that are neither cash nor a position. The lending pair cancels out, give or take the collateral's margin. */
const ACCRUALS = ["interestAccruals", "dividendAccruals", "slbCashCollateral", "slbDirectSecuritiesLent"];

const total = (section: Section, rows: Row[], attribute: string): Amount =>
  rows.length === 0 ? null : sum(rows.map((row) => amount(section, row, attribute)));

/** The section starts a day before the period, so its first row is never the one. */
function navRowsOf(rows: Row[], asOf: Day, readDate: DateReader): Row[] {
  const latest = rowsOfLatestDay(withoutSummaries(rows), "reportDate", asOf, readDate);
  const day = latest[0] ? readDate(latest[0], "reportDate") : null;
  if (day === null ? latest.length > 1 : day < weekdayOnOrBefore(asOf)) return [];
  requireDistinctParts(latest, `The NAV of ${asOf}`);
  return latest;
}

function readCash(rows: Row[], asOf: Day, readDate: DateReader) {
  const isTotal = (row: Row) => row.currency === "BASE_SUMMARY" || row.levelOfDetail === "BaseCurrency";
  const current = rowsOfLatestDay(withoutSummaries(rows), "toDate", asOf, readDate);
  const groups = groupBy(current, (row) => (isTotal(row) ? "total" : currencyOf(row.currency)));
  const figures = [...groups].flatMap(([currency, group]) => {
    if (currency === null) return [];
    requireDistinctParts(group, `The Cash Report's ${currency} row`);
    return { currency, cash: total(CASH, group, "endingCash"), settled_cash: total(CASH, group, "endingSettledCash") };
  });
  return {
    inBase: figures.find(({ currency }) => currency === "total"),
    balances: figures.filter(({ currency }) => currency !== "total"),
  };
}

function readRates(rows: Row[], positions: Holding[], base: string | null, asOf: Day, readDate: DateReader) {
  const rates: Record<string, number> = {};
  for (const row of rowsOfLatestDay(rows, "reportDate", asOf, readDate)) {
    const currency = currencyOf(row.fromCurrency);
    const rate = amount(RATES, row, "rate");
    // IBKR writes -1 where it has no rate.
    if (currency && rate !== null && rate > 0 && (currencyOf(row.toCurrency) ?? base) === base) rates[currency] = rate;
  }
  for (const { currency, fx_rate_to_base: rate } of positions) if (currency && rate) rates[currency] = rate;
  return rates;
}

export function readFigures(
  rows: FigureRows,
  positions: Holding[],
  asOf: Day,
  readDate: DateReader,
): Omit<BrokerFigures, "several_models" | "query_lacks"> {
  const nav = navRowsOf(rows.nav, asOf, readDate);
  const { inBase, balances } = readCash(rows.cash, asOf, readDate);
  const cash = inBase?.cash ?? total(NAV, nav, "cash");
  const funded = balances.filter((balance) => balance.cash !== 0);
  const base =
    currencyOf(rows.account?.currency) ??
    currencyOf(rows.nav[0]?.currency) ??
    unanimous(rows.rates.map((row) => currencyOf(row.toCurrency))) ??
    unanimous(positions.filter((holding) => holding.fx_rate_to_base === 1).map((holding) => holding.currency)) ??
    (funded.length === 1 && cash !== null && funded[0]?.cash === cash ? funded[0].currency : null);
  return {
    base_currency: base,
    customer_type: text(rows.account?.customerType),
    net_liquidation: total(NAV, nav, "total"),
    cash,
    settled_cash: inBase?.settled_cash ?? null,
    accruals: nav.length === 0 ? null : sum(ACCRUALS.map((attribute) => total(NAV, nav, attribute) ?? 0)),
    buying_power: null,
    generated_at: null,
    profit_pending: false,
    closed_on: null,
    balances,
    rates: readRates(rows.rates, positions, base, asOf, readDate),
  };
}
