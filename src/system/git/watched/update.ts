// Brings a status up to date for the paths that may have changed. Where a tracked file is plain, git's own test is
// made here. Git is asked about every other path.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { unique } from "../../collections.ts";
import { orUndefined } from "../../errors.ts";
import { lstat, readTextIfAny, withParents } from "../../paths.ts";
import type { Runtime } from "../../runtime.ts";
import { type DirtyPath, DirtyPaths, type Entry, PLAIN } from "../dirty-paths.ts";
import type { IndexEntries, IndexEntry } from "../index-entries.ts";
import { ignoredIn, readStatus, type Status } from "../status.ts";
import { gitDirOf, type Tree } from "../trees.ts";
import type { Changes } from "./cookie.ts";
import type { Known } from "./known.ts";
import type { StatusSettings } from "./settings.ts";

/** Past these, one whole `git status` is quicker. */
const MOST = { lookedAt: 500, askedAbout: 100, bytesHashed: 2 ** 20 };

/** HEAD and the settings must be as they were. Undefined if git must be asked about the whole tree. */
export function updatedStatus(
  runtime: Runtime,
  tree: Tree,
  earlier: Known,
  index: IndexEntries,
  changes: Changes,
): Status | undefined {
  const { status } = earlier;
  const inIndex = index === earlier.index ? [] : index.differencesFrom(earlier.index, MOST.lookedAt);
  if (!inIndex || !changes.names) return undefined;
  const isTracked = (name: string): boolean => [index, earlier.index].some((it) => it.get(name) || it.hasBelow(name));
  const isBelowIgnored = (name: string): boolean => (ignoredIn(status, name) ?? name) !== name;
  const names = new Set([...inIndex, ...changes.names.filter((name) => !isBelowIgnored(name) || isTracked(name))]);
  const isClosed = (folder: string): boolean =>
    ignoredIn(status, folder) !== undefined ||
    (status.nested.includes(folder) && gitDirOf(path.join(tree.root, folder)) !== undefined);
  const asked = new Set(changes.unwatched.filter((folder) => !isClosed(folder) || isTracked(folder)));
  // A name that is not UTF-8 cannot be handed back to git, and rules apply to more than their own file.
  if (
    names.size > MOST.lookedAt ||
    [...names, ...asked].some((name) => /\uFFFD|\.git(ignore|attributes|modules)$/.test(name))
  )
    return undefined;

  const found = new Map<string, DirtyPath | undefined>();
  for (const name of names) {
    const state = name.endsWith("/.git") ? "unsure" : stateOf(tree, name, earlier, index);
    if (state === "unsure") asked.add(name.replace(/\/\.git$/, ""));
    else if (!isSameRow(state, status.dirty.get(name))) found.set(name, state);
  }
  if (asked.size > MOST.askedAbout) return undefined;
  if (asked.size + found.size === 0) return status;
  // Git shows an ignored folder or another repository as a whole, or not at all if it is asked about a path inside.
  const isWhole = (part: string): boolean =>
    asked.has(part) || status.ignoredFolders.includes(part) || status.nested.includes(part) || hasOwnGit(tree, part);
  const tops = unique([...asked].map((name) => withParents(name).find(isWhole) ?? name));
  const answer = tops.length > 0 ? readStatus(runtime, tree, tops) : undefined;
  const isAboveAsked = (folder: string): boolean => tops.some((name) => name.startsWith(`${folder}/`));
  if (answer && [...answer.ignoredFolders, ...answer.nested].some(isAboveAsked)) return undefined;
  return merged(status, found, new Set(tops), answer);
}

const hasOwnGit = ({ root }: Tree, folder: string): boolean => lstat(path.join(root, folder, ".git")) !== undefined;

/** Undefined for a path that git would not list as dirty. */
function stateOf(tree: Tree, name: string, earlier: Known, index: IndexEntries): DirtyPath | undefined | "unsure" {
  const { status, settings } = earlier;
  const [before, entry, listed] = [earlier.index.get(name), index.get(name), status.dirty.get(name)];
  const isFile = (each: IndexEntry | undefined): boolean => !each || (each.isPlain && each.mode.startsWith("100"));
  const isInPlace = withParents(name)
    .slice(0, -1)
    .every((folder) => lstat(path.join(tree.root, folder))?.isDirectory() && !hasOwnGit(tree, folder));
  const stats = lstat(path.join(tree.root, name));
  if (!settings.isPlain || !isInPlace || stats?.isFile() === false || ![before, entry].every(isFile)) return "unsure";
  if (!entry) {
    const wasFile = listed?.untracked || status.ignoredFiles.includes(name);
    if (before || index.hasBelow(name) || listed?.staged) return "unsure";
    // Neither listed nor there, it came and went, unless it was a folder.
    return (stats ? wasFile : !wasFile && !heldAnything(status, name)) ? listed : "unsure";
  }
  if (listed?.submodule || (!before && (listed?.staged || ignoredIn(status, name))) || heldAnything(status, name))
    return "unsure";
  const unstaged = stats ? differsFrom(entry, stats, tree, name, settings) : true;
  if (unstaged === undefined) return "unsure";
  const plain = (each: IndexEntry | undefined): Entry | undefined => each && { mode: each.mode, blob: each.blob };
  const [head, now] = [listed ? listed.head : plain(before), plain(entry)];
  const staged = !isSameEntry(head, now);
  return staged || unstaged ? { ...PLAIN, path: name, head, index: now, staged, unstaged } : undefined;
}

const isSameEntry = (a?: Entry, b?: Entry): boolean => a?.blob === b?.blob && a?.mode === b?.mode;

const isSameRow = (a?: DirtyPath, b?: DirtyPath): boolean =>
  a?.unstaged === b?.unstaged && a?.untracked === b?.untracked && isSameEntry(a?.index, b?.index);

function heldAnything({ dirty, ignoredFiles, ignoredFolders, nested, unreadable }: Status, folder: string): boolean {
  const prefix = `${folder}/`;
  if (dirty.hasBelow(folder) || ignoredFiles.some((name) => name.startsWith(prefix))) return true;
  return [ignoredFolders, nested, unreadable].some((names) => names.some((name) => `${name}/`.startsWith(prefix)));
}

/** Undefined where git would first convert the content. */
function differsFrom(
  entry: IndexEntry,
  stats: fs.Stats,
  { root }: Tree,
  name: string,
  { attributeFiles }: StatusSettings,
): boolean | undefined {
  if ((stats.mode & 0o100 ? "100755" : "100644") !== entry.mode) return true;
  if (entry.size !== 0 && entry.size !== stats.size % 2 ** 32) return true;
  const bytes = stats.size > MOST.bytesHashed ? undefined : orUndefined(() => fs.readFileSync(path.join(root, name)));
  const rules = [...attributeFiles, ...withParents(name).map((part) => path.join(root, part, "../.gitattributes"))];
  if (!bytes || bytes.includes("\r") || rules.some((file) => /filter|ident|encoding/.test(readTextIfAny(file) ?? "")))
    return undefined;
  const hash = createHash(entry.blob.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") !== entry.blob;
}

/** `answer` is git's for all that lies at or below the paths in `asked`. */
function merged(
  status: Status,
  found: ReadonlyMap<string, DirtyPath | undefined>,
  asked: ReadonlySet<string>,
  answer: Status | undefined,
): Status {
  const prefixes = [...asked].map((name) => `${name}/`);
  const isAsked = (name: string): boolean => asked.has(name) || prefixes.some((prefix) => name.startsWith(prefix));
  const list = (key: "ignoredFiles" | "ignoredFolders" | "nested" | "unreadable"): readonly string[] =>
    answer ? [...new Set([...status[key].filter((name) => !isAsked(name)), ...answer[key]])].sort() : status[key];
  const rows = [...status.dirty.tracked.values()].filter(({ path: name }) => !found.has(name) && !isAsked(name));
  for (const row of found.values()) if (row && !isAsked(row.path)) rows.push(row);
  const tracked = rows.concat([...(answer?.dirty.tracked.values() ?? [])]).sort((a, b) => (a.path < b.path ? -1 : 1));
  const { untracked: before } = status.dirty;
  const mayDiffer = answer !== undefined || [...found.keys()].some((name) => status.dirty.get(name)?.untracked);
  const untracked = mayDiffer
    ? before
        .filter((name) => !found.has(name) && !isAsked(name))
        .concat(answer?.dirty.untracked ?? [])
        .sort()
    : before;
  const isAsBefore =
    untracked === before || (untracked.length === before.length && untracked.every((name, at) => name === before[at]));
  return {
    askedAt: status.askedAt,
    dirty: new DirtyPaths(new Map(tracked.map((row) => [row.path, row])), isAsBefore ? before : untracked),
    ignoredFiles: list("ignoredFiles"),
    ignoredFolders: list("ignoredFolders"),
    nested: list("nested"),
    unreadable: list("unreadable"),
  };
}
