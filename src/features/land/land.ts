// Brings a tree's commits onto the local default branch. It never pushes.
import { processLock, takeLock } from "../../coordination/process-lock.ts";
import { Blame } from "../../ownership/blame.ts";
import { occasion } from "../../ownership/snapshot.ts";
import type { Occasion } from "../../store/records.ts";
import { ChangedMeanwhile } from "../../store/write.ts";
import { lazy } from "../../system/collections.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { defaultBranch } from "../../system/git/branches.ts";
import { authorOf, writeCommit } from "../../system/git/committing.ts";
import { holdingsOf } from "../../system/git/holdings.ts";
import { isAncestor, shortId } from "../../system/git/log.ts";
import { checkoutGit } from "../../system/git/remote.ts";
import type { Git } from "../../system/git/run.ts";
import { headOf, refValue, type Tree } from "../../system/git/trees.ts";
import { counted, listed, quoted, shown } from "../../system/text.ts";
import { HOUR, SECOND } from "../../system/time.ts";
import { inTurn } from "../commit/turn.ts";
import { logAct, type Requester } from "../shared/requester.ts";
import { commitsToReplay, keepOwners, type Replayed, replay } from "../sync/replay.ts";
import { checkedShift, finishCutOff, shift } from "../sync/shift.ts";
import { treeOnBranch, treesCalled } from "../worktrees/names.ts";
import { checkGate } from "./gate.ts";

export interface LandRequest {
  /** A tree's path or name, or a branch. */
  readonly name?: string;
  readonly here?: Tree;
  readonly squash?: boolean;
  /** For the squashed commit. */
  readonly message?: string;
  readonly keep?: boolean;
  readonly onWait?: () => void;
}

export interface LandPlan extends Replayed {
  /** Absent for a branch that no tree has checked out. */
  readonly tree?: Tree;
  readonly branch?: string;
  /** The commit that is landed. */
  readonly source: string;
  readonly trunk: string;
  /** Where the default branch stands now. */
  readonly from: string;
}

const MOST_ATTEMPTS = 5;

/** Works out the result, and changes no ref or file. Throws `Refusal` on a conflict. */
export function planLanding(who: Requester, request: LandRequest): LandPlan {
  const { runtime, commonDir } = who.scope;
  const { tree, branch, source } = sourceOf(who, request);
  const trunk = defaultBranch(runtime, commonDir)?.name;
  const from = trunk && refValue(runtime, commonDir, `refs/heads/${trunk}`);
  if (!trunk || !from)
    throw new UserError(
      "there is no local default branch to land on",
      trunk && `Make it first: git branch ${shown(trunk)} origin/${shown(trunk)}`,
    );
  if (branch === trunk)
    throw new UserError(
      `${shown(trunk)} is the default branch itself`,
      "Name the tree to land. `cotenant worktree list` shows them.",
    );
  const git = checkoutGit(runtime, commonDir);
  const blame = new Blame(who.scope, who.sessions);
  const commits = commitsToReplay(git, from, source);
  const hint = `Resolve that in its own tree, with \`git rebase ${shown(trunk)}\`, and land again.`;
  const isAhead = isAncestor(git, from, source);
  const replayed = isAhead
    ? { tip: source, commits: commits.map((commit) => ({ ...commit, now: commit.id })) }
    : replay(who, blame, git, { commits, onto: from, hint });
  const result = request.squash ? squashed(git, replayed, from, request.message) : replayed;
  const holder = treeOnBranch(who.scope, trunk);
  if (holder && result.tip !== from) checkedShift(who, blame, holder, { branch: trunk, from, to: result.tip });
  return { ...result, tree, branch, source, trunk, from };
}

function sourceOf(
  { scope }: Requester,
  { name, here, keep }: LandRequest,
): Pick<LandPlan, "tree" | "branch" | "source"> {
  const [tree, other] = name === undefined ? [here] : treesCalled(scope, name);
  const hint = "Give a tree's path or branch. `cotenant worktree list` shows them.";
  if (other) throw new UserError(`${quoted(name ?? "")} names several trees`, hint);
  if (!tree) {
    const source = name === undefined ? undefined : refValue(scope.runtime, scope.commonDir, `refs/heads/${name}`);
    if (!source)
      throw new UserError(
        name === undefined ? "this is no working tree" : `${quoted(name)} names no tree or branch`,
        hint,
      );
    return { branch: name, source };
  }
  const { head, uncommitted, operation } = holdingsOf(scope.runtime, tree);
  if (!head.commit) throw new UserError(`${shown(tree.root)} has no commit yet`);
  if (operation) throw new Refusal(`nothing was changed, since a ${operation} is stopped in ${shown(tree.root)}`);
  if (uncommitted.length > 0 && tree.linked && !keep) {
    const message = `nothing was changed, since ${shown(tree.root)} has uncommitted work: ${listed(uncommitted.map(shown))}`;
    throw new Refusal(message, "Commit it, or add --keep to land the commits alone.");
  }
  return { tree, branch: head.branch, source: head.commit };
}

function squashed(git: Git, { tip, commits }: Replayed, onto: string, message: string | undefined): Replayed {
  const [first] = commits;
  if (!first || (commits.length === 1 && message === undefined)) return { tip, commits };
  const text = message ?? commits.map(({ id }) => authorOf(git, id).message.trim()).join("\n\n");
  const now = writeCommit(git.with(authorOf(git, first.id).env), `${tip}^{tree}`, [onto], `${text}\n`);
  return { tip: now, commits: commits.map((commit) => ({ ...commit, now })) };
}

/** `source` is the commit that the person has agreed to land. Landings take turns, so each is checked on top of the last. */
export async function land(
  who: Requester,
  request: LandRequest,
  source: string,
  interruption?: AbortSignal,
): Promise<LandPlan> {
  const { scope, caller } = who;
  const announce = lazy(() => request.onWait?.());
  const release = takeLock(processLock(scope.state, "landing"), {
    now: scope.runtime.now,
    longest: HOUR,
    onTaken: (_, waited) => waited >= SECOND && announce(),
  });
  try {
    const why = occasion("cotenant land", caller?.id);
    const holder = treeOnBranch(scope, defaultBranch(scope.runtime, scope.commonDir)?.name ?? "");
    if (holder) inTurn(scope, holder, () => finishCutOff(who, holder, why));
    let checked: string | undefined;
    for (let attempt = 1; ; attempt++) {
      const plan = planLanding(who, request);
      if (plan.source !== source)
        throw new Refusal("nothing was changed, since the tree has new commits", "Run the command again.");
      if (plan.tip === plan.from) return plan;
      // An edit that gets in between changes nothing of what the gate has passed.
      const files = checkoutGit(scope.runtime, scope.commonDir).text(["rev-parse", `${plan.tip}^{tree}`]);
      if (files !== checked) await checkGate(who, plan, interruption);
      checked = files;
      try {
        keepOwners(who, new Blame(scope, who.sessions), plan);
        moveBranch(who, plan.trunk, plan.from, plan.tip, why);
        logAct(
          who,
          "land",
          `landed ${counted(plan.commits.length, "commit")} on ${shown(plan.trunk)}, now at ${shortId(plan.tip)}`,
        );
        return plan;
      } catch (error) {
        if (!(error instanceof ChangedMeanwhile) || attempt >= MOST_ATTEMPTS) throw error;
      }
    }
  } finally {
    release();
  }
}

/** A tree that stays goes on from what was landed, so that nothing lands twice. The primary tree is left as it is. */
export function followLanding(who: Requester, { tree, branch, source, tip }: LandPlan): void {
  if (!tree?.linked || source === tip || headOf(who.scope.runtime, tree).commit !== source) return;
  inTurn(who.scope, tree, () =>
    shift(who, tree, { branch, from: source, to: tip }, occasion("cotenant land", who.caller?.id)),
  );
}

function moveBranch(who: Requester, branch: string, from: string, to: string, why: Occasion): void {
  const { scope } = who;
  const tree = treeOnBranch(scope, branch);
  if (tree) inTurn(scope, tree, () => shift(who, tree, { branch, from, to }, why));
  else if (
    checkoutGit(scope.runtime, scope.commonDir).run(["update-ref", "-m", why.before, `refs/heads/${branch}`, to, from])
      .status !== 0
  )
    throw new ChangedMeanwhile(`nothing was changed, since ${shown(branch)} has moved meanwhile`);
}
