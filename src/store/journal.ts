// What happened in a repository, in order. One file a day, so that gc deletes files and rewrites few.

import { orUndefined } from "../system/errors.ts";
import { type Shape, shapeOf } from "../system/state/shape.ts";
import { FORMAT_VERSION, type State } from "../system/state/state.ts";
import type {
  Closed,
  Handed,
  JournalPosition,
  JournalRecord,
  MadeRecord,
  Opened,
  RecordOf,
  RefSnapshotRecord,
  Seen,
  SnapshotRecord,
} from "./records.ts";

export const JOURNAL = "v2/journal";

/** The journal's `made` records once more, so that a hook need not read the journal. */
export const MAKERS = "makers.jsonl";

const isStamped = shapeOf<JournalRecord>({ type: "string", at: "number" });
const ABOUT_PATH = { tree: "string", path: "string", n: "number", version: "object" } as const;

/** The fields that a reader of each kind cannot do without. */
const SHAPES: { readonly [Type in JournalRecord["type"]]?: Shape<RecordOf<Type>> } = {
  opened: shapeOf<Opened>({ id: "string", journal: "object", trees: "array" }),
  seen: shapeOf<Seen>({ ...ABOUT_PATH, look: "string", during: "array" }),
  closed: shapeOf<Closed>({ id: "string", writes: "array" }),
  handed: shapeOf<Handed>({ ...ABOUT_PATH, owners: "array" }),
  snapshot: shapeOf<SnapshotRecord>({ id: "string" }),
  "ref-snapshot": shapeOf<RefSnapshotRecord>({ id: "string" }),
  made: shapeOf<MadeRecord>({ what: "string", key: "string", by: "array" }),
};

export const isJournalRecord = (record: unknown): record is JournalRecord =>
  isStamped(record) && (SHAPES[record.type]?.(record) ?? true);

export const isOfType =
  <Type extends JournalRecord["type"]>(...types: Type[]): Shape<RecordOf<Type>> =>
  (record): record is RecordOf<Type> =>
    isJournalRecord(record) && (types as string[]).includes(record.type);

export const ofType = <Type extends JournalRecord["type"]>(
  records: readonly JournalRecord[],
  ...types: Type[]
): RecordOf<Type>[] => records.filter((record): record is RecordOf<Type> => (types as string[]).includes(record.type));

/** A record as this format stores it. */
export const stamped = <T extends JournalRecord>(record: T): T => ({ v: FORMAT_VERSION, ...record });

// Spelled out, since the first use of a Date's text forms loads time zone data.
function fileFor(at: number): string {
  const day = new Date(at);
  const parts = [day.getUTCFullYear(), day.getUTCMonth() + 1, day.getUTCDate()];
  return `${parts.map((part) => String(part).padStart(2, "0")).join("-")}.jsonl`;
}

export function writeJournal(state: State, ...records: readonly JournalRecord[]): void {
  const [first] = records;
  if (!first) return;
  const [name, rows] = [`${JOURNAL}/${fileFor(first.at)}`, records.map(stamped)];
  state.append(name, ...rows);
  // A command in a sandbox cannot write there, and `gc` makes up for that.
  orUndefined(() => state.backup?.append(name, ...rows));
}

export function journalPosition(state: State, now: number): JournalPosition {
  const file = fileFor(now);
  return { file, offset: state.size(`${JOURNAL}/${file}`) };
}

/** The start of the day that holds this time. */
export const journalFrom = (at: number): JournalPosition => ({ file: fileFor(at).replace(".jsonl", ""), offset: 0 });

/** Oldest first. */
export function readJournal(state: State, from?: JournalPosition): JournalRecord[] {
  return state
    .list(JOURNAL)
    .filter((file) => !from || file >= from.file)
    .flatMap((file) => state.readLog(`${JOURNAL}/${file}`, isJournalRecord, file === from?.file ? from.offset : 0));
}
