// Path histories and makers are views of the journal, and can be had from it again.

import { isMadeEntry, MAKERS } from "../../../ownership/makers.ts";
import { Contents } from "../../../store/contents.ts";
import { HISTORY, historyFile, isPathEntry, type PathEntry } from "../../../store/history.ts";
import { isJournalEntry, type JournalEntry, readJournal } from "../../../store/journal.ts";
import { type Manifest, readManifest } from "../../../store/manifest.ts";
import type { Repository } from "../../../store/repository.ts";
import { type SnapshotEntry, savedEntries } from "../../../store/snapshot.ts";
import { groupBy, uniqueBy } from "../../../system/collections.ts";
import { State } from "../../../system/state/state.ts";
import { MINUTE } from "../../../system/time.ts";
import type { Flaw } from "./survey.ts";

export const isView = (name: string): boolean => name === MAKERS || name.split("/")[0] === HISTORY;

const viewOf = (entry: JournalEntry): string | undefined => {
  if (isPathEntry(entry)) return historyFile(entry.tree, entry.path);
  return entry.type === "made" && isMadeEntry(entry) ? MAKERS : undefined;
};

/** Views that are gone or were cut off at the end of a line, which reading alone does not show. */
export function viewsBehind({ state: { root }, runtime }: Repository): Flaw[] {
  const state = new State(root);
  return [...groupBy(readJournal(state), viewOf)].flatMap(([name, entries]): Flaw[] => {
    if (name === undefined) return [];
    const kept = state.readLog(name, isJournalEntry);
    const isEmptied = kept.length === 0 && state.has(name);
    // A hook writes the journal first, and may be about to add to the view.
    const last = entries.findLast(({ at }) => isEmptied || Math.abs(runtime.now() - at) > MINUTE);
    return last && kept.every(({ at }) => at < last.at) ? [{ name, kind: "behind" }] : [];
  });
}

/** Rebuilds these views, or all in these folders, but for the `spared`. What only a view still has is kept. */
export function rebuildViews(repo: Repository, names: readonly string[], spared: readonly string[]): void {
  const { state } = repo;
  const isWanted = (view: string): boolean =>
    !spared.includes(view) && names.some((name) => view === name || view.startsWith(`${name}/`));
  for (const [view, entries] of groupBy(withSavedEntries(repo, readJournal(state)), viewOf)) {
    if (view !== undefined && isWanted(view))
      state.rewriteLog(view, merged(entries, state.readLog(view, isJournalEntry)));
  }
}

/** In the journal's order, which a clock that jumped does not upset. */
function merged(journal: readonly JournalEntry[], surviving: readonly JournalEntry[]): JournalEntry[] {
  const all = uniqueBy(journal, identityOf);
  const known = new Set(all.map(identityOf));
  for (const entry of surviving.filter((each) => !known.has(identityOf(each)))) {
    const later = all.findIndex(({ at }) => at > entry.at);
    all.splice(later < 0 ? all.length : later, 0, entry);
  }
  return all;
}

const identityOf = (entry: JournalEntry): string =>
  isPathEntry(entry) && entry.type === "saved" ? `${entry.snapshot} ${entry.layer}` : JSON.stringify(entry);

/** Each snapshot gives way to an entry for every version that the one before it did not hold. */
function withSavedEntries(repo: Repository, journal: readonly JournalEntry[]): (JournalEntry | PathEntry)[] {
  const latest = new Map<string, Manifest>();
  return journal.flatMap((entry) => {
    if (entry.type !== "snapshot") return [entry];
    const snapshot = entry as SnapshotEntry;
    if (snapshot.manifest === undefined) return savedEntries(snapshot, "file", new Map(snapshot.files));
    const manifest = readManifest(new Contents(repo), snapshot.manifest);
    if (!manifest) return [];
    const previous = latest.get(snapshot.tree);
    latest.set(snapshot.tree, manifest);
    return [
      ...savedEntries(snapshot, "staged", manifest.staged, previous?.staged),
      ...savedEntries(snapshot, "file", manifest.files, previous?.files),
    ];
  });
}
