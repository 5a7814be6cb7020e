import type { Row, Tagged } from "./ledger.ts";

/* Statements that have the same row need not say as much about it, since their queries tick different fields. */

/** What a reader puts where a field is not ticked. A stand-in for a symbol is in brackets. */
export const isBlank = (value: unknown): boolean =>
  value === null ||
  value === undefined ||
  value === false ||
  (typeof value === "string" && /^(trade|other|unknown|\(.*\))$/.test(value));

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** `better` with its blanks filled from `worse`, and `better` itself if that adds nothing. */
function filled(better: unknown, worse: unknown): unknown {
  if (better === worse || worse === null || worse === undefined) return better;
  if (Array.isArray(better) && Array.isArray(worse)) {
    if (better.length !== worse.length) return better.length === 0 ? worse : better;
    const items = better.map((item, index) => filled(item, worse[index]));
    return items.some((item, index) => item !== better[index]) ? items : better;
  }
  if (!isBranch(better) || !isBranch(worse))
    return better === null || (isBlank(better) && !isBlank(worse)) ? worse : better;
  let result = better;
  for (const key in better) {
    const value = key === "tag" ? better.tag : filled(better[key], worse[key]);
    if (value !== better[key]) result = { ...result, [key]: value };
  }
  return result;
}

/** What a reader works out for an unticked field is no blank, but gives way to what another statement states. */
function withStated<Item extends Row>(row: Item, other: Item): Item {
  if (!("reported_on" in row && "reported_on" in other)) return row;
  const { date, reported_on } = other;
  const lacksDate = row.date === row.reported_on && date !== reported_on && [date, reported_on].includes(row.date);
  const dated = lacksDate ? { ...row, date, reported_on } : row;
  const lacksTaxes = "taxes" in row && "taxes" in other && row.taxes === null && other.taxes;
  return lacksTaxes ? { ...dated, net_cash: other.net_cash ?? row.net_cash } : dated;
}

/**
 * One row from its versions, best first. It keeps those that add something, so that a statement which arrives
 * later and ranks between them has the same effect as if it had come first.
 */
export function combined<Item extends Row>([best, ...others]: [Tagged<Item>, ...Tagged<Item>[]]): Tagged<Item> {
  let row = best;
  const versions = [best];
  for (const other of others) {
    const fuller = filled(withStated(row, other), other) as Tagged<Item>;
    if (fuller !== row) versions.push(other);
    row = fuller;
  }
  return row === best ? row : { ...row, versions };
}

export const versionsOf = <Item>(row: Tagged<Item>): Tagged<Item>[] => row.versions ?? [row];
