import { list } from "../model/fields.ts";
import { inWords, money, symbolLabel } from "../model/labels.ts";
import type { Amount } from "../model/money.ts";
import { holdingSchema, snapshotSchema, totalsSchema } from "../portfolio/schema/snapshot.ts";
import { holdingsOf, totalsOf } from "../portfolio/totals.ts";
import { select } from "../query/select.ts";
import { lines, table } from "../render/blocks.ts";
import { accountRows, accountRowsSchema, accountsTable } from "./accounts.ts";
import { date } from "./inputs.ts";
import { view } from "./view.ts";

const LARGEST = 10;

export const totalsLine = (totals: { currency: string; net_liquidation: Amount; cash: Amount }): string =>
  `Total value ${money(totals.net_liquidation)} ${totals.currency}, cash ${money(totals.cash)}.`;

const slices = (name: string, heading: string, parts: Record<string, { value: Amount; weight: Amount }>) =>
  table(name, Object.entries(parts), [
    [heading, "text", ([key]) => inWords(key)],
    ["Value", "money", ([, part]) => part.value],
    ["Weight", "percent", ([, part]) => part.weight],
  ]);

export const summary = view({
  name: "summary",
  tool: "get_account_summary",
  summary: "total value, allocation and the largest holdings",
  description: "The overview: total value and cash, allocation, largest holdings, and all that needs attention.",
  input: { date },
  output: () => ({
    totals: totalsSchema
      .omit({ by_account: true, carried_over_accounts: true })
      .describe("Across the chosen accounts."),
    accounts: accountRowsSchema(),
    largest_holdings: list(holdingSchema.omit({ account_ids: true }), "The ten largest, across the chosen accounts."),
    cannot_know: snapshotSchema.shape.cannot_know,
  }),
  list: "accounts",
  concerns: "all",
  answer(data, question) {
    const { portfolio, accounts, head } = select(data, question);
    const { snapshot, rateOf } = portfolio;
    const isWhole = accounts === portfolio.accounts;
    // The accounts have a list of their own, which can be paged.
    const { by_account, carried_over_accounts, ...totals } = isWhole
      ? snapshot.totals
      : totalsOf(accounts, snapshot.totals.currency, rateOf);
    const holdings = isWhole ? snapshot.holdings : holdingsOf(accounts, totals.net_liquidation, rateOf);
    return {
      ...head,
      totals,
      accounts: accountRows(accounts, portfolio),
      largest_holdings: holdings.slice(0, LARGEST).map(({ account_ids, ...holding }) => holding),
      cannot_know: snapshot.cannot_know,
    };
  },
  blocks: ({ totals, accounts, largest_holdings, as_of }) => [
    lines("totals", [totalsLine(totals)]),
    accountsTable(accounts),
    table("by_tax_type", Object.entries(totals.by_tax_type), [
      ["Tax type", "text", ([type]) => inWords(type)],
      ["Value", "money", ([, group]) => group.net_liquidation],
      ["Weight", "percent", ([, group]) => group.weight],
      ["Cash", "money", ([, group]) => group.cash],
    ]),
    slices("by_asset_class", "Asset class", totals.by_asset_class),
    slices("by_currency", "Currency", totals.by_currency),
    table("largest_holdings", largest_holdings, [
      ["Largest holdings", "text", (row) => symbolLabel(row.symbol, as_of)],
      ["Quantity", "number", (row) => row.quantity],
      ["Value", "money", (row) => row.value],
      ["Weight", "percent", (row) => row.weight],
    ]),
  ],
});
