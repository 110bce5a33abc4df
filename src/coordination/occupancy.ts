// Seats that a process of cotenant's own holds for as long as it runs.
import { MINUTE, SECOND } from "../base/time.ts";
import { livenessOf, type ProcessId } from "../sessions/process.ts";
import type { Occupant } from "../state/seat.ts";

export interface HeldByProcess {
  readonly process: ProcessId;
}

/** How often such a process gives a sign of life. */
export const HEARTBEAT = 5 * SECOND;

/** In another container or sandbox the process cannot be seen, and only its heartbeat tells. */
export function isAbandoned({ record, seenAt }: Omit<Occupant<HeldByProcess>, "token">, now: number): boolean {
  const liveness = livenessOf(record.process);
  return liveness === "dead" || (liveness === "unknown" && now - seenAt > MINUTE);
}

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
