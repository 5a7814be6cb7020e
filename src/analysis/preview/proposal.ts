import { tradingDayBefore } from "../../model/holidays.ts";
import { accountName, instrumentLabel, money, percent } from "../../model/labels.ts";
import { distinct } from "../../model/lists.ts";
import { Failure } from "../../platform/errors.ts";
import { freedAfterExpiry } from "../../positions/balances.ts";
import { hasLapsed, isOption } from "../../positions/options/figures.ts";
import type { AccountSnapshot } from "../../positions/schema/account.ts";
import { checkCash, checkCover } from "./limits.ts";
import { type Ticket, ticketFor } from "./orders.ts";
import { type Order, paperAccount, positionIn } from "./paper.ts";
import { refusal, type TypedLeg } from "./parse.ts";
import { type Household, type Situation, situationOf } from "./situation.ts";

/* Which account a trade is for, and that account before and after it. */

export interface Proposal extends Ticket {
  snapshot: AccountSnapshot;
  before: Situation;
  after: Situation;
}

const NAMES_SHOWN = 12;

function proposalFor(household: Household, snapshot: AccountSnapshot, legs: TypedLeg[]): Proposal {
  const { journal, today } = household;
  const account = journal.accounts.find(({ account_id }) => account_id === snapshot.account_id);
  if (!account?.snapshot) throw refusal(`${accountName(snapshot)} has no positions stored.`, "Use `run` first.");
  const ticket = ticketFor(legs, household, snapshot);
  const traded = distinct(ticket.orders.map(({ holding }) => journal.place(holding).security));
  const currency = ticket.orders[0]?.holding.currency ?? null;
  const prices = ticket.stocks.map(({ holding, price }, at) => ({
    ...holding,
    price: price ?? (legs[at]?.option ? null : (ticket.orders[at]?.price ?? null)),
  }));
  const lastClose = { ...account.snapshot, as_of: tradingDayBefore(today), positions: prices };
  const start = situationOf(household, paperAccount(journal, account, account.snapshot), {
    traded,
    currency,
    lastClose,
  });

  // On a Monday, Friday's worthless options are still listed, and would hold on to their shares.
  const lapsed = snapshot.positions
    .filter(isOption)
    .filter((held) => hasLapsed(held.option) && traded.includes(journal.place(held).security));
  const expiries = lapsed.map(
    (holding): Order => ({
      holding,
      quantity: -holding.quantity,
      price: 0,
      date: holding.option.expiry ?? today,
      kind: "expiry",
    }),
  );
  for (const held of lapsed)
    ticket.notes.push(
      `The ${instrumentLabel(held, today)} is still listed. It closed ${percent(held.option.expired_out_by)} out of the money, so it is taken to have expired: check that it was not assigned.`,
    );
  const freed = freedAfterExpiry(snapshot, currency);
  if (freed)
    ticket.notes.push(
      `The free cash counts ${money(freed)} behind options that closed out of the money and are still listed. IBKR may hold it until it removes them.`,
    );
  const before = start.after(expiries);
  return { ...ticket, snapshot, before, after: before.after(ticket.orders) };
}

const closesAnOption = ({ snapshot, orders }: Proposal): boolean =>
  orders.some(
    ({ holding, quantity }) => holding.option && (positionIn(snapshot, holding)?.quantity ?? 0) * quantity < 0,
  );

const hasTheMeans = ({ before, after }: Proposal): boolean =>
  checkCover(before, after).holds !== false && checkCash(before, after).holds !== false;

/** A sale or a call is of the shares that an account has, even if they are too few. */
const sellsItsShares = ({ snapshot, orders, stocks }: Proposal): boolean =>
  orders.some(({ holding, quantity }, at) => {
    const stock = stocks[at]?.holding;
    return (
      quantity < 0 && holding.option?.right !== "put" && !!stock && (positionIn(snapshot, stock)?.quantity ?? 0) > 0
    );
  });

/** Takes the one account that the trade fits. It never picks among several, since the tax and the cash differ. */
export function propose(household: Household, accounts: AccountSnapshot[], legs: TypedLeg[]): Proposal {
  const tried = accounts.map((snapshot) => {
    try {
      return proposalFor(household, snapshot, legs);
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  });
  const possible = tried.filter((one): one is Proposal => !(one instanceof Failure));
  if (possible.length === 0) {
    const failures = tried.filter((one) => one instanceof Failure);
    const messages = distinct(failures.map(({ message }) => message));
    throw messages.length > 1
      ? refusal(messages.slice(0, NAMES_SHOWN).join(" "), failures[0]?.problem.fix)
      : failures[0];
  }
  const narrowed = (among: Proposal[], fits: (one: Proposal) => boolean) => {
    const fitting = among.length > 1 ? among.filter(fits) : among;
    return fitting.length > 0 ? fitting : among;
  };
  const choices = [closesAnOption, hasTheMeans, sellsItsShares].reduce(narrowed, possible);
  const [chosen] = choices;
  if (chosen && choices.length === 1) {
    if (accounts.length > 1) chosen.notes.unshift(`No single account was named, and this is the only one that fits.`);
    return chosen;
  }
  const names = choices
    .slice(0, NAMES_SHOWN)
    .map(({ snapshot: { account_id, alias } }) => (alias ? `${account_id} (${alias})` : account_id));
  const stranger = chosen?.stocks.find(({ isKnown }) => !isKnown)?.holding.symbol;
  throw refusal(
    `${stranger ? `No account has held ${stranger}. ` : ""}The trade could be in more than one account.`,
    `Name one of: ${names.join(", ")}${choices.length > NAMES_SHOWN ? ", ..." : ""}.`,
  );
}
