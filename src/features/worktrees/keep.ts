import { holdTree, keepTree, lockOn, sessionsIn } from "../../coordination/tree-locks.ts";
import type { Sessions } from "../../sessions/registry.ts";
import { Refusal } from "../../system/errors.ts";
import { unlockTree } from "../../system/git/locks.ts";
import type { Tree } from "../../system/git/trees.ts";
import { quoted, shellLine, shown } from "../../system/text.ts";

/** A deliberate hold, which no clean-up lifts. */
export function keep(tree: Tree, reason: string): void {
  checkNoPersonsLock(tree);
  keepTree(tree, reason);
}

/** False if the tree was not kept. A session that is still in it gets its own lock back. */
export function liftKeep(sessions: Sessions, tree: Tree): boolean {
  checkNoPersonsLock(tree);
  if (lockOn(tree)?.kind !== "keep") return false;
  unlockTree(tree);
  const [resident] = sessionsIn(sessions, tree);
  if (resident) holdTree(resident, tree);
  return true;
}

function checkNoPersonsLock(tree: Tree): void {
  const lock = lockOn(tree);
  if (lock?.kind !== "person") return;
  throw new Refusal(
    `${shown(tree.root)} is held by a lock that cotenant did not set${lock.reason ? `: ${quoted(lock.reason)}` : ""}`,
    `Whoever set it can lift it with: ${shellLine(["git", "worktree", "unlock", tree.root])}`,
  );
}
