import * as z from "zod";
import { describeKnownPart } from "../analysis/breakdown.ts";
import { USD } from "../analysis/dollars.ts";
import type { Taxes, TaxIncome } from "../analysis/taxes/schema.ts";
import { taxesSchema } from "../analysis/taxes/schema.ts";
import { defaultTaxYear, taxesOf } from "../analysis/taxes/taxes.ts";
import { keysOf, number, text } from "../model/fields.ts";
import { accountName, inWords, money, signedMoney } from "../model/labels.ts";
import type { Amount } from "../model/money.ts";
import type { Dataset } from "../query/dataset.ts";
import { selectPast } from "../query/past.ts";
import { periodOutput } from "../query/period.ts";
import { lines, table } from "../render/blocks.ts";
import { daysOf, orBlank, reasonsOf } from "./shared/figures.ts";
import { gapsBlock } from "./shared/gaps.ts";
import { view } from "./shared/view.ts";

const NOTE =
  "Qualified dividends, and what funds reclassify after the year, are only on the 1099-DIV. Other brokers and losses carried over from earlier years are unseen. These are US rules, as data and not as tax advice.";

const INCOME_LABELS = {
  dividends: "Dividends (1099-DIV)",
  return_of_capital: "Return of capital (1099-DIV)",
  foreign_tax: "Foreign tax paid (1099-DIV)",
  us_tax_withheld: "US tax withheld",
  payments_in_lieu: "Payments in lieu of dividends (1099-MISC)",
  interest: "Interest (1099-INT)",
  treasury_interest: "US Treasury interest (1099-INT)",
  municipal_interest: "Municipal interest (1099-INT)",
  accrued_interest_paid: "Accrued interest paid on bonds bought",
  margin_interest: "Margin interest paid",
} satisfies Partial<Record<keyof TaxIncome, string>>;

const amountsTable = (name: string, title: string, rows: [label: string, amount: Amount][]) =>
  table(
    name,
    rows,
    [
      ["Item", "text", ([label]) => label],
      ["Amount", "money", ([, amount]) => amount],
    ],
    title,
  );

function stepsTable({ broker, adjustments, schedule_d }: Taxes) {
  const steps =
    broker && schedule_d
      ? [{ text: "Broker's figures", ...broker }, ...(adjustments ?? []), { text: "Schedule D", ...schedule_d }]
      : [];
  return table(
    "schedule_d",
    steps,
    [
      ["Step", "text", (row) => row.text],
      ["Short term", "gain", (row) => row.short_term],
      ["Long term", "gain", (row) => row.long_term],
      ["No term", "gain", (row) => orBlank(row.term_unknown ?? 0)],
      ["Total", "gain", (row) => row.total],
    ],
    "From the broker's figures to the return's",
  );
}

function contractRows(contracts: Taxes["section_1256"]): [string, Amount][] {
  if (!contracts) return [];
  const rows: [string, Amount][] = [
    ["Realized on closed contracts", contracts.realized],
    ["Less the gain open at the start of the year", contracts.open_at_start],
    ["Plus the gain open at its end", contracts.open_at_end],
    ["Total: 40% short term, 60% long", contracts.total],
  ];
  return rows.some(([, amount]) => amount !== 0) ? rows : [];
}

/** The last report is kept, since an agent reads Form 8949 a page at a time. */
const lastReport = (_: Dataset): { key?: string; report?: ReturnType<typeof taxesOf> } => ({});

export const taxes = view({
  name: "taxes",
  tool: "get_tax_report",
  summary: "a US tax year: Schedule D, Form 8949, income and IRAs",
  description:
    "A US tax year across accounts: the broker's gains, each adjustment and Schedule D, Form 8949 rows, Section 1256, income by pay date, IRA flows, and what needs review. Check `final`. It computes no tax.",
  input: {
    period: z
      .string()
      .refine((year) => /^(19|20|21)\d\d$/.test(year), "Use a year such as 2026.")
      .optional()
      .describe("A year. The default is last year until 15 April, then this one."),
  },
  output: () => ({
    ...periodOutput(),
    year: number("The tax year."),
    currency: text("Always USD."),
    ...taxesSchema.shape,
    note: text("What this report cannot see."),
  }),
  list: "form_8949",
  answer(data, { account, period = defaultTaxYear(data.today) }) {
    const { head, journal, scope } = selectPast(data, { account, period });
    const [last, key] = [data.cached(lastReport), JSON.stringify([account, period])];
    const report = (last.key === key && last.report) || taxesOf(journal, scope);
    Object.assign(last, { key, report });
    return { ...head, year: Number(period), currency: USD, ...report, note: NOTE };
  },
  blocks(answer) {
    const { year, schedule_d, income, final_reason } = answer;
    if (!schedule_d || !income) return [lines("totals", [final_reason])];
    const gain = schedule_d.total === null ? "unknown" : `${signedMoney(schedule_d.total)} ${USD}`;
    const iras = answer.iras ?? [];
    return [
      lines("totals", [
        `Tax year ${year}. Net capital gain in taxable accounts ${daysOf(answer.period)}: ${gain}.`,
        describeKnownPart(answer.known_part, USD),
        answer.final
          ? "It is final: the ledger covers the year and the 30 days after it."
          : `It is not final. ${final_reason}`,
      ]),
      stepsTable(answer),
      amountsTable("section_1256", "Section 1256 contracts (Form 6781)", contractRows(answer.section_1256)),
      amountsTable(
        "income",
        "Income of taxable accounts, by pay date",
        keysOf(INCOME_LABELS)
          .filter((field) => income[field] !== 0 || field === "dividends" || field === "interest")
          .map((field) => [INCOME_LABELS[field], income[field]]),
      ),
      table(
        "iras",
        iras,
        [
          ["Account", "text", accountName],
          ["Type", "text", (row) => inWords(row.tax_type)],
          ["Contributions", "money", (row) => row.contributions],
          ["Conversions", "money", (row) => row.conversions],
          ["Distributions", "money", (row) => row.distributions],
        ],
        "IRAs, as inferred from deposits and transfers",
      ),
      lines(
        "review",
        (answer.review ?? []).map(
          ({ symbol, amount, text }) =>
            `${symbol ? `${symbol}, ` : ""}${amount === null ? "Amount unknown" : money(amount)}: ${text}`,
        ),
        "To review",
      ),
      table(
        "form_8949",
        answer.form_8949 ?? [],
        [
          ["Term", "text", (row) => row.term],
          ["Account", "text", (row) => row.account_id],
          ["Description", "text", (row) => row.description],
          ["Acquired", "date", (row) => row.acquired_on],
          ["Sold", "date", (row) => row.sold_on],
          ["Proceeds", "money", (row) => row.proceeds],
          ["Cost", "money", (row) => row.cost_basis],
          ["Code", "text", (row) => row.code || undefined],
          ["Adjustment", "money", (row) => orBlank(row.adjustment)],
          ["Gain", "gain", (row) => row.gain],
        ],
        "Form 8949",
      ),
      lines("notes", [
        ...reasonsOf([schedule_d, income, ...iras]).filter((reason) => reason !== final_reason),
        answer.note,
      ]),
      gapsBlock(answer),
    ];
  },
  csv: ({ form_8949, currency, covered, final }) =>
    (form_8949 ?? []).map((row) => ({ ...row, currency, covered, final })),
});
