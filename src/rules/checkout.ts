// Rules about the one HEAD and index that a tree has.
import path from "node:path";
import type { MoveHead, Step } from "../predict/effect.ts";
import { shown } from "../system/text.ts";
import { keepingBranch, ownTree, treeForSwitch } from "./advice/own-tree.ts";
import { syncFor } from "./advice/sync.ts";
import { itemsFor } from "./evidence.ts";
import { effectsOf, type Facts } from "./facts.ts";
import { findingOn, isCaller, isPeer, isUnowned, type Rule } from "./rule.ts";

const DISTURBING: Readonly<Partial<Record<MoveHead["how"], string>>> = {
  switch: "change the branch",
  detach: "detach HEAD",
  rebase: "rebase",
  bisect: "bisect",
  conflict: "stop half-way",
};

export const moveHead: Rule = (act, facts) => {
  const move = effectsOf(act, "move-head").find(({ how }) => DISTURBING[how]);
  if (!move || act.step.git?.wayOut) return undefined;
  const { tree, how } = move;
  return findingOn(itemsFor("", facts.people.workingIn(tree)), {
    harm: `it would ${DISTURBING[how]} in a tree where another live session works`,
    advice: () => [
      syncFor(act.step, facts),
      keepingBranch(act.step, facts),
      treeForSwitch(act.step, tree, facts),
      ownTree(act.step, tree, facts),
    ],
  });
};

/** What git keeps of a stopped operation, in the tree's git dir. */
const OPERATION_FILES = /^(rebase-(merge|apply)|sequencer|(MERGE|CHERRY_PICK|REVERT)_HEAD|BISECT_(LOG|START))$/;

export const inFlight: Rule = (act, facts) => (act.step.git ? inFlightByGit(act, facts) : inFlightByHand(act, facts));

/** Deleting an operation's files from the git dir ends the operation, as `--quit` does. */
const inFlightByHand: Rule = (act, { layout, history }) => {
  const items = effectsOf(act, "write")
    .filter(({ file, how }) => how === "remove" && OPERATION_FILES.test(path.basename(file)))
    .flatMap(({ file }) => layout.trees().filter(({ gitDir }) => gitDir === path.dirname(file)))
    .flatMap((tree) => {
      const { name, owners = [] } = history.operationIn(tree) ?? {};
      return owners.some(isCaller) ? [] : itemsFor(`the ${name} in ${shown(tree.root)}`, owners.filter(isPeer));
    });
  return findingOn(items, { harm: "it would end an operation that another live session has stopped half-way" });
};

const inFlightByGit: Rule = ({ step }, facts) => {
  const { git } = step;
  const operation = git?.tree && git.changesCheckout ? facts.history.operationIn(git.tree) : undefined;
  if (!git || !operation || operation.owners.some((owner) => !isPeer(owner) && !isUnowned(owner))) return undefined;
  const isAttended = operation.owners.some(isPeer);
  if (!isAttended && (git.wayOut || hasLeftBefore(step, facts))) return undefined;
  const wayOut = operation.name === "bisect" ? "git bisect reset" : `git ${operation.name} --abort`;
  return findingOn(itemsFor(`the ${operation.name} in ${shown(git.tree?.root ?? "")}`, operation.owners), {
    harm: `a ${operation.name} that you did not start is stopped half-way in this tree`,
    // What commits, or ends the operation, has nothing to do in another tree.
    advice: () =>
      git.tree && git.changesHead && !git.wayOut
        ? [treeForSwitch(step, git.tree, facts), ownTree(step, git.tree, facts)]
        : [],
    hint: isAttended
      ? "Wait until it is finished."
      : `Nobody is at it now. Ask the person whether to finish it, or to end it with \`${wayOut}\`.`,
  });
};

/** An earlier command of the line has ended the operation. */
function hasLeftBefore(step: Step, { steps }: Facts): boolean {
  const ends = ({ git }: Step): boolean => git?.wayOut === "ends" && git.tree?.root === step.git?.tree?.root;
  return steps.slice(0, steps.indexOf(step)).some(ends);
}
