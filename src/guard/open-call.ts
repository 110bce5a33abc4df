// Before a call that is let through: save what it could destroy, and note what it is expected to do.
import path from "node:path";
import { uniqueBy } from "../base/collections.ts";
import { lstat } from "../base/paths.ts";
import type { Call } from "../effects/call.ts";
import type { Effect } from "../effects/effect.ts";
import { reachOf } from "../effects/programs/destructive.ts";
import { headOf } from "../git/head.ts";
import { isPresent } from "../git/holdings.ts";
import { reflogSize } from "../git/reflog.ts";
import { type Tree, treesOf } from "../git/trees.ts";
import { linksIn, savedFirst } from "../ownership/aftermath.ts";
import { Blame } from "../ownership/blame.ts";
import type { OpenCall, WatchedTree } from "../ownership/open-call.ts";
import { recordProvisionally } from "../ownership/provisional.ts";
import { effectsOf } from "../rules/facts.ts";
import { snapshotRef } from "../snapshots/commits.ts";
import type { Version } from "../snapshots/contents.ts";
import { type Occasion, snapshotFiles, snapshotTree, takeSnapshotTurn } from "../snapshots/snapshot.ts";
import { journalPosition, readJournal } from "../state/journal.ts";
import { doomedRefs } from "./doomed-refs.ts";
import { expectationsIn, targetsAsSaved } from "./expectations.ts";
import type { Share } from "./facts/index.ts";
import { treesInReach } from "./shares.ts";
import type { Visits } from "./visit.ts";

export interface Opened {
  readonly call: OpenCall;
  /** Files that it would destroy and that could not be saved, each with the reason. */
  readonly unsaved: readonly { readonly file: string; readonly why: string }[];
}

export function openCall(share: Share, visits: Visits, why: Required<Occasion>, call: Call): Opened {
  const isEdit = call.kind === "edit";
  const { scope } = share.visit;
  const start = { startedAt: scope.runtime.now(), journal: journalPosition(scope.state, scope.runtime.now()) };
  const reached = effectsOf(share, "opaque").flatMap((effect) => treesInReach(effect, visits));
  const saved = treesTouched(share, visits, reached, isEdit).map((tree) => {
    const watched = {
      ...expectationsIn(tree, share),
      opaque: reached.some(({ root }) => root === tree.root) || undefined,
    };
    const kept = isEdit ? saveForEdit(share, watched, why) : saveForShell(share, watched, why);
    return {
      ...kept,
      watched: { ...kept.watched, targets: targetsAsSaved(watched, kept.files, { call, visits, share }) },
    };
  });
  const fresh = new Blame(scope, share.visit.sessions, share.blame.statuses);
  for (const { watched, files } of saved) recordProvisionally(fresh, watched, files, start.startedAt);
  const drops = doomedRefs(share);
  for (const { dropped, kept } of drops) snapshotRef(scope, why, dropped, kept);
  const trees = saved.map(({ watched }) => watched);
  const unwatched =
    reached.length > 0 ? treesOf(scope.commonDir).filter(({ id }) => !trees.some(({ tree }) => tree.id === id)) : [];
  return {
    call: {
      id: why.id,
      session: why.session,
      what: why.before,
      ...start,
      trees,
      opaque: reached.length > 0 || undefined,
      destructive:
        share.steps.some(({ command, git }) => reachOf(`${command?.program} ${git?.verb ?? ""}`).length > 0) ||
        undefined,
      stashes: share.steps.some(({ git }) => /^stash( push| save| store)?$/.test(git?.verb ?? "")) || undefined,
      drops: drops.map(({ dropped }) => dropped.tip),
      makes: effectsOf(share, "make-tree").flatMap(({ root }) => (lstat(path.join(root, ".git")) ? [] : [root])),
      otherHeads: unwatched.map((tree) => [tree.id, headOf(scope.runtime, tree).commit]),
    },
    unsaved: saved.flatMap(({ watched: { tree, discards = [] }, files }) =>
      discards.flatMap((name) => {
        const skipped = files.get(name)?.skipped;
        return skipped ? [{ file: path.join(tree.root, name), why: skipped }] : [];
      }),
    ),
  };
}

/** A shell call also saves the tree that it runs in, whatever it is predicted to do. */
function treesTouched(
  { visit, steps, effects }: Share,
  visits: Visits,
  reached: readonly Tree[],
  isEdit: boolean,
): Tree[] {
  const ofEffect = (effect: Effect): (Tree | undefined)[] => [
    "tree" in effect ? effect.tree : undefined,
    ...("work" in effect ? [effect.work].flat().map(({ tree }) => tree) : []),
  ];
  const all = [
    ...effects.flatMap(ofEffect),
    ...steps.map(({ git }) => (git?.changesCheckout ? git.tree : undefined)),
    ...reached,
    isEdit ? undefined : visits.tree,
  ];
  const own = all.filter((tree): tree is Tree => tree?.commonDir === visit.scope.commonDir);
  return uniqueBy(own, ({ root }) => root).filter(
    (tree) => lstat(tree.root) && lstat(tree.gitDir) && (!tree.linked || isPresent(tree)),
  );
}

interface Saved {
  readonly watched: WatchedTree;
  readonly files: ReadonlyMap<string, Version | null>;
}

function saveForEdit({ blame }: Share, watched: WatchedTree, why: Occasion): Saved {
  const { tree, targets } = watched;
  const files = snapshotFiles(blame.contents, tree, why, savedFirst(targets));
  return { watched: { ...watched, files: [...files] }, files };
}

/** Every 20 seconds at most, an edit saves the whole tree as well. */
export function saveTreeIfDue({ blame }: Share, tree: Tree, why: Occasion): void {
  if (takeSnapshotTurn(blame.repo, tree))
    snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree), onlyIfNew: true });
}

function saveForShell({ blame, visit }: Share, watched: WatchedTree, why: Occasion): Saved {
  const { tree, targets, discards = [] } = watched;
  // The status is from when the call was judged, and does not list what others have changed since.
  const changedSince = linksIn(readJournal(visit.scope.state, visit.journal), tree).map((link) => link.path);
  const { id, manifest } = snapshotTree(blame.contents, tree, why, {
    status: blame.statuses.of(tree),
    first: [...discards, ...savedFirst(targets), ...changedSince],
  });
  return { watched: { ...watched, manifest: id, reflog: reflogSize(tree) }, files: manifest.files };
}
