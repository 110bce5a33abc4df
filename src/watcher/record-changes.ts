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
import { isBulk, roomLeft } from "../store/room.ts";
import { readLast, record } from "../store/timelines.ts";
import { sameVersion, type Version } from "../store/version.ts";
import { cached, groupBy } from "../system/collections.ts";
import { watchedStatus } from "../system/git/statuses.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Finding } from "../system/git/watched/status.ts";
import { freshId } from "../system/hash.ts";
import { changeTime, lstat } from "../system/paths.ts";
import { SECOND } from "../system/time.ts";
import type { Changed } from "./backlog.ts";
import { savedAmong } from "./file-filter.ts";
import { leaveUnchecked } from "./unchecked.ts";
import type { WatchedTree } from "./watched-tree.ts";

/** An older lock is a stale one, or that of a git which waits in an editor. */
const LONGEST_LOCK = 5 * SECOND;
const INDEX_WRITE_LAG = 50;

export const isIndexLocked = ({ gitDir }: Tree): boolean =>
  Date.now() - (lstat(path.join(gitDir, "index.lock"))?.ctimeMs ?? 0) < LONGEST_LOCK;

/** What git has written can be judged only with git's own list, once it has finished. */
function mayBeWrittenByGit({ repo, tree }: WatchedTree, files: readonly string[]): boolean {
  if (isIndexLocked(tree)) return true;
  const indexedAt = changeTime(path.join(tree.gitDir, "index")) + INDEX_WRITE_LAG;
  const isBeforeIndex = files.some((name) => changeTime(path.join(tree.root, name)) <= indexedAt);
  return isBeforeIndex && openCalls(repo).some((call) => partIn(call, tree)?.changesCheckout);
}

export interface Outcome {
  readonly saved: readonly string[];
  /** The files that are not of a kind to save. */
  readonly leftOut: readonly string[];
  /** Git may have written the files, so they were kept without a look. */
  readonly isHeld: boolean;
  readonly isFull: boolean;
}

/** Of files that git may have written, it keeps `mostHeld`: one may be the person's save, which git is about to replace. */
export function saveChanges(watched: WatchedTree, changed: readonly Changed[], mostHeld: number): Outcome {
  const { repo } = watched;
  const inDoubt = changed.flatMap(({ name, isInDoubt }) => (isInDoubt ? name : []));
  const listed = savedAmong(watched, inDoubt);
  const leftOut = inDoubt.filter((name) => !listed.includes(name));
  let room = roomLeft(repo);
  const files = changed.filter(({ name, size }) => {
    if (leftOut.includes(name)) return false;
    if (size <= repo.config.snapshots.maxFileSize) room -= size;
    return room >= 0 || !isBulk(size, repo.config);
  });
  const saved = files.map(({ name }) => name);
  const isHeld = saved.length > 0 && mayBeWrittenByGit(watched, saved);
  if (isHeld) hold(watched, files.slice(0, mostHeld));
  else lookAndKeepReplaced(watched, files);
  return { saved, leftOut, isHeld, isFull: room < 0 };
}

function hold(watched: WatchedTree, files: readonly Changed[]): void {
  const { repo, tree } = watched;
  const contents = new Contents(repo);
  const present = files.map(({ name }) => ({
    name,
    at: repo.runtime.now(),
    version: contents.save(path.join(tree.root, name)),
  }));
  keepVersions(watched, [...savedCopies(contents, tree, files), ...present]);
}

function lookAndKeepReplaced(watched: WatchedTree, files: readonly Changed[]): void {
  const contents = new Contents(watched.repo);
  const names = files.map(({ name }) => name);
  let found = new Map<string, Version | null>();
  try {
    found = lookAtFiles(watched, names, contents);
  } finally {
    const copies = savedCopies(contents, watched.tree, files);
    const replaced = copies.flatMap(({ name, version }) => (sameVersion(found.get(name), version) ? [] : name));
    keepVersions(
      watched,
      copies.filter(({ name }) => replaced.includes(name)),
    );
  }
}

/** Gives what each file held. */
export function lookAtFiles(
  watched: WatchedTree,
  paths: readonly string[],
  contents: Contents = new Contents(watched.repo),
): Map<string, Version | null> {
  const { repo, tree } = watched;
  migrateNew(repo);
  const previous = () => {
    const latest = readLatest(repo, tree);
    const manifest = latest && readManifest(contents, latest.manifest);
    return manifest && { manifest, at: latest.at ?? 0 };
  };
  const { files, seen } = observe(contents, tree, { id: freshId(), paths, previous, byWatcher: true });
  leaveWipes(watched, contents, seen);
  return files;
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

interface Found {
  readonly name: string;
  readonly version: Version | null;
  readonly at: number;
}

const savedCopies = (contents: Contents, tree: Tree, files: readonly Changed[]): Found[] =>
  files.flatMap(({ name, copies }) =>
    copies.map(({ at, bytes, mode }) => ({
      name,
      at,
      version: contents.saveCopy(path.join(tree.root, name), Buffer.from(bytes), mode),
    })),
  );

/** Makes versions restorable that no look has seen. They get no place in the order, and so no author. */
function keepVersions({ repo, tree }: WatchedTree, found: readonly Found[]): void {
  const about = { type: "seen", tree: tree.id, n: 0, byWatcher: true, during: [] } as const;
  // `restore --from` names a look, so each version of a file is in another.
  const looks = new Map<number, string>();
  const kept = [...groupBy(found, ({ name }) => name)].flatMap(([name, all]) => {
    const known = ofType(readLast(repo.state, tree.id, name), "seen").filter(({ staged }) => !staged);
    const added: Seen[] = [];
    for (const { version, at } of all) {
      const inOrder = [...known, ...added].sort((a, b) => a.at - b.at);
      const lastBefore = inOrder.findLastIndex((seen) => seen.at <= at);
      const fromThen = inOrder.slice(Math.max(0, lastBefore));
      if (version && !fromThen.some((seen) => sameVersion(seen.version, version)))
        added.push({ ...about, at, look: cached(looks, added.length, freshId), path: name, version });
    }
    return added;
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
