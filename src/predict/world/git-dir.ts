// What is lost when a file command removes, moves or overwrites part of a git dir.
import path from "node:path";
import { commonDirAt, type Tree, treesOf } from "../../system/git/trees.ts";
import { isWithin, lstat } from "../../system/paths.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { World } from "./world.ts";

/** The trees that cannot go on without what is at `place`. */
export function treesNeeding(world: World, place: string): Tree[] {
  const needs = ({ root, gitDir, commonDir }: Tree): string[] => [
    path.join(root, ".git"),
    path.join(gitDir, "HEAD"),
    path.join(commonDir, "objects"),
    path.join(commonDir, "refs/heads"),
  ];
  const commonDir = lstat(place) && commonDirAt(place, world.runtime.env);
  const trees = commonDir ? treesOf(commonDir).filter((tree) => lstat(tree.root)) : [];
  return trees.filter((tree) => needs(tree).some((needed) => isWithin(needed, place)));
}

/** Notes the loss of the indexes, branches and stash that are kept at `place`. */
export function loseGitFiles(world: World, place: string): void {
  const commonDir = lstat(place) && commonDirAt(place, world.runtime.env);
  if (!commonDir || !(isWithin(place, commonDir) || isWithin(commonDir, place))) return;
  const goes = (folder: string, name: string): boolean => isWithin(path.join(folder, name), place);
  const repository = world.places.repository(commonDir);
  for (const tree of treesOf(commonDir)) {
    if (goes(tree.gitDir, "index")) world.places.checkout(tree).loseIndex();
  }
  if (goes(commonDir, "refs/stash") || goes(commonDir, "logs/refs/stash")) {
    for (const { commit } of repository.stash().splice(0)) {
      if (!repository.history.isMade(commit)) world.note({ kind: "take-stash", commonDir, commit, how: "drop" });
    }
  }
  if (isWithin(place, path.join(commonDir, "refs/heads"))) {
    for (const ref of repository.refs("refs/heads/").keys())
      if (goes(commonDir, ref)) loseBranch(world, repository, ref);
  }
}

function loseBranch(world: World, repository: SimulatedRepository, ref: string): void {
  const { commonDir, history } = repository;
  const tip = repository.refBefore(ref);
  repository.setRef(ref, undefined);
  world.note({ kind: "move-ref", commonDir, ref, how: "delete", from: tip });
  const commits = tip ? history.only([tip], [...repository.refs().values()]) : [];
  if (!tip || commits.length === 0) return;
  world.note({ kind: "drop-commits", commonDir, ref, tip, commits, orphaned: commits, rewritten: false });
}
