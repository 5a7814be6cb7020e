import type { JournalAccount } from "../../journal/account.ts";
import type { CashLeg, Entry } from "../../journal/entry.ts";
import { CATEGORIES } from "../../journal/entry.ts";
import { whyUnconverted } from "../../journal/journal.ts";
import type { Day } from "../../model/dates.ts";
import { memoize } from "../../model/lists.ts";
import type { Micros } from "../../model/micros.ts";
import { plus, toCents, toMicros, totalOf } from "../../model/micros.ts";
import type { Amount } from "../../model/money.ts";
import type { FxRates } from "../../model/rates.ts";
import type { Unknown } from "../../model/unknown.ts";

/** Money that IBKR says moved between two closes, on days that no row tells. */
export interface UndatedFlow {
  account_id: string;
  after: Day;
  until: Day;
  amount: number;
}

/** Something other than the market that changed a value. `joined_or_left` is an account that enters or exits a group. */
export interface CashFlow {
  date: Day;
  kind: "flow" | "joined_or_left" | "income" | "costs";
  amount: Micros;
  /** Why the amount is null. */
  unknown?: Unknown;
  /** The amount is unknown for this day, but known for several days together. */
  partOf?: UndatedFlow;
  /** It rests on a price or an exchange rate, and IBKR may use another for its own total. */
  isPriced?: boolean;
  /** For a transfer from another of the household's accounts: what left that account. */
  sent?: { account: JournalAccount; amount: Micros };
}

const inWholeCents = (amount: Micros): Micros => toMicros(toCents(amount));

/** A transfer flows the value of a position as well as cash. */
const worthOf = ({ transfer }: Entry, leg: CashLeg | undefined): Micros =>
  plus(leg?.amount ?? null, transfer ? toMicros(transfer.position_value) : 0);

/**
 * The flows, income and costs of some entries in a currency, each at its own day's rate. A day's income is one
 * amount, and so are its costs.
 */
export function cashFlowsOf(entries: Entry[], rates: FxRates, currency: string): CashFlow[] {
  const converted = (entry: Entry, leg: CashLeg | undefined) =>
    rates.convert(worthOf(entry, leg), entry, leg?.currency, currency);
  const flows: CashFlow[] = [];
  const totalOn = memoize((kind: CashFlow["kind"]) =>
    memoize((date: Day) => flows[flows.push({ date, kind, amount: 0 }) - 1] as CashFlow),
  );
  for (const entry of entries) {
    for (const leg of entry.cash) {
      const kind = CATEGORIES[leg.category];
      if (kind === "trade") continue;
      const amount = converted(entry, leg);
      if (kind !== "flow" && amount !== null) {
        const total = totalOn(kind)(entry.reportedOn);
        total.amount = plus(total.amount, amount);
        continue;
      }
      const flow: CashFlow = { date: entry.reportedOn, kind, amount };
      flows.push(flow);
      if (flow.amount === null) flow.unknown = whyUnconverted(entry, { ...leg, amount: worthOf(entry, leg) }, currency);
      if (kind !== "flow") continue;
      const sender = entry.kind === "transfer_in" && entry.counterpart;
      flow.amount = inWholeCents(flow.amount);
      flow.isPriced = entry.currency !== currency || (!!entry.transfer && entry.instrument !== null);
      if (sender) flow.sent = { account: sender.account, amount: inWholeCents(converted(sender, sender.cash[0])) };
    }
  }
  return flows;
}

export const totalFlow = (flows: CashFlow[]): Amount => toCents(totalOf(flows, ({ amount }) => amount));
