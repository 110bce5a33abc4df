// A tree's ignored files. Most can be built again; the rest, such as `.env` or a local database, must be saved.

import path from "node:path";
import { hasGeneratedName } from "../../ownership/generated.ts";
import { checkoutsUnder, type IgnoredPaths, isToolFolder, listIgnoredWork } from "../../ownership/ignored-work.ts";
import type { Repository } from "../../store/repository.ts";
import { holdsOnlyCopy } from "../../system/git/holdings.ts";
import type { Tree } from "../../system/git/trees.ts";
import { matchesGlob } from "../../system/glob.ts";
import { lstat, namesIn, relativeTo } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";

export interface IgnoredFiles {
  readonly toSave: readonly string[];
  /** Folders that a build or an install makes again. */
  readonly rebuildable: readonly string[];
  /** What can be neither saved nor rebuilt, each with the reason. */
  readonly unsavable: readonly string[];
}

const MOST_FILES_IN_FOLDER = 2000;
/** The share of the store that one tree's ignored files may take, so that they do not push out all snapshots. */
const LARGEST_SHARE = 1 / 4;

const GAPS = {
  "a tree of its own": "is a repository of its own",
  unreadable: "cannot be read",
  "too many files": `holds over ${MOST_FILES_IN_FOLDER} files`,
} as const;

export function ignoredFilesOf({ config, runtime }: Repository, tree: Tree, status: IgnoredPaths): IgnoredFiles {
  const at = (name: string): string => path.join(tree.root, name);
  const generated = status.ignoredFolders.filter((folder) => matchesGlob(folder, config.generated));
  const ignoredFolders = status.ignoredFolders.filter((folder) => !generated.includes(folder));
  const work = listIgnoredWork(tree, { ...status, ignoredFolders }, MOST_FILES_IN_FOLDER);
  const rebuildable = [...generated, ...work.rebuildable];
  const checkouts = rebuildable.flatMap((folder) => checkoutsUnder(at(folder)));
  const unsavable = [
    ...[...work.gaps].map(([folder, why]) => `${shown(folder)} ${GAPS[why]}`),
    ...checkouts
      .filter((root) => holdsOnlyCopy(runtime, root))
      .map((root) => `${shown(relativeTo(tree.root, root))} is a repository with work of its own`),
  ];
  let room = config.snapshots.maxStoreSize * LARGEST_SHARE;
  const toSave = work.files.filter((file) => {
    const stats = lstat(at(file));
    if (!stats || hasGeneratedName(file, config)) return false;
    const fits = stats.size <= Math.min(room, config.snapshots.maxFileSize);
    if (fits) room -= stats.size;
    else unsavable.push(`${shown(file)} is too large`);
    return fits;
  });
  return { toSave, rebuildable, unsavable };
}

/** The files of a build's folder such as `out/`, which may be just what a command was run for. None if they are bulk. */
export function resultsIn({ config }: Repository, tree: Tree, folder: string): string[] {
  const files: string[] = [];
  const queue = isToolFolder(tree, folder) ? [] : [folder];
  let room = config.snapshots.maxFileSize;
  for (const name of queue) {
    const stats = lstat(path.join(tree.root, name));
    if (stats?.isDirectory()) queue.push(...namesIn(path.join(tree.root, name)).map((child) => `${name}/${child}`));
    else files.push(name);
    room -= stats?.isFile() ? stats.size : 0;
    if (room < 0 || queue.length > MOST_FILES_IN_FOLDER) return [];
  }
  return files;
}
