// Commits that a call is about to drop, kept as a pack beside the store so that the user's `git gc` cannot take them.

import fs from "node:fs";
import { orUndefined } from "../system/errors.ts";
import { sizesOf } from "../system/git/objects.ts";
import type { Git } from "../system/git/run.ts";
import { withScratchObjects } from "../system/git/scratch.ts";
import { gitOf } from "../system/git/trees.ts";
import { writeWhole } from "../system/state/files.ts";
import { writeJournal } from "./journal.ts";
import { share } from "./mirror.ts";
import type { DroppedRef, Occasion, RefSnapshotRecord } from "./records.ts";
import { noteStored } from "./room.ts";
import type { Repository } from "./scope.ts";
import { fetchFromBackup, hasFormerRemotes } from "./unpushed.ts";

export const PACKS = "packs";

const packOf = (tip: string): string => `${PACKS}/${tip}.pack`;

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
  if (status === 0 && isWorthKeeping) {
    writeWhole(state.path(name), stdout);
    orUndefined(() => {
      repo.backup.remove(name);
      share(state, repo.backup, name);
    });
    noteStored(repo, stdout.length);
  }
  const saved = state.has(name) ? { pack: name } : { skipped: status === 0 ? "over the size cap" : "unreadable" };
  const entry: RefSnapshotRecord = { type: "ref-snapshot", at: runtime.now(), ...why, ...dropped, ...saved };
  writeJournal(state, entry);
  return entry;
}

/** Git as it sees the objects that are really there. A replace ref can stand in for a commit that is gone. */
export const withoutReplacements = (git: Git): Git => git.with({ GIT_NO_REPLACE_OBJECTS: "1" });

const isWhole = (git: Git, tip: string): boolean =>
  withoutReplacements(git).run(["rev-list", "--objects", "--quiet", tip, "--not", "--all"]).status === 0;

/** Gives `git` the saved objects that `tip` needs. False if some are still missing. */
export function fillIn({ state, backup }: Repository, git: Git, tip: string): boolean {
  if (state.has(packOf(tip))) git.run(["unpack-objects", "-q"], { input: fs.readFileSync(state.path(packOf(tip))) });
  if (isWhole(git, tip)) return true;
  fetchFromBackup(git, backup);
  return isWhole(git, tip);
}

/** Whether a commit is whole, or can be made so. It changes nothing. */
export function canComeBack(repo: Repository, tip: string): boolean {
  const git = gitOf(repo.runtime, repo.commonDir);
  const isRestorable = (scratch: Git): boolean =>
    fillIn(repo, scratch, tip) || (hasFormerRemotes(repo) && sizesOf(withoutReplacements(scratch), [tip]).size > 0);
  return isWhole(git, tip) || withScratchObjects(git, repo.commonDir, isRestorable);
}
