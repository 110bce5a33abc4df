// merge, and how any merged result reaches the tree.
import type { Head, Operation } from "../../../system/git/trees.ts";
import { wordOf } from "../../shell/words.ts";
import { markConflicted } from "../files.ts";
import { moveHead, noteMove } from "../refs.ts";
import { commitNamed, resolve } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { applyAutostash, withAutostash } from "../stashing.ts";
import { type MergedFiles, threeWay } from "../three-way.ts";
import { backOutTo, indexDiffering, switchFiles } from "../unpack.ts";
import { makeCommit } from "./commit.ts";

export const MERGING = `n stat summary compact-summary log? squash commit e,edit cleanup= ff ff-only verify-signatures
  s,strategy= X,strategy-option= v,verbose q,quiet allow-unrelated-histories progress S,gpg-sign? autostash signoff?
  verify`;

export const merge: Verb = {
  options: `abort continue quit ${MERGING} rerere-autoupdate m,message= F,file= into-name= overwrite-ignore`,
  reach: ["tracked"],
  run(git) {
    const { args } = git;
    if (args.has("abort", "continue", "quit")) return endStopped(git, ["merge"]);
    const words = args.operands.length > 0 ? args.operands : [wordOf("@{upstream}")];
    const commits = words.map((word) => commitNamed(git, word));
    mergeIn(git, commits, git.setting("merge.ff"));
  },
};

/** `--abort`, `--continue`, `--skip` or `--quit` of a merge, pick or revert. */
export function endStopped(git: GitRun, operations: readonly Operation[], start = git.checkout.head): void {
  const { args, checkout } = git;
  const { stopped } = checkout;
  git.use.wayOut = "ends";
  if (!checkout.isStoppedIn(...operations)) {
    if (args.has("quit")) return;
    // A merge or pick can be stopped inside a rebase or a bisect.
    const heads = operations.map((operation) => `${operation.toUpperCase().replace("-", "_")}_HEAD`);
    git.requireStopped(stopped !== undefined && heads.some((name) => resolve(git, name)));
  }
  if (args.has("continue")) {
    git.refuseIf(checkout.hasConflicts);
    git.doubt();
    makeCommit(git, checkout.index.files);
    return;
  }
  if (!args.has("quit")) {
    backOutTo(git, git.history.filesOf(start));
    moveHead(git, start, "reset");
  }
  if (checkout.isStoppedIn(...operations)) checkout.stopped = undefined;
  git.use.changesCheckout = true;
  if (stopped?.autostash && !args.has("quit")) applyAutostash(git, stopped.autostash);
}

/** Merges commits into HEAD. One that cannot be known is `undefined`. */
export function mergeIn(
  git: GitRun,
  commits: readonly (string | undefined)[],
  configured?: string,
  unseen = false,
): void {
  const { args, checkout, history } = git;
  const { head } = checkout;
  git.refuseIf(checkout.hasConflicts || checkout.isStoppedIn("merge", "cherry-pick"));
  const wanted = commits
    .filter((commit) => commit !== undefined)
    .filter((commit) => !head || !history.reaches(head, commit));
  const autostash = args.flag("autostash") ?? git.enabled("merge.autostash");
  if (wanted.length === 0) {
    if (unseen || commits.includes(undefined) || git.repository.fetchedUnseen.size > 0) advanceUnseen(git, autostash);
    return;
  }
  const given = args.last("ff", "ff-only") ?? (args.flag("ff") === false ? "false" : undefined);
  const mode = given === "ff-only" ? "only" : (given ?? configured);
  const forward = wanted.length === 1 && (!head || history.reaches(wanted[0] ?? "", head));
  if (mode === "only" && !forward) git.refuse();
  checkout.pseudoRefs.set("ORIG_HEAD", head);
  withAutostash(git, autostash, () => {
    if (forward && (mode !== "false" || !head)) fastForward(git, wanted[0]);
    else for (const commit of wanted) mergeOne(git, commit);
  });
}

/** Merges commits that the model cannot see. Git overwrites no local change for them, but may autostash it. */
export function advanceUnseen(git: GitRun, autostash: boolean | undefined): void {
  withAutostash(git, autostash, () => noteMove(git, "advance"));
  git.loseTrack();
}

function fastForward(git: GitRun, commit: string | undefined): void {
  switchFiles(git, git.checkout.headFiles, git.history.filesOf(commit));
  if (!git.args.has("squash")) moveHead(git, commit, "advance");
}

function mergeOne(git: GitRun, commit: string): void {
  const { args, checkout, history } = git;
  const { head = git.refuse(), branch } = checkout;
  const base = history.mergeBase(head, commit);
  git.refuseIf(indexDiffering(git, checkout.headFiles).length > 0 || (!base && !args.has("allow-unrelated-histories")));
  const merged =
    args.value("strategy")?.text === "ours"
      ? { files: checkout.headFiles, conflicts: [] }
      : threeWay(git, history.filesOf(base), checkout.headFiles, history.filesOf(commit));
  checkOutMerged(git, merged);
  if (merged.conflicts.length > 0) git.fail();
  if (args.has("squash")) {
    if (merged.conflicts.length > 0) noteMove(git, "conflict");
  } else if (merged.conflicts.length > 0 || args.flag("commit") === false)
    stop(git, "merge", { branch, commit: head }, commit);
  else moveHead(git, history.make([head, commit], merged.files), "advance");
}

/** Brings a merged result into the index and the files, unless local changes are in the way. */
export function checkOutMerged(git: GitRun, { files, conflicts }: MergedFiles, from = git.checkout.headFiles): void {
  switchFiles(git, from, files);
  markConflicted(git, conflicts);
}

export function stop(git: GitRun, operation: Operation, from: Head, merging?: string): void {
  git.checkout.stopped = { operation, from, merging };
  noteMove(git, "conflict");
}
