// Tells a weave which of its lines a commit has. HEAD may have moved since the history began, by a commit of part of
// the file or a pull, so this goes by content.
import { align, alignLoosely } from "./align.ts";
import { withoutCarriageReturn, withoutSpace } from "./lines.ts";
import { type Line, NOBODY, type Weave } from "./weave.ts";

export function compareWith(weave: Weave, base: readonly string[]): Weave {
  const live = weave.flatMap((line, index) => (line.live ? [{ line, index }] : []));
  const keys = live.map(({ line }) => withoutCarriageReturn(line.text));
  const partners: (number | undefined)[] = keys.map(() => undefined);
  for (const [i, j] of alignLoosely(keys, base.map(withoutCarriageReturn), withoutSpace)) partners[i] = j;
  slideOntoNewest(
    partners,
    keys,
    live.map(({ line }) => line.added?.at ?? 0),
  );

  const anchors = live.flatMap(({ index }, i) => (partners[i] === undefined ? [] : [[index, partners[i]] as const]));
  const removals = new Map(weave.filter(({ live }) => !live).map(({ text, removed }) => [withoutSpace(text), removed]));
  const compared: Line[] = [];
  let [from, baseFrom] = [0, 0];
  for (const [index, place] of [...anchors, [weave.length, base.length] as const]) {
    for (const line of compareGap(weave.slice(from, index), base.slice(baseFrom, place), removals)) compared.push(line);
    const anchor = weave[index];
    if (anchor) compared.push({ ...anchor, committed: base[place] });
    [from, baseFrom] = [index + 1, place + 1];
  }
  return compared;
}

/** Committed lines that the file lacks: each is one of the stretch's removed lines, or else is added as such. */
function compareGap(
  stretch: Weave,
  missing: readonly string[],
  removals: ReadonlyMap<string, Line["removed"]>,
): Line[] {
  const lines = stretch.map((line): Line => ({ ...line, committed: undefined }));
  if (missing.length === 0) return lines;
  const keys = lines.map(({ text, live }) => (live ? "\0live" : withoutSpace(text)));
  const compared: Line[] = [];
  let [from, missingFrom] = [0, 0];
  for (const [i, j] of [...align(keys, missing.map(withoutSpace)), [lines.length, missing.length] as const]) {
    for (const text of missing.slice(missingFrom, j)) {
      compared.push({ text, live: false, committed: text, removed: removals.get(withoutSpace(text)) ?? NOBODY });
    }
    for (const line of lines.slice(from, i)) compared.push(line);
    const found = lines[i];
    if (found) compared.push({ ...found, committed: missing[j] });
    [from, missingFrom] = [i + 1, j + 1];
  }
  return compared;
}

/**
 * A run of new lines that ends as the line before it does could as well start one line earlier, as when a function is
 * added after another. Of such readings, the one that takes the most recently written lines as new is the true one.
 */
function slideOntoNewest(partners: (number | undefined)[], keys: readonly string[], times: readonly number[]): void {
  const isNew = (index: number): boolean => partners[index] === undefined;
  for (let start = 0; start < keys.length; start++) {
    if (!isNew(start)) continue;
    let end = start;
    while (end < keys.length && isNew(end)) end++;
    const shift = bestShift(start, end, { keys, times, isNew });
    const [low, high] = [Math.min(start, start + shift), Math.max(end, end + shift)];
    const kept = partners.slice(low, high).filter((partner) => partner !== undefined);
    for (let index = low; index < high; index++) {
      partners[index] = index >= start + shift && index < end + shift ? undefined : kept.shift();
    }
    start = high - 1;
  }
}

interface Text {
  readonly keys: readonly string[];
  readonly times: readonly number[];
  readonly isNew: (index: number) => boolean;
}

function bestShift(start: number, end: number, { keys, times, isNew }: Text): number {
  let best = { shift: 0, gain: 0 };
  for (const [step, firstTaken, firstFreed] of [
    [-1, start - 1, end - 1],
    [1, end, start],
  ] as const) {
    let gain = 0;
    for (let shift = 0; ; shift += step) {
      const [taken, freed] = [firstTaken + shift, firstFreed + shift];
      if (keys[taken] !== keys[freed] || isNew(taken)) break;
      gain += (times[taken] ?? 0) - (times[freed] ?? 0);
      if (gain > best.gain) best = { shift: shift + step, gain };
    }
  }
  return best.shift;
}
