// Format 1 kept conclusions about authors, in folders that format 2 leaves alone. A session of that release may still be
// running inside its client and writing there, so the migration copies, and runs again whenever there is more.
import { messageOf } from "../../system/errors.ts";
import { shapeOf } from "../../system/state/shape.ts";
import type { State } from "../../system/state/state.ts";

export const OLD = { journal: "journal", history: "history", calls: "calls", latest: "latest" } as const;

export const PROGRESS = "v2/migration.json";

export interface Progress {
  /** When format 2 was first used here. */
  readonly startedAt: number;
  /** The names and sizes of the old journals and open calls, when all had last been copied. */
  readonly copied: readonly string[];
  /** Histories that have not changed since this time, by the real clock, have been copied. */
  readonly historiesUntil: number;
  /** A pass over the histories that ran out of time goes on after this file. */
  readonly pass?: { readonly after: string; readonly since: number; readonly files: readonly string[] };
  /** The open calls that have been copied: each one's file name and id. */
  readonly calls: readonly (readonly [string, string])[];
}

export const readProgress = (state: State): Progress | undefined =>
  state.readExpendable(PROGRESS, shapeOf<Progress>({ startedAt: "number", copied: "array", calls: "array" }));

/** A hook of format 1 changes a history only while it also changes one of these. */
export const oldFiles = (state: State): string[] =>
  [OLD.journal, OLD.calls].flatMap((folder) =>
    state.list(folder).map((name) => `${folder}/${name} ${state.size(`${folder}/${name}`)}`),
  );

/** A failure counts as damage: the guard goes on, says so, and stops what it cannot judge. */
export function migrateIfPending(state: State, migrate: () => void): void {
  if (!state.has(OLD.journal) || readProgress(state)?.copied.join() === oldFiles(state).join()) return;
  try {
    migrate();
  } catch (error) {
    const file = state.path(OLD.journal);
    state.damage.set(file, { file, newer: false, why: `it could not be brought to format 2: ${messageOf(error)}` });
  }
}

/** For gc, once no session of that release can be running. */
export function removeFormat1(state: State): void {
  if (readProgress(state)?.copied.join() !== oldFiles(state).join()) return;
  // The journal goes first, since it is the sign that there is anything to copy.
  for (const folder of Object.values(OLD)) state.removeFolder(folder);
  state.remove(PROGRESS);
}
