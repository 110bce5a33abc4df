// Commits the caller's changes and nobody else's, by line where a file is shared.

import path from "node:path";
import { Blame } from "../../ownership/blame.ts";
import { occasion } from "../../ownership/snapshot.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { authorOf, Draft } from "../../system/git/committing.ts";
import { shortId } from "../../system/git/log.ts";
import { withScratchFolder } from "../../system/git/scratch.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { quoted } from "../../system/text.ts";
import { type ChangedFile, changedFiles } from "../diff/diff.ts";
import { type NamedOwner, type Requester, titleOf } from "../shared/requester.ts";
import { ownersOf, workOf } from "../shared/work.ts";
import { tellOwners } from "../tell/tell.ts";
import { checkedPlan } from "./checks.ts";
import { type Landed, land } from "./land.ts";
import type { CommitPlan } from "./plan.ts";
import { type CommitRequest, selectionFor } from "./selection.ts";
import { inTurn } from "./turn.ts";

export interface CommitOptions extends CommitRequest {
  /** An amend with none keeps the old one. */
  readonly message?: string;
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

export type CommitResult = CommitPreview & Landed;

const MOST_ATTEMPTS = 10;

/** Throws the same `Refusal` as the commit would, and changes nothing. */
export function previewCommit(who: Requester, tree: Tree, request: CommitRequest = {}): CommitPreview {
  const blame = new Blame(who.scope, who.sessions);
  return previewOf(who, blame, checkedPlan(who, blame, tree, selectionFor(who, blame, tree, request)));
}

export function commitOwnWork(who: Requester, tree: Tree, options: CommitOptions): CommitResult {
  if (options.message?.trim() === "") throw new UserError("the commit message is empty", 'Give one with -m "…".');
  const committed = inTurn(who.scope, tree, () => commitInTurn(who, tree, options), options.onWait);
  const { commit, subject } = committed;
  tellOwners(
    who,
    committed.takes,
    (names) => `${titleOf(who)} committed your changes to ${names} in ${shortId(commit)} ${quoted(subject)}.`,
  );
  return committed;
}

/** Somebody's plain `git commit` may land first. The commit is then built again on top of it. */
function commitInTurn(who: Requester, tree: Tree, options: CommitOptions): CommitResult {
  const { runtime } = who.scope;
  const { message, verify = true, onHookOutput = () => {} } = options;
  const branches = new Set<string | undefined>();
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const blame = new Blame(who.scope, who.sessions);
    const selection = selectionFor(who, blame, tree, options);
    const plan = checkedPlan(who, blame, tree, selection);
    if (branches.add(plan.head.branch).size > 1)
      throw new Refusal("nothing was committed, since the tree changed branch meanwhile");
    const preview = previewOf(who, blame, plan);
    const landed = withScratchFolder(runtime, (folder) => {
      const { commit } = plan.head;
      const amended = options.amend && commit ? authorOf(gitIn(runtime, tree), commit) : undefined;
      const draft = new Draft(runtime, tree, commit, path.join(folder, "index"), onHookOutput, amended);
      const why = occasion("cotenant commit", who.caller?.id);
      return land(
        { who, blame, plan, draft, why, isChosen: selection.isChosen },
        message ?? amended?.message ?? "",
        verify,
      );
    });
    if (landed) return { ...preview, ...landed };
  }
  throw new Refusal("nothing was committed, since HEAD or the files kept changing", "Try again in a moment.");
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
