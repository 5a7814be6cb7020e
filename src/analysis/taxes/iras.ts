import type { JournalAccount, Scope } from "../../journal/account.ts";
import { accountsIn } from "../../journal/account.ts";
import { whyNoSum } from "../../journal/coverage.ts";
import type { Entry } from "../../journal/entry.ts";
import type { Journal } from "../../journal/journal.ts";
import { whyUnconverted } from "../../journal/journal.ts";
import { weekdayNumber } from "../../model/dates.ts";
import { accountName } from "../../model/labels.ts";
import { groupBy } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { less, plus, toCents, toMicros, totalOf } from "../../model/micros.ts";
import type { Period } from "../../model/period.ts";
import { isWithin } from "../../model/period.ts";
import { explained } from "../../model/unknown.ts";
import { named } from "../breakdown.ts";
import { inDollars, USD } from "../dollars.ts";
import type { IraYear, ReviewItem } from "./schema.ts";

/* No statement says what a movement of money is to an IRA, so it is inferred from where the money came from or went. */

/** A `rollover` is between IRAs that are taxed alike. It is no event for the return. */
type Kind = "contribution" | "conversion" | "distribution" | "rollover" | "unclear";
type Movement = { entry: Entry; kind: Kind; amount: Micros };

const isFlow = ({ kind, transfer, cancellation }: Entry): boolean =>
  !cancellation && (kind === "deposit" || !!transfer);
const isRoth = ({ tax_type }: JournalAccount): boolean => tax_type === "roth_ira";

/** IBKR can book a move between two IRAs as a withdrawal and a deposit. Those of one day, amount and owner are paired. */
function pairDeposits(flows: Entry[]): Map<Entry, JournalAccount> {
  const others = new Map<Entry, JournalAccount>();
  const keyOf = ({ date, currency, netCash, account }: Entry) =>
    `${date} ${currency} ${Math.abs(netCash ?? 0)} ${account.owner}`;
  for (const same of groupBy(
    flows.filter(({ kind }) => kind === "deposit"),
    keyOf,
  ).values())
    for (const sent of same.filter(({ netCash }) => (netCash ?? 0) < 0)) {
      const received = same.find((one) => (one.netCash ?? 0) > 0 && one.account !== sent.account && !others.has(one));
      if (received) others.set(sent, received.account).set(received, sent.account);
    }
  return others;
}

function kindOf({ account, transfer, instrument }: Entry, other: JournalAccount | undefined, isIn: boolean): Kind {
  if (other?.tax_class === "ira") {
    if (isRoth(account) === isRoth(other)) return "rollover";
    // Out of a Roth IRA into another kind, it is a recharacterized contribution.
    return isRoth(account) === isIn ? "conversion" : "unclear";
  }
  // The other side of a transfer may be an IRA that is not seen here, and only cash can be contributed.
  if (transfer && (other?.tax_class !== "taxable" || (isIn && instrument))) return "unclear";
  return isIn ? "contribution" : "distribution";
}

function movementsOf(journal: Journal): Movement[] {
  const flows = journal.entries().filter((entry) => entry.account.tax_class === "ira" && isFlow(entry));
  const paired = pairDeposits(flows);
  return flows.map((entry) => {
    const { transfer, counterpart, netCash, kind } = entry;
    const other =
      counterpart?.account ??
      paired.get(entry) ??
      journal.accounts.find(({ account_id }) => account_id === transfer?.other_account_id);
    const value = plus(netCash, transfer ? toMicros(transfer.position_value) : 0);
    const isIn = transfer ? kind === "transfer_in" : (netCash ?? 0) > 0;
    return { entry, kind: kindOf(entry, other, isIn), amount: inDollars(journal, value, entry) };
  });
}

/** The day in April on which returns are due, by the weekday of the 15th, from Sunday. The 16th is a holiday in Washington. */
const DEADLINES = [17, 15, 15, 15, 15, 18, 18];

/** The days on which a contribution can still be made for the year before. */
const filingSeason = (year: number): Period => ({
  from: `${year}-01-01`,
  to: `${year}-04-${DEADLINES[weekdayNumber(`${year}-04-15`)]}`,
});

/** The yearly limit is indexed, and was 8,600 with the catch-up in 2026. */
const BEYOND_ANY_LIMIT = 10_000;

function yearOf(account: JournalAccount, movements: Movement[], scope: Scope) {
  const { period } = scope;
  const year = Number(period.from.slice(0, 4));
  const during = (days: Period, wanted: Kind) =>
    movements.filter(({ entry, kind }) => kind === wanted && isWithin(days, entry.date));
  const sumOf = (some: Movement[]) => totalOf(some, ({ amount }) => amount);
  const lack = (["cash", "transfers"] as const)
    .map((section) => whyNoSum(section, { accounts: [account], period }))
    .find(Boolean);
  const total = (kind: Kind) => (lack ? null : sumOf(during(period, kind)));
  const unpriced = movements.find(({ entry, amount }) => amount === null && isWithin(period, entry.date))?.entry;
  const row: IraYear = {
    ...named(account),
    contributions: toCents(total("contribution")),
    conversions: toCents(total("conversion")),
    distributions: toCents(less(0, total("distribution"))),
    ...explained(
      lack,
      unpriced && whyUnconverted(unpriced, { category: "transfer", currency: unpriced.currency, amount: null }, USD),
    ),
  };

  const name = accountName(account);
  const item = (code: string, some: Movement[], text: string): ReviewItem[] =>
    some.length > 0 ? [{ code, symbol: null, amount: toCents(sumOf(some)), text }] : [];
  const [thisSeason, nextSeason] = [filingSeason(year), filingSeason(year + 1)];
  const review = [
    ...item(
      "contribution_year",
      during(thisSeason, "contribution"),
      `What ${name} received by ${thisSeason.to} is counted for ${year}, but may be a contribution for ${year - 1}.`,
    ),
    ...item(
      "contribution_year",
      during(nextSeason, "contribution"),
      `What ${name} received from ${nextSeason.from} to ${nextSeason.to} is not counted, but may be a contribution for ${year}.`,
    ),
    ...item(
      "ira_rollover",
      (row.contributions ?? 0) > BEYOND_ANY_LIMIT ? during(period, "contribution") : [],
      `What ${name} received is counted as contributions, but is over a year's limit. Some may be a rollover, an employer's, or for the year before.`,
    ),
    ...item(
      "ira_transfer",
      during(period, "unclear"),
      `Transfers of ${name}, given here net, are not counted: they may be rollovers, conversions, contributions or distributions.`,
    ),
  ];
  return { row, review };
}

export function irasOf(journal: Journal, scope: Scope): { iras: IraYear[]; review: ReviewItem[] } {
  const movements = groupBy(movementsOf(journal), ({ entry }) => entry.account);
  const years = accountsIn(scope)
    .filter(({ tax_class }) => tax_class === "ira")
    .map((account) => yearOf(account, movements.get(account) ?? [], scope));
  return { iras: years.map(({ row }) => row), review: years.flatMap(({ review }) => review) };
}
