// A tree's ignored files. Most can be built again; the rest, such as `.env` or a local database, must be saved.

import fs from "node:fs";
import path from "node:path";
import { hasGeneratedName } from "../../ownership/generated.ts";
import type { Repository } from "../../store/repository.ts";
import { orUndefined } from "../../system/errors.ts";
import type { Status } from "../../system/git/status.ts";
import type { Tree } from "../../system/git/trees.ts";
import { matchesGlob } from "../../system/glob.ts";
import { lstat } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";

export interface IgnoredFiles {
  readonly toSave: readonly string[];
  /** Folders that a build or an install makes again. */
  readonly rebuildable: readonly string[];
  /** What can be neither saved nor rebuilt, each with the reason. */
  readonly unsavable: readonly string[];
}

type IgnoredPaths = Pick<Status, "ignoredFiles" | "ignoredFolders">;

const REBUILDABLE =
  /^(node_modules|bower_components|vendor|Pods|dist|build|_build|out|obj|target|coverage|htmlcov|__pycache__|\.?venv|DerivedData|.*\.egg-info|cmake-build-.*|\.(next|nuxt|output|svelte-kit|astro|angular|turbo|gradle|dart_tool|tox|nox|terraform|yarn|pnpm-store|build|direnv|nyc_output)|\.(.*[-_])?cache)$/;
/** Files by which a tool says that it made a folder. */
const TOOL_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
const MAX_FILES_IN_FOLDER = 2000;
/** The share of the store that one tree's ignored files may take, so that they do not push out all snapshots. */
const LARGEST_SHARE = 1 / 4;

export function ignoredFilesOf({ config }: Repository, tree: Tree, status: IgnoredPaths): IgnoredFiles {
  const at = (name: string): string => path.join(tree.root, name);
  const isRebuildable = (folder: string): boolean =>
    REBUILDABLE.test(path.basename(folder)) ||
    matchesGlob(folder, config.generated) ||
    TOOL_MARKS.some((mark) => lstat(at(`${folder}/${mark}`)));
  const rebuildable: string[] = [];
  const unsavable: string[] = [];
  function* filesIn(folder: string): Generator<string> {
    if (isRebuildable(folder)) rebuildable.push(folder);
    else if (lstat(at(`${folder}/.git`))) unsavable.push(`${shown(folder)} is a repository of its own`);
    else {
      // Listing "folder/." needs the rights both to read the folder and to enter it.
      const entries = orUndefined(() => fs.readdirSync(`${at(folder)}/.`, { withFileTypes: true }));
      if (!entries) unsavable.push(`${shown(folder)} cannot be read`);
      for (const entry of entries ?? []) {
        if (entry.isDirectory()) yield* filesIn(`${folder}/${entry.name}`);
        else yield `${folder}/${entry.name}`;
      }
    }
  }
  const filesOf = (folder: string): string[] => {
    const files: string[] = [];
    for (const file of filesIn(folder)) if (files.push(file) > MAX_FILES_IN_FOLDER) break;
    if (files.length <= MAX_FILES_IN_FOLDER) return files;
    unsavable.push(`${shown(folder)} holds over ${MAX_FILES_IN_FOLDER} files`);
    return [];
  };
  let room = config.snapshots.maxStoreSize * LARGEST_SHARE;
  const toSave = [...status.ignoredFiles, ...status.ignoredFolders.flatMap(filesOf)].filter((file) => {
    const stats = lstat(at(file));
    if (!(stats?.isFile() || stats?.isSymbolicLink()) || hasGeneratedName(file, config)) return false;
    const fits = stats.size <= Math.min(room, config.snapshots.maxFileSize);
    if (fits) room -= stats.size;
    else unsavable.push(`${shown(file)} is too large`);
    return fits;
  });
  return { toSave, rebuildable, unsavable };
}
