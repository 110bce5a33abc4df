import path from "node:path";
import { namedIn } from "../ownership/named-paths.ts";
import type { Bounds, Content, EffectOf, Step } from "../predict/effect.ts";
import { effectsOf } from "../rules/facts.ts";
import type { Area, CallInTree, Target } from "../store/records.ts";
import { plainVersion, type Version } from "../store/version.ts";
import { groupBy, unique, uniqueBy } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { isWithin, lstat, relativeTo } from "../system/paths.ts";
import type { RepoEffects } from "./facts/index.ts";

export function expectationsIn(tree: Tree, inRepo: RepoEffects): CallInTree {
  const isHere = (other: Tree | undefined): boolean => other?.root === tree.root;
  const gitSteps = inRepo.steps.filter(({ git }) => git?.changesCheckout && isHere(git.tree));
  const committing = gitSteps.filter(({ git }) => git?.commits);
  const subjects = committing.map(subjectOf);
  const writes = effectsOf(inRepo, "write").filter((write) => isHere(write.tree) && isWithin(write.file, tree.root));
  const predicted = writes.flatMap(({ file, content, step }) =>
    content && !step.git ? relativeTo(tree.root, file) : [],
  );
  inRepo.blame.contents.ignored.load(tree, predicted, inRepo.blame.statuses.peek(tree));
  return {
    tree,
    // Only the last prediction for a path says what it will hold, but the first says how it is handled.
    targets: [...groupBy(writes, ({ file }) => file).values()].flatMap((same) => [
      ...replacedFolder(same, tree),
      targetOf(same, tree, inRepo),
    ]),
    discards: unique(
      effectsOf(inRepo, "discard", "hide").flatMap(({ work }) =>
        // Saving all of a crowd would take seconds, and its maker can fill it again.
        isHere(work.tree) && !inRepo.blame.filledBy(work) ? [work.path] : [],
      ),
    ),
    changesCheckout: gitSteps.length > 0 || undefined,
    commits: committing.length > 0 || undefined,
    subjects: subjects.every((subject) => subject !== undefined) ? subjects : undefined,
  };
}

function subjectOf({ git, command }: Step): string | undefined {
  const isKnown = git?.verb === "commit" && command?.args.every(({ known }) => known);
  const subject = isKnown ? git.options.get("message")?.[0]?.trim().split("\n")[0] : undefined;
  return subject ? shortHash(subject) : undefined;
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
  const { contents, repo } = blame;
  const edit = writes.every(({ how }) => how === "edit");
  const stored = (content: Content | null | undefined): Version | null | undefined => {
    if (!content || !isCertain) return content === null ? null : undefined;
    if ("blob" in content) return byGit ? { blob: content.blob, mode: "100644" } : undefined;
    const fits = content.bytes.length <= repo.config.snapshots.maxFileSize;
    return fits && !last.step.git ? { blob: contents.put(content.bytes, last.file), mode: "100644" } : undefined;
  };
  const to = last.how === "remove" && isCertain ? null : stored(last.content);
  const isMovedHere = origin && "tree" in origin && origin.tree.commonDir === tree.commonDir;
  return {
    path: relativeTo(tree.root, last.file),
    folder: last.folder,
    edit: edit || undefined,
    byGit: byGit || undefined,
    from: edit && to ? stored(writes[0].before) : undefined,
    to,
    origin: isMovedHere
      ? { tree: origin.tree.id, path: origin.path }
      : origin && "stash" in origin
        ? origin
        : undefined,
  };
}

/** A prediction knows no mode, and one for a whole file starts from the version that the snapshot saved. */
export function withSaved(target: Target, saved: Version | null | undefined): Target {
  if (saved === undefined || target.folder) return target;
  const { from = plainVersion(saved), to } = target;
  const mode = saved?.mode ?? "100644";
  return { ...target, from: from && { ...from, mode }, to: to && { ...to, mode } };
}

const INTERPRETER = /^(node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|[bdz]?a?sh|pwsh)$/;

/** What is known of where these programs write in a tree. */
export function reachOf(
  tree: Tree,
  programs: readonly EffectOf<"opaque">[],
  fallbackCwd: string,
): Pick<CallInTree, "opaque" | "bounded" | "named" | "writes" | "fixes"> {
  if (programs.length === 0) return {};
  const unbounded = programs.filter(({ bounds }) => !bounds);
  const areas = (kind: keyof Bounds): Area[] =>
    uniqueBy(
      programs.flatMap(({ bounds }) => bounds?.[kind] ?? []),
      (area) => JSON.stringify(area),
    )
      .filter((area) => isWithin(area.path, tree.root))
      .map((area) => ({ ...area, path: relativeTo(tree.root, area.path) }));
  return {
    opaque: true,
    bounded: unbounded.length === 0 || undefined,
    named: namedPaths(tree, unbounded, fallbackCwd),
    writes: areas("writes"),
    fixes: areas("fixes"),
  };
}

/** The script that an interpreter runs is read and not written, and the person may be editing it meanwhile. */
function namedPaths(tree: Tree, programs: readonly EffectOf<"opaque">[], fallbackCwd: string): string[] {
  return programs.flatMap(({ cwd = fallbackCwd, step: { command } }) => {
    const words = [...(command?.args ?? []), ...(command?.stdin ? [command.stdin] : [])].map(({ text }) => text);
    const isScript = (word: string): boolean => word.length < 256 && lstat(path.resolve(cwd, word))?.isFile() === true;
    const first = words.find((word) => !word.startsWith("-") && word !== "run");
    const script =
      first !== undefined && INTERPRETER.test(command?.program ?? "") && isScript(first) ? first : undefined;
    return namedIn(
      tree,
      cwd,
      words.filter((word) => word !== script),
    );
  });
}
