// Rules about uncommitted work.
import type { Discard, Work } from "../predict/effect.ts";
import type { Tree } from "../system/git/trees.ts";
import { ownPartOfCommit } from "./advice/commit.ts";
import { ownPartOfDiscard } from "./advice/discard.ts";
import { ownTree } from "./advice/own-tree.ts";
import { commitItems, type Item, lossItems, stashItems, topicOf, workItems } from "./evidence.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { findingOn, isCaller, isPeer, isPeerOrKin, isUnowned, type Rule } from "./rule.ts";

const HIDING = { stash: "stash away", move: "move", unstage: "unstage" } as const;

export const discardPeerWork: Rule = (act, facts) => {
  const lost = discardsOf(act, facts).flatMap((discard) => lossItems(facts, discard, isPeerOrKin));
  const hides = effectsOf(act, "hide").filter(({ work }) => !endsOperation(act, facts, work));
  const hidden = hides.flatMap(({ work }) => workItems(facts, work, isPeerOrKin));
  const overwrites = !act.step.git && effectsOf(act, "write").some(({ how, origin }) => how === "replace" && !origin);
  const verb = lost.length > 0 ? (overwrites ? "overwrite" : "discard") : HIDING[hides[0]?.how ?? "move"];
  return findingOn([...lost, ...hidden], {
    harm: `it would ${verb} uncommitted work of another live session`,
    advice: () => ownPartOfDiscard(act, facts),
    hint: overwrites ? "To change it here, read the file again and edit only your part." : undefined,
  });
};

export const discardUnownedWork: Rule = (act, facts) => {
  const discards = discardsOf(act, facts).filter((discard) => mayBeUnaware(discard, act, facts));
  const lost = discards.flatMap((discard) => lossItems(facts, discard, isUnowned));
  const entries = effectsOf(act, "take-stash").filter(({ how }) => how === "drop");
  const dropped = entries.flatMap(({ commit }) => stashItems(facts, commit, isUnowned));
  const erased = effectsOf(act, "drop-commits").flatMap((drop) => {
    const items = drop.forGood ? commitItems(facts, drop.orphaned, isUnowned) : [];
    return items.length === 0 || facts.history.haveLanded(drop) ? [] : items;
  });
  if (erased.length > 0) {
    const besides = lost.length + dropped.length > 0 ? ", and uncommitted work" : "";
    return findingOn([...erased, ...lost, ...dropped], {
      harm: `it would destroy commits that are not yours and that no remote has${besides}`,
    });
  }
  const isBeyondSaving = lost.some(
    ({ what }) => typeof what !== "string" && (facts.work.cannotBeSaved(what) || facts.work.unsavedAround(what)),
  );
  return findingOn([...lost, ...dropped], {
    harm: `it would destroy uncommitted work that ${whose([...lost, ...dropped])} yours${isBeyondSaving ? ", some of it too large for a snapshot" : ""}`,
    advice: () => ownPartOfDiscard(act, facts),
    isFinal: isBeyondSaving,
  });
};

export const touchUnownedWork: Rule = (act, facts) => {
  const unowned = (work: Work): Item[] => workItems(facts, work, isUnowned);
  const destroyed = effectsOf(act, "discard").flatMap((discard) => {
    const isNamed = endsOperation(act, facts, discard.work) || !mayBeUnaware(discard, act, facts);
    return isNamed ? lossItems(facts, discard, isUnowned) : [];
  });
  const stashed = effectsOf(act, "hide").flatMap(({ work, how }) => (how === "stash" ? unowned(work) : []));
  const takenIn = act.step.git?.wayOut ? [] : takenBy(act).flatMap(unowned);
  const popped = effectsOf(act, "take-stash").flatMap(({ commit, how }) =>
    how === "pop" ? stashItems(facts, commit, isUnowned) : [],
  );
  const dropped = effectsOf(act, "drop-commits").flatMap((drop) => {
    const items = drop.forGood ? [] : commitItems(facts, drop.orphaned, isUnowned);
    return items.length === 0 || act.step.git?.wayOut || facts.history.haveLanded(drop) ? [] : items;
  });
  const byAction = { destroy: destroyed, stash: stashed, "take in": takenIn, pop: popped, "drop or rewrite": dropped };
  const verb = Object.entries(byAction).find(([, items]) => items.length > 0)?.[0];
  // A warning is given once, but another action, or another line of the person's, is another matter.
  const items = Object.entries(byAction).flatMap(([action, each]) =>
    each.map((item) =>
      typeof item.what === "string" || !item.owner
        ? item
        : { ...item, topic: `${action} ${topicOf(item)} ${facts.work.fingerprintOf(item.what, item.owner)}` },
    ),
  );
  return findingOn(items, {
    harm: `it would ${verb} work that ${whose(items)} yours`,
    advice: () => (takenIn.length > 0 ? ownPartOfCommit(act, facts) : ownPartOfDiscard(act, facts)),
    warnOnly: act.step.git?.wayOut !== undefined,
  });
};

export const takePeerWork: Rule = (act, facts) => {
  const peersOf = (work: Work): Item[] => workItems(facts, work, isPeer);
  const taken = takenBy(act).filter((work) => peersOf(work).length > 0);
  // Two scripts overlapped, so either may have written the file. A caller that names the file claims the change.
  const isInDoubt = taken.every((work) => facts.work.isAsLikelyCallers(work));
  const isClaimed = (work: Work): boolean =>
    (act.step.git?.namesFiles === true && !act.step.git.options.has("include")) ||
    effectsOf(facts, "stage").some((stage) => stage.named && stage.work.path === work.path);
  if (isInDoubt) {
    return findingOn(taken.flatMap(peersOf), {
      harm: "it would take in a change that came while your script and another session's were both running",
      advice: () => ownPartOfCommit(act, facts),
      hint: "If the change is yours, name the file: `git add -- PATH && git commit -m MESSAGE -- PATH`.",
      warnOnly: taken.every(isClaimed),
    });
  }
  return findingOn(taken.flatMap(peersOf), {
    harm: `it would ${effectsOf(act, "commit").length > 0 ? "commit" : "stage"} uncommitted work of another live session`,
    advice: () => [
      ...ownPartOfCommit(act, facts),
      hasWork(facts, taken[0]?.tree) ? ownTree(act.step, taken[0]?.tree, facts) : undefined,
    ],
    hint: "`cotenant commit -m MESSAGE` commits only your own lines, even of a shared file. If you were asked to commit theirs, `cotenant adopt SESSION` takes it over.",
  });
};

const hasWork = ({ work }: Facts, tree: Tree | undefined): boolean =>
  tree !== undefined && work.dirtyIn(tree).some((each) => work.ownersOf(each).some(isCaller));

const whose = (items: readonly Item[]): string =>
  items.every(({ owner }) => owner?.presumed) ? "may not be" : "is not";

const takenBy = (act: Act): Work[] => effectsOf(act, "stage", "commit").flatMap(({ work }) => work);

const discardsOf = (act: Act, facts: Facts): Discard[] =>
  effectsOf(act, "discard").filter(({ work }) => !endsOperation(act, facts, work));

/** Aborting a merge or rebase discards the changes that it made itself. Those are judged by `in-flight` alone. */
function endsOperation({ step }: Act, facts: Facts, work: Work): boolean {
  const state = step.git?.wayOut ? facts.work.stateOf(work) : undefined;
  if (!state) return false;
  const starters = facts.history.operationIn(work.tree)?.owners.map(({ session }) => session?.id) ?? [];
  const others = facts.work.ownersOf(work).filter(isPeerOrKin);
  return (state.conflicted || state.staged) && others.every(({ session }) => starters.includes(session?.id));
}

/**
 * Whether the caller may not know what it destroys. Naming a file shows intent, except in a revert of a file with
 * changes of the caller's own: the caller may think that they are the only ones.
 */
function mayBeUnaware(discard: Discard, { step }: Act, facts: Facts): boolean {
  if (!discard.named || facts.work.cannotBeSaved(discard.work)) return true;
  const reverts = step.git !== undefined || (step.command !== undefined && facts.work.reverts(discard));
  return reverts && facts.work.losersBy(discard).some(isCaller);
}
