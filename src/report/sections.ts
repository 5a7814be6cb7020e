import { hasEvents } from "../ledger/coverage.ts";
import type { Period } from "../ledger/periods.ts";
import { askedPeriod } from "../ledger/periods.ts";
import { counted, longDate, money, signedMoney } from "../model/labels.ts";
import { selectBooks } from "../query/books.ts";
import type { Data } from "../query/data.ts";
import { type Block, lines } from "../render/blocks.ts";
import type { Figure } from "../render/html/blocks.ts";
import { activity } from "../views/activity.ts";
import { coveredCalls } from "../views/covered-calls.ts";
import { gains } from "../views/gains.ts";
import { history } from "../views/history.ts";
import { income } from "../views/income.ts";
import { options } from "../views/options.ts";
import { performance, performanceSeries } from "../views/performance.ts";
import { positions } from "../views/positions.ts";
import { summary } from "../views/summary.ts";
import { washSalesView } from "../views/wash-sales.ts";
import { wheel } from "../views/wheel.ts";
import { asking } from "./asking.ts";

/* What the page has, and in what order. */

export interface PageQuestion {
  period?: string;
  account?: string;
}

export interface Section {
  title: string;
  /** The days or the currency that it is about. */
  about?: string;
  figures?: Figure[];
  parts: Part[];
}

/** `view` has whatever there is no room for. */
export interface Part {
  block: Block;
  view: string;
}

/** In January, the year so far would be nearly empty. */
const USUAL_PERIOD = "1y";

const NO_LEDGER =
  "Returns, income, campaigns and events are not shown, since no statement has the activity sections. `doctor` names the boxes to tick in the Flex query.";
const NO_POSITIONS =
  "Options, candidates and holdings are not shown, since no statement has Open Positions for these accounts.";

type Asked = { name: string; blocks: Record<string, Block> };

const partsOf = (view: string, ...blocks: Block[]): Part[] => blocks.map((block) => ({ block, view }));

/** The named blocks, each under the title given, or under its own for null. */
const only = ({ name: view, blocks }: Asked, titles: Record<string, string | null>): Part[] =>
  Object.entries(titles).flatMap(([name, title]) => {
    const block = blocks[name];
    return block ? { view, block: title === null ? block : { ...block, title } } : [];
  });

/** The named blocks, and then the view's other sentences, which say how far to trust them. */
const withNotes = (asked: Asked, titles: Record<string, string | null>, ...unwanted: string[]): Part[] => [
  ...only(asked, titles),
  ...partsOf(
    asked.name,
    ...Object.values(asked.blocks).filter(
      ({ kind, name }) => kind === "lines" && !(name in titles) && !unwanted.includes(name),
    ),
  ),
];

const daysOf = ({ period, covered }: { period: Period; covered: boolean }): string =>
  `${longDate(period.from)} to ${longDate(period.to)}${covered ? "" : ", with gaps"}`;

function returnsOf(data: Data, question: PageQuestion, value: Figure | undefined): Section {
  const asked = asking(performance, data, { ...question });
  const { totals, periods } = asked.answer;
  const figure = (label: string, { twr, gain }: typeof periods.day): Figure => [
    label,
    twr,
    "return",
    gain === null ? undefined : signedMoney(gain),
  ];
  return {
    title: "Value and return",
    about: daysOf(asked.answer),
    figures: [
      (totals.to === asked.answer.as_of && value) || [`Value on ${longDate(totals.to)}`, totals.end_value, "money"],
      figure("Last day", periods.day),
      figure("Year to date", periods.ytd),
      figure("This period", totals),
    ],
    parts: [...partsOf(asked.name, ...performanceSeries(data, question)), ...withNotes(asked, { accounts: null })],
  };
}

function incomeOf(data: Data, question: PageQuestion): Section {
  const asked = asking(income, data, { ...question });
  const { totals } = asked.answer;
  return {
    title: "Income",
    about: daysOf(asked.answer),
    figures: [
      ["Total", totals.total, "money"],
      ["Net option premium", totals.premium_net, "money"],
      ["Dividends", totals.dividends, "money"],
      ["Interest", totals.interest, "money"],
    ],
    parts: withNotes(asked, { income: null, by_month: null, dividends_due: null, maturing: null }, "totals"),
  };
}

function gainsOf(data: Data, question: PageQuestion): Section {
  const asked = asking(gains, data, { ...question });
  const { totals, accounts } = asked.answer;
  const figures: Figure[] = [
    ["In taxable accounts", totals.realized, "gain"],
    ["Short term", totals.short_term, "gain"],
    ["Long term", totals.long_term, "gain"],
  ];
  const isTaxed = accounts.some(({ tax_type }) => tax_type === "taxable");
  return {
    title: "Realized gains",
    about: daysOf(asked.answer),
    figures: isTaxed ? figures : undefined,
    parts: withNotes(asked, isTaxed ? {} : { accounts: null }),
  };
}

function optionsOf(data: Data, { account }: PageQuestion): Section[] {
  const open = asking(options, data, { account });
  const calls = asking(coveredCalls, data, { account });
  const { count } = open.answer.totals;
  return [
    {
      title: "Options",
      about: count > 0 ? "by expiry" : undefined,
      parts:
        count > 0
          ? withNotes(open, { options: null, assignments: null })
          : partsOf(open.name, lines("none", ["None is open."])),
    },
    { title: "Covered-call candidates", parts: withNotes(calls, { candidates: null }) },
  ];
}

function campaignsOf(data: Data, { account }: PageQuestion): Section[] {
  const campaigns = asking(wheel, data, { account });
  const washes = asking(washSalesView, data, { account });
  const cautions = Object.values(washes.blocks).some((block) => block.kind === "table" && block.count > 0);
  return [
    {
      title: "Campaigns",
      about: "each stock on which options were sold",
      parts: withNotes(campaigns, { open: "Open", closed: "Closed" }),
    },
    { title: "Wash sales", parts: cautions ? partsOf(washes.name, ...Object.values(washes.blocks)) : [] },
  ];
}

export function contentOf(data: Data, { account, period }: PageQuestion) {
  const question = { account, period: period ?? USUAL_PERIOD };
  const chosen = selectBooks(data, question);
  const hasLedger = chosen.books.statements.some(hasEvents);
  const overview = chosen.accounts.length > 0 ? asking(summary, data, { account }) : undefined;
  const head = overview?.answer ?? chosen.head;
  const totals = overview?.answer.totals;
  const value: Figure | undefined = totals && [
    "Value",
    totals.net_liquidation,
    "money",
    `${money(totals.cash)} of it cash`,
  ];
  const sections: Section[] = [];

  if (hasLedger) {
    sections.push(returnsOf(data, question, value), incomeOf(data, question), gainsOf(data, question));
  } else {
    const past = asking(history, data, { account, ...askedPeriod(question, head.as_of) });
    sections.push({
      title: "Value",
      figures: value && [value],
      parts: [
        ...only(past, { value: "Value, with deposits and withdrawals" }),
        ...partsOf(past.name, lines("lacking", [NO_LEDGER])),
      ],
    });
  }
  if (overview) sections.push(...optionsOf(data, question));
  if (hasLedger) sections.push(...campaignsOf(data, question));
  if (overview) {
    const held = asking(positions, data, { account });
    sections.push(
      {
        title: "Allocation",

        parts: only(overview, {
          accounts: null,
          by_tax_type: null,
          by_asset_class: null,
          largest_gains: null,
          largest_losses: null,
          unknown_gains: null,
        }),
      },
      {
        title: "Holdings",
        about: counted(held.answer.positions.length, "position"),
        parts: only(held, { positions: null }),
      },
    );
  } else sections.push({ title: "Holdings", parts: partsOf(positions.name, lines("lacking", [NO_POSITIONS])) });
  if (hasLedger) {
    const events = asking(activity, data, { account, period });
    sections.push({ title: "Recent events", about: daysOf(events.answer), parts: withNotes(events, { events: "" }) });
  }
  return { head, accounts: chosen.books.accounts, sections, hasLedger, currency: chosen.books.currency };
}
