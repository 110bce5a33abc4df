// Commits the caller's changes and nobody else's, by line where a file is shared.
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { unique, uniqueBy } from "../../base/collections.ts";
import { Refusal, UserError } from "../../base/errors.ts";
import { lstat } from "../../base/paths.ts";
import { listed, quoted, shellLine, shown } from "../../base/text.ts";
import { Draft } from "../../git/committing.ts";
import { operationIn } from "../../git/head.ts";
import type { Tree } from "../../git/trees.ts";
import { Blame } from "../../ownership/blame.ts";
import { Makers } from "../../ownership/makers.ts";
import { undoneCommits } from "../../ownership/stale-index.ts";
import { occasion } from "../../snapshots/snapshot.ts";
import { type ChangedFile, changedFiles } from "../diff.ts";
import { type NamedOwner, ownerTitle, pathsIn, type Requester, titleOf } from "../requester.ts";
import { tellOwners } from "../tell.ts";
import { dirtyIn, madeBy, ownersOf, tanglesTitle, workOf } from "../work.ts";
import { type Landed, land } from "./land.ts";
import { type CommitPlan, planCommit, type Selection } from "./plan.ts";
import { inTurn } from "./turn.ts";

export interface CommitRequest {
  /** With none, all the caller's changes in the tree. */
  readonly paths?: readonly string[];
  /** Everybody's changes. */
  readonly all?: boolean;
  /** Those of the caller's parent and children too. */
  readonly kin?: boolean;
}

export interface CommitOptions extends CommitRequest {
  readonly message: string;
  /** False leaves out the pre-commit and commit-msg hooks. */
  readonly verify?: boolean;
  readonly onHookOutput?: (text: string) => void;
  /** Called once if another commit in this tree keeps it waiting. */
  readonly onWait?: () => void;
}

export interface CommitPreview {
  readonly branch?: string;
  readonly files: readonly ChangedFile[];
  /** Whose work it takes, apart from the caller's. */
  readonly takes: readonly { readonly path: string; readonly owners: readonly NamedOwner[] }[];
  readonly left: CommitPlan["left"];
}

export type Committed = CommitPreview & Landed;

const MOST_ATTEMPTS = 10;

/** Throws the same `Refusal` as the commit would, and changes nothing. */
export function previewCommit(who: Requester, tree: Tree, request: CommitRequest = {}): CommitPreview {
  const blame = new Blame(who.scope, who.sessions);
  return previewOf(who, blame, checkedPlan(who, blame, tree, selectionFor(who, tree, request)));
}

export function commitOwnWork(who: Requester, tree: Tree, options: CommitOptions): Committed {
  if (options.message.trim() === "") throw new UserError("the commit message is empty", 'Give one with -m "…".');
  const selection = selectionFor(who, tree, options);
  const committed = inTurn(who.scope, tree, () => commitInTurn(who, tree, selection, options), options.onWait);
  const { commit, subject } = committed;
  tellOwners(
    who,
    committed.takes,
    (names) => `${titleOf(who)} committed your changes to ${names} in ${commit.slice(0, 7)} ${quoted(subject)}.`,
  );
  return committed;
}

/** Somebody's plain `git commit` may land first. The commit is then built again on top of it. */
function commitInTurn(who: Requester, tree: Tree, selection: Selection, options: CommitOptions): Committed {
  const { runtime } = who.scope;
  const branches = new Set<string | undefined>();
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const blame = new Blame(who.scope, who.sessions);
    const plan = checkedPlan(who, blame, tree, selection);
    if (branches.add(plan.head.branch).size > 1)
      throw new Refusal("nothing was committed, since the tree changed branch meanwhile");
    const preview = previewOf(who, blame, plan);
    const folder = fs.mkdtempSync(path.join(runtime.env.TMPDIR ?? tmpdir(), "cotenant-"));
    try {
      const draft = new Draft(
        runtime,
        tree,
        plan.head.commit,
        path.resolve(folder, "index"),
        options.onHookOutput ?? (() => {}),
      );
      const why = occasion("cotenant commit", who.caller?.id);
      const landed = land(
        { who, blame, plan, draft, why, isChosen: selection.isChosen },
        options.message,
        options.verify ?? true,
      );
      if (landed) return { ...preview, ...landed };
    } finally {
      fs.rmSync(folder, { recursive: true, force: true });
    }
  }
  throw new Refusal("nothing was committed, since HEAD or the files kept changing", "Try again in a moment.");
}

function selectionFor(
  { scope, sessions, caller }: Requester,
  tree: Tree,
  { paths: given, all, kin }: CommitRequest,
): Selection {
  const paths = pathsIn(scope, tree, given);
  if (all) return { paths, all, isChosen: () => true };
  if (!kin || !caller) return { paths, isChosen: workOf(sessions, caller) };
  return { paths, isChosen: madeBy(sessions, (holder) => holder.id === caller.id || sessions.areKin(caller, holder)) };
}

function checkedPlan(who: Requester, blame: Blame, tree: Tree, selection: Selection): CommitPlan {
  const operation = operationIn(who.scope.runtime, tree);
  if (operation && operation !== "bisect") {
    throw new Refusal(
      `nothing was committed, since this tree is in the middle of \`git ${operation}\``,
      `Whoever began it can finish it with \`git ${operation} --continue\`, or give it up with --abort.`,
    );
  }
  const plan = planCommit(who, blame, tree, selection);
  const conflicted = plan.files.filter((file) => blame.statuses.of(tree).dirty.get(file.path)?.conflicted);
  if (conflicted.length > 0) {
    const names = listed(conflicted.map((file) => shown(file.path)));
    throw new Refusal(
      `nothing was committed, since git has an unresolved conflict in ${names}`,
      "Resolve it and `git add` the file.",
    );
  }
  const tangles = plan.files.flatMap((file) => file.tangles);
  if (tangles.length > 0) {
    const adopt = shellLine([
      "cotenant",
      "adopt",
      "--",
      ...unique(tangles.map((tangle) => path.relative(who.scope.runtime.cwd, path.join(tree.root, tangle.path)))),
    ]);
    throw new Refusal(
      `nothing was committed, since your lines cannot be told from others' in ${tanglesTitle(tangles)}`,
      `Name the other paths to commit those, or agree with \`cotenant tell\` that one of you takes it all: \`${adopt}\`.`,
    );
  }
  const unknown = selection.paths.find(
    (name) => !lstat(path.join(tree.root, name)) && dirtyIn(blame, tree, [name]).length === 0,
  );
  if (unknown !== undefined) throw new UserError(`there is no file or folder ${shown(unknown)} in this tree`);
  if (plan.files.length === 0) throw nothingToCommit(plan, selection);
  refuseIfStale(blame, plan);
  return plan;
}

/** A session's own lines are laid onto HEAD, so only unowned work can be what a lagging index makes up. */
function refuseIfStale(blame: Blame, { tree, files }: CommitPlan): void {
  const unowned = files.filter(({ marks }) => marks.some(({ by }) => by.length === 0));
  const subjects = unowned.map((file) => ({ tree, path: file.path, layer: file.layer }));
  const stale = unique(
    undoneCommits(blame, new Makers(blame.repo), tree, subjects).map(({ work }) => shown(work.path)),
  );
  if (stale.length === 0) return;
  throw new Refusal(
    `nothing was committed: the branch has moved and the index has not, so this would undo commits in ${listed(stale)}`,
    "To catch up, run `git restore --staged --worktree` on those of the files that nobody has changed.",
  );
}

function nothingToCommit({ left }: CommitPlan, { paths }: Selection): Refusal {
  const where = paths.length > 0 ? `in ${listed(paths.map((name) => shown(name || ".")))}` : "in this tree";
  if (left.length === 0) return new Refusal(`nothing to commit ${where}`);
  const owners = uniqueBy(
    left.flatMap((file) => file.owners),
    ({ session }) => session,
  );
  const kin = owners.some(({ relation }) => relation === "kin")
    ? "--kin takes those of your parent and subagents too. "
    : "";
  return new Refusal(
    `nothing to commit: the changes ${where} are not yours alone, but those of ${listed(owners.map(ownerTitle))}`,
    `${kin}If you were asked to commit them, \`cotenant adopt SESSION|PATH\` takes them over, and --all commits everything.`,
  );
}

function previewOf(who: Requester, blame: Blame, plan: CommitPlan): CommitPreview {
  const isOwn = workOf(who.sessions, who.caller);
  const takes = plan.files
    .filter((file) => blame.isWork({ tree: plan.tree, path: file.path }))
    .map((file) => ({
      path: file.path,
      owners: ownersOf(
        who,
        file.marks.filter((mark) => !isOwn(mark)),
      ),
    }))
    .filter(({ owners }) => owners.length > 0);
  return { branch: plan.head.branch, files: changedFiles(blame, plan), takes, left: plan.left };
}
