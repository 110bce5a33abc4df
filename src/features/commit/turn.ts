// Commits in one tree take turns, since hooks such as lint-staged move its files about. Git's own locks stay free.

import { type LockWait, processLock, releaseAbandoned, whileLocked } from "../../coordination/process-lock.ts";
import type { Repository } from "../../store/repository.ts";
import { lazy } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import type { Tree } from "../../system/git/trees.ts";
import { shortHash } from "../../system/hash.ts";
import { ancestry, livenessOf } from "../../system/platform/process.ts";
import { duration, MINUTE, SECOND } from "../../system/time.ts";

const TURNS = "committing";
const LONGEST_TURN = 10 * MINUTE;

/** `onWait` is called once, if the wait is long enough to notice. */
export function inTurn<T>({ state, runtime }: Repository, tree: Tree, act: () => T, onWait?: () => void): T {
  const above = lazy(() => [...ancestry(process.ppid)].map(({ pid }) => pid));
  const announce = lazy(() => onWait?.());
  const onTaken: LockWait["onTaken"] = (holder, waited) => {
    if (waited >= SECOND) announce();
    if (!holder || livenessOf(holder.record.process) !== "alive") return;
    const { pid } = holder.record.process;
    if (above().includes(pid)) throw new Refusal("a commit hook cannot start another commit in the same tree");
    if (runtime.now() - holder.seenAt <= LONGEST_TURN) return;
    throw new Refusal(
      `another commit here (process ${pid}) has run for over ${duration(LONGEST_TURN)}`,
      "One of its hooks may hang.",
    );
  };
  const lock = processLock(state, `${TURNS}/${shortHash(tree.id)}`);
  return whileLocked(lock, { now: runtime.now, longest: LONGEST_TURN, onTaken }, act);
}

/** A commit that was killed leaves its turn behind, and its tree may never see another. */
export function clearAbandonedTurns({ state, runtime }: Repository): void {
  for (const key of state.list(TURNS))
    releaseAbandoned(processLock(state, `${TURNS}/${key}`), runtime.now(), LONGEST_TURN);
}
