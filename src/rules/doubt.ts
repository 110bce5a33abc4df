// Rules for when the guard cannot tell.
import path from "node:path";
import type { Step, Unresolved, Work } from "../predict/effect.ts";
import type { Tree } from "../system/git/trees.ts";
import { isWithin } from "../system/paths.ts";
import { printable, shown } from "../system/text.ts";
import { commitItems, type Item, itemsFor, stashItems, workItems } from "./evidence.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { findingOn, isNotCaller, isPeer, isPeerOrKin, type Rule } from "./rule.ts";

export const unresolved: Rule = (act, facts) => {
  const doubts = effectsOf(act, "unresolved");
  const items = doubts.flatMap((doubt) => inReach(doubt, act.step, facts));
  return findingOn(items, {
    harm: `cotenant cannot tell ${printable(doubts[0]?.why ?? "")}, and work that is not yours is within its reach`,
    hint: "Spell out the folder and the paths, so that the call can be judged.",
  });
};

function inReach({ within, reach, ending = "" }: Unresolved, step: Step, facts: Facts): Item[] {
  const { layout, work, history, people } = facts;
  const holding = layout.treeOf(within);
  const nested = layout.trees().filter(({ root }) => root !== holding?.root && isWithin(root, within));
  const isReached = (piece: Work): boolean =>
    isWithin(path.join(piece.tree.root, piece.path), within) &&
    `/${piece.path}`.endsWith(ending) &&
    reach.includes(work.stateOf(piece)?.untracked ? "untracked" : "tracked");
  const trees = [...(holding ? [holding] : []), ...(reach.includes("untracked") ? nested : [])];
  const reachesFiles = reach.includes("tracked") || reach.includes("untracked");
  const files = reachesFiles ? trees.flatMap((tree) => work.dirtyIn(tree)).filter(isReached) : [];
  const reachesCommits = reach.includes("commits") && people.hasCompany();
  return [
    ...files.flatMap((piece) => workItems(facts, piece, isNotCaller)),
    ...(reachesCommits ? commitItems(facts, commitsInReach(step, facts), isPeer) : []),
    ...(reach.includes("stash") ? history.stash() : []).flatMap((commit) => stashItems(facts, commit, isNotCaller)),
    ...(reach.includes("trees") ? treesInReach(within, step, facts) : []).flatMap((tree) =>
      itemsFor(shown(tree.root), people.dependingOn(tree).filter(isPeerOrKin)),
    ),
  ];
}

/** A verb that moves only its own HEAD drops nothing from another branch. */
function commitsInReach({ git }: Step, { history, people }: Facts): readonly string[] {
  if (!git?.tree || !git.movesOnlyHead) return history.unpushed();
  return people.workingIn(git.tree).length > 0 ? history.unpushed(git.tree) : history.onlyOn(git.tree);
}

/**
 * The linked trees that an unknown target may be. Git finds any tree by its name. For another program, a wholly
 * unknown path may be any tree too, but is taken to stay inside an isolated tree that the program runs in.
 */
function treesInReach(within: string, { command }: Step, { cwd, layout }: Facts): Tree[] {
  const isByGit = command?.program === "git" || command?.program === "";
  const isAnywhere = isByGit || (isWithin(command?.cwd ?? cwd, within) && !layout.zoneOf(within)?.isolated);
  return layout.trees().filter(({ linked, root }) => linked && (isAnywhere || isWithin(root, within)));
}

const REPAIR_HINT = "`cotenant doctor --fix` repairs the records.";

/** This rule must run last. Damage is found only as the other rules read the records that the command depends on. */
export const unknownState: Rule = (act, facts) => {
  const damage = isDestructive(act, facts) ? facts.layout.damage() : [];
  const items = damage.map(({ file, why }) => ({ what: `${shown(file)} (${why})` }));
  return findingOn(items, {
    harm: "cotenant's records cannot be read, so it cannot tell whose work this would destroy",
    hint: damage.some(({ newer }) => newer)
      ? "Upgrade cotenant to the release that wrote them."
      : (damage[0]?.hint ?? REPAIR_HINT),
  });
};

function isDestructive(act: Act, facts: Facts): boolean {
  if (!act.step.command) return false;
  const losesWork = effectsOf(act, "discard", "hide").some(({ work }) => facts.work.ownersOf(work).length > 0);
  const takesStash = effectsOf(act, "take-stash").some(({ how }) => how !== "apply");
  return losesWork || takesStash || effectsOf(act, "drop-commits", "remove-tree", "unresolved").length > 0;
}
