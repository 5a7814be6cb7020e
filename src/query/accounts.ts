import { groupBy, pick } from "../model/lists.ts";
import { type Amount, convert, minus, share, sum } from "../model/money.ts";
import { rateToBase } from "../portfolio/rates.ts";
import type { Account } from "../portfolio/schema/account.ts";
import { groupTotals, holdingsOf, totalsOf } from "../portfolio/totals.ts";
import type { Data, Portfolio } from "./data.ts";
import { type Question, select } from "./select.ts";

const LARGEST = 10;

function accountRow(account: Account, { snapshot, rateOf }: Portfolio) {
  return {
    ...pick(account, "account_id", "alias", "tax_type", "source", "as_of", "carried_over"),
    ...pick(account, "base_currency", "net_liquidation", "cash", "buying_power"),
    weight: groupTotals([account], snapshot.totals.net_liquidation, rateOf).weight,
    position_count: account.positions.length,
    covered_call_lots_available: account.covered_call_lots_available,
  };
}

function totalsFor(portfolio: Portfolio, accounts: Account[]) {
  const { totals } = portfolio.snapshot;
  // The accounts have a list of their own, which can be paged.
  const { by_account, carried_over_accounts, ...rest } =
    accounts === portfolio.accounts ? totals : totalsOf(accounts, totals.currency, portfolio.rateOf);
  return rest;
}

export function listAccounts(data: Data, question: Question) {
  const { portfolio, accounts, head } = select(data, question);
  return { ...head, accounts: accounts.map((account) => accountRow(account, portfolio)) };
}

export function summary(data: Data, question: Question) {
  const { portfolio, accounts, head } = select(data, question);
  const totals = totalsFor(portfolio, accounts);
  const holdings =
    accounts === portfolio.accounts
      ? portfolio.snapshot.holdings
      : holdingsOf(accounts, totals.net_liquidation, portfolio.rateOf);
  return {
    ...head,
    totals,
    accounts: accounts.map((account) => accountRow(account, portfolio)),
    largest_holdings: holdings.slice(0, LARGEST).map(({ account_ids, ...holding }) => holding),
    cannot_know: portfolio.snapshot.cannot_know,
  };
}

export function balances(data: Data, question: Question) {
  const { portfolio, accounts, head } = select(data, question);
  const { currency, cash, cash_by_currency, net_liquidation } = totalsFor(portfolio, accounts);
  const rows = accounts.flatMap(({ account_id, alias, tax_type, source, as_of, balances }) =>
    balances.map((balance) => ({ account_id, alias, tax_type, source, as_of, ...balance })),
  );
  const inTotalsCurrency = (account: Account, row: Account["balances"][number]): Amount =>
    convert(convert(row.put_obligation, rateToBase(account, row.currency)), portfolio.rateOf(account));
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
  const { portfolio, accounts, head } = select(data, question);
  const { currency, net_liquidation: whole, cash } = totalsFor(portfolio, accounts);
  const byType = groupBy(accounts, (account): string => account.tax_type);
  const taxable = byType.has("taxable") ? groupTotals(byType.get("taxable") ?? [], whole, portfolio.rateOf) : undefined;
  const figures = (group: Account[]) => {
    const totals = totalsOf(group, currency, portfolio.rateOf);
    return {
      net_liquidation: totals.net_liquidation,
      cash: totals.cash,
      weight: share(totals.net_liquidation, whole),
      unrealized_pnl: sum(group.map((account) => convert(account.unrealized_pnl, portfolio.rateOf(account)))),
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
