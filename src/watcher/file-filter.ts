// Which changed files the watcher saves: those that a hook's snapshot would. Git is asked only where a name leaves doubt.

import path from "node:path";
import { isLitter } from "../ownership/generated.ts";
import { isIgnoredWork } from "../ownership/ignored-work.ts";
import { type Sweep, sweepOf } from "../ownership/worth-saving.ts";
import { timelineFile } from "../store/timelines.ts";
import { cached } from "../system/collections.ts";
import { ignoredAmong, ignoredAs } from "../system/git/ignored.ts";
import { LITERAL_PATHS } from "../system/git/run.ts";
import { gitIn } from "../system/git/trees.ts";
import { matchesGlob } from "../system/glob.ts";
import { lstat } from "../system/paths.ts";
import type { Folders } from "./folders.ts";
import type { WatchedTree } from "./watched-tree.ts";

const MOST_REMEMBERED = 5000;

export class FileFilter {
  /** Such as a log, which would otherwise cost a git process for each line. */
  private readonly leftOut = new Set<string>();
  private readonly ignored = new Map<string, boolean>();

  constructor(
    private readonly watched: WatchedTree,
    private readonly folders: Folders,
    private readonly sweep: Sweep,
  ) {}

  /** For when the ignore rules or the index may have changed. */
  forget(): void {
    this.leftOut.clear();
    this.ignored.clear();
  }

  /** It starts no process. */
  isLeftOut(name: string): boolean {
    return isLitter(name) || (this.leftOut.has(name) && !this.isFollowed(name));
  }

  isIgnored(name: string): boolean {
    const { repo, tree } = this.watched;
    return cached(this.ignored, name, () => ignoredAs(gitIn(repo.runtime, tree), name) !== undefined);
  }

  /** Whether it takes `savedAmong` to tell that the file is saved. */
  isInDoubt(name: string): boolean {
    return !this.isFollowed(name) && !this.isSavedEvenIfIgnored(name);
  }

  leaveOut(names: readonly string[]): void {
    if (this.leftOut.size > MOST_REMEMBERED) this.forget();
    for (const name of names) this.leftOut.add(name);
  }

  /** Where little is swept up, a file that a call has named is saved from then on. */
  private isFollowed(name: string): boolean {
    const { repo, tree } = this.watched;
    return !this.sweep.takesIgnored && repo.state.has(timelineFile(tree.id, name));
  }

  private isSavedEvenIfIgnored(name: string): boolean {
    const { repo, tree } = this.watched;
    return (
      this.sweep.takesIgnored &&
      this.sweep.takesUntracked(name) &&
      !matchesGlob(name, repo.config.generated) &&
      isIgnoredWork(tree, name, this.folders.ignoredAround(name) ?? name)
    );
  }
}

/** Those of the files that are tracked, or that a snapshot sweeps up as untracked. */
export function savedAmong({ repo, tree }: WatchedTree, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const [git, sweep] = [gitIn(repo.runtime, tree), sweepOf(repo.runtime, tree)];
  const args = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--", ...names];
  // Each row is a letter, "?" for an untracked file, and a name. An ignored file has none.
  const rows = git.with(LITERAL_PATHS).fields(args);
  const listed = rows.flatMap((row) => (row[0] !== "?" || sweep.takesUntracked(row.slice(2)) ? row.slice(2) : []));
  // Nor has an untracked one that has gone since it was copied.
  const gone = names.filter((name) => sweep.takesUntracked(name) && !lstat(path.join(tree.root, name)));
  const ignored = ignoredAmong(git, gone);
  return [...listed, ...gone.filter((name) => !ignored.has(name))];
}
