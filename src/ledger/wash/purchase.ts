import * as z from "zod";
import type { Day } from "../../model/dates.ts";
import { maybeFlag, text } from "../../model/fields.ts";
import { symbolMatcher } from "../../model/instrument.ts";
import { accountName, counted, money } from "../../model/labels.ts";
import { distinct } from "../../model/lists.ts";
import type { Account } from "../../portfolio/schema/account.ts";
import type { Books } from "../books.ts";
import { coverageOf } from "../coverage.ts";
import { partiesOf } from "./parties.ts";
import { firstClearDay, windowAround } from "./queue.ts";
import type { WashSales } from "./sales.ts";

export const purchaseSchema = z.object({
  would_wash: maybeFlag(
    "True if it would wash a loss, false if no such loss was found, and null if that is unsettled or unseen.",
  ),
  text: text("The answer in words."),
});

interface Purchase {
  symbol: string;
  accountIds: ReadonlySet<string> | undefined;
  today: Day;
  isStale: boolean;
}

const EFFECTS = {
  ira: "In an IRA that loss is gone for good.",
  taxable: "In a taxable account it is deferred, into the cost of the new shares.",
};

/** What buying a stock today would do. `found` is the household's answer for that symbol. */
export function purchaseToday(
  books: Books,
  accounts: Account[],
  found: WashSales,
  { symbol, accountIds, today, isStale }: Purchase,
): z.infer<typeof purchaseSchema> {
  const { do_not_buy, scope, unsettled, names } = found;
  const { parties, leftOut } = partiesOf(books);
  const buyers = [...parties.values()].filter(({ account_id }) => accountIds?.has(account_id) ?? true);
  if (buyers.length === 0)
    return {
      would_wash: null,
      text: `Not checked. ${leftOut.find(({ account_id }) => accountIds?.has(account_id) ?? true)?.reason ?? ""}`,
    };

  const name = names[0] ?? symbol.toUpperCase();
  const where = accountIds && buyers.length <= 3 ? buyers.map(accountName).join(" or ") : "any account";
  const own = do_not_buy?.filter((row) => names.includes(row.symbol)) ?? [];
  const similar = do_not_buy?.filter((row) => !names.includes(row.symbol)) ?? [];
  const recently = { from: windowAround(today).from, to: scope.through ?? today };
  const { spans } = coverageOf(books, ["trades"]);
  const isSeen =
    !isStale &&
    [...parties.values()].every(
      ({ account_id, kind, ended_on }) => kind === "ira" || ended_on || spans(account_id, "trades", recently),
    );
  const doubtful = unsettled.at(-1)?.sale.date;
  const isSettled = isSeen && similar.length === 0 && !doubtful;
  const hasSymbol = symbolMatcher(name);
  const holders = accounts.filter(
    ({ account_id, positions }) =>
      (parties.get(account_id)?.kind ?? "ira") !== "ira" &&
      positions.some((held) => hasSymbol(held) && !held.option && held.quantity > 0),
  );
  const sentences = [
    ...own.map(
      (row) =>
        `Buying ${name} or its calls in ${where} before ${row.buy_again_on} would wash up to ${money(row.loss_at_risk)} ${row.currency} of loss, on ${counted(row.shares, "share")} last sold on ${row.sold_on}.`,
    ),
    ...(own.length > 0
      ? distinct(buyers.flatMap(({ kind }) => (kind === "unknown" ? (["ira", "taxable"] as const) : kind))).map(
          (kind) => EFFECTS[kind],
        )
      : []),
    own.length === 0 &&
      scope.through &&
      `No loss on ${name} that a purchase today would wash was found in these accounts through ${scope.through}.`,
    own.length === 0 && !isSeen && "The ledger lacks some of the last 30 days' trades, so there may be one.",
    ...similar.map(
      (row) =>
        `${row.symbol}, which is much like it, was sold at a loss. That is open until ${row.buy_again_on}, and may count.`,
    ),
    doubtful &&
      `It or an option on it was closed on ${doubtful} with a loss that may count, or with an unknown result. That is clear from ${firstClearDay(doubtful)}.`,
    holders.length > 0 &&
      `Buying today would also wash a loss on the shares in ${holders.slice(0, 3).map(accountName).join(", ")}, if they are sold at one before ${firstClearDay(today)}.`,
    names.length === 0 && scope.through && `These accounts have no trade or position under the ticker ${name}.`,
  ];
  return { would_wash: own.length > 0 || (isSettled ? false : null), text: sentences.filter(Boolean).join(" ") };
}
