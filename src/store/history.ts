// The journal by file: all that is known of one path in one tree, so that a hook reads only what its call concerns.

import type { Entry } from "../system/git/status.ts";
import { shortHash } from "../system/hash.ts";
import { type Shape, shapeOf } from "../system/state/shape.ts";
import { sameVersion, type Version } from "./contents.ts";
import { type JournalEntry, writeJournal } from "./journal.ts";
import type { Repository } from "./repository.ts";

interface AboutPath extends JournalEntry {
  /** The tree's id. */
  readonly tree: string;
  readonly path: string;
}

export interface Authorship {
  /** Session ids. None means the person, or whoever else left no record. */
  readonly by: readonly string[];
  /** It happened during their opaque calls, and nobody saw who did it. */
  readonly presumed?: boolean;
}

export const isExact = ({ by, presumed }: Authorship): boolean => by.length > 0 && !presumed;

/** The file went from one version to another. Both are in the store or in the user's repository. */
export interface ChangeEntry extends AboutPath, Authorship {
  readonly type: "change";
  /** When the call began. */
  readonly since: number;
  /** The call's id, which is also that of the snapshot before it. */
  readonly call: string;
  readonly before: Version | null;
  readonly after: Version | null;
  /** A formatter may have made it, so punctuation counts as layout too. */
  readonly mayBeFormatting?: boolean;
  /** The call was still running when another went on from its result. Its end is yet to be looked into. */
  readonly provisional?: boolean;
}

/** The file's lines have the owners that `weave` gives, whatever came before: they were moved here, or handed over. */
export interface CarryEntry extends AboutPath {
  readonly type: "carry";
  readonly after: Version | null;
  /** A blob in the store. */
  readonly weave: string;
}

/** The index was given content that the file never had, as by `rm --cached` or `apply --cached`. */
export interface StageEntry extends AboutPath, Authorship {
  readonly type: "stage";
  readonly after: Entry | null;
}

/** A snapshot saved a version that the one before it did not hold. */
export interface SavedEntry extends AboutPath {
  readonly type: "saved";
  readonly snapshot: string;
  readonly layer: "file" | "staged";
  readonly version: Version;
}

export type PathEntry = ChangeEntry | CarryEntry | StageEntry | SavedEntry;

/** An entry that gives the file new content or new owners. */
export type Link = ChangeEntry | CarryEntry;

export const isLink = (entry: JournalEntry): entry is Link => entry.type === "change" || entry.type === "carry";

export const isProvisional = (entry: PathEntry): entry is ChangeEntry & { readonly provisional: true } =>
  entry.type === "change" && entry.provisional === true;

export const HISTORY = "history";

const isAboutPath = shapeOf<PathEntry>({ type: "string", at: "number", tree: "string", path: "string" });
const SHAPES: Readonly<Record<string, Shape<unknown>>> = {
  change: shapeOf<ChangeEntry>({ by: "array", before: "object", after: "object" }),
  carry: shapeOf<CarryEntry>({ after: "object", weave: "string" }),
  stage: shapeOf<StageEntry>({ by: "array", after: "object" }),
  saved: shapeOf<SavedEntry>({ version: "object" }),
};

export const isPathEntry = (record: unknown): record is PathEntry =>
  isAboutPath(record) && (SHAPES[record.type]?.(record) ?? false);

export function historyFile(treeId: string, path: string): string {
  const hash = shortHash(`${treeId}\0${path}`);
  return `${HISTORY}/${hash.slice(0, 2)}/${hash.slice(2)}.jsonl`;
}

/** Oldest first. */
export const historyOf = ({ state }: Repository, treeId: string, path: string): PathEntry[] =>
  inOrderSeen(
    state
      .readLog(historyFile(treeId, path), isPathEntry)
      .filter((entry) => entry.tree === treeId && entry.path === path),
  );

/**
 * A slow hook records what it saw after quicker ones have gone on from there. Left in that place, its entry would read
 * as their work being undone, so it goes before the one that began with its result. The entries are of one file.
 */
export function inOrderSeen<T extends PathEntry>(entries: readonly T[]): T[] {
  const ordered: T[] = [];
  let held: T[] = [];
  for (const [index, entry] of entries.entries()) {
    held.push(entry);
    if (isOvertakenIn(entry, entries[index + 1])) continue;
    ordered.splice(placeFor(entry, ordered), 0, ...held);
    held = [];
  }
  return ordered;
}

/** A call's write and what became of it are two entries that stay together. */
const isOvertakenIn = (write: PathEntry, next: PathEntry | undefined): boolean =>
  write.type === "change" && next?.type === "change" && write.call === next.call && isExact(write);

function placeFor(entry: PathEntry, earlier: readonly PathEntry[]): number {
  let place = earlier.length;
  if (entry.type !== "change" || isProvisional(entry)) return place;
  for (let index = earlier.length - 1; index >= 0; index--) {
    const other = earlier[index];
    if (other?.type === "saved" || other?.type === "stage") continue;
    if (other?.type !== "change" || other.at <= entry.at || other.call === entry.call) break;
    if (sameVersion(other.before, entry.after)) place = index;
  }
  return place;
}

/** The journal gets all but `saved` and provisional entries. A damaged history can be rebuilt from it. */
export function record({ state }: Repository, entries: readonly PathEntry[]): void {
  writeJournal(state, ...entries.filter((entry) => entry.type !== "saved" && !("provisional" in entry)));
  for (const entry of entries) state.append(historyFile(entry.tree, entry.path), entry);
}
