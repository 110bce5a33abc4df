// Lost lines come back into the file as it is now, so that what was written since the loss stays.
import { join } from "node:path";
import type { Blame } from "../../ownership/blame.ts";
import { linesOf, versionFrom } from "../../ownership/lines/lines.ts";
import { merged } from "../../ownership/lines/merge.ts";
import { isText } from "../../ownership/lines/text.ts";
import type { Mark } from "../../ownership/lines/weave.ts";
import { type Change, changesIn, type HistoryEntry, isCreditedTo } from "../../ownership/timeline/history.ts";
import { isExact, type LossRecord } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { SECOND } from "../../system/time.ts";
import { inDiskForm, onDisk, type SavedVersion } from "../saved/saved-version.ts";

export interface Merged extends SavedVersion {
  /** The version that was lost, and each later change made again on top of that. The last is `version`. */
  readonly steps?: readonly { readonly version: Version | null; readonly mark?: Mark }[];
  /** Some lost lines have been rewritten since, so both versions stand between conflict markers. */
  readonly conflicted?: boolean;
}

/** The version that the restore takes back, and the changes that are to stay. */
interface Since {
  readonly base: Version | null;
  readonly changes: readonly Change[];
}

/** A version that was asked for by its id or time comes back as it was, unless its loss was reported. */
export function withLaterChanges(blame: Blame, losses: readonly LossRecord[], file: SavedVersion, by: Mark): Merged {
  const { contents } = blame;
  const { tree, path, origin } = file;
  const loss = losses.findLast(({ snapshot, lost }) => snapshot === origin.id && lost.includes(join(tree.root, path)));
  const now = onDisk(contents, file);
  if (!now || !(loss || file.isLoss)) return file;
  const { history } = blame.questionAbout(tree, path, now, { whole: true });
  const since = loss ? sinceLoss(blame, history, file, loss) : sinceCall(changesIn(history), file);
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
  const steps = since.changes.flatMap(({ after, author, at }) => {
    const both = mergeWith(after, (lost, newer) => marked(lost, newer, []));
    return both ? { version: both, mark: { ...author, at } } : [];
  });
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
  { texts }: Blame,
  history: readonly HistoryEntry[],
  { version }: SavedVersion,
  { at: toldAt, victim }: LossRecord,
): Since | undefined {
  const changes = changesIn(history);
  const wipe = changes.findLastIndex(({ before, at }) => at <= toldAt && sameVersion(before, version));
  // A look may have caught the wipe half done, with the file gone or empty.
  const isHalfDone = ({ after, at }: Change, next: Change | undefined): boolean =>
    next !== undefined && next.at - at < SECOND && next.author.presumed === true && texts.lines(after).length <= 1;
  let end = wipe >= 0 ? wipe : changes.findLastIndex(({ at }) => at <= toldAt);
  while (changes[end] && isHalfDone(changes[end] as Change, changes[end + 1])) end++;
  const last = changes[end];
  if (!last) return undefined;
  // What the wipe itself brought stays too, if that is a commit's content or another session's own writing.
  const isWanted = last.clean || (victim !== undefined && isExact(last.author) && !last.author.by.includes(victim));
  const committed = wipe >= 0 && isWanted && last.after ? committedAt(history, changes[wipe] as Change) : undefined;
  return committed === undefined
    ? { base: last.after, changes: changes.slice(end + 1) }
    : { base: committed, changes: changes.slice(end) };
}

/** The version that the file last had when it was clean, before this change. */
function committedAt(history: readonly HistoryEntry[], change: Change): Version | null | undefined {
  const last = history
    .slice(0, history.indexOf(change))
    .findLast((entry) => entry.type === "handed" || entry.wasClean || entry.clean);
  return last?.type === "handed" ? last.base : last?.clean ? last.after : last?.before;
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
