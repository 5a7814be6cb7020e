import type { CorporateAction } from "../../model/activity.ts";
import type { Day } from "../../model/dates.ts";
import type { Instrument } from "../../model/instrument.ts";
import { compareText, groupBy } from "../../model/lists.ts";
import { parseOptionSymbol, plainTicker, tickerOfRoot } from "../../model/option-symbol.ts";
import type { Account } from "../../portfolio/schema/account.ts";
import type { Books } from "../books.ts";

/** One company's shares, under all the contract ids and tickers that they have had. */
export interface Stock {
  /** The newest. */
  symbol: string;
  currency: string | null;
  tickers: Set<string>;
}

export const isShares = ({ asset_class }: Instrument): boolean => asset_class === "stock" || asset_class === "fund";
export const isCalled = (stock: Stock, symbol: string): boolean =>
  stock.tickers.has(plainTicker(parseOptionSymbol(symbol)?.root.replace(/\d$/, "") ?? symbol));

/** IBKR marks the outgoing leg of an action with `.OLD`, and sometimes with a time stamp before the ticker. */
const cleaned = (symbol: string): string => symbol.replace(/\.OLD\d*$/, "").replace(/^\d{8,}(?=[A-Z])/, "");
const nameKey = (symbol: string, currency: string | null): string => `${plainTicker(cleaned(symbol))}\n${currency}`;

/** Older files have no action id, but the legs' descriptions differ only in the last brackets. */
export const actionKey = ({ account_id, date, action_id, description }: CorporateAction): string =>
  `${account_id} ${date} ${action_id ?? description?.replace(/\([^(]*$/, "")}`;

/** The contract id that each replaced one became, by a split or a change of name or ISIN. */
function successors(actions: CorporateAction[]): Map<string, string> {
  const next = new Map<string, string>();
  const standing = actions.filter((leg) => !leg.cancellation && isShares(leg.instrument));
  for (const legs of groupBy(standing, actionKey).values()) {
    const [first, second] = legs.toSorted((a, b) => Math.sign(a.quantity) - Math.sign(b.quantity));
    if (!first?.instrument.conid || !second || legs.length > 2) continue;
    const [old, fresh] = [first.instrument, second.instrument];
    const isSame = first.kind === "split" || first.kind === "renaming" || cleaned(old.symbol) === fresh.symbol;
    if (isSame && fresh.conid && first.quantity * second.quantity < 0) next.set(first.instrument.conid, fresh.conid);
  }
  return next;
}

/** Finds the stock that shares or an option belong to. Futures, bonds and the like belong to none. */
export function stockFinder(books: Books, accounts: Account[]) {
  const byId = new Map<string, Stock>();
  const byName = new Map<string, Stock>();
  const byContract = new Map<string, Stock>();
  const fresh = (symbol: string, currency: string | null): Stock => ({ symbol, currency, tickers: new Set() });
  const rows = [books.fills, books.transfers, books.corporate_actions]
    .flatMap((list: { date: Day; instrument: Instrument | null }[]) =>
      list.filter(({ instrument }) => instrument && isShares(instrument)),
    )
    .sort((a, b) => compareText(a.date, b.date));

  for (const [old, next] of successors(books.corporate_actions)) {
    const stock = byId.get(old) ?? byId.get(next) ?? fresh("", null);
    byId.set(old, stock).set(next, stock);
  }
  function learn({ symbol, conid, currency }: Pick<Instrument, "symbol" | "conid" | "currency">): Stock {
    const known = conid ? byId.get(conid) : undefined;
    if (known?.symbol === symbol) return known;
    const name = nameKey(symbol, currency);
    // A ticker can pass to another company, so it identifies only what has no contract id.
    const stock = known ?? (conid ? undefined : byName.get(name)) ?? fresh(symbol, currency);
    if (!stock.symbol || symbol === cleaned(symbol)) stock.symbol = cleaned(symbol);
    stock.currency ??= currency;
    stock.tickers.add(plainTicker(cleaned(symbol)));
    if (conid) byId.set(conid, stock);
    byName.set(name, stock);
    return stock;
  }
  for (const { instrument } of rows) if (instrument?.conid) learn(instrument);
  for (const { positions } of accounts) for (const held of positions) if (held.conid && isShares(held)) learn(held);

  /** An adjusted option can get an underlying of its own, with a new id and the root for a name. */
  function underlyingOf({ option, currency }: Instrument): Stock | undefined {
    const known = option?.underlying_conid ? byId.get(option.underlying_conid) : undefined;
    if (known || !option?.underlying) return known;
    const symbol = currency === "USD" ? tickerOfRoot(option.underlying) : option.underlying;
    const named = byName.get(nameKey(option.underlying, currency)) ?? byName.get(nameKey(symbol, currency));
    return named ?? learn({ symbol, conid: option.underlying_conid, currency });
  }

  return {
    named: (symbol: string, currency: string | null) => byName.get(nameKey(symbol, currency)),
    of(instrument: Instrument | null): Stock | undefined {
      if (!instrument) return undefined;
      const { conid } = instrument;
      if (instrument.asset_class !== "option") {
        if (!isShares(instrument)) return undefined;
        return (conid && byId.get(conid)) || learn({ ...instrument, conid: null });
      }
      const stock = (conid && byContract.get(conid)) || underlyingOf(instrument);
      if (conid && stock) byContract.set(conid, stock);
      return stock;
    },
  };
}
