import { AIM } from "../../store/eviction.ts";
import type { References } from "./references.ts";

/**
 * The time before which snapshots must go for the store to fit, oldest first. Undefined if it fits, or if nothing more
 * can go: what has outlived `horizon`, or is newer than `limit`, is needed by work that still stands.
 */
export function horizonToFit(
  budget: number,
  { sizes, live }: { readonly sizes: ReadonlyMap<string, number>; readonly live: References },
  { horizon, limit }: { readonly horizon: number; readonly limit: number },
): number | undefined {
  let total = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  if (total <= budget) return undefined;
  const spare = [...live]
    .filter(([id, { at, isCurrent }]) => sizes.has(id) && !isCurrent && at >= horizon && at < limit)
    .sort(([, a], [, b]) => a.at - b.at);
  let next: number | undefined;
  for (const [id, { at }] of spare) {
    if (total <= budget * AIM) break;
    total -= sizes.get(id) ?? 0;
    next = at + 1;
  }
  return next;
}
