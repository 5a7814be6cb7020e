import * as z from "zod";
import type { JournalAccount } from "../journal/account.ts";
import { daysWithoutBalances } from "../journal/coverage.ts";
import type { Journal } from "../journal/journal.ts";
import { checkpointsOf, type Difference, reconcile } from "../journal/reconciliation.ts";
import { hasEvents } from "../model/activity.ts";
import { amount, maybeText, text } from "../model/fields.ts";
import { money } from "../model/labels.ts";
import { distinct } from "../model/lists.ts";
import { toCents, toMicros, totalOf } from "../model/micros.ts";
import type { Amount } from "../model/money.ts";
import { BEGINNING, overlap, type Period } from "../model/period.ts";
import { atClose } from "../model/rates.ts";
import { explain } from "../model/unknown.ts";
import type { AccountSnapshot } from "../positions/schema/account.ts";
import { flowChecksOf } from "./performance/performance.ts";

/* Whether an account's figures agree with IBKR's own, from the ledger's first day up to a snapshot. */

export const checkSchema = z.object({
  account_id: text("IBKR's account id."),
  name: z
    .enum(["value", "cash", "quantities", "flows"])
    .describe("Against IBKR's total value, its closing cash, its positions, and its total of deposits and transfers."),
  status: z
    .enum(["ok", "differs", "unchecked"])
    .describe("`unchecked` means that the statements lack what the check needs."),
  difference: amount("IBKR's figure less ours, in the base currency or in units. Null if several positions differ."),
  reason: maybeText("What differs, or why it was not checked."),
});

export type Check = z.infer<typeof checkSchema>;
type Result = Pick<Check, "status" | "difference" | "reason">;

const MAX_REASONS = 3;
const OK: Result = { status: "ok", difference: 0, reason: null };
const unchecked = (reason: string): Result => ({ status: "unchecked", difference: null, reason });

function reasonOf(sentences: string[]): string {
  const all = distinct(sentences);
  const more = all.length > MAX_REASONS ? [`And ${all.length - MAX_REASONS} more.`] : [];
  return [...all.slice(0, MAX_REASONS), ...more].join(" ");
}

function valueCheck({ reconciliation: { status, difference }, base_currency }: AccountSnapshot): Result {
  if (status === "ok") return { ...OK, difference };
  if (status !== "mismatch")
    return unchecked("It needs Net Asset Value (NAV) in Base, Cash Report and every position's value.");
  const reason = `IBKR's total differs from positions, cash and accruals by ${money(difference)} ${base_currency ?? ""}.`;
  return { status: "differs", difference, reason };
}

function flowCheck(journal: Journal, account: JournalAccount, period: Period): Result {
  const { compared, mismatches } = flowChecksOf(journal, account);
  const large = mismatches.filter((days) => days.isLarge && overlap(days, period)).reverse();
  const reason = reasonOf(large.map(({ unknown }) => explain(unknown)));
  if (large[0]) return { status: "differs", difference: large[0].difference, reason };
  return compared.some((days) => overlap(days, period))
    ? OK
    : unchecked("It needs Change in NAV, Cash Transactions and Transfers.");
}

function ledgerChecks(journal: Journal, account: JournalAccount, period: Period) {
  const found = reconcile({ accounts: [account], period });
  const statements = account.statements.filter((one) => hasEvents(one) && overlap(one, period));
  function resultOf(isCash: boolean, sizeOf: (some: Difference[]) => Amount, lack: string | false): Result {
    const [differing, excused] = [found.unexplained, found.unchecked].map((all) =>
      all.filter(({ symbol }) => (symbol === null) === isCash),
    ) as [Difference[], Difference[]];
    const reason = reasonOf((differing.length > 0 ? differing : excused).map(({ text }) => text));
    if (differing.length > 0) return { status: "differs", difference: sizeOf(differing), reason };
    if (statements.length === 0)
      return unchecked("It needs a statement with Trades and the other sections of activity.");
    return reason || lack ? unchecked(reason || String(lack)) : OK;
  }
  const inBase = ({ difference, currency, to }: Difference) =>
    journal.rates.convert(toMicros(difference), atClose(currency, to), currency, account.base_currency);
  return {
    cash: resultOf(
      true,
      (some) => toCents(totalOf(some, inBase)),
      daysWithoutBalances(account, period)[0]?.text ?? false,
    ),
    quantities: resultOf(
      false,
      ([first, ...others]) => (others.length === 0 ? (first?.difference ?? null) : null),
      checkpointsOf(account, period).length < 2 &&
        "It needs the positions of two statements. The next run brings them.",
    ),
    flows: flowCheck(journal, account, period),
  };
}

export const checksOf = (journal: Journal, snapshots: AccountSnapshot[]): Check[] =>
  snapshots.flatMap((snapshot) => {
    const { account_id, as_of } = snapshot;
    const account = journal.accounts.find((one) => one.account_id === account_id);
    const results = {
      value: valueCheck(snapshot),
      ...(account && ledgerChecks(journal, account, { from: BEGINNING, to: as_of })),
    };
    return checkSchema.shape.name.options.map((name) => ({
      account_id,
      name,
      ...(results[name] ?? unchecked("The account is not in the household.")),
    }));
  });
