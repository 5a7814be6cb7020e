import * as z from "zod";
import { amount, amountsBy, keyed, list } from "../model/fields.ts";
import { accountName, inWords } from "../model/labels.ts";
import { groupBy, pick } from "../model/lists.ts";
import { convert, minus, ratio, sum } from "../model/money.ts";
import { type AccountSnapshot, accountSchema } from "../positions/schema/account.ts";
import { groupSchema, totalsSchema } from "../positions/schema/snapshot.ts";
import { groupTotals, totalsOf } from "../positions/totals.ts";
import { select } from "../query/select.ts";
import { lines, table } from "../render/blocks.ts";
import { date } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";
import { totalsLine } from "./summary.ts";

const PLACE = ["account_id", "alias", "tax_type", "as_of"] as const;

const figuresSchema = () =>
  groupSchema.extend({
    unrealized_pnl: amount("Open gain or loss in the totals' currency."),
    covered_call_lots_available: totalsSchema.shape.covered_call_lots_available,
    net_liquidation_vs_taxable: amount("This value less that of the chosen taxable accounts. Null for those."),
    cash_vs_taxable: amount("This cash less that of the chosen taxable accounts. Null for those."),
    allocation: amountsBy("Fraction of its own value in each asset class and in cash."),
  });

const sideBySide = (name: string, heading: string, rows: [string, z.infer<ReturnType<typeof figuresSchema>>][]) =>
  table(name, rows, [
    [heading, "text", ([label]) => label],
    ["Value", "money", ([, row]) => row.net_liquidation],
    ["Weight", "percent", ([, row]) => row.weight],
    ["Cash", "money", ([, row]) => row.cash],
    ["Gain", "gain", ([, row]) => row.unrealized_pnl],
    ["Against taxable", "gain", ([, row]) => row.net_liquidation_vs_taxable ?? undefined],
    ["Free lots", "number", ([, row]) => row.covered_call_lots_available, "minor"],
  ]);

export const compare = view({
  name: "compare",
  tool: "compare_accounts",
  summary: "accounts and tax types side by side",
  description: "Accounts and tax types side by side in one currency, with the IRAs set against the taxable accounts.",
  input: { date },
  output: () => ({
    totals: totalsSchema
      .pick({ currency: true, net_liquidation: true, cash: true })
      .describe("Across the chosen accounts."),
    by_tax_type: keyed(
      figuresSchema(),
      "By tax type. With IRAs of several types, `iras` has them all, and `roth_and_traditional_ira` those two.",
    ),
    accounts: list(
      z.object({ ...pick(accountSchema.shape, ...PLACE), ...figuresSchema().shape }),
      "One row for each account.",
    ),
  }),
  list: "accounts",
  answer(data, question) {
    const { portfolio, accounts, head } = select(data, question);
    const { rateOf } = portfolio;
    const { currency } = portfolio.snapshot.totals;
    const { net_liquidation: whole, cash } = groupTotals(accounts, null, rateOf);
    const byType = groupBy(accounts, (account): string => account.tax_type);
    const taxableAccounts = byType.get("taxable");
    const taxable = taxableAccounts && groupTotals(taxableAccounts, whole, rateOf);
    const figures = (group: [AccountSnapshot, ...AccountSnapshot[]]) => {
      const totals = totalsOf(group, currency, rateOf);
      const against = group[0].tax_type === "taxable" ? undefined : taxable;
      return {
        net_liquidation: totals.net_liquidation,
        cash: totals.cash,
        weight: ratio(totals.net_liquidation, whole),
        unrealized_pnl: sum(group.map((account) => convert(account.unrealized_pnl, rateOf(account)))),
        covered_call_lots_available: totals.covered_call_lots_available,
        net_liquidation_vs_taxable: minus(totals.net_liquidation, against?.net_liquidation ?? null),
        cash_vs_taxable: minus(totals.cash, against?.cash ?? null),
        allocation: Object.fromEntries(
          Object.entries(totals.by_asset_class).map(([name, slice]) => [name, slice.weight]),
        ),
      };
    };
    const [roth, traditional] = [byType.get("roth_ira"), byType.get("traditional_ira")];
    if (roth && traditional) byType.set("roth_and_traditional_ira", [...roth, ...traditional]);
    const [ira, ...otherIras] = accounts.filter(({ tax_class }) => tax_class === "ira");
    if (ira && otherIras.some(({ tax_type }) => tax_type !== ira.tax_type)) byType.set("iras", [ira, ...otherIras]);
    return {
      ...head,
      totals: { currency, net_liquidation: whole, cash },
      by_tax_type: Object.fromEntries([...byType].map(([type, group]) => [type, figures(group)])),
      accounts: accounts.map((account) => ({ ...pick(account, ...PLACE), ...figures([account]) })),
    };
  },
  blocks: ({ totals, by_tax_type, accounts }) => [
    lines("totals", [totalsLine(totals)]),
    sideBySide(
      "by_tax_type",
      "Tax type",
      Object.entries(by_tax_type).flatMap(([type, row]) =>
        type === "roth_and_traditional_ira" ? [] : [[inWords(type), row]],
      ),
    ),
    sideBySide(
      "accounts",
      "Account",
      accounts.map((row) => [accountName(row), row]),
    ),
  ],
  csv: ({ accounts, totals }) => accounts.map((row) => ({ ...row, totals_currency: totals.currency })),
  addedColumns: "allocation_accruals",
});
