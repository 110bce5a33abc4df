// One tree before and after a call, side by side.
import path from "node:path";
import { type Contents, sameVersion, type Version } from "../store/contents.ts";
import { type ChangeEntry, inOrderSeen, isExact, isLink, type Link } from "../store/history.ts";
import type { JournalEntry } from "../store/journal.ts";
import { type Manifest, readManifest, type SavedFile } from "../store/manifest.ts";
import { plainVersion, snapshotTree } from "../store/snapshot.ts";
import { groupBy, lazy, unique } from "../system/collections.ts";
import { gitIn } from "../system/git/head.ts";
import { entriesAt } from "../system/git/objects.ts";
import type { Tree } from "../system/git/trees.ts";
import { type Blame, changeTime } from "./blame.ts";
import { type RunningCall, type Target, targetFor, type WatchedTree } from "./open-call.ts";

/** A call that is being closed. */
export interface Ending {
  readonly blame: Blame;
  readonly call: RunningCall;
  /** Other sessions' calls that are still running. */
  readonly others: readonly RunningCall[];
  /** What the journal has gained since the call began. */
  readonly meanwhile: readonly JournalEntry[];
  /** Its end was never reported, so it may have been denied and never run. */
  readonly unreported: boolean;
  /** Undefined where the client does not say. */
  readonly succeeded?: boolean;
}

export interface Aftermath {
  readonly watched: WatchedTree;
  readonly tree: Tree;
  /** Absent for an edit, which looks at its own files alone. */
  readonly before?: Manifest;
  readonly after?: Manifest;
  readonly files: readonly ChangedFile[];
}

export interface ChangedFile {
  readonly path: string;
  readonly target?: Target;
  /** When the call began. */
  readonly atStart: Version | null;
  /** The last that another call has recorded of it since. */
  readonly recorded?: Link;
  /** What the first such call found, if it began after this one and all that they recorded is exactly their own. */
  readonly handedOn?: Version | null;
  /** The last version that is known to be none of this call's doing. */
  readonly was: Version | null;
  readonly now: Version | null;
}

/** Undefined if the snapshot from before the call is gone, since nothing can then be told. */
export function aftermathOf(ending: Omit<Ending, "others">, watched: WatchedTree): Aftermath | undefined {
  const { contents, statuses } = ending.blame;
  const { tree, manifest, targets } = watched;
  if (manifest === undefined) return { watched, tree, files: changedFiles(ending, watched, new Map(watched.files)) };
  const before = readManifest(contents, manifest);
  if (!before) return undefined;
  const { id, session, what } = ending.call;
  const askedAt = Date.now() + 1;
  const { manifest: after } = snapshotTree(
    contents,
    tree,
    { id: `${id}-end`, session, before: `the end of ${what}` },
    {
      status: statuses.of(tree),
      first: savedFirst(targets),
      onlyIfNew: true,
    },
  );
  return {
    watched,
    tree,
    before,
    after,
    files: changedFiles(ending, watched, before.files, { before, after, askedAt }),
  };
}

export const linksIn = (entries: readonly JournalEntry[], tree: Tree): Link[] =>
  entries.filter(isLink).filter((link) => link.tree === tree.id);

/**
 * What other calls recorded while the tree was looked at is left to them. Where this call's own write is known it must
 * still be recorded, and the file is looked at again, so that the last record is not the older one.
 */
export function inLightOf(late: readonly JournalEntry[], aftermath: Aftermath, contents: Contents): Aftermath {
  const latest = new Map(linksIn(late, aftermath.tree).map((link) => [link.path, link]));
  const files = aftermath.files.flatMap((file) => {
    const recorded = latest.get(file.path);
    if (!recorded) return [file];
    if (file.target?.expected === undefined) return [];
    return [{ ...file, recorded, was: recorded.after, now: contents.save(path.join(aftermath.tree.root, file.path)) }];
  });
  return { ...aftermath, files };
}

/** Enough for any command that names its files. */
const MOST_SAVED_FIRST = 2000;

/** The files that a call writes itself. They may be clean or ignored, and so in no dirty set. */
export const savedFirst = (targets: readonly Target[]): string[] =>
  unique(targets.filter(({ folder, byGit }) => !folder && !byGit).map((target) => target.path)).slice(
    0,
    MOST_SAVED_FIRST,
  );

/** The whole dirty set at both ends of a shell call. */
interface WholeTree {
  readonly before: Manifest;
  readonly after: Manifest;
  /** When git was asked for its status, by the real clock. It is rounded up, so nothing from before can seem later. */
  readonly askedAt: number;
}

function changedFiles(
  { blame, call, meanwhile, succeeded }: Omit<Ending, "others">,
  watched: WatchedTree,
  started: Manifest["files"],
  whole?: WholeTree,
): ChangedFile[] {
  const { tree } = watched;
  const clockWentBack = blame.repo.runtime.now() < call.startedAt;
  // What a slow hook saw before this call began is older than the call's own snapshot.
  const isNews = ({ at }: Link): boolean => at >= call.startedAt || clockWentBack;
  const recorded = groupBy(linksIn(meanwhile, tree).filter(isNews), (link) => link.path);
  const names = unique([...started.keys(), ...(whole ? [...whole.after.files.keys(), ...recorded.keys()] : [])]);
  const oldHead = lazy(() =>
    entriesAt(
      gitIn(blame.repo.runtime, tree),
      whole?.before.head.commit,
      names.filter((name) => !started.has(name)),
    ),
  );
  const wasClean = (name: string): Version | null => {
    const dirty =
      whole?.before.head.commit === whole?.after.head.commit ? blame.statuses.of(tree).dirty.get(name) : undefined;
    return (dirty ? dirty.head : oldHead().get(name)) ?? null;
  };
  /** A filter may stand between git's blob and the file, so the blob counts only where the index has it and the file differs. */
  const confirmed = (target: Target | undefined, current: SavedFile | null): Target | undefined => {
    if (!target?.byGit || target.expected === undefined) return target;
    const dirty = blame.statuses.of(tree).dirty.get(target.path);
    const hasChangedSince = whole !== undefined && changeTime(path.join(tree.root, target.path)) > whole.askedAt;
    const indexed = dirty ? dirty.index : hasChangedSince ? blame.base(tree, target.path) : undefined;
    const isOvertaken = (dirty?.unstaged || hasChangedSince) && indexed?.blob === target.expected;
    const hasChanged = !isUnchanged(started.get(target.path), current);
    return succeeded && isOvertaken && hasChanged ? target : { ...target, expected: undefined };
  };
  return names.flatMap((name): ChangedFile[] => {
    const file = path.join(tree.root, name);
    const current = whole?.after.files.has(name) ? (whole.after.files.get(name) ?? null) : blame.contents.save(file);
    const links = inOrderSeen(recorded.get(name) ?? []);
    const [first, entry] = [links[0], links.at(-1)];
    const target = confirmed(targetFor(watched, name), current);
    // A write that has worked and left no sign was undone before its end could be reported.
    const hasWritten =
      succeeded && target?.expected !== undefined && target.expected !== started.get(name)?.blob && !watched.opaque;
    if (!entry && !hasWritten && started.has(name) && isUnchanged(started.get(name), current)) return [];
    // A file can turn dirty with no write, when HEAD, the index or the ignore rules change around it.
    if (!entry && !target && !started.has(name) && changeTime(file) < call.clock) return [];
    const atStart = started.has(name)
      ? plainVersion(started.get(name))
      : first?.type === "change"
        ? first.before
        : wasClean(name);
    const [was, now] = [entry ? entry.after : atStart, plainVersion(current)];
    // Unless it has failed, a predicted write may have been made and overwritten.
    const needsSign = succeeded === false || target?.expected === undefined;
    if (needsSign && leadsExactly(links, atStart, now)) return [];
    const mayBeOwn = hasWritten || (target !== undefined && !sameVersion(atStart, now));
    const isFollowed = first?.type === "change" && first.since >= call.startedAt && links.every(isExactChange);
    const handedOn = isFollowed ? first.before : undefined;
    return sameVersion(was, now) && !mayBeOwn
      ? []
      : [{ path: name, target, atStart, recorded: entry, handedOn, was, now }];
  });
}

const isExactChange = (link: Link): link is ChangeEntry => link.type === "change" && isExact(link);

/** Others' known writes make up all the way between two versions. */
const leadsExactly = (links: readonly Link[], from: Version | null, to: Version | null): boolean =>
  links.length > 0 &&
  sameVersion(links.at(-1)?.after, to) &&
  links.every(
    (link, index) => isExactChange(link) && sameVersion(link.before, index > 0 ? links[index - 1]?.after : from),
  );

/** One of the two may have been skipped, and is then known by its size and times alone. */
const isUnchanged = (a: SavedFile | null | undefined, b: SavedFile | null): boolean =>
  sameVersion(a, b) || (a?.stat !== undefined && a.stat === b?.stat);
