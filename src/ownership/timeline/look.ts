// Brings timelines in line with the disk, while other hooks do the same and files go on changing.
import type { Handed, Seen } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";

export type Last = Seen | Handed | undefined;

export interface Viewpoint {
  /** The last record with a place in the path's timeline. */
  readonly last: (path: string) => Last;
  readonly read: (path: string) => Version | null;
  /** The record of a new version. Undefined if it is not worth one. */
  readonly describe: (path: string, version: Version | null, last: Last) => Omit<Seen, "n"> | undefined;
  readonly append: (records: readonly Seen[]) => void;
}

/** A file that is still changing after so many rounds is left to the next look. */
const MOST_ROUNDS = 4;

/**
 * Reading a file and appending what was read are two steps, and a slow hook could append an old version after a quick
 * one has appended a newer. So the timeline is read before the file, and the new record takes the next number: it has
 * a place only if nobody appended in between. The next round finds a lost race, or a file that has changed again.
 */
export function look(paths: readonly string[], viewpoint: Viewpoint): Seen[] {
  const appended: Seen[] = [];
  for (let round = 0, left = paths; round < MOST_ROUNDS && left.length > 0; round++) {
    const readings = left.map((path) => ({ path, last: viewpoint.last(path), version: viewpoint.read(path) }));
    const records = readings.flatMap(({ path, last, version }) => {
      const isKnown = last && sameVersion(last.version, version) && last.version?.perm === version?.perm;
      const seen = isKnown ? undefined : viewpoint.describe(path, version, last);
      return seen ? [{ ...seen, n: (last?.n ?? 0) + 1 }] : [];
    });
    viewpoint.append(records);
    appended.push(...records);
    left = records.map(({ path }) => path);
  }
  return appended;
}
