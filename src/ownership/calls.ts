// What open calls mean for one tree or path.
import type { Sessions } from "../sessions/registry.ts";
import { LONGEST_CALL, type OpenCall } from "../store/open-calls.ts";
import type { Authorship, CallInTree, Intent, Opened, Target } from "../store/records.ts";
import { unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";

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
    here.flatMap(({ call, part: { opaque, changesCheckout }, targetFor }): Intent[] => {
      const { id, session, destructive, rewrite, clock } = call;
      const target = targetFor(path);
      const { edit, byGit, from, to } = target ?? { byGit: true };
      const write = target || (leftByGit && changesCheckout) ? { edit, byGit, from, to } : undefined;
      // A file can turn dirty with no write, when HEAD, the index or the ignore rules change around it.
      const mayHaveWritten = target || ((write || opaque || destructive) && clock <= changedAt);
      return mayHaveWritten ? [{ call: id, session, write, opaque, destructive, rewrite }] : [];
    });
}

/** This call's session and, for a presumption, every other whose opaque call is running in the tree. */
export function makersOf(call: Opened, others: readonly Opened[], tree: Tree, exact: boolean): Authorship {
  const calls = exact ? [call] : [call, ...others.filter((other) => partIn(other, tree)?.opaque)];
  return { by: unique(calls.flatMap(({ session }) => session ?? [])).sort(), presumed: !exact || undefined };
}
