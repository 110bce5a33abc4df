// A tree's index, and how it is before the call.
import { ignoredWorkIn } from "../../ownership/ignored-work.ts";
import type { Status } from "../../system/git/status.ts";
import { gitDirOf, type Tree, treesOf } from "../../system/git/trees.ts";
import type { Work } from "../effect.ts";
import type { Listing } from "./listing.ts";
import type { Objects } from "./objects.ts";
import { type FileState, ofEntry } from "./version.ts";

export interface Index {
  files: Listing;
  readonly conflicted: Set<string>;
  /** The paths of `add -N`, which `files` does not hold. */
  readonly intended: Set<string>;
}

export const indexOf = (files: Listing): Index => ({ files, conflicted: new Set(), intended: new Set() });

/** HEAD's files plus what `status` shows as staged. The status's HEAD entries are cached in `objects` too. */
export function indexFrom(tree: Tree, status: Status, headFiles: Listing, objects: Objects): Index {
  const index = indexOf(headFiles);
  const head = headFiles.base;
  if (head) objects.learnAbsent(head, (file) => status.dirty.has(file) && !status.dirty.tracked.has(file));
  for (const dirty of status.dirty.tracked.values()) {
    const work: Work[] = [{ tree, path: dirty.path, layer: "staged" }];
    if (head && !dirty.intentToAdd) objects.learn(head, dirty.path, dirty.head);
    if (dirty.conflicted) index.conflicted.add(dirty.path);
    if (dirty.intentToAdd) index.intended.add(dirty.path);
    if (dirty.staged) index.files.changes.set(dirty.path, ofEntry(tree.commonDir, dirty.index, work));
  }
  for (const file of [...status.ignoredFiles, ...ignoredWorkIn(tree, status).files])
    if (head && !status.dirty.has(file)) objects.learn(head, file, undefined);
  return index;
}

/** How a private index differs from HEAD. An entry that the tree's own index has too holds the same staged work. */
export function changesInIndexFile(
  file: string,
  tree: Tree,
  head: string | undefined,
  objects: Objects,
  own: Listing,
): [string, FileState][] {
  const args = ["diff-index", "--cached", "-z", "--raw", "--no-renames", "--no-abbrev", head ?? "", "--"];
  const rows = (head && objects.gitAt(tree.gitDir).with({ GIT_INDEX_FILE: file }).ask(args)) || "";
  return [...rows.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)/g)].map(([, mode = "", blob = "", name = ""]) => {
    const version = ofEntry(tree.commonDir, /^0+$/.test(blob) ? undefined : { mode, blob });
    const staged = own.changes.get(name);
    return [name, staged?.id === version.id ? staged : version];
  });
}

/** With `--work-tree`, `root` is not the git dir's own tree. This gives the own tree in that case. */
export function otherTreeOf({ root, gitDir, commonDir }: Tree): Tree | undefined {
  if (gitDirOf(root) === gitDir) return undefined;
  return treesOf(commonDir).find((tree) => tree.gitDir === gitDir && tree.root !== root);
}
