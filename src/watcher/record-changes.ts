// The watcher is one more observer: its looks are a hook's, with no call to open or close.

import path from "node:path";
import { partIn } from "../ownership/calls.ts";
import { observe } from "../ownership/observe.ts";
import { occasion, snapshotTree } from "../ownership/snapshot.ts";
import { textsOf } from "../ownership/texts.ts";
import { difference } from "../ownership/timeline/prediction.ts";
import { Contents } from "../store/contents.ts";
import { ofType } from "../store/journal.ts";
import { readLatest } from "../store/latest.ts";
import { readManifest } from "../store/manifest.ts";
import { openCalls } from "../store/open-calls.ts";
import type { Seen } from "../store/records.ts";
import { migrateNew, type Repository } from "../store/repository.ts";
import { readLast, record } from "../store/timelines.ts";
import { sameVersion, type Version } from "../store/version.ts";
import { watchedStatus } from "../system/git/statuses.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Finding } from "../system/git/watched/status.ts";
import { freshId } from "../system/hash.ts";
import { changeTime, lstat } from "../system/paths.ts";
import type { State } from "../system/state/state.ts";
import { SECOND } from "../system/time.ts";
import { leaveUnchecked } from "./unchecked.ts";

export interface WatchedTree {
  readonly repo: Repository;
  readonly tree: Tree;
  /** The state of the repository that the watcher runs for, which differs for a submodule. */
  readonly home: State;
}

/** An older lock is a stale one, or that of a git which waits in an editor. */
const LONGEST_LOCK = 5 * SECOND;
const INDEX_WRITE_LAG = 50;

export const isIndexLocked = ({ gitDir }: Tree): boolean =>
  Date.now() - (lstat(path.join(gitDir, "index.lock"))?.ctimeMs ?? 0) < LONGEST_LOCK;

/** What git has written can be judged only with git's own list, once it has finished. */
export function mayBeWrittenByGit({ repo, tree }: WatchedTree, files: readonly string[]): boolean {
  if (isIndexLocked(tree)) return true;
  const indexedAt = changeTime(path.join(tree.gitDir, "index")) + INDEX_WRITE_LAG;
  const isBeforeIndex = files.some((name) => changeTime(path.join(tree.root, name)) <= indexedAt);
  return isBeforeIndex && openCalls(repo).some((call) => partIn(call, tree)?.changesCheckout);
}

export function lookAtFiles(watched: WatchedTree, paths: readonly string[]): void {
  const { repo, tree } = watched;
  migrateNew(repo);
  const contents = new Contents(repo);
  const previous = () => {
    const latest = readLatest(repo, tree);
    const manifest = latest && readManifest(contents, latest.manifest);
    return manifest && { manifest, at: latest.at ?? 0 };
  };
  leaveWipes(watched, contents, observe(contents, tree, { id: freshId(), paths, previous, byWatcher: true }).seen);
}

/** Catches up with everything, by git's list of what is dirty. It also checks the events against that list. */
export function scan(watched: WatchedTree): Finding {
  const { repo, tree } = watched;
  const contents = new Contents(repo);
  const { status, finding = "same" } = watchedStatus(repo.runtime, tree)?.check() ?? {};
  const options = { status, onlyIfNew: true, byWatcher: true };
  leaveWipes(watched, contents, snapshotTree(contents, tree, occasion("the watcher's scan"), options).seen);
  return finding;
}

/** Makes these files' versions restorable, and leaves their order and authors to the next scan or hook. */
export function keepVersions({ repo, tree }: WatchedTree, paths: readonly string[]): void {
  const contents = new Contents(repo);
  const about = {
    type: "seen",
    at: repo.runtime.now(),
    look: freshId(),
    tree: tree.id,
    n: 0,
    byWatcher: true,
  } as const;
  const kept = paths.flatMap((name): Seen[] => {
    const version = contents.save(path.join(tree.root, name));
    return version && wasSeen(repo, tree, name, version) === 0 ? [{ ...about, path: name, version, during: [] }] : [];
  });
  record(repo.state, kept);
}

const wasSeen = ({ state }: Repository, tree: Tree, name: string, version: Version | null): number =>
  ofType(readLast(state, tree.id, name), "seen").filter((seen) => sameVersion(seen.version, version)).length;

/** Most saves write something new, and are no wipe. Calls that were open check the changes that they may have made. */
function leaveWipes({ repo, tree, home }: WatchedTree, contents: Contents, seen: readonly Seen[]): void {
  const { lines } = textsOf(contents);
  const mayBeWipe = ({ path: name, was, wasClean, version, clean }: Seen): boolean => {
    if (was === undefined || wasClean) return false;
    if (clean || !version || wasSeen(repo, tree, name, version) > 1) return true;
    return [...difference(lines(was), lines(version)).values()].every((by) => by < 0);
  };
  leaveUnchecked(
    home,
    repo.commonDir,
    seen.filter((each) => !each.during.some(({ opaque }) => opaque) && mayBeWipe(each)),
  );
}
