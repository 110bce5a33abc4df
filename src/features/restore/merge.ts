// Lost lines come back into the file as it is now, so that what was written since the loss stays.
import { join } from "node:path";
import type { Blame } from "../../ownership/blame.ts";
import { align } from "../../ownership/lines/align.ts";
import { isMostlyIn } from "../../ownership/lines/hunks.ts";
import { linesOf, versionFrom } from "../../ownership/lines/lines.ts";
import { merged } from "../../ownership/lines/merge.ts";
import { isText } from "../../ownership/lines/text.ts";
import type { Mark } from "../../ownership/lines/weave.ts";
import { type Change, changesIn, type HistoryEntry, isCreditedTo } from "../../ownership/timeline/history.ts";
import { readManifest } from "../../store/manifest.ts";
import { END } from "../../store/open-calls.ts";
import { isExact, type LossRecord, type SnapshotRecord } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { entriesAt } from "../../system/git/objects.ts";
import { gitIn, headOf } from "../../system/git/trees.ts";
import { SECOND } from "../../system/time.ts";
import { inDiskForm, onDisk, type SavedVersion } from "../saved/saved-version.ts";

export interface Merged extends SavedVersion {
  /** The version that was lost, and each later change made again on top of that. The last is `version`. */
  readonly steps?: readonly { readonly version: Version | null; readonly mark?: Mark }[];
  /** Some lost lines have been rewritten since, so both versions stand between conflict markers. */
  readonly conflicted?: boolean;
}

/** From the journal, oldest first. */
interface Past {
  readonly losses: readonly LossRecord[];
  readonly snapshots: readonly SnapshotRecord[];
}

/** The version that the restore takes back, and the changes that are to stay. */
interface Since {
  readonly base: Version | null;
  readonly changes: readonly Change[];
}

/** A version that was asked for by its id or time comes back as it was, unless its loss was reported. */
export function withLaterChanges(blame: Blame, { losses, snapshots }: Past, file: SavedVersion, by: Mark): Merged {
  const { contents } = blame;
  const { tree, path, origin } = file;
  const loss = losses.findLast(({ snapshot, lost }) => snapshot === origin.id && lost.includes(join(tree.root, path)));
  const now = onDisk(contents, file);
  if (!now || !(loss || file.isLoss)) return file;
  const { history } = blame.questionAbout(tree, path, now, { whole: true });
  const since = loss ? sinceLoss(blame, history, file, loss, snapshots) : sinceCall(changesIn(history), file);
  if (!since?.changes.length) return file;
  // A file that is to go again keeps the lines that it has gained.
  const empty = versionFrom(contents, linesOf(contents, now).slice(0, 1)) ?? null;
  const version = inDiskForm(contents, tree, [file])[0]?.version ?? empty;
  const mergeWith = (later: Version | null, onClash: typeof marked): Version | undefined => {
    const both = later && merged(contents, since.base, version, later, onClash);
    return both ? { ...both, perm: (both.mode === version?.mode ? version.perm : undefined) ?? now.perm } : undefined;
  };
  const result = mergeWith(now, marked);
  if (!result || (!file.version && sameVersion(result, empty))) return file;
  const steps = since.changes
    .flatMap(({ after, author, at }) => {
      const both = mergeWith(after, (lost, newer) => marked(lost, newer, []));
      return both ? { version: both, mark: { ...author, at } } : [];
    })
    .filter((step, index, all) => !sameVersion(step.version, all[index - 1]?.version ?? version));
  const conflicted = !sameVersion(result, steps.at(-1)?.version ?? result);
  return { ...file, version: result, conflicted, steps: [{ version }, ...steps, { version: result, mark: by }] };
}

function sinceCall(changes: readonly Change[], { version, origin }: SavedVersion): Since | undefined {
  const isOwn = (change: Change | undefined): boolean => change !== undefined && isCreditedTo(change, origin.id);
  const took = ({ before }: Change): boolean => before !== undefined && sameVersion(before, version);
  const own = changes.findIndex((change) => took(change) && isOwn(change));
  let end = own >= 0 ? own : changes.findLastIndex(took);
  while (end >= 0 && isOwn(changes[end + 1])) end++;
  const last = changes[end];
  return last && { base: last.after, changes: changes.slice(end + 1) };
}

function sinceLoss(
  blame: Blame,
  history: readonly HistoryEntry[],
  file: SavedVersion,
  { at: toldAt, victim }: LossRecord,
  snapshots: readonly SnapshotRecord[],
): Since | undefined {
  const { texts, contents } = blame;
  const { version } = file;
  const changes = changesIn(history);
  const wipe = changes.findLastIndex(({ before, at }) => at <= toldAt && sameVersion(before, version));
  // A look may have caught the wipe half done, with the file gone or empty.
  const isHalfDone = ({ after, at }: Change, next: Change | undefined): boolean =>
    next !== undefined && next.at - at < SECOND && next.author.presumed === true && texts.lines(after).length <= 1;
  const start = wipe >= 0 ? wipe : changes.findLastIndex(({ at }) => at <= toldAt);
  let end = start;
  while (changes[end] && isHalfDone(changes[end] as Change, changes[end + 1])) end++;
  const [first, last] = [changes[start], changes[end]];
  if (!first || !last) return undefined;
  const later = changes.slice(end + 1);
  if (!last.after) return { base: null, changes: later };
  const committed = committedBefore(
    history,
    first,
    inHeadAt(blame, snapshots, file, first.at),
    blame.base(file.tree, file.path),
  );
  const [lost, left] = [texts.lines(version), texts.lines(last.after)];
  // What the wipe itself brought stays too, unless it only spoiled the file.
  const isWanted =
    last.clean ||
    (victim !== undefined && isExact(last.author) && !last.author.by.includes(victim)) ||
    [lost, texts.lines(committed)].some((lines) => isMostlyIn(lines.filter(isText), left));
  if (!isWanted) return { base: last.after, changes: later };
  const shared = (): string[] => align(lost, left).map(([index]) => lost[index] ?? "");
  const base = committed ?? versionFrom(contents, shared()) ?? null;
  return { base, changes: [...changesThatWrote(last, base, changes), ...later] };
}

/** A wipe that brings back an earlier version, as a hook's rollback does, is not the author of its lines. */
function changesThatWrote(wipe: Change, base: Version | null, changes: readonly Change[]): Change[] {
  const upToFirst = changes.slice(0, changes.findIndex(({ after }) => sameVersion(after, wipe.after)) + 1);
  const from = upToFirst.findLastIndex(({ before }) => sameVersion(before, base));
  return from < 0 || wipe.clean || upToFirst.at(-1) === wipe ? [wipe] : upToFirst.slice(from);
}

/** The last committed version that the file held before this change. An edit's look does not ask git what is clean. */
function committedBefore(
  history: readonly HistoryEntry[],
  change: Change,
  inHeadThen: Version | null,
  inHeadNow: Version | null,
): Version | null {
  const clean = history.flatMap((entry) =>
    entry.type === "handed"
      ? [entry.base]
      : [entry.wasClean ? entry.before : undefined, entry.clean ? entry.after : undefined],
  );
  const known = [inHeadThen, inHeadNow, ...clean].filter((each) => each !== undefined);
  const held = history
    .slice(0, history.indexOf(change))
    .flatMap((entry) => (entry.type === "handed" ? [entry.base] : [entry.before, entry.after]))
    .findLast((version) => version !== undefined && known.some((each) => sameVersion(each, version)));
  return held === undefined ? inHeadThen : held;
}

/** The file in HEAD, as the last look at the whole tree before that time found it. */
function inHeadAt(
  blame: Blame,
  snapshots: readonly SnapshotRecord[],
  { tree, path }: SavedVersion,
  time: number,
): Version | null {
  const { contents, repo } = blame;
  // The look that found the change is recorded just before it.
  const last = snapshots.findLast(
    (each) => each.manifest && each.tree === tree.id && each.at < time && !each.id.endsWith(END),
  );
  const commit = last?.manifest && readManifest(contents, last.manifest)?.head.commit;
  const hasMoved = commit && commit !== headOf(repo.runtime, tree).commit;
  const version = hasMoved ? entriesAt(gitIn(repo.runtime, tree), commit, [path]).get(path) : blame.base(tree, path);
  return inDiskForm(contents, tree, [{ path, version: version ?? null }])[0]?.version ?? null;
}

const MARKERS = ["<<<<<<< restored", "=======", ">>>>>>> written since"];

/** Both versions, with the lines that they start and end with in common left outside. */
function marked(lost: readonly string[], newer: readonly string[], markers: readonly string[] = MARKERS): string[] {
  const most = Math.min(lost.length, newer.length);
  let [start, end] = [0, 0];
  while (start < most && lost[start] === newer[start]) start++;
  while (start + end < most && lost.at(-1 - end) === newer.at(-1 - end)) end++;
  const ending = newer.findLast(isText)?.endsWith("\r\n") ? "\r\n" : "\n";
  const marker = (index: number): string[] => markers.slice(index, index + 1).map((text) => text + ending);
  return [
    ...lost.slice(0, start),
    ...marker(0),
    ...lost.slice(start, lost.length - end),
    ...marker(1),
    ...newer.slice(start, newer.length - end),
    ...marker(2),
    ...newer.slice(newer.length - end),
  ];
}
