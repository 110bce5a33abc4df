// A pool's slots, shared by all of the user's repositories on this machine. Each has a lock and a cache folder.

import path from "node:path";
import { type HeldByProcess, isAbandoned } from "../../coordination/process-lock.ts";
import { userFolder } from "../../system/paths.ts";
import { livenessOf, type ProcessId, pidExists } from "../../system/platform/process.ts";
import { killTree } from "../../system/platform/processes/kill.ts";
import type { Runtime } from "../../system/runtime.ts";
import { Lock } from "../../system/state/lock.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { State } from "../../system/state/state.ts";

export interface Job extends HeldByProcess {
  /** For others to read: secrets are masked. */
  readonly command: string;
  readonly tree: string;
  readonly since: number;
  /** The command's own process, once it runs. */
  readonly child?: ProcessId;
}

export interface Slot {
  /** From 1. */
  readonly number: number;
  readonly lock: Lock<Job>;
  /** Its cache, which outlasts every command. */
  readonly folder: string;
}

interface LastUse {
  readonly tree: string;
  readonly at: number;
}

export const isJob = shapeOf<Job>({ process: "object", command: "string", tree: "string", since: "number" });
const isLastUse = shapeOf<LastUse>({ tree: "string", at: "number" });

const poolsIn = (kind: "state" | "cache", { env }: Runtime): string => path.resolve(userFolder(kind, env), "slots");

export const poolNames = (runtime: Runtime): string[] => new State(poolsIn("state", runtime)).list("");

export class Pool {
  readonly state: State;

  constructor(
    readonly runtime: Runtime,
    readonly name: string,
  ) {
    this.state = new State(path.join(poolsIn("state", runtime), name));
  }

  slot(number: number): Slot {
    const folder = path.join(poolsIn("cache", this.runtime), this.name, String(number));
    return { number, folder, lock: new Lock(this.state, `seats/${number}`, isJob) };
  }

  running(): (Job & { readonly slot: number })[] {
    return this.state.list("seats").flatMap((name) => {
      const holder = this.slot(Number(name)).lock.holder();
      return holder && !isAbandoned(holder, this.runtime.now()) ? [{ ...holder.record, slot: Number(name) }] : [];
    });
  }

  /** The free slot that last served the job's tree, else one never used, else the one unused for longest. */
  take(size: number, token: string, job: Job): Slot | undefined {
    const rank = (slot: Slot): number => {
      const served = this.lastUse(slot);
      return served?.tree === job.tree ? -served.at : (served?.at ?? 0);
    };
    return Array.from({ length: size }, (_, index) => this.slot(index + 1))
      .filter((slot) => this.isFree(slot))
      .sort((a, b) => rank(a) - rank(b))
      .find(({ lock }) => lock.take(token, job));
  }

  lastUse({ number }: Slot): LastUse | undefined {
    return this.state.read(`served/${number}.json`, isLastUse);
  }

  recordUse({ number }: Slot, tree: string): void {
    this.state.write(`served/${number}.json`, { tree, at: this.runtime.now() });
  }

  private isFree({ lock }: Slot): boolean {
    const holder = lock.holder();
    if (!holder) return true;
    if (!isAbandoned(holder, this.runtime.now()) || !killOrphan(holder.record.child)) return false;
    lock.release(holder.token);
    return true;
  }
}

// `kill -9` cannot be passed on, so the command outlives the `slot` that ran it, and goes on writing to its cache.
// The next `slot` that wants the slot kills that command.

/** True once the command is gone. It is killed only if its start time shows that the pid was not reused. */
function killOrphan(child: ProcessId | undefined): boolean {
  if (!child || (child.started ?? child.seenAt) === undefined) return true;
  // On Windows the command ends with the `slot` that started it, and only what it has started is left.
  const isThere = livenessOf(child) === "alive" || (child.seenAt !== undefined && !pidExists(child.pid));
  if (!isThere) return true;
  killTree(child.pid, child.seenAt);
  return livenessOf(child) !== "alive";
}
