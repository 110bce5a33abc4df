// Calls that have been let through and whose end has not been reported. One file each, named after its session.

import type { Repository } from "../store/repository.ts";
import { shortHash } from "../system/hash.ts";
import { HOUR } from "../system/time.ts";
import { keyOf } from "./session.ts";

export const OPEN_CALLS = "calls";
const REFUSED = ".refused.json";

/** An interrupted call may never be closed, and must not keep its session live for days. */
export const LONGEST_CALL = 2 * HOUR;

export const openCallFile = (sessionId: string, callId: string): string =>
  `${OPEN_CALLS}/${keyOf(sessionId)}-${shortHash(callId)}.json`;

/** Where a refused call waits. It counts for nothing unless the client reports that it ran all the same. */
export const asRefused = (file: string): string => `${file}${REFUSED}`;

export const openCallFiles = (repo: Repository, sessionId?: string): string[] =>
  callFiles(repo, sessionId).filter((file) => !file.endsWith(REFUSED));

export const refusedCallFiles = (repo: Repository, sessionId: string): string[] =>
  callFiles(repo, sessionId).filter((file) => file.endsWith(REFUSED));

function callFiles({ state }: Repository, sessionId?: string): string[] {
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
