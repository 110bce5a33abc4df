// Events for the folders of one tree: all but `.git`, rebuildable folders and trees of their own.

import fs from "node:fs";
import path from "node:path";
import { firstEntriesIn, isRebuildableFolder, MOST_FILES_FOLLOWED } from "../ownership/ignored-work.ts";
import type { Sweep } from "../ownership/worth-saving.ts";
import { codeOf, isMissing, messageOf } from "../system/errors.ts";
import { ignoredAmong } from "../system/git/ignored.ts";
import type { Git } from "../system/git/run.ts";
import type { Tree } from "../system/git/trees.ts";
import { isUnder, parentOf } from "../system/paths.ts";
import { gitName } from "../system/platform/identity.ts";
import { SYSTEM } from "../system/platform/system.ts";

/** There one watch covers all below it. On Linux, Node's recursive watch would take one for every file. */
const IS_RECURSIVE = SYSTEM.watchesRecursively;

/** For each ignored folder of work, the shallowest first. A data set must not use up the system's watches. */
const MOST_WATCHES_IN_IGNORED = 200;

/** Paths are spelled as git does, with "" for the root. */
export class Folders {
  /** Why some changes will be missed. */
  problem: string | undefined;
  /** Folders that have a `.git` of their own. */
  readonly nested = new Set<string>();
  /** The outermost folders from which no events come. */
  readonly unwatched = new Set<string>();
  private readonly watches = new Map<string, fs.FSWatcher | undefined>();
  /** For each watched folder that git ignores, the outermost ignored one. */
  private readonly tops = new Map<string, string>();

  constructor(
    private readonly tree: Tree,
    private readonly git: Git,
    private readonly sweep: Sweep,
    /** Without a name, anything may have changed. */
    private readonly onEvent: (name: string | undefined) => void,
  ) {}

  get count(): number {
    return this.watches.size;
  }

  has(folder: string): boolean {
    return this.watches.has(folder);
  }

  /** The outermost ignored folder that a watched file lies in. */
  ignoredAround(file: string): string | undefined {
    return this.tops.get(parentOf(file));
  }

  /** Reads the whole tree anew. The old watches go last, so that no event falls in between. */
  walk(): void {
    const old = [...this.watches.values()];
    this.watches.clear();
    this.nested.clear();
    this.tops.clear();
    this.unwatched.clear();
    this.problem = undefined;
    this.add([""]);
    // A tracked file may lie in a folder that is left out: one that is ignored, or hidden in a home folder.
    const only = this.sweep.takesIgnored ? ["--ignored", "--exclude-standard"] : [];
    for (const name of this.git.fields(["ls-files", "-z", "--cached", ...only]))
      if (!this.has(parentOf(name))) this.watch(parentOf(name));
    for (const watch of old) watch?.close();
  }

  /** Watches these folders and all below them, and gives the files that are in there already. */
  add(folders: readonly string[]): string[] {
    const files: string[] = [];
    for (let level = folders; level.length > 0; ) {
      const considered = level;
      const swept = level.filter((folder) => folder === "" || this.sweep.takesUntracked(folder));
      const ignored = ignoredAmong(
        this.git,
        swept.filter((folder) => folder !== "" && !this.ignoredAround(folder)),
      );
      level = swept.flatMap((folder) => {
        const top = this.ignoredAround(folder) ?? (ignored.has(folder) ? folder : undefined);
        if (top !== undefined && !this.follow(folder, top)) return [];
        // Watched before it is read, or a file made in between would be missed.
        const most = top === undefined ? Number.POSITIVE_INFINITY : MOST_FILES_FOLLOWED;
        const entries = (this.watch(folder) && firstEntriesIn(path.join(this.tree.root, folder), most)) || [];
        if (entries.length >= most) this.unwatched.add(folder);
        if (folder !== "" && entries.some(({ name }) => name === ".git")) {
          this.drop(folder);
          this.nested.add(folder);
          return [];
        }
        const names = (isFolder: boolean): string[] =>
          entries.flatMap((entry) =>
            entry.isDirectory() === isFolder && entry.name !== ".git"
              ? gitName(this.tree.root, path.posix.join(folder, entry.name))
              : [],
          );
        if (folders[0] !== "") for (const name of names(false)) files.push(name);
        return names(true);
      });
      for (const folder of considered) if (!this.has(folder)) this.unwatched.add(folder);
    }
    return files;
  }

  drop(folder: string): void {
    for (const name of this.unwatched) if (isUnder(name, folder)) this.unwatched.delete(name);
    for (const [name, watch] of this.watches) {
      if (!isUnder(name, folder)) continue;
      watch?.close();
      this.watches.delete(name);
      this.tops.delete(name);
    }
  }

  /** Takes on an ignored folder if it may hold work. */
  private follow(folder: string, top: string): boolean {
    if (!this.sweep.takesIgnored || isRebuildableFolder(this.tree, folder, top)) return false;
    if ([...this.tops.values()].filter((each) => each === top).length >= MOST_WATCHES_IN_IGNORED) return false;
    this.tops.set(folder, top);
    return true;
  }

  private watch(folder: string): boolean {
    try {
      const isCovered = IS_RECURSIVE && folder !== "";
      const watch = isCovered ? undefined : fs.watch(path.join(this.tree.root, folder), { recursive: IS_RECURSIVE });
      watch?.on("change", (_, file) => this.heard(folder, file)).on("error", () => this.onEvent(undefined));
      this.watches.get(folder)?.close();
      this.watches.set(folder, watch);
      return true;
    } catch (error) {
      if (isMissing(error) || codeOf(error) === "EACCES") return false;
      const isOutOfWatches = codeOf(error) === "ENOSPC" || codeOf(error) === "EMFILE";
      this.problem = isOutOfWatches
        ? "the system has no more watches (on Linux, raise fs.inotify.max_user_watches)"
        : messageOf(error);
      return false;
    }
  }

  private heard(folder: string, file: string | Buffer | null): void {
    const name = file
      ? gitName(this.tree.root, path.posix.join(folder, String(file).split(path.sep).join("/")))
      : undefined;
    if (name === undefined || this.has(parentOf(name))) this.onEvent(name);
  }
}
