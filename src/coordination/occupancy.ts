// Seats that a process of cotenant's own holds for as long as it runs.

import { freshId } from "../system/hash.ts";
import { pause } from "../system/pause.ts";
import { identifyProcess, livenessOf, type ProcessId } from "../system/process.ts";
import { type Occupant, Seat } from "../system/state/seat.ts";
import { shapeOf } from "../system/state/shape.ts";
import type { State } from "../system/state/state.ts";
import { MINUTE, SECOND } from "../system/time.ts";

export interface HeldByProcess {
  readonly process: ProcessId;
}

/** How often such a process gives a sign of life. */
export const HEARTBEAT = 5 * SECOND;

const POLL = 50;

export const processSeat = (state: State, name: string): Seat<HeldByProcess> =>
  new Seat(state, name, shapeOf<HeldByProcess>({ process: "object" }));

/** In another container or sandbox the process cannot be seen, and only the length of its silence tells. */
export function isAbandoned(
  { record, seenAt }: Omit<Occupant<HeldByProcess>, "token">,
  now: number,
  longestSilence: number = MINUTE,
): boolean {
  const liveness = livenessOf(record.process);
  return liveness === "dead" || (liveness === "unknown" && now - seenAt > longestSilence);
}

/** Clears away an occupant that is gone, and gives the one that is still there. */
export function evictAbandoned(
  seat: Seat<HeldByProcess>,
  now: number,
  longestSilence?: number,
): Occupant<HeldByProcess> | undefined {
  const occupant = seat.occupant();
  if (!occupant || !isAbandoned(occupant, now, longestSilence)) return occupant;
  seat.vacate(occupant.token);
  return undefined;
}

export interface Turn {
  readonly now: () => number;
  /** Synchronous work gives no sign of life, so this is how long a turn may take. */
  readonly longest: number;
  /** Called at each look while another holds the seat. It may throw to give up. */
  readonly onTaken: (occupant: Occupant<HeldByProcess> | undefined, waited: number) => void;
}

/** Waits for the seat, and holds it for as long as `work` runs. */
export function whileSeated<T>(seat: Seat<HeldByProcess>, { now, longest, onTaken }: Turn, work: () => T): T {
  const token = freshId();
  const record = { process: identifyProcess(process.pid) };
  for (let waited = 0; ; waited += POLL) {
    const occupant = evictAbandoned(seat, now(), longest);
    if (!occupant && seat.take(token, record)) break;
    onTaken(occupant, waited);
    pause(POLL);
  }
  try {
    return work();
  } finally {
    seat.vacate(token);
  }
}
