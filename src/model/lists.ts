/** `Map.groupBy` arrives with Node 21. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Orders by code unit, so that files come out the same in every locale. Null sorts first. */
export const compareText = (a: string | null, b: string | null): number =>
  a === b ? 0 : (a ?? "") < (b ?? "") ? -1 : 1;

/** The same as `lists.flat()`, which is slow on long lists. */
export const concatenated = <Item>(lists: Item[][]): Item[] =>
  lists.reduce((all, list) => {
    for (const item of list) all.push(item);
    return all;
  }, []);

export const distinct = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

/** The one value that all items agree on, else null. */
export function unanimous<Item>(items: Iterable<Item>): Item | null {
  const [first, ...others] = new Set(items);
  return others.length === 0 ? (first ?? null) : null;
}

export function pick<Item, Key extends keyof Item>(item: Item, ...keys: Key[]): Pick<Item, Key> {
  const picked = {} as Pick<Item, Key>;
  for (const key of keys) picked[key] = item[key];
  return picked;
}

/** How many items pass a test that only the first of them pass. It bisects. */
export function countWhile<Item>(items: Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `toSorted(compare).slice(0, count)`, without sorting the rest. */
export function firstBy<Item>(items: Item[], count: number, compare: (a: Item, b: Item) => number): Item[] {
  if (items.length <= count) return items.toSorted(compare);
  const first = items.slice(0, count).sort(compare);
  for (const item of items.slice(count)) {
    const isBefore = (other: Item) => compare(other, item) <= 0;
    if (isBefore(first.at(-1) as Item)) continue;
    first.pop();
    first.splice(countWhile(first, isBefore), 0, item);
  }
  return first;
}

/** Does the work when it is first asked for, and keeps the result. */
export function once<Result>(work: () => Result): () => Result {
  let done: { result: Result } | undefined;
  return () => {
    done ??= { result: work() };
    return done.result;
  };
}

/** Calculates the value for each key when it is first asked for, and keeps it. */
export function memoize<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    const value = known.get(key);
    if (value !== undefined || known.has(key)) return value as Value;
    const result = work(key);
    known.set(key, result);
    return result;
  };
}

export const byAccount = <Row extends { account_id: string }>(rows: Row[]) => groupBy(rows, (row) => row.account_id);

/** The names in an input that may give several, with commas between. */
export const commaSeparated = (asked: string): string[] => asked.split(",").flatMap((name) => name.trim() || []);
