import * as z from "zod";
import type { OpenLotRow, ValuedLot } from "../analysis/tax-lots/open-lots.ts";
import { openLotSchema, openLots } from "../analysis/tax-lots/open-lots.ts";
import { unseenAccounts } from "../analysis/wash-sales/scope.ts";
import { addDays } from "../model/dates.ts";
import { amount, list, text } from "../model/fields.ts";
import { accountName, counted, listOf, money } from "../model/labels.ts";
import { commaSeparated, compareText, distinct } from "../model/lists.ts";
import { plus, toCents, totalOf } from "../model/micros.ts";
import { END } from "../model/period.ts";
import { isNamed } from "../model/security.ts";
import type { Position } from "../positions/schema/position.ts";
import type { Dataset } from "../query/dataset.ts";
import { latestIn } from "../query/portfolio.ts";
import { select } from "../query/select.ts";
import { lines, table } from "../render/blocks.ts";
import { some } from "./shared/gaps.ts";
import { symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

const MAX_DAYS = 3660;

/** Unknown gains and dates come last. */
const ORDERS = {
  loss: (a: ValuedLot, b: ValuedLot) => (a.gainInHousehold ?? Infinity) - (b.gainInHousehold ?? Infinity),
  gain: (a: ValuedLot, b: ValuedLot) => (b.gainInHousehold ?? -Infinity) - (a.gainInHousehold ?? -Infinity),
  date: (a: ValuedLot, b: ValuedLot) => compareText(a.row.opened_on ?? END, b.row.opened_on ?? END),
};

function totalsOf(lots: ValuedLot[], currency: string) {
  const losing = lots.filter(
    ({ row, gain, isGainKnown, canBeSold }) => row.taxable && canBeSold && (!isGainKnown || (gain ?? -1) < 0),
  );
  const parts = losing.map(({ gain, washed, isGainKnown, inHousehold }) =>
    isGainKnown ? inHousehold(plus(gain, washed)) : null,
  );
  return {
    currency,
    harvestable: toCents(totalOf(parts, (part) => part)),
    harvestable_known: toCents(totalOf(parts, (part) => part ?? 0)),
  };
}

/** Its day of turning long term is unknown, where other lots with no such day never do. */
const isUndated = ({ quantity, long_term_on, held_since, note }: OpenLotRow): boolean =>
  quantity > 0 && long_term_on === null && (held_since === null || note !== null);

const nameOf = (row: OpenLotRow): string =>
  `${accountName(row)}, ${row.label}${row.opened_on ? ` of ${row.opened_on}` : ""}`;

/** The open lots of all accounts. The dataset keeps them, since an agent reads them a page at a time. */
function householdLots(data: Dataset): ValuedLot[] {
  const { accounts, today } = latestIn(data);
  return openLots(data.journal(), { snapshots: accounts, shown: accounts, today, isAsked: () => true });
}

export const lots = view({
  name: "lots",
  tool: "get_tax_lots",
  summary: "open tax lots, their terms, and losses to harvest",
  description:
    "Open tax lots with their gain, US term, the day they turn long term, and what would wash a loss on them in any account. Use it to choose what to sell.",
  input: {
    symbol,
    sort: z.enum(["loss", "gain", "date"]).default("loss").describe("Largest loss, largest gain or oldest first."),
    long_term_within: z
      .int("Use a whole number of days, such as 30.")
      .min(0, "Use 0 or more days.")
      .max(MAX_DAYS, `Use at most ${MAX_DAYS} days.`)
      .optional()
      .describe("Only taxable lots that turn long term within so many days."),
  },
  output: () => ({
    totals: z
      .object({
        currency: text("The household's."),
        harvestable: amount(
          "Losses in taxable accounts that nothing known would wash if they were all taken today. Negative.",
        ),
        harvestable_known: amount("The same, without the lots whose figures are unknown."),
      })
      .describe("Of `lots`."),
    lots: list(openLotSchema, "In the order asked for."),
    notes: list(z.string(), "What could not be seen."),
  }),
  list: "lots",
  concerns: "wash_sales",
  answer(data, { account, symbol, sort, long_term_within: days }) {
    const { portfolio, accounts: shown, head } = select(data, { account });
    const [journal, { today }] = [data.journal(), portfolio];
    const isAsked = (position: Position) =>
      !symbol || commaSeparated(symbol).some((name) => isNamed(journal.place(position).security, name));
    const until = days === undefined ? undefined : addDays(today, days);
    const turnsSoon = ({ taxable, long_term_on: day }: OpenLotRow) =>
      !until || (taxable && day !== null && day > today && day <= until);
    const all =
      symbol || shown.length < portfolio.accounts.length
        ? openLots(journal, { snapshots: portfolio.accounts, shown, today, isAsked })
        : data.cached(householdLots);
    const listed = all
      .filter(({ row }) => turnsSoon(row))
      .sort((a, b) => ORDERS[sort](a, b) || compareText(a.row.symbol, b.row.symbol));

    const undated = all.filter(({ row }) => row.taxable && isUndated(row)).length;
    const withoutRate = listed.filter(({ row, isGainKnown }) => row.taxable && row.gain !== null && !isGainKnown);
    const unseen = unseenAccounts(journal, today).map(accountName);
    const untyped = shown.filter(({ tax_class }) => tax_class === "unknown").map(accountName);
    const notes = [
      unseen.length > 0 &&
        `The ledger lacks trades of the last 30 days for ${listOf(unseen)}, so a purchase there may wash a loss that shows no risk.`,
      all.some(({ row }) => row.averaged) &&
        'Some costs are averages, in which a losing lot can hide. Tick "Lot" under Open Positions in the Flex query.',
      withoutRate.length > 0 &&
        `A US return converts a lot's cost at the rate of its purchase, which is not stored for ${listOf(distinct(withoutRate.map(({ row }) => row.opened_on ?? "undated lots")))}. \`run --from DAY --to DAY\` fetches a day.`,
      until && undated > 0 && `Left out, with no known day of turning long term: ${counted(undated, "lot")}.`,
      untyped.length > 0 &&
        `Not known to be taxable, and so not in the total: ${listOf(untyped)}. Set \`tax_type\` in the config.`,
      "Other brokers and workplace plans are unseen. These are US rules, as data and not as tax advice.",
    ];
    return {
      ...head,
      totals: totalsOf(listed, journal.currency),
      lots: listed.map(({ row }) => row),
      notes: notes.filter((note) => typeof note === "string"),
    };
  },
  blocks: ({ lots: rows, totals, notes }) => [
    table("lots", rows, [
      ["Account", "text", accountName],
      ["Lot", "text", (row) => row.label],
      ["Quantity", "number", (row) => row.quantity],
      ["Opened", "date", (row) => row.opened_on],
      ["Cost basis", "money", (row) => row.cost_basis, "minor"],
      ["Gain", "gain", (row) => row.gain],
      ["Currency", "currency", (row) => row.currency],
      ["In USD", "gain", (row) => (row.currency === "USD" || !row.taxable ? undefined : (row.gain_usd ?? undefined))],
      ["Term", "text", (row) => row.term],
      [
        "Long term on",
        "date",
        (row) => (row.term === "long" ? undefined : isUndated(row) ? null : (row.long_term_on ?? undefined)),
      ],
      ["Would be washed", "money", (row) => (row.wash_risk ? row.loss_at_risk : undefined)],
    ]),
    lines("totals", [
      rows.length === 0
        ? "No open lot matches."
        : totals.harvestable === null
          ? `The losses that could be taken today are unknown, since some lots lack a cost, a price or a rate. The rest come to ${money(totals.harvestable_known)} ${totals.currency}.`
          : `Losses in taxable accounts that nothing known would wash: ${money(totals.harvestable)} ${totals.currency}.`,
    ]),
    lines(
      "remarks",
      some(
        distinct(
          rows.flatMap((row) => [row.wash_risk, row.note].flatMap((said) => (said ? `${nameOf(row)}: ${said}` : []))),
        ),
        "remark",
      ),
    ),
    lines("notes", notes),
  ],
});
