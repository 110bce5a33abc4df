import { orUndefined } from "../../errors.ts";
import { processTable } from "./table.ts";

/**
 * Kills a process and all below it, itself first so that it starts no more. On Windows the children of one that has just
 * ended still name it as their parent, and so may those of an earlier process with its id: `since` leaves those alone.
 */
export function killTree(root: number, since = 0): void {
  const all = processTable().all();
  const tree = new Set([root]);
  for (const pid of tree) {
    const start = all.find((each) => each.pid === pid)?.startedAt ?? since;
    for (const each of all) if (each.parent === pid && !(each.startedAt < start - CLOCK_SLACK)) tree.add(each.pid);
  }
  // A process may have ended by itself since it was listed.
  for (const pid of tree) orUndefined(() => process.kill(pid, "SIGKILL"));
}

const CLOCK_SLACK = 2000;
