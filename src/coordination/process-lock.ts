// Locks that one of cotenant's processes holds while it runs. The lock of a process that has died can be taken over.

import { freshId } from "../system/hash.ts";
import { identifyProcess, livenessOf, type ProcessId } from "../system/platform/process.ts";
import { Lock, type LockHolder } from "../system/state/lock.ts";
import { shapeOf } from "../system/state/shape.ts";
import type { State } from "../system/state/state.ts";
import { MINUTE, pause, SECOND } from "../system/time.ts";

export interface HeldByProcess {
  readonly process: ProcessId;
}

/** How often a long-running holder touches its lock. */
export const HEARTBEAT = 5 * SECOND;

const POLL = 50;

export const processLock = (state: State, name: string): Lock<HeldByProcess> =>
  new Lock(state, name, shapeOf<HeldByProcess>({ process: "object" }));

/** A process in another container cannot be seen. Its lock is abandoned once it has long been untouched. */
export function isAbandoned(
  { record, seenAt }: Omit<LockHolder<HeldByProcess>, "token">,
  now: number,
  longestSilence: number = MINUTE,
): boolean {
  const liveness = livenessOf(record.process);
  return liveness === "dead" || (liveness === "unknown" && now - seenAt > longestSilence);
}

/** Frees the lock if its holder is gone. Gives the holder that remains, if any. */
export function releaseAbandoned<T extends HeldByProcess>(
  lock: Lock<T>,
  now: number,
  longestSilence?: number,
): LockHolder<T> | undefined {
  const holder = lock.holder();
  if (!holder || !isAbandoned(holder, now, longestSilence)) return holder;
  lock.release(holder.token);
  return undefined;
}

export interface LockWait {
  readonly now: () => number;
  /** How long the work may take. Synchronous work cannot touch the lock meanwhile. */
  readonly longest: number;
  /** Called at each poll while another process holds the lock. It may throw to give up. */
  readonly onTaken: (holder: LockHolder<HeldByProcess> | undefined, waited: number) => void;
}

/** Waits for the lock, and holds it for as long as `work` runs. */
export function whileLocked<T>(lock: Lock<HeldByProcess>, wait: LockWait, work: () => T): T {
  const release = takeLock(lock, wait);
  try {
    return work();
  } finally {
    release();
  }
}

/** Waits for the lock, and gives the function that releases it. */
export function takeLock(lock: Lock<HeldByProcess>, { now, longest, onTaken }: LockWait): () => void {
  const token = freshId();
  const record = { process: identifyProcess(process.pid) };
  for (let waited = 0; ; waited += POLL) {
    const holder = releaseAbandoned(lock, now(), longest);
    if (!holder && lock.take(token, record)) break;
    onTaken(holder, waited);
    pause(POLL);
  }
  return () => lock.release(token);
}
