// Brings a repository's backup into step with its collected state, and removes the backups of checkouts long gone.
import path from "node:path";
import { DEFAULTS } from "../../config/config.ts";
import { backupsFolder, isJoined, JOINED } from "../../store/backup.ts";
import { PACKS } from "../../store/commits.ts";
import { Contents, ignoredStateOf, STORE, storeOf } from "../../store/contents.ts";
import { readOrigin } from "../../store/join-backup.ts";
import { JOURNAL } from "../../store/journal.ts";
import { isLatest, LATEST } from "../../store/latest.ts";
import { copyJournal, shareAll } from "../../store/mirror.ts";
import type { Repository, Scope } from "../../store/repository.ts";
import { repackUnpushed } from "../../store/unpushed.ts";
import { unique } from "../../system/collections.ts";
import { ignoredAmong } from "../../system/git/ignored.ts";
import { GitError } from "../../system/git/run.ts";
import { gitIn, isGitDir, primaryTree } from "../../system/git/trees.ts";
import { lstat, namesIn } from "../../system/paths.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { State } from "../../system/state/state.ts";
import { filesIn, temporaryPart } from "../../system/state/sweep.ts";
import type { References } from "./references.ts";

const MIRRORED = [STORE, PACKS, JOURNAL, LATEST];

export function syncBackup(repo: Repository, live: References): void {
  const { state, backup } = repo;
  if (!isJoined(repo)) return;
  const earlier = MIRRORED.flatMap((folder) => filesIn(backup, folder));
  for (const folder of [STORE, PACKS]) shareAll(state, backup, folder);
  copyJournal(state, backup);
  for (const name of state.list(LATEST).map((file) => `${LATEST}/${file}`)) {
    const latest = state.readExpendable(name, isLatest);
    if (latest) backup.write(name, latest);
  }
  const dropped = earlier.filter(({ name }) => !state.has(name) && !temporaryPart(name));
  // What is missing because the checkout is being deleted just now is what the backup is for.
  if (!isJoined(repo)) return;
  for (const { name } of dropped) backup.remove(name);
  try {
    // Packs that a loss names hold commits that the repository no longer has.
    for (const name of repackUnpushed(repo)) if (!live.has(name.slice(name.lastIndexOf("-") + 1))) backup.remove(name);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
  }
}

/**
 * A file may have been saved before git came to ignore it, or by a release that kept all contents in the checkout.
 * Copies such contents to the backup, and gives the ids that the checkout's store can now do without.
 */
export function moveIgnoredOut(repo: Repository, live: References, inStore: ReadonlySet<string>): Set<string> {
  const tree = primaryTree(repo.commonDir);
  if (!tree || !lstat(tree.root) || !isJoined(repo)) return new Set();
  const stored = [...live].filter(([id, { path: name }]) => name !== "" && inStore.has(id));
  const ignored = ignoredAmong(gitIn(repo.runtime, tree), unique(stored.map(([, { path: name }]) => name)));
  const store = storeOf(repo, ignoredStateOf(repo));
  const moved = new Set<string>();
  for (const [id] of stored.filter(([, { path: name }]) => ignored.has(name))) {
    const bytes = new Contents(repo).read(id);
    if (!bytes?.length) continue;
    store.put(bytes, id);
    moved.add(id);
  }
  return moved;
}

/** Those of any repository that is gone. Its own settings went with it, so the default time applies at least. */
export function removeAbandonedBackups({ runtime, config }: Scope): void {
  const before = runtime.now() - Math.max(config.snapshots.keep, DEFAULTS.snapshots.keep);
  const folder = backupsFolder(runtime.env);
  for (const backup of namesIn(folder).map((name) => new State(path.join(folder, name)))) {
    if (!isAbandoned(backup)) continue;
    if (filesIn(backup).every(({ modifiedAt }) => modifiedAt < before)) backup.removeFolder("");
  }
}

/** For a purge: the backups that this checkout had before it was moved. */
export function removeEarlierBackups({ state, backup }: Repository): void {
  for (const { root } of state.apart().readAll(JOINED, shapeOf<{ root: string }>({ root: "string" }))) {
    const isOwn = path.dirname(root) === path.dirname(backup.root);
    if (isOwn && root !== backup.root && isAbandoned(new State(root))) new State(root).removeFolder("");
  }
}

function isAbandoned(backup: State): boolean {
  const origin = readOrigin(backup);
  return !origin || !isGitDir(origin.commonDir);
}
