// The files that a session has read. A note holds no content, only what is needed to find the version later.
import type { Scope } from "../store/repository.ts";
import { shapeOf } from "../system/state/shape.ts";
import { noteOf } from "./registry.ts";

export interface Read {
  /** The root of its tree. */
  readonly root: string;
  readonly path: string;
  /** The file's own time of change, and its size. */
  readonly changedAt: number;
  readonly size: number;
  /** The tree's HEAD at the time. */
  readonly head?: string;
  readonly turn: number;
}

const isRead = shapeOf<Read>({ root: "string", path: "string", changedAt: "number", size: "number", turn: "number" });

const READS = "reads.jsonl";
/** About the last thousand, so that a long session's edits cost no more. */
const RECENT_BYTES = 200_000;

export const noteReads = ({ registry }: Scope, sessionId: string, reads: readonly Read[]): void =>
  registry.append(noteOf(sessionId, READS), ...reads);

/** The last read of each file. */
export function readsOf({ registry }: Scope, sessionId: string): Read[] {
  const all = registry.readLogEnd(noteOf(sessionId, READS), isRead, RECENT_BYTES);
  return [...new Map(all.map((read) => [`${read.root}\0${read.path}`, read])).values()];
}
