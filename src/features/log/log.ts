// The journal as a person reads it: a line for each thing that happened.

import type { VerdictEntry } from "../../guard/log-entries.ts";
import type { MadeEntry } from "../../ownership/makers.ts";
import type { Finding } from "../../rules/finding.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { ChangeEntry } from "../../store/history.ts";
import { type JournalEntry, journalFrom, ofType, readJournal } from "../../store/journal.ts";
import { repositoriesOf } from "../../store/repository.ts";
import type { SnapshotEntry } from "../../store/snapshot.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { shortId } from "../../system/git/log.ts";
import { listed, shown } from "../../system/text.ts";

export interface LogLine {
  readonly at: number;
  /** A verdict's level, or "change", "commit", "stash", "loss", "error", "claim" and so on. */
  readonly kind: string;
  /** Null for the person. */
  readonly session: string | null;
  readonly name: string | null;
  readonly summary: string;
  /** The id to restore from, for a change. */
  readonly snapshot?: string;
  readonly paths?: readonly string[];
  readonly findings?: readonly Finding[];
}

export interface LogFilter {
  readonly since?: number;
  readonly session?: string;
}

/** A line before its session's name has been looked up. */
type Happening = Omit<LogLine, "session" | "name"> & { readonly actor: string | undefined };

/** Newest first. */
export function readLog(sessions: Sessions, { since, session }: LogFilter = {}): LogLine[] {
  const { scope } = sessions;
  const states = unique([scope.registry, ...repositoriesOf(scope).map(({ state }) => state)]);
  const entries = states.flatMap((state) => readJournal(state, since === undefined ? undefined : journalFrom(since)));
  return [...summarised(entries), ...changesByCall(entries), ...thingsMade(entries)]
    .filter(({ at, actor }) => at >= (since ?? 0) && (session === undefined || actor === session))
    .sort((a, b) => a.at - b.at)
    .reverse()
    .map(({ at, actor, ...rest }) => ({
      at,
      session: actor ?? null,
      name: actor === undefined ? null : (sessions.find(actor)?.name ?? actor),
      ...rest,
    }));
}

/** The entries that were put into words when they were written. */
function summarised(entries: readonly JournalEntry[]): Happening[] {
  return entries.flatMap((entry) => {
    const { at, session: actor, type, summary } = entry;
    const verdict = type === "verdict" ? (entry as VerdictEntry) : undefined;
    return summary === undefined
      ? []
      : { at, actor, kind: verdict?.level ?? type, summary, findings: verdict?.findings };
  });
}

function changesByCall(entries: readonly JournalEntry[]): Happening[] {
  const calls = new Map(ofType<SnapshotEntry>(entries, "snapshot").map((entry) => [entry.id, entry]));
  const owned = ofType<ChangeEntry>(entries, "change").filter(({ by }) => by.length > 0);
  return [...groupBy(owned, ({ call }) => call)].map(([id, changes]) => {
    const [{ at, by }] = changes;
    const paths = unique(changes.map(({ path }) => path));
    const call = calls.get(id);
    return {
      at,
      actor: call?.session ?? by[0],
      kind: "change",
      summary: changeSummary(call, paths),
      snapshot: id,
      paths,
    };
  });
}

/** An edit has no manifest, and its own title names the file. */
function changeSummary(call: SnapshotEntry | undefined, paths: readonly string[]): string {
  const names = listed(paths.map(shown));
  if (!call) return names;
  return call.manifest ? `${call.before}: ${names}` : call.before;
}

function thingsMade(entries: readonly JournalEntry[]): Happening[] {
  return ofType<MadeEntry>(entries, "made")
    .filter(({ what, presumed }) => what !== "operation" && !presumed)
    .map(({ at, by, what, key }) => ({
      at,
      actor: by[0],
      kind: what,
      summary: what === "tree" ? shown(key) : shortId(key),
    }));
}
