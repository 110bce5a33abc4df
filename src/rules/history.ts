// Rules about commits, branches and the stash.

import type { DropCommits, Step } from "../predict/effect.ts";
import { uniqueBy } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { listed, shown } from "../system/text.ts";
import { ownPartOfCommit } from "./advice/commit.ts";
import { freeBranch, ownTree } from "./advice/own-tree.ts";
import {
  isPlainGit,
  noting,
  optionsWithout,
  type Remedies,
  type Remedy,
  replacing,
  standsIn,
} from "./advice/remedy.ts";
import { syncFor } from "./advice/sync.ts";
import { commitItems, commitName, type Item, itemsFor, stashItems, stashName } from "./evidence.ts";
import { type Act, effectsOf, type Facts, workingPeers } from "./facts.ts";
import { findingOn, isCaller, isNotCaller, isPeer, isPeerOrKin, isUnowned, type Rule } from "./rule.ts";

const MOST_UNDONE = 30;

export const staleCommit: Rule = (act, facts) => {
  const [made] = effectsOf(act, "commit");
  if (!made) return undefined;
  const { paths = [], commits = [], after } = made.undoes ?? {};
  // Prediction does not follow a sync, which brings the files up to date.
  const isSynced = effectsOf(facts, "cotenant").some(
    ({ step, args }) => args[0] === "sync" && facts.steps.indexOf(step) < facts.steps.indexOf(after ?? act.step),
  );
  const undone = [
    ...effectsOf(act, "commit")
      .flatMap(({ tree, work }) => facts.history.undoneBy(tree, work))
      .map(({ commit, work }) => ({ commit, what: shown(work.path) })),
    ...(isSynced ? [] : commits.slice(0, MOST_UNDONE)).map((commit) => ({ commit, what: listed(paths.map(shown)) })),
  ];
  const owners = facts.history.ownersOfCommits(undone.map(({ commit }) => commit));
  const items = undone.flatMap(({ commit, what }) =>
    itemsFor(`${what} (${commitName(commit)})`, (owners.get(commit) ?? []).filter(isNotCaller)),
  );
  return findingOn(
    uniqueBy(items, ({ what, owner }) => `${String(what).split(" (commit")[0]} ${owner?.session?.id}`),
    {
      harm: "the branch has moved and the files have not, so it would silently undo commits that are not yours",
      advice: () => (made.undoes ? [after && syncBeforeReset(after)] : ownPartOfCommit(act, facts)),
      hint: made.undoes
        ? "`cotenant commit -m MESSAGE` commits your own changes on top of HEAD."
        : "To catch up, run `git restore --staged --worktree` on those of the files that you have not changed.",
    },
  );
};

/** A squash onto a ref is right once the branch stands on that ref. */
function syncBeforeReset(reset: Step): Remedy | undefined {
  const [onto] = reset.git?.revisions ?? [];
  if (reset.git?.verb !== "reset" || !isPlainGit(reset) || !onto) return undefined;
  const again = ["git", "reset", ...optionsWithout(reset), onto];
  return replacing(reset, { argv: ["cotenant", "sync", "--onto", onto] }, { argv: again });
}

export const dropPeerCommits: Rule = (act, facts) => {
  const dropped = effectsOf(act, "drop-commits").flatMap((drop) => droppedOfPeers(drop, act, facts));
  const remote = effectsOf(act, "drop-commits").find((drop) => drop.remote !== undefined);
  return findingOn([...dropped, ...movedBranches(act, facts)], {
    harm:
      dropped.length > 0
        ? `it would drop or rewrite commits of another live session${remote ? " on the remote" : ""}`
        : "it would move the branch that another live session has checked out",
    advice: () => {
      const { step } = act;
      if (remote?.remote) return [pushToNewBranch(act, facts, remote.remote)];
      if (step.git?.verb === "commit") return inPlaceOfAmend(act, facts);
      return step.git?.changesHead && !step.git.wayOut
        ? [syncFor(step, facts), ownTree(step, step.git.tree, facts)]
        : [];
    },
  });
};

/** A caller with a commit under the peer's means that one, and a move leaves the peer's behind. */
function inPlaceOfAmend(act: Act, facts: Facts): Remedies {
  const tree = act.step.git?.tree;
  const owners = [...facts.history.ownersOfCommits(tree ? facts.history.unpushed(tree) : []).values()];
  const note = "The last commit is not yours, so that makes a new one.";
  return [
    owners.some((each) => each.every(isCaller)) ? ownTree(act.step, tree, facts) : undefined,
    ...ownPartOfCommit(act, facts, true).map((remedy) => noting(remedy, note)),
  ];
}

/** In place of a forced push: the same commits, pushed to a new branch. */
function pushToNewBranch({ step }: Act, facts: Facts, remote: string): Remedy | undefined {
  const [, refspec = "HEAD", ...more] = step.git?.revisions ?? [];
  const source = refspec.replace(/^\+/, "").split(":")[0];
  if (!source || more.length > 0 || !step.git?.tree || !standsIn(step, step.git.tree, facts)) return undefined;
  const branch = freeBranch(facts);
  const push = replacing(step, { argv: ["git", "push", remote, `${source}:refs/heads/${branch}`] });
  return noting(push, `That pushes to a new branch, ${shown(branch)}, and leaves the remote's as it is.`);
}

function droppedOfPeers(drop: DropCommits, { step: { git } }: Act, facts: Facts): Item[] {
  if (!facts.people.hasCompany()) return [];
  // A peer that works on this branch loses its commits even if another ref still holds them.
  const holders =
    drop.remote === undefined ? treesOn(drop.ref, facts).flatMap((tree) => facts.people.workingIn(tree)) : [];
  const owners = facts.history.ownersOfCommits(holders.length > 0 ? drop.commits : drop.orphaned);
  const items = [...owners].flatMap(([commit, all]) => {
    const isHeld = (id?: string): boolean =>
      drop.orphaned.includes(commit) || holders.some(({ session }) => session?.id === id);
    return itemsFor(
      commitName(commit),
      all.filter(drop.rewritten ? isPeer : isPeerOrKin).filter(({ session }) => isHeld(session?.id)),
    );
  });
  // A soft or mixed reset turns commits back into changes, which disturbs their author even if they have landed.
  const uncommits = git?.verb === "reset" && !["hard", "keep"].some((mode) => git.options.has(mode));
  return items.length > 0 && !(uncommits && holders.length > 0) && facts.history.haveLanded(drop) ? [] : items;
}

/** Peers' branches that the command moves: by name, or by moving HEAD in a tree that is somebody else's home. */
function movedBranches(act: Act, facts: Facts): Item[] {
  const byName = effectsOf(act, "move-ref").flatMap(({ ref }) => treesOn(ref, facts));
  const isOthersHome = (tree: Tree): boolean => {
    const zone = facts.layout.zoneOf(tree.root);
    return facts.layout.homeIsHere() && zone !== undefined && !facts.layout.isCallers(zone);
  };
  const byHead = effectsOf(act, "move-head", "commit").flatMap(({ tree }) => (isOthersHome(tree) ? [tree] : []));
  return [...byName, ...byHead].flatMap((tree) =>
    itemsFor(`branch ${shown(facts.history.branchHeldBy(tree) ?? "HEAD")}`, facts.people.workingIn(tree)),
  );
}

const treesOn = (ref: string, { layout, history }: Facts): Tree[] =>
  layout.trees().filter((tree) => `refs/heads/${history.branchHeldBy(tree)}` === ref);

export const peerStash: Rule = (act, facts) => {
  const taken = effectsOf(act, "take-stash").filter(({ how }) => how !== "apply");
  const items = taken.flatMap(({ commit, how }) => {
    const isProtected = how === "drop" ? isPeerOrKin : isPeer;
    // An unowned entry may have been made by a peer's tool: lint-staged stashes during a commit.
    return stashItems(
      facts,
      commit,
      (owner) => isProtected(owner) || (isUnowned(owner) && workingPeers(facts).length > 0),
    );
  });
  const advice = (): Remedies => {
    const own = facts.history.stash().filter((commit) => facts.history.ownersOfStash(commit).every(isCaller));
    const how = taken[0]?.how ?? "pop";
    // Dropping an entry renumbers those below it.
    const meant = act.step.git?.verb === "stash clear" ? own.toReversed() : own.slice(0, 1);
    const commands = meant.map((commit) => ({
      argv: ["git", "stash", how, ...optionsWithout(act.step), stashName(facts, commit)],
    }));
    return meant.length > 0 ? [replacing(act.step, ...commands)] : [];
  };
  return findingOn(items, {
    harm: "it would take a stash entry that is not yours, from the one stash that all trees share",
    advice,
  });
};

export const pushPeerCommits: Rule = (act, facts) => {
  const commits = effectsOf(act, "push").flatMap((push) => push.commits);
  const items = commits.length > 0 && facts.people.hasCompany() ? commitItems(facts, commits, isPeer) : [];
  return findingOn(items, { harm: "it would publish commits that another live session has not pushed" });
};
