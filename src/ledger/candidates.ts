import type { Day } from "../model/dates.ts";
import { symbolKey } from "../model/instrument.ts";
import { counted } from "../model/labels.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Candidate } from "../portfolio/schema/candidate.ts";
import type { Books } from "./books.ts";
import { BEGINNING } from "./periods.ts";
import { sightsOf } from "./tracks/sight.ts";
import { type Track, tracksOf } from "./tracks/tracks.ts";
import { recentSales, washSales } from "./wash/sales.ts";
import { openBreakEven } from "./wheel/campaigns.ts";
import { beforeLedger, unticked } from "./wheel/doubts.ts";

type Holding = Pick<Candidate, "account_id" | "symbol" | "currency">;
type BreakEvenOf = (key: string) => Pick<Candidate, "break_even" | "break_even_reason"> | undefined;

const keyOf = (accountId: string, stock: Omit<Holding, "account_id">) => `${accountId}\n${symbolKey(stock)}`;

function fromCampaigns(books: Books, tracks: Track[]): BreakEvenOf {
  const byKey = new Map(
    tracks.filter(({ held }) => held.length > 0).map((one) => [keyOf(one.account_id, one.stock), one]),
  );
  return (key) => {
    const track = byKey.get(key);
    return track && openBreakEven(books, track);
  };
}

/** Without a single trade there is nothing to follow: every short option is older than the ledger. */
function withoutTrades(books: Books, accounts: Account[]): BreakEvenOf {
  const sightOf = sightsOf(books, accounts);
  const written = new Map<string, ReturnType<BreakEvenOf>>();
  for (const { account_id, positions } of accounts) {
    const shorts = positions.filter(({ option, quantity }) => option && quantity < 0);
    if (shorts.length === 0) continue;
    const sight = sightOf(account_id);
    const { text } = sight.hasTrades ? beforeLedger(BEGINNING, sight) : unticked("trades");
    for (const { option, currency } of shorts)
      written.set(keyOf(account_id, { symbol: option?.underlying ?? "", currency }), {
        break_even: null,
        break_even_reason: text,
      });
  }
  return (key) => written.get(key);
}

/** Today's wash sales, and what the ledger adds to a holding. `books` and `accounts` are the whole household's. */
export function outlookOf(books: Books, accounts: Account[], today: Day, symbol?: string) {
  const washes = washSales(books, accounts, today, { period: recentSales(today), symbol });
  const breakEvenOf =
    books.fills.length > 0 ? fromCampaigns(books, tracksOf(books, accounts)) : withoutTrades(books, accounts);
  const atMarket = washes.do_not_sell?.filter(({ call }) => call === null);
  const sales = new Map(atMarket?.map((sale) => [keyOf(sale.account_id, sale), sale]));
  const purchases = new Map(washes.do_not_buy?.map((purchase) => [symbolKey(purchase), purchase]));
  function withLedger<Row extends Holding>(row: Row): Row {
    const key = keyOf(row.account_id, row);
    const breakEven = breakEvenOf(key);
    const sale = sales.get(key);
    const purchase = purchases.get(symbolKey(row));
    if (!breakEven && !sale && !purchase) return row;
    const cautions = [
      sale &&
        `A loss before ${sale.clear_on} would be washed on ${counted(sale.shares, "share")} by the purchase of ${sale.bought_on}.`,
      purchase && `Buying it or its calls before ${purchase.buy_again_on} would wash the loss of ${purchase.sold_on}.`,
    ];
    return { ...row, ...breakEven, wash_sale_caution: cautions.filter(Boolean).join(" ") || null };
  }
  return { washes, withLedger };
}
