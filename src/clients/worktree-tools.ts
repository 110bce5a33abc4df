// A client's own tools for worktrees, as the git commands that do the same.
import path from "node:path";
import { lockOn } from "../coordination/tree-locks.ts";
import type { Call } from "../predict/call.ts";
import { currentTree, primaryTree, treeAt } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { shellLine } from "../system/text.ts";
import { shellCall } from "./adapter.ts";

type Place = Pick<Runtime, "cwd" | "env">;

function primaryRoot(place: Place): string | undefined {
  const tree = currentTree(place);
  return tree && (primaryTree(tree.commonDir) ?? tree).root;
}

/** Where a client keeps the tree of this name. `folder` is its folder in a project. */
export function treeNamed(folder: string, name: string, place: Place): string | undefined {
  const root = primaryRoot(place);
  return root && path.join(root, folder, "worktrees", name.replaceAll("/", "+"));
}

const branchFor = (root: string): string => `worktree-${path.basename(root)}`;

/** With `-B` an existing branch is reset, to the remote's default branch if there is one. */
export function treeCreation(root: string, flag: "-b" | "-B", place: Place): Call {
  const hasDefault = lstat(path.join(currentTree(place)?.commonDir ?? "", "refs/remotes/origin/HEAD"));
  const start = flag === "-B" && hasDefault ? "origin/HEAD" : "HEAD";
  return shellCall({
    command: shellLine(["git", "worktree", "add", "--no-track", flag, branchFor(root), root, start]),
  });
}

/** The tree's branch goes with it. Unless it is told to `discard`, a client keeps what would be lost. */
export function treeRemoval(root: string, discard: { changes: boolean; commits: boolean }, place: Place): Call {
  const tree = treeAt(root, place.env);
  const git = (...args: string[]): string => shellLine(["git", "-C", primaryRoot(place) ?? place.cwd, ...args]);
  // A client unlocks only a tree that it locked itself. cotenant lifts its own lock when it lets a removal through.
  const unlock = tree && lockOn(tree)?.kind === "client" ? `${shellLine(["git", "worktree", "unlock", root])}; ` : "";
  const remove = shellLine(["git", "worktree", "remove", ...(discard.changes ? ["--force"] : []), root]);
  return shellCall({
    command: `${unlock}${remove} && ${git("branch", discard.commits ? "-D" : "-d", branchFor(root))}`,
  });
}
