// Parts one file's uncommitted work in two: that of the chosen marks, and everybody else's.
// Changes that only stand side by side come apart. A line that one side wrote and the other rewrote does not.

import type { Contents } from "../../store/contents.ts";
import type { Version } from "../../store/version.ts";
import { unique } from "../../system/collections.ts";
import { versionFrom } from "./lines.ts";
import { isText } from "./text.ts";
import { type Line, liveLines, type Mark, NOBODY, stepOf, type Weave, workIn } from "./weave.ts";

export type IsChosen = (mark: Mark) => boolean;

/** A place where the two sides cannot be told apart. */
export interface Tangle {
  /** First and last, in the file as it is now. Absent when it is the whole file, such as a binary one. */
  readonly lines?: readonly [number, number];
  /** The other side's marks there. */
  readonly others: readonly Mark[];
}

export type Split =
  | {
      /** Held by `contents`, not saved. */
      readonly version: Version | null;
      /** Its live lines are that version, with their owners. `storeWeave` takes it. */
      readonly weave: Weave;
      readonly tangles?: undefined;
    }
  | { readonly tangles: readonly Tangle[] };

/** The commit's file with the chosen work and no other. `weave` must have been compared with that commit. */
export function onlyWorkOf(contents: Contents, weave: Weave, isChosen: IsChosen): Split {
  const asOnDisk = lineEndsOf(weave);
  const work = new Map(workIn(weave).map(({ index, mark }) => [index, mark]));
  const divided = weave.map((line, index): Line => {
    const mark = work.get(index);
    if (!mark || isChosen(mark)) return line;
    const { committed } = line;
    return committed === undefined ? { ...line, live: false } : { text: asOnDisk(committed), live: true, committed };
  });
  const tangled = hunksOf(weave).filter((hunk) => {
    const sides = new Set(workIn(hunk.lines).map(({ mark }) => isChosen(mark)));
    return (
      sides.size > 1 && overwritten(hunk.lines).some(({ added, removed }) => isChosen(added) !== isChosen(removed))
    );
  });
  return finish(contents, { weave, divided, tangled, isChosen });
}

/** The file as it would be had the chosen work never been done. What that work took from others comes back. */
export function withoutWorkOf(contents: Contents, weave: Weave, isChosen: IsChosen): Split {
  const asOnDisk = lineEndsOf(weave);
  const divided = keepFileForOthers(weave.map((line) => undone(line, isChosen, asOnDisk)));
  const tangled = hunksOf(weave).filter(({ start, lines }) => {
    const after = divided.slice(start, start + lines.length);
    return (
      after.some(({ live }, index) => live !== lines[index]?.live) &&
      after.some(({ live, committed }) => live && committed === undefined) &&
      overwritten(lines).some(({ added, removed }) => isChosen(added) && !isChosen(removed))
    );
  });
  return finish(contents, { weave, divided, tangled, isChosen });
}

/** The weave compared with a commit of `part`, which `onlyWorkOf` made of it. */
export const afterCommit = (weave: Weave, part: Weave): Weave =>
  weave.flatMap((line, index): Line[] => {
    const taken = part[index];
    if (taken?.live)
      return [{ ...line, committed: taken.text, restyled: taken.text === line.text ? undefined : line.restyled }];
    return line.live || line.committed === undefined ? [line] : [];
  });

function undone(line: Line, isChosen: IsChosen, asOnDisk: (text: string) => string): Line {
  const { live, added, removed, restyled, committed, revived } = line;
  const isChosenAddition = committed === undefined && isChosen(added ?? NOBODY);
  if (!live) {
    if (!isChosen(removed ?? NOBODY) || isChosenAddition) return line;
    const back = { ...line, text: line.text === committed ? asOnDisk(committed) : line.text, live: true };
    return undone({ ...back, removed: undefined }, isChosen, asOnDisk);
  }
  if (isChosenAddition) return { ...line, live: false, removed: added, revived: undefined };
  if (revived && isChosen(revived) && removed && !isChosen(removed))
    return { ...line, live: false, revived: undefined };
  return restyled && isChosen(restyled) ? { ...line, text: restyled.from, restyled: undefined } : line;
}

/** A new file stays for as long as it holds somebody's lines, and is then theirs. */
function keepFileForOthers(weave: Weave): Weave {
  const first = weave.find(({ live }) => live);
  if (!first || !isText(first.text)) return weave;
  const header = weave.findLastIndex(({ text }) => !isText(text));
  return weave.map((line, index) => (index === header ? { text: line.text, live: true, added: first.added } : line));
}

/** A run of lines with no unchanged one among them. */
interface Hunk {
  readonly start: number;
  readonly lines: Line[];
}

function hunksOf(weave: Weave): Hunk[] {
  const hunks: Hunk[] = [];
  for (const [index, line] of weave.entries()) {
    if (line.live && line.committed !== undefined) continue;
    const last = hunks.at(-1);
    if (last && last.start + last.lines.length === index) last.lines.push(line);
    else hunks.push({ start: index, lines: [line] });
  }
  return hunks;
}

/** Uncommitted lines that went in a step which also wrote something in their place, or deleted the file. */
function overwritten(hunk: Weave): { added: Mark; removed: Mark }[] {
  const rewrites = new Set(
    hunk.flatMap(({ text, added, removed }) =>
      [added, isText(text) ? undefined : removed].flatMap((mark) => (mark ? stepOf(mark) : [])),
    ),
  );
  return hunk.flatMap(({ live, committed, added = NOBODY, removed }) =>
    !live && committed === undefined && removed && rewrites.has(stepOf(removed)) ? [{ added, removed }] : [],
  );
}

/** Under `autocrlf` a committed line needs its carriage return back before it can stand among those on disk. */
function lineEndsOf(weave: Weave): (text: string) => string {
  const converts = weave.some(
    ({ text, committed, restyled }) => !restyled && text.endsWith("\r\n") && committed?.endsWith("\r\n") === false,
  );
  return (text) => (converts ? text.replace(/\r?\n$/, "\r\n") : text);
}

interface Division {
  readonly weave: Weave;
  readonly divided: Weave;
  readonly tangled: readonly Hunk[];
  readonly isChosen: IsChosen;
}

function finish(contents: Contents, { weave, divided, tangled, isChosen }: Division): Split {
  const othersIn = (lines: Weave): Mark[] =>
    unique([...workIn(lines).map(({ mark }) => mark), ...overwritten(lines).flatMap(Object.values)]).filter(
      (mark) => !isChosen(mark),
    );
  const textIn = (lines: Weave): number => liveLines(lines).filter(isText).length;
  const tangles = tangled.map(({ start, lines }): Tangle => {
    const [above, count] = [textIn(weave.slice(0, start)), textIn(lines)];
    return { lines: count > 0 ? [above + 1, above + count] : undefined, others: othersIn(lines) };
  });
  if (tangles.length > 0) return { tangles };
  const version = versionFrom(contents, liveLines(divided));
  return version === undefined ? { tangles: [{ others: othersIn(weave) }] } : { version, weave: divided };
}
