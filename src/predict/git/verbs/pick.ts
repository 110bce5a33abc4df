import type { Listing } from "../../world/listing.ts";
import { moveHead } from "../refs.ts";
import { commitsIn } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { type MergedFiles, threeWay } from "../three-way.ts";
import { indexDiffering } from "../unpack.ts";
import { advanceUnseen, checkOutMerged, endStopped, stop } from "./merge.ts";

const PICKING = `abort continue skip quit cleanup= n,no-commit e,edit r s,signoff m,mainline= rerere-autoupdate
  strategy= X,strategy-option= S,gpg-sign?`;
/** Each commit costs processes. Past this many, the rest are merged as one. */
export const MOST_PICKS = 20;

export const cherryPick: Verb = {
  options: `${PICKING} x ff allow-empty allow-empty-message keep-redundant-commits empty=`,
  reach: ["tracked"],
  run: (git) => run(git, "cherry-pick"),
};

export const revert: Verb = { options: `${PICKING} reference`, reach: ["tracked"], run: (git) => run(git, "revert") };

/** One commit's change merged into `onto`. */
export function picked(git: GitRun, onto: Listing, commit: string, mainline = 1, reverse = false): MergedFiles {
  const { history } = git;
  const [before, after] = [history.filesOf(history.parentsOf(commit)[mainline - 1]), history.filesOf(commit)];
  return reverse ? threeWay(git, after, onto, before) : threeWay(git, before, onto, after);
}

type Picking = "cherry-pick" | "revert";

const run = (git: GitRun, operation: Picking): void =>
  git.args.has("abort", "continue", "skip", "quit") ? end(git) : begin(git, operation);

function begin(git: GitRun, operation: Picking): void {
  const { args, checkout } = git;
  if (args.operands.length === 0) git.refuse();
  git.refuseIf(checkout.hasConflicts || (!args.has("no-commit") && indexDiffering(git, checkout.headFiles).length > 0));
  const commits = commitsIn(git, args.operands);
  if (!commits) {
    advanceUnseen(git, false);
    return;
  }
  if (commits.length === 0) git.refuse();
  if (operation === "revert" && args.operands.some(({ text }) => /\.\.|^\^/.test(text))) commits.reverse();
  pickAll(git, operation, commits.slice(0, MOST_PICKS));
  if (commits.length > MOST_PICKS) git.loseTrack();
}

function pickAll(git: GitRun, operation: Picking, commits: readonly string[]): void {
  const { args, checkout, history } = git;
  const from = { branch: checkout.branch, commit: checkout.head };
  const mainline = Number(args.value("mainline")?.text);
  const empty = args.has("keep-redundant-commits") ? "keep" : args.value("empty")?.text;
  for (const commit of commits) {
    if (history.parentsOf(commit).length > 1 && !mainline) git.refuse();
    const onto = checkout.index.files.with();
    const merged = picked(git, onto, commit, mainline || 1, operation === "revert");
    checkOutMerged(git, merged, onto);
    const isEmpty = !args.has("no-commit") && merged.files.differing(onto).length === 0;
    if (isEmpty && (empty === "drop" || args.has("allow-empty"))) continue;
    if (isEmpty && operation === "revert") git.refuse();
    if (merged.conflicts.length > 0 || (isEmpty && empty !== "keep")) {
      git.fail();
      stop(git, operation, from);
      return;
    }
    if (!args.has("no-commit"))
      moveHead(git, history.make([checkout.head], merged.files, history.workOf(commit)), "advance");
  }
  // Unlike a pick, a revert that is not committed stays in progress.
  if (args.has("no-commit") && operation === "revert") stop(git, operation, from);
}

function end(git: GitRun): void {
  const { args, checkout } = git;
  const noted = checkout.stopped?.from?.commit ?? checkout.noted("sequencer/head");
  endStopped(git, ["cherry-pick", "revert"], args.has("abort") && noted ? noted : checkout.head);
  // More picks may follow.
  if (args.has("continue", "skip")) git.loseTrack();
}
