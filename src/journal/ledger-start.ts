import type { Section } from "../model/activity.ts";
import type { Day } from "../model/dates.ts";
import { addDays } from "../model/dates.ts";
import type { JournalAccount } from "./account.ts";
import { journalOfAccount } from "./journal.ts";

/* Where each account's ledger starts, and whether the account is older than that. */

/** An account's first day in the ledger. Values reach further back than the other sections, so they count last. */
export function startOf(account: JournalAccount, sections: readonly Section[]): Day | undefined {
  const firstDays = (among: readonly Section[]) => among.flatMap((section) => account.covered(section)[0]?.from ?? []);
  return firstDays(sections.filter((section) => section !== "values")).sort()[0] ?? firstDays(sections)[0];
}

export const ledgerStart = (accounts: JournalAccount[], sections: readonly Section[]): Day | undefined =>
  accounts.flatMap((account) => startOf(account, sections) ?? []).sort()[0];

/** An account with no cash may be fully invested. It then holds or sells something that it never acquired. */
function hasOlderPositions(account: JournalAccount): boolean {
  return [...journalOfAccount(account).securities().values()].some(({ entries, held }) => {
    const first = entries.find((entry) => entry.account === account && entry.quantity !== 0);
    return first ? first.effect === "close" : held.some((one) => one.account === account);
  });
}

/**
 * The first day before its ledger on which an account may have held something. Undefined if its statements show that it
 * started from nothing.
 */
export function heldSince(account: JournalAccount, start: Day): Day | undefined {
  const { statements, values, openedOn } = account;
  const before = values.filter(({ date }) => date < start);
  const first = statements.filter(({ from }) => from === start);
  const worth = first
    .flatMap(({ nav_change }) => nav_change?.start_value ?? [])
    .concat(before.map((value) => value.net_liquidation));
  const cash = first.flatMap(({ cash_report }) => cash_report.flatMap(({ opening }) => opening ?? []));
  const isZero = [...worth, ...cash].every((amount) => amount === 0);
  if (isZero && (worth.length > 0 || (cash.length > 0 && !hasOlderPositions(account)))) return undefined;
  const funded = before.findIndex((value) => value.net_liquidation !== 0);
  const lastEmpty = funded > 0 ? before[funded - 1] : undefined;
  return lastEmpty ? addDays(lastEmpty.date, 1) : openedOn;
}
