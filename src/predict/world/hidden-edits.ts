// Edits that `git status` does not show, because their files are marked assume-unchanged or skip-worktree. Asking git
// means listing every file, so the flags are read from the index itself.

import path from "node:path";
import { IndexEntries } from "../../system/git/index-entries.ts";
import { gitIn, hashSizeOf, type Tree } from "../../system/git/trees.ts";
import { lstat, namesIn } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";

/** By path. Git silently overwrites an `assumed` file, and leaves a `skipped` one alone. */
export type HiddenEdits = ReadonlyMap<string, "assumed" | "skipped">;

export function hiddenEditsIn(runtime: Runtime, tree: Tree): HiddenEdits {
  const indexes = namesIn(tree.gitDir).filter((name) => /^(index|sharedindex\.\w+)$/.test(name));
  // A sparse checkout sets skip-worktree on every file that it leaves out, so there the flag hides no edit.
  const isSparse = lstat(path.join(tree.gitDir, "info/sparse-checkout")) !== undefined;
  const mayHide = (name: string): boolean => {
    const marks = IndexEntries.read(path.join(tree.gitDir, name), hashSizeOf(tree.commonDir))?.marks;
    return !marks || marks.assumed || (marks.skipped && !isSparse);
  };
  if (!indexes.some(mayHide)) return new Map();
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
