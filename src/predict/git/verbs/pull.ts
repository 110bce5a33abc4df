import { upstreamOf } from "../remotes.ts";
import { type GitRun, isOff, type Verb } from "../run.ts";
import { requireClean } from "../unpack.ts";
import { FETCHING, fetchFrom } from "./fetch.ts";
import { advanceUnseen, MERGING, mergeIn } from "./merge.ts";
import { rebaseOn } from "./rebase.ts";

export const pull: Verb = {
  options: `r,rebase? ${MERGING} ${FETCHING} j,jobs?`,
  reach: ["tracked", "commits"],
  run: (git) => (git.args.has("dry-run") ? git.doubt() : fetchAndJoin(git)),
};

/** How diverged histories are joined. `unchosen` means that no option or setting says, and git then refuses. */
type Way = "rebase" | "merge" | "only-forward" | "unchosen";

function fetchAndJoin(git: GitRun): void {
  const { args, checkout, history } = git;
  const { branch, head } = checkout;
  const rebases = wantsRebase(git);
  const way = wayOf(git, rebases);
  git.refuseIf(checkout.hasConflicts || checkout.isStoppedIn("merge"));
  if (args.flag("autostash") === undefined && git.enabled("pull.autostash")) args.assume("autostash");
  const autostash = args.flag("autostash") ?? git.enabled(rebases ? "rebase.autostash" : "merge.autostash");
  if (rebases && !autostash) requireClean(git);

  const tracking = branch && args.operands.length < 2 ? upstreamOf(git, branch)?.tracking : undefined;
  const lastSeen = tracking && git.repository.ref(tracking);
  const { commits, seen } = fetchFrom(git, args.operands);
  const [onto] = commits;
  if (!onto) {
    if (seen) git.refuse();
    advanceUnseen(git, autostash);
    return;
  }
  const parted = head !== undefined && !history.reaches(head, onto) && !history.reaches(onto, head);
  if (parted && (way === "only-forward" || way === "unchosen")) git.refuse();
  // A fast-forward needs no rebase, so git does it even while an `am` or a rebase is stopped.
  const isBehind = checkout.stopped !== undefined && head !== undefined && history.reaches(onto, head);
  if (way === "rebase" && head && !isBehind) {
    // If the upstream was force-pushed, git replays only the commits made on top of its old tip.
    const forked = lastSeen && history.reaches(head, lastSeen) && !history.reaches(onto, lastSeen);
    rebaseOn(git, { upstream: forked ? lastSeen : onto, onto, start: { branch, commit: head }, unseen: !seen });
    return;
  }
  if (autostash) args.assume("autostash");
  mergeIn(git, commits, git.setting("pull.ff") ?? git.setting("merge.ff"), !seen);
}

/** Undefined when neither an option nor a setting says. */
function wantsRebase(git: GitRun): boolean | undefined {
  const { args, checkout } = git;
  if (args.flag("rebase") === false) return false;
  if (args.has("rebase")) return !isOff(args.value("rebase")?.text ?? "true");
  return git.enabled(`branch.${checkout.branch}.rebase`) ?? git.enabled("pull.rebase");
}

function wayOf(git: GitRun, rebases: boolean | undefined): Way {
  const { args } = git;
  const configured = git.setting("pull.ff");
  const overridden = args.flag("rebase") !== undefined || args.flag("ff") !== undefined;
  if (args.has("ff-only") || (configured === "only" && !overridden)) return "only-forward";
  if (rebases) return "rebase";
  return rebases === undefined && configured === undefined && !overridden ? "unchosen" : "merge";
}
