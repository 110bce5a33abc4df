// Rules for when the guard cannot tell.
import path from "node:path";
import { isWithin } from "../base/paths.ts";
import { printable, shown } from "../base/text.ts";
import type { Unresolved, Work } from "../effects/effect.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { commitName, type Item, isCaller, isPeer, isPeerOrKin, itemsFor, objection, type Rule } from "./rule.ts";
import { stashName } from "./work.ts";

export const unresolved: Rule = (act, facts) => {
  const doubts = effectsOf(act, "unresolved");
  return objection(
    doubts.flatMap((doubt) => inReach(doubt, facts)),
    {
      harm: `cotenant cannot tell ${printable(doubts[0]?.why ?? "")}, and work that is not yours is within its reach`,
      hint: "Spell out the folder and the paths, so that the call can be judged.",
    },
  );
};

function inReach({ within, reach }: Unresolved, facts: Facts): Item[] {
  const { places, work, history, people } = facts;
  const holding = places.treeOf(within);
  const nested = places.trees().filter(({ root }) => root !== holding?.root && isWithin(root, within));
  const isReached = (piece: Work): boolean =>
    isWithin(path.join(piece.tree.root, piece.path), within) &&
    reach.includes(work.stateOf(piece)?.untracked ? "untracked" : "tracked");
  const trees = [...(holding ? [holding] : []), ...(reach.includes("untracked") ? nested : [])];
  const files = reach.some((kind) => kind === "tracked" || kind === "untracked")
    ? trees.flatMap((tree) => work.dirtyIn(tree)).filter(isReached)
    : [];
  const commits =
    reach.includes("commits") && people.hasCompany() ? [...history.ownersOfCommits(history.unpushed())] : [];
  return [
    ...files.flatMap((piece) =>
      itemsFor(
        piece,
        work.ownersOf(piece).filter((owner) => !isCaller(owner)),
      ),
    ),
    ...commits.flatMap(([commit, owners]) => itemsFor(commitName(commit), owners.filter(isPeer))),
    ...(reach.includes("stash") ? history.stash() : []).flatMap((commit) =>
      itemsFor(
        stashName(facts, commit),
        history.ownersOfStash(commit).filter((owner) => !isCaller(owner)),
      ),
    ),
    ...(reach.includes("trees") ? places.trees().filter(({ linked }) => linked) : []).flatMap((tree) =>
      itemsFor(shown(tree.root), people.dependingOn(tree).filter(isPeerOrKin)),
    ),
  ];
}

const REPAIR_HINT = "`cotenant doctor --fix` repairs the records.";

/** It must run last, once the other rules have read the records that this command depends on. */
export const unknownState: Rule = (act, facts) => {
  const damage = isDestructive(act, facts) ? facts.places.damage() : [];
  return objection(
    damage.map(({ file, why }) => ({ what: `${shown(file)} (${why})` })),
    {
      harm: "cotenant's records cannot be read, so it cannot tell whose work this would destroy",
      hint: damage.some(({ newer }) => newer) ? "Upgrade cotenant to the release that wrote them." : REPAIR_HINT,
    },
  );
};

function isDestructive(act: Act, facts: Facts): boolean {
  if (!act.step.command) return false;
  const losesWork = effectsOf(act, "discard", "hide").some(({ work }) => facts.work.ownersOf(work).length > 0);
  const takesStash = effectsOf(act, "take-stash").some(({ how }) => how !== "apply");
  return losesWork || takesStash || effectsOf(act, "drop-commits", "remove-tree", "unresolved").length > 0;
}
