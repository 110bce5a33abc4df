import type { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { unique } from "../../system/collections.ts";
import { listed, quoted } from "../../system/text.ts";

/** A session's id, or undefined for whoever left no record. */
export type Actor = string | undefined;

/** Whether the actor is the session itself, a conversation that it replaced, or a subagent of either. */
export function actsFor(sessions: Sessions, session: Session, actor: Actor): boolean {
  const passed = new Set<string>();
  for (let id = actor; id !== undefined && !passed.has(id); ) {
    if (id === session.id) return true;
    passed.add(id);
    const other = sessions.find(id);
    id = other?.heir ?? other?.parent;
  }
  return false;
}

export function actorNames(sessions: Sessions, actors: readonly Actor[]): string {
  const found = actors.map((id) => (id === undefined ? undefined : sessions.find(id)));
  const names = unique(found.flatMap((session) => (session ? quoted(session.name) : [])));
  return [
    ...(names.length > 0 ? [`${names.length > 1 ? "sessions" : "session"} ${listed(names)}`] : []),
    ...(found.includes(undefined) ? ["the person or a script"] : []),
  ].join(" and ");
}
