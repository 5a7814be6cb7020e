import type { Day } from "../model/dates.ts";
import { EXIT, Failure } from "../model/errors.ts";
import { changesOf, sumChanges } from "../portfolio/changes.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Changes } from "../portfolio/schema/changes.ts";
import { earlierRows, readAccounts } from "../store/history.ts";
import type { Data, Portfolio } from "./data.ts";
import { type Question, requireOrder, select } from "./select.ts";

const NOTHING_EARLIER = {
  previous_as_of: null,
  net_liquidation_change: null,
  cash_change: null,
  note: "There is no earlier snapshot to compare with.",
  accounts: [],
  added_accounts: [],
  removed_accounts: [],
  unrefreshed_accounts: [],
};

/** For the whole household, since one account's statement may have the rates for another. */
function compareWithHistory(data: Data, portfolio: Portfolio, from: Day | undefined): Changes | null {
  const { accounts, snapshot } = portfolio;
  const earlier = readAccounts(data.folder, earlierRows(data.history(), accounts, snapshot.former_accounts, from));
  if (from !== undefined && earlier.length === 0) {
    throw new Failure(
      EXIT.noInput,
      "no_snapshot",
      `There is no snapshot as early as ${from}.`,
      "`history` lists the dates.",
    );
  }
  // Against a chosen date, an account with old data may have changed all the same.
  const later = from === undefined ? accounts : accounts.map((account) => ({ ...account, carried_over: false }));
  return changesOf(later, earlier, snapshot.totals.currency, portfolio.rateOf);
}

/** `from` takes each account's last observation up to that date. Without it, the one before its own. */
export function changes(data: Data, question: Question & { from?: Day }) {
  const { portfolio, accounts, head } = select(data, question);
  const { from } = question;
  requireOrder(from, head.as_of);
  const stored = from === undefined ? portfolio.snapshot.changes : undefined;
  const whole = stored === undefined ? compareWithHistory(data, portfolio, from) : stored;
  const found = whole && narrowed(whole, portfolio, accounts);
  const { accounts: compared, ...rest } = found ?? { ...NOTHING_EARLIER, currency: portfolio.snapshot.totals.currency };
  return {
    ...head,
    ...rest,
    accounts: compared.map(({ positions, ...account }) => account),
    position_changes: compared.flatMap(({ account_id, alias, positions }) =>
      positions.map((change) => ({ account_id, alias, ...change })),
    ),
  };
}

function narrowed(all: Changes, portfolio: Portfolio, accounts: Account[]): Changes {
  if (accounts === portfolio.accounts) return all;
  const chosen = new Set(accounts.map(({ account_id }) => account_id));
  const only = <Row extends { account_id: string }>(rows: Row[]) =>
    rows.filter(({ account_id }) => chosen.has(account_id));
  const compared = only(all.accounts);
  return {
    ...all,
    ...sumChanges(compared),
    accounts: compared,
    added_accounts: only(all.added_accounts),
    removed_accounts: [],
    unrefreshed_accounts: only(all.unrefreshed_accounts),
  };
}
