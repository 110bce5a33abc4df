// Makes a tree and its branch: all of it, or nothing.
// Each name is reserved atomically, so a failure undoes nothing of a rival command.

import fs from "node:fs";
import path from "node:path";
import { recordMade } from "../../ownership/makers.ts";
import { folderFor } from "../../sessions/zones.ts";
import type { Repository } from "../../store/repository.ts";
import { orUndefined, Refusal } from "../../system/errors.ts";
import { despiteContention } from "../../system/git/contention.ts";
import { checkoutGit } from "../../system/git/remote.ts";
import { GitError } from "../../system/git/run.ts";
import { gitDirOf, gitOf, headOf, refValue, type Tree, treeOf, treesOf } from "../../system/git/trees.ts";
import { canonical, lstat, namesIn, upwards } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import type { Requester } from "../shared/requester.ts";
import { taken } from "./names.ts";
import { deleteBranch, eraseTree } from "./remove.ts";
import { NOTHING_SET_UP, type SetUpResult, setUp } from "./set-up.ts";
import { findStart, type StartPoint, type StartRequest } from "./start.ts";

export interface TreeRequest extends StartRequest {
  /** A folder that is empty or not there. */
  readonly path?: string;
  /** Where the tree goes if no path is given, in place of the configured folder. */
  readonly folder?: string;
  /** False leaves out the links, the copies and the set-up command. */
  readonly setup?: boolean;
  /** The tree that it is made from, if that is not the primary one. */
  readonly from?: Tree;
  readonly interruption?: AbortSignal;
}

export interface NewTree extends SetUpResult {
  readonly tree: Tree;
  readonly branch: string;
  readonly start: StartPoint;
}

type Undo = (step: () => void) => void;

/** `fill` runs once the tree is set up. If it throws, the tree is undone too. */
export async function createTree(
  { scope: repo, caller }: Requester,
  request: TreeRequest,
  fill?: (tree: Tree) => void,
): Promise<NewTree> {
  const { branch } = request;
  const start = findStart(repo, request);
  const undoing: (() => void)[] = [];
  const undo: Undo = (step) => undoing.unshift(step);
  try {
    const root = reserveFolder(repo, request, undo);
    if (!start.attach) createBranch(repo, branch, start, undo);
    const tree = checkOut(repo, root, branch, undo);
    const extras = request.setup === false ? NOTHING_SET_UP : await setUp(repo, tree, request);
    recordMade(repo, [{ what: "tree", key: root, tree: tree.id, by: caller ? [caller.id] : [], session: caller?.id }]);
    fill?.(tree);
    return { ...extras, tree, branch, start, notes: [...start.notes, ...extras.notes] };
  } catch (error) {
    for (const step of undoing) step();
    throw error;
  }
}

function reserveFolder(repo: Repository, request: TreeRequest, undo: Undo): string {
  const chosen = request.path === undefined ? undefined : canonical(path.resolve(repo.runtime.cwd, request.path));
  const wanted = chosen ?? folderFor(request.folder ?? repo.config.worktrees.folder, repo.commonDir, request.branch);
  const registered = new Set(treesOf(repo.commonDir).map(({ root }) => root));
  const made = [...upwards(path.dirname(wanted))].filter((folder) => !lstat(folder));
  fs.mkdirSync(path.dirname(wanted), { recursive: true });
  undo(() => made.forEach(removeIfEmpty));
  if (!repo.config.worktrees.folder && made[0] !== undefined && made[0] === request.folder) {
    // Otherwise `git add -A` in the tree around it would stage the new one.
    const ignore = path.join(made[0], ".gitignore");
    fs.writeFileSync(ignore, "*\n");
    undo(() => namesIn(path.dirname(ignore)).length === 1 && fs.rmSync(ignore));
  }
  for (let number = 1; ; number++) {
    const root = number === 1 ? wanted : `${wanted}-${number}`;
    if (!registered.has(root) && makeFolderOnce(root)) {
      made.unshift(root);
      return root;
    }
    if (!chosen) continue;
    if (!registered.has(root) && isEmptyFolder(root)) return root;
    throw new Refusal(`${shown(root)} is in use`, "Give --path a folder that is empty or not there yet.");
  }
}

/** Of racing commands one gets true, since `mkdirSync` gives a path only if it made the folder. */
const makeFolderOnce = (folder: string): boolean =>
  !lstat(folder) && fs.mkdirSync(folder, { recursive: true }) !== undefined;

const isEmptyFolder = (folder: string): boolean =>
  Boolean(lstat(folder)?.isDirectory()) && namesIn(folder).length === 0;

const removeIfEmpty = (folder: string): void => orUndefined(() => fs.rmdirSync(folder));

/** The upstream is only ever the remote branch of the same name, so that a plain push cannot go to the base. */
function createBranch(repo: Repository, branch: string, { commit, from, tracks }: StartPoint, undo: Undo): void {
  const git = gitOf(repo.runtime, repo.commonDir);
  const ref = `refs/heads/${branch}`;
  despiteContention(() => {
    if (refValue(repo.runtime, repo.commonDir, ref)) throw taken(repo, branch, "here");
    git.text(["update-ref", "--create-reflog", "-m", `branch: Created from ${from}`, ref, commit, ""]);
  });
  undo(() => deleteBranch(repo, branch, commit));
  if (!tracks) return;
  despiteContention(() => git.text(["config", "--local", `branch.${branch}.remote`, tracks]));
  despiteContention(() => git.text(["config", "--local", `branch.${branch}.merge`, ref]));
}

function checkOut(repo: Repository, root: string, branch: string, undo: Undo): Tree {
  const added = (): Tree | undefined => {
    const gitDir = gitDirOf(root);
    return gitDir ? treeOf(root, gitDir) : undefined;
  };
  // A partial clone must fetch what it checks out.
  const git = checkoutGit(repo.runtime, repo.commonDir).with({ GIT_NO_LAZY_FETCH: undefined });
  despiteContention(() => {
    try {
      git.text(["worktree", "add", "-q", "--", root, branch]);
    } catch (error) {
      // A failing post-checkout hook fails the command and leaves the tree.
      const left = added();
      // Another command may have been given the same empty folder, and its tree is on another branch.
      if (left && headOf(repo.runtime, left).branch === branch) eraseTree(repo, left);
      throw error;
    }
  });
  const tree = added();
  if (!tree) throw new GitError(`git made no tree in ${shown(root)}`);
  undo(() => eraseTree(repo, tree));
  return tree;
}
