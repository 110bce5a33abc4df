// Commits that a call is about to drop, kept as a pack beside the store so that the user's `git gc` cannot take them.
import { gitOf } from "../system/git/head.ts";
import { writeWhole } from "../system/state/files.ts";
import { type JournalEntry, writeJournal } from "./journal.ts";
import type { Repository } from "./repository.ts";
import type { Occasion } from "./snapshot.ts";

export interface DroppedRef {
  /** In full: `refs/heads/x`, `refs/stash`, or "HEAD" for a detached one. */
  readonly ref: string;
  readonly tip: string;
  /** A stash entry's message. */
  readonly message?: string;
  /** For the HEAD of a tree that is being removed: its root. */
  readonly root?: string;
}

export interface RefSnapshotEntry extends JournalEntry, Occasion, DroppedRef {
  readonly type: "ref-snapshot";
  /** The pack's name in the state folder, for `git unpack-objects`. Absent when `skipped` says why there is none. */
  readonly pack?: string;
  readonly skipped?: string;
}

export const PACKS = "packs";

export const packOf = (tip: string): string => `${PACKS}/${tip}.pack`;

/** Saves all that `tip` holds beyond the commits in `kept`, which stay in the repository. */
export function snapshotRef(
  repo: Repository,
  why: Occasion,
  dropped: DroppedRef,
  kept: readonly string[],
): RefSnapshotEntry {
  const { runtime, commonDir, state, config } = repo;
  const name = packOf(dropped.tip);
  const input = [dropped.tip, ...kept.map((commit) => `^${commit}`), ""].join("\n");
  const { status, stdout } = gitOf(runtime, commonDir).run(["pack-objects", "-q", "--revs", "--stdout"], { input });
  // An earlier pack of the same tip may hold more.
  const isWorthKeeping = stdout.length > state.size(name) && stdout.length <= config.snapshots.maxFileSize;
  if (status === 0 && isWorthKeeping) writeWhole(state.path(name), stdout);
  const saved = state.has(name) ? { pack: name } : { skipped: status === 0 ? "over the size cap" : "unreadable" };
  const entry: RefSnapshotEntry = { type: "ref-snapshot", at: runtime.now(), ...why, ...dropped, ...saved };
  writeJournal(state, entry);
  return entry;
}
