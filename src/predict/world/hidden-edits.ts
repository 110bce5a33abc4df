// Edits that `git status` does not show, because their files are marked assume-unchanged or skip-worktree. Asking git
// means listing every file, so the flags are read from the index itself.
import fs from "node:fs";
import path from "node:path";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { lstat, namesIn, readTextIfAny } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";

/** By path. Git silently overwrites an `assumed` file, and leaves a `skipped` one alone. */
export type HiddenEdits = ReadonlyMap<string, "assumed" | "skipped">;

const ASSUME_UNCHANGED = 0x8000;
const EXTENDED = 0x4000;
const SKIP_WORKTREE = 0x4000;
const NAME_LENGTH = 0xfff;
const HEADER_SIZE = 12;
const STAT_SIZE = 40;

export function hiddenEditsIn(runtime: Runtime, tree: Tree): HiddenEdits {
  const indexes = namesIn(tree.gitDir).filter((name) => /^(index|sharedindex\.\w+)$/.test(name));
  const idSize = /objectformat\s*=\s*sha256/i.test(readTextIfAny(path.join(tree.commonDir, "config")) ?? "") ? 32 : 20;
  // A sparse checkout sets skip-worktree on every file that it leaves out, so there the flag hides no edit.
  const marks = lstat(path.join(tree.gitDir, "info/sparse-checkout")) ? 0 : SKIP_WORKTREE;
  if (!indexes.some((name) => hasMarkedEntry(path.join(tree.gitDir, name), idSize, marks))) return new Map();
  const git = gitIn(runtime, tree);
  const marked = git.fields(["ls-files", "-v", "-s", "-z"]).flatMap((row) => {
    const [, tag, blob, file = ""] = /^([hsS]) \d+ (\w+) 0\t([^\n"]*)$/.exec(row) ?? [];
    return tag && lstat(path.join(tree.root, file))?.isFile() ? [{ tag, blob, file }] : [];
  });
  const input = marked.map(({ file }) => `${file}\n`).join("");
  const blobs = git.ask(["hash-object", "--stdin-paths"], { input })?.split("\n") ?? [];
  const edited = marked.filter(({ blob }, at) => blob !== blobs[at]);
  return new Map(edited.map(({ tag, file }) => [file, tag === "h" ? "assumed" : "skipped"]));
}

function hasMarkedEntry(file: string, idSize: number, extendedMarks: number): boolean {
  try {
    const index = fs.readFileSync(file);
    const isCompressed = index.readUInt32BE(4) === 4;
    for (let left = index.readUInt32BE(8), start = HEADER_SIZE; left > 0; left--) {
      const flagsAt = start + STAT_SIZE + idSize;
      const flags = index.readUInt16BE(flagsAt);
      if (flags & ASSUME_UNCHANGED || (flags & EXTENDED && index.readUInt16BE(flagsAt + 2) & extendedMarks))
        return true;
      let nameAt = flagsAt + (flags & EXTENDED ? 4 : 2);
      // Version 4 puts a number of any length before each name, and no padding after it.
      while (isCompressed && index.readUInt8(nameAt++) & 0x80);
      const length = flags & NAME_LENGTH;
      const end = isCompressed || length === NAME_LENGTH ? index.indexOf(0, nameAt) : nameAt + length;
      start = isCompressed ? end + 1 : start + ((end - start + 8) & ~7);
    }
    return false;
  } catch {
    // If the index cannot be parsed here, git is asked.
    return true;
  }
}
