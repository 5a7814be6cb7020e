import * as z from "zod";
import type { Performance } from "../analysis/performance/performance.ts";
import { performanceHeadline } from "../analysis/performance/performance.ts";
import { returnsSchema } from "../analysis/performance/returns.ts";
import type { Day } from "../model/dates.ts";
import { day, list, number } from "../model/fields.ts";
import { isTradingDay } from "../model/holidays.ts";
import { isPricedInPercent } from "../model/instrument.ts";
import { counted, inWords, money, signedMoney, signedPercent, symbolLabel } from "../model/labels.ts";
import { firstBy, pick } from "../model/lists.ts";
import type { Amount } from "../model/money.ts";
import { EXIT, Failure } from "../platform/errors.ts";
import {
  byGain,
  type DetailedHolding,
  detailedHoldingSchema,
  hasOpenGain,
  putExposureSchema,
} from "../positions/holdings.ts";
import { totalsSchema } from "../positions/schema/snapshot.ts";
import { totalsOf } from "../positions/totals.ts";
import type { Dataset } from "../query/dataset.ts";
import { selectPast } from "../query/past.ts";
import { holdingsAmong, latestIn } from "../query/portfolio.ts";
import type { Choice, Question } from "../query/select.ts";
import { select } from "../query/select.ts";
import { snapshotSchema } from "../query/snapshot-schema.ts";
import { lines, table } from "../render/blocks.ts";
import { accountRows, accountRowsSchema, accountsTable } from "./accounts.ts";
import { date, symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";
import { stockBlocks, stockOf, stockSchema } from "./stock.ts";

const LARGEST = 10;
const WINNERS = 5;

export const totalsLine = (totals: { currency: string; net_liquidation: Amount; cash: Amount }): string =>
  `Total value ${money(totals.net_liquidation)} ${totals.currency}, cash ${money(totals.cash)}.`;

const slices = (name: string, heading: string, parts: Record<string, { value: Amount; weight: Amount }>) =>
  table(name, Object.entries(parts), [
    [heading, "text", ([key]) => inWords(key)],
    ["Value", "money", ([, part]) => part.value],
    ["Weight", "percent", ([, part]) => part.weight],
  ]);

const labelOf = ({ symbol, asset_class, description }: DetailedHolding, near: Day): string =>
  (isPricedInPercent(asset_class) && description) || symbolLabel(symbol, near);

const gainsTable = (name: string, heading: string, rows: DetailedHolding[], near: Day) =>
  table(name, rows, [
    [heading, "text", (row) => labelOf(row, near)],
    ["Cost", "money", (row) => row.cost, "minor"],
    ["Value", "money", (row) => row.value, "minor"],
    ["Gain", "gain", (row) => row.gain],
    ["On cost", "return", (row) => row.gain_on_cost],
  ]);

function largestOf({ holdings, putExposure }: ReturnType<typeof holdingsAmong>) {
  const open = holdings.filter(hasOpenGain);
  const largest = (side: 1 | -1) =>
    firstBy(
      open.filter(({ gain }) => (gain ?? 0) * side > 0),
      WINNERS,
      byGain(side),
    );
  return {
    largest_holdings: holdings.slice(0, LARGEST),
    largest_gains: largest(1),
    largest_losses: largest(-1),
    holdings_with_unknown_gain: open.filter(({ gain }) => gain === null).length,
    put_exposure: putExposure.slice(0, LARGEST),
  };
}

const dayFields = () => returnsSchema.pick({ gain: true, twr: true, reason: true }).shape;

/** latest.json has the household's last day, so the usual question need not open the ledger. */
function lastDay(data: Dataset, { account, date }: Question, choice: Choice | undefined) {
  const dated = (day: Performance["periods"]["day"] | undefined) =>
    day ? { date: day.from, ...pick(day, "gain", "twr", "reason") } : null;
  if (!date && !choice) return dated(latestIn(data).snapshot.performance?.day);
  const { journal, scope } = selectPast(data, { account });
  return scope.accounts.some((one) => one.values.length > 0)
    ? dated(performanceHeadline(journal, { ...scope, asOf: date ?? scope.asOf }).day)
    : null;
}

export const summary = view({
  name: "summary",
  tool: "get_account_summary",
  summary: "total value, allocation, largest holdings, winners and losers",
  description:
    "The overview: total value and cash, allocation, largest holdings, the day's gain, biggest winners and losers, and all that needs attention. With `symbol`, `stock` has everything about one stock: holdings, tax lots, options, free lots, campaigns, result and wash sales.",
  input: { date, symbol },
  output: () => ({
    totals: totalsSchema
      .omit({ by_account: true, carried_over_accounts: true })
      .describe("Across the chosen accounts."),
    day: z
      .object({
        date: day(
          "The newest statement's day, or the date asked for. A US holiday on which nothing moved is passed over.",
        ),
        ...dayFields(),
      })
      .nullable()
      .describe("The gain of the last day with a statement. Null if there is none."),
    stock: stockSchema().nullable().describe("Null without a symbol."),
    accounts: accountRowsSchema(),
    largest_holdings: list(detailedHoldingSchema(), "The ten largest, across the chosen accounts."),
    largest_gains: list(detailedHoldingSchema(), "The five largest open gains, across the chosen accounts."),
    largest_losses: list(detailedHoldingSchema(), "The five largest open losses."),
    holdings_with_unknown_gain: number("Holdings that are in neither list, since their gain is not known."),
    put_exposure: list(putExposureSchema(), "The ten largest exposures to stocks with short puts, held or not."),
    cannot_know: snapshotSchema.shape.cannot_know,
  }),
  list: "accounts",
  concerns: "all",
  answer(data, question) {
    if (question.symbol && question.date)
      throw new Failure(
        EXIT.usage,
        "usage",
        "The summary of a stock is of today.",
        "For a past date, use `show positions`.",
      );
    const { portfolio, accounts, head, choice } = select(data, question);
    const { snapshot, rateOf } = portfolio;
    // The accounts have a list of their own, which can be paged.
    const { by_account, carried_over_accounts, ...totals } = totalsOf(accounts, snapshot.totals.currency, rateOf);
    return {
      ...head,
      totals,
      day: lastDay(data, question, choice),
      stock: question.symbol ? stockOf(data, question) : null,
      accounts: accountRows(accounts, portfolio),
      ...largestOf(holdingsAmong(portfolio, accounts, totals.net_liquidation, question.symbol)),
      cannot_know: snapshot.cannot_know,
    };
  },
  blocks(answer, question) {
    if (answer.stock) return stockBlocks(answer, answer.stock, question);
    const { totals, day, accounts, largest_holdings, as_of } = answer;
    return [
      lines("totals", [totalsLine(totals)]),
      lines("day", [
        day &&
          day.gain !== null &&
          `On ${day.date}${isTradingDay(day.date) ? "" : ", with US markets closed,"} the gain was ${signedMoney(day.gain)}, or ${signedPercent(day.twr)}, leaving out deposits.`,
      ]),
      accountsTable(accounts),
      table("by_tax_type", Object.entries(totals.by_tax_type), [
        ["Tax type", "text", ([type]) => inWords(type)],
        ["Value", "money", ([, group]) => group.net_liquidation],
        ["Weight", "percent", ([, group]) => group.weight],
        ["Cash", "money", ([, group]) => group.cash],
      ]),
      slices("by_asset_class", "Asset class", totals.by_asset_class),
      slices("by_currency", "Currency", totals.by_currency),
      table("largest_holdings", largest_holdings, [
        ["Largest holdings", "text", (row) => labelOf(row, as_of)],
        ["Quantity", "number", (row) => row.quantity],
        ["Value", "money", (row) => row.value],
        ["Weight", "percent", (row) => row.weight],
      ]),
      gainsTable("largest_gains", "Largest gains", answer.largest_gains, as_of),
      gainsTable("largest_losses", "Largest losses", answer.largest_losses, as_of),
      lines("unknown_gains", [
        answer.holdings_with_unknown_gain > 0 &&
          `Gains and losses leave out ${counted(answer.holdings_with_unknown_gain, "holding")} whose gain is not known.`,
      ]),
      table("put_exposure", answer.put_exposure, [
        ["With short puts", "text", (row) => row.symbol],
        ["Held", "money", (row) => row.value],
        ["Reserved", "money", (row) => row.reserved],
        ["Exposure", "money", (row) => row.exposure],
        ["Weight", "percent", (row) => row.exposure_weight],
      ]),
    ];
  },
});
