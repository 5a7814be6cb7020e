import * as z from "zod";
import type { Day } from "../model/dates.ts";
import { EXIT, Failure } from "../model/errors.ts";
import { dayInput, list } from "../model/fields.ts";
import { accountName, inWords, money, signedMoney, symbolLabel } from "../model/labels.ts";
import { pick } from "../model/lists.ts";
import type { Amount } from "../model/money.ts";
import { changesOf, sumChanges } from "../portfolio/changes.ts";
import type { Account } from "../portfolio/schema/account.ts";
import { accountChangeSchema, type Changes, changesSchema, positionChangeSchema } from "../portfolio/schema/changes.ts";
import type { Data, Portfolio } from "../query/data.ts";
import { type Question, requireOrder, select } from "../query/select.ts";
import { lines, table } from "../render/blocks.ts";
import { earlierRows, readAccounts } from "../store/history.ts";
import { view } from "./view.ts";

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
function changesFor(data: Data, question: Question & { from?: Day }) {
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

const APART = ["added", "removed", "unrefreshed"] as const;

export const changeLine = (sums: { net_liquidation_change: Amount; cash_change: Amount; currency: string | null }) =>
  `value ${signedMoney(sums.net_liquidation_change)}, cash ${signedMoney(sums.cash_change)} ${sums.currency}.`;

/** Each account is compared with its own earlier date, and those can differ. */
function since(compared: { from: Day }[]): string {
  const dates = compared.map(({ from }) => from).sort();
  return dates[0] === dates.at(-1) ? `Since ${dates[0]}` : `Since ${dates[0]} to ${dates.at(-1)}, by account`;
}

export const changes = view({
  name: "changes",
  tool: "get_changes",
  summary: "what differs between two snapshots",
  description:
    "Value, cash and positions that changed between two snapshots, by default the last two. A change in value is not a return.",
  input: {
    from: dayInput("The earlier date. By default, each account's previous one."),
    to: dayInput("The later date. By default, the latest."),
  },
  output: () => ({
    ...changesSchema.shape,
    accounts: list(accountChangeSchema.omit({ positions: true }), "Each account against its own earlier observation."),
    position_changes: list(
      z.object({ ...pick(accountChangeSchema.shape, "account_id", "alias"), ...positionChangeSchema.shape }),
      "Positions opened, closed and resized, and lots freed.",
    ),
  }),
  list: "position_changes",
  answer: (data, { account, from, to }) => changesFor(data, { account, from, date: to }),
  blocks: (answer) => [
    lines("totals", [answer.previous_as_of && `${since(answer.accounts)}: ${changeLine(answer)}`, answer.note]),
    table("accounts", answer.accounts, [
      ["Account", "text", accountName],
      ["From", "date", (row) => row.from],
      ["To", "date", (row) => row.to],
      ["Value", "gain", (row) => row.net_liquidation_change],
      ["Cash", "gain", (row) => row.cash_change],
      ["Currency", "text", (row) => row.base_currency],
    ]),
    table("position_changes", answer.position_changes, [
      ["Account", "text", accountName],
      ["Symbol", "text", (row) => symbolLabel(row.symbol, answer.as_of)],
      ["Change", "text", (row) => inWords(row.change)],
      ["Before", "number", (row) => row.quantity_before],
      ["Now", "number", (row) => row.quantity],
      ["Lots freed", "number", (row) => row.lots_freed || undefined],
    ]),
    lines(
      "accounts_apart",
      APART.flatMap((kind) =>
        answer[`${kind}_accounts`].map(
          (row) =>
            `Account ${kind}, not counted above: ${row.account_id}, worth ${money(row.net_liquidation)} ${row.base_currency ?? "in an unknown currency"} on ${row.as_of}.`,
        ),
      ),
    ),
  ],
  csv(answer) {
    const dates = new Map(answer.accounts.map(({ account_id, from, to }) => [account_id, { from, to }]));
    const whole = { from: answer.previous_as_of, to: answer.as_of };
    return [
      ...answer.accounts.map((row) => ({ change: "account", ...row, totals_currency: answer.currency })),
      ...answer.position_changes.map((row) => ({ ...row, ...dates.get(row.account_id) })),
      ...APART.flatMap((kind) =>
        answer[`${kind}_accounts`].map((row) => ({ change: `account_${kind}`, ...whole, ...row })),
      ),
    ];
  },
  columns: `change account_id alias from to base_currency net_liquidation_change cash_change
    converted_net_liquidation_change converted_cash_change totals_currency symbol asset_class quantity_before quantity
    quantity_change lots_freed as_of net_liquidation`,
});
