// Saves a tree's dirty set. The cost follows what changed: git lists the dirty paths, and of those only the files
// whose size or times differ from the last snapshot are read.

import type { Stats } from "node:fs";
import path from "node:path";
import { unique } from "../system/collections.ts";
import { branchesOf } from "../system/git/branches.ts";
import { readObjects, sizesOf } from "../system/git/objects.ts";
import { ignoredIn, type Status } from "../system/git/status.ts";
import { gitOf, headOf, operationIn, stashOf, type Tree } from "../system/git/trees.ts";
import type { Changes } from "../system/git/watched/cookie.ts";
import { lstat } from "../system/paths.ts";
import { isOtherSpelling } from "../system/platform/identity.ts";
import { timeLeft } from "../system/runtime.ts";
import { type Contents, unsaved } from "./contents.ts";
import { makeRoom } from "./eviction.ts";
import type { Manifest, SavedFile } from "./manifest.ts";
import { isBulk } from "./room.ts";
import type { Repository } from "./scope.ts";
import type { Version } from "./version.ts";

/** Saving stops this long before the deadline, so that what was saved can still be recorded. */
const TIME_TO_FINISH = 1500;

/** This many files, each no larger than this, are saved however late it is. A slow git must not leave nothing saved. */
const QUICK = { files: 100, size: 100 * 1024 };

const SHARE_FOR_BULK = 1 / 2;

interface Candidate {
  readonly name: string;
  readonly stats: Stats | undefined;
  /** Its version in the last snapshot, if it has not changed since. */
  readonly known: SavedFile | undefined;
  /** Its size if it is bulk, and otherwise 0. */
  readonly bulk: number;
  readonly isAsked: boolean;
}

export interface CaptureRequest {
  readonly tree: Tree;
  readonly status: Status;
  /** Saved first, and whether dirty or not. */
  readonly first: readonly string[];
  /** The other files to save, the worthiest first. */
  readonly names: readonly string[];
  /** Ignored folders that hold more than `names` has, each with the reason. */
  readonly gaps: ReadonlyMap<string, string>;
  readonly previous: Manifest | undefined;
  /** What the watcher has heard of since `previous`. */
  readonly changes?: Changes;
}

export function capture(contents: Contents, request: CaptureRequest): Manifest {
  const { runtime, commonDir } = contents.repo;
  const { tree, status } = request;
  const files = captureFiles(contents, request);
  const submodules = [...status.dirty.tracked.values()].filter((row) => row.submodule).map((row) => row.path);
  return {
    head: headOf(runtime, tree),
    operation: operationIn(runtime, tree),
    files,
    staged: captureStaged(contents, request, files),
    gaps: new Map([
      ...[...status.nested, ...submodules].map((folder) => [folder, "a tree of its own"] as const),
      ...status.unreadable.map((folder) => [folder, "unreadable"] as const),
      ...request.gaps,
    ]),
    stash: stashOf(runtime, commonDir).map(({ commit }) => commit),
    branches: branchesOf(runtime, commonDir),
  };
}

/** Small files come before bulky ones. */
function captureFiles(
  contents: Contents,
  { tree, status, first, names, previous, changes }: CaptureRequest,
): Manifest["files"] {
  const { runtime, config } = contents.repo;
  const asked = new Set(first);
  // In one order however they are found, so that equal states are one blob.
  const files = new Map<string, SavedFile | null>();
  const all = first.concat(names);
  const isUntouched = untouchedBy(all.length > config.snapshots.maxFiles ? undefined : changes);
  const toLookAt = all.filter((name) => {
    if (files.has(name)) return false;
    const saved = previous?.files.get(name);
    const isPlain = saved?.stat && !saved.skipped && !saved.ignored && !isBulk(Number.parseInt(saved.stat, 10), config);
    const isKept = isPlain && !asked.has(name) && status.dirty.has(name) && isUntouched(name);
    files.set(name, isKept ? saved : null);
    return !isKept;
  });
  const found = toLookAt.map((name): Candidate => {
    const [stats, saved] = [lstat(path.join(tree.root, name)), previous?.files.get(name)];
    const known = stats && saved && !saved.skipped && saved.stat === signature(stats) ? saved : undefined;
    const bulk = stats && isBulk(stats.size, config) && stats.size <= config.snapshots.maxFileSize ? stats.size : 0;
    return { name, stats, known, bulk, isAsked: asked.has(name) };
  });
  contents.ignored.load(
    tree,
    found.flatMap(({ name, stats }) => (stats?.isDirectory() === false ? name : [])),
    status,
  );
  const rankOf = ({ bulk, isAsked }: Candidate): number => bulk && bulk + (isAsked ? 0 : config.snapshots.maxFileSize);
  found.sort((a, b) => rankOf(a) - rankOf(b));
  const crowdedOut = withoutRoom(contents.repo, found);
  let [taken, read] = [files.size - found.length, 0];
  for (const { name, stats, known } of found) {
    const version = (): Version | null => {
      if (!stats || stats.isDirectory() || isOtherSpelling(path.join(tree.root, name))) return null;
      if (known) return known;
      if (taken >= config.snapshots.maxFiles) return unsaved(stats, "too many files");
      if (crowdedOut.has(name)) return unsaved(stats, "no room");
      const isQuick = read < QUICK.files && stats.size <= QUICK.size;
      if (!isQuick && timeLeft(runtime) < TIME_TO_FINISH) return unsaved(stats, "time ran out");
      read++;
      return contents.save(path.join(tree.root, name));
    };
    const settled = stats && isSettled(stats);
    const saved = version();
    const ignored = ignoredIn(status, name) !== undefined || undefined;
    files.set(name, saved && { ...saved, stat: settled ? signature(stats) : undefined, ignored });
    taken++;
  }
  const isAsBefore = ({ name }: Candidate): boolean =>
    JSON.stringify(files.get(name)) === JSON.stringify(previous?.files.get(name));
  return files.size === previous?.files.size && found.every(isAsBefore) ? previous.files : files;
}

function untouchedBy(changes: Changes | undefined): (name: string) => boolean {
  if (!changes?.names) return () => false;
  const touched = new Set([...changes.names, ...changes.unwatched]);
  const lengths = unique([...touched].map(({ length }) => length));
  return (name) => !touched.has(name) && !lengths.some((end) => name[end] === "/" && touched.has(name.slice(0, end)));
}

/** Bulk may take a share of the store, if that much can be freed. A file that the call names needs only the share. */
function withoutRoom(repo: Repository, found: readonly Candidate[]): Set<string> {
  const bulky = found.filter(({ bulk }) => bulk > 0);
  let share = repo.config.snapshots.maxStoreSize * SHARE_FOR_BULK;
  const fresh = bulky.filter(({ bulk, known, isAsked }) => {
    share -= bulk;
    return !known && (isAsked ? share + bulk > 0 : share >= 0);
  });
  let room =
    fresh.length > 0
      ? makeRoom(
          repo,
          fresh.reduce((sum, { bulk }) => sum + bulk, 0),
        )
      : 0;
  const fitting = new Set(
    fresh.filter(({ bulk, isAsked }) => {
      room -= bulk;
      return isAsked || room >= 0;
    }),
  );
  return new Set(bulky.flatMap((each) => (fitting.has(each) ? [] : each.name)));
}

const signature = ({ size, mtimeMs, ctimeMs, ino }: Stats): string => `${size} ${mtimeMs} ${ctimeMs} ${ino}`;

/** Whether the file has the size and times that it had when it was saved. */
export function isUnchangedSince({ stat }: SavedFile, file: string): boolean {
  const stats = stat === undefined ? undefined : lstat(file);
  return stats !== undefined && signature(stats) === stat;
}

/** A file written within the file system's clock tick can change again and keep its times. Hence the real clock. */
const isSettled = ({ ctimeMs }: Stats): boolean => Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 20);

/** Staged content lives only in the user's repository, where `git gc` takes it once it is unstaged. */
function captureStaged(
  contents: Contents,
  { status, previous }: CaptureRequest,
  files: Manifest["files"],
): Map<string, Version | null> {
  const { runtime, commonDir, config } = contents.repo;
  const entries = [...status.dirty.tracked.values()].filter(({ staged, submodule }) => staged && !submodule);
  const isSaved = (name: string, blob: string): boolean =>
    [files.get(name), previous?.staged.get(name)].some((version) => version?.blob === blob && !version.skipped);
  const wanted = entries.flatMap(({ path: name, index }) => (index && !isSaved(name, index.blob) ? [index.blob] : []));
  const git = gitOf(runtime, commonDir);
  const sizes = sizesOf(git, wanted);
  const fitting = wanted.filter((blob) => (sizes.get(blob) ?? 0) <= config.snapshots.maxFileSize);
  const copied = new Set([...readObjects(git, fitting).values()].map((bytes) => contents.put(bytes)));
  return new Map(
    entries.map(({ path: name, index }) => {
      if (!index || copied.has(index.blob) || isSaved(name, index.blob)) return [name, index ?? null];
      return [name, { ...index, skipped: sizes.has(index.blob) ? "over the size cap" : "unreadable" }];
    }),
  );
}
