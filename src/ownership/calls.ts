// What open calls mean for one tree or path.

import { join } from "node:path";
import type { Sessions } from "../sessions/registry.ts";
import { LONGEST_CALL, type OpenCall } from "../store/open-calls.ts";
import type { Authorship, CallInTree, ClosedWrite, Intent, Opened, Outcome, Seen, Target } from "../store/records.ts";
import type { Repository } from "../store/scope.ts";
import { record } from "../store/timelines.ts";
import { groupBy, unique, uniqueBy } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import { isInAreas } from "./bounds.ts";
import { isNamed } from "./named-paths.ts";
import { inBursts } from "./timeline/bursts.ts";

/** Enough for any command that names its files. */
const MOST_SAVED_FIRST = 2000;

/** A dead session's call writes no more, and neither does one that was interrupted hours ago. */
export function isRunning(sessions: Sessions, { session: id, at }: Opened): boolean {
  if (sessions.scope.runtime.now() - at >= LONGEST_CALL) return false;
  const session = id === undefined ? undefined : sessions.find(id);
  return id === undefined || (session !== undefined && sessions.isActive(session));
}

export const partIn = (call: Opened, tree: Pick<Tree, "id">): CallInTree | undefined =>
  call.trees.find((part) => part.tree.id === tree.id);

/** Only such a call is presumed to commit, stash or stage. */
export const isUnbounded = (part: CallInTree | undefined): boolean => Boolean(part?.opaque && !part.bounded);

/** The files that a call writes itself. They may be clean or ignored, and so in no dirty set. */
export const savedFirst = (targets: readonly Target[]): string[] =>
  unique(targets.flatMap(({ folder, byGit, path }) => (folder || byGit ? [] : path))).slice(0, MOST_SAVED_FIRST);

/** Finds the last prediction for a path, which is the one that leaves its content. */
export function targetFinder(targets: readonly Target[]): (path: string) => Target | undefined {
  const positions = new Map(targets.map(({ path, folder }, position) => [folder ? `${path}/` : path, position]));
  return (path) => {
    const folders = path.split("/").map((_, depth, parts) => `${parts.slice(0, depth + 1).join("/")}/`);
    return targets[Math.max(...[path, "/", ...folders].map((key) => positions.get(key) ?? -1))];
  };
}

export interface FileFacts {
  readonly path: string;
  /** By the file system's clock. */
  readonly changedAt: number;
  /** Only git can have left it so: it is in conflict, or staged by an operation that has stopped. */
  readonly leftByGit?: boolean;
}

/** For each path, what those of the calls that could have changed it were to do there. */
export function intentFinder(calls: readonly OpenCall[], tree: Tree): (file: FileFacts) => Intent[] {
  const here = calls.flatMap((call) => {
    const part = partIn(call, tree);
    return part ? { call, part, targetFor: targetFinder(part.targets) } : [];
  });
  return ({ path, changedAt, leftByGit }) =>
    here.flatMap(({ call, part, targetFor }): Intent[] => {
      const { opaque, bounded, changesCheckout } = part;
      const { id, session, destructive, rewrite, unattended, background, clock } = call;
      const target = targetFor(path);
      const { edit, byGit, from, to } = target ?? { byGit: true };
      const write = target || (leftByGit && changesCheckout) ? { edit, byGit, from, to } : undefined;
      // A file can turn dirty with no write, when HEAD, the index or the ignore rules change around it.
      const mayHaveWritten = target || ((write || opaque || destructive) && clock <= changedAt);
      if (!mayHaveWritten) return [];
      const named = isNamed(part.named ?? [], path) || isInAreas(part.writes, path) || undefined;
      const fixes = isInAreas(part.fixes, path) || undefined;
      const flags = { opaque, bounded, named, fixes, destructive, rewrite, unattended, background };
      return [{ call: id, session, write, ...flags }];
    });
}

/** This call's session and, for a presumption, every other whose opaque call is running in the tree. */
export function makersOf(call: Opened, others: readonly Opened[], tree: Tree, exact: boolean): Authorship {
  const calls = exact ? [call] : [call, ...others.filter((other) => isUnbounded(partIn(other, tree)))];
  return { by: unique(calls.flatMap(({ session }) => session ?? [])).sort(), presumed: !exact || undefined };
}

/** `seen` is what was seen meanwhile. The call's file stays until the caller removes it. */
export function recordClosed(
  { state, runtime }: Repository,
  call: Opened,
  outcome: Outcome,
  seen: readonly Seen[],
): void {
  const { id, session, trees } = call;
  const predicted = trees.flatMap(({ tree, targets }) =>
    targets.flatMap(({ path, edit, byGit, from, to }) =>
      to && !byGit ? { tree: tree.id, path, write: { edit, from, to } } : [],
    ),
  );
  const observed = seen.flatMap(({ tree, path, during, staged }) => {
    const write = staged ? undefined : during.find((intent) => intent.call === id)?.write;
    return write ? { tree, path, write } : [];
  });
  const own = seen.filter(({ n, during }) => n > 0 && during.some((intent) => intent.call === id));
  const late = [...groupBy(own, ({ tree }) => tree).values()].flatMap((ofTree) =>
    [...inBursts(ofTree)].filter(({ byProgram }) => !byProgram),
  );
  const keyOf = ({ tree, path }: Pick<Seen, "tree" | "path">): string => `${tree}\0${path}`;
  const bursts = groupBy(late, keyOf);
  const writes = uniqueBy<ClosedWrite>(
    [...predicted, ...observed, ...late.map(({ tree, path }) => ({ tree, path }))],
    keyOf,
  ).map((each) => ({
    ...each,
    byProgram: bursts.get(keyOf(each))?.map(({ n }) => n),
  }));
  record(state, [{ type: "closed", at: runtime.now(), id, session, outcome, writes }]);
}

/** The outermost folder above a file that was made since one of these calls began, where the file system keeps that. */
export function newFolderOf(calls: readonly OpenCall[], tree: Tree, file: string): string | undefined {
  const since = Math.min(...calls.flatMap((call) => (partIn(call, tree)?.opaque && call.clock > 0 ? call.clock : [])));
  const isNew = (folder: string): boolean => (lstat(folder)?.birthtimeMs ?? 0) >= since;
  const folders = file
    .split("/")
    .map((_, depth, parts) => parts.slice(0, depth).join("/"))
    .slice(1);
  // Some file systems give the time of the last change as the time of birth, and git's own folder changes all the time.
  const keepsBirths = (): boolean => lstat(tree.commonDir)?.birthtimeMs !== lstat(tree.commonDir)?.ctimeMs;
  return folders.find((folder) => isNew(join(tree.root, folder)) && keepsBirths());
}
