import * as z from "zod";
import { type EventRecord, eventSchema } from "../analysis/activity/event.ts";
import { campaignEvents, campaignsOf } from "../analysis/wheel/campaigns.ts";
import { type Campaign, campaignSchema } from "../analysis/wheel/schema.ts";
import { closedByStock, closedStockSchema, profitOf } from "../analysis/wheel/totals.ts";
import { coverageOf } from "../journal/coverage.ts";
import { EVENT_SECTIONS } from "../model/activity.ts";
import { amount, flag, list, number, text } from "../model/fields.ts";
import { accountName, counted, signedMoney } from "../model/labels.ts";
import { selectPast } from "../query/past.ts";
import { periodOutput } from "../query/period.ts";
import { lines, table } from "../render/blocks.ts";
import { orBlank } from "./shared/figures.ts";
import { gapsBlock } from "./shared/gaps.ts";
import { symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

const DEFAULT_EVENTS = 3;
const CAMPAIGNS_WITH_EVENTS = 100;
const EVENTS_FOR_AN_AGENT = 30;
const REASONS_SHOWN = 10;

const isOpen = (campaign: Campaign): boolean => campaign.closed_on === null;
const nameOf = (campaign: Campaign): string =>
  `${campaign.symbol} in ${accountName(campaign)}${campaign.closed_on ? `, closed ${campaign.closed_on}` : ""}`;
const perShare = (campaign: Campaign, price: number | null) => (campaign.shares > 0 ? price : undefined);
const partialNote = ({ partial }: Pick<Campaign, "partial">) => (partial ? "partial" : undefined);
const shortOptions = ({ short_puts, short_calls }: Campaign): string =>
  [short_puts > 0 && counted(short_puts, "put"), short_calls > 0 && counted(short_calls, "call")]
    .filter(Boolean)
    .join(", ");

export const wheel = view({
  name: "wheel",
  tool: "get_wheel_campaigns",
  summary: "break-even and profit of each stock on which options were sold",
  description:
    "A campaign for each account and stock on which options were sold: net premium, dividends, profit, and the break-even, which is the lowest strike that avoids a loss counting premium. Give `symbol` for its events.",
  input: { symbol, status: z.enum(["all", "open", "closed"]).default("all").describe("Which campaigns.") },
  output: () => ({
    ...periodOutput(),
    totals: z
      .object({
        currency: text("The household's."),
        open: number("Count of open campaigns."),
        closed: number("Count of closed ones."),
        open_profit: amount("Profit to date of the open ones. Null if one is unknown."),
        closed_profit: amount("Profit of the closed ones, at the rates of their last days. Null if one is unknown."),
        open_profit_of_known: amount("The same, leaving out those whose profit is unknown."),
        closed_profit_of_known: amount("Likewise for the closed ones."),
        open_unknown: list(z.string(), "The stocks of the open campaigns that are left out."),
        closed_unknown: list(z.string(), "Those of the closed ones."),
      })
      .describe("Of the campaigns listed."),
    closed_by_stock: list(closedStockSchema, "The closed campaigns summed, the most recently closed first."),
    campaigns: list(
      campaignSchema.extend({
        events: list(
          eventSchema,
          `Newest first: all of them when a symbol is given, else the last ${DEFAULT_EVENTS} of the first ${CAMPAIGNS_WITH_EVENTS} campaigns, and null for the others.`,
        ).nullable(),
        more_events: flag("It has earlier events than these. `activity` lists them too."),
      }),
      "Open ones first, then the most recently closed.",
    ),
  }),
  list: "campaigns",
  concerns: "wheel",
  answer(data, { account, symbol, status }) {
    const { head, journal, scope } = selectPast(data, { account });
    const campaigns = campaignsOf(journal, scope, { symbol, status }).map(({ campaign, entries }, index) => {
      const isTold = symbol || index < CAMPAIGNS_WITH_EVENTS;
      const told = isTold
        ? campaignEvents(journal, entries, symbol ? Infinity : DEFAULT_EVENTS)
        : { events: null, more_events: true };
      return Object.assign({}, campaign, told);
    });
    const coverage = coverageOf(scope, EVENT_SECTIONS);
    const lacksTrades = coverage.missing_sections.some(({ section }) => section === "trades");
    const [open, closed] = [campaigns.filter(isOpen), campaigns.filter((campaign) => !isOpen(campaign))];
    const sumUp = (some: Campaign[]) => profitOf(some, journal.rates, head.as_of);
    const [ofOpen, ofClosed] = [sumUp(open), sumUp(closed)];
    return {
      ...head,
      ...coverage,
      totals: {
        currency: journal.currency,
        open: open.length,
        closed: closed.length,
        open_profit: lacksTrades ? null : ofOpen.whole,
        closed_profit: lacksTrades ? null : ofClosed.whole,
        open_profit_of_known: ofOpen.ofKnown,
        closed_profit_of_known: ofClosed.ofKnown,
        open_unknown: ofOpen.unknown,
        closed_unknown: ofClosed.unknown,
      },
      closed_by_stock: closedByStock(closed),
      campaigns,
    };
  },
  blocks(answer, { symbol, status }) {
    const { campaigns, totals, period } = answer;
    const reasons = campaigns.filter(({ reason }) => reason);
    function total(state: "open" | "closed") {
      const [profit, ofKnown, unknown] = [
        totals[`${state}_profit`],
        totals[`${state}_profit_of_known`],
        totals[`${state}_unknown`],
      ];
      const inFull = (value: number) => `${signedMoney(value)} ${totals.currency}`;
      const missing = unknown.slice(0, REASONS_SHOWN).join(", ") + (unknown.length > REASONS_SHOWN ? " and more" : "");
      const rest =
        profit === null && ofKnown !== null && unknown.length > 0
          ? ` Without the unknown ones, on ${missing}, it is ${inFull(ofKnown)}.`
          : "";
      return (
        totals[state] > 0 &&
        `${counted(totals[state], `${state} campaign`)}: profit ${profit === null ? "unknown" : inFull(profit)}.${rest}`
      );
    }
    return [
      table(
        "open",
        campaigns.filter(isOpen),
        [
          ["Account", "text", accountName],
          ["Symbol", "text", (row) => row.symbol],
          ["Opened", "date", (row) => row.opened_on, "minor"],
          ["Shares", "number", (row) => row.shares || undefined],
          ["Short", "text", shortOptions, "minor"],
          ["Premium", "gain", (row) => row.premium_net],
          ["Price", "money", (row) => perShare(row, row.price)],
          ["Break-even", "money", (row) => perShare(row, row.break_even)],
          [
            "With dividends",
            "money",
            (row) => (row.dividends === 0 ? undefined : perShare(row, row.break_even_with_dividends)),
            "minor",
          ],
          ["Profit", "gain", (row) => row.profit],
          ["Currency", "currency", (row) => row.currency],
          ["Note", "text", partialNote],
        ],
        "Open campaigns",
      ),
      table(
        "closed",
        symbol ? campaigns.filter((campaign) => !isOpen(campaign)) : [],
        [
          ["Account", "text", accountName],
          ["Symbol", "text", (row) => row.symbol],
          ["Closed", "date", (row) => row.closed_on],
          ["Days", "number", (row) => row.days, "minor"],
          ["Premium", "gain", (row) => row.premium_net],
          ["Stock", "gain", (row) => (row.profit === null ? null : row.stock_net), "minor"],
          ["Dividends", "money", (row) => orBlank(row.dividends), "minor"],
          ["Profit", "gain", (row) => row.profit],
          ["Return", "return", (row) => row.return],
          ["Currency", "currency", (row) => row.currency],
          ["Note", "text", partialNote],
        ],
        "Closed campaigns",
      ),
      table(
        "closed_by_stock",
        symbol ? [] : answer.closed_by_stock,
        [
          ["Symbol", "text", (row) => row.symbol],
          ["Campaigns", "number", (row) => row.campaigns],
          ["Last closed", "date", (row) => row.last_closed_on, "minor"],
          ["Premium", "gain", (row) => row.premium_net],
          ["Stock", "gain", (row) => (row.profit === null ? null : row.stock_net), "minor"],
          ["Dividends", "money", (row) => orBlank(row.dividends), "minor"],
          ["Profit", "gain", (row) => row.profit],
          ["Currency", "currency", (row) => row.currency],
          ["Note", "text", partialNote],
        ],
        "Closed campaigns",
      ),
      lines("totals", [
        campaigns.length === 0 &&
          `No ${status === "all" ? "" : `${status} `}campaign${symbol ? ` on ${symbol}` : ""} was found from ${period.from} to ${period.to}.`,
        total("open"),
        total("closed"),
        campaigns.some((row) => row.break_even !== null) &&
          "Break-even counts premium, and assumes that open options expire. It is not tax basis.",
        campaigns.some((row) => row.partial) &&
          "A partial campaign counts IBKR's cost for what was held before the ledger or moved between accounts.",
      ]),
      lines("reasons", [
        ...reasons.slice(0, REASONS_SHOWN).map((row) => `${nameOf(row)}: ${row.reason}`),
        reasons.length > REASONS_SHOWN && `And ${reasons.length - REASONS_SHOWN} more, which --json lists.`,
      ]),
      ...(symbol ? campaigns : []).map((campaign) =>
        table(
          "events",
          campaign.events?.toReversed() ?? [],
          [
            ["Date", "date", (row) => row.date],
            ["Cash", "gain", (row) => row.amount],
            ["Event", "text", (row) => row.text],
          ],
          nameOf(campaign),
        ),
      ),
      gapsBlock(answer),
    ];
  },
  csv: ({ campaigns }) => campaigns.map(({ events, more_events, ...campaign }) => campaign),
  addedColumns: "partial",
  trim(row) {
    const { events } = row as { events: EventRecord[] | null };
    return events && events.length > EVENTS_FOR_AN_AGENT
      ? { ...row, events: events.slice(0, EVENTS_FOR_AN_AGENT), more_events: true }
      : row;
  },
});
