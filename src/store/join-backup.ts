// Joins a repository's state and its backup: each gets what only the other has. After a new clone in the same place,
// that is how the records come back. Every step may run twice, in two hooks at once, or be killed.
import path from "node:path";
import { groupBy, uniqueBy } from "../system/collections.ts";
import { objectFormat, primaryTree } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { lstat } from "../system/paths.ts";
import { createOnce, makeFolder } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { encode, State } from "../system/state/state.ts";
import { JOINED, joinedNote, ORIGIN } from "./backup.ts";
import { PACKS } from "./commits.ts";
import { IGNORED, ignoredStateOf, STORE } from "./contents.ts";
import { isJournalRecord, JOURNAL, journalFrom, MAKERS, ofType, readJournal, stamped } from "./journal.ts";
import { copyJournal, shareAll } from "./mirror.ts";
import type { JournalRecord } from "./records.ts";
import type { Repository } from "./scope.ts";
import { byTimeline, timelineFile } from "./timelines.ts";
import { forgetKeptRefs, readKeptRefs } from "./unpushed.ts";
import { REVIVAL, recordsOfWipe } from "./wipe.ts";

export interface Origin {
  readonly commonDir: string;
  /** The primary tree. */
  readonly root?: string;
  readonly format: string;
  /** When git's folder was made, where the disk keeps that. A new clone in the same place has another time. */
  readonly bornAt?: number;
}

export const readOrigin = (backup: State): Origin | undefined =>
  backup.readExpendable(ORIGIN, shapeOf<Origin>({ commonDir: "string", format: "string" }));

export function joinBackup(repo: Repository): void {
  const { state, backup, commonDir } = repo;
  const format = objectFormat(commonDir);
  // Another project has taken the place, and git could not read the old one's objects there.
  if ((readOrigin(backup)?.format ?? format) !== format)
    backup.move("", `../${path.basename(backup.root)}-${Date.now()}`);
  makeFolder(backup.root);
  state.backup = backup;
  // A checkout that was moved or copied has notes that lead to its earlier backup.
  for (const { root } of state.apart().readAll(JOINED, shapeOf<{ root: string }>({ root: "string" })))
    if (path.dirname(root) === path.dirname(backup.root)) shareAll(new State(root), backup, IGNORED);
  // Read in this order, a record that another hook is just writing to both does not seem to be missing.
  const [backedUp, own] = [readJournal(backup), readJournal(state.apart())];
  const known = new Set(own.map(identityOf));
  const missing = uniqueBy(backedUp, identityOf).filter((record) => !known.has(identityOf(record)));
  if (missing.length > 0) revive(repo, missing, own);
  // Git reads no store that lacks this folder, and only files have been brought over.
  for (const store of [state, ignoredStateOf(repo)]) if (store.has(STORE)) makeFolder(store.path(`${STORE}/refs`));
  for (const folder of [STORE, PACKS]) shareAll(state, backup, folder);
  copyJournal(state, backup);
  backup.write(ORIGIN, { commonDir, root: primaryTree(commonDir)?.root, format, bornAt: birthOf(repo) });
  state.write(joinedNote(backup), { root: backup.root });
}

const birthOf = ({ commonDir }: Repository): number | undefined =>
  lstat(path.join(commonDir, "objects"))?.birthtimeMs || undefined;

const identityOf = (record: JournalRecord): string => JSON.stringify(record);

/** The journal is written last, since it is the sign that nothing is missing. */
function revive(repo: Repository, missing: readonly JournalRecord[], own: readonly JournalRecord[]): void {
  const { state, backup } = repo;
  for (const folder of [STORE, PACKS]) shareAll(backup, state, folder);
  const id = shortHash(missing.map(({ at }) => at).join()).slice(0, 12);
  const isSameClone = birthOf(repo) !== undefined && readOrigin(backup)?.bornAt === birthOf(repo);
  const { records, revival } = recordsOfWipe(repo, id, missing, isSameClone ? undefined : readKeptRefs(backup));
  // Where another user's hook came first, a timeline has begun anew, and the old records get no place in its order.
  const begun = byTimeline(own);
  const all = [...missing, ...records.map(stamped)].map((record) =>
    "n" in record && begun.has(timelineFile(record.tree, record.path)) ? { ...record, n: 0 } : record,
  );
  const create = (name: string, log: readonly object[]): boolean =>
    createOnce(state.path(name), state.swap(log.map(encode).join("")));
  for (const [name, timeline] of byTimeline(all))
    if (!create(name, timeline) && (begun.has(name) || state.readLog(name, isJournalRecord).length === 0))
      state.append(name, ...timeline);
  state.append(MAKERS, ...ofType(all, "made").map((made) => ({ ...made, v: 1 })));
  state.write(REVIVAL, revival);
  // "0" sorts before the file that hooks append to.
  for (const [day, ofDay] of groupBy(all, ({ at }) => journalFrom(at).file))
    create(`${JOURNAL}/${day}.0${id}.jsonl`, ofDay);
  for (const file of backup.list(JOURNAL)) if (!state.has(`${JOURNAL}/${file}`)) backup.remove(`${JOURNAL}/${file}`);
  forgetKeptRefs(backup);
}
