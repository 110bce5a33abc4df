// The way out of a crowded checkout: a new tree that takes the caller's commits and uncommitted changes, and no others.
// The changes keep their staged state and their owners.

import path from "node:path";
import { givePort } from "../../coordination/ports.ts";
import { holdTree } from "../../coordination/tree-locks.ts";
import { Blame } from "../../ownership/blame.ts";
import { handOverStaged } from "../../ownership/hand-over.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { startWeave } from "../../ownership/lines/weave.ts";
import { occasion, snapshotTree } from "../../ownership/snapshot.ts";
import { moveHome } from "../../sessions/presence.ts";
import type { Session } from "../../sessions/session.ts";
import { movesFolder } from "../../sessions/zones.ts";
import type { Contents } from "../../store/contents.ts";
import type { Occasion } from "../../store/records.ts";
import { sameVersion } from "../../store/version.ts";
import { Refusal } from "../../system/errors.ts";
import { changesBetween } from "../../system/git/compare.ts";
import { storeAsAdded } from "../../system/git/convert.ts";
import type { DirtyPath, Entry } from "../../system/git/dirty-paths.ts";
import { setEntries, writeIndex } from "../../system/git/index-file.ts";
import { type Git, LITERAL_PATHS } from "../../system/git/run.ts";
import { gitIn, headOf, operationIn, type Tree } from "../../system/git/trees.ts";
import { listed, shellLine, shown } from "../../system/text.ts";
import { inDiskForm } from "../saved/saved-version.ts";
import { markOf, type Requester } from "../shared/requester.ts";
import { type Rewrite, rewriteFiles } from "../shared/rewrite.ts";
import type { NamedTangle } from "../shared/work.ts";
import { asEntry, carried, carriedWeave, clashesIn } from "../sync/carry.ts";
import { Conflict } from "../sync/replay.ts";
import { createTree, type NewTree, type TreeRequest } from "./create.ts";
import { withoutPeersCommits } from "./own-commits.ts";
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

export interface MoveRequest extends TreeRequest {
  /** Go ahead although some of the caller's work has to stay. */
  readonly partial?: boolean;
}

export async function moveToNewTree(context: MoveContext, request: MoveRequest): Promise<MoveResult> {
  const { scope: repo, sessions, caller, tree } = context;
  const { commit } = headOf(repo.runtime, tree);
  if (!commit) throw noCommitYet();
  // Checked before the set-up command, so that none runs for a refused move, and again after it, since it takes time.
  const first = new Blame(repo, sessions);
  let plan = checkedSplit(context, first, commit, request);
  const isPlaced = request.base !== undefined || request.existing;
  const check = (onto: string): unknown => ontoCommit(context, first, plan.files, commit, onto);
  const start = isPlaced ? undefined : withoutPeersCommits(context, first, tree, commit, check);
  const made = await createTree(
    context,
    { ...request, folder: movesFolder(repo, caller), from: tree, base: start?.commit ?? request.base },
    (to) => {
      const blame = new Blame(repo, sessions);
      plan = checkedSplit(context, blame, commit, request);
      if (plan.files.length === 0) return;
      const arriving = ontoCommit(context, blame, plan.files, commit, headOf(repo.runtime, to).commit ?? commit);
      const why = occasion(shellLine(["cotenant", "worktree", "move", request.branch]), caller?.id);
      snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree) });
      carryOver(context, blame.contents, { from: tree, to, why, arriving }, plan.files);
    },
  );
  if (caller) {
    moveSession(context, caller, made.tree);
    givePort(repo, caller, made.tree);
  }
  return {
    ...made,
    notes: [...(start?.notes ?? []), ...made.notes],
    stuck: plan.stuck,
    inDoubt: plan.inDoubt,
    moved: plan.files.map(describe),
  };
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
  const session = sessions.update(moveHome(sessions, caller, tree.root), {
    writing: Object.fromEntries(writing),
    moved: true,
  });
  holdTree(session, tree);
}

interface Route {
  readonly from: Tree;
  /** A clean tree. */
  readonly to: Tree;
  readonly arriving: Arriving;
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
  fill(who, contents, route, splits);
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

function fill(who: Requester, contents: Contents, { to, why, arriving }: Route, splits: readonly SplitFile[]): void {
  const git = gitIn(who.scope.runtime, to);
  const rewrites = arriving.files.map(
    (file): Rewrite => ({ ...file, from: contents.look(path.join(to.root, file.path)) }),
  );
  rewriteFiles(who, contents, to, why, rewrites);
  setEntries(git, arriving.staged);
  markIntended(
    git,
    splits.filter(({ entry, file }) => entry.intentToAdd && file?.going.version),
  );
  const { by } = markOf(who);
  handOverStaged(
    contents,
    to,
    [...arriving.staged].map(([name, version]) => ({ path: name, version, by })),
  );
}

/** What the new tree gets. */
interface Arriving {
  readonly files: readonly Omit<Rewrite, "from">[];
  readonly staged: ReadonlyMap<string, Entry | null>;
}

/** The changes that go, as they are on top of the commit `onto`. Throws `Conflict` where they do not fit there. */
function ontoCommit(
  context: MoveContext,
  { contents }: Blame,
  splits: readonly SplitFile[],
  head: string,
  onto: string,
): Arriving {
  const { tree } = context;
  const git = gitIn(context.scope.runtime, tree);
  const changes = new Map(
    (head === onto ? [] : changesBetween(git, head, onto)).map((change) => [change.file, change]),
  );
  const clashes: NamedTangle[] = [];
  const files = splits.flatMap(({ entry: { path: name }, file }): Arriving["files"] => {
    const { before = null, after = null } = changes.get(name) ?? {};
    if (!file) return [];
    const { version, weave } = file.going;
    if (!changes.has(name)) return [{ path: name, to: version, weave }];
    const [old, now] = [before, after].map(
      (each) => inDiskForm(contents, tree, [{ path: name, version: each }])[0]?.version ?? null,
    );
    const bases = { before: old ?? null, after: now ?? null };
    const to = carried(contents, version, bases);
    if (to !== undefined) return [{ path: name, to, weave: carriedWeave(contents, weave, to, after), base: after }];
    clashes.push(...clashesIn(context, contents, name, weave, bases));
    return [];
  });
  const staged = splits.flatMap(({ entry, staged: halves }) => {
    if (!halves) return [];
    const { going } = indexMove(contents, git, entry, halves);
    const { before = null, after = null } = changes.get(entry.path) ?? {};
    const version = changes.has(entry.path) ? carried(contents, going, { before, after }) : going;
    if (version !== undefined) return [[entry.path, asEntry(git, contents, version)] as const];
    clashes.push(...clashesIn(context, contents, entry.path, halves.going.weave, { before, after }));
    return [];
  });
  if (clashes.length === 0) return { files, staged: new Map(staged) };
  throw new Conflict(
    "your changes conflict with that commit",
    "Move without --base or --existing, commit there, and rebase.",
    clashes,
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
