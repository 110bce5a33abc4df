// What goes with a file or folder that is removed, moved or overwritten: work, whole trees, and parts of a git dir.

import path from "node:path";
import { unique, uniqueBy } from "../../system/collections.ts";
import { submoduleGitDirs } from "../../system/git/submodules.ts";
import { commonDirAt, type Tree, treesOf } from "../../system/git/trees.ts";
import { isWithin, lstat, namesIn, relativeTo } from "../../system/paths.ts";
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

/** Notes the loss of the indexes, commits and stash whose files lie at or under a path. `trees` go with the path. */
export function loseGitFiles(world: Context, fullPath: string, trees: readonly Tree[]): void {
  const around = lstat(fullPath) && commonDirAt(fullPath, world.runtime.env);
  const hit = unique([...(around ? [around] : []), ...trees.map(({ commonDir }) => commonDir)]).filter(
    (commonDir) => isWithin(fullPath, commonDir) || isWithin(commonDir, fullPath),
  );
  const submodules = hit.flatMap(submoduleGitDirs).filter((gitDir) => isWithin(gitDir, fullPath));
  for (const commonDir of unique([...hit, ...submodules])) loseFilesOf(world, commonDir, fullPath);
}

function loseFilesOf(world: Context, commonDir: string, fullPath: string): void {
  const goes = (folder: string, name: string): boolean => isWithin(path.join(folder, name), fullPath);
  const repository = world.repos.repository(commonDir);
  const objectsGo = goes(commonDir, "objects") || holdsObjects(commonDir, fullPath);
  const trees = treesOf(commonDir);
  for (const tree of trees) if (goes(tree.gitDir, "index")) world.repos.checkout(tree).loseIndex();
  if (objectsGo || goes(commonDir, "refs/stash") || goes(commonDir, "logs/refs/stash")) {
    for (const { commit } of repository.stash().splice(0)) repository.noteTaken(commit, "drop");
  }
  const headsGone = trees.filter(({ gitDir }) => objectsGo || goes(gitDir, "HEAD"));
  const name = relativeTo(commonDir, fullPath);
  if (headsGone.length === 0 && !objectsGo && !/^(refs|reftable|packed-refs)(\/|$)/.test(name)) return;

  const isLoose = (ref: string): boolean => lstat(path.join(commonDir, ref)) !== undefined;
  const isDeleted = (ref: string): boolean =>
    isLoose(ref) ? goes(commonDir, ref) : goes(commonDir, "packed-refs") || name.startsWith("reftable");
  const refs = [...repository.refs()];
  const isPublished = (ref: string): boolean => ref.startsWith("refs/remotes/");
  const lost = refs.filter(([ref]) => !isPublished(ref) && (objectsGo || isDeleted(ref)));
  const holders = refs.filter((entry) => !lost.includes(entry)).map(([, tip]) => tip);
  const erase = (ref: string, tip: string, others: readonly string[]): void =>
    repository.noteDropped(ref, repository.history.only([tip], others), { tip, forGood: true });
  const tags = lost.filter(([ref]) => ref.startsWith("refs/tags/"));
  const branches = lost.filter(([ref]) => ref.startsWith("refs/heads/"));
  for (const [ref, tip] of branches) {
    if (isWithin(fullPath, path.join(commonDir, "refs/heads"))) {
      repository.setRef(ref, undefined);
      repository.noteMoved(ref, "delete");
    }
    erase(ref, tip, holders);
  }
  // A tag may have come from a remote, which no ref shows. So tags count only where they alone are deleted.
  if (name.startsWith("refs/tags")) for (const [ref, tip] of tags.slice(0, MOST_TAGS)) erase(ref, tip, holders);
  for (const { branch, head } of headsGone.map((tree) => world.repos.checkout(tree)))
    if (!branch && head) erase("HEAD", head, [...holders, ...lost.map(([, tip]) => tip)]);
}

const MOST_TAGS = 20;

/** An empty file, a lock or what a killed git has left holds no history. Git can make a pack's index again. */
function holdsObjects(commonDir: string, fullPath: string): boolean {
  const name = relativeTo(commonDir, fullPath);
  const isEmpty = lstat(fullPath)?.isDirectory() ? namesIn(fullPath).length === 0 : lstat(fullPath)?.size === 0;
  return /^(objects\/(\w\w(\/[0-9a-f]+)?|pack(\/pack-\w+\.pack)?)|lfs(\/objects(\/.*)?)?)$/.test(name) && !isEmpty;
}
