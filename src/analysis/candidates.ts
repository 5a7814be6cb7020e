import { isOptionEntry } from "../journal/entry.ts";
import type { Journal } from "../journal/journal.ts";
import type { Day } from "../model/dates.ts";
import { counted } from "../model/labels.ts";
import { memoize } from "../model/lists.ts";
import type { Amount } from "../model/money.ts";
import { times } from "../model/money.ts";
import type { Security } from "../model/security.ts";
import type { LotSource } from "../positions/options/assignment.ts";
import { candidatesOf, toCandidate } from "../positions/options/candidates.ts";
import type { AccountSnapshot } from "../positions/schema/account.ts";
import type { Candidate } from "../positions/schema/candidate.ts";
import type { Position } from "../positions/schema/position.ts";
import { taxLotsOf } from "./tax-lots/tax-lots.ts";
import { isWorthACaution } from "./wash-sales/outlook.ts";
import { washOutlook } from "./wash-sales/wash-sales.ts";
import { openBreakEven } from "./wheel/campaigns.ts";

/** Up to the cent, since half a cent less is a loss. */
export const upToCent = (price: Amount): Amount =>
  price === null ? null : Math.ceil(times(Math.max(price, 0), 100) ?? 0) / 100;

type Costs = Pick<Candidate, "cost_per_share"> & Partial<Pick<Candidate, "next_lot_cost_per_share">>;

/** Safe by both measures, so that a preview of one call at this strike has no `strike_below_cost`. */
function lowestSafeStrike({ cost_per_share, next_lot_cost_per_share }: Costs, breakEven: Amount): Amount {
  const cost = next_lot_cost_per_share ?? cost_per_share;
  return cost === null ? null : upToCent(Math.max(cost, breakEven ?? cost));
}

function isWrittenOn(journal: Journal, security: Security): boolean {
  const { entries = [], held = [] } = journal.securities().get(security) ?? {};
  return (
    held.some(({ holding }) => holding.option && holding.quantity < 0) ||
    entries.some(
      (entry) => entry.kind === "trade" && isOptionEntry(entry) && entry.quantity < 0 && entry.effect !== "close",
    )
  );
}

/** Returns the function that fills in what the ledger knows in a stock's row: its break-even, and how a loss could be washed. */
export function withLedgerOn(journal: Journal, snapshots: AccountSnapshot[], today: Day) {
  const outlooks = new Map(washOutlook(journal, snapshots, today).map((outlook) => [outlook.security, outlook]));
  return <Row extends Pick<Candidate, "account_id"> & Costs>(row: Row, position: Position): Row => {
    const { security } = journal.place(position);
    const breakEven = openBreakEven(journal, row.account_id, security);
    const { do_not_sell = [], do_not_buy = [] } = outlooks.get(security) ?? {};
    const sale = do_not_sell.find(
      ({ account_id, call, loss_at_risk }) =>
        account_id === row.account_id && call === null && isWorthACaution(loss_at_risk),
    );
    const purchase = do_not_buy.find(({ loss_at_risk }) => isWorthACaution(loss_at_risk));
    const cautions = [
      sale &&
        `A loss before ${sale.clear_on} would be washed on ${counted(sale.shares, "share")} by the purchase of ${sale.bought_on}.`,
      purchase && `Buying it or its calls before ${purchase.buy_again_on} would wash the loss of ${purchase.sold_on}.`,
    ];
    return Object.assign(row, breakEven, {
      lowest_safe_strike: position.quantity > 0 ? lowestSafeStrike(row, breakEven?.break_even ?? null) : null,
      written_before: isWrittenOn(journal, security),
      wash_sale_caution: cautions.filter(Boolean).join(" ") || null,
    });
  };
}

/** latest.json, the page and the views all ask for a day's candidates. */
const knownCandidates = (_: Journal) => memoize((_: Day) => new Map<Position, Candidate>());

/** The covered-call candidates among `accounts`, by the journal's tax lots and with its break-evens and cautions. */
export function candidatesIn(journal: Journal, snapshots: AccountSnapshot[], today: Day, accounts = snapshots) {
  const known = journal.cached(knownCandidates)(today);
  const withLedger = withLedgerOn(journal, snapshots, today);
  const lotSource: LotSource = (id, holding) => taxLotsOf(journal, id, holding);
  return candidatesOf(accounts, today, (position, account) => {
    const candidate = known.get(position) ?? withLedger(toCandidate(position, account, today, lotSource), position);
    known.set(position, candidate);
    return candidate;
  });
}
