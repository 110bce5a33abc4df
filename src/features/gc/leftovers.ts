// The small records that outlive their subject: calls, makers, and what is cached for each tree.

import { GATE } from "../../coordination/gate.ts";
import { MOVES } from "../../guard/notices/moves.ts";
import { CALL_TIMES } from "../../guard/outside/call-times.ts";
import { GRANTS } from "../../guard/overrides.ts";
import { CALL_PLACES, SESSION_PLACES } from "../../guard/repo-notes.ts";
import { isMade } from "../../ownership/makers.ts";
import type { Sessions } from "../../sessions/registry.ts";
import { NOT_IGNORED } from "../../store/ignored-files.ts";
import { JOURNAL, MAKERS } from "../../store/journal.ts";
import { LATEST } from "../../store/latest.ts";
import { LONGEST_CALL, openCallFiles, readOpenCall } from "../../store/open-calls.ts";
import type { Repository, Scope } from "../../store/repository.ts";
import { TOPICS } from "../../store/topics.ts";
import { treesOf } from "../../system/git/trees.ts";
import { shortHash } from "../../system/hash.ts";
import { userFolder } from "../../system/paths.ts";
import { isNewer, type LogEditor } from "../../system/state/log-editor.ts";
import { State } from "../../system/state/state.ts";
import { removeOlder } from "../../system/state/sweep.ts";
import { DAY } from "../../system/time.ts";
import { removeAbandonedFolders } from "../../watcher/own-folder.ts";
import { StandingWork } from "./work.ts";

const NOTES_LAST = 7 * DAY;

/** A call of a session that is still there closes at its next turn, however late. Gives the number that went. */
export function removeDeadCalls(repo: Repository, sessions: Sessions): number {
  const { state, runtime } = repo;
  return openCallFiles(repo).filter((file) => {
    const call = readOpenCall(repo, file);
    const session = call?.session === undefined ? undefined : sessions.find(call.session);
    if (state.damage.get(state.path(file))?.newer || (session && sessions.isActive(session))) return false;
    // A session that is resumed soon closes it itself, and so gets its changes.
    return runtime.now() - (call?.at ?? state.modifiedAt(file) ?? 0) > LONGEST_CALL && state.remove(file);
  }).length;
}

export function expireMakers(repo: Repository, editor: LogEditor, before: number): void {
  const work = new StandingWork(repo);
  editor.edit(MAKERS, (rows) =>
    rows.filter((row) => {
      const entry = row.record;
      return isNewer(row) || !isMade(entry) || entry.at >= before || work.stillStands(entry);
    }),
  );
}

/** The latest manifest of a tree that is gone would keep that tree's files for good. */
export function removeLatestOfGoneTrees({ state, commonDir }: Repository): void {
  const present = new Set(treesOf(commonDir).map(({ id }) => `${shortHash(id)}.json`));
  for (const name of state.list(LATEST)) if (!present.has(name)) state.remove(`${LATEST}/${name}`);
}

/** Notes that mean something for hours at most. How long snapshots are kept, which may be not at all, has no say. */
export function removeStaleNotes({ runtime, registry }: Scope, repos: readonly Repository[]): void {
  const before = runtime.now() - NOTES_LAST;
  for (const folder of [GATE, GRANTS]) removeOlder(registry, folder, before);
  for (const { state } of repos) for (const folder of [MOVES, NOT_IGNORED]) removeOlder(state, folder, before);
  const own = new State(userFolder("state", runtime.env));
  for (const folder of [CALL_PLACES, SESSION_PLACES, TOPICS, CALL_TIMES, JOURNAL]) removeOlder(own, folder, before);
  removeAbandonedFolders(runtime.env);
}
