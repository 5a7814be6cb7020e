import type { AssetClass } from "../model/instrument.ts";
import { symbolMatcher } from "../model/instrument.ts";
import { pick } from "../model/lists.ts";
import { convert, share, sum } from "../model/money.ts";
import { candidatesOf } from "../portfolio/covered-calls.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Position } from "../portfolio/schema/position.ts";
import { holdingsOf, largestFirst } from "../portfolio/totals.ts";
import type { Data, Portfolio } from "./data.ts";
import { type Question, select } from "./select.ts";

function workOutRows({ accounts, snapshot, rateOf, today }: Portfolio) {
  const positions = accounts.flatMap((account) =>
    account.positions.map((position) => {
      const value = convert(position.market_value_base, rateOf(account));
      return {
        account_id: account.account_id,
        alias: account.alias,
        source: account.source,
        as_of: account.as_of,
        ...position,
        value,
        weight: share(value, snapshot.totals.net_liquidation),
      };
    }),
  );
  return { positions: positions.sort(largestFirst), candidates: candidatesOf(accounts, today) };
}

/** A server answers many questions from one portfolio, so its rows are worked out once. */
const rowsOfPortfolios = new WeakMap<Portfolio, ReturnType<typeof workOutRows>>();

function rowsOf(portfolio: Portfolio, accounts: Account[]) {
  const rows = rowsOfPortfolios.get(portfolio) ?? workOutRows(portfolio);
  rowsOfPortfolios.set(portfolio, rows);
  const ids = new Set(accounts.map(({ account_id }) => account_id));
  const isChosen = ({ account_id }: { account_id: string }) => ids.has(account_id);
  return { positions: rows.positions.filter(isChosen), candidates: rows.candidates.filter(isChosen) };
}

export function positions(data: Data, question: Question & { assetClass?: AssetClass }) {
  const { portfolio, accounts, head } = select(data, question);
  const { currency, net_liquidation: whole } = portfolio.snapshot.totals;
  const hasSymbol = symbolMatcher(question.symbol);
  const matches = (position: Position) =>
    (question.assetClass ?? position.asset_class) === position.asset_class && hasSymbol(position);
  const rows = rowsOf(portfolio, accounts).positions.filter(matches);
  const value = sum(rows.map((row) => row.value));
  const narrowed = !question.symbol
    ? []
    : accounts.map((account) => ({ ...account, positions: account.positions.filter(matches) }));
  return {
    ...head,
    totals: { currency, value, weight: share(value, whole) },
    across_accounts: holdingsOf(narrowed, whole, portfolio.rateOf).map(({ account_ids, ...holding }) => holding),
    positions: rows,
    tax_lots: (question.symbol ? rows : []).flatMap(({ account_id, symbol, tax_lots }) =>
      tax_lots.map((lot) => ({ account_id, symbol, ...lot })),
    ),
  };
}

export function coveredCalls(data: Data, question: Question) {
  const { portfolio, accounts, head } = select(data, question);
  const hasSymbol = symbolMatcher(question.symbol);
  const rows = rowsOf(portfolio, accounts);
  const candidates = rows.candidates.filter(({ symbol }) => hasSymbol({ symbol, option: null }));
  const others = rows.positions.filter(
    (row) =>
      row.covered_call_reason !== "not_stock" &&
      !row.covered_call_candidate &&
      (!question.symbol ? row.covered_call_lots !== 0 : hasSymbol(row)),
  );
  return {
    ...head,
    totals: {
      covered_call_lots_available: sum(candidates.map((candidate) => candidate.covered_call_lots_available)) ?? 0,
      holdings_with_unknown_lots: others.filter((row) => row.covered_call_lots_available === null).length,
    },
    candidates,
    not_candidates: others.map((row) => ({
      ...pick(row, "account_id", "alias", "symbol", "quantity"),
      ...pick(row, "covered_call_lots", "covered_call_lots_available", "covered_call_reason"),
    })),
    cannot_know: portfolio.snapshot.cannot_know,
  };
}
