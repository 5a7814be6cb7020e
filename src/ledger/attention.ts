import { addDays, type Day, later, weekdayBefore } from "../model/dates.ts";
import { counted, money } from "../model/labels.ts";
import { groupBy } from "../model/lists.ts";
import { type Amount, convert, sum, times } from "../model/money.ts";
import { notice, withAliases } from "../portfolio/attention.ts";
import type { AttentionCode } from "../portfolio/codes.ts";
import { isNearlyWorthless, isOption, type OptionPosition } from "../portfolio/option-figures.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Attention } from "../portfolio/schema/attention.ts";
import type { Books } from "./books.ts";
import { earlyAssignmentScreen } from "./early-assignment.ts";
import { eventsOf } from "./events/events.ts";
import type { Period } from "./periods.ts";
import type { WashLists, WashSale } from "./wash/schema.ts";

/** After a long pause, what is older than this is history, not news. */
const NEWS_DAYS = 31;

interface Finding {
  code: AttentionCode;
  account_id: string;
  symbol: string | null;
  message: string;
  amount: Amount;
  currency: string | null;
}

type ShortOption = { account_id: string; position: OptionPosition };

const assignments = (books: Books, news: Period): Finding[] =>
  eventsOf(books, news)
    .filter(({ type }) => type === "assignment")
    .map(({ row, legs, amount, text }) => ({
      code: "assigned",
      account_id: row.account_id,
      symbol: legs[0]?.instrument.symbol ?? null,
      message: `${text(books.currency)}, on ${row.date}.`,
      amount: amount && Math.abs(amount),
      currency: row.currency,
    }));

function newWashes(books: Books, found: WashSale[], news: Period): Finding[] {
  // An assignment is reported a day after its trade date, so what is new goes by the report.
  const reported = new Set(
    books.fills
      .filter(({ reported_on }) => reported_on >= news.from)
      .map(({ account_id, date, instrument }) => `${account_id} ${date} ${instrument.symbol}`),
  );
  const isNew = (wash: WashSale) =>
    reported.has(`${wash.account_id} ${wash.sold_on} ${wash.sold}`) ||
    reported.has(`${wash.replacement_account_id} ${wash.bought_on} ${wash.replacement}`);
  // Every roll at a loss is flagged as an option loss, and a roll is an ordinary day.
  const washes = found.filter((wash) => wash.flag !== "option_loss" && isNew(wash));
  const groups = groupBy(washes, ({ account_id, symbol, certainty, permanent }) =>
    [account_id, symbol, certainty, permanent].join(),
  );
  return [...groups.values()].map((same) => {
    const { account_id, symbol, currency, certainty, permanent } = same[0];
    const amount = sum(same.map((wash) => wash.loss_disallowed));
    const loss = amount === null ? "A loss" : `A loss of ${money(amount)} ${currency ?? ""}`;
    const fate = `${certainty === "stated" ? "was" : "may have been"} washed${permanent ? " by an IRA, for good" : ""}`;
    return {
      code: "wash_sale",
      account_id,
      symbol,
      message: `${loss} ${fate}. See \`show wash-sales\`.`,
      amount,
      currency,
    };
  });
}

function loomingWashes({ puts_at_risk, do_not_sell }: WashLists, shorts: ShortOption[]): Finding[] {
  const held = new Map(shorts.map(({ account_id, position }) => [`${account_id} ${position.symbol}`, position]));
  const puts = (puts_at_risk ?? []).flatMap((put) => {
    const position = held.get(`${put.account_id} ${put.symbol}`);
    const isNear = position && (put.expires_in_window ? !isNearlyWorthless(position) : position.option.in_the_money);
    return isNear ? { ...put, when: `by ${put.washes_until}` } : [];
  });
  const calls = (do_not_sell ?? []).flatMap((sale) => {
    const position = held.get(`${sale.account_id} ${sale.call}`);
    if (!position?.option.in_the_money) return [];
    return {
      ...sale,
      symbol: position.symbol,
      permanent: Boolean(sale.permanent_loss),
      when: `before ${sale.clear_on}`,
    };
  });
  return [...puts, ...calls].map(({ account_id, symbol, loss_at_risk: amount, currency, permanent, when }) => ({
    code: "wash_sale_risk",
    account_id,
    symbol,
    message: `Assignment ${when} would wash a loss of ${money(amount)} ${currency ?? ""}${permanent ? ", with a purchase in an IRA" : ""}.`,
    amount,
    currency,
  }));
}

function earlyAssignments(books: Books, shorts: ShortOption[], today: Day): Finding[] {
  const screen = earlyAssignmentScreen(() => books, today);
  return shorts.flatMap(({ account_id, position }) => {
    const { early_assignment_risk, ex_date, ex_date_estimated, dividend_per_share } = screen(position);
    if (!early_assignment_risk) return [];
    const { symbol, quantity, currency, option } = position;
    const shares = times(-quantity, option.shares_per_contract);
    const when = ex_date_estimated ? `about ${ex_date} (estimated)` : `on ${ex_date}`;
    const message = `Its time value is below the dividend that goes ex ${when}, so ${counted(shares ?? 0, "share")} may be called the day before.`;
    return {
      code: "early_assignment_risk",
      account_id,
      symbol,
      message,
      amount: times(shares, dividend_per_share),
      currency,
    };
  });
}

/** What needs a look and only the ledger shows. `since` is the date of the statement before the newest, if any. */
export function ledgerAttention(
  books: Books,
  accounts: Account[],
  since: Day | null | undefined,
  today: Day,
  washes: WashLists,
): Attention[] {
  const newest = books.statements.at(-1)?.to;
  if (!newest) return [];
  const news = { from: later(addDays(since ?? weekdayBefore(newest), 1), addDays(today, -NEWS_DAYS)), to: newest };
  const shorts = accounts.flatMap(({ account_id, positions }) =>
    positions.filter(isOption).flatMap((position) => (position.quantity < 0 ? { account_id, position } : [])),
  );
  const entries = assignments(books, news)
    .concat(
      newWashes(books, washes.found ?? [], news),
      loomingWashes(washes, shorts),
      earlyAssignments(books, shorts, today),
    )
    .map(({ code, message, account_id, symbol, amount, currency }) => ({
      ...notice(code, message, account_id, symbol),
      amount: convert(amount, books.rateOn(currency, newest)),
    }));
  return withAliases(entries, books.accounts);
}
