import { type Day, weekdayBefore } from "../model/dates.ts";
import { compareText, countWhile } from "../model/lists.ts";
import { type Amount, minus, sum } from "../model/money.ts";
import type { AccountHistory } from "./account-history.ts";
import type { Move } from "./moves.ts";
import { dayReturn, dietzReturn, type Flow } from "./return-math.ts";

/** From one close that all accounts have to the next. */
export interface Step {
  opening: Flow;
  closing: Flow;
  moves: Move[];
  /** Null where a flow is unknown, or no return exists. */
  rate: number | null;
  /** Money moved on days without a close. */
  estimated: boolean;
}

/** Some accounts as one portfolio. Their values and flows are added, and their returns never averaged. */
export interface Valuation {
  histories: AccountHistory[];
  values: Map<Day, number>;
  steps: Step[];
}

export const isFlow = ({ kind }: Move): boolean => kind === "flow" || kind === "member";
export const flowsIn = (moves: Move[]): Amount => sum(moves.filter(isFlow).map(({ amount }) => amount));
export const datedFlows = (moves: Move[]): Flow[] =>
  moves.flatMap((move) => (isFlow(move) && move.amount ? { date: move.date, amount: move.amount } : []));

/** An account that has not ended is expected on every later day, so one that lags is missing and not worth nothing. */
export const isExpected = ({ account, first, last }: AccountHistory, day: Day): boolean =>
  first <= day && (account.ended_on === null || day <= last);

/** The total on each day that has a close for every account that is expected. */
function totals(histories: AccountHistory[]): Map<Day, number> {
  const closes = new Map<Day, Amount[]>();
  for (const history of histories)
    for (const [date, value] of history.closes) {
      const same = closes.get(date);
      if (same) same.push(value);
      else closes.set(date, [value]);
    }
  const firsts = histories.map(({ first }) => first).sort();
  const lasts = histories.flatMap(({ account, last }) => (account.ended_on ? last : [])).sort();
  let [joined, left] = [0, 0];
  const values = new Map<Day, number>();
  for (const date of [...closes.keys()].sort()) {
    while ((firsts[joined] ?? "9999") <= date) joined++;
    while ((lasts[left] ?? "9999") < date) left++;
    const same = closes.get(date) ?? [];
    const total = same.length === joined - left ? sum(same) : null;
    if (total !== null) values.set(date, total);
  }
  return values;
}

function stepOf(opening: Flow, closing: Flow, moves: Move[]): Step {
  const step = (rate: number | null, estimated = false) => ({ opening, closing, moves, rate, estimated });
  if (!moves.some(isFlow)) return step(dayReturn(opening.amount, closing.amount, 0));
  if (flowsIn(moves) === null) return step(null);
  if (weekdayBefore(closing.date) > opening.date) return step(dietzReturn(opening, closing, datedFlows(moves)), true);
  const total = (isWanted: (move: Move) => boolean) => flowsIn(moves.filter(isWanted)) ?? 0;
  // An account leaves before the day and joins after it, so it has no part in that day's return.
  const left = total(({ kind, date }) => kind === "member" && date === opening.date);
  const joined = total(({ kind, date }) => kind === "member" && date !== opening.date);
  const flow = total(({ kind }) => kind === "flow");
  return step(dayReturn(sum([opening.amount, left]) ?? 0, minus(closing.amount, joined) ?? 0, flow));
}

export function valuationOf(histories: AccountHistory[]): Valuation {
  const ids = new Set(histories.map(({ account }) => account.account_id));
  // What comes from another of these accounts counts as what left it. A change on the way is then gain, and no flow.
  const asSent = (move: Move): Move =>
    move.sent?.amount && ids.has(move.sent.account_id) ? { ...move, amount: -move.sent.amount } : move;
  const member = ({ account, closes }: AccountHistory, date: Day, sign: number): Move => {
    const value = closes.get(date) ?? null;
    const reason = `${account.account_id} has no known value on ${date}, when it joins or leaves.`;
    return { date, kind: "member", amount: value && sign * value, reason };
  };
  const byDate = (a: Move, b: Move) => compareText(a.date, b.date);
  const moves = histories
    .flatMap((history) => [member(history, history.first, 1)].concat(history.moves.map(asSent)))
    .sort(byDate);
  const leavings = histories
    .flatMap((history) => (history.account.ended_on ? member(history, history.last, -1) : []))
    .sort(byDate);

  const values = totals(histories);
  const steps: Step[] = [];
  let opening: Flow | undefined;
  let [nextMove, nextLeaving] = [0, 0];
  for (const [date, amount] of values) {
    const [firstMove, firstLeaving] = [nextMove, nextLeaving];
    while ((moves[nextMove]?.date ?? "9999") <= date) nextMove++;
    while ((leavings[nextLeaving]?.date ?? "9999") < date) nextLeaving++;
    const closing = { date, amount };
    const own = moves.slice(firstMove, nextMove).concat(leavings.slice(firstLeaving, nextLeaving));
    if (opening) steps.push(stepOf(opening, closing, own));
    opening = closing;
  }
  return { histories, values, steps };
}

/** The steps that lie between two closes. */
export const stepsBetween = ({ steps }: Valuation, start: Day, end: Day): Step[] =>
  steps.slice(
    countWhile(steps, ({ opening }) => opening.date < start),
    countWhile(steps, ({ closing }) => closing.date <= end),
  );
