// Shortens one path's timeline without changing who owns any line of it.

import { isDeepStrictEqual } from "node:util";
import type { Blame } from "../../ownership/blame.ts";
import { handedWeave } from "../../ownership/hand-over.ts";
import { ignoredWorkIn } from "../../ownership/ignored-work.ts";
import { owningMarks, workIn } from "../../ownership/lines/weave.ts";
import { chainFor, type Question } from "../../ownership/timeline/chain.ts";
import { type HistoryEntry, versionAfter, withoutCheckpoints } from "../../ownership/timeline/history.ts";
import type { Handed, Seen } from "../../store/records.ts";
import { sameVersion } from "../../store/version.ts";
import type { Tree } from "../../system/git/trees.ts";
import type { StandingWork } from "./work.ts";

export interface Compaction {
  /** Whether a record must stay although it is old. */
  readonly isNeeded: (record: Seen | Handed) => boolean;
  /** It stands for old records that are not needed then, and takes the place of the last of them. */
  readonly summary?: Handed;
}

export function compact(work: StandingWork, tree: Tree, path: string, before: number): Compaction {
  const { blame } = work;
  const status = work.statusOf(tree);
  if (!status) return { isNeeded: ({ n, staged }) => n > 0 || staged === true };
  const dirty = status.dirty.get(path);
  const isUncommitted = dirty !== undefined || ignoredWorkIn(tree, status).files.includes(path);
  const history = blame.history(tree, path);
  // Without checkpoints, since `undo` replays every change.
  const inFull = (question: Question): Question => ({ ...question, history: withoutCheckpoints(question.history) });
  const open = [
    ...(isUncommitted
      ? [blame.questionAbout(tree, path, blame.question({ tree, path, layer: "file" }).content, { whole: true })]
      : []),
    ...(dirty?.staged && dirty.unstaged ? [blame.question({ tree, path, layer: "staged" })] : []),
  ].map(inFull);
  const held = work.heldQuestions(tree, path).map(inFull).map(rangeOf);
  const from = Math.min(...open.map((question) => rangeOf(question).from));
  const old = withoutCheckpoints(history).filter(({ at, n }) => at < before && n >= from);
  const summary = held.length === 0 ? summaryOf(blame, tree, open, old) : undefined;
  const isStaged = ({ staged, version }: Seen | Handed): boolean =>
    staged === true && dirty?.staged === true && sameVersion(version, dirty.index);
  const ranges = [...held, { from: summary ? summary.n + 1 : from, to: Number.POSITIVE_INFINITY }];
  return {
    summary,
    isNeeded: (record) =>
      isStaged(record) || ranges.some(({ from, to }) => from <= record.n && record.n <= to && record.n > 0),
  };
}

/** The numbers of the records that give the same answer as all of them. */
function rangeOf(question: Question): { from: number; to: number } {
  const { start, steps, base } = chainFor(question);
  const isFreshStart = sameVersion(start.version, base) && !start.handed;
  return { from: (isFreshStart ? steps[0] : undefined)?.n ?? start.n, to: (steps.at(-1) ?? start).n };
}

/** Undefined unless every question gets the same owners, line for line, from the summary as from the old entries. */
function summaryOf(
  blame: Blame,
  tree: Tree,
  open: readonly Question[],
  old: readonly HistoryEntry[],
): Handed | undefined {
  const [question] = open;
  const last = old.at(-1);
  if (!question || !last || (old.length === 1 && last.type === "handed")) return undefined;
  const { path, at, n } = last;
  const [subject, version] = [{ tree, path }, versionAfter(last)];
  const asked = { history: old, content: version, base: question.base };
  // Lines that the file no longer has, and that HEAD never had, are what the old versions were kept for.
  const weave = blame.weaveFor(subject, asked).filter(({ live, committed }) => live || committed !== undefined);
  const session = last.type === "change" ? last.author.by[0] : last.session;
  const lines = handedWeave(blame.contents, tree, { path, version, weave, base: blame.chainFor(subject, asked).base });
  const summary: Handed = { at, session, tree: tree.id, path, n, ...lines };
  const owners = (each: Question): string[] => {
    const woven = blame.weaveFor(subject, each);
    const work = workIn(woven);
    const owning = new Set(owningMarks(work));
    return work.map(({ index, how, mark }) =>
      JSON.stringify([woven[index]?.text, how, mark.by, Boolean(mark.presumed), Boolean(mark.doubt), owning.has(mark)]),
    );
  };
  const shortened = (each: Question): Question => ({
    ...each,
    history: [summary, ...each.history.filter((entry) => entry.n > n)],
  });
  return open.every((each) => isDeepStrictEqual(owners(shortened(each)), owners(each))) ? summary : undefined;
}
