// Timelines and makers are views of the journal, and can be had from it again.

import { isJournalRecord, MAKERS, ofType, readJournal } from "../../../store/journal.ts";
import type { JournalRecord } from "../../../store/records.ts";
import type { Repository } from "../../../store/repository.ts";
import { byTimeline, TIMELINES } from "../../../store/timelines.ts";
import { uniqueBy } from "../../../system/collections.ts";
import { isUnder } from "../../../system/paths.ts";
import { State } from "../../../system/state/state.ts";
import { MINUTE } from "../../../system/time.ts";
import type { Flaw } from "./survey.ts";

export const isView = (name: string): boolean =>
  name === MAKERS || isUnder(name, TIMELINES) || isUnder(TIMELINES, name);

/** The records of each view, by its file. */
function viewsOf(journal: readonly JournalRecord[]): Map<string, readonly JournalRecord[]> {
  const made = ofType(journal, "made");
  return new Map<string, readonly JournalRecord[]>([
    ...byTimeline(journal),
    ...(made.length > 0 ? [[MAKERS, made] as const] : []),
  ]);
}

/** Views that are gone or were cut off at the end of a line, which reading alone does not show. */
export function viewsBehind({ state: { root }, runtime }: Repository): Flaw[] {
  const state = new State(root);
  return [...viewsOf(readJournal(state))].flatMap(([name, records]): Flaw[] => {
    const kept = state.readLog(name, isJournalRecord);
    const isEmptied = kept.length === 0 && state.has(name);
    // A hook writes the journal first, and may be about to add to the view.
    const last = records.findLast(({ at }) => isEmptied || Math.abs(runtime.now() - at) > MINUTE);
    return last && kept.every(({ at }) => at < last.at) ? [{ name, kind: "behind" }] : [];
  });
}

/** Rebuilds these views, or all in these folders, but for the `spared`. What only a view still has is kept. */
export function rebuildViews({ state }: Repository, names: readonly string[], spared: readonly string[]): void {
  for (const [view, records] of viewsOf(readJournal(state))) {
    if (spared.includes(view) || !names.some((name) => isUnder(view, name))) continue;
    const all = merged(records, state.readLog(view, isJournalRecord));
    // An earlier release may still be running, and reads the makers too.
    state.rewriteLog(view, view === MAKERS ? all.map((record) => ({ ...record, v: 1 })) : all);
  }
}

/** In the journal's order, which a clock that jumped does not upset. */
function merged(journal: readonly JournalRecord[], surviving: readonly JournalRecord[]): JournalRecord[] {
  const identityOf = (record: JournalRecord): string => JSON.stringify({ ...record, v: undefined });
  const all = uniqueBy(journal, identityOf);
  const known = new Set(all.map(identityOf));
  for (const record of surviving.filter((each) => !known.has(identityOf(each)))) {
    const later = all.findIndex(({ at }) => at > record.at);
    all.splice(later < 0 ? all.length : later, 0, record);
  }
  return all;
}
