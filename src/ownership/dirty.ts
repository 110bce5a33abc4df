import type { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import type { DirtyPath } from "../system/git/dirty-paths.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Blame, Subject } from "./blame.ts";
import { type Owner, ownersFrom } from "./owner.ts";

export interface DirtyFile {
  readonly path: string;
  readonly staged: boolean;
  readonly untracked: boolean;
  /** Of the file and its staged content together. None for a generated file. */
  readonly owners: readonly Owner[];
}

/** All that `git status` shows of a tree, with staged content apart where it differs from the file. */
export function dirtySubjects(blame: Blame, tree: Tree, isWanted?: (path: string) => boolean): Subject[] {
  return rowsOf(blame, tree, isWanted).flatMap(({ path, staged, unstaged }) =>
    (staged && unstaged ? (["file", "staged"] as const) : (["file"] as const)).map((layer) => ({
      tree,
      path,
      layer,
    })),
  );
}

/** Who owns each dirty file of a tree. */
export function dirtyFiles(
  blame: Blame,
  sessions: Sessions,
  caller: Session | undefined,
  tree: Tree,
  isWanted?: (path: string) => boolean,
): DirtyFile[] {
  blame.prepare(dirtySubjects(blame, tree, isWanted));
  return rowsOf(blame, tree, isWanted).map(({ path, staged, untracked }) => {
    const layers = blame.isWork({ tree, path }) ? (["file", "staged"] as const) : [];
    const marks = layers.flatMap((layer) => blame.marks({ tree, path, layer }));
    return { path, staged, untracked, owners: ownersFrom(sessions, caller, marks) };
  });
}

const rowsOf = (blame: Blame, tree: Tree, isWanted = (_: string): boolean => true): DirtyPath[] =>
  blame.statuses
    .of(tree)
    .dirty.values()
    .filter(({ path, submodule }) => !submodule && isWanted(path));
