// Commands that rewrite so much history that it cannot be followed.

import { moveHead, noteMove } from "../refs.ts";
import type { Verb } from "../run.ts";
import { requireClean } from "../unpack.ts";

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

/** Commands that move refs by rules of their own: `filter-repo`, which also resets the tree, `replay` and `history`. */
export const rewriting = (reach: Verb["reach"]): Verb => ({
  options: "analyze dry-run",
  reach,
  run(git) {
    if (!git.args.has("analyze", "dry-run")) git.unresolved(`what git ${git.use.verb} rewrites`);
    git.opaque();
  },
});
