// Every kind of record in the journal. The first four make up the timeline, from which authors are derived.
import type { Tree } from "../system/git/trees.ts";
import type { Version } from "./version.ts";

export type TimelineRecord = Seen | Closed | Handed;

export type JournalRecord =
  | Opened
  | TimelineRecord
  | SnapshotRecord
  | RefSnapshotRecord
  | MadeRecord
  | VerdictRecord
  | LossRecord
  | ErrorRecord
  | RetiredRecord
  | NoteRecord;

export type RecordOf<Type extends JournalRecord["type"]> = Extract<JournalRecord, { type: Type }>;

interface Stamped {
  readonly at: number;
  /** Who acted. Absent for the person. */
  readonly session?: string;
}

interface Summarised extends Stamped {
  /** What happened, in one line for `cotenant log`. */
  readonly summary: string;
}

/** A point in the journal, from which to read what was added later. */
export interface JournalPosition {
  readonly file: string;
  readonly offset: number;
}

export interface Authorship {
  /** Session ids. None means the person, or whoever else left no record. */
  readonly by: readonly string[];
  /** It happened during their opaque calls, and nobody saw who did it. */
  readonly presumed?: boolean;
  /** It is presumed, and the person may as well have done it. Such work is protected as theirs too. */
  readonly doubt?: boolean;
  /** These sessions had a fixer at work on the file. What looks like its rewrite stays with the lines' owners. */
  readonly fixers?: readonly string[];
}

/** Stands in `by` for work that was given to anyone. It counts as the work of whoever asks. */
export const ANYONE = "*";

export const isExact = ({ by, presumed }: Authorship): boolean => by.length > 0 && !presumed;

/** A call began. cotenant's own commands open one too when they write files. */
export interface Opened extends Stamped {
  readonly type: "opened";
  /** Also the id of the snapshots before it. */
  readonly id: string;
  /** How many prompts the session, or a subagent's parent, has had. */
  readonly turn?: number;
  /** The command or edit, in the words that were understood. */
  readonly what: string;
  readonly journal: JournalPosition;
  readonly trees: readonly CallInTree[];
  readonly opaque?: boolean;
  /** It holds a destructive verb, which may hit what appears only after it was judged. */
  readonly destructive?: boolean;
  /** No person is there, as under `claude -p`. */
  readonly unattended?: boolean;
  /** It goes on while its session does other things. */
  readonly background?: boolean;
  /** It is cotenant's own restore, undo or move. */
  readonly rewrite?: boolean;
  /** It has a step that can make a stash entry. */
  readonly stashes?: boolean;
  /** The stash entries and commits that it was expected to drop. */
  readonly drops?: readonly string[];
  /** The roots of the trees that it was expected to make. */
  readonly makes?: readonly string[];
  /** The worktrees and submodules inside the trees that an opaque call may write. */
  readonly nested?: readonly Tree[];
  /** For an opaque call, HEAD in each other tree, by the tree's id. */
  readonly otherHeads?: readonly (readonly [string, string | undefined])[];
}

/** What a call is expected to do in one tree. */
export interface CallInTree {
  readonly tree: Tree;
  /** The whole dirty set before a shell call. An edit has none. */
  readonly manifest?: string;
  /** It runs code here that may do anything. */
  readonly opaque?: boolean;
  /** All of that code is known to keep to `writes` and `fixes`, so nothing else becomes the caller's. */
  readonly bounded?: boolean;
  /** Where its bounded programs write, and where they format or fix what is there. */
  readonly writes?: readonly Area[];
  readonly fixes?: readonly Area[];
  readonly targets: readonly Target[];
  /** The paths that its opaque commands name, as hashes. */
  readonly named?: readonly string[];
  /** The paths whose work it was predicted to destroy or hide. The rules have judged those. */
  readonly discards?: readonly string[];
  /** It has a git step that changes HEAD or the index here. */
  readonly changesCheckout?: boolean;
  /** It has a git step that can make commits here. */
  readonly commits?: boolean;
  /** The size of HEAD's reflog, from which the commits made since are read. */
  readonly reflog?: number;
  /** Hashes of the subjects of the commits that it makes, where all are known. */
  readonly subjects?: readonly string[];
}

/** A file or folder of a tree or, with `globs`, what fits them in a folder. */
export interface Area {
  readonly path: string;
  readonly globs?: readonly string[];
}

export interface ExpectedWrite {
  /** A targeted change, which keeps the rest of the file. */
  readonly edit?: boolean;
  readonly byGit?: boolean;
  /** The version that the prediction started from. */
  readonly from?: Version | null;
  /** The version that it should leave, where that is known. */
  readonly to?: Version | null;
}

export interface Target extends ExpectedWrite {
  readonly path: string;
  readonly folder?: boolean;
  /** Where the content comes from, when it is only moved. A path is in the tree with that id. */
  readonly origin?: { readonly tree: string; readonly path: string } | { readonly stash: string };
}

/** The part of an `opened` record that bears on one path. */
export interface Intent
  extends Pick<Opened, "session" | "opaque" | "destructive" | "rewrite" | "unattended" | "background"> {
  readonly call: string;
  /** An opaque command names the path, or a bounded one is known to write there. */
  readonly named?: boolean;
  readonly fixes?: boolean;
  readonly bounded?: boolean;
  readonly write?: ExpectedWrite;
}

interface AboutPath extends Stamped {
  /** The tree's id. */
  readonly tree: string;
  readonly path: string;
  /** It is about the index entry, not the file. */
  readonly staged?: boolean;
  /** Its place in the path's timeline. Of records with one number the first counts. 0 is outside the order. */
  readonly n: number;
  readonly version: Version | null;
}

/** A path had a version. */
export interface Seen extends AboutPath {
  readonly type: "seen";
  /** The id of the snapshot or call that looked. */
  readonly look: string;
  /** The version that was last known there. Absent at first sight. */
  readonly was?: Version | null;
  /** `was` was HEAD's version at the time. */
  readonly wasClean?: boolean;
  /** git lists no change to the path. */
  readonly clean?: boolean;
  /** The index's blob, if the file matched it. Under a filter that is not the file's own. */
  readonly indexed?: string;
  /** By the file system's clock. */
  readonly changedAt?: number;
  /** The outermost folder above it that was made while those calls were open. */
  readonly newFolder?: string;
  /** No person makes such a change: it is a generated file, or came in a burst. */
  readonly byProgram?: boolean;
  readonly byWatcher?: boolean;
  /** The calls that were open and could reach the path. */
  readonly during: readonly Intent[];
}

/**
 * `aborted`: an edit tool failed, which unlike a shell command writes nothing on the way. `unknown`: the client does not
 * say. `unreported`: the client never said that the call ended, so it may not have run.
 */
export type Outcome = "succeeded" | "failed" | "aborted" | "unknown" | "unreported";

/** A call ended. */
export interface Closed extends Stamped {
  readonly type: "closed";
  readonly id: string;
  readonly outcome: Outcome;
  /** The files that it has something to say about. Each of their timelines gets this record. */
  readonly writes: readonly ClosedWrite[];
}

export interface ClosedWrite {
  readonly tree: string;
  readonly path: string;
  readonly write?: ExpectedWrite;
  /** The numbers of changes that were seen one by one, and turn out to be part of a burst. */
  readonly byProgram?: readonly number[];
}

/** The lines of a version have these owners, whatever came before: they were moved here or handed over. */
export interface Handed extends AboutPath {
  readonly type: "handed";
  /** Each distinct owner of an uncommitted line. */
  readonly owners: readonly Authorship[];
  /** The owner of each line: a blob in the store. An index entry has none. */
  readonly weave?: string;
  /** The committed version that the weave was compared with, if any. */
  readonly base?: Version | null;
  /** It changes no owner, and only spares readers the records before it. */
  readonly checkpoint?: boolean;
}

/** Why a snapshot is taken. */
export interface Occasion {
  /** The call's id, shared by all that is saved before it. */
  readonly id: string;
  readonly session?: string;
  /** The call or command that follows, in the words that were understood: "git reset --hard", "edit src/a.ts". */
  readonly before: string;
}

/** It has a `manifest` when it holds the whole dirty set, and `files` when it holds only some. */
export interface SnapshotRecord extends Stamped, Occasion {
  readonly type: "snapshot";
  readonly tree: string;
  readonly root: string;
  readonly manifest?: string;
  readonly files?: readonly (readonly [string, Version | null])[];
  /** It holds versions that were wiped out, and that no call's own snapshot has. */
  readonly ofLoss?: boolean;
  /** The call that wiped them out. */
  readonly lostTo?: string;
}

export interface DroppedRef {
  /** In full: `refs/heads/x`, `refs/stash`, or "HEAD" for a detached one. */
  readonly ref: string;
  readonly tip: string;
  /** A stash entry's message. */
  readonly message?: string;
  /** For the HEAD of a tree that is being removed: its root. */
  readonly root?: string;
}

export interface RefSnapshotRecord extends Stamped, Occasion, DroppedRef {
  readonly type: "ref-snapshot";
  /** The pack's name in the state folder, for `git unpack-objects`. Absent when `skipped` says why there is none. */
  readonly pack?: string;
  /** For commits that went before they could be packed: the backup's packs of unpushed commits at that time. */
  readonly packs?: readonly string[];
  readonly skipped?: string;
}

/** Who made something that is not a file. */
export interface MadeRecord extends Stamped, Authorship {
  readonly type: "made";
  readonly what: "commit" | "stash" | "operation" | "tree" | "folder";
  /** A commit's id, a tree's root, `operationKey`, or the path of a crowd. */
  readonly key: string;
  /** The id of the tree that it was made in. */
  readonly tree?: string;
  /** When the call that made it began. */
  readonly since?: number;
  /** When the call that filled a crowd ended. Both times are then by the file system's clock. */
  readonly until?: number;
  /** It was handed over: earlier makers, and the owners of what it holds, no longer count. */
  readonly adopted?: boolean;
}

/** A rule had something against a call. */
export interface VerdictRecord extends Summarised {
  readonly type: "verdict";
  readonly level: "warn" | "ask" | "block" | "override";
  /** The whole call, in the words that were understood. */
  readonly call: string;
  /** As `explain --json` prints them, without what quotes the command. */
  readonly findings: readonly object[];
}

/** Uncommitted work or commits were wiped out, and their owner was told. */
export interface LossRecord extends Summarised {
  readonly type: "loss";
  /** The id to restore from. */
  readonly snapshot: string;
  readonly call: string;
  readonly victim?: string;
  /** Absolute paths, or refs. */
  readonly lost: readonly string[];
}

/** A check could not run. */
export interface ErrorRecord extends Summarised {
  readonly type: "error";
  readonly doing: string;
  readonly message: string;
}

export interface RetiredRecord extends Summarised {
  readonly type: "retired";
  readonly root: string;
  readonly snapshot: string;
}

/** A line for `cotenant log`, and no more. */
export interface NoteRecord extends Summarised {
  readonly type:
    | "claim"
    | "gate"
    | "restore"
    | "undo"
    | "adopt"
    | "give"
    | "tell"
    | "checkup"
    | "answer"
    | "sync"
    | "land";
}
