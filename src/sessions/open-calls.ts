// Calls that have been let through and whose end has not been reported. One file each, named after its session.
import { shortHash } from "../base/hash.ts";
import { HOUR } from "../base/time.ts";
import type { Repository } from "../repository/repository.ts";
import { keyOf } from "./session.ts";

export const OPEN_CALLS = "calls";

/** An interrupted call may never be closed, and must not keep its session live for days. */
export const LONGEST_CALL = 2 * HOUR;

export const openCallFile = (sessionId: string, callId: string): string =>
  `${OPEN_CALLS}/${keyOf(sessionId)}-${shortHash(callId)}.json`;

export function openCallFiles({ state }: Repository, sessionId?: string): string[] {
  const prefix = sessionId === undefined ? "" : keyOf(sessionId);
  return state
    .list(OPEN_CALLS)
    .filter((name) => name.startsWith(prefix))
    .map((name) => `${OPEN_CALLS}/${name}`);
}

export function hasRunningCall(repo: Repository, sessionId: string): boolean {
  const now = repo.runtime.now();
  return openCallFiles(repo, sessionId).some((file) => now - (repo.state.modifiedAt(file) ?? 0) < LONGEST_CALL);
}
