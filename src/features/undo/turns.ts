// The turns in which a session changed files.
import { textsOf } from "../../ownership/texts.ts";
import { changesBySuspect, isCreditedTo } from "../../ownership/timeline/history.ts";
import { noteOf, type Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { Contents } from "../../store/contents.ts";
import { journalFrom, ofType, readJournal } from "../../store/journal.ts";
import { repositoriesOf, type Scope } from "../../store/repository.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { shapeOf } from "../../system/state/shape.ts";

export interface Turn {
  /** The number of its prompt. */
  readonly turn: number;
  /** When its first call began. */
  readonly at: number;
  readonly paths: readonly string[];
}

const UNDONE = "undone.jsonl";
const isUndone = shapeOf<{ turn: number }>({ turn: "number" });

/** Newest first. A turn that only talked, that only ran cotenant's `undo` or `restore`, or that was taken back is left out. */
export function turnsOf(sessions: Sessions, session: Session): Turn[] {
  const { scope } = sessions;
  const undone = scope.registry.readLog(noteOf(session.id, UNDONE), isUndone).map(({ turn }) => turn);
  const calls = repositoriesOf(scope).flatMap((repo) => {
    const records = readJournal(repo.state, journalFrom(session.startedAt));
    const changes = changesBySuspect(records, textsOf(new Contents(repo)));
    return ofType(records, "opened")
      .filter((call) => !call.rewrite && (call.session === session.id || call.session?.startsWith(`${session.id}/`)))
      .map(({ id, at, turn = 0 }) => {
        const own = changes.get(id)?.filter((change) => isCreditedTo(change, id) && change.author.by.length > 0);
        return { turn, at, paths: own?.map(({ path }) => path) ?? [] };
      });
  });
  return [...groupBy(calls, ({ turn }) => turn)]
    .map(([turn, own]) => ({
      turn,
      at: own.reduce((first, { at }) => Math.min(first, at), own[0].at),
      paths: unique(own.flatMap(({ paths }) => paths)),
    }))
    .filter(({ turn, paths }) => paths.length > 0 && !undone.includes(turn))
    .sort((a, b) => b.turn - a.turn);
}

/** So that the next `undo --turns 1` goes one further back. */
export const noteUndone = ({ registry }: Scope, { id }: Session, turns: readonly Turn[]): void =>
  registry.append(noteOf(id, UNDONE), ...turns.map(({ turn }) => ({ turn })));
