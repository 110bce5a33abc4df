import type { Head } from "../../../system/git/trees.ts";
import { type Word, wordOf } from "../../shell/words.ts";
import { runInShell } from "../aliases.ts";
import { holderOf, isCheckedOut, moveHead, moveRef, noteDropped, noteMove, pointHead, refOf } from "../refs.ts";
import { commitNamed, spelledOut } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { applyAutostash, hasLeftIndex, withAutostash } from "../stashing.ts";
import { type MergedFiles, threeWay } from "../three-way.ts";
import { forceTo, requireClean } from "../unpack.ts";
import { makeCommit } from "./commit.ts";
import { checkOutMerged, stop } from "./merge.ts";
import { MOST_PICKS, picked } from "./pick.ts";

export const rebase: Verb = {
  options: `abort continue skip quit onto= keep-base no-verify q,quiet v,verbose n,no-stat signoff
    committer-date-is-author-date reset-author-date ignore-date C= ignore-whitespace whitespace= f,force-rebase no-ff
    edit-todo show-current-patch apply m,merge i,interactive p,preserve-merges rerere-autoupdate empty= k,keep-empty
    autosquash update-refs S,gpg-sign? autostash x,exec= allow-empty-message r,rebase-merges? fork-point s,strategy=
    X,strategy-option= root reschedule-failed-exec reapply-cherry-picks trailer=`,
  reach: ["tracked", "commits"],
  readOnly: (args) => args.has("show-current-patch"),
  run: (git) => (git.args.has("abort", "continue", "skip", "quit", "edit-todo") ? end(git) : begin(git)),
};

/** Options with which git makes new commits even where the old ones would do. */
const REWRITING = `interactive force-rebase no-ff signoff exec autosquash reset-author-date ignore-date
  committer-date-is-author-date whitespace trailer`.split(/\s+/);

function begin(git: GitRun): void {
  const { args, checkout, repository } = git;
  const [first = wordOf("@{upstream}"), second] = args.operands;
  const [upstreamWord, branchWord] = args.has("root") ? [undefined, args.operands[0]] : [first, second];
  const words = [upstreamWord, args.value("onto"), branchWord];
  const commits = words.map((word) => word && commitNamed(git, word));
  const [upstream, onto, tip = checkout.head] = commits;
  const name = branchWord && branchWord.text !== "HEAD" ? spelledOut(git, branchWord.text) : checkout.branch;
  const branch = repository.ref(`refs/heads/${name}`) ? name : undefined;
  if (branch && branch !== checkout.branch) git.refuseIf(holderOf(git, branch) !== undefined);
  rebaseOn(git, {
    upstream,
    onto,
    start: { branch, commit: tip },
    unseen: repository.fetchedUnseen.size > 0 && /\/|@\{|FETCH_HEAD/.test(upstreamWord?.text ?? ""),
    unknown: words.find((word, index) => word && !commits[index]),
  });
}

interface RebaseOptions {
  /** Undefined for `--root`. */
  readonly upstream: string | undefined;
  readonly onto?: string;
  readonly start: Head;
  /** The upstream may be further on than the model shows. */
  readonly unseen: boolean;
  /** A revision whose commit cannot be known. */
  readonly unknown?: Word;
}

export function rebaseOn(git: GitRun, options: RebaseOptions): void {
  const { args, checkout } = git;
  git.refuseIf(checkout.isStoppedIn("rebase", "am"));
  const autostash = args.flag("autostash") ?? git.enabled("rebase.autostash");
  // The autostash fails on a file removed with `rm --cached`, and git then stops with the rebase already begun.
  if (autostash && git.use.verb === "rebase" && checkout.staged().some((file) => hasLeftIndex(git, file))) {
    stop(git, "rebase", options.start);
    git.refuseIf(true);
  }
  withAutostash(git, autostash, () => {
    requireClean(git);
    if (!options.unknown) return replay(git, options);
    noteMove(git, "rebase");
    git.unresolved(options.unknown, ["commits"]);
  });
}

function replay(git: GitRun, { upstream, start, unseen, ...given }: RebaseOptions): void {
  const { args, checkout, history } = git;
  const tip = start.commit ?? git.refuse();
  const base = upstream && history.mergeBase(tip, upstream);
  const onto = given.onto ?? (args.has("keep-base") ? base : upstream);
  const own = history.only([tip], upstream ? [upstream] : []).reverse();
  const commits = own.filter((commit) => history.parentsOf(commit).length < 2);
  const interactive = args.has("interactive") || /^i/.test(args.value("rebase")?.text ?? "");
  const forced = interactive || args.has(...REWRITING);
  const linear = commits.length === own.length || args.has("rebase-merges");
  const inPlace = onto === base && linear && !(unseen && own.length > 0) && !(forced && own.length > 0);
  const { head, conflict } = inPlace ? { head: tip, conflict: undefined } : pickOnto(git, onto, commits);

  checkOutMerged(git, conflict ?? { files: history.filesOf(head), conflicts: [] });
  checkout.pseudoRefs.set("ORIG_HEAD", tip);
  pointHead(git, start);
  if (conflict) {
    pointHead(git, { commit: head }, "rebase");
    noteDropped(git, refOf(start), tip, onto, { rewritten: true });
    git.fail();
    stop(git, "rebase", start);
    return;
  }
  const skipsCommits = base !== undefined && onto !== undefined && !history.reaches(onto, base);
  moveHead(git, head, own.length === 0 && !skipsCommits ? "advance" : "rebase", { rewritten: !skipsCommits });
  if (unseen && head === tip) noteMove(git, "advance");
  if (!inPlace) moveAlong(git, own, head);
  if (interactive || unseen) git.loseTrack();
  for (const command of commits.length > 0 ? args.values("exec") : []) {
    if (!command.known) git.opaque();
    else if (!runInShell(git.setup, command.text, [], checkout.root).succeeds) git.doubt();
  }
}

function pickOnto(
  git: GitRun,
  onto: string | undefined,
  commits: readonly string[],
): { head?: string; conflict?: MergedFiles } {
  const { history } = git;
  const groups = [...commits.slice(0, MOST_PICKS).map((commit) => [commit]), commits.slice(MOST_PICKS)];
  let head = onto;
  for (const group of groups) {
    const [first, last] = [group[0], group.at(-1)];
    if (!first) continue;
    const files = history.filesOf(head);
    const merged =
      first === last
        ? picked(git, files, first)
        : threeWay(git, history.filesOf(history.parentsOf(first)[0]), files, history.filesOf(last));
    if (merged.conflicts.length > 0) return { head, conflict: merged };
    const work = group.flatMap((commit) => history.workOf(commit));
    if (merged.files.differing(files).length > 0) head = history.make([head], merged.files, work);
  }
  return { head };
}

/** `--update-refs` takes along the branches that point into the rebased commits. */
function moveAlong(git: GitRun, commits: readonly string[], head: string | undefined): void {
  if (!(git.args.flag("update-refs") ?? git.enabled("rebase.updaterefs"))) return;
  for (const [ref, commit] of git.repository.refs("refs/heads/")) {
    if (commits.includes(commit) && !isCheckedOut(git, ref)) moveRef(git, ref, head, { rewritten: true });
  }
}

function end(git: GitRun): void {
  const { args, checkout, repository } = git;
  const { stopped } = checkout;
  git.use.wayOut = args.has("edit-todo") ? "resolves" : "ends";
  git.requireStopped(stopped?.operation === "rebase");
  if (args.has("edit-todo")) {
    git.doubt();
    return;
  }
  const noted = (name: string): string | undefined => checkout.noted(`rebase-merge/${name}`, `rebase-apply/${name}`);
  const start = stopped?.from ?? {
    branch: /^refs\/heads\/(.*)/.exec(noted("head-name") ?? "")?.[1],
    commit: noted("orig-head") ?? checkout.head,
  };

  if (args.has("abort")) {
    forceTo(git, git.history.filesOf(start.commit));
    if (start.branch) repository.setRef(refOf(start), start.commit);
    pointHead(git, start, "rebase");
  } else if (!args.has("quit")) goOn(git, start);
  checkout.stopped = undefined;
  git.use.changesCheckout = true;
  const autostash = stopped?.autostash ?? noted("autostash");
  if (autostash && !args.has("quit")) applyAutostash(git, autostash);
}

/** The picks that remain may stop again, so what is left is not followed. */
function goOn(git: GitRun, start: Head): void {
  const { args, checkout, repository } = git;
  if (args.has("skip")) forceTo(git, checkout.headFiles);
  git.refuseIf(checkout.unstaged().length > 0);
  if (checkout.staged().length > 0) makeCommit(git, checkout.index.files);
  const { head } = checkout;
  if (start.branch) repository.setRef(refOf(start), head);
  pointHead(git, { branch: start.branch, commit: head }, "rebase");
  if (!start.branch) noteMove(git, "rebase");
  noteDropped(git, refOf(start), start.commit, head, { rewritten: !args.has("skip") });
  git.loseTrack();
}
