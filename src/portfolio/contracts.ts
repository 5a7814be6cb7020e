import { groupBy } from "../model/lists.ts";
import type { Amount } from "../model/money.ts";
import type { Holding, OptionTerms } from "../model/observation.ts";
import { type OptionDirectory, plainTicker, tickerOfRoot } from "../model/option-symbol.ts";
import { listingOf } from "./listing.ts";

export interface ContractRules {
  directory: OptionDirectory | null;
  /** From the config, by plain ticker or option root. */
  sharesPerContract: Map<string, number>;
}

/** An option, with what it is written on. */
export interface Contract {
  holding: Holding;
  terms: OptionTerms;
  /** The underlying among the holdings searched. */
  underlying: Holding | undefined;
  adjusted: boolean;
  mini: boolean;
  /** Null when unknown. After an adjustment this is not the multiplier. */
  deliverable: Amount;
}

/** Gives a function that joins options to their underlyings among `holdings`. */
export function contractFinder(holdings: Holding[], { directory, sharesPerContract }: ContractRules) {
  const byConid = new Map(holdings.map((holding) => [holding.conid, holding]));
  const stocks = groupBy(
    holdings.filter((holding) => holding.asset_class === "stock"),
    (stock) => plainTicker(stock.symbol),
  );

  function byName(option: Holding, { root, underlying }: OptionTerms): Holding | undefined {
    const names = [root && directory?.underlyings.get(root), underlying, root && tickerOfRoot(root)];
    // Tickers are reused across markets: London's BA is not Boeing.
    const sameMarket = (stock: Holding) =>
      (option.currency ?? stock.currency) === (stock.currency ?? option.currency) &&
      (root === null || listingOf(stock) !== "foreign" || option.currency !== "USD");
    return names.flatMap((name) => (name ? (stocks.get(plainTicker(name)) ?? []) : [])).find(sameMarket);
  }

  return (holding: Holding, terms: OptionTerms): Contract => {
    const { root } = terms;
    // An adjusted option can get a new underlying id of its own, so the id alone would lose it.
    const byId = terms.underlying_conid === null ? undefined : byConid.get(terms.underlying_conid);
    const underlying = byId ?? (holding.asset_class === "future_option" ? undefined : byName(holding, terms));
    const ticker = underlying && plainTicker(underlying.symbol);
    const mini = root?.endsWith("7") === true && holding.multiplier === 10;
    const plainRoot = root && plainTicker(root);
    const renamed = !byId && plainRoot !== null && (directory?.underlyings.get(plainRoot) ?? plainRoot) === ticker;
    const adjusted = plainRoot !== null && plainRoot !== ticker && !mini && (/\d$/.test(plainRoot) || renamed);
    const configured = (key: string | null | undefined) => (key ? sharesPerContract.get(key) : undefined);
    const deliverable = configured(plainRoot) ?? (adjusted ? null : (holding.multiplier ?? configured(ticker) ?? null));
    return { holding, terms, underlying, adjusted, mini, deliverable };
  };
}

export function contractsIn(holdings: Holding[], rules: ContractRules): Contract[] {
  const options = holdings.filter((holding) => holding.option);
  if (options.length === 0) return [];
  const find = contractFinder(holdings, rules);
  return options.flatMap((holding) => (holding.option ? find(holding, holding.option) : []));
}
