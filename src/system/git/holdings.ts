// What removing a linked tree would destroy. `git worktree remove` checks only `git status`, and misses some of it.

import path from "node:path";
import { canonical, isWithin, lstat, relativeTo } from "../paths.ts";
import type { Runtime } from "../runtime.ts";
import { ignoredAs } from "./ignored.ts";
import type { Git } from "./run.ts";
import { readStatus, type Status } from "./status.ts";
import { submoduleGitDirs } from "./submodules.ts";
import {
  gitDirOf,
  gitIn,
  gitOf,
  type Head,
  headOf,
  type Operation,
  operationIn,
  primaryTree,
  type Tree,
  treeAt,
} from "./trees.ts";

export interface Holdings {
  readonly head: Head;
  readonly operation?: Operation;
  /** Absent when the tree's folder is not there, or is no longer this tree. */
  readonly status?: Status;
  /** Changed and untracked paths, with edits that git was told to overlook. Of a missing tree, what is staged. */
  readonly uncommitted: readonly string[];
}

export const isPresent = (tree: Tree): boolean => gitDirOf(tree.root) === tree.gitDir;

export function holdingsOf(runtime: Runtime, tree: Tree): Holdings {
  const head = headOf(runtime, tree);
  const operation = operationIn(runtime, tree);
  if (!isPresent(tree)) return { head, operation, uncommitted: stagedPaths(gitOf(runtime, tree.gitDir), head, tree) };
  const status = readStatus(runtime, tree);
  const dirty = status.dirty
    .values()
    .filter((entry) => !(entry.untracked && !entry.staged && isLinkToIgnored(runtime, tree, entry.path)))
    .map((entry) => entry.path);
  const uncommitted = [...dirty, ...status.nested, ...overlookedEdits(gitIn(runtime, tree), tree)];
  return { head, operation, status, uncommitted };
}

/** The pattern `node_modules/` matches no symlink, so git lists a link to the primary tree's folder as untracked. */
function isLinkToIgnored(runtime: Runtime, tree: Tree, name: string): boolean {
  const link = path.join(tree.root, name);
  const primary = lstat(link)?.isSymbolicLink() ? primaryTree(tree.commonDir) : undefined;
  if (!primary || !isWithin(canonical(link), primary.root)) return false;
  return ignoredAs(gitIn(runtime, primary), relativeTo(primary.root, canonical(link))) !== undefined;
}

function stagedPaths(git: Git, { commit }: Head, tree: Tree): string[] {
  if (!lstat(path.join(tree.gitDir, "index"))) return [];
  return git.fields(commit ? ["diff-index", "--cached", "--name-only", "-z", commit, "--"] : ["ls-files", "-z"]);
}

/** Files marked assume-unchanged or skip-worktree that differ from the index. */
function overlookedEdits(git: Git, tree: Tree): string[] {
  return git.fields(["ls-files", "-v", "-s", "-z"]).flatMap((row) => {
    const [, blob, file = ""] = /^[a-zS] \d+ (\w+) \d\t(.*)$/s.exec(row) ?? [];
    if (!blob || !lstat(path.join(tree.root, file))?.isFile()) return [];
    return git.ask(["hash-object", "--", file]) === blob ? [] : [file];
  });
}

/** How many commits that `tips` lead to are on no branch, tag or remote-tracking ref, leaving `branch` aside. */
export function commitsOnlyAt(git: Git, tips: readonly string[], branch?: string): number {
  const others = [...(branch ? [`--exclude=${branch}`] : []), "--branches", "--tags", "--remotes"];
  return Number(git.text(["rev-list", "--count", ...tips, "--not", ...others, "--"]));
}

/** Whether the checkout at `root` has uncommitted work, a stash entry or a commit that no remote or tag has. */
export function holdsOnlyCopy(runtime: Runtime, root: string): boolean {
  const tree = treeAt(root);
  if (!tree) return false;
  const git = gitIn(runtime, tree);
  const answers = [git.ask(["status", "--porcelain", "-unormal"]), git.ask(UNPUBLISHED)];
  return answers.some((answer) => answer !== "");
}

const UNPUBLISHED = ["rev-list", "-1", "--all", "--not", "--remotes", "--tags"];

/** A linked tree's submodules keep their repositories in its git dir. Gives those with unpushed commits or a stash. */
export function submodulesWithWork(runtime: Runtime, tree: Tree): string[] {
  const modules = path.join(tree.gitDir, "modules");
  return submoduleGitDirs(tree.gitDir)
    .filter((gitDir) => {
      // The submodule's checkout may be gone, and git would try to enter it.
      const git = gitOf(runtime, gitDir).with({ GIT_WORK_TREE: gitDir });
      return git.ask(UNPUBLISHED) !== "";
    })
    .map((gitDir) => path.relative(modules, gitDir));
}
