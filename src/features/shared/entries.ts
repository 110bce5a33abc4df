// Index entries, for the commands that must leave everybody else's staged work as it is.

import type { Blame, Subject } from "../../ownership/blame.ts";
import { merged } from "../../ownership/lines/merge.ts";
import { type IsChosen, withoutWorkOf } from "../../ownership/lines/split.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { unique } from "../../system/collections.ts";
import type { ChangedPath } from "../../system/git/compare.ts";
import { storeAsAdded } from "../../system/git/convert.ts";
import type { DirtyPath, Entry } from "../../system/git/dirty-paths.ts";
import type { Git } from "../../system/git/run.ts";
import { coreSetting, type Tree } from "../../system/git/trees.ts";
import { allMarks } from "./work.ts";

/** Writes a version into the repository as `git add` would store it. */
export function asStored(
  git: Git,
  blame: Blame,
  { tree, path }: Pick<Subject, "tree" | "path">,
  version: Version | null,
): Entry | null {
  const input = version && blame.contents.read(version.blob);
  if (!version || !input) return version;
  const keepsBit =
    version.mode !== "120000" &&
    coreSetting(tree.commonDir, "filemode") === "false" &&
    blame.base(tree, path)?.mode === "100755";
  return { mode: keepsBit ? "100755" : version.mode, blob: storeAsAdded(git, path, input, version.mode) };
}

export const indexEntry = (dirty: DirtyPath | undefined, base: Entry | null): Entry | null =>
  dirty?.staged ? (dirty.index ?? null) : base;

/** What is staged for a path, less the chosen work. Undefined where that cannot be taken out. */
export function stagedWithout(
  git: Git,
  blame: Blame,
  tree: Tree,
  path: string,
  isChosen: IsChosen,
): Entry | null | undefined {
  const dirty = blame.statuses.of(tree).dirty.get(path);
  const base = blame.base(tree, path);
  const subject = { tree, path, layer: "staged" } as const;
  const marks = dirty?.staged ? allMarks(blame, subject) : [];
  if (marks.every(isChosen)) return base;
  if (!marks.some(isChosen)) return indexEntry(dirty, base);
  const split = withoutWorkOf(blame.contents, blame.weave(subject), isChosen);
  return split.tangles ? undefined : asStored(git, blame, subject, split.version);
}

/** The sessions whose work stays in a path's index entry once the chosen work is out. */
export function stagedOwnersWithout(blame: Blame, tree: Tree, path: string, isChosen: IsChosen): string[] {
  const marks = blame.marks({ tree, path, layer: "staged" }).filter((mark) => !isChosen(mark));
  return unique(marks.flatMap((mark) => mark.by));
}

/** A path's index entry once the chosen work is that of `after`. What others have staged of it stays staged on top. */
export function stagedOver(
  git: Git,
  blame: Blame,
  tree: Tree,
  { file, before, after }: ChangedPath,
  isChosen: IsChosen,
): Entry | null {
  const dirty = blame.statuses.of(tree).dirty.get(file);
  if (!dirty?.staged || dirty.submodule || !blame.isWork({ tree, path: file })) return after ?? null;
  const staged = indexEntry(dirty, null);
  const theirs = stagedWithout(git, blame, tree, file, isChosen);
  const both = merged(blame.contents, before ?? null, theirs === undefined ? staged : theirs, after ?? null);
  if (both === undefined) return staged;
  return sameVersion(both, after) ? both : asStored(git, blame, { tree, path: file }, both);
}
