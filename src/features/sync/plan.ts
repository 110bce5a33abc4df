// What becomes of a tree's files and index when its branch moves under everybody's uncommitted work.
import { join } from "node:path";
import type { Blame } from "../../ownership/blame.ts";
import type { Sync } from "../../store/syncs.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { unique } from "../../system/collections.ts";
import { type ChangedPath, changesBetween, foldersAt, renamesIn } from "../../system/git/compare.ts";
import type { Entry } from "../../system/git/dirty-paths.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { lstat, namesIn } from "../../system/paths.ts";
import { inDiskForm } from "../saved/saved-version.ts";
import { indexEntry } from "../shared/entries.ts";
import type { Requester } from "../shared/requester.ts";
import type { Rewrite } from "../shared/rewrite.ts";
import { type NamedTangle, ownersOf } from "../shared/work.ts";
import { asEntry, carried, carriedWeave, clashesIn } from "./carry.ts";
import { Conflict } from "./replay.ts";

export interface ShiftPlan {
  /** The paths that the two commits differ in. */
  readonly changes: readonly ChangedPath[];
  /** Those of them with uncommitted work. Git sees to the others. */
  readonly files: readonly CarriedFile[];
}

export interface CarriedFile extends Rewrite {
  /** Its lines before, for the way back. */
  readonly was: Rewrite["weave"];
  readonly index: { readonly from: Entry | null; readonly to: Entry | null };
  /** Who has staged something in it. */
  readonly stagers?: readonly string[];
}

/** Throws `Conflict` where uncommitted work is in the way. `resumed` has the files of a move that was cut off. */
export function planShift(who: Requester, blame: Blame, tree: Tree, { from, to, underWay: resumed }: Sync): ShiftPlan {
  const git = gitIn(who.scope.runtime, tree);
  const { contents } = blame;
  const { dirty } = blame.statuses.of(tree);
  const changes = changesBetween(git, from, to);
  const at = (name: string): string => join(tree.root, name);
  const isSubmodule = ({ before, after }: ChangedPath): boolean => [before?.mode, after?.mode].includes("160000");
  const added = changes.filter((change) => !change.before && !isSubmodule(change) && lstat(at(change.file)));
  const folders = added.filter(({ file }) => lstat(at(file))?.isDirectory());
  const tracked = foldersAt(
    git,
    from,
    folders.map(({ file }) => file),
  );
  // Git would write over what it ignores without a word.
  const clashes: NamedTangle[] = folders
    .filter(({ file }) => !tracked.has(file) && namesIn(at(file)).length > 0)
    .map(({ file }) => ({ path: file, with: ownersOf(who, [{ by: [] }]) }));
  const inTheWay = new Set(added.filter((change) => !folders.includes(change)));
  const touched = changes.filter((change) => !isSubmodule(change) && (dirty.has(change.file) || inTheWay.has(change)));
  const renames = touched.some(({ after }) => !after) ? renamesIn(git, from, to) : new Map<string, string>();
  const written = new Map(resumed?.files);
  const byPath = new Map(changes.map((change) => [change.file, change]));
  const onDisk = (path: string, version: Entry | undefined): Version | null =>
    inDiskForm(contents, tree, [{ path, version: version ?? null }])[0]?.version ?? null;

  /** The work in `source` goes to `path`, which is another where the new commit has renamed the file. */
  const carry = (source: string, path: string): CarriedFile[] => {
    const [before, after] = [byPath.get(source)?.before, byPath.get(path)?.after];
    const subject = { tree, path: source, layer: "file" } as const;
    const [now, weave] = [blame.question(subject).content, blame.weave(subject)];
    const bases = { before: onDisk(source, before), after: onDisk(path, after) };
    // A kill may have come between moving the old file aside and putting the new one there.
    const isWritten = written.has(path) && source === path && (!now || sameVersion(now, written.get(path)));
    const version = isWritten ? (written.get(path) ?? null) : carried(contents, now, bases);
    if (version === undefined) clashes.push(...clashesIn(who, contents, source, weave, bases));
    const index = indexEntry(dirty.get(source), before ?? null);
    const stored = { before: before ?? null, after: after ?? null };
    const staged = carried(contents, index, stored);
    const stagedSubject = { ...subject, layer: "staged" } as const;
    if (staged === undefined && version !== undefined)
      clashes.push(...clashesIn(who, contents, source, blame.weave(stagedSubject), stored));
    if (version === undefined || staged === undefined) return [];
    const isStaged = !sameVersion(staged, stored.after);
    const file = {
      path,
      to: version,
      weave: carriedWeave(contents, weave, version, stored.after),
      base: stored.after,
      stagers: isStaged ? unique(blame.marks(stagedSubject).flatMap(({ by }) => by)) : undefined,
    };
    const entry = isStaged ? asEntry(git, contents, staged) : stored.after;
    if (source === path) return [{ ...file, from: now, was: weave, index: { from: index, to: entry } }];
    return [
      { path: source, from: now, to: null, weave: [], base: null, was: weave, index: { from: index, to: null } },
      { ...file, from: null, was: [], index: { from: null, to: entry } },
    ];
  };
  const files = touched.flatMap(({ file }) => {
    const renamed = renames.get(file);
    return carry(file, renamed !== undefined && lstat(at(file)) && !lstat(at(renamed)) ? renamed : file);
  });
  if (clashes.length === 0) return { changes, files };
  const hint =
    "Its owner can commit that work, take it out, or go with it to another tree: `cotenant worktree move BRANCH`.";
  throw new Conflict("uncommitted work conflicts with the new commits", hint, clashes);
}
