import { relationOf, UNOWNED } from "../../ownership/owner.ts";
import type { ProcessFact } from "../../rules/facts.ts";
import { processOwners, watchersProcesses } from "../../sessions/process-owners.ts";
import { cached, unique } from "../../system/collections.ts";
import { commonDirAt } from "../../system/git/trees.ts";
import { processTable } from "../../system/platform/processes/table.ts";
import type { RepoContext } from "../repo-context.ts";

/** A process of no session counts as the person's only if it stands in this repository. */
export function processFacts({
  scope,
  sessions,
  session: caller,
}: RepoContext): (pids: readonly number[]) => ProcessFact[] {
  const table = processTable();
  const ownerOf = processOwners(sessions, table);
  const isWatchers = watchersProcesses(table);
  const known = new Map<number, ProcessFact[]>();
  const factOf = (pid: number): ProcessFact[] => {
    const entry = table.all().find((each) => each.pid === pid);
    if (!entry?.isOwn || pid === process.pid || isWatchers(entry)) return [];
    const { session, isClient = false } = ownerOf(entry) ?? {};
    const folder = session ? undefined : table.folderOf(pid);
    if (!session && !(folder && commonDirAt(folder, scope.runtime.env) === scope.commonDir)) return [];
    const owner = session ? { relation: relationOf(sessions, caller, session), session, presumed: false } : UNOWNED;
    const ports = unique(table.sockets().flatMap((each) => (each.pid === pid && !each.remotePort ? each.port : [])));
    return [{ pid, name: entry.name, owner, isClient, ports }];
  };
  return (pids) => pids.flatMap((pid) => cached(known, pid, () => factOf(pid)));
}
