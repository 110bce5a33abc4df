// When Claude Code exits it removes a linked tree that looks clean, and its branch, unless the tree is locked for a
// reason that it did not write. That happens before the session's end is reported, so the lock is set at its start.
// A lock also keeps `git worktree prune` from dropping a tree that it cannot see from a container.

import fs from "node:fs";
import path from "node:path";
import { hasGeneratedName } from "../ownership/generated.ts";
import { ignoredWorkIn } from "../ownership/ignored-work.ts";
import type { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { type Repository, repositoriesOf } from "../store/repository.ts";
import { orUndefined, Refusal } from "../system/errors.ts";
import { defaultBranch } from "../system/git/branches.ts";
import { commitsOnlyAt, holdingsOf, isPresent } from "../system/git/holdings.ts";
import { hasSessionLock, lockReason, lockTree, SESSION_LOCK, unlockTree } from "../system/git/locks.ts";
import { mergedInto } from "../system/git/merged.ts";
import { GitError } from "../system/git/run.ts";
import { gitOf, primaryTree, type Tree, treesOf } from "../system/git/trees.ts";
import { isWithin, lstat } from "../system/paths.ts";
import { identifyProcess, pidExists } from "../system/platform/process.ts";
import { SYSTEM } from "../system/platform/system.ts";
import { printable, quoted, shellLine, shellWord, shown } from "../system/text.ts";

export interface TreeLock {
  /** `session` is cotenant's own, `keep` a deliberate hold, and `client` Claude Code's. */
  readonly kind: "session" | "keep" | "client" | "person";
  readonly reason: string;
}

const KEEP_LOCK = /^cotenant keep: (.*?)(?: \(to lift it, run: .*)?$/s;
const CLIENT_LOCK = /^claude (session|agent) .* \(pid (\d+)(?: start (\d+))?\)$/;

export function lockOn(tree: Tree): TreeLock | undefined {
  const reason = tree.linked ? lockReason(tree) : undefined;
  if (reason === undefined) return undefined;
  const kept = KEEP_LOCK.exec(reason)?.[1];
  if (kept !== undefined) return { kind: "keep", reason: kept };
  return { kind: reason.startsWith(SESSION_LOCK) ? "session" : CLIENT_LOCK.test(reason) ? "client" : "person", reason };
}

/** Whether the client that wrote this lock still runs. */
export function isClientRunning({ reason }: TreeLock): boolean {
  const [, , pid, started] = CLIENT_LOCK.exec(reason) ?? [];
  if (!pid || !pidExists(Number(pid))) return false;
  return !started || !SYSTEM.hasProc || identifyProcess(Number(pid)).started === started;
}

/** For a session's start, or its client's entry into a tree. A person's lock and a `keep` stay as they are. */
export function holdTree(session: Session, tree: Tree): void {
  if (!tree.linked) return;
  const lock = lockOn(tree);
  // Claude Code's lock for a subagent stays too: that tree is new, so its removal can destroy no older work.
  if (lock && lock.kind !== "session" && CLIENT_LOCK.exec(lock.reason)?.[1] !== "session") return;
  const root = shellWord(tree.root);
  const ways = `To remove the tree safely, run: cotenant worktree retire ${root} (or lift this lock: git worktree unlock ${root})`;
  lockTree(tree, `${SESSION_LOCK}${quoted(session.name)}. ${ways}`, { replace: lock !== undefined });
}

/** A deliberate hold, which no clean-up lifts. */
export function keepTree(tree: Tree, reason: string): void {
  checkNoPersonsLock(tree);
  const way = `cotenant worktree keep --lift ${shellWord(tree.root)}`;
  lockTree(tree, `cotenant keep: ${printable(reason, 300)} (to lift it, run: ${way})`, { replace: true });
}

/** For a call that passed the guard and removes or moves this tree, which git would refuse while the tree is locked. */
export function liftSessionLock(tree: Tree): void {
  if (hasSessionLock(tree)) unlockTree(tree);
}

/** Lifts cotenant's own locks whose sessions are all over, where the tree holds nothing found nowhere else. */
export function releaseTrees(sessions: Sessions): void {
  for (const repo of repositoriesOf(sessions.scope)) {
    for (const tree of treesOf(repo.commonDir)) {
      const lock = lockOn(tree);
      if (lock?.kind !== "session" || sessionsIn(sessions, tree).length > 0) continue;
      if (isOnAnotherSystem(sessions, tree) || mayHoldWork(repo, tree)) continue;
      // A session that started during the checks has rewritten the reason, and keeps its lock.
      if (lockOn(tree)?.reason === lock.reason) unlockTree(tree);
    }
  }
}

const isIn = ({ home, tree }: Session, { root }: Tree): boolean =>
  [home, tree].some((folder) => folder !== undefined && isWithin(folder, root));

/** The live and idle sessions that started or stand in a linked tree. */
export const sessionsIn = (sessions: Sessions, tree: Tree): Session[] =>
  sessions.active().filter((session) => isIn(session, tree));

/** The folder is missing here, but may exist in another container or system, where a session has used it. */
export function isOnAnotherSystem(sessions: Sessions, tree: Tree): boolean {
  if (isPresent(tree)) return false;
  const { space } = identifyProcess(process.pid);
  return sessions
    .all()
    .some((session) => isIn(session, tree) && session.process !== undefined && session.process.space !== space);
}

function mayHoldWork(repo: Repository, tree: Tree): boolean {
  const { runtime, commonDir } = repo;
  try {
    const { head, operation, uncommitted, status } = holdingsOf(runtime, tree);
    if (operation || uncommitted.length > 0 || status?.unreadable.length) return true;
    const ignored = status && ignoredWorkIn(tree, status);
    if (ignored?.gaps.size || ignored?.files.some((file) => isOnlyCopy(repo, tree, file))) return true;
    const { commit, branch } = head;
    if (!commit || commitsOnlyAt(gitOf(runtime, commonDir), [commit], branch) === 0) return false;
    const targets = (defaultBranch(runtime, commonDir)?.refs ?? []).filter((ref) => ref !== `refs/heads/${branch}`);
    return !targets.some((target) => mergedInto(runtime, commonDir, commit, target) === "merged");
  } catch (error) {
    if (error instanceof GitError) return true;
    throw error;
  }
}

/** Whether ignored work, such as `.env` or a database, differs from the primary tree's copy. */
export function isOnlyCopy({ config, commonDir }: Repository, tree: Tree, file: string): boolean {
  const own = path.join(tree.root, file);
  const stats = lstat(own);
  if (!stats?.isFile() || hasGeneratedName(file, config)) return false;
  const primary = primaryTree(commonDir);
  const twin = primary && path.join(primary.root, file);
  if (!twin || stats.size > config.snapshots.maxFileSize || lstat(twin)?.size !== stats.size) return true;
  return !orUndefined(() => fs.readFileSync(own).equals(fs.readFileSync(twin)));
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
