// What happened in a repository, in order. One file a day, so that collection deletes files and rewrites none.
import { type Shape, shapeOf } from "../system/state/shape.ts";
import type { State } from "../system/state/state.ts";

/** What every entry has. Each layer declares the entries that it writes. */
export interface JournalEntry {
  readonly type: string;
  readonly at: number;
  /** Who acted. Absent for the person. */
  readonly session?: string;
  /** What happened, in one line for `cotenant log`. */
  readonly summary?: string;
}

/** A point in the journal, from which to read what was added later. */
export interface JournalPosition {
  readonly file: string;
  readonly offset: number;
}

export const JOURNAL = "journal";

export const isJournalEntry: Shape<JournalEntry> = shapeOf<JournalEntry>({ type: "string", at: "number" });

// Spelled out, since the first use of a Date's text forms loads time zone data.
function fileFor(at: number): string {
  const day = new Date(at);
  const parts = [day.getUTCFullYear(), day.getUTCMonth() + 1, day.getUTCDate()];
  return `${parts.map((part) => String(part).padStart(2, "0")).join("-")}.jsonl`;
}

export function writeJournal<Entry extends JournalEntry>(state: State, ...entries: readonly Entry[]): void {
  const [first] = entries;
  if (first) state.append(`${JOURNAL}/${fileFor(first.at)}`, ...entries);
}

export function journalPosition(state: State, now: number): JournalPosition {
  const file = fileFor(now);
  return { file, offset: state.size(`${JOURNAL}/${file}`) };
}

/** Oldest first. */
export function readJournal(state: State, from?: JournalPosition): JournalEntry[] {
  return state
    .list(JOURNAL)
    .filter((file) => !from || file >= from.file)
    .flatMap((file) => state.readLog(`${JOURNAL}/${file}`, isJournalEntry, file === from?.file ? from.offset : 0));
}

export const ofType = <Entry extends JournalEntry>(entries: readonly JournalEntry[], type: Entry["type"]): Entry[] =>
  entries.filter((entry): entry is Entry => entry.type === type);

/** The start of the day that holds this time. */
export const journalFrom = (at: number): JournalPosition => ({ file: fileFor(at), offset: 0 });
