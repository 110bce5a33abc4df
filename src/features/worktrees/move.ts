// The way out of a crowded checkout: a new tree at HEAD that takes the caller's uncommitted changes and no others.
// The changes keep their staged state and their owners.

import path from "node:path";
import { holdTree } from "../../coordination/tree-locks.ts";
import { Blame } from "../../ownership/blame.ts";
import { handOverStaged } from "../../ownership/hand-over.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { startWeave } from "../../ownership/lines/weave.ts";
import { occasion, snapshotTree } from "../../ownership/snapshot.ts";
import { moveHome } from "../../sessions/presence.ts";
import type { Session } from "../../sessions/session.ts";
import type { Contents } from "../../store/contents.ts";
import type { Occasion } from "../../store/records.ts";
import { sameVersion } from "../../store/version.ts";
import { Refusal } from "../../system/errors.ts";
import { storeAsAdded } from "../../system/git/convert.ts";
import { setEntries, writeIndex } from "../../system/git/index-file.ts";
import { type Git, LITERAL_PATHS } from "../../system/git/run.ts";
import type { DirtyPath, Entry } from "../../system/git/status.ts";
import { gitIn, headOf, operationIn, type Tree } from "../../system/git/trees.ts";
import { listed, shellLine, shown } from "../../system/text.ts";
import { inDiskForm } from "../saved/saved-version.ts";
import { markOf, type Requester } from "../shared/requester.ts";
import { type Rewrite, rewriteFiles } from "../shared/rewrite.ts";
import { createTree, type NewTree, type TreeRequest } from "./create.ts";
import {
  choiceOf,
  type Half,
  type Halves,
  type SplitFile,
  type SplitPlan,
  type Stuck,
  splitChanges,
} from "./split-changes.ts";
import { noCommitYet } from "./start.ts";

/** `tree` is the one to leave. */
type MoveContext = Requester & { readonly tree: Tree };

export interface MovedFile {
  readonly path: string;
  /** Somebody else's lines of it stayed. */
  readonly shared: boolean;
  readonly presumed: boolean;
}

export interface MoveResult extends NewTree {
  readonly moved: readonly MovedFile[];
  /** Files with changes of the caller's that had to stay. */
  readonly stuck: readonly Stuck[];
  readonly inDoubt: readonly string[];
}

export interface MoveRequest extends Omit<TreeRequest, "base" | "existing"> {
  /** Go ahead although some of the caller's work has to stay. */
  readonly partial?: boolean;
}

export async function moveToNewTree(context: MoveContext, request: MoveRequest): Promise<MoveResult> {
  const { scope: repo, sessions, caller, tree } = context;
  const { commit } = headOf(repo.runtime, tree);
  if (!commit) throw noCommitYet();
  // Checked before the set-up command, so that none runs for a refused move, and again after it, since it takes time.
  let plan = checkedSplit(context, new Blame(repo, sessions), commit, request);
  const made = await createTree(context, { ...request, base: commit }, (to) => {
    const blame = new Blame(repo, sessions);
    plan = checkedSplit(context, blame, commit, request);
    if (plan.files.length === 0) return;
    const why = occasion(shellLine(["cotenant", "worktree", "move", request.branch]), caller?.id);
    snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree) });
    carryOver(context, blame.contents, { from: tree, to, why }, plan.files);
  });
  if (caller) moveSession(context, caller, made.tree);
  return { ...made, stuck: plan.stuck, inDoubt: plan.inDoubt, moved: plan.files.map(describe) };
}

const describe = ({ entry, file, staged, presumed }: SplitFile): MovedFile => ({
  path: entry.path,
  shared: Boolean(file?.staying ?? staged?.staying),
  presumed,
});

function checkedSplit(context: MoveContext, blame: Blame, commit: string, { branch, partial }: MoveRequest): SplitPlan {
  const { sessions, caller, tree } = context;
  const plan = splitChanges(blame, tree, choiceOf(sessions, caller));
  const stranded = plan.stuck.filter(({ path }) => blame.isWork({ tree, path }));
  if (plan.files.length + stranded.length > 0) checkTreeIsSteady(context, commit, branch);
  if (stranded.length === 0 || partial) return plan;
  const reasons = stranded.map(({ path, why }) => `${shown(path)} (${why})`);
  throw new Refusal(
    `nothing was moved, since some of your changes cannot go: ${listed(reasons, "; ")}`,
    `To leave those here and move the rest, run: ${shellLine(["cotenant", "worktree", "move", "--partial", branch])}`,
  );
}

function checkTreeIsSteady({ scope: repo, tree }: MoveContext, commit: string, branch: string): void {
  const operation = operationIn(repo.runtime, tree);
  if (operation && operation !== "bisect") {
    throw new Refusal(
      `nothing was moved, since a ${operation} is stopped in this tree and the changes may be part of it`,
      `Finish it first, or start afresh with: ${shellLine(["cotenant", "worktree", "new", branch])}`,
    );
  }
  if (headOf(repo.runtime, tree).commit !== commit) {
    throw new Refusal("nothing was moved, since HEAD has changed meanwhile", "Run the command again.");
  }
}

/** The new tree is the session's home from now on, and it no longer counts as a writer in the old one. */
function moveSession({ sessions, tree: old }: MoveContext, caller: Session, tree: Tree): void {
  const writing = Object.entries(caller.writing ?? {}).filter(([root]) => root !== old.root);
  const session = sessions.update(moveHome(sessions, caller, tree.root), { writing: Object.fromEntries(writing) });
  holdTree(session, tree);
}

interface Route {
  readonly from: Tree;
  /** A clean tree at the same commit. */
  readonly to: Tree;
  readonly why: Occasion;
}

interface IndexMove {
  readonly entry: DirtyPath;
  readonly going: Entry | null;
  readonly left: Entry | null;
}

/** The new tree is filled before the old one is touched, so that a kill in between leaves two copies and never none. */
function carryOver(who: Requester, contents: Contents, route: Route, splits: readonly SplitFile[]): void {
  const git = gitIn(who.scope.runtime, route.from);
  const staged = splits.flatMap(({ entry, staged }) => (staged ? [indexMove(contents, git, entry, staged)] : []));
  fill(who, contents, route, splits, staged);
  const forgotten = splits.flatMap(({ entry, file }) =>
    entry.intentToAdd && file && !file.staying ? [{ entry, going: null, left: null }] : [],
  );
  // The index goes first, since another git's lock is the likelier failure and a file is the harder to put back.
  const setIndex = (pick: (move: IndexMove) => Entry | null): void =>
    setEntries(git, new Map([...staged, ...forgotten].map((move) => [move.entry.path, pick(move)])));
  setIndex(({ left }) => left);
  try {
    rewriteFiles(who, contents, route.from, route.why, departures(contents, route.from, splits));
  } catch (error) {
    setIndex(({ entry }) => entry.index ?? null);
    markIntended(git, forgotten);
    throw error;
  }
}

function fill(
  who: Requester,
  contents: Contents,
  { to, why }: Route,
  splits: readonly SplitFile[],
  staged: readonly IndexMove[],
): void {
  const git = gitIn(who.scope.runtime, to);
  const arrivals = splits.flatMap(({ entry: { path: name }, file }): Rewrite[] => {
    if (!file) return [];
    return [
      { path: name, from: contents.look(path.join(to.root, name)), to: file.going.version, weave: file.going.weave },
    ];
  });
  rewriteFiles(who, contents, to, why, arrivals);
  setEntries(git, new Map(staged.map(({ entry, going }) => [entry.path, going])));
  markIntended(
    git,
    splits.filter(({ entry, file }) => entry.intentToAdd && file?.going.version),
  );
  const { by } = markOf(who);
  handOverStaged(
    contents,
    to,
    staged.map(({ entry, going }) => ({ path: entry.path, version: going, by })),
  );
}

/** A file with nothing left in it becomes HEAD's, as a checkout would write it. */
function departures(contents: Contents, tree: Tree, splits: readonly SplitFile[]): Rewrite[] {
  const files = splits.flatMap(({ entry, file }) => (file ? [{ ...file, path: entry.path, head: entry.head }] : []));
  const emptied = files.flatMap((file) => (file.staying ? [] : [{ ...file, version: file.head ?? null }]));
  return [
    ...files.flatMap(({ path: name, before, staying }) =>
      staying ? [{ path: name, from: before, to: staying.version, weave: staying.weave }] : [],
    ),
    ...inDiskForm(contents, tree, emptied).map(({ path: name, before, version }) => ({
      path: name,
      from: before,
      to: version,
      weave: startWeave(linesOf(contents, version)),
    })),
  ];
}

function indexMove(contents: Contents, git: Git, entry: DirtyPath, { before, going, staying }: Halves): IndexMove {
  const entryOf = ({ version }: Half): Entry | null => {
    if (sameVersion(version, before)) return entry.index ?? null;
    if (!version) return null;
    // Staged content that equals the file was split as the file, and must pass the filters again.
    const input = contents.read(version.blob) ?? Buffer.alloc(0);
    const blob = entry.unstaged
      ? git.text(["hash-object", "-w", "--stdin", "--no-filters"], { input })
      : storeAsAdded(git, entry.path, input, version.mode);
    return { mode: version.mode, blob };
  };
  return { entry, going: entryOf(going), left: staying ? entryOf(staying) : (entry.head ?? null) };
}

function markIntended(git: Git, files: readonly { readonly entry: DirtyPath }[]): void {
  const input = files.map(({ entry }) => `${entry.path}\0`).join("");
  const add = ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (input) writeIndex(git.with(LITERAL_PATHS), add, input);
}
