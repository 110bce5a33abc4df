import { groupBy, unique } from "../base/collections.ts";
import { isWithin, relativeTo } from "../base/paths.ts";
import type { EffectOf, Step } from "../effects/effect.ts";
import type { Tree } from "../git/trees.ts";
import type { Target, WatchedTree } from "../ownership/open-call.ts";
import { effectsOf } from "../rules/facts.ts";
import type { Share } from "./facts/index.ts";

export function expectationsIn(tree: Tree, share: Share): WatchedTree {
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
