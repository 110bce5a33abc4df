// From a file's history to its weave. Whatever happened between two entries was seen by nobody, and is unowned.
import { type Contents, sameVersion, type Version } from "../snapshots/contents.ts";
import type { CarryEntry, ChangeEntry, PathEntry } from "../snapshots/history.ts";
import { FORMAT_VERSION } from "../state/state.ts";
import { compareWith } from "./compare.ts";
import { linesOf } from "./lines.ts";
import { type Mark, NOBODY, startWeave, type Weave, weaveIn } from "./weave.ts";

/** Whose is `content`, as far as it differs from `base`? */
export interface Question {
  readonly history: readonly PathEntry[];
  readonly content: Version | null;
  readonly base: Version | null;
  /** Who made the last step to `content`, where the history does not reach it. */
  readonly tail?: Mark;
  /** No step runs across this time, so that what came after it can be told apart. */
  readonly splitAt?: number;
}

interface Step {
  readonly to: Version | null;
  readonly mark: Mark;
  readonly mayBeFormatting?: boolean;
}

/** The part of a history that explains some content. */
export interface Chain {
  readonly start: Version | null | CarryEntry;
  readonly steps: readonly Step[];
  readonly base: Version | null;
}

type Link = ChangeEntry | CarryEntry;

const isCarry = (start: Chain["start"]): start is CarryEntry => start !== null && "weave" in start;

export function chainFor({ history, content, base, tail, splitAt }: Question): Chain {
  const links = relevantLinks(history, content, base);
  const [first] = links;
  const start = first === undefined ? base : first.type === "carry" ? first : first.before;
  const steps: Step[] = [];
  let at = isCarry(start) ? start.after : start;
  const stepTo = (to: Version | null, mark: Mark, mayBeFormatting?: boolean): void => {
    if (sameVersion(at, to)) return;
    const last = steps.at(-1);
    const acrossSplit = last && splitAt !== undefined && last.mark.at < splitAt !== mark.at < splitAt;
    // Diffing once for a run of one author's changes keeps a long history cheap.
    if (last && !acrossSplit && isSameAuthor(last.mark, mark) && last.mayBeFormatting === mayBeFormatting) steps.pop();
    steps.push({ to, mark, mayBeFormatting });
    at = to;
  };
  for (const link of links) {
    if (link.type === "carry") continue;
    stepTo(link.before, { by: [], at: link.since });
    stepTo(link.after, { by: link.by, presumed: link.presumed, at: link.at }, link.mayBeFormatting);
  }
  stepTo(content, tail ?? { by: [], at: (links.at(-1)?.at ?? 0) + 1 });
  return { start, steps, base };
}

/** From the last time that the file was clean or was handed over, to the last time that it held `content`. */
function relevantLinks(history: readonly PathEntry[], content: Version | null, base: Version | null): Link[] {
  const all = history.filter((entry): entry is Link => entry.type === "change" || entry.type === "carry");
  const sinceCarry = all.slice(
    Math.max(
      0,
      all.findLastIndex(({ type }) => type === "carry"),
    ),
  );
  const end = sinceCarry.findLastIndex(({ after }) => sameVersion(after, content));
  const links = end < 0 ? sinceCarry : sinceCarry.slice(0, end + 1);
  const cleanAfter = links.findLastIndex((link) => link.type === "change" && sameVersion(link.after, base));
  // Calls that overlapped may both have begun on the clean file.
  const cleanBefore = links.findLastIndex(
    (link, index) =>
      link.type === "change" && sameVersion(link.before, base) && (links[index - 1]?.at ?? 0) <= link.since,
  );
  return links.slice(Math.max(0, cleanAfter + 1, cleanBefore));
}

const isSameAuthor = (a: Mark, b: Mark): boolean => a.by.join(" ") === b.by.join(" ") && !a.presumed === !b.presumed;

/** The one author of a chain, where that is plain without reading any content. */
export function soleMark({ start, steps, base }: Chain): Mark | undefined {
  return !isCarry(start) && sameVersion(start, base) && steps.length === 1 ? steps[0]?.mark : undefined;
}

export const blobsOf = ({ start, steps, base }: Chain): string[] =>
  [isCarry(start) ? { blob: start.weave } : start, base, ...steps.map(({ to }) => to)].flatMap(
    (version) => version?.blob ?? [],
  );

/** The chain's weave, compared with its base. */
export function replay(contents: Contents, chain: Chain): Weave {
  const { start, steps, base } = chain;
  contents.prefetch(blobsOf(chain));
  const first = isCarry(start) ? readWeave(contents, start) : cleanWeave(contents, start);
  const weave = steps.reduce(
    (woven, { to, mark, mayBeFormatting }) => weaveIn(woven, linesOf(contents, to), mark, mayBeFormatting),
    first.lines,
  );
  return first.base !== undefined && sameVersion(first.base, base)
    ? weave
    : compareWith(weave, linesOf(contents, base));
}

interface Beginning {
  readonly lines: Weave;
  /** What the lines have been compared with, if anything. */
  readonly base?: Version | null;
}

const cleanWeave = (contents: Contents, base: Version | null): Beginning => ({
  lines: startWeave(linesOf(contents, base)).map((line) => ({ ...line, committed: line.text })),
  base,
});

/** Stores a weave for a `carry` entry. Unowned lines stay so, and committed ones are `handler`'s where they turn out new. */
export function storeWeave(contents: Contents, weave: Weave, handler: Mark): string {
  const lines = weave.map(({ committed, added, ...line }) => ({
    ...line,
    added: added ?? (committed === undefined ? NOBODY : handler),
  }));
  return store(contents, { lines });
}

/** For a file that stays in its place. For as long as HEAD has `base`, which lines are committed is not worked out again. */
export const storeComparedWeave = (contents: Contents, lines: Weave, base: Version | null): string =>
  store(contents, { lines, base });

const store = (contents: Contents, beginning: Beginning): string =>
  contents.put(Buffer.from(JSON.stringify({ v: FORMAT_VERSION, ...beginning })));

function readWeave(contents: Contents, { weave, after }: CarryEntry): Beginning {
  const bytes = contents.read(weave);
  return bytes ? JSON.parse(bytes.toString()) : { lines: startWeave(linesOf(contents, after)) };
}
