// Events for the folders of one tree: all but `.git`, ignored folders and trees of their own.
import fs from "node:fs";
import path from "node:path";
import { codeOf, isMissing, messageOf } from "../system/errors.ts";
import { ignoredAmong } from "../system/git/ignored.ts";
import type { Git } from "../system/git/run.ts";
import { isUnder } from "../system/paths.ts";

/** There one watch covers all below it. On Linux, Node's recursive watch would take one for every file. */
const IS_RECURSIVE = process.platform === "darwin" || process.platform === "win32";

export const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf("/")));

/** Paths are spelled as git does, with "" for the root. */
export class Folders {
  /** Why some changes will be missed. */
  problem: string | undefined;
  /** Folders that have a `.git` of their own. */
  readonly nested = new Set<string>();
  private readonly watches = new Map<string, fs.FSWatcher | undefined>();

  constructor(
    private readonly root: string,
    private readonly git: Git,
    /** Without a name, anything may have changed. */
    private readonly onEvent: (name: string | undefined) => void,
  ) {}

  get count(): number {
    return this.watches.size;
  }

  has(folder: string): boolean {
    return this.watches.has(folder);
  }

  /** Reads the whole tree anew. The old watches go last, so that no event falls in between. */
  walk(): void {
    const old = [...this.watches.values()];
    this.watches.clear();
    this.nested.clear();
    this.problem = undefined;
    this.add([""]);
    // A file that was added by force is tracked, although its folder is ignored.
    for (const name of this.git.fields(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]))
      if (!this.has(parentOf(name))) this.watch(parentOf(name));
    for (const watch of old) watch?.close();
  }

  /** Watches these folders and all below them, and gives the files that are in there already. */
  add(folders: readonly string[]): string[] {
    const files: string[] = [];
    for (let level = folders; level.length > 0; ) {
      const ignored = ignoredAmong(this.git, level.filter(Boolean));
      level = level.flatMap((folder) => {
        if (ignored.has(folder)) return [];
        // Watched before it is read, or a file made in between would be missed.
        const entries = this.watch(folder) ? entriesIn(path.join(this.root, folder)) : [];
        if (folder !== "" && entries.some(({ name }) => name === ".git")) {
          this.drop(folder);
          this.nested.add(folder);
          return [];
        }
        const names = (isFolder: boolean): string[] =>
          entries.flatMap((entry) =>
            entry.isDirectory() === isFolder && entry.name !== ".git" ? path.posix.join(folder, entry.name) : [],
          );
        if (folders[0] !== "") for (const name of names(false)) files.push(name);
        return names(true);
      });
    }
    return files;
  }

  drop(folder: string): void {
    for (const [name, watch] of this.watches) {
      if (!isUnder(name, folder)) continue;
      watch?.close();
      this.watches.delete(name);
    }
  }

  private watch(folder: string): boolean {
    try {
      const isCovered = IS_RECURSIVE && folder !== "";
      const watch = isCovered ? undefined : fs.watch(path.join(this.root, folder), { recursive: IS_RECURSIVE });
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
    const name = file ? path.posix.join(folder, String(file).split(path.sep).join("/")) : undefined;
    if (name === undefined || this.has(parentOf(name))) this.onEvent(name);
  }
}

function entriesIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    // It has gone already, or is not this user's to read.
    return [];
  }
}
