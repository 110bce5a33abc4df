import type { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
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
export function dirtySubjects(blame: Blame, tree: Tree): Subject[] {
  return [...blame.statuses.of(tree).dirty.values()]
    .filter(({ submodule }) => !submodule)
    .flatMap(({ path, staged, unstaged }) =>
      (staged && unstaged ? (["file", "staged"] as const) : (["file"] as const)).map((layer) => ({
        tree,
        path,
        layer,
      })),
    );
}

/** Who owns each dirty file of a tree. */
export function dirtyFiles(blame: Blame, sessions: Sessions, caller: Session | undefined, tree: Tree): DirtyFile[] {
  blame.prepare(dirtySubjects(blame, tree));
  return [...blame.statuses.of(tree).dirty.values()]
    .filter(({ submodule }) => !submodule)
    .map(({ path, staged, untracked }) => {
      const layers = blame.isWork({ tree, path }) ? (["file", "staged"] as const) : [];
      const marks = layers.flatMap((layer) => blame.marks({ tree, path, layer }));
      return { path, staged, untracked, owners: ownersFrom(sessions, caller, marks) };
    });
}
