import type { Head } from "../../../system/git/trees.ts";
import { setIndex, stagedVersions } from "../files.ts";
import { moveHead, noteMove } from "../refs.ts";
import { resolve } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { backOutTo, indexDiffering } from "../unpack.ts";
import { bringBackDeleted, PATCHING, patchesOf, patchFile, resultOf } from "./apply.ts";
import { makeCommit } from "./commit.ts";
import { stop } from "./merge.ts";

export const am: Verb = {
  options: `abort continue skip quit ${PATCHING} i,interactive n,no-verify b,binary s,signoff u,utf8 k,keep
    keep-non-patch m,message-id keep-cr c,scissors quoted-cr= patch-format= resolvemsg= r,resolved show-current-patch?
    retry allow-empty committer-date-is-author-date ignore-date rerere-autoupdate S,gpg-sign? empty= rebasing`,
  reach: ["tracked"],
  readOnly: (args) => args.has("show-current-patch"),
  run(git) {
    const { args, checkout, history } = git;
    if (args.has("abort", "continue", "resolved", "skip", "quit", "retry", "allow-empty")) return endAm(git);
    git.refuseIf(checkout.isStoppedIn("am", "rebase"));
    const patches = patchesOf(git);
    const from = { branch: checkout.branch, commit: checkout.head };
    if (indexDiffering(git, checkout.headFiles).length > 0) return stopAm(git, from);
    if (!patches) {
      noteMove(git, "advance");
      return git.opaque();
    }
    git.doubt();
    checkout.pseudoRefs.set("ORIG_HEAD", from.commit);
    for (const patch of patches) {
      bringBackDeleted(git, [patch]);
      const result = resultOf(git, patch);
      const files = [patch.from, patch.to].filter((file) => file !== undefined);
      const dirty = patch.from !== undefined && checkout.isModified(patch.from);
      if (dirty || (!result.fits && result.plain)) return stopAm(git, from);
      patchFile(git, result);
      setIndex(git, stagedVersions(git, files));
    }
    if (patches.length > 0) moveHead(git, history.make([checkout.head], checkout.index.files), "advance");
    // The model made one commit for all the patches, so `HEAD~1` and the like may now be wrong.
    git.loseTrack();
  },
};

function stopAm(git: GitRun, from: Head): void {
  git.fail();
  stop(git, "am", from);
}

function endAm(git: GitRun): void {
  const { args, checkout, history } = git;
  git.use.wayOut = "ends";
  git.requireStopped(checkout.isStoppedIn("am"));
  if (args.has("abort", "skip")) {
    const start = args.has("abort")
      ? (checkout.stopped?.from?.commit ?? resolve(git, "ORIG_HEAD") ?? checkout.head)
      : checkout.head;
    backOutTo(git, history.filesOf(start));
    moveHead(git, start, "reset");
  } else if (!args.has("quit")) {
    git.refuseIf(checkout.hasConflicts);
    if (checkout.staged().length > 0) makeCommit(git, checkout.index.files);
  }
  checkout.stopped = undefined;
  git.use.changesCheckout = true;
  git.loseTrack();
}
