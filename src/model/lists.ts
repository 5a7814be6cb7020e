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

export const distinct = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

/** The one value that all items agree on, else null. */
export function unanimous<Item>(items: Iterable<Item>): Item | null {
  const [first, ...others] = new Set(items);
  return others.length === 0 ? (first ?? null) : null;
}

export const pick = <Item, Key extends keyof Item>(item: Item, ...keys: Key[]): Pick<Item, Key> =>
  Object.fromEntries(keys.map((key) => [key, item[key]])) as Pick<Item, Key>;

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

/** Does the work when it is first asked for, and keeps the result. */
export function once<Result>(work: () => Result): () => Result {
  let done: { result: Result } | undefined;
  return () => {
    done ??= { result: work() };
    return done.result;
  };
}

interface Memo<Result> {
  next?: WeakMap<object, Memo<Result>>;
  done?: { result: Result };
}

/**
 * Does the work once for the very same objects, so that the brief, the page and a server's calls share it. It is for
 * what never changes once made, such as books and snapshots: new data makes new objects, and the old are let go.
 */
export function shared<Keys extends object[], Result>(work: (...keys: Keys) => Result): (...keys: Keys) => Result {
  const root: Memo<Result> = {};
  return (...keys) => {
    let memo = root;
    for (const key of keys) {
      memo.next ??= new WeakMap();
      const next = memo.next.get(key) ?? {};
      memo.next.set(key, next);
      memo = next;
    }
    memo.done ??= { result: work(...keys) };
    return memo.done.result;
  };
}
