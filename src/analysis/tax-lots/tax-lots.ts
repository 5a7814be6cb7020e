import type { BookedEntry, PositionHistory } from "../../journal/book.ts";
import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import type { BookedLot } from "../../journal/lots.ts";
import type { Day } from "../../model/dates.ts";
import { concatenated, groupBy, memoize, once } from "../../model/lists.ts";
import type { Lot } from "../../model/lots.ts";
import { termOfLot } from "../../model/lots.ts";
import type { Micros } from "../../model/micros.ts";
import type { Holding } from "../../model/observation.ts";
import { END } from "../../model/period.ts";
import type { Security } from "../../model/security.ts";
import { usAccountsOf } from "../wash-sales/jurisdiction.ts";
import type { SoldLot } from "../wash-sales/match.ts";
import { isDisposal } from "../wash-sales/match.ts";
import type { Adjusted } from "../wash-sales/replacements.ts";
import { heldIn, washesByStock } from "../wash-sales/stocks.ts";
import type { Cover, Covered, HeldLot } from "./holding-period.ts";
import { coversOf, underCovers } from "./holding-period.ts";
import { judgeCall } from "./qualified-call.ts";

/* A tax lot is one of IBKR's lots, with what wash sales carried into it and the options that covered it. */

export type TaxLot = Covered<Adjusted<BookedLot>>;

/** Shares that are or were held. `sale` is missing while they are, and `count` is in today's shares. */
export type Shares = { lot: TaxLot & { gain?: Micros }; sale?: BookedEntry; soldOn: Day; count: number };

function taxLotsIn(journal: Journal, history: PositionHistory) {
  const { account, security, entries, held } = history;
  const { soldLots, openLots, inShares } = journal.cached(washesByStock)(security);
  const isTaxed = account.tax_class !== "ira" && journal.cached(usAccountsOf).accounts.has(account);
  const covers = isTaxed ? coversOf(history, inShares) : [];
  const lots: (HeldLot & Pick<Shares, "sale">)[] = [];
  if (covers.length > 0) {
    for (const sale of entries.filter(isDisposal))
      for (const lot of soldLots.get(sale) ?? []) lots.push({ lot, sale, soldOn: sale.date, scale: inShares(sale, 1) });
    for (const holding of held.filter(({ option, quantity }) => !option && quantity > 0))
      for (const lot of openLots(holding)) lots.push({ lot, sale: undefined, soldOn: END, scale: 1 });
  }
  const partsOf = underCovers(journal, history, lots, covers);
  const withCovers = <Some extends Lot>(some: Some[]) =>
    concatenated(some.map((lot) => (partsOf(lot) as Covered<Some>[] | undefined) ?? [lot]));
  const covered = once(() =>
    concatenated(
      lots.map(({ lot, sale, soldOn, scale }) =>
        ((partsOf(lot) ?? []) as TaxLot[]).map(
          (part): Shares => ({ lot: part, sale, soldOn, count: part.quantity * scale }),
        ),
      ),
    ),
  );
  const pairs = once(() =>
    concatenated(
      covered().map(
        ({ lot, sale, soldOn, count }) => lot.calls?.map((call) => ({ lot, sale, soldOn, count, call })) ?? [],
      ),
    ),
  );
  const byClosing = once(() => groupBy(pairs(), ({ call }): Entry | undefined => call.closed?.entry));
  return {
    /** Each part of the shares that an option covered. */
    get covered() {
      return covered();
    },
    /** Each call with each part of the shares that it covered. */
    pairs,
    behind: (closing: Entry) => byClosing().get(closing) ?? [],
    open: memoize((holding: Holding): TaxLot[] => withCovers(openLots(holding))),
    closed: (entry: Entry): Covered<SoldLot>[] => withCovers(soldLots.get(entry) ?? []),
  };
}

/**
 * Whether a loss on a call is long term on any reading: it was written in the money on shares that were long term.
 * That is 26 USC 1092(f)(1) if it is qualified, and 26 CFR 1.1092(b)-2T(b) if it is not.
 */
export const isLongTermLoss = (journal: Journal, security: Security, { call, lot, soldOn }: Shares & { call: Cover }) =>
  soldOn >= call.endedOn &&
  termOfLot(lot, call.writtenOn) === "long" &&
  ["stops", "restarts"].includes(judgeCall(journal, security, call).effect);

/** Returns the function that gives one account's tax lots in one stock. */
export const taxLotsByHistory = (journal: Journal) =>
  memoize((history: PositionHistory) => taxLotsIn(journal, history));

/** The tax lots of a position that is held. Undefined where the journal has nothing to add to the snapshot's own lots. */
export function taxLotsOf(journal: Journal, accountId: string, holding: Holding): TaxLot[] | undefined {
  const { security } = journal.place(holding);
  const { entries = [], held = [] } = (security.isWashable && journal.securities().get(security)) || {};
  const isDatedCover = ({ option, quantity, tax_lots }: Holding) =>
    option?.right === (quantity < 0 ? "call" : "put") && tax_lots.length > 0;
  if (!entries.some(({ quantity }) => quantity !== 0) && !held.some((one) => isDatedCover(one.holding)))
    return undefined;
  const own = heldIn(journal, accountId, holding);
  return own && journal.cached(taxLotsByHistory)(own.history).open(own.holding);
}
