// Drops old records from the path histories and the journal, so that the two go on agreeing on what can be restored.

import path from "node:path";
import { type OpenCall, readOpenCall } from "../../ownership/open-call.ts";
import { openCallFiles } from "../../sessions/open-calls.ts";
import { isPathEntry } from "../../store/history.ts";
import { isJournalEntry, JOURNAL, journalPosition, ofType, readJournal } from "../../store/journal.ts";
import { isRepository, type Repository, type Scope } from "../../store/repository.ts";
import type { SnapshotEntry } from "../../store/snapshot.ts";
import { isNewer, type LogEditor, type Row, rowOf } from "../../system/state/log-editor.ts";
import { DAY } from "../../system/time.ts";
import { Histories } from "./histories.ts";

export interface Horizons {
  /** Whatever is older goes, unless work still needs it. */
  readonly records: number;
  /** The same for records that hold content. The size budget moves it forward. */
  readonly contents: number;
}

const HOLDS_CONTENT = /^(snapshot|ref-snapshot|change|carry|stage|loss)$/;

const openCalls = (scope: Scope): OpenCall[] =>
  isRepository(scope) ? openCallFiles(scope).flatMap((file) => readOpenCall(scope, file) ?? []) : [];

/** Gives the number of snapshots that went. The histories go first, so that a kill leaves none that names a lost one. */
export function expire(repo: Repository, editor: LogEditor, horizons: Horizons): number {
  const running = new Set(openCalls(repo).map(({ id }) => id));
  const snapshots = ofType<SnapshotEntry>(readJournal(repo.state), "snapshot");
  const lasting = new Set([...running, ...snapshots.flatMap(({ id, at }) => (at >= horizons.contents ? id : []))]);
  const gone = new Set(snapshots.flatMap(({ id }) => (lasting.has(id) ? [] : id)));
  const kept = snapshots.filter(({ id }) => lasting.has(id));
  const histories = new Histories(repo, { before: horizons.contents, gone, kept });
  histories.shorten(editor);
  expireJournal(repo, editor, horizons, (row, record) => {
    if (!isPathEntry(record)) return "id" in record && lasting.has(String(record.id)) ? row : undefined;
    // A history can be rebuilt only from the journal, so a carry goes there too.
    const entry = histories.takeKept(record);
    return entry && rowOf(entry);
  });
  return gone.size;
}

export function expireJournal(
  scope: Scope,
  editor: LogEditor,
  horizons: Horizons,
  whatStays: (old: Row, record: object) => Row | undefined = () => undefined,
): void {
  editJournal(scope, editor, (row, day) => {
    const { record } = row;
    if (isNewer(row)) return row;
    if (!isJournalEntry(record)) return day + DAY >= horizons.records ? row : undefined;
    const horizon = HOLDS_CONTENT.test(record.type) ? horizons.contents : horizons.records;
    return record.at >= horizon ? row : whatStays(row, record);
  });
}

/** An open call remembers its place in the journal, and one may open in the newest file at any moment. */
export function editJournal(scope: Scope, editor: LogEditor, change: (row: Row, day: number) => Row | undefined): void {
  const marked = new Set(openCalls(scope).map(({ journal }) => journal.file));
  const yesterday = journalPosition(editor.state, scope.runtime.now() - DAY).file;
  for (const file of editor.state.list(JOURNAL)) {
    const day = Date.parse(path.basename(file, ".jsonl"));
    const name = `${JOURNAL}/${file}`;
    if (file >= yesterday || marked.has(file)) editor.editInPlace(name, (row) => change(row, day));
    else editor.edit(name, (rows) => rows.flatMap((row) => change(row, day) ?? []));
  }
}
