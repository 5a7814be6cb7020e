import { describeKnownPart } from "../analysis/breakdown.ts";
import { duesOf, duesSchema, maturingIn, maturingSchema } from "../analysis/dividends/accruals.ts";
import { type IncomeSums, incomeOf, incomeSchema } from "../analysis/income/income.ts";
import { amount, text } from "../model/fields.ts";
import type { Instrument } from "../model/instrument.ts";
import { accountName, money } from "../model/labels.ts";
import { less, toCents, toMicros, totalOf } from "../model/micros.ts";
import { type Amount, minus, sum } from "../model/money.ts";
import { atClose } from "../model/rates.ts";
import { isNamed } from "../model/security.ts";
import { selectPast } from "../query/past.ts";
import { periodInput, periodOutput } from "../query/period.ts";
import { lines, table } from "../render/blocks.ts";
import { daysOf, OVERLAP, orBlank, reasonsOf } from "./shared/figures.ts";
import { gapsBlock } from "./shared/gaps.ts";
import { symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

const sumsTable = <Row extends IncomeSums>(name: string, heading: string, rows: Row[], nameOf: (row: Row) => string) =>
  table(name, rows, [
    [heading, "text", nameOf],
    ["Dividends", "money", (row) => orBlank(row.dividends)],
    ["Withheld", "money", (row) => orBlank(row.withholding_tax), "minor"],
    ["Interest", "money", (row) => orBlank(row.interest), "minor"],
    ["Fees", "money", (row) => orBlank(row.fees), "minor"],
    ["Other", "money", (row) => orBlank(row.other), "minor"],
    ["Net premium", "money", (row) => orBlank(row.premium_net)],
    ["Total", "money", (row) => row.total],
  ]);

function premiumLines(totals: IncomeSums, open: Amount): string[] {
  const { premium_collected, premium_paid_to_close, premium_net, premium_realized, premium_assigned } = totals;
  const hedges = totals.premium_paid_for_hedges;
  const stillOpen = open
    ? ` Options still open brought in ${money(open)}${hedges ? ", before their hedges" : ""}.`
    : "";
  if (![premium_collected, premium_paid_to_close, hedges, premium_realized].some(Boolean))
    return [`Option premium: ${premium_net === null ? "unknown" : "none"}.${stillOpen}`];
  const assigned = premium_assigned ? `, ${money(premium_assigned)} of it by assignment` : "";
  const hedged = !hedges ? "" : `${money(Math.abs(hedges))} ${hedges < 0 ? "paid for" : "received for"} hedges, `;
  return [
    `Option premium: ${money(premium_collected)} collected, ${money(minus(0, premium_paid_to_close))} paid to close, ${hedged}${money(premium_net)} net.`,
    `Realized on options that ended: ${money(premium_realized)}${assigned}.${stillOpen}`,
  ];
}

export const income = view({
  name: "income",
  tool: "get_income",
  summary: "dividends, interest and option premium",
  description:
    "Dividends, withholding, interest, fees, commissions and option premium, in all and by account, month and symbol. Also the dividends that are coming, and bills and bonds that mature soon. Never add premium to realized gains.",
  input: { ...periodInput("ytd"), symbol },
  output: () => ({
    ...periodOutput(),
    currency: text("Currency of all sums."),
    ...incomeSchema.shape,
    premium_open: amount(
      "What the options that are short now brought in, by IBKR's cost, whatever the period. Null without every account's positions.",
    ),
    ...duesSchema.shape,
    maturing: maturingSchema,
    note: text("How to read these figures."),
  }),
  list: "by_month",
  answer(data, question) {
    const { head, journal, scope, snapshots } = selectPast(data, question, "ytd");
    const isAsked = (instrument: Instrument) =>
      !question.symbol || isNamed(journal.place(instrument).security, question.symbol);
    const held = snapshots.map((snapshot) => ({ ...snapshot, positions: snapshot.positions.filter(isAsked) }));
    const open = held.flatMap(({ positions, as_of }) =>
      positions
        .filter(({ option, quantity }) => option && quantity < 0)
        .map(({ cost_basis, currency }) => journal.rates.convert(toMicros(cost_basis), atClose(currency, as_of))),
    );
    const hasAllPositions = scope.accounts.every(({ snapshot, ended_on }) => ended_on || snapshot);
    return {
      ...head,
      currency: journal.currency,
      ...incomeOf(journal, { ...scope, symbol: question.symbol }),
      premium_open: hasAllPositions ? toCents(totalOf(open, (cost) => less(0, cost))) : null,
      ...duesOf(journal, scope.accounts, isAsked),
      maturing: maturingIn(held, head.reference_date),
      note: OVERLAP,
    };
  },
  blocks(answer, { symbol }) {
    const { totals, by_month, dividends_due, dividends_due_total, currency } = answer;
    const names = new Map(answer.accounts.map((account) => [account.account_id, accountName(account)]));
    const whose = ({ account_id }: { account_id: string }) => names.get(account_id) ?? account_id;
    const premium = premiumLines(totals, answer.premium_open);
    const months = by_month.length > 1 ? by_month : [];
    const track = (label: string, amountOf: (row: IncomeSums) => Amount) => ({ label, values: by_month.map(amountOf) });
    return [
      lines("totals", [
        `Income ${symbol ? `on ${symbol.toUpperCase()} ` : ""}${daysOf(answer.period)}: ${totals.total === null ? "unknown" : `${money(totals.total)} ${currency}`}.`,
        describeKnownPart(answer.known_part, currency),
        totals.dividends !== null &&
          `Dividends ${money(totals.dividends)}, withholding ${money(totals.withholding_tax)}, interest ${money(totals.interest)}, fees ${money(totals.fees)}${totals.other ? `, other ${money(totals.other)}` : ""}.`,
        !!totals.interest_paid && `The interest is after ${money(-totals.interest_paid)} paid on borrowed money.`,
        !!totals.treasury_interest && `Of the interest, ${money(totals.treasury_interest)} is from the US Treasury.`,
        totals.commissions !== 0 &&
          `Commissions: ${money(totals.commissions)}. They are not added to the total, since premium and gains are already net of them.`,
        !!totals.return_of_capital &&
          `Return of capital, which is not in the total: ${money(totals.return_of_capital)}.`,
        ...premium,
      ]),
      sumsTable("accounts", "Account", answer.accounts.length > 1 ? answer.accounts : [], accountName),
      sumsTable("by_month", "Month", months, (row) => (row.partial ? `${row.month} (partial)` : row.month)),
      {
        kind: "series",
        name: "income",
        title: "Income by month",
        format: "money",
        shape: "bars",
        dates: by_month.map(({ month }) => month),
        lines: [
          track("Dividends after tax", (row) => sum([row.dividends, row.withholding_tax])),
          track("Interest less fees", (row) => sum([row.interest, row.fees, row.other])),
          track("Net premium", (row) => row.premium_net),
        ],
      },
      sumsTable("by_symbol", "Symbol", answer.by_symbol, (row) => row.label ?? "(none)"),
      table(
        "dividends_due",
        dividends_due ?? [],
        [
          ["Pay date", "date", (row) => row.pay_date],
          ["Account", "text", whose],
          ["Symbol", "text", (row) => row.symbol],
          ["Ex-date", "date", (row) => row.ex_date, "minor"],
          ["Net", "money", (row) => row.net_amount],
          ["Currency", "currency", (row) => (row.currency === currency ? undefined : row.currency)],
        ],
        `Dividends due${dividends_due_total === null ? "" : `: ${money(dividends_due_total)} ${currency}`}`,
      ),
      table(
        "maturing",
        answer.maturing,
        [
          ["Matures on", "date", (row) => row.maturity],
          ["Account", "text", whose],
          ["Bill or bond", "text", (row) => row.label],
          ["Face value", "money", (row) => row.face_value],
          ["Currency", "currency", (row) => (row.currency === currency ? undefined : row.currency)],
        ],
        "Maturing soon",
      ),
      lines("notes", [
        answer.dividends_due_reason ??
          (dividends_due?.length === 0 && "No dividend is due. IBKR lists one only from its ex-date."),
        ...reasonsOf([totals]),
        premium.length > 1 && answer.note,
      ]),
      gapsBlock(answer),
    ];
  },
  csv: ({ by_month, currency, covered }) => by_month.map((row) => ({ ...row, currency, covered })),
  addedColumns: `reason_code other return_of_capital commissions premium_paid_for_hedges interest_paid
    treasury_interest partial`,
});
