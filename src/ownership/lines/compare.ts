// Tells a weave which of its lines a commit has. HEAD may have moved since the history began, by a commit of part of
// the file or a pull, so this goes by content.
import { groupBy } from "../../system/collections.ts";
import { align, alignLoosely } from "./align.ts";
import { withoutCarriageReturn, withoutSpace } from "./lines.ts";
import { slide } from "./slide.ts";
import { type Line, NOBODY, stepOf, type Weave } from "./weave.ts";

export function compareWith(weave: Weave, base: readonly string[]): Weave {
  const live = weave.flatMap((line, index) => (line.live ? [{ line, index }] : []));
  const keys = [live.map(({ line }) => withoutCarriageReturn(line.text)), base.map(withoutCarriageReturn)] as const;
  // Of equal readings, the one that takes the most recently written lines as new is the true one.
  const matches = slide(alignLoosely(...keys, withoutSpace), keys, ({ side, start, end }) =>
    side === 0 ? -live.slice(start, end).reduce((sum, { line }) => sum + (line.added?.at ?? 0), 0) : 0,
  );
  const anchors = matches.map(([i, j]) => [live[i]?.index ?? 0, j] as const);
  const compared: Line[] = [];
  let [from, baseFrom] = [0, 0];
  for (const [index, place] of [...anchors, [weave.length, base.length] as const]) {
    for (const line of compareGap(weave.slice(from, index), base.slice(baseFrom, place))) compared.push(line);
    const anchor = weave[index];
    if (anchor) compared.push({ ...anchor, committed: base[place] });
    [from, baseFrom] = [index + 1, place + 1];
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

/** The alignment may place a missing line away from where it was removed. Each removal explains one line at most. */
function withStrayRemovals(weave: Weave): Weave {
  const strays = groupBy(weave.filter(isStray), ({ text }) => withoutSpace(text));
  const used = new Set<Line | undefined>();
  const explained = weave.map((line) => {
    if (line.live || line.removed || isStray(line)) return line;
    const stray = strays.get(withoutSpace(line.text))?.shift();
    used.add(stray);
    return { ...line, removed: stray?.removed ?? NOBODY };
  });
  return explained.filter((line) => !used.has(line));
}

/** A removal that has been committed is nobody's to undo. That shows in what the same step wrote being committed. */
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
