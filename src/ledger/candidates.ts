import type { Day } from "../model/dates.ts";
import { symbolKey } from "../model/instrument.ts";
import { counted } from "../model/labels.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Candidate } from "../portfolio/schema/candidate.ts";
import type { Books } from "./books.ts";
import { campaignsOf } from "./campaigns.ts";
import { recentSales, washSales } from "./wash-sales.ts";

const holdingKey = (row: Pick<Candidate, "account_id" | "symbol" | "currency">) =>
  `${row.account_id}\n${symbolKey(row)}`;

/** Fills in what only the ledger knows. `books` and `accounts` are the whole household's, since a wash crosses accounts. */
export function withLedger(candidates: Candidate[], books: Books, accounts: Account[], today: Day): Candidate[] {
  const campaigns = new Map(campaignsOf(books, accounts, { open: true }).map((open) => [holdingKey(open), open]));
  const { do_not_sell, do_not_buy } = washSales(books, accounts, today, { period: recentSales(today) });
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
