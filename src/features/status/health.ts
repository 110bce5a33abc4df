import { describeLegacyDamage, readLegacyRegistries } from "../../config/checkout-guard.ts";
import type { ConfigProblem } from "../../config/config.ts";
import { isSwitchedOff } from "../../guard/pipeline.ts";
import { journalFrom, readJournal } from "../../store/journal.ts";
import type { JournalRecord } from "../../store/records.ts";
import type { Repository, Scope } from "../../store/repository.ts";
import { unique } from "../../system/collections.ts";
import type { State } from "../../system/state/state.ts";
import { counted } from "../../system/text.ts";
import { DAY } from "../../system/time.ts";
import { runningWatcher, type WatcherRecord } from "../../watcher/presence.ts";

export interface Health {
  readonly switchedOff: boolean;
  readonly preset: string;
  readonly configProblems: readonly ConfigProblem[];
  readonly untrusted: readonly string[];
  readonly damaged: readonly string[];
  /** Lines of pi-checkout-guard's registry that could not be read. */
  readonly damagedLegacyLines: number;
  /** Checks that could not run, in the last day. */
  readonly errors: number;
  /** Null if none is running. In a workspace, the first repository's that has one. */
  readonly watcher: WatcherReport | null;
}

export interface WatcherReport extends Required<Pick<WatcherRecord, "startedAt" | "trees" | "folders" | "unwatched">> {
  readonly pid: number;
  readonly ready: boolean;
}

export type Journals = ReadonlyMap<State, readonly JournalRecord[]>;

export function lastDayOf({ registry, runtime }: Scope, repositories: readonly Repository[]): Journals {
  const since = runtime.now() - DAY;
  const states = unique([registry, ...repositories.map(({ state }) => state)]);
  return new Map(
    states.map((state) => [state, readJournal(state, journalFrom(since)).filter(({ at }) => at >= since)]),
  );
}

/** It names the damage that reading has met, so it comes last. */
export const healthOf = (scope: Scope, repositories: readonly Repository[], lastDay: Journals): Health => ({
  switchedOff: isSwitchedOff(scope.runtime),
  preset: scope.config.preset,
  configProblems: scope.loaded.problems,
  untrusted: scope.loaded.untrusted.map(({ key }) => key),
  damaged: unique([...lastDay.keys()].flatMap(({ damage }) => [...damage.keys()])),
  damagedLegacyLines: readLegacyRegistries(scope).reduce((sum, { damagedLines }) => sum + damagedLines, 0),
  errors: [...lastDay.values()].flat().filter(({ type }) => type === "error").length,
  watcher: repositories.flatMap((repo) => runningWatcher(repo)?.record ?? []).map(watcherReport)[0] ?? null,
});

const watcherReport = ({
  process: { pid },
  startedAt,
  trees,
  folders = 0,
  unwatched = [],
}: WatcherRecord): WatcherReport => ({
  pid,
  startedAt,
  ready: trees !== undefined,
  trees: trees ?? [],
  folders,
  unwatched,
});

export function troubles({ configProblems, damaged, damagedLegacyLines, errors }: Health): string[] {
  return [
    configProblems.length > 0 && `${counted(configProblems.length, "mistake")} in the config`,
    damaged.length > 0 && counted(damaged.length, "damaged record file"),
    damagedLegacyLines > 0 && describeLegacyDamage(damagedLegacyLines),
    errors > 0 && `${counted(errors, "check")} could not run in the last day`,
  ].filter((line) => line !== false);
}
