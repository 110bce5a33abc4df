import { processOwners } from "../../sessions/process-owners.ts";
import type { Sessions } from "../../sessions/registry.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { processTable } from "../../system/platform/processes/table.ts";

export interface Server {
  readonly pid: number;
  /** The program alone, since its arguments may hold a secret. */
  readonly name: string;
  readonly ports: readonly number[];
}

/** What each session has started that listens on a port, by the session's id. */
export function serversOf(sessions: Sessions): Map<string | undefined, Server[]> {
  const table = processTable();
  const ownerOf = processOwners(sessions, table);
  const listening = groupBy(
    table.sockets().filter(({ remotePort }) => !remotePort),
    ({ pid }) => pid,
  );
  const servers = new Map<string | undefined, Server[]>();
  for (const entry of listening.size > 0 ? table.all() : []) {
    const ports = unique(listening.get(entry.pid)?.map(({ port }) => port) ?? []);
    const owner = ports.length > 0 ? ownerOf(entry) : undefined;
    if (owner && !owner.isClient)
      servers.set(owner.session.id, [
        ...(servers.get(owner.session.id) ?? []),
        { pid: entry.pid, name: entry.name, ports },
      ]);
  }
  return servers;
}
