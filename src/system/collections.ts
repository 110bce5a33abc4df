export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** The first item for each key, in order. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Consecutive runs of `size` items, as in git's `-z` output with several fields to a record. */
export const chunked = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.floor(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

/** A `Map` or a `WeakMap`. */
type Cache<K, V> = Pick<Map<K, V>, "has" | "get"> & { set(key: K, value: V): unknown };

/** The cached value for `key`, computed on first use. */
export function cached<K, V>(cache: Cache<K, V>, key: K, compute: () => V): V {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as V;
}

export function lazy<T>(compute: () => T): () => T {
  const cache = new Map<0, T>();
  return () => cached(cache, 0, compute);
}

/** Sets a key of a cache that holds only the `most` that were set last. */
export function keepRecent<K, V>(cache: Map<K, V>, key: K, value: V, most: number): void {
  cache.delete(key);
  cache.set(key, value);
  for (const old of [...cache.keys()].slice(0, -most)) cache.delete(old);
}

/** The first of `count` places that `isReached` holds for, or `count`. It must hold for all later ones too. */
export function firstPlace(count: number, isReached: (place: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isReached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
