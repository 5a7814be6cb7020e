import * as z from "zod";
import { calendarOf } from "../analysis/calendar/calendar.ts";
import { type Calendar, calendarSchema } from "../analysis/calendar/schema.ts";
import { listOf, money } from "../model/labels.ts";
import { select } from "../query/select.ts";
import { lines, table } from "../render/blocks.ts";
import { view } from "./shared/view.ts";

const MAX_DAYS = 1100;
const NAMES_SHOWN = 8;

function dividendLine({ totals, through, events }: Calendar): string | false {
  const { dividends, dividends_known, currency, estimated } = totals;
  if (!events.some(({ type }) => type === "dividend")) return false;
  const amount =
    dividends === null
      ? `unknown, since some have no amount or no exchange rate. The rest come to ${money(dividends_known)}`
      : money(dividends);
  return `Dividends through ${through}: ${amount} ${currency} before tax${estimated ? ", estimated from past ones on today's shares" : ""}.`;
}

function notForecastLine({ not_forecast: symbols }: Calendar): string | false {
  const names = listOf(symbols, NAMES_SHOWN);
  return symbols.length > 0 && `No dividend is projected for ${names}: the ledger has fewer than two recent ones.`;
}

export const calendar = view({
  name: "calendar",
  tool: "get_calendar",
  summary: "what is coming, and the dividend forecast",
  description:
    "Coming expiries, ex-dates, dividends, maturities, lots turning long term and wash-sale windows ending. With 365 days it is the dividend forecast.",
  input: {
    days: z
      .int("Use a whole number of days, such as 30.")
      .min(0, "Use 0 or more days.")
      .max(MAX_DAYS, `Use at most ${MAX_DAYS} days.`)
      .default(30)
      .describe("How many days ahead."),
  },
  output: () => calendarSchema.shape,
  list: "events",
  answer(data, { account, days }) {
    const { portfolio, accounts: shown, head } = select(data, { account });
    return {
      ...head,
      ...calendarOf(data.journal(), { snapshots: portfolio.accounts, shown, today: portfolio.today, days }),
    };
  },
  blocks: (answer) => [
    table("events", answer.events, [
      ["Date", "date", (event) => event.date],
      ["Account", "text", (event) => event.alias ?? event.account_id ?? "all"],
      ["Amount", "money", (event) => (event.type === "expiry" ? (event.amount ?? undefined) : event.amount)],
      ["Currency", "currency", (event) => event.currency, "minor"],
      ["Event", "text", (event) => event.text],
    ]),
    lines("totals", [answer.events.length === 0 && `Nothing is due through ${answer.through}.`, dividendLine(answer)]),
    lines("notes", [notForecastLine(answer), ...answer.notes]),
  ],
});
