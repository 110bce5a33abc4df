// The last look at each whole tree, which tells the next one what it need not read.

import { orUndefined } from "../system/errors.ts";
import type { Tree } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { shapeOf } from "../system/state/shape.ts";
import { FORMAT_VERSION } from "../system/state/state.ts";
import { DAY, SECOND } from "../system/time.ts";
import { journalFrom } from "./journal.ts";
import type { JournalPosition } from "./records.ts";
import type { Repository } from "./scope.ts";

/** Each path's timeline ends as the manifest has it, unless the journal has more on that path after `journal`. */
export interface Latest {
  readonly manifest: string;
  readonly journal?: JournalPosition;
  /** When git was asked for the dirty set. */
  readonly at?: number;
  /** The watcher's token from before the files were looked at. */
  readonly token?: string;
}

export const LATEST = "v2/latest";

/** In bytes. */
const JOURNAL_REREAD = 8192;
const BETWEEN_EDIT_SNAPSHOTS = 20 * SECOND;

export const isLatest = shapeOf<Latest>({ manifest: "string" });

export const latestFile = (treeId: string): string => `${LATEST}/${shortHash(treeId)}.json`;

export const readLatest = ({ state }: Repository, tree: Tree): Latest | undefined =>
  state.readExpendable(latestFile(tree.id), isLatest);

/** gc packs the journal of earlier days, so an offset into one does not last. */
export const journalSince = ({ runtime }: Repository, { journal, at = 0 }: Latest): JournalPosition | undefined =>
  runtime.now() - at < DAY ? journal : journalFrom(at);

function writeLatest({ state, runtime }: Repository, tree: Tree, latest: Latest): void {
  state.write(latestFile(tree.id), { v: FORMAT_VERSION, ...latest });
  state.touch(latestFile(tree.id), runtime.now());
  orUndefined(() => state.backup?.write(latestFile(tree.id), { v: FORMAT_VERSION, ...latest }));
}

/** Replacing a file is slow on many disks, so a record that says the `same` stays until the journal has moved on. */
export function renewLatest(repo: Repository, tree: Tree, latest: Latest, same: Latest | undefined): void {
  const [then, now] = [same?.journal, latest.journal];
  const isRecent =
    then && now && then.file === now.file && now.offset >= then.offset && now.offset - then.offset < JOURNAL_REREAD;
  if (isRecent && Boolean(same?.token) === Boolean(latest.token))
    repo.state.touch(latestFile(tree.id), repo.runtime.now());
  else writeLatest(repo, tree, latest);
}

/** Whether an edit should save the whole tree too. Asking uses up the turn, so a tree that is too slow is left in peace. */
export function takeSnapshotTurn(repo: Repository, tree: Tree): boolean {
  const { state, runtime } = repo;
  const last = state.modifiedAt(latestFile(tree.id));
  if (last !== undefined && Math.abs(runtime.now() - last) < BETWEEN_EDIT_SNAPSHOTS) return false;
  if (last === undefined) writeLatest(repo, tree, { manifest: "" });
  else state.touch(latestFile(tree.id), runtime.now());
  return true;
}
