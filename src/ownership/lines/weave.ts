// Every line that a file has had since it was last clean, in order, each with who added it and who removed it.
// Removed lines stay in place, so that a deletion has an owner, can be undone, and a line that comes back is known.

import { type Authorship, isExact } from "../../store/records.ts";
import { unique } from "../../system/collections.ts";
import { align, alignLoosely, type Match } from "./align.ts";
import { fixTest, isReworded } from "./fixes.ts";
import { type Stretch, slide } from "./slide.ts";
import { isText, isWorded, withoutCarriageReturn, withoutLayout, withoutSpace } from "./text.ts";

export interface Mark extends Authorship {
  readonly at: number;
  /** It changed layout alone, which adds no owner to a file that has one. */
  readonly cosmetic?: boolean;
}

export interface Line {
  readonly text: string;
  /** The file has it now. */
  readonly live: boolean;
  /** Absent if it was there when the history begins. */
  readonly added?: Mark;
  /** Its last removal. It stays on a line that came back. */
  readonly removed?: Mark;
  /** Who brought it back. If that author removes it again, the earlier removal stands. */
  readonly revived?: Mark;
  /** The last change to its whitespace, and the text before the first. */
  readonly restyled?: Mark & { readonly from: string };
  /** Its text in the commit that the weave is compared with. Absent if it is not in there. */
  readonly committed?: string;
}

export type Weave = readonly Line[];

export const NOBODY: Mark = { by: [], at: 0 };

export const startWeave = (lines: readonly string[]): Weave => lines.map((text) => ({ text, live: true }));

export const liveLines = (weave: Weave): string[] => weave.filter(({ live }) => live).map(({ text }) => text);

/** Enough unchanged lines around a change for `slide` to move it. */
const CONTEXT = 60;

/** The weave after the file became `next`. A change that is no session's own may be a formatter's. */
export function weaveIn(weave: Weave, next: readonly string[], step: Mark, mayBeFormatting = !isExact(step)): Weave {
  const { fixers, ...mark } = step;
  // Most changes are small, and the rest of a long file need not be aligned.
  const live = weave.flatMap((line, index) => (line.live ? index : []));
  const most = Math.min(live.length, next.length);
  const isSame = (index: number, fromEnd: boolean): boolean =>
    weave[live.at(fromEnd ? -1 - index : index) ?? -1]?.text === next.at(fromEnd ? -1 - index : index);
  let [head, tail] = [0, 0];
  while (head < most && isSame(head, false)) head++;
  while (head + tail < most && isSame(tail, true)) tail++;
  [head, tail] = [Math.max(0, head - CONTEXT), Math.max(0, tail - CONTEXT)];
  const [from, to] = [head > 0 ? live[head] : 0, tail > 0 ? live.at(-tail) : weave.length];
  const loosen = mayBeFormatting ? withoutLayout : withoutSpace;
  const [part, nextPart] = [weave.slice(from, to), next.slice(head, next.length - tail)];
  const fixer = fixers && fixerOf(part, nextPart, { by: fixers, presumed: true, at: mark.at });
  const changed = weaveAligned(part, nextPart, { mark, loosen, fixer });
  return weave.slice(0, from).concat(changed, weave.slice(to));
}

interface Writer {
  readonly mark: Mark;
  readonly loosen: (line: string) => string;
  readonly fixer?: Fixer;
}

interface Fixer {
  /** Its caller's. */
  readonly mark: Mark;
  /** The owner of lines that take the place of others, or come after `above`. Undefined if that is no fix. */
  readonly ownerOf: (outgoing: Weave, incoming: readonly string[], above?: Line) => Mark | undefined;
}

/** A line that is moved keeps its owner, and one that is put in goes with the line above it. */
function fixerOf(weave: Weave, next: readonly string[], mark: Mark): Fixer {
  const live = weave.filter((line) => line.live);
  const isFix = fixTest(liveLines(live), next);
  const byText = new Map(live.filter(({ text }) => isWorded(text)).map((line) => [withoutLayout(line.text), line]));
  const ownerOf: Fixer["ownerOf"] = (outgoing, incoming, above) => {
    if (!isFix(liveLines(outgoing), incoming)) return undefined;
    const sources =
      outgoing.length > 0 ? outgoing : incoming.flatMap((text) => byText.get(withoutLayout(text)) ?? above ?? []);
    const uncommitted = sources.filter(({ committed }) => committed === undefined);
    return inherited(uncommitted.map((line) => ({ ...line, added: line.added ?? NOBODY }))) ?? mark;
  };
  return { mark, ownerOf };
}

function weaveAligned(weave: Weave, next: readonly string[], writer: Writer): Weave {
  const { mark, loosen, fixer } = writer;
  const positions = weave.flatMap((line, index) => (line.live ? [index] : []));
  const keys = [liveLines(weave).map(withoutCarriageReturn), next.map(withoutCarriageReturn)] as const;
  const authors = weave.filter(({ live }) => live).map(({ added }) => added);
  // Whoever adds to a list, or takes from it, also changes the comma of a line that stays somebody else's.
  const alike = keys[0].length === keys[1].length ? loosen : (line: string) => loosen(line).replace(/,$/, "");
  const matches = slide(alignLoosely(...keys, alike), keys, (run) => awkwardness(run, authors, mark));
  const woven: Line[] = [];
  let [from, nextFrom] = [0, 0];
  for (const [i, j] of [...matches, [positions.length, next.length] as const]) {
    const to = positions[i] ?? weave.length;
    if (to > from || j > nextFrom) {
      for (const [stretch, incoming] of piecesOf(weave.slice(from, to), next.slice(nextFrom, j), fixer))
        for (const line of weaveGap(stretch, incoming, writer, woven.at(-1))) woven.push(line);
    }
    const [kept, text] = [weave[to], next[j]];
    if (kept && text !== undefined) woven.push(restyle(kept, text, fixer?.mark ?? mark));
    [from, nextFrom] = [to + 1, j + 1];
  }
  return woven;
}

/** People insert between others' blocks rather than into them, and delete whole blocks, most often their own. */
function awkwardness(
  { side, start, end, opposite }: Stretch,
  authors: readonly (Mark | undefined)[],
  mark: Mark,
): number {
  const isSameStep = (a?: Mark, b?: Mark): boolean => (a && stepOf(a)) === (b && stepOf(b));
  const cuts = (at: number): number => Number(authors[at] !== undefined && isSameStep(authors[at - 1], authors[at]));
  if (side === 1) return cuts(opposite);
  const deleted = authors.slice(start, end);
  const seams = deleted.filter((author, index) => index > 0 && !isSameStep(author, deleted[index - 1])).length;
  const isOwn = deleted.every((author) => author !== undefined && actorOf(author) === actorOf(mark));
  return 2 * (seams + cuts(start) + cuts(end)) + Number(!isOwn);
}

/** Neighbouring lines that a fixer rewrites one for one may each have another owner. */
function piecesOf(stretch: Weave, incoming: readonly string[], fixer: Fixer | undefined): [Weave, readonly string[]][] {
  const ends = fixer ? stretch.flatMap(({ live }, index) => (live ? index + 1 : [])) : [];
  const pieces = ends.map((end, index): [Weave, string[]] => [
    stretch.slice(ends[index - 1], index === ends.length - 1 ? undefined : end),
    incoming.slice(index, index + 1),
  ]);
  const isPaired =
    pieces.length > 1 &&
    pieces.length === incoming.length &&
    pieces.every(([lines, texts]) => isReworded(liveLines(lines), texts));
  return isPaired ? pieces : [[stretch, incoming]];
}

/** Replaces the live lines of a stretch by `incoming`. */
function weaveGap(stretch: Weave, incoming: readonly string[], { mark, loosen, fixer }: Writer, above?: Line): Line[] {
  const outgoing = stretch.filter(({ live }) => live);
  const essence = (lines: readonly string[]): string => lines.map(loosen).join("");
  const isRewrap = essence(outgoing.map(({ text }) => text)) === essence(incoming);
  const fixed = fixer?.ownerOf(outgoing, incoming, above);
  const added = isRewrap ? (inherited(outgoing) ?? { ...(fixer?.mark ?? mark), cosmetic: true }) : (fixed ?? mark);
  // The old lines are removed by the owner of the new ones, so that a commit or an undo takes both or neither.
  const removal =
    isRewrap || (fixed && incoming.length > 0) ? { ...added, cosmetic: true } : fixer && fixed ? fixer.mark : mark;
  const returning = new Map(revivals(stretch, incoming));
  const woven: Line[] = [];
  let next = 0;
  const addUpTo = (end: number): void => {
    for (const text of incoming.slice(next, end)) woven.push({ text, live: true, added });
    next = end;
  };
  // A removed line stands right before what replaced it, so new lines go no further down than they must.
  const settled = stretch.findLastIndex(({ live }, index) => live || returning.has(index)) + 1;
  for (const [index, line] of stretch.slice(0, settled).entries()) {
    const position = returning.get(index);
    if (position === undefined) woven.push(line.live ? remove(line, removal) : line);
    else {
      addUpTo(position);
      woven.push(revive(line, incoming[next++] as string, mark, added));
    }
  }
  addUpTo(incoming.length);
  return woven.concat(stretch.slice(settled));
}

/** Removed lines that come back. A lone brace or blank line among new ones is a coincidence, not a return. */
function revivals(stretch: Weave, incoming: readonly string[]): Match[] {
  if (incoming.length === 0 || stretch.every(({ live }) => live)) return [];
  const keys = stretch.map(({ text, live }) => (live ? "\0live" : withoutCarriageReturn(text)));
  const matches = align(keys, incoming.map(withoutCarriageReturn));
  if (matches.length === incoming.length) return matches;
  const runs: Match[][] = [];
  for (const match of matches) {
    const run = runs.at(-1);
    if (run?.at(-1)?.[1] === match[1] - 1) run.push(match);
    else runs.push([match]);
  }
  return runs.filter((run) => run.some(([, j]) => isWorded(incoming[j] ?? ""))).flat();
}

const actorOf = ({ by }: Mark): string => by.join(" ");

/** Marks are copied when a weave is stored, so this is what tells that two stand for one change. */
export const stepOf = (mark: Mark): string => `${actorOf(mark)} ${mark.at}`;

/** One change takes back another of the same author. So it may where nobody saw who made either, as with a stash. */
const undoes = (mark: Mark, earlier: Mark | undefined): boolean =>
  earlier !== undefined && (actorOf(earlier) === actorOf(mark) || (!isExact(mark) && !isExact(earlier)));

function remove(line: Line, mark: Mark): Line {
  const undoesRevival = line.removed && undoes(mark, line.revived) && !undoes(mark, line.removed);
  return { ...line, live: false, removed: undoesRevival ? line.removed : mark, revived: undefined };
}

/** Putting back a line that one has removed does not change its owner. Anybody else has written the line anew. */
function revive(line: Line, text: string, mark: Mark, added: Mark): Line {
  if (undoes(mark, line.removed)) return { ...line, text, live: true, revived: mark };
  const isUncommitted = line.added || line.committed === undefined;
  return { ...line, text, live: true, revived: mark, added: isUncommitted ? added : undefined };
}

export function restyle(line: Line, text: string, mark: Mark): Line {
  if (text === line.text) return line;
  const from = line.restyled?.from ?? line.text;
  return { ...line, text, restyled: text === from ? undefined : { ...mark, cosmetic: true, from } };
}

/** Lines that are only wrapped anew or fixed stay their authors'. */
function inherited(lines: Weave): Mark | undefined {
  const marks = lines.flatMap(({ added, text }) => (added && !added.cosmetic && isText(text) ? [added] : []));
  if (marks.length <= 1) return marks[0];
  const by = unique(marks.flatMap((mark) => mark.by));
  const doubt = by.length > 0 && marks.some((mark) => mark.doubt || mark.by.length === 0);
  return {
    by,
    presumed: doubt || marks.every(({ presumed }) => presumed) || undefined,
    doubt: doubt || undefined,
    at: Math.max(...marks.map(({ at }) => at)),
  };
}

/** One piece of uncommitted work in a weave that has been compared with a commit. */
export interface LineWork {
  readonly index: number;
  readonly how: "added" | "removed" | "restyled";
  readonly mark: Mark;
}

export function workIn(weave: Weave): LineWork[] {
  return weave.flatMap(({ text, live, added, removed, restyled, committed }, index): LineWork[] => {
    if (committed === undefined) return live ? [{ index, how: "added", mark: added ?? NOBODY }] : [];
    if (!live) return [{ index, how: "removed", mark: removed ?? NOBODY }];
    if (withoutCarriageReturn(text) === withoutCarriageReturn(committed) && !(restyled?.from === committed)) return [];
    return [{ index, how: "restyled", mark: restyled ?? { ...(added ?? NOBODY), cosmetic: true } }];
  });
}

/** The marks that make a file somebody's. Layout counts only where nothing else has changed. */
export function owningMarks(work: readonly LineWork[]): Mark[] {
  const marks = unique(work.map(({ mark }) => mark));
  const weighty = marks.filter(({ cosmetic }) => !cosmetic);
  return weighty.length > 0 ? weighty : marks;
}

/** The work that would be gone if the file became `next`. A line that only moves or is laid out anew is not. */
export function workLost(
  weave: Weave,
  next: readonly string[],
  mayBeFormatting = false,
  fixers?: Mark["fixers"],
): LineWork[] {
  const loosen = mayBeFormatting ? withoutLayout : withoutSpace;
  const probe: Mark = { by: ["\0"], at: 0, fixers };
  const tagged = weave.map((line, index) => ({ ...line, index, revived: undefined }));
  const after = weaveIn(tagged, next, probe, mayBeFormatting) as readonly (Line & { index?: number })[];
  const fates = new Map(after.map((line) => [line.index, line]));
  const arrivals = new Set(
    after.filter(({ live, index }) => live && index === undefined).map(({ text }) => loosen(text)),
  );
  const work = workIn(weave);
  const owning = new Set(owningMarks(work));
  return work.filter(({ index, how, mark }) => {
    const fate = fates.get(index);
    if (!fate || !owning.has(mark)) return false;
    if (how === "removed") return fate.live || (next.length === 0 && liveLines(weave).length > 0);
    if (how === "restyled") return !fate.live || fate.text === fate.committed;
    return !fate.live && (mark.cosmetic || !fate.removed?.cosmetic) && !arrivals.has(loosen(fate.text));
  });
}
