// One party's share of a tree's uncommitted work.

import type { Blame, Subject } from "../../ownership/blame.ts";
import type { IsChosen, Tangle } from "../../ownership/lines/split.ts";
import { type Mark, workIn } from "../../ownership/lines/weave.ts";
import { ownersFrom } from "../../ownership/owner.ts";
import { chainFor, soleMark } from "../../ownership/timeline/chain.ts";
import { touchedFiles } from "../../sessions/activity.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import type { Authorship } from "../../store/records.ts";
import { unique } from "../../system/collections.ts";
import type { DirtyPath } from "../../system/git/dirty-paths.ts";
import type { Tree } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import { listed, shown } from "../../system/text.ts";
import { presentTrees } from "../saved/trees.ts";
import { absolutePath, isSelected, type NamedOwner, named, ownerTitle, pathsIn, type Requester } from "./requester.ts";

/** The marks whose authors all pass the test, as their work is held now. */
export const madeBy =
  (sessions: Sessions, test: (holder: Session) => boolean): IsChosen =>
  ({ by, doubt }) =>
    by.length > 0 &&
    !doubt &&
    by.every((id) => {
      const holder = sessions.holderOf(id);
      return holder !== undefined && test(holder);
    });

/** A session's own marks and those that it has inherited, or for the person those that nobody recorded. None in doubt. */
export function workOf(sessions: Sessions, session: Session | undefined): IsChosen {
  if (!session) return ({ by }) => by.length === 0;
  return ({ by, doubt }) =>
    by.length > 0 && !doubt && by.every((id) => id === session.id || sessions.holderOf(id)?.id === session.id);
}

/** The chosen marks, and those that would be but for the doubt. */
export const withDoubt =
  (isChosen: IsChosen): IsChosen =>
  (mark) =>
    isChosen(mark) || (mark.doubt === true && [mark.by, []].some((by) => isChosen({ ...mark, by, doubt: false })));

/** This tree, and any other in which the session has changed a file. */
export function treesWorkedIn({ scope }: Requester, tree: Tree, session: Session | undefined): Tree[] {
  const roots = unique(session ? [session.home, ...touchedFiles(scope, session.id).map(({ root }) => root)] : []);
  return [tree, ...presentTrees(scope).filter(({ root }) => root !== tree.root && roots.includes(root))];
}

/** The dirty files at or under the paths, looked up together. */
export function dirtyIn(blame: Blame, tree: Tree, paths: readonly string[]): DirtyPath[] {
  const dirty = blame.statuses
    .of(tree)
    .dirty.values()
    .filter(({ path }) => isSelected(path, paths));
  blame.prepare(dirty.filter(({ submodule }) => !submodule).map(({ path }) => ({ tree, path, layer: "file" })));
  return dirty;
}

/** Where a word may be a session or a path, a session's whole name or id comes first. */
export function namesPath({ scope, sessions }: Requester, blame: Blame, tree: Tree, word: string): boolean {
  if (sessions.all().some(({ id, name }) => word === id || word === name)) return false;
  if (word.includes("/") || lstat(absolutePath(scope, word))) return true;
  return pathsIn(scope, tree, [word]).some((path) => dirtyIn(blame, tree, [path]).length > 0);
}

/** The marks on a path's content, on disk and in the index. */
export const marksOnPath = (blame: Blame, tree: Tree, path: string): Mark[] =>
  (["file", "staged"] as const).flatMap((layer) => blame.marks({ tree, path, layer }));

/** Every mark on it, those for layout too. */
export function allMarks(blame: Blame, subject: Subject): Mark[] {
  const sole = soleMark(chainFor(blame.question(subject)));
  return sole ? [sole] : unique(workIn(blame.weave(subject)).map(({ mark }) => mark));
}

export const ownersOf = ({ sessions, caller }: Requester, marks: readonly Authorship[]): NamedOwner[] =>
  ownersFrom(sessions, caller, marks).map(named);

export interface NamedTangle {
  readonly path: string;
  /** Absent when it is the whole file. */
  readonly lines?: readonly [number, number];
  readonly with: readonly NamedOwner[];
}

export const namedTangles = (who: Requester, path: string, tangles: readonly Tangle[]): NamedTangle[] =>
  tangles.map(({ lines, others }) => ({ path, lines, with: ownersOf(who, others) }));

/** `src/a.ts lines 3-5 (with "fix-login")` */
export function tanglesTitle(tangles: readonly NamedTangle[]): string {
  const titles = tangles.map(({ path, lines, with: others }) => {
    const range = !lines ? "" : lines[0] === lines[1] ? ` line ${lines[0]}` : ` lines ${lines.join("-")}`;
    return `${shown(path)}${range} (with ${listed(others.map(ownerTitle))})`;
  });
  return listed(titles, "; ");
}

/** The files with work that would be chosen, were it not in doubt. */
export function doubtfulAmong(blame: Blame, tree: Tree, dirty: Iterable<DirtyPath>, isChosen: IsChosen): string[] {
  const isDoubtful = (mark: Mark): boolean => !isChosen(mark) && withDoubt(isChosen)(mark);
  return [...dirty].flatMap(({ path, submodule }) =>
    !submodule && marksOnPath(blame, tree, path).some(isDoubtful) ? path : [],
  );
}
