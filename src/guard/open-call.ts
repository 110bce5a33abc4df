// Before a call that is let through: save what it could destroy, and note what it is expected to do.
import path from "node:path";
import { groupBy, unique, uniqueBy } from "../base/collections.ts";
import { isWithin, lstat, relativeTo } from "../base/paths.ts";
import { yieldTree } from "../coordination/tree-locks.ts";
import type { Effect, EffectOf, Step } from "../effects/effect.ts";
import { reachOf } from "../effects/programs/destructive.ts";
import { branchesOf } from "../git/branches.ts";
import { type Head, headOf, stashOf } from "../git/head.ts";
import { isPresent } from "../git/holdings.ts";
import { reflogSize } from "../git/reflog.ts";
import { type Tree, treesOf } from "../git/trees.ts";
import { savedFirst } from "../ownership/aftermath.ts";
import type { OpenCall, Target, WatchedTree } from "../ownership/open-call.ts";
import { effectsOf } from "../rules/facts.ts";
import { type DroppedRef, snapshotRef } from "../snapshots/commits.ts";
import type { Version } from "../snapshots/contents.ts";
import { type Occasion, snapshotFiles, snapshotTree, takeSnapshotTurn } from "../snapshots/snapshot.ts";
import { journalPosition } from "../state/journal.ts";
import type { Share } from "./facts/index.ts";
import { treesInReach } from "./shares.ts";
import type { Visits } from "./visit.ts";

export interface Opened {
  readonly call: OpenCall;
  /** Files that it would destroy and that could not be saved, each with the reason. */
  readonly unsaved: readonly { readonly file: string; readonly why: string }[];
}

export function openCall(share: Share, visits: Visits, why: Required<Occasion>, isEdit: boolean): Opened {
  const { scope } = share.visit;
  const start = { startedAt: scope.runtime.now(), journal: journalPosition(scope.state, scope.runtime.now()) };
  const reached = effectsOf(share, "opaque").flatMap((effect) => treesInReach(effect, visits));
  const saved = treesTouched(share, visits, reached, isEdit).map((tree) => {
    const watched = {
      ...expectationsIn(tree, share),
      opaque: reached.some(({ root }) => root === tree.root) || undefined,
    };
    return isEdit ? saveForEdit(share, watched, why) : saveForShell(share, watched, why);
  });
  const drops = droppedRefs(share);
  for (const { dropped, kept } of drops) snapshotRef(scope, why, dropped, kept);
  const removals = effectsOf(share, "remove-tree");
  // `git worktree unlock` fails if the lock is gone already.
  const unlocked = removals.flatMap(({ tree, how }) => (how === "unlock" ? tree.root : []));
  for (const { tree } of removals) if (!unlocked.includes(tree.root)) yieldTree(tree);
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

function saveForShell({ blame }: Share, watched: WatchedTree, why: Occasion): Saved {
  const { tree, targets, discards = [] } = watched;
  const { id, manifest } = snapshotTree(blame.contents, tree, why, {
    status: blame.statuses.of(tree),
    first: [...discards, ...savedFirst(targets)],
  });
  return { watched: { ...watched, manifest: id, reflog: reflogSize(tree) }, files: manifest.files };
}

function expectationsIn(tree: Tree, share: Share): WatchedTree {
  const isHere = (other: Tree | undefined): boolean => other?.root === tree.root;
  const gitSteps = share.steps.filter(({ git }) => git?.changesCheckout && isHere(git.tree));
  const committing = gitSteps.filter(({ git }) =>
    /^(commit|merge|pull|rebase|cherry-pick|revert|am)$/.test(git?.verb ?? ""),
  );
  const subjects = committing.map(subjectOf);
  const writes = effectsOf(share, "write").filter((write) => isHere(write.tree) && isWithin(write.file, tree.root));
  return {
    tree,
    // Only the last prediction for a path says what it will hold, but the first says how it is handled.
    targets: [...groupBy(writes, ({ file }) => file).values()].map((same) => targetOf(same, tree, share)),
    discards: unique(effectsOf(share, "discard", "hide").flatMap(({ work }) => (isHere(work.tree) ? [work.path] : []))),
    changesCheckout: gitSteps.length > 0 || undefined,
    commits: committing.length > 0 || undefined,
    subjects: subjects.every((subject) => subject !== undefined) ? subjects : undefined,
  };
}

function subjectOf({ git, command }: Step): string | undefined {
  const isKnown = git?.verb === "commit" && command?.args.every(({ known }) => known);
  return isKnown ? git.options.get("message")?.[0]?.trim().split("\n")[0] || undefined : undefined;
}

function targetOf(writes: readonly [EffectOf<"write">, ...EffectOf<"write">[]], tree: Tree, { blame }: Share): Target {
  const last = writes.at(-1) ?? writes[0];
  const { origin } = writes.findLast(({ how }) => how !== "edit") ?? last;
  const bytes = last.content && "bytes" in last.content && !last.step.git ? last.content.bytes : undefined;
  const fits =
    bytes &&
    bytes.length <= blame.repo.config.snapshots.maxFileSize &&
    writes.every(({ step }) => step.command?.certain !== false);
  const isMovedHere = origin && "tree" in origin && origin.tree.commonDir === tree.commonDir;
  return {
    path: relativeTo(tree.root, last.file),
    folder: last.folder,
    edit: writes.every(({ how }) => how === "edit") || undefined,
    byGit: writes.every(({ step }) => step.git) || undefined,
    expected: fits ? blame.contents.put(bytes) : undefined,
    origin: isMovedHere
      ? { tree: origin.tree.id, path: origin.path }
      : origin && "stash" in origin
        ? origin
        : undefined,
  };
}

/** Each with the commits that stay, so that only the rest need be packed. */
function droppedRefs(share: Share): { dropped: DroppedRef; kept: string[] }[] {
  const { runtime, commonDir } = share.visit.scope;
  const otherTips = (ref: string): string[] =>
    [...branchesOf(runtime, commonDir)].flatMap(([name, tip]) => (`refs/heads/${name}` === ref ? [] : [tip]));
  const found = effectsOf(share, "drop-commits", "move-ref", "take-stash", "remove-tree").flatMap(
    (effect): { dropped: DroppedRef; kept: string[] }[] => {
      switch (effect.kind) {
        case "drop-commits":
          return effect.orphaned.length > 0
            ? [{ dropped: { ref: effect.ref, tip: effect.tip }, kept: [`${effect.orphaned.at(-1)}^@`] }]
            : [];
        case "move-ref":
          return effect.how === "delete" && effect.from
            ? [{ dropped: { ref: effect.ref, tip: effect.from }, kept: otherTips(effect.ref) }]
            : [];
        case "take-stash": {
          const message = stashOf(runtime, commonDir).find(({ commit }) => commit === effect.commit)?.message;
          return effect.how === "apply"
            ? []
            : [{ dropped: { ref: "refs/stash", tip: effect.commit, message }, kept: [`${effect.commit}^1`] }];
        }
        default: {
          const { branch, commit }: Head =
            effect.tree.linked && effect.how === "remove" ? headOf(runtime, effect.tree) : {};
          const ref = branch === undefined ? "HEAD" : `refs/heads/${branch}`;
          return commit ? [{ dropped: { ref, tip: commit, root: effect.tree.root }, kept: otherTips("") }] : [];
        }
      }
    },
  );
  return uniqueBy(found, ({ dropped }) => `${dropped.ref} ${dropped.tip} ${dropped.root}`);
}
