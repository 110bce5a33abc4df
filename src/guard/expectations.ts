import path from "node:path";
import { changeTime } from "../ownership/blame.ts";
import type { Target, WatchedTree } from "../ownership/open-call.ts";
import type { Call } from "../predict/call.ts";
import type { EffectOf, Step } from "../predict/effect.ts";
import { predict } from "../predict/predict.ts";
import { effectsOf } from "../rules/facts.ts";
import type { Version } from "../store/contents.ts";
import { groupBy, unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { isWithin, relativeTo } from "../system/paths.ts";
import { SECOND } from "../system/time.ts";
import type { RepoEffects } from "./facts/index.ts";
import type { RepoContexts } from "./repo-context.ts";

export function expectationsIn(tree: Tree, inRepo: RepoEffects): WatchedTree {
  const isHere = (other: Tree | undefined): boolean => other?.root === tree.root;
  const gitSteps = inRepo.steps.filter(({ git }) => git?.changesCheckout && isHere(git.tree));
  const committing = gitSteps.filter(({ git }) => git?.commits);
  const subjects = committing.map(subjectOf);
  const writes = effectsOf(inRepo, "write").filter((write) => isHere(write.tree) && isWithin(write.file, tree.root));
  return {
    tree,
    // Only the last prediction for a path says what it will hold, but the first says how it is handled.
    targets: [...groupBy(writes, ({ file }) => file).values()].flatMap((same) => [
      ...replacedFolder(same, tree),
      targetOf(same, tree, inRepo),
    ]),
    discards: unique(
      effectsOf(inRepo, "discard", "hide").flatMap(({ work }) => (isHere(work.tree) ? [work.path] : [])),
    ),
    changesCheckout: gitSteps.length > 0 || undefined,
    commits: committing.length > 0 || undefined,
    subjects: subjects.every((subject) => subject !== undefined) ? subjects : undefined,
  };
}

function subjectOf({ git, command }: Step): string | undefined {
  const isKnown = git?.verb === "commit" && command?.args.every(({ known }) => known);
  return isKnown ? git.options.get("message")?.[0]?.trim().split("\n")[0] || undefined : undefined;
}

/** Where a file takes a folder's place, what was in the folder is written too. */
const replacedFolder = (writes: readonly EffectOf<"write">[], tree: Tree): Target[] =>
  writes.at(-1)?.folder
    ? []
    : writes
        .filter(({ folder }) => folder)
        .slice(0, 1)
        .map(({ file }) => ({ path: relativeTo(tree.root, file), folder: true }));

function targetOf(
  writes: readonly [EffectOf<"write">, ...EffectOf<"write">[]],
  tree: Tree,
  { blame }: RepoEffects,
): Target {
  const last = writes.at(-1) ?? writes[0];
  const { origin } = writes.findLast(({ how }) => how !== "edit") ?? last;
  const byGit = writes.every(({ step }) => step.git);
  const isCertain = writes.every(({ step }) => step.command?.certain !== false);
  const expected = (): string | undefined => {
    if (!last.content || !isCertain) return undefined;
    if ("blob" in last.content) return byGit ? last.content.blob : undefined;
    const fits = last.content.bytes.length <= blame.repo.config.snapshots.maxFileSize;
    return fits && !last.step.git ? blame.contents.put(last.content.bytes) : undefined;
  };
  const isMovedHere = origin && "tree" in origin && origin.tree.commonDir === tree.commonDir;
  return {
    path: relativeTo(tree.root, last.file),
    folder: last.folder,
    edit: writes.every(({ how }) => how === "edit") || undefined,
    byGit: byGit || undefined,
    expected: expected(),
    origin: isMovedHere
      ? { tree: origin.tree.id, path: origin.path }
      : origin && "stash" in origin
        ? origin
        : undefined,
  };
}

/** A file's times come from a clock that lags, by as much as this on the coarsest file systems. */
const FILE_CLOCK_LAG = 2 * SECOND;

/**
 * An edit's result was worked out from the file as it was when judged. Where another version may have been saved since,
 * it is worked out again from that one, or the edit would be credited with the difference.
 */
export function targetsAsSaved(
  { tree, targets }: WatchedTree,
  saved: ReadonlyMap<string, Version | null>,
  { call, contexts, inRepo }: { readonly call: Call; readonly contexts: RepoContexts; readonly inRepo: RepoEffects },
): readonly Target[] {
  const { contents, statuses } = inRepo.blame;
  const fileOf = (target: Target): string => path.join(tree.root, target.path);
  const doubtful = new Set(
    targets.filter(
      (target) =>
        target.edit &&
        target.expected !== undefined &&
        changeTime(fileOf(target)) > contexts.startedAt - FILE_CLOCK_LAG,
    ),
  );
  if (doubtful.size === 0) return targets;
  const given = new Map<string, Buffer>();
  for (const target of doubtful) {
    const version = saved.get(target.path);
    const bytes = version === null ? Buffer.alloc(0) : version && contents.read(version.blob);
    if (bytes) given.set(fileOf(target), bytes);
  }
  const writes = effectsOf(predict(call, { runtime: contexts.runtime, statuses, cwd: contexts.cwd, given }), "write");
  const results = new Map(writes.map(({ file, content }) => [file, content]));
  return targets.map((target) => {
    if (!doubtful.has(target)) return target;
    const content = given.has(fileOf(target)) ? results.get(fileOf(target)) : undefined;
    return { ...target, expected: content && "bytes" in content ? contents.put(content.bytes) : undefined };
  });
}
