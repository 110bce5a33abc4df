// Merges that include uncommitted work. Call these with a git that writes to scratch objects.

import path from "node:path";
import { unique } from "../collections.ts";
import { freshId } from "../hash.ts";
import { lstat } from "../paths.ts";
import type { Env } from "../runtime.ts";
import type { DirtyPath } from "./dirty-paths.ts";
import { setEntries } from "./index-file.ts";
import { type Git, nulFields } from "./run.ts";
import { SCRATCH_AUTHOR } from "./scratch.ts";
import { withGitSettings } from "./settings.ts";

/** An environment in which git, its filters and its hooks leave nothing outside `folder`. */
export function tracelessEnv(env: Env, folder: string): Env {
  return withGitSettings(env, [
    // LFS keeps a copy of every file that it is shown, even by `git status`.
    ["lfs.storage", path.join(folder, "lfs")],
    ["core.hooksPath", path.join(folder, "hooks")],
    ["core.splitIndex", "false"],
    ["core.fsmonitor", "false"],
    ["core.safecrlf", "false"],
  ]);
}

export interface WorkInProgress {
  readonly head: string | undefined;
  readonly dirty: readonly DirtyPath[];
  /** A larger file is not read, and counts as differing from every other version. */
  readonly maxFileSize: number;
}

/** A commit on top of `head` that holds the files as they are on disk. `git` runs at the tree's root. */
export function commitOfWork(git: Git, folder: string, { head, dirty, maxFileSize }: WorkInProgress): string {
  const index = git.with({ GIT_INDEX_FILE: path.join(folder, `index-${freshId()}`), ...SCRATCH_AUTHOR });
  const groups = { gone: [] as string[], read: [] as string[], large: [] as string[] };
  for (const { path: file, submodule } of dirty) {
    const stats = lstat(path.join(git.cwd, file));
    const isGone = !stats || (stats.isDirectory() && !submodule);
    groups[isGone ? "gone" : stats.size > maxFileSize ? "large" : "read"].push(file);
  }
  const standIn = (): string => index.text(["hash-object", "-w", "--stdin"], { input: `\0${freshId()}` });
  index.bytes(["read-tree", "--no-sparse-checkout", head ?? "--empty"]);
  setEntries(index, new Map(groups.gone.map((file) => [file, null])));
  const input = groups.read.map((file) => `${file}\0`).join("");
  if (input) index.bytes(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { input });
  setEntries(index, new Map(groups.large.map((file) => [file, { mode: "100644", blob: standIn() }])));
  const parents = head ? ["-p", head] : [];
  return index.text(["commit-tree", "--no-gpg-sign", ...parents, "-m", "work", index.text(["write-tree"])]);
}

/** The paths on which two commits, given by id, conflict. Undefined if they share no history. */
export function conflictingPaths(git: Git, ours: string, theirs: string): string[] | undefined {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const [tree, ...paths] = nulFields(git.run(args).stdout);
  // A file that meets a folder of its name is set aside as NAME~COMMIT.
  if (tree) return unique(paths.map((file) => file.replace(new RegExp(`~(${ours}|${theirs})$`), "")));
  // Any other failure throws with git's own words.
  if (git.ask(["merge-base", ours, theirs])) git.bytes(args);
  return undefined;
}
