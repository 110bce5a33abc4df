// A call may be about to write a file that another, still running, has changed. Afterwards the two changes could not be
// told apart, so the first is recorded now. Whether it cost anybody work is looked into when its own call ends.
import { unique } from "../base/collections.ts";
import type { Tree } from "../git/trees.ts";
import { noteActivity } from "../sessions/activity.ts";
import { sameVersion, type Version } from "../snapshots/contents.ts";
import { type ChangeEntry, isLink, record } from "../snapshots/history.ts";
import type { Manifest } from "../snapshots/manifest.ts";
import { plainVersion } from "../snapshots/snapshot.ts";
import { type Aftermath, type Ending, linksIn } from "./aftermath.ts";
import type { Blame } from "./blame.ts";
import { presumedOf, type RunningCall, suspectsFor, versionAtStart, type WatchedTree, watchedIn } from "./open-call.ts";

/** `saved` is what the snapshot before the new call holds, and `blame` has read nothing from before that. */
export function recordProvisionally(blame: Blame, watched: WatchedTree, saved: Manifest["files"]): void {
  const { tree, targets } = watched;
  const beingWritten = blame.running().flatMap((call) => watchedIn(call, tree)?.targets ?? []);
  const paths = unique([...targets, ...beingWritten].map(({ path }) => path)).filter((path) => saved.has(path));
  const changes = paths.flatMap((path) => changeSoFar(blame, tree, path, plainVersion(saved.get(path))) ?? []);
  record(blame.repo, changes);
  for (const { by, path } of changes) for (const id of by) noteActivity(blame.repo, id, tree.root, [path]);
}

function changeSoFar(blame: Blame, tree: Tree, path: string, after: Version | null): ChangeEntry | undefined {
  const calls = blame.runningSinceBefore(tree, path);
  const suspects = suspectsFor(calls, tree, path, after);
  const witnesses = suspects.length > 0 ? suspects : calls.filter(({ destructive }) => destructive);
  const [first] = witnesses.toSorted((a, b) => a.startedAt - b.startedAt);
  if (!first) return undefined;
  const before = lastKnown(blame, first, tree, path);
  if (sameVersion(before, after)) return undefined;
  const about = { at: blame.repo.runtime.now(), since: first.startedAt, call: first.id, tree: tree.id, path };
  const authors = suspects.length > 0 ? presumedOf(suspects) : { by: [] };
  return { type: "change", ...about, ...authors, before, after, mayBeFormatting: true, provisional: true };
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
    .filter((entry): entry is ChangeEntry => entry.type === "change" && entry.provisional === true)
    .filter((entry) => entry.at >= call.startedAt && mayBeOwn(entry));
}
