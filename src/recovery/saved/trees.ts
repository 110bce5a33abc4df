// Linked trees that have been removed, and how one comes back with its branch.
import { uniqueBy } from "../../base/collections.ts";
import { Refusal } from "../../base/errors.ts";
import { isWithin, namesIn } from "../../base/paths.ts";
import { shown } from "../../base/text.ts";
import { branchesOf } from "../../git/branches.ts";
import { branchHeldBy, gitOf } from "../../git/head.ts";
import { gitDirOf, type Tree, treeAt, treesOf } from "../../git/trees.ts";
import type { Repository } from "../../repository/repository.ts";
import type { SnapshotEntry } from "../../snapshots/snapshot.ts";
import { unpack } from "./refs.ts";
import type { Saved } from "./saved.ts";

export interface RemovedTree {
  readonly root: string;
  /** Absent if it was detached, or if another tree has the branch now. */
  readonly branch?: string;
  readonly commit: string;
  /** The last snapshot of its whole dirty set. */
  readonly snapshot: SnapshotEntry;
}

export const presentTrees = ({ commonDir }: Repository): Tree[] =>
  treesOf(commonDir).filter(({ root }) => gitDirOf(root));

/** Newest first. */
export function removedTrees(saved: Saved): RemovedTree[] {
  const { runtime, commonDir } = saved.repo;
  const present = presentTrees(saved.repo);
  const gone = uniqueBy(saved.treeSnapshots(), ({ root }) => root).filter(
    ({ root, tree }) => tree !== "." && !present.some((other) => other.root === root),
  );
  return gone.flatMap((snapshot) => {
    const head = saved.manifest(snapshot)?.head;
    if (!head?.commit) return [];
    const branch = present.some((tree) => branchHeldBy(runtime, tree) === head.branch) ? undefined : head.branch;
    const commit = (branch && branchesOf(runtime, commonDir).get(branch)) || head.commit;
    return [{ root: snapshot.root, branch, commit, snapshot }];
  });
}

/** The removed tree that held a place, unless a tree that is there now lies deeper. */
export function removedTreeAt(saved: Saved, place: string): RemovedTree | undefined {
  const present = treeAt(place, saved.repo.runtime.env)?.root ?? "";
  return removedTrees(saved).find(({ root }) => isWithin(place, root) && root.length > present.length);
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
  git.bytes([
    "worktree",
    "add",
    "--quiet",
    ...force,
    ...how,
    "--",
    root,
    branch === undefined || isNew ? commit : branch,
  ]);
  const tree = treeAt(root, repo.runtime.env);
  if (tree?.root !== root) throw new Refusal(`git made no tree at ${shown(root)}`);
  return tree;
}
