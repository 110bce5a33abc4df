// Linked trees that have been removed, and how one comes back with its branch.

import type { SnapshotRecord } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { uniqueBy } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import { branchesOf } from "../../system/git/branches.ts";
import { branchHeldBy, gitDirOf, gitOf, type Head, type Tree, treeAt, treesOf } from "../../system/git/trees.ts";
import { isWithin, namesIn } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import { unpack } from "./refs.ts";
import type { Saved, SavedCall } from "./saved.ts";

export interface RemovedTree {
  readonly root: string;
  /** Absent if it was detached, or if another tree has the branch now. */
  readonly branch?: string;
  readonly commit: string;
  /** The last call that saw it. */
  readonly call: Pick<SavedCall, "id" | "at">;
  /** The last snapshot of its whole dirty set. Absent if its folder went before any was taken. */
  readonly snapshot?: SnapshotRecord;
}

/** A tree's HEAD, as one call saved it. */
interface SavedHead {
  readonly root: string;
  readonly call: SavedCall;
  readonly head: () => Head | undefined;
}

export const presentTrees = ({ commonDir }: Repository): Tree[] =>
  treesOf(commonDir).filter(({ root }) => gitDirOf(root));

/** Newest first. */
export function removedTrees(saved: Saved): RemovedTree[] {
  const { runtime, commonDir } = saved.repo;
  const present = presentTrees(saved.repo);
  const heads = saved.calls().flatMap((call) => headsSavedBy(saved, call));
  const gone = uniqueBy(heads, ({ root }) => root).filter(({ root }) => !present.some((other) => other.root === root));
  return gone.flatMap(({ root, call, head }) => {
    const last = head();
    if (!last?.commit) return [];
    const branch = present.some((tree) => branchHeldBy(runtime, tree) === last.branch) ? undefined : last.branch;
    const commit = (branch && branchesOf(runtime, commonDir).get(branch)) || last.commit;
    const snapshot = saved.treeSnapshots().find((entry) => entry.root === root);
    return [{ root, branch, commit, call: { id: call.id, at: call.at }, snapshot }];
  });
}

/** A tree whose folder is gone has no snapshot when git's record of it is dropped, only its saved commits. */
const headsSavedBy = (saved: Saved, call: SavedCall): SavedHead[] => [
  ...call.snapshots.flatMap((entry) =>
    entry.manifest && entry.tree !== "." ? { root: entry.root, call, head: () => saved.manifest(entry)?.head } : [],
  ),
  ...call.refs.flatMap(({ root, ref, tip }) =>
    root ? { root, call, head: () => ({ branch: /^refs\/heads\/(.+)/.exec(ref)?.[1], commit: tip }) } : [],
  ),
];

/** The removed tree that held a file, unless a tree that is there now lies deeper. */
export function removedTreeAt(saved: Saved, file: string): RemovedTree | undefined {
  const present = treeAt(file, saved.repo.runtime.env)?.root ?? "";
  return removedTrees(saved).find(({ root }) => isWithin(file, root) && root.length > present.length);
}

/** Checks it out again, without its uncommitted files. */
export function addAgain(repo: Repository, { root, branch, commit }: RemovedTree): Tree {
  if (namesIn(root).length > 0)
    throw new Refusal(`${shown(root)} is in use`, "Move it away, and run the command again.");
  const git = gitOf(repo.runtime, repo.commonDir);
  unpack(repo, commit);
  const isNew = branch !== undefined && !branchesOf(repo.runtime, repo.commonDir).has(branch);
  const how = branch === undefined ? ["--detach"] : isNew ? ["--no-track", "-b", branch] : [];
  // A tree whose folder was only deleted is still registered, and may be locked.
  const force = treesOf(repo.commonDir).some((tree) => tree.root === root) ? ["--force", "--force"] : [];
  const start = branch === undefined || isNew ? commit : branch;
  git.bytes(["worktree", "add", "--quiet", ...force, ...how, "--", root, start]);
  const tree = treeAt(root, repo.runtime.env);
  if (tree?.root !== root) throw new Refusal(`git made no tree at ${shown(root)}`);
  return tree;
}
