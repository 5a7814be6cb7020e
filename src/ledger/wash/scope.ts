import { type Day, earlier } from "../../model/dates.ts";
import { accountName, counted } from "../../model/labels.ts";
import { distinct } from "../../model/lists.ts";
import { fixFor } from "../coverage.ts";
import { overlap, type Period } from "../periods.ts";
import type { Sight } from "../tracks/sight.ts";
import { DUST } from "./lots.ts";
import { isOnShares, type Loss } from "./matching.ts";
import type { Party } from "./parties.ts";
import { windowAround } from "./queue.ts";
import type { WashScope } from "./schema.ts";

export interface WashQuestion {
  /** Of the sales in `found`. The other lists are always those of today. */
  period: Period;
  /** Any ticker that the stock has had. Stocks much like it are given too. */
  symbol?: string;
  /** Narrows what is shown. Matching is always across the whole household. */
  accountIds?: ReadonlySet<string>;
}

const NAMES_SHOWN = 5;
const MOST_LISTED = 20;

function named(parties: Party[]): string {
  const names = distinct(parties).map(accountName);
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return names.slice(0, NAMES_SHOWN).join(", ") + more;
}

interface Search {
  parties: Party[];
  leftOut: WashScope["left_out"];
  sightOf(id: string): Sight;
  /** Those of the period, and those whose window is open today. */
  losses: Loss[];
  question: WashQuestion;
  today: Day;
  count: number;
}

/** What was searched, and what could not be seen. */
export function scopeOf({ parties, leftOut, sightOf, losses, question, today, count }: Search): WashScope {
  const { period, symbol, accountIds } = question;
  const seen = parties.filter(({ account_id }) => sightOf(account_id).hasTrades);
  const blind = parties.filter(({ account_id }) => !sightOf(account_id).hasTrades);
  const current = seen.filter(({ ended_on }) => ended_on === null);
  const from =
    seen
      .map(({ account_id }) => sightOf(account_id).from)
      .sort()
      .at(-1) ?? null;
  const lastDays = (among: Party[]) => among.map(({ account_id }) => sightOf(account_id).to).sort();
  const through = lastDays(current)[0] ?? lastDays(seen).at(-1) ?? null;
  const firstDay = losses.reduce((day, { sale }) => earlier(sale.date, day), today);
  const needed = { from: windowAround(firstDay).from, to: today };
  const predates = from !== null && needed.from < from;
  const stillOpen = through === null ? today : windowAround(through).from;
  const isOpen = losses.some(({ sale, unmatched }) => sale.date > stillOpen && unmatched > DUST);
  const unknown = losses.filter(({ each }) => each === null);
  const lotless = losses.filter((loss) => isOnShares(loss) && loss.sale.fill?.lots.length === 0);
  const untyped = parties.filter(({ kind }) => kind === "unknown");
  const unheld = current.filter(({ account_id }) => !sightOf(account_id).snapshot);
  const searched = { from: earlier(period.from, needed.from), to: today };
  const holes = seen.flatMap((party) =>
    sightOf(party.account_id)
      .holes.filter((hole) => overlap(hole, searched))
      .map((hole) => `The ledger of ${named([party])} lacks ${hole.from} to ${hole.to}. ${fixFor(hole)}`),
  );
  const chosen = parties.filter(({ account_id }) => accountIds?.has(account_id));
  const sales = `sales${symbol ? ` of ${symbol.toUpperCase()}` : ""} from ${period.from} to ${period.to}${chosen.length > 0 ? `, made or replaced in ${named(chosen)}` : ""}`;
  const notes = [
    through &&
      `${count === 0 ? "None" : counted(count, "match", "matches")} found in these accounts through ${through}: ${named(seen)}. That is among ${sales}.`,
    blind.length > 0 &&
      `The trades of ${named(blind)} are unknown. Tick Trades in the Flex query, with Closed Lots and Wash Sales.`,
    isOpen && "The window is still open: a later purchase can wash a recent loss.",
    predates &&
      `The window starts before the ledger, which has all of these accounts from ${from}. ${fixFor({ from: needed.from, to: from })}`,
    ...holes.slice(0, NAMES_SHOWN),
    unknown.length > 0 &&
      `The gain or loss of some sales of ${distinct(unknown.map(({ sale }) => sale.stock.symbol))
        .slice(0, NAMES_SHOWN)
        .join(", ")} is unknown: IBKR gave no cost for them.`,
    lotless.length > 0 &&
      "Closed Lots is not ticked, so the oldest shares are taken as sold, and a losing lot can hide in a sale with a gain.",
    untyped.length > 0 && `Not known to be taxable or an IRA: ${named(untyped)}. Set \`tax_type\` in the config.`,
    unheld.length > 0 && `There is no snapshot of ${named(unheld)}, so losing lots and short puts there are unknown.`,
    ...leftOut.slice(0, NAMES_SHOWN).map(({ account_id, reason }) => `${account_id} is left out. ${reason}`),
    "Other brokers and workplace plans are unseen. These are US rules, as data and not as tax advice.",
  ];
  return {
    account_ids: seen.slice(0, MOST_LISTED).map(({ account_id }) => account_id),
    left_out: leftOut.slice(0, MOST_LISTED),
    from,
    through,
    window_open: isOpen,
    predates_ledger: predates,
    notes: notes.filter((note) => typeof note === "string"),
  };
}
