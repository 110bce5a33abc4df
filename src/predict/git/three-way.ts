import path from "node:path";
import { unique } from "../../system/collections.ts";
import { type MergeResult, mergeInScratch, type ScratchFile } from "../../system/git/scratch-merge.ts";
import { withParents } from "../../system/paths.ts";
import type { Listing } from "../world/listing.ts";
import { ABSENT, exists, type FileState, ofEntry } from "../world/version.ts";
import { withWorkOnDisk } from "./files.ts";
import type { GitRun } from "./run.ts";

export interface MergedFiles {
  readonly files: Listing;
  readonly conflicts: readonly string[];
}

/** Merges the change from `base` to `theirs` into `ours`. Git is asked only where the two sides meet. */
export function threeWay(git: GitRun, base: Listing, ours: Listing, theirs: Listing): MergedFiles {
  const { world, repository } = git;
  const incoming = base.differing(theirs);
  const local = incoming.length === 0 ? [] : base.differing(ours);
  ours.load(incoming);
  theirs.load(local);
  const wanted = incoming.filter((file) => !git.checkout.same(ours.get(file), theirs.get(file)));
  const simple = ours.with(wanted.map((file) => [file, theirs.get(file)]));
  const ownChanges = local.filter((file) => ours.get(file).id !== theirs.get(file).id);
  const meeting = [...meet(wanted, ownChanges, base, theirs, ours), ...meet(ownChanges, wanted, base, ours, theirs)];
  if (meeting.length === 0) return { files: simple, conflicts: [] };

  // Where the merge combines a file with staged changes, the result keeps the work of the file on disk too.
  const held = withWorkOnDisk(
    git,
    ours,
    meeting.filter((file) => ours.get(file).work.length > 0),
  );
  const mixed = (file: string, bytes?: Buffer): FileState =>
    world.newVersion(bytes && { bytes }, [...held.get(file).work, ...theirs.get(file).work]);
  const result = mergedByGit(git, base, [ours, local], [theirs, incoming]);
  if (!result) git.loseTrack();
  const changes = new Map<string, FileState>();
  for (const { file, after, bytes } of result?.changes ?? []) {
    const { entry, work } = theirs.get(file);
    if (!after) changes.set(file, ABSENT);
    else
      changes.set(file, entry?.blob === after.blob ? ofEntry(repository.commonDir, after, work) : mixed(file, bytes));
  }
  const conflicts = result?.conflicts ?? unique(meeting);
  for (const file of conflicts) changes.set(file, mixed(file));
  // `-X ours` and `-X theirs` settle a conflict of lines, but not one over whether the file exists.
  const favours = git.args.values("strategy-option").some(({ text }) => text === "ours" || text === "theirs");
  const stopping = favours ? conflicts.filter((file) => !ours.has(file) || !theirs.has(file)) : conflicts;
  return { files: (result ? ours : simple).with(changes), conflicts: stopping };
}

/** Files, and the paths on which they differ from the base. */
type Side = readonly [Listing, readonly string[]];

function mergedByGit(git: GitRun, start: Listing, left: Side, right: Side): MergeResult | undefined {
  const base = described(git, start, [...start.changes.keys()]);
  const [ours, theirs] = [described(git, ...left), described(git, ...right)];
  return base && ours && theirs && mergeInScratch(git.repository.objects, { commit: start.base, base, ours, theirs });
}

/** The paths of one side that the other changes too, turns into a folder, or may have moved with their folder. */
function meet(
  files: readonly string[],
  others: readonly string[],
  base: Listing,
  side: Listing,
  other: Listing,
): string[] {
  const changed = new Set(others);
  const thinned = new Set(
    others.filter((file) => !exists(other.get(file))).flatMap((file) => withParents(file).slice(0, -1)),
  );
  return files.filter(
    (file) =>
      withParents(file).some((part) => changed.has(part)) ||
      (thinned.has(path.posix.dirname(file)) && side.has(file) && !base.has(file)),
  );
}

/** Undefined when some content cannot be foreseen. */
function described({ world }: GitRun, listing: Listing, files: readonly string[]): ScratchFile[] | undefined {
  const all = files.map((file) => {
    const version = listing.get(file);
    const content = exists(version) ? (version.entry ?? world.bytesOf(version)) : undefined;
    return exists(version) && !content ? undefined : { file, content };
  });
  return all.every((each) => each !== undefined) ? all : undefined;
}
