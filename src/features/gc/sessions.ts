// Ended sessions and their notes. One that still owns something stays, so that its work goes on bearing its name.

import { Makers } from "../../ownership/makers.ts";
import { textsOf } from "../../ownership/texts.ts";
import { authorsIn, historyOf } from "../../ownership/timeline/history.ts";
import { ARCHIVE, NOTES, PRESENT, type Sessions } from "../../sessions/registry.ts";
import { keyOf } from "../../sessions/session.ts";
import { Contents } from "../../store/contents.ts";
import type { Repository } from "../../store/repository.ts";
import { isTimelineRecord } from "../../store/timelines.ts";
import { filesIn } from "../../system/state/sweep.ts";
import { timelineFiles } from "./timelines.ts";

/** `repos` are all that share this registry. Gives the number of sessions that went. */
export function removeEndedSessions(sessions: Sessions, repos: readonly Repository[], before: number): number {
  const { registry } = sessions.scope;
  const old = sessions.archived().filter(({ seenAt, endedAt = 0 }) => Math.max(seenAt, endedAt) < before);
  const needed = old.length > 0 ? withSuccessors(sessions, repos.flatMap(authorsOf)) : new Set();
  const removed = old.filter(({ id }) => !needed.has(id) && registry.remove(`${ARCHIVE}/${keyOf(id)}.json`));
  const removedKeys = new Set(removed.map(({ id }) => keyOf(id)));
  for (const key of registry.list(NOTES)) {
    const isStale = (): boolean => filesIn(registry, `${NOTES}/${key}`).every(({ modifiedAt }) => modifiedAt < before);
    // A record may be on its way in either direction.
    const hasRecord = [ARCHIVE, PRESENT, ARCHIVE].some((folder) => registry.has(`${folder}/${key}.json`));
    if (!hasRecord && (removedKeys.has(key) || isStale())) registry.removeFolder(`${NOTES}/${key}`);
  }
  return removed.length;
}

function authorsOf(repo: Repository): string[] {
  const texts = textsOf(new Contents(repo));
  const histories = timelineFiles(repo.state).map((name) =>
    historyOf(repo.state.readLog(name, isTimelineRecord), texts),
  );
  return [
    ...new Makers(repo).entries().flatMap(({ by }) => by),
    ...histories.flatMap(({ entries }) => entries.flatMap(authorsIn)),
  ];
}

/** Work passes to an heir or a parent, and kinship runs through them, so every step on the way must stay. */
function withSuccessors(sessions: Sessions, owners: readonly string[]): Set<string> {
  const needed = new Set([...owners, ...sessions.present().map(({ id }) => id)]);
  for (const id of needed) {
    const { heir, parent } = sessions.find(id) ?? {};
    for (const next of [heir, parent]) if (next !== undefined) needed.add(next);
  }
  return needed;
}
