import * as z from "zod";
import type { Attention } from "../alerts/schema.ts";
import { candidatesIn, upToCent, withLedgerOn } from "../analysis/candidates.ts";
import { list } from "../model/fields.ts";
import { symbolMatcher } from "../model/instrument.ts";
import { accountName, counted, money, percent } from "../model/labels.ts";
import { pick } from "../model/lists.ts";
import { divide, sum } from "../model/money.ts";
import { REASONS } from "../positions/codes.ts";
import { largestFirst, valuedPositions } from "../positions/holdings.ts";
import { candidatesOf, nearestLots } from "../positions/options/candidates.ts";
import { accountSchema } from "../positions/schema/account.ts";
import { type Candidate, candidateSchema, nearLotSchema } from "../positions/schema/candidate.ts";
import { type Position, positionSchema } from "../positions/schema/position.ts";
import { totalsSchema } from "../positions/schema/snapshot.ts";
import { select } from "../query/select.ts";
import { snapshotSchema } from "../query/snapshot-schema.ts";
import { lines, table } from "../render/blocks.ts";
import { date, symbol } from "./shared/inputs.ts";
import { view } from "./shared/view.ts";

const LOTS = ["symbol", "quantity", "covered_call_lots", "covered_call_lots_available", "covered_call_reason"] as const;
const STRIKE = [
  "currency",
  "cost_per_share",
  "break_even",
  "break_even_reason",
  "lowest_safe_strike",
  "written_before",
  "wash_sale_caution",
] as const;

type Strike = Pick<Candidate, (typeof STRIKE)[number]> & Partial<Pick<Candidate, "sooner_call_cost_per_share">>;

const atLeast = (price: number): string => money(upToCent(price));

function safeStrike({ lowest_safe_strike: price, break_even, currency }: Strike) {
  if (price === null) return null;
  const campaign = break_even === null ? "" : ` Counting premium, the campaign breaks even at ${atLeast(break_even)}.`;
  return `At a strike of ${money(price)} ${currency ?? ""} or more, a call sells its shares at no loss.${campaign}`;
}

const soonerCall = ({ sooner_call_cost_per_share: cost, currency }: Strike) =>
  !!cost &&
  `A call that is assigned before one already written delivers shares that cost up to ${atLeast(cost)} ${currency ?? ""}.`;

function note(row: Candidate, attention: Attention[]): string {
  // Someone who turned OCC's list off knows that US stocks are unchecked.
  const isNews = row.currency !== "USD" || attention.some(({ code }) => code === "options_unchecked");
  return [
    row.expired_out_by !== null && `call expired ${percent(row.expired_out_by)} out`,
    row.below_cost && "below cost",
    row.wash_sale_caution && "wash sale",
    row.options_listed === null && isNews && "options unchecked",
  ]
    .filter(Boolean)
    .join(", ");
}

export const coveredCalls = view({
  name: "covered-calls",
  tool: "get_covered_call_candidates",
  summary: "where a covered call can be written",
  description:
    "Where a covered call can be written: free lots per account, with the strike that avoids a loss. Use it instead of dividing shares by 100.",
  input: { date, symbol },
  output: () => ({
    totals: totalsSchema
      .pick({ covered_call_lots_available: true, lots_after_expiry: true, holdings_with_unknown_lots: true })
      .describe("Across the chosen accounts."),
    candidates: list(candidateSchema, "First the stocks that the household writes on, and then by lots."),
    not_candidates: list(
      z.object({
        ...pick(accountSchema.shape, "account_id", "alias"),
        ...pick(positionSchema.shape, ...LOTS),
        ...pick(candidateSchema.shape, ...STRIKE),
      }),
      "Stocks that look large enough but are no candidates, with the reason.",
    ),
    nearest_lots: list(nearLotSchema, "Up to ten stocks that have at least half of one more free lot, cheapest first."),
    cannot_know: snapshotSchema.shape.cannot_know,
  }),
  list: "candidates",
  concerns: "cover",
  answer(data, question) {
    const { portfolio, accounts, head } = select(data, question);
    const hasSymbol = symbolMatcher(question.symbol);
    const asked = accounts.map((account) => ({ ...account, positions: account.positions.filter(hasSymbol) }));
    // Campaigns and wash sales are known as they stand now, not as they stood on a past date.
    const [{ today }, journal] = [portfolio, question.date ? undefined : data.journal()];
    const withLedger = journal && withLedgerOn(journal, portfolio.accounts, today);
    const candidates = journal ? candidatesIn(journal, portfolio.accounts, today, asked) : candidatesOf(asked, today);
    const needsReason = (position: Position) =>
      position.covered_call_reason !== "not_stock" &&
      !position.covered_call_candidate &&
      (question.symbol || position.covered_call_lots !== 0);
    const others = valuedPositions(asked, portfolio.rateOf)
      .filter(({ position }) => needsReason(position))
      .sort(largestFirst)
      .map(({ account: { account_id, alias }, position }) => {
        const row = Object.assign({ account_id, alias }, pick(position, ...LOTS, "currency"), {
          cost_per_share: divide(position.cost_basis, position.quantity, 6),
          break_even: null,
          break_even_reason: null,
          lowest_safe_strike: null,
          written_before: null,
          wash_sale_caution: null,
        });
        return withLedger?.(row, position) ?? row;
      });
    return {
      ...head,
      totals: {
        covered_call_lots_available: sum(candidates.map((candidate) => candidate.covered_call_lots_available)) ?? 0,
        lots_after_expiry: sum(candidates.map((candidate) => candidate.lots_after_expiry)) ?? 0,
        holdings_with_unknown_lots: others.filter((row) => row.covered_call_lots_available === null).length,
      },
      candidates,
      not_candidates: others,
      nearest_lots: nearestLots(asked, portfolio.rateOf),
      cannot_know: portfolio.snapshot.cannot_know,
    };
  },
  blocks: ({ candidates, not_candidates, nearest_lots, totals, attention }, { symbol, date }) => [
    table("candidates", candidates, [
      ["Account", "text", accountName],
      ["Symbol", "text", (row) => row.symbol],
      ["Free lots", "number", (row) => row.covered_call_lots_available],
      ["After expiry", "number", (row) => row.lots_after_expiry || undefined],
      ["Price", "money", (row) => row.price],
      ["Lowest safe strike", "money", (row) => (date ? undefined : row.lowest_safe_strike)],
      ["Cost", "money", (row) => row.cost_per_share],
      ["Currency", "currency", (row) => row.currency],
      ["Long term", "number", (row) => row.long_term_shares ?? undefined, "minor"],
      ["More on", "date", (row) => row.next_long_term_on ?? undefined, "minor"],
      ["Note", "text", (row) => note(row, attention)],
    ]),
    lines("totals", [
      `${counted(totals.covered_call_lots_available, "lot")} available. Working orders are not in this data.`,
      totals.lots_after_expiry > 0 &&
        `${counted(totals.lots_after_expiry, "more lot")} will be free once IBKR removes the calls that expired out of the money.`,
      totals.holdings_with_unknown_lots > 0 &&
        `The lots of ${counted(totals.holdings_with_unknown_lots, "holding")} are not known.`,
    ]),
    lines(
      "cautions",
      [...candidates, ...(symbol ? not_candidates : [])].flatMap((row) =>
        [
          !!symbol && !date && row.quantity > 0 && safeStrike(row),
          !!symbol && soonerCall(row),
          row.break_even_reason && `No break-even. ${row.break_even_reason}`,
          row.wash_sale_caution,
        ].map((caution) => caution && `${accountName(row)}, ${row.symbol}: ${caution}`),
      ),
    ),
    table("nearest_lots", nearest_lots, [
      ["Account", "text", accountName],
      ["Near a lot", "text", (row) => row.symbol],
      ["Shares to buy", "number", (row) => row.shares_needed],
      ["Cost", "money", (row) => row.cost_to_complete],
      ["Currency", "currency", (row) => row.currency],
    ]),
    table("not_candidates", not_candidates, [
      ["Account", "text", accountName],
      ["Not a candidate", "text", (row) => row.symbol],
      ["Shares", "number", (row) => row.quantity],
      ["Break-even", "money", (row) => row.break_even ?? undefined, "minor"],
      ["Currency", "currency", (row) => (row.break_even === null ? undefined : row.currency), "minor"],
      ["Reason", "text", (row) => REASONS[row.covered_call_reason]],
    ]),
  ],
  csv: ({ candidates, not_candidates }) => [
    ...candidates,
    ...not_candidates.filter((row) => row.covered_call_lots_available === null),
  ],
  columns: `account_id alias tax_type symbol covered_call_lots_available covered_call_reason options_listed quantity
    currency price cost_per_share below_cost long_term_shares next_long_term_on next_long_term_shares
    covered_call_lots`,
  addedColumns: "lots_after_expiry expired_out_by lowest_safe_strike written_before",
});
