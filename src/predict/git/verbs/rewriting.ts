// Commands that rewrite history wholesale. The commits that they make are not followed.

import path from "node:path";
import type { Listing } from "../../world/listing.ts";
import { moveHead, moveRef, noteMove, realCommits, refOf } from "../refs.ts";
import { commitNamed, refNamed } from "../revisions.ts";
import type { Verb } from "../run.ts";
import { threeWay } from "../three-way.ts";
import { forceTo, requireClean, switchFiles } from "../unpack.ts";
import { makeCommit } from "./commit.ts";
import { clearStash } from "./stash.ts";

export const filterBranch: Verb = {
  options: `f,force setup= subdirectory-filter= env-filter= tree-filter= index-filter= parent-filter= msg-filter=
    commit-filter= tag-name-filter= prune-empty original= d= state-branch=`,
  reach: ["commits"],
  run(git) {
    const { args, checkout } = git;
    requireClean(git);
    noteMove(git, "rebase");
    if (args.operands.some(({ text }) => text !== "HEAD")) git.unresolved("which commits git filter-branch rewrites");
    else moveHead(git, git.history.make([], checkout.headFiles), undefined, { rewritten: true });
    git.opaque();
  },
};

/** It rewrites every branch and resets the tree. Then it empties the reflogs and prunes, so git keeps nothing. */
export const filterRepo: Verb = {
  options: "f,force analyze dry-run partial refs= source= target= version",
  reach: ["tracked", "commits", "stash"],
  run(git) {
    const { args, repository, ownCheckout } = git;
    // Unforced, it runs only in a fresh clone, which has no work to lose, or where it has run before.
    const runs = args.has("force") || git.world.kindOf(path.join(repository.commonDir, "filter-repo/already_ran"));
    if (!runs || args.has("analyze", "dry-run", "version", "target")) return git.opaque();
    const forGood = !args.has("partial", "refs", "source");
    const named = [...args.values("refs"), ...args.operands].map(({ text }) =>
      refNamed(git, text.replace(/.*\.\./, "")),
    );
    const isNamed = args.has("refs") && named.every(Boolean);
    const pushed = [...repository.refs("refs/remotes/").values()];
    for (const [ref, tip] of repository.refs("refs/heads/")) {
      if (isNamed && !named.includes(ref)) continue;
      repository.noteMoved(ref, "move");
      repository.noteDropped(ref, realCommits(git, [tip], pushed), { forGood });
    }
    if (ownCheckout) forceTo(git, ownCheckout.headFiles);
    if (forGood) clearStash(git);
    git.opaque();
  },
};

/** `reword`, `split`, `fixup` and `drop` rewrite one commit, and all that any branch has on top of it. */
export const history: Verb = {
  options: "n,dry-run update-refs= empty= e,reedit-message",
  reach: ["commits"],
  readOnly: (args) => args.has("dry-run"),
  run(git) {
    const { args, repository, ownCheckout } = git;
    const [action = git.refuse(), target = git.refuse()] = args.operands;
    const commit = commitNamed(git, target) ?? git.stopAt(target);
    const [parent] = git.history.parentsOf(commit);
    const rewritten = action.text !== "drop";
    const anew = (files: Listing): string => git.history.make([parent], files);
    const isOnTop = (tip: string | undefined): boolean => tip !== undefined && git.history.reaches(tip, commit);
    const others = [...repository.refs("refs/heads/")].filter(
      ([ref, tip]) => args.text("update-refs") !== "head" && ref !== refOf(ownCheckout ?? {}) && isOnTop(tip),
    );
    if (ownCheckout && isOnTop(ownCheckout.head)) {
      const { headFiles } = ownCheckout;
      const without = (): Listing =>
        threeWay(git, git.history.filesOf(commit), headFiles, git.history.filesOf(parent)).files;
      if (action.text === "fixup") makeCommit(git, ownCheckout.index.files, { amend: true });
      const files = rewritten ? ownCheckout.headFiles : without();
      if (!rewritten) switchFiles(git, headFiles, files);
      moveHead(git, git.history.make([parent], files, git.history.workOf(ownCheckout.head)), undefined, { rewritten });
    }
    for (const [ref, tip] of others) moveRef(git, ref, anew(git.history.filesOf(tip)), { rewritten });
    git.opaque();
  },
};

/** It moves refs by rules of its own. */
export const replay: Verb = {
  options: "ref-action=",
  reach: ["commits"],
  run(git) {
    if (git.args.text("ref-action") !== "print") git.unresolved("what git replay rewrites");
    git.opaque();
  },
};
