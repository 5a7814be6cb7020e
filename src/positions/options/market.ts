import { instrumentKey, isUnnamed } from "../../model/instrument.ts";
import { groupBy, unanimous } from "../../model/lists.ts";
import type { Amount } from "../../model/money.ts";
import type { Holding, Observation } from "../../model/observation.ts";
import { plainTicker } from "../../model/option-symbol.ts";
import { isExpired } from "../day-counts.ts";
import type { Listing } from "../listing.ts";
import { type Contract, type ContractRules, contractFinder } from "./contracts.ts";

/** Facts about instruments, pooled from all accounts: prices and evidence of listed options, but never shares. */
export interface Market {
  /** Returns the option with its underlying, which may be held in any account on the same date. */
  contractOf(option: Holding): Contract | undefined;
  sharesPerContract(stock: Holding, listing: Listing): Amount;
  optionsListed(stock: Holding, listing: Listing): boolean | null;
}

export function marketOf(observations: Observation[], rules: ContractRules): Market {
  const joined = new Map<Holding, Contract>();
  const standard: Contract[] = [];
  for (const sameDay of groupBy(observations, (observation) => observation.as_of).values()) {
    const priced = sameDay.flatMap(({ positions }) => positions.filter((holding) => !holding.option));
    const find = contractFinder(priced, rules);
    for (const observation of sameDay) {
      for (const holding of observation.positions) {
        if (!holding.option) continue;
        const contract = find(holding, holding.option);
        joined.set(holding, contract);
        // The data's own date decides, so that a stored answer and one made on a later day agree.
        const { expiry } = holding.option;
        const current = expiry !== null && !isExpired(expiry, observation, observation.as_of);
        if (current && contract.underlying && !contract.adjusted && !contract.mini) standard.push(contract);
      }
    }
  }
  const proofs = groupBy(standard, ({ underlying }) => underlying && instrumentKey(underlying));
  const { directory } = rules;

  return {
    contractOf: (option) => joined.get(option),
    sharesPerContract(stock, listing) {
      // The config's tickers name no exchange, so a size set for BP in London must not apply to BP in New York.
      if (listing !== "foreign") return 100;
      const held = proofs.get(instrumentKey(stock))?.map(({ deliverable }) => deliverable) ?? [];
      return rules.sharesPerContract.get(plainTicker(stock.symbol)) ?? unanimous(held);
    },
    optionsListed(stock, listing) {
      if (listing === "otc") return false;
      if (proofs.has(instrumentKey(stock))) return true;
      // IBKR gives the exchange as VALUE once a stock is no longer traded.
      if (stock.listing_exchange === "VALUE") return false;
      if (listing !== "us" || !directory || isUnnamed(stock)) return stock.broker_has_options;
      const ticker = plainTicker(stock.symbol);
      if (directory.stocks.has(ticker)) return directory.underlyings.get(ticker)?.includes(ticker) ?? false;
      // The gateway's flag is newer than the cached list.
      return stock.broker_has_options ?? false;
    },
  };
}
