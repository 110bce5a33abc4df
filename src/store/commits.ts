// Commits that a call is about to drop, kept as a pack beside the store so that the user's `git gc` cannot take them.

import { gitOf } from "../system/git/trees.ts";
import { writeWhole } from "../system/state/files.ts";
import { writeJournal } from "./journal.ts";
import type { DroppedRef, Occasion, RefSnapshotRecord } from "./records.ts";
import type { Repository } from "./scope.ts";

export const PACKS = "packs";

export const packOf = (tip: string): string => `${PACKS}/${tip}.pack`;

/** Saves all that `tip` holds beyond the commits in `kept`, which stay in the repository. */
export function snapshotRef(
  repo: Repository,
  why: Occasion,
  dropped: DroppedRef,
  kept: readonly string[],
): RefSnapshotRecord {
  const { runtime, commonDir, state, config } = repo;
  const name = packOf(dropped.tip);
  const input = [dropped.tip, ...kept.map((commit) => `^${commit}`), ""].join("\n");
  const { status, stdout } = gitOf(runtime, commonDir).run(["pack-objects", "-q", "--revs", "--stdout"], { input });
  // An earlier pack of the same tip may hold more.
  const isWorthKeeping = stdout.length > state.size(name) && stdout.length <= config.snapshots.maxFileSize;
  if (status === 0 && isWorthKeeping) writeWhole(state.path(name), stdout);
  const saved = state.has(name) ? { pack: name } : { skipped: status === 0 ? "over the size cap" : "unreadable" };
  const entry: RefSnapshotRecord = { type: "ref-snapshot", at: runtime.now(), ...why, ...dropped, ...saved };
  writeJournal(state, entry);
  return entry;
}
