import diffSequences from "diff-sequences";

/** Indexes of one line in two texts. */
export type Match = readonly [number, number];

/** The lines between two matches: `[from, to)` in each text. */
interface Gap {
  readonly a: readonly [number, number];
  readonly b: readonly [number, number];
}

/** Beyond this, a heavily rewritten text is matched greedily: an exact answer would take seconds. */
const MOST_COMPARISONS = 20_000_000;

// The package is CommonJS, and bundlers and test runners differ on where its default export lands.
const diff = (diffSequences as unknown as { default?: typeof diffSequences }).default ?? diffSequences;

/** A common subsequence of two lists of keys, in order. */
export function align(a: readonly string[], b: readonly string[]): Match[] {
  let head = 0;
  while (head < a.length && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < Math.min(a.length, b.length) - head && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  const middle = alignPatiently(a.slice(head, a.length - tail), b.slice(head, b.length - tail));
  return [
    ...Array.from({ length: head }, (_, index): Match => [index, index]),
    ...middle.map(([i, j]): Match => [head + i, head + j]),
    ...Array.from({ length: tail }, (_, index): Match => [a.length - tail + index, b.length - tail + index]),
  ];
}

/** Matches exact lines first, and then, between those, lines that are alike under `loosen`. */
export function alignLoosely(a: readonly string[], b: readonly string[], loosen: (line: string) => string): Match[] {
  return withGapsAligned(align(a, b), a, b, (left, right) => align(left.map(loosen), right.map(loosen)));
}

function withGapsAligned(
  matches: readonly Match[],
  a: readonly string[],
  b: readonly string[],
  alignGap: (left: readonly string[], right: readonly string[]) => Match[],
): Match[] {
  const more = gapsOf(matches, a.length, b.length).flatMap((gap) =>
    gap.a[0] === gap.a[1] || gap.b[0] === gap.b[1]
      ? []
      : alignGap(a.slice(...gap.a), b.slice(...gap.b)).map(([i, j]): Match => [gap.a[0] + i, gap.b[0] + j]),
  );
  return [...matches, ...more].sort(([i], [j]) => i - j);
}

function gapsOf(matches: readonly Match[], aLength: number, bLength: number): Gap[] {
  const gaps: Gap[] = [];
  let [aFrom, bFrom] = [0, 0];
  for (const [i, j] of [...matches, [aLength, bLength] as const]) {
    if (i > aFrom || j > bFrom) gaps.push({ a: [aFrom, i], b: [bFrom, j] });
    [aFrom, bFrom] = [i + 1, j + 1];
  }
  return gaps;
}

/** A line that occurs once in each text is surer evidence than any number of braces and blanks, so it goes first. */
function alignPatiently(a: readonly string[], b: readonly string[]): Match[] {
  const [onceInA, onceInB] = [singles(a), singles(b)];
  const anchors = alignShared(a, b, (key) => onceInA.has(key) && onceInB.has(key));
  if (anchors.length > 0) return withGapsAligned(anchors, a, b, align);
  const [inA, inB] = [new Set(a), new Set(b)];
  return alignShared(a, b, (key) => inA.has(key) && inB.has(key));
}

function singles(keys: readonly string[]): Set<string> {
  const [seen, once] = [new Set<string>(), new Set<string>()];
  for (const key of keys) {
    if (seen.has(key)) once.delete(key);
    else if (/[\p{L}\p{N}]/u.test(key)) once.add(key);
    seen.add(key);
  }
  return once;
}

/** Lines that only one side has cannot match, and leaving them out makes a full rewrite cheap. */
function alignShared(a: readonly string[], b: readonly string[], isShared: (key: string) => boolean): Match[] {
  const left = a.flatMap((key, index) => (isShared(key) ? [index] : []));
  const right = b.flatMap((key, index) => (isShared(key) ? [index] : []));
  const matches: Match[] = [];
  let comparisons = 0;
  try {
    diff(
      left.length,
      right.length,
      (i, j) => {
        if (++comparisons > MOST_COMPARISONS) throw new RangeError("too many comparisons");
        return a[left[i] as number] === b[right[j] as number];
      },
      (count, i, j) => {
        for (let step = 0; step < count; step++) matches.push([left[i + step] as number, right[j + step] as number]);
      },
    );
    return matches;
  } catch {
    return alignGreedily(a, b);
  }
}

function alignGreedily(a: readonly string[], b: readonly string[]): Match[] {
  const positions = new Map(b.map((key, index) => [key, index]));
  let last = -1;
  return a.flatMap((key, index): Match[] => {
    const position = positions.get(key) ?? -1;
    if (position <= last) return [];
    last = position;
    return [[index, position]];
  });
}
