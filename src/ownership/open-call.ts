// What is noted before a call, so that its changes can be told from everybody else's afterwards.

import { LONGEST_CALL, openCallFiles } from "../sessions/open-calls.ts";
import type { Contents, Version } from "../store/contents.ts";
import type { Authorship } from "../store/history.ts";
import type { JournalPosition } from "../store/journal.ts";
import { type Manifest, readManifest } from "../store/manifest.ts";
import type { Repository } from "../store/repository.ts";
import { unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { shapeOf } from "../system/state/shape.ts";

export interface OpenCall {
  /** Also the id of its snapshots. */
  readonly id: string;
  readonly session: string;
  /** The command or edit, with its secrets masked. */
  readonly what: string;
  readonly startedAt: number;
  readonly journal: JournalPosition;
  readonly trees: readonly WatchedTree[];
  readonly opaque?: boolean;
  /** It holds a destructive verb, which may hit what appears only after it was judged. */
  readonly destructive?: boolean;
  /** It has a step that can make a stash entry. */
  readonly stashes?: boolean;
  /** The stash entries and commits that it was expected to drop. */
  readonly drops?: readonly string[];
  /** The roots of the trees that it was expected to make. */
  readonly makes?: readonly string[];
  /** For an opaque call, HEAD in each other tree, by the tree's id. */
  readonly otherHeads?: readonly (readonly [string, string | undefined])[];
}

export interface WatchedTree {
  readonly tree: Tree;
  /** The whole dirty set before a shell call. */
  readonly manifest?: string;
  /** The files before an edit. */
  readonly files?: readonly (readonly [string, Version | null])[];
  /** Anything here may change, and is then presumed the caller's. */
  readonly opaque?: boolean;
  /** What the call was predicted to write. Changes there are exactly the caller's. */
  readonly targets: readonly Target[];
  /** The paths whose work it was predicted to destroy or hide. The rules have spoken on those. */
  readonly discards?: readonly string[];
  /** It has a git step that changes HEAD or the index here. */
  readonly changesCheckout?: boolean;
  /** It has a git step that can make commits here. */
  readonly commits?: boolean;
  /** The size of HEAD's reflog, from which the commits made since are read. */
  readonly reflog?: number;
  /** The subjects of the commits that it makes, where all are known. */
  readonly subjects?: readonly string[];
}

export interface Target {
  readonly path: string;
  readonly folder?: boolean;
  /** A targeted change, which keeps the rest of the file. */
  readonly edit?: boolean;
  /** Written by git. If such a file is clean before and after, nothing of it needs saving. */
  readonly byGit?: boolean;
  /** The blob that it should leave. Whatever else the file then holds is somebody else's. */
  readonly expected?: string;
  /** Where the content comes from, when it is only handled. A path is in the tree with that id. */
  readonly origin?: { readonly tree: string; readonly path: string } | { readonly stash: string };
}

export interface RunningCall extends OpenCall {
  readonly file: string;
  /** When it began by the file system's clock, to compare with files' times. */
  readonly clock: number;
}

export const isOpenCall = shapeOf<OpenCall>({
  id: "string",
  session: "string",
  startedAt: "number",
  journal: "object",
  trees: "array",
});

export function readOpenCall({ state }: Repository, file: string): RunningCall | undefined {
  const call = state.read(file, isOpenCall);
  return call && { ...call, file, clock: state.modifiedAt(file) ?? 0 };
}

export const runningCalls = (repo: Repository): RunningCall[] =>
  openCallFiles(repo)
    .flatMap((file) => readOpenCall(repo, file) ?? [])
    .filter(({ startedAt }) => repo.runtime.now() - startedAt < LONGEST_CALL);

export const watchedIn = (call: OpenCall, tree: Tree): WatchedTree | undefined =>
  call.trees.find((watched) => watched.tree.id === tree.id);

// A call's record never changes, and is asked about once for each of its files. What is read from it goes when it does.
const targetIndexes = new WeakMap<WatchedTree, ReadonlyMap<string, number>>();
const startingFiles = new WeakMap<WatchedTree, Manifest["files"] | undefined>();

function indexOfTargets(watched: WatchedTree): ReadonlyMap<string, number> {
  const index =
    targetIndexes.get(watched) ??
    new Map(watched.targets.map(({ path, folder }, position) => [folder ? `${path}/` : path, position]));
  targetIndexes.set(watched, index);
  return index;
}

/** The last prediction for a path, which is the one that leaves its content. */
export function targetFor(watched: WatchedTree | undefined, path: string): Target | undefined {
  if (!watched) return undefined;
  const index = indexOfTargets(watched);
  const keys = [path, ...foldersHolding(path).map((folder) => `${folder}/`)];
  return watched.targets[Math.max(...keys.map((key) => index.get(key) ?? -1))];
}

/** The root, each folder on the way, and the path itself. */
export const foldersHolding = (path: string): string[] => [
  "",
  ...path.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/")),
];

export const presumedOf = (calls: readonly OpenCall[]): Authorship => ({
  by: unique(calls.map(({ session }) => session)).sort(),
  presumed: true,
});

export const scriptsIn = <Call extends OpenCall>(calls: readonly Call[], tree: Tree): Call[] =>
  calls.filter((call) => watchedIn(call, tree)?.opaque);

/** The calls that were predicted to write a file. */
export const writersOf = <Call extends OpenCall>(calls: readonly Call[], tree: Tree, path: string): Call[] =>
  calls.filter((call) => targetFor(watchedIn(call, tree), path));

/** Nothing speaks against this being what one of its writers has left in a file. */
export function accountsFor(writer: OpenCall, tree: Tree, path: string, content: Version | null): boolean {
  const expected = targetFor(watchedIn(writer, tree), path)?.expected;
  return expected === undefined || expected === content?.blob;
}

/** Those of the calls that may be behind what a file holds: its writers, and any script unless a writer accounts for it. */
export function suspectsFor<Call extends OpenCall>(
  calls: readonly Call[],
  tree: Tree,
  path: string,
  content: Version | null,
): Call[] {
  const writers = writersOf(calls, tree, path);
  const isAccountedFor = writers.some((call) => accountsFor(call, tree, path, content));
  return isAccountedFor ? writers : unique([...writers, ...scriptsIn(calls, tree)]);
}

/** This call's session and, for a presumption, every other whose opaque call is running in the tree. */
export const authorsIn = (call: OpenCall, others: readonly OpenCall[], tree: Tree, exact: boolean): Authorship =>
  exact ? { by: [call.session] } : presumedOf([call, ...scriptsIn(others, tree)]);

/** The files that were saved before a call. Undefined if that snapshot is gone. */
export function filesAtStart(contents: Contents, watched: WatchedTree): Manifest["files"] | undefined {
  const { manifest, files } = watched;
  if (!startingFiles.has(watched))
    startingFiles.set(watched, manifest === undefined ? new Map(files) : readManifest(contents, manifest)?.files);
  return startingFiles.get(watched);
}

/** One of those files. Undefined if it was not saved, as a clean one is not. */
export function versionAtStart(
  contents: Contents,
  call: OpenCall,
  tree: Tree,
  path: string,
): Version | null | undefined {
  const watched = watchedIn(call, tree);
  return watched && filesAtStart(contents, watched)?.get(path);
}
