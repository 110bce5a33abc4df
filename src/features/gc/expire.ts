// Drops old records from the timelines and the journal, so that the two go on agreeing on what can be restored.

import { isJournalRecord, isOfType, JOURNAL, journalPosition, ofType, readJournal } from "../../store/journal.ts";
import { END, openCalls } from "../../store/open-calls.ts";
import type { JournalRecord } from "../../store/records.ts";
import { isRepository, type Repository, type Scope } from "../../store/repository.ts";
import { isTimelineRecord } from "../../store/timelines.ts";
import { isNewer, type LogEditor, type Row, rowOf } from "../../system/state/log-editor.ts";
import { DAY } from "../../system/time.ts";
import { Timelines } from "./timelines.ts";

export interface Horizons {
  /** Whatever is older goes, unless work still needs it. */
  readonly records: number;
  /** The same for records that hold content. The size budget moves it forward. */
  readonly contents: number;
}

const holdsContent = isOfType("opened", "seen", "closed", "handed", "snapshot", "ref-snapshot");

/** Gives the number of snapshots that went. The timelines go first, so that a kill leaves none that names a lost one. */
export function expire(repo: Repository, editor: LogEditor, horizons: Horizons): number {
  const running = new Set(openCalls(repo).map(({ id }) => id));
  const journal = readJournal(repo.state);
  const snapshots = ofType(journal, "snapshot");
  // The budget does not take what somebody has been told to restore from.
  const ofLosses = ofType(journal, "loss").flatMap(({ snapshot, at }) => (at >= horizons.records ? snapshot : []));
  const lasting = new Set([
    ...running,
    ...ofLosses,
    ...snapshots.flatMap(({ id, at }) => (at >= horizons.contents ? id : [])),
  ]);
  const gone = new Set(snapshots.flatMap(({ id }) => (lasting.has(id) || id.endsWith(END) ? [] : id)));
  const kept = snapshots.filter(({ id }) => lasting.has(id));
  const timelines = new Timelines(repo, { before: horizons.contents, kept });
  timelines.shorten(editor);
  expireJournal(repo, editor, horizons, (row, record) => {
    if (!isTimelineRecord(record)) return "id" in record && lasting.has(record.id) ? row : undefined;
    // A timeline can be rebuilt only from the journal, so what stands for old records goes there too.
    const kept = timelines.takeKept(record);
    return kept && rowOf(kept);
  });
  return gone.size;
}

export function expireJournal(
  scope: Scope,
  editor: LogEditor,
  horizons: Horizons,
  whatStays: (old: Row, record: JournalRecord) => Row | undefined = () => undefined,
): void {
  editJournal(scope, editor, (row, day) => {
    const { record } = row;
    if (isNewer(row)) return row;
    if (!isJournalRecord(record)) return day + DAY >= horizons.records ? row : undefined;
    const horizon = holdsContent(record) ? horizons.contents : horizons.records;
    return record.at >= horizon ? row : whatStays(row, record);
  });
}

/** An open call remembers its offset in the journal, and one may open in the newest file at any moment. */
export function editJournal(scope: Scope, editor: LogEditor, change: (row: Row, day: number) => Row | undefined): void {
  const marked = new Set((isRepository(scope) ? openCalls(scope) : []).map(({ journal }) => journal.file));
  const yesterday = journalPosition(editor.state, scope.runtime.now() - DAY).file;
  for (const file of editor.state.list(JOURNAL)) {
    const day = Date.parse(file.slice(0, 10));
    const name = `${JOURNAL}/${file}`;
    if (file >= yesterday || marked.has(file)) editor.editInPlace(name, (row) => change(row, day));
    else editor.edit(name, (rows) => rows.flatMap((row) => change(row, day) ?? []));
  }
}
