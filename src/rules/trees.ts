// Rules about whole trees, and about who writes in which.
import path from "node:path";
import type { Zone } from "../sessions/zones.ts";
import { uniqueBy } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { isWithin, relativeTo } from "../system/paths.ts";
import { shown } from "../system/text.ts";
import { type Item, itemsFor, lossItems } from "./evidence.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { asPeer, findingOn, isNotCaller, type Rule } from "./rule.ts";

export const removeTree: Rule = (act, facts) => {
  const removals = effectsOf(act, "remove-tree");
  const inUse = removals.flatMap(({ tree }) => itemsFor(shown(tree.root), facts.people.dependingOn(tree)));
  const gone = removals.filter(({ how }) => how === "remove").map(({ tree }) => tree.root);
  const lost = effectsOf(act, "discard")
    .filter(({ work }) => gone.includes(work.tree.root))
    .flatMap((discard) => lossItems(facts, discard, isNotCaller));
  return findingOn([...inUse, ...lost], {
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
  if (home === undefined || !(everywhere || facts.layout.homeIsHere())) return undefined;
  const isLinked = (zone: Zone, file: string): boolean =>
    facts.layout.targetOf(path.join(home, relativeTo(zone.root, file))) === file;
  const outside = pathsWritten(act, facts).filter(({ zone, file, tree }) => {
    if (!zone) return everywhere && !isWithin(file, home);
    if (facts.layout.isCallers(zone)) return false;
    // A linked `node_modules` leads into another tree on purpose. But an install changes the folder as a whole.
    return everywhere || !isLinked(zone, path.dirname(file)) || !isInIgnoredFolder(facts, tree, file);
  });
  const [first] = outside;
  const sameInHome =
    first?.zone && first.file !== first.zone.root
      ? path.join(home, relativeTo(first.zone.root, first.file))
      : undefined;
  const items = outside.map(({ file }) => ({ what: shown(file) }));
  return findingOn(items, {
    harm: `it would write outside your own tree, ${shown(home)}`,
    hint: facts.layout.homeIsGone()
      ? "That tree is gone, so git now acts on the checkout around it. `cotenant worktree new BRANCH` makes another."
      : sameInHome &&
        (first?.zone && isLinked(first.zone, first.file)
          ? `${shown(sameInHome)} is a link to there. Remove the link first, and you get one of your own.`
          : `The same path in your tree is ${shown(sameInHome)}.`),
  });
};

export const enterTree: Rule = (act, facts) => {
  const foreign = pathsWritten(act, facts).filter(({ zone }) => zone?.isolated && !facts.layout.isCallers(zone));
  const items = uniqueBy(foreign, ({ zone }) => zone?.root).flatMap(({ zone }): Item[] => {
    const what = shown(zone?.root ?? "");
    const residents = facts.people.peers().filter(({ home }) => home === zone?.root);
    return residents.length > 0 ? residents.map((session) => ({ what, owner: asPeer(session) })) : [{ what }];
  });
  return findingOn(items, { harm: "it writes in an isolated tree that is not yours" });
};

interface WrittenPath {
  readonly file: string;
  readonly tree?: Tree;
  readonly zone?: Zone;
}

/** Where a command writes. A git command counts once, as its tree. Making or removing a whole tree is not writing in it. */
function pathsWritten(act: Act, { layout }: Facts): WrittenPath[] {
  const { git } = act.step;
  const whole = effectsOf(act, "make-tree", "remove-tree").map((effect) =>
    effect.kind === "make-tree" ? effect.root : effect.tree.root,
  );
  const writes = effectsOf(act, "write").filter(({ file }) => !whole.some((root) => isWithin(file, root)));
  const inGitsTree = (tree?: Tree): boolean => tree !== undefined && tree.root === git?.tree?.root;
  const changesTree = git?.tree && (git.changesCheckout || writes.some(({ tree }) => inGitsTree(tree)));
  const written = [
    ...(changesTree && git.tree ? [{ file: git.tree.root, tree: git.tree }] : []),
    ...writes.filter(({ tree }) => !inGitsTree(tree)).map(({ file, tree }) => ({ file, tree })),
  ];
  // A write to the git dir has no tree, and so no zone, although the git dir lies inside the primary tree.
  return written.map((entry) => ({ ...entry, zone: entry.tree && layout.zoneOf(entry.file) }));
}

function isInIgnoredFolder({ work }: Facts, tree: Tree | undefined, file: string): boolean {
  const name = tree && relativeTo(tree.root, file);
  return tree !== undefined && !!name && (work.ignored(tree, name) ?? name) !== name;
}
