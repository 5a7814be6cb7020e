import { pick } from "../model/lists.ts";
import { convert, share, sum } from "../model/money.ts";
import type { AssetClass } from "../model/observation.ts";
import { plainTicker, tickerOfRoot } from "../model/option-symbol.ts";
import { candidatesOf } from "../portfolio/covered-calls.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Position } from "../portfolio/schema/position.ts";
import { holdingsOf, largestFirst } from "../portfolio/totals.ts";
import { type Question, select } from "./select.ts";
import type { Data, View } from "./view.ts";

/** A stock's symbol also finds the options on it. */
export function symbolMatcher(symbol: string | undefined): (position: Pick<Position, "symbol" | "option">) => boolean {
  if (!symbol) return () => true;
  const wanted = plainTicker(symbol);
  const isWanted = (name: string | null | undefined) =>
    !!name && name[0]?.toUpperCase() === wanted[0] && plainTicker(name) === wanted;
  return ({ symbol, option }) =>
    isWanted(symbol) || isWanted(option?.underlying) || (!!option?.root && isWanted(tickerOfRoot(option.root)));
}

function workOutRows({ accounts, snapshot, rateOf, today }: View) {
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

/** A server answers many questions from one view, so its rows are worked out once. */
const rowsOfViews = new WeakMap<View, ReturnType<typeof workOutRows>>();

function rowsOf(view: View, accounts: Account[]) {
  const rows = rowsOfViews.get(view) ?? workOutRows(view);
  rowsOfViews.set(view, rows);
  const ids = new Set(accounts.map(({ account_id }) => account_id));
  const isChosen = ({ account_id }: { account_id: string }) => ids.has(account_id);
  return { positions: rows.positions.filter(isChosen), candidates: rows.candidates.filter(isChosen) };
}

export function positions(data: Data, question: Question & { assetClass?: AssetClass }) {
  const { view, accounts, head } = select(data, question);
  const { currency, net_liquidation: whole } = view.snapshot.totals;
  const hasSymbol = symbolMatcher(question.symbol);
  const matches = (position: Position) =>
    (question.assetClass ?? position.asset_class) === position.asset_class && hasSymbol(position);
  const rows = rowsOf(view, accounts).positions.filter(matches);
  const value = sum(rows.map((row) => row.value));
  const narrowed = !question.symbol
    ? []
    : accounts.map((account) => ({ ...account, positions: account.positions.filter(matches) }));
  return {
    ...head,
    totals: { currency, value, weight: share(value, whole) },
    across_accounts: holdingsOf(narrowed, whole, view.rateOf).map(({ account_ids, ...holding }) => holding),
    positions: rows,
    tax_lots: (question.symbol ? rows : []).flatMap(({ account_id, symbol, tax_lots }) =>
      tax_lots.map((lot) => ({ account_id, symbol, ...lot })),
    ),
  };
}

export function coveredCalls(data: Data, question: Question) {
  const { view, accounts, head } = select(data, question);
  const hasSymbol = symbolMatcher(question.symbol);
  const rows = rowsOf(view, accounts);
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
    cannot_know: view.snapshot.cannot_know,
  };
}
