// Ended sessions and their notes. One that still owns something stays, so that its work goes on bearing its name.
import { MAKERS } from "../../ownership/makers.ts";
import { ARCHIVE, NOTES, PRESENT, type Sessions } from "../../sessions/registry.ts";
import { keyOf } from "../../sessions/session.ts";
import type { Repository } from "../../store/repository.ts";
import { readRows } from "../../system/state/log-editor.ts";
import { filesIn } from "../../system/state/sweep.ts";
import { historyFiles } from "./histories.ts";
import { textsOf } from "./references.ts";

const AUTHORS = /(?<="by":)\[(?:"(?:[^"\\]|\\.)*",?)*\]/g;
const WEAVE_ID = /(?<="weave":")[0-9a-f]{40,64}/g;

/** `repos` are all that share this registry. Gives the number of sessions that went. */
export function removeEndedSessions(sessions: Sessions, repos: readonly Repository[], before: number): number {
  const { registry } = sessions.scope;
  const old = sessions.archived().filter(({ seenAt, endedAt = 0 }) => Math.max(seenAt, endedAt) < before);
  const needed = old.length > 0 ? withSuccessors(sessions, repos.flatMap(authorsIn)) : new Set();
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

function authorsIn(repo: Repository): string[] {
  const authors = new Set<string>();
  const weaves = new Set<string>();
  const note = (text: string): void => {
    for (const list of new Set(text.match(AUTHORS))) authors.add(list);
  };
  for (const name of [MAKERS, ...historyFiles(repo.state)]) {
    for (const { text } of readRows(repo.state, name)) {
      note(text);
      for (const id of text.match(WEAVE_ID) ?? []) weaves.add(id);
    }
  }
  for (const [, text] of textsOf(repo, [...weaves])) note(text);
  return [...authors].flatMap((list) => list.slice(2, -2).split('","'));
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
