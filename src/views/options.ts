import * as z from "zod";
import { upToCent } from "../analysis/candidates.ts";
import { earlyAssignmentSchema, earlyAssignmentScreen } from "../analysis/dividends/early-assignment.ts";
import type { StrategyRow } from "../analysis/strategies.ts";
import { strategyRowSchema, strategyRows, tiedLegs } from "../analysis/strategies.ts";
import { amount, list, number } from "../model/fields.ts";
import { symbolMatcher } from "../model/instrument.ts";
import { accountName, counted, inWords, money, percent } from "../model/labels.ts";
import { compareText, groupBy, pick } from "../model/lists.ts";
import { minus, sum } from "../model/money.ts";
import { hasLapsed, isOption, type OptionPosition, optionValue } from "../positions/options/figures.ts";
import { openOptionSchema, toOpenOption } from "../positions/options/open-options.ts";
import { inTotals } from "../positions/rates.ts";
import type { AccountSnapshot } from "../positions/schema/account.ts";
import { totalsSchema } from "../positions/schema/snapshot.ts";
import { select } from "../query/select.ts";
import { type Cell, lines, table } from "../render/blocks.ts";
import { date, symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

/** An agent's page leaves the other fields out where they are null, so that it holds more options. */
const ALWAYS = [
  ...(["account_id", "alias", "symbol", "label", "quantity", "days_to_expiry", "underlying_price"] as const),
  ...([
    "in_the_money",
    "time_value",
    "premium_captured",
    "cost_to_close",
    "may_be_assigned",
    "early_assignment_risk",
  ] as const),
  ...(["gain_if_assigned", "gain_if_assigned_with_premium", "assigned_long_term_shares", "strategy_group"] as const),
];

function rowSchema() {
  const whole = openOptionSchema.extend({
    ...earlyAssignmentSchema.shape,
    ...pick(strategyRowSchema().shape, "strategy_group"),
  });
  return whole.partial().extend(pick(whole.shape, ...ALWAYS));
}

type Row = z.infer<ReturnType<typeof rowSchema>>;

function moneyness(row: Row): Cell {
  const { in_the_money, in_the_money_by_at_most: depth, expired_unsettled, expired_out_by: outBy, currency } = row;
  if (expired_unsettled) return outBy && outBy > 0 ? `expired ${percent(outBy, 2)} out` : "expired";
  if (in_the_money !== null) return in_the_money ? "yes" : "no";
  return depth ? `at most ${money(upToCent(depth))} ${currency ?? ""}` : null;
}

const ifShort = (cell: (row: Row) => Cell) => (row: Row) => (row.quantity < 0 ? cell(row) : undefined);

function assignmentNote(row: Row): string {
  const { assigned_long_term_shares: longTerm } = row;
  const parts = [
    row.assigned_cost_from === "average" && "by average cost",
    longTerm !== null && `${counted(longTerm, "share")} long term`,
    row.early_assignment_risk && `perhaps early, by ${row.act_by}${row.ex_date_estimated ? " (estimated)" : ""}`,
  ];
  return parts.filter(Boolean).join("; ");
}

const ifCovered = (cell: (row: Row) => Cell) => (row: Row) => (row.covered_contracts ? cell(row) : undefined);

/** The row of a lone option that was never rolled already says what its strategy would. */
const addsToOptions = ({ legs, rolls }: StrategyRow): boolean => legs.length > 1 || !!rolls;

/** The options in order of expiry, except that the legs of a strategy follow the first of them. */
function inGroups(accounts: AccountSnapshot[], isAsked: (position: OptionPosition) => boolean) {
  const held = accounts.flatMap((account) => {
    const legsWith = tiedLegs(account.strategies);
    const asked = account.positions.filter(isOption).filter(isAsked);
    return asked.map((position) => ({ account, position, legs: legsWith(position.symbol) }));
  });
  held.sort(
    ({ position: a }, { position: b }) =>
      compareText(a.option.expiry, b.option.expiry) || compareText(a.symbol, b.symbol),
  );
  return [...groupBy(held, ({ legs }) => legs).values()].flatMap((legs, index) =>
    legs.map(({ account, position }) => ({ account, position, strategy_group: index + 1 })),
  );
}

export const options = view({
  name: "options",
  tool: "get_options",
  summary: "open options, and what assignment would do",
  description:
    "Open options by expiry: time value, cost to close, cover, and what assignment would do, by tax lot. `strategies` groups them, with net credit, maximum loss and rolls. Use it for what expires or may be assigned.",
  input: {
    date,
    symbol,
    within_days: z
      .number("Use a number of days, such as 14.")
      .min(0, "Use 0 or more days.")
      .optional()
      .describe("Only what expires within this many days."),
  },
  output: () => ({
    totals: z
      .object({
        currency: totalsSchema.shape.currency,
        count: number("Positions listed."),
        cost_to_close: amount("Of the short ones."),
      })
      .describe("Of the listed options."),
    options: list(rowSchema(), "By expiry, with a strategy's legs together. Amounts are in the option's currency."),
    strategies: list(strategyRowSchema(), "Those with a leg in `options`, in the same order."),
  }),
  list: "options",
  groupedBy: "strategy_group",
  concerns: "options",
  answer(data, question) {
    const { portfolio, accounts, head } = select(data, question);
    const hasSymbol = symbolMatcher(question.symbol);
    // An option whose expiry is not known could be due, so it stays.
    const isAsked = (position: OptionPosition) =>
      (position.option.days_to_expiry ?? 0) <= (question.within_days ?? Infinity) && hasSymbol(position);
    const held = inGroups(accounts, isAsked);
    const screen = earlyAssignmentScreen(() => data.journal(), portfolio.today);
    const rows = held.map(({ account, position, strategy_group }) =>
      Object.assign(toOpenOption(position, account, portfolio.today), screen(position), { strategy_group }),
    );
    const strategies = [...groupBy(held, ({ account }) => account)]
      .flatMap(([account, legs]) => {
        const groups = new Map(legs.map(({ position, strategy_group }) => [position.symbol, strategy_group]));
        return strategyRows(account, groups, portfolio.today, question.date ? undefined : data.journal());
      })
      .sort((a, b) => a.strategy_group - b.strategy_group);
    const owed = held
      .filter(({ position }) => position.quantity < 0)
      .map(({ account, position }) => inTotals(optionValue(position), account, position, portfolio.rateOf));
    const totals = {
      currency: portfolio.snapshot.totals.currency,
      count: rows.length,
      cost_to_close: minus(0, sum(owed)),
    };
    return { ...head, totals, options: rows, strategies };
  },
  blocks: ({ options, strategies, totals }) => [
    table("options", options, [
      ["Account", "text", accountName],
      ["Option", "text", (row) => `${row.quantity < 0 ? "short" : "long"} ${row.label}`],
      ["Days", "number", (row) => row.days_to_expiry],
      ["Stock", "money", (row) => row.underlying_price, "minor"],
      ["In the money", "text", moneyness],
      ["Time value", "money", (row) => row.time_value, "minor"],
      ["Captured", "percent", ifShort((row) => row.premium_captured)],
      ["To close", "money", ifShort((row) => row.cost_to_close)],
      ["Currency", "currency", (row) => row.currency, "minor"],
      ["Cover", "text", ifShort((row) => row.cover && inWords(row.cover)), "minor"],
    ]),
    lines("totals", [
      totals.count === 0 && "No open options match.",
      options.some((row) => row.quantity < 0) &&
        `Closing the short ones would cost ${money(totals.cost_to_close)} ${totals.currency}.`,
    ]),
    table("strategies", strategies.filter(addsToOptions), [
      ["Account", "text", accountName],
      ["Strategy", "text", (row) => row.kind && inWords(row.kind)],
      ["Legs", "text", (row) => row.label],
      ["Net credit", "gain", (row) => row.net_credit],
      ["Max loss", "money", (row) => (row.kind === "naked" && row.reserved === null ? "unlimited" : row.max_loss)],
      ["Reserved", "money", (row) => row.reserved || undefined, "minor"],
      ["Rolls", "number", (row) => row.rolls || undefined, "minor"],
      ["With rolls", "gain", (row) => (row.rolls ? row.net_credit_with_rolls : undefined)],
      ["Currency", "currency", (row) => row.currency, "minor"],
    ]),
    table(
      "assignments",
      options.filter((row) => row.cash_if_assigned && !hasLapsed(row)),
      [
        ["Account", "text", accountName],
        ["If assigned", "text", (row) => row.label],
        ["Shares", "number", (row) => row.shares_if_assigned],
        ["Cash", "gain", (row) => row.cash_if_assigned],
        ["Gain", "gain", ifCovered((row) => row.gain_if_assigned)],
        ["With premium", "gain", ifCovered((row) => row.gain_if_assigned_with_premium)],
        ["Currency", "currency", (row) => row.currency],
        ["Note", "text", assignmentNote],
      ],
    ),
    lines(
      "holding_periods",
      options.map((row) => row.holding_period_note && `${accountName(row)}, ${row.label}: ${row.holding_period_note}`),
    ),
  ],
  trim: (row, { symbol }) =>
    symbol
      ? row
      : Object.fromEntries(
          Object.entries(row).filter(([key, value]) => value !== null || ALWAYS.some((name) => name === key)),
        ),
  addedColumns: "expired_out_by holding_period_note strategy_group",
});
