// Lost lines come back into the file as it is now, so that what was written since the loss stays.
import { join } from "node:path";
import type { Blame } from "../../ownership/blame.ts";
import { merged } from "../../ownership/lines/merge.ts";
import type { Mark } from "../../ownership/lines/weave.ts";
import { type Change, changesIn } from "../../ownership/timeline/history.ts";
import type { LossRecord } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { SECOND } from "../../system/time.ts";
import { onDisk, type SavedVersion } from "../saved/saved-version.ts";

export interface Merged extends SavedVersion {
  /** The version that was lost, and each later change made again on top of that. The last is `version`. */
  readonly steps?: readonly { readonly version: Version | null; readonly mark?: Mark }[];
}

/** Any other version comes back as it was. Where a lost line has been rewritten since, the lost one wins. */
export function withLaterChanges(blame: Blame, losses: readonly LossRecord[], file: SavedVersion): Merged {
  const { tree, path, version, origin } = file;
  const loss = losses.findLast(({ snapshot, lost }) => snapshot === origin.id && lost.includes(join(tree.root, path)));
  if (!loss || !version) return file;
  const now = onDisk(blame.contents, file);
  const changes = changesIn(blame.questionAbout(tree, path, now, { whole: true }).history);
  const wipe = changes.findLastIndex(({ before, at }) => at <= loss.at && sameVersion(before, version));
  // A look may have caught the wipe half done, with the file gone or empty.
  const isHalfDone = ({ after, at }: Change, next: Change | undefined): boolean =>
    next !== undefined &&
    next.at - at < SECOND &&
    next.author.presumed === true &&
    blame.texts.lines(after).length <= 1;
  let end = wipe >= 0 ? wipe : changes.findLastIndex(({ at }) => at <= loss.at);
  while (changes[end] && isHalfDone(changes[end] as Change, changes[end + 1])) end++;
  const left = changes[end]?.after;
  const steps = changes.slice(end + 1).flatMap(({ after, author, at }) => {
    const both =
      left === undefined || !after ? undefined : merged(blame.contents, left, version, after, { oursWin: true });
    return both ? { version: { ...both, perm: version.perm }, mark: { ...author, at } } : [];
  });
  const last = now && steps.at(-1);
  return last ? { ...file, version: last.version, steps: [{ version }, ...steps] } : file;
}
