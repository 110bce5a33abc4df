// Before a call that is let through: save what it could destroy, and note what it is expected to do.

import path from "node:path";
import { savedFirst } from "../ownership/calls.ts";
import { snapshotFiles, snapshotTree } from "../ownership/snapshot.ts";
import type { Effect } from "../predict/effect.ts";
import { effectsOf } from "../rules/facts.ts";
import { snapshotRef } from "../store/commits.ts";
import { journalPosition } from "../store/journal.ts";
import { readLatest, takeSnapshotTurn } from "../store/latest.ts";
import type { CallInTree, Occasion, Opened, Seen } from "../store/records.ts";
import type { Version } from "../store/version.ts";
import { uniqueBy } from "../system/collections.ts";
import { isPresent } from "../system/git/holdings.ts";
import { reflogSize } from "../system/git/reflog.ts";
import { submodulesOf } from "../system/git/submodules.ts";
import { headOf, type Tree, treesOf } from "../system/git/trees.ts";
import { isWithin, lstat } from "../system/paths.ts";
import { timeLeft } from "../system/runtime.ts";
import { SECOND } from "../system/time.ts";
import { checkSeen } from "./check-changes.ts";
import type { HookEvent } from "./event.ts";
import { expectationsIn, reachOf, withSaved } from "./expectations.ts";
import type { RepoEffects } from "./facts/index.ts";
import { refsAtRisk } from "./refs-at-risk.ts";
import type { RepoContexts } from "./repo-context.ts";
import { treesInReach } from "./repo-effects.ts";

export interface Opening {
  readonly call: Opened;
  /** Files that it would destroy and that could not be saved, each with the reason. */
  readonly unsaved: readonly { readonly file: string; readonly why: string }[];
  /** What the look at each tree found changed. */
  readonly looks: readonly { readonly tree: Tree; readonly seen: readonly Seen[] }[];
}

export function prepareCall(
  inRepo: RepoEffects,
  contexts: RepoContexts,
  why: Occasion,
  { call, unattended, background }: HookEvent,
): Opening {
  const isEdit = call?.kind === "edit";
  const { scope, sessions, session } = inRepo.context;
  const programs = effectsOf(inRepo, "opaque").map((effect) => ({
    effect,
    trees: treesInReach(effect, contexts, inRepo.blame.statuses),
  }));
  const reached = programs.flatMap(({ trees }) => trees);
  const saved = treesTouched(inRepo, contexts, reached, isEdit).map((tree) => {
    const here = programs.flatMap(({ effect, trees }) => (trees.some(({ root }) => root === tree.root) ? effect : []));
    const { part, files, seen } = (isEdit ? saveForEdit : saveForShell)(inRepo, expectationsIn(tree, inRepo), why);
    const targets = part.targets.map((target) => withSaved(target, files.get(target.path)));
    return { part: { ...part, targets, ...reachOf(tree, here, contexts.cwd) }, files, seen };
  });
  const drops = refsAtRisk(inRepo);
  for (const { dropped, kept } of drops) snapshotRef(scope, why, dropped, kept);
  const trees = saved.map(({ part }) => part);
  const unwatched =
    reached.length > 0 ? treesOf(scope.commonDir).filter(({ id }) => !trees.some(({ tree }) => tree.id === id)) : [];
  const nested = nestedTrees(inRepo, trees, unwatched);
  return {
    call: {
      type: "opened",
      at: scope.runtime.now(),
      id: why.id,
      session: why.session,
      turn: (session?.agentId && session.parent ? sessions.find(session.parent) : session)?.turn,
      what: why.before,
      journal: journalPosition(scope.state, scope.runtime.now()),
      trees,
      unattended: unattended || undefined,
      background: background || undefined,
      opaque: reached.length > 0 || undefined,
      destructive: inRepo.steps.some(({ destructive }) => destructive) || undefined,
      stashes: inRepo.steps.some(({ git }) => git?.stashes) || undefined,
      drops: drops.map(({ dropped }) => dropped.tip),
      makes: effectsOf(inRepo, "make-tree").flatMap(({ root }) => (lstat(path.join(root, ".git")) ? [] : [root])),
      nested: nested.length > 0 ? nested : undefined,
      otherHeads: unwatched.map((tree) => [tree.id, headOf(scope.runtime, tree).commit]),
    },
    looks: saved.map(({ part: { tree }, seen }) => ({ tree, seen })),
    unsaved: saved.flatMap(({ part: { tree, discards = [] }, files }) =>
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

/** Those that are inside the trees that a script may write, and that the call is not known to remove. */
function nestedTrees(inRepo: RepoEffects, parts: readonly CallInTree[], others: readonly Tree[]): Tree[] {
  const removed = effectsOf(inRepo, "remove-tree").map(({ tree }) => tree.root);
  const linked = [...parts.map(({ tree }) => tree), ...others].filter((tree) => tree.linked);
  return parts
    .flatMap(({ tree, opaque }) =>
      opaque
        ? [
            ...linked.filter((each) => each !== tree && isWithin(each.root, tree.root) && isPresent(each)),
            ...submodulesOf(tree),
          ]
        : [],
    )
    .filter(({ root }) => !removed.includes(root));
}

interface SavedTree {
  readonly part: CallInTree;
  readonly files: ReadonlyMap<string, Version | null>;
  readonly seen: readonly Seen[];
}

const saveForEdit = ({ blame }: RepoEffects, part: CallInTree, why: Occasion): SavedTree => ({
  part,
  ...snapshotFiles(blame.contents, part.tree, why, savedFirst(part.targets)),
});

function saveForShell({ blame }: RepoEffects, part: CallInTree, why: Occasion): SavedTree {
  const { tree, targets, discards = [] } = part;
  const options = { status: blame.statuses.of(tree), first: [...discards, ...savedFirst(targets)] };
  const { id, manifest, seen } = snapshotTree(blame.contents, tree, why, options);
  return { part: { ...part, manifest: id, reflog: reflogSize(tree) }, files: manifest.files, seen };
}

/** Every 20 seconds at most, an edit saves the whole tree as well. */
export function saveTreeIfDue({ blame, context }: RepoEffects, tree: Tree, why: Occasion): void {
  if (!takeSnapshotTurn(blame.repo, tree)) return;
  const { seen } = snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree), onlyIfNew: true });
  checkSeen(context, tree, seen, blame.statuses);
}

/** With many of them, the rest get their turn at the next calls. One that has never been saved does not wait. */
const TIME_FOR_NESTED = 150;
const TIME_TO_SPARE = 3 * SECOND;

/** A script that empties a tree takes the worktrees in it too, so these are saved as often as an edit saves its own. */
export function saveNestedTrees(inRepo: RepoEffects, { nested = [], trees }: Opened, why: Occasion): void {
  const { scope } = inRepo.context;
  const stopAt = performance.now() + TIME_FOR_NESTED;
  const hasTime = (tree: Tree): boolean =>
    performance.now() < stopAt || (!readLatest(scope, tree) && timeLeft(scope.runtime) > TIME_TO_SPARE);
  for (const tree of nested.filter(({ linked, id }) => linked && !trees.some((part) => part.tree.id === id)))
    if (hasTime(tree)) saveTreeIfDue(inRepo, tree, why);
}
