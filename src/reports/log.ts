// The journal as a person reads it: a line for each thing that happened.
import { groupBy, unique } from "../base/collections.ts";
import { listed, shown } from "../base/text.ts";
import type { VerdictEntry } from "../guard/log-entries.ts";
import type { MadeEntry } from "../ownership/makers.ts";
import { repositoriesOf } from "../repository/repository.ts";
import type { Finding } from "../rules/finding.ts";
import type { Sessions } from "../sessions/registry.ts";
import type { ChangeEntry } from "../snapshots/history.ts";
import type { SnapshotEntry } from "../snapshots/snapshot.ts";
import { type JournalEntry, journalFrom, ofType, readJournal } from "../state/journal.ts";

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

/** Newest first. */
export function readLog(sessions: Sessions, { since, session }: LogFilter = {}): LogLine[] {
  const { scope } = sessions;
  const states = unique([scope.registry, ...repositoriesOf(scope).map(({ state }) => state)]);
  const entries = states.flatMap((state) => readJournal(state, since === undefined ? undefined : journalFrom(since)));
  const line = (
    entry: JournalEntry,
    actor: string | undefined,
    rest: Pick<LogLine, "kind" | "summary"> & Partial<LogLine>,
  ): LogLine => ({
    at: entry.at,
    session: actor ?? null,
    name: actor === undefined ? null : (sessions.find(actor)?.name ?? actor),
    ...rest,
  });
  const calls = new Map(ofType<SnapshotEntry>(entries, "snapshot").map((entry) => [entry.id, entry]));
  const own = ofType<ChangeEntry>(entries, "change").filter(({ by }) => by.length > 0);
  const changes = [...groupBy(own, ({ call }) => call)].map(([id, [first, ...rest]]) => {
    const paths = unique([first, ...rest].map(({ path }) => path));
    const call = calls.get(id);
    const summary =
      call && !call.manifest ? call.before : `${call ? `${call.before}: ` : ""}${listed(paths.map(shown))}`;
    return line(first, call?.session ?? first.by[0], { kind: "change", summary, snapshot: id, paths });
  });
  const made = ofType<MadeEntry>(entries, "made")
    .filter(({ what, presumed }) => what !== "operation" && !presumed)
    .map((entry) =>
      line(entry, entry.by[0], {
        kind: entry.what,
        summary: entry.what === "tree" ? shown(entry.key) : entry.key.slice(0, 7),
      }),
    );
  const worded = entries.flatMap((entry) => {
    const verdict = entry.type === "verdict" ? (entry as VerdictEntry) : undefined;
    return entry.summary === undefined
      ? []
      : [
          line(entry, entry.session, {
            kind: verdict?.level ?? entry.type,
            summary: entry.summary,
            findings: verdict?.findings,
          }),
        ];
  });
  return [...worded, ...changes, ...made]
    .filter((entry) => entry.at >= (since ?? 0) && (session === undefined || entry.session === session))
    .sort((a, b) => a.at - b.at)
    .reverse();
}
