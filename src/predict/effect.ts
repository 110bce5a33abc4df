// What a call would do. Effects name content and never its owner: that is looked up afterwards.
import type { Tree } from "../system/git/trees.ts";
import type { ShellCommand } from "./shell/types.ts";

/**
 * Uncommitted content as it is before the call, under the name that it has then. After `mv a b`, removing `b`
 * discards the work of `a`. Content that the call itself makes is the caller's, and is never listed.
 */
export interface Work {
  readonly tree: Tree;
  readonly path: string;
  readonly layer: "file" | "staged";
  /** Git ignores the file, and no build makes it again: `.env`, or `data/labels.csv`. */
  readonly ignored?: boolean;
}

/** What a file will hold, where that is known: its bytes, or an object of the repository. */
export type Content = { readonly bytes: Buffer } | { readonly blob: string };

/** Files that exist before the call, by their paths then. It goes down into the folders that `enters` accepts. */
export type RealFiles = (enters: (folder: string) => boolean) => Iterable<string>;

/** One command of a line, or the one step of an edit tool. */
export interface Step {
  /** Absent for an edit tool. */
  readonly command?: ShellCommand;
  /** Present when the command is git, with aliases expanded. */
  readonly git?: GitUse;
  /** The program or git verb is one that destroys, so the step may also hit work that appears after it was judged. */
  readonly destructive?: boolean;
}

export interface GitUse {
  /** Absent in a bare repository. */
  readonly tree?: Tree;
  readonly commonDir: string;
  /** With its subcommand where it has one: "reset", "stash push", "worktree remove". */
  readonly verb: string;
  /** The long names of the options in force, without dashes, each with its values. */
  readonly options: ReadonlyMap<string, readonly string[]>;
  /** The options that are switched off, as `edit` is by `--no-edit`. */
  readonly negated: readonly string[];
  /** The arguments that are not options or pathspecs. */
  readonly revisions: readonly string[];
  /** The command is given paths, and none of them is the whole tree, a folder or a glob. */
  readonly namesFiles: boolean;
  /** The command changes HEAD, the index or tracked files of `tree`. */
  readonly changesCheckout: boolean;
  /** It takes HEAD to another commit or branch, otherwise than by a commit. */
  readonly changesHead?: boolean;
  /** Git will refuse it because of uncommitted changes. */
  readonly meetsChanges?: boolean;
  /**
   * The command leads out of a stopped operation. `--abort`, `--continue`, `--skip`, `--quit`, `bisect reset` and
   * the commit that concludes a merge end the operation. Choosing or staging a side of a conflict resolves part of it.
   */
  readonly wayOut?: "ends" | "resolves";
  /** The verb can make commits on HEAD. */
  readonly commits?: boolean;
  /** The verb can add a stash entry. */
  readonly stashes?: boolean;
  /** The verb can stop half-way in a conflict. */
  readonly mayStop?: boolean;
  /** The command moves no ref but the HEAD and branch of `tree`. */
  readonly movesOnlyHead?: boolean;
  /** When the rule `risky-verb` stops the command in a shared checkout. */
  readonly risky?: "always" | "with-peers";
}

/** A file or folder on disk changes. Every change on disk has this effect, even outside any tree. */
export interface WriteFile {
  readonly kind: "write";
  /** Absolute and canonical. */
  readonly file: string;
  /** The tree that holds it. Absent outside any tree and inside a git dir. */
  readonly tree?: Tree;
  /** `edit` keeps the rest of the file: an edit tool, `sed -i`, an append, `chmod`. */
  readonly how: "edit" | "replace" | "remove";
  /** The write covers everything under a folder. The work in the folder still has its own `discard` or `hide`. */
  readonly folder?: boolean;
  /** For a deletion outside any tree: what goes. */
  readonly deletes?: RealFiles;
  /** What is removed holds nothing. */
  readonly empty?: boolean;
  readonly content?: Content;
  /** For an edit with known content, what that was worked out from. Null if there was no file. */
  readonly before?: Content | null;
  /** The source of content that is moved and not authored: another file, or a stash entry made before the call. */
  readonly origin?: { readonly tree: Tree; readonly path: string } | { readonly stash: string };
}

/** Work is destroyed. */
export interface Discard {
  readonly kind: "discard";
  readonly work: Work;
  /** The caller named this very file, and not a folder, a glob or the whole tree. */
  readonly named: boolean;
  /** The file's new content, where known. Lines that are also in the new content are not lost. */
  readonly replacement?: Content;
}

/** Work survives, but is no longer where its owner left it. An autostash is a `stash` too. */
export interface Hide {
  readonly kind: "hide";
  readonly work: Work;
  readonly how: "stash" | "move" | "unstage";
}

export interface StageWork {
  readonly kind: "stage";
  readonly work: Work;
  readonly named: boolean;
}

/** A commit is made in `tree` from its index or its files. */
export interface MakeCommit {
  readonly kind: "commit";
  readonly tree: Tree;
  readonly work: readonly Work[];
  /** The files that it takes back to before these commits, only because they lag behind HEAD. */
  readonly undoes?: {
    readonly paths: readonly string[];
    readonly commits: readonly string[];
    /** The step of the line that moved HEAD and left the files. */
    readonly after?: Step;
  };
}

/**
 * HEAD of `tree` changes otherwise than by a commit. `switch` includes a new or renamed branch, `advance` is a merge,
 * pick or revert that goes through, and `conflict` is one that stops half-way.
 */
export interface MoveHead {
  readonly kind: "move-head";
  readonly tree: Tree;
  readonly how: "switch" | "detach" | "rebase" | "bisect" | "conflict" | "advance" | "reset";
  /** The branch that it will be on, for `switch`. */
  readonly branch?: string;
}

/** A local ref is made, moved or deleted by name, and not through the HEAD of the tree that the command runs in. */
export interface MoveRef {
  readonly kind: "move-ref";
  readonly commonDir: string;
  /** In full: `refs/heads/x`. */
  readonly ref: string;
  readonly how: "create" | "move" | "delete";
  /** Its value before the call. */
  readonly from?: string;
}

/** Commits that exist before the call leave a ref, by being dropped or rewritten. */
export interface DropCommits {
  readonly kind: "drop-commits";
  readonly commonDir: string;
  /** In full, or "HEAD" when detached. For a remote, the name there. */
  readonly ref: string;
  readonly remote?: string;
  /** The old tip, from which all of them can be reached. */
  readonly tip: string;
  /** Newest first. */
  readonly commits: readonly string[];
  /** Those of `commits` that no other ref or HEAD will hold. For a remote: no other ref of that remote. */
  readonly orphaned: readonly string[];
  /** Their changes live on in new commits, as after a rebase or an amend. */
  readonly rewritten: boolean;
  /** They are pruned at once, or git's own files are deleted, so no reflog leads back. `orphaned` leaves out what a remote has. */
  readonly forGood?: boolean;
}

/** A stash entry from before the call is used. Dropping one that the call made is a `discard` of what it held. */
export interface TakeStash {
  readonly kind: "take-stash";
  readonly commonDir: string;
  readonly commit: string;
  readonly how: "apply" | "pop" | "drop";
}

export interface Push {
  readonly kind: "push";
  readonly commonDir: string;
  readonly remote: string;
  /** The commits that exist before the call and that the remote does not have yet. */
  readonly commits: readonly string[];
}

/** A tree goes away or loses its lock, through git or through `rm` and `mv`. Its lost work has its own `discard`. */
export interface RemoveTree {
  readonly kind: "remove-tree";
  readonly tree: Tree;
  readonly how: "remove" | "move" | "unlock" | "prune";
}

/** `worktree add`, `clone` or `init` makes a tree. */
export interface MakeTree {
  readonly kind: "make-tree";
  readonly root: string;
}

/** A destructive verb whose target cannot be worked out. */
export interface Unresolved {
  readonly kind: "unresolved";
  /** Completes "cotenant cannot tell …": `what $FILES names`. */
  readonly why: string;
  /** The folder that it may reach into: the narrowest that is sure, or the call's own when nothing is known. */
  readonly within: string;
  /** How the path of each file that it can hit ends: `/log.txt` for `$dir/log.txt`. */
  readonly ending?: string;
  /** What it could harm there. */
  readonly reach: Reach;
}

/** Kinds of work that a command could harm. */
export type Reach = readonly ("tracked" | "untracked" | "commits" | "stash" | "trees")[];

/** A program runs whose effects cannot be foreseen. */
export interface Opaque {
  readonly kind: "opaque";
  readonly cwd: string | undefined;
  /** Present if the program is known to keep to certain paths. */
  readonly bounds?: Bounds;
}

export interface Bounds {
  readonly writes: readonly Area[];
  /** Where it formats or fixes what is there. */
  readonly fixes: readonly Area[];
}

/** A file or folder or, with `globs`, what fits them in a folder. */
export interface Area {
  readonly path: string;
  readonly globs?: readonly string[];
}

/** cotenant's own command line is run, directly or through `npx` and its like. */
export interface OwnCommand {
  readonly kind: "cotenant";
  readonly cwd: string | undefined;
  readonly args: readonly string[];
}

/** Processes that run before the call get a signal. */
export interface Kill {
  readonly kind: "kill";
  readonly pids: readonly number[];
  readonly signal?: string;
}

export type BareEffect =
  | WriteFile
  | Discard
  | Hide
  | StageWork
  | MakeCommit
  | MoveHead
  | MoveRef
  | DropCommits
  | TakeStash
  | Push
  | RemoveTree
  | MakeTree
  | Unresolved
  | Opaque
  | OwnCommand
  | Kill;

export type Effect = BareEffect & { readonly step: Step };

export type EffectOf<Kind extends Effect["kind"]> = Extract<Effect, { kind: Kind }>;

export interface Prediction {
  /**
   * `read-only` has no effects and no step that changes anything. `bounded` has `opaque` effects that all have bounds,
   * and `opaque` has one without.
   */
  readonly kind: "read-only" | "understood" | "bounded" | "opaque";
  /** Every command of the line in order, read-only ones too. */
  readonly steps: readonly Step[];
  readonly effects: readonly Effect[];
  /** Where the shell stands afterwards. */
  readonly finalCwd: string | undefined;
  /** The line is sure to end in a failure. */
  readonly fails?: boolean;
}
