// Changes that no person makes: many files of a kind at one go, or a new folder filled.
import path from "node:path";
import type { Seen } from "../../store/records.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { SECOND } from "../../system/time.ts";

/** More than an editor's "save all" usually holds. */
const MANY_FILES = 8;
const LONGEST_PAUSE = SECOND;
/** A save this close before or after a program's writes cannot be told from them. */
const SHORTEST_GAP = 30;
const MOST_STRAGGLERS = 2;

const timeOf = ({ changedAt, at }: Seen): number => changedAt ?? at;
const folderOf = ({ path: name }: Seen): string => path.posix.dirname(name);
const countFiles = (records: readonly Seen[]): number => new Set(records.map((record) => record.path)).size;
const kindOf = ({ was, version }: Seen): string => (version ? (was ? "changed" : "made") : "deleted");

/** The person may save in the midst of a build, so a change belongs to a burst only if it is like the others. */
export function inBursts(seen: readonly Seen[]): Set<Seen> {
  const ordered = seen
    // What an edit or an understood command was to write is no program's doing.
    .filter(({ during }) => during.some(({ opaque }) => opaque) && !during.some(({ write }) => write))
    .sort((a, b) => timeOf(a) - timeOf(b));
  const runsBy = (likeness: (record: Seen) => string | undefined, fewest: number): Seen[][] =>
    [...groupBy(ordered, likeness)]
      .flatMap(([key, alike]) => (key === undefined ? [] : runsIn(alike)))
      .filter((run) => countFiles(run) >= fewest);
  const runs = [
    ...runsBy((record) => `${kindOf(record)} ${path.posix.extname(record.path)}`, MANY_FILES).map(withoutStragglers),
    ...runsBy((record) => `${kindOf(record)} ${folderOf(record)}`, MANY_FILES).map(withoutStragglers),
    ...runsBy(({ newFolder }) => newFolder, 2),
  ];
  const found = new Set(runs.flat());
  const between = ordered.filter((record, index) =>
    [ordered[index - 1], ordered[index + 1]].every(
      (other) => other && found.has(other) && Math.abs(timeOf(other) - timeOf(record)) < SHORTEST_GAP,
    ),
  );
  return new Set([...found, ...between]);
}

/** A run lasts while it moves on to other files. An autosave, or a log, would otherwise fill every pause. */
function runsIn(ordered: readonly Seen[]): Seen[][] {
  const runs: Seen[][] = [];
  let movedOnAt = Number.NEGATIVE_INFINITY;
  for (const [index, record] of ordered.entries()) {
    const isOver = timeOf(record) - movedOnAt > LONGEST_PAUSE;
    const recent = ordered.slice(Math.max(0, index - MANY_FILES + 1), index);
    if (isOver) runs.push([]);
    runs.at(-1)?.push(record);
    if (isOver || recent.every((other) => other.path !== record.path)) movedOnAt = timeOf(record);
  }
  return runs;
}

/** A file or two that change far out of step with the rest may be saves just before or after the program. */
function withoutStragglers(run: readonly Seen[]): Seen[] {
  const gaps = run.slice(1).map((record, index) => timeOf(record) - timeOf(run[index] ?? record));
  const usual = gaps.toSorted((a, b) => a - b)[gaps.length >> 1] ?? 0;
  const starts = [0, ...gaps.flatMap((gap, index) => (gap > Math.max(SHORTEST_GAP, 10 * usual) ? index + 1 : []))];
  const batches = starts.map((start, index) => run.slice(start, starts[index + 1]));
  const sizes = batches.map(countFiles);
  const enough = Math.min(MOST_STRAGGLERS + 1, Math.max(...unique(sizes)));
  const isProgram = (size: number): boolean => size >= enough;
  return batches.slice(sizes.findIndex(isProgram), sizes.findLastIndex(isProgram) + 1).flat();
}
