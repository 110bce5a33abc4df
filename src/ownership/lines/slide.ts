// A run of new or deleted lines that ends as the line before it does could as well start one line earlier, as when a
// function is added beside another. A diff takes any such reading. Ownership needs the true one.
import type { Match } from "./align.ts";

/** Lines `[start, end)` of one text, which the other lacks. */
export interface Stretch {
  readonly side: 0 | 1;
  readonly start: number;
  readonly end: number;
  /** Where they would stand in the other text. */
  readonly opposite: number;
}

const FARTHEST = 50;

/**
 * The same alignment, with each run where it is most like a whole block, and of such places at the cheapest. On a tie
 * it goes down, as in git. One that replaces other lines stays.
 */
export function slide(
  given: readonly Match[],
  texts: readonly [readonly string[], readonly string[]],
  cost: (run: Stretch) => number,
): Match[] {
  const matches = given.map(([i, j]): [number, number] => [i, j]);
  for (let gap = 0; gap <= matches.length; gap++) {
    for (const side of [0, 1] as const) {
      const other = side === 0 ? 1 : 0;
      const [above = [-1, -1], below = [texts[0].length, texts[1].length]] = [matches[gap - 1], matches[gap]];
      const [start, end, opposite] = [above[side] + 1, below[side], above[other] + 1];
      if (start === end || below[other] > opposite) continue;
      const run = { side, start, end, opposite };
      const shift = bestShift(run, texts[side], cost, (by) => {
        const [taken, freed] = by < 0 ? [start + by, end + by] : [end + by - 1, start + by - 1];
        const match = matches[by < 0 ? gap + by : gap + by - 1];
        const isNext = match?.[side] === taken && match[other] === opposite + (by < 0 ? by : by - 1);
        return isNext && texts[side][taken] === texts[side][freed];
      });
      for (const match of matches.slice(gap + Math.min(shift, 0), gap + Math.max(shift, 0))) {
        match[side] -= Math.sign(shift) * (end - start);
      }
    }
  }
  return matches;
}

function bestShift(
  run: Stretch,
  text: readonly string[],
  cost: (run: Stretch) => number,
  canReach: (shift: number) => boolean,
): number {
  let [first, last] = [0, 0];
  while (first > -FARTHEST && canReach(first - 1)) first--;
  while (last < FARTHEST && canReach(last + 1)) last++;
  if (first === last) return 0;
  const shifts = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const whole = shifts.filter((by) => isWholeBlock(text.slice(run.start + by, run.end + by)));
  const candidates = whole.length > 0 ? whole : shifts;
  const costs = candidates.map((by) =>
    cost({ ...run, start: run.start + by, end: run.end + by, opposite: run.opposite + by }),
  );
  return candidates[costs.lastIndexOf(Math.min(...costs))] ?? 0;
}

const indentOf = (line: string): number => line.search(/\S/);

/** It neither begins inside or at the close of something, nor ends at an opening. */
function isWholeBlock(run: readonly string[]): boolean {
  const lines = run.filter((line) => indentOf(line) >= 0);
  const [first = "", last = ""] = [lines[0], lines.at(-1)];
  const isOutermost = lines.every((line) => indentOf(line) >= indentOf(first));
  return isOutermost && !/^\s*([)\]}]|<\/|\*\/|(end|fi|done)\b)/.test(first) && !/([([{:]|\/\*\*?)\s*$/.test(last);
}
