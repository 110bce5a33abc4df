import path from "node:path";
import { cached } from "../collections.ts";
import { lstat, withParents } from "../paths.ts";
import { gitName } from "../platform/identity.ts";
import type { Runtime } from "../runtime.ts";
import { type DirtyPath, DirtyPaths, type Entry, PLAIN } from "./dirty-paths.ts";
import { LITERAL_PATHS } from "./run.ts";
import { gitIn, type Tree } from "./trees.ts";
import type { Changes } from "./watched/cookie.ts";

export interface Status {
  /** When git was asked, by the real clock. A file that changed later may not be as listed. */
  readonly askedAt: number;
  readonly dirty: DirtyPaths;
  /** Ignored files that lie outside any ignored folder. */
  readonly ignoredFiles: readonly string[];
  /** Ignored folders, without the last slash. */
  readonly ignoredFolders: readonly string[];
  /** Untracked folders that are repositories or trees of their own, without the last slash. */
  readonly nested: readonly string[];
  /** Folders that git could not read. */
  readonly unreadable: readonly string[];
  /** Where the watcher's events can be relied on: its token for this status, and a way to ask it again. */
  readonly watch?: { readonly token: string; readonly changesSince: (token: string) => Changes | undefined };
}

const STATUS = "status --porcelain=v2 -z -uall --ignored=matching --ignore-submodules=none --no-renames".split(" ");

/** Git's own answer, for the whole tree or for what lies at or below `paths`. */
export function readStatus(runtime: Runtime, tree: Tree, paths: readonly string[] = []): Status {
  const [git, args] = [gitIn(runtime, tree).with(paths.length > 0 ? LITERAL_PATHS : {}), [...STATUS, "--", ...paths]];
  const askedAt = Date.now();
  const { status, stdout, stderr } = git.run(args);
  // A second failure throws with git's own words.
  const rows = (status === 0 ? stdout : git.bytes(args)).toString().split("\0");
  const dirty = new Map<string, DirtyPath>();
  const untracked: string[] = [];
  const ignoredFiles: string[] = [];
  const ignoredFolders: string[] = [];
  const nested: string[] = [];
  for (const row of rows) {
    const kind = row[0];
    // Git spells what it does not track as the disk does.
    const name =
      kind === "!" || kind === "?"
        ? gitName(tree.root, row.slice(2).replace(/\/$/, "")) + (row.endsWith("/") ? "/" : "")
        : "";
    if (kind === "1" || kind === "u") {
      const tracked = trackedRow(row);
      dirty.set(tracked.path, tracked);
    } else if (kind === "!") {
      if (name.endsWith("/")) ignoredFolders.push(name.slice(0, -1));
      else ignoredFiles.push(name);
    } else if (kind === "?") {
      if (name.endsWith("/")) nested.push(name.slice(0, -1));
      else if (!dirty.has(name)) untracked.push(name);
      // After `rm --cached` a path has two rows: a staged deletion, and an untracked file.
      else dirty.set(name, { ...PLAIN, ...dirty.get(name), path: name, unstaged: true, untracked: true });
    }
  }
  const isGone = (folder: string): boolean => paths.length > 0 && !lstat(path.join(tree.root, folder))?.isDirectory();
  // Git says the same of a folder that is gone, if one of `paths` lies in it.
  const unreadable = [...stderr.matchAll(/could not open directory '(.*)\/'/g)]
    .map(([, folder = ""]) => folder)
    .filter((folder) => !isGone(folder));
  return { askedAt, dirty: new DirtyPaths(dirty, untracked.sort()), ignoredFiles, ignoredFolders, nested, unreadable };
}

const ignoredPaths = new WeakMap<Status, ReadonlySet<string>>();

/** The outermost path that git ignores on the way to a file: a folder above the file, or the file itself. */
export function ignoredIn(status: Status, file: string): string | undefined {
  if (status.dirty.has(file)) return undefined;
  const ignored = cached(ignoredPaths, status, () => new Set([...status.ignoredFiles, ...status.ignoredFolders]));
  return withParents(file).find((part) => ignored.has(part));
}

function trackedRow(row: string): DirtyPath {
  const fields = row.split(" ");
  const [kind, states = "", submodule = ""] = fields;
  const entry = (mode: number, blob: number): Entry | undefined =>
    /^0+$/.test(fields[blob] ?? "0") ? undefined : { mode: fields[mode] ?? "", blob: fields[blob] ?? "" };
  const conflicted = kind === "u";
  // No spread: rows made that way are many times slower to read.
  return {
    path: fields.slice(conflicted ? 10 : 8).join(" "),
    head: conflicted ? entry(4, 8) : entry(3, 6),
    index: conflicted ? undefined : entry(4, 7),
    staged: !conflicted && states[0] !== ".",
    unstaged: states[1] !== ".",
    untracked: false,
    intentToAdd: !conflicted && states[1] === "A",
    conflicted,
    submodule: submodule.startsWith("S"),
  };
}
