// The `opened` records of calls that have not closed yet. One file each, named after its session.

import { shortHash } from "../system/hash.ts";
import { HOUR } from "../system/time.ts";
import { isOfType, stamped, writeJournal } from "./journal.ts";
import type { Opened } from "./records.ts";
import type { Repository } from "./scope.ts";

export const OPEN_CALLS = "v2/calls";
const REFUSED = ".refused.json";

/** A call's id names what the call found. With these after it, it names what the call left, or wrote on the way. */
export const END = "-end";
export const MIDDLE = "-mid";

/** An interrupted call may never be closed, and must not keep its session live for days. */
export const LONGEST_CALL = 2 * HOUR;

export interface OpenCall extends Opened {
  readonly file: string;
  /** When it began by the file system's clock, to compare with files' times. */
  readonly clock: number;
}

export const isOpened = isOfType("opened");

export const openCallFile = (sessionId: string, callId: string): string =>
  `${OPEN_CALLS}/${shortHash(sessionId)}-${shortHash(callId)}.json`;

/** Where a refused call waits. It counts for nothing unless the client reports that it ran all the same. */
export const asRefused = (file: string): string => `${file}${REFUSED}`;

export const openCallFiles = (repo: Repository, sessionId?: string): string[] =>
  callFiles(repo, sessionId).filter((file) => !file.endsWith(REFUSED));

export const refusedCallFiles = (repo: Repository, sessionId: string): string[] =>
  callFiles(repo, sessionId).filter((file) => file.endsWith(REFUSED));

function callFiles({ state }: Repository, sessionId?: string): string[] {
  const prefix = sessionId === undefined ? "" : shortHash(sessionId);
  return state
    .list(OPEN_CALLS)
    .filter((name) => name.startsWith(prefix))
    .map((name) => `${OPEN_CALLS}/${name}`);
}

/** The journal's copy leaves out what git is to write, which can be every file of the tree. */
export function recordOpened({ state }: Repository, file: string, call: Opened): void {
  state.write(file, stamped(call));
  if (file.endsWith(REFUSED)) return;
  const trees = call.trees.map((part) => ({
    ...part,
    targets: part.targets.filter(({ byGit }) => !byGit),
    discards: undefined,
    named: undefined,
  }));
  writeJournal(state, { ...call, trees });
}

/** The call's clock stays as it is. */
export function sendToBackground({ state }: Repository, { file, clock, ...call }: OpenCall): void {
  state.write(file, { ...call, background: true });
  state.touch(file, clock);
}

export function readOpenCall({ state }: Repository, file: string): OpenCall | undefined {
  const call = state.read(file, isOpened);
  return call && { ...call, file, clock: state.modifiedAt(file) ?? 0 };
}

export const openCalls = (repo: Repository): OpenCall[] =>
  openCallFiles(repo).flatMap((file) => readOpenCall(repo, file) ?? []);

export function hasRunningCall(repo: Repository, sessionId: string): boolean {
  const now = repo.runtime.now();
  return openCallFiles(repo, sessionId).some((file) => now - (repo.state.modifiedAt(file) ?? 0) < LONGEST_CALL);
}
