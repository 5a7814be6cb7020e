import { dataFolder } from "../config/locate.ts";
import { EXIT, Failure } from "../model/errors.ts";
import type { AssetClass } from "../model/instrument.ts";
import { balances, compare, listAccounts, summary } from "../query/accounts.ts";
import { changes } from "../query/changes.ts";
import { type Data, openData } from "../query/data.ts";
import { type HistoryQuestion, history } from "../query/history.ts";
import { coveredCalls, positions } from "../query/positions.ts";
import type { Head, Question } from "../query/select.ts";
import * as text from "../render/answers.ts";
import { csv } from "../render/csv.ts";
import { type Common, print } from "./context.ts";

export type ReadFlags = Common & Question & HistoryQuestion & { csv?: boolean; raw?: boolean; assetClass?: AssetClass };

function reading<Answer extends Head>(
  ask: (data: Data, flags: ReadFlags) => Answer,
  rows: (answer: Answer) => object[],
  blocks: (answer: Answer) => text.Blocks,
) {
  return async (flags: ReadFlags): Promise<number> => {
    const answer = ask(openData(dataFolder(flags), Date.now), flags);
    const { source, origin, as_of, stale, complete } = answer;
    if (flags.csv) {
      process.stdout.write(csv(rows(answer), { source, origin, as_of, stale, complete }));
      if (stale || !complete)
        void import("./log.ts").then(({ createLog }) => createLog(flags).warn(text.freshnessLine(answer)));
    } else {
      print(flags, answer, () => [
        [text.freshnessLine(answer), ...text.attentionLines(answer.attention)],
        ...blocks(answer),
      ]);
    }
    return EXIT.ok;
  };
}

const inCurrency = (rows: object[], { currency }: { currency: string | null }): object[] =>
  rows.map((row) => ({ ...row, totals_currency: currency }));

const VIEWS = {
  accounts: reading(listAccounts, (answer) => answer.accounts, text.accountsText),
  summary: reading(summary, (answer) => answer.accounts, text.summaryText),
  positions: reading(positions, (answer) => inCurrency(answer.positions, answer.totals), text.positionsText),
  balances: reading(balances, (answer) => answer.balances, text.balancesText),
  "covered-calls": reading(
    coveredCalls,
    (answer) => [
      ...answer.candidates,
      ...answer.not_candidates.filter((row) => row.covered_call_lots_available === null),
    ],
    text.coveredCallsText,
  ),
  compare: reading(compare, (answer) => inCurrency(answer.accounts, answer.totals), text.compareText),
};

export async function show(view: keyof typeof VIEWS, flags: ReadFlags): Promise<number> {
  const misplaced =
    view === "positions" ? false : flags.raw || flags.assetClass || (flags.symbol && view !== "covered-calls");
  if (misplaced) {
    throw new Failure(
      EXIT.usage,
      "usage",
      `That filter does not apply to show ${view}.`,
      "Use it with show positions.",
    );
  }
  if (!flags.raw) return VIEWS[view](flags);
  // Only this view needs the XML parser.
  const { rawPositions } = await import("../query/raw.ts");
  return reading(
    rawPositions,
    (answer) => answer.raw.map(({ fields, ...place }) => ({ ...place, ...fields })),
    text.rawText,
  )(flags);
}

export const showChanges = reading(
  (data, flags) => changes(data, { ...flags, date: flags.to }),
  (answer) => [
    ...inCurrency(answer.accounts, answer).map((row) => ({ change: "account", ...row })),
    ...answer.position_changes,
    ...(["added", "removed", "unrefreshed"] as const).flatMap((kind) =>
      answer[`${kind}_accounts`].map((row) => ({ change: `account_${kind}`, ...row })),
    ),
  ],
  text.changesText,
);

export const showHistory = reading(
  history,
  (answer) => answer.history.map((row) => ({ ...row, currency: answer.currency })),
  text.historyText,
);
