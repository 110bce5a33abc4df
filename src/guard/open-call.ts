// Before a call that is let through: save what it could destroy, and note what it is expected to do.
import path from "node:path";
import { linksIn, savedFirst } from "../ownership/aftermath.ts";
import { Blame } from "../ownership/blame.ts";
import type { OpenCall, WatchedTree } from "../ownership/open-call.ts";
import { recordProvisionally } from "../ownership/provisional.ts";
import type { Call } from "../predict/call.ts";
import type { Effect } from "../predict/effect.ts";
import { effectsOf } from "../rules/facts.ts";
import { snapshotRef } from "../store/commits.ts";
import type { Version } from "../store/contents.ts";
import { journalPosition, readJournal } from "../store/journal.ts";
import { type Occasion, snapshotFiles, snapshotTree, takeSnapshotTurn } from "../store/snapshot.ts";
import { uniqueBy } from "../system/collections.ts";
import { headOf } from "../system/git/head.ts";
import { isPresent } from "../system/git/holdings.ts";
import { reflogSize } from "../system/git/reflog.ts";
import { type Tree, treesOf } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import { expectationsIn, targetsAsSaved } from "./expectations.ts";
import type { RepoEffects } from "./facts/index.ts";
import { refsAtRisk } from "./refs-at-risk.ts";
import type { RepoContexts } from "./repo-context.ts";
import { treesInReach } from "./repo-effects.ts";

export interface Opened {
  readonly call: OpenCall;
  /** Files that it would destroy and that could not be saved, each with the reason. */
  readonly unsaved: readonly { readonly file: string; readonly why: string }[];
}

export function openCall(inRepo: RepoEffects, contexts: RepoContexts, why: Required<Occasion>, call: Call): Opened {
  const isEdit = call.kind === "edit";
  const { scope } = inRepo.context;
  const start = { startedAt: scope.runtime.now(), journal: journalPosition(scope.state, scope.runtime.now()) };
  const reached = effectsOf(inRepo, "opaque").flatMap((effect) => treesInReach(effect, contexts));
  const saved = treesTouched(inRepo, contexts, reached, isEdit).map((tree) => {
    const watched = {
      ...expectationsIn(tree, inRepo),
      opaque: reached.some(({ root }) => root === tree.root) || undefined,
    };
    const kept = isEdit ? saveForEdit(inRepo, watched, why) : saveForShell(inRepo, watched, why);
    return {
      ...kept,
      watched: { ...kept.watched, targets: targetsAsSaved(watched, kept.files, { call, contexts, inRepo }) },
    };
  });
  const fresh = new Blame(scope, inRepo.context.sessions, inRepo.blame.statuses);
  for (const { watched, files } of saved) recordProvisionally(fresh, watched, files, start.startedAt);
  const drops = refsAtRisk(inRepo);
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
      destructive: inRepo.steps.some(({ destructive }) => destructive) || undefined,
      stashes: inRepo.steps.some(({ git }) => git?.stashes) || undefined,
      drops: drops.map(({ dropped }) => dropped.tip),
      makes: effectsOf(inRepo, "make-tree").flatMap(({ root }) => (lstat(path.join(root, ".git")) ? [] : [root])),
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
  { context, steps, effects }: RepoEffects,
  contexts: RepoContexts,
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
    isEdit ? undefined : contexts.tree,
  ];
  const own = all.filter((tree): tree is Tree => tree?.commonDir === context.scope.commonDir);
  return uniqueBy(own, ({ root }) => root).filter(
    (tree) => lstat(tree.root) && lstat(tree.gitDir) && (!tree.linked || isPresent(tree)),
  );
}

interface Saved {
  readonly watched: WatchedTree;
  readonly files: ReadonlyMap<string, Version | null>;
}

function saveForEdit({ blame }: RepoEffects, watched: WatchedTree, why: Occasion): Saved {
  const { tree, targets } = watched;
  const files = snapshotFiles(blame.contents, tree, why, savedFirst(targets));
  return { watched: { ...watched, files: [...files] }, files };
}

/** Every 20 seconds at most, an edit saves the whole tree as well. */
export function saveTreeIfDue({ blame }: RepoEffects, tree: Tree, why: Occasion): void {
  if (takeSnapshotTurn(blame.repo, tree))
    snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree), onlyIfNew: true });
}

function saveForShell({ blame, context }: RepoEffects, watched: WatchedTree, why: Occasion): Saved {
  const { tree, targets, discards = [] } = watched;
  // The status is from when the call was judged, and does not list what others have changed since.
  const changedSince = linksIn(readJournal(context.scope.state, context.journal), tree).map((link) => link.path);
  const { id, manifest } = snapshotTree(blame.contents, tree, why, {
    status: blame.statuses.of(tree),
    first: [...discards, ...savedFirst(targets), ...changedSince],
  });
  return { watched: { ...watched, manifest: id, reflog: reflogSize(tree) }, files: manifest.files };
}
