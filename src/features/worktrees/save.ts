import { snapshotTree } from "../../ownership/snapshot.ts";
import { snapshotRef } from "../../store/commits.ts";
import { Contents } from "../../store/contents.ts";
import { skippedIn } from "../../store/manifest.ts";
import type { Occasion } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { defaultBranch } from "../../system/git/branches.ts";
import { headOf, refValue } from "../../system/git/head.ts";
import { isPresent } from "../../system/git/holdings.ts";
import type { Tree } from "../../system/git/trees.ts";
import { shellLine } from "../../system/text.ts";

export interface SavedTree {
  /** The paths that the snapshot lacks, each with the reason. */
  readonly skipped: readonly { readonly path: string; readonly why: string }[];
  /** The commits that the default branch lacks are in the snapshot. */
  readonly hasCommits: boolean;
}

/** Saves all that `restore` needs to bring a tree and its branch back, under the occasion's id. */
export function saveTree(repo: Repository, tree: Tree, why: Occasion, files: readonly string[]): SavedTree {
  const { runtime, commonDir } = repo;
  const { commit, branch } = headOf(runtime, tree);
  const snapshot = isPresent(tree) ? snapshotTree(new Contents(repo), tree, why, { first: files }) : undefined;
  const ref = branch === undefined ? "HEAD" : `refs/heads/${branch}`;
  const staying = (defaultBranch(runtime, commonDir)?.refs ?? []).flatMap(
    (name) => refValue(runtime, commonDir, name) ?? [],
  );
  const entry = commit && snapshotRef(repo, why, { ref, tip: commit, root: tree.root }, staying);
  return { skipped: snapshot ? skippedIn(snapshot.manifest) : [], hasCommits: !entry || entry.pack !== undefined };
}

export const restoreLine = ({ root }: Tree, snapshot: string): string =>
  shellLine(["cotenant", "restore", root, "--from", snapshot]);
