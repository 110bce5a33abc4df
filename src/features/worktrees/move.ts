// The way out of a crowded checkout: a new tree at HEAD that takes the caller's uncommitted changes and no others.

import { holdTree } from "../../coordination/tree-locks.ts";
import { Blame } from "../../ownership/blame.ts";
import { occasion, snapshotTree } from "../../ownership/snapshot.ts";
import { moveHome } from "../../sessions/presence.ts";
import type { Session } from "../../sessions/session.ts";
import { Refusal } from "../../system/errors.ts";
import { headOf, operationIn } from "../../system/git/head.ts";
import type { Tree } from "../../system/git/trees.ts";
import { listed, shellLine, shown } from "../../system/text.ts";
import type { Requester } from "../shared/requester.ts";
import { carryOver } from "./carry.ts";
import { createTree, type NewTree, type TreeRequest } from "./create.ts";
import { choiceOf, type SplitFile, type SplitPlan, type Stuck, splitChanges } from "./split-changes.ts";
import { noCommitYet } from "./start.ts";

export interface MoveContext extends Requester {
  /** The tree to leave. */
  readonly tree: Tree;
}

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
  const made = await createTree(repo, caller, { ...request, base: commit }, (to) => {
    const blame = new Blame(repo, sessions);
    plan = checkedSplit(context, blame, commit, request);
    if (plan.files.length === 0) return;
    const why = occasion(shellLine(["cotenant", "worktree", "move", request.branch]), caller?.id);
    snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree) });
    carryOver(context, blame.contents, { from: tree, to, why }, plan.files);
  });
  if (caller) moveSession(context, caller, made.tree);
  return { ...made, stuck: plan.stuck, moved: plan.files.map(describe) };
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
