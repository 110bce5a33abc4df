// Where two changes to one file cannot both be made. As in git, that includes two insertions at one place. Unlike
// in git, changes on neighbouring lines do not clash.
import { align } from "./align.ts";
import { withoutCarriageReturn } from "./text.ts";

interface Hunk {
  /** The range of old lines that it replaces. */
  readonly from: number;
  readonly to: number;
  /** Where its lines begin in the new version. */
  readonly at: number;
  readonly lines: readonly string[];
}

/** The ranges of `ours`, each as its first line and the one after its last. A deletion's range is empty. */
export function clashingLines(
  base: readonly string[],
  ours: readonly string[],
  theirs: readonly string[],
): [number, number][] {
  const others = hunksOf(base, theirs);
  return hunksOf(base, ours)
    .filter((own) => others.some((other) => overlap(own, other) && !includes(own, other)))
    .map(({ at, lines }) => [at, at + lines.length]);
}

function hunksOf(base: readonly string[], changed: readonly string[]): Hunk[] {
  const [old, now] = [base.map(withoutCarriageReturn), changed.map(withoutCarriageReturn)];
  const hunks: Hunk[] = [];
  let [from, at] = [0, 0];
  for (const [to, end] of [...align(old, now), [old.length, now.length] as const]) {
    if (to > from || end > at) hunks.push({ from, to, at, lines: now.slice(at, end) });
    [from, at] = [to + 1, end + 1];
  }
  return hunks;
}

const overlap = (a: Hunk, b: Hunk): boolean => (a.from < b.to && b.from < a.to) || (a.from === b.from && a.to === b.to);

/** One side has made the other's change too. */
function includes(own: Hunk, other: Hunk): boolean {
  const isWithin = own.from <= other.from && other.to <= own.to;
  if (other.lines.length === 0) return isWithin && own.lines.length === 0;
  return isWithin && `\0${own.lines.join("\0")}\0`.includes(`\0${other.lines.join("\0")}\0`);
}
