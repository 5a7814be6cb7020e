import { addDays, type Day } from "../../model/dates.ts";
import { groupBy, once } from "../../model/lists.ts";
import { minus, sum } from "../../model/money.ts";
import type { Position } from "../../portfolio/schema/position.ts";
import { BEGINNING, isWithin } from "../periods.ts";
import { inOrder, legOf, type Move, SHARES } from "./move.ts";
import type { Sight } from "./sight.ts";

/** A Friday's expiry is reported on Monday, or after a holiday. */
const DAYS_TO_REPORT_EXPIRY = 5;
/** IBKR rounds fractions of a share differently from one section to the next. */
export const isNothing = (quantity: number): boolean => Math.abs(quantity) < 0.0002;

const closes = ({ fill, kind }: Move): boolean =>
  fill
    ? fill.effect === "close" ||
      (fill.effect === null &&
        (fill.lots.length > 0 || !!fill.realized_pnl || (!!fill.instrument.option && fill.kind !== "trade")))
    : kind === "payout" || kind === "departure";

/** The least that must have been held before these moves, for all that they close to have been there. */
function neededBy(moves: Move[], isUnseen: (day: Day | null) => boolean): number {
  let held = 0;
  let lacking = 0;
  let inOldLots = 0;
  let ratio = 1;
  for (const move of moves) {
    held = sum([held, move.quantity]) ?? 0;
    ratio *= move.ratio ?? 1;
    for (const lot of move.fill?.lots ?? []) if (isUnseen(lot.opened_on)) inOldLots += lot.quantity / ratio;
    if (!closes(move) || held * move.quantity <= 0) continue;
    lacking = minus(lacking, held) ?? 0;
    held = 0;
  }
  const broughtLots = moves.some(({ kind }) => kind === "arrival" || kind === "exchange");
  return !broughtLots && Math.abs(inOldLots) > Math.abs(lacking) ? inOldLots : lacking;
}

function unexplained(moves: Move[], position: Position[], sight: Sight): Move[] {
  const { from, to, holes, snapshot } = sight;
  const [first] = moves;
  const instrument = first?.instrument ?? position[0];
  if (!instrument) return [];
  const traded = once(() => new Set(moves.map(({ date }) => date)));
  const isUnseen = (day: Day | null): day is Day =>
    day !== null && (day < from || day > to || holes.some((hole) => isWithin(hole, day))) && !traded().has(day);
  const needed = neededBy(moves, isUnseen);
  const expiry = instrument.option?.expiry;
  const reported = moves.filter(({ rows }) => !snapshot || (rows[0]?.reported_on ?? "") <= snapshot.as_of);
  const moved = sum(reported.map(({ quantity }) => quantity)) ?? 0;
  const held = sum(position.map(({ quantity }) => quantity));
  const isExpired = () => !!expiry && expiry < addDays(to, -DAYS_TO_REPORT_EXPIRY);
  const surplus = snapshot ? (minus(held, moved) ?? 0) : moved + needed !== 0 && isExpired() ? -moved : needed;
  if (isNothing(surplus) && isNothing(needed)) return [];

  // Nobody opens a long position while short, or the reverse: then the surplus is something that went away unseen.
  const isOpposed =
    first && !closes(first) && first.kind === "fill" && first.fill?.effect !== "both" && first.quantity * surplus < 0;
  const isNeeded = needed !== 0 && (needed * surplus <= 0 || Math.abs(needed) > Math.abs(surplus));
  const before = isOpposed || isNeeded ? needed : surplus;
  const lots = [...moves.flatMap(({ fill }) => fill?.lots ?? []), ...position.flatMap(({ tax_lots }) => tax_lots)];
  const [opened] = lots
    .map((lot) => lot.opened_on)
    .filter(isUnseen)
    .sort();
  const lastDay = snapshot && snapshot.as_of > to ? snapshot.as_of : to;
  const seenOn = first?.date ?? lastDay;
  // Undated shares may be as old as the account. An option is short-lived, so it comes from the nearest blind spot.
  const blindSpot = !first && lastDay > to ? lastDay : holes.findLast((hole) => hole.from < seenOn)?.from;
  const since = opened ?? (legOf(instrument) === SHARES ? undefined : blindSpot) ?? BEGINNING;
  const lastMove = moves.at(-1)?.date ?? from;
  const goneBy = lastDay > to ? lastDay : (holes.findLast((hole) => hole.to > lastMove)?.to ?? to);
  const goneOn = expiry && expiry < goneBy && expiry >= lastMove ? expiry : goneBy;
  const found: Move[] = [
    { kind: "unseen", date: since, instrument, quantity: before, cash: 0, rows: [] },
    { kind: "vanished", date: goneOn, instrument, quantity: minus(surplus, before) ?? 0, cash: 0, rows: [] },
  ];
  return found.filter(({ quantity }) => !isNothing(quantity));
}

/** A track's moves, with those that the ledger lacks: worked back from the snapshot, and from what was closed. */
export function wholeStory(moves: Move[], held: Position[], sight: Sight): Move[] {
  const changes = groupBy(
    moves.filter(({ quantity }) => quantity !== 0),
    ({ instrument }) => legOf(instrument),
  );
  const positions = groupBy(held, legOf);
  const legs = new Set([...changes.keys(), ...positions.keys()]);
  const added = [...legs].flatMap((leg) => unexplained(changes.get(leg) ?? [], positions.get(leg) ?? [], sight));
  return added.length > 0 ? moves.concat(added).sort(inOrder) : moves;
}
