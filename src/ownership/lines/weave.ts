// Every line that a file has had since it was last clean, in order, each with who added it and who removed it.
// Removed lines stay in place, so that a deletion has an owner, can be undone, and a line that comes back is known.

import { type Authorship, isExact } from "../../store/history.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { align, alignLoosely, type Match } from "./align.ts";
import { isText, withoutCarriageReturn, withoutLayout, withoutSpace } from "./lines.ts";
import { type Run, slide } from "./slide.ts";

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
  /** Who brought it back. Should they remove it again, they have only undone that. */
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

/** The weave after the file became `next`. */
export function weaveIn(weave: Weave, next: readonly string[], mark: Mark, mayBeFormatting = false): Weave {
  const loosen = mayBeFormatting ? withoutLayout : withoutSpace;
  const places = weave.flatMap((line, index) => (line.live ? [index] : []));
  const keys = [liveLines(weave).map(withoutCarriageReturn), next.map(withoutCarriageReturn)] as const;
  const authors = weave.filter(({ live }) => live).map(({ added }) => added);
  const matches = slide(alignLoosely(...keys, loosen), keys, (run) => awkwardness(run, authors, mark));
  const woven: Line[] = [];
  let [from, nextFrom] = [0, 0];
  for (const [i, j] of [...matches, [places.length, next.length] as const]) {
    const to = places[i] ?? weave.length;
    if (to > from || j > nextFrom) {
      for (const line of weaveGap(weave.slice(from, to), next.slice(nextFrom, j), mark, loosen)) woven.push(line);
    }
    const [kept, text] = [weave[to], next[j]];
    if (kept && text !== undefined) woven.push(restyle(kept, text, mark));
    [from, nextFrom] = [to + 1, j + 1];
  }
  return isExact(mark) ? woven : withoutRewinds(woven, mark);
}

/** People insert between others' blocks rather than into them, and delete whole blocks, most often their own. */
function awkwardness({ side, start, end, opposite }: Run, authors: readonly (Mark | undefined)[], mark: Mark): number {
  const isSameStep = (a?: Mark, b?: Mark): boolean => (a && stepOf(a)) === (b && stepOf(b));
  const cuts = (at: number): number => Number(authors[at] !== undefined && isSameStep(authors[at - 1], authors[at]));
  if (side === 1) return cuts(opposite);
  const deleted = authors.slice(start, end);
  const seams = deleted.filter((author, index) => index > 0 && !isSameStep(author, deleted[index - 1])).length;
  const isOwn = deleted.every((author) => author !== undefined && actorOf(author) === actorOf(mark));
  return 2 * (seams + cuts(start) + cuts(end)) + Number(!isOwn);
}

/** Replaces the live lines of a stretch by `incoming`. */
function weaveGap(stretch: Weave, incoming: readonly string[], mark: Mark, loosen: (line: string) => string): Line[] {
  const outgoing = stretch.filter(({ live }) => live);
  const essence = (lines: readonly string[]): string => lines.map(loosen).join("");
  const isRewrap = essence(outgoing.map(({ text }) => text)) === essence(incoming);
  const added = isRewrap ? (inherited(outgoing) ?? { ...mark, cosmetic: true }) : mark;
  // The old wrapping goes in the name of whoever has the new one, so that the two are committed or undone together.
  const removal = isRewrap ? { ...added, cosmetic: true } : mark;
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
    const place = returning.get(index);
    if (place === undefined) woven.push(line.live ? remove(line, removal) : line);
    else {
      addUpTo(place);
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
  return runs.filter((run) => run.some(([, j]) => /\w/.test(incoming[j] ?? ""))).flat();
}

const actorOf = ({ by }: Mark): string => by.join(" ");

/** Marks are copied when a weave is stored, so this is what tells that two stand for one change. */
export const stepOf = (mark: Mark): string => `${actorOf(mark)} ${mark.at}`;

/** Calls that overlap are recorded out of order. That shows as nobody taking a change back before it was even made. */
const isRewind = (undoing: Mark | undefined, made: Mark | undefined): boolean =>
  undoing?.by.length === 0 && made !== undefined && made.by.length > 0 && undoing.at <= made.at;

const undoes = (mark: Mark, earlier: Mark | undefined, author: Mark | undefined): boolean =>
  earlier !== undefined && (actorOf(earlier) === actorOf(mark) || (!isExact(mark) && isRewind(earlier, author)));

/** A rewound line that comes back a little out of place is still its author's. */
function withoutRewinds(weave: Weave, mark: Mark): Weave {
  const rewound = groupBy(
    weave.filter(({ live, removed, added }) => !live && isRewind(removed, added)),
    ({ text }) => text,
  );
  if (rewound.size === 0) return weave;
  const found = new Set<Line | undefined>();
  const rejoined = weave.map((line) => {
    const original = line.live && line.added === mark ? rewound.get(line.text)?.shift() : undefined;
    found.add(original);
    return original ? { ...line, added: original.added } : line;
  });
  return rejoined.filter((line) => !found.has(line));
}

function remove(line: Line, mark: Mark): Line {
  const undoesRevival = line.removed && undoes(mark, line.revived, line.removed);
  return { ...line, live: false, removed: undoesRevival ? line.removed : mark, revived: undefined };
}

/** Whoever removed a line and puts it back has only handled it. Anybody else has written it anew. */
function revive(line: Line, text: string, mark: Mark, added: Mark): Line {
  if (undoes(mark, line.removed, line.added)) return { ...line, text, live: true, removed: undefined };
  return {
    ...line,
    text,
    live: true,
    revived: mark,
    added: line.added || line.committed === undefined ? added : undefined,
  };
}

function restyle(line: Line, text: string, mark: Mark): Line {
  if (text === line.text) return line;
  const from = line.restyled?.from ?? line.text;
  return { ...line, text, restyled: text === from ? undefined : { ...mark, cosmetic: true, from } };
}

/** Lines that are only wrapped anew stay their authors'. */
function inherited(lines: Weave): Mark | undefined {
  const marks = lines.flatMap(({ added, text }) => (added && !added.cosmetic && isText(text) ? [added] : []));
  if (marks.length <= 1) return marks[0];
  return {
    by: unique(marks.flatMap(({ by }) => by)),
    presumed: marks.every(({ presumed }) => presumed) || undefined,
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
export function workLost(weave: Weave, next: readonly string[], mayBeFormatting = false): LineWork[] {
  const loosen = mayBeFormatting ? withoutLayout : withoutSpace;
  const probe: Mark = { by: ["\0"], at: 0 };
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
