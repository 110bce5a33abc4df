// What to offer somebody who does not know what was lost.

import { Blame } from "../../ownership/blame.ts";
import type { Tree } from "../../system/git/trees.ts";
import { shown } from "../../system/text.ts";
import { type LostRef, refsLostBy, refTitle } from "../saved/refs.ts";
import type { SavedCall } from "../saved/saved.ts";
import { type RemovedTree, removedTrees } from "../saved/trees.ts";
import type { Requester } from "../shared/requester.ts";
import { asLosses, Finder, type Restorable } from "./find.ts";
import type { PlanOptions } from "./plan.ts";
import { type Restore, restoreOf } from "./restore.ts";

export interface Offer {
  readonly at: number;
  /** The call that lost it. Absent when no hook saw it happen. */
  readonly call?: { readonly id: string; readonly what: string; readonly session?: string };
  /** Its files, refs and trees, ready to print. */
  readonly lost: readonly string[];
  readonly prepare: (options?: PlanOptions) => Restore;
}

const MOST_OFFERED = 10;

const isRemovedBy = ({ root, call }: RemovedTree, { id, refs }: SavedCall): boolean =>
  id === call.id && refs.some((dropped) => dropped.root === root);

/** The tree's lost files, and the repository's lost refs and trees, newest first. */
export function recentLosses(who: Requester, tree: Tree): Offer[] {
  const blame = new Blame(who.scope, who.sessions);
  const { saved, losses } = new Finder(blame);
  const fileLosses = losses.under(tree, "");
  const trees = removedTrees(saved);
  const offer = (at: number, call: Offer["call"], finding: Required<Omit<Restorable, "alternatives">>): Offer => ({
    at,
    call: call && { id: call.id, what: call.what, session: call.session },
    lost: [
      ...finding.trees.map(({ root }) => `tree ${shown(root)}`),
      ...finding.files.map(({ path }) => shown(path)),
      ...finding.refs.map(refTitle),
    ],
    prepare: (options = {}) => restoreOf(who, blame, [{ ...finding, files: asLosses(finding.files) }], options),
  });
  const byCalls = saved.calls().map((call) => {
    const removed = trees.filter((each) => isRemovedBy(each, call));
    const isOffered = ({ kind, name, tip }: LostRef): boolean =>
      kind === "stash" ? !losses.wasApplied(tip, call) : !removed.some(({ branch }) => branch === name);
    return offer(call.at, call, {
      files: fileLosses.find((loss) => loss.call === call)?.files ?? [],
      refs: refsLostBy(saved, call).filter(isOffered),
      trees: removed,
    });
  });
  const unseen = fileLosses.flatMap(({ at, call, files }) =>
    call ? [] : offer(at, undefined, { files, refs: [], trees: [] }),
  );
  const vanished = trees
    .filter((each) => !saved.calls().some((call) => isRemovedBy(each, call)))
    .map((each) => offer(each.call.at, undefined, { files: [], refs: [], trees: [each] }));
  return [...unseen, ...vanished, ...byCalls]
    .filter(({ lost }) => lost.length > 0)
    .sort((a, b) => b.at - a.at)
    .slice(0, MOST_OFFERED);
}
