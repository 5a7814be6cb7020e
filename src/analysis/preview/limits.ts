import { accountName, counted, money } from "../../model/labels.ts";
import { type Amount, minus, sum } from "../../model/money.ts";
import { plainTicker } from "../../model/option-symbol.ts";
import type { Stock } from "./orders.ts";
import { positionIn } from "./paper.ts";
import type { Caution } from "./schema.ts";
import type { Household, Situation } from "./situation.ts";

/* Whether an account has the shares and the cash for a trade. Only what the trade makes worse is held against it. */

/** `holds` is null where it cannot be known. */
export interface Check {
  holds: boolean | null;
  cautions: Caution[];
}

const shortCalls = (situation: Situation) =>
  situation.positions().filter(({ option, quantity }) => quantity < 0 && option && option.right !== "put");

export function checkCover(before: Situation, after: Situation): Check {
  const uncoveredIn = (situation: Situation) =>
    sum(shortCalls(situation).map(({ option }) => option?.uncovered_contracts ?? null));
  const isAtStake = after.paper.rows
    .slice(before.paper.rows.length)
    .some(({ quantity, instrument }) => quantity < 0 && instrument.option?.right !== "put");
  const added = isAtStake && shortCalls(after).length > 0 ? minus(uncoveredIn(after), uncoveredIn(before) ?? 0) : 0;
  if (added !== null && added <= 0) return { holds: true, cautions: [] };
  const { tax_class } = after.account();
  const message =
    added === null
      ? "Whether its calls are then covered is unknown, since what one of them delivers is not known."
      : `It leaves ${counted(added, "call")} in ${accountName(after.account())} with neither shares nor a long call behind ${added === 1 ? "it" : "them"}. ${tax_class === "ira" ? "An IRA cannot hold that" : "The loss on that has no limit"}.`;
  return { holds: added === null ? null : false, cautions: [{ code: "uncovered_call", message, amount: null }] };
}

export function checkCash(before: Situation, after: Situation): Check {
  const [was, left] = [before.balance().cash_after_puts, after.balance().cash_after_puts];
  if (left === null) return { holds: null, cautions: [] };
  if (left >= 0 || (was !== null && left >= was)) return { holds: true, cautions: [] };
  const account = after.account();
  const { reserved } = after.balance();
  const currency = after.paper.rows.at(-1)?.currency;
  const message = `It leaves ${accountName(account)} ${money(-left)} ${currency} short${reserved ? `, with ${money(reserved)} reserved for its options` : " of cash"}. ${account.tax_class === "ira" ? "An IRA cannot borrow" : "That takes margin or a sale, and buying power is not checked"}.`;
  return { holds: false, cautions: [{ code: "exceeds_cash", message, amount: -left }] };
}

export function checkKeptShares(
  { preferences }: Household,
  before: Situation,
  after: Situation,
  stocks: Stock[],
): Caution[] {
  return stocks.flatMap(({ holding }) => {
    const uncommitted = (situation: Situation): Amount => {
      const position = situation.positions().find((one) => one === positionIn(situation.account(), holding));
      return position ? minus(position.quantity, Math.min(position.shares_committed ?? 0, position.quantity)) : 0;
    };
    const keep = preferences.keep_shares[plainTicker(holding.symbol)];
    const [was, left] = [uncommitted(before) ?? 0, uncommitted(after) ?? 0];
    if (keep === undefined || left >= was || (keep !== "all" && left >= keep)) return [];
    const message = `It leaves ${counted(left, `${holding.symbol} share`)} neither sold nor behind a call, and \`keep_shares\` keeps ${keep}.`;
    return { code: "keep_shares" as const, message, amount: null };
  });
}
