// What `status --line` shows. A status bar asks all the time, so this passes over the files that plainly have one owner.

import path from "node:path";
import { heldClaims } from "../../coordination/claims.ts";
import { Blame } from "../../ownership/blame.ts";
import { dirtyFiles } from "../../ownership/dirty.ts";
import type { Sessions } from "../../sessions/registry.ts";
import { Contents } from "../../store/contents.ts";
import { ofType } from "../../store/journal.ts";
import { readLatest } from "../../store/latest.ts";
import { readManifest } from "../../store/manifest.ts";
import type { Handed, JournalRecord, Seen } from "../../store/records.ts";
import { type Repository, repositoriesOf } from "../../store/repository.ts";
import { placed, readLast } from "../../store/timelines.ts";
import { orUndefined } from "../../system/errors.ts";
import { type Tree, treesOf } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import { withDeadline } from "../../system/runtime.ts";
import { MINUTE } from "../../system/time.ts";
import { runningWatcher } from "../../watcher/presence.ts";
import { type Health, healthOf, lastDayOf } from "./health.ts";

export interface Summary {
  readonly live: number;
  readonly idle: number;
  /** The files that have more than one owner. */
  readonly shared: number;
  readonly claims: number;
  readonly health: Health;
}

export function summaryOf(sessions: Sessions): Summary {
  const { scope } = sessions;
  const repositories = repositoriesOf(scope);
  const lastDay = lastDayOf(scope, repositories);
  const states = sessions.active().map((session) => sessions.stateOf(session));
  const shared = repositories.flatMap((repo) =>
    treesOf(repo.commonDir).flatMap(
      (tree) => orUndefined(() => sharedIn(repo, sessions, tree, lastDay.get(repo.state) ?? [])) ?? [],
    ),
  );
  return {
    live: states.filter((state) => state === "live").length,
    idle: states.filter((state) => state === "idle").length,
    shared: shared.length,
    claims: heldClaims(sessions).length,
    health: healthOf(scope, repositories, lastDay),
  };
}

/** A file that no look has followed has one owner at most. */
function sharedIn(repo: Repository, sessions: Sessions, tree: Tree, journal: readonly JournalRecord[]): string[] {
  const records = ofType(journal, "seen", "handed").filter(
    (record) => record.tree === tree.id && !(record.type === "seen" && record.n === 0 && !record.staged),
  );
  const last = new Map(records.map((record) => [record.path, record]));
  const saved = readManifest(new Contents(repo), readLatest(repo, tree)?.manifest ?? "")?.files.keys() ?? [];
  const isWatched = runningWatcher(repo)?.record.unwatched?.length === 0;
  const unsure = new Set(
    [...last.keys(), ...saved].filter((name) => {
      const record = last.get(name) ?? placed(readLast(repo.state, tree.id, name)).at(-1);
      const isUnseen = (at: number): boolean => !isWatched && (lstat(path.join(tree.root, name))?.ctimeMs ?? 0) > at;
      return record && (!hasOneOwner(record) || isUnseen(record.at));
    }),
  );
  if (unsure.size === 0) return [];
  const blame = new Blame({ ...repo, runtime: withDeadline(repo.runtime, MINUTE) }, sessions);
  const files = dirtyFiles(blame, sessions, undefined, tree, (name) => unsure.has(name));
  return files.flatMap((file) => (file.owners.length > 1 ? file.path : []));
}

/** Its first change since it was clean, of which only one can be the author. */
function hasOneOwner(record: Seen | Handed): boolean {
  if (record.type === "handed" || record.staged || !(record.wasClean || record.was === undefined)) return false;
  const [intent, ...more] = record.during;
  return !intent || (more.length === 0 && Boolean(record.byProgram || intent.unattended || intent.write));
}
