// The journal filed by path, so that a hook reads only what its call concerns.
import { groupBy } from "../system/collections.ts";
import { shortHash } from "../system/hash.ts";
import type { State } from "../system/state/state.ts";
import { isOfType, ofType, stamped, writeJournal } from "./journal.ts";
import type { Handed, JournalRecord, Seen, TimelineRecord } from "./records.ts";

export const TIMELINES = "v2/timelines";

/** Usually enough to reach the last checkpoint. */
const TAIL_BYTES = 4 * 1024;

export const isTimelineRecord = isOfType("seen", "closed", "handed");

export function timelineFile(treeId: string, path: string): string {
  const hash = shortHash(`${treeId}\0${path}`);
  return `${TIMELINES}/${hash.slice(0, 2)}/${hash.slice(2)}.jsonl`;
}

/** Oldest first. */
export const readTimeline = (state: State, treeId: string, path: string): TimelineRecord[] =>
  state.readLog(timelineFile(treeId, path), isTimelineRecord);

/** As much of a timeline's end as `isEnough` asks for, so that the cost does not depend on the path's past. */
export function readEnd(
  state: State,
  treeId: string,
  path: string,
  isEnough: (order: readonly (Seen | Handed)[]) => boolean,
): TimelineRecord[] {
  const file = timelineFile(treeId, path);
  for (let bytes = TAIL_BYTES; bytes < state.size(file); bytes *= 4) {
    const records = state.readLogEnd(file, isTimelineRecord, bytes);
    // The first record may have lost its place to one that was not read.
    if (isEnough(placed(records).slice(1))) return records;
  }
  return readTimeline(state, treeId, path);
}

/** The last few records, with the one that has the last place. */
export const readLast = (state: State, treeId: string, path: string): TimelineRecord[] =>
  readEnd(state, treeId, path, (order) => order.length > 0);

/** The records that have a place in the order. Of two hooks that race for a number, the first to append has it. */
export function placed(records: readonly TimelineRecord[]): (Seen | Handed)[] {
  const order: (Seen | Handed)[] = [];
  for (const record of records) if (record.type !== "closed" && record.n > (order.at(-1)?.n ?? 0)) order.push(record);
  return order;
}

/** The records of each timeline, by its file. */
export function byTimeline(records: readonly JournalRecord[]): Map<string, TimelineRecord[]> {
  const filed = ofType(records, "seen", "closed", "handed").flatMap((record): [string, TimelineRecord][] =>
    record.type === "closed"
      ? record.writes.map((write) => [timelineFile(write.tree, write.path), { ...record, writes: [write] }])
      : [[timelineFile(record.tree, record.path), record]],
  );
  return new Map([...groupBy(filed, ([file]) => file)].map(([file, own]) => [file, own.map(([, record]) => record)]));
}

/** The journal comes first, so that a timeline can always be rebuilt from it. */
export function record(state: State, records: readonly TimelineRecord[]): void {
  writeJournal(state, ...records);
  for (const [file, own] of byTimeline(records)) state.append(file, ...own.map(stamped));
}
