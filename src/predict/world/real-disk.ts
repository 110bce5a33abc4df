// What the real disk holds before the call: which tree a file is in, and which files and trees lie under a folder.

import fs from "node:fs";
import path from "node:path";
import { checkoutsUnder, type IgnoredPaths, ignoredWorkIn, isIgnoredWork } from "../../ownership/ignored-work.ts";
import { cached, unique, uniqueBy } from "../../system/collections.ts";
import { ignoredIn } from "../../system/git/status.ts";
import type { Statuses } from "../../system/git/statuses.ts";
import { submodulePaths } from "../../system/git/submodules.ts";
import { commonDirAt, gitDirOf, type Tree, treeAt, treesOf } from "../../system/git/trees.ts";
import { isUnder, isWithin, relativeTo } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import type { Work } from "../effect.ts";
import { type HiddenEdits, hiddenEditsIn } from "./hidden-edits.ts";

/** How far a folder outside any tree is searched for repositories. */
const SEARCH = { depth: 4, folders: 2000 };

export const isInGitDir = (tree: Tree, fullPath: string): boolean =>
  /[\\/]\.git([\\/]|$)/.test(fullPath.slice(tree.root.length)) ||
  (isWithin(fullPath, tree.commonDir) && !isWithin(tree.root, tree.commonDir));

export class RealDisk {
  private readonly trees = new Map<string, Tree | undefined>();
  private readonly prefixes = new Map<string, string>();
  private readonly checkouts = new Map<string, string[]>();
  private readonly hiddenEdits = new Map<string, HiddenEdits>();

  constructor(
    private readonly runtime: Runtime,
    private readonly statuses: Statuses,
  ) {}

  /** The work that a real file would be if it were dirty. `confirmed` filters out the clean ones later. */
  workAt(file: string): Work[] {
    const folder = path.dirname(file);
    const tree = this.treeAround(folder);
    if (!tree || isInGitDir(tree, file)) return [];
    const prefix = cached(this.prefixes, folder, () => relativeTo(tree.root, folder));
    return [{ tree, path: (prefix && `${prefix}/`) + path.basename(file), layer: "file" }];
  }

  /** Drops the candidates that an already loaded `git status` shows as clean or rebuildable. It starts no process. */
  confirmed(candidates: readonly Work[]): Work[] {
    return candidates.flatMap((work) => {
      const status = this.statuses.peek(work.tree);
      if (!status || status.dirty.has(work.path) || this.hiddenEdits.get(work.tree.root)?.has(work.path)) return [work];
      const top = ignoredIn(status, work.path);
      return top !== undefined && isIgnoredWork(work.tree, work.path, top) ? [{ ...work, ignored: true }] : [];
    });
  }

  /** The files under a real folder that may be work, in whatever tree. */
  filesUnder(folder: string): string[] {
    const around = this.treeAround(folder);
    const trees = [...(around && !isInGitDir(around, folder) ? [around] : []), ...this.treesUnder(folder)];
    return unique(
      trees.flatMap((tree) => {
        const status = this.statuses.of(tree);
        const ignored = ignoredWorkIn(tree, this.ignoredAround(tree, folder)).files;
        const files = [...status.dirty.keys(), ...ignored, ...this.hiddenEditsIn(tree).keys()].map((file) =>
          path.join(tree.root, file),
        );
        return files.filter((file) => isWithin(file, folder));
      }),
    );
  }

  hiddenEditsIn(tree: Tree): HiddenEdits {
    return cached(this.hiddenEdits, tree.root, () => hiddenEditsIn(this.runtime, tree));
  }

  /** The trees whose root is a real folder or lies under it. */
  treesUnder(folder: string): Tree[] {
    const around = this.treeAround(folder);
    const inner = around ? this.nestedIn(around, folder) : searchForTrees(folder);
    const found = [folder, ...inner].flatMap((root) => this.treeRootedAt(root));
    const repositories = unique([
      around?.commonDir,
      commonDirAt(this.runtime.cwd, this.runtime.env),
      ...found.map((tree) => tree.commonDir),
    ]);
    const registered = repositories.flatMap((commonDir) => (commonDir ? treesOf(commonDir) : []));
    const present = registered.filter(({ root }) => isWithin(root, folder) && gitDirOf(root));
    const trees = [...found, ...present].flatMap((tree) => [tree, ...this.treesIn(tree)]);
    return uniqueBy(trees, (tree) => tree.root);
  }

  /** The checked-out submodules of a tree. */
  submodulesOf(tree: Tree): Tree[] {
    return submodulePaths(tree).flatMap((name) => this.treeRootedAt(path.join(tree.root, name)));
  }

  /** Whether a real folder is known by now to be ignored. */
  isIgnoredFolder(folder: string): boolean {
    const tree = this.treeAround(folder);
    const ignored = (tree && this.statuses.peek(tree)?.ignoredFolders) ?? [];
    return ignored.some((name) => tree && isUnder(relativeTo(tree.root, folder), name));
  }

  treeAround(folder: string): Tree | undefined {
    return cached(this.trees, folder, () => treeAt(folder, this.runtime.env));
  }

  private treesIn(tree: Tree): Tree[] {
    const inner = this.nestedIn(tree, tree.root).flatMap((root) => this.treeRootedAt(root));
    return inner.flatMap((nested) => [nested, ...this.treesIn(nested)]);
  }

  private treeRootedAt(root: string): Tree[] {
    const tree = gitDirOf(root) ? this.treeAround(root) : undefined;
    return tree ? [tree] : [];
  }

  /** Folders under `folder` that may be trees of their own. */
  private nestedIn(tree: Tree, folder: string): string[] {
    if (isInGitDir(tree, folder)) return [];
    const prefix = relativeTo(tree.root, folder);
    const inside = (names: readonly string[]): string[] =>
      names.filter((name) => isUnder(name, prefix)).map((name) => path.join(tree.root, name));
    const status = this.statuses.of(tree);
    const ignored = ignoredIn(status, prefix) ? [folder] : inside(status.ignoredFolders);
    return [
      ...inside([...status.nested, ...submodulePaths(tree)]),
      ...ignored.flatMap((top) => cached(this.checkouts, top, () => checkoutsUnder(top))),
    ];
  }

  /** A folder deep in an ignored one may lie beyond the files that are followed, and is then listed on its own. */
  private ignoredAround(tree: Tree, folder: string): IgnoredPaths {
    const status = this.statuses.of(tree);
    const name = relativeTo(tree.root, folder);
    const top = ignoredIn(status, name) ?? name;
    const isBeyond = top !== name && ignoredWorkIn(tree, status).gaps.has(top);
    return isBeyond ? { ignoredFiles: [], ignoredFolders: [name] } : status;
  }
}

function searchForTrees(top: string): string[] {
  const roots: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    if (gitDirOf(folder)) roots.push(folder);
    else if (depth < SEARCH.depth && queue.length < SEARCH.folders) {
      for (const inner of foldersIn(folder)) queue.push({ folder: inner, depth: depth + 1 });
    }
  }
  return roots;
}

function foldersIn(folder: string): string[] {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    const folders = entries.filter((entry) => entry.isDirectory() && entry.name !== "node_modules");
    return folders.slice(0, SEARCH.folders).map((entry) => path.join(folder, entry.name));
  } catch {
    return [];
  }
}
