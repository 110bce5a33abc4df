// Which session a process belongs to.
import { lazy } from "../system/collections.ts";
import type { ProcessEntry, ProcessTable } from "../system/platform/processes/entries.ts";
import type { Sessions } from "./registry.ts";
import type { Session } from "./session.ts";

export interface ProcessOwner {
  readonly session: Session;
  /** It is the client itself, or a helper of the client's, and no command of the agent's started it. */
  readonly isClient: boolean;
}

/** A client starts its MCP servers when it starts itself. */
const HELPERS_START = 2000;

/** Gives a process, its parent and so on. */
function ancestryIn(table: ProcessTable): (entry: ProcessEntry) => ProcessEntry[] {
  const byPid = lazy(() => new Map(table.all().map((entry) => [entry.pid, entry])));
  return (entry) => {
    const line = new Set([entry]);
    for (const { parent } of line) line.add(byPid().get(parent) ?? entry);
    return [...line];
  };
}

/** cotenant's watcher and what it starts serve everybody, and come back by themselves. */
export function watchersProcesses(table: ProcessTable): (entry: ProcessEntry) => boolean {
  const ancestryOf = ancestryIn(table);
  return (entry) => ancestryOf(entry).some(({ command }) => /cli\.js"? watcher .+ \d+$/.test(command));
}

/** By the nearest client above it. One that was left running when its shell ended still has the session's variable. */
export function processOwners(
  sessions: Sessions,
  table: ProcessTable,
): (entry: ProcessEntry) => ProcessOwner | undefined {
  const { runtime } = sessions.scope;
  const ancestryOf = ancestryIn(table);
  const all = lazy(() => sessions.all().filter(({ agentId }) => !agentId));
  const active = lazy(() => all().filter((session) => sessions.isActive(session)));
  return (entry) => {
    const chain = ancestryOf(entry);
    const ids = ["COTENANT_SESSION", ...runtime.clients.sessionVariables].map(
      (name) => table.variableOf(entry.pid, name)?.split("/")[0],
    );
    const named = all().find(({ sessionId }) => ids.includes(sessionId));
    const depth = chain.findIndex(({ pid }) => active().some(({ process }) => process?.pid === pid));
    const hosted = active().filter(({ process }) => process && process.pid === chain[depth]?.pid);
    const byClient = hosted.find(({ id }) => id === named?.id) ?? hosted[0];
    if (byClient)
      return {
        session: byClient,
        isClient: depth === 0 || (depth === 1 && entry.startedAt < (chain[1]?.startedAt ?? 0) + HELPERS_START),
      };
    return named && { session: sessions.holderOf(named.id) ?? named, isClient: false };
  };
}
