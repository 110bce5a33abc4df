// What a commit of somebody's work alone would hold.

import { join } from "node:path";
import type { Blame, Subject } from "../../ownership/blame.ts";
import { isLitter } from "../../ownership/generated.ts";
import { type IsChosen, onlyWorkOf } from "../../ownership/lines/split.ts";
import type { Mark } from "../../ownership/lines/weave.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import type { DirtyPath } from "../../system/git/dirty-paths.ts";
import { gitDirOf, type Head, headOf, type Tree, treeOf } from "../../system/git/trees.ts";
import { isUnder, lstat } from "../../system/paths.ts";
import { checkedPart } from "../shared/formats.ts";
import type { NamedOwner, Requester } from "../shared/requester.ts";
import { allMarks, dirtyIn, marksOnPath, type NamedTangle, namedTangles, ownersOf, withDoubt } from "../shared/work.ts";

export interface Selection {
  /** With none, the whole tree. */
  readonly paths: readonly string[];
  readonly isChosen: IsChosen;
  /** Everybody's work is chosen. */
  readonly all?: boolean;
  /** No other file is taken, whoever has changed it. */
  readonly only?: ReadonlySet<string>;
  readonly amend?: boolean;
}

export interface PlannedFile {
  readonly path: string;
  readonly base: Version | null;
  /** What the commit gets. For a tangled file it is the whole, for showing only. */
  readonly version: Version | null;
  /** The file as it stands, some of its lines, what the index has, or a submodule's HEAD. */
  readonly source: "file" | "lines" | "index" | "submodule";
  readonly layer: Subject["layer"];
  readonly marks: readonly Mark[];
  readonly presumed: boolean;
  readonly sharedWith: readonly NamedOwner[];
  readonly tangles: readonly NamedTangle[];
  /** The line at which the caller's part alone would not parse. */
  readonly brokenAt?: number;
}

export interface CommitPlan {
  readonly tree: Tree;
  readonly head: Head;
  readonly files: readonly PlannedFile[];
  /** The selected files in which nothing is chosen. */
  readonly left: readonly { readonly path: string; readonly owners: readonly NamedOwner[] }[];
}

export const plannedFile = ({ files }: CommitPlan, path: string): PlannedFile | undefined =>
  files.find((file) => file.path === path);

export function planCommit(who: Requester, blame: Blame, tree: Tree, selection: Selection): CommitPlan {
  const head = headOf(who.scope.runtime, tree);
  const dirty = dirtyIn(blame, tree, selection.paths);
  const files = dirty.flatMap((entry) => planFile(who, blame, tree, entry, selection) ?? []);
  const planned = new Set(files.map(({ path }) => path));
  const left = dirty
    .filter(({ path, submodule }) => !submodule && !planned.has(path) && blame.isWork({ tree, path }))
    .map(({ path }) => ({ path, owners: ownersOf(who, marksOnPath(blame, tree, path)) }));
  return { tree, head, files, left: left.filter(({ owners }) => owners.length > 0) };
}

function planFile(
  who: Requester,
  blame: Blame,
  tree: Tree,
  entry: DirtyPath,
  { isChosen, paths, all, only }: Selection,
): PlannedFile | undefined {
  const { path } = entry;
  if (only && !only.has(path)) return undefined;
  const plain = {
    path,
    base: entry.head ?? null,
    layer: "file" as const,
    marks: [],
    presumed: false,
    sharedWith: [],
    tangles: [],
  };
  // Nothing records who moved a submodule, so it goes along only when asked for.
  if (entry.submodule) {
    const isAsked = all || paths.some((folder) => isUnder(folder, path));
    const version = submoduleVersion(who, tree, entry);
    return isAsked && !sameVersion(version, plain.base) ? { ...plain, version, source: "submodule" } : undefined;
  }
  if (entry.untracked && isLitter(path) && !all && !paths.includes(path)) return undefined;
  // A generated file belongs to nobody and is no use in parts, so it goes whole with anybody who may have changed it.
  const isWork = blame.isWork({ tree, path });
  // What is presumed of several, or in doubt, is for any of them who names the file.
  const isShareable = (mark: Mark): boolean => !isWork || (mark.presumed === true && paths.includes(path));
  const mayBeChosen = withDoubt(isChosen);
  const isOwned: IsChosen = (mark) =>
    isChosen(mark) || (isShareable(mark) && mark.by.some((id) => mayBeChosen({ ...mark, by: [id] })));
  // A formatter's layout goes with the rest of the file.
  const isTaken: IsChosen = (mark) => isOwned(mark) || (mark.cosmetic === true && mayBeChosen(mark));
  const subject = (["file", "staged"] as const)
    .map((layer): Subject => ({ tree, path, layer }))
    .find((candidate) => blame.marks(candidate).some(isOwned));
  if (!subject) return undefined;
  const marks = blame.marks(subject).filter(isTaken);
  const source = subject.layer === "file" ? "file" : "index";
  const whole = {
    ...plain,
    version: blame.question(subject).content,
    source,
    layer: subject.layer,
    marks,
    presumed: marks.some(({ presumed }) => presumed),
  } as const;
  const others = isWork ? allMarks(blame, subject).filter((mark) => !isTaken(mark)) : [];
  if (others.length === 0) return whole;
  const split = onlyWorkOf(blame.contents, blame.weave(subject), isTaken);
  const shared = { ...whole, source: "lines", sharedWith: ownersOf(who, others) } as const;
  if (split.tangles) return { ...shared, tangles: namedTangles(who, path, split.tangles) };
  return {
    ...shared,
    version: split.version,
    ...checkedPart(blame.contents, path, split.version, [whole.version, plain.base]),
  };
}

/** The commit that it has checked out or, where it is not checked out, the one that is staged. */
function submoduleVersion({ scope }: Requester, tree: Tree, { path, index }: DirtyPath): Version | null {
  const root = join(tree.root, path);
  if (!lstat(root)) return null;
  const gitDir = gitDirOf(root);
  const commit = gitDir && headOf(scope.runtime, treeOf(root, gitDir)).commit;
  return commit ? { mode: "160000", blob: commit } : (index ?? null);
}
