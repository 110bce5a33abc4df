// Whether git ignores a file, which decides where its content may be saved. An edit asks git once for each file, and
// then goes by a note until the ignore rules change.
import path from "node:path";
import { orUndefined } from "../system/errors.ts";
import { ignoredAmong } from "../system/git/ignored.ts";
import { ignoredIn, type Status } from "../system/git/status.ts";
import { gitIn, type Tree, treeAt } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { changeTime, lstat, relativeTo, withParents } from "../system/paths.ts";
import { HOUR } from "../system/time.ts";
import type { Repository } from "./scope.ts";

export const NOT_IGNORED = "v2/not-ignored";

/** The user's own rules may lie anywhere, and a change to those is noticed after this long. */
const NOTE_LASTS = HOUR;

export class IgnoredFiles {
  private readonly known = new Map<string, boolean>();

  constructor(private readonly repo: Repository) {}

  /** `file` is absolute. */
  has(file: string): boolean {
    const tree = this.known.has(file) ? undefined : treeAt(path.dirname(file));
    if (tree) this.load(tree, [relativeTo(tree.root, file)]);
    return this.known.get(file) ?? true;
  }

  /** Finds the answers for many files, with one git process at most. */
  load(tree: Tree, names: readonly string[], status?: Status): void {
    const { runtime, state } = this.repo;
    const fileOf = (name: string): string => path.join(tree.root, name);
    const open = names.filter((name) => {
      if (this.known.has(fileOf(name))) return false;
      const answer = (status && listedAsIgnored(tree, status, name)) ?? (this.isNoted(tree, name) ? false : undefined);
      if (answer !== undefined) this.known.set(fileOf(name), answer);
      return answer === undefined;
    });
    const ignored = ignoredAmong(gitIn(runtime, tree), open);
    for (const name of open) {
      this.known.set(fileOf(name), ignored.has(name));
      if (!ignored.has(name) && !status) orUndefined(() => state.write(noteFor(fileOf(name)), {}));
    }
  }

  private isNoted(tree: Tree, name: string): boolean {
    const notedAt = this.repo.state.modifiedAt(noteFor(path.join(tree.root, name))) ?? 0;
    const folders = ["", ...withParents(name).slice(0, -1)];
    const rules = folders.map((folder) => path.join(tree.root, folder, ".gitignore"));
    const isOlder = (file: string): boolean => (lstat(file)?.ctimeMs ?? 0) < notedAt;
    return Date.now() - notedAt < NOTE_LASTS && [...rules, path.join(tree.commonDir, "info/exclude")].every(isOlder);
  }
}

const noteFor = (file: string): string => `${NOT_IGNORED}/${shortHash(file)}.json`;

/** Undefined for a file that git cannot have seen. */
function listedAsIgnored(tree: Tree, status: Status, name: string): boolean | undefined {
  if (status.dirty.has(name)) return false;
  if (ignoredIn(status, name) !== undefined) return true;
  const file = path.join(tree.root, name);
  return lstat(file) && changeTime(file) < status.askedAt - 20 ? false : undefined;
}
