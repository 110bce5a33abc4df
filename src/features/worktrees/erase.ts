// Deletes a tree and its branch, with no checks. The caller must have judged them and saved their work.
import fs from "node:fs";
import path from "node:path";
import type { Repository } from "../../store/repository.ts";
import { UserError } from "../../system/errors.ts";
import { despiteContention } from "../../system/git/contention.ts";
import { gitOf } from "../../system/git/head.ts";
import { isPresent } from "../../system/git/holdings.ts";
import type { Tree } from "../../system/git/trees.ts";
import { freshId } from "../../system/hash.ts";
import { namesIn } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import { treeOnBranch } from "./names.ts";

/** Node removes a link or junction and never what it leads to, which some releases of git for Windows do. */
export function eraseTree({ runtime, commonDir }: Repository, tree: Tree): void {
  if (isPresent(tree)) eraseFolder(tree.root);
  despiteContention(() => gitOf(runtime, commonDir).text(["worktree", "remove", "--force", "--force", tree.root]));
}

function eraseFolder(root: string): void {
  if (process.platform === "win32") checkNobodyInside(root);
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
