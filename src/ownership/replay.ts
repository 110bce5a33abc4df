// From a file's history to its weave. Whatever happened between two entries was seen by nobody, and is unowned.
import { type Contents, sameVersion, type Version } from "../store/contents.ts";
import {
  type CarryEntry,
  type ChangeEntry,
  isLink,
  isProvisional,
  type Link,
  type PathEntry,
} from "../store/history.ts";
import { FORMAT_VERSION } from "../system/state/state.ts";
import { compareWith } from "./lines/compare.ts";
import { linesOf, withoutSpace } from "./lines/lines.ts";
import { type Mark, NOBODY, startWeave, type Weave, weaveIn } from "./lines/weave.ts";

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

const isCarry = (start: Chain["start"]): start is CarryEntry => start !== null && "weave" in start;

export function chainFor({ history, content, base, tail, splitAt }: Question): Chain {
  const links = relevantLinks(history, content, base);
  const [first] = links;
  const start = first === undefined ? base : first.type === "carry" ? first : first.before;
  const steps: Step[] = [];
  let at = isCarry(start) ? start.after : start;
  const stepTo = (to: Version | null, mark: Mark, mayBeFormatting?: boolean): void => {
    if (sameVersion(at, to)) return;
    steps.push({ to, mark, mayBeFormatting });
    at = to;
  };
  for (const link of links) {
    if (link.type === "carry") continue;
    stepTo(link.before, { by: [], at: link.since });
    stepTo(link.after, { by: link.by, presumed: link.presumed, at: link.at }, link.mayBeFormatting);
  }
  stepTo(content, tail ?? { by: [], at: (links.at(-1)?.at ?? 0) + 1 });
  return { start, steps: condensed(steps, splitAt), base };
}

const MOST_STEPS_APART = 16;

/** One diff for a run of one author's changes is cheaper, but less sure of where they were made. */
function condensed(steps: readonly Step[], splitAt = 0): readonly Step[] {
  const continues = (step: Step, next: Step | undefined): boolean =>
    next !== undefined &&
    isSameAuthor(step.mark, next.mark) &&
    step.mayBeFormatting === next.mayBeFormatting &&
    step.mark.at < splitAt === next.mark.at < splitAt;
  const runs = steps.filter((step, index) => !continues(step, steps[index + 1]));
  return runs.length === 1 || steps.length > MOST_STEPS_APART ? runs : steps;
}

/** From the last time that the file was clean or was handed over, to the last time that it held `content`. */
function relevantLinks(history: readonly PathEntry[], content: Version | null, base: Version | null): Link[] {
  const all = history.filter(isLink);
  const sinceCarry = all.slice(
    Math.max(
      0,
      all.findLastIndex(({ type }) => type === "carry"),
    ),
  );
  const lastLeft = sinceCarry.findLastIndex(({ after }) => sameVersion(after, content));
  const lastFound = sinceCarry.findLastIndex((link) => isProvisional(link) && sameVersion(link.before, content));
  const links = withoutDeadEnds(
    sinceCarry.slice(0, lastLeft >= 0 ? lastLeft + 1 : lastFound >= 0 ? lastFound : undefined),
  );
  // A call's two entries may come after those of the calls that overtook it.
  const cleanAfter = links.findLastIndex(
    (link, index) => link.type === "change" && sameVersion(link.after, base) && !isSameCall(link, links[index + 1]),
  );
  // Calls that overlapped may both have begun on the clean file.
  const cleanBefore = links.findLastIndex(
    (link, index) =>
      link.type === "change" && sameVersion(link.before, base) && (links[index - 1]?.at ?? 0) <= link.since,
  );
  return links.slice(Math.max(0, cleanAfter + 1, cleanBefore));
}

/** Provisional entries count for nothing where the next record starts from before them: they were undone, or it covers them. */
function withoutDeadEnds(links: readonly Link[]): Link[] {
  const kept: Link[] = [];
  for (const link of links) {
    if (link.type === "change" && !link.provisional) {
      const settled = kept.findLastIndex((earlier) => !isProvisional(earlier));
      const fork = kept
        .slice(settled + 1)
        .findIndex((open) => isProvisional(open) && sameVersion(open.before, link.before));
      if (fork >= 0) kept.splice(settled + 1 + fork);
    }
    kept.push(link);
  }
  return kept;
}

const isSameCall = (a: ChangeEntry, b: Link | undefined): boolean => b?.type === "change" && a.call === b.call;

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
  const texts = steps.map(({ to }) => linesOf(contents, to));
  const woven = (lines: Weave): Weave =>
    steps.reduce(
      (weave, { mark, mayBeFormatting }, index) => weaveIn(weave, texts[index] ?? [], mark, mayBeFormatting),
      lines,
    );
  if (first.base !== undefined && sameVersion(first.base, base)) return woven(first.lines);
  const committed = linesOf(contents, base);
  const compared = compareWith(first.lines, committed);
  // Comparing first leaves less to guess, but is right only while none of the steps has been committed.
  return isAhead(compared, texts) ? compareWith(woven(first.lines), committed) : woven(compared);
}

/** Whether the commit has lines that only came with later texts. A brace counts only where there is nothing else. */
function isAhead(compared: Weave, texts: readonly (readonly string[])[]): boolean {
  const missing = compared.flatMap(({ live, committed }) =>
    live || committed === undefined ? [] : withoutSpace(committed),
  );
  const worded = missing.filter((line) => /\w/.test(line));
  const signs = new Set(worded.length > 0 ? worded : missing);
  return signs.size > 0 && texts.some((text) => text.some((line) => signs.has(withoutSpace(line))));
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
export const storeComparedWeave = (contents: Contents, lines: Weave, base: Version | null | undefined): string =>
  store(contents, { lines, base });

const store = (contents: Contents, beginning: Beginning): string =>
  contents.put(Buffer.from(JSON.stringify({ v: FORMAT_VERSION, ...beginning })));

function readWeave(contents: Contents, { weave, after }: CarryEntry): Beginning {
  const bytes = contents.read(weave);
  return bytes ? JSON.parse(bytes.toString()) : { lines: startWeave(linesOf(contents, after)) };
}
