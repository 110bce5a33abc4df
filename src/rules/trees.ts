// Rules about whole trees, and about who writes in which.
import path from "node:path";
import type { Zone } from "../sessions/zones.ts";
import { uniqueBy } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { isWithin, relativeTo } from "../system/paths.ts";
import { shown } from "../system/text.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { type Item, isCaller, itemsFor, objection, type Rule } from "./rule.ts";

export const removeTree: Rule = (act, facts) => {
  const removals = effectsOf(act, "remove-tree");
  const inUse = removals.flatMap(({ tree }) => itemsFor(shown(tree.root), facts.people.dependingOn(tree)));
  const gone = removals.filter(({ how }) => how === "remove").map(({ tree }) => tree.root);
  const lost = effectsOf(act, "discard")
    .filter(({ work }) => gone.includes(work.tree.root))
    .flatMap((discard) =>
      itemsFor(
        discard.work,
        facts.work.losersBy(discard).filter((owner) => !isCaller(owner)),
      ),
    );
  return objection([...inUse, ...lost], {
    harm:
      inUse.length > 0
        ? `it would ${removals[0]?.how} a tree where another live session works`
        : "it would remove a tree that holds work that is not yours",
    hint: "`cotenant worktree retire` shows which trees can go with nothing lost.",
  });
};

export const leaveTree: Rule = (act, facts) => {
  const { caller } = facts.people;
  const home = caller?.isolated ? caller.home : undefined;
  const everywhere = facts.config.containment === "everything";
  if (home === undefined || !(everywhere || facts.places.homeIsHere())) return undefined;
  const outside = placesWritten(act, facts).filter(({ zone, place, tree }) => {
    if (!zone) return everywhere && !isWithin(place, home);
    if (facts.places.isCallers(zone)) return false;
    // A linked `node_modules` leads into another tree on purpose.
    const isLinked = facts.places.targetOf(path.join(home, relativeTo(zone.root, place))) === place;
    return everywhere || !isLinked || !isInIgnoredFolder(facts, tree, place);
  });
  const [first] = outside;
  const twin =
    first?.zone && first.place !== first.zone.root
      ? path.join(home, relativeTo(first.zone.root, first.place))
      : undefined;
  return objection(
    outside.map(({ place }) => ({ what: shown(place) })),
    {
      harm: `it would write outside your own tree, ${shown(home)}`,
      hint: facts.places.homeIsGone()
        ? "That tree is gone, so git now acts on the checkout around it. `cotenant worktree new BRANCH` makes another."
        : twin && `The same path in your tree is ${shown(twin)}.`,
    },
  );
};

export const enterTree: Rule = (act, facts) => {
  const foreign = placesWritten(act, facts).filter(({ zone }) => zone?.isolated && !facts.places.isCallers(zone));
  const items = uniqueBy(foreign, ({ zone }) => zone?.root).flatMap(({ zone }): Item[] => {
    const what = shown(zone?.root ?? "");
    const residents = facts.people.peers().filter(({ home }) => home === zone?.root);
    return residents.length > 0
      ? residents.map((session) => ({ what, owner: { relation: "peer", session, presumed: false } }))
      : [{ what }];
  });
  return objection(items, { harm: "it writes in an isolated tree that is not yours" });
};

interface Written {
  readonly place: string;
  readonly tree?: Tree;
  readonly zone?: Zone;
}

/** Where a command writes. A git command counts once, as its tree. Making or removing a whole tree is not writing in it. */
function placesWritten(act: Act, { places }: Facts): Written[] {
  const { git } = act.step;
  const whole = effectsOf(act, "make-tree", "remove-tree").map((effect) =>
    effect.kind === "make-tree" ? effect.root : effect.tree.root,
  );
  const writes = effectsOf(act, "write").filter(({ file }) => !whole.some((root) => isWithin(file, root)));
  const inGitsTree = (tree?: Tree): boolean => tree !== undefined && tree.root === git?.tree?.root;
  const changesTree = git?.tree && (git.changesCheckout || writes.some(({ tree }) => inGitsTree(tree)));
  const written = [
    ...(changesTree && git.tree ? [{ place: git.tree.root, tree: git.tree }] : []),
    ...writes.filter(({ tree }) => !inGitsTree(tree)).map(({ file, tree }) => ({ place: file, tree })),
  ];
  // A git dir lies in the primary tree but is no part of it.
  return written.map((entry) => ({ ...entry, zone: entry.tree && places.zoneOf(entry.place) }));
}

function isInIgnoredFolder({ work }: Facts, tree: Tree | undefined, place: string): boolean {
  return tree !== undefined && place !== tree.root && work.ignored(tree, relativeTo(tree.root, place)) === "folder";
}
