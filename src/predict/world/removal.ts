// What goes with a file or folder that is removed, moved or overwritten: work, whole trees, and parts of a git dir.

import path from "node:path";
import { uniqueBy } from "../../system/collections.ts";
import { commonDirAt, type Tree, treesOf } from "../../system/git/trees.ts";
import { isWithin, lstat, relativeTo } from "../../system/paths.ts";
import type { RealFiles, Work } from "../effect.ts";
import type { DiskNode, FolderNode, Overlay } from "./overlay.ts";
import type { Repositories, RepositoriesContext } from "./repositories.ts";
import { workKey } from "./version.ts";

type Context = RepositoriesContext & { readonly repos: Repositories };

/** The work in a file or folder, and the trees in it that exist before the call. */
export function contentsOf({ overlay, realDisk }: Context, top: DiskNode): { work: Work[]; trees: Tree[] } {
  const work: Work[] = [];
  const trees: Tree[] = [];

  /** Loads the real files that may be work into the overlay, so that `walk` meets them without listing any folder. */
  const reveal = (folder: FolderNode, source: string): void => {
    const find = (fullPath: string): DiskNode | undefined =>
      overlay.below(folder, relativeTo(source, fullPath).split("/").filter(Boolean));
    for (const file of realDisk.filesUnder(source)) find(file);
    trees.push(...realDisk.treesUnder(source).filter((tree) => find(tree.root)));
  };

  const walk = (node: DiskNode | undefined, revealed: string | undefined): void => {
    if (node?.kind !== "folder") {
      work.push(...(node?.version.work ?? []));
      return;
    }
    const { source, copied, children } = node;
    if (source && !copied && source !== revealed) reveal(node, source);
    for (const [name, child] of children) walk(child, source && path.join(source, name));
  };

  walk(top, undefined);
  return { work: uniqueBy(work, workKey), trees: uniqueBy(trees, (tree) => tree.root) };
}

/** The real files in a node, without those that the line has moved out of it or only copied into it. */
export function realFilesIn(overlay: Overlay, top: DiskNode | undefined): RealFiles {
  function* walk(node: DiskNode | undefined, enters: (folder: string) => boolean): Generator<string> {
    if (node?.kind === "file" && node.version.file && !node.copied) yield node.version.file;
    if (node?.kind !== "folder" || node.copied || (node.source && !enters(node.source))) return;
    for (const name of overlay.names(node)) yield* walk(overlay.below(node, [name]), enters);
  }
  return (enters) => walk(top, enters);
}

/** The trees that would break without the git files at or under a path. */
export function treesNeeding(world: Context, fullPath: string): Tree[] {
  const needs = ({ root, gitDir, commonDir }: Tree): string[] => [
    path.join(root, ".git"),
    path.join(gitDir, "HEAD"),
    path.join(commonDir, "objects"),
    path.join(commonDir, "refs/heads"),
  ];
  const commonDir = lstat(fullPath) && commonDirAt(fullPath, world.runtime.env);
  const trees = commonDir ? treesOf(commonDir).filter((tree) => lstat(tree.root)) : [];
  return trees.filter((tree) => needs(tree).some((needed) => isWithin(needed, fullPath)));
}

/** Notes the loss of the indexes, branches and stash whose files lie at or under a path. */
export function loseGitFiles(world: Context, fullPath: string): void {
  const commonDir = lstat(fullPath) && commonDirAt(fullPath, world.runtime.env);
  if (!commonDir || !(isWithin(fullPath, commonDir) || isWithin(commonDir, fullPath))) return;
  const goes = (folder: string, name: string): boolean => isWithin(path.join(folder, name), fullPath);
  const repository = world.repos.repository(commonDir);
  for (const tree of treesOf(commonDir)) {
    if (goes(tree.gitDir, "index")) world.repos.checkout(tree).loseIndex();
  }
  if (goes(commonDir, "refs/stash") || goes(commonDir, "logs/refs/stash")) {
    for (const { commit } of repository.stash().splice(0)) repository.noteTaken(commit, "drop");
  }
  if (!isWithin(fullPath, path.join(commonDir, "refs/heads"))) return;
  for (const ref of [...repository.refs("refs/heads/").keys()].filter((name) => goes(commonDir, name))) {
    const tip = repository.refBefore(ref);
    repository.setRef(ref, undefined);
    repository.noteMoved(ref, "delete");
    if (tip) repository.noteDropped(ref, repository.history.only([tip], [...repository.refs().values()]), { tip });
  }
}
