// Saves a tree and its branch, and deletes them. Nothing is checked here: the caller must have judged them.

import fs from "node:fs";
import path from "node:path";
import { snapshotTree } from "../../ownership/snapshot.ts";
import { snapshotRef } from "../../store/commits.ts";
import { Contents } from "../../store/contents.ts";
import { skippedIn } from "../../store/manifest.ts";
import type { Occasion } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { UserError } from "../../system/errors.ts";
import { defaultBranch } from "../../system/git/branches.ts";
import { despiteContention } from "../../system/git/contention.ts";
import { isPresent } from "../../system/git/holdings.ts";
import { gitOf, headOf, refValue, type Tree } from "../../system/git/trees.ts";
import { freshId } from "../../system/hash.ts";
import { namesIn } from "../../system/paths.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import { shown } from "../../system/text.ts";
import { treeOnBranch } from "./names.ts";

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

/** Node removes a link or junction and never what it leads to, which some releases of git for Windows do. */
export function eraseTree({ runtime, commonDir }: Repository, tree: Tree): void {
  if (isPresent(tree)) eraseFolder(tree.root);
  despiteContention(() => gitOf(runtime, commonDir).text(["worktree", "remove", "--force", "--force", tree.root]));
}

function eraseFolder(root: string): void {
  if (SYSTEM.locksOpenFiles) checkNobodyInside(root);
  const erase = (file: string): void => fs.rmSync(file, { recursive: true, force: true, maxRetries: 3 });
  // `.git` goes last, so that a tree whose removal is cut short is still recognised as a tree.
  for (const name of namesIn(root)) if (name !== ".git") erase(path.join(root, name));
  erase(root);
}

/** Windows does not tell a process's working directory, but refuses to rename a folder that is in use. */
function checkNobodyInside(root: string): void {
  const aside = `${root}.${freshId()}`;
  try {
    fs.renameSync(root, aside);
  } catch {
    throw new UserError(`a program is using ${shown(root)}`, "Close it and try again.");
  }
  fs.renameSync(aside, root);
}

/** False if the branch has moved from `tip`, or some tree is on it. */
export function deleteBranch(repo: Repository, branch: string, tip: string): boolean {
  const git = gitOf(repo.runtime, repo.commonDir);
  if (treeOnBranch(repo, branch) || git.ask(["update-ref", "-d", `refs/heads/${branch}`, tip]) === undefined) {
    return false;
  }
  git.run(["config", "--local", "--remove-section", `branch.${branch}`]);
  return true;
}
