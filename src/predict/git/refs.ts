// Moving refs and HEAD, and the commits that are left behind.
import { unique } from "../../system/collections.ts";
import { branchHeldBy } from "../../system/git/trees.ts";
import type { DropCommits, MoveHead } from "../effect.ts";
import type { Checkout } from "../world/checkout.ts";
import type { GitRun } from "./run.ts";

type Move = Partial<Pick<DropCommits, "rewritten">>;

/** The ref that a commit on this HEAD moves. */
export const refOf = ({ branch }: { branch?: string }): string => (branch ? `refs/heads/${branch}` : "HEAD");

/** Makes, moves or (with no commit) deletes a ref by name. */
export function moveRef(git: GitRun, ref: string, commit: string | undefined, move: Move = {}): void {
  const { repository } = git;
  const old = repository.ref(ref);
  if (old === commit) return;
  repository.setRef(ref, commit);
  repository.noteMoved(ref, !commit ? "delete" : old ? "move" : "create");
  if (!ref.startsWith("refs/remotes/")) noteDropped(git, ref, old, commit, move);
}

/** Moves the current branch, or a detached HEAD. Without `how`, as for a commit, no `move-head` effect is noted. */
export function moveHead(git: GitRun, commit: string | undefined, how?: MoveHead["how"], move: Move = {}): void {
  const { checkout, repository } = git;
  const { head, branch, tree } = checkout;
  checkout.reflog.unshift(head);
  if (head === commit) return;
  if (branch) repository.setRef(`refs/heads/${branch}`, commit);
  else repository.detached.set(tree.gitDir, commit);
  if (how) noteMove(git, how);
  git.use.changesCheckout = true;
  noteDropped(git, refOf(checkout), head, commit, move);
}

/** Puts HEAD on a branch, or detaches it at a commit. */
export function pointHead(git: GitRun, to: { branch?: string; commit?: string }, how?: MoveHead["how"]): void {
  const { checkout, repository } = git;
  const { head, branch, tree } = checkout;
  checkout.reflog.unshift(head);
  checkout.switchedFrom.unshift({ branch, commit: head });
  if (to.branch ? to.branch === branch : !branch && to.commit === head) return;
  checkout.branch = to.branch;
  repository.detached.set(tree.gitDir, to.branch ? undefined : to.commit);
  noteMove(git, how ?? (to.branch ? "switch" : "detach"), to.branch);
  if (!branch) noteAbandoned(git, head);
}

export function noteMove(git: GitRun, how: MoveHead["how"], branch?: string): void {
  git.use.changesCheckout = true;
  git.world.note({ kind: "move-head", tree: git.checkout.tree, how, branch });
}

/** A detached HEAD goes away, and with it the commits that nothing else holds. */
export function noteAbandoned(git: GitRun, tip: string | undefined): void {
  if (tip) git.repository.noteDropped("HEAD", realCommits(git, [tip], holders(git)));
}

/** Notes the commits that leave a ref as it goes from `old` to `now`. */
export function noteDropped(git: GitRun, ref: string, old?: string, now?: string, move: Move = {}): void {
  if (!old) return;
  // A deleted ref drops its whole history, but the commits that this tree stands on are nobody's loss.
  const staying = now ?? git.ownCheckout?.head;
  const commits = realCommits(git, [old], staying ? [staying] : []);
  if (commits.length === 0) return;
  const leaving = new Set(commits);
  const orphaned = realCommits(git, [old], holders(git, ref)).filter((commit) => leaving.has(commit));
  git.repository.noteDropped(ref, commits, { orphaned, ...move, ...(!git.history.isMade(old) && { tip: old }) });
}

/** The commits from before the call that `tips` reach and `others` do not. */
export const realCommits = ({ history }: GitRun, tips: readonly string[], others: readonly string[]): string[] =>
  history.only(tips, others).filter((commit) => !history.isMade(commit));

/** The tree that has a branch checked out, or is rebasing or bisecting it. */
export function holderOf(git: GitRun, branch: string): Checkout | undefined {
  const { repos, runtime } = git.world;
  return repos.checkoutsOf(git.repository).find((checkout) => {
    if (checkout.branch || !checkout.stopped) return checkout.branch === branch;
    return (checkout.stopped.from ? checkout.stopped.from.branch : branchHeldBy(runtime, checkout.tree)) === branch;
  });
}

/** The same for a full ref name, which need not be a branch's. */
export const isCheckedOut = (git: GitRun, ref: string): boolean =>
  ref.startsWith("refs/heads/") && holderOf(git, ref.slice("refs/heads/".length)) !== undefined;

function holders(git: GitRun, except?: string): string[] {
  const refs = [...git.repository.refs()].flatMap(([ref, commit]) => (ref === except ? [] : [commit]));
  const heads = git.world.repos.checkoutsOf(git.repository).flatMap((checkout) => checkout.head ?? []);
  return unique([...refs, ...heads]);
}
