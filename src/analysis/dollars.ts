import type { Entry } from "../journal/entry.ts";
import type { Journal } from "../journal/journal.ts";
import type { Day } from "../model/dates.ts";
import type { Micros } from "../model/micros.ts";
import type { Amount } from "../model/money.ts";
import type { Security } from "../model/security.ts";

/** A US return is in dollars, whatever the household's currency. */
export const USD = "USD";

export const inDollars = ({ rates }: Journal, amount: Micros, entry: Entry): Micros =>
  rates.convert(amount, entry, entry.currency, USD);

/** Dollars for one unit of a foreign security's currency. Null where no rate is stored. */
export interface DollarRates {
  ofTrade(entry: Entry): Amount;
  /** A cost converts at the close of the day on which it was paid. */
  ofCost(openedOn: Day | null): Amount;
}

/** Converting so many millionths gives a rate with all its digits. */
const UNITS = 1e12;

export function dollarRates(journal: Journal, { currency }: Security): DollarRates | undefined {
  if (!currency || currency === USD) return undefined;
  return {
    ofTrade(entry) {
      const dollars = inDollars(journal, UNITS, entry);
      return dollars && dollars / UNITS;
    },
    ofCost: (openedOn) => (openedOn ? journal.rates.rateOn(currency, openedOn, USD) : null),
  };
}

/** The amount that is as many dollars at the second rate as this one is at the first. Unchanged if either is unknown. */
export const atOtherRate = (amount: Micros, from: Amount = null, to: Amount = null): Micros =>
  amount && from && to ? Math.round((amount * from) / to) : amount;
