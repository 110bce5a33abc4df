// Saves a tree's dirty set. The cost follows what changed: git lists the dirty paths, and of those only the files
// whose size or times differ from the last snapshot are read.
import type { Stats } from "node:fs";
import path from "node:path";
import { branchesOf } from "../system/git/branches.ts";
import { readObjects, sizesOf } from "../system/git/objects.ts";
import type { Status } from "../system/git/status.ts";
import { gitOf, headOf, operationIn, stashOf, type Tree } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import { timeLeft } from "../system/runtime.ts";
import { type Contents, unsaved } from "./contents.ts";
import type { Manifest, SavedFile } from "./manifest.ts";
import type { Version } from "./version.ts";

/** An ignored file up to this size, outside any ignored folder, may be something like `.env`. */
export const SMALL_IGNORED_FILE = 1024 * 1024;

/** Saving stops this long before the deadline, so that what was saved can still be recorded. */
const TIME_TO_FINISH = 1500;

/** This many files, each no larger than this, are saved however late it is. A slow git must not leave nothing saved. */
const QUICK = { files: 100, size: 100 * 1024 };

export interface CaptureRequest {
  readonly tree: Tree;
  readonly status: Status;
  /** Saved first, and whether dirty or not. */
  readonly first: readonly string[];
  readonly previous: Manifest | undefined;
}

export function capture(contents: Contents, request: CaptureRequest): Manifest {
  const { runtime, commonDir } = contents.repo;
  const { tree, status } = request;
  const files = captureFiles(contents, request);
  const submodules = [...status.dirty.values()].filter(({ submodule }) => submodule).map((entry) => entry.path);
  return {
    head: headOf(runtime, tree),
    operation: operationIn(runtime, tree),
    files,
    staged: captureStaged(contents, request, files),
    gaps: new Map([
      ...[...status.nested, ...submodules].map((folder) => [folder, "a tree of its own"] as const),
      ...status.unreadable.map((folder) => [folder, "unreadable"] as const),
    ]),
    stash: stashOf(runtime, commonDir).map(({ commit }) => commit),
    branches: branchesOf(runtime, commonDir),
  };
}

function captureFiles(
  contents: Contents,
  { tree, status, first, previous }: CaptureRequest,
): Map<string, SavedFile | null> {
  const { runtime, config } = contents.repo;
  const ignored = new Set(status.ignoredFiles);
  const asked = new Set(first);
  const dirty = [...status.dirty.values()].filter(({ submodule }) => !submodule);
  // Changes to tracked files come before untracked ones, which may be a build's thousands.
  const ordered = [...dirty.filter(({ untracked }) => !untracked), ...dirty].map((entry) => entry.path);
  const files = new Map<string, SavedFile | null>();
  let read = 0;
  for (const name of new Set([...first, ...ordered, ...ignored])) {
    const file = path.join(tree.root, name);
    const stats = lstat(file);
    if (ignored.has(name) && !asked.has(name) && (!stats || stats.size > SMALL_IGNORED_FILE)) continue;
    const known = previous?.files.get(name);
    const version = (): Version | null => {
      if (!stats || stats.isDirectory()) return null;
      if (known && !known.skipped && known.stat === signature(stats)) return known;
      if (files.size >= config.snapshots.maxFiles) return unsaved(stats, "too many files");
      const isQuick = read < QUICK.files && stats.size <= QUICK.size;
      if (!isQuick && timeLeft(runtime) < TIME_TO_FINISH) return unsaved(stats, "time ran out");
      read++;
      return contents.save(file);
    };
    const settled = stats && isSettled(stats);
    const saved = version();
    files.set(
      name,
      saved && { ...saved, stat: settled ? signature(stats) : undefined, ignored: ignored.has(name) || undefined },
    );
  }
  return files;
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
  const entries = [...status.dirty.values()].filter(({ staged, submodule }) => staged && !submodule);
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
