// First come, first served. The queue only sets the order. A slot's lock keeps two commands out of it.

import { setTimeout as delay } from "node:timers/promises";
import { isAbandoned } from "../../coordination/process-lock.ts";
import { SECOND } from "../../system/time.ts";
import { isJob, type Job, type Pool, type Slot } from "./pool.ts";

export interface QueuePosition {
  /** How many wait in front. */
  readonly ahead: number;
  readonly running: readonly Job[];
}

interface Ticket {
  readonly file: string;
  readonly job: Job;
  readonly seenAt: number;
}

const QUEUE = "queue";
const POLL = 100;

/** A waiter that has been suspended this long is skipped, and gets its position back when it wakes. */
const SUSPENDED = 15 * SECOND;

/** The waiters, in order. */
export function queueOf({ state, runtime }: Pool): Ticket[] {
  return state.list(QUEUE).flatMap((name) => {
    const file = `${QUEUE}/${name}`;
    const record = state.read(file, isJob);
    const seenAt = state.modifiedAt(file) ?? 0;
    if (record && !isAbandoned({ record, seenAt }, runtime.now())) return [{ file, job: record, seenAt }];
    state.remove(file);
    return [];
  });
}

export async function waitForSlot(
  pool: Pool,
  size: number,
  token: string,
  job: Job,
  onWait: (progress: QueuePosition) => void,
): Promise<Slot> {
  const { state, runtime } = pool;
  const position = (Number.parseInt(state.list(QUEUE).at(-1) ?? "", 10) || 0) + 1;
  const file = `${QUEUE}/${String(position).padStart(10, "0")}-${token}.json`;
  try {
    for (;;) {
      if (!state.has(file)) state.write(file, job);
      state.touch(file, runtime.now());
      const ahead = queueOf(pool).filter((other) => other.file < file && runtime.now() - other.seenAt < SUSPENDED);
      const slot = ahead.length === 0 ? pool.take(size, token, { ...job, since: runtime.now() }) : undefined;
      if (slot) return slot;
      onWait({ ahead: ahead.length, running: pool.running() });
      // Those far back look less often, so that a long queue costs the builds little.
      await delay(POLL * Math.min(1 + ahead.length, 10));
    }
  } finally {
    state.remove(file);
  }
}
