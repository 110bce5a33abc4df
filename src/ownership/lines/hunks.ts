// The differences between two texts, taken one by one.
import { align } from "./align.ts";
import { withoutCarriageReturn } from "./text.ts";

type Lines = readonly string[];

/** `from`, with those of its differences to `to` that `takes` accepts. */
export function withHunks(from: Lines, to: Lines, takes: (removed: Lines, added: Lines) => boolean): string[] {
  const matches = align(from.map(withoutCarriageReturn), to.map(withoutCarriageReturn));
  return [...matches, [from.length, to.length] as const].flatMap(([i, j], index) => {
    const [lastI, lastJ] = matches[index - 1] ?? [-1, -1];
    const [removed, added] = [from.slice(lastI + 1, i), to.slice(lastJ + 1, j)];
    return [...(takes(removed, added) ? added : removed), ...to.slice(j, j + 1)];
  });
}

/** Whether over half of these lines, or words, are among the others. */
export function isMostlyIn(some: Lines, others: Lines): boolean {
  const known = new Set(others);
  return 2 * some.filter((each) => known.has(each)).length > some.length;
}
