// A linked tree's lock is one file that holds its reason. Writing it here replaces a lock with no unlocked moment.
import fs from "node:fs";
import path from "node:path";
import { codeOf } from "../errors.ts";
import { readTextIfAny } from "../paths.ts";
import type { Tree } from "./trees.ts";

/** How the lock that cotenant sets for a session begins. */
export const SESSION_LOCK = "cotenant: held for session ";

const lockFile = (tree: Tree): string => path.join(tree.gitDir, "locked");

/** Undefined for a tree that is not locked, and empty for a lock with no reason. */
export const lockReason = (tree: Tree): string | undefined => readTextIfAny(lockFile(tree))?.trim();

/** The guard lifts such a lock for a removal or move that it lets through, so git will not refuse. */
export const hasSessionLock = (tree: Tree): boolean => lockReason(tree)?.startsWith(SESSION_LOCK) === true;

/** Without `replace`, a lock that is there stays. */
export function lockTree(tree: Tree, reason: string, { replace }: { readonly replace: boolean }): void {
  try {
    fs.writeFileSync(lockFile(tree), `${reason}\n`, { flag: replace ? "w" : "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

export const unlockTree = (tree: Tree): void => fs.rmSync(lockFile(tree), { force: true });
