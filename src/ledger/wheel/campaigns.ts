import { type Day, daysBetween, later } from "../../model/dates.ts";
import { compareText, once, pick, shared } from "../../model/lists.ts";
import { type Amount, cents, divide, portion, share, sum, times } from "../../model/money.ts";
import type { Account } from "../../portfolio/schema/account.ts";
import type { Books } from "../books.ts";
import { cashSettlements } from "../premium.ts";
import { legOf, type Move, SHARES } from "../tracks/move.ts";
import type { Sight } from "../tracks/sight.ts";
import { isCalled } from "../tracks/stocks.ts";
import { type Track, tracksOf } from "../tracks/tracks.ts";
import { type Doubt, doubtAbout, unticked } from "./doubts.ts";
import type { Campaign } from "./schema.ts";
import { type Stretch, stretchesOf } from "./stretches.ts";

type CashOf = (move: Move) => Amount;

/** A move's cash in the stock's currency. A dividend or a commission can be in another. */
function cashIn(currency: string | null, books: Books): CashOf {
  const settlements = cashSettlements(books);
  const exchanged = (amount: Amount, from: string | null | undefined, day: Day): Amount =>
    !amount || !from || from === currency
      ? amount
      : divide(times(amount, books.rateOn(from, day)), books.rateOn(currency, day));
  return ({ cash, rows: [row], fill, date }) => {
    const own = exchanged(
      fill && settlements.has(fill) ? sum([cash, settlements.get(fill) ?? null]) : cash,
      row?.currency,
      row?.reported_on ?? date,
    );
    const isApart = fill?.commission_currency && fill.commission_currency !== fill.currency;
    return isApart ? sum([own, exchanged(fill.commission, fill.commission_currency, date)]) : own;
  };
}

/** The premium taken in, and the most that was tied up, which has no bound while a call or the stock is short and bare. */
function exposure(moves: Move[], cashOf: CashOf): { collected: Amount; collateral: Amount } {
  const legs = new Map<string, { quantity: number; tied: Amount }>();
  const collected: Amount[] = [];
  let total: Amount = 0;
  let peak: Amount = 0;
  let calls = 0;
  for (const [index, move] of moves.entries()) {
    const { option, multiplier } = move.instrument;
    const key = legOf(move.instrument);
    const was = legs.get(key) ?? { quantity: 0, tied: 0 };
    const quantity = sum([was.quantity, move.quantity]) ?? 0;
    let tied = was.tied;
    if (quantity <= 0) tied = option?.right === "put" ? times(times(-quantity, multiplier), option.strike) : 0;
    else if (move.fill && move.quantity < 0) tied = portion(tied, quantity, was.quantity, 6);
    else if (move.fill)
      tied = sum([
        was.quantity > 0 ? tied : 0,
        times(portion(cashOf(move), Math.min(quantity, move.quantity), move.quantity), -1),
      ]);
    if (option && move.fill && move.quantity < 0 && quantity < 0)
      collected.push(portion(cashOf(move), Math.max(quantity, move.quantity), move.quantity));
    if (option?.right === "call") calls += move.quantity;
    legs.set(key, { quantity, tied });
    total = sum([total, tied, times(was.tied, -1)]);

    // The legs of one assignment, roll or split come one after another, and between them both sides seem to be held.
    const next = moves[index + 1];
    const isMidway = next?.date === move.date && !(move.fill?.kind === "trade" && move.fill.time !== next.fill?.time);
    if (isMidway) continue;
    const shares = legs.get(SHARES)?.quantity ?? 0;
    const isBare = next?.date !== move.date && (shares < 0 || (calls < 0 && shares === 0));
    peak = isBare || peak === null || total === null ? null : Math.max(peak, total);
  }
  return { collected: sum(collected), collateral: peak };
}

/** What is still open, at the snapshot's prices. A snapshot from before the last move has other positions. */
function marketValue({ moves, closedOn }: Stretch, { held, sight: { snapshot } }: Track): Amount {
  if (closedOn) return 0;
  const isCurrent =
    snapshot && moves.every(({ quantity, rows }) => !quantity || (rows[0]?.reported_on ?? "") <= snapshot.as_of);
  return isCurrent ? sum(held.map((position) => position.market_value)) : null;
}

const UNKNOWN_AMOUNT: Doubt = {
  code: "amount_unknown",
  text: "An amount or an exchange rate is missing from the statements. `doctor` names what the Flex query lacks.",
};
const NO_PRICE: Doubt = {
  code: "no_price",
  text: "What is still open has no current price. That needs a statement with Open Positions.",
};

/** A stretch's cash, which is null where it is not the whole cost of what was held. */
function reckoning(stretch: Stretch, sight: Sight, cashOf: CashOf) {
  const { moves, legs, closedOn } = stretch;
  const period = { from: stretch.from, to: closedOn ?? later(sight.snapshot?.as_of ?? "", sight.to) };
  const total = (counts: (move: Move) => unknown) => (sight.hasTrades ? sum(moves.filter(counts).map(cashOf)) : null);
  const doubt = doubtAbout(stretch, period, sight);
  const cash = doubt ? null : total((move) => move.kind !== "dividend");
  const shares = legs.get(SHARES)?.quantity ?? 0;
  const breakEven = (received: Amount) => (shares > 0 ? divide(received, -shares, 4) : null);
  return { period, total, doubt, cash, shares, breakEven };
}

function figures(stretch: Stretch, track: Track, cashOf: CashOf) {
  const { moves, legs, closedOn } = stretch;
  const { sight } = track;
  const { period, total, doubt, cash, shares, breakEven } = reckoning(stretch, sight, cashOf);
  const premium = total((move) => move.kind !== "dividend" && move.instrument.option);
  const stock = total((move) => move.kind !== "dividend" && !move.instrument.option);
  const lacksDividends = stretch.hadShares && sight.lacks("cash", period);
  const dividends = lacksDividends ? null : total((move) => move.kind === "dividend");
  const profit = cents(sum([cash, dividends, marketValue(stretch, track)]));
  const why =
    doubt ?? (lacksDividends ? unticked("cash") : sum([cash, dividends]) === null ? UNKNOWN_AMOUNT : NO_PRICE);
  const short = (right: string) =>
    sum(
      [...legs.values()].map(({ instrument, quantity }) =>
        instrument.option?.right === right ? Math.max(0, -quantity) : 0,
      ),
    ) ?? 0;
  const exposed = exposure(moves, cashOf);
  const collateral = doubt ? null : cents(exposed.collateral);
  const openedOn = moves[0]?.kind === "unseen" && stretch.from < sight.from ? null : stretch.from;
  const days = openedOn === null || !sight.hasTrades ? null : daysBetween(openedOn, period.to);
  return {
    opened_on: sight.hasTrades ? openedOn : null,
    closed_on: closedOn,
    shares,
    short_puts: short("put"),
    short_calls: short("call"),
    premium_collected: sight.hasTrades ? cents(exposed.collected) : null,
    premium_net: cents(premium),
    stock_net: cents(stock),
    dividends: cents(dividends),
    break_even: breakEven(cash),
    break_even_with_dividends: breakEven(sum([cash, dividends])),
    price: (shares !== 0 && track.held.find(({ option }) => !option)?.price) || null,
    profit,
    collateral,
    return: share(profit, collateral),
    days,
    simple_annual_rate: share(times(profit, 365), times(collateral, days)),
    reason_code: profit === null ? why.code : null,
    reason: profit === null ? why.text : null,
  };
}

const withSoldOptions = shared((track: Track) => stretchesOf(track.story()).filter(({ soldOption }) => soldOption));

const campaignsIn = (track: Track): Stretch[] =>
  track.moves.some(({ instrument }) => instrument.option) || track.held.some(({ option }) => option)
    ? withSoldOptions(track)
    : [];

/** The break-even of a track's open campaign, if it has one, and none of the other figures. */
export function openBreakEven(books: Books, track: Track) {
  const open = campaignsIn(track).find(({ closedOn }) => !closedOn);
  if (!open) return undefined;
  const { doubt, cash, breakEven } = reckoning(open, track.sight, cashIn(track.stock.currency, books));
  return { break_even: breakEven(cash), break_even_reason: cash === null ? (doubt ?? UNKNOWN_AMOUNT).text : null };
}

interface CampaignQuestion {
  open?: boolean;
  /** Any ticker that the stock has had. */
  symbol?: string;
}

/** Open ones first, then the most recently closed. */
const allCampaigns = shared((books: Books, accounts: Account[]) => {
  const aliases = new Map([...books.accounts, ...accounts].map(({ account_id, alias }) => [account_id, alias]));
  return tracksOf(books, accounts)
    .flatMap((track) =>
      campaignsIn(track).map((stretch) => {
        const { account_id, stock } = track;
        const campaign = once((): Campaign => {
          const names = { account_id, alias: aliases.get(account_id) ?? null, ...pick(stock, "symbol", "currency") };
          return Object.assign(names, figures(stretch, track, cashIn(stock.currency, books)));
        });
        return { track, stretch, campaign };
      }),
    )
    .sort(
      (a, b) =>
        compareText(b.stretch.closedOn ?? "open", a.stretch.closedOn ?? "open") ||
        compareText(a.track.stock.symbol, b.track.stock.symbol) ||
        compareText(a.track.account_id, b.track.account_id),
    );
});

/** Each campaign with the moves that it is made of. */
export const campaignsOf = (books: Books, accounts: Account[], { open, symbol }: CampaignQuestion = {}) =>
  allCampaigns(books, accounts)
    .filter(({ track, stretch }) => !(open && stretch.closedOn) && (!symbol || isCalled(track.stock, symbol)))
    .map(({ stretch, campaign }) => ({ campaign: campaign(), moves: stretch.moves }));
