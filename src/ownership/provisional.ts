// A call may be about to write a file that another, still running, has changed. Afterwards the two changes could not be
// told apart, so the first is recorded now. Whether it cost anybody work is looked into when its own call ends.
import { join } from "node:path";
import { noteActivity } from "../sessions/activity.ts";
import { sameVersion, type Version } from "../store/contents.ts";
import { type ChangeEntry, isLink, isProvisional, record } from "../store/history.ts";
import type { Manifest } from "../store/manifest.ts";
import { plainVersion } from "../store/snapshot.ts";
import { groupBy, unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { type Aftermath, type Ending, linksIn } from "./aftermath.ts";
import type { Blame } from "./blame.ts";
import {
  accountsFor,
  presumedOf,
  type RunningCall,
  scriptsIn,
  suspectsFor,
  versionAtStart,
  type WatchedTree,
  watchedIn,
  writersOf,
} from "./open-call.ts";

/** `saved` is what the snapshot before the new call holds. `blame` has read nothing from before that began, at `savedAt`. */
export function recordProvisionally(
  blame: Blame,
  watched: WatchedTree,
  saved: Manifest["files"],
  savedAt: number,
): void {
  const { tree, targets } = watched;
  const beingWritten = blame.running().flatMap((call) => watchedIn(call, tree)?.targets ?? []);
  const paths = unique([...targets, ...beingWritten].map(({ path }) => path)).filter((path) => saved.has(path));
  // Set after a newer record, what was saved would read as that change being undone.
  const isOutdated = ({ path, after }: ChangeEntry): boolean =>
    (blame.history(tree, path).findLast(isLink)?.at ?? 0) >= savedAt &&
    !sameVersion(blame.contents.look(join(tree.root, path)), after);
  const changes = paths
    .flatMap((path) => changeSoFar(blame, tree, path, plainVersion(saved.get(path))) ?? [])
    .filter((change) => !isOutdated(change));
  record(blame.repo, changes);
  const touches = changes.flatMap(({ by, path }) => by.map((id) => ({ id, path })));
  for (const [id, own] of groupBy(touches, ({ id }) => id))
    noteActivity(
      blame.repo,
      id,
      tree.root,
      own.map(({ path }) => path),
    );
}

function changeSoFar(blame: Blame, tree: Tree, path: string, after: Version | null): ChangeEntry | undefined {
  const calls = blame.runningSinceBefore(tree, path);
  const suspects = lastingSuspects(calls, tree, path, after);
  const witnesses = suspects.length > 0 ? suspects : calls.filter(({ destructive }) => destructive);
  const [first] = witnesses.toSorted((a, b) => a.startedAt - b.startedAt);
  if (!first) return undefined;
  const before = lastKnown(blame, first, tree, path);
  if (sameVersion(before, after)) return undefined;
  const about = { at: blame.repo.runtime.now(), since: first.startedAt, call: first.id, tree: tree.id, path };
  const isUnclaimed = writersOf(suspects, tree, path).length === 0;
  const wipers = isUnclaimed ? lateWipers(blame, calls, tree, path, after) : [];
  const authors = suspects.length > 0 ? presumedOf([...suspects, ...wipers]) : { by: [] };
  return { type: "change", ...about, ...authors, before, after, mayBeFormatting: true, provisional: true };
}

/**
 * A lone writer that was to leave something else may never have run, or the person has saved as well. Its own lines
 * are known when it ends, and a presumption would give it the rest for good.
 */
function lastingSuspects(
  calls: readonly RunningCall[],
  tree: Tree,
  path: string,
  content: Version | null,
): RunningCall[] {
  const suspects = suspectsFor(calls, tree, path, content);
  if (suspects.length > 1 || scriptsIn(suspects, tree).length > 0) return suspects;
  return suspects.filter((writer) => accountsFor(writer, tree, path, content));
}

/** A destructive verb also hits what was written after it was judged, so a script is not the only suspect of a wipe. */
function lateWipers(
  blame: Blame,
  calls: readonly RunningCall[],
  tree: Tree,
  path: string,
  content: Version | null,
): RunningCall[] {
  const writtenAt = blame.history(tree, path).findLast(isLink)?.at ?? 0;
  const wipers = calls.filter(({ destructive, startedAt }) => destructive && startedAt <= writtenAt);
  return wipers.length > 0 && (content === null || sameVersion(content, blame.base(tree, path))) ? wipers : [];
}

/** The file as it was last recorded during a call or, failing that, as the call found it. */
function lastKnown(blame: Blame, call: RunningCall, tree: Tree, path: string): Version | null {
  const last = blame.history(tree, path).findLast(isLink);
  if (last && last.at >= call.startedAt) return last.after;
  const found = versionAtStart(blame.contents, call, tree, path);
  return found === undefined ? blame.base(tree, path) : plainVersion(found);
}

/** What was recorded in this way while a call ran, and may be its doing. */
export function provisionalChanges({ blame, call, meanwhile }: Ending, { tree, files }: Aftermath): ChangeEntry[] {
  const mayBeOwn = ({ by }: ChangeEntry): boolean =>
    by.length > 0 ? by.includes(call.session) : call.destructive === true;
  return unique([...files, ...linksIn(meanwhile, tree)].map(({ path }) => path))
    .flatMap((path) => blame.history(tree, path))
    .filter(isProvisional)
    .filter((entry) => entry.at >= call.startedAt && mayBeOwn(entry));
}
