// Files that a session has read, and that somebody else has changed since. Each read is told of once.
import path from "node:path";
import { Blame } from "../../ownership/blame.ts";
import { withoutLayout } from "../../ownership/lines/text.ts";
import { observe } from "../../ownership/observe.ts";
import { sinceRead } from "../../ownership/since-read.ts";
import { hasBeenTold, isFirstMention } from "../../sessions/notices.ts";
import { type Read, readsOf } from "../../sessions/reads.ts";
import { Contents } from "../../store/contents.ts";
import type { Version } from "../../store/version.ts";
import { freshId } from "../../system/hash.ts";
import { lstat } from "../../system/paths.ts";
import { checkSeen } from "../check-changes.ts";
import { type Actor, actsFor } from "./actors.ts";
import type { DriftedFile } from "./changed-files.ts";
import type { Lookout } from "./moves.ts";

/** A task is taken to last this many turns. */
const TURNS = 3;
/** The rest wait for the next edit. */
const MOST_FILES = 20;

const topicOf = ({ root, path: file, changedAt }: Read): string => `read ${root} ${file} ${changedAt}`;

export function changedSinceRead(lookout: Lookout): DriftedFile[] {
  const { repo, sessions, session, tree } = lookout;
  const isOwn = (actor: Actor): boolean => actsFor(sessions, session, actor);
  const moved = readsOf(sessions.scope, session.id).flatMap((read) => {
    if (read.root !== tree.root || read.turn <= (session.turn ?? 0) - TURNS) return [];
    const now = Math.round(lstat(path.join(tree.root, read.path))?.ctimeMs ?? 0);
    const topic = `${topicOf(read)} ${now}`;
    const isSettled = (): boolean => [topicOf(read), topic].some((each) => hasBeenTold(repo, session.id, each));
    return now === read.changedAt || isSettled() ? [] : [{ read, topic }];
  });
  const due = moved.slice(0, MOST_FILES);
  if (due.length === 0) return [];
  const { seen } = observe(new Contents(repo), tree, { id: freshId(), paths: due.map(({ read }) => read.path) });
  checkSeen({ scope: repo, sessions, session }, tree, seen);
  const blame = new Blame(repo, sessions);
  const essence = (version?: Version | null): string =>
    blame.texts
      .lines(version ?? null)
      .slice(1)
      .map(withoutLayout)
      .join("");
  return due.flatMap(({ read, topic }): DriftedFile[] => {
    const subject = { tree, path: read.path };
    const last = blame.recent(tree, read.path).at(-1);
    // Most often the session has just edited the file itself, which takes no git to see.
    const isAllOwn = blame
      .records(tree, read.path)
      .every(
        (record) =>
          record.type !== "seen" ||
          (record.changedAt ?? record.at) <= read.changedAt ||
          record.during.some((intent) => isOwn(intent.session) && intent.write),
      );
    const since = last && isAllOwn ? undefined : sinceRead(blame, subject, read);
    const theirs = since?.changes.filter(({ author }) => !author.by.some(isOwn)) ?? [];
    const isNews =
      theirs.some(({ before, after }) => essence(before === undefined ? since?.seen : before) !== essence(after)) &&
      essence(since?.seen) !== essence(theirs.at(-1)?.after) &&
      blame.isWork(subject);
    if (!isFirstMention(repo, session.id, isNews ? topicOf(read) : topic) || !isNews) return [];
    return [
      { path: read.path, by: theirs.flatMap<Actor>(({ author }) => (author.by.length > 0 ? author.by : [undefined])) },
    ];
  });
}
