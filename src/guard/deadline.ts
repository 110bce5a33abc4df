// Where time has run out, the calls that follow get more of it. Otherwise a slow repository would refuse a call for ever.
import type { Scope } from "../store/repository.ts";
import { HOUR, SECOND } from "../system/time.ts";

const LATE = "v2/late.json";
const FACTOR = 4;
/** The clients are set to give up on a hook after 30 seconds, and then let the call through. */
const LONGEST = 25 * SECOND;

export function deadlineIn({ config: { deadline }, registry, runtime }: Scope): number {
  const wasLate = runtime.now() - (registry.modifiedAt(LATE) ?? 0) < HOUR;
  return wasLate ? Math.max(deadline, Math.min(deadline * FACTOR, LONGEST)) : deadline;
}

export function noteLateness({ registry, runtime }: Scope): void {
  registry.write(LATE, {});
  registry.touch(LATE, runtime.now());
}
