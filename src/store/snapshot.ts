import path from "node:path";
import { readStatus, type Status } from "../system/git/status.ts";
import type { Tree } from "../system/git/trees.ts";
import { freshId, shortHash } from "../system/hash.ts";
import { shapeOf } from "../system/state/shape.ts";
import { SECOND } from "../system/time.ts";
import { capture } from "./capture.ts";
import { type Contents, sameVersion, type Version } from "./contents.ts";
import { record, type SavedEntry } from "./history.ts";
import { type JournalEntry, writeJournal } from "./journal.ts";
import { type Manifest, readManifest, storeManifest } from "./manifest.ts";
import type { Repository } from "./repository.ts";

/** Why a snapshot is taken. */
export interface Occasion {
  /** The call's id, shared by all that is saved before it. */
  readonly id: string;
  readonly session?: string;
  /** The call or command that follows, with its secrets masked: "git reset --hard", "edit src/a.ts". */
  readonly before: string;
}

/** It has a `manifest` when it holds the whole dirty set, and `files` when it holds only those about to be edited. */
export interface SnapshotEntry extends JournalEntry, Occasion {
  readonly type: "snapshot";
  readonly tree: string;
  readonly root: string;
  readonly manifest?: string;
  readonly files?: readonly (readonly [string, Version | null])[];
}

export interface TreeSnapshot {
  /** The manifest's blob. */
  readonly id: string;
  readonly manifest: Manifest;
}

/** The last manifest of each tree, which tells the next snapshot what it need not read. */
export interface LatestRecord {
  readonly manifest: string;
}

export const LATEST = "latest";

export const isLatestRecord = shapeOf<LatestRecord>({ manifest: "string" });

const BETWEEN_EDIT_SNAPSHOTS = 20 * SECOND;

export const occasion = (before: string, session?: string): Occasion => ({ id: freshId(), before, session });

export interface SnapshotOptions {
  /** A status that has been read for this moment already. */
  readonly status?: Status;
  /** Paths to save first, even if clean or ignored. */
  readonly first?: readonly string[];
  /** Leave it out of the journal if it holds nothing new. */
  readonly onlyIfNew?: boolean;
}

/** Saves the tree's whole dirty set. */
export function snapshotTree(
  contents: Contents,
  tree: Tree,
  why: Occasion,
  options: SnapshotOptions = {},
): TreeSnapshot {
  const { repo } = contents;
  const latest = repo.state.read(latestFile(tree), isLatestRecord);
  const previous = latest && readManifest(contents, latest.manifest);
  const status = options.status ?? readStatus(repo.runtime, tree);
  const manifest = capture(contents, { tree, status, previous, first: options.first ?? [] });
  const id = storeManifest(contents, manifest);
  const entry = entryFor(repo, tree, why);
  const saved = [
    ...savedEntries(entry, "staged", manifest.staged, previous?.staged),
    ...savedEntries(entry, "file", manifest.files, previous?.files),
  ];
  if (saved.length > 0 || !options.onlyIfNew) writeJournal(repo.state, { ...entry, manifest: id });
  record(repo, saved);
  // It is only a cache, and has just been written anew.
  repo.state.write(latestFile(tree), { manifest: id });
  repo.state.damage.delete(repo.state.path(latestFile(tree)));
  repo.state.touch(latestFile(tree), repo.runtime.now());
  return { id, manifest };
}

/** Saves these files' exact bytes, ignored or not, with no git process. */
export function snapshotFiles(
  contents: Contents,
  tree: Tree,
  why: Occasion,
  paths: readonly string[],
): Map<string, Version | null> {
  const { repo } = contents;
  const files = new Map(paths.map((name) => [name, contents.save(path.join(tree.root, name))]));
  const entry = entryFor(repo, tree, why);
  writeJournal(repo.state, { ...entry, files: [...files] });
  record(repo, savedEntries(entry, "file", files));
  return files;
}

/** Whether an edit should save the whole tree too. Asking uses up the turn, so a tree that is too slow is left in peace. */
export function takeSnapshotTurn({ state, runtime }: Repository, tree: Tree): boolean {
  const last = state.modifiedAt(latestFile(tree));
  if (last !== undefined && Math.abs(runtime.now() - last) < BETWEEN_EDIT_SNAPSHOTS) return false;
  if (last === undefined) state.write(latestFile(tree), { manifest: "" });
  state.touch(latestFile(tree), runtime.now());
  return true;
}

const latestFile = (tree: Tree): string => `${LATEST}/${shortHash(tree.id)}.json`;

function entryFor({ runtime }: Repository, tree: Tree, { id, session, before }: Occasion): SnapshotEntry {
  return { type: "snapshot", at: runtime.now(), id, session, before, tree: tree.id, root: tree.root };
}

type Versions = ReadonlyMap<string, Version | null>;

/** The history entries for the versions that a snapshot holds and the one before it did not. */
export function savedEntries(
  { at, tree, id }: SnapshotEntry,
  layer: SavedEntry["layer"],
  now: Versions,
  before?: Versions,
): SavedEntry[] {
  return [...now].flatMap(([name, version]) => {
    const known = before?.get(name);
    if (!version || version.skipped || (sameVersion(version, known) && version.perm === known?.perm)) return [];
    return [{ type: "saved", at, tree, snapshot: id, layer, path: name, version: plainVersion(version) }];
  });
}

/** Without what only a manifest needs. */
export function plainVersion(version: Version): Version;
export function plainVersion(version: Version | null | undefined): Version | null;
export function plainVersion(version: Version | null | undefined): Version | null {
  return version ? { blob: version.blob, mode: version.mode, perm: version.perm, skipped: version.skipped } : null;
}
