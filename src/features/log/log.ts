// The journal as a person reads it: a line for each thing that happened.

import { textsOf } from "../../ownership/texts.ts";
import { changesBySuspect, isCreditedTo } from "../../ownership/timeline/history.ts";
import type { Finding } from "../../rules/finding.ts";
import type { Sessions } from "../../sessions/registry.ts";
import { Contents } from "../../store/contents.ts";
import { journalFrom, ofType, readJournal } from "../../store/journal.ts";
import type { JournalRecord, SnapshotRecord } from "../../store/records.ts";
import { type Repository, repositoriesOf } from "../../store/repository.ts";
import { unique } from "../../system/collections.ts";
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
  const repos = repositoriesOf(scope);
  const states = unique([scope.registry, ...repos.map(({ state }) => state)]);
  const from = since === undefined ? undefined : journalFrom(since);
  const journals = new Map(states.map((state) => [state, readJournal(state, from)]));
  const records = [...journals.values()].flat();
  const changes = repos.flatMap((repo) => changesByCall(repo, journals.get(repo.state) ?? []));
  const all = [...summarised(records), ...changes, ...thingsMade(records)];
  return asLines(
    sessions,
    all.filter(({ at, actor }) => at >= (since ?? 0) && (session === undefined || actor === session)),
  );
}

/** With the overrides. Newest first. */
export const refusalsAndLosses = (sessions: Sessions, records: readonly JournalRecord[]): LogLine[] =>
  asLines(
    sessions,
    summarised(records).filter(({ kind }) => ["block", "ask", "override", "loss"].includes(kind)),
  );

function asLines(sessions: Sessions, happenings: Happening[]): LogLine[] {
  return happenings
    .sort((a, b) => a.at - b.at)
    .reverse()
    .map(({ at, actor, ...rest }) => ({
      at,
      session: actor ?? null,
      name: actor === undefined ? null : (sessions.find(actor)?.name ?? actor),
      ...rest,
    }));
}

/** The records that were put into words when they were written. */
function summarised(records: readonly JournalRecord[]): Happening[] {
  return records.flatMap((record): Happening[] => {
    if (!("summary" in record)) return [];
    const { at, session: actor, type, summary } = record;
    if (record.type !== "verdict") return [{ at, actor, kind: type, summary }];
    return [{ at, actor, kind: record.level, summary, findings: record.findings as Finding[] }];
  });
}

function changesByCall(repo: Repository, records: readonly JournalRecord[]): Happening[] {
  const snapshots = new Map(
    ofType(records, "snapshot")
      .toReversed()
      .map((snapshot) => [snapshot.id, snapshot]),
  );
  return [...changesBySuspect(records, textsOf(new Contents(repo)))].flatMap(([id, suspected]) => {
    const changes = suspected.filter((change) => isCreditedTo(change, id) && change.author.by.length > 0);
    const paths = unique(changes.map(({ path }) => path));
    const [call, last] = [snapshots.get(id), changes.at(-1)];
    if (!last) return [];
    const actor = call?.session ?? last.author.by[0];
    return { at: last.at, actor, kind: "change", summary: changeSummary(call, paths), snapshot: id, paths };
  });
}

/** An edit has no manifest, and its own title names the file. */
function changeSummary(call: SnapshotRecord | undefined, paths: readonly string[]): string {
  const names = listed(paths.map(shown));
  if (!call) return names;
  return call.manifest ? `${call.before}: ${names}` : call.before;
}

function thingsMade(records: readonly JournalRecord[]): Happening[] {
  return ofType(records, "made")
    .filter(({ what, presumed }) => what !== "operation" && what !== "folder" && !presumed)
    .map(({ at, by, what, key }) => ({
      at,
      actor: by[0],
      kind: what,
      summary: what === "tree" ? shown(key) : shortId(key),
    }));
}
