import { money, quantity } from "../model/labels.ts";
import type { Attention } from "../portfolio/schema/snapshot.ts";
import type { balances, compare, listAccounts, summary } from "../query/accounts.ts";
import type { changes } from "../query/changes.ts";
import type { history } from "../query/history.ts";
import type { coveredCalls, positions } from "../query/positions.ts";
import type { rawPositions } from "../query/raw.ts";
import type { Head } from "../query/select.ts";
import { type Columns, table } from "./table.ts";
import { accountName, candidateNote, percent, signedMoney, since, sparkline } from "./text.ts";

/* Each answer as blocks of lines for a terminal. */

export type Blocks = string[][];
type Freshness = Pick<Head, "as_of" | "source" | "origin" | "stale" | "complete">;
type Named = Parameters<typeof accountName>[0];

const MOST_ATTENTION = 12;
const account: Columns<Named> = { Account: accountName };
const orBlank = (value: number | null | undefined, format = money) =>
  value === null || value === undefined ? "" : format(value);

export function freshnessLine({ as_of, source, origin, stale, complete }: Freshness): string {
  const state = [stale ? "STALE" : "fresh", complete ? "complete" : "INCOMPLETE"];
  return `As of ${as_of} (${source}${origin === "demo" ? ", demo data" : ""}): ${state.join(", ")}.`;
}

export function attentionLines(attention: Attention[]): string[] {
  const entries = attention.filter(({ code }) => code !== "stale_data");
  const lines = entries
    .slice(0, MOST_ATTENTION)
    .map(
      (entry) =>
        `${[`[${entry.severity}]`, entry.account_id, entry.symbol].filter(Boolean).join(" ")}: ${entry.message}`,
    );
  return entries.length > MOST_ATTENTION ? [...lines, `${entries.length - MOST_ATTENTION} more with --json.`] : lines;
}

type AccountRow = Pick<
  ReturnType<typeof listAccounts>["accounts"][number],
  | keyof Named
  | "tax_type"
  | "as_of"
  | "carried_over"
  | "base_currency"
  | "net_liquidation"
  | "cash"
  | "covered_call_lots_available"
  | "position_count"
>;

export const accountsTable = (rows: AccountRow[]): string[] =>
  table(rows, {
    Account: (row) => row.account_id,
    Alias: (row) => row.alias ?? "",
    "Tax type": (row) => row.tax_type,
    "As of": (row) => row.as_of + (row.carried_over ? " (old)" : ""),
    Currency: (row) => row.base_currency ?? "unknown",
    "Value>": (row) => money(row.net_liquidation),
    "Cash>": (row) => money(row.cash),
    "Positions>": (row) => String(row.position_count),
    "Free lots>": (row) => String(row.covered_call_lots_available),
  });

export const totalsLine = (totals: { currency: string; net_liquidation: number | null; cash: number | null }): string =>
  `Total value ${money(totals.net_liquidation)} ${totals.currency}, cash ${money(totals.cash)}.`;

export const accountsText = (answer: ReturnType<typeof listAccounts>): Blocks => [accountsTable(answer.accounts)];

export function summaryText({ totals, accounts, largest_holdings }: ReturnType<typeof summary>): Blocks {
  const slices = (heading: string, rows: [string, { value: number | null; weight: number | null }][]) =>
    table(rows, {
      [heading]: ([name]) => name,
      "Value>": ([, row]) => money(row.value),
      "Weight>": ([, row]) => percent(row.weight),
    });
  return [
    [totalsLine(totals)],
    accountsTable(accounts),
    slices(
      "Tax type",
      Object.entries(totals.by_tax_type).map(([name, row]) => [
        name,
        { value: row.net_liquidation, weight: row.weight },
      ]),
    ),
    slices("Asset class", Object.entries(totals.by_asset_class)),
    slices("Currency", Object.entries(totals.by_currency)),
    slices(
      "Largest holdings",
      largest_holdings.map((row) => [row.symbol, row]),
    ),
  ];
}

export const positionsText = (answer: ReturnType<typeof positions>): Blocks => [
  table(answer.positions, {
    ...account,
    Symbol: (row) => row.symbol,
    Class: (row) => row.asset_class,
    "Quantity>": (row) => quantity(row.quantity),
    "Price>": (row) => quantity(row.price) + (row.price_in_percent ? "%" : ""),
    "Value>": (row) => money(row.market_value),
    "Gain>": (row) => money(row.unrealized_pnl),
    Currency: (row) => row.currency ?? "unknown",
    "Weight>": (row) => percent(row.weight),
    "Free lots>": (row) => (row.asset_class === "stock" ? quantity(row.covered_call_lots_available) : ""),
    "Days>": (row) => orBlank(row.option?.days_to_expiry, quantity),
  }),
  [`${answer.positions.length} positions, worth ${money(answer.totals.value)} ${answer.totals.currency}.`],
];

export const rawText = ({ raw }: ReturnType<typeof rawPositions>): Blocks =>
  raw.length === 0
    ? [["No such position."]]
    : raw.map(({ account_id, raw_file, fields }) => [
        `${account_id}, in ${raw_file}`,
        ...table(Object.entries(fields), {
          Field: ([name]) => name,
          Value: ([, value]) => (typeof value === "string" ? value : JSON.stringify(value)),
        }),
      ]);

export const balancesText = ({ balances: rows, totals }: ReturnType<typeof balances>): Blocks => [
  table(rows, {
    ...account,
    Currency: (row) => row.currency + (row.all_currencies ? " (all cash)" : ""),
    "Cash>": (row) => money(row.cash),
    "Settled>": (row) => money(row.settled_cash),
    "Short puts>": (row) => money(row.put_obligation),
    "After puts>": (row) => money(row.cash_after_puts),
  }),
  [`Total cash ${money(totals.cash)} ${totals.currency}, ${money(totals.cash_after_puts)} after short puts.`],
];

export const coveredCallsText = (answer: ReturnType<typeof coveredCalls>): Blocks => [
  table(answer.candidates, {
    ...account,
    Symbol: (row) => row.symbol,
    "Free lots>": (row) => String(row.covered_call_lots_available),
    "Price>": (row) => money(row.price),
    "Cost>": (row) => money(row.cost_per_share),
    Currency: (row) => row.currency ?? "unknown",
    "Long term>": (row) => orBlank(row.long_term_shares, quantity),
    "More on": (row) => row.next_long_term_on ?? "",
    Note: candidateNote,
  }),
  [`${answer.totals.covered_call_lots_available} lots available. Working orders are not in this data.`],
  table(answer.not_candidates, {
    ...account,
    "Not a candidate": (row) => row.symbol,
    "Shares>": (row) => quantity(row.quantity),
    Reason: (row) => row.covered_call_reason,
  }),
];

export function compareText(answer: ReturnType<typeof compare>): Blocks {
  const figures = (heading: string, rows: [string, (typeof answer.by_tax_type)[string]][]) =>
    table(rows, {
      [heading]: ([name]) => name,
      "Value>": ([, row]) => money(row.net_liquidation),
      "Weight>": ([, row]) => percent(row.weight),
      "Cash>": ([, row]) => money(row.cash),
      "Gain>": ([, row]) => money(row.unrealized_pnl),
      "Against taxable>": ([, row]) => orBlank(row.net_liquidation_vs_taxable, signedMoney),
      "Free lots>": ([, row]) => String(row.covered_call_lots_available),
    });
  return [
    [totalsLine(answer.totals)],
    figures("Tax type", Object.entries(answer.by_tax_type)),
    figures(
      "Account",
      answer.accounts.map((row) => [accountName(row), row]),
    ),
  ];
}

const changeLine = (answer: {
  net_liquidation_change: number | null;
  cash_change: number | null;
  currency: string | null;
}): string =>
  `value ${signedMoney(answer.net_liquidation_change)}, cash ${signedMoney(answer.cash_change)} ${answer.currency}.`;

export const changesText = (answer: ReturnType<typeof changes>): Blocks => [
  [...(answer.previous_as_of ? [`${since(answer.accounts)}: ${changeLine(answer)}`] : []), answer.note],
  table(answer.accounts, {
    ...account,
    From: (row) => row.from,
    To: (row) => row.to,
    "Value>": (row) => signedMoney(row.net_liquidation_change),
    "Cash>": (row) => signedMoney(row.cash_change),
    Currency: (row) => row.base_currency ?? "unknown",
  }),
  table(answer.position_changes, {
    ...account,
    Symbol: (row) => row.symbol,
    Change: (row) => row.change,
    "Before>": (row) => quantity(row.quantity_before),
    "Now>": (row) => quantity(row.quantity),
    "Lots freed>": (row) => orBlank(row.lots_freed || null, quantity),
  }),
  (["added", "removed", "unrefreshed"] as const).flatMap((kind) =>
    answer[`${kind}_accounts`].map(
      (row) =>
        `Account ${kind}, not counted above: ${row.account_id}, worth ${money(row.net_liquidation)} ${row.base_currency ?? "in an unknown currency"} on ${row.as_of}.`,
    ),
  ),
];

export const historyText = (answer: ReturnType<typeof history>): Blocks => [
  table(answer.history, {
    Date: (row) => row.date,
    "Value>": (row) => money(row.net_liquidation),
    "Cash>": (row) => money(row.cash),
    Accounts: (row) => `${row.accounts}${row.accounts_missing ? `, ${row.accounts_missing} missing` : ""}`,
  }),
  answer.from
    ? [
        sparkline(answer.history.map((row) => row.net_liquidation)),
        `${answer.from} to ${answer.to}: ${changeLine(answer)}`,
        answer.note,
      ]
    : ["No totals in this period."],
];
