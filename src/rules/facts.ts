// All that a rule may know. Rules run no git and read no file: they ask here, and the guard looks up only what is asked.
import type { Config } from "../config/config.ts";
import type { RuleName } from "../config/rule-table.ts";
import type { Owner } from "../ownership/owner.ts";
import type { Discard, DropCommits, Effect, EffectOf, Step, Work } from "../predict/effect.ts";
import type { Session, SessionState } from "../sessions/session.ts";
import type { Zone } from "../sessions/zones.ts";
import type { RemoteBranch } from "../system/git/branches.ts";
import type { Operation, Tree } from "../system/git/trees.ts";

export interface Facts {
  readonly config: Config;
  /** The folder that the call starts in. Advice is written to run there. */
  readonly cwd: string;
  /** The whole call's effects on this repository. */
  readonly effects: readonly Effect[];
  /** The commands that concern this repository, in order. */
  readonly steps: readonly Step[];
  readonly people: PeopleFacts;
  readonly work: WorkFacts;
  readonly history: HistoryFacts;
  readonly layout: LayoutFacts;
  /** Those of the processes that are a session's, or the person's in this repository. */
  processes(pids: readonly number[]): ProcessFact[];
}

export interface ProcessFact {
  readonly pid: number;
  readonly name: string;
  readonly owner: Owner;
  readonly isClient: boolean;
  readonly ports: readonly number[];
}

export interface PeopleFacts {
  /** Undefined when the person asks what a new session would be told. */
  readonly caller: Session | undefined;
  /** Live or idle, and neither the caller nor its kin. */
  peers(): readonly Session[];
  /** Any other session is active, kin included. */
  hasCompany(): boolean;
  stateOf(session: Session): SessionState;
  /** It is live, and in the middle of a turn. */
  isWorking(session: Session): boolean;
  /** The peers that work in a tree. An idle or waiting one that owns nothing there stops nobody, and is left out. */
  workingIn(tree: Tree): Owner[];
  /** `workingIn` with the caller's kin too, since they would also lose a tree that is removed. */
  dependingOn(tree: Tree): Owner[];
  /** Live peers that began to write in this tree, on its present branch, before the caller did. */
  earlierWriters(tree: Tree): Owner[];
  /** The session that a command's argument names, with its relation to the caller. */
  named(word: string): Owner | undefined;
  claims(): readonly ClaimFact[];
  /** The rule only warns, and the caller has already had this warning, so the rule can skip the topic. */
  hasHeard(rule: RuleName, topic: string): boolean;
}

export interface ClaimFact {
  readonly name: string;
  readonly note?: string;
  readonly branch?: string;
  readonly holderName: string;
  /** Absent for the person's claim, and for one from another machine. */
  readonly owner?: Owner;
  covers(path: string): boolean;
}

export interface WorkFacts {
  /** None for a clean file, or one that belongs to nobody. */
  ownersOf(work: Work): readonly Owner[];
  /** The owners whose lines the discard would really destroy. */
  losersBy(discard: Discard): readonly Owner[];
  /** The discard puts back what HEAD has. */
  reverts(discard: Discard): boolean;
  /** Whether `cotenant commit` or `cotenant undo` can part the caller's lines in a shared file from the rest. */
  comesApart(work: Work, how: "commit" | "undo"): boolean;
  /** No change to the file is surely a peer's, and each that is presumed a peer's is presumed the caller's too. */
  isAsLikelyCallers(work: Work): boolean;
  /** The peers with uncommitted lines in a file. Quick when no peer has ever touched it. */
  peersIn(tree: Tree, path: string): readonly Owner[];
  /** The peers in other trees whose version of the file this content would conflict with. */
  clashesWith(tree: Tree, path: string, content: Buffer): readonly Owner[];
  /** The lines that this content would drop and that the caller has never seen, and the sessions that wrote since. */
  unseenDroppedBy(
    work: Work,
    content: Buffer,
  ): { readonly lines: readonly string[]; readonly owners: readonly Owner[] } | undefined;
  dirtyIn(tree: Tree): readonly Work[];
  /** Present for a path that git's status lists. */
  stateOf(
    work: Work,
  ): { readonly untracked: boolean; readonly staged: boolean; readonly conflicted: boolean } | undefined;
  /** "+41 -3", "new", "deleted", "binary". Given an owner, it counts that one's lines alone. */
  sizeOf(work: Work, owner?: Owner): string;
  /** The lines that an owner has added, each with `+` before it, or removed, with `-`. */
  linesOf(work: Work, owner: Owner): readonly string[];
  /** It changes when that owner's lines do. */
  fingerprintOf(work: Work, owner: Owner): string;
  /** HEAD has a file or folder there. */
  isInHead(tree: Tree, path: string): boolean;
  /** Also for a file that belongs to nobody. */
  isChangedByCaller(work: Work): boolean;
  /** The outermost path that git ignores on the way to this one: a folder above it, or the path itself. */
  ignored(tree: Tree, path: string): string | undefined;
  /** The file is too large for a snapshot. */
  cannotBeSaved(work: Work): boolean;
  /** The file lies in an ignored folder that has more files than a snapshot takes. */
  unsavedAround(work: Work): boolean;
}

export interface HistoryFacts {
  ownersOfCommits(commits: readonly string[]): ReadonlyMap<string, readonly Owner[]>;
  ownersOfStash(commit: string): readonly Owner[];
  /** Top first. */
  stash(): readonly string[];
  /** The latest commits that no remote has: of every branch, or of one tree's HEAD. */
  unpushed(tree?: Tree): readonly string[];
  /** The latest commits that nothing but this tree's HEAD and branch holds. */
  onlyOn(tree: Tree): readonly string[];
  /** The commits' content has reached the default branch, so dropping them loses no work. */
  haveLanded(dropped: DropCommits): boolean;
  /** Commits that the branch has gained while the index stayed as it was. Committing this work would undo them. */
  undoneBy(tree: Tree, work: readonly Work[]): readonly { readonly commit: string; readonly work: Work }[];
  operationIn(tree: Tree): { readonly name: Operation; readonly owners: readonly Owner[] } | undefined;
  branchOf(tree: Tree): string | undefined;
  /** Also during a rebase or bisect, when HEAD is detached. */
  branchHeldBy(tree: Tree): string | undefined;
  hasCommit(tree: Tree): boolean;
  hasBranch(name: string): boolean;
  /** Some remote has a branch of that name, as last fetched. */
  isOnRemote(name: string): boolean;
  /** The parts of a name such as `origin/main`, if it is a remote's branch. */
  remoteBranch(name: string | undefined): RemoteBranch | undefined;
  upstreamOf(branch: string | undefined): RemoteBranch | undefined;
  defaultBranch(): string | undefined;
  /** `other` has every commit of `branch`. */
  isBehind(branch: string, other: string): boolean;
}

/** Where the trees are, and whose they are. */
export interface LayoutFacts {
  trees(): readonly Tree[];
  treeOf(path: string): Tree | undefined;
  zoneOf(path: string): Zone | undefined;
  /** Where a new tree for a branch will go. */
  folderFor(branch: string): string;
  /** Where a path leads, through symlinks. */
  targetOf(path: string): string;
  /** The caller's home is a tree of this repository, or a lane of the same workspace. */
  homeIsHere(): boolean;
  homeIsGone(): boolean;
  /** The zone is the caller's home, was made by the caller or its kin, or has a marker that names the caller. */
  isCallers(zone: Zone): boolean;
  /** Which of cotenant's own files a write would damage: "records", "config" or "hooks". */
  tamperedBy(write: EffectOf<"write">): string | undefined;
  /** The records that could not be read while judging. */
  damage(): readonly {
    readonly file: string;
    readonly why: string;
    readonly newer?: boolean;
    readonly hint?: string;
  }[];
}

/** One command of the call, with its effects on this repository. */
export interface Act {
  readonly step: Step;
  readonly effects: readonly Effect[];
}

export const effectsOf = <Kind extends Effect["kind"]>(
  { effects }: Pick<Act, "effects">,
  ...kinds: Kind[]
): EffectOf<Kind>[] => effects.filter((effect): effect is EffectOf<Kind> => kinds.includes(effect.kind as Kind));

export const workingPeers = ({ people }: Facts): Session[] => people.peers().filter((peer) => people.isWorking(peer));
