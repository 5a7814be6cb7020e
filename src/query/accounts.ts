import { groupBy, pick } from "../model/lists.ts";
import { type Amount, convert, minus, share, sum } from "../model/money.ts";
import { rateToBase } from "../portfolio/rates.ts";
import type { Account } from "../portfolio/schema/account.ts";
import { groupTotals, holdingsOf, totalsOf } from "../portfolio/totals.ts";
import { type Question, select } from "./select.ts";
import type { Data, View } from "./view.ts";

const LARGEST = 10;

function accountRow(account: Account, { snapshot, rateOf }: View) {
  return {
    ...pick(account, "account_id", "alias", "tax_type", "source", "as_of", "carried_over"),
    ...pick(account, "base_currency", "net_liquidation", "cash", "buying_power"),
    weight: groupTotals([account], snapshot.totals.net_liquidation, rateOf).weight,
    position_count: account.positions.length,
    covered_call_lots_available: account.covered_call_lots_available,
  };
}

function totalsFor(view: View, accounts: Account[]) {
  const { totals } = view.snapshot;
  // The accounts have a list of their own, which can be paged.
  const { by_account, carried_over_accounts, ...rest } =
    accounts === view.accounts ? totals : totalsOf(accounts, totals.currency, view.rateOf);
  return rest;
}

export function listAccounts(data: Data, question: Question) {
  const { view, accounts, head } = select(data, question);
  return { ...head, accounts: accounts.map((account) => accountRow(account, view)) };
}

export function summary(data: Data, question: Question) {
  const { view, accounts, head } = select(data, question);
  const totals = totalsFor(view, accounts);
  const holdings =
    accounts === view.accounts ? view.snapshot.holdings : holdingsOf(accounts, totals.net_liquidation, view.rateOf);
  return {
    ...head,
    totals,
    accounts: accounts.map((account) => accountRow(account, view)),
    largest_holdings: holdings.slice(0, LARGEST).map(({ account_ids, ...holding }) => holding),
    cannot_know: view.snapshot.cannot_know,
  };
}

export function balances(data: Data, question: Question) {
  const { view, accounts, head } = select(data, question);
  const { currency, cash, cash_by_currency, net_liquidation } = totalsFor(view, accounts);
  const rows = accounts.flatMap(({ account_id, alias, tax_type, source, as_of, balances }) =>
    balances.map((balance) => ({ account_id, alias, tax_type, source, as_of, ...balance })),
  );
  const inTotalsCurrency = (account: Account, row: Account["balances"][number]): Amount =>
    convert(convert(row.put_obligation, rateToBase(account, row.currency)), view.rateOf(account));
  const owed =
    cash === null
      ? null
      : sum(accounts.flatMap((account) => account.balances.map((row) => inTotalsCurrency(account, row))));
  return {
    ...head,
    totals: {
      currency,
      cash,
      cash_by_currency,
      put_obligation: owed,
      cash_after_puts: minus(cash, owed),
      cash_share: share(cash, net_liquidation),
    },
    balances: rows,
  };
}

/** Accounts and tax types side by side, all in one currency, each set against the taxable accounts. */
export function compare(data: Data, question: Question) {
  const { view, accounts, head } = select(data, question);
  const { currency, net_liquidation: whole, cash } = totalsFor(view, accounts);
  const byType = groupBy(accounts, (account): string => account.tax_type);
  const taxable = byType.has("taxable") ? groupTotals(byType.get("taxable") ?? [], whole, view.rateOf) : undefined;
  const figures = (group: Account[]) => {
    const totals = totalsOf(group, currency, view.rateOf);
    return {
      net_liquidation: totals.net_liquidation,
      cash: totals.cash,
      weight: share(totals.net_liquidation, whole),
      unrealized_pnl: sum(group.map((account) => convert(account.unrealized_pnl, view.rateOf(account)))),
      covered_call_lots_available: totals.covered_call_lots_available,
      net_liquidation_vs_taxable: minus(totals.net_liquidation, taxable?.net_liquidation ?? null),
      cash_vs_taxable: minus(totals.cash, taxable?.cash ?? null),
      allocation: Object.fromEntries(
        Object.entries(totals.by_asset_class).map(([name, slice]) => [name, slice.weight]),
      ),
    };
  };
  const [roth, traditional] = [byType.get("roth_ira"), byType.get("traditional_ira")];
  if (roth && traditional) byType.set("roth_and_traditional_ira", [...roth, ...traditional]);
  return {
    ...head,
    totals: { currency, net_liquidation: whole, cash },
    by_tax_type: Object.fromEntries([...byType].map(([type, group]) => [type, figures(group)])),
    accounts: accounts.map((account) => {
      const { account_id, alias, tax_type, as_of } = account;
      return { account_id, alias, tax_type, as_of, ...figures([account]) };
    }),
  };
}
