// The way out of a crowded checkout: a new tree at HEAD that takes the caller's uncommitted changes and no others.

import { holdTree } from "../../coordination/tree-locks.ts";
import { Blame } from "../../ownership/blame.ts";
import { moveHome } from "../../sessions/presence.ts";
import type { Session } from "../../sessions/session.ts";
import { occasion, snapshotTree } from "../../store/snapshot.ts";
import { Refusal } from "../../system/errors.ts";
import { headOf, operationIn } from "../../system/git/head.ts";
import type { Tree } from "../../system/git/trees.ts";
import { listed, shellLine, shown } from "../../system/text.ts";
import type { Requester } from "../shared/requester.ts";
import { carryOver } from "./carry.ts";
import { createTreeAnd, type NewTree, type TreeRequest } from "./create.ts";
import { choiceOf, type Parting, type PartingPlan, planParting, type Stuck } from "./split-changes.ts";
import { noCommitYet } from "./start.ts";

export interface Mover extends Requester {
  /** The tree to leave. */
  readonly tree: Tree;
}

export interface MovedFile {
  readonly path: string;
  /** Somebody else's lines of it stayed. */
  readonly shared: boolean;
  readonly presumed: boolean;
}

export interface Move extends NewTree {
  readonly moved: readonly MovedFile[];
  /** Files with changes of the caller's that had to stay. */
  readonly stuck: readonly Stuck[];
}

export interface MoveRequest extends Omit<TreeRequest, "base" | "existing"> {
  /** Go ahead although some of the caller's work has to stay. */
  readonly partial?: boolean;
}

export async function moveToNewTree(mover: Mover, request: MoveRequest): Promise<Move> {
  const { scope: repo, sessions, caller, tree } = mover;
  const { commit } = headOf(repo.runtime, tree);
  if (!commit) throw noCommitYet();
  // Once here, so that no set-up command runs for a move that is refused, and again after it has run.
  checkedParting(mover, new Blame(repo, sessions), commit, request);
  const move = await createTreeAnd(repo, caller, { ...request, base: commit }, (made) => {
    const blame = new Blame(repo, sessions);
    const { partings, stuck } = checkedParting(mover, blame, commit, request);
    if (partings.length > 0) {
      const why = occasion(shellLine(["cotenant", "worktree", "move", request.branch]), caller?.id);
      snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree) });
      carryOver(mover, blame.contents, { from: tree, to: made.tree, why }, partings);
    }
    return { ...made, stuck, moved: partings.map(describe) };
  });
  if (caller) resettle(mover, caller, move.tree);
  return move;
}

const describe = ({ entry, file, staged, presumed }: Parting): MovedFile => ({
  path: entry.path,
  shared: Boolean(file?.staying ?? staged?.staying),
  presumed,
});

function checkedParting(mover: Mover, blame: Blame, commit: string, { branch, partial }: MoveRequest): PartingPlan {
  const { sessions, caller, tree } = mover;
  const plan = planParting(blame, tree, choiceOf(sessions, caller));
  const stranded = plan.stuck.filter(({ path }) => blame.isWork({ tree, path }));
  if (plan.partings.length + stranded.length > 0) checkSettled(mover, commit, branch);
  if (stranded.length === 0 || partial) return plan;
  const reasons = stranded.map(({ path, why }) => `${shown(path)} (${why})`);
  throw new Refusal(
    `nothing was moved, since some of your changes cannot go: ${listed(reasons, "; ")}`,
    `To leave those here and move the rest, run: ${shellLine(["cotenant", "worktree", "move", "--partial", branch])}`,
  );
}

function checkSettled({ scope: repo, tree }: Mover, commit: string, branch: string): void {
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
function resettle({ sessions, tree: old }: Mover, caller: Session, tree: Tree): void {
  const writing = Object.entries(caller.writing ?? {}).filter(([root]) => root !== old.root);
  const session = sessions.update(moveHome(sessions, caller, tree.root), { writing: Object.fromEntries(writing) });
  holdTree(session, tree);
}
