import type { Day } from "../model/dates.ts";
import { symbolKey } from "../model/instrument.ts";
import { counted } from "../model/labels.ts";
import { unanimous } from "../model/lists.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Candidate } from "../portfolio/schema/candidate.ts";
import type { Books } from "./books.ts";
import { recentSales, washSales } from "./wash/sales.ts";
import type { WashLists } from "./wash/schema.ts";
import { campaignsOf } from "./wheel/campaigns.ts";

const holdingKey = (row: Pick<Candidate, "account_id" | "symbol" | "currency">) =>
  `${row.account_id}\n${symbolKey(row)}`;

/**
 * Fills in what only the ledger knows. `books` and `accounts` are the whole household's, since a wash crosses accounts.
 * A caller that has today's wash sales passes them, to save the search.
 */
export function withLedger(
  candidates: Candidate[],
  books: Books,
  accounts: Account[],
  today: Day,
  washes?: WashLists,
): Candidate[] {
  if (candidates.length === 0) return candidates;
  const symbol = unanimous(candidates.map((candidate) => candidate.symbol)) ?? undefined;
  const campaigns = new Map(
    campaignsOf(books, accounts, { open: true, symbol }).map((open) => [holdingKey(open), open]),
  );
  const { do_not_sell, do_not_buy } =
    washes ?? washSales(books, accounts, today, { period: recentSales(today), symbol });
  const sales = new Map(do_not_sell?.filter(({ call }) => call === null).map((sale) => [holdingKey(sale), sale]));
  const purchases = new Map(do_not_buy?.map((purchase) => [symbolKey(purchase), purchase]));
  return candidates.map((candidate) => {
    const campaign = campaigns.get(holdingKey(candidate));
    const [sale, purchase] = [sales.get(holdingKey(candidate)), purchases.get(symbolKey(candidate))];
    if (!campaign && !sale && !purchase) return candidate;
    const cautions = [
      sale &&
        `A loss before ${sale.clear_on} would be washed on ${counted(sale.shares, "share")} by the purchase of ${sale.bought_on}.`,
      purchase && `Buying it or its calls before ${purchase.buy_again_on} would wash the loss of ${purchase.sold_on}.`,
    ];
    return {
      ...candidate,
      break_even: campaign?.break_even ?? null,
      break_even_reason: campaign?.break_even === null ? campaign.reason : null,
      wash_sale_caution: cautions.filter(Boolean).join(" ") || null,
    };
  });
}
