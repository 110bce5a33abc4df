// Thins out an editor's autosaves: of the person's versions in a row, one in ten minutes stays, and each before a loss.
import { textsOf } from "../../ownership/texts.ts";
import { difference, type Texts } from "../../ownership/timeline/prediction.ts";
import { Contents } from "../../store/contents.ts";
import { isOfType, ofType, readJournal } from "../../store/journal.ts";
import type { Handed, Seen } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { byTimeline, isTimelineRecord, placed } from "../../store/timelines.ts";
import { type LogEditor, type Row, rowOf } from "../../system/state/log-editor.ts";
import { MINUTE } from "../../system/time.ts";
import { editJournal } from "./expire.ts";

const ONE_KEPT_IN = 10 * MINUTE;
/** Typing changes the line under the cursor from each save to the next. More than that is a loss. */
const MOST_LINES_RETYPED = 2;

const keyOf = ({ tree, path, n, look }: Seen): string => [tree, path, n, look].join("\0");

const isPersons = (record: Seen | Handed | undefined): record is Seen =>
  record?.type === "seen" && record.during.length === 0;

/** Thins the saves from before this time. */
export function thinSaves(repo: Repository, editor: LogEditor, before: number): void {
  const saves = ofType(readJournal(repo.state), "seen").filter(({ byWatcher, at }) => byWatcher && at < before);
  const [dropped, shortened] = [new Set<string>(), new Set<string>()];
  const thinned = (row: Row): Row | undefined => {
    const seen = isOfType("seen")(row.record) ? row.record : undefined;
    if (!seen || dropped.has(keyOf(seen))) return seen ? undefined : row;
    // Without `was`, a record goes on from whichever is before it.
    return shortened.has(keyOf(seen)) ? rowOf({ ...seen, was: undefined }) : row;
  };
  for (const [file, own] of byTimeline(saves)) {
    const order = own.length > 1 ? placed(repo.state.readLog(file, isTimelineRecord)) : [];
    const count = dropped.size;
    for (const [index, save] of order.entries()) {
      const next = order[index + 1];
      if (!isPersons(order[index - 1]) || !isPersons(save) || !isPersons(next) || !save.byWatcher || save.at >= before)
        continue;
      // Contents remembers all that it reads.
      if (!isSpare(save, next, textsOf(new Contents(repo)))) continue;
      dropped.add(keyOf(save));
      shortened.add(keyOf(next));
    }
    if (dropped.size > count) editor.edit(file, (rows) => rows.flatMap((row) => thinned(row) ?? []));
  }
  if (dropped.size > 0) editJournal(repo, editor, thinned);
}

function isSpare(save: Seen, next: Seen, { lines }: Texts): boolean {
  const isLastOfItsTime = Math.floor(save.at / ONE_KEPT_IN) !== Math.floor(next.at / ONE_KEPT_IN);
  if (isLastOfItsTime || save.clean || save.wasClean || next.clean || next.wasClean || !next.version) return false;
  const changes = [...difference(lines(save.version), lines(next.version)).values()];
  const total = (sign: number): number => changes.reduce((sum, by) => sum + Math.max(0, sign * by), 0);
  return total(-1) <= Math.min(total(1), MOST_LINES_RETYPED);
}
