// Tells a weave which of its lines a commit has. HEAD may have moved since the history began, by a commit of part of
// the file or a pull, so this goes by content.
import { groupBy } from "../../system/collections.ts";
import { align, alignLoosely } from "./align.ts";
import { slide } from "./slide.ts";
import { withoutCarriageReturn, withoutSpace } from "./text.ts";
import { type Line, type Mark, NOBODY, stepOf, type Weave } from "./weave.ts";

export function compareWith(weave: Weave, base: readonly string[]): Weave {
  const live = weave.flatMap((line, index) => (line.live ? [{ line, index }] : []));
  const inBase = new Set(base);
  const textOf = ({ text, restyled }: Line): string =>
    restyled && !inBase.has(text) && inBase.has(restyled.from) ? restyled.from : text;
  const keys = [live.map(({ line }) => withoutCarriageReturn(textOf(line))), base.map(withoutCarriageReturn)] as const;
  // Of equal readings, the one that takes the most recently written lines as new is the true one.
  const matches = slide(alignLoosely(...keys, withoutSpace), keys, ({ side, start, end }) =>
    side === 0 ? -live.slice(start, end).reduce((sum, { line }) => sum + (line.added?.at ?? 0), 0) : 0,
  );
  const anchors = matches.map(([i, j]) => [live[i]?.index ?? 0, j] as const);
  const compared: Line[] = [];
  let [from, baseFrom] = [0, 0];
  for (const [index, position] of [...anchors, [weave.length, base.length] as const]) {
    for (const line of compareGap(weave.slice(from, index), base.slice(baseFrom, position))) compared.push(line);
    const anchor = weave[index];
    if (anchor) compared.push({ ...anchor, committed: base[position] });
    [from, baseFrom] = [index + 1, position + 1];
  }
  return withoutSettled(withStrayRemovals(compared));
}

/** Committed lines that the file lacks: each is one of the stretch's removed lines, or else is added as such. */
function compareGap(stretch: Weave, missing: readonly string[]): Line[] {
  const lines = stretch.map((line): Line => ({ ...line, committed: undefined }));
  if (missing.length === 0) return lines;
  const keys = lines.map(({ text, live }) => (live ? "\0live" : withoutSpace(text)));
  const compared: Line[] = [];
  let [from, missingFrom] = [0, 0];
  for (const [i, j] of [...align(keys, missing.map(withoutSpace)), [lines.length, missing.length] as const]) {
    for (const text of missing.slice(missingFrom, j)) compared.push({ text, live: false, committed: text });
    for (const line of lines.slice(from, i)) compared.push(line);
    const found = lines[i];
    if (found) compared.push({ ...found, committed: missing[j] });
    [from, missingFrom] = [i + 1, j + 1];
  }
  return compared;
}

const isStray = ({ live, committed }: Line): boolean => !live && committed === undefined;

/**
 * Finds who removed each committed line that the file lacks. The alignment may put it away from where it was removed,
 * and each removal explains one line at most. A line that no look ever saw was replaced by the new line below it,
 * which is a guess and so adds no owner.
 */
function withStrayRemovals(weave: Weave): Weave {
  const strays = groupBy(weave.filter(isStray), ({ text }) => withoutSpace(text));
  const used = new Set<Line | undefined>();
  const explained: Line[] = [];
  let replacer: Mark | undefined;
  for (const line of weave.toReversed()) {
    if (line.live)
      replacer = line.committed === undefined && line.added ? { ...line.added, cosmetic: true } : undefined;
    const isExplained = line.live || line.removed || isStray(line);
    const stray = isExplained ? undefined : strays.get(withoutSpace(line.text))?.pop();
    used.add(stray);
    explained.push(isExplained ? line : { ...line, removed: stray?.removed ?? replacer ?? NOBODY });
  }
  return explained.filter((line) => !used.has(line)).reverse();
}

/** A committed removal is no longer there to undo. It counts as committed once all that its step wrote is. */
function withoutSettled(weave: Weave): Weave {
  const steps = (committed: boolean): Set<string> =>
    new Set(
      weave.flatMap((line) =>
        line.live && line.added && (line.committed !== undefined) === committed ? stepOf(line.added) : [],
      ),
    );
  const [landed, open] = [steps(true), steps(false)];
  return weave.filter((line) => {
    const step = stepOf(line.removed ?? NOBODY);
    return !isStray(line) || !landed.has(step) || open.has(step);
  });
}
