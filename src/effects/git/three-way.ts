import path from "node:path";
import { mergeInScratch, type ScratchFile } from "../../git/scratch-merge.ts";
import type { Listing } from "../world/listing.ts";
import { withParents } from "../world/objects.ts";
import { ABSENT, exists, ofEntry, type Version } from "../world/version.ts";
import type { Invocation } from "./invocation.ts";

export interface Merged {
  readonly files: Listing;
  readonly conflicts: readonly string[];
}

/** Merges the change from `base` to `theirs` into `ours`. Git is asked only where the two sides meet. */
export function threeWay(git: Invocation, base: Listing, ours: Listing, theirs: Listing): Merged {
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

  const mixed = (file: string, bytes?: Buffer): Version =>
    world.newVersion(bytes && { bytes }, [...ours.get(file).work, ...theirs.get(file).work]);
  const [start, left, right] = [
    described(git, base, [...base.changes.keys()]),
    described(git, ours, local),
    described(git, theirs, incoming),
  ];
  const favours = git.args.values("strategy-option").some(({ text }) => text === "ours" || text === "theirs");
  const result =
    start &&
    left &&
    right &&
    mergeInScratch(repository.objects, { commit: base.base, base: start, ours: left, theirs: right });
  if (!result) git.loseTrack();
  const conflicts = result ? result.conflicts : [...new Set(meeting)];
  const changes = new Map<string, Version>();
  for (const { file, after, bytes } of result?.changes ?? []) {
    const whole = after && theirs.get(file).entry?.blob === after.blob;
    changes.set(
      file,
      !after ? ABSENT : whole ? ofEntry(repository.commonDir, after, theirs.get(file).work) : mixed(file, bytes),
    );
  }
  for (const file of conflicts) changes.set(file, mixed(file));
  const stopping = favours ? conflicts.filter((file) => !ours.has(file) || !theirs.has(file)) : conflicts;
  return { files: (result ? ours : simple).with(changes), conflicts: stopping };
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
function described({ world }: Invocation, listing: Listing, files: readonly string[]): ScratchFile[] | undefined {
  const all = files.map((file) => {
    const version = listing.get(file);
    const content = exists(version) ? (version.entry ?? world.bytesOf(version)) : undefined;
    return exists(version) && !content ? undefined : { file, content };
  });
  return all.every((each) => each !== undefined) ? all : undefined;
}
